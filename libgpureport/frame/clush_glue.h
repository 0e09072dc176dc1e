/* pdsh glues output that lacks a final newline to the next record: "gpu01: Xgpu02: X". */
#ifndef FRAME_CLUSH_GLUE_H
#define FRAME_CLUSH_GLUE_H

#include "base/map.h"
#include "frame/frame.h"

/* What the labels so far look like, since only that shows where one is stuck to some output. */
struct glue {
    const struct map *names; /* of all the nodes */
    uint64_t name_sizes;     /* a bit for each size of label that ends in a digit */
    bool has_word_names;     /* some label does not end in a digit */
};

void glue_learn(struct glue *glue, struct text label);
/* Where another record starts in the padded `text` after the label `own`, or TEXT_NOT_FOUND. */
size_t glue_find_record(const struct glue *glue, struct text own, struct text text);
/* frame_extend_burst(), up to the first line that holds another record. */
void glue_extend_burst(const struct glue *glue, struct frame_input *input, struct burst *burst);

#endif
