/* pdsh glues output that lacks a final newline to the next record: "gpu01: Xgpu02: X". */
#ifndef FRAME_CLUSH_GLUE_H
#define FRAME_CLUSH_GLUE_H

#include "base/lanes.h"
#include "base/map.h"

/* What the labels so far look like, since only that shows where one is stuck to some output. */
struct glue {
    const struct map *names; /* of all the nodes */
    uint64_t name_sizes;     /* a bit for each size of label that ends in a digit */
    bool has_word_names;     /* some label does not end in a digit */
};

void glue_learn(struct glue *glue, struct text label);
/* Where another record starts in the `text` that follows the label `own`, or TEXT_NOT_FOUND. */
size_t glue_find_record(const struct glue *glue, struct text own, struct text text);

/* The lanes that follow a digit with a colon, or hold the '@' of pdsh's own label. */
static inline lanes glue_suspects_at(const char *bytes)
{
    const lanes next = lanes_at(bytes + 1);
    return (lanes_are_digits(lanes_at(bytes)) & (next == ':')) | (next == '@');
}

/* Spares most lines glue_find_record(). `line` is whole, and starts with a label of that size. */
static inline bool glue_is_possible(const struct glue *glue, struct text line, size_t label_size)
{
    if (glue->has_word_names)
        return true;
    if (line.size <= LANE_COUNT)
        return line.size > label_size + strlen(": x: ");
    const size_t last = line.size - LANE_COUNT - 1;
    lanes found = glue_suspects_at(line.data + last);
    if (last < label_size)
        return lanes_bits(found) >> (label_size - last);
    for (size_t at = label_size; at < last; at += LANE_COUNT)
        found |= glue_suspects_at(line.data + at);
    return lanes_bits(found);
}

#endif
