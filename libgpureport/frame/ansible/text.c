/* Ansible's text: ad hoc commands, -o, playbooks with JSON or YAML results, and its log file. */
#include "base/limits.h"
#include "frame/ansible/syntax.h"
#include "frame/frames.h"
#include "frame/label.h"

/* Ansible joins a failed command's stdout, stderr and one of these with nothing between. */
static const char *const failure_words[] = {
    "The command exited with a non-zero return code.",
    "non-zero return code",
};

enum mode { BETWEEN_RESULTS, IN_BODY, IN_JSON, IN_YAML };

struct ansible {
    struct ansible_run run;
    enum mode mode;
    struct ansible_result result; /* whose body or document this is */
    struct buffer document, item, time;
    struct buffer long_line; /* a result's line is read whole */
    bool mid_body_line;
};

static int append(struct frame_input *input, struct buffer *buffer, struct text text, uint64_t line)
{
    if (buffer->size + text.size > LIMIT_RECORD_BYTES)
        return context_fail_at(input->context, -E2BIG, (struct place){input->source, line},
                               "an Ansible result is over the limit of %zu MiB",
                               LIMIT_RECORD_BYTES / MIB);
    buffer->arena = input->scratch;
    buffer_add(buffer, text);
    return context_status(input->context);
}

static struct text keep(struct frame_input *input, struct buffer *buffer, struct text text)
{
    buffer->arena = input->scratch;
    buffer_clear(buffer);
    buffer_add(buffer, text);
    return buffer_text(buffer);
}

static int end_document(struct frame_input *input, struct ansible *ansible)
{
    struct arena arena = {.parent = input->scratch->parent};
    struct ansible_result result = ansible->result;
    const struct text text = buffer_text(&ansible->document);
    struct json_object *json = NULL;
    struct yaml_error fault;
    if (ansible->mode == IN_JSON) {
        json = json_parse(&arena, text);
        result.data = ansible_tree_of_json(&arena, json);
    } else if (text_trim(text).size) {
        result.data = yaml_parse(&arena, text, &fault);
    }
    int error = context_status(input->context);
    if (!error)
        error = ansible_take_result(input, &ansible->run, &result);
    if (!error && !result.data && text_trim(text).size) {
        result.host->shown = true; /* one notice is enough */
        error = frame_gap(input, result.line,
                          arena_printf(&arena,
                                       "Ansible's result for %s is cut off or garbled; rerun it",
                                       result.host->member->name.data));
    }
    json_object_put(json);
    arena_free(&arena);
    return error;
}

static int end_result(struct frame_input *input, struct ansible *ansible, uint64_t line)
{
    int error = 0;
    if (ansible->mode == IN_BODY)
        error = ansible_end_output(input, ansible->result.host, line);
    else if (ansible->mode != BETWEEN_RESULTS)
        error = end_document(input, ansible);
    ansible->mode = BETWEEN_RESULTS;
    return error;
}

static int start_document(struct frame_input *input, struct ansible *ansible, struct text text)
{
    const bool is_json = text_starts(text, "{");
    ansible->mode = is_json ? IN_JSON : IN_YAML;
    /* community.general's YAML callback puts "changed=true" here. */
    keep(input, &ansible->document, is_json ? text : (struct text){0});
    return is_json && text.size > 1 ? end_result(input, ansible, ansible->result.line)
                                    : context_status(input->context);
}

static void add_field(struct arena *arena, struct yaml *data, const char *key, struct text text)
{
    const struct yaml field = {.key = key, .text = arena_copy(arena, text.data, text.size)};
    if (field.text && text.size)
        VECTOR_PUSH(arena, &data->children, field);
}

static void add_escaped_field(struct arena *arena, struct yaml *data, const char *key,
                              struct text text)
{
    struct buffer plain = {.arena = arena};
    struct text line;
    while (text_split(text, "\\n", &line, &text)) {
        text_chop(&line, "\\r");
        buffer_add(&plain, line);
        buffer_add_byte(&plain, '\n');
    }
    text_chop(&text, "\\r");
    buffer_add(&plain, text);
    add_field(arena, data, key, buffer_text(&plain));
}

/* An ad hoc result's own line gives the fields that a document would. */
static int take_ad_hoc(struct frame_input *input, struct ansible *ansible,
                       const struct ansible_line *parsed)
{
    struct arena arena = {.parent = input->scratch->parent};
    struct yaml data = {.kind = YAML_MAPPING};
    struct ansible_result result = ansible->result;
    result.data = &data;
    add_field(&arena, &data, "rc", parsed->exit_code);
    if (parsed->kind == ANSIBLE_MESSAGE) {
        add_field(&arena, &data, "msg", parsed->text);
    } else if (parsed->kind == ANSIBLE_ONE_LINE) {
        struct text out = parsed->text, err = {0};
        text_split(out, " (stderr) ", &out, &err);
        add_escaped_field(&arena, &data, "stdout", out);
        add_escaped_field(&arena, &data, "stderr", err);
    } else {
        ansible->mode = IN_BODY;
        frame_open_block(input);
        result.host->shown = true;
    }
    const int error = ansible_take_result(input, &ansible->run, &result);
    arena_free(&arena);
    return error;
}

static int start_result(struct frame_input *input, struct ansible *ansible,
                        const struct ansible_line *parsed, uint64_t line)
{
    ansible->result = (struct ansible_result){
        .host = ansible_host(input, &ansible->run, parsed->host),
        .outcome = parsed->outcome,
        .item = keep(input, &ansible->item, parsed->item),
        .time = keep(input, &ansible->time, parsed->time),
        .line = line,
    };
    if (!ansible->result.host)
        return context_status(input->context);
    if (parsed->is_ad_hoc)
        ansible->run.task = NULL;
    else if (!ansible->run.task && ansible_start_task(input, &ansible->run, TEXT("(unnamed task)")))
        return context_status(input->context);

    if (parsed->kind == ANSIBLE_DOCUMENT)
        return start_document(input, ansible, parsed->text);
    if (parsed->kind == ANSIBLE_BARE)
        return ansible_take_result(input, &ansible->run, &ansible->result);
    return take_ad_hoc(input, ansible, parsed);
}

/* Where stderr's "PROGRAM: message" starts, if it is stuck to a value: "... 8.6bash: warning". */
static size_t find_joined_stderr(struct text line)
{
    for (size_t at = 0, colon; (colon = text_find(text_from(line, at), ": ")) != TEXT_NOT_FOUND;) {
        size_t start = at += colon;
        while (start && (is_letter(line.data[start - 1]) || line.data[start - 1] == '/' ||
                         line.data[start - 1] == '-' || line.data[start - 1] == '_'))
            start--;
        if (text_starts(text_from(line, start), "MiB"))
            start += strlen("MiB");
        if (start + 1 < at && line.data[start] != '-' && line.data[start] != '_' &&
            line.data[0] != '%' && line_ends_in_value(text_head(line, start)))
            return start;
        at++;
    }
    return TEXT_NOT_FOUND;
}

static int read_body(struct frame_input *input, struct ansible *ansible,
                     const struct source_line *line)
{
    struct ansible_host *host = ansible->result.host;
    struct entry entry = {.text = line->text, .continues = line->continues};
    ansible->mid_body_line = line->continues;
    if (ansible->result.outcome == ANSIBLE_FAILED && !line->continues) {
        entry.text = text_trim_end(entry.text);
        for (size_t i = 0; i < COUNT_OF(failure_words); i++)
            text_chop(&entry.text, failure_words[i]);
        if (!host->output_is_open && ansible_is_timeout(entry.text)) {
            member_set_ending(input, host->member, ENDING_TIMEOUT, entry.text, line->number);
            return context_status(input->context);
        }
    }
    const size_t joint = line->continues ? TEXT_NOT_FOUND : find_joined_stderr(entry.text);
    struct entry rest = {.text = text_from(entry.text, joint), .is_stderr = true};
    entry.text = text_head(entry.text, joint);
    const int error = ansible_print_line(input, host, &entry, line->number);
    return error || !rest.text.size ? error : ansible_print_line(input, host, &rest, line->number);
}

static int read_parsed(struct frame_input *input, struct ansible *ansible,
                       const struct ansible_line *parsed, uint64_t line)
{
    switch (parsed->kind) {
    case ANSIBLE_OTHER:
    case ANSIBLE_NOTICE:
    case ANSIBLE_PLAY:
        return 0;
    case ANSIBLE_PLAYBOOK:
        return frame_emit(input, &(struct entry){.kind = ENTRY_WORKFLOW, .text = parsed->text},
                          line);
    case ANSIBLE_TASK:
        return ansible_start_task(input, &ansible->run, parsed->text);
    case ANSIBLE_RECAP:
        ansible_start_recap(&ansible->run);
        return 0;
    case ANSIBLE_COUNTS:
        return ansible_take_counts(input, &ansible->run, parsed->host, parsed->counts, line);
    case ANSIBLE_IGNORING:
        ansible_ignore_failure(&ansible->run);
        return 0;
    default:
        return start_result(input, ansible, parsed, line);
    }
}

/* A bare "$ " may be the node's own transcript. */
static bool is_operators_prompt(struct text line)
{
    struct text command;
    return line_is_prompt(line, &command) && line.data[0] != '$' && line.data[0] != '+';
}

static int read_whole_line(struct frame_input *input, struct ansible *ansible,
                           const struct source_line *line)
{
    const struct text text = line->text;
    if (ansible->mode == IN_JSON || ansible->mode == IN_YAML) {
        const bool closes = ansible->mode == IN_JSON && text_starts(text, "}");
        if (closes || text.size == 0 || is_blank(text.data[0])) {
            const int error = append(input, &ansible->document, text, line->number);
            buffer_add_byte(&ansible->document, '\n');
            return closes && !error ? end_result(input, ansible, line->number) : error;
        }
    }
    const struct ansible_line parsed = ansible_parse_line(text);
    const bool is_other = parsed.kind == ANSIBLE_OTHER && !parsed.time.size;
    const bool is_body = ansible->mode == IN_BODY && is_other && !is_operators_prompt(text);
    /* Until its recap, a playbook's callback may print anything. */
    if (is_other && !ansible->long_line.size &&
        frame_yields(input, line,
                     is_body || ansible->run.lacks_recap ? IN_OUTPUT : BETWEEN_OUTPUTS))
        return 0;
    if (is_body)
        return read_body(input, ansible, line);
    const int error = end_result(input, ansible, line->number);
    return error ? error : read_parsed(input, ansible, &parsed, line->number);
}

static int read_line(struct frame_input *input, void *state, const struct source_line *line)
{
    struct ansible *ansible = state;
    struct buffer *long_line = &ansible->long_line;
    if (ansible->mid_body_line ||
        (line->continues && ansible->mode == IN_BODY && long_line->size == 0 &&
         ansible_parse_line(line->text).kind == ANSIBLE_OTHER))
        return read_body(input, ansible, line);
    if (!line->continues && long_line->size == 0)
        return read_whole_line(input, ansible, line);

    int error = append(input, long_line, line->text, line->number);
    if (error || line->continues)
        return error;
    error = read_whole_line(input, ansible,
                            &(struct source_line){buffer_text(long_line), line->number, false});
    buffer_clear(long_line);
    return error;
}

static int end(struct frame_input *input, void *state)
{
    struct ansible *ansible = state;
    const int error = end_result(input, ansible, 0);
    return error ? error : ansible_end(input, &ansible->run);
}

const struct frame ansible_frame = {
    .name = "ansible",
    .recognise = ansible_recognise,
    .state_size = sizeof(struct ansible),
    .line = read_line,
    .end = end,
};
