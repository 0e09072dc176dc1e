/* The row for an entry that the engine has no row for. gpureport-formats(5) fixes the format. */
#ifndef FRAME_ENGINE_ENCODING_H
#define FRAME_ENGINE_ENCODING_H

#include "base/entry.h"

#define ENGINE_ENTRY_LABEL "gpureport:event"

/* As "stdout", where the log named no node. */
#define ENGINE_IMPLIED_LABEL "gpureport:implied"

/* Whether it is a line that can share a row with others. */
bool engine_can_join(const struct entry *entry);
/* Reads an entry's row. The entry's text lives in `scratch`. False for an unknown kind. */
bool engine_decode_entry(struct text message, struct buffer *scratch, struct entry *entry);

#endif
