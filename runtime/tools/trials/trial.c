#include "tools/trials/trial.h"

static hyc_status do_nothing(const hyc_frame *frame, hyc_call *call) {
    (void)frame, (void)call;
    return HYC_OK;
}

static void silence(hyc_routine *routine) {
    routine->flags &= HYC_CPU_ONLY | HYC_GPU_ONLY | HYC_REPLAY;
    routine->rank = 0;
    routine->cpu = routine->gpu = do_nothing;
}

/* Routines that write no buffer keep their place in the order, as what they read still has to reach
 * them. */
static void silence_side_effects(hyc_trial *trial, hyc_arena *arena) {
    hyc_algorithm *algorithm = &trial->algorithm;
    hyc_routine *routines =
        hyc_duplicate(arena, algorithm->routines, algorithm->routine_count * sizeof *routines);
    hyc_routine *variants = HYC_NEW(arena, variants, algorithm->variant_count);
    for (int k = 0; k < algorithm->variant_count; k++) {
        variants[k] = algorithm->variants[k];
        variants[k].original = &routines[hyc_routine_number(algorithm, &variants[k])];
    }
    algorithm->routines = routines;
    algorithm->variants = variants;
    for (hyc_step *step = trial->steps; step < trial->steps + algorithm->step_count; step++) {
        if (step->kind != HYC_RUN || !hyc_writes_nothing(&routines[step->target]))
            continue;
        silence(&routines[step->target]);
        if (step->variant)
            silence(&variants[step->variant - 1]);
        if (step->chain && step->chain->member_count > 1)
            trial->arguments.options.disabled |= HYC_OPT_FUSE;
        step->chain = nullptr;
        step->member = 0;
    }
}

/* Keeps the sweeps that lie among steps [first, end), and numbers their steps from there. */
static void cut_sweeps(hyc_algorithm *algorithm, hyc_arena *arena, int first, int end) {
    hyc_sweep *sweeps = HYC_NEW(arena, sweeps, algorithm->sweep_count);
    int count = 0;
    for (int k = 0; k < algorithm->sweep_count; k++) {
        hyc_sweep sweep = algorithm->sweeps[k];
        sweep.first -= first;
        sweep.end -= first;
        if (sweep.first >= 0 && sweep.end <= end - first)
            sweeps[count++] = sweep;
    }
    algorithm->sweeps = sweeps;
    algorithm->sweep_count = count;
}

void hyc_describe_trial(hyc_trial *trial, const hyc_subject *subject, hyc_arena *arena, int first,
                        int end) {
    const hyc_algorithm *real = subject->algorithm;
    *trial = (hyc_trial){.algorithm = *real};
    hyc_algorithm *copy = &trial->algorithm;
    copy->size_count += HYC_SPARE_SIZES;
    hyc_size *sizes = HYC_NEW(arena, sizes, copy->size_count);
    for (int s = 0; s < real->size_count; s++)
        sizes[s] = real->sizes[s];
    copy->sizes = sizes;
    copy->buffers = trial->buffers =
        hyc_duplicate(arena, real->buffers, real->buffer_count * sizeof *real->buffers);
    copy->step_count = end - first;
    copy->steps = HYC_NEW(arena, trial->steps, end - first);
    for (int s = first; s < end; s++)
        trial->steps[s - first] = real->steps[s];
    cut_sweeps(copy, arena, first, end);
    hyc_arguments arguments = hyc_new_arguments(copy, arena);
    memcpy(arguments.sizes, subject->arguments.sizes, real->size_count * sizeof *arguments.sizes);
    arguments.bytes = subject->arguments.bytes;
    arguments.params = subject->arguments.params;
    trial->arguments = arguments;
    silence_side_effects(trial, arena);
}
