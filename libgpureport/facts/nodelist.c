#include "facts/nodelist.h"

#include "base/hostlist.h"
#include "base/options.h"
#include "facts/slurm.h"
#include "facts/telemetry.h"

static void add_name(struct arena *arena, struct nodelist *list, const char *name)
{
    map_ensure(arena, &list->names, text_of(name), 1);
    if (!text_is(host_short_name(name), name))
        map_ensure(arena, &list->short_names, host_short_name(name), 1);
}

void nodelist_read(struct context *context, const char *key, struct nodelist *list)
{
    const char *given = option_text(context, key);
    string_vector names = {0};
    const char *mistake = given ? hostlist_expand(&context->arena, text_of(given), &names) : NULL;

    if (mistake || (given && names.count == 0))
        context_fail(context, -EINVAL, "%s: '%s' is not a host list: %s", key, given,
                     mistake ? mistake : "it names no node");
    for (size_t i = 0; i < names.count; i++)
        add_name(&context->arena, list, names.items[i]);
}

bool nodelist_has(const struct nodelist *list, const char *name)
{
    return !list->names.entries.count || map_get(&list->names, text_of(name)) ||
           map_get(&list->short_names, text_of(name)) ||
           map_get(&list->names, host_short_name(name));
}

/* What is about the run as a whole is about these nodes too. */
static bool is_kept(const struct facts *facts, const struct node *node)
{
    return !node || nodelist_has(&facts->nodelist, node->name);
}

static bool spans_a_kept_node(const struct facts *facts, const struct measurement *joint)
{
    struct arena scratch = {.parent = &facts->context->arena};
    string_vector hosts = {0};
    bool found = false;

    hostlist_expand(&scratch, text_of(joint->subject), &hosts);
    for (size_t i = 0; i < hosts.count && !found; i++)
        found = nodelist_has(&facts->nodelist, hosts.items[i]);
    arena_free(&scratch);
    return found;
}

static void narrow_findings(struct facts *facts, finding_vector *findings)
{
    for (size_t i = 0; i < findings->count; i++) {
        struct finding *finding = &findings->items[i];
        VECTOR_KEEP(&finding->symptoms, at,
                    !finding->symptoms.items[at].node ||
                        nodelist_has(&facts->nodelist, finding->symptoms.items[at].node));
        finding->nodes.count = 0;
        finding_summarize(&facts->context->arena, finding);
    }
    VECTOR_KEEP(findings, at, findings->items[at].symptoms.count);
}

/* A mistyped name would otherwise only make the report shorter. */
static void warn_of_absent_names(const struct facts *facts)
{
    struct arena scratch = {.parent = &facts->context->arena};
    struct buffer folded = {.arena = &scratch};
    struct nodelist present = {0};
    string_vector absent = {0};

    for (size_t i = 0; i < facts->nodes.count; i++)
        add_name(&scratch, &present, facts->nodes.items[i]->name);
    for (size_t i = 0; i < facts->telemetry->nodes.count; i++)
        add_name(&scratch, &present, facts->telemetry->nodes.items[i]->name);
    for (size_t i = 0; facts->slurm && i < facts->slurm->nodes.count; i++)
        add_name(&scratch, &present, facts->slurm->nodes.items[i]->name);
    for (size_t i = 0; i < facts->nodelist.names.entries.count; i++) {
        const char *name = facts->nodelist.names.entries.items[i].key.data;
        if (!present.names.entries.count || !nodelist_has(&present, name))
            VECTOR_PUSH(&scratch, &absent, name);
    }
    hostlist_fold(&folded, absent.items, absent.count);
    if (absent.count)
        context_warn(facts->context, (struct place){0}, "nodelist: the input does not have %s",
                     buffer_string(&folded));
    arena_free(&scratch);
}

void facts_narrow(struct facts *facts)
{
    struct telemetry *telemetry = facts->telemetry;

    if (!facts->nodelist.names.entries.count)
        return;
    for (size_t i = 0; i < facts->nodes.count; i++)
        facts->nodes.items[i]->in_fleet = is_kept(facts, facts->nodes.items[i]);
    VECTOR_KEEP(&facts->nodes, at, facts->nodes.items[at]->in_fleet);
    for (size_t i = 0; i < facts->nodes.count; i++)
        facts->nodes.items[i]->rank = i;
    VECTOR_KEEP(&telemetry->nodes, at, is_kept(facts, telemetry->nodes.items[at]));
    VECTOR_KEEP(&facts->actors, at, is_kept(facts, facts->actors.items[at]->node));
    VECTOR_KEEP(&facts->checks, at, is_kept(facts, facts->checks.items[at].node));
    VECTOR_KEEP(&facts->joint_measurements, at,
                spans_a_kept_node(facts, facts->joint_measurements.items[at]));
    narrow_findings(facts, &facts->findings);
    narrow_findings(facts, &facts->doubts);
    narrow_findings(facts, &facts->ignored);
    warn_of_absent_names(facts);
}
