/* Writes a baseline as a policy file. */
#include "base/unicode.h"
#include "rules/policy/baseline.h"
#include "rules/policy/range.h"
#include "rules/rule.h"

/* A range reaches as far from the median as an outlier must lie, and a little past every value. */
#define MARGIN 0.05

static bool needs_quotes(struct text text)
{
    for (size_t i = 0; i < text.size; i++) {
        const char c = text.data[i];
        if (!is_letter(c) && !is_digit(c) && !(c && i && i + 1 < text.size && strchr("._/+- ", c)))
            return true;
    }
    return !text.size;
}

static void write_scalar(struct buffer *out, struct text text)
{
    if (!needs_quotes(text)) {
        buffer_add(out, text);
        return;
    }
    buffer_add_byte(out, '"');
    while (text.size) {
        const uint32_t character = unicode_next(&text);
        buffer_add_string(out, character == '"' || character == '\\' ? "\\" : NULL);
        if (unicode_is_printable(character))
            unicode_write(out, character);
        else
            buffer_printf(out, "\\U%08X", (unsigned)character);
    }
    buffer_add_byte(out, '"');
}

static void write_values(struct buffer *out, const struct map *values)
{
    const size_t count = values->entries.count;

    buffer_add_string(out, count > 1 ? "[" : NULL);
    for (size_t i = 0; i < count; i++) {
        buffer_add_string(out, i ? ", " : NULL);
        write_scalar(out, values->entries.items[i].key);
    }
    buffer_add_string(out, count > 1 ? "]" : NULL);
}

static void write_range(struct buffer *out, struct norm *norm)
{
    const double median = numbers_median(&norm->figures),
                 tolerance = outlier_tolerance(median, norm->unit);
    const double least = norm->figures.items[0],
                 greatest = norm->figures.items[norm->figures.count - 1];
    struct buffer range = {.arena = out->arena};

    if (norm->bad != BAD_HIGH) {
        buffer_add_string(&range, ">=");
        figure_write(&range, fmin(median - tolerance, least - MARGIN * fabs(least)), NULL);
    }
    if (norm->bad != BAD_LOW) {
        buffer_add_string(&range, range.size ? ", <=" : "<=");
        figure_write(&range, fmax(median + tolerance, greatest + MARGIN * fabs(greatest)), NULL);
    }
    const size_t bare = range.size;
    buffer_printf(&range, " %s", norm->unit ? norm->unit : "");
    if (!norm->unit || !range_is_valid(buffer_text(&range), TYPE_NUMBER) ||
        !text_is(range_unit(buffer_text(&range)), norm->unit))
        range.size = bare;
    write_scalar(out, buffer_text(&range));
    buffer_release(&range);
}

/* Only what every sound node shows, since a node that does not would count as unknown. */
static void write_norms(struct buffer *out, const struct node_kind *kind, const struct map *norms,
                        const char *indent)
{
    for (size_t i = 0; i < norms->entries.count; i++) {
        struct norm *norm = norms->entries.items[i].value;
        if (norm->nodes < kind->sound || norm->bad == BAD_NEITHER)
            continue;
        buffer_add_string(out, indent);
        write_scalar(out, norms->entries.items[i].key);
        buffer_add_string(out, ": ");
        if (norm->figures.count)
            write_range(out, norm);
        else
            write_values(out, &norm->values);
        buffer_add_byte(out, '\n');
    }
}

static void write_member(struct buffer *out, const char *indent, const char *key, struct text value)
{
    buffer_printf(out, "%s%s: ", indent, key);
    write_scalar(out, value);
    buffer_add_byte(out, '\n');
}

/* Turns the indent of the mapping that starts at `start` into a list's dash. */
static void mark_entry(struct buffer *out, size_t start)
{
    if (out->size > start + 2)
        out->data[start + 2] = '-';
}

static void write_kind(struct buffer *out, const struct node_kind *kind, bool names_hosts)
{
    struct buffer spare = {.arena = out->arena};
    const size_t start = out->size;

    hostlist_fold(&spare, kind->hosts.items, kind->hosts.count);
    if (names_hosts)
        write_member(out, "    ", "hosts", buffer_text(&spare));
    if (kind->gpus.known)
        buffer_printf(out, "    gpus: %.0f\n", kind->gpus.value);
    if (kind->model)
        write_member(out, "    ", "model", text_of(kind->model));
    write_norms(out, kind, &kind->keys, "    ");
    if (kind->ports_up)
        buffer_printf(out, "    ports: %zu\n", kind->ports_up);
    buffer_clear(&spare);
    write_norms(&spare, kind, &kind->expected, "      ");
    if (spare.size)
        buffer_printf(out, "    expect:\n%s", buffer_string(&spare));
    mark_entry(out, start);
}

/* The expectations of a site's own values mean nothing without the patterns that read them. */
static void write_site_patterns(struct buffer *out, const struct policy *policy)
{
    const char *written = NULL;

    for (size_t i = 0; i < policy->site_patterns.count; i++) {
        const struct site_pattern *site = &policy->site_patterns.items[i];
        const char *list = site->fields.items->attribute ? "attributes" : "measurements";
        if (!string_equal(list, written))
            buffer_printf(out, "%s:\n", written = list);
        const size_t start = out->size;
        for (size_t j = 0; j < site->entry->children.count; j++)
            write_member(out, "    ", site->entry->children.items[j].key,
                         text_of(site->entry->children.items[j].text));
        mark_entry(out, start);
    }
}

static void warn_of_left_out(struct context *context, struct arena *scratch,
                             const string_vector *nodes)
{
    struct buffer hosts = {.arena = scratch};

    hostlist_fold(&hosts, nodes->items, nodes->count);
    if (nodes->count)
        context_warn(context, (struct place){0},
                     "the policy takes no values from these nodes, which have findings: %s",
                     buffer_string(&hosts));
}

static const char *write_baseline(struct rules *rules)
{
    struct arena scratch = {.parent = &rules->context->arena};
    const struct baseline baseline = baseline_survey(&scratch, rules->facts);
    struct buffer out = {.arena = &scratch};
    VECTOR(const struct node_kind *) kinds = {0};

    for (size_t i = 0; i < baseline.kinds.entries.count && !scratch.failed; i++) {
        const struct node_kind *kind = baseline.kinds.entries.items[i].value;
        if (kind->sound)
            VECTOR_PUSH(&scratch, &kinds, kind);
    }
    buffer_printf(&out, "# What a known-good run showed. %s\nversion: 1\n",
                  kinds.count > 1 ? "For other nodes, change 'hosts'."
                                  : "With no 'hosts', it applies to every node.");
    write_site_patterns(&out, &rules->policy);
    buffer_add_string(&out, "nodes:\n");
    const size_t bare = out.size;
    for (size_t i = 0; i < kinds.count; i++)
        write_kind(&out, kinds.items[i], kinds.count > 1);
    warn_of_left_out(rules->context, &scratch, &baseline.left_out);
    for (size_t i = 0; i < baseline.unranged.entries.count; i++)
        context_warn(rules->context, (struct place){0},
                     "%s was run in several ways or across nodes, and those figures get no range",
                     baseline.unranged.entries.items[i].key.data);
    const char *policy =
        out.size > bare ? arena_string(&rules->context->arena, buffer_string(&out)) : "";
    arena_free(&scratch);
    return policy;
}

const char *rules_write_baseline(struct rules *rules)
{
    if (!rules->baseline)
        rules->baseline = write_baseline(rules);
    return rules->baseline && *rules->baseline ? rules->baseline : NULL;
}
