/* The "GPUREPORT_KEY: value" lines that the collector puts around its tools' output. */
#include "base/timestamp.h"
#include "facts/identity.h"
#include "facts/retries.h"
#include "parse/fields.h"
#include "parse/kernel/log.h"
#include "parse/parsers.h"
#include "parse/probe/tool.h"

/* Later formats only add keys, so a report from one is right but may be less than it could be. */
#define COLLECTOR_FORMAT 2

static void read_node(struct parse *parse, struct node *node, struct text value)
{
    node->probing->hostname = text_is(value, node->name) ? node->name : parse_intern(parse, value);
    node_begin_collection(parse->facts, node, parse->origin);
    parse_state(parse, &stump_parser, 1);
}

static void read_format(struct parse *parse, struct node *node, struct text value)
{
    (void)node;
    int64_t format;
    if (number_parse_int(value, &format) && format > COLLECTOR_FORMAT)
        context_warn(parse->context, parse->place,
                     "a newer collector wrote this; upgrade gpureport to read all of it");
}

static void read_time(struct parse *parse, struct node *node, struct text value)
{
    const uint32_t time_s = timestamp_seconds(value);
    const char *hostname = node->probing->hostname;

    node = identity_of_run(parse->facts, node, time_s);
    if (!node)
        return;
    node->hostname = hostname;
    parse_set_node(parse, node);
    parse_set_time(parse, time_s);
    node->owners_listed = false;
    node->collection.time_s = time_s;
    if (time_s > node->collected_s)
        node->collected_s = time_s;
}

static void read_driver_cuda(struct parse *parse, struct node *node, struct text value)
{
    (void)node;
    tool_toolkit(parse, ATTR_DRIVER_CUDA, value);
}

/* The message starts with the tool's name. */
static void observe_node(struct parse *parse, struct node *node, enum attribute_id attribute,
                         struct text value)
{
    const char *text = parse_intern(parse, value);

    if (text)
        observe(&parse->context->arena, &node->observed,
                (struct observation){.text = text, parse->origin, attribute});
}

/* "kernel-log denied". One that is absent, as NVLink is on most cards, hides nothing. */
static void read_area(struct parse *parse, struct node *node, struct text value)
{
    struct text name, state;
    enum area area = 0;

    if (!text_split(value, " ", &name, &state))
        return;
    while (area < AREA_COUNT && !text_is(name, area_names[area]))
        area++;
    if (area == AREA_COUNT || text_is(state, "absent"))
        return;
    if (text_is(state, "read")) {
        node_note_checked(node, area, parse->origin);
        return;
    }
    const bool is_denied = text_is(state, "denied");
    /* It has tried every tool, so what it could read of the area makes up for nothing. */
    struct unread unread = {
        .area = area,
        .reason =
            is_denied ? "the collector was denied it" : "the collector could not read all of it",
        .remedy = is_denied ? "Run the collector as root."
                            : "Run the collector on the node, with a longer GPUREPORT_TIMEOUT.",
        .origin = parse->origin};
    if (is_denied && area == AREA_KERNEL_LOG)
        unread = kernel_log_denial(parse->origin);
    node_note_unread(parse->facts, node, unread);
}

static void complain(struct parse *parse, enum remark_kind kind, struct text message)
{
    enum vendor vendor = VENDOR_OTHER;
    tool_vendor(text_head(message, text_find_byte(message, ' ')), &vendor);
    tool_remark(parse, vendor, kind, message);
}

static void read_failure(struct parse *parse, struct node *node, struct text value)
{
    (void)node;
    complain(parse, REMARK_FAILURE, value);
}

static void read_warning(struct parse *parse, struct node *node, struct text value)
{
    (void)node;
    complain(parse, REMARK_WARNING, value);
}

/* The value of "key=value" among the words; empty if it is missing. */
static struct text value_of(struct text words, const char *key)
{
    for (struct text word; text_next_word(&words, &word);)
        if (text_skip(&word, key))
            return word;
    return (struct text){0};
}

static const char *string_of(struct parse *parse, struct text words, const char *key)
{
    return parse_intern(parse, value_of(words, key));
}

/* NVIDIA's GPUs go by UUID and AMD's by index. */
static struct device *owned_gpu(const struct node *node, const char *id)
{
    const struct reading index = gpu_index_of(text_of(id));
    const struct identity identity = {.vendor = index.known ? VENDOR_AMD : VENDOR_NVIDIA,
                                      .uuid = index.known ? NULL : id,
                                      .index = index};
    const device_vector *listed = probing_listed(node->probing, identity.vendor);
    return listed ? device_match(listed, &identity) : NULL;
}

static void read_process(struct parse *parse, struct node *node, struct text words)
{
    struct gpu_process process = {
        .origin = parse->origin,
        .name = string_of(parse, words, "name="),
        .user = string_of(parse, words, "user="),
        .job = string_of(parse, words, "job="),
        .account = string_of(parse, words, "account="),
        .partition = string_of(parse, words, "partition="),
        .pod_uid = string_of(parse, words, "pod="),
        .memory_mib = quantity_of(value_of(words, "memory_mib=")),
    };
    struct device *gpu = owned_gpu(node, string_of(parse, words, "gpu="));
    if (gpu && number_parse_int(value_of(words, "pid="), &process.pid)) {
        struct gpu_use *use = gpu_use_of(parse->facts, gpu);
        VECTOR_PUSH(&parse->context->arena, &use->processes, process);
        return;
    }
    node->owners_listed = false;
    context_warn(parse->context, parse->place, "skipped a process of %s on no GPU that it listed",
                 node->name);
}

static void read_owners(struct parse *parse, struct node *node, struct text value)
{
    (void)parse;
    node->owners_listed = text_is(value, "listed");
}

static void read_end(struct parse *parse, struct node *node, struct text value)
{
    (void)parse, (void)value;
    node_end_collection(node);
    node->probing->in_block = false;
}

static bool collector_line(struct parse *parse, const struct line *line)
{
    static const struct {
        const char *key;
        void (*read)(struct parse *parse, struct node *node, struct text value);
    } readers[] = {
        {"NODE", read_node},       {"FORMAT", read_format},
        {"TIME", read_time},       {"DRIVER_CUDA", read_driver_cuda},
        {"FAILED", read_failure},  {"WARNING", read_warning},
        {"PROCESS", read_process}, {"OWNERS", read_owners},
        {"AREA", read_area},       {"END", read_end},
    };
    static const struct field facts[] = {
        FIELD("KERNEL", KERNEL), FIELD("OS", OS), FIELD("FABRIC_MANAGER", FABRIC_MANAGER), {0}};
    struct text rest = line->text, key, value;
    if (!text_skip(&rest, "GPUREPORT_") || !text_split_key(rest, &key, &value))
        return false;
    struct node *node = parse_node(parse);
    if (!node || !probing_of(parse->facts, node))
        return true;
    tool_begin_listing(parse, NULL);
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        if (text_is(key, readers[i].key))
            readers[i].read(parse, node, value);
    const struct column fact = field_named(facts, key);
    if (fact.attribute)
        observe_node(parse, node, fact.attribute, value);
    return true;
}

const struct parser collector_parser = {
    .openers = OPENERS(STARTS("GPUREPORT_", "GPUREPORT_FORMAT: 1")), .line = collector_line};
