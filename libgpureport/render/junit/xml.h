/* Suites of test cases, and the JUnit XML that GitLab, Jenkins and GitHub's reporters all read. */
#ifndef RENDER_JUNIT_XML_H
#define RENDER_JUNIT_XML_H

#include "render/render.h"

enum outcome { PASSED, FAILURE, ERROR, SKIPPED, OUTCOME_COUNT };

struct test_case {
    const char *name;
    enum outcome outcome;
    enum gpureport_status status;
    const char *text; /* lines of safe text, the first of which is the message; may be NULL */
};

struct suite {
    const char *name;
    VECTOR(struct test_case) cases;
    struct map names; /* of size_t: how often each was asked for */
    size_t outcomes[OUTCOME_COUNT];
};

typedef VECTOR(struct suite *) suite_vector;

void junit_write_xml(struct output *output, const suite_vector *suites);

#endif
