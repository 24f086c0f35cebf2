#include "plan/sections.h"

#include <limits.h>

typedef struct cutter {
    const hyc_algorithm *algorithm;
    const hyc_flow *flow;
    const hyc_side *sides;
    hyc_arena *arena;
    int *bonds; /* by step: how many reasons there are not to cut in front of it */
} cutter;

typedef struct touch {
    int buffer;
    bool writes;
} touch;

static int touches_of(const hyc_algorithm *algorithm, int s, touch *touches) {
    const hyc_step *step = &algorithm->steps[s];
    if (step->kind != HYC_RUN) {
        touches[0] = (touch){step->target, step->kind == HYC_SWAP};
        touches[1] = (touch){step->other, true};
        return step->kind == HYC_SWAP ? 2 : hyc_tests_flag(step);
    }
    const hyc_routine *routine = hyc_routine_of(algorithm, step);
    for (int a = 0; a < routine->access_count; a++)
        touches[a] = (touch){routine->accesses[a].buffer, hyc_writes(routine->accesses[a].mode)};
    return routine->access_count;
}

static bool is_hand_written(const cutter *c, const hyc_step *step) {
    const unsigned body = c->sides[step->target] == HYC_GPU_SIDE ? HYC_GPU_BODY : HYC_CPU_BODY;
    return !(c->algorithm->routines[step->target].flags & (body | HYC_SORT));
}

/* Joins this step to the previous one that had the same thing, if any; `latest` counts from 1. */
static void bond(const cutter *c, int *latest, int step) {
    for (int s = *latest ? *latest : step + 1; s <= step; s++)
        c->bonds[s]++;
    *latest = step + 1;
}

/* State lives in one executor. And whether anything has written a buffer, which a minimum or a
 * maximum with `keep` must know, is lost between two. */
static bool *find_homebound(const cutter *c) {
    const hyc_algorithm *algorithm = c->algorithm;
    bool *homebound = HYC_NEW(c->arena, homebound, algorithm->buffer_count);
    for (int r = 0; r < hyc_form_count(algorithm); r++) {
        const hyc_routine *routine = hyc_form(algorithm, r);
        for (const hyc_access *a = routine->accesses; a < routine->accesses + routine->access_count;
             a++)
            if (a->keep && (a->mode == HYC_MIN || a->mode == HYC_MAX))
                for (int b = a->buffer; !homebound[b]; b = c->flow->swap_class[b])
                    homebound[b] = true;
    }
    for (int k = 0; k < c->flow->states.count; k++)
        homebound[c->flow->states.items[k]] = true;
    return homebound;
}

static void find_bonds(cutter *c) {
    const hyc_algorithm *algorithm = c->algorithm;
    const bool *homebound = find_homebound(c);
    int *of_buffer = HYC_NEW(c->arena, of_buffer, algorithm->buffer_count);
    int *of_routine = HYC_NEW(c->arena, of_routine, algorithm->routine_count);
    HYC_NEW(c->arena, c->bonds, algorithm->step_count);
    for (int s = 0, depth = 0; s < algorithm->step_count; s++) {
        const hyc_step *step = &algorithm->steps[s];
        c->bonds[s] += depth > 0;
        depth += (step->kind == HYC_REPEAT || step->kind == HYC_IF) - (step->kind == HYC_END);
        touch touches[HYC_MAX_ACCESSES];
        for (int k = touches_of(algorithm, s, touches) - 1; k >= 0; k--)
            if (homebound[touches[k].buffer])
                bond(c, &of_buffer[touches[k].buffer], s);
        if (step->kind == HYC_RUN && is_hand_written(c, step))
            bond(c, &of_routine[step->target], s);
    }
}

/* It may use one core alone. One with %over is better left to share the cache with its neighbours.
 */
static bool is_plain_cpu_stub(const cutter *c, const hyc_step *step) {
    return c->sides[step->target] == HYC_CPU_SIDE && is_hand_written(c, step) &&
           !(c->algorithm->routines[step->target].flags & HYC_OVER);
}

/* The check of a list's count fails as an assertion does. */
static bool asserts_on_gpu(const cutter *c, const hyc_step *step) {
    const hyc_kernels *kernels = c->algorithm->kernels;
    return c->sides[step->target] == HYC_GPU_SIDE && kernels &&
           (c->flow->lists.count > 0 || kernels->asserts_in(step->target));
}

/* Cuts between two routines on different sides, and perhaps beside those stubs. Also before a stub
 * for the GPU where the host would wait to learn of an assertion. It takes the last
 * place that it can, so that swaps stay with what they follow. Gives the number of sections, even
 * if there is no room for all. */
static int find_cuts(const cutter *c, bool at_stubs, hyc_section *sections) {
    const hyc_step *steps = c->algorithm->steps, *previous = nullptr;
    int count = 1, place = 0;
    bool asserted = false; /* in this section */
    sections[0].first = 0;
    for (int s = 0; s < c->algorithm->step_count; s++) {
        place = c->bonds[s] == 0 ? s : place;
        if (steps[s].kind != HYC_RUN)
            continue;
        const bool waits = asserted && is_hand_written(c, &steps[s]);
        const bool cuts = previous && place > previous - steps &&
                          (c->sides[previous->target] != c->sides[steps[s].target] ||
                           (at_stubs && (waits || is_plain_cpu_stub(c, previous) ||
                                         is_plain_cpu_stub(c, &steps[s]))));
        if (cuts && count++ < HYC_MAX_SECTIONS)
            sections[count - 1].first = place;
        asserted = (asserted && !cuts) || asserts_on_gpu(c, &steps[s]);
        previous = &steps[s];
    }
    return count;
}

static void keep_sweeps(const cutter *c, hyc_section *section) {
    hyc_algorithm *part = &section->algorithm;
    hyc_sweep *sweeps = HYC_NEW(c->arena, sweeps, c->algorithm->sweep_count);
    part->sweeps = sweeps;
    part->sweep_count = 0;
    for (int k = 0; k < c->algorithm->sweep_count; k++) {
        hyc_sweep sweep = c->algorithm->sweeps[k];
        sweep.first -= section->first;
        sweep.end -= section->first;
        if (sweep.first >= 0 && sweep.end <= part->step_count)
            sweeps[part->sweep_count++] = sweep;
    }
}

typedef struct usage {
    bool touched, written, has_side;
} usage;

static usage *find_usage(const cutter *c, hyc_section *section) {
    const hyc_algorithm *part = &section->algorithm;
    usage *of = HYC_NEW(c->arena, of, part->buffer_count);
    HYC_NEW(c->arena, section->sides, part->buffer_count);
    section->uses_gpu = section->asserts = false;
    for (int s = 0; s < part->step_count; s++) {
        const bool runs = part->steps[s].kind == HYC_RUN;
        section->uses_gpu |= runs && c->sides[part->steps[s].target] == HYC_GPU_SIDE;
        section->asserts |= runs && asserts_on_gpu(c, &part->steps[s]);
        touch touches[HYC_MAX_ACCESSES];
        for (int k = touches_of(part, s, touches) - 1; k >= 0; k--) {
            usage *u = &of[touches[k].buffer];
            if (runs && !u->has_side)
                section->sides[touches[k].buffer] = c->sides[part->steps[s].target];
            *u = (usage){true, u->written || touches[k].writes, u->has_side || runs};
        }
    }
    return of;
}

/* `filled` says which buffers may hold anything when the section begins, and is updated. */
static void give_roles(const cutter *c, hyc_section *section, bool *filled) {
    hyc_algorithm *part = &section->algorithm;
    const int end = section->first + part->step_count;
    const hyc_block entry = hyc_flow_before(c->flow, c->algorithm, section->first, c->arena),
                    exit = hyc_flow_before(c->flow, c->algorithm, end, c->arena);
    const usage *of = find_usage(c, section);
    hyc_buffer *buffers =
        hyc_duplicate(c->arena, part->buffers, part->buffer_count * sizeof *buffers);
    part->buffers = buffers;
    for (int b = 0; b < part->buffer_count; b++) {
        hyc_role *role = &buffers[b].role;
        const bool needs_zeros = *role == HYC_OUTPUT && c->flow->first_write[b] == INT_MAX &&
                                 end == c->algorithm->step_count;
        const bool takes = of[b].touched && filled[b] && hyc_is_live(&entry, b),
                   gives = (of[b].written || needs_zeros) && hyc_is_live(&exit, b);
        filled[b] |= gives;
        if (*role != HYC_STATE || !of[b].touched)
            *role = takes ? (gives ? HYC_INOUT : HYC_INPUT) : gives ? HYC_OUTPUT : HYC_SCRATCH;
    }
}

int hyc_cut_order(const hyc_algorithm *algorithm, const hyc_flow *flow, const hyc_side *sides,
                  hyc_section *sections, hyc_arena *arena) {
    cutter c = {algorithm, flow, sides, arena, nullptr};
    find_bonds(&c);
    int count = find_cuts(&c, true, sections);
    if (count > HYC_MAX_SECTIONS)
        count = find_cuts(&c, false, sections);
    count = count < HYC_MAX_SECTIONS ? count : HYC_MAX_SECTIONS;
    bool *filled = HYC_NEW(arena, filled, algorithm->buffer_count);
    for (int b = 0; b < algorithm->buffer_count; b++)
        filled[b] =
            algorithm->buffers[b].role == HYC_INPUT || algorithm->buffers[b].role == HYC_INOUT;
    for (hyc_section *section = sections; section < sections + count; section++) {
        const int end = section + 1 < sections + count ? section[1].first : algorithm->step_count;
        section->algorithm = *algorithm;
        section->algorithm.steps += section->first;
        section->algorithm.step_count = end - section->first;
        keep_sweeps(&c, section);
        give_roles(&c, section, filled);
    }
    return count;
}
