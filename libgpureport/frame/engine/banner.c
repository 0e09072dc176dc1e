/* Banners echo the step's command, markers and checks included, so none of it may pass as output.
 */
#include "frame/engine/banner.h"

#include "base/map.h"
#include "frame/engine/failure.h"
#include "frame/engine/message.h"

/* A banner cuts each argument at 120 characters; this only bounds the harm of a garbled one. */
#define ARGUMENT_MAX_BYTES 16384

static uint64_t hash_state(struct text state)
{
    return text_hash(state) | 1;
}

static void read_entry(struct banner *banner, struct text entry)
{
    struct text from, to;
    if (text_skip(&entry, "method: "))
        banner->has_other_action |= !text_starts(entry, "execute");
    else if (text_starts(entry, "label: "))
        banner->target_hash = 0;
    else if (text_skip(&entry, ENGINE_STEP_START " [\"") && text_next(&entry, '"', &from) &&
             text_skip(&entry, ", \"") && text_next(&entry, '"', &to) && entry.data)
        banner->target_hash = hash_state(to);
}

static bool is_rule(struct text line, char stroke)
{
    line = text_trim(line);
    return line.size >= 3 && line.data[0] == stroke && line.data[1] == stroke &&
           line.data[line.size - 1] == stroke;
}

bool banner_start(struct banner *banner, struct text previous, struct text line,
                  bool *owns_previous)
{
    if (text_starts(line, ENGINE_STEP_START " [")) {
        *banner = (struct banner){.part = BANNER_YAML};
        *owns_previous = text_starts(previous, "[") && text_ends(previous, "]");
        read_entry(banner, line);
        return true;
    }
    line = text_trim_end(line);
    if (!is_rule(previous, '_') || !((text_starts(line, "/ ") && text_ends(line, " \\")) ||
                                     (text_starts(line, "< ") && text_ends(line, " >"))))
        return false;
    *banner = (struct banner){.part = BANNER_BUBBLE};
    *owns_previous = true;
    return true;
}

bool banner_start_logger(struct banner *banner, struct text line)
{
    struct text message;

    /* The other form, with a blank after the date, is how a node's own programs log too. */
    if (!engine_starts_with_time(line, 'T') || !engine_parse_logger(line, &message))
        return false;
    banner->part = BANNER_TRACE;
    return true;
}

static bool continue_bubble(struct banner *banner, struct text line)
{
    if (line.size && (line.data[0] == '|' || line.data[0] == '\\')) {
        read_entry(banner, text_trim_start(text_from(line, 1)));
        return true;
    }
    banner->part = BANNER_ANIMAL;
    return is_rule(line, '-');
}

/* Any animal may be drawn. An empty line ends it; so does a word, should that line be lost. */
static bool continue_animal(struct banner *banner, struct text line)
{
    if (!text_trim_end(line).size) {
        banner->part = BANNER_NONE;
        return true;
    }
    size_t run = 0;
    for (size_t i = 0; line.data[0] != ' ' && i < line.size && run < 3; i++)
        run = is_letter(line.data[i]) || is_digit(line.data[i]) ? run + 1 : 0;
    return run < 3;
}

static bool continue_yaml(struct banner *banner, struct text line)
{
    static const char *const keys[] = {
        "actions:", "- actor:",   "actor:",     "method:",    "label:",
        "note:",    "arguments:", "execution:", "poolIndex:", "..."};
    const struct text entry = text_trim(line);
    if (!text_starts(line, "  "))
        return false;
    read_entry(banner, entry);
    if (text_starts(entry, "arguments: [") && !text_ends(entry, "\"]") && text_has(entry, "\"")) {
        banner->part = BANNER_ARGUMENT;
        banner->argument_bytes = 0;
    }
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (text_starts(entry, keys[i]))
            return true;
    return false;
}

static bool continue_argument(struct banner *banner, struct text line)
{
    if (line.size > ARGUMENT_MAX_BYTES - banner->argument_bytes || text_starts(line, "Transition "))
        return false;
    banner->argument_bytes += (uint32_t)line.size;
    if (text_ends(text_trim_end(line), "\"]"))
        banner->part = BANNER_YAML;
    return true;
}

static bool is_trace(struct text line)
{
    const struct text word = text_head(line, text_find_byte(line, ':'));
    return text_starts(line, "\tat ") || text_starts(line, "\t... ") ||
           text_starts(line, "Caused by: ") ||
           (text_has(word, ".") && !text_has(word, " ") &&
            (text_ends(word, "Exception") || text_ends(word, "Error")));
}

static bool continue_part(struct banner *banner, struct text line)
{
    switch (banner->part) {
    case BANNER_BUBBLE:
        return continue_bubble(banner, line);
    case BANNER_ANIMAL:
        return continue_animal(banner, line);
    case BANNER_YAML:
        return continue_yaml(banner, line);
    case BANNER_ARGUMENT:
        return continue_argument(banner, line);
    case BANNER_TRACE:
        return is_trace(line);
    case BANNER_NONE:
        break;
    }
    return false;
}

bool banner_continue(struct banner *banner, struct text line)
{
    if (continue_part(banner, line))
        return true;
    banner->part = BANNER_NONE;
    return false;
}

/* The first state may be a pattern, so only the second is compared. */
bool banner_allows_label(const struct banner *banner, struct text label)
{
    struct text from, arrow, to;
    return !banner->target_hash || !text_next_word(&label, &from) ||
           !text_next_word(&label, &arrow) || !text_is(arrow, "->") ||
           !text_next_word(&label, &to) || label.size || hash_state(to) == banner->target_hash;
}
