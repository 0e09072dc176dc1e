#include "parse/statement.h"

#include "facts/identity.h"

#include "facts/retries.h"

static const char *intern_if_any(struct facts *facts, struct text text)
{
    return text.size ? context_intern(facts->context, text) : NULL;
}

static struct text first_line(struct text text)
{
    text = text_trim_start(text);
    return text_trim_end(text_head(text, text_find_byte(text, '\n')));
}

static void add_transition(struct facts *facts, const struct entry *entry, struct node *node,
                           struct origin origin)
{
    struct actor *actor = facts_actor(facts, entry->actor, node);
    if (!actor)
        return;
    const struct transition transition = {
        .time = intern_if_any(facts, entry->time),
        .label = intern_if_any(facts, entry->label),
        .note = intern_if_any(facts, entry->note),
        .error = entry->ok ? NULL : intern_if_any(facts, first_line(entry->text)),
        .origin = origin,
        .ok = entry->ok,
        .ignored = entry->ignored,
    };
    VECTOR_PUSH(&facts->context->arena, &actor->transitions, transition);
}

static void read_about_node(struct facts *facts, const struct entry *entry, struct origin origin)
{
    struct node *node = entry->node.size ? facts_node(facts, entry->node) : NULL;
    const struct text line = first_line(entry->text);

    facts->recognised = true;
    if (entry->kind == ENTRY_TRANSITION) {
        add_transition(facts, entry, node, origin);
        return;
    }
    const struct remark remark = {
        context_intern(facts->context, line.size ? line : TEXT("no cause given")), origin};
    struct remark *failure = node ? &node->failure : &facts->run.failure;
    /* The engine tells of one failure up to three times, and most fully the first time. */
    if (entry->kind == ENTRY_FAILURE)
        *failure = failure->text ? *failure : remark;
    else if (node && entry->kind == ENTRY_DOUBT)
        node_note_unread(facts, node,
                         (struct unread){.area = AREA_GPUS,
                                         .reason = remark.text,
                                         .remedy = intern_if_any(facts, entry->note),
                                         .origin = origin});
    else if (node && entry->kind == ENTRY_EXIT)
        retries_keep_later(facts, text_is(line, EXIT_EMPTY_FILE) ? &node->silence : &node->bad_exit,
                           remark);
    else if (node)
        node_add_outage(
            facts, node,
            (struct problem){entry->kind == ENTRY_TIMEOUT ? PROBLEM_TIMEOUT : PROBLEM_UNREACHABLE,
                             GPUREPORT_FAIL, remark.text, origin});
}

void statement_read(struct facts *facts, const struct entry *entry, struct origin origin)
{
    if (entry->kind == ENTRY_GAP)
        facts_add_gap(facts, entry->text);
    else if (entry->kind == ENTRY_RENAME)
        identity_rename(facts, entry->node, entry->text);
    else if (entry->kind != ENTRY_WORKFLOW)
        read_about_node(facts, entry, origin);
    else if (!facts->run.workflow_file)
        facts->run.workflow_file = intern_if_any(facts, entry->text);
}
