/* salt's cmd.run: "MINION:", then what it printed, indented by four blanks. */
#include "frame/frames.h"
#include "frame/label.h"
#include "frame/roster.h"

#define INDENT "    "
#define NO_RETURN "Minion did not return"

struct salt {
    struct roster roster;
    struct member *minion; /* whose output this is, if anyone's */
    bool mid_line, any_missing;
    uint64_t failure_line;
};

static bool parse_heading(struct text line, struct text *minion)
{
    *minion = text_trim_end(line);
    return text_chop(minion, ":") && label_is_name(*minion);
}

static enum frame_match recognise(const struct text *lines, size_t count)
{
    size_t typical = 0, others = 0;
    struct text minion = {0}; /* whose lines these would be */
    bool has_output = false;
    for (size_t i = 0; i < count; i++) {
        struct text name, line = lines[i], body = i + 1 < count ? lines[i + 1] : TEXT("");
        if (text_skip(&line, INDENT)) {
            has_output = has_output || (minion.size && label_precedes_output(minion, line));
        } else if (parse_heading(line, &name) && text_skip(&body, INDENT)) {
            minion = name;
            if (line_opens_probe(body) || text_starts(body, NO_RETURN))
                return FRAME_CERTAIN;
            *(label_is_typical(minion) ? &typical : &others) += 1;
        } else if (label_is_expected_on(line) && !is_blank(line.data[0])) {
            minion.size = 0;
            has_output = false;
            others++;
        }
    }
    return typical > others ? FRAME_LIKELY : has_output ? FRAME_MAYBE : FRAME_NO;
}

static int read_body(struct frame_input *input, struct salt *salt, struct text text,
                     const struct source_line *line)
{
    if (!text_starts(text, NO_RETURN))
        return member_print(input, salt->minion, text, line);
    member_set_ending(input, salt->minion, ENDING_UNREACHABLE, text, line->number);
    salt->any_missing = true;
    salt->minion = NULL; /* salt's advice follows */
    return context_status(input->context);
}

static int read_line(struct frame_input *input, void *state, const struct source_line *line)
{
    struct salt *salt = state;
    struct text name, text = line->text;
    const bool mid_line = salt->mid_line;
    if (!mid_line && !(salt->minion && text_starts(text, INDENT)) && !parse_heading(text, &name) &&
        frame_yields(input, line, BETWEEN_OUTPUTS))
        return 0;
    salt->mid_line = line->continues;
    if (mid_line || text_skip(&text, INDENT) || text_trim(text).size == 0)
        return salt->minion ? read_body(input, salt, text, line) : 0;

    if (text_starts(text, "ERROR: Minions returned with non-zero exit code"))
        salt->failure_line = line->number;
    const int error = salt->minion ? member_end_output(input, salt->minion, line->number) : 0;
    salt->minion = parse_heading(text, &name) ? roster_add(input, &salt->roster, name) : NULL;
    return error ? error : context_status(input->context);
}

static int end(struct frame_input *input, void *state)
{
    struct salt *salt = state;
    const int error = roster_end(input, &salt->roster);
    if (error || !salt->failure_line || salt->any_missing)
        return error;
    return frame_gap(input, salt->failure_line,
                     "salt says that the command failed, but not on which minion; "
                     "rerun it as 'COMMAND || echo \"%[FAIL] exit $?\"'");
}

const struct frame salt_frame = {
    .name = "salt",
    .recognise = recognise,
    .state_size = sizeof(struct salt),
    .line = read_line,
    .end = end,
};
