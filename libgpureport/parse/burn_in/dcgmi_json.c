/* `dcgmi diag --json` and `dcgmi health --check --json`. */
#include "parse/burn_in/dcgmi.h"

/* DCGM 4 has entities. Before it the key is "gpu_id", or "gpu_ids" with a list. */
static gpu_set read_gpus(struct json_object *result)
{
    static const char *const keys[] = {"entity_id", "gpu_id", "gpu_ids"};
    const struct text group = json_text(json_member(result, "entity_group"));
    gpu_set gpus = 0;

    for (size_t i = 0; i < COUNT_OF(keys) && (!group.size || text_is(group, "GPU")); i++) {
        struct json_object *ids = json_member(result, keys[i]);
        gpus |= dcgmi_read_gpus(text_of(ids ? json_object_get_string(ids) : NULL));
    }
    return gpus;
}

/* One text, or a list of texts or of objects that hold one. */
static void add_messages(struct parse *parse, struct dcgmi_test *test, struct json_object *messages)
{
    for (size_t i = 0; i < json_length(messages) || i == 0; i++) {
        struct json_object *message = json_length(messages) ? json_element(messages, i) : messages;
        struct json_object *warning = json_member(message, "warning");
        dcgmi_add_message(parse, test, json_text(warning ? warning : message));
        dcgmi_add_message(parse, test, TEXT(" "));
    }
}

static void read_result(struct parse *parse, struct dcgmi_test *test, struct json_object *result)
{
    dcgmi_note_status(parse, test, json_text(json_member(result, "status")), read_gpus(result));
    add_messages(parse, test, json_member(result, "warnings"));
}

static void read_diag(struct parse *parse, struct json_object *diag)
{
    struct json_object *categories = json_member(diag, "test_categories");
    const struct text error = json_text(json_member(diag, "runtime_error"));
    struct dcgmi_run run = {0};

    for (size_t i = 0; i < json_length(categories); i++) {
        struct json_object *tests = json_member(json_element(categories, i), "tests");
        for (size_t j = 0; j < json_length(tests); j++) {
            struct json_object *entry = json_element(tests, j);
            struct json_object *results = json_member(entry, "results");
            struct dcgmi_test test = {
                .name = parse_intern(parse, json_text(json_member(entry, "name")))};
            read_result(parse, &test, json_member(entry, "test_summary"));
            for (size_t k = 0; k < json_length(results); k++)
                read_result(parse, &test, json_element(results, k));
            dcgmi_end_test(parse, &run, &test);
        }
    }
    if (error.size || !json_length(categories))
        test_state_here(parse, (struct test_result){.outcome = TEST_UNFINISHED},
                        "dcgmi diag did not run to its end", error);
    dcgmi_end_run(parse, &run);
}

static struct json_object *children_of(struct json_object *branch)
{
    return json_member(branch, "children");
}

static void read_health(struct parse *parse, struct json_object *body)
{
    struct dcgmi_test health = {0};

    dcgmi_note_status(parse, &health, json_text(json_at(body, "Overall Health.value")), 0);
    for (struct json_cursor group = {0}; json_next_member(body, &group);) {
        for (struct json_cursor entity = {0};
             json_next_member(children_of(group.value), &entity);) {
            struct json_object *systems = json_at(entity.value, "children.Errors.children");
            dcgmi_note_status(parse, &health, json_text(json_member(entity.value, "value")),
                              string_equal(group.key, "GPU") ? dcgmi_read_gpus(text_of(entity.key))
                                                             : 0);
            for (struct json_cursor system = {0}; json_next_member(systems, &system);)
                add_messages(parse, &health, json_member(system.value, "overflow"));
        }
    }
    dcgmi_end_health(parse, &health);
}

static bool read_item(struct parse *parse, struct json_item *item)
{
    if (text_is(item->path, "DCGM Diagnostic") || text_is(item->path, "DCGM GPU Diagnostic")) {
        parse_drop_state(parse, &dcgmi_json_parser);
        read_diag(parse, json_item_tree(item));
        return true;
    }
    if (!text_is(item->path, "body") || !text_has(item->raw, "\"Overall Health\""))
        return false;
    read_health(parse, json_item_tree(item));
    return true;
}

static const struct opener openers[] = {
    STARTS("\"DCGM ", "\"DCGM Diagnostic\" :", .pattern = "^\"DCGM (GPU )?Diagnostic\" *: *\\{?$"),
    {0},
};

/* All results are one item, so output that is cut off would otherwise leave no trace. */
static bool note_start(struct parse *parse, const struct line *line)
{
    struct match match;
    struct origin *start = parse_match(parse, openers, line->text, &match)
                               ? parse_state(parse, &dcgmi_json_parser, sizeof *start)
                               : NULL;
    if (start)
        *start = parse->origin;
    return start != NULL;
}

static void end_output(struct parse *parse)
{
    const struct origin *start = parse_find_state(parse, &dcgmi_json_parser);

    test_state_here(parse, (struct test_result){.outcome = TEST_UNFINISHED, .origin = *start},
                    "dcgmi diag's results are cut off", TEXT(""));
    parse->facts->recognised = true;
    parse_drop_state(parse, &dcgmi_json_parser);
}

const struct parser dcgmi_json_parser = {.openers = openers,
                                         .sees_all = true,
                                         .line = note_start,
                                         .json_item = read_item,
                                         .end = end_output};
