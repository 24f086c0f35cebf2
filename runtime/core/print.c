/* Prints plans, for `--explain --plan` and for the tests. */
#include "core/plan.h"

#include <inttypes.h>

typedef struct printer {
    FILE *file;
    const hyc_program *program;
    const hyc_algorithm *algorithm;
} printer;

static void print_area(const printer *p, int area) {
    static const char *const memories[] = {"plain", "pinned", "gpu"};
    int homes = 2 * p->algorithm->buffer_count;
    const char *memory = memories[p->program->areas.items[area].memory];
    if (area < homes)
        fprintf(p->file, "%s:%s", memory, p->algorithm->buffers[area / 2].name);
    else
        fprintf(p->file, "%s:%d", memory, area - homes);
}

static void print_ref(const printer *p, hyc_ref ref) {
    static const char *const steppings[] = {"index", "lane", "slice"};
    if (ref.area == HYC_NOWHERE) {
        fputs("-", p->file);
        return;
    }
    print_area(p, ref.area);
    if (ref.stride)
        fprintf(p->file, "[%zu*%s]", ref.stride, steppings[ref.stepping]);
}

static void print_port(const printer *p, int buffer, hyc_ref from, hyc_ref to, bool writes) {
    fprintf(p->file, " %s(", p->algorithm->buffers[buffer].name);
    print_ref(p, from);
    if (writes) {
        fputs(" > ", p->file);
        print_ref(p, to);
    }
    fputc(')', p->file);
}

static void print_op(const printer *p, const hyc_op *op) {
    static const char *const kinds[] = {"copy",  "fill",  "run",  "combine",
                                        "stage", "enter", "wait", "test"};
    static const char *const phases[] = {"host", "queue", "after"};
    const hyc_step *steps = p->algorithm->steps;
    fprintf(p->file, "%-5s %s", phases[op->phase], kinds[op->kind]);
    switch (op->kind) {
    case HYC_OP_COPY:
    case HYC_OP_FILL:
    case HYC_OP_COMBINE:
        print_port(p, op->buffer, op->from, op->to, true);
        fprintf(p->file, ", %zu bytes", op->bytes);
        if (op->kind == HYC_OP_COMBINE)
            fprintf(p->file, ", %" PRId64 " partials", op->count);
        break;
    case HYC_OP_RUN: {
        for (int s = op->step; s < op->step + op->span; s++)
            fprintf(p->file, "%s%s", s > op->step ? " + " : " ",
                    p->algorithm->routines[steps[s].target].name);
        fputc(':', p->file);
        const hyc_access *operands = op->chain
                                         ? op->chain->operands
                                         : p->algorithm->routines[steps[op->step].target].accesses;
        for (int k = 0; k < op->port_count; k++)
            print_port(p, operands[k].buffer, op->ports[k].from, op->ports[k].to,
                       op->ports[k].writes);
        break;
    }
    case HYC_OP_STAGE:
        fprintf(p->file, " on the %s, %" PRId64 " indices in slices of %" PRId64 ", %d lanes%s",
                op->side == HYC_GPU_SIDE ? "GPU" : "CPU", op->count, op->length, op->lanes,
                op->uneven ? ", compute bound" : "");
        break;
    case HYC_OP_WAIT:
        fprintf(p->file, " for %d", op->span);
        break;
    case HYC_OP_TEST:
        print_port(p, op->buffer, op->from, op->to, false);
        break;
    default:
        break;
    }
    if (op->past_cache)
        fputs(", past the cache", p->file);
    if (op->replayable)
        fprintf(p->file, "; graph of %d", op->replayable);
    fputc('\n', p->file);
}

static int number_of(const hyc_program *program, const hyc_plan *plan) {
    int number = 0;
    for (const hyc_plan *each = program->oldest; each != plan; each = each->newer)
        number++;
    return number;
}

static void print_plan(const printer *p, const hyc_plan *plan) {
    fprintf(p->file, "\nplan %d, of block %d, with", number_of(p->program, plan),
            (int)(plan->block - p->program->layout.flow->blocks));
    bool any = false;
    for (int b = 0; b < p->algorithm->buffer_count; b++) {
        for (int side = 0; side < 2; side++) {
            if (plan->entry[b].area[side] == HYC_NOWHERE)
                continue;
            print_port(p, b, (hyc_ref){.area = plan->entry[b].area[side]}, HYC_NO_REF, false);
            any = true;
        }
    }
    fputs(any ? "\n" : " nothing\n", p->file);
    for (int k = 0, stage_end = 0; k < plan->op_count; k++) {
        fprintf(p->file, "%4d %s", k, k < stage_end ? "    " : "");
        print_op(p, &plan->ops[k]);
        if (plan->ops[k].kind == HYC_OP_STAGE)
            stage_end = k + 1 + plan->ops[k].span;
    }
    for (int way = 0; way < 2; way++)
        if (plan->next[way])
            fprintf(p->file, "     %s plan %d\n", way ? "jumps to" : "goes on to",
                    number_of(p->program, plan->next[way]));
}

void hyc_print_plans(FILE *file, const hyc_program *program) {
    printer p = {file, program, program->layout.algorithm};
    for (int a = 2 * p.algorithm->buffer_count; a < program->areas.count; a++) {
        fputs("area ", file);
        print_area(&p, a);
        fprintf(file, ", %zu bytes\n", program->areas.items[a].bytes);
    }
    for (const hyc_plan *plan = program->oldest; plan; plan = plan->newer)
        print_plan(&p, plan);
}
