#include "facts/settings.h"

#include "base/order.h"
#include "facts/fetch.h"

struct poll {
    struct setting setting;
    struct map values;
    struct setting_value *last;
};

struct survey {
    struct arena *arena;
    const struct facts *facts;
    struct map polls;
    struct poll **recent; /* by attribute; a GPU mostly votes as the one before it did */
    uint64_t bits;        /* of those that a GPU's vote depends on */
    bool *is_agreed;      /* by attribute */
};

const char *gpu_peer_model(const struct facts *facts, const struct device *gpu)
{
    struct buffer name = {.arena = &facts->context->arena};
    /* AMD's tools give several cards one generic name, or none. */
    const char *arch = gpu->vendor == VENDOR_AMD ? device_text(gpu, ATTR_ARCH) : NULL;

    if (gpu_model(gpu).size && !arch)
        return context_intern(facts->context, gpu_model(gpu));
    buffer_add(&name, gpu_model(gpu).size ? gpu_model(gpu) : text_of(vendor_name(gpu->vendor)));
    buffer_printf(&name, " %s", arch ? arch : "GPU");
    const char *model = context_intern(facts->context, buffer_text(&name));
    buffer_release(&name);
    return model;
}

const char *node_peer_model(const struct facts *facts, const struct node *node)
{
    size_t cursor = 0;
    const struct device *gpu =
        node->gpus.count ? node->gpus.items[0] : node_next_device(node, &cursor);

    return gpu && gpu->listed ? gpu_peer_model(facts, gpu)
                              : context_intern(facts->context, TEXT(""));
}

bool node_shows_value(const struct facts *facts, const struct node *node, const char *name)
{
    const enum attribute_id id = facts_find_attribute(facts, text_of(name));
    const struct device *device = NULL;

    for (size_t i = 0; i < node->measurements.count; i++)
        if (string_equal(node->measurements.items[i]->name, name))
            return true;
    for (size_t cursor = 0; (device = node_next_device(node, &cursor));)
        if (observed_at(&device->observed, id))
            return true;
    return observed_at(&node->observed, id) != NULL;
}

bool observation_is_in_effect(const struct device *device, const struct observation *observation)
{
    const char *state =
        observation->attribute == ATTR_PORT_RATE ? device_text(device, ATTR_PORT_STATE) : NULL;

    return !state || string_equal(state, PORT_ACTIVE);
}

bool observations_agree(const struct facts *facts, const struct observation *a,
                        const struct observation *b)
{
    return facts_attribute(facts, a->attribute)->type == TYPE_TEXT ? string_equal(a->text, b->text)
                                                                   : a->number == b->number;
}

static struct poll *find_poll(struct survey *survey, struct setting setting)
{
    struct poll **poll = &survey->recent[setting.attribute];

    if (*poll && (*poll)->setting.model == setting.model && (*poll)->setting.port == setting.port)
        return *poll;
    const uintptr_t key[] = {setting.attribute, (uintptr_t)setting.model, (uintptr_t)setting.port};
    *poll = map_ensure(survey->arena, &survey->polls, (struct text){(const char *)key, sizeof key},
                       sizeof **poll);
    if (*poll && !(*poll)->setting.attribute)
        (*poll)->setting = setting;
    return *poll;
}

static void vote(struct survey *survey, struct poll *poll, const struct node *node,
                 const struct observation *observation)
{
    const struct text choice =
        facts_attribute(survey->facts, observation->attribute)->type == TYPE_TEXT
            ? (struct text){(const char *)&observation->text, sizeof observation->text}
            : (struct text){(const char *)&observation->number, sizeof observation->number};

    if (!poll->last || memcmp(&poll->last->observation, choice.data, choice.size) != 0)
        poll->last = map_ensure(survey->arena, &poll->values, choice, sizeof *poll->last);
    struct setting_value *value = poll->last;
    if (value && !value->nodes.count) {
        value->observation = *observation;
        value->position = poll->setting.values.count;
        VECTOR_PUSH(survey->arena, &poll->setting.values, value);
    }
    if (value && !(value->nodes.count && value->nodes.items[value->nodes.count - 1] == node))
        VECTOR_PUSH(survey->arena, &value->nodes, node);
}

/* Returns the model, which is looked up only if it is needed and not given. */
static const char *survey_subject(struct survey *survey, const struct node *node,
                                  const struct device *device, const char *model)
{
    const struct observations *observed = device ? &device->observed : &node->observed;

    for (uint32_t i = 0; i < observed->count; i++) {
        const struct observation *observation = &observed->items[i];
        if (!survey->is_agreed[observation->attribute] ||
            !observation_is_in_effect(device, observation))
            continue;
        if (!model)
            model = device && !device->port ? gpu_peer_model(survey->facts, device)
                                            : node_peer_model(survey->facts, node);
        struct poll *poll =
            find_poll(survey, (struct setting){observation->attribute, model,
                                               .port = device ? device->port : NULL});
        if (poll)
            vote(survey, poll, node, observation);
    }
    return model;
}

static void survey_node(struct survey *survey, const struct node *node)
{
    const struct device *device = NULL, *previous = NULL;
    const char *model = NULL;
    /* Where its GPUs agree, one votes for all. */
    const bool is_even =
        !survey->facts->declared_attributes.count && !(node->summary.uneven & survey->bits);

    survey_subject(survey, node, NULL, NULL);
    for (size_t cursor = 0; (device = node_next_device(node, &cursor)); previous = device) {
        const bool is_alike =
            previous && !previous->port == !device->port && gpu_same_kind(previous, device);
        model = survey_subject(survey, node, device, is_alike ? model : NULL);
        if (is_even && cursor < node->all_gpus.count)
            cursor = node->all_gpus.count;
    }
}

static int compare_values(const void *left, const void *right)
{
    const struct setting_value *a = *(struct setting_value *const *)left,
                               *b = *(struct setting_value *const *)right;
    const int order = ORDER(b->nodes.count, a->nodes.count);

    return order ? order : ORDER(a->position, b->position);
}

static int compare_settings(const void *left, const void *right)
{
    const struct setting *a = *(struct setting *const *)left, *b = *(struct setting *const *)right;
    int order = ORDER(a->attribute, b->attribute);

    if (!order)
        order = string_compare_natural(a->model, b->model);
    return order ? order : string_compare_natural(a->port, b->port);
}

setting_vector settings_that_vary(struct arena *arena, const struct facts *facts)
{
    const size_t count = facts_attribute_count(facts);
    struct survey survey = {arena, facts,
                            .recent = arena_array(arena, count, sizeof *survey.recent),
                            .is_agreed = arena_array(arena, count, sizeof *survey.is_agreed)};
    setting_vector varying = {0};

    if (!survey.recent || !survey.is_agreed)
        return varying;
    survey.bits = observation_bit(ATTR_NAME) | observation_bit(ATTR_ARCH);
    for (enum attribute_id id = ATTR_NONE; id < count; id++) {
        const struct attribute *attribute = facts_attribute(facts, id);
        survey.is_agreed[id] = attribute->traits & AGREED;
        if (survey.is_agreed[id] && attribute->subject == SUBJECT_GPU)
            survey.bits |= observation_bit(id);
    }
    for (size_t i = 0; i < facts->nodes.count && !arena->failed; i++)
        survey_node(&survey, FETCH_NODE(&facts->nodes, i, FETCH_FIRST_GPU));
    for (size_t i = 0; i < survey.polls.entries.count && !arena->failed; i++) {
        struct poll *poll = survey.polls.entries.items[i].value;
        VECTOR_SORT(&poll->setting.values, compare_values);
        if (poll->setting.values.count > 1)
            VECTOR_PUSH(arena, &varying, &poll->setting);
    }
    VECTOR_SORT(&varying, compare_settings);
    return varying;
}
