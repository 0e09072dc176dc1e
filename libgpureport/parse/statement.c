#include "parse/statement.h"

static const char *intern_if_any(struct facts *facts, struct text text)
{
    return text.size ? context_intern(facts->context, text) : NULL;
}

static struct text first_line(struct text text)
{
    text = text_trim_start(text);
    return text_trim_end(text_head(text, text_find_byte(text, '\n')));
}

static void add_transition(struct facts *facts, const struct event *event, struct node *node)
{
    struct actor *actor = facts_actor(facts, event->actor, node);
    if (!actor)
        return;
    const struct transition transition = {
        .time = intern_if_any(facts, event->time),
        .label = intern_if_any(facts, event->label),
        .note = intern_if_any(facts, event->note),
        .error = event->ok ? NULL : intern_if_any(facts, first_line(event->text)),
        .ok = event->ok,
        .ignored = event->ignored,
    };
    VECTOR_PUSH(&facts->context->arena, &actor->transitions, transition);
}

/* The engine tells of one failure up to three times, and most fully the first time. */
static void add_failure(struct facts *facts, const char **failure, struct text cause)
{
    if (!*failure)
        *failure = context_intern(facts->context, cause.size ? cause : TEXT("no cause given"));
}

static void read_about_node(struct facts *facts, const struct event *event)
{
    struct node *node = event->node.size ? facts_node(facts, event->node) : NULL;
    if (event->kind == EVENT_TRANSITION)
        add_transition(facts, event, node);
    else if (event->kind == EVENT_FAILURE)
        add_failure(facts, node ? &node->failure : &facts->run.failure, event->text);
    else if (!node)
        return;
    else if (event->kind == EVENT_EXIT)
        *(text_is(event->text, EXIT_EMPTY_FILE) ? &node->silence : &node->exit_message) =
            context_intern(facts->context, first_line(event->text));
    else
        facts_add_problem(facts, node,
                          event->kind == EVENT_TIMEOUT ? PROBLEM_TIMEOUT : PROBLEM_UNREACHABLE,
                          GPUREPORT_FAIL, first_line(event->text));
    facts->recognised = true;
}

void statement_read(struct facts *facts, const struct event *event)
{
    if (event->kind == EVENT_GAP)
        facts_add_gap(facts, event->text);
    else if (event->kind != EVENT_WORKFLOW)
        read_about_node(facts, event);
    else if (!facts->run.workflow_file)
        facts->run.workflow_file = intern_if_any(facts, event->text);
}
