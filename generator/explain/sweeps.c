/* What --explain says of sweeps: their depth and halo, or why there is none. */
#include "generator/explain/forecast.h"

#include "generator/sweep_model.h"

#include <inttypes.h>

#define TEXT(...) arena_printf(f->arena, __VA_ARGS__)

static const hyc_pass *pass_at(const forecast *f, int step) {
    const hyc_step *s = &f->algorithm.steps[step];
    return s->kind == HYC_RUN ? hyc_pass_of(f->cache.rewriting, s->target) : nullptr;
}

const char *describe_pass(const forecast *f, int step) {
    const hyc_pass *pass = pass_at(f, step);
    if (!pass)
        return nullptr;
    const model_sweep *sweep = &f->model->sweeps[pass->sweep - f->stated.sweeps];
    const bool varies = f->algorithm.sizes[pass->rounds].varies;
    const char *obstacle, *text = ", as a sweep";
    const int64_t depth = varies ? hyc_sweep_depth(&f->stated_inputs, pass->sweep, &obstacle)
                                 : f->cache.inputs.sizes[pass->rounds];
    if (pass->sweep->repeats)
        text = TEXT("%s of %s%" PRId64 " round%s", text, varies ? "up to " : "", depth,
                    depth > 1 ? "s" : "");
    for (int axis = 0; axis < pass->sweep->rank; axis++)
        text = TEXT("%s%s%" PRId64, text, axis ? " x " : " with a halo of ",
                    depth * sweep->reach[axis]);
    return text;
}

static bool is_swapped(const forecast *f, int buffer) {
    return f->stated_inputs.flow->swap_class[buffer] != buffer;
}

/* Whether a user might take the routine for a stencil. */
static bool looks_like_stencil(const forecast *f, int routine) {
    const model_routine *source = &f->model->routines[routine];
    const hyc_routine *table = &f->stated.routines[routine];
    for (const model_use *use = source->uses; use < source->uses + source->use_count; use++)
        for (int axis = 0; axis < source->index_count; axis++)
            if (use->subscripts[axis].followed &&
                (use->subscripts[axis].least || use->subscripts[axis].most))
                return true;
    for (int k = 0; source->index_count > 0 && k < table->access_count; k++)
        if (table->accesses[k].mode == HYC_READ && table->accesses[k].view == HYC_WHOLE &&
            is_swapped(f, table->accesses[k].buffer))
            return true;
    return false;
}

/* Of a stated step: a run, or a loop with its inner loops left out. */
static bool has_stencil(const forecast *f, int first) {
    const hyc_step *step = &f->stated.steps[first];
    if (step->kind == HYC_RUN)
        return looks_like_stencil(f, step->target);
    for (int depth = 0; (++step)->kind != HYC_END || depth-- > 0;) {
        depth += step->kind == HYC_REPEAT || step->kind == HYC_IF;
        if (depth == 0 && step->kind == HYC_RUN && looks_like_stencil(f, step->target))
            return true;
    }
    return false;
}

const char *explain_no_sweep(const forecast *f, int step) {
    const int first = hyc_origin_of(f->cache.rewriting, step).first;
    const char *obstacle = f->model->sweep_obstacles[first];
    if (pass_at(f, step))
        return obstacle ? TEXT("  the sweep ends here: %s", obstacle) : nullptr;
    for (const model_sweep *sweep = f->model->sweeps;
         sweep < f->model->sweeps + f->stated.sweep_count; sweep++) {
        if (sweep->loop != first || (!sweep->table->repeats && sweep->level_count == 1))
            continue;
        hyc_sweep_depth(&f->stated_inputs, sweep->table, &obstacle);
        return obstacle ? TEXT("  no sweep: %s", obstacle) : nullptr;
    }
    return obstacle && has_stencil(f, first) ? TEXT("  no sweep: %s", obstacle) : nullptr;
}
