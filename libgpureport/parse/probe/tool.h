/* What the parsers of GPU tools share: their way into the probe of the node that is printing. */
#ifndef PARSE_PROBE_TOOL_H
#define PARSE_PROBE_TOOL_H

#include "facts/probe.h"
#include "parse/parsers.h"
#include "parse/table.h"

/* NULL fails the context. */
struct probing *tool_probing(struct parse *parse);
/* NULL if there is none yet. */
struct probing *tool_find_probing(struct parse *parse);
/* Whether a GPU INFO marker vouches for this line, so that a looser shape will do. */
bool tool_in_block(struct parse *parse);

/* A NULL tool only ends the open listing. */
void tool_begin_listing(struct parse *parse, const struct parser *tool);
bool tool_is_listing(struct parse *parse, const struct parser *tool);

/* See probe_gpu(). Another tool than the last one starts a listing. */
struct device *tool_find_gpu(struct parse *parse, const struct parser *tool,
                             struct identity *identity, bool known_only);

static inline struct device *tool_gpu(struct parse *parse, const struct parser *tool,
                                      struct identity identity)
{
    return tool_find_gpu(parse, tool, &identity, false);
}

/* The GPU that `tool` named last, while its listing is open; or NULL. */
struct device *tool_last_gpu(struct parse *parse, const struct parser *tool);
/* The GPU that `tool` numbers `index`; NULL if that is no index. */
struct device *tool_gpu_at(struct parse *parse, const struct parser *tool, enum vendor vendor,
                           struct text index);

void tool_remark(struct parse *parse, enum vendor vendor, enum remark_kind kind, struct text text);
/* Says that a row was cut or garbled, so that a GPU may be uncounted. */
void tool_note_garbled(struct parse *parse, const char *reason);
/* Records how many GPUs the tool says that the node has, if that is known. */
void tool_attached(struct parse *parse, enum vendor vendor, struct reading count);
/* Records "CUDA 12.4" or "ROCm 6.0.0" if `version` starts with a version. */
void tool_toolkit(struct parse *parse, enum attribute_id attribute, struct text version);
/* Records the driver of all the vendor's GPUs, unless `version` is a placeholder. */
void tool_driver(struct parse *parse, enum vendor vendor, struct text version);
/* The vendor whose GPUs a program such as "rocm-smi" reads. False for any other program. */
bool tool_vendor(struct text program, enum vendor *vendor);

/* observe_cell() for nvidia-smi, whose placeholder may be a complaint. */
void nvidia_observe(struct parse *parse, struct device *gpu, struct column column,
                    struct text cell);
/* The same for a value that has been read from the cell. */
void nvidia_observe_value(struct parse *parse, struct device *gpu, struct column column,
                          struct text cell, const struct value *value);

#endif
