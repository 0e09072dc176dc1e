/*
 * For a large fleet, emits some sections on a second thread while this one runs the rules and emits
 * the others. They read nothing that the rules change, so a report is the same with one thread.
 */
#ifndef REPORT_SECTION_THREAD_H
#define REPORT_SECTION_THREAD_H

#include "base/thread.h"
#include "report/report.h"

struct section_thread {
    gpureport *report;
    gpureport handle; /* over the report's facts, with memory of its own */
    pthread_t thread;
    bool is_running;
};

/* Once the facts are merged and inspected. It may decide to do nothing. */
void section_thread_start(struct section_thread *sections, gpureport *report);
/* Waits for it, and gives the report what it has emitted, or its failure. */
void section_thread_end(struct section_thread *sections);

#endif
