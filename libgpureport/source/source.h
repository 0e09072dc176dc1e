/*
 * Bytes into clean lines. Compression, UTF-16, a BOM, CRLF, colour codes and a missing final
 * newline all end here, so that no frame or parser knows of them.
 */
#ifndef SOURCE_SOURCE_H
#define SOURCE_SOURCE_H

#include "base/burst.h"
#include "base/context.h"

#define SOURCE_PIECE_BYTES ((size_t)1 << 20)

/*
 * Takes up to BURST_LINES_MAX lines, which are padded (see base/scan.h). Returns 0 or, to stop the
 * read, the context's error.
 */
typedef int (*source_lines_fn)(void *user, const struct source_line *lines, size_t count);

struct source_stream {
    const char *name; /* lives as long as the context */
    gpureport_read_fn read;
    void *user;
    uint64_t size; /* for progress; 0 when unknown */
};

enum source_kind { SOURCE_FILE, SOURCE_FOLDER, SOURCE_SQLITE, SOURCE_H2, SOURCE_POSTGRESQL };

/* What a path or URI holds, without consuming a pipe. Whatever cannot be opened is a file. */
enum source_kind source_kind_of(const char *source);
/* Whether it is a pipe or a device. */
bool source_reads_once(const char *path);

/* Each returns 0 or the context's error. */
int source_read_stream(struct context *context, const struct source_stream *stream,
                       source_lines_fn take, void *user);
int source_read_file(struct context *context, const char *path, source_lines_fn take, void *user);
/*
 * A small file such as a policy, decoded in the same way; at most LIMIT_YAML_BYTES. A context with
 * a parent gets the parent's copy, since the file may be a pipe.
 */
int source_load_file(struct context *context, const char *path, struct buffer *out);
/* The paths of the files in and below a folder in natural order, without hidden ones. */
int source_list_folder(struct context *context, const char *path, string_vector *paths);

#endif
