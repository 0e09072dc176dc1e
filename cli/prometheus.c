/* --prometheus: asks for the exporters' raw series, since an aggregate would double or lose GPUs.
 */
#include <errno.h>
#include <gpureport/section.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "prometheus_http.h"
#include "prometheus_query.h"

#define TOKEN_VARIABLE "GPUREPORT_PROMETHEUS_TOKEN"
#define HOUR 3600LL
#define DAY (24 * HOUR)

/* Far under the server's 11,000, so that a large fleet also stays under its limit on samples. */
enum { POINTS_PER_REQUEST = 720, DEFAULT_TIMEOUT_S = 120, LONGEST_TOKEN = 16384 };

const struct flag_group prometheus_flags = {
    "Prometheus",
    (const struct flag[]){
        {"prometheus", "URL", NULL, "Read GPU metrics from this server", 0},
        {"prometheus-token-file", "FILE", NULL, "Its bearer token; or set " TOKEN_VARIABLE, 0},
        {"prometheus-tenant", "NAME", NULL, "The tenant, for Mimir or Cortex", 0},
        {"prometheus-ca", "FILE", NULL, "The certificate of its authority", 0},
        {"prometheus-timeout", "SECONDS", "prometheus-timeout",
         "The limit for each request; 120 by default", 0},
        {"prometheus-match", "MATCHERS", NULL, "Only these series, such as 'site=\"east\"'", 0},
        {"prometheus-step", "LENGTH", "prometheus-step",
         "Read a value this often; 2m for 7 days by default", 0},
        {0},
    },
};

/* In seconds; 0 for what was not given. */
struct query_window {
    long long start, end, span, resolution;
    long long windows; /* of that span, back from the end */
};

struct client {
    gpureport *report;
    struct http *http;
    struct query_style style;
    struct query_window window;
    bool has_series;
    bool must_restart; /* the server has refused the style */
};

/* Frees the query. */
static enum exit_status ask(struct client *client, const char *path, const char *more, char *query)
{
    if (!query)
        return cli_fail(EXIT_TROUBLE, "out of memory");
    const enum exit_status status = http_get(client->http, path, query, more);
    const char *reply = http_head(client->http);

    free(query);
    client->must_restart = status == EXIT_DONE && !client->style.spells_names_out &&
                           strstr(reply, "\"errorType\"") && strstr(reply, "__name__");
    return client->must_restart ? EXIT_TROUBLE : status;
}

/* Hands the reply to the library, which also words Prometheus' errors and warnings. */
static enum exit_status read_reply(struct client *client, enum exit_status asked)
{
    if (asked != EXIT_DONE)
        return asked;
    const int error =
        gpureport_read_stream(client->report, http_name(client->http), http_read, client->http);
    const enum exit_status status = http_check(client->http);
    client->has_series |= strstr(http_head(client->http), "\"metric\"") != NULL;
    return status == EXIT_DONE && error ? cli_fail_report(client->report, error) : status;
}

/* The "max" or "min" of the samples' times, now or over the last days. 0 if there are none. */
static enum exit_status find_time(struct client *client, const char *which, int days,
                                  long long *time)
{
    const enum exit_status status =
        ask(client, "/api/v1/query", "", query_time(&client->style, which, days));
    const char *reply = http_head(client->http);
    if (status != EXIT_DONE || strstr(reply, "\"errorType\""))
        return read_reply(client, status);
    const char *value = strstr(reply, "\"value\"");
    value = value ? strchr(value + strlen("\"value\""), '"') : NULL;
    const double seconds = value ? strtod(value + 1, NULL) : 0;
    *time = seconds > 0 && seconds < UINT32_MAX ? (long long)(seconds + 0.999) : 0;
    return EXIT_DONE;
}

/* Looks further back only while it finds nothing, so a live server is asked one cheap question. */
static enum exit_status find_newest(struct client *client, long long *newest)
{
    static const int days[] = {0, 1, 30, 400};
    enum exit_status status = EXIT_DONE;
    *newest = 0;
    for (size_t i = 0; i < sizeof days / sizeof *days && !*newest && status == EXIT_DONE; i++)
        status = find_time(client, "max", days[i], newest);
    return status;
}

struct time_text {
    char text[32];
};

static struct time_text show_time(long long seconds)
{
    struct time_text shown = {""};
    const time_t time = (time_t)seconds;
    struct tm fields;
    if (gmtime_r(&time, &fields))
        strftime(shown.text, sizeof shown.text, "%Y-%m-%dT%H:%M:%SZ", &fields);
    return shown;
}

static enum exit_status refuse_empty(struct client *client)
{
    long long newest = 0, oldest = 0;
    enum exit_status status = find_newest(client, &newest);
    if (status == EXIT_DONE && newest)
        status = find_time(client, "min", 30, &oldest);
    if (status == EXIT_DONE && newest && oldest < time(NULL) - 29 * DAY)
        status = find_time(client, "min", 400, &oldest);
    if (status != EXIT_DONE)
        return status;
    if (!newest)
        return cli_fail(EXIT_TROUBLE,
                        "%s has no GPU samples in the window, nor in the last 400 days; check that "
                        "it scrapes dcgm-exporter or AMD's exporter",
                        http_name(client->http));
    return cli_fail(EXIT_TROUBLE,
                    "%s has no GPU samples in the window up to %s; its latest data covers %s to %s",
                    http_name(client->http), show_time(client->window.end).text,
                    show_time(oldest ? oldest : newest).text, show_time(newest).text);
}

static enum exit_status read_range(struct client *client, long long first, long long last)
{
    static const char path[] = "/api/v1/query_range";
    const struct query_style *style = &client->style;
    const long long range_ms = client->window.resolution * 1000 - 1;
    char times[96];
    snprintf(times, sizeof times, "&start=%lld&end=%lld&step=%lld", first, last,
             client->window.resolution);
    enum exit_status status =
        read_reply(client, ask(client, path, times, query_load(style, range_ms)));
    for (struct metric_span left = memory_metrics; left.count && status == EXIT_DONE;)
        status = read_reply(client, ask(client, path, times, query_next(style, &left, range_ms)));
    return status;
}

static enum exit_status read_instant(struct client *client, struct metric_span left)
{
    enum exit_status status = EXIT_DONE;
    char at[32];

    snprintf(at, sizeof at, "&time=%lld", client->window.end);
    while (left.count && status == EXIT_DONE)
        status = read_reply(client,
                            ask(client, "/api/v1/query", at, query_next(&client->style, &left, 0)));
    return status;
}

static enum exit_status read_history(struct client *client)
{
    const struct query_window *window = &client->window;
    const long long points =
        (window->windows * window->span + window->resolution - 1) / window->resolution;
    enum exit_status status = EXIT_DONE;
    for (long long left = points; left > 0 && status == EXIT_DONE; left -= POINTS_PER_REQUEST) {
        const long long after = left > POINTS_PER_REQUEST ? left - POINTS_PER_REQUEST : 0;
        status = read_range(client, window->end - (left - 1) * window->resolution,
                            window->end - after * window->resolution);
    }
    return status;
}

/* Each resolution divides its window's step, and keeps a series to some thousands of points. */
static long long resolution_for(long long span)
{
    if (span < HOUR / 4)
        return 1;
    if (span <= DAY)
        return 30;
    if (span <= 7 * DAY)
        return 120;
    return span <= 30 * DAY ? 300 : span / (30 * DAY / 300);
}

static enum exit_status read_server(struct client *client)
{
    double over_time = 0;
    gpureport_fact_number(client->report, "prometheus-query", 0, "over_time", &over_time);
    const bool wants_history = over_time > 0;
    enum exit_status status = EXIT_DONE;
    if (!client->window.end && (status = find_newest(client, &client->window.end)) != EXIT_DONE)
        return status;
    if (!client->window.end)
        client->window.end = time(NULL);
    if (client->window.start)
        client->window.span = client->window.end - client->window.start;
    if (!client->window.resolution)
        client->window.resolution = resolution_for(client->window.span);
    if (wants_history && (status = read_history(client)) != EXIT_DONE)
        return status;

    if (!wants_history || client->has_series)
        status = read_instant(client, wants_history ? health_metrics : all_metrics);
    return status == EXIT_DONE && !client->has_series ? refuse_empty(client) : status;
}

/* From a file or the environment, since a command line is there for anyone to read. */
static enum exit_status read_token(const char *path, char *token, size_t size)
{
    const char *variable = getenv(TOKEN_VARIABLE);
    size_t length = (size_t)snprintf(token, size, "%s", variable && !path ? variable : "");
    if (path) {
        FILE *file = fopen(path, "re");
        length = file ? fread(token, 1, size, file) : 0;
        const int error = !file || ferror(file) ? errno : 0;
        if (file)
            fclose(file);
        if (error)
            return cli_fail(EXIT_TROUBLE, "cannot read %s: %s", path, strerror(error));
    }
    bool is_token = length < size;
    while (is_token && length && strchr(" \r\n", token[length - 1]))
        length--;
    for (size_t i = 0; is_token && i < length; i++)
        is_token = token[i] > ' ' && token[i] <= '~';
    if (!is_token || (path && !length))
        return cli_fail(EXIT_USAGE, "%s must hold the bearer token alone",
                        path ? path : TOKEN_VARIABLE);
    token[length] = '\0';
    return EXIT_DONE;
}

/* The library reads the options' times, so that it and the queries agree on them. */
static long long query_seconds(gpureport *report, const char *column, double fallback)
{
    double seconds = fallback;
    gpureport_fact_number(report, "prometheus-query", 0, column, &seconds);
    return (long long)seconds;
}

enum exit_status prometheus_read(const struct invocation *invocation, gpureport *report)
{
    /* Reading the row checks every option. */
    const int error = gpureport_fact_number(report, "prometheus-query", 0, "window", &(double){0});
    if (error && error != -ENODATA)
        return cli_fail_report(report, error);
    const char *match = cli_flag(invocation, "prometheus-match");
    struct client client = {.report = report,
                            .style.match = match ? match : "",
                            .window = {.start = query_seconds(report, "start", 0),
                                       .end = query_seconds(report, "end", 0),
                                       .span = query_seconds(report, "window", 0),
                                       .windows = query_seconds(report, "windows", 1),
                                       .resolution = query_seconds(report, "step", 0)}};
    const long long timeout_s = query_seconds(report, "timeout", DEFAULT_TIMEOUT_S);
    char token[LONGEST_TOKEN];
    enum exit_status status =
        read_token(cli_flag(invocation, "prometheus-token-file"), token, sizeof token);
    if (status != EXIT_DONE)
        return status;
    const struct http_options options = {.url = cli_flag(invocation, "prometheus"),
                                         .token = token[0] ? token : NULL,
                                         .tenant = cli_flag(invocation, "prometheus-tenant"),
                                         .ca_file = cli_flag(invocation, "prometheus-ca"),
                                         .timeout_s = (long)timeout_s};
    status = http_open(&options, &client.http);
    if (status == EXIT_DONE)
        status = read_server(&client);
    if (client.must_restart) {
        client.style.spells_names_out = true;
        status = read_server(&client);
    }
    http_close(client.http);
    return status;
}
