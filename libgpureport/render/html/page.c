/* The "html" format, one page that needs nothing else, and "css", its stylesheet alone. */
#include "base/options.h"
#include "render/html/html.h"

enum { MOST_ABOUT_BYTES = 400 };

/* Made from style/ and script/ by assets.cmake. */
extern const unsigned char html_stylesheet[], html_head_script[], html_script[];

/* The page may fetch nothing but its stylesheet, whatever a log managed to put in it. */
#define POLICY                                                                                     \
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline' 'self' file:; "     \
    "img-src data:; base-uri 'none'; form-action 'none'"

#define LOGO_SHAPES                                                                                \
    "<rect width='24' height='24' rx='6' fill='royalblue'/>"                                       \
    "<path d='M6 6h5v5H6zm7 0h5v5h-5zM6 13h5v5H6z' fill='white'/>"                                 \
    "<path d='M13 13h5v5h-5z' fill='aquamarine'/>"

static void write_asset(struct output *output, const unsigned char *asset)
{
    buffer_add_string(&output->buffer, (const char *)asset);
    output_drain(output);
}

/* A file's name, which must not be read as a scheme, a query or another host. */
static void write_stylesheet_link(struct page *page, const char *name)
{
    if (!*name || *name == '/') {
        context_fail(page->output->context, -EINVAL,
                     "html.stylesheet: give a file name relative to the page, such as report.css");
        return;
    }
    html_put(page, "<link rel=\"stylesheet\" href=\"");
    for (const char *at = name; *at; at++) {
        if (is_letter(*at) || is_digit(*at) || strchr("-._/", *at))
            buffer_add_byte(&page->output->buffer, *at);
        else
            buffer_printf(&page->output->buffer, "%%%02X", (unsigned char)*at);
    }
    html_put(page, "\">\n");
}

static const char *page_title(const struct document *document)
{
    return document->title && *document->title ? document->title : "GPU report";
}

static void write_head(struct page *page, const struct document *document)
{
    const char *stylesheet = option_text(document->context, "html.stylesheet");

    html_put(page,
             "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
             "<meta http-equiv=\"Content-Security-Policy\" content=\"" POLICY "\">\n"
             "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
             "<title>%s: %s</title>\n<link rel=\"icon\" href=\"data:image/svg+xml,%s\">\n",
             page_title(document),
             html_status_word(document->status ? document->status : GPUREPORT_UNKNOWN),
             "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 24 24'>" LOGO_SHAPES "</svg>");
    if (stylesheet) {
        write_stylesheet_link(page, stylesheet);
    } else {
        html_put(page, "<style>\n");
        write_asset(page->output, html_stylesheet);
        html_put(page, "</style>\n");
    }
    html_put(page, "<script>\n");
    write_asset(page->output, html_head_script);
    html_put(page, "</script>\n</head>\n");
}

/* A sentence or two that name or describe the run, and need no section of their own. */
static bool is_about_the_run(const struct part *group)
{
    size_t bytes = 0;

    for (size_t i = 0; i < group->columns.count; i++) {
        if (html_is_shown(group->columns.items[i]))
            return false;
    }
    for (size_t i = 0; i < group->children.count; i++) {
        const struct part *child = group->children.items[i];
        if (child->block.kind != BLOCK_PARAGRAPH || child->block.status)
            return false;
        bytes += text_of(child->title).size;
    }
    return bytes > 0 && bytes <= MOST_ABOUT_BYTES && !part_hint(group, "heading");
}

/* Its own mark, or that of the worst row or paragraph in it. */
static enum gpureport_status worst_mark(const struct part *part)
{
    enum gpureport_status worst = part->block.status;

    for (size_t i = 0; i < part->rows.count; i++)
        worst = status_worst(worst, part->rows.items[i]->block.status);
    for (size_t i = 0; i < part->children.count; i++) {
        if (html_is_shown(part->children.items[i]))
            worst = status_worst(worst, worst_mark(part->children.items[i]));
    }
    return worst;
}

struct entry {
    const struct part *group;
    const char *anchor, *title;
};

/* A section that is listed once per argument has the argument in its key. */
static struct entry make_entry(struct page *page, const struct part *group)
{
    struct entry entry = {group, html_unique_name(page, &page->anchors, group->key), group->title};
    struct text name;
    struct text argument;

    if (text_split(text_of(group->key), ":", &name, &argument))
        entry.title = arena_printf(page->arena, "%s: %.*s", group->title, TEXT_ARGS(argument));
    return entry;
}

static void write_link(struct page *page, const char *anchor, const char *title,
                       enum gpureport_status status)
{
    html_put(page, "<li><a href=\"#%s\">%s", anchor, title);
    if (status >= GPUREPORT_WARN)
        html_put(page, " <span class=\"dot %s\"><span class=\"spoken\">(%s)</span></span>",
                 html_status_class(status), html_status_word(status));
    html_put(page, "</a></li>\n");
}

static void write_navigation(struct page *page, const struct document *document,
                             const struct entry *entries, size_t count)
{
    html_put(page,
             "<header class=\"sidebar\"><h1><svg width=\"24\" height=\"24\" "
             "aria-hidden=\"true\">" LOGO_SHAPES "</svg> %s</h1>\n"
             "<nav aria-label=\"Sections\"><ul>\n",
             page_title(document));
    write_link(page, "verdict", "Verdict", document->status);
    for (size_t i = 0; i < count; i++)
        write_link(page, entries[i].anchor, entries[i].title, worst_mark(entries[i].group));
    html_put(page, "</ul></nav></header>\n");
}

static void write_section(struct page *page, const struct entry *entry)
{
    page->section_anchor = entry->anchor;
    html_put(page, "<section id=\"%s\"><h2>%s</h2>\n", entry->anchor, entry->title);
    html_group_content(page, entry->group);
    html_put(page, "</section>\n");
}

static void render_page(const struct document *document, struct output *output)
{
    struct page page = {.output = output, .arena = output->scratch, .heading_level = 2};
    VECTOR(struct entry) entries = {0};
    size_t about_count = 0;

    page.cell_text.arena = page.printable.arena = page.arena;
    html_unique_name(&page, &page.anchors, "verdict");
    for (size_t i = 0; i < document->sections.count; i++) {
        const struct part *group = document->sections.items[i].group;
        if (i == about_count && is_about_the_run(group))
            about_count++;
        else
            VECTOR_PUSH(page.arena, &entries, make_entry(&page, group));
    }

    write_head(&page, document);
    html_put(&page, "<body>\n");
    write_navigation(&page, document, entries.items, entries.count);
    html_put(&page, "<main>\n");
    html_verdict(&page, document, about_count);
    for (size_t i = 0; i < entries.count; i++)
        write_section(&page, &entries.items[i]);
    html_put(&page, "<footer>Made by gpureport %s</footer>\n</main>\n", gpureport_version());
    html_node_data(&page, document);
    html_put(&page, "<script type=\"module\">\n");
    write_asset(output, html_script);
    html_put(&page, "</script>\n</body>\n</html>\n");
}

static void render_stylesheet(const struct document *document, struct output *output)
{
    (void)document;
    write_asset(output, html_stylesheet);
}

const struct renderer html_renderer = {
    .name = "html",
    .summary = "one self-contained page, with charts and the GPU explorer",
    .extension = ".html",
    .options = (const char *const[]){"stylesheet", NULL},
    .shows_long_sections = true,
    .render = render_page,
};

const struct renderer css_renderer = {
    .name = "css",
    .summary = "the page's stylesheet, for servers that block inline styles",
    .extension = ".css",
    .render = render_stylesheet,
};
