/* Works out the columns of an nvidia-smi CSV row that came without a header. */
#include "parse/nvidia/columns.h"
#include "parse/nvidia/names.h"

/* A size without its unit must be above clock rates and the like. */
#define SMALLEST_BARE_CARD_MIB 2000
#define LARGEST_CARD_MIB 4194304

enum cell_shape {
    SHAPE_PROSE,   /* nothing that nvidia-smi prints for a GPU */
    SHAPE_SETTING, /* a placeholder, a mode, a serial number */
    SHAPE_FAULT,
    SHAPE_INDEX, /* too small for a temperature */
    SHAPE_INTEGER,
    SHAPE_MEBIBYTES,
    SHAPE_MEASURE,    /* a number with another unit */
    SHAPE_HUNDREDTHS, /* 595.80 is a driver, or watts without their unit */
    SHAPE_DRIVER,
    SHAPE_COMPUTE_CAP,
    SHAPE_TIMESTAMP,
    SHAPE_UUID,
    SHAPE_BUS_ID,
    SHAPE_NAME,
    SHAPE_BRANDED_NAME,
    SHAPE_COUNT
};

struct survey {
    size_t count[SHAPE_COUNT];
    size_t column[SHAPE_COUNT]; /* of the largest number, or else of the first cell */
    double largest[SHAPE_COUNT];
};

static size_t take_digits(struct text *text)
{
    size_t digits = 0;
    while (digits < text->size && is_digit(text->data[digits]))
        digits++;
    *text = text_from(*text, digits);
    return digits;
}

/* Letters, digits and these. */
static bool is_made_of(struct text cell, const char *punctuation)
{
    for (size_t i = 0; i < cell.size; i++) {
        const char c = cell.data[i];
        if (!is_letter(c) && !is_digit(c) && (c == '\0' || !strchr(punctuation, c)))
            return false;
    }
    return true;
}

static enum cell_shape shape_of_number(struct text cell)
{
    struct text rest = cell;
    const size_t whole = take_digits(&rest);
    if (whole == 4 && text_starts(rest, "/"))
        return SHAPE_TIMESTAMP;
    const size_t decimals = text_skip(&rest, ".") ? take_digits(&rest) : 0;
    if (rest.size == 0) {
        if (decimals == 0)
            return whole == 1 ? SHAPE_INDEX : SHAPE_INTEGER;
        if (whole <= 2 && decimals == 1 && cell.data[0] != '0')
            return SHAPE_COMPUTE_CAP;
        /* Round watts are a power limit. */
        return whole == 3 && decimals >= 2 && cell.data[0] >= '3' && !text_ends(cell, ".00")
                   ? SHAPE_HUNDREDTHS
                   : SHAPE_SETTING;
    }
    if (whole == 3 && decimals && text_skip(&rest, ".") && take_digits(&rest) && rest.size == 0)
        return SHAPE_DRIVER;
    rest = text_trim_start(rest);
    if (text_is(rest, "MiB"))
        return SHAPE_MEBIBYTES;
    if (text_is(rest, "%") || text_is(rest, "W") || text_is(rest, "MHz"))
        return SHAPE_MEASURE;
    if (pci_slot_of(cell))
        return SHAPE_BUS_ID;
    return is_made_of(cell, ".-") ? SHAPE_SETTING : SHAPE_PROSE;
}

static bool is_setting(struct text cell)
{
    static const char *const words[] = {
        "Enabled",    "Disabled",       "Default",    "Exclusive_Process",
        "Prohibited", "Active",         "Not Active", "Yes",
        "No",         "None",           "Reset",      "Reboot",
        "Drain P2P",  "Drain and Reset"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (text_is(cell, words[i]))
            return true;
    /* P0 to P15 are performance states. */
    return text_skip(&cell, "P") && gpu_index_of(cell).known && gpu_index_of(cell).value <= 15;
}

static bool could_be_name(struct text cell)
{
    return cell.size <= 96 && cell.data[0] >= 'A' && cell.data[0] <= 'Z' &&
           is_made_of(cell, " -()./+_");
}

static enum cell_shape shape_of(struct text cell)
{
    const enum placeholder placeholder = placeholder_of(cell);
    if (cell.size == 0)
        return SHAPE_PROSE;
    if (placeholder != PLACEHOLDER_NONE)
        return placeholder == PLACEHOLDER_UNKNOWN ? SHAPE_SETTING : SHAPE_FAULT;
    if (is_digit(cell.data[0]))
        return shape_of_number(cell);
    if (text_starts(cell, "GPU-"))
        return nvidia_is_uuid(cell) ? SHAPE_UUID : SHAPE_PROSE;
    if (!could_be_name(cell))
        return SHAPE_PROSE;
    if (nvidia_has_brand(cell))
        return SHAPE_BRANDED_NAME;
    return is_setting(cell) ? SHAPE_SETTING : SHAPE_NAME;
}

static void survey_row(const struct cells *row, struct survey *survey)
{
    for (size_t i = 0; i < row->count; i++) {
        enum cell_shape shape = shape_of(row->items[i]);
        const bool is_size = shape == SHAPE_INTEGER || shape == SHAPE_MEBIBYTES;
        const double size = is_size ? mebibytes_of(row->items[i], false).value : 0;
        if (size > LARGEST_CARD_MIB)
            shape = SHAPE_SETTING;
        if (survey->count[shape]++ == 0 || size > survey->largest[shape]) {
            survey->column[shape] = i;
            survey->largest[shape] = size;
        }
    }
}

static bool assign(struct columns *columns, const struct survey *survey, enum cell_shape shape,
                   struct column column)
{
    if (survey->count[shape])
        columns->items[survey->column[shape]] = column;
    return survey->count[shape] > 0;
}

/* Of total, used and free memory, the total is the largest. */
static bool assign_memory(struct columns *columns, const struct survey *survey)
{
    if (survey->count[SHAPE_MEBIBYTES] || survey->count[SHAPE_MEASURE])
        return assign(columns, survey, SHAPE_MEBIBYTES, COLUMN(VRAM));
    return survey->largest[SHAPE_INTEGER] >= SMALLEST_BARE_CARD_MIB &&
           assign(columns, survey, SHAPE_INTEGER, COLUMN(VRAM));
}

/* Linux drivers since 430 have a multiple of five before the dot. */
static bool is_driver_branch(struct text cell)
{
    return cell.data[2] == '0' || cell.data[2] == '5' || text_starts(cell, "418.") ||
           text_starts(cell, "384.") || text_starts(cell, "396.");
}

static bool assign_driver(const struct cells *row, struct columns *columns,
                          const struct survey *survey)
{
    if (assign(columns, survey, SHAPE_DRIVER, COLUMN(DRIVER)))
        return true;
    if (survey->count[SHAPE_HUNDREDTHS] != 1)
        return false;
    /* Watts would have their unit, or come with other readings than an index and a size. */
    const bool not_watts = survey->count[SHAPE_MEBIBYTES] || survey->count[SHAPE_MEASURE] ||
                           survey->count[SHAPE_COMPUTE_CAP] ||
                           (survey->count[SHAPE_INTEGER] <= 1 &&
                            (!survey->count[SHAPE_INDEX] ||
                             is_driver_branch(row->items[survey->column[SHAPE_HUNDREDTHS]])));
    return not_watts && assign(columns, survey, SHAPE_HUNDREDTHS, COLUMN(DRIVER));
}

/* --query-compute-apps puts a process id before the name. */
static bool is_process(const struct cells *row, const struct survey *survey)
{
    int64_t pid;
    const size_t name = survey->column[SHAPE_NAME];
    return survey->count[SHAPE_NAME] && name > 0 && !survey->count[SHAPE_DRIVER] &&
           number_parse_int(row->items[name - 1], &pid) && pid >= 64;
}

enum certainty nvidia_guess_columns(const struct cells *row, struct columns *columns)
{
    struct survey survey = {0};
    survey_row(row, &survey);
    columns->count = row->count;
    memset(columns->items, 0, row->count * sizeof *columns->items);

    const size_t first = assign(columns, &survey, SHAPE_TIMESTAMP, COLUMN_AS(NONE, TIME)) ? 1 : 0;
    if (first < row->count && gpu_index_of(row->items[first]).known &&
        !text_has(row->items[first], ".")) /* 8.0 is a compute capability */
        columns->items[first] = COLUMN(INDEX);
    const bool branded = assign(columns, &survey, SHAPE_BRANDED_NAME, COLUMN(NAME));
    const bool named = branded || assign(columns, &survey, SHAPE_NAME, COLUMN(NAME));
    const bool uuid = assign(columns, &survey, SHAPE_UUID, COLUMN(UUID));
    const bool bus_id = assign(columns, &survey, SHAPE_BUS_ID, COLUMN(BUS_ID));
    const bool arch = assign(columns, &survey, SHAPE_COMPUTE_CAP, COLUMN(ARCH));
    const bool driver = assign_driver(row, columns, &survey);
    /* Without a name the row is likelier to be about usage than about size. */
    const bool memory = (named || driver) && assign_memory(columns, &survey);
    if (memory && (!(driver || arch) || survey.count[SHAPE_MEASURE] ||
                   survey.count[SHAPE_MEBIBYTES] + survey.count[SHAPE_INTEGER] > 1))
        columns->items[columns_find(columns, COLUMN(VRAM))].form = AS_FALLBACK;

    if (survey.count[SHAPE_BRANDED_NAME] > 1 || is_process(row, &survey))
        return CERTAINLY_NOT;
    if (survey.count[SHAPE_PROSE] || survey.count[SHAPE_NAME] > (branded ? 0U : 1U))
        return branded && (driver || uuid) ? DOUBTFUL : CERTAINLY_NOT;
    const bool sized = memory && survey.count[SHAPE_MEBIBYTES];
    if (uuid || (branded && (memory || driver || bus_id)) || (named && driver && (sized || arch)) ||
        (named && memory && survey.count[SHAPE_DRIVER]) ||
        (branded && nvidia_is_card(row->items[survey.column[SHAPE_BRANDED_NAME]])))
        return CERTAIN;
    return branded || survey.count[SHAPE_FAULT] || survey.count[SHAPE_DRIVER] ||
                   (named && (memory || driver || bus_id || arch)) || (sized && driver)
               ? PLAUSIBLE
               : CERTAINLY_NOT;
}
