/* From a series' labels to its node, GPU, part and owner. */
#include "parse/exporters/series.h"

#include "base/limits.h"

static bool names_exporter(struct text name)
{
    return text_has(name, "dcgm-exporter") || text_has(name, "metrics-exporter");
}

static bool names_node(struct text name)
{
    return name.size && name.size <= LIMIT_NODE_NAME_BYTES && !text_is(name, "localhost") &&
           !names_exporter(name);
}

static struct text without_port(struct text address)
{
    const size_t colon = text_find_last(address, ':');
    int64_t port;
    return colon != TEXT_NOT_FOUND && number_parse_int(text_from(address, colon + 1), &port)
               ? text_head(address, colon)
               : address;
}

static struct text node_name(const struct parse *parse, const struct series *series)
{
    const struct text hostname =
        series->labels[series->labels[LABEL_HOSTNAME].size ? LABEL_HOSTNAME : LABEL_OLD_HOSTNAME];
    const struct text short_name = text_head(hostname, text_find_byte(hostname, '.'));
    /* The fleet knows a node by the log's name for it, which may lack the domain. */
    if (!parse->node_implied && text_equal(short_name, parse->node_name))
        return parse->node_name;
    if (names_node(hostname))
        return hostname;
    if (names_node(series->labels[LABEL_NODE]))
        return series->labels[LABEL_NODE];
    if (!parse->node_implied && !series->labels[LABEL_INSTANCE].size)
        return parse->node_name;
    if (names_exporter(hostname))
        return hostname;
    const struct text address = without_port(series->labels[LABEL_INSTANCE]);
    return address.size ? address : parse->node_name;
}

static struct reading small_number(struct text text)
{
    int64_t number;
    return number_parse_int(text, &number) && number >= 0 && number <= UINT16_MAX
               ? reading_of((double)number)
               : (struct reading){0};
}

static void describe_part(struct track_key *key, const struct series *series)
{
    static const struct {
        const char *type;
        uint8_t count;
    } partitionings[] = {{"dpx", 2}, {"tpx", 3}, {"qpx", 4}, {"cpx", 8}};
    const struct reading part = small_number(series->labels[LABEL_PART]);
    const int slices = mig_profile_slices(series->labels[LABEL_MIG_PROFILE]);
    key->slices = key->of = 1;
    if (slices) {
        key->kind = PART_MIG;
        key->of = (uint8_t)mig_gpu_slices(series->labels[LABEL_MODEL]);
        key->slices = slices < key->of ? (uint8_t)slices : key->of;
    }
    for (size_t i = 0; part.known && i < COUNT_OF(partitionings); i++) {
        if (text_is_nocase(series->labels[LABEL_PARTITION_TYPE], partitionings[i].type)) {
            key->kind = PART_PARTITION;
            key->of = partitionings[i].count;
        }
    }
    if (key->kind != PART_WHOLE)
        key->part = (uint8_t)fmin(part.value, UINT8_MAX);
    const struct reading die = small_number(series->labels[LABEL_DIE]);
    if (die.known)
        key->die = (uint8_t)fmin(die.value + 1, UINT8_MAX);
}

/* AMD's exporter prints zeros or N/A for a UUID, serial number or job that it lacks. */
static struct text real_id(struct text id)
{
    if (text_is_nocase(id, "N/A") || text_is_nocase(id, "NA"))
        return TEXT("");
    for (size_t i = 0; i < id.size; i++)
        if (id.data[i] != '0' && id.data[i] != '-')
            return id;
    return TEXT("");
}

/* Partitions are devices of their own with their GPU's serial number, or else follow it. */
static struct device *gpu_of_partition(struct telemetry *telemetry, struct node *node,
                                       const struct series *series, struct identity identity,
                                       uint8_t part, struct origin origin)
{
    const struct text serial = real_id(series->labels[LABEL_SERIAL]);
    for (size_t i = 0; serial.size && i < node->all_gpus.count; i++) {
        struct device *gpu = node->all_gpus.items[i];
        if (text_equal(text_of(device_text(gpu, ATTR_SERIAL)), serial)) {
            if (part == 0)
                device_identify(telemetry->arena, gpu, &identity, origin);
            return gpu;
        }
    }
    if (serial.size && part > 0)
        return telemetry_new_gpu(telemetry, node, VENDOR_AMD);
    identity.index.value = fmax(0, identity.index.value - part);
    return telemetry_gpu(telemetry, node, &identity, origin);
}

static void keep_first(struct context *context, const char **kept, struct text text)
{
    if (!*kept && text.size)
        *kept = context_intern(context, text);
}

/* Every series of a GPU repeats these. */
static void observe_labels(struct parse *parse, struct device *gpu, const struct text *labels,
                           struct origin origin)
{
    const struct {
        enum attribute_id attribute;
        struct text text;
    } given[] = {{ATTR_NAME, labels[LABEL_MODEL]},
                 {ATTR_NAME, labels[LABEL_PART_NUMBER]},
                 {ATTR_SERIAL, real_id(labels[LABEL_SERIAL])},
                 {ATTR_BUS_ID, labels[LABEL_BUS_ID]},
                 {ATTR_INTERCONNECT, labels[LABEL_INTERCONNECT]}};

    for (size_t i = 0; i < COUNT_OF(given); i++)
        if (given[i].text.size && !device_text(gpu, given[i].attribute))
            observe(&parse->context->arena, &gpu->observed,
                    (struct observation){.text = context_intern(parse->context, given[i].text),
                                         origin,
                                         given[i].attribute});
    if (!gpu->pci_slot)
        gpu->pci_slot = pci_slot_of(labels[LABEL_BUS_ID]);
}

/* nvidia_gpu_exporter leaves out the "GPU-". */
static const char *uuid_of(struct parse *parse, const struct series *series)
{
    const struct text uuid = series->labels[LABEL_UUID];

    if (!series->is_from_smi || !uuid.size || text_starts(uuid, "GPU-"))
        return parse_intern(parse, real_id(uuid));
    return parse_intern(
        parse, text_of(buffer_format(&parse->facts->telemetry->key, "GPU-%.*s", TEXT_ARGS(uuid))));
}

static struct device *gpu_of(struct parse *parse, const struct series *series,
                             const struct track_key *key)
{
    struct telemetry *telemetry = parse->facts->telemetry;
    const struct text *labels = series->labels;
    const struct origin origin = {0, parse->origin.source, parse->origin.line};
    struct identity identity = {.vendor = series->vendor,
                                .index = small_number(labels[LABEL_INDEX])};
    struct node *node = telemetry_node(telemetry, node_name(parse, series), labels[LABEL_CLUSTER]);
    if (!node)
        return NULL;

    if (key->kind != PART_PARTITION)
        identity.uuid = uuid_of(parse, series);
    struct device *gpu =
        key->kind == PART_PARTITION
            ? gpu_of_partition(telemetry, node, series, identity, key->part, origin)
            : telemetry_gpu(telemetry, node, &identity, origin);
    if (!gpu)
        return NULL;
    /* A listing of processes can only guess its node from the name of its file. */
    if (!gpu->use->tracks.count)
        telemetry_move_gpu(telemetry, gpu, node);
    observe_labels(parse, gpu, labels, origin);
    return gpu;
}

static struct workload *job_of(struct parse *parse, const struct series *series,
                               const char *cluster)
{
    struct workload *job = telemetry_workload(parse->facts->telemetry, WORKLOAD_JOB, cluster,
                                              series->labels[LABEL_JOB], TEXT(""));
    if (job) {
        keep_first(parse->context, &job->project, series->labels[LABEL_JOB_USER]);
        keep_first(parse->context, &job->user, series->labels[LABEL_JOB_USER]);
        keep_first(parse->context, &job->pool, series->labels[LABEL_JOB_PARTITION]);
    }
    return job;
}

static void describe_owner(struct parse *parse, struct track_key *key, const struct series *series)
{
    struct telemetry *telemetry = parse->facts->telemetry;
    const struct text *labels = series->labels;
    struct node *node = key->gpu->node;
    key->feed->scraped |= labels[LABEL_EXPORTED_POD].data != NULL;
    if (labels[LABEL_EXPORTED_POD].size || labels[LABEL_EXPORTED_NAMESPACE].size) {
        key->feed->scraped = true;
        key->workload = telemetry_pod(telemetry, node->cluster, labels[LABEL_EXPORTED_NAMESPACE],
                                      labels[LABEL_EXPORTED_POD]);
    } else if (real_id(labels[LABEL_JOB]).size) {
        key->workload = job_of(parse, series, node->cluster);
    } else if (labels[LABEL_POD].size && !names_exporter(labels[LABEL_POD])) {
        key->plain_owner = true;
        key->workload =
            telemetry_pod(telemetry, node->cluster, labels[LABEL_NAMESPACE], labels[LABEL_POD]);
    }
    if (key->workload)
        key->workload->origin = parse->origin;
    key->virtual_gpu = key->workload && labels[LABEL_VIRTUAL_GPU].size;
    /* AMD's exporter prints these labels, empty, even where it cannot know an owner. */
    const struct text pod =
        labels[labels[LABEL_EXPORTED_POD].data ? LABEL_EXPORTED_POD : LABEL_POD];
    if (series->vendor == VENDOR_NVIDIA && pod.data && !pod.size)
        node->owner_labels = true;
}

struct track *series_track(struct parse *parse, struct series *series)
{
    if (!series_choose_labels(series))
        return NULL;
    const struct text *labels = series->labels;
    const bool has_index = small_number(labels[LABEL_INDEX]).known;
    const bool has_uuid =
        (series->is_from_smi ? labels[LABEL_UUID] : real_id(labels[LABEL_UUID])).size;
    if (!has_index && !has_uuid)
        return NULL;
    struct telemetry *telemetry = telemetry_of(parse->facts);
    if (!telemetry)
        return NULL;
    struct track_key key = {.source = TRACK_EXPORTER};
    describe_part(&key, series);
    key.feed = map_ensure(telemetry->arena, &telemetry->feeds, text_of(parse->place.source),
                          sizeof *key.feed);
    key.gpu = gpu_of(parse, series, &key);
    if (!key.feed || !key.gpu)
        return NULL;
    key.feed->source = parse->origin.source;
    describe_owner(parse, &key, series);
    return telemetry_track(telemetry, &key);
}

void series_locate_gpu(struct parse *parse, const struct series *series, const struct track *track)
{
    struct device *gpu = track->key.gpu;
    const uint32_t time_s = track->newest[series->metric].time_s;
    if (series->vendor != VENDOR_NVIDIA || time_s <= (uint64_t)gpu->use->located_s + LOOKBACK_S)
        return;
    struct telemetry *telemetry = parse->facts->telemetry;
    const struct reading index = small_number(series->labels[LABEL_INDEX]);
    struct node *node =
        telemetry_node(telemetry, node_name(parse, series), series->labels[LABEL_CLUSTER]);
    /* Its history goes with it, and must not change cluster. */
    if (gpu->use->located_s && node && node->cluster == gpu->node->cluster) {
        telemetry_move_gpu(telemetry, gpu, node);
        device_identify(telemetry->arena, gpu, &(struct identity){.index = index},
                        (struct origin){0, parse->origin.source, parse->origin.line});
    }
    gpu_use_of(parse->facts, gpu)->located_s = time_s;
}
