#include "plan/loops.h"
#include "plan/planner.h"

#include <string.h>

/* Planning ahead stops before the plans' residencies have this many entries in all. */
enum { RESIDENCIES_AHEAD = 1 << 22 };

static int buffer_count(const hyc_plan_cache *cache) {
    return cache->inputs.algorithm->buffer_count;
}

static void note_on_gpu(hyc_plan_cache *cache, int buffer) {
    for (; !cache->on_gpu[buffer]; buffer = cache->inputs.flow->swap_class[buffer])
        cache->on_gpu[buffer] = true;
    cache->uses_gpu = true;
}

static void start(hyc_plan_cache *cache, const hyc_residency *state) {
    const hyc_plan_inputs *in = &cache->inputs;
    const hyc_algorithm *algorithm = in->algorithm;
    HYC_NEW(&cache->cache_arena, cache->of_block, in->flow->block_count);
    HYC_NEW(&cache->cache_arena, cache->on_gpu, algorithm->buffer_count);
    for (int b = 0; b < algorithm->buffer_count; b++) {
        bool callers = hyc_is_callers(algorithm->buffers[b].role);
        hyc_memory on_host = callers && in->memory[b] == HYC_PINNED ? HYC_PINNED : HYC_PLAIN;
        hyc_area host = {in->bytes[b], on_host, false, b},
                 gpu = {in->bytes[b], HYC_ON_GPU, false, b};
        HYC_APPEND(&cache->cache_arena, cache->areas, host);
        HYC_APPEND(&cache->cache_arena, cache->areas, gpu);
        if (on_host == HYC_PINNED && hyc_is_strided(in, hyc_home(b, HYC_CPU_SIDE)))
            cache->inputs.options.disabled |= HYC_OPT_MAP; /* a kernel would take it for dense */
        if (callers ? in->memory[b] == HYC_ON_GPU
                    : algorithm->buffers[b].role == HYC_STATE && state &&
                          state[b].area[HYC_GPU_SIDE] != HYC_NOWHERE)
            note_on_gpu(cache, b);
    }
    for (int s = 0; s < algorithm->step_count; s++) {
        if (algorithm->steps[s].kind != HYC_RUN ||
            in->sides[algorithm->steps[s].target] != HYC_GPU_SIDE)
            continue;
        const hyc_routine *routine = hyc_routine_at(algorithm, s);
        cache->uses_gpu = true;
        for (int a = 0; a < routine->access_count; a++)
            note_on_gpu(cache, routine->accesses[a].buffer);
    }
}

void hyc_cache_free(hyc_plan_cache *cache) {
    hyc_arena_free(&cache->cache_arena);
    hyc_arena_free(&cache->plan_arena);
    hyc_arena_free(&cache->scratch);
    *cache = (hyc_plan_cache){};
}

static uint64_t hash_of(const hyc_residency *at, int count) {
    uint64_t hash = 0;
    for (int b = 0; b < count; b++)
        hash = (hash * 31 + (uint64_t)at[b].area[HYC_CPU_SIDE]) * 1000003 +
               (uint64_t)at[b].area[HYC_GPU_SIDE];
    return hash;
}

/* Most blocks of a large algorithm change no residency, so plans share what is equal. */
static const hyc_residency *keep(hyc_plan_cache *cache, const hyc_residency *at,
                                 const hyc_residency *kept) {
    size_t bytes = buffer_count(cache) * sizeof *at;
    return kept && memcmp(at, kept, bytes) == 0 ? kept
                                                : hyc_duplicate(&cache->plan_arena, at, bytes);
}

static const hyc_plan *make_plan(hyc_plan_cache *cache, hyc_plan draft) {
    const hyc_plan **latest = &cache->of_block[draft.block - cache->inputs.flow->blocks];
    hyc_plan *plan = hyc_duplicate(&cache->plan_arena, &draft, sizeof draft);
    plan->exit = keep(cache, hyc_plan_block(cache, plan), plan->entry);
    plan->needs = hyc_needs_of(cache, plan);
    plan->number = cache->plans.count;
    plan->first_op = cache->op_count;
    plan->sibling = *latest;
    HYC_APPEND(&cache->plan_arena, cache->plans, plan);
    cache->op_count += plan->op_count;
    if (cache->inputs.knobs.inspect)
        cache->inputs.knobs.inspect(cache, plan);
    return *latest = plan;
}

/* `entry` lies in the scratch arena, which this frees. `like` may be null. */
static const hyc_plan *plan_for(hyc_plan_cache *cache, int block, hyc_residency *entry,
                                const hyc_residency *like) {
    int count = buffer_count(cache);
    const hyc_block *b = &cache->inputs.flow->blocks[block];
    for (int k = 0; k < count; k++)
        if (!hyc_is_live(b, k))
            entry[k] = HYC_UNWRITTEN;
    uint64_t hash = hash_of(entry, count);
    const hyc_plan *plan = cache->of_block[block];
    while (plan && (plan->hash != hash || memcmp(plan->entry, entry, count * sizeof *entry) != 0))
        plan = plan->sibling;
    if (!plan)
        plan = make_plan(cache,
                         (hyc_plan){.block = b, .entry = keep(cache, entry, like), .hash = hash});
    hyc_arena_free(&cache->scratch);
    return plan;
}

static const hyc_plan *plan_for_call(hyc_plan_cache *cache, const hyc_residency *state) {
    hyc_residency *entry = HYC_NEW(&cache->scratch, entry, buffer_count(cache));
    for (int b = 0; b < buffer_count(cache); b++) {
        hyc_role role = cache->inputs.algorithm->buffers[b].role;
        entry[b] = role == HYC_STATE && state ? state[b] : HYC_UNWRITTEN;
        if (role == HYC_INPUT || role == HYC_INOUT) {
            hyc_side side = hyc_side_of(cache->inputs.memory[b]);
            entry[b].area[side] = hyc_home(b, side);
            entry[b].written = true;
        }
    }
    return plan_for(cache, 0, entry, nullptr);
}

static hyc_residency *scratch_copy(hyc_plan_cache *cache, const hyc_residency *at) {
    return hyc_duplicate(&cache->scratch, at, buffer_count(cache) * sizeof *at);
}

static void link_plans(hyc_plan_cache *cache, hyc_plan *plan, int way) {
    int next = plan->block->next[way];
    if (next >= 0)
        plan->next[way] = plan_for(cache, next, scratch_copy(cache, plan->exit), plan->exit);
    else if (way == 0 && plan->block->end == cache->inputs.algorithm->step_count)
        plan->next[way] = plan_for_call(cache, plan->exit);
}

static int most_plans(const hyc_plan_cache *cache, int base) {
    const hyc_plan_inputs *in = &cache->inputs;
    return in->knobs.forgetful ? 3 : base + in->limits.plans_for_block * in->flow->block_count;
}

static void plan_ahead(hyc_plan_cache *cache) {
    int most = (int)hyc_clamp(most_plans(cache, cache->inputs.limits.plans_ahead), 0,
                              RESIDENCIES_AHEAD / (buffer_count(cache) + 1));
    for (int k = 0; k < cache->plans.count; k++)
        for (int way = 0; way < 2 && cache->plans.count < most; way++)
            link_plans(cache, cache->plans.items[k], way);
}

#define GUARD_ARENAS(cache)                                                                        \
    jmp_buf escape;                                                                                \
    (cache)->cache_arena.escape = (cache)->plan_arena.escape = &escape;                            \
    HYC_GUARD_ARENA(&(cache)->scratch, &escape)

hyc_status hyc_cache_start(hyc_plan_cache *cache, const hyc_plan_inputs *inputs,
                           const hyc_residency *state) {
    *cache = (hyc_plan_cache){.inputs = *inputs};
    GUARD_ARENAS(cache);
    cache->rewriting = hyc_rewrite_order(&cache->inputs, &cache->cache_arena);
    start(cache, state);
    plan_for_call(cache, state);
    plan_ahead(cache);
    return HYC_OK;
}

hyc_status hyc_first_plan(hyc_plan_cache *cache, const hyc_residency *state,
                          const hyc_plan **plan) {
    GUARD_ARENAS(cache);
    *plan = plan_for_call(cache, state);
    return HYC_OK;
}

hyc_status hyc_next_plan(hyc_plan_cache *cache, const hyc_plan *plan, int way) {
    GUARD_ARENAS(cache);
    link_plans(cache, cache->plans.items[plan->number], way);
    return HYC_OK;
}

hyc_status hyc_plan_loop(hyc_plan_cache *cache, const hyc_plan *head) {
    GUARD_ARENAS(cache);
    cache->plans.items[head->number]->loop = hyc_decide_loop(cache, head);
    return HYC_OK;
}

bool hyc_cache_is_full(const hyc_plan_cache *cache) {
    return cache->plans.count > most_plans(cache, cache->inputs.limits.plans_kept);
}

hyc_status hyc_cache_restart(hyc_plan_cache *cache, const hyc_plan **plan) {
    GUARD_ARENAS(cache);
    const hyc_flow *flow = cache->inputs.flow;
    int block = (int)((*plan)->block - flow->blocks);
    hyc_residency *entry = scratch_copy(cache, (*plan)->entry);
    hyc_arena_free(&cache->plan_arena);
    memset(cache->of_block, 0, flow->block_count * sizeof(hyc_plan *));
    cache->plans.count = cache->plans.capacity = cache->op_count = 0;
    *plan = plan_for(cache, block, entry, nullptr);
    return HYC_OK;
}

size_t hyc_cache_bytes(const hyc_plan_cache *cache, hyc_memory memory) {
    size_t bytes = 0;
    for (int a = 0; a < cache->areas.count; a++) {
        const hyc_area *area = &cache->areas.items[a];
        if (area->used && area->memory == memory &&
            !hyc_is_callers_area(cache->inputs.algorithm, a))
            bytes += area->bytes;
    }
    return bytes;
}
