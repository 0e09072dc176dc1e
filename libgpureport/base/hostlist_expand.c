/* From gpu[01-04] to its names. */
#include "base/hostlist.h"
#include "base/limits.h"
#include "base/number.h"

struct range {
    int64_t low, high;
    int width; /* the low bound's digits set the zero padding */
};

static bool parse_bound(struct text text, int64_t *bound)
{
    return text.size && text.size <= 18 && is_digit(text.data[0]) && number_parse_int(text, bound);
}

static bool parse_range(struct text text, struct range *range)
{
    struct text low = text, high = text;
    text_split(text, "-", &low, &high);
    range->width = (int)text_head(low, 18).size;
    return parse_bound(low, &range->low) && parse_bound(high, &range->high) &&
           range->low <= range->high;
}

/* Takes the text up to the next comma or blank outside brackets. */
static struct text take_pattern(struct text *list)
{
    size_t size = 0;
    for (bool inside = false; size < list->size; size++) {
        const char c = list->data[size];
        if (!inside && (c == ',' || is_blank(c)))
            break;
        inside = c == '[' || (inside && c != ']');
    }
    const struct text pattern = text_head(*list, size);
    *list = text_from(*list, size + 1);
    return pattern;
}

/* Adds the pattern's names to *total, without making them. Returns what is wrong, or NULL. */
static const char *count_names(struct text pattern, uint64_t *total)
{
    static const char too_many[] = "it has more names than the limit of 1,000,000";
    uint64_t names = 1;
    size_t name_size = 0;
    for (struct text before, group; text_split(pattern, "[", &before, &group);) {
        if (!text_split(group, "]", &group, &pattern))
            return "a '[' is not closed";
        uint64_t numbers = 0;
        size_t widest = 0;
        for (struct text field; text_next(&group, ',', &field);) {
            struct range range;
            if (!parse_range(field, &range))
                return "a range is not a number or LOW-HIGH, in ascending order";
            numbers += (uint64_t)(range.high - range.low) + 1;
            if (numbers > LIMIT_NODES)
                return too_many;
            widest = (size_t)range.width > widest ? (size_t)range.width : widest;
        }
        name_size += before.size + widest;
        if ((names *= numbers) > LIMIT_NODES)
            return too_many;
    }
    if (name_size + pattern.size > LIMIT_NODE_NAME_BYTES)
        return "a name is longer than the limit of 255 bytes";
    return (*total += names) > LIMIT_NODES ? too_many : NULL;
}

static void write_padded(struct buffer *out, int64_t number, int width)
{
    if (number >= 10 || width > 1)
        write_padded(out, number / 10, width - 1);
    buffer_add_byte(out, (char)('0' + number % 10));
}

/* `name` holds what comes before the pattern. The name limit bounds the recursion. */
static void expand(struct buffer *name, struct text pattern, string_vector *names)
{
    struct text before, group, after = {0};
    if (!text_split(pattern, "[", &before, &group)) {
        buffer_add(name, pattern);
        const char *copy = arena_copy(name->arena, name->data, name->size);
        if (copy)
            VECTOR_PUSH(name->arena, names, copy);
        return;
    }
    text_split(group, "]", &group, &after);
    buffer_add(name, before);
    const size_t stem = name->size;
    struct range range;
    for (struct text field; text_next(&group, ',', &field) && parse_range(field, &range);)
        for (int64_t number = range.low; number <= range.high; number++) {
            name->size = stem;
            write_padded(name, number, range.width);
            expand(name, after, names);
        }
}

const char *hostlist_expand(struct arena *arena, struct text list, string_vector *names)
{
    uint64_t total = 0;
    for (struct text rest = list; rest.size;) {
        const struct text pattern = take_pattern(&rest);
        const char *wrong = pattern.size ? count_names(pattern, &total) : NULL;
        if (wrong)
            return wrong;
    }
    struct buffer name = {.arena = arena};
    while (list.size) {
        const struct text pattern = take_pattern(&list);
        buffer_clear(&name);
        if (pattern.size)
            expand(&name, pattern, names);
    }
    buffer_release(&name);
    return NULL;
}

struct text host_short_name(const char *name)
{
    const struct text whole = text_of(name);
    const struct text first = text_head(whole, text_find_byte(whole, '.'));
    int64_t number = 0;

    return number_parse_int(first, &number) ? whole : first;
}
