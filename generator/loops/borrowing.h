/* A body with a loop is slow to compile. A kernel can run any neighbouring part of its chain, so a
 * chain with such a body borrows the kernel of a longer one that it is a part of. */
#ifndef GENERATOR_LOOPS_BORROWING_H
#define GENERATOR_LOOPS_BORROWING_H

#include "generator/loops/describe.h"

/* Lists the chain among the writer's "borrowers", unless it needs a kernel of its own. */
bool borrow_kernel(loop_writer *writer, int chain);

#endif
