/* The copier is the executor of an algorithm whose output is its input, under another name. */
#include "exec/executor.h"

static const hyc_size size = {.text = "bytes"};
static const hyc_buffer buffers[] = {
    {.name = "from", .role = HYC_INPUT, .type = {1, HYC_OPAQUE}, .rank = 1},
    {.name = "to", .role = HYC_OUTPUT, .type = {1, HYC_OPAQUE}, .rank = 1}};
static const hyc_step swap = {.kind = HYC_SWAP, .target = 0, .other = 1};
static const hyc_algorithm copy = {.sizes = &size,
                                   .buffers = buffers,
                                   .steps = &swap,
                                   .size_count = 1,
                                   .buffer_count = 2,
                                   .step_count = 1};

static hyc_status make_copier(hyc_environment *env) {
    static const _Atomic bool never;
    hyc_executor *copier;
    hyc_status status = hyc_create_executor(&copier, env, &copy);
    if (status == HYC_OK)
        (env->copier = copier)->cancelled = &never;
    else
        hyc_destroy_executor(copier);
    return status;
}

hyc_status hyc_gather(hyc_environment *env, void *to, hyc_strided_array from) {
    const size_t bytes = from.bytes;
    if (!env->copier)
        HYC_RETURN_IF_ERROR(make_copier(env));
    hyc_arguments arguments = {.sizes = &(int64_t){(int64_t)bytes},
                               .bytes = (size_t[]){bytes, bytes},
                               .sides = &(hyc_side){},
                               .data = (void *[]){(void *)from.data, to},
                               .layouts = (hyc_layout[2]){*from.layout},
                               .strided = from.layout->rank > 0,
                               .memory = (hyc_memory[2]){0},
                               .allocation = (uint64_t[2]){0}};
    HYC_RETURN_IF_ERROR(hyc_locate_arrays(env->copier, &arguments));
    return hyc_execute(env->copier, &arguments);
}

hyc_status hyc_transfer(hyc_environment *env, void *to, const void *from, size_t bytes) {
    return hyc_gather(env, to, (hyc_strided_array){from, bytes, &(hyc_layout){}});
}

hyc_algorithm hyc_copier_for(const hyc_algorithm *algorithm, hyc_arena *arena) {
    const int count = algorithm->buffer_count;
    hyc_size *lengths = HYC_NEW(arena, lengths, count);
    hyc_buffer *ends = HYC_NEW(arena, ends, 2 * count);
    hyc_step *swaps = HYC_NEW(arena, swaps, count);
    for (int b = 0; b < count; b++) {
        lengths[b] = size;
        ends[b] = buffers[1];
        ends[b].name = algorithm->buffers[b].name;
        ends[b].extents[0] = b;
        ends[count + b] = ends[b];
        ends[count + b].role = HYC_INPUT;
        swaps[b] = (hyc_step){.kind = HYC_SWAP, .target = count + b, .other = b};
    }
    return (hyc_algorithm){.sizes = lengths,
                           .buffers = ends,
                           .steps = swaps,
                           .size_count = count,
                           .buffer_count = 2 * count,
                           .step_count = count};
}
