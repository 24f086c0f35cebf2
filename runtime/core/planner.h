/* The parts of the planner, which work on one plan together. */
#ifndef HYC_PLANNER_H
#define HYC_PLANNER_H

#include "core/plan.h"

/* Who reads some contents before they are overwritten. */
enum {
    HYC_WANTED_ON_HOST = 1 << HYC_CPU_SIDE,
    HYC_WANTED_ON_GPU = 1 << HYC_GPU_SIDE,
    HYC_WANTED_LATER = 4
};

/* A swap, or neighbouring steps on one side that can run index by index together. */
typedef struct hyc_group {
    int first, end;
    hyc_side side;
    int needs;     /* the last step of the other side that it must follow, or -1 */
    bool overlaps; /* a CPU routine can run while it does */
} hyc_group;

typedef HYC_LIST(int) hyc_numbers;

typedef struct hyc_planner {
    hyc_program *program;
    const hyc_layout *layout;
    const hyc_algorithm *algorithm;
    const hyc_block *block;
    hyc_arena *arena; /* for this plan's making only */

    HYC_LIST(hyc_group) groups; /* in the order in which they start */
    uint8_t **wanted;           /* by step of the block and access: once the step is done */
    uint8_t *wanted_at_entry, *wanted_at_exit; /* by buffer */

    hyc_residency *at; /* by buffer */
    bool *home_is_taken;
    hyc_numbers free, resting, retired; /* areas of the pool */

    HYC_LIST(hyc_op) ops;
    HYC_LIST(hyc_crossing) crossings;
    int step, reach; /* the first and last step being planned */
    hyc_op stage;    /* the stage being planned; no lanes if none */
    int stage_at;
    int *use_of; /* by buffer, while a group is planned: its use's number from 1, or 0 */
} hyc_planner;

static inline const hyc_routine *hyc_routine_at(const hyc_algorithm *algorithm, int step) {
    return &algorithm->routines[algorithm->steps[step].target];
}

/* plan_block.c: returns the residency at the exit, in the passing arena. */
const hyc_residency *hyc_plan_block(hyc_program *program, hyc_plan *plan);

/* schedule.c: sets the groups, and what is wanted. */
void hyc_schedule(hyc_planner *p);
bool hyc_can_slice(const hyc_layout *layout, int routine);
bool hyc_follows_in_chain(const hyc_layout *layout, int step);

/* pool.c */
void hyc_pool_start(hyc_planner *p);
hyc_memory hyc_memory_of(const hyc_planner *p, int area);
bool hyc_is_writable(const hyc_planner *p, int area);
int hyc_pool_take(hyc_planner *p, hyc_memory memory, size_t bytes, int buffer);
/* An area for the buffer's contents: a home if one is free. `landing` says that they are about to
 * come from the GPU; hyc_landing_memory tells what kind they would get. */
int hyc_acquire(hyc_planner *p, int buffer, hyc_side side, bool landing);
hyc_memory hyc_landing_memory(const hyc_planner *p, int buffer);
int hyc_take_home(hyc_planner *p, int home);
/* Retired areas become free at hyc_release, when the operations that use them are all planned. */
void hyc_retire(hyc_planner *p, int area);
void hyc_release(hyc_planner *p);
/* Makes `area`, which may be nowhere, the buffer's on that side. */
void hyc_settle(hyc_planner *p, int buffer, hyc_side side, int area);
void hyc_discard(hyc_planner *p, int buffer);

/* transfers.c. Between open and close, references and operations are those of one slice, which has
 * `unit` bytes of the buffer for each index; a unit of 0 means the whole buffer. */
void hyc_open_stage(hyc_planner *p, hyc_side side, int64_t count, int64_t length,
                    hyc_purpose purpose);
void hyc_close_stage(hyc_planner *p);
int64_t hyc_slice_length(int64_t count, size_t slices);
size_t hyc_bus_slices(const hyc_planner *p, size_t crossing, size_t held);
void hyc_emit(hyc_planner *p, hyc_op op);
void hyc_emit_copy(hyc_planner *p, int buffer, size_t unit, hyc_ref to, hyc_ref from);
void hyc_emit_fill(hyc_planner *p, int buffer, size_t unit, hyc_ref to, hyc_mode mode);
void hyc_emit_identity(hyc_planner *p, int buffer, size_t bytes, hyc_ref to, hyc_mode mode);
hyc_ref hyc_slot(hyc_planner *p, hyc_memory memory, int buffer, size_t unit);
/* Pinned memory from which the GPU can take the buffer's host copy, or where it can leave what is
 * meant for `area`. Each notes the crossing. `mapped` says that a kernel will take it. */
hyc_ref hyc_source(hyc_planner *p, int buffer, size_t unit, bool mapped);
hyc_ref hyc_sink(hyc_planner *p, int buffer, size_t unit, int area);
/* The lazy rule: gives each of the buffers a current copy on that side, unless it has one. */
void hyc_bring(hyc_planner *p, const int *buffers, int count, hyc_side side);

/* Moves the buffer's copy on that side to another area. */
void hyc_relocate(hyc_planner *p, int buffer, hyc_side side, int area);

static inline hyc_ref hyc_in(int area, size_t unit) {
    return (hyc_ref){area, HYC_BY_INDEX, unit};
}

/* plan_group.c */
void hyc_plan_group(hyc_planner *p, const hyc_group *group);

/* waits.c: puts a wait wherever the host or a lane would run into the queue. */
void hyc_place_waits(hyc_planner *p);

#endif
