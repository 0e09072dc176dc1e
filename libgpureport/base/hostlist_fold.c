/*
 * From names to gpu[01-04]. Slurm folds only a number at the end of a name, which every tool
 * reads. Where that leaves a long list, the other numbers fold too, as in ClusterShell.
 */
#include "base/hostlist.h"
#include "base/number.h"

enum { LONGEST_SLURM_FORM = 64, MOST_DIGITS = 18 };

/* Stands for the names HEAD NUMBER TAIL. Folding works from the end, so only TAIL has brackets. */
struct pattern {
    struct text head, number, tail;
    const char *first_name;
};

struct folding {
    struct arena *arena;
    struct pattern *patterns;
    size_t count;
};

static struct text join(struct arena *arena, struct text a, struct text b)
{
    if (!a.size || !b.size)
        return a.size ? a : b;
    char *joined = arena_alloc(arena, a.size + b.size);
    if (!joined)
        return b;
    memcpy(joined, a.data, a.size);
    memcpy(joined + a.size, b.data, b.size);
    return (struct text){joined, a.size + b.size};
}

/* Moves the head's last number into `number`. Returns whether there was one. */
static bool split_number(struct arena *arena, struct pattern *pattern, bool at_end_only)
{
    const struct text head = pattern->head;
    size_t end = head.size;
    while (!at_end_only && end && !is_digit(head.data[end - 1]))
        end--;
    size_t start = end;
    while (start && end - start < MOST_DIGITS && is_digit(head.data[start - 1]))
        start--;
    if (start == end)
        return false;
    pattern->head = text_head(head, start);
    pattern->number = text_from(text_head(head, end), start);
    pattern->tail = join(arena, text_from(head, end), pattern->tail);
    return true;
}

static int compare_for_folding(const void *left, const void *right)
{
    const struct pattern *a = left, *b = right;
    if (!text_equal(a->head, b->head))
        return text_compare_natural(a->head, b->head);
    if (!text_equal(a->tail, b->tail))
        return text_compare_natural(a->tail, b->tail);
    if (a->number.size != b->number.size)
        return a->number.size < b->number.size ? -1 : 1;
    return a->number.size ? memcmp(a->number.data, b->number.data, a->number.size) : 0;
}

static int compare_first_names(const void *left, const void *right)
{
    const struct pattern *a = left, *b = right;
    return string_compare_natural(a->first_name, b->first_name);
}

/* Whether a range that has reached `last` would write `next` next, padding included. */
static bool follows(struct text last, struct text next)
{
    int64_t a, b;
    return number_parse_int(last, &a) && number_parse_int(next, &b) && b == a + 1 &&
           (next.size == last.size || next.data[0] != '0');
}

static void write_numbers(struct buffer *out, const struct pattern *run, size_t count)
{
    if (text_equal(run[0].number, run[count - 1].number)) {
        buffer_add(out, run[0].number);
        return;
    }
    for (size_t low = 0, next; low < count; low = next) {
        for (next = low + 1; next < count && (text_equal(run[next - 1].number, run[next].number) ||
                                              follows(run[next - 1].number, run[next].number));)
            next++;
        buffer_add_byte(out, low ? ',' : '[');
        buffer_add(out, run[low].number);
        if (!text_equal(run[low].number, run[next - 1].number)) {
            buffer_add_byte(out, '-');
            buffer_add(out, run[next - 1].number);
        }
    }
    buffer_add_byte(out, ']');
}

static bool fold_together(const struct pattern *a, const struct pattern *b)
{
    return !a->number.size == !b->number.size && text_equal(a->head, b->head) &&
           text_equal(a->tail, b->tail);
}

/* Merges the patterns that differ only in their last unfolded number. False if none had one. */
static bool fold_once(struct folding *folding, bool at_end_only)
{
    struct pattern *patterns = folding->patterns;
    bool found = false;
    for (size_t i = 0; i < folding->count; i++)
        found |= split_number(folding->arena, &patterns[i], at_end_only);
    vector_sort(patterns, folding->count, sizeof *patterns, compare_for_folding);

    struct buffer tail = {.arena = folding->arena};
    size_t kept = 0;
    for (size_t first = 0, next; first < folding->count; first = next) {
        for (next = first + 1;
             next < folding->count && fold_together(&patterns[first], &patterns[next]);)
            next++;
        buffer_clear(&tail);
        write_numbers(&tail, &patterns[first], next - first);
        buffer_add(&tail, patterns[first].tail);
        const char *copy = arena_copy(folding->arena, tail.data, tail.size);
        patterns[kept++] = (struct pattern){.head = patterns[first].head,
                                            .tail = {copy, copy ? tail.size : 0},
                                            .first_name = patterns[first].first_name};
    }
    folding->count = kept;
    return found;
}

static void write_patterns(struct buffer *out, const struct folding *folding)
{
    vector_sort(folding->patterns, folding->count, sizeof(struct pattern), compare_first_names);
    for (size_t i = 0; i < folding->count; i++) {
        if (i)
            buffer_add_byte(out, ',');
        buffer_add(out, folding->patterns[i].head);
        buffer_add(out, folding->patterns[i].tail);
    }
}

/* Returns whether every name ends in a number. */
static bool start_over(struct folding *folding, const char *const *names, size_t count)
{
    bool are_numbered = true;

    folding->count = count;
    for (size_t i = 0; i < count; i++) {
        const struct text name = text_of(names[i]);
        folding->patterns[i] = (struct pattern){.head = name, .first_name = names[i]};
        are_numbered &= name.size && is_digit(name.data[name.size - 1]);
    }
    return are_numbered;
}

static void fold(struct buffer *out, const char *const *names, size_t count,
                 size_t longest_slurm_form)
{
    struct arena scratch = {.parent = out->arena};
    struct folding folding = {&scratch,
                              .patterns = arena_array(&scratch, count, sizeof(struct pattern))};
    const size_t start = out->size;

    if (!folding.patterns)
        return;
    const bool are_numbered = start_over(&folding, names, count);
    fold_once(&folding, true);
    write_patterns(out, &folding);
    if (out->size - start > longest_slurm_form) {
        out->size = start;
        if (!are_numbered) /* or else the first round would be the same */
            start_over(&folding, names, count);
        while (fold_once(&folding, false))
            continue;
        write_patterns(out, &folding);
    }
    arena_free(&scratch);
}

void hostlist_fold(struct buffer *out, const char *const *names, size_t count)
{
    if (count <= 1)
        buffer_add_string(out, count ? names[0] : NULL);
    else
        fold(out, names, count, LONGEST_SLURM_FORM);
}

/* Whether a name in the list goes on after its last bracket, as r[1-2]-ib does. */
static bool has_suffix(struct text list)
{
    for (struct text before; text_split(list, "]", &before, &list);) {
        const struct text suffix = text_head(list, text_find_byte(list, ','));
        if (suffix.size && !text_has(suffix, "["))
            return true;
    }
    return false;
}

void hostlist_fold_for_slurm(struct buffer *out, const char *const *names, size_t count)
{
    const size_t start = out->size;
    hostlist_fold(out, names, count);
    if (has_suffix(text_from(buffer_text(out), start))) {
        out->size = start;
        fold(out, names, count, SIZE_MAX);
    }
}
