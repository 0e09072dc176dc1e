/* The tables by which nodes are compared: settings that vary, and a baseline. */
#include "facts/settings.h"
#include "report/tables/table.h"
#include "rules/rules.h"

/* A value of a setting, as all its rows show it. */
struct spelt_value {
    const char *attribute, *port, *model, *text;
};

static void list_settings(struct fact_view *view)
{
    struct arena *arena = &view->report->context.arena;
    struct arena scratch = {.parent = arena};
    const setting_vector settings = settings_that_vary(&scratch, view->facts);

    for (size_t i = 0; i < settings.count; i++) {
        const struct setting *setting = settings.items[i];
        for (size_t j = 0; j < setting->values.count; j++) {
            const struct setting_value *value = setting->values.items[j];
            struct spelt_value *spelt = ARENA_NEW(arena, struct spelt_value);
            struct buffer text = {.arena = arena};
            observation_write(&text, view->facts, &value->observation);
            if (spelt)
                *spelt = (struct spelt_value){facts_attribute(view->facts, setting->attribute)->key,
                                              setting->port, setting->model, buffer_string(&text)};
            for (size_t k = 0; spelt && k < value->nodes.count; k++)
                fact_add(view, spelt, value->nodes.items[k]);
        }
    }
    arena_free(&scratch);
}

static void read_setting(struct fact_view *view, struct fact_item item)
{
    const struct spelt_value *value = item.it;
    const struct node *node = item.owner;

    fact_text(view, "attribute", value->attribute);
    fact_text(view, "subject", value->port);
    fact_text(view, "model", *value->model ? value->model : NULL);
    fact_text(view, "value", value->text);
    fact_text(view, "node", node->name);
}

static void list_policy(struct fact_view *view)
{
    fact_add(view, rules_write_baseline(view->report->rules), NULL);
}

static void read_policy(struct fact_view *view, struct fact_item item)
{
    fact_text(view, "yaml", item.it);
}

const struct fact_table acceptance_tables[] = {
    {"settings", STEP_INSPECTING, COLUMNS("attribute", "subject", "model", "value", "node"),
     list_settings, .read = read_setting},
    {"policy", STEP_EMITTING, COLUMNS("yaml"), list_policy, .read = read_policy},
    {0},
};
