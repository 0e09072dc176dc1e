/* The table of frames, and which shape some lines are in. */
#include "frame/frames.h"

#include "base/options.h"

/* Of equal matches the first wins, so a shape comes before those that it can hold. */
static const struct frame *const frames[] = {
    // clang-format off
    &github_frame, &gitlab_frame, &kubectl_frame,
    &engine_csv_frame, &engine_store_frame, &engine_search_frame, &engine_console_frame,
    &ansible_json_frame, &ansible_tree_frame, &ansible_frame,
    &journal_frame, &salt_frame, &srun_frame,
    &clush_frame, &pdsh_frame, &dshbak_frame, &clubak_frame, &parallel_frame,
    &compose_frame, &headings_frame, &plain_frame,
    // clang-format on
};

const struct frame *frame_named(struct context *context, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(frames); i++)
        if (string_equal(frames[i]->name, name))
            return frames[i];
    struct buffer names = {.arena = &context->arena};
    for (size_t i = 0; i < COUNT_OF(frames); i++)
        buffer_printf(&names, "%s%s", names.size ? ", " : "", frames[i]->name);
    context_fail(context, -EINVAL, "unknown input format '%s'; use one of %s", name ? name : "",
                 buffer_string(&names));
    return NULL;
}

bool frame_is_one_nodes(const struct frame_input *input)
{
    return input->node_is_named || option_text(input->context, "node");
}

bool frame_is_job(const struct frame *frame)
{
    return frame == &github_frame || frame == &gitlab_frame;
}

void frames_recognise(const struct frame_input *input, const struct text *lines, size_t count,
                      struct recognition *best)
{
    for (size_t i = 0; i < COUNT_OF(frames) && best->match != FRAME_CERTAIN; i++) {
        if (!frames[i]->recognise || (input->in_job && frame_is_job(frames[i])))
            continue;
        const enum frame_match match = frames[i]->recognise(lines, count);
        if (frames[i] == &headings_frame && match == FRAME_MAYBE && frame_is_one_nodes(input))
            continue;
        /* A file named after its node needs more than a hint to be anything but that node's. */
        if (match > best->match && (match > FRAME_MAYBE || !input->node_is_named))
            *best = (struct recognition){frames[i], match};
    }
}
