/* What a body's tokens say of its cost. They can show that it is cheap, but never that it is not,
 * so they only choose among methods that are correct for any body. */
#ifndef GENERATOR_ANALYSIS_COSTS_H
#define GENERATOR_ANALYSIS_COSTS_H

#include "generator/model.h"
#include "parser/c_tokens.h"

/* Whether it may call a function or use a macro, other than those of a few instructions. */
bool makes_calls(const model *m, int routine);

/* Whether it is a function such as `exp`. */
bool is_maths_call(c_token token);

/* Whether it is a keyword that takes brackets, or a function of C or hycuda that bodies often call.
 */
bool is_known_word(c_token token);

#endif
