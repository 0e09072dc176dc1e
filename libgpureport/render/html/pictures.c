/* Bars as SVG, which needs neither a script nor a style attribute. */
#include <math.h>

#include "base/number.h"
#include "render/html/html.h"

/* The fills are for a page whose stylesheet was blocked. */
static const struct {
    const char *name, *fill;
} tones[] = {
    [TONE_MUTED] = {"muted", "#98a2b3"}, [TONE_GOOD] = {"good", "#22a06b"},
    [TONE_BUSY] = {"busy", "#4c7df0"},   [TONE_WARN] = {"warn", "#e9a312"},
    [TONE_BAD] = {"bad", "#e0453a"},
};

enum tone html_tone(struct text name)
{
    for (size_t i = 0; i < COUNT_OF(tones); i++) {
        if (text_is(name, tones[i].name))
            return (enum tone)i;
    }
    return TONE_MUTED;
}

enum tone html_state_tone(const struct part *table, const char *state)
{
    struct text pairs = text_of(part_hint(table, "tones"));
    struct text pair;
    struct text name;
    struct text tone;
    struct text wanted = text_of(state);

    wanted = text_head(wanted, text_find_byte(wanted, ','));
    while (text_next(&pairs, ',', &pair)) {
        if (text_split(pair, "=", &name, &tone) && text_equal(name, wanted))
            return html_tone(tone);
    }
    return TONE_MUTED;
}

enum tone html_status_tone(enum gpureport_status status)
{
    switch (status) {
    case GPUREPORT_OK:
        return TONE_GOOD;
    case GPUREPORT_WARN:
        return TONE_WARN;
    case GPUREPORT_FAIL:
        return TONE_BAD;
    case GPUREPORT_UNKNOWN:
        break;
    }
    return TONE_MUTED;
}

const char *html_tone_class(enum tone tone)
{
    return tones[tone].name;
}

const char *html_tone_fill(enum tone tone)
{
    return tones[tone].fill;
}

double html_clamp_share(double share)
{
    return share > 0 ? fmin(share, 1) : 0;
}

static void open_rectangle(struct page *page, double start, double share, enum tone tone)
{
    html_put(page, "<rect class=\"%s\" fill=\"%s\" x=\"%.2f%%\" width=\"%.2f%%\" height=\"100%%\">",
             tones[tone].name, tones[tone].fill, 100 * html_clamp_share(start),
             100 * html_clamp_share(share));
}

void html_bar(struct page *page, double share, enum tone tone)
{
    html_put(page, "<svg class=\"bar\" width=\"200\" height=\"10\" aria-hidden=\"true\">");
    open_rectangle(page, 0, share, tone);
    html_put(page, "</rect></svg>");
}

/* One node of thousands still shows. */
static double drawn_share(double share)
{
    return share > 0 ? fmax(share, 0.015) : 0;
}

void html_meter(struct page *page, const struct cell *percent, enum tone tone)
{
    const double share = html_cell_amount(percent) / 100;

    if (isnan(share))
        return;
    html_put(page, " ");
    html_bar(page, drawn_share(share), tone);
}

static void write_part_name(struct page *page, const struct bar_part *part)
{
    html_put(page, "%s: ", part->name);
    number_write_grouped(&page->output->buffer, part->amount,
                         part->amount == floor(part->amount) ? 0 : 1);
}

void html_stacked_bar(struct page *page, const struct bar_part *parts, size_t count)
{
    double total = 0;
    double drawn = 0;
    double start = 0;

    for (size_t i = 0; i < count; i++)
        total += parts[i].amount;
    if (!isfinite(total) || total <= 0)
        return;
    html_put(page, "<svg class=\"bar stacked\" width=\"200\" height=\"12\" role=\"img\" "
                   "aria-label=\"");
    for (size_t i = 0; i < count; i++) {
        html_put(page, "%s", i ? ", " : "");
        write_part_name(page, &parts[i]);
    }
    html_put(page, "\">");
    for (size_t i = 0; i < count; i++)
        drawn += drawn_share(parts[i].amount / total);
    for (size_t i = 0; i < count; i++) {
        const double share = drawn_share(parts[i].amount / total) / drawn;
        if (share <= 0)
            continue;
        open_rectangle(page, start, share, parts[i].tone);
        html_put(page, "<title>");
        write_part_name(page, &parts[i]);
        html_put(page, "</title></rect>");
        start += share;
    }
    html_put(page, "</svg>");
}
