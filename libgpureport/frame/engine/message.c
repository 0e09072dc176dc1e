/* Reads the engine's sources and transition messages, and sends them on as entries. */
#include "frame/engine/message.h"

#include "source/source.h"

bool engine_is_internal(struct text source)
{
    static const char *const names[] = {ENGINE_GROUP, "cli",    "actor-iac",     "turing-workflow",
                                        "pojo-actor", "system", "report-builder"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (text_is(source, names[i]))
            return true;
    return false;
}

bool engine_is_source(struct text source)
{
    return text_starts(source, ENGINE_NODE_PREFIX) || engine_is_internal(source);
}

bool engine_is_number(struct text name)
{
    while (name.size && is_digit(name.data[name.size - 1]))
        name.size--;
    return name.size == 0;
}

struct text engine_node_of(struct text source)
{
    struct text name = source;
    if (text_skip(&name, ENGINE_NODE_PREFIX))
        return name.size && engine_is_number(name) ? source : name;
    return engine_is_internal(source) ? (struct text){0} : source;
}

bool engine_split_prefix(struct text line, struct text *source, struct text *text)
{
    if (!text_skip(&line, "["))
        return false;
    const struct text word = text_head(line, text_find_byte(line, ' '));
    if (word.size < 2 || word.data[word.size - 1] != ']' || text_has(word, "[node"))
        return false;
    *source = text_head(word, word.size - 1);
    *text = text_from(line, word.size + 1);
    return true;
}

bool engine_starts_with_time(struct text text, char separator)
{
    static const char shape[] = "0000-00-00 00:00:00";
    if (text.size < ENGINE_TIME_SIZE || text.data[10] != separator)
        return false;
    for (size_t i = 0; i < ENGINE_TIME_SIZE; i++)
        if (shape[i] == '0' ? !is_digit(text.data[i]) : i != 10 && text.data[i] != shape[i])
            return false;
    return true;
}

void engine_split_transition(struct text whole, size_t label_size, struct entry *entry)
{
    const struct text tail = text_from(whole, label_size);
    const size_t dash = entry->ok ? TEXT_NOT_FOUND : text_find(tail, " - ");
    const size_t bracket = text_find(text_head(tail, dash), " [");
    entry->note = entry->text = (struct text){0};
    if (bracket != TEXT_NOT_FOUND) {
        struct text rest = text_from(tail, bracket + 2);
        entry->label = text_head(whole, label_size + bracket);
        if (!entry->ok && text_split(rest, "] - ", &entry->note, &entry->text))
            return;
        if (text_chop(&rest, "]") || text_chop(&rest, "] -")) {
            entry->note = rest;
            return;
        }
    }
    entry->label = text_head(whole, label_size + text_head(tail, dash).size);
    if (dash != TEXT_NOT_FOUND)
        entry->text = text_from(tail, dash + 3);
}

bool engine_parse_transition(struct text line, struct entry *entry)
{
    if (!text_skip(&line, "Transition "))
        return false;
    const bool ok = text_skip(&line, "SUCCESS: ");
    if (!ok && !text_skip(&line, "FAILED: "))
        return false;
    entry->kind = ENTRY_TRANSITION;
    entry->ok = ok;
    engine_split_transition(text_trim(line), 0, entry);
    return true;
}

bool engine_is_ssh_failure(struct text cause)
{
    cause = text_head(cause, 200);
    return text_has(cause, "SSH connection failed") || text_has(cause, "SSH authentication failed");
}

int engine_send_line(const struct sink *sink, struct entry *line)
{
    while (line->text.size > SOURCE_PIECE_BYTES) {
        struct entry piece = *line;
        piece.text.size = SOURCE_PIECE_BYTES;
        piece.continues = true;
        const int error = sink->entry(sink->user, &piece);
        if (error)
            return error;
        line->text = text_from(line->text, SOURCE_PIECE_BYTES);
    }
    return sink->entry(sink->user, line);
}

int engine_send_output_end(const struct sink *sink, struct text node, struct place place)
{
    return sink->entry(sink->user,
                       &(struct entry){.kind = ENTRY_OUTPUT_END, .place = place, .node = node});
}

int engine_send_transition(const struct sink *sink, const struct entry *transition,
                           bool cause_is_output)
{
    const int error = sink->entry(sink->user, transition);
    if (error || transition->ok || cause_is_output || !transition->node.size ||
        !engine_is_ssh_failure(transition->text))
        return error;
    return sink->entry(sink->user, &(struct entry){.kind = ENTRY_UNREACHABLE,
                                                   .place = transition->place,
                                                   .node = transition->node,
                                                   .text = transition->text,
                                                   .time = transition->time});
}

int engine_send_unfinished(struct context *context, const struct sink *sink, const char *source,
                           struct text first, size_t count)
{
    if (!count)
        return 0;
    struct buffer text = {.arena = &context->arena};
    buffer_printf(&text, "the log ends in mid-step on %.*s", TEXT_ARGS(first));
    if (count > 1)
        buffer_printf(&text, " and %zu more", count - 1);
    buffer_add_string(&text, "; read it again when the run has finished");
    const int error = sink->entry(
        sink->user,
        &(struct entry){.kind = ENTRY_GAP, .place = {source, 0}, .text = buffer_text(&text)});
    buffer_release(&text);
    return error;
}
