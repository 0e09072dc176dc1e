/* The JSON report: every keyed block, with a table's rows one to a line. */
#include "render/json.h"

#include "base/number.h"
#include "base/unicode.h"
#include "render/render.h"

enum { SCHEMA_VERSION = 1 };

static bool is_plain(char c)
{
    return c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != '<' && c != '#';
}

void json_write_string(struct buffer *out, const char *string)
{
    if (!string) {
        buffer_add(out, TEXT("null"));
        return;
    }
    buffer_add_byte(out, '"');
    for (struct text text = text_of(string); text.size;) {
        size_t plain = 0;
        while (is_plain(text.data[plain]))
            plain++;
        buffer_add(out, text_head(text, plain));
        if (!(text = text_from(text, plain)).size)
            break;
        /* "##[" is a command to a CI runner wherever it stands in a line. */
        const bool risky = text_starts(text, "<") || text_starts(text, "##");
        const uint32_t code_point = unicode_next(&text);
        if (code_point == '"' || code_point == '\\' || code_point == '\n')
            buffer_printf(out, "\\%c", code_point == '\n' ? 'n' : (char)code_point);
        else if (risky || !unicode_is_printable(code_point))
            buffer_printf(out, "\\u%04x", code_point);
        else
            unicode_write(out, code_point);
    }
    buffer_add_byte(out, '"');
}

static void write_number(struct buffer *out, double number)
{
    if (isfinite(number))
        number_write(out, number);
    else
        buffer_add(out, TEXT("null"));
}

void json_write_cell(struct buffer *out, const struct cell *cell)
{
    switch (cell->kind) {
    case CELL_UNKNOWN:
    case CELL_TEXT:
        json_write_string(out, cell->kind == CELL_TEXT ? cell->text : NULL);
        return;
    case CELL_NUMBER:
        write_number(out, cell->number);
        return;
    case CELL_BOOL:
        buffer_add_string(out, cell->flag ? "true" : "false");
        return;
    case CELL_LIST:
    case CELL_HOSTS:
    case CELL_SERIES:
        buffer_add_byte(out, '[');
        for (uint32_t i = 0; i < cell->count; i++) {
            buffer_add_string(out, i ? ", " : NULL);
            if (cell->kind == CELL_SERIES)
                write_number(out, cell->series[i]);
            else
                json_write_string(out, cell->items[i]);
        }
        buffer_add_byte(out, ']');
        return;
    }
}

/* An object or array whose entries stand one to a line. */
struct container {
    struct output *output;
    size_t depth, count;
    char closer;
};

static void new_line(struct buffer *out, size_t depth)
{
    buffer_add_byte(out, '\n');
    buffer_repeat(out, ' ', depth * 2);
}

static void write_key(struct buffer *out, const char *key)
{
    json_write_string(out, key);
    buffer_add(out, TEXT(": "));
}

/* Starts an entry, with its key if the container is an object, and returns where to write it. */
static struct buffer *begin_entry(struct container *container, const char *key)
{
    struct buffer *out = &container->output->buffer;
    output_drain(container->output);
    buffer_add_string(out, container->count++ ? "," : NULL);
    new_line(out, container->depth);
    if (key)
        write_key(out, key);
    return out;
}

static struct container open_container(struct container *parent, const char *key,
                                       const char *brackets)
{
    buffer_add_byte(begin_entry(parent, key), brackets[0]);
    return (struct container){parent->output, parent->depth + 1, 0, brackets[1]};
}

static void close_container(const struct container *container)
{
    if (container->count)
        new_line(&container->output->buffer, container->depth - 1);
    buffer_add_byte(&container->output->buffer, container->closer);
}

static void write_table(struct container *parent, const struct part *table)
{
    struct container rows = open_container(parent, table->key, "[]");
    for (size_t i = 0; i < table->rows.count; i++) {
        struct buffer *out = begin_entry(&rows, NULL);
        const char *separator = "";
        buffer_add_byte(out, '{');
        for (size_t k = 0; k < table->columns.count; k++) {
            if (!part_is_data(table->columns.items[k]))
                continue;
            buffer_add_string(out, separator);
            write_key(out, table->columns.items[k]->key);
            json_write_cell(out, row_cell(table->rows.items[i], k));
            separator = ", ";
        }
        buffer_add_byte(out, '}');
    }
    close_container(&rows);
}

static void write_group(struct container *parent, const struct part *group)
{
    struct container object = open_container(parent, group->key, "{}");
    for (size_t i = 0; i < group->columns.count; i++) {
        const struct part *field = group->columns.items[i];
        if (part_is_data(field))
            json_write_cell(begin_entry(&object, field->key), &field->value);
    }
    for (size_t i = 0; i < group->children.count; i++) {
        const struct part *child = group->children.items[i];
        if (part_is_data(child))
            (child->block.kind == BLOCK_TABLE ? write_table : write_group)(&object, child);
    }
    close_container(&object);
}

static void write_warnings(struct container *root, const struct context *context)
{
    struct container warnings = open_container(root, "warnings", "[]");
    for (size_t i = 0; i < context->warnings.count; i++) {
        const struct warning *warning = &context->warnings.items[i];
        struct buffer *out = begin_entry(&warnings, NULL);
        buffer_add(out, TEXT("{\"source\": "));
        json_write_string(out, warning->place.source);
        buffer_add(out, TEXT(", \"line\": "));
        write_number(out, warning->place.line ? (double)warning->place.line : (double)NAN);
        buffer_add(out, TEXT(", \"message\": "));
        json_write_string(out, warning->message);
        buffer_add_byte(out, '}');
    }
    close_container(&warnings);
}

static void render_json(const struct document *document, struct output *output)
{
    struct container root = {.output = output, .depth = 1, .closer = '}'};
    buffer_add_byte(&output->buffer, '{');
    write_number(begin_entry(&root, "schema"), SCHEMA_VERSION);
    json_write_string(begin_entry(&root, "status"), status_name(document->status));
    buffer_add_string(begin_entry(&root, "complete"), document->complete ? "true" : "false");
    json_write_string(begin_entry(&root, "checked"), document->coverage);
    write_group(&root, document->run);

    struct container notices = open_container(&root, "notices", "[]");
    for (size_t i = 0; i < document->notices.count; i++)
        json_write_string(begin_entry(&notices, NULL), document->notices.items[i]);
    close_container(&notices);
    write_warnings(&root, document->context);

    struct container sections = open_container(&root, "sections", "{}");
    for (size_t i = 0; i < document->sections.count; i++)
        write_group(&sections, document->sections.items[i].group);
    close_container(&sections);
    close_container(&root);
    buffer_add_byte(&output->buffer, '\n');
}

const struct renderer json_renderer = {
    .name = "json",
    .summary = "Every figure, unrounded, for programs",
    .extension = ".json",
    .render = render_json,
};
