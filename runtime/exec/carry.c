/* Joins what slices have appended. Each has put its items and their number in slots of its own, and
 * the executor's `measured` counts the items of the slices before it. */
#include "exec/parts.h"

static char *slot_of(const hyc_executor *ex, const hyc_port *port, const hyc_slice *slice) {
    return (char *)ex->address[port->from.area] + slice->lane * port->from.stride;
}

static int64_t appended_in(const hyc_executor *ex, const hyc_op *op, const hyc_slice *slice,
                           int count) {
    const hyc_port *port = op->ports;
    while (port->footprint.buffer != count)
        port++;
    return *(const int64_t *)slot_of(ex, port, slice);
}

/* Items that have no room are only counted. */
static hyc_move copy_of_items(const hyc_executor *ex, const hyc_op *op, const hyc_port *port,
                              const hyc_slice *slice) {
    const int count = hyc_count_of(ex->algorithm, port->footprint.buffer);
    if (count < 0)
        return (hyc_move){};
    const size_t item = ex->algorithm->buffers[port->footprint.buffer].type.bytes;
    const size_t start = ex->measured[count] * item;
    if (start >= port->footprint.bytes)
        return (hyc_move){};
    return (hyc_move){(char *)ex->address[port->to.area] + start, slot_of(ex, port, slice),
                      .bytes = hyc_clamp(appended_in(ex, op, slice, count) * item, 0,
                                         port->footprint.bytes - start)};
}

hyc_status hyc_carry(hyc_executor *ex, const hyc_op *op, const hyc_slice *slice, hyc_move *copies) {
    const hyc_routine *routine = hyc_routine_at(ex->algorithm, op->last_step);
    for (int a = 0; slice->number == 0 && a < routine->access_count; a++)
        if (routine->accesses[a].appends && routine->accesses[a].mode == HYC_WRITE)
            ex->measured[routine->accesses[a].buffer] = 0;
    for (int k = 0; k < op->port_count; k++)
        copies[k] = copy_of_items(ex, op, &op->ports[k], slice);
    HYC_FOR_PORTS(port, op) {
        const int count = port->footprint.buffer;
        if (!ex->algorithm->buffers[count].is_count)
            continue;
        ex->measured[count] += appended_in(ex, op, slice, count);
        const hyc_status status =
            slice->number + 1 < ex->slices
                ? HYC_OK
                : hyc_settle_count(ex, count, ex->address[port->to.area], ex->measured[count]);
        if (status != HYC_OK)
            return hyc_blame(ex->algorithm, ex->algorithm->steps[op->last_step].target, status);
    }
    return HYC_OK;
}
