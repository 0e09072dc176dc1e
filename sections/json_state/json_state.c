/*
 * json-state: an actor's JSON state as YAML. The engine keeps it in memory and never logs it, so
 * the caller supplies it as the option "json-state.actor.NAME".
 */
#include "sections/builtin.h"
#include "sections/json_state/yaml_writer.h"

#define OPTION_PREFIX "json-state.actor."

/* Follows "a.b[0].c" or "$.a.b.0.c". Returns whether there is such a value. */
static bool follow_path(struct json_object **value, struct text path)
{
    text_skip(&path, "$");
    while (path.size) {
        size_t size = 0;
        while (size < path.size && !strchr(".[]", path.data[size]))
            size++;
        const struct text step = text_head(path, size);
        path = text_from(path, size + 1);
        if (!size)
            continue;

        int64_t index;
        struct json_cursor member = {0};
        if (number_parse_int(step, &index) && index >= 0 && (size_t)index < json_length(*value)) {
            *value = json_element(*value, (size_t)index);
            continue;
        }
        do {
            if (!json_next_member(*value, &member))
                return false;
        } while (!text_is(step, member.key));
        *value = member.value;
    }
    return true;
}

static bool is_state(const struct map_entry *option, struct text *actor)
{
    *actor = option->key;
    return text_skip(actor, OPTION_PREFIX);
}

static int start(gpureport *report, void *user, void **state)
{
    (void)user, (void)state;
    struct context *context = section_context(report);
    for (size_t i = 0; i < context->options.entries.count; i++) {
        const struct map_entry *option = &context->options.entries.items[i];
        struct text actor;
        if (!is_state(option, &actor))
            continue;
        struct json_object *value = json_parse(&context->arena, text_of(option->value));
        if (!value)
            return context_fail(context, -EINVAL, "the state given for the actor %s is not JSON",
                                actor.data);
        json_object_put(value);
    }
    return 0;
}

/* NULL, with a warning, if the state has nothing at the path. */
static const char *as_yaml(struct context *context, const char *actor, const char *json,
                           struct text path)
{
    struct json_object *root = json_parse(&context->arena, text_of(json)), *value = root;
    struct buffer yaml = {.arena = &context->arena};
    const bool found = follow_path(&value, path);
    if (found)
        yaml_write_json(&yaml, value);
    else
        context_warn(context, (struct place){0}, "the state of %s has nothing at '%.*s'", actor,
                     TEXT_ARGS(path));
    json_object_put(root);
    return found ? buffer_string(&yaml) : NULL;
}

static int emit(gpureport *report, void *state, const char *argument, gpureport_block *out)
{
    (void)state;
    struct context *context = section_context(report);
    struct text wanted = text_of(argument), path = {0}, actor;
    text_split(wanted, ":", &wanted, &path);
    gpureport_block *table = gpureport_add_table(out, "states", NULL);
    gpureport_hint(out, "heading", "JsonState");
    gpureport_hint(table, "view", "none");
    gpureport_add_column(table, "actor", NULL);
    gpureport_add_column(table, "path", NULL);
    gpureport_add_column(table, "yaml", NULL);

    bool supplied = false, shown = false;
    for (size_t i = 0; i < context->options.entries.count; i++) {
        const struct map_entry *option = &context->options.entries.items[i];
        if (!is_state(option, &actor) || (argument && !text_equal(actor, wanted)))
            continue;
        supplied = true;
        const char *yaml = as_yaml(context, actor.data, option->value, path);
        if (!yaml)
            continue;
        gpureport_block *row = gpureport_add_row(table);
        gpureport_put_text(row, "actor", actor.data);
        gpureport_put_text(row, "path", path.data);
        gpureport_put_text(row, "yaml", yaml);

        const char *heading = arena_printf(&context->arena, "JsonState: %s", actor.data);
        gpureport_block *group = shown ? gpureport_add_group(out, NULL, actor.data) : out;
        gpureport_hint(group, "heading", heading);
        gpureport_hint(gpureport_add_paragraph(group, yaml), "view", "pre");
        shown = true;
    }
    if (argument && !supplied)
        context_warn(context, (struct place){0},
                     "no state was given for %.*s; add --json-state %.*s=FILE", TEXT_ARGS(wanted),
                     TEXT_ARGS(wanted));
    return shown ? 0 : GPUREPORT_NO_DATA;
}

const struct gpureport_section json_state_section = {
    .size = sizeof(struct gpureport_section),
    .name = "json-state",
    .title = "Workflow State",
    .summary = "An actor's JSON state as YAML; json-state:ACTOR[:PATH] for one",
    .options = (const char *const[]){"actor.*", NULL},
    .order = 400,
    .flags = GPUREPORT_SECTION_TAKES_ARGUMENT,
    .start = start,
    .emit = emit,
};
