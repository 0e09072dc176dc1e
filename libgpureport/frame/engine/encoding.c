/* Entries into rows: the engine's own where those say it all, else tab-separated and escaped. */
#include "frame/engine/encoding.h"

#include "base/limits.h"
#include "base/number.h"
#include "base/unicode.h"
#include "frame/engine/failure.h"
#include "frame/engine/message.h"
#include "frame/engine/rows.h"
#include "source/source.h"

/* These names are stored in users' databases: add to them, and never change one. */
static const char *const kind_names[] = {
    [ENTRY_LINE] = "line",
    [ENTRY_OUTPUT_END] = "output-end",
    [ENTRY_TRANSITION] = "transition",
    [ENTRY_UNREACHABLE] = "unreachable",
    [ENTRY_TIMEOUT] = "timeout",
    [ENTRY_EXIT] = "exit",
    [ENTRY_WORKFLOW] = "workflow",
    [ENTRY_GAP] = "gap",
    [ENTRY_DOUBT] = "doubt",
    [ENTRY_RENAME] = "rename",
    [ENTRY_FAILURE] = "failure",
};

struct member {
    const char *name;
    size_t offset;
};

static const struct member flag_members[] = {
    {"implied", offsetof(struct entry, node_implied)},
    {"stderr", offsetof(struct entry, is_stderr)},
    {"continues", offsetof(struct entry, continues)},
    {"ok", offsetof(struct entry, ok)},
    {"ignored", offsetof(struct entry, ignored)},
};

static const struct member text_members[] = {
    {"node=", offsetof(struct entry, node)},   {"time=", offsetof(struct entry, time)},
    {"actor=", offsetof(struct entry, actor)}, {"label=", offsetof(struct entry, label)},
    {"note=", offsetof(struct entry, note)},   {"text=", offsetof(struct entry, text)},
};

/* The size of the next character if a row may hold it as it is, else 0. */
static size_t storable_size(struct text text)
{
    const unsigned char byte = (unsigned char)text.data[0];
    if (byte < 0x80)
        return byte >= ' ' || byte == '\t';
    struct text rest = text;
    return unicode_next(&rest) == UNICODE_REPLACEMENT ? 0 : text.size - rest.size;
}

static bool is_storable(struct text text)
{
    for (size_t at = 0, size; at < text.size; at += size) {
        size = storable_size((struct text){text.data + at, text.size - at});
        if (!size)
            return false;
    }
    return true;
}

static void add_escaped(struct buffer *out, struct text text)
{
    static const char hex[] = "0123456789abcdef";
    while (text.size) {
        const unsigned char byte = (unsigned char)text.data[0];
        const size_t size = byte == '\t' || byte == '\\' ? 0 : storable_size(text);
        const char escape[] = {'\\', 'x', hex[byte >> 4], hex[byte & 15]};
        buffer_add(out, size ? text_head(text, size) : (struct text){escape, sizeof escape});
        text = text_from(text, size ? size : 1);
    }
}

static void add_unescaped(struct buffer *out, struct text text)
{
    while (text.size) {
        const struct text plain = text_head(text, text_find_byte(text, '\\'));
        buffer_add(out, plain);
        text = text_from(text, plain.size);
        uint64_t byte;
        const bool escaped = text.size >= 4 && text.data[1] == 'x' &&
                             number_parse_hex((struct text){text.data + 2, 2}, &byte);
        if (escaped)
            buffer_add_byte(out, (char)byte);
        else
            buffer_add(out, text_head(text, 1));
        text = text_from(text, escaped ? 4 : 1);
    }
}

static void encode_entry(const struct entry *entry, struct buffer *out)
{
    const char *base = (const char *)entry;
    buffer_add_string(out, kind_names[entry->kind]);
    for (size_t i = 0; i < COUNT_OF(flag_members); i++) {
        if (*(const bool *)(base + flag_members[i].offset)) {
            buffer_add_byte(out, '\t');
            buffer_add_string(out, flag_members[i].name);
        }
    }
    for (size_t i = 0; i < COUNT_OF(text_members); i++) {
        const struct text *text = (const struct text *)(base + text_members[i].offset);
        if (text->size) {
            buffer_add_byte(out, '\t');
            buffer_add_string(out, text_members[i].name);
            add_escaped(out, *text);
        }
    }
}

/* A name that a later version added is passed over. */
static void decode_member(struct text member, struct buffer *scratch, struct entry *entry)
{
    char *base = (char *)entry;
    for (size_t i = 0; i < COUNT_OF(flag_members); i++)
        if (text_is(member, flag_members[i].name))
            *(bool *)(base + flag_members[i].offset) = true;
    for (size_t i = 0; i < COUNT_OF(text_members); i++) {
        if (text_skip(&member, text_members[i].name)) {
            const size_t start = scratch->size;
            add_unescaped(scratch, member);
            *(struct text *)(base + text_members[i].offset) =
                text_from(buffer_text(scratch), start);
            return;
        }
    }
}

bool engine_decode_entry(struct text message, struct buffer *scratch, struct entry *entry)
{
    struct text member;
    buffer_clear(scratch);
    /* Unescaping only shrinks, so the buffer will not move under the earlier members. */
    if (!buffer_reserve(scratch, message.size + 1) || !text_next(&message, '\t', &member))
        return false;
    size_t kind = 0;
    while (kind < COUNT_OF(kind_names) && !text_is(member, kind_names[kind]))
        kind++;
    if (kind == COUNT_OF(kind_names))
        return false;
    entry->kind = (enum entry_kind)kind;
    while (text_next(&message, '\t', &member))
        decode_member(member, scratch, entry);
    return true;
}

static bool fits_node_id(struct text name)
{
    return !engine_is_number(name) &&
           name.size <= LIMIT_NODE_NAME_BYTES - strlen(ENGINE_NODE_PREFIX) &&
           text_find_byte(name, ' ') == TEXT_NOT_FOUND &&
           text_find_byte(name, '\t') == TEXT_NOT_FOUND && is_storable(name);
}

static bool fits_timestamp(struct text time)
{
    return time.size == ENGINE_TIME_SIZE && engine_starts_with_time(time, ' ');
}

/* Leaves `scratch` as "SOURCE[SOURCE] ": the node_id, then the start of the message. */
static void start_multiplexed(struct buffer *scratch, const char *prefix, struct text name)
{
    buffer_add_string(scratch, prefix);
    buffer_add(scratch, name);
    buffer_add_byte(scratch, '[');
    buffer_add_string(scratch, prefix);
    buffer_add(scratch, name);
    buffer_add(scratch, TEXT("] "));
}

static void finish_row(const struct buffer *scratch, size_t source_size, struct log_row *row)
{
    row->node_id = text_head(buffer_text(scratch), source_size);
    row->message = text_from(buffer_text(scratch), source_size);
}

static void finish_multiplexed(const struct buffer *scratch, size_t source_size, const char *label,
                               struct log_row *row)
{
    finish_row(scratch, source_size, row);
    row->label = text_of(label);
    row->action_name = TEXT("output");
    row->exit_code = row->duration_ms = TEXT("0");
}

static bool is_plain_line(const struct entry *entry)
{
    return entry->kind == ENTRY_LINE && !entry->ok && !entry->actor.size && !entry->label.size &&
           !entry->note.size && entry->text.size <= SOURCE_PIECE_BYTES &&
           fits_node_id(entry->node) && is_storable(entry->text);
}

bool engine_can_join(const struct entry *entry)
{
    return (!entry->time.size || fits_timestamp(entry->time)) && !entry->continues &&
           !entry->ignored && !(entry->node_implied && entry->is_stderr) && is_plain_line(entry);
}

static bool make_line_row(const struct entry *entry, struct buffer *scratch, struct log_row *row)
{
    if (!is_plain_line(entry))
        return false;
    start_multiplexed(scratch, ENGINE_NODE_PREFIX, entry->node);
    buffer_add(scratch, entry->text);
    finish_multiplexed(scratch, strlen(ENGINE_NODE_PREFIX) + entry->node.size,
                       entry->is_stderr ? "stderr" : "stdout", row);
    return true;
}

/* Returns whether the message reads back as the entry, which brackets in a label can spoil. */
static bool add_transition(const struct entry *entry, struct buffer *out)
{
    const size_t start = out->size;
    buffer_add_string(out, entry->ok ? "Transition SUCCESS: " : "Transition FAILED: ");
    buffer_add(out, entry->label);
    if (entry->note.size) {
        buffer_add(out, TEXT(" ["));
        buffer_add(out, entry->note);
        buffer_add_byte(out, ']');
    }
    if (entry->text.size) {
        buffer_add(out, TEXT(" - "));
        buffer_add(out, entry->text);
    }
    const struct text message = text_from(buffer_text(out), start);
    struct entry back;
    return is_storable(message) && engine_parse_transition(message, &back) &&
           text_equal(back.label, entry->label) && text_equal(back.note, entry->note) &&
           text_equal(back.text, entry->text) &&
           text_equal(cause_of_result(back.text, entry->actor).line, back.text);
}

static bool make_transition_row(const struct entry *entry, struct buffer *scratch,
                                struct log_row *row)
{
    /* The engine's row for an SSH failure stands for two entries. */
    if (entry->kind != ENTRY_TRANSITION || entry->is_stderr || !fits_node_id(entry->actor) ||
        !text_equal(engine_node_of(entry->actor), entry->node) ||
        engine_is_ssh_failure(entry->text))
        return false;
    const bool is_group = text_is(entry->actor, ENGINE_GROUP);
    if (is_group)
        buffer_add(scratch, entry->actor);
    else
        start_multiplexed(scratch, "", entry->actor);
    if ((!is_group && !entry->node.size) || !add_transition(entry, scratch))
        return false;
    if (is_group) {
        finish_row(scratch, entry->actor.size, row);
        row->label = entry->label;
        row->level = entry->ok ? TEXT("INFO") : TEXT("WARN");
    } else {
        finish_multiplexed(scratch, entry->actor.size,
                           entry->ok ? "transition-success" : "transition-failed", row);
    }
    return true;
}

void engine_row_of_entry(const struct entry *entry, struct buffer *scratch, struct log_row *row)
{
    const bool has_timestamp = fits_timestamp(entry->time);
    *row = (struct log_row){.place = entry->place, .level = TEXT("INFO")};
    if (has_timestamp)
        row->timestamp = entry->time;

    buffer_clear(scratch);
    if ((has_timestamp || !entry->time.size) && !entry->node_implied && !entry->continues &&
        !entry->ignored &&
        (make_line_row(entry, scratch, row) || make_transition_row(entry, scratch, row)))
        return;

    buffer_clear(scratch);
    if (fits_node_id(entry->node)) {
        buffer_add(scratch, TEXT(ENGINE_NODE_PREFIX));
        buffer_add(scratch, entry->node);
    } else {
        buffer_add(scratch, TEXT("cli"));
    }
    const size_t source_size = scratch->size;
    encode_entry(entry, scratch);
    finish_row(scratch, source_size, row);
    row->label = TEXT(ENGINE_ENTRY_LABEL);
}
