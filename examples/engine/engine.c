/*
 * A workflow engine in miniature: it pushes what its nodes printed straight from memory, then
 * prints the report and acts on the findings.
 *
 *   cc engine.c $(pkg-config --cflags --libs gpureport) -o engine && ./engine [FORMAT]
 */
#include <errno.h>
#include <gpureport/gpureport.h>
#include <stdio.h>

#define H100 "NVIDIA H100 80GB HBM3, 81559 MiB, 550.54.15, 9.0\n"

static const struct {
    const char *node, *label, *message;
} rows[] = {
    {"node-gpu01", "stdout", "GPU INFO:\n" H100 H100 "CUDA_VERSION: 12.4"},
    {"node-gpu02", "stdout",
     "GPU INFO:\nFailed to initialize NVML: Driver/library version mismatch"},
    {"node-gpu01", "stdout", "%scratch: [OK] 2.9T free"},
    {"node-gpu01", "transition-success", "Transition SUCCESS: 0 -> end [Probe the GPUs]"},
    {"node-gpu02", "transition-failed", "Transition FAILED: 0 -> end [Probe the GPUs] - exit 18"},
};

static int write_to_file(void *file, const void *bytes, size_t size)
{
    return fwrite(bytes, 1, size, file) == size ? 0 : -EIO;
}

static int make_report(gpureport *report, const char *format)
{
    int error = gpureport_set(report, "sections", "findings,gpu-summary,check-results,transitions");
    for (size_t i = 0; i < sizeof rows / sizeof rows[0] && !error; i++) {
        const struct gpureport_record record = {
            .size = sizeof record,
            .node = rows[i].node,
            .label = rows[i].label,
            .time = "2026-01-30 10:00:00",
            .message = rows[i].message,
        };
        error = gpureport_push(report, &record);
    }
    if (!error)
        error = gpureport_build(report);
    return error ? error : gpureport_render(report, format, write_to_file, stdout);
}

int main(int argc, char **argv)
{
    gpureport *report = gpureport_new();
    if (make_report(report, argc > 1 ? argv[1] : "text") != 0) {
        fprintf(stderr, "engine: %s\n", gpureport_error(report));
        gpureport_free(report);
        return 2;
    }

    const ptrdiff_t findings = gpureport_fact_count(report, "findings");
    for (size_t i = 0; (ptrdiff_t)i < findings; i++)
        fprintf(stderr, "engine: would drain %s for %s\n",
                gpureport_fact_text(report, "findings", i, "node"),
                gpureport_fact_text(report, "findings", i, "rule"));
    const int healthy =
        gpureport_verdict(report) <= GPUREPORT_WARN && gpureport_complete(report) == 1;
    gpureport_free(report);
    return healthy ? 0 : 1;
}
