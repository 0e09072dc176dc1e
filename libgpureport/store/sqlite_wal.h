/*
 * The -wal and -shm files of WAL mode, where several users share a database. SQLite makes them for
 * any connection, as its user's. One that cannot write never removes them, and then they lock the
 * database's owner out.
 */
#ifndef STORE_SQLITE_WAL_H
#define STORE_SQLITE_WAL_H

#include <sqlite3.h>
#include <sys/stat.h>

#include "store/driver.h"

/* What a reader that must not make the files has to do. */
enum wal_state {
    WAL_USABLE,   /* they are there, or not needed: open the database as usual */
    WAL_ABSENT,   /* the database is whole without them: open it as immutable */
    WAL_UNINDEXED /* commits lie in a -wal file that has no -shm: leave it to the owner */
};

/* Each takes a `db` that is open and need not have read anything. */

bool wal_reader_may_create(struct store *store, sqlite3 *db, const struct stat *file);
/*
 * Takes the shared lock that every connection in WAL mode holds, until `db` is closed.
 * Writers go on, but the last to leave neither checkpoints nor removes the files. Returns SQLite's
 * code, which may be SQLITE_BUSY.
 */
int wal_hold(sqlite3 *db);
/* After wal_hold(). */
enum wal_state wal_state_of(struct store *store, sqlite3 *db);
/* SQLite gives the files the database's mode. This gives them its group, to go with that. */
void wal_share_with_group(struct store *store, sqlite3 *db);
/* The path of one of the files that this user cannot write to, or NULL. */
const char *wal_foreign_file(struct store *store, sqlite3 *db);

#endif
