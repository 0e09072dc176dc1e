/*
 * What the files of the HTML renderer share.
 *
 * The markup is the whole report and reads without a script or a stylesheet. It has no style
 * attributes, which Jenkins blocks: pictures are SVG, sized by attributes. The script only adds.
 */
#ifndef RENDER_HTML_HTML_H
#define RENDER_HTML_HTML_H

#include "render/render.h"

/* Some of a table's rows. */
typedef VECTOR(const struct row *) row_vector;

struct page {
    struct output *output;
    struct arena *arena;
    struct buffer cell_text;
    struct map anchors, widget_names;
    const char *section_anchor;
    int heading_level;
    const struct part *selector; /* the group whose selector is in force, or NULL */
};

/* The colours that hints name. */
enum tone { TONE_MUTED, TONE_GOOD, TONE_BUSY, TONE_WARN, TONE_BAD };

struct bar_part {
    const char *name;
    double amount;
    enum tone tone;
};

/* Each file calls only those above it. */

/* markup.c */

/* Takes %s, %zu, %d, %.2f and %%. Every %s is escaped, so only `markup` can hold a tag. */
void html_put(struct page *page, const char *markup, ...) PRINTF_LIKE(2, 3);
/* A heading one level below the present one. NULL writes nothing. */
void html_heading(struct page *page, const char *title);
/* `text` in the status's colour and behind its symbol. */
void html_badge(struct page *page, enum gpureport_status status, const char *text);
/* "OK", "Unknown", "Warning" or "Failed"; "" for no status. */
const char *html_status_word(enum gpureport_status status);
/* The status's CSS class; "none" for no status. */
const char *html_status_class(enum gpureport_status status);
/* `key` made fit for an id and a URL fragment, and unlike every name in `taken`. */
const char *html_unique_name(struct page *page, struct map *taken, const char *key);
/* "1,234", which lives as long as the page. */
const char *html_count(struct page *page, size_t count);

/* cells.c */

bool html_is_shown(const struct part *part);
/* The cell as people see it; valid until the next call. */
const char *html_cell_text(struct page *page, const struct cell *cell);
void html_cell(struct page *page, const struct cell *cell);
/* The cell in the column that the table's hint names; unknown if there is no such column. */
const struct cell *html_hinted_cell(const struct row *row, const char *hint);
/* The cell's number if a bar can show it, else NaN. */
double html_cell_amount(const struct cell *cell);
row_vector html_all_rows(struct page *page, const struct part *table);
/* Maps each text in the hinted column to a row_vector, in order of first appearance. */
struct map html_group_rows(struct page *page, const row_vector *rows, const char *hint);

/* columns.c */

enum column_style { COLUMN_TEXT, COLUMN_NUMBER, COLUMN_PROSE, COLUMN_BADGE, COLUMN_SPARKLINE };

struct column {
    const struct part *part;
    size_t index;
    enum column_style style;
};

/* How a table's columns are shown. */
struct layout {
    VECTOR(struct column) columns;
    bool has_prose, has_sparklines;
    bool needs_marks; /* rows have a status, and no column to show it in */
};

struct layout html_layout(struct page *page, const struct part *table, const row_vector *rows);
/* The style's CSS class, which is also its name in the script. */
const char *html_column_class(enum column_style style);

/* data.c: tables as JSON, which script/data.js reads. */

void html_table_data(struct page *page, const struct layout *layout, const row_vector *rows);
/* Every column, with values in place of display forms. */
void html_table_values(struct page *page, const struct part *table);

/* pictures.c */

/* TONE_MUTED for a name that is none of them. */
enum tone html_tone(struct text name);
/* Looks `state`, up to any comma, up in the table's hint "tones", such as "Idle=good,Busy=busy". */
enum tone html_state_tone(const struct part *table, const char *state);
enum tone html_status_tone(enum gpureport_status status);
const char *html_tone_class(enum tone tone);
/* `share` runs from 0 to 1. */
void html_bar(struct page *page, double share, enum tone tone);
/* Draws nothing unless every amount is known. */
void html_stacked_bar(struct page *page, const struct bar_part *parts, size_t count);
/* `max` is the top of the scale; NaN scales to the largest value. */
void html_sparkline(struct page *page, const struct cell *series, double max);

/* tables.c */

void html_table(struct page *page, const struct part *table, const row_vector *rows);
/* `details` may be NULL. */
void html_explorer(struct page *page, const struct part *table, const struct part *details,
                   const row_vector *rows);
/* After a picture of the first `drawn` rows: if there are more, says so and offers them all. */
void html_cut_picture(struct page *page, const struct part *table, const row_vector *rows,
                      size_t drawn);

/* charts.c */

/* The amount that fills a bar: the largest in the table, so that a selector keeps the scale. */
double html_bar_scale(const struct part *table);
void html_bars(struct page *page, const struct part *table, const row_vector *rows, double scale);
void html_tiles(struct page *page, const struct part *table, const row_vector *rows);

/* blocks.c */

/* A group's fields and children, without its title. */
void html_group_content(struct page *page, const struct part *group);
/* The shown fields, as the items of a <dl>. */
void html_fields(struct page *page, const struct part *group);

/* verdict.c */

/* The first `about_count` sections are short and go beside the run's fields. */
void html_verdict(struct page *page, const struct document *document, size_t about_count);

#endif
