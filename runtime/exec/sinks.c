/* What a routine's function gets of lists: their counts among its sizes, and on the CPU a sink for
 * each that it appends to. */
#include "exec/parts.h"

typedef struct operand_list {
    const hyc_access *accesses;
    int count;
} operand_list;

static operand_list operands_of(const hyc_launch *launch, int step, bool of_chain) {
    const hyc_routine *routine = hyc_routine_at(launch->ex->algorithm, step);
    const hyc_chain *chain = launch->op->run.chain;
    return of_chain ? (operand_list){chain->operands, chain->operand_count}
                    : (operand_list){routine->accesses, routine->access_count};
}

/* A kernel gets a count's address, as in HYC_COUNT, and the GPU's sort what the host has read. */
static void put_counts(const hyc_launch *launch, operand_list list, bool on_gpu, int64_t *sizes) {
    const hyc_algorithm *algorithm = launch->ex->algorithm;
    const bool is_measured = on_gpu && hyc_op_is_measured(algorithm, launch->op);
    memcpy(sizes, launch->frame.sizes, algorithm->size_count * sizeof *sizes);
    for (int k = 0; k < list.count; k++) {
        const hyc_buffer *buffer = &algorithm->buffers[list.accesses[k].buffer];
        const void *count = launch->frame.operands[k].from;
        if (!buffer->is_count || list.accesses[k].mode != HYC_READ || !count)
            continue;
        int64_t *size = &sizes[buffer->counted];
        if (is_measured)
            *size = launch->ex->measured[list.accesses[k].buffer];
        else if (on_gpu)
            *size = -(int64_t)(uintptr_t)count;
        else
            *size = (int64_t)hyc_clamp(hyc_load_count(buffer->type, count), 0, *size);
    }
}

static int64_t indices_within(const hyc_launch *launch, int step, const int64_t *sizes) {
    const hyc_routine *routine = hyc_routine_at(launch->ex->algorithm, step);
    if (!hyc_is_counted(launch->ex->algorithm, routine))
        return launch->frame.count;
    const int64_t rest = hyc_index_count(sizes, routine) - launch->frame.first;
    return rest < 0 ? 0 : rest < launch->frame.count ? rest : launch->frame.count;
}

int64_t hyc_live_indices(const hyc_launch *launch) {
    const int step = launch->op->step;
    int64_t sizes[launch->ex->algorithm->size_count + 1];
    put_counts(launch, operands_of(launch, step, launch->op->run.chain), false, sizes);
    return indices_within(launch, step, sizes);
}

static int find_operand(operand_list list, int buffer) {
    int k = 0;
    while (list.accesses[k].buffer != buffer)
        k++;
    return k;
}

static hyc_sink sink_for(const hyc_launch *launch, operand_list list, int k) {
    const hyc_algorithm *algorithm = launch->ex->algorithm;
    const hyc_frame *frame = &launch->frame;
    const hyc_buffer *buffer = &algorithm->buffers[list.accesses[k].buffer];
    const int count = hyc_count_of(algorithm, list.accesses[k].buffer);
    if (!list.accesses[k].appends || count < 0)
        return (hyc_sink){};
    const void *kept = frame->operands[find_operand(list, count)].from;
    return (hyc_sink){frame->operands[k].to,
                      kept ? hyc_load_count(algorithm->buffers[count].type, kept) : 0,
                      frame->own_lists ? frame->count : frame->sizes[buffer->extents[0]],
                      .item_bytes = buffer->type.bytes};
}

static hyc_status settle_counts(const hyc_launch *launch, operand_list list,
                                const hyc_sink *sinks) {
    for (int k = 0; k < list.count; k++) {
        if (!sinks[k].item_bytes)
            continue;
        const int count = hyc_count_of(launch->ex->algorithm, list.accesses[k].buffer);
        void *to = launch->frame.operands[find_operand(list, count)].to;
        if (launch->frame.own_lists)
            *(int64_t *)to = sinks[k].count;
        else
            HYC_RETURN_IF_ERROR(hyc_settle_count(launch->ex, count, to, sinks[k].count));
    }
    return HYC_OK;
}

hyc_status hyc_invoke_with_lists(const hyc_launch *launch, int step, hyc_function *function,
                                 hyc_stream stream) {
    const hyc_executor *ex = launch->ex;
    const hyc_chain *chain = launch->op->run.chain;
    const bool of_chain = chain && (function == chain->cpu || function == chain->gpu);
    const operand_list list = operands_of(launch, step, of_chain);
    const int last = of_chain ? step + launch->op->run.steps - 1 : step;
    const bool on_gpu = launch->op->run.side == HYC_GPU_SIDE && !ex->cache.inputs.simulated;
    int64_t sizes[ex->algorithm->size_count];
    hyc_launch given = *launch;
    put_counts(launch, list, on_gpu, sizes);
    given.frame.sizes = sizes;
    given.frame.appender = hyc_routine_at(ex->algorithm, last);
    if (on_gpu)
        return hyc_invoke_as_given(&given, step, function, stream);

    hyc_sink sinks[list.count + 1];
    given.frame.count = indices_within(launch, step, sizes);
    given.frame.sinks = sinks;
    for (int k = 0; k < list.count; k++)
        if ((sinks[k] = sink_for(launch, list, k)).item_bytes)
            given.frame.sink_count = k + 1;
    HYC_RETURN_IF_ERROR(hyc_invoke_as_given(&given, step, function, stream));
    const hyc_status status = settle_counts(launch, list, sinks);
    return status == HYC_OK ? HYC_OK
                            : hyc_blame(ex->algorithm, ex->algorithm->steps[last].target, status);
}
