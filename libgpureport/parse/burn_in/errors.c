/* The errors of CUDA, NCCL and the test tools, wherever in a job's output they stand. */
#include "parse/burn_in/test.h"

enum error {
    CUDA_NOT_READY,
    CUDA_MISMATCH,
    CUDA_ECC,
    CUDA_NVLINK,
    CUDA_NO_START,
    NCCL_NETWORK,
    NCCL_PEER_GONE,
    TEST_STOPPED,
    DCGMI_STOPPED
};

static const struct {
    enum test_outcome outcome;
    const char *summary;
} errors[] = {
    [CUDA_NOT_READY] = {TEST_FAILED, "CUDA error 802: the fabric manager has not set up the GPUs"},
    [CUDA_MISMATCH] = {TEST_FAILED, "CUDA error 803: the driver and its library do not match"},
    [CUDA_ECC] = {TEST_FAILED, "CUDA error 214: an uncorrectable ECC error"},
    [CUDA_NVLINK] = {TEST_FAILED, "CUDA error 220: an uncorrectable NVLink error"},
    [CUDA_NO_START] = {TEST_FAILED, "a test could not use the GPUs"},
    [NCCL_NETWORK] = {TEST_WARNED, "NCCL had a network error"},
    [NCCL_PEER_GONE] = {TEST_UNFINISHED, "NCCL lost a peer, so its job never ended"},
    [TEST_STOPPED] = {TEST_UNFINISHED, "a test stopped with an error"},
    [DCGMI_STOPPED] = {TEST_UNFINISHED, "dcgmi could not run its test"},
};

/* The first row that fits is taken. An error that a program can bring on itself has none. */
static const struct opener openers[] = {
    HOLDS("yet initialized", "Error 802: system not yet initialized",
          .pattern = "(?i)^(?=.*(?:cuda|nccl|\\b802\\b)).*system not yet",
          .meaning = {CUDA_NOT_READY}),
    HOLDS("_NOT_READY", "cuInit: CUDA_ERROR_SYSTEM_NOT_READY", .pattern = "CUDA_ERROR_SYSTEM",
          .meaning = {CUDA_NOT_READY}),
    HOLDS("NotReady", "code=802(cudaErrorSystemNotReady)", .pattern = "cudaErrorSystem",
          .meaning = {CUDA_NOT_READY}),
    HOLDS("unsupported display", "system has unsupported display driver / cuda driver combination",
          .pattern = "driver / cuda", .meaning = {CUDA_MISMATCH}),
    HOLDS("_MISMATCH", "CUDA_ERROR_SYSTEM_DRIVER_MISMATCH", .pattern = "CUDA_ERROR_SYSTEM",
          .meaning = {CUDA_MISMATCH}),
    HOLDS("encountered", "CUDA error: uncorrectable ECC error encountered",
          .pattern = "uncorrectable ECC error enc", .meaning = {CUDA_ECC}),
    HOLDS("_UNCORRECT", "CUDA_ERROR_ECC_UNCORRECTABLE", .pattern = "CUDA_ERROR_ECC",
          .meaning = {CUDA_ECC}),
    HOLDS("_UNCORRECT", "CUDA_ERROR_NVLINK_UNCORRECTABLE", .pattern = "CUDA_ERROR_NVLINK",
          .meaning = {CUDA_NVLINK}),
    HOLDS("detected during", "uncorrectable NVLink error detected during the execution",
          .pattern = "uncorrectable NVLink", .meaning = {CUDA_NVLINK}),
    HOLDS("failure ", "gpu01: Test CUDA failure common.cu:941 'unknown error'",
          .pattern = "Test (?:CUDA|HIP) failure .*"
                     "'(?:unknown error|initialization error|no \\w+-capable device)",
          .meaning = {CUDA_NO_START}),
    HOLDS("failure ", "gpu01: Test NCCL failure common.cu:958 'unhandled system error'",
          .pattern = "Test (?:CUDA|HIP|NCCL) failure \\S+:\\d+", .meaning = {TEST_STOPPED}),
    HOLDS("NCCL WARN",
          "gpu01:41:43 [3] net_ib.cc:1295 NCCL WARN NET/IB : Got completion with error 12",
          .pattern = "WARN .*(?:Got completion|Got async (?:fatal|.*(?:error|fatal))|Call to "
                     "ibv_\\w+ failed|"
                     "completed with error|[Cc]onnect.* (?:failed|timed out)|No route to "
                     "host|Network is unreachable)",
          .meaning = {NCCL_NETWORK}),
    HOLDS("NCCL WARN",
          "gpu01:41:43 [3] socket.cc:50 NCCL WARN socketProgress: Connection closed by remote peer",
          .pattern = "Connection (?:closed by remote|reset by) peer", .meaning = {NCCL_PEER_GONE}),
    STARTS("Couldn't init ", "Couldn't init a GPU test: out of memory",
           .pattern = "init (?:a GPU test|CUDA)", .meaning = {TEST_STOPPED}),
    STARTS("Error: ", "Error: Unable to complete diagnostic for group 2. Return: (-30)",
           .pattern = "(?i)unable to (?:(?:complete|run) diagnostic|check health watches|connect "
                      "to host engine)|Health watches not enabled",
           .meaning = {DCGMI_STOPPED}),
    {0},
};

/* "gpu01:4120:4377 [3] ..." and "gpu01: Test CUDA failure", behind any launcher's prefix. */
static const struct opener hosts[] = {
    HOLDS("NCCL WARN", NULL, .pattern = "([A-Za-z0-9][\\w.-]*):\\d+:\\d+ \\[-?\\d+\\] "),
    HOLDS(": Test ", NULL, .pattern = "([A-Za-z0-9][\\w.-]*): Test \\w+ failure "),
    {0},
};

static bool read_line(struct parse *parse, const struct line *line)
{
    struct match error, place;
    struct text detail = line->text, before;

    if (!parse_match(parse, openers, line->text, &error))
        return false;
    struct test_result result = {.outcome = errors[error.opener->meaning[0]].outcome};
    if (parse_match(parse, hosts, line->text, &place) && test_names_host(place.groups[1])) {
        result.host = parse_intern(parse, place.groups[1]);
        detail = text_from(detail,
                           (size_t)(place.groups[1].data - detail.data) + place.groups[1].size + 2);
    }
    text_split(line->text, "NCCL WARN ", &before, &detail);
    (result.host ? test_state : test_state_here)(parse, result,
                                                 errors[error.opener->meaning[0]].summary, detail);
    return true;
}

const struct parser test_error_parser = {.openers = openers, .sees_all = true, .line = read_line};
