/* Beside the fleet map: what to do and what was checked. */
#include "render/html/html.h"

static const char *key_text(struct page *page, const char *key)
{
    buffer_clear(&page->cell_text);
    html_write_key(&page->cell_text, text_of(key));
    return buffer_string(&page->cell_text);
}

static void write_action(struct page *page, const struct action_list *list)
{
    const struct cell hosts = {CELL_HOSTS, (uint32_t)list->nodes.count, .items = list->nodes.items};

    html_put(page, "<li data-hosts=\"%s\"><p>", html_cell_text(page, &hosts));
    html_badge(page, list->status, key_text(page, list->action));
    html_put(page, " <span class=\"count\">%s %s</span></p><div>", html_count(page, hosts.count),
             hosts.count == 1 ? "node" : "nodes");
    html_cell(page, NULL, &hosts);
    html_put(page, "</div></li>\n");
}

static void write_actions(struct page *page, const struct document *document)
{
    if (!document->actions.count)
        return;
    html_put(page, "<div><h3>What to do</h3><ul class=\"actions\">\n");
    for (size_t i = 0; i < document->actions.count; i++)
        write_action(page, &document->actions.items[i]);
    html_put(page, "</ul></div>\n");
}

/* One that was checked on fewer than all nodes says on how many. */
static void write_area(struct page *page, const struct area_count *area, size_t nodes)
{
    html_put(page, "<li class=\"badge %s\">%s",
             area->unread    ? "unknown"
             : area->checked ? "none muted"
                             : "none",
             key_text(page, area->area));
    if (area->checked && area->checked < nodes)
        html_put(page, " <small>on %s</small>", html_count(page, area->checked));
    if (area->unread)
        html_put(page, " <small>%sunread on %s</small>", area->checked ? "· " : "",
                 html_count(page, area->unread));
    html_put(page, "</li>\n");
}

static void write_areas(struct page *page, const struct document *document, bool checked)
{
    size_t written = 0;

    for (size_t i = 0; i < document->areas.count; i++) {
        const struct area_count *area = &document->areas.items[i];
        if ((area->checked > 0) != checked)
            continue;
        if (!written++)
            html_put(page, "<div><h3>%s</h3><ul class=\"areas\">\n",
                     checked ? "Checked" : "Not checked");
        write_area(page, area, document->subjects.count);
    }
    if (written)
        html_put(page, "</ul></div>\n");
}

void html_standing(struct page *page, const struct document *document, const struct part *collected)
{
    html_put(page, "<aside>\n");
    write_actions(page, document);
    html_put(page, "<div><h3>Collected</h3><p class=\"collected\">%s</p></div>\n",
             collected ? html_column_text(page, collected, &collected->value)
                       : "The input does not say when.");
    write_areas(page, document, true);
    write_areas(page, document, false);
    html_put(page, "</aside>\n");
}
