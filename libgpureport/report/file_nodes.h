/* Whose output a file is, where its lines name no node: its own name's, or its folder's. */
#ifndef REPORT_FILE_NODES_H
#define REPORT_FILE_NODES_H

#include "base/entry.h"

/* Zero has seen no file. */
struct file_nodes {
    struct map by_name, by_folder;
};

/*
 * Only a second file of one name shows that the first was named after what it holds, as in
 * hosts/gpu01/smi.csv; `sink` then hears of that. The path must last. `in_subfolder`: it was found
 * below a folder that was given.
 */
struct text file_node(struct context *context, struct file_nodes *files, const struct sink *sink,
                      const char *path, bool in_subfolder);

#endif
