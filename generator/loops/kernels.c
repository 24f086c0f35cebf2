/* Each chain as a structure, from which <hycuda/chain.cuh> and <hycuda/cycle.cuh> make kernels. */
#include "generator/loops/describe.h"
#include "generator/loops/loops.h"

/* Rows, and bodies with loops of their own, are enough work for a thread as they are. */
static bool takes_packs(const model *m, const loop *loop) {
    for (int k = 0; k < loop->operand_count; k++)
        if (kind_of(&loop->operands[k]) == ROW)
            return false;
    return loop_shape(m, loop)->rank > 0 && count_members(m, loop, HYC_HEAVY) == 0;
}

static void describe_indices(const loop_writer *writer, scope *item, const hyc_routine *shape) {
    set_list(item, "axes");
    set_list(item, "inner_bounds");
    for (int axis = 0; axis < shape->rank; axis++) {
        set_text(add_item(item, "axes"), "axis", "%d", axis);
        if (axis > 0)
            set_text(add_item(item, "inner_bounds"), "bound", "%s",
                     size_value(writer, shape->bounds[axis]));
    }
}

/* Values hold registers for as short a time as any part of the chain allows: one that is first
 * written is loaded only in place of that member, and each is stored after its last writer. */
static void describe_member(const loop_writer *writer, scope *item, const loop *loop, int member,
                            const usage *uses) {
    const uint32_t bit = UINT32_C(1) << member;
    scope *added = add_member(writer, item, loop, member);
    set_text(added, "mask", "%#x", bit);
    set_text(added, "routine_number", "%d", loop->members->routines[member]);
    set_list(added, "first_written");
    set_list(added, "last_written");
    for (int k = 0; k < loop->operand_count; k++) {
        const usage use = uses[k];
        if (kind_of(&loop->operands[k]) != ELEMENT || !(use.writers & bit))
            continue;
        if (!is_loaded(use) && (use.users & (bit - 1)) == 0 && use.readers)
            add_operand(writer, added, "first_written", loop, k, uses);
        if (use.writers >> member == 1)
            set_text(add_operand(writer, added, "last_written", loop, k, uses), "mask", "%#x",
                     use.writers);
    }
}

static void describe_chain(loop_writer *writer, int number) {
    const model *m = writer->model;
    const loop loop = chain_loop(m, number);
    scope *item = add_item(writer->names, "chains");
    set_text(item, "number", "%d", number);
    set_text(item, "title", "%s", loop_title(writer, &loop));
    set_flag(item, "masked", loop.member_count > 1);
    set_flag(item, "packs", takes_packs(m, &loop));
    describe_indices(writer, item, loop_shape(m, &loop));

    const usage *uses = find_usage(writer, &loop, HYC_GPU_BODY);
    set_list(item, "operands");
    set_list(item, "in_memory");
    for (int k = 0; k < loop.operand_count; k++) {
        const operand_kind kind = kind_of(&loop.operands[k]);
        const bool kept = is_loaded(uses[k]) || !(loop.register_only && loop.register_only[k]);
        set_flag(add_operand(writer, item, "operands", &loop, k, uses), "in_registers",
                 uses[k].users && (kind == ELEMENT || kind == TOTAL));
        if (uses[k].users && kind == ELEMENT && kept)
            add_operand(writer, item, "in_memory", &loop, k, uses);
    }
    for (int member = 0; member < loop.member_count; member++)
        if (m->algorithm.routines[loop.members->routines[member]].flags & HYC_GPU_BODY)
            describe_member(writer, item, &loop, member, uses);

    if (m->chains[number].loop_case) {
        scope *listed = add_item(writer->names, "cases");
        set_text(listed, "number", "%d", number);
        set_text(listed, "loop_case", "%d", m->chains[number].loop_case);
    }
}

char *render_kernels(scope *names, const model *m) {
    loop_writer writer = start_writer(names, m);
    set_list(writer.names, "chains");
    set_list(writer.names, "cases");
    for (int k = 0; k < m->chain_count; k++) {
        const loop loop = chain_loop(m, k);
        if (count_members(m, &loop, HYC_GPU_BODY) > 0)
            describe_chain(&writer, k);
    }
    return finish_writer(&writer, "loops/kernels.cu.in");
}
