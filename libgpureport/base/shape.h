/* Messages that differ only in a node's name or in their figures. */
#ifndef BASE_SHAPE_H
#define BASE_SHAPE_H

#include "base/buffer.h"

/* Appends `text` with a mark in place of the node's name and of each word that holds a digit. */
void shape_write(struct buffer *out, struct text text, const char *node);
/*
 * Of two texts of one shape, replaces the words in which `other` differs by '*', so that no node is
 * given another's figure.
 */
void shape_keep_common_words(struct buffer *common, struct buffer *spare, struct text other);

#endif
