/* The plans made so far for one set of inputs, and the areas that they use. A plan is made when it
 * is first needed, and found again by its block and its residency on entry. */
#ifndef HYC_CACHE_H
#define HYC_CACHE_H

#include "plan/passes.h"
#include "plan/plan.h"

typedef struct hyc_plan_cache {
    hyc_plan_inputs inputs;         /* of the rewritten order, if there is one */
    const hyc_rewriting *rewriting; /* or null */
    HYC_LIST(hyc_area) areas;
    int sealed;    /* areas before this one have their memory, and cannot grow */
    bool *on_gpu;  /* by buffer: its swap class is used on the GPU, or has an array there */
    bool uses_gpu; /* any routine or buffer does */
    HYC_LIST(hyc_plan *) plans;                 /* in the order in which they were made */
    int op_count;                               /* of all of them */
    const hyc_plan **of_block;                  /* the latest of each */
    hyc_arena cache_arena, plan_arena, scratch; /* these last as long as their names say */
} hyc_plan_cache;

/* Plans a call, which begins with plan 0, and within a bound all that can follow it, so that later
 * calls find their memory whichever way they go. `state` is by buffer, or null if none is written.
 * The inputs' arrays must outlive the cache. */
hyc_status hyc_cache_start(hyc_plan_cache *cache, const hyc_plan_inputs *inputs,
                           const hyc_residency *state);
void hyc_cache_free(hyc_plan_cache *cache);

/* Finds or makes the plan that a call begins with. */
hyc_status hyc_first_plan(hyc_plan_cache *cache, const hyc_residency *state, const hyc_plan **plan);

/* Sets plan->next[way]. */
hyc_status hyc_next_plan(hyc_plan_cache *cache, const hyc_plan *plan, int way);

/* Sets head->loop, unless some plans of the following rounds are not made yet. */
hyc_status hyc_plan_loop(hyc_plan_cache *cache, const hyc_plan *head);

/* Whether so many plans have piled up that they should go. hyc_cache_restart drops them, keeps the
 * areas, and replaces `plan` with its like. */
bool hyc_cache_is_full(const hyc_plan_cache *cache);
hyc_status hyc_cache_restart(hyc_plan_cache *cache, const hyc_plan **plan);

/* The bytes of this kind that the plans need, callers' arrays aside. */
size_t hyc_cache_bytes(const hyc_plan_cache *cache, hyc_memory memory);

/* HYC_MEMORIES for HYC_NOWHERE. */
static inline hyc_memory hyc_memory_of(const hyc_plan_cache *cache, int area) {
    return area == HYC_NOWHERE ? HYC_MEMORIES : cache->areas.items[area].memory;
}

/* print.c: for --explain --plan. `resident`, unless null, says by the block that opens a loop
 * whether the resident kernel runs it. */
void hyc_print_plans(FILE *file, const hyc_plan_cache *cache, const bool *resident);

/* check.c: for the tests. Fails with the first invariant that the plan breaks. */
hyc_status hyc_check_plan(const hyc_plan_cache *cache, const hyc_plan *plan);

#endif
