/* Plans one block. The list of passes is at the end of this file. */
#include "plan/loops.h"
#include "plan/planner.h"

static void discard_unwanted(hyc_planner *p, const uint8_t *wanted) {
    for (int b = 0; b < p->algorithm->buffer_count; b++)
        if (!wanted[b])
            hyc_discard(p, b);
    hyc_release(p);
}

/* Before the CPU is tied up, queues the uploads of the next GPU group that need no help from it. */
static void prefetch(hyc_planner *p, int g) {
    const hyc_group *groups = p->groups.items;
    int next = g;
    while (next < p->groups.count && groups[next].side == HYC_CPU_SIDE)
        if (p->algorithm->steps[groups[next++].first].kind == HYC_SWAP)
            return;
    if (next == p->groups.count || p->algorithm->steps[groups[next].first].kind == HYC_SWAP)
        return;
    hyc_numbers changed = {};
    p->step = groups[next].first;
    for (int k = g; k <= next; k++) {
        for (int s = groups[k].first; s < groups[k].end; s++) {
            const hyc_routine *routine = hyc_routine_at(p->algorithm, s);
            for (int a = 0; a < routine->access_count; a++) {
                int buffer = routine->accesses[a].buffer, area = p->at[buffer].area[HYC_CPU_SIDE];
                if (k == next && hyc_reads(routine->accesses[a].mode) && !p->use_of[buffer] &&
                    area != HYC_NOWHERE && hyc_memory_of(p->cache, area) == HYC_PINNED &&
                    p->in->bytes[buffer] > p->in->limits.small &&
                    !hyc_is_list(p->algorithm, buffer))
                    hyc_bring(p, &buffer, 1, HYC_GPU_SIDE);
                if (hyc_writes(routine->accesses[a].mode))
                    p->use_of[HYC_APPEND(p->arena, changed, buffer)] = -1;
            }
        }
    }
    for (int k = 0; k < changed.count; k++)
        p->use_of[changed.items[k]] = 0;
}

/* Contents that nobody else reads are handed over, which costs nothing. */
static void plan_one_way(hyc_planner *p, int number) {
    const hyc_step *step = &p->algorithm->steps[number];
    const hyc_residency from = p->at[step->other];
    p->step = p->last_step = number;
    hyc_discard(p, step->target);
    p->measured[step->target] = false;
    hyc_release(p);
    if (step->target == step->other || !from.written)
        return;
    if (!*p->wanted[number - p->block->first]) {
        hyc_swap_areas(p, number, number + 1);
        return;
    }
    const hyc_side side = from.area[HYC_CPU_SIDE] == HYC_NOWHERE ||
                                  (from.area[HYC_GPU_SIDE] != HYC_NOWHERE && !p->in->budget)
                              ? HYC_GPU_SIDE
                              : HYC_CPU_SIDE;
    const int area = hyc_acquire(p, step->target, side, false);
    hyc_emit_copy(p, hyc_whole_footprint(p->in, step->other), hyc_in(area),
                  hyc_in(from.area[side]));
    hyc_set_area(p, step->target, side, area);
    p->at[step->target].written = true;
}

/* Emits the operations of each group in turn, and keeps the residency up to date. */
static void plan_groups(hyc_planner *p) {
    discard_unwanted(p, p->wanted_at_entry);
    hyc_check_given_counts(p);
    bool prefetches =
        p->cache->uses_gpu && !p->in->budget && hyc_is_enabled(p->in, HYC_OPT_OVERLAP);
    for (int g = 0; g < p->groups.count;) {
        const hyc_group *group = &p->groups.items[g];
        if (p->algorithm->steps[group->first].kind == HYC_SWAP) {
            if (p->algorithm->steps[group->first].one_way)
                plan_one_way(p, group->first);
            else
                hyc_swap_areas(p, group->first, group->end);
            g++;
            continue;
        }
        if (prefetches && group->side == HYC_CPU_SIDE && (g == 0 || group[-1].side == HYC_GPU_SIDE))
            prefetch(p, g);
        g += hyc_plan_groups(p, group, p->groups.count - g);
    }
}

/* A flag that comes from the host and stays as it is would keep each round of its loop there. */
static void plan_test(hyc_planner *p, int flag) {
    if (p->wanted_at_exit[flag] && hyc_gpu_may_test(p->in, p->block))
        hyc_bring(p, &flag, 1, HYC_GPU_SIDE);
    hyc_bring(p, &flag, 1, HYC_CPU_SIDE);
    hyc_port port = {hyc_whole_footprint(p->in, flag), hyc_in(p->at[flag].area[HYC_CPU_SIDE]),
                     hyc_in(HYC_NOWHERE), .writes = false};
    hyc_emit(p, (hyc_op){.kind = HYC_OP_TEST, .test = {p->at[flag].area[HYC_GPU_SIDE]}}, &port, 1);
}

/* After swaps, a home may hold the result of another buffer of its swap class. */
static void vacate_homes(hyc_planner *p, int buffer) {
    for (int side = 0; side < 2; side++) {
        int area = p->at[buffer].area[side];
        if (area != HYC_NOWHERE && area / 2 != buffer && area / 2 < p->algorithm->buffer_count &&
            hyc_is_writable(p, area))
            hyc_relocate(
                p, buffer, side,
                hyc_pool_take(p, hyc_memory_of(p->cache, area), p->in->bytes[buffer], buffer));
    }
}

static bool has_home_on(const hyc_planner *p, int buffer, hyc_side side) {
    const hyc_role role = p->algorithm->buffers[buffer].role;
    return role == HYC_STATE || (hyc_is_result(role) && hyc_side_of(p->in->memory[buffer]) == side);
}

/* A count may have been fetched, or kept, only so that its lists could go home. */
static void drop_copies_of_counts(hyc_planner *p) {
    for (int k = 0; k < p->in->flow->lists.count; k++) {
        const int count = hyc_count_of(p->algorithm, p->in->flow->lists.items[k]);
        for (int side = 0; side < 2; side++)
            if (p->at[count].area[side] != hyc_home(count, side))
                hyc_set_area(p, count, side, HYC_NOWHERE);
    }
}

static void plan_return(hyc_planner *p) {
    const hyc_algorithm *algorithm = p->algorithm;
    hyc_numbers outputs[2] = {{0}};
    for (int b = 0; b < algorithm->buffer_count; b++) {
        hyc_role role = algorithm->buffers[b].role;
        if (!hyc_is_result(role))
            continue;
        /* State that streamed through a full GPU has no home there. */
        bool homeless = role == HYC_STATE && p->in->budget &&
                        p->at[b].area[HYC_GPU_SIDE] != hyc_home(b, HYC_GPU_SIDE);
        if (!p->at[b].written)
            hyc_discard(p, b);
        if (role != HYC_STATE)
            HYC_APPEND(p->arena, outputs[hyc_side_of(p->in->memory[b])], b);
        else if (homeless && p->at[b].written)
            HYC_APPEND(p->arena, outputs[HYC_CPU_SIDE], b);
    }
    hyc_release(p);
    for (int side = 0; side < 2; side++)
        hyc_bring(p, outputs[side].items, outputs[side].count, side);
    for (int side = 0; side < 2; side++)
        for (int k = 0; k < outputs[side].count; k++)
            hyc_set_area(p, outputs[side].items[k], !side, HYC_NOWHERE);
    hyc_release(p);
    for (int b = 0; b < algorithm->buffer_count; b++)
        vacate_homes(p, b);
    for (int side = HYC_GPU_SIDE; side >= HYC_CPU_SIDE; side--)
        for (int b = 0; b < algorithm->buffer_count; b++)
            if (p->at[b].area[side] != HYC_NOWHERE && p->at[b].area[side] != hyc_home(b, side) &&
                has_home_on(p, b, side))
                hyc_relocate(p, b, side, hyc_take_home(p, hyc_home(b, side)));
    drop_copies_of_counts(p);
}

/* Fetches the flag that ends the block, or else brings the results home. */
static void plan_exit(hyc_planner *p) {
    p->step = p->last_step = p->block->end;
    const hyc_step *last =
        p->step < p->algorithm->step_count ? &p->algorithm->steps[p->step] : nullptr;
    if (last && hyc_tests_flag(last))
        plan_test(p, last->target);
    discard_unwanted(p, p->wanted_at_exit);
    if (!last)
        plan_return(p);
}

static bool is_callers_pinned(const hyc_planner *p, int area) {
    return hyc_is_callers_area(p->algorithm, area) && hyc_memory_of(p->cache, area) == HYC_PINNED;
}

static void store_plan(const hyc_planner *p, hyc_plan *plan) {
    hyc_arena *arena = &p->cache->plan_arena;
    plan->op_count = p->ops.count;
    plan->ops = hyc_duplicate(arena, p->ops.items, p->ops.count * sizeof *plan->ops);
    plan->crossing_count = p->crossings.count;
    plan->crossings =
        hyc_duplicate(arena, p->crossings.items, p->crossings.count * sizeof *plan->crossings);
    for (int k = 0; k < plan->crossing_count; k++)
        if (!hyc_is_list(p->algorithm, plan->crossings[k].buffer))
            plan->bytes_to[plan->crossings[k].to] += p->in->bytes[plan->crossings[k].buffer];
    HYC_FOR_OPS(op, plan)
        HYC_FOR_PORTS(port, op)
            plan->host_uses_pinned |=
                op->phase != HYC_QUEUED &&
                (is_callers_pinned(p, port->from.area) || is_callers_pinned(p, port->to.area));
}

const hyc_residency *hyc_plan_block(hyc_plan_cache *cache, hyc_plan *plan) {
    static void (*const passes[])(hyc_planner *) = {
        hyc_form_groups,  /* which steps can run index by index together */
        hyc_order_groups, /* ready GPU work goes before a CPU routine */
        hyc_find_wanted,  /* who reads each result */
        hyc_start_pool,   /* which areas are free */
        plan_groups,      /* for each group: its uses, its slices, and its operands' places */
        plan_exit,        /* the flag, or the results */
        hyc_place_waits,  /* where the host must wait for the queue */
        hyc_find_trains,  /* which runs one kernel takes row by row */
        hyc_find_graphs,  /* which queued operations can be replayed together */
    };
    int buffers = cache->inputs.algorithm->buffer_count;
    hyc_planner p = {.cache = cache,
                     .in = &cache->inputs,
                     .algorithm = cache->inputs.algorithm,
                     .block = plan->block,
                     .arena = &cache->scratch,
                     .last_step = plan->block->first - 1};
    p.at = hyc_duplicate(p.arena, plan->entry, buffers * sizeof *p.at);
    HYC_NEW(p.arena, p.use_of, buffers);
    HYC_NEW(p.arena, p.measured, buffers);
    for (size_t k = 0; k < sizeof passes / sizeof *passes; k++)
        passes[k](&p);
    store_plan(&p, plan);
    return p.at;
}
