/*
 * Reading fact tables and filling blocks, with the public interface alone. The sections that
 * include only this could be plugins, and a test builds them as one.
 */
#ifndef SECTIONS_TABLE_H
#define SECTIONS_TABLE_H

#include <gpureport/section.h>
#include <stdbool.h>

/* A column with no title is only data. A list of them ends at {0}. */
struct heading {
    const char *key, *title;
    const char *role; /* the hint */
};

#define HEADINGS(...) ((const struct heading[]){__VA_ARGS__, {0}})

/* Both return the table. */
gpureport_block *add_columns(gpureport_block *table, const struct heading *headings);
gpureport_block *add_table(gpureport_block *group, const char *key, const char *title,
                           const struct heading *headings);

/* One that a folded report treats apart: `how` is its "fold" hint. */
void add_folding_column(gpureport_block *table, struct heading heading, const char *how);

/* A row of a fact table, which starts before the first. */
struct cursor {
    gpureport *report;
    const char *table;
    ptrdiff_t row, count;
};

struct cursor cursor_open(gpureport *report, const char *table);
bool cursor_next(struct cursor *cursor);
/* NULL and NaN are unknown. */
const char *cursor_text(const struct cursor *cursor, const char *column);
double cursor_number(const struct cursor *cursor, const char *column);

/* Text that is joined again and again. Start one with `report`, and free its `data`. */
struct joined {
    gpureport *report; /* fails when memory runs out */
    char *data;
    size_t capacity;
};

/* Replaces the text with the parts that are not NULL. */
#define JOIN(joined, ...)                                                                          \
    join(joined, (const char *const[]){__VA_ARGS__},                                               \
         sizeof((const char *const[]){__VA_ARGS__}) / sizeof(const char *))
/* Three such parts, or none if the text is NULL. */
#define BETWEEN(before, text, after) (text) ? (before) : NULL, text, (text) ? (after) : NULL

const char *join(struct joined *joined, const char *const *parts, size_t count);

/* A count or a short word, which a function can return. */
struct word {
    char text[40];
};

struct word word_of_count(double count);
/* To the nearest GiB, as on the box: 16376 is "16GB", and 512 "512MB". Empty if unknown. */
struct word word_of_memory(double mib);
/* Major and minor only: "ROCm 6.0.0-12568" is "ROCm 6.0". Empty if unknown. */
struct word word_of_toolkit(const char *toolkit);
/* NULL for the empty word. */
const char *word_text(const struct word *word);

/* NULL comes first. */
int compare_text(const char *a, const char *b);
/* The enum gpureport_status that a table spells so, or 0. */
int status_named(const char *name);

#endif
