/* Gathers alerts into the rows that nodes share, as the policy allows. */
#include "base/order.h"
#include "base/shape.h"
#include "rules/rule.h"

#define QUOTE_MAX_BYTES 300

/* Keeps a log's runaway line from filling the report. */
static const char *intern_quote(struct rules *rules, const char *quote)
{
    struct text text = text_of(quote);

    if (text.size > QUOTE_MAX_BYTES) {
        text.size = QUOTE_MAX_BYTES;
        while (text.size && ((unsigned char)quote[text.size] & 0xC0) == 0x80)
            text.size--;
        text = text_of(buffer_format(&rules->key, "%.*s...", TEXT_ARGS(text)));
    }
    return quote ? context_intern(rules->context, text) : NULL;
}

static const char *intern(struct rules *rules, const char *string)
{
    return string ? context_intern(rules->context, text_of(string)) : NULL;
}

static void add_field(struct buffer *key, const char *field)
{
    buffer_add_string(key, field);
    buffer_add_byte(key, '\0');
}

static enum action action_of(const struct alert *alert)
{
    const struct rule *rule = rule_at(rule_rank(alert->rule));
    if (alert->action)
        return alert->action;
    return alert->severity == GPUREPORT_UNKNOWN ? ACTION_RERUN
           : rule                               ? rule->action
                                                : ACTION_INSPECT;
}

static bool keep_evidence(struct rules *rules, const struct alert *alert, struct symptom *symptom)
{
    symptom->evidence_count = alert->evidence_count ? alert->evidence_count : 1;
    struct evidence *kept =
        arena_array(&rules->context->arena, symptom->evidence_count, sizeof *kept);
    if (kept && alert->evidence)
        memcpy(kept, alert->evidence, symptom->evidence_count * sizeof *kept);
    for (size_t i = 0; kept && i < symptom->evidence_count; i++)
        if (kept[i].device && kept[i].device->index.known)
            symptom->gpus |= gpu_set_of((int64_t)kept[i].device->index.value);
    return (symptom->evidence = kept) != NULL;
}

static bool make_symptom(struct rules *rules, const struct alert *alert, struct symptom *symptom)
{
    *symptom = (struct symptom){.node = intern(rules, alert->node),
                                .extent = alert->extent,
                                .area = alert->area,
                                .action = action_of(alert)};
    symptom->summary = (alert->quoted ? intern_quote : intern)(rules, alert->summary);
    /* A list of devices is our own wording, and must not lose its last ones. */
    symptom->detail = (alert->evidence_count > 1 ? intern : intern_quote)(rules, alert->detail);
    symptom->message = symptom->summary;
    if (symptom->summary && symptom->detail)
        symptom->message = intern(
            rules, buffer_format(&rules->message, "%s (%s)", symptom->summary, symptom->detail));
    return symptom->message != NULL;
}

/* The summary, or its shape if it is the log's own wording. Valid until the next call. */
static const char *likeness_of(struct rules *rules, const struct alert *alert,
                               const struct symptom *symptom)
{
    if (!alert->quoted)
        return symptom->summary;
    buffer_clear(&rules->message);
    shape_write(&rules->message, text_of(symptom->summary), symptom->node);
    return buffer_string(&rules->message);
}

static enum gpureport_status severity_of(const struct rules *rules, const struct alert *alert)
{
    const enum gpureport_status set = policy_severity(&rules->policy, alert->node, alert->rule);

    if (!set || alert->severity_is_final ||
        (alert->severity == GPUREPORT_UNKNOWN && set != GPUREPORT_OK))
        return alert->severity;
    return set;
}

static struct finding *find_row(struct rules *rules, const struct alert *alert,
                                const struct finding *fresh, const char *likeness)
{
    const char *const fields[] = {alert->rule, fresh->advice,        likeness,
                                  alert->kind, fresh->ignore_reason, fresh->ignore_expires};

    buffer_clear(&rules->key);
    buffer_add_byte(&rules->key, (char)fresh->severity);
    buffer_add_byte(&rules->key, (char)fresh->spares_verdict);
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        add_field(&rules->key, fields[i]);
    struct finding *row =
        map_ensure(&rules->context->arena, &rules->rows, buffer_text(&rules->key), sizeof *row);
    if (row && !row->rule)
        *row = *fresh;
    return row;
}

bool rows_first_mention(struct rules *rules, const void *const *identity, size_t count)
{
    const size_t known = rules->noted.entries.count;

    map_add(&rules->context->arena, &rules->noted,
            (struct text){(const char *)identity, count * sizeof *identity});
    return rules->noted.entries.count > known;
}

void rows_add(struct rules *rules, const struct alert *alert)
{
    struct finding fresh = {.rule = intern(rules, alert->rule),
                            .advice = intern(rules, alert->advice),
                            .severity = severity_of(rules, alert),
                            .spares_verdict = alert->spares_verdict};
    struct symptom symptom;

    if (!fresh.rule || fresh.severity == GPUREPORT_OK || !make_symptom(rules, alert, &symptom))
        return;
    const struct ignore *ignore =
        policy_find_ignore(&rules->policy, fresh.rule, symptom.node, symptom.message);
    if (ignore) {
        fresh.ignore_reason = ignore->reason;
        fresh.ignore_expires = ignore->expires;
    }
    const char *likeness = likeness_of(rules, alert, &symptom);
    symptom.topic = intern(rules, alert->topic ? alert->topic : likeness);
    struct finding *row = find_row(rules, alert, &fresh, likeness);
    const void *const identity[] = {row, symptom.node, symptom.message};
    if (row && rows_first_mention(rules, identity, COUNT_OF(identity)) &&
        keep_evidence(rules, alert, &symptom))
        VECTOR_PUSH(&rules->context->arena, &row->symptoms, symptom);
}

static int compare_rows(const void *left, const void *right)
{
    const struct finding *a = left, *b = right;
    int order = ORDER(b->severity, a->severity);

    if (!order && a->rule != b->rule) {
        order = ORDER(rule_rank(a->rule), rule_rank(b->rule));
        return order ? order : string_compare_natural(a->rule, b->rule);
    }
    if (!order)
        order = ORDER(b->nodes.count, a->nodes.count);

    const char *const pairs[][2] = {{a->symptoms.items->node, b->symptoms.items->node},
                                    {a->symptoms.items->message, b->symptoms.items->message},
                                    {a->message, b->message},
                                    {a->advice, b->advice}};
    for (size_t i = 0; !order && i < COUNT_OF(pairs); i++)
        order = string_compare_natural(pairs[i][0], pairs[i][1]);
    return order;
}

/* A finding that was raised as its line was read has the name that the line had. */
static void follow_renames(struct facts *facts, struct finding *row)
{
    for (size_t i = 0; i < row->symptoms.count; i++) {
        const char **name = &row->symptoms.items[i].node;
        const struct node *node = facts_find_node(facts, text_of(*name));
        if (node && !string_equal(node->name, *name))
            *name = context_intern(facts->context, text_of(node->name));
    }
}

void rows_conclude(struct rules *rules)
{
    struct arena *arena = &rules->context->arena;
    struct facts *facts = rules->facts;

    if (context_status(rules->context))
        return;
    for (size_t i = 0; i < rules->rows.entries.count; i++) {
        struct finding *row = rules->rows.entries.items[i].value;
        finding_vector *list =
            row->severity == GPUREPORT_UNKNOWN ? &facts->doubts : &facts->findings;
        if (row->ignore_reason)
            list = &facts->ignored;
        follow_renames(facts, row);
        finding_summarize(arena, row);
        VECTOR_PUSH(arena, list, *row);
    }
    VECTOR_SORT(&facts->findings, compare_rows);
    VECTOR_SORT(&facts->doubts, compare_rows);
    VECTOR_SORT(&facts->ignored, compare_rows);
}
