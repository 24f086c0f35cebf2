/* Puts the plans of a small loop of bodies in the terms of the one-block kernel. */
#include "core/instance.h"

typedef struct description {
    const hyc_instance *self;
    const hyc_residency *entry;
    hyc_loop_kernel *cycle;
    bool fits;
} description;

static bool is_blank(const description *d, const void *data) {
    for (int b = 0; b < d->self->algorithm->buffer_count; b++) {
        int area = d->entry[b].area[HYC_GPU_SIDE];
        if (area != HYC_NOWHERE && d->self->address[area] == data)
            return false;
    }
    return true;
}

static uint8_t number_of(description *d, int area, size_t bytes, bool written) {
    if (area == HYC_NOWHERE || bytes == 0)
        return 0;
    hyc_loop_kernel *cycle = d->cycle;
    void *data = d->self->address[area];
    int k = 1;
    while (k <= cycle->area_count && cycle->areas[k].data != data)
        k++;
    if (k > HYC_LOOP_AREAS) {
        d->fits = false;
        return 0;
    }
    if (k > cycle->area_count) {
        cycle->areas[cycle->area_count = k].data = data;
        cycle->areas[k].blank = is_blank(d, data);
    }
    if (bytes > cycle->areas[k].bytes)
        cycle->areas[k].bytes = bytes;
    cycle->areas[k].written |= written;
    return (uint8_t)k;
}

static void describe_run(description *d, const hyc_op *op, struct hyc_loop_step *pass) {
    hyc_loop_kernel *cycle = d->cycle;
    d->fits &= op->chain && op->chain->loop_case &&
               op->count <= d->self->layout.limits->cycle_indices &&
               cycle->operand_count + op->port_count <= HYC_LOOP_OPERANDS;
    if (!d->fits)
        return;
    *pass = (struct hyc_loop_step){.loop_case = op->chain->loop_case,
                                   .members = hyc_members_of(d->self->algorithm, op),
                                   .count = (int)op->count,
                                   .first_operand = cycle->operand_count};
    for (int k = 0; k < op->port_count; k++, cycle->operand_count++) {
        const hyc_access *operand = &op->chain->operands[k];
        const hyc_port *port = &op->ports[k];
        size_t bytes = d->self->bytes[operand->buffer];
        /* One block would take too long over long rows. */
        d->fits &=
            operand->view != HYC_ROW || bytes <= 16 * (size_t)d->self->layout.limits->cycle_indices;
        cycle->operands[cycle->operand_count].from = number_of(d, port->from.area, bytes, false);
        cycle->operands[cycle->operand_count].to = number_of(d, port->to.area, bytes, port->writes);
    }
}

bool hyc_describe_cycle(const hyc_instance *self, hyc_plan *const *plans, int count,
                        hyc_loop_kernel *cycle) {
    const hyc_kernels *kernels = self->algorithm->kernels;
    if (!self->backend->cycle || !kernels || !kernels->loop ||
        !hyc_pass_is_on(&self->layout, HYC_PASS_CYCLE))
        return false;
    memset(cycle, 0, sizeof *cycle);
    description d = {self, plans[0]->entry, cycle, true};
    for (int k = 0; k < count; k++) {
        for (const hyc_op *op = plans[k]->ops; op < plans[k]->ops + plans[k]->op_count; op++) {
            if (hyc_is_for_host(op))
                continue;
            if (cycle->step_count == HYC_LOOP_STEPS ||
                (op->kind != HYC_OP_RUN && op->kind != HYC_OP_TEST))
                return false;
            struct hyc_loop_step *pass = &cycle->steps[cycle->step_count++];
            if (op->kind == HYC_OP_RUN)
                describe_run(&d, op, pass);
            else
                *pass = (struct hyc_loop_step){.flag = number_of(&d, op->to.area, op->bytes, false),
                                               .count = (int)op->bytes,
                                               .negate = self->algorithm->steps[op->step].negate,
                                               .exit = k + 1};
        }
    }
    return d.fits;
}
