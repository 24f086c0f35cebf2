/* Decides whether the GPU runs a loop's rounds without the host, and how. */
#ifndef HYC_LOOPS_H
#define HYC_LOOPS_H

#include "plan/cache.h"

/* A loop kernel, but for its addresses and its start. */
typedef struct hyc_kernel_plan {
    hyc_loop_kernel kernel;
    int areas[HYC_LOOP_AREAS + 1], sizes[HYC_LOOP_SIZES]; /* that its numbers stand for */
    const hyc_plan *plans[HYC_LOOP_BLOCKS];               /* likewise, by block */
    int plan_count;
    int opener;       /* the block that ends in its outermost %repeat */
    int launches;     /* brief ones that take as long as a graph of all its blocks would */
    bool tests_flags; /* so that only the GPU can tell where it ends */
    bool may_give_up; /* launches might be faster, and would give the same bits */
    bool may_be_long; /* and some step may take any time, where a launch would have more blocks */
} hyc_kernel_plan;

/* For a plan that begins a round. */
typedef struct hyc_loop_plan {
    enum hyc_loop_method {
        HYC_HOST_LOOP,  /* the host queues the round */
        HYC_GRAPH_LOOP, /* it and those that follow are a trace, which may become a graph */
        HYC_KERNEL_LOOP /* one kernel runs them, and perhaps those of loops around this one */
    } method;
    const hyc_kernel_plan *kernel;
} hyc_loop_plan;

static inline const char *hyc_method_name(const hyc_loop_plan *loop, bool is_resident) {
    return loop->method == HYC_KERNEL_LOOP || is_resident ? "one kernel" : "a graph";
}

static inline int hyc_block_number(const hyc_plan_cache *cache, const hyc_plan *plan) {
    return (int)(plan->block - cache->inputs.flow->blocks);
}

/* A step that needs the host in every round of the loop that a block opens; else -1. */
int hyc_step_for_host(const hyc_plan_inputs *in, int opener);

/* Whether the GPU may come to run the loop around a block by itself, and then tests its flag. */
bool hyc_gpu_may_test(const hyc_plan_inputs *in, const hyc_block *block);

hyc_plan_needs hyc_needs_of(const hyc_plan_cache *cache, const hyc_plan *plan);

/* For the rounds from this plan on. null if some of their plans are not made yet. */
const hyc_loop_plan *hyc_decide_loop(hyc_plan_cache *cache, const hyc_plan *head);

/* What the GPU leaves out when it runs a loop: only flags are downloaded, and it tests those. */
static inline bool hyc_is_for_host(const hyc_op *op) {
    return op->kind == HYC_OP_ENTER || op->kind == HYC_OP_WAIT ||
           (op->kind == HYC_OP_COPY && op->purpose == HYC_DOWNLOAD);
}

/* loop_kernels.c. The second fills in all but `plans`, `plan_count` and `opener`, from those. It is
 * false if they do not fit. */
bool hyc_suits_loop_kernel(const hyc_plan_inputs *in, const hyc_plan *plan);
bool hyc_describe_loop_kernel(const hyc_plan_inputs *in, hyc_kernel_plan *result);

#endif
