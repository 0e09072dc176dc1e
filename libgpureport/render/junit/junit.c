/* The report as test cases: one per node, then a suite per section. */
#include "base/options.h"
#include "render/junit/xml.h"
#include "render/plain.h"
#include "render/safe_text.h"

/* GitLab refuses a file of 30 MB: a longer table's passing rows get no cases. */
#define PASSING_ROWS_MAX 10000
#define SECTION_TEXT_MAX_BYTES ((size_t)64 * 1024)

struct junit {
    const struct document *document;
    struct arena *arena;
    enum gpureport_status fails_from;
    suite_vector suites;
    struct map subjects; /* of struct subject, by name */
    struct buffer name, text, spare;
};

static struct suite *add_suite(struct junit *junit, const char *name)
{
    struct suite *suite = ARENA_NEW(junit->arena, struct suite);

    if (suite) {
        suite->name = name;
        VECTOR_PUSH(junit->arena, &junit->suites, suite);
    }
    return suite;
}

/* GitLab keeps only the first of two equal names, and older versions see no punctuation. */
static const char *distinct_name(struct junit *junit, struct suite *suite)
{
    for (;;) {
        buffer_clear(&junit->spare);
        safe_text_write_line(&junit->spare, buffer_text(&junit->name));
        size_t size = 0;
        for (size_t i = 0; i < junit->spare.size; i++) {
            const char c = junit->spare.data[i];
            if (is_letter(c) || is_digit(c))
                junit->spare.data[size++] = c;
            else if (((unsigned char)c & 0xC0) != 0x80)
                junit->spare.data[size++] = '-';
        }
        size_t *uses = map_ensure(junit->arena, &suite->names,
                                  text_head(buffer_text(&junit->spare), size), sizeof *uses);
        if (!uses || ++*uses == 1)
            return arena_string(junit->arena, buffer_string(&junit->name));
        buffer_printf(&junit->name, " (%zu)", *uses);
    }
}

/* Takes the name and the text from the buffers. */
static void add_case(struct junit *junit, struct suite *suite, enum gpureport_status status,
                     enum outcome outcome)
{
    const struct test_case added = {
        distinct_name(junit, suite), outcome, status,
        junit->text.size ? arena_string(junit->arena, buffer_string(&junit->text)) : NULL};

    VECTOR_PUSH(junit->arena, &suite->cases, added);
    suite->outcomes[outcome]++;
    buffer_clear(&junit->name);
    buffer_clear(&junit->text);
}

/* What the verdict does not count, such as a step that was retried, cannot fail a case either. */
static enum outcome outcome_of(const struct junit *junit, enum gpureport_status status,
                               enum gpureport_status verdict)
{
    if (status <= GPUREPORT_OK)
        return PASSED;
    if (status == GPUREPORT_UNKNOWN)
        return verdict == GPUREPORT_UNKNOWN ? ERROR : SKIPPED;
    if (verdict < GPUREPORT_WARN)
        return SKIPPED;
    return status >= junit->fails_from && verdict >= junit->fails_from ? FAILURE : PASSED;
}

static void end_line(struct junit *junit, struct text line)
{
    safe_text_write_line(&junit->text, line);
    buffer_add_byte(&junit->text, '\n');
}

static void add_node_cases(struct junit *junit)
{
    const struct document *document = junit->document;
    const char *name = document_judges_only_news(document) ? "nothing-new" : "nodes";
    struct suite *suite = document->subjects.count ? add_suite(junit, name) : NULL;

    for (size_t i = 0; suite && i < document->subjects.count; i++) {
        struct subject *subject = &document->subjects.items[i];
        struct map_entry *entry = map_add(junit->arena, &junit->subjects, text_of(subject->name));
        if (entry)
            entry->value = subject;
        for (size_t j = 0; j < subject->notes.count; j++) {
            const struct subject_note *note = subject->notes.items[j];
            end_line(junit,
                     text_of(buffer_format(&junit->spare, "%s %s: %s", status_name(note->status),
                                           note->rule, note->message)));
            if (note->advice)
                end_line(junit, text_of(buffer_format(&junit->spare, "  Next: %s", note->advice)));
        }
        buffer_add_string(&junit->name, subject->name);
        add_case(junit, suite, subject->status,
                 outcome_of(junit, subject->status, document->status));
    }
}

/* Passes unless the log is not the whole run, or the verdict is worse than any node's. */
static void add_run_case(struct junit *junit)
{
    const struct document *document = junit->document;
    const struct context *context = document->context;
    struct suite *suite = add_suite(junit, "run");
    enum gpureport_status status = document->status;

    for (size_t i = 0; i < document->subjects.count; i++)
        if (document->subjects.items[i].status >= document->status)
            status = GPUREPORT_OK;
    if (document->notices.count || (!document->complete && document->status != GPUREPORT_UNKNOWN))
        status = status_worst(status, GPUREPORT_UNKNOWN);
    for (size_t i = 0; i < document->notices.count; i++)
        end_line(junit, text_of(document->notices.items[i]));
    buffer_printf(&junit->text, "The status%s is %s%s.\n",
                  document_judges_only_news(document) ? " of what is new" : "",
                  status_name(document->status),
                  status >= GPUREPORT_WARN ? ", for a finding that names no node" : "");
    if (document->coverage)
        end_line(junit, text_of(document->coverage));
    if (status == GPUREPORT_UNKNOWN && document->notices.count == 0)
        buffer_add_string(&junit->text,
                          "Something that the input does not show could hide a fault.\n");
    for (size_t i = 0; i < context->warnings.count; i++) {
        buffer_format(&junit->spare, "warning: ");
        warning_write(&junit->spare, &context->warnings.items[i]);
        end_line(junit, buffer_text(&junit->spare));
    }
    buffer_add_string(&junit->name, "the run as a whole");
    if (suite)
        add_case(junit, suite, status, outcome_of(junit, status, status));
}

static void add_row_cells(struct junit *junit, const struct row *row)
{
    const struct part *table = row->table;

    buffer_clear(&junit->spare);
    for (size_t i = 0; i < table->columns.count; i++) {
        if (!part_is_plain(table->columns.items[i]) || row_cell(row, i)->kind == CELL_UNKNOWN)
            continue;
        buffer_printf(&junit->spare, "%s%s: ", junit->spare.size ? "; " : "",
                      table->columns.items[i]->title);
        cell_write_display(&junit->spare, row_cell(row, i));
    }
    end_line(junit, buffer_text(&junit->spare));
}

static void add_row_text(struct junit *junit, const struct row *row)
{
    for (const struct row_line *line = row->lines; line; line = line->next)
        end_line(junit, text_of(line->text));
    if (!row->lines)
        add_row_cells(junit, row);
}

static void add_part_text(struct junit *junit, const struct part *part)
{
    struct text rest = text_of(part->title), line;

    if (!part_is_plain(part) || part_hint_is(part, "only", "text") ||
        (part->block.kind == BLOCK_TABLE && part->rows.count == 0))
        return;
    while (rest.size && junit->text.size < SECTION_TEXT_MAX_BYTES && text_next(&rest, '\n', &line))
        end_line(junit, line);
    for (size_t i = 0; part->block.kind == BLOCK_GROUP && i < part->columns.count; i++) {
        const struct part *field = part->columns.items[i];
        if (!part_is_plain(field))
            continue;
        buffer_format(&junit->spare, "%s: ", field->title);
        cell_write_display(&junit->spare, &field->value);
        end_line(junit, buffer_text(&junit->spare));
    }
    for (size_t i = 0; i < part->rows.count && junit->text.size < SECTION_TEXT_MAX_BYTES; i++)
        add_row_text(junit, part->rows.items[i]);
    for (size_t i = 0; i < part->children.count && junit->text.size < SECTION_TEXT_MAX_BYTES; i++)
        add_part_text(junit, part->children.items[i]);
}

/* Names the row by its columns that have a role, and returns the verdict on its node. */
static enum gpureport_status name_row(struct junit *junit, const struct row *row)
{
    enum gpureport_status verdict = junit->document->status;
    const char *node = NULL;

    for (size_t i = 0; i < row->table->columns.count; i++) {
        const struct part *column = row->table->columns.items[i];
        const struct cell *cell = row_cell(row, i);
        if (!part_hint(column, "role") || cell->kind == CELL_UNKNOWN ||
            (node && cell->kind == CELL_TEXT && string_equal(cell->text, node)))
            continue;
        buffer_add_string(&junit->name, junit->name.size ? " " : NULL);
        cell_write_display(&junit->name, cell);
        if (cell->kind == CELL_TEXT && part_hint_is(column, "role", "node"))
            node = cell->text;
    }
    const struct subject *subject = node ? map_get(&junit->subjects, text_of(node)) : NULL;
    return subject && subject->status < verdict ? subject->status : verdict;
}

/* A marked row that has a name is a case. */
static void add_row_cases(struct junit *junit, struct suite *suite, const struct part *part)
{
    for (size_t i = 0; i < part->rows.count; i++) {
        const struct row *row = part->rows.items[i];
        const enum gpureport_status status = row->block.status;
        if (!status || (status == GPUREPORT_OK && part->rows.count > PASSING_ROWS_MAX))
            continue;
        const enum gpureport_status verdict = name_row(junit, row);
        if (junit->name.size == 0)
            continue;
        if (status != GPUREPORT_OK) /* its lines may open with a heading, which is no message */
            add_row_cells(junit, row);
        add_case(junit, suite, status, outcome_of(junit, status, verdict));
    }
    for (size_t i = 0; i < part->children.count; i++)
        if (part_is_data(part->children.items[i]))
            add_row_cases(junit, suite, part->children.items[i]);
}

static void add_section_cases(struct junit *junit, const struct part *group)
{
    struct suite *suite = add_suite(junit, group->key);

    if (!suite)
        return;
    add_part_text(junit, group);
    if (junit->text.size >= SECTION_TEXT_MAX_BYTES)
        buffer_add_string(&junit->text, "(cut here; the other formats have the rest)\n");
    buffer_printf(&junit->name, "%s section", group->key);
    add_case(junit, suite, GPUREPORT_OK, PASSED);
    add_row_cases(junit, suite, group);
}

static void render_junit(const struct document *document, struct output *output)
{
    static const char *const levels[] = {"warn", "fail", NULL};
    const struct buffer empty = {.arena = output->scratch};
    const bool warnings_pass = option_choice(document->context, "junit.fail-on", levels, 0) == 1;
    struct junit junit = {
        document,      output->scratch, warnings_pass ? GPUREPORT_FAIL : GPUREPORT_WARN,
        .name = empty, .text = empty,   .spare = empty};

    add_node_cases(&junit);
    add_run_case(&junit);
    for (size_t i = 0; i < document->sections.count; i++)
        if (section_is_plain(&document->sections.items[i]))
            add_section_cases(&junit, document->sections.items[i].group);
    junit_write_xml(output, &junit.suites);
}

const struct renderer junit_renderer = {
    .name = "junit",
    .summary = "A test case per node, for GitLab, Jenkins and GitHub reporters",
    .extension = ".xml",
    .options = (const char *const[]){"fail-on", NULL},
    .render = render_junit,
};
