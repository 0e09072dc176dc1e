#include "frame/engine/joiner.h"

#include "base/limits.h"
#include "base/steps.h"
#include "frame/engine/encoding.h"
#include "frame/engine/message.h"

#define ROW_BYTES (MIB / 16)
#define HELD_BYTES (8 * MIB)

struct joined_row {
    struct log_row row;
    struct buffer message;
    struct steps_writer steps;
};

static struct text label_of(const struct entry *line)
{
    return text_of(line->node_implied ? ENGINE_IMPLIED_LABEL
                   : line->is_stderr  ? "stderr"
                                      : "stdout");
}

static struct joined_row *start_row(struct engine_joiner *joiner, const struct entry *line)
{
    struct arena *arena = &joiner->arena;
    struct joined_row *joined = ARENA_NEW(arena, struct joined_row);
    if (!joined)
        return NULL;
    const char *time = line->time.size ? arena_copy(arena, line->time.data, line->time.size) : NULL;
    const char *node_id = arena_printf(arena, ENGINE_NODE_PREFIX "%.*s", TEXT_ARGS(line->node));
    *joined = (struct joined_row){
        {line->place, text_of(time), text_of(node_id), label_of(line), TEXT("output"), TEXT("INFO"),
         .exit_code = TEXT("0"), .duration_ms = TEXT("0")},
        .message.arena = arena,
        .steps = {.text.arena = arena, .separator = ',', .line = line->place.line}};
    VECTOR_PUSH(arena, &joiner->rows, joined);
    joiner->held_bytes += sizeof *joined;
    return joined;
}

/* The engine's readers and ours take a line with or without its prefix. Few need one. */
static void add_line(struct joined_row *joined, struct text line, bool is_first)
{
    struct text rest = line;
    if (is_first || engine_skip_prefix(&rest, joined->row.node_id))
        buffer_printf(&joined->message, "[%s] ", joined->row.node_id.data);
    buffer_add(&joined->message, line);
}

int engine_joiner_add(struct engine_joiner *joiner, const struct entry *line)
{
    struct map_entry *open = map_add(&joiner->arena, &joiner->open_rows, line->node);
    struct joined_row *joined = open ? open->value : NULL;
    if (joined && joined->message.size < ROW_BYTES &&
        text_equal(joined->row.label, label_of(line)) &&
        text_equal(joined->row.timestamp, line->time)) {
        buffer_add_byte(&joined->message, '\n');
        add_line(joined, line->text, false);
        steps_add(&joined->steps, line->place.line);
    } else if (open && (joined = open->value = start_row(joiner, line))) {
        add_line(joined, line->text, true);
    }
    joiner->held_bytes += line->text.size + 1;
    return joiner->held_bytes < HELD_BYTES ? 0 : engine_joiner_flush(joiner);
}

int engine_joiner_flush(struct engine_joiner *joiner)
{
    int error = 0;
    for (size_t i = 0; i < joiner->rows.count && !error && !joiner->arena.failed; i++) {
        struct joined_row *joined = joiner->rows.items[i];
        if (text_ends(buffer_text(&joined->message), "\n"))
            add_line(joined, TEXT(""), true); /* or else an empty last line would be none */
        joined->row.message = buffer_text(&joined->message);
        joined->row.line_steps = steps_end(&joined->steps);
        error = joiner->take(joiner->user, &joined->row);
    }
    arena_free(&joiner->arena);
    *joiner = (struct engine_joiner){joiner->arena, joiner->take, .user = joiner->user};
    return error;
}
