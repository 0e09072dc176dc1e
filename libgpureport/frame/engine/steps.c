/* Holds each node's lines until its step ends, then sends one copy of each command's output. */
#include "frame/engine/steps.h"

#include <stdio.h>

#include "frame/engine/banner.h"
#include "frame/engine/copies.h"
#include "frame/engine/failure.h"
#include "frame/engine/message.h"
#include "frame/label.h"
#include "frame/roster.h"

#define CAUSE_MAX_CHARACTERS 503 /* 500, then "..." */

struct actor {
    struct text source, node;
    struct step *held; /* NULL while it has printed nothing in this step */
    struct banner banner;
    enum copy_habit habit;
    bool is_group;
    bool printed_ssh; /* its last step's output speaks of an SSH failure */
    bool in_step;     /* a banner came, and no transition yet */
    /* What may still follow of the cut copy in a failed transition. */
    uint32_t cause_characters, cause_lines;
    struct doubt *doubt;
};

/* The half of a run of equal lines that was held back, until a later step shows the habit. */
struct doubt {
    struct entry line;
    size_t count;
};

struct engine_steps {
    struct frame_input *input;
    struct map actors;
    struct step_pool pool;
    struct copy_finder finder;
    bool has_two_copies; /* some node has shown that */
    bool ends_steps;     /* some node has a transition, so a step without one is unfinished */

    struct actor *last;
    bool holds_last_line;
    size_t turn_start;
    bool was_in_step;

    /* A logger's word of a failure quotes the command's output, so it can span lines. */
    struct buffer failure, failure_source;
    uint64_t failure_line;
};

static size_t held_count(const struct actor *actor)
{
    return actor->held ? actor->held->lines.count : 0;
}

static struct entry line_entry(const struct engine_steps *steps, const struct actor *actor,
                               size_t index)
{
    const struct step *held = actor->held;
    return (struct entry){.kind = ENTRY_LINE,
                          .place = {steps->input->source, held->lines.items[index].number},
                          .node = actor->node,
                          .text = step_text(held, index),
                          .time = {held->time, held->time_size}};
}

static int send_command(struct engine_steps *steps, const struct actor *actor,
                        struct command command, bool ends)
{
    const struct sink *sink = steps->input->sink;
    /* The group is no node, but a check that a step prints there must not be lost. */
    const bool checks_only = actor->is_group;
    struct entry entry = line_entry(steps, actor, command.end - 1);
    const struct place last = entry.place;
    int error =
        step_send_lines(actor->held, command.first, command.stderr_at, checks_only, sink, &entry);
    entry.is_stderr = true;
    if (!error)
        error =
            step_send_lines(actor->held, command.stderr_at, command.end, checks_only, sink, &entry);
    return error || !ends || checks_only ? error : engine_send_output_end(sink, actor->node, last);
}

static int resolve_doubt(struct engine_steps *steps, struct actor *actor, bool had_one_copy)
{
    const struct sink *sink = steps->input->sink;
    struct doubt *doubt = actor->doubt;
    if (!doubt)
        return 0;
    int error = 0;
    for (size_t i = 0; had_one_copy && !error && i < doubt->count; i++) {
        struct entry line = doubt->line;
        error = engine_send_line(sink, &line);
    }
    if (!error)
        error = engine_send_output_end(sink, actor->node, doubt->line.place);
    arena_release(steps->input->scratch, doubt);
    actor->doubt = NULL;
    return error;
}

static void raise_doubt(struct engine_steps *steps, struct actor *actor)
{
    struct entry line = line_entry(steps, actor, 0);
    actor->doubt = arena_resize(steps->input->scratch, NULL, sizeof *actor->doubt + line.text.size);
    if (!actor->doubt)
        return;
    line.text.data = memcpy(actor->doubt + 1, line.text.data, line.text.size);
    line.time = (struct text){0};
    *actor->doubt = (struct doubt){line, held_count(actor) / 2};
}

static int send_step(struct engine_steps *steps, struct actor *actor, bool is_cut_off)
{
    struct copy_finder *finder = &steps->finder;
    finder->commands.count = 0;
    if (!held_count(actor))
        return 0;
    engine_find_copies(
        finder, actor->held,
        (struct copy_hints){actor->habit, actor->banner.has_other_action, is_cut_off});
    /* A print's lines come once in any log, so one copy never outweighs two. */
    if (finder->shown != HABIT_UNKNOWN && actor->habit != HABIT_TWO_COPIES)
        actor->habit = finder->shown;
    steps->has_two_copies |= actor->habit == HABIT_TWO_COPIES;
    int error = resolve_doubt(steps, actor, actor->habit == HABIT_ONE_COPY);
    if (finder->is_doubtful && !actor->is_group)
        raise_doubt(steps, actor);

    const struct command *commands = finder->commands.items;
    for (size_t i = 0; !error && i < finder->commands.count; i++) {
        const bool stderr_follows =
            i + 1 < finder->commands.count && commands[i + 1].first == commands[i + 1].stderr_at;
        error = send_command(steps, actor, commands[i], !stderr_follows && !actor->doubt);
    }
    return error ? error : context_status(steps->input->context);
}

static void recycle_step(struct engine_steps *steps, struct actor *actor)
{
    if (!actor->held)
        return;
    step_give_back(&steps->pool, actor->held);
    actor->held = NULL;
    steps->turn_start = 0;
}

static int end_step(struct engine_steps *steps, struct actor *actor, bool is_cut_off)
{
    const int error = send_step(steps, actor, is_cut_off);
    recycle_step(steps, actor);
    return error;
}

static size_t count_characters(struct text text)
{
    size_t count = 0;
    for (size_t i = 0; i < text.size; i++)
        count += ((unsigned char)text.data[i] & 0xC0) != 0x80;
    return count;
}

/* Counts a line against the cut copy. Returns whether it still fits there. */
NOT_INLINE static bool take_cause_line(struct actor *actor, struct text line)
{
    const size_t size = count_characters(line);
    const bool fits = size <= actor->cause_characters;
    const bool is_last = !fits || size == actor->cause_characters;
    actor->cause_lines -= text_trim_end(line).size > 0;
    actor->cause_characters =
        is_last || !actor->cause_lines ? 0 : actor->cause_characters - (uint32_t)size - 1;
    return fits;
}

/* The number of lines from the cause to the end of the output just sent; 0 if it is not there. */
static size_t find_cause(const struct engine_steps *steps, const struct actor *actor,
                         struct text cause)
{
    text_chop(&cause, "...");
    size_t lines = 0;
    size_t found = 0;
    for (size_t i = steps->finder.commands.count; cause.size && !found && i--;) {
        const struct command *command = &steps->finder.commands.items[i];
        for (size_t at = command->end; at-- > command->first;) {
            lines++;
            if (text_equal(text_head(text_trim(step_text(actor->held, at)), cause.size), cause))
                found = lines;
        }
    }
    return found;
}

/* The line of the output's last `count` that says what went wrong. */
static struct text pick_cause(const struct engine_steps *steps, const struct actor *actor,
                              size_t count)
{
    const struct command *commands = steps->finder.commands.items;
    struct cause cause = {0};
    size_t skip = 0;

    for (size_t i = 0; i < steps->finder.commands.count; i++)
        skip += commands[i].end - commands[i].first;
    skip -= count;
    for (size_t i = 0, seen = 0; i < steps->finder.commands.count; i++) {
        for (size_t at = commands[i].first; at < commands[i].end; at++) {
            cause.in_stderr = at >= commands[i].stderr_at;
            if (seen++ >= skip)
                cause_consider(&cause, step_text(actor->held, at));
        }
    }
    return cause.line;
}

static int end_with_transition(struct engine_steps *steps, struct actor *actor,
                               const struct console_line *line, struct entry *entry)
{
    int error = send_step(steps, actor, false);
    if (error)
        return error;
    const size_t lines = find_cause(steps, actor, entry->text);
    if (entry->text.size && (lines || !engine_is_ssh_failure(entry->text))) {
        /* With one copy, stderr is mixed in and has no mark, so the count is only a lower bound. */
        const bool is_exact = lines && lines < UINT32_MAX && actor->habit != HABIT_ONE_COPY &&
                              !steps->finder.is_doubtful;
        actor->cause_lines = is_exact ? (uint32_t)lines : UINT32_MAX;
        actor->cause_characters = CAUSE_MAX_CHARACTERS;
        take_cause_line(actor, entry->text);
    }
    actor->printed_ssh = lines && engine_is_ssh_failure(entry->text);
    if (lines)
        entry->text = pick_cause(steps, actor, lines);
    actor->in_step = false;
    actor->banner = (struct banner){0};

    entry->place = (struct place){steps->input->source, line->number};
    entry->actor = actor->source;
    entry->node = engine_node_of(actor->source);
    entry->time = line->time;
    steps->ends_steps |= entry->node.size > 0;
    error = engine_send_transition(steps->input->sink, entry, lines > 0);
    recycle_step(steps, actor);
    return error;
}

static int fail_too_long(const struct engine_steps *steps, uint64_t number)
{
    return context_fail_at(steps->input->context, -E2BIG,
                           (struct place){steps->input->source, number},
                           "one step's output is past the limit of %zu MiB for a console log; read "
                           "the log table or its export instead",
                           STEP_MAX_BYTES / MIB);
}

static inline int hold_line(struct engine_steps *steps, struct actor *actor,
                            const struct console_line *line)
{
    if (!actor->held && !(actor->held = step_take(&steps->pool, line->time)))
        return context_out_of_memory(steps->input->context);
    if (!step_has_room(actor->held, line->text.size))
        return fail_too_long(steps, line->number);
    step_add_line(actor->held, line->text, line->number);
    steps->holds_last_line = true;
    return context_status(steps->input->context);
}

/* Only the first line of a banner is certain, so its top edge has been held as output by then. */
NOT_INLINE static bool starts_banner(struct engine_steps *steps, struct actor *actor,
                                     struct text line, int *error)
{
    const size_t count = held_count(actor);
    struct banner banner;
    bool owns_previous;
    if (!banner_start(&banner, count ? step_text(actor->held, count - 1) : (struct text){0}, line,
                      &owns_previous))
        return false;
    if (owns_previous)
        step_truncate(actor->held, count - 1);
    *error = end_step(steps, actor, false);
    actor->banner = banner;
    actor->in_step = true;
    actor->cause_characters = 0;
    return true;
}

NOT_INLINE static bool ends_step(struct engine_steps *steps, struct actor *actor,
                                 const struct console_line *line, int *error)
{
    const bool is_in_known_cause = actor->cause_characters && actor->cause_lines < UINT32_MAX / 2;
    if (!text_starts(line->text, "Transition ") || is_in_known_cause)
        return false;
    struct entry entry = {0};
    if (!engine_parse_transition(line->text, &entry) ||
        !banner_allows_label(&actor->banner, entry.label))
        return false;
    actor->cause_characters = 0;
    *error = end_with_transition(steps, actor, line, &entry);
    return true;
}

static bool may_start_banner(struct text line)
{
    return line.size > 2 && line.data[1] == ' ' &&
           (line.data[0] == '/' || line.data[0] == '<' || line.data[0] == '-');
}

static int read_line(struct engine_steps *steps, struct actor *actor,
                     const struct console_line *line)
{
    const struct text text = line->text;
    int error = 0;
    if ((actor->banner.part != BANNER_NONE && banner_continue(&actor->banner, text)) ||
        (may_start_banner(text) && starts_banner(steps, actor, text, &error)) ||
        (text_starts(text, "T") && ends_step(steps, actor, line, &error)) ||
        (text_starts(text, "20") && banner_start_logger(&actor->banner, text)) ||
        (actor->cause_characters && !text_starts(text, " ___") && take_cause_line(actor, text)))
        return error;
    return text_trim_end(text).size ? hold_line(steps, actor, line) : 0;
}

static struct actor *find_actor(struct engine_steps *steps, struct text source)
{
    struct map_entry *entry = map_add(steps->input->scratch, &steps->actors, source);
    if (entry && !entry->value && (entry->value = ARENA_NEW(steps->input->scratch, struct actor))) {
        struct actor *actor = entry->value;
        actor->source = entry->key;
        actor->is_group = text_is(source, ENGINE_GROUP);
        actor->node = actor->is_group ? actor->source : engine_node_of(actor->source);
    }
    return entry ? entry->value : NULL;
}

/* Leaves `last` NULL for a source that takes no steps, and when memory runs out. */
NOT_INLINE static void start_turn(struct engine_steps *steps, struct text source)
{
    const bool is_node =
        source.size > strlen(ENGINE_NODE_PREFIX) && text_starts(source, ENGINE_NODE_PREFIX);
    steps->last = is_node || text_is(source, ENGINE_GROUP) ? find_actor(steps, source) : NULL;
    if (steps->last) {
        steps->turn_start = held_count(steps->last);
        steps->was_in_step = steps->last->in_step;
    }
}

static bool printed_ssh_failure(const void *user, struct text node)
{
    const struct engine_steps *steps = user;
    char source[sizeof ENGINE_NODE_PREFIX + LIMIT_NODE_NAME_BYTES];
    (void)snprintf(source, sizeof source, ENGINE_NODE_PREFIX "%.*s", TEXT_ARGS(node));
    const struct actor *actor = map_get(&steps->actors, text_of(source));

    for (size_t i = 0; actor && i < held_count(actor); i++)
        if (engine_is_ssh_failure(step_text(actor->held, i)))
            return true;
    return actor && actor->printed_ssh;
}

static int send_failures(const struct engine_steps *steps, uint64_t line, struct text message)
{
    const struct failure_reader reader = {steps->input->sink, printed_ssh_failure, steps};
    return engine_send_failures(&reader, (struct place){steps->input->source, line},
                                (struct text){0}, message);
}

static int end_failure(struct engine_steps *steps)
{
    const struct text message = buffer_text(&steps->failure);
    buffer_clear(&steps->failure);
    return send_failures(steps, steps->failure_line, message);
}

int engine_steps_send_failures(struct engine_steps *steps, uint64_t line, struct text message)
{
    const int error = end_failure(steps);
    return error ? error : send_failures(steps, line, message);
}

NOT_INLINE static bool belongs_to_failure(struct engine_steps *steps,
                                          const struct console_line *line)
{
    struct text message;
    const bool is_logger =
        engine_starts_with_time(line->text, 'T') && engine_parse_logger(line->text, &message);

    if (steps->failure.size && !is_logger && !text_starts(line->text, " ___") &&
        !text_starts(line->text, ENGINE_STEP_START) &&
        text_equal(line->source, buffer_text(&steps->failure_source))) {
        if (steps->failure.size < MIB)
            buffer_printf(&steps->failure, "\n%.*s", TEXT_ARGS(line->text));
        return true;
    }
    if (end_failure(steps) || !is_logger || !engine_is_internal(line->source) ||
        !engine_is_failure(message))
        return false;
    buffer_add(&steps->failure, message);
    buffer_format(&steps->failure_source, "%.*s", TEXT_ARGS(line->source));
    steps->failure_line = line->number;
    return true;
}

int engine_steps_add(struct engine_steps *steps, struct text source, struct text time,
                     const struct burst *burst)
{
    struct console_line line = {.source = source, .time = time};
    bool is_last_source = steps->last && text_same_name(source, steps->last->source);
    int error = 0;

    for (size_t i = 0; i < burst->count && !error; i++) {
        line.text = burst_text(burst, i);
        line.number = burst->lines[i].number;
        steps->holds_last_line = false;
        if ((steps->failure.size || text_starts(line.text, "20")) &&
            belongs_to_failure(steps, &line))
            continue;
        if (!is_last_source)
            start_turn(steps, source);
        is_last_source = true;
        error = steps->last ? read_line(steps, steps->last, &line) : 0;
    }
    return context_status(steps->input->context);
}

int engine_steps_extend(struct engine_steps *steps, struct text piece)
{
    if (!steps->holds_last_line)
        return 0;
    struct step *step = steps->last->held;
    if (!step_has_room(step, piece.size))
        return fail_too_long(steps, step->lines.items[step->lines.count - 1].number);
    step_extend_last_line(step, piece);
    return context_status(steps->input->context);
}

void engine_steps_end_turn(struct engine_steps *steps)
{
    steps->last = NULL;
    steps->holds_last_line = false;
}

void engine_steps_drop_turn(struct engine_steps *steps)
{
    if (steps->last && steps->last->held)
        step_truncate(steps->last->held, steps->turn_start);
    if (steps->last)
        steps->last->in_step &= steps->was_in_step;
    engine_steps_end_turn(steps);
}

/* One engine logs all its nodes alike. Where none has shown how, its default is only a guess. */
static int guess_habit(struct engine_steps *steps, struct actor *actor)
{
    const struct entry *line = actor->doubt ? &actor->doubt->line : NULL;

    if (line && !steps->has_two_copies && line_is_output(line->text) &&
        !text_starts(line->text, "%") && !text_has(line->text, ":") &&
        frame_doubt(steps->input, actor->node, line->place.line,
                    "its equal rows were counted as two copies of one list, and may be one",
                    "Read the log table or its export, or print 'GPU INFO:' before the query."))
        return context_status(steps->input->context);
    return resolve_doubt(steps, actor, false);
}

int engine_steps_end(struct engine_steps *steps)
{
    const struct frame_input *input = steps->input;
    struct text first = {0};
    size_t unfinished = 0;
    int error = end_failure(steps);
    for (size_t i = 0; !error && i < steps->actors.entries.count; i++) {
        struct actor *actor = steps->actors.entries.items[i].value;
        error = end_step(steps, actor, true);
        if (steps->ends_steps && actor->in_step && !actor->is_group &&
            (!unfinished++ || text_compare_natural(actor->node, first) < 0))
            first = actor->node;
    }
    for (size_t i = 0; !error && i < steps->actors.entries.count; i++)
        error = guess_habit(steps, steps->actors.entries.items[i].value);
    return error ? error
                 : engine_send_unfinished(input->context, input->sink, input->source, first,
                                          unfinished);
}

bool engine_steps_any_ended(const struct engine_steps *steps)
{
    return steps->ends_steps;
}

struct engine_steps *engine_steps_new(struct frame_input *input)
{
    struct engine_steps *steps = ARENA_NEW(input->scratch, struct engine_steps);
    if (steps)
        *steps = (struct engine_steps){.input = input,
                                       .pool.arena = input->scratch,
                                       .finder.arena = input->scratch,
                                       .failure.arena = input->scratch,
                                       .failure_source.arena = input->scratch};
    return steps;
}
