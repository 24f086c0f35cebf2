/* Decides which steps are planned together, and takes them through the passes of group.h. */
#include "plan/group.h"

/* The longest run of steps from `first` that has a function on the group's side. */
static hyc_run run_from(const hyc_planner *p, const hyc_group *group, int first) {
    const hyc_step *step = &p->algorithm->steps[first];
    const hyc_routine *routine = hyc_routine_at(p->algorithm, first);
    bool body = hyc_is_body_on(p->in, step->target, group->side);
    int end = first + 1;
    while (body && end < group->end && hyc_follows_in_chain(p->in, end))
        end++;
    const hyc_chain *chain = step->chain;
    if (body && (group->side == HYC_GPU_SIDE || (chain->cpu && end - first == chain->member_count)))
        return (hyc_run){first, end, chain, chain->operands, chain->operand_count, .body = true};
    return (hyc_run){first,       first + 1, nullptr, routine->accesses, routine->access_count,
                     .body = body};
}

static hyc_group_plan start_plan(hyc_planner *p, hyc_group group, bool by_rows) {
    hyc_group_plan g = {p, group, .by_rows = by_rows};
    HYC_NEW(p->arena, g.runs, group.end - group.first);
    for (int step = group.first; step < group.end;) {
        if (p->algorithm->steps[step].kind == HYC_SWAP)
            step++;
        else
            step = (g.runs[g.run_count++] = run_from(p, &group, step)).end;
    }
    hyc_find_uses(&g);
    return g;
}

/* Several runs are planned together only if they are sliced. */
static void plan_flattened(hyc_planner *p, hyc_group group) {
    hyc_group_plan g = start_plan(p, group, false);
    hyc_choose_slices(&g);
    if (g.slice_length > 0 || g.run_count == 1) {
        hyc_place_operands(&g);
        return;
    }
    for (const hyc_run *run = g.runs; run < g.runs + g.run_count; run++) {
        group.first = run->first;
        group.end = run->end;
        hyc_group_plan alone = start_plan(p, group, false);
        hyc_place_operands(&alone);
    }
}

/* What the routines of some steps have among them. */
typedef struct survey {
    bool window, large_buffer, ordered, nest;
} survey;

static bool belongs_to_list(const hyc_algorithm *algorithm, int buffer) {
    return algorithm->buffers[buffer].is_count || hyc_is_list(algorithm, buffer);
}

/* On the CPU, a sweep has tiles of its own, and a hand-written routine may have threads. */
static bool can_take_rows(const hyc_planner *p, int routine, hyc_side side) {
    return hyc_can_slice_on(p->in, routine, side) &&
           (side == HYC_GPU_SIDE ||
            (hyc_is_body_on(p->in, routine, side) && !hyc_pass_of(p->cache->rewriting, routine)));
}

/* Whether a group could be sliced along the same first index as the one that `first` begins. What a
 * reduction has to keep is judged when its group begins, so nothing may come before it. */
static bool shares_rows(const hyc_planner *p, const hyc_group *group, int first, survey *found) {
    const hyc_step *steps = p->algorithm->steps;
    const hyc_side side = p->in->sides[steps[first].target];
    if (steps[group->first].kind == HYC_SWAP)
        return side == HYC_GPU_SIDE && !steps[group->first].one_way &&
               !belongs_to_list(p->algorithm, steps[group->first].target) &&
               !belongs_to_list(p->algorithm, steps[group->first].other);
    for (int s = group->first; s < group->end; s++) {
        const hyc_routine *routine = hyc_routine_at(p->algorithm, s);
        found->nest |= routine->flags & HYC_NEST;
        if (group->side != side || !can_take_rows(p, steps[s].target, side) ||
            routine->bounds[0] != hyc_routine_at(p->algorithm, first)->bounds[0] ||
            hyc_is_counted(p->algorithm, routine) || hyc_index_count(p->in->sizes, routine) == 0)
            return false;
        for (int a = 0; a < routine->access_count; a++) {
            const hyc_access *access = &routine->accesses[a];
            if ((access->keep && group->first != first) ||
                (hyc_is_list(p->algorithm, access->buffer) && !access->appends))
                return false;
            found->ordered |= access->appends || access->scans;
            found->window |= access->window.scale > 0;
            found->large_buffer |= p->in->bytes[access->buffer] > p->in->limits.one_piece;
        }
    }
    return true;
}

/* How many of these groups might share a stage by rows. That is for windows, and for keeping what
 * passes between routines on a GPU that has no room for all of it. On the CPU it keeps the rows of
 * a matrix in the cache, between a nest and its neighbours. */
static int count_candidates(const hyc_planner *p, const hyc_group *groups, int count) {
    const hyc_plan_inputs *in = p->in;
    int most_steps = in->budget ? in->limits.streamed_steps : in->limits.group_steps, n = 0;
    bool joins = hyc_is_enabled(in, HYC_OPT_FUSE);
    survey found = {};
    while (n < count && !found.ordered &&
           (n == 0 || (joins && groups[n].first == groups[n - 1].end &&
                       groups[n].end - groups->first <= most_steps)) &&
           shares_rows(p, &groups[n], groups->first, &found))
        n++;
    bool wanted = groups->side == HYC_CPU_SIDE ? found.nest && found.large_buffer && n > 1
                  : in->budget                 ? found.window || n > 1
                                               : found.window && found.large_buffer;
    return wanted && !in->options.index_count ? n : 0;
}

static bool try_rows(hyc_planner *p, const hyc_group *groups, int count, hyc_group_plan *result) {
    hyc_group all = *groups;
    for (const hyc_group *group = groups; group < groups + count; group++) {
        all.end = group->end;
        all.overlaps |= group->overlaps;
    }
    hyc_group_plan g = start_plan(p, all, true);
    bool possible = hyc_find_halos(&g) && hyc_choose_slices(&g);
    if (possible)
        *result = g;
    return possible;
}

/* Takes as many groups as can be sliced together. Gives their number, or 0 if that does not pay. */
static int plan_by_rows(hyc_planner *p, const hyc_group *groups, int count) {
    hyc_group_plan g = {};
    int possible = 0, impossible = count + 1;
    for (int n = count; n > possible; n = (possible + impossible) / 2)
        *(try_rows(p, groups, n, &g) ? &possible : &impossible) = n;
    if (g.slice_length == 0)
        return 0;
    hyc_place_operands(&g);
    return possible;
}

int hyc_plan_groups(hyc_planner *p, const hyc_group *groups, int count) {
    int planned = plan_by_rows(p, groups, count_candidates(p, groups, count));
    if (planned == 0)
        plan_flattened(p, groups[planned++]);
    return planned;
}
