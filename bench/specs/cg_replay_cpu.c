/* The routines of cg_replay.hycuda on the CPU. */
#include "cg_formulas.h"

hyc_status cg_replay_begin_cpu(const cg_replay_begin_Args *a, hyc_call *call) {
    (void)call;
    double bb = 0;
    for (int64_t i = 0; i < a->n; i++) {
        a->r[i] = a->p[i] = a->b[i];
        bb += a->b[i] * a->b[i];
    }
    *a->bb = *a->rr = bb;
    return HYC_OK;
}

hyc_status cg_replay_multiply_cpu(const cg_replay_multiply_Args *a, hyc_call *call) {
    (void)call;
    for (int64_t i = 0; i < a->n; i++)
        *a->pq += multiply_row(a, i);
    return HYC_OK;
}

hyc_status cg_replay_advance_cpu(const cg_replay_advance_Args *a, hyc_call *call) {
    (void)call;
    for (int64_t i = 0; i < a->n; i++)
        *a->rr_next += advance_row(a, i);
    return HYC_OK;
}

hyc_status cg_replay_turn_cpu(const cg_replay_turn_Args *a, hyc_call *call) {
    (void)call;
    for (int64_t i = 0; i < a->n; i++)
        turn_row(a, i);
    return HYC_OK;
}

hyc_status cg_replay_judge_cpu(const cg_replay_judge_Args *a, hyc_call *call) {
    (void)call;
    judge_iteration(a);
    return HYC_OK;
}
