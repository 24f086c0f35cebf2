/* Callers' arrays with strides. Plans take them for dense ones. Where a plan only ever copies such
 * an array, its copies follow the strides. Any other is packed into dense memory for the call. */
#include "exec/parts.h"

#include <stdlib.h>

typedef struct hyc_packer {
    hyc_arena arena;
    hyc_algorithm algorithm;
    hyc_executor *copiers[2]; /* for packing and for unpacking, so that each keeps its plan */
    hyc_arguments copies;     /* theirs */
    hyc_arguments given;      /* the arrays that have been replaced; other layouts are dense */
    hyc_allocation *dense;    /* by buffer */
} hyc_packer;

static const hyc_layout no_strides;

static hyc_array_place cursor_at(const hyc_executor *ex, int area, const void *address) {
    if (!address || !hyc_is_callers_area(ex->algorithm, area))
        return (hyc_array_place){(char *)address, &no_strides, 0};
    return (hyc_array_place){ex->address[area], &ex->arguments.layouts[area / 2],
                             (uintptr_t)address - (uintptr_t)ex->address[area]};
}

bool hyc_follow_strides(const hyc_executor *ex, const hyc_op *op, const hyc_move *move,
                        hyc_strided_move *strided) {
    *strided = (hyc_strided_move){cursor_at(ex, op->ports->to.area, move->to),
                                  cursor_at(ex, op->ports->from.area, move->from), move->bytes,
                                  move->pattern};
    return strided->to.layout->rank > 0 || strided->from.layout->rank > 0;
}

void hyc_note_layouts(hyc_arguments *arguments, const hyc_numbers *callers) {
    bool pinned = arguments->strided = false;
    for (int k = 0; k < callers->count; k++) {
        const bool strided = arguments->layouts[callers->items[k]].rank > 0;
        arguments->strided |= strided;
        pinned |= strided && arguments->memory[callers->items[k]] == HYC_PINNED;
    }
    /* A kernel would take it in place. */
    arguments->options.disabled = pinned ? HYC_OPT_MAP : 0;
}

static bool has_buffer(const hyc_executor *ex, const hyc_routine *routine, int buffer) {
    int b = buffer;
    do {
        for (int a = 0; a < routine->access_count; a++)
            if (routine->accesses[a].buffer == b)
                return true;
    } while ((b = ex->flow.swap_class[b]) != buffer);
    return false;
}

static bool is_only_copied(const hyc_executor *ex, const hyc_arguments *arguments, int buffer) {
    const hyc_algorithm *algorithm = ex->stated;
    for (int s = 0; s < algorithm->step_count; s++)
        if (algorithm->steps[s].kind == HYC_RUN &&
            (arguments->memory[buffer] == HYC_ON_GPU ||
             arguments->sides[algorithm->steps[s].target] == HYC_CPU_SIDE) &&
            has_buffer(ex, hyc_routine_at(algorithm, s), buffer))
            return false;
    return !hyc_is_list(algorithm, buffer); /* a stage may put its items there */
}

static hyc_status equip(hyc_packer *packer, hyc_executor *ex) {
    jmp_buf escape;
    HYC_GUARD_ARENA(&packer->arena, &escape);
    packer->algorithm = hyc_copier_for(ex->stated, &packer->arena);
    packer->copies = hyc_new_arguments(&packer->algorithm, &packer->arena);
    packer->given = hyc_new_arguments(ex->stated, &packer->arena);
    HYC_NEW(&packer->arena, packer->dense, ex->stated->buffer_count);
    HYC_RETURN_IF_ERROR(hyc_create_executor(&packer->copiers[0], ex->env, &packer->algorithm));
    return hyc_create_executor(&packer->copiers[1], ex->env, &packer->algorithm);
}

static hyc_status make_packer(hyc_executor *ex) {
    if (ex->packer)
        return HYC_OK;
    if (!(ex->packer = calloc(1, sizeof *ex->packer)))
        return hyc_no_memory();
    const hyc_status status = equip(ex->packer, ex);
    if (status != HYC_OK)
        hyc_free_packer(ex);
    return status;
}

void hyc_free_packer(hyc_executor *ex) {
    hyc_packer *packer = ex->packer;
    if (!packer)
        return;
    for (int b = 0; packer->dense && b < ex->stated->buffer_count; b++)
        hyc_free(&ex->allocator, &packer->dense[b]);
    hyc_destroy_executor(packer->copiers[0]);
    hyc_destroy_executor(packer->copiers[1]);
    hyc_arena_free(&packer->arena);
    free(packer);
    ex->packer = nullptr;
}

static bool is_packed(const hyc_packer *packer, int buffer) {
    return packer->given.layouts[buffer].rank > 0;
}

/* Copies between the replaced arrays and the dense ones in `call`. */
static hyc_status copy(hyc_executor *ex, const hyc_arguments *call, bool back) {
    hyc_packer *packer = ex->packer;
    hyc_arguments *copies = &packer->copies;
    const int count = ex->stated->buffer_count;
    bool any = false;
    for (int b = 0; b < count; b++) {
        const hyc_role role = ex->stated->buffers[b].role;
        /* What lies past a list's count must come back as it was. */
        const bool moves =
            is_packed(packer, b) &&
            (back ? role != HYC_INPUT : role != HYC_OUTPUT || hyc_is_list(ex->stated, b));
        const int strided = back ? b : count + b, dense = back ? count + b : b;
        hyc_set_array(copies, strided, nullptr, (hyc_location){});
        hyc_set_array(copies, dense, nullptr, (hyc_location){});
        if (moves) {
            hyc_copy_array(copies, strided, &packer->given, b);
            hyc_copy_array(copies, dense, call, b);
        }
        copies->bytes[b] = copies->bytes[count + b] = moves ? call->bytes[b] : 0;
        copies->sizes[b] = (int64_t)copies->bytes[b];
        any |= moves;
    }
    copies->strided = true;
    copies->enqueued = call->enqueued;
    copies->pending = call->pending;
    packer->copiers[back]->cancelled = ex->cancelled;
    return any ? hyc_execute(packer->copiers[back], copies) : HYC_OK;
}

static hyc_status replace(hyc_executor *ex, hyc_arguments *arguments, int b) {
    hyc_packer *packer = ex->packer;
    hyc_allocation *dense = &packer->dense[b];
    if (!dense->data || dense->bytes < arguments->bytes[b] ||
        dense->memory != arguments->memory[b]) {
        hyc_free(&ex->allocator, dense);
        HYC_RETURN_IF_ERROR(
            hyc_allocate(&ex->allocator, arguments->memory[b], arguments->bytes[b], dense));
        ex->array_epoch++;
    }
    hyc_copy_array(&packer->given, b, arguments, b);
    hyc_set_array(arguments, b, dense->data, (hyc_location){.memory = dense->memory});
    return HYC_OK;
}

hyc_status hyc_pack_arrays(hyc_executor *ex, hyc_arguments *arguments, bool all) {
    for (int k = 0; arguments->strided && k < ex->flow.callers.count; k++) {
        const int b = ex->flow.callers.items[k];
        if (arguments->layouts[b].rank == 0 || (!all && is_only_copied(ex, arguments, b)))
            continue;
        HYC_RETURN_IF_ERROR(make_packer(ex));
        HYC_RETURN_IF_ERROR(replace(ex, arguments, b));
    }
    return ex->packer ? copy(ex, arguments, false) : HYC_OK;
}

void hyc_restore_arrays(hyc_executor *ex, hyc_arguments *arguments) {
    for (int b = 0; ex->packer && b < ex->stated->buffer_count; b++) {
        if (is_packed(ex->packer, b)) {
            hyc_copy_array(arguments, b, &ex->packer->given, b);
            hyc_set_array(&ex->packer->given, b, nullptr, (hyc_location){});
        }
    }
}

hyc_status hyc_execute_strided(hyc_executor *ex, const hyc_arguments *arguments) {
    hyc_arguments packed = *arguments; /* they share their tables */
    ex->outcome = (struct hyc_outcome){.furthest_step = -1};
    hyc_status status = hyc_pack_arrays(ex, &packed, false);
    if (status == HYC_OK)
        status = hyc_execute_packed(ex, &packed);
    if (status == HYC_OK && ex->packer && (status = copy(ex, &packed, true)) != HYC_OK)
        hyc_spoil_written_state(ex);
    hyc_restore_arrays(ex, &packed);
    return status;
}
