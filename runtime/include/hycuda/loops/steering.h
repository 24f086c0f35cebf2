/* How the way through an order follows from its sizes and flags. The host and the loop kernel both
 * steer by this. */
#ifndef HYCUDA_LOOPS_STEERING_H
#define HYCUDA_LOOPS_STEERING_H

#include <hycuda/algorithm.h>
#include <hycuda/kit/qualifiers.h>

/* Applies an arithmetic rule. Returns NULL, or what is wrong, such as "overflows". */
static inline HYC_CALLABLE const char *hyc_size_apply(hyc_size_rule rule, int64_t left,
                                                      int64_t right, int64_t *result) {
    __extension__ __int128 exact = left;
    switch (rule) {
    case HYC_SIZE_ADD:
        exact += right;
        break;
    case HYC_SIZE_SUBTRACT:
        exact -= right;
        break;
    case HYC_SIZE_MULTIPLY:
        exact *= right;
        break;
    case HYC_SIZE_MIN:
    case HYC_SIZE_MAX:
        exact = (left < right) == (rule == HYC_SIZE_MIN) ? left : right;
        break;
    case HYC_SIZE_LESS:
    case HYC_SIZE_EQUAL:
        exact = rule == HYC_SIZE_LESS ? left < right : left == right;
        break;
    case HYC_SIZE_SHIFT_LEFT:
    case HYC_SIZE_SHIFT_RIGHT:
        if (right < 0 || right > 62)
            return "shifts by less than 0 or more than 62";
        exact = rule == HYC_SIZE_SHIFT_LEFT ? exact * (INT64_C(1) << right) : left >> right;
        break;
    default:
        if (right == 0)
            return "divides by zero";
        if (left == INT64_MIN && right == -1)
            return "overflows";
        exact = rule == HYC_SIZE_DIVIDE ? left / right : left % right;
    }
    *result = (int64_t)exact;
    return *result == exact ? NULL : "overflows";
}

/* The same for a size that varies: HYC_NO_VALUE if it has none. */
static inline HYC_CALLABLE int64_t hyc_size_value(hyc_size_rule rule, int64_t left, int64_t right) {
    int64_t result = 0;
    const bool fails =
        left == HYC_NO_VALUE || right == HYC_NO_VALUE || hyc_size_apply(rule, left, right, &result);
    return fails ? HYC_NO_VALUE : result;
}

static inline HYC_CALLABLE bool hyc_is_set(const void *flag, size_t bytes) {
    char bits = 0;
    for (size_t k = 0; k < bytes; k++)
        bits |= ((const char *)flag)[k];
    return bits != 0;
}

static inline HYC_CALLABLE bool hyc_can_turn(const hyc_turn *turn, const int64_t *sizes) {
    if (!turn->varies)
        return true;
    return turn->kind == HYC_REPEAT ? sizes[turn->size] >= 0 : sizes[turn->size] != HYC_NO_VALUE;
}

/* Gives the way, as an index into a block's `next`. It counts the round of a loop, and sets the
 * size that names it, but not those that are made of that. `loops` is by depth. */
static inline HYC_CALLABLE int hyc_take_turn(const hyc_turn *turn, bool flag, int64_t *sizes,
                                             hyc_open_loop *loops) {
    if (turn->kind == HYC_BREAK || turn->kind == HYC_IF) {
        const bool holds = (turn->size < 0 ? flag : sizes[turn->size] != 0) != turn->negate;
        return holds == (turn->kind == HYC_BREAK);
    }
    if (turn->depth < 0)
        return turn->kind == HYC_ELSE;
    hyc_open_loop *loop = &loops[turn->depth];
    const bool opens = turn->kind == HYC_REPEAT;
    const int64_t left = loop->left = opens ? sizes[turn->size] : loop->left - 1;
    if (opens)
        loop->end = turn->round < 0 ? 0 : sizes[turn->first] + left;
    if (turn->round >= 0)
        sizes[turn->round] = loop->end - left;
    return opens == (left == 0);
}

/* Takes the turn at the end of the loop kernel's present block. False if that leaves the kernel. */
static inline HYC_CALLABLE bool hyc_follow_course(const hyc_loop_course *course,
                                                  hyc_loop_state *state, bool flag) {
    const hyc_turn *turn = &course->blocks[state->block].turn;
    int64_t *sizes = state->sizes;
    state->way = hyc_can_turn(turn, sizes) ? hyc_take_turn(turn, flag, sizes, state->loops) : -1;
    if (state->way < 0 || state->gives_up)
        return false;
    for (int k = 0; turn->round >= 0 && k < course->size_count; k++)
        if (course->sizes[k].rule)
            sizes[k] = hyc_size_value((hyc_size_rule)course->sizes[k].rule,
                                      sizes[course->sizes[k].left], sizes[course->sizes[k].right]);
    const int next = course->blocks[state->block].next[state->way];
    if (next != HYC_LOOP_BLOCKS)
        state->block = next;
    return next != HYC_LOOP_BLOCKS;
}

#endif
