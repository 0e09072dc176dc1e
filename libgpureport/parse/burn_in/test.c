#include "parse/burn_in/test.h"

void test_state(struct parse *parse, struct test_result result, const char *summary,
                struct text detail)
{
    result.summary = parse_intern(parse, text_of(summary));
    if (!result.origin.source)
        result.origin = parse->origin;
    facts_add_test_result(parse->facts, result, detail);
}

void test_state_here(struct parse *parse, struct test_result result, const char *summary,
                     struct text detail)
{
    if ((result.node = parse_node(parse)))
        test_state(parse, result, summary, detail);
}

bool test_names_host(struct text host)
{
    enum { CONTAINER_ID_DIGITS = 12 };
    uint64_t id = 0;

    return host.size && !text_is(host, "localhost") &&
           !(host.size == CONTAINER_ID_DIGITS && number_parse_hex(host, &id));
}

void test_measure(struct parse *parse, struct node *node, struct measurement measurement)
{
    measurement.name = parse_intern(parse, text_of(measurement.name));
    measurement.unit = parse_intern(parse, text_of(measurement.unit));
    measurement.setup = parse_intern(parse, text_of(measurement.setup));
    if (!measurement.origin.source)
        measurement.origin = parse->origin;
    facts_add_measurement(parse->facts, node, measurement);
}
