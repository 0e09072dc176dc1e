/* The one reader of nested listings: it gives each key its path, as in "ECC Mode/Current". */
#ifndef PARSE_TREE_H
#define PARSE_TREE_H

#include "parse/parser.h"

/* Tools nest half as deep, with paths half as long. */
#define TREE_DEPTH_MAX 10
#define TREE_PATH_MAX 160

/* The last key and those above it. Zero is the empty tree. */
struct tree {
    uint16_t indents[TREE_DEPTH_MAX];
    uint8_t ends[TREE_DEPTH_MAX]; /* of each level's path */
    uint8_t depth;
    char path[TREE_PATH_MAX];
};

/* Valid until the tree changes. A heading has no value. */
struct branch {
    struct text path, value;
};

static inline size_t tree_indent(const struct line *line)
{
    return (size_t)(line->text.data - line->raw.data);
}

/* Puts the key under the last one with less indent, and returns its path, cut if it is too long. */
struct text tree_add(struct tree *tree, size_t indent, struct text key);
/* The same for a line that is "Key : value", "KEY: value", "KEY:" or a bare heading. */
struct branch tree_read(struct tree *tree, const struct line *line);

#endif
