/* What the planner's passes share while they make one plan. block.c lists them in order. */
#ifndef HYC_PLANNER_H
#define HYC_PLANNER_H

#include "plan/cache.h"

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

typedef struct hyc_planner {
    hyc_plan_cache *cache;
    const hyc_plan_inputs *in;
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
    int step, last_step; /* those being planned */
    int stage_at;        /* the operation of the latest stage */
    int *use_of;    /* by buffer, while a group's uses are found: its use's number from 1, or 0 */
    bool *measured; /* by buffer: a count that the host has read since it last changed */
} hyc_planner;

/* block.c: fills in the plan, and gives the residency at its exit, in the scratch arena. */
const hyc_residency *hyc_plan_block(hyc_plan_cache *cache, hyc_plan *plan);

/* schedule.c */
void hyc_form_groups(hyc_planner *p);
void hyc_order_groups(hyc_planner *p);
void hyc_find_wanted(hyc_planner *p);
bool hyc_follows_in_chain(const hyc_plan_inputs *in, int step);

/* group.c: emits the operations of the first of these groups, which is no swap, and of any that can
 * share a stage with it. Gives their number. */
int hyc_plan_groups(hyc_planner *p, const hyc_group *groups, int count);

/* waits.c */
void hyc_place_waits(hyc_planner *p);
void hyc_find_graphs(hyc_planner *p);

/* trains.c */
void hyc_find_trains(hyc_planner *p);

/* pool.c */
void hyc_start_pool(hyc_planner *p);
bool hyc_is_writable(const hyc_planner *p, int area);
int hyc_pool_take(hyc_planner *p, hyc_memory memory, size_t bytes, int buffer);
/* The same, but it takes the largest free area, even if that is much too large or must grow. */
int hyc_pool_take_largest(hyc_planner *p, hyc_memory memory, size_t bytes, int buffer);
/* An area for the buffer's contents: a home if one is free. `download` says that they are about to
 * come from the GPU; hyc_download_memory tells what kind they would get. */
int hyc_acquire(hyc_planner *p, int buffer, hyc_side side, bool download);
hyc_memory hyc_download_memory(const hyc_planner *p, int buffer);
int hyc_take_home(hyc_planner *p, int home);
/* Retired areas become free at hyc_release, when the operations that use them are all planned. */
void hyc_retire(hyc_planner *p, int area);
void hyc_release(hyc_planner *p);
/* Makes `area`, which may be nowhere, the buffer's on that side, and retires the old one. */
void hyc_set_area(hyc_planner *p, int buffer, hyc_side side, int area);
void hyc_discard(hyc_planner *p, int buffer);
/* Carries out the swaps among these steps. */
void hyc_swap_areas(hyc_planner *p, int first, int end);

/* transfers.c. The operations between the opening and the closing of a stage apply to each slice.
 */
void hyc_open_stage(hyc_planner *p, struct hyc_stage stage, hyc_purpose purpose);
void hyc_close_stage(hyc_planner *p);
void hyc_emit(hyc_planner *p, hyc_op op, const hyc_port *ports, int port_count);
void hyc_emit_copy(hyc_planner *p, hyc_footprint footprint, hyc_ref to, hyc_ref from);
void hyc_emit_fill(hyc_planner *p, hyc_footprint footprint, hyc_ref to, hyc_mode mode);
/* For partials, whose type may not be the buffer's. */
void hyc_emit_fill_as(hyc_planner *p, hyc_footprint footprint, hyc_ref to, hyc_mode mode,
                      hyc_type type);
/* Room for one slice's region in each lane, or without a stage for the buffer. */
hyc_ref hyc_slot(hyc_planner *p, hyc_memory memory, hyc_footprint footprint);
/* The same, but in no area yet. */
hyc_ref hyc_lay_out_slots(const hyc_planner *p, hyc_memory memory, hyc_footprint footprint);
/* Pinned memory from which the GPU can take the buffer's host copy, or where it can leave what is
 * meant for `area`. Each notes the crossing. */
typedef enum hyc_taking {
    HYC_COPIED,
    HYC_MAPPED,   /* by a kernel */
    HYC_SET_ASIDE /* copied, from a slot even if the area is pinned, since results are to go there
                   */
} hyc_taking;
hyc_ref hyc_upload_source(hyc_planner *p, hyc_footprint footprint, hyc_taking how);
hyc_ref hyc_download_target(hyc_planner *p, hyc_footprint footprint, int area);
/* The lazy rule: gives each of the buffers a current copy on that side, unless it has one. */
void hyc_bring(hyc_planner *p, const int *buffers, int count, hyc_side side);
/* Moves the buffer's copy on that side to another area. */
void hyc_relocate(hyc_planner *p, int buffer, hyc_side side, int area);

/* lists.c. The first has the host read the count of a buffer that is a list, unless it has. That
 * cannot be done within a stage. */
void hyc_measure(hyc_planner *p, int buffer);
void hyc_measure_loop(hyc_planner *p, const hyc_routine *routine); /* if a count bounds it */
void hyc_check_count(hyc_planner *p, int count, int routine);
void hyc_check_given_counts(hyc_planner *p);

/* strides.c. The first says whether an area is a caller's strided array. The second says whether a
 * routine on that side may yet use the buffer, or one that it swaps with, once `step` is reached.
 */
bool hyc_is_strided(const hyc_plan_inputs *in, int area);
bool hyc_may_use_from(const hyc_planner *p, int step, int buffer, hyc_side side);

/* slicing.c */
/* How many slices suit these bytes crossing the bus, and these held on the GPU meanwhile. They are
 * `staged` if the host copies them too. */
size_t hyc_bus_slices(const hyc_plan_inputs *in, size_t crossing, size_t held, bool staged);

#endif
