/* Entries or rows as bytes, for the spool to send on later. */
#ifndef FRAME_ENGINE_PACKER_H
#define FRAME_ENGINE_PACKER_H

#include "base/buffer.h"
#include "base/entry.h"

#define PACKER_TEXTS 8

/* Start one as {.block.arena = arena}. A text that repeats the record before is left out. */
struct packer {
    struct buffer block;
    size_t last_at[PACKER_TEXTS], last_size[PACKER_TEXTS];
};

/* Each returns false when memory runs out. */
bool packer_add_entry(struct packer *packer, const struct entry *entry);
bool packer_add_row(struct packer *packer, const struct log_row *row);
/* Lets packed_send() start at the next record. */
void packer_cut(struct packer *packer);
/* Sends rows if the target takes them, or else entries, with their places in `source`. */
int packed_send(struct text block, const char *source, const struct sink *target);

#endif
