/* Diagnostics and burn-in tests that failed, warned or never ended. */
#include "rules/rule.h"

static void raise_result(struct inspection *inspection, const struct test_result *result)
{
    static const enum gpureport_status severities[] = {[TEST_UNFINISHED] = GPUREPORT_UNKNOWN,
                                                       [TEST_WARNED] = GPUREPORT_WARN,
                                                       [TEST_FAILED] = GPUREPORT_FAIL};
    struct evidence evidence[GPU_SET_SIZE] = {{.origin = result->origin}};
    struct buffer *detail = &inspection->detail;
    size_t count = 0;

    buffer_clear(detail);
    for (uint32_t i = 0; result->node && i < GPU_SET_SIZE; i++) {
        if (!(result->gpus & gpu_set_of(i)))
            continue;
        const struct device *gpu = node_gpu_at(result->node, i);
        buffer_add_string(detail, count ? ", " : NULL);
        if (gpu)
            device_write_name(detail, gpu);
        else
            buffer_printf(detail, "GPU %u", i);
        evidence[count++] = (struct evidence){gpu, result->origin};
    }
    buffer_add_string(detail, count && result->detail ? ": " : NULL);
    buffer_add_string(detail, result->detail);
    inspection_raise(
        inspection, (struct alert){.severity = severities[result->outcome],
                                   .node = result->node ? result->node->name : NULL,
                                   .summary = result->summary,
                                   .detail = detail->size ? buffer_string(detail) : NULL,
                                   .advice = result->outcome == TEST_UNFINISHED
                                                 ? "Run the test again, and keep all of its output."
                                                 : NULL,
                                   .extent = (double)count,
                                   .area = AREA_CHECKS,
                                   .evidence = evidence,
                                   .evidence_count = count});
}

void rule_test_failed(struct inspection *inspection)
{
    const struct facts *facts = inspection->rules->facts;
    const struct map *results = &facts->test_results;
    bool *has_failed = arena_array(inspection->scratch, facts->nodes.count + 1, sizeof *has_failed);

    for (size_t i = 0; has_failed && i < results->entries.count; i++) {
        const struct test_result *result = results->entries.items[i].value;
        if (result->node && result->outcome == TEST_FAILED)
            has_failed[result->node->rank] = true;
    }
    for (size_t i = 0; has_failed && i < results->entries.count; i++) {
        const struct test_result *result = results->entries.items[i].value;
        const bool is_explained =
            result->outcome == TEST_UNFINISHED && result->node && has_failed[result->node->rank];
        if (result->outcome != TEST_PASSED && !is_explained)
            raise_result(inspection, result);
    }
}
