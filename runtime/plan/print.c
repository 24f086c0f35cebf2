/* Prints plans, for `--explain --plan` and for the tests. docs/explain.md describes the form. */
#include "plan/loops.h"

#include <inttypes.h>

typedef struct printer {
    FILE *file;
    const hyc_plan_cache *cache;
    const hyc_algorithm *algorithm;
    const bool *resident;
} printer;

static void print_area(const printer *p, int area) {
    static const char *const memories[] = {"plain", "pinned", "gpu"};
    int pool = hyc_first_pool_area(p->algorithm);
    const char *memory = memories[hyc_memory_of(p->cache, area)];
    if (area < pool)
        fprintf(p->file, "%s:%s", memory, p->algorithm->buffers[area / 2].name);
    else
        fprintf(p->file, "%s:%d", memory, area - pool);
}

static void print_ref(const printer *p, hyc_ref ref, size_t per_index) {
    static const char *const addressings[] = {"index", "lane", "slice"};
    if (ref.area == HYC_NOWHERE) {
        fputs("-", p->file);
        return;
    }
    print_area(p, ref.area);
    size_t stride = ref.addressing == HYC_IN_PLACE ? per_index : ref.stride;
    if (stride)
        fprintf(p->file, "[%.0zu%s%zu*%s]", ref.start, ref.start ? "+" : "", stride,
                addressings[ref.addressing]);
}

static void print_halo(const printer *p, hyc_halo halo) {
    if (hyc_has_halo(halo))
        fprintf(p->file, " -%" PRId64 "..+%" PRId64 "%s", halo.before, halo.after,
                halo.wraps ? " wrapped" : "");
}

static void print_port(const printer *p, const hyc_port *port, bool sliced) {
    size_t per_index = sliced ? port->footprint.per_index : 0;
    fprintf(p->file, " %s(", p->algorithm->buffers[port->footprint.buffer].name);
    print_ref(p, port->from, per_index);
    if (port->writes) {
        fputs(" > ", p->file);
        print_ref(p, port->to, per_index);
    }
    print_halo(p, port->footprint.halo);
    fputc(')', p->file);
}

static void print_op(const printer *p, const hyc_op *op, bool sliced) {
    static const char *const kinds[] = {"copy", "fill", "run",     "combine", "stage", "enter",
                                        "wait", "test", "measure", "check",   "carry"};
    static const char *const phases[] = {"host", "queue", "after"};
    fprintf(p->file, "%s%-5s %s", sliced ? "    " : "", phases[op->phase], kinds[op->kind]);
    for (int k = 0; op->kind == HYC_OP_RUN && k < op->run.steps; k++)
        fprintf(p->file, " %s%s", hyc_routine_at(p->algorithm, op->step + k)->name,
                k + 1 < op->run.steps ? " +" : ":");
    HYC_FOR_PORTS(port, op)
        print_port(p, port, sliced);
    const hyc_pass *pass =
        op->kind == HYC_OP_RUN
            ? hyc_pass_of(p->cache->rewriting, p->algorithm->steps[op->step].target)
            : nullptr;
    if (pass)
        fprintf(p->file, ", a sweep of depth %" PRId64, p->cache->inputs.sizes[pass->rounds]);
    if (op->kind == HYC_OP_RUN && op->run.pulls)
        fprintf(p->file, ", in a train with the %d before", op->run.pulls);
    if (op->kind == HYC_OP_COPY || op->kind == HYC_OP_FILL || op->kind == HYC_OP_COMBINE)
        fprintf(p->file, ", %s%zu bytes", hyc_op_is_measured(p->algorithm, op) ? "at most " : "",
                op->ports[0].footprint.bytes);
    if (op->kind == HYC_OP_COPY && op->copy.past_cache)
        fputs(", past the cache", p->file);
    if (op->kind == HYC_OP_COMBINE)
        fprintf(p->file, ", %" PRId64 " partials", op->combine.partials);
    if (op->kind == HYC_OP_STAGE)
        fprintf(p->file, " on the %s, %" PRId64 " indices in slices of %" PRId64 ", %d lanes%s",
                hyc_side_name(op->stage.side), op->stage.indices, op->stage.slice_length,
                op->stage.lanes, op->stage.compute_bound ? ", compute bound" : "");
    if (op->kind == HYC_OP_STAGE && op->stage.flights < op->stage.lanes)
        fprintf(p->file, ", %d on the GPU at once", op->stage.flights);
    if (op->kind == HYC_OP_STAGE && op->stage.reads_ahead)
        fputs(", reading ahead", p->file);
    if (op->kind == HYC_OP_WAIT)
        fprintf(p->file, " for %d", op->wait.op);
    if (op->graph_ops)
        fprintf(p->file, "; graph of %d", op->graph_ops);
    fputc('\n', p->file);
}

static void print_plan(const printer *p, const hyc_plan *plan) {
    const hyc_plan_inputs *in = &p->cache->inputs;
    fprintf(p->file, "\nplan %d, of block %d, with", plan->number,
            (int)(plan->block - in->flow->blocks));
    bool any = false;
    for (int b = 0; b < p->algorithm->buffer_count; b++) {
        for (int side = 0; side < 2; side++) {
            hyc_port port = {.footprint = {.buffer = b}, .from = hyc_in(plan->entry[b].area[side])};
            if (port.from.area != HYC_NOWHERE)
                print_port(p, &port, false);
            any |= port.from.area != HYC_NOWHERE;
        }
    }
    fputs(any ? "\n" : " nothing\n", p->file);
    if (plan->loop && plan->loop->method != HYC_HOST_LOOP)
        fprintf(p->file, "     the GPU runs rounds from here as %s\n",
                hyc_method_name(plan->loop, p->resident && p->resident[plan->block->within]));
    for (const hyc_op *op = plan->ops; op < plan->ops + plan->op_count; op = hyc_next_op(op)) {
        for (const hyc_op *part = op; part < hyc_next_op(op); part++) {
            fprintf(p->file, "%4d ", (int)(part - plan->ops));
            print_op(p, part, part > op);
        }
    }
    for (int way = 0; way < 2; way++)
        if (plan->next[way])
            fprintf(p->file, "     %s plan %d\n", way ? "jumps to" : "goes on to",
                    plan->next[way]->number);
}

void hyc_print_plans(FILE *file, const hyc_plan_cache *cache, const bool *resident) {
    printer p = {file, cache, cache->inputs.algorithm, resident};
    for (int a = hyc_first_pool_area(p.algorithm); a < cache->areas.count; a++) {
        fputs("area ", file);
        print_area(&p, a);
        fprintf(file, ", %zu bytes\n", cache->areas.items[a].bytes);
    }
    for (int k = 0; k < cache->plans.count; k++)
        print_plan(&p, cache->plans.items[k]);
}
