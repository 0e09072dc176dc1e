/* HTTP through libcurl. */
#include "prometheus_http.h"

#include <curl/curl.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "password.h"

struct http {
    struct http_options options;
    char *base, *name;
    CURL *easy;
    CURLM *multi;
    struct curl_slist *headers;

    bool running;
    CURLcode result;
    char error[CURL_ERROR_SIZE];
    char *bytes; /* that have come and are not yet read */
    size_t size, capacity, read_at;
    char head[512];
    size_t head_size;
};

static size_t take_bytes(const char *bytes, size_t unit, size_t count, void *user)
{
    struct http *http = user;
    const size_t size = unit * count, head_room = sizeof http->head - 1 - http->head_size;
    const size_t for_head = size < head_room ? size : head_room;
    if (!size)
        return 0;
    if (http->size + size > http->capacity) {
        char *larger = realloc(http->bytes, 2 * (http->size + size));
        if (!larger)
            return 0;
        http->bytes = larger;
        http->capacity = 2 * (http->size + size);
    }
    memcpy(http->bytes + http->size, bytes, size);
    http->size += size;
    memcpy(http->head + http->head_size, bytes, for_head);
    http->head_size += for_head;
    http->head[http->head_size] = '\0';
    return size;
}

/* Redirects are not followed, so the token goes to the given server and no other. */
static bool configure(struct http *http)
{
    const struct http_options *options = &http->options;
    return !curl_easy_setopt(http->easy, CURLOPT_WRITEFUNCTION, take_bytes) &&
           !curl_easy_setopt(http->easy, CURLOPT_WRITEDATA, http) &&
           !curl_easy_setopt(http->easy, CURLOPT_ERRORBUFFER, http->error) &&
           !curl_easy_setopt(http->easy, CURLOPT_NOSIGNAL, 1L) &&
           !curl_easy_setopt(http->easy, CURLOPT_TIMEOUT, options->timeout_s) &&
           !curl_easy_setopt(http->easy, CURLOPT_ACCEPT_ENCODING, "") &&
           !curl_easy_setopt(http->easy, CURLOPT_USERAGENT, "gpureport") &&
           (!options->ca_file || !curl_easy_setopt(http->easy, CURLOPT_CAINFO, options->ca_file)) &&
           (!options->token ||
            (!curl_easy_setopt(http->easy, CURLOPT_HTTPAUTH, CURLAUTH_BEARER) &&
             !curl_easy_setopt(http->easy, CURLOPT_XOAUTH2_BEARER, options->token)));
}

static bool set_tenant(struct http *http, const char *tenant)
{
    char *header;
    if (asprintf(&header, "X-Scope-OrgID: %s", tenant) < 0)
        return false;
    http->headers = curl_slist_append(NULL, header);
    free(header);
    return http->headers && !curl_easy_setopt(http->easy, CURLOPT_HTTPHEADER, http->headers);
}

static bool is_one_word(const char *text)
{
    for (const char *c = text; *c; c++)
        if (*c <= ' ' || *c > '~')
            return false;
    return *text;
}

static bool set_names(struct http *http, const char *url, size_t scheme_size)
{
    size_t size = strlen(url);
    while (url[size - 1] == '/' && size > scheme_size)
        size--;
    http->base = strndup(url, size);
    http->name = strndup(url, size);
    if (!http->base || !http->name)
        return false;
    const char *at = strrchr(http->name, '@');
    if (at)
        memmove(http->name + scheme_size, at + 1, strlen(at));
    return true;
}

/* Whether a part of the password could pass for the host, the port or the path, and be printed. */
static bool is_ambiguous(const char *rest)
{
    const char *at = strrchr(rest, '@'), *host = at ? at + 1 : rest;
    if (at && rest + strcspn(rest, "/@") < at && rest + strcspn(rest, ":") < at)
        return true;
    const char *port = host + (host[0] == '[' ? strcspn(host, "]") : 0);
    port += strcspn(port, ":/");
    return password_is_in(host) ||
           (*port == ':' && strspn(port + 1, "0123456789") < strcspn(port + 1, "/"));
}

enum exit_status http_open(const struct http_options *options, struct http **opened)
{
    const char *url = options->url;
    const size_t scheme_size = strncmp(url, "https://", 8) == 0 ? 8 : 7;
    *opened = NULL;
    if ((scheme_size == 7 && strncmp(url, "http://", 7) != 0) || strpbrk(url, "?#"))
        return cli_fail(EXIT_USAGE,
                        "--prometheus takes the server's own URL, such as http://prometheus:9090");
    if (is_ambiguous(url + scheme_size))
        return cli_fail(EXIT_USAGE, "the URL of --prometheus is malformed; write "
                                    "http://USER:PASSWORD@HOST:PORT, with any other @ as %%40, and "
                                    "/ in a password as %%2F");
    if (options->tenant && !is_one_word(options->tenant))
        return cli_fail(EXIT_USAGE,
                        "--prometheus-tenant takes a tenant's id, or several joined by |");
    struct http *http = *opened = calloc(1, sizeof *http);
    if (!http || !set_names(http, url, scheme_size))
        return cli_fail(EXIT_TROUBLE, "out of memory");
    http->options = *options;
    http->easy = curl_easy_init();
    http->multi = curl_multi_init();
    if (!http->easy || !http->multi || !configure(http) ||
        (options->tenant && !set_tenant(http, options->tenant)))
        return cli_fail(EXIT_TROUBLE, "cannot set up libcurl");
    return EXIT_DONE;
}

void http_close(struct http *http)
{
    if (!http)
        return;
    if (http->multi && http->easy)
        curl_multi_remove_handle(http->multi, http->easy);
    if (http->easy)
        curl_easy_cleanup(http->easy);
    if (http->multi)
        curl_multi_cleanup(http->multi);
    curl_slist_free_all(http->headers);
    free(http->base);
    free(http->name);
    free(http->bytes);
    free(http);
}

const char *http_name(const struct http *http)
{
    return http->name;
}

const char *http_head(const struct http *http)
{
    return http->head;
}

/* Until more than `size` bytes wait, or the transfer is over. */
static void wait_for_bytes(struct http *http, size_t size)
{
    while (http->running && http->size <= size && !cli_interrupted()) {
        int transfers = 0, queued = 0;
        if (curl_multi_perform(http->multi, &transfers) || !transfers) {
            const CURLMsg *message = curl_multi_info_read(http->multi, &queued);
            http->result = message ? message->data.result : CURLE_RECV_ERROR;
            http->running = false;
        } else if (http->size <= size) {
            curl_multi_poll(http->multi, NULL, 0, 200, NULL);
        }
    }
}

enum exit_status http_check(const struct http *http)
{
    if (cli_interrupted())
        return cli_fail(EXIT_TROUBLE, "interrupted");
    if (http->result == CURLE_OK)
        return EXIT_DONE;
    if (http->result == CURLE_OPERATION_TIMEDOUT)
        return cli_fail(EXIT_TROUBLE, "%s did not answer within %ld s; raise --prometheus-timeout",
                        http->name, http->options.timeout_s);
    return cli_fail(EXIT_TROUBLE, "cannot read %s: %s%s", http->name,
                    http->error[0] ? http->error : curl_easy_strerror(http->result),
                    http->result == CURLE_PEER_FAILED_VERIFICATION
                        ? "; give its authority's certificate with --prometheus-ca"
                        : "");
}

/* The body of another program's refusal is not shown: it may repeat the token. */
static enum exit_status check_reply(struct http *http)
{
    long code = 0;
    curl_easy_getinfo(http->easy, CURLINFO_RESPONSE_CODE, &code);
    const bool is_refusal = code == 401 || code == 403;
    const bool is_json = http->head[strspn(http->head, " \t\r\n")] == '{';
    if (is_json && !is_refusal && (code == 200 || strstr(http->head, "\"errorType\"")))
        return EXIT_DONE;
    const char *remedy = "check that this is the URL of a Prometheus server, without /api/v1";
    if (strstr(http->head, "no org id"))
        remedy = "name the tenant with --prometheus-tenant";
    else if (is_refusal)
        remedy = http->options.token ? "it refused the token"
                                     : "give a bearer token with --prometheus-token-file";
    else if (code / 100 == 3)
        remedy = "redirects are not followed, so give the URL that it leads to";
    else if (code >= 500)
        remedy = "the server, or a proxy before it, is in trouble";
    return cli_fail(EXIT_TROUBLE, "%s answered HTTP %ld with no data; %s", http->name, code,
                    remedy);
}

enum exit_status http_get(struct http *http, const char *path, const char *query, const char *more)
{
    char *escaped = curl_easy_escape(http->easy, query, 0), *url = NULL;
    if (!escaped || asprintf(&url, "%s%s?query=%s%s", http->base, path, escaped, more) < 0)
        url = NULL;
    curl_free(escaped);
    curl_multi_remove_handle(http->multi, http->easy);
    http->running = url && !curl_easy_setopt(http->easy, CURLOPT_URL, url) &&
                    !curl_multi_add_handle(http->multi, http->easy);
    free(url);
    if (!http->running)
        return cli_fail(EXIT_TROUBLE, "out of memory");
    http->size = http->read_at = http->head_size = 0;
    http->head[0] = http->error[0] = '\0';
    wait_for_bytes(http, sizeof http->head);
    const enum exit_status status = http_check(http);
    return status == EXIT_DONE ? check_reply(http) : status;
}

ptrdiff_t http_read(void *user, void *buffer, size_t size)
{
    struct http *http = user;
    if (http->read_at == http->size) {
        http->size = http->read_at = 0;
        wait_for_bytes(http, 0);
    }
    if (cli_interrupted())
        return -EINTR;
    if (http->result != CURLE_OK)
        return -EIO;
    if (size > http->size - http->read_at)
        size = http->size - http->read_at;
    if (size)
        memcpy(buffer, http->bytes + http->read_at, size);
    http->read_at += size;
    return (ptrdiff_t)size;
}
