#include "base/yaml.h"

#include <yaml.h>

#include "base/limits.h"
#include "base/unicode.h"

struct anchor {
    struct yaml value;
    size_t weight, height; /* its values with aliases expanded, and how deep they nest */
};

struct loader {
    struct arena *arena;
    yaml_parser_t parser;
    yaml_event_t event;
    struct map anchors;
    size_t weight, deepest;
    struct yaml_error *error;
};

static bool refuse(struct loader *loader, size_t line_index, const char *message)
{
    *loader->error = (struct yaml_error){(uint32_t)line_index + 1, message};
    return false;
}

static bool next_event(struct loader *loader)
{
    yaml_event_delete(&loader->event);
    if (yaml_parser_parse(&loader->parser, &loader->event))
        return true;
    if (loader->parser.error == YAML_MEMORY_ERROR)
        arena_fail(loader->arena);
    return refuse(loader, loader->parser.problem_mark.line,
                  loader->parser.problem ? loader->parser.problem : "out of memory");
}

/* Aliases share their value, so they cost nothing here; the limits protect whoever walks them. */
static bool account(struct loader *loader, size_t weight, size_t depth)
{
    const size_t line = loader->event.start_mark.line;
    loader->deepest = depth > loader->deepest ? depth : loader->deepest;
    if (depth > LIMIT_DEPTH)
        return refuse(loader, line, "it nests deeper than the limit of 64 levels");
    if ((loader->weight += weight) > LIMIT_YAML_NODES)
        return refuse(loader, line,
                      "with its aliases expanded it has more than the limit of 1,000,000 values");
    return !loader->arena->failed || refuse(loader, line, "out of memory");
}

static bool load(struct loader *loader, struct yaml *value, size_t depth);

static bool load_children(struct loader *loader, struct yaml *value, size_t depth)
{
    while (next_event(loader)) {
        const yaml_event_type_t type = loader->event.type;
        if (type == YAML_SEQUENCE_END_EVENT || type == YAML_MAPPING_END_EVENT)
            return true;
        struct yaml key = {0}, child = {0};
        if (value->kind == YAML_MAPPING) {
            if (!load(loader, &key, depth + 1) || !next_event(loader))
                return false;
            if (key.kind != YAML_TEXT)
                return refuse(loader, key.line - 1, "a key is not plain text");
        }
        if (!load(loader, &child, depth + 1))
            return false;
        child.key = key.text;
        child.line = key.line ? key.line : child.line;
        VECTOR_PUSH(loader->arena, &value->children, child);
    }
    return false;
}

static const char *anchor_of(const yaml_event_t *event)
{
    const yaml_char_t *name = event->type == YAML_SCALAR_EVENT ? event->data.scalar.anchor
                              : event->type == YAML_SEQUENCE_START_EVENT
                                  ? event->data.sequence_start.anchor
                                  : event->data.mapping_start.anchor;
    return (const char *)name;
}

static const char *keep_scalar(struct arena *arena, const yaml_event_t *event)
{
    struct buffer room = {.arena = arena};
    struct text text = {(const char *)event->data.scalar.value, event->data.scalar.length};
    if (event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE)
        text = text_trim(unicode_with_plain_spaces(&room, text));
    const char *kept = arena_copy(arena, text.data, text.size);
    buffer_release(&room);
    return kept;
}

/* Reads the value that starts at the current event. */
static bool load(struct loader *loader, struct yaml *value, size_t depth)
{
    const yaml_event_t *event = &loader->event;
    if (event->type == YAML_ALIAS_EVENT) {
        const struct anchor *anchor =
            map_get(&loader->anchors, text_of((const char *)event->data.alias.anchor));
        if (!anchor)
            return refuse(loader, event->start_mark.line, "an alias names no earlier anchor");
        *value = anchor->value;
        return account(loader, anchor->weight, depth + anchor->height);
    }

    const char *name = arena_string(loader->arena, anchor_of(event));
    const size_t weight_before = loader->weight, deepest_before = loader->deepest;
    loader->deepest = 0;
    value->line = (uint32_t)event->start_mark.line + 1;
    if (event->type == YAML_SCALAR_EVENT)
        value->text = keep_scalar(loader->arena, event);
    else
        value->kind = event->type == YAML_SEQUENCE_START_EVENT ? YAML_LIST : YAML_MAPPING;
    if (!account(loader, 1, depth) ||
        (value->kind != YAML_TEXT && !load_children(loader, value, depth)))
        return false;

    struct anchor *anchor =
        name ? map_ensure(loader->arena, &loader->anchors, text_of(name), sizeof *anchor) : NULL;
    if (anchor)
        *anchor = (struct anchor){*value, loader->weight - weight_before, loader->deepest - depth};
    return account(loader, 0, deepest_before);
}

static bool load_document(struct loader *loader, struct yaml *root)
{
    do {
        if (!next_event(loader))
            return false;
    } while (loader->event.type == YAML_STREAM_START_EVENT ||
             loader->event.type == YAML_DOCUMENT_START_EVENT);
    if (loader->event.type != YAML_STREAM_END_EVENT)
        return load(loader, root, 1) && next_event(loader);
    *root = (struct yaml){.line = 1, .text = ""};
    return true;
}

const struct yaml *yaml_parse(struct arena *arena, struct text text, struct yaml_error *error)
{
    struct loader loader = {.arena = arena, .error = error};
    if (text.size > LIMIT_YAML_BYTES) {
        refuse(&loader, 0, "it is larger than the limit of 16 MiB");
        return NULL;
    }
    struct yaml *root = ARENA_NEW(arena, struct yaml);
    if (!root || !yaml_parser_initialize(&loader.parser)) {
        arena_fail(arena);
        refuse(&loader, 0, "out of memory");
        return NULL;
    }
    yaml_parser_set_input_string(&loader.parser,
                                 (const unsigned char *)(text.data ? text.data : ""), text.size);
    const bool loaded = load_document(&loader, root);
    yaml_event_delete(&loader.event);
    yaml_parser_delete(&loader.parser);
    return loaded ? root : NULL;
}

const struct yaml *yaml_member(const struct yaml *mapping, const char *key)
{
    for (size_t i = 0; mapping && i < mapping->children.count; i++)
        if (string_equal(mapping->children.items[i].key, key))
            return &mapping->children.items[i];
    return NULL;
}

const char *yaml_string(const struct yaml *value)
{
    return value ? value->text : NULL;
}

size_t yaml_length(const struct yaml *list)
{
    return list && list->kind == YAML_LIST ? list->children.count : 0;
}
