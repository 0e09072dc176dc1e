/* What the text and the XML of `nvidia-smi -q` share: the same facts under two sets of names. */
#ifndef PARSE_NVIDIA_FULL_QUERY_H
#define PARSE_NVIDIA_FULL_QUERY_H

#include "parse/probe/tool.h"
#include "parse/tree.h"

enum spelling { IN_TEXT, IN_XML };

struct full_query {
    const struct parser *tool;
    enum spelling spelling;
    struct tree tree; /* below the GPU */
    /* The GPU that is being read. Its UUID comes late, so it joins the node's only when stated. */
    struct device *draft;
    uint32_t time_s;
};

/* A value that stands ahead of the GPUs, such as the driver's version. False if it is unknown. */
bool full_query_read_head(struct parse *parse, struct full_query *query, struct branch branch);
/* Ends the last GPU too. */
void full_query_begin_gpu(struct parse *parse, struct full_query *query, struct text bus_id);
/* Whether the path is one that we keep. */
bool full_query_knows(const struct full_query *query, struct text path);
void full_query_read_value(struct parse *parse, struct full_query *query, struct branch branch);
/* States what is known of the GPU so far. */
void full_query_state_gpu(struct parse *parse, const struct full_query *query);
void full_query_end_gpu(struct parse *parse, struct full_query *query);

#endif
