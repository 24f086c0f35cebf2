/* What the parts of hyc_place_operands share. */
#ifndef HYC_PLACEMENT_H
#define HYC_PLACEMENT_H

#include "plan/group.h"

/* Where one of a group's buffers is while it runs. */
typedef struct hyc_place {
    const hyc_use *use;
    int buffer;
    hyc_footprint part; /* what one slice takes of it */
    bool streamed;      /* it crosses as a part of the run, if it must cross */
    hyc_ref now, to;    /* where its contents are, and where new ones go */
    int area[2];        /* where new contents end up */
    hyc_ref folded;     /* the partials that a stage has accumulated, if it does */
    hyc_ref slot;       /* on the group's side, if it has one */
    /* The operand whose area on the host gets this one's new contents, or null; and whether another
     * has chosen this one so. */
    struct hyc_place *lender;
    bool lends;
    bool unpacks; /* as hyc_unpacks_slices says */
    bool carried; /* each slice appends to a slot, from which the host carries the items on */
} hyc_place;

typedef struct hyc_placement {
    hyc_planner *p;
    const hyc_group_plan *g;
    hyc_side side;
    int64_t slices; /* 0 if it is not sliced */
    int flights;
    hyc_place *operands, *end;
    hyc_ref *shared; /* where the next slots go, if all lie in one area */
} hyc_placement;

static inline hyc_phase hyc_phase_on(hyc_side side) {
    return side == HYC_GPU_SIDE ? HYC_QUEUED : HYC_NOW;
}

/* slots.c. The second gives an operand's own slot, or that of one which is over by the time that it
 * begins. The last says whether slices read halos from an area of the host that results go to. */
hyc_ref hyc_take_shared_area(const hyc_placement *s);
hyc_ref hyc_take_slot(const hyc_placement *s, hyc_place *o);
bool hyc_choose_lenders(const hyc_placement *s);
bool hyc_is_read_ahead(const hyc_placement *s, const hyc_place *o);

/* lists.c, for an append in slices. The first comes before the stage, and the others within it. */
void hyc_prepare_carry(const hyc_placement *s, hyc_place *o);
hyc_port hyc_connect_to_carry(const hyc_placement *s, hyc_place *o);
void hyc_emit_carry(const hyc_placement *s);

/* strides.c. The first takes old contents out of a strided array, unless each slice is to copy its
 * own. The second says whether each slice is to copy its new contents into one. */
void hyc_pack_operand(const hyc_placement *s, const hyc_place *o);
bool hyc_unpacks_slices(const hyc_placement *s, const hyc_place *o);

/* partials.c. The first says whether a reduction is made elsewhere, and then combined into its
 * buffer. The last three come before a stage, in each slice, and afterwards. */
bool hyc_has_partials(const hyc_placement *s, const hyc_place *o);
hyc_ref hyc_take_partials(const hyc_placement *s, const hyc_place *o);
void hyc_start_accumulating(const hyc_placement *s, hyc_place *o);
void hyc_accumulate_slice(const hyc_placement *s, const hyc_place *o);
void hyc_combine_partials(const hyc_placement *s, const hyc_place *o, hyc_ref to, hyc_ref old);

#endif
