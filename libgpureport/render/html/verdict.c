/* The top of the page: the verdict, the nodes behind it, and which run this is. */
#include "render/html/html.h"
#include "render/plain.h"

enum { STATUS_COUNT = 4, MOST_NOTES = 100, MOST_OPEN_NOTES = 10 };

struct wording {
    enum gpureport_status status;
    const char *headline;
    const char *nodes; /* after a count */
};

static const struct wording of_a_run[STATUS_COUNT] = {
    {GPUREPORT_FAIL, "Needs attention", "failing"},
    {GPUREPORT_WARN, "Working, with warnings", "with warnings"},
    {GPUREPORT_UNKNOWN, "Health unknown", "unknown"},
    {GPUREPORT_OK, "Healthy", "healthy"},
};

/* A comparison judges only what is new, so its OK does not say that a node is healthy. */
static const struct wording of_a_comparison[STATUS_COUNT] = {
    {GPUREPORT_FAIL, "New failures", "with new failures"},
    {GPUREPORT_WARN, "New warnings", "with new warnings"},
    {GPUREPORT_UNKNOWN, "Health unknown", "unknown"},
    {GPUREPORT_OK, "No new findings", "no worse than before"},
};

static const struct wording *wordings_for(const struct document *document)
{
    const bool compares = document->run && part_hint_is(document->run, "verdict", "new");
    return compares ? of_a_comparison : of_a_run;
}

static enum gpureport_status status_or_unknown(enum gpureport_status status)
{
    return status ? status : GPUREPORT_UNKNOWN;
}

static size_t count_subjects(const struct document *document, enum gpureport_status status)
{
    size_t count = 0;

    for (size_t i = 0; i < document->subjects.count; i++)
        count += status_or_unknown(document->subjects.items[i].status) == status;
    return count;
}

static void write_headline(struct page *page, const struct document *document)
{
    const struct wording *verdicts = wordings_for(document);
    const enum gpureport_status status = status_or_unknown(document->status);
    const size_t total = document->subjects.count;
    const size_t count = count_subjects(document, status);

    html_put(page, "<div class=\"headline %s\"><div>", html_status_class(status));
    for (size_t i = 0; i < STATUS_COUNT; i++) {
        if (verdicts[i].status != status)
            continue;
        html_put(page, "<h2>%s</h2><p>Verdict: <strong>%s</strong>. ", verdicts[i].headline,
                 html_status_word(status));
        if (count > 0)
            html_put(page, "%s of %s %s %s.", html_count(page, count), html_count(page, total),
                     total == 1 ? "node" : "nodes", verdicts[i].nodes);
        else if (status == GPUREPORT_UNKNOWN)
            html_put(page, "The input cannot show that the fleet is healthy.");
    }
    html_put(page, "</p></div></div>\n");
}

static void write_tally(struct page *page, const struct document *document)
{
    const struct wording *verdicts = wordings_for(document);
    struct bar_part parts[STATUS_COUNT];

    if (document->subjects.count == 0)
        return;
    html_put(page, "<div class=\"tally\"><ul class=\"legend\">");
    for (size_t i = 0; i < STATUS_COUNT; i++) {
        const size_t count = count_subjects(document, verdicts[i].status);
        parts[i] = (struct bar_part){html_status_word(verdicts[i].status), (double)count,
                                     html_status_tone(verdicts[i].status)};
        if (count > 0)
            html_put(page, "<li class=\"%s\"><b>%s</b> %s</li>", html_tone_class(parts[i].tone),
                     html_count(page, count), verdicts[i].nodes);
    }
    html_put(page, "</ul>");
    html_stacked_bar(page, parts, COUNT_OF(parts));
    html_put(page, "</div>\n");
}

static void write_subject(struct page *page, const struct subject *subject)
{
    html_put(page, "<li>");
    html_badge(page, subject->status, html_status_word(subject->status));
    html_put(page, " <b>%s</b> <span>", subject->name);
    for (size_t i = 0; i < subject->notes.count; i++) {
        if (!subject->notes.items[i]->is_consequence)
            html_put(page, "%s%s", i ? " · " : "", subject->notes.items[i]->message);
    }
    html_put(page, "</span></li>\n");
    output_drain(page->output);
}

/* The verdict holds whichever sections are shown, so its reasons have to be here too. */
static void write_reasons(struct page *page, const struct document *document)
{
    const size_t total =
        count_subjects(document, GPUREPORT_FAIL) + count_subjects(document, GPUREPORT_WARN);
    size_t written = 0;

    if (total == 0)
        return;
    html_put(page, "<details%s><summary>%s %s to look at</summary><ul class=\"reasons\">\n",
             total <= MOST_OPEN_NOTES ? " open" : "", html_count(page, total),
             total == 1 ? "node" : "nodes");
    for (enum gpureport_status status = GPUREPORT_FAIL; status >= GPUREPORT_WARN; status--) {
        for (size_t i = 0; i < document->subjects.count && written < MOST_NOTES; i++) {
            if (document->subjects.items[i].status == status) {
                write_subject(page, &document->subjects.items[i]);
                written++;
            }
        }
    }
    html_put(page, "</ul>");
    if (written < total)
        html_put(page, "<p class=\"cut\">This list is cut after the worst %zu.</p>", written);
    html_put(page, "</details>\n");
}

static void write_warnings(struct page *page, const struct context *context)
{
    const size_t total = warning_total(context);
    if (total == 0)
        return;
    html_put(page, "<details><summary>%s %s while reading the input</summary>",
             html_count(page, total), total == 1 ? "warning" : "warnings");
    html_put(page, "<ul class=\"reasons\">\n");
    for (size_t i = 0; i < context->warnings.count; i++) {
        const struct warning *warning = &context->warnings.items[i];
        html_put(page, "<li><code>%s", warning->place.source ? warning->place.source : "");
        if (warning->place.line)
            html_put(page, ":%zu", (size_t)warning->place.line);
        html_put(page, "</code> <span>%s</span></li>\n", warning->message);
    }
    html_put(page, "</ul></details>\n");
}

static const struct part *find_collection_time(const struct document *document)
{
    const ptrdiff_t index = document->run ? part_column(document->run, "collected_at") : -1;
    const struct part *field = index < 0 ? NULL : document->run->columns.items[index];
    return field && html_is_shown(field) ? field : NULL;
}

static void write_about(struct page *page, const struct document *document, size_t about_count,
                        const struct part *omitted)
{
    html_put(page, "<dl class=\"fields about\">");
    for (size_t i = 0; i < about_count; i++) {
        const struct part *group = document->sections.items[i].group;
        html_put(page, "<div id=\"%s\"><dt>%s</dt>",
                 html_unique_name(page, &page->anchors, group->key), group->title);
        for (size_t j = 0; j < group->children.count; j++) {
            if (html_is_shown(group->children.items[j]))
                html_put(page, "<dd>%s</dd>", group->children.items[j]->title);
        }
        html_put(page, "</div>\n");
    }
    if (document->run)
        html_fields(page, document->run, omitted);
    html_put(page, "</dl>\n");
}

void html_verdict(struct page *page, const struct document *document, size_t about_count)
{
    const bool has_map = document->visit_nodes && document->subjects.count;
    const struct part *collected = has_map ? find_collection_time(document) : NULL;

    html_put(page, "<section id=\"verdict\" class=\"verdict%s\"><div class=\"summary\">\n",
             wordings_for(document) == of_a_comparison ? " compares" : "");
    write_headline(page, document);
    write_tally(page, document);
    html_put(page, "</div>\n");
    if (document->coverage)
        html_put(page, "<p class=\"coverage\">%s</p>\n", document->coverage);
    for (size_t i = 0; i < document->notices.count; i++)
        html_put(page, "<p class=\"note warn\">%s</p>\n", document->notices.items[i]);
    if (has_map) {
        html_put(page,
                 "<div class=\"standing\"><div><div data-widget=\"map\" data-name=\"%s\"></div>\n",
                 html_unique_name(page, &page->widget_names, "map"));
        write_reasons(page, document);
        html_put(page, "</div>");
        html_standing(page, document, collected);
        html_put(page, "</div>\n");
    } else {
        write_reasons(page, document);
    }
    write_warnings(page, document->context);
    write_about(page, document, about_count, collected);
    html_put(page, "</section>\n");
}
