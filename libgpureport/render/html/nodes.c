/*
 * Each node's standing and dossier as JSON, which script/fleet.js and script/dossier.js read.
 *
 * Nodes are mostly alike, so every distinct text, column, table and dossier is kept once in a pool.
 * An entry is a string, null, a list of other entries' indexes, or ["END", index] for a text that
 * starts as another does.
 */
#include "render/html/html.h"
#include "render/json.h"

struct pool {
    struct page *page;
    struct arena arena;
    struct map entries;
    struct buffer json, text;
    VECTOR(size_t) stack; /* the items of the lists that are being made */
    size_t node_count;
};

/* Takes the entry that `json` holds. */
static void push_entry(struct pool *pool)
{
    const struct map_entry *entry = map_add(&pool->arena, &pool->entries, buffer_text(&pool->json));

    VECTOR_PUSH(&pool->arena, &pool->stack,
                entry ? (size_t)(entry - pool->entries.entries.items) : 0);
    buffer_clear(&pool->json);
}

static void push_text(struct pool *pool, const char *text)
{
    html_json_string(pool->page, &pool->json, text);
    push_entry(pool);
}

/* Replaces what was pushed since the stack had `depth` items by one list, after any `json`. */
static void push_list(struct pool *pool, size_t depth)
{
    buffer_add_string(&pool->json, pool->json.size ? "," : "[");
    if (depth < pool->stack.count)
        html_json_indexes(&pool->json, pool->stack.items + depth, pool->stack.count - depth);
    buffer_add_byte(&pool->json, ']');
    pool->stack.count = depth;
    push_entry(pool);
}

/* "INPUT:LINE" shares the input's name. */
static void push_place(struct pool *pool, const char *place)
{
    const size_t depth = pool->stack.count;
    const char *line = strrchr(place, ':');

    if (!line) {
        push_text(pool, place);
        return;
    }
    push_text(pool, buffer_format(&pool->text, "%.*s", (int)(line + 1 - place), place));
    buffer_add_byte(&pool->json, '[');
    html_json_string(pool->page, &pool->json, line + 1);
    push_list(pool, depth);
}

static void push_cell(struct pool *pool, const struct part *column, enum column_style style,
                      const struct cell *cell)
{
    if (cell->kind == CELL_UNKNOWN && !cell->display) {
        json_write_cell(&pool->json, cell);
        push_entry(pool);
    } else if (style == COLUMN_STRIP && cell->kind == CELL_TEXT) {
        push_text(pool, cell->text);
    } else if (style == COLUMN_PLACE) {
        push_place(pool, html_cell_text(pool->page, cell));
    } else {
        push_text(pool, html_column_text(pool->page, column, cell));
    }
}

/* ["table", title, marks, [[title, style, times]...], [cell...]...] */
static void push_table(struct pool *pool, const struct part *table)
{
    struct page *page = pool->page;
    row_vector rows = html_all_rows(page, table);
    struct layout layout = html_layout(page, table, &rows);

    push_text(pool, "table");
    push_text(pool, table->title);
    buffer_clear(&pool->text);
    for (size_t i = 0; i < rows.count; i++)
        buffer_add_byte(&pool->text, (char)('0' + rows.items[i]->block.status));
    push_text(pool, buffer_string(&pool->text));

    const size_t heads = pool->stack.count;
    for (size_t i = 0; i < layout.columns.count; i++) {
        const size_t head = pool->stack.count;
        push_text(pool, layout.columns.items[i].part->title);
        push_text(pool, html_column_class(layout.columns.items[i].style));
        push_text(pool, part_hint(layout.columns.items[i].part, "times"));
        push_list(pool, head);
    }
    push_list(pool, heads);
    for (size_t i = 0; i < layout.columns.count; i++) {
        const struct column *column = &layout.columns.items[i];
        const size_t cells = pool->stack.count;
        for (size_t j = 0; j < rows.count; j++)
            push_cell(pool, column->part, column->style, row_cell(rows.items[j], column->index));
        push_list(pool, cells);
    }
    VECTOR_RELEASE(page->arena, &layout.columns);
    VECTOR_RELEASE(page->arena, &rows);
}

/* [[title, cell]...], without those that head the view: the name, and the status with its mark. */
static void push_fields(struct pool *pool, const struct part *group)
{
    const size_t fields = pool->stack.count;

    for (size_t i = 0; i < group->columns.count; i++) {
        const struct part *field = group->columns.items[i];
        const size_t depth = pool->stack.count;
        if (!html_is_shown(field) || field->block.status || part_hint_is(field, "role", "node"))
            continue;
        push_text(pool, field->title);
        push_cell(pool, field, COLUMN_TEXT, &field->value);
        push_list(pool, depth);
    }
    push_list(pool, fields);
}

/* A table, ["paragraph", text, status] or ["group", title, status, fields, block...]. */
static void push_block(struct pool *pool, const struct part *block)
{
    const size_t depth = pool->stack.count;
    const bool is_group = block->block.kind == BLOCK_GROUP;

    if (block->block.kind == BLOCK_TABLE) {
        push_table(pool, block);
    } else {
        push_text(pool, is_group ? "group" : "paragraph");
        push_text(pool, is_group ? block->title : html_paragraph_text(pool->page, block));
        push_text(pool, status_name(block->block.status));
    }
    if (is_group)
        push_fields(pool, block);
    for (size_t i = 0; i < block->children.count; i++) {
        if (html_is_shown(block->children.items[i]))
            push_block(pool, block->children.items[i]);
    }
    push_list(pool, depth);
}

/* [name, mark, the dossier's index or -1, group, action, reason] */
static void write_node(void *user, const struct node_view *view)
{
    struct pool *pool = user;
    struct page *page = pool->page;
    struct buffer *out = &page->output->buffer;

    pool->stack.count = 0;
    if (view->dossier)
        push_block(pool, view->dossier);
    buffer_clear(&pool->text);
    html_write_key(&pool->text, text_of(view->action));

    const char *const texts[] = {view->group, buffer_string(&pool->text), view->reason};
    html_put(page, "%s[", pool->node_count++ ? "," : "");
    html_json_string(page, out, view->name);
    html_put(page, ",%d,%d", (int)view->status, pool->stack.count ? (int)pool->stack.items[0] : -1);
    for (size_t i = 0; i < (view->reason ? COUNT_OF(texts) : view->group != NULL); i++) {
        html_put(page, ",");
        html_json_string(page, out, texts[i]);
    }
    html_put(page, "]");
    output_drain(page->output);
}

void html_node_data(struct page *page, const struct document *document)
{
    struct pool pool = {.page = page, .arena.parent = page->arena};

    if (!document->visit_nodes)
        return;
    pool.json.arena = pool.text.arena = &pool.arena;
    html_put(page, "<script type=\"application/json\" id=\"nodes:list\">[");
    document->visit_nodes(document->report, write_node, &pool);
    html_put(page, "]</script>\n<script type=\"application/json\" id=\"nodes:pool\">");
    html_json_keys(page, &pool.entries);
    html_put(page, "</script>\n");
    arena_free(&pool.arena);
}
