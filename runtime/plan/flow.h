/* What follows from an algorithm's order alone: its blocks, and which contents are still needed. */
#ifndef HYC_FLOW_H
#define HYC_FLOW_H

#include "base/arena.h"
#include "base/rules.h"

/* Steps [first, end) are runs and swaps. Step `end` decides which block is next, or is the return.
 */
typedef struct hyc_block {
    int first, end;
    int next[2]; /* by whether that step jumps; -1 where there is no such way */
    int loop; /* for a %repeat, its end or a %break: the block that ends in the %repeat; else -1 */
    int within;     /* the block that ends in the innermost %repeat around this one; else -1 */
    hyc_turn turn;  /* step `end`; its kind is HYC_RUN for the return */
    uint64_t *live; /* a bit for each buffer whose contents on entry may be read */
} hyc_block;

typedef HYC_LIST(int) hyc_numbers;

typedef struct hyc_flow {
    hyc_block *blocks;
    int block_count;
    int *swap_class;             /* by buffer: the next in a ring of all that swaps connect */
    int *first_write;            /* by buffer: the first step that writes or swaps it, or INT_MAX */
    hyc_numbers callers, states; /* the buffers that are the caller's, and that are state */
    hyc_numbers shape_sizes;     /* the extents, bounds and halos, on which plans depend */
    hyc_numbers varying_sizes, rounds; /* the second are those of the first that are rounds */
    hyc_numbers lists;
} hyc_flow;

void hyc_flow_analyse(hyc_flow *flow, const hyc_algorithm *algorithm, hyc_arena *arena);

/* The rest of the block that has this step, which may be the return. */
hyc_block hyc_flow_before(const hyc_flow *flow, const hyc_algorithm *algorithm, int step,
                          hyc_arena *arena);

/* Whether a %break or %if jumps, given the bytes of its flag. */
bool hyc_test_jumps(const hyc_step *test, const void *flag, size_t bytes);

/* Whether a block lies inside the loop that another opens. */
static inline bool hyc_is_within(const hyc_flow *flow, int block, int opener) {
    return block > opener && block < flow->blocks[opener].next[1];
}

static inline bool hyc_begins_round(const hyc_flow *flow, int block) {
    return block > 0 && flow->blocks[block].within == block - 1;
}

/* The block after this one, or after all of the %if that ends it. */
int hyc_next_unconditional(const hyc_flow *flow, int block);

static inline bool hyc_is_live(const hyc_block *block, int buffer) {
    return block->live[buffer / 64] >> (buffer % 64) & 1;
}

/* Whether a step is a swap right after another. Lists and their counts may be apart between the
 * two.
 */
static inline bool hyc_is_within_swap(const hyc_algorithm *algorithm, int step) {
    return step > 0 && algorithm->steps[step].kind == HYC_SWAP &&
           algorithm->steps[step - 1].kind == HYC_SWAP;
}

/* Whether a buffer's contents outlast the call. */
static inline bool hyc_is_result(hyc_role role) {
    return role != HYC_SCRATCH && role != HYC_INPUT;
}

#endif
