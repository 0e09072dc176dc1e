/* Files are compared by device and inode, so no spelling of a path and no link gets past. */
#include "overwrite.h"

#include <errno.h>
#include <fts.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "arguments.h"

enum { MOST_LINKS = 40 }; /* as many as Linux follows */

struct identity {
    dev_t device;
    ino_t inode;
};

/* What writing an output touches: its files, and every folder above them. */
struct footprint {
    const char *name; /* for messages: a mistyped --db may hold a password */
    struct identity *items;
    size_t count;
    bool out_of_memory;
};

/* Paths that do not exist, devices and pipes hold nothing that could be lost. */
static void add(struct footprint *footprint, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !(S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)))
        return;
    struct identity *items = realloc(footprint->items, (footprint->count + 1) * sizeof *items);
    footprint->out_of_memory |= !items;
    if (!items)
        return;
    items[footprint->count++] = (struct identity){status.st_dev, status.st_ino};
    footprint->items = items;
}

static void add_folders(struct footprint *footprint, const char *folder)
{
    char real[PATH_MAX];
    char *rest = realpath(folder, real);
    for (; rest && strcmp(rest, "/") != 0; rest = dirname(rest))
        add(footprint, rest);
    add(footprint, "/");
}

/* SQLite keeps part of a database in these files beside it, and removes them as it sees fit. */
static void add_database_files(struct footprint *footprint, const char *output, bool is_database)
{
    static const char *const endings[] = {"-wal", "-shm", "-journal"};
    char path[PATH_MAX];
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        const ptrdiff_t stem = (ptrdiff_t)strlen(output) - (ptrdiff_t)strlen(endings[i]);
        if (is_database)
            snprintf(path, sizeof path, "%s%s", output, endings[i]);
        else if (stem > 0 && strcmp(output + stem, endings[i]) == 0)
            snprintf(path, sizeof path, "%.*s", (int)stem, output);
        else
            continue;
        struct stat status;
        if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
            add(footprint, path);
    }
}

/* Follows links one by one, since the last may lead to a file that is yet to be made. */
static void add_output(struct footprint *footprint, const char *output, bool is_database,
                       int links_left)
{
    char copy[PATH_MAX], target[PATH_MAX] = "", next[2 * PATH_MAX];
    snprintf(copy, sizeof copy, "%s", output);
    const char *folder = dirname(copy);
    add(footprint, output);
    add_folders(footprint, folder);
    add_database_files(footprint, output, is_database);
    if (!links_left || readlink(output, target, sizeof target - 1) < 0)
        return;
    snprintf(next, sizeof next, "%s/%s", target[0] == '/' ? "" : folder, target);
    add_output(footprint, next, is_database, links_left - 1);
}

static bool touches(const struct footprint *footprint, const struct stat *status)
{
    for (size_t i = 0; i < footprint->count; i++)
        if (footprint->items[i].device == status->st_dev &&
            footprint->items[i].inode == status->st_ino)
            return true;
    return false;
}

static enum exit_status check_file(const struct footprint *footprint, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || !touches(footprint, &status))
        return EXIT_DONE;
    return cli_fail(EXIT_USAGE,
                    "%s is an input, and writing %s would destroy it; choose another name", path,
                    footprint->name);
}

/* A link anywhere in a folder may lead to the output, or to a folder above it. */
static enum exit_status check_input(const struct footprint *footprint, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISDIR(status.st_mode))
        return check_file(footprint, path);
    char root[PATH_MAX];
    snprintf(root, sizeof root, "%s", path);
    FTS *walk = fts_open((char *const[]){root, NULL}, FTS_LOGICAL, NULL);
    if (!walk)
        return cli_fail(EXIT_TROUBLE, "cannot list %s: %s", path, strerror(errno));
    bool found = false;
    for (FTSENT *entry; !found && !cli_interrupted() && (entry = fts_read(walk));)
        if (entry->fts_level > FTS_ROOTLEVEL && entry->fts_name[0] == '.')
            fts_set(walk, entry, FTS_SKIP); /* what is hidden is not read */
        else if (entry->fts_info == FTS_F || entry->fts_info == FTS_D)
            found = touches(footprint, entry->fts_statp);
    fts_close(walk);
    return found
               ? cli_fail(EXIT_USAGE, "%s would be part of the input folder %s; write it elsewhere",
                          footprint->name, path)
               : EXIT_DONE;
}

static bool reads_file(const struct flag *flag)
{
    static const char *const arguments[] = {"FILE", "CSV", "JAR", "PATH"};
    for (size_t i = 0; flag && flag->argument && i < sizeof arguments / sizeof *arguments; i++)
        if (strcmp(flag->argument, arguments[i]) == 0)
            return flag->letter != 'o';
    return false;
}

/* The file that a flag may have the command read, or NULL. */
static const char *file_of(const struct invocation *invocation, const struct given_flag *given)
{
    const char *name = given->flag->name, *equals = strchr(given->value, '=');
    const bool names_file_second =
        strcmp(name, "json-state") == 0 || arguments_is_for_plugin(invocation, given) ||
        (strcmp(name, "set") == 0 && reads_file(arguments_flag_of_key(given->value)));
    if (names_file_second)
        return equals ? equals + 1 : NULL;
    return reads_file(given->flag) ? given->value : NULL;
}

enum exit_status overwrite_check(const struct invocation *invocation, const char *output)
{
    const bool is_ingest = invocation->command == &ingest_command;
    struct footprint footprint = {.name = is_ingest ? "--db" : output};
    add_output(&footprint, output, is_ingest, MOST_LINKS);
    enum exit_status status = footprint.out_of_memory ? cli_fail(EXIT_TROUBLE, "out of memory")
                                                      : check_file(&footprint, "/dev/stdin");
    for (size_t i = 0; i < invocation->operand_count && status == EXIT_DONE; i++)
        if (strcmp(invocation->operands[i], "-") != 0)
            status = check_input(&footprint, invocation->operands[i]);
    for (size_t i = 0; i < invocation->flag_count && status == EXIT_DONE; i++) {
        const struct given_flag *given = &invocation->flags[i];
        const char *file = file_of(invocation, given);
        if (file)
            status = check_file(&footprint, file);
        else if (!is_ingest && strcmp(given->flag->name, "db") == 0)
            status = check_input(&footprint, given->value);
    }
    free(footprint.items);
    return status;
}
