/* What dcgmi's tables and its JSON share. */
#ifndef PARSE_BURN_IN_DCGMI_H
#define PARSE_BURN_IN_DCGMI_H

#include "parse/burn_in/test.h"

/* One test of `dcgmi diag`, or the whole of `dcgmi health`, while it is being read. */
struct dcgmi_test {
    const char *name;
    bool ran; /* on some GPU, it was not skipped */
    enum test_outcome outcome;
    gpu_set gpus; /* that had this outcome */
    struct origin origin;
    struct buffer message;
};

/* A run of `dcgmi diag`. */
struct dcgmi_run {
    size_t passed, failed;
    struct buffer setup;
};

/* "0, 1, 3". */
gpu_set dcgmi_read_gpus(struct text list);
/* Takes in "Pass", "Fail", "Warning", "Skip" and the like. Returns false for any other word. */
bool dcgmi_note_status(struct parse *parse, struct dcgmi_test *test, struct text word,
                       gpu_set gpus);
/* Appends to the test's message, with runs of blanks as one. */
void dcgmi_add_message(struct parse *parse, struct dcgmi_test *test, struct text text);

/* Each states what was read, and leaves the test or run empty. */
void dcgmi_end_test(struct parse *parse, struct dcgmi_run *run, struct dcgmi_test *test);
void dcgmi_end_run(struct parse *parse, struct dcgmi_run *run);
void dcgmi_end_health(struct parse *parse, struct dcgmi_test *health);

#endif
