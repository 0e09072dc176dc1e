/* Reaching a PostgreSQL server with libpq's own settings, and naming it without the password. */
#include <poll.h>

#include "base/location.h"
#include "base/number.h"
#include "store/postgres.h"

#define DEFAULT_CONNECT_LIMIT_S 10
#define POLL_MS 100

struct text postgres_first_line(const char *message)
{
    const struct text text = text_trim(text_of(message));
    return text_head(text, text_find_byte(text, '\n'));
}

int postgres_wait(struct store *store, short events, const char *overdue)
{
    struct postgres *postgres = store->connection;
    struct pollfd socket = {.fd = PQsocket(postgres->server), .events = events};
    while (socket.fd >= 0 && poll(&socket, 1, POLL_MS) <= 0) {
        if (store_progress(store))
            break;
        postgres->unresponsive = store_clock_ms() > postgres->deadline_ms;
        if (postgres->unresponsive)
            return store_fail(store, -ETIMEDOUT, TEXT("the server did not answer in time"),
                              overdue);
    }
    return context_status(store->context);
}

static const char *setting(const PQconninfoOption *settings, const char *keyword)
{
    for (; settings->keyword; settings++)
        if (string_equal(settings->keyword, keyword))
            return settings->val && *settings->val ? settings->val : NULL;
    return NULL;
}

/* With a bare '@' or '/' in a password, libpq takes part of it for a host, and would print that. */
static bool is_ambiguous(struct text uri)
{
    struct text scheme;
    struct text user;
    struct text rest = {0};
    text_split(uri, "://", &scheme, &rest);
    if (text_find_byte(rest, '@') < text_find_byte(rest, '/') &&
        text_split(rest, "@", &user, &rest) && location_has_password_key(user))
        return true;
    return text_find_byte(rest, '@') < text_find_byte(rest, '?');
}

/* A slip in the URI can put the password into another part, which would be printed. */
static bool has_stray_password(const PQconninfoOption *settings)
{
    static const char *const keywords[] = {"user", "host", "dbname", "service"};
    for (size_t i = 0; i < COUNT_OF(keywords); i++) {
        const struct text value = text_of(setting(settings, keywords[i]));
        if (location_has_password_key(value) || text_has(value, "://"))
            return true;
    }
    const char *ports = setting(settings, "port");
    return ports && ports[strspn(ports, "0123456789, ")];
}

static int name_server(struct store *store, const char *uri)
{
    static const struct {
        const char *before, *keyword, *after;
    } parts[] = {
        {"", "user", "@"},
        {"", "host", ""},
        {":", "port", ""},
        {"/", "dbname", ""},
        {"?service=", "service", ""},
    };
    /* libpq's own complaint would quote the URI. */
    PQconninfoOption *settings = is_ambiguous(text_of(uri)) ? NULL : PQconninfoParse(uri, NULL);
    if (settings && has_stray_password(settings)) {
        PQconninfoFree(settings);
        settings = NULL;
    }
    if (!settings)
        return context_fail(store->context, -EBADMSG,
                            "the PostgreSQL URI is malformed or has an unknown parameter; write "
                            "postgresql://USER@HOST:PORT/DBNAME, with @ / ? %% in a name or "
                            "password as %%40 %%2F %%3F %%25, or keep the password in ~/.pgpass");
    struct buffer name = {.arena = &store->context->arena};
    buffer_add_string(&name, "postgresql://");
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        const char *value = setting(settings, parts[i].keyword);
        if (value)
            buffer_printf(&name, "%s%s%s", parts[i].before, value, parts[i].after);
    }
    PQconninfoFree(settings);
    store->name = buffer_string(&name);
    return context_status(store->context);
}

static int fail_to_connect(struct store *store)
{
    static const struct {
        const char *sign, *remedy;
    } remedies[] = {
        {"password", "check the user, and the password in the URI, ~/.pgpass or PGPASSWORD"},
        {"authentication", "check the user, its password and the server's pg_hba.conf"},
        {"certificate", "check sslmode and sslrootcert"},
        {"does not exist", "check the names in the URI, or create what is missing"},
        {"too many", "try again, or put PgBouncer in front of the server"},
        {"", "check the URI, and that the server is running and accepts this client"},
    };
    const struct postgres *postgres = store->connection;
    const struct text cause = postgres_first_line(PQerrorMessage(postgres->server));
    size_t i = 0;
    while (*remedies[i].sign && !text_has(cause, remedies[i].sign))
        i++;
    return store_fail(store, -ECONNREFUSED, cause, remedies[i].remedy);
}

static int finish_connecting(struct store *store)
{
    const struct postgres *postgres = store->connection;
    PostgresPollingStatusType status = PGRES_POLLING_WRITING;
    while (PQstatus(postgres->server) != CONNECTION_BAD && status != PGRES_POLLING_OK) {
        if (postgres_wait(store, status == PGRES_POLLING_READING ? POLLIN : POLLOUT,
                          "check the host and port, or raise --connect-timeout"))
            return context_status(store->context);
        status = PQconnectPoll(postgres->server);
    }
    return 0;
}

static void ignore_notice(void *user, const char *message)
{
    (void)user;
    (void)message;
}

static int start_connecting(struct store *store, const char *uri)
{
    struct postgres *postgres = store->connection;
    const char *const keywords[] = {"fallback_application_name", "dbname", "client_encoding",
                                    "connect_timeout", NULL};
    const char *values[] = {"gpureport", uri, "UTF8", NULL, NULL};
    postgres->server = PQconnectStartParams(keywords, values, true);
    PQconninfoOption *settings = postgres->server ? PQconninfo(postgres->server) : NULL;
    if (!settings)
        return context_out_of_memory(store->context);
    PQsetNoticeProcessor(postgres->server, ignore_notice, NULL);

    int64_t limit_s = store->connect_limit_s;
    if (limit_s < 0 && !number_parse_int(text_of(setting(settings, "connect_timeout")), &limit_s))
        limit_s = DEFAULT_CONNECT_LIMIT_S;
    const bool has_several_hosts = text_has(text_of(setting(settings, "host")), ",") ||
                                   text_has(text_of(setting(settings, "hostaddr")), ",");
    PQconninfoFree(settings);
    postgres->deadline_ms =
        limit_s > 0 && limit_s < INT32_MAX ? store_clock_ms() + limit_s * 1000 : NO_DEADLINE;
    if (!has_several_hosts)
        return finish_connecting(store);

    /* Only libpq's blocking call moves on to the next host when one is silent. */
    PQfinish(postgres->server);
    values[3] = sql_value(store, limit_s);
    postgres->server = PQconnectdbParams(keywords, values, true);
    if (!postgres->server)
        return context_out_of_memory(store->context);
    PQsetNoticeProcessor(postgres->server, ignore_notice, NULL);
    return 0;
}

int postgres_connect(struct store *store, const char *uri)
{
    struct postgres *postgres = ARENA_NEW(&store->arena, struct postgres);
    if (!postgres)
        return context_status(store->context);
    postgres->copy.arena = &store->arena;
    store->connection = postgres;
    if (name_server(store, uri) || start_connecting(store, uri))
        return context_status(store->context);
    if (PQstatus(postgres->server) != CONNECTION_OK || PQsetnonblocking(postgres->server, 1) != 0)
        return fail_to_connect(store);
    store->bridged = PQserverVersion(postgres->server) < 90000; /* H2 says that it is 8.2 */
    return 0;
}
