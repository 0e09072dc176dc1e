#include "frame/engine/failure.h"

#include "frame/engine/message.h"

#define FAILED_ON "Failed on "
#define EXCEPTION_ON "Exception on "
#define RUN_FAILED "Workflow failed: "

static bool is_word_byte(char c)
{
    return is_letter(c) || c == '_' || c == '.';
}

/* Whole words, since a query's header has "ecc.errors" and "remapped_rows.failure". */
static bool sounds_like_error(struct text line)
{
    static const char *const words[] = {"error",  "fail",   "failed",    "fatal",
                                        "cannot", "unable", "denied",    "not found",
                                        "fault",  "killed", "timed out", "no such"};

    for (size_t at = 0; at < line.size; at++) {
        if (at && is_word_byte(line.data[at - 1]))
            continue;
        for (size_t i = 0; i < COUNT_OF(words); i++) {
            const size_t end = at + strlen(words[i]);
            if (text_starts_nocase(text_from(line, at), words[i]) &&
                (end == line.size || !is_letter(line.data[end])))
                return true;
        }
    }
    return false;
}

void cause_consider(struct cause *cause, struct text line)
{
    line = text_trim(line);
    if (text_is(line, ENGINE_STDERR_MARK))
        cause->in_stderr = true;
    if (cause->likelihood == CAUSE_ERROR || !line.size || text_is(line, ENGINE_STDERR_MARK))
        return;

    struct cause candidate = {line, CAUSE_OUTPUT, cause->in_stderr};
    if (sounds_like_error(line))
        candidate.likelihood = CAUSE_ERROR;
    else if (cause->in_stderr)
        candidate.likelihood = CAUSE_STDERR;
    else if (text_starts(line, "==") || text_ends(line, ":"))
        candidate.likelihood = CAUSE_HEADING;
    if (candidate.likelihood > cause->likelihood)
        *cause = candidate;
}

struct cause cause_of_result(struct text result, struct text source)
{
    struct cause cause = {0};
    for (struct text line; text_next(&result, '\n', &line);) {
        engine_skip_prefix(&line, source);
        cause_consider(&cause, line);
    }
    return cause;
}

bool engine_is_logger_level(struct text word)
{
    static const char *const levels[] = {"SEVERE", "WARNING", "INFO",  "CONFIG",
                                         "FINE",   "FINER",   "FINEST"};

    for (size_t i = 0; i < COUNT_OF(levels); i++)
        if (text_is(word, levels[i]))
            return true;
    return false;
}

bool engine_parse_logger(struct text line, struct text *message)
{
    struct text time, level;

    if (!engine_starts_with_time(line, 'T') && !engine_starts_with_time(line, ' '))
        return false;
    line = text_from(line, strlen("2026-01-30T"));
    if (!text_next_word(&line, &time) || !text_next_word(&line, &level) ||
        !engine_is_logger_level(level))
        return false;
    *message = text_trim_start(line);
    return true;
}

bool engine_is_failure(struct text message)
{
    return text_starts(message, FAILED_ON ENGINE_NODE_PREFIX) ||
           text_starts(message, EXCEPTION_ON ENGINE_NODE_PREFIX) ||
           text_starts(message, RUN_FAILED);
}

/* Takes "node-NAME" and its colon off the front. Empty if they are not there. */
static struct text take_actor(struct text *text, bool needs_colon)
{
    struct text rest = *text, actor;

    if (!text_starts(rest, ENGINE_NODE_PREFIX) || !text_next_word(&rest, &actor) ||
        (!text_chop(&actor, ":") && needs_colon))
        return (struct text){0};
    *text = text_trim_start(rest);
    return actor;
}

static int send_failure(const struct failure_reader *reader, struct place place, struct text actor,
                        struct text result, struct text source)
{
    struct entry entry = {.kind = ENTRY_FAILURE,
                          .place = place,
                          .node = engine_node_of(actor),
                          .text = cause_of_result(result, source).line};

    if (entry.node.size && text_starts(result, "SSH ") && engine_is_ssh_failure(result) &&
        !reader->printed_ssh_failure(reader->user, entry.node))
        entry.kind = ENTRY_UNREACHABLE;
    return reader->sink->entry(reader->sink->user, &entry);
}

/* Where "; node-NAME: " ends the first result of a list. */
static size_t find_next_failure(struct text list)
{
    for (size_t at = 0, found; (found = text_find(text_from(list, at), "; ")) != TEXT_NOT_FOUND;) {
        at += found + strlen("; ");
        struct text rest = text_from(list, at);
        if (take_actor(&rest, true).size)
            return at - strlen("; ");
    }
    return list.size;
}

int engine_send_failures(const struct failure_reader *reader, struct place place,
                         struct text source, struct text message)
{
    struct text counts;

    if (text_skip(&message, RUN_FAILED))
        return send_failure(reader, place, (struct text){0}, message, source);
    if (text_skip(&message, FAILED_ON) || text_skip(&message, EXCEPTION_ON)) {
        const struct text actor = take_actor(&message, false);
        return actor.size ? send_failure(reader, place, actor, message, source) : 0;
    }
    if (!text_starts(message, "Applied to ") ||
        !text_split(message, " actors. Failures: ", &counts, &message))
        return 0;

    int error = 0;
    while (message.size && !error) {
        const struct text actor = take_actor(&message, true);
        const size_t end = find_next_failure(message);
        if (actor.size)
            error = send_failure(reader, place, actor, text_head(message, end), source);
        message = text_from(message, end + strlen("; "));
    }
    return error;
}
