#include "frame/clush_glue.h"

#include "base/scan.h"
#include "frame/label.h"

void glue_learn(struct glue *glue, struct text label)
{
    const bool ends_in_digit = is_digit(label.data[label.size - 1]);
    if (ends_in_digit && label.size < 64)
        glue->name_sizes |= UINT64_C(1) << label.size;
    glue->has_word_names |= !ends_in_digit;
}

static bool differ_only_in_digits(struct text a, struct text b)
{
    for (size_t i = 0; i < a.size && a.size == b.size; i++)
        if (a.data[i] != b.data[i] && !(is_digit(a.data[i]) && is_digit(b.data[i])))
            return false;
    return a.size == b.size;
}

/* After a version or a size, even a name that is new or unlike the others stands out. */
static size_t find_label_after_value(const struct glue *glue, struct text text)
{
    size_t start = text_find_last(text, ' ') + 1; /* 0 if there is no blank */
    if (text_starts(text_from(text, start), "MiB"))
        start += strlen("MiB");
    else
        while (start < text.size && (is_digit(text.data[start]) || text.data[start] == '.'))
            start++;
    const struct text label = text_from(text, start);
    return label.size && line_ends_in_value(text_head(text, start)) && label_is_name(label) &&
                   (label_is_typical(label) || map_get(glue->names, label))
               ? start
               : TEXT_NOT_FOUND;
}

/* Where the label of another node starts, if `text` ends in one that is stuck to some output. */
NOT_INLINE static size_t find_stuck_label(const struct glue *glue, struct text own,
                                          struct text text)
{
    for (size_t size = text.size < 64 ? text.size - 1 : 63; size >= 3; size--) {
        if (!(glue->name_sizes >> size & 1))
            continue;
        const size_t start = text.size - size;
        const struct text label = text_from(text, start);
        const char before = text.data[start - 1];
        const bool stuck = is_letter(before) || is_digit(before) ||
                           (before && strchr(":.)]}\"!|+", before)) || (before == '%' && start > 1);
        if (stuck && !text_equal(label, own) &&
            (differ_only_in_digits(label, own) || map_get(glue->names, label)))
            return start;
    }
    return find_label_after_value(glue, text);
}

/* A label and what it is stuck to take four bytes at least, unlike the end of "Link 12". */
static inline bool may_end_in_label(const struct glue *glue, struct text text)
{
    if (text.size < 4 || !(glue->has_word_names || is_digit(text.data[text.size - 1])))
        return false;
    const char *const last = text.data + text.size - 4;
    return last[2] != ' ' && last[1] != ' ' && last[0] != ' ' && last[3] != ' ';
}

/* Where ": " starts in a stretch of the text. */
static inline uint64_t find_label_ends(struct text text, size_t from)
{
    uint64_t ends = 0;

#pragma GCC unroll 4
    for (size_t at = 0; at < SCAN_BYTES; at += sizeof(lane)) {
        if (at == SCAN_BYTES / 2 && text.size - from <= at)
            break;
        const char *const bytes = text.data + from + at;
        ends |= lane_mask((lane_at(bytes) == ':') & (lane_at(bytes + 1) == ' ')) << at;
    }
    return ends & mask_of_first(text.size - 1 - from);
}

ALWAYS_INLINE size_t find_record(const struct glue *glue, struct text own, struct text text)
{
    size_t labels = 0;

    for (size_t from = 0; from + 1 < text.size; from += SCAN_BYTES) {
        for (uint64_t ends = find_label_ends(text, from); ends; labels++) {
            const struct text before = {text.data, from + mask_take(&ends)};
            const size_t start = may_end_in_label(glue, before)
                                     ? find_stuck_label(glue, own, before)
                                     : TEXT_NOT_FOUND;
            if (start != TEXT_NOT_FOUND)
                return start;
        }
    }
    /* The tool's own label is followed by a node's. */
    return labels > 1 ? text_find(text, "pdsh@") : TEXT_NOT_FOUND;
}

size_t glue_find_record(const struct glue *glue, struct text own, struct text text)
{
    return find_record(glue, own, text);
}

ALWAYS_INLINE bool is_whole_record(const void *glue, struct text margin, struct text text)
{
    margin.size -= strlen(": ");
    return find_record(glue, margin, text) == TEXT_NOT_FOUND;
}

void glue_extend_burst(const struct glue *glue, struct frame_input *input, struct burst *burst)
{
    frame_extend_burst(input, burst, is_whole_record, glue);
}
