/* The times in the prefixes that dmesg, /dev/kmsg, the journal and syslog give a kernel line. */
#ifndef PARSE_KERNEL_STAMP_H
#define PARSE_KERNEL_STAMP_H

#include "parse/parser.h"

/* A date with no year gets that of the collection, if that is known. */
struct stamp kernel_stamp_of(struct parse *parse, struct text line);

#endif
