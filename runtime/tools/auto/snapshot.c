/* A snapshot's memory has a flag for each buffer, which says whether it held anything, and then the
 * contents of those that are saved. */
#include "tools/auto/snapshot.h"

#include <limits.h>
#include <stdckdint.h>
#include <stdlib.h>

static bool is_saved(const hyc_subject *subject, int buffer) {
    const hyc_role role = subject->algorithm->buffers[buffer].role;
    return (role == HYC_INOUT || role == HYC_STATE) &&
           subject->ex->flow.first_write[buffer] != INT_MAX;
}

static size_t saved_bytes(const hyc_subject *subject) {
    size_t bytes = 0;
    for (int b = 0; b < subject->algorithm->buffer_count; b++)
        if (is_saved(subject, b) && ckd_add(&bytes, bytes, subject->arguments.bytes[b]))
            return SIZE_MAX;
    return bytes;
}

/* A body for both devices can reach nothing but its buffers. */
static bool is_pure(const hyc_routine *routine) {
    return routine->flags & HYC_SORT ||
           (routine->flags & HYC_CPU_BODY && routine->flags & HYC_GPU_BODY &&
            !hyc_writes_nothing(routine));
}

bool hyc_can_snapshot(const hyc_subject *subject) {
    const hyc_algorithm *algorithm = subject->algorithm;
    for (int s = 0; s < algorithm->step_count; s++)
        if (algorithm->steps[s].kind == HYC_RUN && !is_pure(hyc_routine_at(algorithm, s)))
            return false;
    for (int b = 0; b < algorithm->buffer_count; b++)
        if (is_saved(subject, b) && subject->arguments.layouts[b].rank > 0)
            return false;
    return !algorithm->is_static && saved_bytes(subject) <= subject->env->inputs.limits.snapshot;
}

hyc_status hyc_take_snapshot(hyc_snapshot *snapshot, const hyc_subject *subject) {
    const int buffers = subject->algorithm->buffer_count;
    char *const holds = snapshot->memory = malloc(buffers + saved_bytes(subject) + 1);
    size_t offset = buffers;
    for (int b = 0; holds && b < buffers; b++) {
        const size_t bytes = subject->arguments.bytes[b];
        const bool is_state = subject->algorithm->buffers[b].role == HYC_STATE;
        holds[b] = (char)(is_saved(subject, b) && (!is_state || subject->ex->state_at[b].written));
        if (!holds[b])
            continue;
        HYC_RETURN_IF_ERROR(hyc_fetch_initial(subject, b, snapshot->memory + offset));
        offset += bytes;
    }
    return HYC_OK;
}

hyc_status hyc_restore_snapshot(const hyc_snapshot *snapshot, const hyc_subject *subject) {
    const int buffers = subject->algorithm->buffer_count;
    const char *const holds = snapshot->memory, *next = snapshot->memory + buffers;
    for (int b = 0; b < buffers; b++) {
        if (!is_saved(subject, b))
            continue;
        const size_t bytes = subject->arguments.bytes[b];
        HYC_RETURN_IF_ERROR(
            subject->algorithm->buffers[b].role == HYC_STATE
                ? hyc_rewind_state(subject->ex, b, holds[b] ? next : nullptr, bytes)
                : hyc_transfer(subject->env, subject->arguments.data[b], next, bytes));
        next += holds[b] ? bytes : 0;
    }
    return HYC_OK;
}

void hyc_free_snapshot(hyc_snapshot *snapshot) {
    free(snapshot->memory);
}
