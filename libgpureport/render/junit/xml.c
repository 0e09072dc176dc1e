/* Writes suites as XML. */
#include "render/junit/xml.h"

#include "render/safe_text.h"

struct writer {
    struct output *output;
    struct buffer class; /* of the suite that is being written */
    struct buffer spare;
};

/* The text is printable, but for line ends. */
static void write_escaped(struct buffer *out, struct text text)
{
    static const char special[] = "&<>\"";
    static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&quot;"};

    for (size_t i = 0; i < text.size; i++) {
        const char *found = memchr(special, text.data[i], sizeof special - 1);
        if (found)
            buffer_add_string(out, entities[found - special]);
        else
            buffer_add_byte(out, text.data[i]);
    }
}

static void write_attribute(struct writer *writer, const char *name, const char *prefix,
                            struct text value)
{
    struct buffer *out = &writer->output->buffer;

    buffer_clear(&writer->spare);
    safe_text_write(&writer->spare, value);
    buffer_printf(out, " %s=\"%s", name, prefix);
    write_escaped(out, buffer_text(&writer->spare));
    buffer_add_byte(out, '"');
}

static void write_case(struct writer *writer, const struct test_case *test)
{
    static const char *const elements[] = {"system-out", "failure", "error", "skipped"};
    const struct text text = text_trim_end(text_of(test->text));
    struct buffer *out = &writer->output->buffer;

    buffer_add_string(out, "    <testcase");
    write_attribute(writer, "classname", "gpureport.", buffer_text(&writer->class));
    write_attribute(writer, "name", "", text_of(test->name));
    if (test->outcome == PASSED && !text.size) {
        buffer_add_string(out, " time=\"0\"/>\n");
        return;
    }
    const struct text said = text.size ? text : text_of(status_name(test->status));
    buffer_printf(out, " time=\"0\">\n      <%s", elements[test->outcome]);
    if (test->outcome == FAILURE || test->outcome == ERROR)
        write_attribute(writer, "type", "", text_of(status_name(test->status)));
    if (test->outcome != PASSED)
        write_attribute(writer, "message", "", text_head(said, text_find_byte(said, '\n')));
    buffer_add_byte(out, '>');
    write_escaped(out, said);
    buffer_printf(out, "</%s>\n    </testcase>\n", elements[test->outcome]);
}

static void write_counts(struct buffer *out, const size_t *outcomes)
{
    buffer_printf(out,
                  " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\" time=\"0\">\n",
                  outcomes[PASSED] + outcomes[FAILURE] + outcomes[ERROR] + outcomes[SKIPPED],
                  outcomes[FAILURE], outcomes[ERROR], outcomes[SKIPPED]);
}

static void write_suite(struct writer *writer, const struct suite *suite)
{
    struct buffer *out = &writer->output->buffer;

    /* Jenkins splits a class name at its last dot, and "transitions:10.0.0.1" has some. */
    buffer_format(&writer->class, "%s", suite->name);
    for (size_t i = 0; i < writer->class.size; i++)
        if (writer->class.data[i] == '.')
            writer->class.data[i] = '_';
    buffer_add_string(out, "  <testsuite");
    write_attribute(writer, "name", "", text_of(suite->name));
    write_counts(out, suite->outcomes);
    for (size_t i = 0; i < suite->cases.count; i++) {
        write_case(writer, &suite->cases.items[i]);
        output_drain(writer->output);
    }
    buffer_add_string(out, "  </testsuite>\n");
}

void junit_write_xml(struct output *output, const suite_vector *suites)
{
    struct writer writer = {output, {.arena = output->scratch}, {.arena = output->scratch}};
    size_t totals[OUTCOME_COUNT] = {0};

    for (size_t i = 0; i < suites->count; i++)
        for (size_t outcome = 0; outcome < OUTCOME_COUNT; outcome++)
            totals[outcome] += suites->items[i]->outcomes[outcome];
    buffer_add_string(&output->buffer, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                                       "<testsuites name=\"gpureport\"");
    write_counts(&output->buffer, totals);
    for (size_t i = 0; i < suites->count; i++)
        write_suite(&writer, suites->items[i]);
    buffer_add_string(&output->buffer, "</testsuites>\n");
}
