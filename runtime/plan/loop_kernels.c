/* Puts the plans of some small loops in the terms of the loop kernel. */
#include "plan/loops.h"

/* The loop kernel keeps up with so many blocks of a launch. */
enum { FEW_BLOCKS = 4 };

static bool suits_run(const hyc_plan_inputs *in, const hyc_op *op) {
    const hyc_chain *chain = op->run.chain;
    const int64_t most = in->limits.kernel_indices;
    bool suits = chain && chain->loop_case && op->run.indices <= most;
    for (int k = 0; suits && k < op->port_count; k++) /* long rows would take one block too long */
        suits = chain->operands[k].view != HYC_ROW ||
                op->ports[k].footprint.bytes <= (size_t)most * HYC_WIDEST_ACCESS;
    return suits;
}

bool hyc_suits_loop_kernel(const hyc_plan_inputs *in, const hyc_plan *plan) {
    bool suits = !plan->needs.host;
    HYC_FOR_OPS(op, plan)
        suits &= hyc_is_for_host(op) || op->kind == HYC_OP_TEST ||
                 (op->kind == HYC_OP_RUN && suits_run(in, op));
    return suits;
}

typedef struct description {
    const hyc_plan_inputs *in;
    hyc_kernel_plan *plan;
    hyc_loop_kernel *kernel;
    bool fits;
    bool sums_floats;    /* in another order than launches would */
    int64_t may_loop_at; /* the most indices of a step that may take any time */
} description;

static bool is_blank(const description *d, int area) {
    for (int b = 0; b < d->in->algorithm->buffer_count; b++)
        if (d->plan->plans[0]->entry[b].area[HYC_GPU_SIDE] == area)
            return false;
    return true;
}

static uint8_t number_area(description *d, int area, size_t bytes, bool written) {
    hyc_loop_kernel *kernel = d->kernel;
    int k = 1;
    while (k <= kernel->area_count && d->plan->areas[k] != area)
        k++;
    if (area == HYC_NOWHERE || bytes == 0 || !(d->fits &= k <= HYC_LOOP_AREAS))
        return 0;
    if (k > kernel->area_count) {
        d->plan->areas[kernel->area_count = k] = area;
        kernel->areas[k].blank = is_blank(d, area);
    }
    kernel->areas[k].bytes = hyc_clamp(bytes, kernel->areas[k].bytes, SIZE_MAX);
    kernel->areas[k].written |= written;
    return (uint8_t)k;
}

/* A size that is made of a round comes after its operands. -1 stays -1. */
static int number_size(description *d, int number) {
    hyc_loop_course *course = &d->kernel->course;
    for (int k = 0; k < course->size_count; k++)
        if (d->plan->sizes[k] == number)
            return k;
    if (number < 0 || !d->fits)
        return -1;
    const hyc_size *size = &d->in->algorithm->sizes[number];
    const bool derived = size->varies && size->rule != HYC_SIZE_ROUND;
    const int left = derived ? number_size(d, size->left) : 0;
    const int right = derived ? number_size(d, size->right) : 0;
    if (!(d->fits &= course->size_count < HYC_LOOP_SIZES))
        return -1;
    const int k = course->size_count++;
    d->plan->sizes[k] = number;
    course->sizes[k].rule = derived ? size->rule : 0;
    course->sizes[k].left = (uint8_t)left;
    course->sizes[k].right = (uint8_t)right;
    return k;
}

/* Gives the launches that it is worth: one with a total takes as long as three. */
static int weigh_run(description *d, const hyc_op *op) {
    const hyc_algorithm *algorithm = d->in->algorithm;
    int launches = 1;
    for (int s = op->step; s < op->step + op->run.steps; s++) {
        const hyc_routine *routine = hyc_routine_at(algorithm, s);
        const int blocks = routine->flags & HYC_COSTLY ? 1 : FEW_BLOCKS;
        d->plan->may_give_up |= op->run.indices > (int64_t)blocks * d->in->limits.block_indices;
        if (routine->flags & HYC_MAY_LOOP && op->run.indices > d->may_loop_at)
            d->may_loop_at = op->run.indices;
        for (int a = 0; a < routine->access_count; a++) {
            const hyc_access *access = &routine->accesses[a];
            const hyc_kind kind = algorithm->buffers[access->buffer].type.kind;
            launches = hyc_reduces(access->mode) ? 3 : launches;
            d->sums_floats |= access->mode == HYC_SUM && kind != HYC_SIGNED && kind != HYC_UNSIGNED;
        }
    }
    return launches;
}

static void describe_run(description *d, const hyc_op *op) {
    hyc_loop_kernel *kernel = d->kernel;
    if (!(d->fits &= kernel->step_count < HYC_LOOP_STEPS &&
                     kernel->operand_count + op->port_count <= HYC_LOOP_OPERANDS))
        return;
    kernel->steps[kernel->step_count++] =
        (struct hyc_loop_step){.loop_case = op->run.chain->loop_case,
                               .members = hyc_members_of(d->in->algorithm, op),
                               .count = (int)op->run.indices,
                               .first_operand = kernel->operand_count};
    HYC_FOR_PORTS(port, op) {
        const size_t bytes = port->footprint.bytes;
        auto operand = &kernel->operands[kernel->operand_count++];
        operand->from = number_area(d, port->from.area, bytes, false);
        operand->to = number_area(d, port->to.area, bytes, port->writes);
    }
}

static hyc_turn describe_turn(description *d, hyc_turn turn) {
    if (turn.depth >= 0)
        turn.depth = (int8_t)(turn.depth - d->in->flow->blocks[d->plan->opener].turn.depth);
    d->fits &= turn.depth < HYC_LOOP_DEPTH;
    turn.size = number_size(d, turn.size);
    turn.round = number_size(d, turn.round);
    turn.first = number_size(d, turn.first);
    return turn;
}

static uint8_t number_block(const description *d, const hyc_plan *plan) {
    for (int k = 0; k < d->plan->plan_count; k++)
        if (d->plan->plans[k] == plan)
            return (uint8_t)k;
    return HYC_LOOP_BLOCKS;
}

/* How deep the loops inside this one go. */
static int height_of(const hyc_flow *flow, int opener) {
    int height = 0;
    for (int b = opener + 1; hyc_is_within(flow, b, opener); b++) {
        int levels = 0;
        for (int around = flow->blocks[b].within; around != opener; levels++)
            around = flow->blocks[around].within;
        height = levels > height ? levels : height;
    }
    return height;
}

static void find_counted(const description *d, int opener, int8_t counted[2]) {
    const hyc_flow *flow = d->in->flow;
    counted[0] = counted[1] = -1;
    for (; opener >= d->plan->opener; opener = flow->blocks[opener].within) {
        const hyc_turn *turn = &flow->blocks[opener].turn;
        const int height = height_of(flow, opener);
        if (height < 2 && turn->round < 0)
            counted[height] = (int8_t)(turn->depth - flow->blocks[d->plan->opener].turn.depth);
    }
}

static struct hyc_loop_block describe_block(description *d, const hyc_plan *plan) {
    hyc_loop_kernel *kernel = d->kernel;
    struct hyc_loop_block block = {
        .turn = describe_turn(d, plan->block->turn),
        .first_step = (uint8_t)kernel->step_count,
        .next = {number_block(d, plan->next[0]), number_block(d, plan->next[1])}};
    find_counted(d, plan->block->within, block.counted);
    HYC_FOR_OPS(op, plan) {
        if (op->kind == HYC_OP_RUN) {
            describe_run(d, op);
            d->plan->launches += weigh_run(d, op);
        }
    }
    if (kernel->step_count == block.first_step && (d->fits &= kernel->step_count < HYC_LOOP_STEPS))
        kernel->step_count++;
    block.end_step = (uint8_t)kernel->step_count;
    if (plan->needs.test) {
        block.flag_bytes = (uint8_t)plan->needs.test->ports->footprint.bytes;
        block.flag = number_area(d, plan->needs.test->test.gpu_area, block.flag_bytes, false);
        d->plan->launches += 2;
        d->plan->tests_flags = true;
    }
    return block;
}

/* Where the method changes the bits, no measurement may choose it. A step that might be slow then
 * gets only as many indices as a few blocks would have. */
bool hyc_describe_loop_kernel(const hyc_plan_inputs *in, hyc_kernel_plan *result) {
    description d = {in, result, &result->kernel, .fits = true};
    for (int k = 0; k < in->flow->rounds.count; k++)
        number_size(&d, in->flow->rounds.items[k]);
    for (int k = 0; d.fits && k < result->plan_count; k++)
        d.kernel->course.blocks[k] = describe_block(&d, result->plans[k]);
    result->may_give_up &= !d.sums_floats && hyc_is_enabled(in, HYC_OPT_GRAPHS);
    result->may_be_long = result->may_give_up && d.may_loop_at > in->limits.block_indices;
    return d.fits &&
           !(d.sums_floats && d.may_loop_at > (int64_t)FEW_BLOCKS * in->limits.block_indices);
}
