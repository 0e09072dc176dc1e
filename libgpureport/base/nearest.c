#include "base/nearest.h"

enum { COMPARED_BYTES = 64, EDIT = 4, CHEAP_EDIT = 1 };

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* gpu7 more likely means gpu007 than gpu17. */
static size_t cost_of_skipping(char c)
{
    return c == '0' || c == '-' || c == '_' ? CHEAP_EDIT : EDIT;
}

/* Levenshtein's, in any case, where two neighbours that swapped are one edit. */
static size_t edit_distance(struct text a, struct text b)
{
    size_t rows[3][COMPARED_BYTES + 1] = {{0}};

    for (size_t j = 1; j <= b.size; j++)
        rows[0][j] = rows[0][j - 1] + cost_of_skipping(b.data[j - 1]);
    for (size_t i = 1; i <= a.size; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        const char x = to_lower(a.data[i - 1]);
        row[0] = above[0] + cost_of_skipping(x);
        for (size_t j = 1; j <= b.size; j++) {
            const char y = to_lower(b.data[j - 1]);
            row[j] = least(above[j - 1] + (x == y ? 0 : EDIT),
                           least(above[j] + cost_of_skipping(x), row[j - 1] + cost_of_skipping(y)));
            if (i > 1 && j > 1 && x == to_lower(b.data[j - 2]) && y == to_lower(a.data[i - 2]))
                row[j] = least(row[j], two_above[j - 2] + EDIT);
        }
    }
    return rows[a.size % 3][b.size];
}

/* Without its domain, which would outweigh the rest. An address is all one. */
static struct text host_of(struct text name)
{
    const bool is_address = name.size && is_digit(name.data[0]);
    return text_head(is_address ? name : text_head(name, text_find_byte(name, '.')),
                     COMPARED_BYTES);
}

void nearest_consider(struct nearest *nearest, const char *name)
{
    const size_t distance = edit_distance(host_of(nearest->wanted), host_of(text_of(name)));

    if (!nearest->count || distance < nearest->distance) {
        nearest->distance = distance;
        nearest->count = 0;
    }
    if (distance == nearest->distance && nearest->count < NEAREST_NAMES)
        nearest->names[nearest->count++] = name;
}

void nearest_write(struct buffer *out, const struct nearest *nearest)
{
    for (size_t i = 0; i < nearest->count; i++)
        buffer_printf(out, "%s%s",
                      i == 0                    ? ""
                      : i + 1 == nearest->count ? " or "
                                                : ", ",
                      nearest->names[i]);
}
