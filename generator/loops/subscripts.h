/* Writes subscripts as C: offsets into flat arrays, with a check or an edge rule wherever the range
 * is not proved. <hycuda/loops/subscript.h> has the macros. */
#ifndef GENERATOR_LOOPS_SUBSCRIPTS_H
#define GENERATOR_LOOPS_SUBSCRIPTS_H

#include "generator/analysis/code.h"
#include "generator/loops/describe.h"
#include "generator/sweep_model.h"

/* The row-major offset of the element with these subscripts, one for each extent. */
const char *offset_in(const loop_writer *writer, int buffer, const char *const *subscripts);

/* "subscript 2 of 'u'", as a string literal. */
const char *name_subscript(const loop_writer *writer, int buffer, int axis);

/* What becomes of one token of a body. Space and comments stay, and so do line numbers. */
typedef struct token_edit {
    const char *before;  /* or null */
    const char *instead; /* null keeps the token */
} token_edit;

/* Puts text round a token, or round what has replaced it. */
void surround(const loop_writer *writer, token_edit *edits, const code *body, int place,
              const char *before, const char *after);

/* bodies.c. The tokens [first, end) with their edits, and the text between them from `from` on. */
const char *edit_text(loop_writer *writer, const code *body, const token_edit *edits,
                      const char *from, int first, int end);

/* Puts a pragma before a `for`, unless it has one or the body has its own. */
void unroll(const loop_writer *writer, token_edit *edits, const code *body, int keyword,
            const char *pragma);

/* By token, and one more for the body's end. */
token_edit *rewrite_subscripts(loop_writer *writer, int routine, const code *body);

/* The same for a stencil's point function, where fields are taps and variables. */
token_edit *rewrite_for_point(loop_writer *writer, int routine, const code *body);

/* For the point function of a face: whether its cell is at one of these sides. */
const char *test_sides(const loop_writer *writer, const model_stencil *stencil, unsigned sides);

/* An int64_t expression over `hyc_in`, `hyc_arrays` and hyc_index_K. */
const char *write_bound(const loop_writer *writer, int routine, const model_bound *bound);

#endif
