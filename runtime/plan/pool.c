/* Decides which area holds what. Nothing is allocated here. */
#include "plan/planner.h"

void hyc_start_pool(hyc_planner *p) {
    bool *taken = HYC_NEW(p->arena, p->home_is_taken, p->cache->areas.count);
    for (int b = 0; b < p->algorithm->buffer_count; b++)
        for (int side = 0; side < 2; side++)
            if (p->at[b].area[side] != HYC_NOWHERE)
                taken[p->at[b].area[side]] = p->cache->areas.items[p->at[b].area[side]].used = true;
    for (int area = hyc_first_pool_area(p->algorithm); area < p->cache->areas.count; area++)
        if (!taken[area])
            HYC_APPEND(p->arena, p->free, area);
}

bool hyc_is_writable(const hyc_planner *p, int area) {
    return area != HYC_NOWHERE && (area >= hyc_first_pool_area(p->algorithm) ||
                                   p->algorithm->buffers[area / 2].role != HYC_INPUT);
}

static bool can_hold(const hyc_planner *p, int area, hyc_memory memory, size_t bytes) {
    const hyc_area *a = &p->cache->areas.items[area];
    return a->memory == memory && (a->bytes >= bytes || area >= p->cache->sealed);
}

/* How much is lost by putting `bytes` in the area; SIZE_MAX if they do not go together. */
static size_t misfit(const hyc_planner *p, int area, hyc_memory memory, size_t bytes) {
    const hyc_area *a = &p->cache->areas.items[area];
    if (!can_hold(p, area, memory, bytes))
        return SIZE_MAX;
    size_t less = a->bytes < bytes ? a->bytes : bytes, more = a->bytes < bytes ? bytes : a->bytes;
    return more / 8 > less ? SIZE_MAX : more - less;
}

static size_t smallness(const hyc_planner *p, int area, hyc_memory memory, size_t bytes) {
    const hyc_area *a = &p->cache->areas.items[area];
    return can_hold(p, area, memory, bytes) ? SIZE_MAX - a->bytes : SIZE_MAX;
}

typedef size_t measure(const hyc_planner *p, int area, hyc_memory memory, size_t bytes);

static int take_least(hyc_planner *p, measure *loss_of, hyc_memory memory, size_t bytes,
                      int buffer) {
    hyc_plan_cache *cache = p->cache;
    bytes = hyc_round_up(bytes ? bytes : 1, HYC_ALIGNMENT);
    /* Ties go to the lowest area, so that a loop soon returns to the same ones. */
    int *best = nullptr;
    size_t least = SIZE_MAX;
    for (int k = 0; k < p->free.count; k++) {
        size_t loss = loss_of(p, p->free.items[k], memory, bytes);
        if (loss < least || (best && loss == least && p->free.items[k] < *best)) {
            best = &p->free.items[k];
            least = loss;
        }
    }
    hyc_area wanted = {bytes, memory, true, buffer};
    if (!best) {
        HYC_APPEND(&cache->cache_arena, cache->areas, wanted);
        return cache->areas.count - 1;
    }
    int area = *best;
    *best = p->free.items[--p->free.count];
    if (cache->areas.items[area].bytes < bytes)
        cache->areas.items[area] = wanted;
    return area;
}

int hyc_pool_take(hyc_planner *p, hyc_memory memory, size_t bytes, int buffer) {
    return take_least(p, misfit, memory, bytes, buffer);
}

int hyc_pool_take_largest(hyc_planner *p, hyc_memory memory, size_t bytes, int buffer) {
    return take_least(p, smallness, memory, bytes, buffer);
}

static bool is_free_home(const hyc_planner *p, int buffer, hyc_side side) {
    hyc_role role = p->algorithm->buffers[buffer].role;
    if (!hyc_is_result(role) || p->home_is_taken[hyc_home(buffer, side)])
        return false;
    if (role == HYC_STATE)
        return side == HYC_CPU_SIDE || !p->in->budget;
    return hyc_side_of(p->in->memory[buffer]) == side &&
           !(hyc_is_strided(p->in, hyc_home(buffer, side)) &&
             hyc_may_use_from(p, p->step, buffer, side));
}

/* The buffer's own home, or that of an output which it swaps with. */
static int free_home(const hyc_planner *p, int buffer, hyc_side side) {
    if (is_free_home(p, buffer, side))
        return hyc_home(buffer, side);
    const hyc_flow *flow = p->in->flow;
    for (int b = flow->swap_class[buffer]; b != buffer; b = flow->swap_class[b])
        if (hyc_is_callers(p->algorithm->buffers[b].role) && is_free_home(p, b, side))
            return hyc_home(b, side);
    return HYC_NOWHERE;
}

static hyc_memory pool_memory(const hyc_planner *p, int buffer, hyc_side side) {
    if (side == HYC_GPU_SIDE)
        return HYC_ON_GPU;
    bool crosses = p->cache->on_gpu[buffer];
    return crosses && p->in->bytes[buffer] <= p->in->limits.pinned ? HYC_PINNED : HYC_PLAIN;
}

/* A small download goes to pinned memory, so that the host need not wait for it until the end. */
static int download_home(const hyc_planner *p, int buffer) {
    int home = free_home(p, buffer, HYC_CPU_SIDE);
    bool small = p->in->bytes[buffer] <= p->in->limits.one_piece;
    return home != HYC_NOWHERE && small && hyc_memory_of(p->cache, home) == HYC_PLAIN ? HYC_NOWHERE
                                                                                      : home;
}

hyc_memory hyc_download_memory(const hyc_planner *p, int buffer) {
    int home = download_home(p, buffer);
    return home == HYC_NOWHERE ? pool_memory(p, buffer, HYC_CPU_SIDE)
                               : hyc_memory_of(p->cache, home);
}

int hyc_take_home(hyc_planner *p, int home) {
    p->home_is_taken[home] = p->cache->areas.items[home].used = true;
    return home;
}

int hyc_acquire(hyc_planner *p, int buffer, hyc_side side, bool download) {
    int home = download ? download_home(p, buffer) : free_home(p, buffer, side);
    if (home != HYC_NOWHERE)
        return hyc_take_home(p, home);
    return hyc_pool_take(p, pool_memory(p, buffer, side), p->in->bytes[buffer], buffer);
}

void hyc_retire(hyc_planner *p, int area) {
    if (area != HYC_NOWHERE)
        HYC_APPEND(p->arena, p->retired, area);
}

void hyc_release(hyc_planner *p) {
    while (p->retired.count > 0) {
        int area = p->retired.items[--p->retired.count];
        const hyc_area *a = &p->cache->areas.items[area];
        if (area < hyc_first_pool_area(p->algorithm))
            p->home_is_taken[area] = false;
        else if (a->memory == HYC_PINNED && a->bytes <= p->in->limits.one_piece)
            HYC_APPEND(p->arena, p->resting, area);
        else if (hyc_is_enabled(p->in, HYC_OPT_SHARE))
            HYC_APPEND(p->arena, p->free, area);
    }
    /* Writing a pinned area that was just read means waiting for the GPU, so small ones rest. */
    size_t bytes = 0;
    for (int k = 0; k < p->resting.count; k++)
        bytes += p->cache->areas.items[p->resting.items[k]].bytes;
    if (p->resting.count >= p->in->limits.resting_areas || bytes >= p->in->limits.resting)
        while (p->resting.count > 0)
            HYC_APPEND(p->arena, p->free, p->resting.items[--p->resting.count]);
}

void hyc_set_area(hyc_planner *p, int buffer, hyc_side side, int area) {
    if (p->at[buffer].area[side] != area)
        hyc_retire(p, p->at[buffer].area[side]);
    p->at[buffer].area[side] = area;
}

void hyc_discard(hyc_planner *p, int buffer) {
    hyc_set_area(p, buffer, HYC_CPU_SIDE, HYC_NOWHERE);
    hyc_set_area(p, buffer, HYC_GPU_SIDE, HYC_NOWHERE);
    p->at[buffer].written = false;
}

void hyc_swap_areas(hyc_planner *p, int first, int end) {
    for (int s = first; s < end; s++) {
        const hyc_step *step = &p->algorithm->steps[s];
        if (step->kind == HYC_SWAP) {
            hyc_residency target = p->at[step->target];
            p->at[step->target] = p->at[step->other];
            p->at[step->other] = target;
            p->measured[step->target] = p->measured[step->other] = false;
        }
    }
}
