/* The nodes of one log, and how each one's command ended. */
#include "frame/roster.h"

#include "base/hostlist.h"
#include "base/limits.h"
#include "frame/label.h"
#include "frame/ssh.h"

#define COMMAND_BYTES_MAX 4096 /* each node is sent a copy */

int frame_gap(struct frame_input *input, uint64_t line, const char *message)
{
    return frame_emit(input, &(struct entry){.kind = ENTRY_GAP, .text = text_of(message)}, line);
}

int frame_doubt(struct frame_input *input, struct text node, uint64_t line, const char *reason,
                const char *remedy)
{
    struct entry entry = {
        .kind = ENTRY_DOUBT, .node = node, .text = text_of(reason), .note = text_of(remedy)};
    return frame_emit(input, &entry, line);
}

int frame_refuse(struct frame_input *input, int error, uint64_t line, const char *message)
{
    return context_fail_at(input->context, error, (struct place){input->source, line}, "%s",
                           message);
}

struct member *roster_find(struct roster *roster, struct text name)
{
    if (roster->last && text_same_name(roster->last->name, name))
        return roster->last;
    struct member *member = map_get(&roster->members, name);
    if (member)
        roster->last = member;
    return member;
}

struct member *roster_add(struct frame_input *input, struct roster *roster, struct text name)
{
    struct member *member = roster_find(roster, name);
    if (member)
        return member;
    if (roster->members.entries.count >= LIMIT_NODES) {
        context_fail(input->context, -E2BIG, "%s: names more than the limit of %d nodes",
                     input->source, LIMIT_NODES);
        return NULL;
    }
    member = ARENA_NEW(input->scratch, struct member);
    struct map_entry *entry = member ? map_add(input->scratch, &roster->members, name) : NULL;
    if (!entry) {
        context_out_of_memory(input->context);
        return NULL;
    }
    member->name = entry->key;
    entry->value = member;
    return member;
}

struct member *roster_add_label(struct frame_input *input, struct roster *roster, struct text label,
                                struct text text)
{
    const bool opens_probe = line_opens_probe(text);
    if (label_is_speaker(label) && !opens_probe)
        return NULL;
    struct member *member = roster_add(input, roster, label);
    if (member)
        member->implied = !opens_probe && !label_is_typical(label);
    return member;
}

int roster_add_set(struct frame_input *input, struct roster *roster, struct text set, uint64_t line,
                   member_vector *members)
{
    struct arena arena = {.parent = input->scratch->parent};
    string_vector names = {0};
    const char *fault = hostlist_expand(&arena, set, &names);
    if (fault && !context_status(input->context))
        context_fail_at(input->context, -EBADMSG, (struct place){input->source, line},
                        "cannot read the node set '%.*s': %s", TEXT_ARGS(text_head(set, 80)),
                        fault);
    members->count = 0;
    for (size_t i = 0; i < names.count && !context_status(input->context); i++) {
        struct member *member = roster_add(input, roster, text_of(names.items[i]));
        if (!member)
            break;
        member->implied = false;
        VECTOR_PUSH(input->scratch, members, member);
    }
    arena_free(&arena);
    return context_status(input->context);
}

static int emit(struct frame_input *input, const struct member *member, enum entry_kind kind,
                const char *text, uint64_t line)
{
    struct entry entry = {
        .kind = kind, .node = member->name, .node_implied = member->implied, .text = text_of(text)};
    return frame_emit(input, &entry, line);
}

NOT_INLINE static int note_ssh_failure(struct frame_input *input, struct member *member,
                                       struct text text, uint64_t line)
{
    if (!member->ssh_spoke_last) {
        member->ssh_failure = context_intern(input->context, text_trim(text));
        member->line = line;
    }
    member->ssh_spoke_last = true;
    return context_status(input->context);
}

static int send_burst(struct frame_input *input, struct member *member, const struct burst *burst)
{
    struct entry *entry = &input->line_entry;

    for (size_t i = 0; member->ssh_spoke_last && i < burst->count; i++)
        member->ssh_spoke_last = burst_text(burst, i).size == 0;
    member->printed = true;
    entry->place.source = input->source;
    entry->node = member->name;
    entry->node_implied = member->implied;
    entry->continues = member->mid_line = burst->lines->continues;
    return sink_send_burst(input->sink, entry, burst);
}

int member_print_burst(struct frame_input *input, struct member *member, const struct burst *burst)
{
    const bool is_piece = member->mid_line || burst->lines->continues;
    int error = 0;

    for (size_t first = 0, end; first < burst->count && !error; first = end + 1) {
        end = is_piece ? burst->count : ssh_find_failure(*burst, first);
        if (end > first)
            error = send_burst(input, member,
                               &(struct burst){burst->lines + first, end - first, burst->margin});
        if (end < burst->count && !error)
            error =
                note_ssh_failure(input, member, burst_text(burst, end), burst->lines[end].number);
    }
    return error;
}

int member_print(struct frame_input *input, struct member *member, struct text text,
                 const struct source_line *line)
{
    const struct source_line own = {text, line->number, line->continues};
    return member_print_burst(input, member, &(struct burst){&own, 1, 0});
}

int member_prompt(struct frame_input *input, struct member *member, struct text command,
                  uint64_t line)
{
    struct buffer prompt = {.arena = input->scratch};
    member->prompt_line = line;
    const char *text =
        buffer_format(&prompt, "$ %.*s", TEXT_ARGS(text_head(command, COMMAND_BYTES_MAX)));
    const int error = emit(input, member, ENTRY_LINE, text, line);
    buffer_release(&prompt);
    return error;
}

int member_end_output(struct frame_input *input, const struct member *member, uint64_t line)
{
    return emit(input, member, ENTRY_OUTPUT_END, NULL, line);
}

void member_set_ending(struct frame_input *input, struct member *member, enum ending ending,
                       struct text cause, uint64_t line)
{
    if (ending <= member->ending)
        return;
    member->ending = ending;
    member->cause = context_intern(input->context, text_trim(cause));
    member->line = line;
}

int roster_set_ending(struct frame_input *input, struct roster *roster, struct text set,
                      enum ending ending, struct text cause, uint64_t line)
{
    member_vector members = {0};
    roster_add_set(input, roster, set, line, &members);
    for (size_t i = 0; i < members.count; i++)
        member_set_ending(input, members.items[i], ending, cause, line);
    VECTOR_RELEASE(input->scratch, &members);
    return context_status(input->context);
}

static enum ending final_ending(const struct member *member)
{
    if (member->ending == ENDING_EXIT_255)
        return member->ssh_failure || !member->printed ? ENDING_UNREACHABLE : ENDING_EXIT;
    if (member->ending == ENDING_NONE && member->ssh_spoke_last)
        return ENDING_UNREACHABLE;
    return member->ending;
}

static int report_ending(struct frame_input *input, const struct member *member)
{
    switch (final_ending(member)) {
    case ENDING_EXIT:
        return emit(input, member, ENTRY_EXIT, member->cause, member->line);
    case ENDING_TIMEOUT:
        return emit(input, member, ENTRY_TIMEOUT, member->cause, member->line);
    case ENDING_UNREACHABLE:
        return emit(input, member, ENTRY_UNREACHABLE,
                    member->ssh_failure ? member->ssh_failure : member->cause, member->line);
    default:
        return 0;
    }
}

int roster_end(struct frame_input *input, struct roster *roster)
{
    int error = context_status(input->context);
    for (size_t i = 0; i < roster->members.entries.count && !error; i++) {
        const struct member *member = roster->members.entries.items[i].value;
        if ((input->in_job || input->is_followed) && member->printed)
            error = member_end_output(input, member, 0);
        if (!error)
            error = report_ending(input, member);
    }
    return error;
}
