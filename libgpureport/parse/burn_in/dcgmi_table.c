/* The tables of `dcgmi diag` and `dcgmi health --check`. */
#include "parse/burn_in/dcgmi.h"

/* A message is cut after so many bytes, even inside a word. */
enum { MESSAGE_BYTES = 45 };

enum table_kind { TABLE_AWAITED, TABLE_DIAG, TABLE_EXCERPT, TABLE_HEALTH };
enum row_kind { ROW_STATUS, ROW_MESSAGE, ROW_INFO, ROW_DEVICE_IDS };

struct table {
    enum table_kind kind;
    enum row_kind continued; /* what a row with no name goes on with */
    struct origin start;
    struct dcgmi_run run;
    struct dcgmi_test test;
    const char *status; /* of the last row, whose list of GPUs may be wrapped */
    struct buffer device_ids;
    bool in_gpus; /* health lists switches and CPUs by number too */
};

static const struct opener openers[] = {
    STARTS("Successfully ran diagnostic", "Successfully ran diagnostic for group.", .telling = true,
           .meaning = {TABLE_AWAITED}),
    STARTS("| Diagnostic", "| Diagnostic                | Result          |", .telling = true,
           .pattern = "\\| Result ", .meaning = {TABLE_DIAG}),
    STARTS("| Health Monitor Report", "| Health Monitor Report    |", .telling = true,
           .meaning = {TABLE_HEALTH}),
    STARTS("| Overall Health", "| Overall Health            | Warning |",
           .pattern = "Health +\\| (Healthy|Warning|Failure) ", .meaning = {TABLE_HEALTH}),
    STARTS("| *| Fail", "| PCIe                      | Fail - All |",
           .pattern = "^\\|.{27}\\| Fail( - (All|GPU.*))? +\\|$", .meaning = {TABLE_EXCERPT}),
    {0},
};

/* "Fail", "Fail - All", "Fail - GPUs: 0, 1" and, since DCGM 4, "GPU0: Fail". */
static bool read_status(struct parse *parse, struct table *table, struct text cell)
{
    struct text status = cell, scope = {0}, entity, list;
    gpu_set gpus = 0;

    if (text_split(cell, " - ", &status, &scope)) {
        if (text_split(scope, ":", &entity, &list))
            gpus = dcgmi_read_gpus(list);
    } else if (text_split(cell, ": ", &entity, &status) && text_skip(&entity, "GPU")) {
        gpus = dcgmi_read_gpus(entity);
    }
    if (!dcgmi_note_status(parse, &table->test, status, gpus))
        return false;
    table->status = parse_intern(parse, status);
    table->continued = ROW_STATUS;
    return true;
}

/* "8 x 20b2", or the list as it is if the GPUs differ. */
static void write_devices(struct buffer *out, struct text ids)
{
    const struct text first = text_trim(text_head(ids, text_find_byte(ids, ',')));
    size_t count = 0;
    bool alike = true;

    for (struct text rest = ids, id; text_next(&rest, ',', &id); count++)
        alike &= text_equal(text_trim(id), first);
    buffer_add_string(out, out->size ? ", " : NULL);
    if (alike)
        buffer_printf(out, "%zu x ", count);
    buffer_add(out, alike ? first : ids);
}

static void read_metadata(struct table *table, struct text name, struct text value)
{
    struct buffer *setup = &table->run.setup;

    if (text_is(name, "DCGM Version") || text_is(name, "Driver Version Detected"))
        buffer_printf(setup, "%s%s %.*s", setup->size ? ", " : "",
                      text_starts(name, "DCGM") ? "DCGM" : "driver", TEXT_ARGS(value));
    else if (text_is(name, "GPU Device IDs Detected"))
        table->continued = ROW_DEVICE_IDS;
}

static void continue_row(struct parse *parse, struct table *table, struct text cell)
{
    const struct text value = text_trim(cell);

    if (read_status(parse, table, value))
        return;
    if (table->continued == ROW_MESSAGE)
        dcgmi_add_message(
            parse, &table->test,
            value.size > MESSAGE_BYTES ? cell : text_head(text_from(cell, 1), MESSAGE_BYTES));
    else if (table->continued == ROW_DEVICE_IDS)
        buffer_add(&table->device_ids, value);
    else if (table->continued == ROW_STATUS)
        dcgmi_note_status(parse, &table->test, text_of(table->status), dcgmi_read_gpus(value));
}

static void read_diag_row(struct parse *parse, struct table *table, struct text name,
                          struct text cell)
{
    const struct text label = text_head(name, text_find_byte(name, ':')); /* "Warning: GPU0" */

    if (text_is(label, "Warning") || text_is(label, "Error")) {
        dcgmi_add_message(parse, &table->test, TEXT(" "));
        table->continued = ROW_MESSAGE;
    } else if (text_is(label, "Info")) {
        table->continued = ROW_INFO;
    } else if (name.size) {
        dcgmi_end_test(parse, &table->run, &table->test);
        table->test.name = parse_intern(parse, name);
        table->continued = ROW_INFO;
        read_metadata(table, name, text_trim(cell));
    }
    continue_row(parse, table, cell);
}

/* A tree: "GPU", "-> 0", "-> Errors", "-> PCIe system". Before DCGM 2, "GPU ID: 0". */
static void read_health_row(struct parse *parse, struct table *table, struct text name,
                            struct text value)
{
    const bool is_branch = text_skip(&name, "-> ");
    gpu_set gpus = 0;

    if (!is_branch && name.size)
        table->in_gpus = text_starts(name, "GPU");
    text_skip(&name, "GPU ID: ");
    text_skip(&value, "Overall Health: ");
    if (table->in_gpus)
        gpus = dcgmi_read_gpus(name);
    if (!dcgmi_note_status(parse, &table->test, value, gpus) && !name.size) {
        dcgmi_add_message(parse, &table->test, value);
        dcgmi_add_message(parse, &table->test, TEXT(" "));
    }
}

static void end_table(struct parse *parse, struct table *table, bool is_whole)
{
    if (table->kind == TABLE_HEALTH) {
        dcgmi_end_health(parse, &table->test);
    } else {
        dcgmi_end_test(parse, &table->run, &table->test);
        if (!is_whole && table->kind != TABLE_EXCERPT)
            test_state_here(
                parse, (struct test_result){.outcome = TEST_UNFINISHED, .origin = table->start},
                "dcgmi diag's results are cut off", TEXT(""));
        if (table->device_ids.size)
            write_devices(&table->run.setup, buffer_text(&table->device_ids));
        buffer_release(&table->device_ids);
        if (!is_whole || table->kind == TABLE_EXCERPT) /* the counts would be too low */
            table->run.passed = table->run.failed = 0;
        dcgmi_end_run(parse, &table->run);
    }
    parse_drop_state(parse, &dcgmi_table_parser);
}

static void end_output(struct parse *parse)
{
    end_table(parse, parse_find_state(parse, &dcgmi_table_parser), false);
}

/* Returns the table that the line belongs to, if one is open. */
static struct table *find_table(struct parse *parse, struct text line)
{
    struct table *table = parse_find_state(parse, &dcgmi_table_parser);
    struct match match;

    if (!parse_match(parse, openers, line, &match))
        return table;
    const enum table_kind kind = (enum table_kind)match.opener->meaning[0];
    if (table && (kind == TABLE_EXCERPT || (kind == TABLE_HEALTH && table->kind == kind)))
        return table;
    if (table && (table->kind != TABLE_AWAITED || kind != TABLE_DIAG))
        end_table(parse, table, false);
    if ((table = parse_state(parse, &dcgmi_table_parser, sizeof *table)))
        *table = (struct table){kind, .start = parse->origin, .run.setup = test_buffer(parse),
                                .device_ids = test_buffer(parse)};
    return table;
}

static bool is_plain_rule(struct text line)
{
    for (size_t i = 0; i < line.size; i++)
        if (line.data[i] != '+' && line.data[i] != '-')
            return false;
    return text_starts(line, "+-") && text_ends(line, "-+");
}

static bool read_line(struct parse *parse, const struct line *line)
{
    struct table *table = find_table(parse, line->text);
    struct text row = line->text, name, cell;

    if (!table)
        return false;
    if (is_plain_rule(row) &&
        (table->kind == TABLE_HEALTH ? table->test.ran : table->kind != TABLE_AWAITED)) {
        end_table(parse, table, true);
        return true;
    }
    if (text_starts(row, "+-") || text_starts(row, "+=") || text_starts(row, "|--") ||
        text_starts(row, "Successfully ran") || text_starts(row, "| Health Monitor"))
        return true;
    if (!text_skip(&row, "|") || !text_chop(&row, "|") || !text_split(row, "|", &name, &cell))
        return false;
    if (table->kind == TABLE_HEALTH)
        read_health_row(parse, table, text_trim(name), text_trim(cell));
    else
        read_diag_row(parse, table, text_trim(name), cell);
    return true;
}

const struct parser dcgmi_table_parser = {.openers = openers, .line = read_line, .end = end_output};
