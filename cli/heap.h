/* What the command, which owns its process, asks of the C library's heap. */
#ifndef CLI_HEAP_H
#define CLI_HEAP_H

#include <stdbool.h>

/* With one heap a report reuses what the parsers' thread has freed. A history's two would queue. */
void heap_tune(bool for_history);
/* Gives back what reading has freed, since a large report grows in pages of its own. */
void heap_trim(void);

#endif
