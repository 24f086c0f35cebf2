/* The forecast as a listing: block by block, in the order in which things start. */
#include "generator/explain/forecast.h"

#include <inttypes.h>
#include <string.h>

typedef struct listing {
    const forecast *f;
    FILE *out;
    int depth;
} listing;

static void line(const listing *l, const char *where, const char *text) {
    fprintf(l->out, "%-7s %*s%s\n", where, 4 * l->depth, "", text);
}

#define TEXT(...) arena_printf(l->f->arena, __VA_ARGS__)

static void print_crossing(const listing *l, const hyc_plan *plan, const hyc_crossing *crossing) {
    const hyc_algorithm *a = &l->f->algorithm;
    int buffer, step = reader_of(l->f, plan, crossing, &buffer);
    const char *reason = step == a->step_count ? "it is a result"
                                               : TEXT("%s reads it", steps_text(l->f, step, step));
    if (step < a->step_count && hyc_tests_flag(&a->steps[step]) && plan->block->within >= 0 &&
        loop_on_gpu(l->f, plan->block->within))
        reason = "only once the GPU has ended the loop, since it tests the flag itself";
    if (step == a->step_count && a->buffers[buffer].is_count &&
        !hyc_is_result(a->buffers[buffer].role))
        reason = "it says how much of its lists to move";
    if (strcmp(a->buffers[buffer].name, a->buffers[crossing->buffer].name) != 0)
        reason = TEXT("%s, as %s", reason, a->buffers[buffer].name);
    line(l, crossing->to == HYC_GPU_SIDE ? "to GPU" : "to CPU",
         TEXT("%s, %s%zu bytes: %s", a->buffers[crossing->buffer].name,
              hyc_is_list(a, crossing->buffer) ? "up to its count, at most " : "",
              l->f->cache.inputs.bytes[crossing->buffer], reason));
}

/* Why `step` is not one function with the steps from `first` to the one before it. */
static const char *why_apart(const listing *l, int first, int step) {
    const hyc_algorithm *a = &l->f->algorithm;
    const hyc_plan_inputs *in = &l->f->cache.inputs;
    int before = a->steps[step - 1].target, after = a->steps[step].target;
    if (in->sides[before] != in->sides[after])
        return "they are on different devices";
    if ((a->routines[before].flags | a->routines[after].flags) & HYC_SORT)
        return TEXT("%s is a sort",
                    a->routines[a->routines[before].flags & HYC_SORT ? before : after].name);
    if (!hyc_is_body_on(in, before, in->sides[before]) ||
        !hyc_is_body_on(in, after, in->sides[after]))
        return TEXT(
            "%s is hand-written",
            a->routines[hyc_is_body_on(in, before, in->sides[before]) ? after : before].name);
    if ((a->routines[before].flags | a->routines[after].flags) & HYC_NEST)
        return TEXT("%s is a nest",
                    a->routines[a->routines[before].flags & HYC_NEST ? before : after].name);
    for (int s = step - 1; s >= first; s--) {
        const hyc_routine *earlier = hyc_routine_at(a, s);
        int obstacle = hyc_obstacle(earlier, hyc_routine_at(a, step));
        if (obstacle == HYC_OTHER_LOOP)
            return "their loops have different bounds";
        if (earlier->flags & HYC_SCANS)
            return TEXT("%s scans, which ends a chain", earlier->name);
        if (hyc_appended_list(earlier) >= 0)
            return TEXT("%s appends, which ends a chain", earlier->name);
        if (obstacle != HYC_NO_OBSTACLE)
            return TEXT("%s is written, and is not the same element or row in %s and %s",
                        a->buffers[obstacle].name, earlier->name, a->routines[after].name);
    }
    if (!hyc_have_same_sizes(hyc_routine_at(a, step - 1), hyc_routine_at(a, step)))
        return "their arguments replace different sizes";
    for (int s = first; s <= step && in->sides[after] == HYC_CPU_SIDE; s++)
        if (l->f->model->routines[a->steps[s].target].lockstep)
            return TEXT("%s runs its own loop in lockstep", a->routines[a->steps[s].target].name);
    if (a->steps[step].member > 0)
        return "the CPU has one loop only for a whole chain, unless a body with a loop is in "
               "several";
    return "a chain ends here: it is full, the next one gains more from that step, or a routine is "
           "%cpu, %gpu or has a %stub";
}

static void print_run(const listing *l, const hyc_op *run, const hyc_op *stage) {
    const hyc_algorithm *a = &l->f->algorithm;
    const char *text = steps_text(l->f, run->step, last_step_of(run));
    if (run->run.steps > 1)
        text = TEXT("%s, fused", text);
    const char *pass = describe_pass(l->f, run->step);
    if (pass)
        text = TEXT("%s%s", text, pass);
    if (stage)
        text = TEXT("%s, in %" PRId64 " slices%s", text, hyc_slice_count(&stage->stage),
                    run->step > stage->step ? " with the above" : "");
    if (hyc_has_halo(run->run.halo))
        text = TEXT("%s, each widened by %" PRId64 " + %" PRId64 " rows", text,
                    run->run.halo.before, run->run.halo.after);
    line(l, run->run.side == HYC_GPU_SIDE ? "GPU" : "CPU", text);
    int next = last_step_of(run) + 1, first = next - 1 - a->steps[next - 1].member;
    if (explain_no_sweep(l->f, run->step))
        line(l, "", explain_no_sweep(l->f, run->step));
    if (run->run.is_pulled)
        line(l, "",
             TEXT("  in a train with %s: one kernel takes each row through both",
                  steps_text(l->f, next, next)));
    else if (next < a->step_count && a->steps[next].kind == HYC_RUN && !pass &&
             !describe_pass(l->f, next) && (a->steps[next].chain || a->steps[next - 1].chain))
        line(l, "",
             TEXT("  not fused with %s: %s", steps_text(l->f, next, next),
                  why_apart(l, first, next)));
}

static void print_swaps(const listing *l, const hyc_plan *plan, int step) {
    for (; step < plan->block->end && l->f->algorithm.steps[step].kind == HYC_SWAP; step++)
        if (l->f->algorithm.steps[step].other < l->f->stated.buffer_count)
            line(l, "", steps_text(l->f, step, step));
}

/* A download that is a part of its routine is planned before it, but reads better after. */
static bool is_due(const hyc_plan *plan, const hyc_crossing *crossing, int op) {
    bool trails = crossing->in_stage && crossing->to == HYC_CPU_SIDE;
    return op == plan->op_count ||
           (crossing->op <= op &&
            (!trails || plan->ops[op].step > plan->ops[crossing->op].last_step));
}

static void print_plan(const listing *l, const hyc_plan *plan) {
    bool *printed = ARENA_NEW(l->f->arena, bool, plan->crossing_count);
    const hyc_op *stage = nullptr;
    print_swaps(l, plan, plan->block->first);
    for (int k = 0, first = 0; k <= plan->op_count; k++) {
        const hyc_op *op = k < plan->op_count ? &plan->ops[k] : nullptr;
        if (op && op->kind == HYC_OP_STAGE)
            stage = op;
        if (op && op->kind != HYC_OP_RUN)
            continue;
        for (int c = first; c < plan->crossing_count && (!op || plan->crossings[c].op <= k); c++) {
            if (!printed[c] && is_due(plan, &plan->crossings[c], k)) {
                print_crossing(l, plan, &plan->crossings[c]);
                printed[c] = true;
            }
            first += c == first && printed[c];
        }
        if (op) {
            print_run(l, op, stage && op < hyc_next_op(stage) ? stage : nullptr);
            print_swaps(l, plan, last_step_of(op) + 1);
        }
    }
}

static bool have_same_crossings(const hyc_plan *a, const hyc_plan *b) {
    bool same = a->crossing_count == b->crossing_count;
    for (int k = 0; same && k < a->crossing_count; k++)
        same = a->crossings[k].buffer == b->crossings[k].buffer &&
               a->crossings[k].to == b->crossings[k].to;
    return same;
}

/* What crosses depends on what ran before. The latest plan is usually the settled one. */
static void print_variant(const listing *l, const hyc_plan *plan) {
    const hyc_plan *other = l->f->cache.of_block[plan->block - l->f->flow.blocks];
    while (other && have_same_crossings(plan, other))
        other = other->sibling;
    if (!other)
        return;
    const char *text = other->crossing_count
                           ? "  in another round, branch or call, what crosses here is"
                           : "  in another round, branch or call, nothing crosses here";
    for (int k = 0; k < other->crossing_count; k++)
        text = TEXT("%s%s %s to the %s", text, k ? "," : "",
                    l->f->algorithm.buffers[other->crossings[k].buffer].name,
                    other->crossings[k].to == HYC_GPU_SIDE ? "GPU" : "CPU");
    line(l, "", text);
}

static void print_loop(const listing *l, int opener) {
    const hyc_plan_inputs *in = &l->f->cache.inputs;
    const hyc_block *blocks = l->f->flow.blocks;
    const hyc_step *steps = l->f->algorithm.steps;
    bool uses_gpu = false;
    for (int s = blocks[opener].end; s < blocks[blocks[opener].next[1]].first; s++)
        uses_gpu |= steps[s].kind == HYC_RUN && in->sides[steps[s].target] == HYC_GPU_SIDE;
    const hyc_loop_plan *loop = loop_on_gpu(l->f, opener);
    int step = hyc_step_for_host(in, opener);
    if (explain_no_sweep(l->f, blocks[opener].end))
        line(l, "", explain_no_sweep(l->f, blocks[opener].end));
    if (loop)
        line(l, "",
             TEXT("  the GPU runs this loop by itself, as %s",
                  hyc_method_name(loop, is_resident(l->f, opener))));
    else if (uses_gpu && step >= 0)
        line(l, "",
             TEXT("  the host queues each round: %s",
                  step > blocks[opener].end + in->limits.loop_steps
                      ? "the loop is too long for a graph"
                      : TEXT("%s cannot be in a graph", steps_text(l->f, step, step))));
    else if (uses_gpu)
        line(l, "", "  the host queues each round: the data does not settle on the GPU");
}

static void print_heading(const forecast *f, FILE *out) {
    const model *m = f->model;
    fprintf(out, "%s", m->class_name);
    for (int k = 0; k < m->named_size_count; k++)
        fprintf(out, "%s %s=%" PRId64, k ? "," : " with", m->named_sizes[k].name,
                f->cache.inputs.sizes[m->named_sizes[k].number]);
    for (int k = 0; k < f->assumption_count; k++)
        fprintf(out, "%s %s", k ? "," : "\nassumed, for want of --set:", f->assumptions[k]);
    bool any = false;
    for (int r = 0; r < f->stated.routine_count; r++)
        any |= f->policy[r] == HYC_AUTO;
    fputs(any ? "\nauto is decided at run time, and shown as the CPU\n\n" : "\n\n", out);
}

void print_text(const forecast *f, FILE *out) {
    listing l = {f, out, 0};
    print_heading(f, out);
    for (int b = 0; b < f->flow.block_count; b++) {
        if (f->plans[b]) {
            print_plan(&l, f->plans[b]);
            print_variant(&l, f->plans[b]);
        }
        int s = f->flow.blocks[b].end;
        if (s == f->algorithm.step_count)
            break;
        hyc_step_kind kind = f->algorithm.steps[s].kind;
        l.depth -= kind == HYC_ELSE || kind == HYC_END;
        if (kind != HYC_END)
            line(&l, "", steps_text(f, s, s));
        if (kind == HYC_REPEAT)
            print_loop(&l, b);
        l.depth += kind == HYC_REPEAT || kind == HYC_IF || kind == HYC_ELSE;
    }
    if (f->flow.block_count == 1 && f->plans[0])
        fprintf(out, "\nbytes to the GPU: %" PRIu64 "\nbytes to the CPU: %" PRIu64,
                f->plans[0]->bytes_to[HYC_GPU_SIDE], f->plans[0]->bytes_to[HYC_CPU_SIDE]);
    fprintf(
        out,
        "\npeak memory beside the caller's arrays: %zu bytes on the GPU, %zu pinned, %zu plain\n",
        hyc_cache_bytes(&f->cache, HYC_ON_GPU), hyc_cache_bytes(&f->cache, HYC_PINNED),
        hyc_cache_bytes(&f->cache, HYC_PLAIN));
    print_footprints(f, out);
}
