/* nodes: those that need attention, as a host list or as commands that take them out of service. */
#include "base/hostlist.h"
#include "base/options.h"
#include "base/status.h"
#include "sections/cells.h"

enum { LONGEST_REASON = 200 };

/* The commands to print, in the order of the schedulers. */
static const char *const emit_choices[] = {"scontrol", "kubectl", NULL};

struct selection {
    unsigned statuses, actions; /* a bit for each; no action is any */
    struct map rules;
    bool emits, only_failing_by_default;
    enum scheduler scheduler;
};

/* What is written for the nodes, and those that a reader must be told of apart. */
struct listing {
    const struct selection *selection;
    struct arena *scratch;
    struct buffer line;
    string_vector listed, misnamed, left_drained, not_failing, state_unknown;
    string_vector failing_in_service, drained_but_healthy;
};

static const char *name_of_status(unsigned status)
{
    return status_name((enum gpureport_status)status);
}

static const char *name_of_action(unsigned action)
{
    return action_name((enum action)action);
}

/* A bit for each name in the option's list; 0 if it is not set. */
static unsigned read_names(struct context *context, const char *key, const char *(*name)(unsigned),
                           unsigned first, unsigned last)
{
    struct buffer known = {.arena = &context->arena};
    unsigned bits = 0;

    for (struct text rest = text_of(option_text(context, key)), word;
         text_next(&rest, ',', &word);) {
        unsigned value = first;
        buffer_clear(&known);
        for (; value <= last && !text_is_nocase(text_trim(word), name(value)); value++)
            buffer_printf(&known, "%s%s", value > first ? ", " : "", name(value));
        if (value > last)
            context_fail(context, -EINVAL, "%s: '%.*s' is not one of %s", key, TEXT_ARGS(word),
                         buffer_string(&known));
        bits |= 1U << value;
    }
    return bits;
}

static int start(gpureport *report, void *user, void **state)
{
    (void)user;
    struct context *context = section_context(report);
    struct selection *selection = *state = ARENA_NEW(&context->arena, struct selection);

    if (!selection)
        return context_status(context);
    selection->statuses =
        read_names(context, "nodes.status", name_of_status, GPUREPORT_OK, GPUREPORT_FAIL);
    selection->actions =
        read_names(context, "nodes.action", name_of_action, ACTION_NONE, ACTION_COUNT - 1);
    for (struct text rest = text_of(option_text(context, "nodes.rule")), rule;
         text_next(&rest, ',', &rule);)
        map_ensure(&context->arena, &selection->rules, text_trim(rule), 1);
    selection->emits = option_text(context, "nodes.emit");
    selection->scheduler = (enum scheduler)option_choice(context, "nodes.emit", emit_choices, 0);
    selection->only_failing_by_default = selection->emits && !selection->statuses;
    if (!selection->statuses) /* the action of a healthy node is none */
        selection->statuses = selection->actions & 1U << ACTION_NONE ? ~0U : ~(1U << GPUREPORT_OK);
    return context_status(context);
}

static bool is_selected(const struct selection *selection, const struct assessment *node)
{
    bool has_rule = selection->rules.entries.count == 0;

    for (size_t i = 0; !has_rule && i < node->complaints.count; i++)
        has_rule = map_get(&selection->rules, text_of(node->complaints.items[i].finding->rule));
    return has_rule && selection->statuses & 1U << node->status &&
           (!selection->actions || selection->actions & 1U << node->action);
}

/*
 * Whether a shell, clush and the schedulers all take it for this one node. A log can call a node
 * "gpu[1-99]", "@all", "--all" or "ALL", which to them mean many.
 */
static bool is_plain_host_name(const char *name)
{
    for (const char *at = name; *at; at++)
        if (!is_letter(*at) && !is_digit(*at) && (at == name || !strchr("-._:@", *at)))
            return false;
    return *name && !text_is_nocase(text_of(name), "ALL");
}

/* In single quotes, with nothing that could end them, the line, or scontrol's own quoting. */
static void write_reason(struct buffer *out, const struct assessment *node)
{
    const size_t start = out->size;

    buffer_printf(out, "'gpureport: %s", action_name(node->action));
    if (node->reason)
        buffer_add_string(out, ": ");
    for (const char *at = node->reason; at && *at && out->size - start < LONGEST_REASON; at++)
        if (*at != '\'' && *at != '"')
            buffer_add_byte(out,
                            (char)(*at < ' ' || *at > '~' || strchr("\\`$#|", *at) ? '?' : *at));
    buffer_add_byte(out, '\'');
}

/* NULL if the node is to be left as it is. */
static const char *command_for(struct listing *listing, const struct assessment *node)
{
    const struct scheduling *scheduling = node->scheduling[listing->selection->scheduler];
    const char *name = scheduling ? scheduling->name : node->name;

    if (scheduling && scheduling->is_drained) {
        VECTOR_PUSH(listing->scratch, &listing->left_drained, name);
        return NULL;
    }
    if (!is_plain_host_name(name)) {
        VECTOR_PUSH(listing->scratch, &listing->misnamed, name);
        return NULL;
    }
    if (listing->selection->scheduler == SCHEDULER_KUBERNETES)
        return buffer_format(&listing->line, "kubectl cordon %s", name);
    if (!scheduling)
        VECTOR_PUSH(listing->scratch, &listing->state_unknown, name);
    buffer_format(&listing->line, "scontrol update NodeName=%s State=DRAIN Reason=", name);
    write_reason(&listing->line, node);
    return buffer_string(&listing->line);
}

static void add_node(struct listing *listing, gpureport_block *table, const struct assessment *node)
{
    const struct scheduling *scheduling = assessment_scheduling(node);
    const char *command = listing->selection->emits ? command_for(listing, node) : NULL;
    gpureport_block *row = gpureport_add_row(table);

    gpureport_put_text(row, "node", node->name);
    gpureport_put_text(row, "status", status_name(node->status));
    gpureport_put_text(row, "action", action_name(node->action));
    gpureport_put_text(row, "reason", node->reason);
    gpureport_put_text(row, "scheduler_state", scheduling ? scheduling->state : NULL);
    gpureport_put_text(row, "scheduler_reason", scheduling ? scheduling->reason : NULL);
    gpureport_put_text(row, "command", command);
    gpureport_mark(row, (int)node->status);
    if (command)
        gpureport_add_line(row, command);
    if (listing->selection->emits)
        return;
    string_vector *names = is_plain_host_name(node->name) ? &listing->listed : &listing->misnamed;
    VECTOR_PUSH(listing->scratch, names, node->name);
}

static void add_nodes(struct listing *listing, const struct facts *facts, gpureport_block *table)
{
    const struct selection *selection = listing->selection;

    for (size_t i = 0; i < facts->assessments.count; i++) {
        const struct assessment *node = &facts->assessments.items[i];
        if (assessment_fails_in_service(node))
            VECTOR_PUSH(listing->scratch, &listing->failing_in_service, node->name);
        if (assessment_is_drained_but_healthy(node))
            VECTOR_PUSH(listing->scratch, &listing->drained_but_healthy, node->name);
        if (!is_selected(selection, node))
            continue;
        if (!selection->only_failing_by_default || node->status == GPUREPORT_FAIL)
            add_node(listing, table, node);
        else if (selection->actions || selection->rules.entries.count)
            VECTOR_PUSH(listing->scratch, &listing->not_failing, node->name);
    }
}

static void add_note(struct listing *listing, gpureport_block *table, const char *kind,
                     const char *message, const string_vector *nodes)
{
    gpureport_block *row = nodes->count ? gpureport_add_row(table) : NULL;

    buffer_format(&listing->line, "%zu node%s %s: ", nodes->count, nodes->count == 1 ? "" : "s",
                  message);
    hostlist_fold(&listing->line, nodes->items, nodes->count);
    gpureport_put_text(row, "kind", kind);
    gpureport_put_hosts(row, "nodes", nodes->items, nodes->count);
    gpureport_put_text(row, "message", buffer_string(&listing->line));
}

/* An empty list must not pass for a healthy fleet. */
static void add_note_on_run(gpureport_block *table, const struct facts *facts)
{
    bool names_no_node = false;

    for (size_t i = 0; i < facts->findings.count; i++)
        names_no_node |= !facts->findings.items[i].symptoms.items[0].node;
    if (facts->complete && !names_no_node)
        return;
    gpureport_block *row = gpureport_add_row(table);
    gpureport_put_text(row, "kind", "run");
    gpureport_put_hosts(row, "nodes", NULL, 0);
    gpureport_put_text(row, "message",
                       facts->complete ? "the report has a finding that names no node"
                                       : "the report is incomplete, so more nodes may be failing");
}

/* The text has no room for these, so they have no lines; the command prints them on stderr. */
static void add_notes(struct listing *listing, const struct facts *facts, gpureport_block *out)
{
    gpureport_block *table = add_table(
        out, "notes", NULL, HEADINGS({.key = "kind"}, {.key = "nodes"}, {"message", "Note", NULL}));

    gpureport_hint(table, "view", "lines");
    add_note_on_run(table, facts);
    add_note(listing, table, "failing-in-service", "failing, yet taking jobs",
             &listing->failing_in_service);
    add_note(listing, table, "drained-but-healthy", "drained, yet looking healthy",
             &listing->drained_but_healthy);
    add_note(listing, table, "already-drained", "already drained, so left alone",
             &listing->left_drained);
    add_note(listing, table, "not-failing",
             "not failing, so left out unless --status asks for them", &listing->not_failing);
    add_note(listing, table, "state-unknown",
             "not in any 'scontrol show node' among the inputs, so an earlier reason would be lost",
             &listing->state_unknown);
    add_note(listing, table, "misnamed", "left out, as no command can safely name them",
             &listing->misnamed);
}

/* A misspelt rule would list nothing, which looks healthy. */
static void check_rules(gpureport *report, const struct selection *selection)
{
    const struct facts *facts = section_facts(report);
    const finding_vector *const lists[] = {&facts->findings, &facts->doubts, &facts->ignored};

    for (size_t i = 0; i < selection->rules.entries.count; i++) {
        const char *rule = selection->rules.entries.items[i].key.data;
        bool known = section_knows_rule(report, rule);
        for (size_t list = 0; list < COUNT_OF(lists); list++)
            for (size_t j = 0; j < lists[list]->count; j++)
                known |= string_equal(lists[list]->items[j].rule, rule);
        if (!known)
            context_fail(section_context(report), -EINVAL,
                         "nodes.rule: there is no rule '%s'; see 'gpureport list rules'", rule);
    }
}

static int emit(gpureport *report, void *state, const char *argument, gpureport_block *out)
{
    (void)argument;
    struct arena scratch = {.parent = &section_context(report)->arena};
    struct listing listing = {state, &scratch, .line.arena = &scratch};
    const bool emits = listing.selection->emits;
    gpureport_block *table = add_table(
        out, "nodes", NULL,
        HEADINGS({"node", "Node", "node"}, {"status", "Status", NULL}, {"action", "Action", NULL},
                 {"reason", "Reason", NULL}, {"scheduler_state", "Scheduler", NULL},
                 {.key = "scheduler_reason"}, {"command", emits ? "Command" : NULL, NULL}));

    gpureport_hint(out, "view", "bare");
    gpureport_hint(table, "view", "lines");
    check_rules(report, listing.selection);
    add_nodes(&listing, section_facts(report), table);
    if (!emits) {
        buffer_clear(&listing.line);
        hostlist_fold_for_slurm(&listing.line, listing.listed.items, listing.listed.count);
        gpureport_hint(gpureport_add_paragraph(out, buffer_string(&listing.line)), "view", "pre");
    }
    add_notes(&listing, section_facts(report), out);
    arena_free(&scratch);
    return 0;
}

const struct gpureport_section nodes_section = {
    .size = sizeof(struct gpureport_section),
    .name = "nodes",
    .title = "Nodes",
    .summary = "The nodes that need attention, as a host list or drain commands; only on request",
    .options = (const char *const[]){"status", "rule", "action", "emit", NULL},
    .order = 855,
    .flags = GPUREPORT_SECTION_ON_REQUEST,
    .start = start,
    .emit = emit,
};
