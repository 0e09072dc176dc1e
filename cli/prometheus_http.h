/* GET requests to a Prometheus server, whose replies are read as they arrive. */
#ifndef CLI_PROMETHEUS_HTTP_H
#define CLI_PROMETHEUS_HTTP_H

#include "cli.h"

struct http_options {
    const char *url;
    const char *token, *tenant, *ca_file; /* optional */
    long timeout_s;                       /* for each request */
};

struct http;

/* Prints its own error, as http_get() does. Close `*opened` whatever the result. */
enum exit_status http_open(const struct http_options *options, struct http **opened);
/* Accepts NULL. */
void http_close(struct http *http);
/* The server's URL without its password. */
const char *http_name(const struct http *http);

/*
 * Asks PATH?query=QUERY followed by `more` as it is, and waits for the reply to begin. Succeeds
 * only if that is Prometheus' JSON, which includes its errors.
 */
enum exit_status http_get(struct http *http, const char *path, const char *query, const char *more);
/* A gpureport_read_fn for the reply, whose `user` is the http. */
ptrdiff_t http_read(void *user, void *buffer, size_t size);
/* The first bytes of the reply, as far as it has been read. */
const char *http_head(const struct http *http);
/* If the transfer broke, prints why and returns EXIT_TROUBLE. */
enum exit_status http_check(const struct http *http);

#endif
