/* For those who learn in another way that a kernel log could not be read. */
#ifndef PARSE_KERNEL_LOG_H
#define PARSE_KERNEL_LOG_H

#include "facts/node.h"

struct unread kernel_log_denial(struct origin origin);

#endif
