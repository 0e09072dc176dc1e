/* Gathers sightings into the rows that nodes share, as the policy allows. */
#include "base/order.h"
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

static bool make_symptom(struct rules *rules, const struct sighting *sighting,
                         struct symptom *symptom)
{
    *symptom = (struct symptom){.node = intern(rules, sighting->node),
                                .extent = sighting->extent,
                                .witness = sighting->witness};
    symptom->summary = (sighting->quoted ? intern_quote : intern)(rules, sighting->summary);
    symptom->detail = intern_quote(rules, sighting->detail);
    symptom->message = symptom->summary;
    if (symptom->summary && symptom->detail)
        symptom->message = intern(
            rules, buffer_format(&rules->message, "%s (%s)", symptom->summary, symptom->detail));
    return symptom->message != NULL;
}

/* The summary, or its shape if it is the log's own wording. Valid until the next call. */
static const char *likeness_of(struct rules *rules, const struct sighting *sighting,
                               const struct symptom *symptom)
{
    if (!sighting->quoted)
        return symptom->summary;
    buffer_clear(&rules->message);
    finding_write_shape(&rules->message, symptom->summary, symptom->node);
    return buffer_string(&rules->message);
}

static enum gpureport_status severity_of(const struct rules *rules, const struct sighting *sighting)
{
    const enum gpureport_status *set = map_get(&rules->policy.severities, text_of(sighting->rule));

    if (!set || (sighting->severity == GPUREPORT_UNKNOWN && *set != GPUREPORT_OK))
        return sighting->severity;
    return *set;
}

static struct finding *find_row(struct rules *rules, const struct sighting *sighting,
                                const struct finding *fresh, const char *likeness)
{
    const char *const fields[] = {sighting->rule, fresh->advice,        likeness,
                                  sighting->kind, fresh->ignore_reason, fresh->ignore_expires};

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

void rows_add(struct rules *rules, const struct sighting *sighting)
{
    struct finding fresh = {.rule = intern(rules, sighting->rule),
                            .advice = intern(rules, sighting->advice),
                            .severity = severity_of(rules, sighting),
                            .spares_verdict = sighting->spares_verdict};
    struct symptom symptom;

    if (!fresh.rule || fresh.severity == GPUREPORT_OK || !make_symptom(rules, sighting, &symptom))
        return;
    const struct ignore *ignore =
        policy_find_ignore(&rules->policy, fresh.rule, symptom.node, symptom.message);
    if (ignore) {
        fresh.ignore_reason = ignore->reason;
        fresh.ignore_expires = ignore->expires;
    }
    const char *likeness = likeness_of(rules, sighting, &symptom);
    symptom.topic = intern(rules, sighting->topic ? sighting->topic : likeness);
    struct finding *row = find_row(rules, sighting, &fresh, likeness);
    const void *const identity[] = {row, symptom.node, symptom.message};
    if (row && rows_first_mention(rules, identity, COUNT_OF(identity)))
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
        finding_settle(arena, row);
        VECTOR_PUSH(arena, list, *row);
    }
    VECTOR_SORT(&facts->findings, compare_rows);
    VECTOR_SORT(&facts->doubts, compare_rows);
    VECTOR_SORT(&facts->ignored, compare_rows);
}
