/* Carries blocks of memory, in order, from the thread that fills them to one that takes them. */
#ifndef BASE_CONVEYOR_H
#define BASE_CONVEYOR_H

#include "base/arena.h"

enum { CONVEYOR_BLOCK_BYTES = 256 * 1024 };

struct conveyor;

/* Runs on the second thread. After it returns false, later blocks are dropped. */
typedef bool (*conveyor_take_fn)(void *user, char *block, size_t size);

/* NULL if there can be no second thread, or when memory runs out. */
struct conveyor *conveyor_start(struct arena *arena, conveyor_take_fn take, void *user);
/* The block to fill next, aligned as the arena aligns. */
char *conveyor_block(struct conveyor *conveyor);
/* Sends that block, and waits until another is free. False once `take` has failed. */
bool conveyor_send(struct conveyor *conveyor, size_t size);
/* Waits until every block has been taken, so that what `take` touches is safe to touch. */
void conveyor_drain(struct conveyor *conveyor);
/* Drains it and ends the thread. Its memory stays the arena's. */
void conveyor_stop(struct conveyor *conveyor);

#endif
