/* nvidia-smi's names for its fields, in a CSV header or on its command line. */
#include "parse/nvidia/columns.h"

#include "parse/probe/tool.h"

/* Any CSV might have the first of these headings. */
enum { COMMON_FIELDS = 12 };

#define CLOCK_REASON(name, attribute, form)                                                        \
    FIELD_AS("clocks_event_reasons." name, attribute, form),                                       \
        FIELD_AS("clocks_throttle_reasons." name, attribute, form)

const struct field nvidia_fields[] = {
    FIELD("name", NAME),
    FIELD("index", INDEX),
    FIELD("uuid", UUID),
    FIELD("serial", SERIAL),
    FIELD("gpu_name", NAME),
    FIELD("gpu_uuid", UUID),
    FIELD("bus_id", BUS_ID),
    FIELD_AS("timestamp", NONE, TIME),
    FIELD_AS("hostname", NONE, HOST),
    FIELD_AS("pid", NONE, PID),
    FIELD_AS("process_name", NONE, FOREIGN),
    FIELD_AS("used_memory", NONE, FOREIGN),

    FIELD_AS("used_gpu_memory", NONE, FOREIGN),
    FIELD_AS("graphics [MHz]", NONE, FOREIGN),
    FIELD("memory.total", VRAM),
    FIELD("driver_version", DRIVER),
    FIELD("kmd_version", DRIVER),
    FIELD("compute_cap", ARCH),
    FIELD("pci.bus_id", BUS_ID),
    FIELD("gpu_bus_id", BUS_ID),
    FIELD("vbios_version", VBIOS),
    FIELD("power.limit", POWER_LIMIT),
    FIELD("persistence_mode", PERSISTENCE_MODE),
    FIELD("memory.used", MEMORY_USED),
    FIELD("utilization.gpu", UTILIZATION),
    FIELD("utilization.aip", UTILIZATION),
    FIELD("temperature.gpu", TEMPERATURE),
    FIELD("temperature.aip", TEMPERATURE),
    FIELD("power.draw", POWER),
    FIELD("power.draw.average", POWER),
    FIELD("power.draw.instant", POWER),
    FIELD("mig.mode.current", MIG_MODE),
    FIELD("ecc.errors.uncorrected.volatile.total", ECC_UNCORRECTED),
    FIELD("ecc.errors.corrected.volatile.total", ECC_CORRECTED),
    FIELD("ecc.errors.uncorrected.aggregate.sram.thresholdExceeded", SRAM_THRESHOLD_EXCEEDED),
    FIELD("ecc.mode.current", ECC_MODE),
    FIELD("remapped_rows.correctable", REMAPPED_CORRECTABLE),
    FIELD("remapped_rows.uncorrectable", REMAPPED_UNCORRECTABLE),
    FIELD("remapped_rows.pending", REMAP_PENDING),
    FIELD("remapped_rows.failure", REMAP_FAILED),
    FIELD("retired_pages.pending", RETIREMENT_PENDING),
    FIELD("pcie.link.width.current", PCIE_WIDTH),
    FIELD("pcie.link.width.max", PCIE_WIDTH_MAX),
    FIELD("pcie.link.gen.max", PCIE_GEN_MAX),
    FIELD("c2c.mode", C2C_MODE),
    FIELD("fabric.state", FABRIC_STATE),
    FIELD("fabric.status", FABRIC_STATUS),
    FIELD("fabric.health.summary", FABRIC_HEALTH),
    FIELD("fabric.cliqueId", CLIQUE_ID),
    FIELD("gpu_serial", SERIAL),
    FIELD("gpu_recovery_action", RECOVERY_ACTION),
    FIELD("reset_status.reset_required", RESET_REQUIRED),
    /* Renamed in driver 535. */
    CLOCK_REASON("active", CLOCKS_IDLE, CLOCK_REASONS),
    CLOCK_REASON("hw_slowdown", HW_SLOWDOWN, IS),
    CLOCK_REASON("hw_thermal_slowdown", HW_THERMAL_SLOWDOWN, IS),
    CLOCK_REASON("sw_thermal_slowdown", SW_THERMAL_SLOWDOWN, IS),
    CLOCK_REASON("hw_power_brake_slowdown", POWER_BRAKE_SLOWDOWN, IS),
    {0},
};

static struct text without_unit(struct text heading)
{
    return text_ends(heading, "]") ? text_trim_end(text_head(heading, text_find_byte(heading, '[')))
                                   : heading;
}

static struct column find_column(const struct field *fields, struct text heading)
{
    const struct text name = text_is(heading, "graphics [MHz]") ? heading : without_unit(heading);
    const struct column column = field_named(fields, name);

    return !column_is_kept(column) && text_starts(name, "ecc.errors.uncorrected.volatile.")
               ? COLUMN_AS(ECC_UNCORRECTED, PART)
               : column;
}

struct column nvidia_column(struct text heading)
{
    return find_column(nvidia_fields, heading);
}

static bool is_heading(struct text cell)
{
    cell = without_unit(cell);
    for (size_t i = 0; i < cell.size; i++) {
        const char c = cell.data[i];
        if (!is_letter(c) && !(i && (is_digit(c) || c == '.' || c == '_')))
            return false;
    }
    return cell.size > 0;
}

/* Such a table holds several nodes' GPUs, and was put together by something else. */
static bool is_node_heading(struct text cell)
{
    return text_is_nocase(cell, "host") || text_is_nocase(cell, "node");
}

/* Of nvidia-smi's two hundred fields we keep few, but the rest show whose header it is. */
static bool is_other_field(struct text heading)
{
    static const char *const starts[] = {
        "accounting.",      "clocks.", "clocks_",        "compute_mode",   "display_",
        "driver_model.",    "ecc.",    "encoder.",       "enforced.",      "fabric.",
        "fan.speed",        "gsp.",    "inforom.",       "memory.",        "mig.",
        "module.",          "pci.",    "pcie.",          "platform.",      "power.",
        "power_smoothing.", "pstate",  "remapped_rows.", "retired_pages.", "temperature.",
        "utilization.",     "vgpu_"};

    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (text_starts(heading, starts[i]))
            return true;
    return false;
}

static bool are_headings(const struct cells *row)
{
    for (size_t i = 0; i < row->count; i++)
        if (!is_heading(row->items[i]) || is_node_heading(row->items[i]))
            return false;
    return true;
}

enum certainty nvidia_read_header(const struct cells *row, struct columns *columns)
{
    if (!are_headings(row))
        return CERTAINLY_NOT;
    enum certainty certainty = CERTAINLY_NOT;
    columns->count = row->count;
    for (size_t i = 0; i < row->count; i++) {
        columns->items[i] = nvidia_column(row->items[i]);
        if (!column_is_kept(columns->items[i]) || certainty == CERTAIN)
            continue;
        certainty = column_is_kept(find_column(nvidia_fields + COMMON_FIELDS, row->items[i]))
                        ? CERTAIN
                        : PLAUSIBLE;
    }
    for (size_t i = 0; certainty == PLAUSIBLE && i < row->count; i++)
        if (is_other_field(row->items[i]))
            certainty = CERTAIN;
    return certainty;
}

enum certainty nvidia_recall_header(struct parse *parse, const struct cells *row, struct text line,
                                    char separator, struct columns *columns)
{
    struct header {
        char separator;
        enum certainty certainty;
        struct columns columns;
    } *header =
        is_heading(row->items[0]) ? parse_find_memo(parse, &nvidia_query_parser, line) : NULL;

    if (!header && are_headings(row))
        header = parse_memo(parse, &nvidia_query_parser, line, sizeof *header);
    if (!header)
        return CERTAINLY_NOT;
    if (header->separator != separator)
        header->certainty = nvidia_read_header(row, &header->columns);
    header->separator = separator;
    *columns = header->columns;
    return header->certainty;
}

bool nvidia_is_retyped_header(const struct cells *row, struct columns *columns)
{
    size_t known = 0, telling = 0, odd = 0;

    for (size_t i = 0; i < row->count; i++) {
        const struct text cell = row->items[i];
        if (!cell.size || !is_letter(cell.data[0]) || is_node_heading(cell) ||
            text_has(cell, "=") || text_has(cell, " -"))
            return false;
        odd += !is_heading(cell);
    }
    columns->count = row->count;
    for (size_t i = 0; odd && i < row->count; i++) {
        columns->items[i] = nvidia_column(row->items[i]);
        known += column_is_kept(columns->items[i]);
        telling += column_is_kept(find_column(nvidia_fields + COMMON_FIELDS, row->items[i]));
    }
    return telling && known * 2 >= row->count;
}

bool nvidia_read_command(struct parse *parse, struct columns *columns)
{
    const struct text command = parse_command(parse);
    struct text before, option, list;
    /* A pipeline may have rearranged the columns. */
    if (!text_has(command, "-smi") || text_has(command, " | ") ||
        !text_split(command, "--query-", &before, &option) || text_has(option, "--query-"))
        return false;
    size_t end = 0;
    while (end < option.size && option.data[end] != '=' && option.data[end] != ' ')
        end++;
    option = text_from(option, end + 1);
    if (!text_next_word(&option, &list))
        return false;
    if ((text_skip(&list, "'") || text_skip(&list, "\"")) && list.size)
        list.size--;
    struct cells row;
    return table_split(parse, list, ',', &row) &&
           nvidia_read_header(&row, columns) != CERTAINLY_NOT;
}

bool nvidia_is_about_gpus(const struct columns *columns)
{
    for (size_t i = 0; i < columns->count; i++)
        if (columns->items[i].form >= AS_PID)
            return false;
    return true;
}

bool nvidia_is_uuid(struct text text)
{
    static const char shape[] = "GPU-xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
    if (text.size != sizeof shape - 1)
        return false;
    for (size_t i = 0; i < text.size; i++)
        if (shape[i] == 'x' ? !is_hex_digit(text.data[i]) : text.data[i] != shape[i])
            return false;
    return true;
}
