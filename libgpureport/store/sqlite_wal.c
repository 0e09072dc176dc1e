#include "store/sqlite_wal.h"

#include <fcntl.h>
#include <unistd.h>

/* Where the database's header gives its journal mode. */
enum { READ_VERSION_OFFSET = 19, READ_VERSION_WAL = 2 };

static const char *const endings[] = {"-wal", "-shm"};

/* Beside the database itself, not beside a link to it. */
static const char *path_of(struct store *store, sqlite3 *db, const char *ending)
{
    return arena_printf(&store->arena, "%s%s", sqlite3_db_filename(db, "main"), ending);
}

static bool may_write(const char *path)
{
    return faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) == 0;
}

bool wal_reader_may_create(struct store *store, sqlite3 *db, const struct stat *file)
{
    const struct text path = text_of(path_of(store, db, ""));
    const struct text folder = text_head(path, text_find_last(path, '/'));
    return file->st_uid == geteuid() && may_write(path.data) &&
           may_write(arena_printf(&store->arena, "%.*s/", TEXT_ARGS(folder)));
}

/* A descriptor of our own would not do: closing it drops every lock that the process holds. */
static sqlite3_file *file_of(sqlite3 *db)
{
    sqlite3_file *file = NULL;
    sqlite3_file_control(db, "main", SQLITE_FCNTL_FILE_POINTER, &file);
    return file;
}

int wal_hold(sqlite3 *db)
{
    sqlite3_file *file = file_of(db);
    return file->pMethods->xLock(file, SQLITE_LOCK_SHARED);
}

enum wal_state wal_state_of(struct store *store, sqlite3 *db)
{
    sqlite3_file *file = file_of(db);
    struct stat wal;
    const bool has_wal = stat(path_of(store, db, "-wal"), &wal) == 0;
    if (has_wal && access(path_of(store, db, "-shm"), F_OK) == 0)
        return WAL_USABLE;
    /* A writer makes -wal, then -shm, and only then writes. */
    if (has_wal && wal.st_size)
        return WAL_UNINDEXED;
    unsigned char version = 0;
    file->pMethods->xRead(file, &version, sizeof version, READ_VERSION_OFFSET);
    return version == READ_VERSION_WAL ? WAL_ABSENT : WAL_USABLE;
}

void wal_share_with_group(struct store *store, sqlite3 *db)
{
    struct stat file;
    if (stat(path_of(store, db, ""), &file) != 0)
        return;
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (lchown(path_of(store, db, endings[i]), (uid_t)-1, file.st_gid) != 0)
            return; /* there are none, or they or the group are not ours */
}

const char *wal_foreign_file(struct store *store, sqlite3 *db)
{
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        const char *path = path_of(store, db, endings[i]);
        if (!may_write(path) && errno == EACCES)
            return path;
    }
    return NULL;
}
