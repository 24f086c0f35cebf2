/* Decides whether a sweep is used, and how many rounds go into a pass and into a slice. */
#include "plan/passes.h"

#include "plan/regions.h"
#include "plan/sizes.h"

#include <stdckdint.h>

/* Gives 0 for a grid that is too thin. */
static int64_t count_cells(const hyc_plan_inputs *in, const hyc_sweep *sweep) {
    int64_t cells = 1;
    for (int axis = 0; axis < sweep->rank; axis++)
        if (in->sizes[sweep->extents[axis]] < sweep->least_extent ||
            ckd_mul(&cells, cells, in->sizes[sweep->extents[axis]]))
            return 0;
    return cells;
}

static const char *find_obstacle(const hyc_plan_inputs *in, const hyc_sweep *sweep, hyc_side side) {
    for (int s = sweep->first; s < sweep->end; s++)
        if (in->algorithm->steps[s].kind == HYC_RUN &&
            in->sides[in->algorithm->steps[s].target] != side)
            return "its routines are on different devices";
    return !hyc_is_enabled(in, HYC_OPT_SWEEP) ? "sweeps are switched off"
           : count_cells(in, sweep) == 0      ? "the grid is too thin"
                                              : nullptr;
}

/* Whether the loop kernel does the work of a pass in about the time of a launch or two. */
static bool prefers_loop_kernel(const hyc_plan_inputs *in, const hyc_sweep *sweep, int64_t rounds) {
    const hyc_step *steps = in->algorithm->steps;
    for (int s = sweep->first; s < sweep->end; s++)
        if (steps[s].kind == HYC_RUN && !steps[s].chain->loop_case)
            return false;
    const int64_t cells = count_cells(in, sweep), most = in->limits.kernel_indices;
    return hyc_side_of_sweep(in, sweep) == HYC_GPU_SIDE &&
           hyc_is_enabled(in, HYC_OPT_LOOP_KERNEL) && cells <= most && cells * rounds <= 2 * most;
}

/* The rounds of the loops that have nothing but the sweep, up to `depth`. A count that may change
 * is taken to be large, since the plans outlast it. */
static int64_t rounds_in_pass(const hyc_algorithm *algorithm, const hyc_sweep *sweep, int depth) {
    const hyc_step *steps = algorithm->steps;
    int64_t rounds = 1;
    int before = sweep->first - 1, after = sweep->end;
    for (; before >= 0 && steps[before].kind == HYC_REPEAT && steps[after].kind == HYC_END;
         before--, after++) {
        const hyc_size *count = &algorithm->sizes[steps[before].target];
        rounds *= count->rule == HYC_SIZE_CONSTANT && count->value < depth ? count->value : depth;
        rounds = rounds < depth ? rounds : depth;
    }
    return sweep->repeats && after == sweep->end ? depth : rounds;
}

bool hyc_pays_for_one_round(const hyc_plan_inputs *in, const hyc_sweep *sweep) {
    int chains = 0;
    for (int s = sweep->first; s < sweep->end; s++)
        chains += in->algorithm->steps[s].kind == HYC_RUN && in->algorithm->steps[s].member == 0;
    return chains > 1 && !sweep->leaves_last_round && !prefers_loop_kernel(in, sweep, 1);
}

/* A thread computes a rim round its own rows, which grows with each round. On a grid that has few
 * rows for each thread, shallow passes lose less in starting than deep ones do in rims. */
static int most_rounds_on_cpu(const hyc_plan_inputs *in, const hyc_sweep *sweep) {
    enum { SHARED_GRID = 32768, LONGEST_ROW = 1024, SHALLOWEST = 4, DEEPEST = 1024 };
    const int64_t cells = count_cells(in, sweep);
    if (sweep->rank != 2 || sweep->halo == 0 || cells < SHARED_GRID)
        return DEEPEST;
    const size_t rows =
        cells / in->threads / hyc_clamp(in->sizes[sweep->extents[1]], 1, LONGEST_ROW);
    return (int)hyc_clamp(rows / sweep->halo / 2, SHALLOWEST, DEEPEST);
}

int hyc_sweep_depth(const hyc_plan_inputs *in, const hyc_sweep *sweep, const char **obstacle) {
    const hyc_side side = hyc_side_of_sweep(in, sweep);
    const hyc_sweep_runner *runner = sweep->runners[in->simulated ? HYC_CPU_SIDE : side];
    if ((*obstacle = find_obstacle(in, sweep, side)))
        return 0;
    int depth = runner ? runner->depth : 0;
    if (depth > 0 && runner->depth_for) {
        const hyc_algorithm *stated = in->algorithm;
        int64_t sizes[stated->size_count];
        hyc_replace_sizes(stated, hyc_routine_of(stated, hyc_first_run_of(stated, sweep)),
                          in->sizes, sizes);
        depth = runner->depth_for(sizes);
    }
    if (prefers_loop_kernel(in, sweep, rounds_in_pass(in->algorithm, sweep, depth))) {
        *obstacle = "the grid is so small that one kernel runs the loop";
        return 0;
    }
    if (side != HYC_GPU_SIDE && depth > most_rounds_on_cpu(in, sweep))
        depth = most_rounds_on_cpu(in, sweep);
    if (in->knobs.sweep_depth > 0 && depth > in->knobs.sweep_depth)
        depth = in->knobs.sweep_depth;
    const int tuned =
        in->tuned_depths ? in->tuned_depths[sweep - in->algorithm->sweeps].on[side] : 0;
    if (tuned != 0 && tuned < depth)
        depth = tuned == HYC_NO_SWEEP ? 0 : tuned;
    if (depth == 0)
        *obstacle = "on this device its steps are faster by themselves";
    return depth;
}

/* What a loop's rounds ask of a slice. */
typedef struct appetite {
    int64_t rows, halo; /* of the grid; and what each round adds on each side */
    size_t bytes;       /* of all the versions of its buffers that are needed at once */
    bool crosses;       /* some buffer is a caller's array on the host */
} appetite;

static appetite appetite_of_sweep(const hyc_plan_inputs *in, const hyc_sweep *sweep) {
    appetite a = {in->sizes[sweep->extents[0]], .halo = sweep->halo};
    for (int k = 0; k < sweep->first_total; k++) {
        const int buffer = sweep->operands[k].buffer;
        if (k >= sweep->first_array && k < sweep->first_output)
            continue;
        a.bytes += in->bytes[buffer];
        a.crosses |=
            hyc_is_callers(in->algorithm->buffers[buffer].role) && in->memory[buffer] != HYC_ON_GPU;
    }
    return a;
}

static bool is_first_use(const hyc_plan_inputs *in, int first, int step, int buffer) {
    for (int s = first; s < step; s++)
        for (int k = 0; in->algorithm->steps[s].kind == HYC_RUN &&
                        k < hyc_routine_at(in->algorithm, s)->access_count;
             k++)
            if (hyc_routine_at(in->algorithm, s)->accesses[k].buffer == buffer)
                return false;
    return true;
}

/* False unless the routine runs on the GPU in slices of the same rows as those before it. */
static bool add_routine(const hyc_plan_inputs *in, int first, int step, appetite *a) {
    const hyc_routine *routine = hyc_routine_at(in->algorithm, step);
    const int number = in->algorithm->steps[step].target;
    if (in->sides[number] != HYC_GPU_SIDE || !hyc_can_slice_on(in, number, HYC_GPU_SIDE) ||
        routine->flags & HYC_SEES_ROUND || (a->rows && a->rows != in->sizes[routine->bounds[0]]))
        return false;
    int64_t halo = 0;
    for (const hyc_access *access = routine->accesses;
         access < routine->accesses + routine->access_count; access++) {
        const hyc_halo rows = hyc_row_footprint(in, routine, access).halo;
        halo = rows.before > halo ? rows.before : halo;
        halo = rows.after > halo ? rows.after : halo;
        if ((access->window.scale || hyc_is_sliced(access->view)) &&
            is_first_use(in, first, step, access->buffer))
            a->bytes += in->bytes[access->buffer];
    }
    a->rows = in->sizes[routine->bounds[0]];
    a->halo += halo;
    return true;
}

static appetite appetite_of_steps(const hyc_plan_inputs *in, hyc_origin loop) {
    appetite a = {};
    for (int s = loop.first; s <= loop.last; s++) {
        const hyc_step_kind kind = in->algorithm->steps[s].kind;
        if (!hyc_is_exchange(&in->algorithm->steps[s]) &&
            (kind != HYC_RUN || !add_routine(in, loop.first, s, &a)))
            return (appetite){};
    }
    return a;
}

/* Each round widens a slice, and the rows that it shares with its neighbours cross and are computed
 * twice. Three slices are on the GPU at once, and their halos should take half of that room. */
int64_t hyc_rounds_together(const hyc_plan_inputs *in, hyc_origin loop, const hyc_sweep *sweep) {
    enum { GRID_SHARE = 16, ROOM_SHARE = 14 };
    if (!hyc_is_enabled(in, HYC_OPT_SLICE) ||
        (sweep ? hyc_side_of_sweep(in, sweep) != HYC_GPU_SIDE
               : !in->budget || !hyc_is_enabled(in, HYC_OPT_FUSE)))
        return 0;
    const appetite a = sweep ? appetite_of_sweep(in, sweep) : appetite_of_steps(in, loop);
    if (a.bytes == 0 || (!in->budget && (!a.crosses || a.bytes <= in->limits.mapped)))
        return 0;
    size_t halo = (size_t)a.rows / GRID_SHARE;
    if (in->budget)
        halo = hyc_clamp(in->budget / ROOM_SHARE / hyc_divide_up(a.bytes, a.rows), 0, halo);
    return a.halo ? (int64_t)hyc_clamp(halo / a.halo, 1, INT32_MAX) : INT32_MAX;
}
