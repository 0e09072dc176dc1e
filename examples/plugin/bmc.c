/*
 * A plugin for what a node's BMC says, as these commands print it:
 *
 *   ipmitool mc info; ipmitool sdr list
 *
 * It declares two attributes, which get drift, outliers, the policy, diff and history as the
 * built-in ones do; a rule for the sensors that are critical; and a section that sets each node's
 * inlet temperature beside its hottest GPU.
 *
 *   cc -shared -fPIC bmc.c $(pkg-config --cflags --libs gpureport) -o bmc.so
 *   gpureport --plugin ./bmc.so rack.log
 */
#include <gpureport/section.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int observe(gpureport *report, const struct gpureport_record *line, const char *attribute,
                   const char *text, double number)
{
    const struct gpureport_observation observation = {.size = sizeof observation,
                                                      .attribute = attribute,
                                                      .node = line->node,
                                                      .text = text,
                                                      .number = number};
    const int error = gpureport_observe(report, &observation);
    return error ? error : GPUREPORT_LINE_USED;
}

static void trim_end(char *text)
{
    for (size_t size = strlen(text); size && text[size - 1] == ' '; size--)
        text[size - 1] = '\0';
}

static int raise_sensor(gpureport *report, const struct gpureport_record *line, const char *sensor,
                        const char *reading)
{
    char message[128];
    snprintf(message, sizeof message, "%s is critical: %s", sensor, reading);
    const struct gpureport_finding finding = {.size = sizeof finding,
                                              .severity = GPUREPORT_FAIL,
                                              .rule = "bmc-sensor",
                                              .node = line->node,
                                              .message = message};
    return gpureport_raise(report, &finding);
}

/* "Inlet Temp       | 24 degrees C      | ok" */
static int feed(gpureport *report, void *state, const struct gpureport_record *line)
{
    char sensor[32], reading[32], status[4], *end;

    (void)state;
    if (sscanf(line->message, "Firmware Revision : %31s", reading) == 1)
        return observe(report, line, "bmc_firmware", reading, 0);
    if (sscanf(line->message, "%31[^|]| %31[^|]| %3s", sensor, reading, status) != 3 ||
        strlen(status) != 2 || !strstr("ok ns nc cr nr", status))
        return 0;
    trim_end(sensor);
    trim_end(reading);
    const int error = strstr("cr nr", status) ? raise_sensor(report, line, sensor, reading) : 0;
    if (error || strcmp(sensor, "Inlet Temp") != 0 || strcmp(status, "ns") == 0)
        return error ? error : GPUREPORT_LINE_USED;
    const long degrees = strtol(reading, &end, 10);
    if (end == reading)
        return gpureport_warn(report, "this is no inlet temperature");
    return observe(report, line, "inlet_c", NULL, (double)degrees);
}

/* NaN if it is unknown. */
static double number_at(gpureport *report, const char *table, ptrdiff_t row, const char *column)
{
    double number = NAN;
    gpureport_fact_number(report, table, (size_t)row, column, &number);
    return number;
}

static int emit(gpureport *report, void *state, const char *argument, gpureport_block *out)
{
    (void)state, (void)argument;
    gpureport_block *table = gpureport_add_table(out, "nodes", NULL);
    gpureport_hint(gpureport_add_column(table, "node", "Node"), "role", "node");
    gpureport_hint(gpureport_add_column(table, "firmware", "Firmware"), "role", "label");
    gpureport_add_column(table, "inlet_c", "Inlet °C");
    gpureport_add_column(table, "hottest_gpu_c", "Hottest GPU °C");

    const ptrdiff_t nodes = gpureport_fact_count(report, "nodes");
    const ptrdiff_t gpus = gpureport_fact_count(report, "gpus");
    int result = GPUREPORT_NO_DATA;
    /* Both tables are in the order of the nodes. */
    for (ptrdiff_t node = 0, gpu = 0; node < nodes; node++) {
        const char *name = gpureport_fact_text(report, "nodes", (size_t)node, "node");
        const char *firmware = gpureport_fact_text(report, "nodes", (size_t)node, "bmc_firmware");
        const double inlet = number_at(report, "nodes", node, "inlet_c");
        double hottest = NAN;
        for (;
             gpu < gpus && !strcmp(gpureport_fact_text(report, "gpus", (size_t)gpu, "node"), name);
             gpu++) {
            const double temperature = number_at(report, "gpus", gpu, "temperature_c");
            hottest = isnan(hottest) || temperature > hottest ? temperature : hottest;
        }
        if (!firmware && isnan(inlet))
            continue;
        gpureport_block *row = gpureport_add_row(table);
        gpureport_put_text(row, "node", name);
        gpureport_put_text(row, "firmware", firmware);
        gpureport_put_number(row, "inlet_c", inlet);
        gpureport_put_number(row, "hottest_gpu_c", hottest);
        result = 0;
    }
    return result;
}

int gpureport_plugin_v1(gpureport *report)
{
    static const struct gpureport_attribute firmware = {.size = sizeof firmware,
                                                        .name = "bmc_firmware",
                                                        .subject = "node",
                                                        .type = "text",
                                                        .summary = "The BMC's firmware version",
                                                        .traits = GPUREPORT_AGREED};
    static const struct gpureport_attribute inlet = {.size = sizeof inlet,
                                                     .name = "inlet_c",
                                                     .subject = "node",
                                                     .type = "number",
                                                     .unit = "°C",
                                                     .summary = "The temperature of its intake air",
                                                     .traits = GPUREPORT_BAD_HIGH};
    static const struct gpureport_rule rule = {
        .size = sizeof rule,
        .name = "bmc-sensor",
        .summary = "One of the BMC's sensors is critical",
        .advice = "Read 'ipmitool sel elist' on the node.",
    };
    static const struct gpureport_section section = {
        .size = sizeof section,
        .name = "bmc",
        .title = "BMC",
        .summary = "Each node's BMC firmware and inlet temperature",
        .order = 650,
        .feed = feed,
        .emit = emit,
    };
    /* The first failure stays with the report, so one check serves for all. */
    gpureport_add_attribute(report, &firmware);
    gpureport_add_attribute(report, &inlet);
    gpureport_add_rule(report, &rule);
    return gpureport_add_section(report, &section, NULL);
}
