/* `nvidia-smi topo -m`: a row for each GPU, where "NV4" is four NVLinks to that column's GPU. */
#include "parse/probe/tool.h"

/* No GPU has more, so a row that adds up to more reaches its peers through a switch. */
#define NVLINKS_MAX 18
#define ROWS_MAX 16
/* A job may see fewer, which need not be neighbours. */
#define SMALLEST_BOARD 4

struct row {
    struct device *gpu;
    struct origin origin;
    int64_t sum, most; /* of its links to the others */
};

struct matrix {
    struct row rows[ROWS_MAX];
    size_t count;
};

/* `nvlink -s` knows better: a matrix lacks the links to GPUs that are hidden from it. */
static void state_count(struct parse *parse, struct device *gpu, struct observation count)
{
    if (!observed_at(&gpu->observed, count.attribute))
        observe(&parse->context->arena, &gpu->observed, count);
}

static void end_matrix(struct parse *parse)
{
    const struct matrix *matrix = parse_find_state(parse, &nvidia_topo_parser);
    bool is_switched = false;
    int64_t most = 0;

    for (size_t i = 0; i < matrix->count; i++) {
        is_switched = is_switched || matrix->rows[i].sum > NVLINKS_MAX;
        most = matrix->rows[i].most > most ? matrix->rows[i].most : most;
    }
    for (size_t i = 0; i < matrix->count; i++) {
        struct device *gpu = matrix->rows[i].gpu;
        const struct origin origin = matrix->rows[i].origin;
        const int64_t active = is_switched ? matrix->rows[i].most : matrix->rows[i].sum;
        if (!active && matrix->count < SMALLEST_BOARD)
            continue;
        state_count(parse, gpu,
                    (struct observation){.number = (double)active, origin, ATTR_NVLINKS_ACTIVE});
        if (is_switched)
            state_count(parse, gpu,
                        (struct observation){.number = (double)most, origin, ATTR_NVLINKS_TOTAL});
    }
    parse_release(parse, &nvidia_topo_parser);
    parse_drop_state(parse, &nvidia_topo_parser);
}

static bool is_path(struct text cell)
{
    static const char *const paths[] = {"SYS", "NODE", "PHB", "PXB", "PIX", "SOC", "C2C"};

    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (text_is(cell, paths[i]))
            return true;
    return false;
}

/* False for the matrices of `topo -p2p`, whose cells are "OK" and the like. */
static bool read_cells(struct text cells, double index, struct row *row)
{
    bool has_itself = false;
    struct text cell;
    int64_t links;

    for (size_t column = 0; text_next_word(&cells, &cell); column++) {
        if (text_is(cell, "X") && (double)column == index) {
            has_itself = true;
        } else if (text_skip(&cell, "NV") && number_parse_int(cell, &links) && links > 0 &&
                   links <= UINT8_MAX) {
            row->sum += links;
            row->most = links > row->most ? links : row->most;
        } else if (!is_path(cell)) {
            return has_itself && (is_digit(cell.data[0]) || text_is(cell, "N/A"));
        }
    }
    return has_itself;
}

static bool read_line(struct parse *parse, const struct line *line)
{
    struct matrix *matrix = parse_find_state(parse, &nvidia_topo_parser);
    struct text cells = line->text, index = {0};
    struct row row = {.origin = parse->origin};
    const bool is_row = text_skip(&cells, "GPU") && text_next_word(&cells, &index) &&
                        gpu_index_of(index).known &&
                        read_cells(cells, gpu_index_of(index).value, &row);

    if (matrix && (!is_row || text_is(index, "0")))
        end_matrix(parse);
    if (!is_row)
        return false;
    if (text_is(index, "0"))
        tool_begin_listing(parse, &nvidia_topo_parser);
    row.gpu = tool_gpu_at(parse, &nvidia_topo_parser, VENDOR_NVIDIA, index);
    matrix = row.gpu ? parse_state(parse, &nvidia_topo_parser, sizeof *matrix) : NULL;
    if (matrix && matrix->count < ROWS_MAX) {
        matrix->rows[matrix->count++] = row;
        parse_hold(parse, &nvidia_topo_parser);
    }
    return true;
}

const struct parser nvidia_topo_parser = {
    .openers = OPENERS(STARTS("GPU0", "GPU1\tNV18\t X \t0-47")),
    .exclusive = true,
    .line = read_line,
    .end = end_matrix,
};
