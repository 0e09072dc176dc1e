/* Where gpureport refuses an input, with -E2BIG. docs/limits.md states each of them. */
#ifndef BASE_LIMITS_H
#define BASE_LIMITS_H

#include <stddef.h>

#define MIB ((size_t)1 << 20)

#define LIMIT_LINE_BYTES (16 * MIB) /* longer JSON is streamed */
#define LIMIT_RECORD_BYTES                                                                         \
    (64 * MIB)         /* a CSV record, a table's row, an element of a JSON array                  \
                        */
#define LIMIT_DEPTH 64 /* JSON and YAML */
#define LIMIT_YAML_BYTES (16 * MIB)
#define LIMIT_YAML_NODES 1000000 /* with aliases expanded */
#define LIMIT_NODE_NAME_BYTES 255
#define LIMIT_GPUS_PER_NODE 4096
#define LIMIT_PORTS_PER_NODE 4096
#define LIMIT_DECLARED_ATTRIBUTES 256
#define LIMIT_ZSTD_WINDOW_LOG 27
#define LIMIT_PATTERN_STEPS 1000000 /* pcre2's match limit, for one line */
#define LIMIT_WARNINGS 100

/* In a report, and in one host list. A fuzzer would spend its time on lists of a million. */
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
#define LIMIT_NODES 1000
#else
#define LIMIT_NODES 1000000
#endif

#endif
