/* Words one row for symptoms that differ in a name or a number. */
#include "facts/finding.h"

#include "base/shape.h"

bool finding_has_nodes_of(const struct finding *finding, const struct finding *other)
{
    if (finding->nodes.count != other->nodes.count)
        return false;
    for (size_t i = 0; i < finding->nodes.count; i++)
        if (!string_equal(finding->nodes.items[i], other->nodes.items[i]))
            return false;
    return true;
}

static const char *shared_message(struct arena *arena, const struct finding *finding)
{
    const struct symptom *first = &finding->symptoms.items[0];
    struct buffer common = {.arena = arena}, spare = {.arena = arena};
    bool same_detail = first->detail != NULL;

    buffer_add_string(&common, first->summary);
    for (size_t i = 1; i < finding->symptoms.count; i++) {
        const struct symptom *symptom = &finding->symptoms.items[i];
        if (!string_equal(symptom->summary, first->summary))
            shape_keep_common_words(&common, &spare, text_of(symptom->summary));
        same_detail = same_detail && string_equal(symptom->detail, first->detail);
    }
    if (same_detail)
        buffer_printf(&common, " (%s)", first->detail);
    buffer_release(&spare);
    return buffer_string(&common);
}

static int compare_symptoms(const void *left, const void *right)
{
    const struct symptom *a = left, *b = right;
    const int order = string_compare_natural(a->node, b->node);
    return order ? order : string_compare_natural(a->message, b->message);
}

void finding_summarize(struct arena *arena, struct finding *finding)
{
    const char *previous = NULL;

    if (finding->symptoms.count == 0)
        return;
    VECTOR_SORT(&finding->symptoms, compare_symptoms);
    for (size_t i = 0; i < finding->symptoms.count; i++) {
        const char *node = finding->symptoms.items[i].node;
        if (!string_equal(node, previous))
            VECTOR_PUSH(arena, &finding->nodes, node);
        previous = node;
    }
    finding->message = shared_message(arena, finding);
}
