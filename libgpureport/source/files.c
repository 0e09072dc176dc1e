/* Files, named pipes and folders. */
#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/limits.h"
#include "base/location.h"
#include "source/bytes.h"

struct open_file {
    struct context *context;
    int descriptor;
    uint64_t done, size;
};

struct loader {
    struct context *context;
    const char *path;
    struct buffer *out;
    size_t size;
};

enum source_kind source_kind_of(const char *source)
{
    if (text_starts(text_of(source), "postgresql://") ||
        text_starts(text_of(source), "postgres://"))
        return SOURCE_POSTGRESQL;
    struct stat status;
    if (stat(source, &status) != 0)
        return SOURCE_FILE;
    if (S_ISDIR(status.st_mode))
        return SOURCE_FOLDER;
    const int descriptor = S_ISREG(status.st_mode) ? open(source, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return SOURCE_FILE;
    char head[16];
    const ssize_t size = pread(descriptor, head, sizeof head, 0);
    close(descriptor);
    return bytes_kind((struct text){head, size > 0 ? (size_t)size : 0});
}

bool source_reads_once(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
}

/* A signal gives the progress callback its chance to cancel. */
static bool should_retry(const struct open_file *file)
{
    if (errno != EINTR)
        return false;
    const int error = context_progress(file->context, "bytes", file->done, file->size);
    errno = EINTR;
    return error == 0;
}

static ptrdiff_t read_descriptor(void *user, void *buffer, size_t size)
{
    struct open_file *file = user;
    ssize_t count;
    do
        count = read(file->descriptor, buffer, size);
    while (count < 0 && should_retry(file));
    if (count < 0)
        return errno == EINVAL ? -EIO : -errno; /* -EINVAL would blame the caller */
    file->done += (size_t)count;
    return count;
}

static int fail_to_open(struct context *context, int number, const char *path)
{
    if (location_is_remote(text_of(path)))
        return context_fail(context, -number,
                            "cannot open a location that is not shown, as it may hold a password; "
                            "give a file, a database as postgresql://USER@HOST/DBNAME, or "
                            "Prometheus with --prometheus");
    if (number == ENOENT)
        return context_fail(context, -number, "cannot open %s: no such file; check the path", path);
    if (number == EACCES)
        return context_fail(context, -number,
                            "cannot open %s: permission denied; run as a user who may read it",
                            path);
    return context_fail_errno(context, number, "cannot open", path);
}

int source_read_file(struct context *context, const char *path, source_lines_fn take, void *user)
{
    struct open_file file = {.context = context};
    do
        file.descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    while (file.descriptor < 0 && should_retry(&file));
    if (file.descriptor < 0)
        return fail_to_open(context, errno, path);

    struct stat status;
    if (fstat(file.descriptor, &status) == 0 && S_ISREG(status.st_mode))
        file.size = (uint64_t)status.st_size;
    const struct source_stream stream = {path, read_descriptor, &file, file.size};
    const int error = source_read_stream(context, &stream, take, user);
    close(file.descriptor);
    return error;
}

static int load_lines(void *user, const struct source_line *lines, size_t count)
{
    struct loader *loader = user;
    for (const struct source_line *line = lines; line < lines + count; line++) {
        loader->size += line->text.size + 1;
        buffer_add(loader->out, line->text);
        if (!line->continues)
            buffer_add_byte(loader->out, '\n');
    }
    if (loader->size > LIMIT_YAML_BYTES)
        return context_fail(loader->context, -E2BIG,
                            "%s is past the limit of %zu MiB for such a file; is it the right one?",
                            loader->path, LIMIT_YAML_BYTES / MIB);
    return context_status(loader->context);
}

int source_load_file(struct context *context, const char *path, struct buffer *out)
{
    const char *known =
        context->parent ? map_get(&context->parent->loaded_files, text_of(path)) : NULL;
    if (known) {
        buffer_add_string(out, known);
    } else if (!source_read_file(context, path, load_lines,
                                 &(struct loader){context, path, out, 0})) {
        struct map_entry *entry = map_add(&context->arena, &context->loaded_files, text_of(path));
        if (entry)
            entry->value = arena_copy(&context->arena, out->data, out->size);
    }
    return context_status(context);
}

static int compare_paths(const void *a, const void *b)
{
    return string_compare_natural(*(const char *const *)a, *(const char *const *)b);
}

static void list_entries(struct context *context, DIR *folder, const char *path,
                         string_vector *files, string_vector *subfolders)
{
    const char *slash = text_ends(text_of(path), "/") ? "" : "/";

    while (!context_status(context)) {
        errno = 0;
        const struct dirent *entry = readdir(folder);
        if (!entry && errno)
            context_fail_errno(context, errno, "cannot list", path);
        if (!entry)
            break;
        /* A broken link counts, so that reading it fails and its node does not silently vanish. */
        struct stat status = {.st_mode = S_IFREG};
        if (entry->d_type != DT_REG && fstatat(dirfd(folder), entry->d_name, &status, 0) != 0)
            status.st_mode = S_IFREG;
        string_vector *paths = S_ISDIR(status.st_mode) ? subfolders : files;
        if (entry->d_name[0] != '.' && (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)))
            VECTOR_PUSH(&context->arena, paths,
                        arena_printf(&context->arena, "%s%s%s", path, slash, entry->d_name));
    }
}

int source_list_folder(struct context *context, const char *path, string_vector *paths)
{
    string_vector folders = {0};
    struct map listed = {0}; /* by device and inode: links can lead to a folder twice, or round */

    VECTOR_PUSH(&context->arena, &folders, path);
    for (size_t i = 0; i < folders.count && !context_status(context); i++) {
        DIR *folder = opendir(folders.items[i]);
        struct stat status = {0};
        if (!folder)
            return fail_to_open(context, errno, folders.items[i]);
        fstat(dirfd(folder), &status);
        const uint64_t key[] = {status.st_dev, status.st_ino};
        bool *was_listed =
            map_ensure(&context->arena, &listed, (struct text){(const char *)key, sizeof key},
                       sizeof *was_listed);
        const size_t known = folders.count;
        if (was_listed && !*was_listed) {
            *was_listed = true;
            list_entries(context, folder, folders.items[i], paths, &folders);
        }
        closedir(folder);
        if (!context_status(context))
            vector_sort(folders.items + known, folders.count - known, sizeof *folders.items,
                        compare_paths);
    }
    if (!context_status(context))
        VECTOR_SORT(paths, compare_paths);
    return context_status(context);
}
