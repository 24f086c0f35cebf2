/* Turns an operation's areas into addresses, and carries out those that are the host's. */
#include "base/host_memory.h"
#include "exec/parts.h"

/* Of byte `offset` of the buffer, which a slot need not hold. */
static char *address_of(const hyc_executor *ex, const hyc_port *port, hyc_ref ref,
                        const hyc_slice *slice, int64_t offset) {
    char *data = ref.area == HYC_NOWHERE ? nullptr : ex->address[ref.area];
    if (!data || !slice)
        return data;
    if (ref.addressing == HYC_BY_SLICE)
        return data + slice->number * ref.stride;
    if (ref.addressing == HYC_BY_LANE)
        offset += (int64_t)(ref.start + slice->lane % ref.slots * ref.stride + ref.lead) -
                  hyc_row_offset(&port->footprint, slice->first);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): C has no pointer sums that leave the area */
    return (char *)((uintptr_t)data + offset);
}

hyc_move hyc_move_of(const hyc_executor *ex, const hyc_op *op, const hyc_slice *slice) {
    const hyc_port *port = op->ports;
    hyc_region region = slice ? hyc_region_of(port->footprint, slice->first, slice->count)
                              : (hyc_region){0, port->footprint.bytes};
    if (ex->flow.lists.count > 0) {
        const size_t end = hyc_measured_bytes(ex, port->footprint);
        region.bytes =
            hyc_clamp(region.offset + region.bytes, 0, end) - hyc_clamp(region.offset, 0, end);
    }
    hyc_move move = {address_of(ex, port, port->to, slice, (int64_t)region.offset),
                     address_of(ex, port, port->from, slice, (int64_t)region.offset), region.bytes,
                     0};
    if (op->kind == HYC_OP_FILL)
        move.pattern = hyc_identity_pattern(op->fill.type, op->fill.mode);
    return move.bytes ? move : (hyc_move){};
}

hyc_combination hyc_combination_of(const hyc_executor *ex, const hyc_op *op,
                                   const hyc_slice *slice) {
    const hyc_port *port = op->ports;
    /* A sum of complex numbers is two of reals. */
    hyc_type type = hyc_part_type(ex->algorithm->buffers[port->footprint.buffer].type);
    hyc_type partial_type = hyc_part_type(op->combine.partial_type);
    return (hyc_combination){
        .to = address_of(ex, port, port->to, slice, 0),
        .partials = address_of(ex, port, port->from, slice, 0),
        .elements = hyc_measured_bytes(ex, port->footprint) / type.bytes,
        .stride = port->from.stride,
        .count = op->combine.partials > 1 && ex->slices < op->combine.partials
                     ? ex->slices
                     : op->combine.partials,
        .type = op->combine.accumulates ? partial_type : type,
        .partial_type = partial_type,
        .mode = op->combine.mode,
        .old = op->port_count > 1 ? address_of(ex, port, port[1].from, slice, 0) : nullptr};
}

hyc_indices hyc_indices_of(const hyc_op *run, const hyc_slice *slice) {
    return hyc_widen_indices((hyc_indices){slice->first, slice->count}, run->run.halo,
                             run->run.indices / run->run.inner);
}

hyc_launch hyc_launch_of(hyc_executor *ex, const hyc_op *op, const hyc_slice *slice,
                         hyc_operand *operands) {
    hyc_indices range = slice ? hyc_indices_of(op, slice) : (hyc_indices){0, op->run.indices};
    int64_t inner = slice ? op->run.inner : 1;
    const bool is_part = slice || ex->arguments.options.index_count;
    for (int k = 0; k < op->port_count; k++) {
        const hyc_port *port = &op->ports[k];
        int64_t offset = port->from_start ? 0 : hyc_row_offset(&port->footprint, range.first);
        operands[k] = (hyc_operand){address_of(ex, port, port->from, slice, offset),
                                    address_of(ex, port, port->to, slice, offset), !port->writes};
    }
    return (hyc_launch){.ex = ex,
                        .op = op,
                        .frame = {.operands = operands,
                                  .sizes = ex->arguments.sizes,
                                  .params = ex->arguments.params,
                                  .first = ex->arguments.first_index + range.first * inner,
                                  .count = range.count * inner,
                                  .unwrapped = op->run.unwrapped || ex->arguments.unwrapped,
                                  .members = hyc_members_of(ex->algorithm, op),
                                  .own_lists = slice,
                                  .relay = is_part ? hyc_relay_on(ex, op->run.side) : nullptr},
                        .lane = slice ? slice->lane : 0};
}

hyc_status hyc_apply_on_host(hyc_executor *ex, const hyc_op *op, const hyc_slice *slice) {
    const hyc_plan_inputs *in = &ex->cache.inputs;
    if (op->kind == HYC_OP_RUN) {
        hyc_operand operands[HYC_MAX_ACCESSES];
        hyc_launch launch = hyc_launch_of(ex, op, slice, operands);
        return hyc_invoke(&launch, op->step,
                          op->run.chain ? op->run.chain->cpu
                                        : hyc_routine_at(ex->algorithm, op->step)->cpu,
                          nullptr);
    }
    if (op->kind == HYC_OP_MEASURE) {
        hyc_read_count(ex, op);
        return HYC_OK;
    }
    if (op->kind == HYC_OP_CHECK) {
        const hyc_count_check check = hyc_check_of(ex, op);
        return hyc_check_on_host(ex, &check);
    }
    if (op->kind == HYC_OP_COMBINE) {
        hyc_combination c = hyc_combination_of(ex, op, slice);
        const bool shared = !slice && c.elements * c.count > in->limits.threaded_terms;
        hyc_combine_on_host(&c, shared ? in->threads : 1);
        return HYC_OK;
    }
    hyc_move move = hyc_move_of(ex, op, slice);
    hyc_strided_move strided;
    if (ex->arguments.strided && hyc_follow_strides(ex, op->ports, &move, &strided))
        hyc_move_strided_with_team(strided, slice ? 1 : in->threads, in->limits.strip);
    else if (slice)
        hyc_move_on_host(&move);
    else
        hyc_move_with_team(move, in->threads,
                           ex->cache.uses_gpu ? in->limits.staged_share : in->limits.strip);
    return HYC_OK;
}
