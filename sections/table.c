#include "sections/table.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static gpureport_block *add_column(gpureport_block *table, const struct heading *heading)
{
    gpureport_block *column = gpureport_add_column(table, heading->key, heading->title);
    if (heading->role)
        gpureport_hint(column, "role", heading->role);
    return column;
}

gpureport_block *add_columns(gpureport_block *table, const struct heading *headings)
{
    for (; headings->key; headings++)
        add_column(table, headings);
    return table;
}

gpureport_block *add_table(gpureport_block *group, const char *key, const char *title,
                           const struct heading *headings)
{
    return add_columns(gpureport_add_table(group, key, title), headings);
}

void add_folding_column(gpureport_block *table, struct heading heading, const char *how)
{
    gpureport_hint(add_column(table, &heading), "fold", how);
}

struct cursor cursor_open(gpureport *report, const char *table)
{
    return (struct cursor){report, table, -1, gpureport_fact_count(report, table)};
}

bool cursor_next(struct cursor *cursor)
{
    return ++cursor->row < cursor->count;
}

const char *cursor_text(const struct cursor *cursor, const char *column)
{
    return gpureport_fact_text(cursor->report, cursor->table, (size_t)cursor->row, column);
}

double cursor_number(const struct cursor *cursor, const char *column)
{
    double number = NAN;
    gpureport_fact_number(cursor->report, cursor->table, (size_t)cursor->row, column, &number);
    return number;
}

const char *join(struct joined *joined, const char *const *parts, size_t count)
{
    size_t size = 1;
    for (size_t i = 0; i < count; i++)
        size += parts[i] ? strlen(parts[i]) : 0;
    if (size > joined->capacity) {
        free(joined->data);
        joined->data = malloc(2 * size);
        joined->capacity = joined->data ? 2 * size : 0;
    }
    char *end = joined->data;
    if (!end) {
        gpureport_fail(joined->report, -ENOMEM, "out of memory");
        return "";
    }
    *end = '\0';
    for (size_t i = 0; i < count; i++)
        end = parts[i] ? stpcpy(end, parts[i]) : end;
    return joined->data;
}

struct word word_of_count(double count)
{
    struct word word;
    snprintf(word.text, sizeof word.text, "%lld", llround(count));
    return word;
}

struct word word_of_memory(double mib)
{
    struct word word = {0};
    const bool in_gib = round(mib) >= 1024;
    if (!isnan(mib))
        snprintf(word.text, sizeof word.text, "%lld%s", llround(in_gib ? mib / 1024 : mib),
                 in_gib ? "GB" : "MB");
    return word;
}

struct word word_of_toolkit(const char *toolkit)
{
    struct word word = {0};
    if (!toolkit)
        return word;
    size_t size = strcspn(toolkit, "0123456789");
    size += strspn(toolkit + size, "0123456789");
    if (toolkit[size] == '.')
        size += 1 + strspn(toolkit + size + 1, "0123456789");
    memcpy(word.text, toolkit, size < sizeof word.text ? size : sizeof word.text - 1);
    return word;
}

const char *word_text(const struct word *word)
{
    return word->text[0] ? word->text : NULL;
}

int compare_text(const char *a, const char *b)
{
    return a == b ? 0 : !a ? -1 : !b ? 1 : strcmp(a, b);
}

int status_named(const char *name)
{
    static const char *const names[] = {[GPUREPORT_OK] = "ok",
                                        [GPUREPORT_UNKNOWN] = "unknown",
                                        [GPUREPORT_WARN] = "warn",
                                        [GPUREPORT_FAIL] = "fail"};
    for (int status = GPUREPORT_OK; status <= GPUREPORT_FAIL; status++)
        if (compare_text(names[status], name) == 0)
            return status;
    return 0;
}
