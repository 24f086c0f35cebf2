/* The counts that the host reads and checks, and how much of a list they leave to move. */
#include "exec/parts.h"

#include <inttypes.h>

static int64_t capacity_for(const hyc_executor *ex, int count) {
    return ex->arguments.sizes[ex->algorithm->buffers[count].counted];
}

/* A check has come first, but one on the GPU may not have been heard of yet. */
void hyc_read_count(hyc_executor *ex, const hyc_op *measure) {
    const int buffer = measure->ports->footprint.buffer;
    const int64_t count =
        hyc_load_count(ex->algorithm->buffers[buffer].type, ex->address[measure->ports->from.area]);
    ex->measured[buffer] = count < 0 || count > capacity_for(ex, buffer) ? 0 : count;
}

size_t hyc_measured_bytes(const hyc_executor *ex, hyc_footprint footprint) {
    const int count = hyc_count_of(ex->algorithm, footprint.buffer);
    if (count < 0 || footprint.bytes == 0)
        return footprint.bytes;
    const hyc_buffer *list = &ex->algorithm->buffers[footprint.buffer];
    /* Partials may be wider than the list's elements. */
    const size_t widening = footprint.bytes / ex->arguments.bytes[footprint.buffer];
    size_t bytes = ex->measured[count] * list->type.bytes * widening;
    for (int k = 1; k < list->rank; k++)
        bytes *= ex->arguments.sizes[list->extents[k]];
    return hyc_clamp(bytes, 0, footprint.bytes);
}

/* The indices of a stage that only moves buffers are bytes. */
static int64_t measured_indices(const hyc_executor *ex, const hyc_op *stage) {
    size_t longest = 0;
    for (const hyc_op *op = stage + 1; op < hyc_next_op(stage); op++) {
        if (op->kind == HYC_OP_RUN) {
            const hyc_routine *routine = hyc_routine_at(ex->algorithm, op->step);
            if (!hyc_is_counted(ex->algorithm, routine))
                return stage->stage.indices;
            int64_t live = ex->measured[ex->algorithm->sizes[routine->bounds[0]].right];
            for (int k = 1; k < routine->rank; k++)
                live *= ex->arguments.sizes[routine->bounds[k]];
            live -= ex->arguments.first_index;
            return live < 0 ? 0 : live < stage->stage.indices ? live : stage->stage.indices;
        }
        if (stage->purpose != HYC_WORK)
            longest = hyc_clamp(hyc_measured_bytes(ex, op->ports->footprint), longest, SIZE_MAX);
    }
    return (int64_t)longest;
}

/* Slices become no longer and no more than were planned, so they fit their slots and partials. A
 * short list still gets one for each lane, if each is then worth the trouble. */
static struct hyc_stage cut_to_lists(const hyc_executor *ex, const hyc_op *stage) {
    struct hyc_stage cut = stage->stage;
    if (ex->flow.lists.count == 0 ||
        (cut.indices = measured_indices(ex, stage)) == stage->stage.indices)
        return cut;
    const hyc_limits *limits = &ex->cache.inputs.limits;
    const size_t least = stage->purpose != HYC_WORK ? limits->small
                         : cut.compute_bound        ? 1
                                                    : limits->strip / HYC_WIDEST_ACCESS;
    const int64_t slices = (int64_t)hyc_clamp(cut.indices / least, 1, cut.lanes);
    cut.slice_length =
        (int64_t)hyc_clamp(hyc_slice_length(cut.indices, slices), 1, cut.slice_length);
    cut.lanes = (int)hyc_clamp(hyc_slice_count(&cut), 1, cut.lanes);
    return cut;
}

struct hyc_stage hyc_measure_stage(hyc_executor *ex, const hyc_op *stage) {
    const struct hyc_stage cut = cut_to_lists(ex, stage);
    ex->slices = hyc_slice_count(&cut);
    return cut;
}

hyc_count_check hyc_check_of(const hyc_executor *ex, const hyc_op *op) {
    const int buffer = op->ports->footprint.buffer;
    return (hyc_count_check){ex->address[op->ports->from.area], ex->algorithm->buffers[buffer].type,
                             capacity_for(ex, buffer), ex->algorithm->buffers[buffer].counted,
                             op->check.routine};
}

static int64_t largest_of(hyc_type type) {
    return (int64_t)hyc_clamp(hyc_identity_of(type, HYC_MIN).bits, 0, INT64_MAX);
}

static const char *list_of(const hyc_algorithm *algorithm, int count) {
    for (int b = 0; b < algorithm->buffer_count; b++)
        if (hyc_count_of(algorithm, b) == count)
            return algorithm->buffers[b].name;
    return algorithm->buffers[count].name; /* a trial has only the buffers of its routine */
}

static hyc_status describe_bad_count(hyc_executor *ex, int size, int64_t count) {
    const int buffer = ex->algorithm->sizes[size].right;
    const char *name = ex->algorithm->buffers[buffer].name, *list = list_of(ex->algorithm, buffer);
    const int64_t capacity = ex->arguments.sizes[size];
    if (count < 0)
        return hyc_error(HYC_ERROR_ROUTINE, "the count '%s' is negative (%" PRId64 ")", name,
                         count);
    ex->outcome.short_count = buffer;
    ex->outcome.needed = count;
    if (count <= capacity)
        return hyc_error(HYC_ERROR_CAPACITY,
                         "list '%s' has %" PRId64 " items, which the type of '%s' cannot count",
                         list, count, name);
    return hyc_error(HYC_ERROR_CAPACITY,
                     "list '%s' needs room for %" PRId64 " items, but its capacity is %" PRId64
                     " ('%s')",
                     list, count, capacity, ex->algorithm->sizes[size].text);
}

hyc_status hyc_refuse_count(hyc_executor *ex, int size, int routine, int64_t count) {
    if (routine >= 0)
        return hyc_blame(ex->stated, routine, describe_bad_count(ex, size, count));
    const hyc_buffer *buffer = &ex->algorithm->buffers[ex->algorithm->sizes[size].right];
    return hyc_error(
        buffer->role == HYC_STATE ? HYC_ERROR_STATE : HYC_ERROR_ARGUMENT,
        "the count '%s' is %" PRId64 ", but must be from 0 to the capacity, %" PRId64 " ('%s')",
        buffer->name, count, ex->arguments.sizes[size], ex->algorithm->sizes[size].text);
}

hyc_status hyc_check_on_host(hyc_executor *ex, const hyc_count_check *check) {
    const int64_t count = hyc_load_count(check->type, check->count);
    return count >= 0 && count <= check->capacity
               ? HYC_OK
               : hyc_refuse_count(ex, check->size, check->routine, count);
}

hyc_status hyc_settle_count(hyc_executor *ex, int buffer, void *to, int64_t count) {
    const hyc_buffer *table = &ex->algorithm->buffers[buffer];
    if (count > capacity_for(ex, buffer) || count > largest_of(table->type))
        return describe_bad_count(ex, table->counted, count);
    hyc_store(table->type, to, (hyc_number){.bits = count});
    return HYC_OK;
}

void hyc_tell_needed_count(hyc_executor *ex) {
    const int buffer = ex->outcome.short_count;
    const hyc_buffer *count = &ex->stated->buffers[buffer];
    if (!count->is_count || (count->role != HYC_OUTPUT && count->role != HYC_INOUT))
        return;
    int64_t needed;
    hyc_store(count->type, &needed,
              (hyc_number){.bits = hyc_clamp(ex->outcome.needed, 0, largest_of(count->type))});
    const hyc_error_record error = *hyc_thread_error();
    if (ex->arguments.memory[buffer] == HYC_ON_GPU)
        hyc_transfer(ex->env, ex->arguments.data[buffer], &needed, count->type.bytes);
    else
        memcpy(ex->arguments.data[buffer], &needed, count->type.bytes);
    *hyc_thread_error() = error;
}

void hyc_count_list_crossings(hyc_call_state *call, const hyc_plan *plan, int *crossing,
                              const hyc_op *end) {
    hyc_executor *ex = call->ex;
    for (; *crossing < plan->crossing_count && plan->crossings[*crossing].op < end - plan->ops;
         ++*crossing) {
        const hyc_crossing *c = &plan->crossings[*crossing];
        if (!hyc_is_list(ex->algorithm, c->buffer))
            continue;
        const size_t bytes =
            hyc_measured_bytes(ex, hyc_whole_footprint(&ex->cache.inputs, c->buffer));
        ex->outcome.bytes_to[c->to] += bytes;
        if (call->arguments->timed)
            ex->timeline.transfers[c->buffer][c->to].bytes += bytes;
    }
}
