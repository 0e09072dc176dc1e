/* Finds what the commands printed in an Ansible result, which holds it up to three times. */
#include "frame/ansible/run.h"

/* What a debug task's result holds besides the value that it shows. */
static const char *const bookkeeping[] = {
    "action",     "rc",   "changed", "failed",   "failed_when_result",
    "invocation", "item", "skipped", "warnings", "deprecations",
};

static const char *const timeout_words[] = {
    "failed to execute in the expected time frame",
    "did not complete within the requested time",
    "Timed out after ",
};

bool ansible_is_timeout(struct text message)
{
    for (size_t i = 0; i < COUNT_OF(timeout_words); i++)
        if (text_has(message, timeout_words[i]))
            return true;
    return false;
}

struct printer {
    struct frame_input *input;
    struct ansible_host *host;
    const struct ansible_result *result;
    bool is_debug;   /* it shows what a command printed earlier */
    bool may_repeat; /* with -o, ansible-core 2.20 prints a failure twice */
    struct buffer text;
};

static void convert(struct arena *arena, struct json_object *value, struct yaml *tree)
{
    struct yaml *child;
    if (json_object_is_type(value, json_type_object)) {
        tree->kind = YAML_MAPPING;
        for (struct json_cursor at = {0};
             json_next_member(value, &at) && (child = VECTOR_ADD(arena, &tree->children));) {
            child->key = at.key;
            convert(arena, at.value, child);
        }
    } else if (json_object_is_type(value, json_type_array)) {
        tree->kind = YAML_LIST;
        for (size_t i = 0; i < json_length(value) && (child = VECTOR_ADD(arena, &tree->children));
             i++)
            convert(arena, json_element(value, i), child);
    } else {
        const struct text text = json_object_is_type(value, json_type_string)
                                     ? json_text(value)
                                     : text_of(json_object_get_string(value));
        char *copy = arena_copy(arena, text.data, text.size);
        for (size_t i = 0; copy && i < text.size; i++)
            if (copy[i] == '\0')
                copy[i] = ' ';
        tree->kind = YAML_TEXT;
        tree->text = copy ? copy : "";
    }
}

const struct yaml *ansible_tree_of_json(struct arena *arena, struct json_object *value)
{
    struct yaml *tree = value ? ARENA_NEW(arena, struct yaml) : NULL;
    if (tree)
        convert(arena, value, tree);
    return tree;
}

static bool is_set(const struct yaml *data, const char *key)
{
    return string_equal(yaml_string(yaml_member(data, key)), "true");
}

enum ansible_outcome ansible_outcome_of(const struct yaml *data)
{
    if (is_set(data, "unreachable"))
        return ANSIBLE_UNREACHABLE;
    if (is_set(data, "skipped"))
        return ANSIBLE_SKIPPED;
    if (is_set(data, "failed"))
        return ANSIBLE_FAILED;
    if (yaml_member(data, "failed") || yaml_member(data, "failed_when_result"))
        return is_set(data, "failed_when_result") ? ANSIBLE_FAILED : ANSIBLE_OK;
    /* --tree drops "failed". */
    const char *code = yaml_string(yaml_member(data, "rc"));
    const bool failed = code ? !string_equal(code, "0")
                             : ansible_is_timeout(text_of(yaml_string(yaml_member(data, "msg"))));
    return failed ? ANSIBLE_FAILED : ANSIBLE_OK;
}

int ansible_print_line(struct frame_input *input, struct ansible_host *host, struct entry *entry,
                       uint64_t line)
{
    entry->kind = ENTRY_LINE;
    entry->node = host->member->name;
    entry->node_implied = host->member->implied;
    host->output_is_open = true;
    return frame_emit(input, entry, line);
}

int ansible_end_output(struct frame_input *input, struct ansible_host *host, uint64_t line)
{
    if (!host->output_is_open)
        return 0;
    host->output_is_open = false;
    return member_end_output(input, host->member, line);
}

/* A string, or the strings of a list, as lines that compare equal whichever it was. */
static void gather(struct buffer *out, const struct yaml *value)
{
    for (size_t i = 0; i < yaml_length(value); i++)
        gather(out, &value->children.items[i]);
    if (!yaml_string(value))
        return;
    struct text rest = text_of(yaml_string(value)), line;
    if (rest.size == 0)
        buffer_add_byte(out, '\n');
    while (rest.size && text_next(&rest, '\n', &line)) {
        text_chop(&line, "\r");
        buffer_add(out, line);
        buffer_add_byte(out, '\n');
    }
}

static bool is_copy(struct printer *printer, struct text text, bool is_stderr)
{
    struct ansible_host *host = printer->host;
    const uint64_t hash = text_hash(text) ^ text.size;
    const struct text key = {(const char *)&hash, sizeof hash};
    const bool seen = hash == host->last_output || map_get(&host->outputs, key);
    if (!is_stderr)
        host->last_output = hash;
    if (!printer->is_debug)
        map_ensure(printer->input->scratch, &host->outputs, key, 1);
    return seen && (printer->is_debug || printer->may_repeat);
}

static int print_value(struct printer *printer, const struct yaml *value, bool is_stderr,
                       bool is_fragment)
{
    buffer_clear(&printer->text);
    gather(&printer->text, value);
    struct text rest = text_trim_end(buffer_text(&printer->text));
    int error = context_status(printer->input->context);
    if (!value || text_has(text_head(rest, 40), "VARIABLE IS NOT DEFINED") ||
        text_starts(rest, "<< error "))
        return error;
    printer->host->shown |= !is_stderr;
    /* A loop may show output a line at a time, and eight equal lines are then eight GPUs. */
    if (rest.size == 0 || (!is_fragment && is_copy(printer, rest, is_stderr)))
        return error;
    struct entry entry = {.is_stderr = is_stderr};
    while (!error && text_next(&rest, '\n', &entry.text))
        error = ansible_print_line(printer->input, printer->host, &entry, printer->result->line);
    return error;
}

static const struct yaml *either(const struct yaml *data, const char *key, const char *other_key)
{
    const struct yaml *value = yaml_member(data, key);
    return value ? value : yaml_member(data, other_key);
}

static bool is_bookkeeping(const char *key)
{
    for (size_t i = 0; i < COUNT_OF(bookkeeping); i++)
        if (string_equal(key, bookkeeping[i]))
            return true;
    return text_starts(text_of(key), "_ansible") || text_starts(text_of(key), "ansible_");
}

static int print_command(struct printer *printer, const struct yaml *data)
{
    int error = print_value(printer, either(data, "stdout", "stdout_lines"), false, false);
    if (!error)
        error = print_value(printer, either(data, "stderr", "stderr_lines"), true, false);
    return error ? error : ansible_end_output(printer->input, printer->host, printer->result->line);
}

static bool is_command(const struct yaml *data)
{
    return either(data, "stdout", "stdout_lines") || either(data, "stderr", "stderr_lines");
}

/* A result, a loop's list of them, or what a debug task shows: text, lines or more results. */
static int print_data(struct printer *printer, const struct yaml *data, bool is_debug, bool in_loop)
{
    if (is_command(data))
        return print_command(printer, data);
    int error = 0;
    const struct yaml *results = data->kind == YAML_LIST ? data : yaml_member(data, "results");
    for (size_t i = 0; i < yaml_length(results) && !error; i++)
        error = print_data(printer, &results->children.items[i], is_debug, true);
    if (results || !is_debug || data->kind != YAML_MAPPING)
        return error;

    for (size_t i = 0; i < data->children.count && !error; i++) {
        const struct yaml *value = &data->children.items[i];
        const struct yaml *first = yaml_length(value) ? value->children.items : value;
        if (is_bookkeeping(value->key))
            continue;
        if (first->kind == YAML_MAPPING)
            error = print_data(printer, value, false, false);
        else
            error = print_value(printer, value, text_has(text_of(value->key), "stderr"), in_loop);
    }
    return error;
}

/* The text callbacks name no module, but they drop "changed" from a debug task's result. */
static bool is_debug_result(const struct ansible_result *result)
{
    const char *action = yaml_string(yaml_member(result->data, "action"));
    if (result->outcome != ANSIBLE_OK || is_command(result->data))
        return false;
    return action ? text_ends(text_of(action), "debug") : !yaml_member(result->data, "changed");
}

int ansible_print_result(struct frame_input *input, struct ansible_run *run,
                         const struct ansible_result *result)
{
    const bool is_debug = is_debug_result(result);
    const bool in_loop = is_debug && result->item.size;
    /* A loop over the play's hosts shows each one's output under the host that runs the loop. */
    struct ansible_host *subject = in_loop ? map_get(&run->hosts, result->item) : NULL;
    struct printer printer = {.input = input,
                              .host = subject ? subject : result->host,
                              .result = result,
                              .is_debug = is_debug,
                              .may_repeat = !run->task && result->outcome == ANSIBLE_FAILED,
                              .text.arena = input->scratch};
    const bool is_fragment = in_loop && !subject;
    int error = print_data(&printer, result->data, is_debug, is_fragment);
    if (!error && !is_fragment)
        error = ansible_end_output(input, printer.host, result->line);
    buffer_release(&printer.text);
    return error;
}
