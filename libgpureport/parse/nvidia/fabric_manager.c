/* NVIDIA's fabric manager: its log, what systemd logs of it, and `systemctl status`. */
#include "base/timestamp.h"
#include "parse/parsers.h"

#define UNIT "nvidia-fabricmanager.service"
#define MESSAGE_BYTES_MAX 400

enum message { ACTIVE, INACTIVE, FAILED, NO_SWITCH, NO_UNIT, STATUS, FATAL, NONFATAL, ORDINARY };

static const char *const states[] = {[ACTIVE] = "active",
                                     [INACTIVE] = "inactive",
                                     [FAILED] = "failed",
                                     [NO_SWITCH] = "found no NVSwitch",
                                     [NO_UNIT] = "not installed"};

#define MEANS(expression, message) .pattern = (expression), .meaning = {message}
#define SERVICE " (?:" UNIT " - )?NVIDIA fabric manager"
/* The groups are the time, the message, its code and the switch as the kernel spells it. */
#define SWITCH_ERROR(kind)                                                                         \
    "(?:\\[(\\w{3} \\d\\d \\d{4} [\\d:]{8})].*)?(detected NVSwitch " kind " error (\\d{1,9})"      \
    "(?:.* bus id (?:0000)?([[:xdigit:]]{4}:[[:xdigit:]:]{5}))?.*)"

static const struct opener messages[] = {
    HOLDS("fabric manager", "Started NVIDIA fabric manager service.",
          MEANS("Started" SERVICE, ACTIVE)),
    HOLDS("fabric manager", "Stopped NVIDIA fabric manager service.",
          MEANS("Stopped" SERVICE, INACTIVE)),
    HOLDS("fabric manager", "Failed to start NVIDIA fabric manager service.",
          MEANS("Failed to start" SERVICE, FAILED)),
    HOLDS("fabric manager",
          "fabric manager NVIDIA GPU driver interface version 1 don't match with driver",
          MEANS("n't match with driver|aborting fabric manager", FAILED)),
    HOLDS("fabricmanager.s", UNIT ": Failed with result 'exit-code'.",
          MEANS(UNIT "(?:: Failed with result| failed)", FAILED)),
    HOLDS("fabricmanager.s", "Unit " UNIT " could not be found.",
          MEANS(UNIT " could not be found", NO_UNIT)),
    HOLDS("fabricmanager.s", "* " UNIT " - NVIDIA fabric manager service",
          MEANS("^(?:[^ ]{1,3} )?" UNIT "(?: - |$)", STATUS)),
    HOLDS("NVSwitch", "request to query NVSwitch device information failed [NV_WARN_NOTHING_TO_DO]",
          MEANS("NV_WARN_NOTHING_TO_DO", NO_SWITCH)),
    HOLDS("NVSwitch",
          "Successfully configured all the available NVSwitches to route GPU NVLink traffic.",
          MEANS("Successfully configured all the available", ACTIVE)),
    HOLDS("NVSwitch", "detected NVSwitch fatal error 20034 on fid 0",
          MEANS(SWITCH_ERROR("fatal"), FATAL)),
    HOLDS("NVSwitch", "detected NVSwitch non-fatal error 12028 on fid 0",
          MEANS(SWITCH_ERROR("non-fatal"), NONFATAL)),
    HOLDS("[INFO] [tid ", "[Mar 09 2026 08:00:11] [INFO] [tid 2210] Fabric Mode = 0",
          .meaning = {ORDINARY}),
    {0},
};

/* A status is of the present, and outweighs the lines of the log that it quotes. */
struct status {
    unsigned lines_to_wait; /* for its "Active:" */
    bool is_read;
};

static void state(struct parse *parse, struct node *node, const char *text)
{
    const char *known = observed_text(&node->observed, ATTR_FABRIC_MANAGER);

    /* With no switch to manage it exits, which systemd then calls a failure. */
    if (!(string_equal(known, states[NO_SWITCH]) && string_equal(text, states[FAILED])))
        observe(&parse->context->arena, &node->observed,
                (struct observation){.text = parse_intern(parse, text_of(text)),
                                     parse->origin,
                                     ATTR_FABRIC_MANAGER});
}

/* The kernel logs the same error as an SXid. */
static void add_switch_error(struct parse *parse, struct node *node, const struct match *match)
{
    const bool is_fatal = match->opener->meaning[0] == FATAL;
    struct buffer text = {.arena = &parse->context->arena};
    int64_t code = 0;

    number_parse_int(match->groups[3], &code);
    buffer_add(&text, text_head(match->groups[2], MESSAGE_BYTES_MAX));
    struct event event = {.kind = EVENT_SXID,
                          .code = (int32_t)code,
                          .diagnosis = is_fatal ? (struct diagnosis)SXID_IS_FATAL
                                                : (struct diagnosis)SXID_IS_NONFATAL,
                          .device_id = parse_intern(parse, match->groups[4]),
                          .text = buffer_string(&text),
                          .stamp.time_s = timestamp_seconds(match->groups[1]),
                          .origin = parse->origin,
                          .inferred = true};
    if (event.stamp.time_s)
        event.origin.time_s = event.stamp.time_s;
    node_add_event(parse->facts, node, &event);
    buffer_release(&text);
}

/* "active (running) since ...", or the one word of `systemctl is-active`. */
static bool read_activity(struct parse *parse, struct text words)
{
    const struct text word = text_head(words, text_find_byte(words, ' '));
    const bool keeps_failing = text_starts(words, "activating (auto-restart)");

    for (enum message i = ACTIVE; i <= FAILED; i++) {
        if (keeps_failing ? i == FAILED : text_is(word, states[i])) {
            struct node *node = parse_node(parse);
            if (node)
                state(parse, node, states[i]);
            return true;
        }
    }
    return false;
}

static bool read_status_line(struct parse *parse, struct status *status, struct text line)
{
    if (!status || !status->lines_to_wait)
        return false;
    status->lines_to_wait--;
    if (!text_skip(&line, "Active: "))
        return text_starts(line, "Loaded: ");
    status->lines_to_wait = 0;
    status->is_read = read_activity(parse, line);
    return true;
}

static bool read_line(struct parse *parse, const struct line *line)
{
    enum { STATUS_HEAD_LINES = 12 };
    struct status *status = parse_find_state(parse, &fabric_manager_parser);
    const struct text command = parse_command(parse);
    struct match match;

    if (read_status_line(parse, status, line->text) ||
        (text_has(command, "is-active nvidia-fabricmanager") && read_activity(parse, line->text)))
        return true;
    struct node *node = parse_match(parse, messages, line->text, &match) ? parse_node(parse) : NULL;
    if (!node)
        return false;

    const int message = match.opener->meaning[0];
    if (message == STATUS && (status = parse_state(parse, &fabric_manager_parser, sizeof *status)))
        *status = (struct status){.lines_to_wait = STATUS_HEAD_LINES};
    else if (message == FATAL || message == NONFATAL)
        add_switch_error(parse, node, &match);
    else if (message < STATUS &&
             (!status || !status->is_read ||
              (message == NO_SWITCH &&
               string_equal(observed_text(&node->observed, ATTR_FABRIC_MANAGER), states[FAILED]))))
        state(parse, node, states[message]);
    return true;
}

static void end_output(struct parse *parse)
{
    parse_drop_state(parse, &fabric_manager_parser);
}

const struct parser fabric_manager_parser = {
    .openers = messages, .line = read_line, .end = end_output};
