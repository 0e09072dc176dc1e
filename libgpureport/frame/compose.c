/* docker compose logs: "probe-1  | text". A container stands in for a node that it does not name.
 */
#include "frame/frames.h"
#include "frame/label.h"
#include "frame/prefix.h"
#include "frame/tasks.h"

static bool split_container(struct text line, struct text *container, struct text *text)
{
    struct text time;

    if (!prefix_take_container(&line, container))
        return false;
    text_skip(&line, " ");
    if (prefix_take_time(&line, &time))
        text_skip(&line, " ");
    *text = line;
    return true;
}

static enum frame_match recognise(const struct text *lines, size_t count)
{
    enum frame_match match = FRAME_NO;

    for (size_t i = 0; i < count; i++) {
        struct text container, text;
        if (!split_container(lines[i], &container, &text))
            continue;
        if (line_opens_probe(text))
            return FRAME_CERTAIN;
        if (line_is_output(text))
            match = FRAME_LIKELY;
    }
    return match;
}

static int read_line(struct frame_input *input, void *state, const struct source_line *line)
{
    struct tasks *containers = state;
    containers->labels_stand_in = true;
    return tasks_read(input, containers, split_container, line);
}

static int end(struct frame_input *input, void *state)
{
    return tasks_end(input, state);
}

const struct frame compose_frame = {
    .name = "compose",
    .recognise = recognise,
    .state_size = sizeof(struct tasks),
    .line = read_line,
    .end = end,
};
