/*
 * Markdown for a job's summary. A report that is too large is written a second time, with the
 * room shared evenly among its largest blocks, so that one long table cannot push the others out.
 */
#include "base/options.h"
#include "base/timestamp.h"
#include "render/markdown/escape.h"
#include "render/plain.h"
#include "render/render.h"

enum {
    DEFAULT_MAX_BYTES = 1000000, /* GitHub drops a summary of more than 1 MiB */
    LEAST_MAX_BYTES = 4096,
    NOTE_BYTES = 256, /* for a block's closing tags and the note on what was cut */
    LEAST_SHARE_BYTES = 1024,
    SHORT_TABLE_ROWS = 25,
    OPEN_FAILURE_ROWS = 50
};

struct markdown {
    struct arena *arena;
    struct buffer *out;
    struct buffer text;
    size_t max_bytes;
    bool measuring;       /* the first pass: each block is dropped once its size is known */
    VECTOR(size_t) sizes; /* of the blocks */
    size_t share;         /* the most that one block may take */
    size_t text_share;    /* ... and one cell or paragraph, before it is escaped */
    size_t block_start, blocks_cut;
};

static bool has_room(const struct markdown *page, size_t reserve)
{
    return page->out->size + reserve <= page->max_bytes;
}

static void end_block(struct markdown *page)
{
    buffer_add_byte(page->out, '\n');
    if (page->measuring)
        VECTOR_PUSH(page->arena, &page->sizes, page->out->size - page->block_start);
    else if (page->blocks_cut || !has_room(page, NOTE_BYTES))
        page->blocks_cut++;
    if (page->measuring || page->blocks_cut)
        page->out->size = page->block_start;
    page->block_start = page->out->size;
}

/* Takes back the line that starts at `start` if the block has outgrown its room with it. */
static bool keep_line(struct markdown *page, size_t start)
{
    if (page->out->size - page->block_start + NOTE_BYTES <= page->share &&
        (page->measuring || has_room(page, (size_t)2 * NOTE_BYTES)))
        return true;
    if (!page->measuring)
        page->out->size = start;
    return false;
}

static struct text clip(struct text text, size_t size)
{
    while (size > 0 && size < text.size && ((unsigned char)text.data[size] & 0xC0) == 0x80)
        size--;
    return text_head(text, size);
}

static void write_text(struct markdown *page, struct text text, bool starts_block)
{
    const struct text kept = clip(text, page->text_share);

    markdown_write_text(page->out, kept, starts_block);
    if (kept.size < text.size)
        buffer_printf(page->out, " … (%zu bytes cut)", text.size - kept.size);
}

static void write_cell(struct markdown *page, const struct cell *cell)
{
    buffer_clear(&page->text);
    cell_write_display(&page->text, cell);
    write_text(page, buffer_text(&page->text), false);
}

static void write_heading(struct markdown *page, size_t level, const char *title)
{
    if (!title || !*title)
        return;
    buffer_repeat(page->out, '#', level < 6 ? level : 6);
    buffer_add_byte(page->out, ' ');
    write_text(page, text_of(title), false);
    buffer_add_byte(page->out, '\n');
    end_block(page);
}

static void write_paragraph(struct markdown *page, const struct part *paragraph)
{
    const struct text text = text_of(paragraph->title);

    if (part_hint_is(paragraph, "view", "pre")) {
        const struct text kept = clip(text, page->measuring ? page->share : page->share / 4 * 3);
        markdown_write_code(page->out, kept);
        if (kept.size < text.size)
            buffer_printf(page->out, "\n_Cut to fit: %zu more bytes._\n", text.size - kept.size);
    } else {
        write_text(page, text, true);
        buffer_add_byte(page->out, '\n');
    }
    end_block(page);
}

static void write_fields(struct markdown *page, const struct part *group)
{
    for (size_t i = 0; i < group->columns.count; i++) {
        const struct part *field = group->columns.items[i];
        if (!part_is_plain(field))
            continue;
        buffer_add_string(page->out, "- ");
        write_text(page, text_of(field->title), true);
        buffer_add_string(page->out, ": ");
        write_cell(page, &field->value);
        buffer_add_byte(page->out, '\n');
    }
    if (page->out->size > page->block_start)
        end_block(page);
}

static bool is_right_aligned(const struct part *table, size_t column)
{
    if (part_hint(table->columns.items[column], "align"))
        return part_hint_is(table->columns.items[column], "align", "right");
    for (size_t i = 0; i < table->rows.count; i++)
        if (row_cell(table->rows.items[i], column)->kind != CELL_UNKNOWN)
            return row_cell(table->rows.items[i], column)->kind == CELL_NUMBER;
    return false;
}

/* A NULL row is the heading. */
static void write_row(struct markdown *page, const struct part *table, const struct row *row)
{
    for (size_t i = 0; i < table->columns.count; i++) {
        if (!part_is_plain(table->columns.items[i]))
            continue;
        buffer_add_string(page->out, "| ");
        buffer_clear(&page->text);
        if (row)
            cell_write_plain(&page->text, row, i);
        write_text(page, row ? buffer_text(&page->text) : text_of(table->columns.items[i]->title),
                   false);
        buffer_add_byte(page->out, ' ');
    }
    buffer_add_string(page->out, "|\n");
}

/* Returns how many of the rows found room. */
static size_t write_rows(struct markdown *page, const struct part *table,
                         const struct row *const *rows, size_t count)
{
    write_row(page, table, NULL);
    for (size_t i = 0; i < table->columns.count; i++)
        if (part_is_plain(table->columns.items[i]))
            buffer_add_string(page->out, is_right_aligned(table, i) ? "|--:" : "|---");
    buffer_add_string(page->out, "|\n");
    for (size_t i = 0; i < count; i++) {
        const size_t start = page->out->size;
        write_row(page, table, rows[i]);
        if (!keep_line(page, start))
            return i;
    }
    return count;
}

/* Failures, warnings and then the rest, each in the table's order. Returns how many are bad. */
static size_t put_failures_first(const struct part *table, const struct row **rows)
{
    size_t count = 0, bad = 0;

    for (enum gpureport_status rank = GPUREPORT_FAIL; rank >= GPUREPORT_UNKNOWN; rank--) {
        bad = count;
        for (size_t i = 0; i < table->rows.count; i++)
            if (status_worst(table->rows.items[i]->block.status, GPUREPORT_UNKNOWN) == rank)
                rows[count++] = table->rows.items[i];
    }
    return bad;
}

static void write_table(struct markdown *page, const struct part *table, size_t level)
{
    const size_t count = table->rows.count;
    size_t open = count, written = 0;

    if (!part_has_plain_column(table)) /* its rows are lines for a terminal only */
        return;
    const struct row **rows = arena_resize(page->arena, NULL, count * sizeof *rows);
    if (!rows)
        return;
    write_heading(page, level, table->title);
    /* A short table is read whole, and may be a ranking or a history: it keeps its order. */
    if (count > SHORT_TABLE_ROWS || part_hint_is(table, "filter", "failures")) {
        const size_t bad = put_failures_first(table, rows);
        if (count > SHORT_TABLE_ROWS)
            open = bad < OPEN_FAILURE_ROWS ? bad : OPEN_FAILURE_ROWS;
    } else {
        memcpy(rows, table->rows.items, count * sizeof *rows);
    }
    if (open)
        written = write_rows(page, table, rows, open);
    if (written == open && open < count) {
        buffer_printf(page->out, "%s<details><summary>%zu %srows</summary>\n\n", open ? "\n" : "",
                      count - open, open ? "more " : "");
        written += write_rows(page, table, rows + open, count - open);
        buffer_add_string(page->out, "\n</details>\n");
    }
    if (written < count)
        buffer_printf(page->out, "\n_Cut to fit: %zu of %zu rows are left out._\n", count - written,
                      count);
    end_block(page);
    arena_release(page->arena, rows);
}

static void write_group(struct markdown *page, const struct part *group, size_t level)
{
    const char *heading = part_hint(group, "heading");

    write_heading(page, level, heading ? heading : group->title);
    write_fields(page, group);
    for (size_t i = 0; i < group->children.count; i++) {
        const struct part *child = group->children.items[i];
        if (!part_has_plain_content(child) || part_hint_is(child, "only", "text"))
            continue;
        if (child->block.kind == BLOCK_GROUP)
            write_group(page, child, level + 1);
        else if (child->block.kind == BLOCK_TABLE)
            write_table(page, child, level + 1);
        else
            write_paragraph(page, child);
    }
}

static void write_coverage(struct markdown *page, const struct document *document)
{
    if (!document->coverage)
        return;
    write_text(page, text_of(document->coverage), false);
    if (document->collected_s) {
        buffer_add_string(page->out, "\nCollected: ");
        timestamp_write_utc(page->out, document->collected_s * MICROSECONDS_PER_SECOND);
    }
    buffer_add_byte(page->out, '\n');
    end_block(page);
}

/* The verdict and the nodes behind it come first, whichever sections follow. */
static void write_verdict(struct markdown *page, const struct document *document)
{
    static const char *const signs[] = {[GPUREPORT_OK] = "✅",
                                        [GPUREPORT_UNKNOWN] = "❔",
                                        [GPUREPORT_WARN] = "⚠️",
                                        [GPUREPORT_FAIL] = "❌"};

    buffer_printf(
        page->out, "%s **Status%s: %s%s**\n", signs[document->status],
        document_judges_only_news(document) ? " of what is new" : "", status_name(document->status),
        document->complete || document->status == GPUREPORT_UNKNOWN ? "" : ", and incomplete");
    end_block(page);
    write_coverage(page, document);
    for (enum gpureport_status status = GPUREPORT_FAIL; status > GPUREPORT_OK; status--) {
        string_vector names = {0};
        for (size_t i = 0; i < document->subjects.count; i++)
            if (document->subjects.items[i].status == status)
                VECTOR_PUSH(page->arena, &names, document->subjects.items[i].name);
        if (names.count == 0)
            continue;
        buffer_printf(page->out, "**%s** (%zu of %zu nodes): ", status_name(status), names.count,
                      document->subjects.count);
        write_cell(page, &(struct cell){CELL_HOSTS, (uint32_t)names.count, .items = names.items});
        buffer_add_byte(page->out, '\n');
        end_block(page);
    }
    for (size_t i = 0; i < document->notices.count; i++) {
        buffer_add_string(page->out, "> **Note:** ");
        write_text(page, text_of(document->notices.items[i]), false);
        buffer_add_byte(page->out, '\n');
        end_block(page);
    }
}

static void write_warnings(struct markdown *page, const struct context *context)
{
    const size_t count = warning_total(context);
    const size_t listed = count - context->warnings_dropped;
    size_t written = 0;

    if (count == 0)
        return;
    buffer_printf(page->out, "<details><summary>%zu warning%s</summary>\n\n", count,
                  count == 1 ? "" : "s");
    for (; written < listed; written++) {
        const size_t start = page->out->size;
        buffer_clear(&page->text);
        warning_write(&page->text, &context->warnings.items[written]);
        buffer_add_string(page->out, "- ");
        write_text(page, buffer_text(&page->text), true);
        buffer_add_byte(page->out, '\n');
        if (!keep_line(page, start))
            break;
    }
    if (written < count)
        buffer_printf(page->out, "- and %zu more\n", count - written);
    buffer_add_string(page->out, "\n</details>\n");
    end_block(page);
}

static void write_document(struct markdown *page, const struct document *document)
{
    write_heading(page, 1, document->title);
    write_verdict(page, document);
    write_warnings(page, document->context);
    for (size_t i = 0; i < document->sections.count; i++) {
        const struct part *group = document->sections.items[i].group;
        if (!section_is_plain(&document->sections.items[i]))
            continue;
        write_group(page, group, 2);
        if (!part_has_plain_content(group)) {
            buffer_add_string(page->out, "Nothing in the input.\n");
            end_block(page);
        }
    }
    if (page->blocks_cut)
        buffer_printf(page->out, "_Cut to fit: %zu more blocks are left out._\n", page->blocks_cut);
}

static int compare_sizes(const void *left, const void *right)
{
    const size_t a = *(const size_t *)left, b = *(const size_t *)right;
    return (a > b) - (a < b);
}

/* Small blocks take what they need, and the others an equal part of what is left. */
static void share_room(struct markdown *page)
{
    size_t room = page->max_bytes - (size_t)3 * NOTE_BYTES;

    VECTOR_SORT(&page->sizes, compare_sizes);
    for (size_t i = 0; i < page->sizes.count; i++) {
        const size_t part = room / (page->sizes.count - i);
        if (page->sizes.items[i] > part) {
            page->share = part > LEAST_SHARE_BYTES ? part : LEAST_SHARE_BYTES;
            page->text_share = page->share / 8;
            return;
        }
        room -= page->sizes.items[i];
    }
}

static void render_markdown(const struct document *document, struct output *output)
{
    const size_t max_bytes = (size_t)option_int(document->context, "markdown.max-bytes",
                                                LEAST_MAX_BYTES, INT32_MAX, DEFAULT_MAX_BYTES);
    struct markdown page = {
        output->scratch,   &output->buffer,    {.arena = output->scratch}, max_bytes,
        .measuring = true, .share = max_bytes, .text_share = max_bytes};

    write_document(&page, document);
    share_room(&page);
    page.measuring = false;
    write_document(&page, document);
}

const struct renderer markdown_renderer = {
    .name = "markdown",
    .summary = "For a job's summary or a ticket, failures first",
    .extension = ".md",
    .options = (const char *const[]){"max-bytes", NULL},
    .render = render_markdown,
};
