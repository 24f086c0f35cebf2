/* The plans of one layout: made when first needed, and found again by their entry residency. */
#include "core/error.h"
#include "core/planner.h"

#include <string.h>

enum {
    PLANS_AHEAD = 192, /* planned before the first call, beside a few for each block */
    PLANS_KEPT = 4096,
    PLANS_FOR_A_BLOCK = 8,
    RESIDENCIES_AHEAD = 1 << 22
};

#define KIB ((size_t)1024)
#define MIB (1024 * KIB)

hyc_test_knobs hyc_testing;

const hyc_limits *hyc_default_limits(bool tiny) {
    /* Tuned on an H100; `make bench` shows whether they leave a cliff. */
    static const hyc_limits usual = {.small = 256 * KIB,
                                     .slice_min = 512 * KIB,
                                     .slice_max = 8 * MIB,
                                     .mapped = 24 * MIB,
                                     .pinned = 64 * MIB,
                                     .strip = 128 * KIB,
                                     .piece = 32 * KIB,
                                     .cached = 16 * MIB,
                                     .cycle_indices = 8192,
                                     .graph_min = 128,
                                     .graph_max = 200,
                                     .graph_repeats = 32};
    static const hyc_limits shrunk = {.small = 128,
                                      .slice_min = 128,
                                      .slice_max = 512,
                                      .mapped = 2048,
                                      .pinned = 1024,
                                      .strip = 256,
                                      .piece = 48,
                                      .cached = 1024,
                                      .cycle_indices = 200,
                                      .graph_min = 2,
                                      .graph_max = 12,
                                      .graph_repeats = 1};
    return tiny ? &shrunk : &usual;
}

hyc_residency hyc_initial_residency(const hyc_layout *layout, const hyc_residency *state,
                                    int buffer) {
    hyc_role role = layout->algorithm->buffers[buffer].role;
    hyc_residency at = role == HYC_STATE && state ? state[buffer] : HYC_UNWRITTEN;
    if (role == HYC_INPUT || role == HYC_INOUT) {
        hyc_side side = hyc_side_of(layout->memory[buffer]);
        at.area[side] = hyc_home(buffer, side);
        at.written = true;
    }
    return at;
}

static void note_on_gpu(hyc_program *program, int buffer) {
    for (; !program->on_gpu[buffer]; buffer = program->layout.flow->kin[buffer])
        program->on_gpu[buffer] = true;
    program->uses_gpu = true;
}

static void start(hyc_program *program, const hyc_residency *state) {
    const hyc_layout *layout = &program->layout;
    const hyc_algorithm *algorithm = layout->algorithm;
    HYC_NEW(&program->lasting, program->of_block, layout->flow->block_count);
    HYC_NEW(&program->lasting, program->on_gpu, algorithm->buffer_count);
    for (int b = 0; b < algorithm->buffer_count; b++) {
        hyc_role role = algorithm->buffers[b].role;
        bool pinned = hyc_is_callers(role) && layout->memory[b] == HYC_PINNED;
        hyc_area host = {layout->bytes[b], pinned ? HYC_PINNED : HYC_PLAIN, false, b};
        hyc_area gpu = {layout->bytes[b], HYC_ON_GPU, false, b};
        HYC_APPEND(&program->lasting, program->areas, host);
        HYC_APPEND(&program->lasting, program->areas, gpu);
        if (hyc_is_callers(role) ? layout->memory[b] == HYC_ON_GPU
                                 : state && state[b].area[HYC_GPU_SIDE] != HYC_NOWHERE)
            note_on_gpu(program, b);
    }
    for (int s = 0; s < algorithm->step_count; s++) {
        if (algorithm->steps[s].kind != HYC_RUN ||
            layout->sides[algorithm->steps[s].target] != HYC_GPU_SIDE)
            continue;
        const hyc_routine *routine = hyc_routine_at(algorithm, s);
        program->uses_gpu = true;
        for (int a = 0; a < routine->access_count; a++)
            note_on_gpu(program, routine->accesses[a].buffer);
    }
}

void hyc_program_free(hyc_program *program) {
    hyc_arena_free(&program->lasting);
    hyc_arena_free(&program->plans);
    hyc_arena_free(&program->passing);
    *program = (hyc_program){0};
}

static uint64_t hash_of(const hyc_residency *at, int count) {
    uint64_t hash = 0;
    for (int b = 0; b < count; b++)
        hash = (hash * 31 + (uint64_t)at[b].area[HYC_CPU_SIDE]) * 1000003 +
               (uint64_t)at[b].area[HYC_GPU_SIDE];
    return hash;
}

/* Most blocks of a large algorithm change no residency, so plans share what is equal. */
static const hyc_residency *keep(hyc_program *program, const hyc_residency *at,
                                 const hyc_residency *kept) {
    size_t bytes = program->layout.algorithm->buffer_count * sizeof *at;
    return kept && memcmp(at, kept, bytes) == 0 ? kept : hyc_duplicate(&program->plans, at, bytes);
}

/* `entry` lies in the passing arena, which this frees. `before` may be NULL. */
static hyc_plan *plan_for(hyc_program *program, int block, hyc_residency *entry,
                          const hyc_plan *before) {
    int count = program->layout.algorithm->buffer_count;
    const hyc_block *b = &program->layout.flow->blocks[block];
    for (int k = 0; k < count; k++)
        if (!hyc_is_live(b, k))
            entry[k] = HYC_UNWRITTEN;
    uint64_t hash = hash_of(entry, count);
    hyc_plan *plan = program->of_block[block];
    while (plan && (plan->hash != hash || memcmp(plan->entry, entry, count * sizeof *entry) != 0))
        plan = plan->sibling;
    if (!plan) {
        HYC_NEW(&program->plans, plan, 1);
        plan->block = b;
        plan->hash = hash;
        plan->entry = keep(program, entry, before ? before->exit : NULL);
        plan->exit = keep(program, hyc_plan_block(program, plan), plan->entry);
        plan->sibling = program->of_block[block];
        program->of_block[block] = plan;
        *(program->newest ? &program->newest->newer : &program->oldest) = plan;
        program->newest = plan;
        program->plan_count++;
    }
    hyc_arena_free(&program->passing);
    return plan;
}

static hyc_plan *plan_for_call(hyc_program *program, const hyc_residency *state) {
    int count = program->layout.algorithm->buffer_count;
    hyc_residency *entry = HYC_NEW(&program->passing, entry, count);
    for (int b = 0; b < count; b++)
        entry[b] = hyc_initial_residency(&program->layout, state, b);
    return plan_for(program, 0, entry, NULL);
}

static hyc_residency *passing_copy(hyc_program *program, const hyc_residency *at) {
    return hyc_duplicate(&program->passing, at,
                         program->layout.algorithm->buffer_count * sizeof *at);
}

static void link_plans(hyc_program *program, hyc_plan *plan, int way) {
    int next = plan->block->next[way];
    if (next >= 0)
        plan->next[way] = plan_for(program, next, passing_copy(program, plan->exit), plan);
    else if (way == 0 && plan->block->end == program->layout.algorithm->step_count)
        plan->next[way] = plan_for_call(program, plan->exit);
}

static int most_plans(const hyc_program *program, int base) {
    const hyc_layout *layout = &program->layout;
    return layout->knobs.forgetful ? 3 : base + PLANS_FOR_A_BLOCK * layout->flow->block_count;
}

static void plan_ahead(hyc_program *program) {
    int most = most_plans(program, PLANS_AHEAD);
    int fitting = RESIDENCIES_AHEAD / (program->layout.algorithm->buffer_count + 1);
    for (hyc_plan *plan = program->oldest; plan; plan = plan->newer)
        for (int way = 0; way < 2 && program->plan_count < most && program->plan_count < fitting;
             way++)
            link_plans(program, plan, way);
}

/* Leaves the function with an error if the program's arenas run out. */
#define GUARD(program)                                                                             \
    jmp_buf escape;                                                                                \
    (program)->lasting.escape = (program)->plans.escape = (program)->passing.escape = &escape;     \
    if (setjmp(escape))                                                                            \
    return hyc_error(HYC_ERROR_MEMORY, "out of host memory while planning")

hyc_status hyc_program_start(hyc_program *program, const hyc_layout *layout,
                             const hyc_residency *state) {
    *program = (hyc_program){.layout = *layout};
    GUARD(program);
    start(program, state);
    plan_for_call(program, state);
    plan_ahead(program);
    return HYC_OK;
}

hyc_status hyc_first_plan(hyc_program *program, const hyc_residency *state, hyc_plan **plan) {
    GUARD(program);
    *plan = plan_for_call(program, state);
    return HYC_OK;
}

hyc_status hyc_next_plan(hyc_program *program, hyc_plan *plan, int way) {
    GUARD(program);
    link_plans(program, plan, way);
    return HYC_OK;
}

bool hyc_program_is_full(const hyc_program *program) {
    return program->plan_count > most_plans(program, PLANS_KEPT);
}

hyc_status hyc_program_restart(hyc_program *program, hyc_plan **plan) {
    GUARD(program);
    int block = (int)((*plan)->block - program->layout.flow->blocks);
    hyc_residency *entry = passing_copy(program, (*plan)->entry);
    hyc_arena_free(&program->plans);
    memset(program->of_block, 0, program->layout.flow->block_count * sizeof *program->of_block);
    program->oldest = program->newest = NULL;
    program->plan_count = 0;
    *plan = plan_for(program, block, entry, NULL);
    return HYC_OK;
}

size_t hyc_program_bytes(const hyc_program *program, hyc_memory memory) {
    const hyc_algorithm *algorithm = program->layout.algorithm;
    size_t bytes = 0;
    for (int a = 0; a < program->areas.count; a++) {
        const hyc_area *area = &program->areas.items[a];
        if (area->used && area->memory == memory && !hyc_is_callers_area(algorithm, a))
            bytes += area->bytes;
    }
    return bytes;
}
