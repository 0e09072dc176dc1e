#include "parse/tree.h"

struct text tree_add(struct tree *tree, size_t indent, struct text key)
{
    if (indent > UINT16_MAX)
        indent = UINT16_MAX;
    while (tree->depth && tree->indents[tree->depth - 1] >= indent)
        tree->depth--;

    size_t size = tree->depth ? tree->ends[tree->depth - 1] : 0;
    if (tree->depth && size < sizeof tree->path)
        tree->path[size++] = '/';
    key = text_head(key, sizeof tree->path - size);
    if (key.size)
        memcpy(tree->path + size, key.data, key.size);
    size += key.size;
    if (tree->depth < TREE_DEPTH_MAX) {
        tree->indents[tree->depth] = (uint16_t)indent;
        tree->ends[tree->depth++] = (uint8_t)size;
    }
    return (struct text){tree->path, size};
}

struct branch tree_read(struct tree *tree, const struct line *line)
{
    struct text key = line->text, value = {0};

    text_split_key(line->text, &key, &value);
    return (struct branch){tree_add(tree, tree_indent(line), key), value};
}
