/* Subscripts as sums of multiples of indices and sizes, and proofs that they are in range. */
#ifndef GENERATOR_ANALYSIS_FORMS_H
#define GENERATOR_ANALYSIS_FORMS_H

#include "generator/analysis/analysis.h"

enum { MAX_FORM_SIZES = 8 };

/* (constant + a multiple of each index + multiples of some sizes) / divisor. A form that is not
 * `known` stands for any value, and so does all that is made from it. */
typedef struct form {
    bool known;
    int64_t constant, divisor, by_index[HYC_MAX_INDICES];
    struct {
        int number;
        int64_t factor;
    } sizes[MAX_FORM_SIZES];
    int size_count;
} form;

form constant_form(int64_t value);
form index_form(int index);
form size_form(const analysis *a, int number);
form bound_form(const analysis *a, const model_bound *bound);

bool is_constant_form(const form *value);

/* For the rules from HYC_SIZE_ADD on. */
form combine_forms(hyc_size_rule rule, form left, form right);

/* The same for the least or the most that each may be. This can also move a quotient by a constant,
 * as in `(i + 1) / 2 - 1`. */
form combine_bounds(hyc_size_rule rule, form left, form right, bool is_most);

/* Whether it is 0 or more at every point of the routine's first `depth` loops. False may only mean
 * that no proof was found. */
bool is_never_negative(const analysis *a, int routine, int depth, form value);

/* What holds of a subscript for this extent, but for its text. */
model_subscript judge_subscript(const analysis *a, int routine, int depth, form value, int extent);

/* The same for one that may be anywhere from `least` to `most`; `direct` is about the first. */
model_subscript judge_subscripts(const analysis *a, int routine, int depth, form least, form most,
                                 int extent);

#endif
