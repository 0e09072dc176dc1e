/* What the engine's sources and messages mean, in whichever form they were saved. */
#ifndef FRAME_ENGINE_MESSAGE_H
#define FRAME_ENGINE_MESSAGE_H

#include "base/entry.h"

#define ENGINE_NODE_PREFIX "node-"
#define ENGINE_GROUP "nodeGroup"
#define ENGINE_STEP_START "- states:"
#define ENGINE_STDERR_MARK "[stderr]"
#define ENGINE_TIME_SIZE (sizeof "2026-01-30 10:00:00" - 1)

/* One of the engine's own actors and loggers, such as "cli". */
bool engine_is_internal(struct text source);
/* That, or "node-NAME". */
bool engine_is_source(struct text source);

/* No host has such a name, so "node-1" is one itself. True for the empty text. */
bool engine_is_number(struct text name);
/* The node behind a source; empty for the engine's own. */
struct text engine_node_of(struct text source);

/* Removes "[source] " from the front of a line. An editor may have trimmed the blank. */
static inline bool engine_skip_prefix(struct text *line, struct text source)
{
    size_t size = source.size + 2;
    if (line->size < size || line->data[0] != '[' || line->data[size - 1] != ']' ||
        !text_same_name((struct text){line->data + 1, source.size}, source))
        return false;
    size += line->size > size && line->data[size] == ' ';
    *line = (struct text){line->data + size, line->size - size};
    return true;
}

/* Splits "[source] text", where the source is one word, and not two that a torn line has joined. */
bool engine_split_prefix(struct text line, struct text *source, struct text *text);

/* Starts as "2026-01-30 10:00:00" does, with `separator` after the date. */
bool engine_starts_with_time(struct text text, char separator);

/* Fills `ok`, `label`, `note` and `text` from "Transition FAILED: 0 -> 1 [note] - cause". */
bool engine_parse_transition(struct text line, struct entry *entry);
/* The same for what follows the outcome, when the label is known to take `label_size` bytes. */
void engine_split_transition(struct text whole, size_t label_size, struct entry *entry);
bool engine_is_ssh_failure(struct text cause);

/* Each returns what the sink does. */
int engine_send_line(const struct sink *sink, struct entry *line); /* in pieces, if it is long */
int engine_send_output_end(const struct sink *sink, struct text node, struct place place);
/* `cause_is_output`: the node itself printed the cause, so it was reached whatever that says. */
int engine_send_transition(const struct sink *sink, const struct entry *transition,
                           bool cause_is_output);
/* Says that `count` nodes, `first` among them, began a step whose end the log lacks. */
int engine_send_unfinished(struct context *context, const struct sink *sink, const char *source,
                           struct text first, size_t count);

#endif
