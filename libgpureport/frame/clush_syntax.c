/* The lines that clush, pdsh, clubak and dshbak print themselves, and how to recognise a log. */
#include "frame/clush_syntax.h"

#include "frame/label.h"

static const struct {
    const char *words;
    enum ending ending;
} endings[] = {
    {"command timeout", ENDING_TIMEOUT},
    {"exited with exit code 255", ENDING_EXIT_255},
    {"exited with exit code ", ENDING_EXIT},
    {"killed by signal ", ENDING_EXIT},
    /* pdsh's rsh and mrsh modules connect by themselves. */
    {"connect: ", ENDING_UNREACHABLE},
    {"connect failed", ENDING_UNREACHABLE},
    {"connect timeout", ENDING_UNREACHABLE},
    {"rcmd: ", ENDING_UNREACHABLE},
    {"mcmd: ", ENDING_UNREACHABLE},
    {"protocol failure", ENDING_UNREACHABLE},
};

bool clush_is_tool(struct text label)
{
    return text_is(label, "clush") || text_starts(label, "pdsh@");
}

bool clush_parse_header(struct text line, struct text *set)
{
    struct text count;
    *set = text_trim_end(line);
    if (text_split(*set, " (", set, &count) &&
        !(text_chop(&count, ")") && count.size && is_digit(count.data[0])))
        return false;
    /* "@compute" is a group, which only the cluster can expand: the frame says so. */
    return label_is_set(text_from(*set, text_starts(*set, "@")));
}

bool clush_parse_status(struct text text, struct clush_status *status)
{
    struct text nodes;

    if (text_skip(&text, "gethostbyname(\"") && text_split(text, "\")", &status->set, &nodes)) {
        *status = (struct clush_status){status->set, TEXT("its name does not resolve"),
                                        ENDING_UNREACHABLE};
        return label_is_name(status->set);
    }
    if (!text_split(text, ": ", &nodes, &status->message) ||
        !clush_parse_header(nodes, &status->set))
        return false;
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        if (text_has(status->message, endings[i].words)) {
            status->ending = endings[i].ending;
            return true;
        }
    }
    /* The tools name a node only when it has gone wrong, or to list it after an interrupt. */
    status->ending = ENDING_EXIT;
    return label_is_typical(status->set) && !text_starts(status->message, "command in progress") &&
           !text_starts(status->message, "connecting");
}

bool clush_is_rule(struct text line)
{
    line = text_trim_end(line);
    return text_is(line, "---------------") || text_is(line, "----------------");
}

bool clush_is_diff_header(struct text line)
{
    struct text set;
    return text_skip(&line, "+++ ") && clush_parse_header(line, &set) && !text_has(set, "/");
}

/* What a run of lines holds for and against these shapes. */
struct evidence {
    size_t headers;
    struct label_tally labels;
    bool certain;
};

static void weigh_label(struct evidence *evidence, struct text label, struct text text)
{
    struct clush_status status;
    if (clush_is_tool(label))
        evidence->certain |= clush_parse_status(text, &status);
    else if (label_is_set(label))
        label_tally_add(&evidence->labels, label, text);
}

static void weigh_header(struct evidence *evidence, const struct text *lines, size_t count)
{
    struct text set;
    if (count < 3)
        return;
    if (text_starts(lines[0], "--- ") && clush_is_diff_header(lines[1]))
        evidence->certain |= text_starts(lines[2], "@@ ") &&
                             clush_parse_header(text_from(lines[1], 4), &set) &&
                             label_is_typical(set);
    if (!clush_is_rule(lines[0]) || !clush_is_rule(lines[2]) || !clush_parse_header(lines[1], &set))
        return;
    evidence->headers++;
    evidence->certain |= label_is_typical(set) || (count > 3 && line_opens_probe(lines[3]));
}

enum frame_match clush_recognise(const struct text *lines, size_t count)
{
    struct evidence evidence = {0};
    for (size_t i = 0; i < count && !evidence.certain; i++) {
        struct text label, text;
        label_tally_line(&evidence.labels, lines[i]);
        if (label_split(lines[i], &label, &text))
            weigh_label(&evidence, label, text);
        else
            label_tally_bare(&evidence.labels, lines[i]);
        weigh_header(&evidence, lines + i, count - i);
        /* Probes that start together have lost their labels to -N: claim the log, to refuse it. */
        evidence.certain |= i && line_opens_probe(lines[i]) && text_equal(lines[i - 1], lines[i]);
    }
    if (evidence.certain)
        return FRAME_CERTAIN;
    const enum frame_match by_labels = label_tally_match(&evidence.labels);
    const enum frame_match by_headers = evidence.headers > 1 ? FRAME_LIKELY
                                        : evidence.headers   ? FRAME_MAYBE
                                                             : FRAME_NO;
    return by_labels > by_headers ? by_labels : by_headers;
}
