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
    struct buffer cell_text, printable;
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

/* wording.c */

/* "UNDER_UTILIZED, bursty" as "Under utilized, bursty". What is no key stays as it is. */
void html_write_key(struct buffer *out, struct text text);
/* With the thousands of its counts separated. */
void html_write_sentence(struct buffer *out, struct text text);
void html_write_number(struct buffer *out, double number);
/* Whether the column's numbers are names, such as a line's, which are not grouped. */
bool html_is_identifier(const struct part *column);

/* cells.c */

bool html_is_shown(const struct part *part);
bool html_names_a_state(const struct part *column);
/* The cell as people see it; valid until the next call. */
const char *html_cell_text(struct page *page, const struct cell *cell);
/* The same, spelt as its column or field asks. */
const char *html_column_text(struct page *page, const struct part *column, const struct cell *cell);
/* `column` may be NULL. */
void html_cell(struct page *page, const struct part *column, const struct cell *cell);
/* A paragraph's text as people see it; valid until the next call. */
const char *html_paragraph_text(struct page *page, const struct part *paragraph);
/* The column that the table's hint names, or NULL. */
const struct part *html_hinted_column(const struct part *table, const char *hint);
/* The cell in the column that the table's hint names; unknown if there is no such column. */
const struct cell *html_hinted_cell(const struct row *row, const char *hint);
/* The cell's number if a bar can show it, else NaN. */
double html_cell_amount(const struct cell *cell);
row_vector html_all_rows(struct page *page, const struct part *table);
/* Maps each text in the hinted column to a row_vector, in order of first appearance. */
struct map html_group_rows(struct page *page, const row_vector *rows, const char *hint);

/* columns.c */

enum column_style {
    COLUMN_TEXT,
    COLUMN_NUMBER,
    COLUMN_PROSE,
    COLUMN_BADGE,
    COLUMN_SERIES,
    COLUMN_STRIP,
    COLUMN_METER,
    COLUMN_PLACE,
    COLUMN_QUOTE
};

struct column {
    const struct part *part;
    size_t index;
    enum column_style style;
};

/* How a table's columns are shown. */
struct layout {
    VECTOR(struct column) columns;
    bool has_prose, has_series, has_strips;
    bool needs_marks; /* rows have a status, and no column to show it in */
};

struct layout html_layout(struct page *page, const struct part *table, const row_vector *rows);
/* The style's CSS class, which is also its name in the script. */
const char *html_column_class(enum column_style style);

/* data.c: tables as JSON, which script/data.js reads. */

/* NULL is the empty string. */
void html_json_string(struct page *page, struct buffer *out, const char *text);
/* null, a string, or [the value, how it is shown]. */
void html_json_cell(struct page *page, struct buffer *out, const struct part *column,
                    const struct cell *cell);
/* Joined by commas, where -N stands for N more that keep the step between the two before. */
void html_json_indexes(struct buffer *out, const size_t *indexes, size_t count);
/* An array of the map's keys, each of which is JSON. */
void html_json_keys(struct page *page, const struct map *values);
void html_table_data(struct page *page, const struct layout *layout, const row_vector *rows);
/* Every column, with values in place of display forms. NULL is a table of nothing. */
void html_table_values(struct page *page, const struct part *table);

/* pictures.c */

/* TONE_MUTED for a name that is none of them. */
enum tone html_tone(struct text name);
/* Looks `state`, up to any comma, up in the table's hint "tones", such as "Idle=good,Busy=busy". */
enum tone html_state_tone(const struct part *table, const char *state);
enum tone html_status_tone(enum gpureport_status status);
const char *html_tone_class(enum tone tone);
/* For a page whose stylesheet was blocked. */
const char *html_tone_fill(enum tone tone);
/* From 0 to 1, whatever it was. */
double html_clamp_share(double share);
/* `share` runs from 0 to 1. */
void html_bar(struct page *page, double share, enum tone tone);
/* Draws nothing for an unknown cell. */
void html_meter(struct page *page, const struct cell *percent, enum tone tone);
/* Draws nothing unless every amount is known. */
void html_stacked_bar(struct page *page, const struct bar_part *parts, size_t count);

/* series.c */

/* The row's cell in a column that is hinted as a picture. */
void html_series(struct page *page, const struct column *column, const struct row *row);
/* A text with a sign for each run: . ok, w warn, x fail, ? unknown, and any other for none. */
void html_strip(struct page *page, const struct part *column, const struct cell *signs);
void html_strip_legend(struct page *page);
/* The first and last of the column's "times", for its heading. */
void html_series_axis(struct page *page, const struct part *column);

/* tables.c */

void html_table(struct page *page, const struct part *table, const row_vector *rows);
/* `rows` is not empty; the two tables may be NULL. */
void html_explorer(struct page *page, const row_vector *rows, const struct part *details,
                   const struct part *unlisted);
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
/* The shown fields but `omitted`, as the items of a <dl>. */
void html_fields(struct page *page, const struct part *group, const struct part *omitted);

/* nodes.c */

void html_node_data(struct page *page, const struct document *document);

/* standing.c */

/* `collected` is the run's field that says when, or NULL. */
void html_standing(struct page *page, const struct document *document,
                   const struct part *collected);

/* verdict.c */

/* The first `about_count` sections are short and go beside the run's fields. */
void html_verdict(struct page *page, const struct document *document, size_t about_count);

#endif
