/* Facts about an algorithm's tables that the generator and the planner must agree on. */
#ifndef HYC_RULES_H
#define HYC_RULES_H

#include <hycuda/algorithm.h>

static inline bool hyc_reads(hyc_mode mode) {
    return mode == HYC_READ || mode == HYC_UPDATE;
}

static inline bool hyc_writes(hyc_mode mode) {
    return mode != HYC_READ;
}

static inline bool hyc_reduces(hyc_mode mode) {
    return mode >= HYC_SUM;
}

static inline bool hyc_is_sliced(hyc_view view) {
    return view == HYC_ELEMENT || view == HYC_ROW;
}

/* The type in which a reduction is accumulated before its result is stored. */
static inline hyc_type hyc_partial_type(hyc_type type, const hyc_access *access, bool by_body) {
    bool widens = by_body && access->mode == HYC_SUM && access->view == HYC_WHOLE &&
                  type.kind == HYC_FLOATING;
    return widens ? (hyc_type){sizeof(double), HYC_FLOATING} : type;
}

static inline bool hyc_is_callers(hyc_role role) {
    return role == HYC_INPUT || role == HYC_OUTPUT || role == HYC_INOUT;
}

/* Applies an arithmetic rule. Returns NULL, or what is wrong: "overflows" or "divides by zero". */
const char *hyc_size_apply(hyc_size_rule rule, int64_t left, int64_t right, int64_t *result);

enum { HYC_NO_OBSTACLE = -1, HYC_OTHER_LOOP = -2 };

/* What keeps two routines from running index by index together: HYC_OTHER_LOOP, or a buffer that
 * one of them writes and that is not the same element or row in both. */
int hyc_obstacle(const hyc_routine *first, const hyc_routine *second);

#endif
