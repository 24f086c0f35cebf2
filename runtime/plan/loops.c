#include "plan/loops.h"

#include <string.h>

int hyc_step_for_host(const hyc_plan_inputs *in, int opener) {
    const hyc_flow *flow = in->flow;
    const int first = flow->blocks[opener].end + 1;
    for (int b = opener + 1; hyc_is_within(flow, b, opener); b = hyc_next_unconditional(flow, b)) {
        for (int s = flow->blocks[b].first; s <= flow->blocks[b].end; s++) {
            const hyc_step *step = &in->algorithm->steps[s];
            if (s - first >= in->limits.loop_steps ||
                (step->kind == HYC_RUN && !hyc_can_replay(in, step->target)))
                return s;
        }
    }
    return -1;
}

bool hyc_gpu_may_test(const hyc_plan_inputs *in, const hyc_block *block) {
    if (block->within < 0 || hyc_step_for_host(in, block->within) >= 0)
        return false;
    const hyc_block *blocks = in->flow->blocks, *opener = &blocks[block->within];
    for (int s = opener->end; s < blocks[opener->next[1]].first; s++)
        if (in->algorithm->steps[s].kind == HYC_RUN &&
            hyc_can_replay(in, in->algorithm->steps[s].target))
            return true;
    return false;
}

static bool is_off_gpu(const hyc_plan_cache *cache, hyc_ref ref) {
    return hyc_memory_of(cache, ref.area) < HYC_ON_GPU;
}

static void add_run(const hyc_plan_cache *cache, const hyc_op *op, hyc_plan_needs *needs) {
    const hyc_algorithm *algorithm = cache->inputs.algorithm;
    HYC_FOR_PORTS(port, op)
        needs->host |= is_off_gpu(cache, port->from) || is_off_gpu(cache, port->to);
    for (int s = op->step; s < op->step + op->run.steps; s++) {
        needs->host |= !hyc_can_replay(&cache->inputs, algorithm->steps[s].target);
        needs->sees_round |= hyc_sees_round(algorithm, s);
        needs->held_rounds |= hyc_routine_at(algorithm, s)->held_rounds;
    }
    needs->stubs |= !op->run.chain;
}

/* Whether the host's copy of a flag can be made good afterwards, from the GPU's. */
static bool is_flag_download(const hyc_plan *plan, const hyc_op *op) {
    const hyc_op *last = &plan->ops[plan->op_count - 1];
    return last->kind == HYC_OP_TEST && last->ports->from.area == op->ports->to.area;
}

hyc_plan_needs hyc_needs_of(const hyc_plan_cache *cache, const hyc_plan *plan) {
    hyc_plan_needs needs = {.host = plan->bytes_to[HYC_GPU_SIDE] > 0 || plan->block->within < 0};
    HYC_FOR_OPS(op, plan) {
        if (hyc_is_for_host(op)) {
            needs.host |= op->kind == HYC_OP_COPY && !is_flag_download(plan, op);
            continue;
        }
        needs.launches++;
        if (op->kind == HYC_OP_TEST)
            needs.test = op;
        needs.host |=
            op->kind == HYC_OP_TEST ? op->test.gpu_area == HYC_NOWHERE : op->phase != HYC_QUEUED;
        if (op->kind == HYC_OP_RUN)
            add_run(cache, op, &needs);
    }
    return needs;
}

/* The plans of a loop that the GPU can get to by itself. */
typedef struct region {
    HYC_LIST(const hyc_plan *) plans;
    bool recurs;     /* one of them leads back to the first */
    bool unfinished; /* some plan that follows them is not made yet */
} region;

typedef bool plan_test(const hyc_plan_inputs *in, const hyc_plan *plan);

static bool suits_graph(const hyc_plan_inputs *, const hyc_plan *plan) {
    return !plan->needs.host;
}

static region find_region(hyc_plan_cache *cache, const hyc_plan *head, int opener,
                          plan_test *suits) {
    region found = {};
    bool *seen = HYC_NEW(&cache->scratch, seen, cache->plans.count);
    seen[head->number] = true;
    if (suits(&cache->inputs, head))
        HYC_APPEND(&cache->scratch, found.plans, head);
    for (int k = 0; k < found.plans.count; k++) {
        for (int way = 0; way < 2; way++) {
            const hyc_plan *plan = found.plans.items[k], *next = plan->next[way];
            if (!hyc_is_within(cache->inputs.flow, plan->block->next[way], opener))
                continue;
            found.unfinished |= !next;
            found.recurs |= next == head;
            if (next && !seen[next->number] && suits(&cache->inputs, next)) {
                seen[next->number] = true;
                HYC_APPEND(&cache->scratch, found.plans, next);
            }
        }
    }
    return found;
}

/* Whether it has work, and a plan for each block that every round runs. */
static bool has_whole_rounds(hyc_plan_cache *cache, const region *r, int opener) {
    const hyc_flow *flow = cache->inputs.flow;
    bool *has = HYC_NEW(&cache->scratch, has, flow->block_count), works = false;
    for (int k = 0; k < r->plans.count; k++) {
        const hyc_plan *plan = r->plans.items[k];
        has[hyc_block_number(cache, plan)] = true;
        works |= plan->needs.launches > (plan->needs.test != nullptr);
    }
    for (int b = opener + 1; hyc_is_within(flow, b, opener); b = hyc_next_unconditional(flow, b))
        works &= has[b];
    return works;
}

/* For the outermost loop that fits, from the one that `opener` opens outwards; or null. */
static const hyc_kernel_plan *plan_kernel(hyc_plan_cache *cache, const hyc_plan *head, int opener) {
    if (opener < 0)
        return nullptr;
    const region r = find_region(cache, head, opener, hyc_suits_loop_kernel);
    if (r.plans.count > HYC_LOOP_BLOCKS || !has_whole_rounds(cache, &r, opener))
        return nullptr;
    hyc_kernel_plan *draft = HYC_NEW(&cache->scratch, draft, 1);
    memcpy(draft->plans, r.plans.items, r.plans.count * sizeof(hyc_plan *));
    draft->plan_count = r.plans.count;
    draft->opener = opener;
    if (!hyc_describe_loop_kernel(&cache->inputs, draft))
        return nullptr;
    const hyc_kernel_plan *wider =
        plan_kernel(cache, head, cache->inputs.flow->blocks[opener].within);
    return wider ? wider : draft;
}

const hyc_loop_plan *hyc_decide_loop(hyc_plan_cache *cache, const hyc_plan *head) {
    static const hyc_loop_plan on_host = {.method = HYC_HOST_LOOP},
                               as_graph = {.method = HYC_GRAPH_LOOP};
    const hyc_plan_inputs *in = &cache->inputs;
    const int opener = head->block->within;
    if (hyc_step_for_host(in, opener) >= 0)
        return &on_host;
    hyc_arena_free(&cache->scratch);
    const region r = find_region(cache, head, opener, suits_graph);
    if (!has_whole_rounds(cache, &r, opener))
        return r.unfinished ? nullptr : &on_host;
    const hyc_kernel_plan *kernel =
        hyc_is_enabled(in, HYC_OPT_LOOP_KERNEL) ? plan_kernel(cache, head, opener) : nullptr;
    if (!kernel && !r.recurs) /* a trace from here could not come again */
        return r.unfinished ? nullptr : &on_host;
    if (!kernel)
        return hyc_is_enabled(in, HYC_OPT_GRAPHS) ? &as_graph : &on_host;
    const hyc_loop_plan loop = {HYC_KERNEL_LOOP,
                                hyc_duplicate(&cache->plan_arena, kernel, sizeof *kernel)};
    return hyc_duplicate(&cache->plan_arena, &loop, sizeof loop);
}
