#include "plan/rewriter.h"

#include <string.h>

/* The steps that are being replaced. */
typedef struct stretch {
    hyc_origin origin;
    const hyc_sweep *sweep; /* or null for a loop whose steps are only copied */
    int depth;
    hyc_routine routine; /* of its passes, but for their halos */
    const loop *loop;    /* or null */
    bool sees_round;     /* that the loop names */
} stretch;

static void copy_steps(rewriter *r, int first, int end) {
    for (int s = first; s < end; s++)
        add_step(r, r->stated->steps[s], (hyc_origin){s, s});
}

/* Passes. */

/* A sweep's outputs lie apart from its inputs, so a buffer that is both gets a twin to swap with.
 */
static int place_output(rewriter *r, const hyc_sweep *sweep, int buffer) {
    bool is_input = false;
    for (int k = 0; k < sweep->first_array; k++)
        is_input |= sweep->operands[k].buffer == buffer;
    if (!is_input)
        return buffer;
    hyc_buffer twin = r->stated->buffers[buffer];
    twin.role = HYC_SCRATCH;
    HYC_APPEND(r->arena, r->twins, buffer);
    HYC_APPEND(r->arena, r->buffers, twin);
    return r->buffers.count - 1;
}

static const char *name_routines(const rewriter *r, const hyc_sweep *sweep) {
    enum { LONGEST_NAME = 200 };
    char *name = hyc_take(r->arena, LONGEST_NAME);
    for (int s = sweep->first; s < sweep->end; s++) {
        const size_t length = strlen(name);
        if (r->stated->steps[s].kind == HYC_RUN)
            snprintf(name + length, LONGEST_NAME - length, "%s%s", length ? " + " : "",
                     hyc_routine_at(r->stated, s)->name);
    }
    return name;
}

static void describe_passes(rewriter *r, stretch *t) {
    const hyc_sweep *sweep = t->sweep;
    hyc_access *accesses =
        hyc_duplicate(r->arena, sweep->operands, sweep->operand_count * sizeof *accesses);
    for (int k = sweep->first_output; k < sweep->first_total; k++)
        accesses[k].buffer = place_output(r, sweep, accesses[k].buffer);
    t->routine = (hyc_routine){.name = name_routines(r, sweep),
                               .accesses = accesses,
                               .access_count = sweep->operand_count,
                               .flags = HYC_CPU_BODY | HYC_GPU_BODY | HYC_NEST | HYC_SWEEP,
                               .rank = 1,
                               .bounds = {sweep->extents[0]}};
    t->routine.cpu = sweep->runners[HYC_CPU_SIDE] ? sweep->runners[HYC_CPU_SIDE]->run : nullptr;
    for (int s = sweep->first; s < sweep->end; s++)
        if (hyc_sees_round(r->stated, s))
            t->routine.flags |= HYC_SEES_ROUND;
    t->sees_round = t->loop && t->loop->repeat.names_round && t->routine.flags & HYC_SEES_ROUND;
}

/* The pass gets a halo for the most rounds that it may take. */
static void add_pass(rewriter *r, const stretch *t, int rounds, int first_round) {
    const hyc_sweep *sweep = t->sweep;
    const int64_t most = value_of(r, rounds) > 0 ? value_of(r, rounds) : t->depth;
    const hyc_reach reach = {.rows = most * sweep->halo};
    hyc_routine routine = t->routine;
    hyc_access *accesses =
        hyc_duplicate(r->arena, routine.accesses, routine.access_count * sizeof *accesses);
    for (int k = 0; k < sweep->first_array; k++)
        accesses[k].window = (hyc_window){1, 1, reach, reach, sweep->wraps};
    routine.accesses = accesses;
    routine.flags |= (most > 1 ? HYC_MAY_LOOP : 0) | (varies(r, rounds) ? HYC_SEES_ROUND : 0);
    routine.held_rounds = routine.flags & HYC_SEES_ROUND ? UINT64_MAX : 0;
    const hyc_sweep_runner *gpu = sweep->runners[HYC_GPU_SIDE];
    const hyc_chain chain = {accesses, routine.access_count, 1, .gpu = gpu ? gpu->run : nullptr};
    add_step(r,
             (hyc_step){HYC_RUN, r->routines.count,
                        .chain = hyc_duplicate(r->arena, &chain, sizeof chain)},
             t->origin);
    HYC_APPEND(r->arena, r->routines, routine);
    HYC_APPEND(
        r->arena, r->passes,
        ((hyc_pass){sweep, rounds, first_round, t->sees_round ? t->loop->repeat.round : -1}));
    for (int k = sweep->first_output; k < sweep->first_total; k++)
        if (accesses[k].buffer != sweep->operands[k].buffer)
            add_step(r,
                     (hyc_step){HYC_SWAP, sweep->operands[k].buffer, .other = accesses[k].buffer},
                     t->origin);
}

/* Loops. */

/* Rounds that lie in one block. More than a pass takes are a known number. */
static void add_block(rewriter *r, const stretch *t, int rounds, int first_round) {
    const int64_t count = value_of(r, rounds);
    for (int64_t k = 0; !t->sweep && k < count; k++)
        copy_steps(r, t->origin.first, t->origin.last + 1);
    if (t->sweep && count < 0)
        add_pass(r, t, rounds, first_round);
    for (int64_t done = 0; t->sweep && done < count;) {
        const size_t left = count - done;
        const int64_t each = (int64_t)hyc_divide_up(left, hyc_divide_up(left, t->depth));
        add_pass(r, t, constant(r, each),
                 first_round < 0 ? -1 : apply_to(r, HYC_SIZE_ADD, first_round, done));
        done += each;
    }
}

/* The value of the named round after so many rounds, or -1 if no routine sees it. */
static int round_after(rewriter *r, const stretch *t, int done) {
    return t->sees_round ? apply(r, HYC_SIZE_ADD, t->loop->repeat.other, done) : -1;
}

/* So many blocks of so many rounds, after `done` rounds. A few passes need no loop, so that the GPU
 * can run one around them by itself. */
static void add_loop(rewriter *r, const stretch *t, int blocks, int rounds, int done) {
    enum { FEW_PASSES = 4 };
    const int64_t known = value_of(r, blocks);
    if (known >= 0 && known <= (r->in->budget || value_of(r, rounds) > t->depth ? 1 : FEW_PASSES)) {
        for (int64_t k = 0; k < known; k++, done = apply(r, HYC_SIZE_ADD, done, rounds))
            add_block(r, t, rounds, round_after(r, t, done));
        return;
    }
    hyc_step repeat = {HYC_REPEAT, .target = blocks, .names_round = t->sees_round};
    if (t->sees_round) {
        repeat.other = constant(r, 0);
        repeat.round = add_round(r);
        done = apply(r, HYC_SIZE_ADD, done, apply(r, HYC_SIZE_MULTIPLY, repeat.round, rounds));
    }
    add_step(r, repeat, t->origin);
    add_block(r, t, rounds, round_after(r, t, done));
    add_step(r, (hyc_step){.kind = HYC_END}, t->origin);
}

static bool is_in_loop(const hyc_flow *flow, int step) {
    for (int b = 0; flow->blocks[b].end < step; b++)
        if (flow->blocks[b].loop == b && flow->blocks[flow->blocks[b].next[1]].first > step)
            return true;
    return false;
}

/* After an odd number of passes, the results would have to be copied to the arrays that they came
 * from. One more pass costs no more than that, and makes the others shallower. */
static bool should_end_at_home(const rewriter *r, const stretch *t) {
    if (!t->sweep || t->sweep->leaves_last_round || t->depth == 1 ||
        varies(r, t->loop->repeat.target) || is_in_loop(r->in->flow, t->loop->origin.first))
        return false;
    for (int k = t->sweep->first_output; k < t->sweep->first_total; k++) {
        const int buffer = t->sweep->operands[k].buffer;
        const hyc_role role = r->stated->buffers[buffer].role;
        if (role == HYC_STATE || (role == HYC_INOUT && hyc_side_of(r->in->memory[buffer]) ==
                                                           hyc_side_of_sweep(r->in, t->sweep)))
            return true;
    }
    return false;
}

/* Shares the rounds evenly among as few blocks as will take them: first the longer ones, and then
 * those with one round less. */
static void add_rounds(rewriter *r, const stretch *t, int count, int64_t most) {
    const hyc_size stated = r->sizes.items[t->loop->repeat.target];
    int blocks = divide_up(r, count, constant(r, most));
    if (most == t->depth && !r->in->budget && should_end_at_home(r, t))
        blocks = apply(r, HYC_SIZE_MIN, count,
                       apply_to(r, HYC_SIZE_MULTIPLY, divide_up(r, blocks, constant(r, 2)), 2));
    const int divisor = apply_to(r, HYC_SIZE_MAX, blocks, 1);
    const int each = apply(r, HYC_SIZE_DIVIDE, count, divisor);
    const int more = apply_to(r, HYC_SIZE_ADD, each, 1);
    int longer = apply(r, HYC_SIZE_MODULO, count, divisor);
    if (stated.varies) { /* the first loop then reports a count that is negative, or has no value */
        longer = apply(r, HYC_SIZE_MIN, longer, t->loop->repeat.target);
        r->sizes.items[longer].text = stated.text;
    }
    add_loop(r, t, longer, more, constant(r, 0));
    add_loop(r, t, apply(r, HYC_SIZE_SUBTRACT, blocks, longer), each,
             apply(r, HYC_SIZE_MULTIPLY, longer, more));
}

/* The stated loop, for one round if it has any, after `done` of them. */
static void add_last_round(rewriter *r, const stretch *t, int count, int done) {
    hyc_step repeat = t->loop->repeat;
    repeat.target = apply_to(r, HYC_SIZE_MIN, count, 1);
    if (repeat.names_round)
        repeat.other = apply(r, HYC_SIZE_ADD, repeat.other, done);
    const bool loops = t->sees_round || value_of(r, repeat.target) != 1;
    if (loops)
        add_step(r, repeat, t->origin);
    copy_steps(r, t->origin.first, t->origin.last + 1);
    if (loops)
        add_step(r, (hyc_step){.kind = HYC_END}, t->origin);
}

/* The rounds of one block, or 0 to keep to one pass. A longer block needs a known count. */
static int64_t rounds_in_block(const rewriter *r, const stretch *t) {
    const hyc_plan_inputs *in = r->in;
    const int steps = t->sweep ? 1 + t->sweep->first_total - t->sweep->first_output
                               : t->origin.last + 1 - t->origin.first;
    if (varies(r, t->loop->repeat.target) || steps == 0)
        return 0;
    const int64_t rounds =
        (int64_t)hyc_clamp(hyc_rounds_together(in, t->origin, t->sweep), 0,
                           (size_t)(in->limits.unrolled_steps / steps) * t->depth);
    return rounds > t->depth || in->budget ? rounds : 0;
}

/* Gives its present value, which the plans then rest on. */
static int64_t fix_size(rewriter *r, int number) {
    const hyc_size size = r->sizes.items[number];
    if (number < r->stated->size_count) {
        HYC_APPEND(r->arena, r->fixed_counts, number);
        return r->in->sizes[number];
    }
    return size.rule == HYC_SIZE_CONSTANT
               ? size.value
               : hyc_size_value(size.rule, fix_size(r, size.left), fix_size(r, size.right));
}

/* Says whether the loop has been replaced. */
static bool replace_loop(rewriter *r, const stretch *t) {
    const int64_t together = rounds_in_block(r, t);
    int count = t->loop->repeat.target;
    if (!t->sweep && together < 2)
        return false;
    if (!varies(r, count) && (together || r->in->options.fixes_counts))
        count = constant(r, fix_size(r, count));
    const bool leaves_last = t->sweep && t->sweep->leaves_last_round;
    const int swept = leaves_last
                          ? apply_to(r, HYC_SIZE_SUBTRACT, apply_to(r, HYC_SIZE_MAX, count, 1), 1)
                          : count;
    add_rounds(r, t, swept, together ? together : t->depth);
    if (leaves_last)
        add_last_round(r, t, count, swept);
    return true;
}

static stretch stretch_of(rewriter *r, hyc_steps_range steps, const hyc_sweep *sweep,
                          const loop *within) {
    stretch t = {{steps.first, steps.end - 1}, sweep, .depth = 1, .loop = within};
    if (sweep) {
        t.depth = r->depths[sweep - r->stated->sweeps];
        describe_passes(r, &t);
    }
    return t;
}

/* Null unless one that is used starts at this step. */
static const hyc_sweep *sweep_at(const rewriter *r, int step) {
    for (int k = 0; k < r->stated->sweep_count; k++)
        if (r->stated->sweeps[k].first == step && r->depths[k] > 0)
            return &r->stated->sweeps[k];
    return nullptr;
}

const hyc_sweep *hyc_sweep_of_round(const rewriter *r, hyc_steps_range round) {
    const hyc_sweep *sweep = sweep_at(r, round.first);
    return sweep && sweep->repeats && sweep->end == round.end ? sweep : nullptr;
}

static bool has_only_runs_and_swaps(const hyc_algorithm *algorithm, hyc_steps_range steps) {
    for (int s = steps.first; s < steps.end; s++)
        if (algorithm->steps[s].kind != HYC_RUN && !hyc_is_exchange(&algorithm->steps[s]))
            return false;
    return true;
}

void hyc_keep_loop(rewriter *r, const loop *l) {
    const int heading = (int)(l->stated - r->stated->steps);
    const int end = hyc_closing_step(r->stated, heading);
    add_step(r, l->repeat, (hyc_origin){heading, heading});
    hyc_rewrite_steps(r, l->round);
    copy_steps(r, end, end + 1);
}

void hyc_rewrite_loop(rewriter *r, const loop *l) {
    const stretch t = stretch_of(r, l->round, hyc_sweep_of_round(r, l->round), l);
    if (has_only_runs_and_swaps(r->stated, l->round) ? replace_loop(r, &t) : hyc_split_loop(r, l))
        r->changed = true;
    else
        hyc_keep_loop(r, l);
}

void hyc_rewrite_steps(rewriter *r, hyc_steps_range steps) {
    for (int s = steps.first; s < steps.end; s++) {
        const hyc_step *step = &r->stated->steps[s];
        const hyc_sweep *sweep = sweep_at(r, s);
        if (step->kind == HYC_REPEAT) {
            const int end = hyc_closing_step(r->stated, s);
            hyc_rewrite_loop(r, &(loop){*step, {s + 1, end}, step, {s, end}});
            s = end;
        } else if (sweep && (!sweep->repeats || hyc_pays_for_one_round(r->in, sweep))) {
            const stretch t = stretch_of(r, (hyc_steps_range){s, sweep->end}, sweep, nullptr);
            add_pass(r, &t, constant(r, 1), -1);
            r->changed = true;
            s = sweep->end - 1;
        } else {
            copy_steps(r, s, s + 1);
        }
    }
}

/* Tables. */

#define START_WITH(arena, list, stated_items, stated_count)                                        \
    ((list).items = hyc_duplicate(arena, stated_items, (stated_count) * sizeof *(list).items),     \
     (list).count = (list).capacity = (stated_count))

static void extend_inputs(const rewriter *r, hyc_rewriting *result, hyc_plan_inputs *in) {
    size_t *bytes = HYC_NEW(r->arena, bytes, r->buffers.count);
    hyc_memory *memory = HYC_NEW(r->arena, memory, r->buffers.count);
    hyc_side *sides = HYC_NEW(r->arena, sides, r->routines.count);
    for (int b = 0; b < r->buffers.count; b++) {
        bytes[b] = in->bytes[hyc_stated_buffer(result, b)];
        memory[b] = b < r->stated->buffer_count ? in->memory[b] : HYC_PLAIN;
    }
    for (int k = 0; k < r->routines.count; k++)
        sides[k] = hyc_pass_of(result, k) ? hyc_side_of_sweep(in, hyc_pass_of(result, k)->sweep)
                                          : in->sides[k];
    HYC_NEW(r->arena, result->sizes, r->sizes.count);
    memcpy(result->sizes, in->sizes, r->stated->size_count * sizeof *in->sizes);
    hyc_update_sizes(result);
    in->algorithm = &result->algorithm;
    in->flow = &result->flow;
    in->sizes = result->sizes;
    in->bytes = bytes;
    in->memory = memory;
    in->sides = sides;
}

static hyc_rewriting *finish(rewriter *r, hyc_plan_inputs *in) {
    hyc_rewriting *result = HYC_NEW(r->arena, result, 1);
    HYC_APPEND(r->arena, r->origins, ((hyc_origin){r->stated->step_count, r->stated->step_count}));
    *result = (hyc_rewriting){r->stated,
                              *r->stated,
                              .passes = r->passes.items,
                              .origins = r->origins.items,
                              .twins = r->twins.items,
                              .fixed_counts = r->fixed_counts};
    hyc_algorithm *algorithm = &result->algorithm;
    algorithm->sizes = r->sizes.items;
    algorithm->size_count = r->sizes.count;
    algorithm->buffers = r->buffers.items;
    algorithm->buffer_count = r->buffers.count;
    algorithm->routines = r->routines.items;
    algorithm->routine_count = r->routines.count;
    algorithm->steps = r->steps.items;
    algorithm->step_count = r->steps.count;
    algorithm->sweep_count = 0;
    hyc_flow_analyse(&result->flow, algorithm, r->arena);
    extend_inputs(r, result, in);
    return result;
}

hyc_rewriting *hyc_rewrite_order(hyc_plan_inputs *in, hyc_arena *arena) {
    const hyc_algorithm *stated = in->algorithm;
    if (stated->sweep_count == 0 && !in->budget)
        return nullptr;
    rewriter r = {in, stated, .arena = arena};
    START_WITH(arena, r.sizes, stated->sizes, stated->size_count);
    START_WITH(arena, r.buffers, stated->buffers, stated->buffer_count);
    START_WITH(arena, r.routines, stated->routines, stated->routine_count);
    int *depths = HYC_NEW(arena, depths, stated->sweep_count);
    const char *obstacle;
    for (int k = 0; k < stated->sweep_count; k++)
        depths[k] = hyc_sweep_depth(in, &stated->sweeps[k], &obstacle);
    r.depths = depths;
    hyc_rewrite_steps(&r, (hyc_steps_range){0, stated->step_count});
    return r.changed ? finish(&r, in) : nullptr;
}

void hyc_update_sizes(const hyc_rewriting *r) {
    for (int s = r->stated->size_count; s < r->algorithm.size_count; s++) {
        const hyc_size *size = &r->algorithm.sizes[s];
        r->sizes[s] = size->rule >= HYC_SIZE_ADD ? hyc_value_of_size(size, r->sizes) : size->value;
    }
}
