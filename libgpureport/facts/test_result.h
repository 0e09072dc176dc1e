/* How a diagnostic, a burn-in or a benchmark ended. */
#ifndef FACTS_TEST_RESULT_H
#define FACTS_TEST_RESULT_H

#include "facts/device.h"

enum test_outcome { TEST_PASSED, TEST_UNFINISHED, TEST_WARNED, TEST_FAILED };

/* A set of GPUs, by index. */
typedef uint64_t gpu_set;
enum { GPU_SET_SIZE = 64 };

static inline gpu_set gpu_set_of(int64_t index)
{
    return index >= 0 && index < GPU_SET_SIZE ? (gpu_set)1 << index : 0;
}

/* Strings are interned. With neither a node nor a host, the test spanned nodes. */
struct test_result {
    struct node *node;
    const char *host; /* as the output names it; merging finds its node */
    enum test_outcome outcome;
    const char *summary; /* "dcgmi diag: PCIe failed" */
    const char *detail;  /* the tool's own words, or NULL; set by facts_add_test_result() */
    gpu_set gpus;
    struct origin origin;
};

/* Repeats of one summary become one result with all their GPUs and the first detail. */
void facts_add_test_result(struct facts *facts, struct test_result result, struct text detail);
/* The program that a result's summary names, as a lasting string; NULL if any could have said it.
 */
const char *test_tool_of(const char *summary);
bool facts_ran_test(const struct facts *facts, const struct node *node, const char *tool);
/* Gives each result that names a host its node, which is added if the log has no such node. */
void test_results_merge(struct facts *facts);

#endif
