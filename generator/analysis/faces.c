/* Recognises a routine that sets the border of a grid, such as `u[0][x] = u[1][x]` for each x. As a
 * stencil it runs in the first or last cell across its axis, and passes all other cells on. */
#include "generator/analysis/stencils.h"

typedef struct face_reader {
    analysis *a;
    model_stencil *stencil;
    const hyc_routine *table;
    const model_routine *source;
    code body;
    model_face_statement *statements;
} face_reader;

int find_face_axis(const analysis *a, int routine) {
    const hyc_routine *table = &a->routines[routine];
    const model_routine *source = &a->routine_details[routine];
    for (const model_use *use = source->uses; use < source->uses + source->use_count; use++) {
        const hyc_access *access = &table->accesses[use->access];
        const int rank = a->buffers[access->buffer].rank;
        if (access->mode != HYC_UPDATE || rank != source->index_count + 1 || rank < 2 ||
            rank > HYC_MAX_GRID_RANK)
            continue;
        for (int axis = 0; axis < rank; axis++)
            if (use->subscripts[axis].side)
                return axis;
    }
    return NO_AXIS;
}

static bool is_field_use(const face_reader *r, const model_use *use) {
    return r->stencil->parts[use->access] == PART_FIELD;
}

/* A field's name alone would be a pointer to a row. */
static bool has_bare_field(const face_reader *r) {
    for (int k = 0; k < r->table->access_count; k++)
        for (int i = 0; r->stencil->parts[k] == PART_FIELD && i < r->body.count; i++)
            if (code_has(&r->body, i, r->a->buffers[r->table->accesses[k].buffer].name) &&
                !use_at(r->source, i))
                return true;
    return false;
}

static bool may_be_written(const face_reader *r, const model_use *use) {
    int before = use->token - 1, after = use->token + 1;
    for (int axis = 0; axis < r->stencil->rank; axis++)
        after = r->body.after[after];
    while (code_has(&r->body, before, "("))
        before--;
    while (code_has(&r->body, after, ")"))
        after++;
    return code_has(&r->body, before, "& ++ --") ||
           code_has(&r->body, after, ". [ " WRITING_OPERATORS);
}

/* The sides that the uses of fields in tokens [first, end) are at. */
static unsigned sides_in(const face_reader *r, int first, int end) {
    unsigned sides = 0;
    for (const model_use *use = r->source->uses; use < r->source->uses + r->source->use_count;
         use++)
        if (is_field_use(r, use) && use->token >= first && use->token < end)
            sides |= use->subscripts[r->stencil->across].side;
    return sides;
}

/* A body for both sides must be assignments to fields, each of which keeps to one side. */
static bool split_by_side(face_reader *r) {
    for (int first = 0, end; first < r->body.count; first = end + 1) {
        for (end = first; end < r->body.count && !code_has(&r->body, end, "; {");)
            end = r->body.after[end];
        const model_use *target = use_at(r->source, first);
        const unsigned sides = sides_in(r, first, end);
        if (!code_has(&r->body, end, ";") || !target || !is_field_use(r, target) ||
            sides == BOTH_SIDES)
            return false;
        *ARENA_APPEND(r->a->arena, r->statements, r->stencil->face_statement_count) =
            (model_face_statement){first, sides};
    }
    r->stencil->face_statements = r->statements;
    return true;
}

bool read_face(analysis *a, model_stencil *stencil) {
    face_reader r = {a, stencil, &a->routines[stencil->routine],
                     .source = &a->routine_details[stencil->routine]};
    arena scratch = {};
    r.body = split_text(&scratch, r.source->body.text);
    bool sound = !stencil->delicate && !has_bare_field(&r);
    for (int k = 0; k < r.table->access_count; k++)
        sound &= r.table->accesses[k].mode == HYC_READ || r.table->accesses[k].mode == HYC_UPDATE;
    for (const model_use *use = r.source->uses; use < r.source->uses + r.source->use_count; use++)
        sound &= !reads_taps(a->model, stencil, use) ||
                 r.table->accesses[use->access].mode == HYC_READ || !may_be_written(&r, use);
    stencil->sides = sides_in(&r, 0, r.body.count);
    sound = sound && (stencil->sides != BOTH_SIDES || split_by_side(&r));
    stencil->margins[stencil->across] = wider_margins(
        stencil->margins[stencil->across],
        (model_margins){(stencil->sides & AT_START) != 0, (stencil->sides & AT_END) != 0});
    stencil->cost = 1;
    hyc_arena_free(&scratch);
    return sound;
}
