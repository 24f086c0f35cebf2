/* What the two halves of the rewriting share. passes.c turns sweeps into passes, and splits.c
 * rearranges loops until they are sweeps. */
#ifndef HYC_REWRITER_H
#define HYC_REWRITER_H

#include "plan/passes.h"
#include "plan/round_forms.h"
#include "plan/sizes.h"

typedef struct rewriter {
    const hyc_plan_inputs *in;
    const hyc_algorithm *stated;
    hyc_arena *arena;
    const int *depths; /* by sweep */
    HYC_LIST(hyc_size) sizes;
    HYC_LIST(hyc_buffer) buffers;
    HYC_LIST(hyc_routine) routines;
    HYC_LIST(hyc_step) steps;
    HYC_LIST(hyc_pass) passes;
    HYC_LIST(hyc_origin) origins;
    hyc_numbers twins, fixed_counts;
    bool changed;
} rewriter;

/* A loop that is yet to be added: some rounds of some of the steps of a stated one. */
typedef struct loop {
    hyc_step repeat;
    hyc_steps_range round;
    const hyc_step *stated;
    hyc_origin origin; /* all of the outermost loop that it comes from */
} loop;

/* passes.c. The first gives the sweep that would run all of a round, or null. */
const hyc_sweep *hyc_sweep_of_round(const rewriter *r, hyc_steps_range round);
void hyc_rewrite_steps(rewriter *r, hyc_steps_range steps);
void hyc_rewrite_loop(rewriter *r, const loop *l);
void hyc_keep_loop(rewriter *r, const loop *l);

/* splits.c. False, with nothing added, if that would lead to no sweep. */
bool hyc_split_loop(rewriter *r, const loop *l);

/* Sizes that are known are folded, so a loop whose count is fixed needs no case of its own. */

static inline int add_size(rewriter *r, hyc_size size) {
    HYC_APPEND(r->arena, r->sizes, size);
    return r->sizes.count - 1;
}

static inline int constant(rewriter *r, int64_t value) {
    return add_size(r, (hyc_size){"passes", HYC_SIZE_CONSTANT, .value = value});
}

static inline int add_round(rewriter *r) {
    return add_size(r, (hyc_size){"pass", HYC_SIZE_ROUND, .varies = true});
}

/* Gives -1 for a size that is no constant. */
static inline int64_t value_of(const rewriter *r, int size) {
    return r->sizes.items[size].rule == HYC_SIZE_CONSTANT ? r->sizes.items[size].value : -1;
}

static inline bool varies(const rewriter *r, int size) {
    return r->sizes.items[size].varies;
}

static inline int apply(rewriter *r, hyc_size_rule rule, int left, int right) {
    int64_t value;
    if (value_of(r, left) >= 0 && value_of(r, right) >= 0 &&
        !hyc_size_apply(rule, value_of(r, left), value_of(r, right), &value))
        return constant(r, value);
    return add_size(
        r, (hyc_size){"passes", rule, left, right, .varies = varies(r, left) || varies(r, right)});
}

static inline int apply_to(rewriter *r, hyc_size_rule rule, int left, int64_t right) {
    return apply(r, rule, left, constant(r, right));
}

/* It cannot overflow. */
static inline int divide_up(rewriter *r, int count, int divisor) {
    const int whole = apply(r, HYC_SIZE_DIVIDE, count, divisor);
    const int rest = apply(r, HYC_SIZE_MODULO, count, divisor);
    return apply(r, HYC_SIZE_ADD, whole, apply_to(r, HYC_SIZE_MIN, rest, 1));
}

static inline void add_step(rewriter *r, hyc_step step, hyc_origin origin) {
    HYC_APPEND(r->arena, r->steps, step);
    HYC_APPEND(r->arena, r->origins, origin);
}

#endif
