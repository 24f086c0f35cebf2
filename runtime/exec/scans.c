/* Scans on the CPU. A body's loop has left a slice's terms in the buffer, where they are still in
 * the cache. They are summed, the slice takes its turn at the relay, and they become running sums.
 */
#include "exec/parts.h"
#include "exec/scan_loops.h"

/* Gives the sums before the slice, or false if an earlier slice has failed. */
static bool take_turn(const hyc_frame *frame, const hyc_scan *scans, int count, hyc_sum *before) {
    hyc_relay *relay = frame->relay;
    hyc_sum own[HYC_MAX_SCANS];
    for (int k = 0; k < count; k++)
        own[k] = hyc_scan_loops_for(scans[k].type).sum(scans[k].terms, frame->count);
    if (frame->first > 0 && !hyc_await_turn(&relay->reached, frame->first, &relay->abandoned))
        return false;
    for (int k = 0; k < count; k++) {
        if (frame->first > 0)
            before[k] = relay->sums[k];
        relay->sums[k] = scans[k].type.kind == HYC_FLOATING
                             ? (hyc_sum){.real = before[k].real + own[k].real}
                             : (hyc_sum){.bits = before[k].bits + own[k].bits};
    }
    hyc_pass_turn(&relay->reached, frame->first + frame->count);
    return true;
}

void hyc_finish_scans(const hyc_frame *frame, const hyc_scan *scans, int count) {
    hyc_sum before[HYC_MAX_SCANS] = {};
    if (frame->count == 0 && frame->first > 0) /* it is past a list's end */
        return;
    if (frame->relay && !take_turn(frame, scans, count, before))
        return;
    for (int k = 0; k < count; k++)
        hyc_scan_loops_for(scans[k].type)
            .scan(scans[k].terms, frame->count, before[k], scans[k].has_total);
}

hyc_relay *hyc_relay_on(hyc_executor *ex, hyc_side side) {
    return side == HYC_GPU_SIDE ? &ex->env->gpu->mailbox->relay : &ex->relay;
}

/* A trial's call may go on from the sums of the one before. */
void hyc_start_relay(hyc_executor *ex, hyc_side side) {
    hyc_relay *relay = hyc_relay_on(ex, side);
    relay->reached = ex->arguments.first_index;
    relay->abandoned = false;
}
