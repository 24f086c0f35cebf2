/* The code for bodies that append. */
#ifndef GENERATOR_LOOPS_APPENDS_H
#define GENERATOR_LOOPS_APPENDS_H

#include "generator/loops/describe.h"

/* Adds a list or a count that is appended to: to the body's signature, prologue and epilogue. */
void describe_append(const loop_writer *writer, scope *body, int routine, int access);

/* The kernel of a nest that appends. */
char *write_appending_nest(loop_writer *writer, int chain);

/* Whether the chain that has this code is a case of the resident kernel. */
bool can_reside(const model *m, int code);

/* The second says how a chain or an appending nest runs as a task on the GPU, and gives
 * `can_reside`. */
void start_tasks(loop_writer *writer);
bool describe_task(loop_writer *writer, scope *item, int chain);

#endif
