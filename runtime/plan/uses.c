/* Requires a group's runs, and who wants each result. Produces one use for each buffer. */
#include "plan/group.h"

static unsigned wanted_after(const hyc_planner *p, int step, int access) {
    return p->wanted[step - p->block->first][access];
}

/* A reduction into slices finds its old contents in place. */
static bool run_reads(const hyc_group_plan *g, const hyc_access *access) {
    return hyc_reads(access->mode) || (hyc_keeps(g, access) && hyc_is_sliced(access->view));
}

/* Along the flattened loop, a hand-written routine's halo is there only if the whole buffer is. */
static bool is_whole(const hyc_group_plan *g, const hyc_access *access, hyc_footprint footprint) {
    return g->by_rows ? !footprint.per_index : !hyc_stays_in_slice(access);
}

/* What takes in the rows of both. */
static hyc_footprint cover(const hyc_plan_inputs *in, hyc_footprint x, hyc_footprint y) {
    return hyc_has_same_rows(x, y) ? hyc_with_halo(x, hyc_wider_halo(x.halo, y.halo))
                                   : hyc_whole_footprint(in, x.buffer);
}

/* The name that contents have when the group begins, from the one that they have at a step. */
static int first_name(const hyc_group_plan *g, int step, int buffer) {
    while (--step >= g->group.first) {
        const hyc_step *s = &g->p->algorithm->steps[step];
        if (s->kind == HYC_SWAP && (s->target == buffer || s->other == buffer))
            buffer = s->target + s->other - buffer;
    }
    return buffer;
}

static void add_use(hyc_group_plan *g, int r, int step, const hyc_access *access,
                    hyc_footprint footprint) {
    hyc_planner *p = g->p;
    bool body = g->runs[r].body;
    hyc_mode mode = hyc_folds_into_slice(access) ? HYC_WRITE : access->mode;
    hyc_type type = p->algorithm->buffers[access->buffer].type;
    hyc_use first = {.footprint = hyc_with_halo(footprint, (hyc_halo){}),
                     .last_name = access->buffer,
                     .reads = run_reads(g, access),
                     .keeps = hyc_keeps(g, access) && !hyc_is_sliced(access->view),
                     .cleared = access->cleared && !hyc_is_sliced(access->view),
                     .appends = access->appends,
                     .once = !access->appends,
                     .mode = mode,
                     .folds = hyc_reduces(mode) && !access->stores &&
                              !(body && access->view == HYC_SINGLE),
                     .partial_type = hyc_partial_type(type, access, body),
                     .checked_routine = -1,
                     .first_run = r,
                     .last_run = r};
    first.footprint.buffer = first_name(g, step, access->buffer);
    HYC_APPEND(p->arena, g->uses, first);
    p->use_of[access->buffer] = g->uses.count;
}

static void note_access(hyc_group_plan *g, int r, int step, int a) {
    hyc_planner *p = g->p;
    const hyc_run *run = &g->runs[r];
    const hyc_routine *routine = hyc_routine_at(p->algorithm, step);
    const hyc_access *access = &routine->accesses[a];
    hyc_footprint footprint =
        (g->by_rows ? hyc_row_footprint : hyc_footprint_of)(p->in, routine, access);
    if (!p->use_of[access->buffer])
        add_use(g, r, step, access, footprint);
    hyc_touch *t = &run->touches[run->chain ? hyc_operand_of(run->chain, routine, a) : a];
    if (!t->access)
        *t = (hyc_touch){access, p->use_of[access->buffer] - 1, footprint,
                         .reads = run_reads(g, access)};
    t->footprint = cover(p->in, t->footprint, footprint);
    t->writes |= hyc_writes(access->mode);
    t->wraps |= access->window.wraps;

    hyc_use *u = &g->uses.items[t->use];
    u->writes |= hyc_writes(access->mode);
    u->whole |= is_whole(g, access, footprint) || !hyc_has_same_rows(u->footprint, footprint);
    u->once &= run->body && !u->keeps && u->last_run == r &&
               (access->view == HYC_ELEMENT || (access->view == HYC_SINGLE && !u->reads));
    u->last_run = r;
    g->appends |= access->appends;
    g->scans |= access->scans;
    if (hyc_needs_check(p->algorithm, access))
        u->checked_routine = p->algorithm->steps[step].target;
    u->wanted = wanted_after(p, step, a);
}

/* A fused element that nobody reads later stays in a register. */
static void note_stores(hyc_group_plan *g, const hyc_run *run) {
    const bool *register_only = run->chain ? run->chain->register_only : nullptr;
    for (int o = 0; o < run->operand_count; o++) {
        hyc_touch *t = &run->touches[o];
        if (!t->writes)
            continue;
        hyc_use *u = &g->uses.items[t->use];
        bool unstored =
            g->group.side == HYC_GPU_SIDE ? !u->wanted : register_only && register_only[o];
        t->stores = !(run->chain && t->access->view == HYC_ELEMENT && unstored);
        u->stores |= t->stores;
    }
}

static void note_run(hyc_group_plan *g, int r) {
    hyc_run *run = &g->runs[r];
    /* The CPU can still run its slices as one, if it finds them brief. */
    const unsigned costly = HYC_OVER | (g->group.side == HYC_CPU_SIDE ? HYC_COSTLY : HYC_MAY_LOOP);
    HYC_NEW(g->p->arena, run->touches, run->operand_count);
    for (int step = run->first; step < run->end; step++) {
        const hyc_routine *routine = hyc_routine_at(g->p->algorithm, step);
        g->compute_bound |= routine->flags & costly;
        g->may_loop |= routine->flags & (HYC_OVER | HYC_MAY_LOOP);
        for (int a = 0; a < routine->access_count; a++)
            note_access(g, r, step, a);
    }
    note_stores(g, run);
}

static void note_swap(hyc_group_plan *g, const hyc_step *swap) {
    int *use_of = g->p->use_of, target = use_of[swap->target], other = use_of[swap->other];
    if ((use_of[swap->target] = other))
        g->uses.items[other - 1].last_name = swap->target;
    if ((use_of[swap->other] = target))
        g->uses.items[target - 1].last_name = swap->other;
}

void hyc_find_uses(hyc_group_plan *g) {
    hyc_planner *p = g->p;
    const hyc_routine *routine = hyc_routine_at(p->algorithm, g->group.first);
    g->indices =
        g->by_rows ? p->in->sizes[routine->bounds[0]] : hyc_planned_indices(p->in, routine);
    HYC_NEW(p->arena, g->uses.items, g->uses.capacity = g->runs[0].operand_count);
    for (int step = g->group.first, r = 0; step < g->group.end; step++) {
        if (p->algorithm->steps[step].kind == HYC_SWAP)
            note_swap(g, &p->algorithm->steps[step]);
        else if (r < g->run_count && g->runs[r].first == step)
            note_run(g, r++);
    }
    HYC_FOR_USES(u, g)
        p->use_of[u->last_name] = 0;
}

bool hyc_must_fetch(const hyc_group_plan *g, const hyc_use *u) {
    const hyc_residency *at = &g->p->at[u->footprint.buffer];
    return u->reads && at->written && at->area[g->group.side] == HYC_NOWHERE;
}

/* What streams through a full GPU leaves it, whoever wants it. */
bool hyc_must_download(const hyc_group_plan *g, const hyc_use *u) {
    unsigned by = g->p->in->budget && g->slice_length ? ~0U : HYC_WANTED_ON_HOST;
    return g->group.side == HYC_GPU_SIDE && u->writes && u->wanted & by;
}

bool hyc_may_need_slot(const hyc_group_plan *g, const hyc_use *u) {
    int area = g->p->at[u->footprint.buffer].area[HYC_GPU_SIDE];
    bool in_place = u->stores ? hyc_is_writable(g->p, area) : area != HYC_NOWHERE;
    return !u->whole && (u->reads || u->stores) && (!in_place || hyc_keeps_to_slots(u));
}

size_t hyc_partial_bytes(const hyc_group_plan *g, const hyc_use *u) {
    size_t element = g->p->algorithm->buffers[u->footprint.buffer].type.bytes;
    return u->footprint.bytes *
           (u->partial_type.bytes > element ? u->partial_type.bytes / element : 1);
}

/* Threads must not share a cache line. */
size_t hyc_partial_stride(const hyc_group_plan *g, const hyc_use *u) {
    size_t bytes = hyc_partial_bytes(g, u);
    return u->folds || g->group.side == HYC_CPU_SIDE ? hyc_round_up(bytes, HYC_ALIGNMENT) : bytes;
}
