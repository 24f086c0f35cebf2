/* Requires a group's uses, and the residency before it. Produces the length of its slices. */
#include "plan/group.h"
#include "plan/sums.h"

#include <math.h>

int64_t hyc_slice_length(int64_t count, size_t slices) {
    size_t length = hyc_divide_up((size_t)count, slices);
    /* Whole cache lines and wide loads, where that leaves the slices about even. */
    size_t multiple = length >= 16 * HYC_ALIGNMENT ? HYC_ALIGNMENT : length >= 256 ? 16 : 1;
    return (int64_t)hyc_round_up(length, multiple);
}

size_t hyc_bus_slices(const hyc_plan_inputs *in, size_t crossing, size_t held, bool staged) {
    const hyc_limits *limits = &in->limits;
    size_t most = in->budget ? hyc_clamp(in->budget / (4 * HYC_LANES), 1, limits->slice_max)
                             : limits->slice_max;
    /* Slots take time to pin, so beyond a few megabytes they grow with the square root. */
    double aim = fmin((double)crossing / limits->aimed_slices,
                      sqrt((double)crossing * (double)limits->slice_min));
    size_t each =
        hyc_clamp((size_t)aim, staged ? limits->one_piece : limits->slice_min, limits->slice_max);
    return hyc_clamp(hyc_divide_up(crossing, each), hyc_divide_up(held, most), SIZE_MAX);
}

/* The bytes of a group's buffers. The first three count only those that can be sliced. */
typedef struct traffic {
    size_t up, down, held;
    size_t items;             /* that slices could append */
    size_t touched, partials; /* outside folds; and for one slice */
    bool staged, folds, strided;
    bool appends_for_gpu; /* some list is to stay there */
} traffic;

/* Slots have room for an item from every index, but seldom get so many. */
static void note_append(const hyc_group_plan *g, const hyc_use *u, traffic *t) {
    if (g->p->algorithm->buffers[u->footprint.buffer].is_count)
        return;
    const size_t bytes = hyc_items_footprint(g, u).bytes;
    t->items += bytes;
    t->touched += bytes / 4;
    t->appends_for_gpu |= u->wanted & (HYC_WANTED_ON_GPU | HYC_WANTED_LATER);
}

static traffic traffic_of(const hyc_group_plan *g) {
    const hyc_planner *p = g->p;
    traffic t = {};
    HYC_FOR_USES(u, g) {
        int buffer = u->footprint.buffer;
        if (u->appends) {
            note_append(g, u, &t);
            continue;
        }
        size_t bytes = u->reads || u->stores ? u->footprint.bytes : 0;
        bool up = !u->whole && hyc_must_fetch(g, u), down = !u->whole && hyc_must_download(g, u);
        t.up += up ? u->footprint.bytes : 0;
        t.down += down ? u->footprint.bytes : 0;
        t.held += u->whole || u->forerunner ? 0 : bytes;
        t.touched += u->folds ? 0 : bytes;
        t.partials += hyc_reduces(u->mode) ? hyc_partial_stride(g, u) : 0;
        t.staged |=
            (up && hyc_memory_of(p->cache, p->at[buffer].area[HYC_CPU_SIDE]) != HYC_PINNED) ||
            (down && hyc_download_memory(p, buffer) != HYC_PINNED);
        t.folds |= u->folds;
        t.strided |= !u->whole && hyc_is_strided(p->in, hyc_home(buffer, HYC_CPU_SIDE));
    }
    return t;
}

/* Fewer slices, if their partials would take more than `room` bytes. */
static size_t limit_partials(size_t slices, const traffic *t, size_t room, size_t fewest) {
    return t->partials ? hyc_clamp(slices, 1, hyc_clamp(room / t->partials, fewest, SIZE_MAX))
                       : slices;
}

/* Slices overlap the transfers with the work, or let data stream through a GPU that is too small.
 */
static size_t slices_on_gpu(hyc_group_plan *g, const traffic *t) {
    const hyc_plan_inputs *in = g->p->in;
    size_t crossing = t->up + t->down;
    bool streams = in->budget && t->held + t->items > 0, large = crossing > in->limits.mapped;
    /* The host is busy until a stage ends, which would hold up an independent CPU routine. */
    bool pays =
        crossing > (t->staged ? in->limits.one_piece : in->limits.small) && !g->group.overlaps;
    /* Slices of a small, pinned, one-way transfer would only hide a kernel that is over at once. */
    pays &= large || g->compute_bound || t->staged || (t->up && t->down);
    pays &= !t->appends_for_gpu; /* the items of slices meet on the host */
    if (!streams && !(pays && hyc_is_enabled(in, HYC_OPT_SLICE)))
        return 0;
    g->large = large;
    g->staged = t->staged;
    size_t room = streams ? in->budget / 4 : HYC_LANES * in->limits.slice_max;
    size_t held = hyc_clamp(t->items, t->held, SIZE_MAX);
    size_t slices = hyc_clamp(hyc_bus_slices(in, crossing, held, t->staged), 1, g->indices);
    size_t limited = limit_partials(slices, t, room, 2);
    g->accumulates = streams && limited < slices && slices > 2 * HYC_LANES;
    return g->accumulates ? slices : limited;
}

/* Each slice clears and merges its own copy of the arrays that it folds into, so the work must
 * repay the copies. One for each thread is worth much, and any more are worth little. */
static size_t limit_copies(const hyc_group_plan *g, const traffic *t, size_t slices) {
    enum { TOUCHED_SHARE = 4, COSTLY_SHARE = 32, SPARE_SHARE = 32 };
    const hyc_limits *limits = &g->p->in->limits;
    double room = fmax((double)g->indices * limits->fold_index, (double)t->touched * TOUCHED_SHARE);
    if (g->may_loop)
        room = fmax(COSTLY_SHARE * room, (double)limits->costly_folds);
    const double copies = floor(room / (double)t->partials), threads = g->p->in->threads;
    const double spare = floor(copies / SPARE_SHARE / threads) * threads;
    return (size_t)fmin((double)slices, fmax(fmin(copies, threads), spare));
}

/* Whether another step of the block is large enough for the team, and so leaves buffers spread over
 * the threads' caches. One thread would take longer to gather them than the team does to start. */
static bool follows_team(const hyc_group_plan *g) {
    const hyc_plan_inputs *in = g->p->in;
    for (int s = g->p->block->first; s < g->p->block->end; s++) {
        const hyc_step *step = &in->algorithm->steps[s];
        if (step->kind != HYC_RUN || in->sides[step->target] != HYC_CPU_SIDE ||
            (s >= g->group.first && s < g->group.end))
            continue;
        const hyc_routine *routine = hyc_routine_at(in->algorithm, s);
        size_t bytes = 0;
        for (int k = 0; routine->flags & HYC_CPU_BODY && k < routine->access_count; k++)
            bytes += in->bytes[routine->accesses[k].buffer];
        if (bytes >= 2 * in->limits.strip)
            return true;
    }
    return false;
}

/* Slices share a loop among the threads, and keep what passes between functions in the cache. */
static size_t slices_on_cpu(const hyc_group_plan *g, const traffic *t) {
    enum { STRIPS_IN_TURN = 4 };
    const hyc_plan_inputs *in = g->p->in;
    /* A loop that touches few bytes still costs something for each index. */
    size_t strips = hyc_clamp(g->indices, t->touched, SIZE_MAX) / in->limits.strip,
           threads = in->threads;
    const bool small = strips < 2 && (t->touched < in->limits.strip / 2 || !follows_team(g));
    if (small && !g->may_loop)
        threads = hyc_clamp(g->indices / in->limits.costly_indices, 1, threads);
    if (!hyc_is_enabled(in, HYC_OPT_SLICE) || (small && (!g->compute_bound || threads == 1)))
        return 0;
    bool one_each = !g->compute_bound && g->run_count == 1 && !t->folds && !t->strided &&
                    !g->appends && !g->scans;
    /* Slices that take turns are longer, since each turn waits for another thread. */
    if (g->scans || g->appends)
        strips = strips > 0 ? (strips - 1) / STRIPS_IN_TURN : 0;
    size_t slices = one_each ? threads : hyc_round_up(strips + 1, threads);
    if (g->may_loop && in->options.stops_soon)
        slices = hyc_clamp(
            hyc_clamp(g->indices / in->limits.stop_indices, 0, threads * in->limits.stop_slices),
            slices, SIZE_MAX);
    slices = limit_partials(slices, t, in->limits.partial_strips * in->limits.strip, threads);
    if (!t->folds || t->partials == 0)
        return slices;
    slices = limit_copies(g, t, slices);
    return slices > 1 ? slices : 0;
}

/* A thread takes some rows through all the runs, so that it fetches them from memory only once.
 * False if the runs cannot share such slices: each must be long beside what it touches whole. */
static bool choose_rows_on_cpu(hyc_group_plan *g) {
    enum { STRIPS_IN_SLICE = 4, FEWEST_ROWS = 4, WHOLE_SHARE = 3 };
    const hyc_plan_inputs *in = g->p->in;
    const traffic t = traffic_of(g);
    size_t reused = 0, whole = 0;
    HYC_FOR_USES(u, g) {
        if (hyc_has_halo(u->widest))
            return false;
        whole += u->whole ? hyc_partial_bytes(g, u) : 0;
        reused += !u->whole && u->first_run < u->last_run ? u->footprint.bytes : 0;
    }
    const size_t aim = STRIPS_IN_SLICE * in->limits.strip;
    /* Rounded down, since a thread with several slices must clear and accumulate its partials. */
    const size_t slices = hyc_clamp(t.held / aim / in->threads, 1, SIZE_MAX) * in->threads;
    const int64_t length = hyc_slice_length(g->indices, slices);
    if (g->appends || g->scans || t.strided || length < FEWEST_ROWS ||
        WHOLE_SHARE * whole > t.held / g->indices * length)
        return false;
    if (reused < aim || 3 * reused < t.held || !hyc_is_enabled(in, HYC_OPT_SLICE) ||
        hyc_inherited_slices(g->p->cache, g->group.first, g->group.end) == HYC_UNSLICED)
        return true;
    g->slice_length = length;
    g->flights = in->threads;
    g->accumulates = slices > (size_t)in->threads;
    g->compute_bound = true; /* rows may differ in cost */
    return true;
}

size_t hyc_slot_bytes(const hyc_group_plan *g, int64_t length) {
    size_t bytes = 0;
    HYC_FOR_USES(u, g)
        if (hyc_may_need_slot(g, u) && !u->forerunner)
            bytes += hyc_slot_stride(hyc_with_halo(u->footprint, u->widest), length);
    return bytes;
}

/* The longest slice up to `most` whose slots take no more than `room`, or 0. */
static int64_t longest_within(const hyc_group_plan *g, size_t room, int64_t most) {
    int64_t fits = 0;
    while (fits < most) {
        int64_t length = most - (most - fits) / 2;
        if (hyc_slot_bytes(g, length) <= room)
            fits = length;
        else
            most = length - 1;
    }
    return fits;
}

/* The indices that the widest halos of a slice stand for, on both sides together. */
static int64_t halo_indices(const hyc_group_plan *g) {
    size_t widest = 0;
    HYC_FOR_USES(u, g) {
        const hyc_footprint *f = &u->footprint;
        size_t rows = u->widest.before + u->widest.after;
        widest = hyc_clamp(f->scale ? hyc_divide_up(rows * f->divisor, f->scale) : rows, widest,
                           SIZE_MAX);
    }
    return (int64_t)widest;
}

/* What the budget leaves for slots, beside the buffers that are whole and the partials. */
static size_t room_for_slots(const hyc_group_plan *g, const traffic *t, int64_t length) {
    size_t room = hyc_slot_budget(g->p->in),
           taken =
               t->partials * (g->accumulates ? 2 * HYC_LANES : hyc_divide_up(g->indices, length));
    HYC_FOR_USES(u, g)
        if (u->whole && !u->appends &&
            !hyc_is_callers_area(g->p->algorithm, g->p->at[u->footprint.buffer].area[HYC_GPU_SIDE]))
            taken += u->footprint.bytes;
    return room > taken ? room - taken : 0;
}

/* Long slices matter more than many flights, but one that is shorter than its halos is only worth
 * it where no shorter run of steps is left to try. */
static bool fit_budget(hyc_group_plan *g, const traffic *t, int64_t halo) {
    static const int flights[] = {HYC_LANES, HYC_FEW_FLIGHTS, 2, 1};
    int64_t aim = g->slice_length;
    size_t room = room_for_slots(g, t, aim);
    for (int k = 0; k < (g->run_count > 1 ? 2 : 4); k++) {
        g->flights = flights[k];
        g->slice_length = longest_within(g, room / g->flights, aim);
        if (g->slice_length >= (k == 0 ? aim : g->run_count > 1 ? halo / 2 + 1 : 1))
            return true;
    }
    return false;
}

/* Slices make kernels less efficient, which a short transfer after much work would not repay. */
static bool is_worth_hiding(const hyc_group_plan *g, const traffic *t) {
    size_t touched = 0;
    for (const hyc_run *run = g->runs; run < g->runs + g->run_count; run++)
        HYC_FOR_TOUCHES(touch, run)
    touched += touch->footprint.per_index ? touch->footprint.bytes : 0;
    return touched / g->p->in->limits.work_for_transfer <= t->up + t->down;
}

/* Neighbouring slices both upload and compute their halos, so slices grow until that is little. */
static bool allow_for_halos(hyc_group_plan *g, const traffic *t) {
    enum { LEAST_SHARE = 4 }; /* that repays overlapping */
    const hyc_limits *limits = &g->p->in->limits;
    bool streams = g->p->in->budget > 0;
    int64_t halo = halo_indices(g);
    int64_t aim = (int64_t)hyc_clamp(limits->halo_share * halo, 0,
                                     g->indices / (streams ? 1 : limits->aimed_slices));
    aim = longest_within(g, limits->halo_slice, aim);
    if (streams && aim < LEAST_SHARE * halo) /* there is no other way, so large slots will do */
        aim = LEAST_SHARE * halo;
    aim = (int64_t)hyc_clamp(aim > g->slice_length ? aim : g->slice_length, 1, g->indices);
    g->slice_length = aim;
    return streams ? fit_budget(g, t, halo)
                   : aim >= LEAST_SHARE * halo && aim < g->indices && is_worth_hiding(g, t);
}

bool hyc_choose_slices(hyc_group_plan *g) {
    const hyc_plan_inputs *in = g->p->in;
    const hyc_group *group = &g->group;
    if (g->indices < 2 ||
        !hyc_can_slice_on(in, in->algorithm->steps[group->first].target, group->side))
        return true;
    if (group->side == HYC_CPU_SIDE && g->by_rows)
        return choose_rows_on_cpu(g);
    if (group->side == HYC_CPU_SIDE &&
        hyc_routine_at(in->algorithm, group->first)->flags & HYC_NEST)
        return true;
    traffic t = traffic_of(g);
    size_t slices = group->side == HYC_GPU_SIDE ? slices_on_gpu(g, &t) : slices_on_cpu(g, &t);
    const int64_t inherited = hyc_inherited_slices(g->p->cache, group->first, group->end);
    if (inherited && !in->budget) { /* they are slices of the flattened loop */
        g->slice_length = inherited == HYC_UNSLICED ? 0 : inherited;
        return !g->by_rows;
    }
    if (slices == 0)
        return true;
    g->slice_length = hyc_slice_length(g->indices, hyc_clamp(slices, 1, g->indices));
    return !g->by_rows || allow_for_halos(g, &t);
}
