/* Opening and closing a log table. */
#include <time.h>
#include <unistd.h>

#include "base/location.h"
#include "base/options.h"
#include "store/driver.h"

#define MAX_LIMIT_S (INT64_C(7) * 24 * 3600)

int store_fail(struct store *store, int error, struct text cause, const char *remedy)
{
    return context_fail(store->context, error, "%s: %.*s%s%s", store->name,
                        TEXT_ARGS(text_head(cause, 500)), remedy ? "; " : "", remedy ? remedy : "");
}

int store_progress(struct store *store)
{
    return context_progress(store->context, "rows", store->rows_done, store->rows_total);
}

int64_t store_clock_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static const char *name_option(struct context *context, const char *key, const char *fallback)
{
    const char *name = option_text(context, key);
    if (name && !*name)
        context_fail(context, -EINVAL, "%s: the name is empty", key);
    return name ? name : fallback;
}

static int64_t limit_option(struct context *context, const char *key, int64_t fallback)
{
    const char *value = option_text(context, key);
    int64_t seconds = fallback;
    if (value && duration_parse(text_of(value), &seconds) && seconds <= MAX_LIMIT_S)
        return seconds;
    return option_int(context, key, 0, MAX_LIMIT_S, fallback);
}

static void name_tables(struct store *store)
{
    static const char *const suffixes[TABLE_COUNT] = {[TABLE_VERSION] = "schema",
                                                      [TABLE_RUNS] = "runs",
                                                      [TABLE_INPUTS] = "inputs",
                                                      [TABLE_NODES] = "nodes"};
    struct context *context = store->context;
    const char *sessions = name_option(context, "sessions-table", "sessions");
    store->tables[TABLE_SESSIONS] = sessions;
    store->tables[TABLE_LOGS] = name_option(context, "logs-table", "logs");
    store->tables[TABLE_RESULTS] = name_option(context, "results-table", "node_results");
    store->schema = store->driver->has_schemas ? name_option(context, "schema", NULL) : NULL;

    /* Our tables are named after the sessions', so that two log tables can share a schema. */
    const char *prefix = string_equal(sessions, "sessions")
                             ? "gpureport"
                             : arena_printf(&store->arena, "gpureport_%s", sessions);
    for (size_t i = 0; i < TABLE_COUNT; i++) {
        struct buffer quoted = {.arena = &store->arena};
        if (suffixes[i])
            store->tables[i] = arena_printf(&store->arena, "%s_%s", prefix, suffixes[i]);
        if (store->schema) {
            sql_write_name(&quoted, store->schema);
            buffer_add_byte(&quoted, '.');
        }
        sql_write_name(&quoted, store->tables[i]);
        store->quoted_tables[i] = buffer_string(&quoted);
    }
}

static const struct driver *driver_for(struct context *context, struct text location)
{
    if (text_starts(location, "postgresql://") || text_starts(location, "postgres://"))
        return &postgres_driver;
    /* Taken for a path, another kind of location would be printed, or even be created. */
    if (location.size && (!location_is_remote(location) || access(location.data, F_OK) == 0))
        return &sqlite_driver;
    context_fail(context, -EINVAL,
                 "a database is the path of an SQLite file, or a URI such as "
                 "postgresql://USER@HOST/DBNAME or postgresql://?service=NAME");
    return NULL;
}

static int start(struct store *store, const char *location)
{
    struct context *context = store->context;
    const struct driver *driver = store->driver;
    name_tables(store);
    store->connect_limit_s = limit_option(context, "connect-timeout", -1);
    store->statement_limit_s = limit_option(context, "statement-timeout", 0);
    if (context_status(context) || driver->connect(store, location) ||
        (store->mode == STORE_READ ? driver->begin(store) : driver->begin_turn(store)))
        return context_status(context);
    return schema_read_version(store);
}

struct store *store_open(struct context *context, const char *location, enum store_mode mode)
{
    const struct driver *driver = driver_for(context, text_of(location));
    struct store *store = driver ? ARENA_NEW(&context->arena, struct store) : NULL;
    if (!store)
        return NULL;
    *store = (struct store){.context = context,
                            .arena = {.parent = &context->arena},
                            .driver = driver,
                            .mode = mode,
                            .sql = {.arena = &store->arena}};
    if (start(store, location)) {
        store_close(store);
        return NULL;
    }
    return store;
}

void store_close(struct store *store)
{
    if (!store)
        return;
    if (store->connection)
        store->driver->close(store);
    store->connection = NULL;
    arena_free(&store->arena);
}

const char *store_name(const struct store *store)
{
    return store->name;
}

bool store_is_ours(const struct store *store)
{
    return store->version > 0;
}
