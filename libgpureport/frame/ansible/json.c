/* Ansible as JSON: the json and jsonl callbacks, a host's result at a time, and --tree's files. */
#include "base/json_stream.h"
#include "frame/ansible/run.h"
#include "frame/frames.h"

#define TASK_PATH "plays[].tasks[]" /* the jsonl callback has a task's members at its root */

struct reader {
    struct frame_input *input;
    struct ansible_run run;
    struct json_stream *stream; /* NULL between documents */
    uint64_t line;
    bool is_tree, task_is_new, mid_line;
    struct buffer tree; /* a --tree file's one result */
};

static int take_result(struct reader *reader, struct text name, struct json_object *json)
{
    struct frame_input *input = reader->input;
    struct arena arena = {.parent = input->scratch->parent};
    struct ansible_result result = {.host = ansible_host(input, &reader->run, name),
                                    .data = ansible_tree_of_json(&arena, json),
                                    .line = reader->line};
    int error = context_status(input->context);
    if (!error && result.host) {
        result.host->member->implied = reader->is_tree && !input->node_is_named;
        result.outcome = ansible_outcome_of(result.data);
        error = ansible_take_result(input, &reader->run, &result);
    }
    arena_free(&arena);
    return error;
}

static int refuse_json(struct reader *reader, enum json_progress progress)
{
    struct context *context = reader->input->context;
    const struct place place = {reader->input->source, reader->line};
    if (context_status(context))
        return context_status(context);
    if (progress == JSON_TOO_DEEP)
        return context_fail_at(context, -E2BIG, place, "JSON is nested past the limit of %d levels",
                               LIMIT_DEPTH);
    if (progress == JSON_TOO_LARGE)
        return context_fail_at(context, -E2BIG, place,
                               "an Ansible result is over the limit of %zu MiB",
                               LIMIT_RECORD_BYTES / MIB);
    return context_fail_at(context, -EBADMSG, place,
                           "Ansible's JSON is %s; rerun it, keeping stderr out of the file",
                           progress == JSON_MORE ? "cut off" : "garbled");
}

static bool enter(void *user, struct text path, bool is_array)
{
    struct reader *reader = user;
    (void)is_array;
    if (text_is(path, TASK_PATH))
        reader->task_is_new = true;
    return text_is(path, "plays") || text_is(path, "plays[]") || text_is(path, "plays[].tasks") ||
           text_is(path, TASK_PATH) || text_is(path, TASK_PATH ".hosts") ||
           text_is(path, "hosts") || text_is(path, "stats");
}

static int64_t count_of(struct json_object *counts, const char *key)
{
    return json_reading(json_member(counts, key)).value > 0;
}

static int take_counts(struct reader *reader, struct text name, struct json_object *json)
{
    const struct ansible_counts counts = {count_of(json, "ok"), count_of(json, "unreachable"),
                                          count_of(json, "failures")};
    ansible_start_recap(&reader->run);
    return ansible_take_counts(reader->input, &reader->run, name, counts, reader->line);
}

static int take_task(struct reader *reader, struct json_object *json)
{
    struct arena *scratch = reader->input->scratch;
    const struct text name = json_text(json_member(json, "name"));
    const struct text time = json_text(json_at(json, "duration.end"));
    *reader->run.task = (struct ansible_task){arena_copy(scratch, name.data, name.size),
                                              arena_copy(scratch, time.data, time.size)};
    return context_status(reader->input->context);
}

static int read_item(struct reader *reader, struct json_item *item)
{
    struct text path = item->path;
    text_skip(&path, TASK_PATH ".");
    const bool is_counts = text_starts(path, "stats."), is_task = text_is(path, "task");
    if (!is_counts && !is_task && !text_starts(path, "hosts."))
        return 0;
    struct json_object *json = json_item_tree(item);
    if (!json || item->key.size == 0 || item->key.size > LIMIT_NODE_NAME_BYTES)
        return refuse_json(reader, JSON_INVALID);
    if (is_counts)
        return take_counts(reader, item->key, json);

    if (reader->task_is_new || !reader->run.task) {
        reader->task_is_new = false;
        if (ansible_start_task(reader->input, &reader->run, TEXT("(unnamed task)")))
            return context_status(reader->input->context);
    }
    return is_task ? take_task(reader, json) : take_result(reader, item->key, json);
}

/* A failure is in the context, where feed() looks for it. */
static void take_item(void *user, struct json_item *item)
{
    struct reader *reader = user;
    if (!context_status(reader->input->context))
        read_item(reader, item);
}

static int feed(struct reader *reader, struct text bytes)
{
    const enum json_progress progress = json_stream_feed(reader->stream, &bytes);
    if (progress == JSON_DONE) {
        json_stream_free(reader->stream);
        reader->stream = NULL;
    } else if (progress != JSON_MORE) {
        return refuse_json(reader, progress);
    }
    return context_status(reader->input->context);
}

/* Warnings from stderr may lie between the documents. */
static int read_callback_line(struct frame_input *input, void *state,
                              const struct source_line *line)
{
    static const struct json_handler handler = {enter, take_item};
    struct reader *reader = state;
    const bool mid_line = reader->mid_line;
    reader->input = input;
    reader->line = line->number;
    if (!reader->stream && !mid_line && frame_yields(input, line, BETWEEN_OUTPUTS))
        return 0;
    reader->mid_line = line->continues;
    if (!reader->stream) {
        if (mid_line ||
            !(text_starts(line->text, "{\"") || text_is(text_trim_end(line->text), "{")))
            return 0;
        reader->stream = json_stream_new(input->scratch, &handler, reader);
        reader->task_is_new = true;
        if (!reader->stream)
            return context_out_of_memory(input->context);
    }
    const int error = feed(reader, line->text);
    return error || line->continues || !reader->stream ? error : feed(reader, TEXT("\n"));
}

static int end_callback(struct frame_input *input, void *state)
{
    struct reader *reader = state;
    return reader->stream ? refuse_json(reader, JSON_MORE) : ansible_end(input, &reader->run);
}

static void release(void *state)
{
    struct reader *reader = state;
    json_stream_free(reader->stream);
}

/* The keys are sorted, so each callback always starts with the same one. */
static enum frame_match recognise_callback(const struct text *lines, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct text text = lines[i];
        if (!text_skip(&text, "{"))
            continue;
        text = text_trim(text);
        if (text.size == 0 && i + 1 < count)
            text = text_trim(lines[i + 1]);
        if (text_starts(text, "\"custom_stats\":") || text_starts(text, "\"plays\":") ||
            (text_skip(&text, "\"_event\":") && text_starts(text_trim(text), "\"v2_")))
            return FRAME_CERTAIN;
    }
    return FRAME_NO;
}

static int read_tree_line(struct frame_input *input, void *state, const struct source_line *line)
{
    struct reader *reader = state;
    reader->input = input;
    reader->line = 1;
    if (reader->tree.size + line->text.size > LIMIT_RECORD_BYTES)
        return refuse_json(reader, JSON_TOO_LARGE);
    reader->tree.arena = input->scratch;
    buffer_add(&reader->tree, line->text);
    return context_status(input->context);
}

static int end_tree(struct frame_input *input, void *state)
{
    struct reader *reader = state;
    reader->input = input;
    reader->is_tree = true;
    struct json_object *json = json_parse(input->scratch, buffer_text(&reader->tree));
    const int error =
        json ? take_result(reader, input->node, json) : refuse_json(reader, JSON_INVALID);
    json_object_put(json);
    return error ? error : ansible_end(input, &reader->run);
}

static enum frame_match recognise_tree(const struct text *lines, size_t count)
{
    static const char *const first_keys[] = {"\"ansible_facts\":", "\"changed\":"};
    struct text text = count ? lines[0] : (struct text){0};
    if (!text_skip(&text, "{"))
        return FRAME_NO;
    text = text_trim(text_trim(text).size == 0 && count > 1 ? lines[1] : text);
    for (size_t i = 0; i < COUNT_OF(first_keys); i++)
        if (text_starts(text, first_keys[i]))
            return FRAME_CERTAIN;
    return text_starts(text, "\"msg\":") && ansible_is_timeout(text) ? FRAME_CERTAIN : FRAME_NO;
}

const struct frame ansible_json_frame = {
    .name = "ansible-json",
    .recognise = recognise_callback,
    .state_size = sizeof(struct reader),
    .line = read_callback_line,
    .end = end_callback,
    .release = release,
};

const struct frame ansible_tree_frame = {
    .name = "ansible-tree",
    .recognise = recognise_tree,
    .state_size = sizeof(struct reader),
    .line = read_tree_line,
    .end = end_tree,
};
