/* What each routine's subscripts touch, as far as the generator could read them. */
#include "generator/explain/forecast.h"

#include "generator/loops/nest_mapping.h"
#include "generator/loops/nest_method.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_FORMS = 12 };

/* The different ways in which one buffer is subscripted. */
typedef struct footprint {
    const char *forms[MOST_FORMS];
    int count;
    bool has_more, proved;
} footprint;

static void add_form(const forecast *f, footprint *print, const model_subscript *subscripts,
                     int rank) {
    const char *text = "";
    for (int axis = 0; axis < rank; axis++) {
        const model_subscript *subscript = &subscripts[axis];
        text = arena_printf(f->arena, "%s[%s]", text, subscript->form ? subscript->form : "?");
        print->proved = print->proved && subscript->never_below && subscript->never_above;
    }
    for (int k = 0; k < print->count; k++)
        if (strcmp(print->forms[k], text) == 0)
            return;
    if (print->count < MOST_FORMS)
        print->forms[print->count++] = text;
    else
        print->has_more = true;
}

static void add_bound(const forecast *f, footprint *print, const model_bound *bound, int access,
                      int rank) {
    if (bound && bound->kind == BOUND_ELEMENT && bound->number == access)
        add_form(f, print, bound->subscripts, rank);
    for (int k = 0; bound && k < HYC_MAX_RANK; k++)
        add_bound(f, print, bound->operands[k], access, rank);
}

static const char *describe_reach(const forecast *f, hyc_reach reach) {
    if (!reach.factor)
        return arena_printf(f->arena, "%" PRId64, reach.rows);
    const char *text = f->algorithm.sizes[reach.size].text;
    if (reach.factor > 1)
        text = arena_printf(f->arena, "%" PRId64 " * (%s)", reach.factor, text);
    return reach.rows ? arena_printf(f->arena, "%s %c %" PRId64, text, reach.rows < 0 ? '-' : '+',
                                     imaxabs(reach.rows))
                      : text;
}

static const char *describe_window(const forecast *f, const char *index, const hyc_window *window) {
    const char *text = index;
    if (window->scale > 1)
        text = arena_printf(f->arena, "%d * %s", window->scale, text);
    if (window->divisor > 1)
        text = arena_printf(f->arena, "%s / %d", text, window->divisor);
    const char *before = describe_reach(f, window->before),
               *after = describe_reach(f, window->after);
    if (strcmp(before, after) != 0)
        return arena_printf(f->arena, "row %s with %s before and %s after", text, before, after);
    return strcmp(before, "0") == 0
               ? arena_printf(f->arena, "row %s", text)
               : arena_printf(f->arena, "row %s with a halo of %s", text, before);
}

static void print_access(const forecast *f, FILE *out, int routine, int access) {
    static const char *const views[] = {[HYC_WHOLE] = "the whole array",
                                        [HYC_SINGLE] = "its one element",
                                        [HYC_ELEMENT] = "the index's element",
                                        [HYC_ROW] = "the index's row"};
    static const char *const edges[] = {[HYC_EDGE_FAIL] = "checked",
                                        [HYC_EDGE_CLAMP] = "clamped",
                                        [HYC_EDGE_WRAP] = "wrapped",
                                        [HYC_EDGE_MIRROR] = "mirrored",
                                        [HYC_EDGE_ZERO] = "zero outside"};
    const model_routine *source = &f->model->routines[routine];
    const hyc_access *table = &f->algorithm.routines[routine].accesses[access];
    const hyc_buffer *buffer = &f->algorithm.buffers[table->buffer];
    footprint print = {.proved = true};
    bool folded = false;
    for (int k = 0; k < source->index_count; k++) {
        add_bound(f, &print, source->ranges[k].lower, access, buffer->rank);
        add_bound(f, &print, source->ranges[k].upper, access, buffer->rank);
    }
    for (const model_use *use = source->uses; use < source->uses + source->use_count; use++) {
        if (use->access == access) {
            add_form(f, &print, use->subscripts, buffer->rank);
            folded |= use->kind == USE_FOLD;
        }
    }
    fputs("   ", out);
    for (int k = 0; k < print.count; k++)
        fprintf(out, "%s %s%s", k ? "," : "", buffer->name, print.forms[k]);
    fprintf(out, "%s: %s, %s%s%s\n", print.has_more ? ", ..." : "",
            table->window.scale ? describe_window(f, source->indices[0], &table->window)
                                : views[table->view],
            print.proved ? "always in range" : edges[source->accesses[access].edge],
            folded ? ", by hyc_fold" : "", table->cleared ? ", cleared first" : "");
}

static void print_method(const forecast *f, FILE *out, int routine) {
    const nest_method method = choose_nest_method(f->model, routine);
    fprintf(out, "    on the CPU: %s",
            method.tiled                       ? "tiles of totals in registers, over"
            : method.strips || method.unrolled ? "strips of neighbouring cells, over"
                                               : "loops over");
    for (int k = 0; k < method.depth; k++)
        fprintf(out, "%s %s", k ? "," : "", f->model->routines[routine].indices[method.order[k]]);
    fprintf(out, "%s%s\n",
            hyc_appended_list(&f->algorithm.routines[routine]) < 0 && method.simd &&
                    !method.tiled && !method.strips && !method.unrolled
                ? ", the last in vectors"
                : "",
            method.bundled ? ", several rows at a time" : "");
}

static void print_passes(const forecast *f, FILE *out, int routine) {
    static const char *const descriptions[] = {
        [BY_ROWS] = "teams of threads to rows",
        [BY_RAGGED] = "ragged rows laid end to end",
        [BY_TILES] = "tiles of totals in registers",
        [BY_TURNS] = "squares turned in shared memory",
        [BY_WINDOWS] = "strips of neighbouring cells",
        [BY_GANGS] = "the body's loop in lockstep, with its reads staged",
        [BY_COPIES] = "a copy of the results for each block"};
    arena memory = {};
    if (hyc_appended_list(&f->algorithm.routines[routine]) >= 0) {
        fputs("    on the GPU: tiles of consecutive points, shared among all blocks\n", out);
        return;
    }
    const pass_list passes = map_nest(&memory, f->model, routine);
    fputs("    on the GPU: ", out);
    if (f->algorithm.routines[routine].flags & HYC_ONE_PIECE)
        fputs("never in slices, for its arg; ", out);
    for (int k = 0; k < passes.count; k++)
        fprintf(out, "%s%s", k ? ", then " : "", descriptions[passes.items[k].method]);
    fputs("\n", out);
    hyc_arena_free(&memory);
}

void print_footprints(const forecast *f, FILE *out) {
    for (int r = 0; r < f->stated.routine_count; r++) {
        const model_routine *source = &f->model->routines[r];
        if (!source->nest && !source->team && source->use_count == 0)
            continue;
        fprintf(out, "\n%s (", f->algorithm.routines[r].name);
        for (int k = 0; k < source->index_count; k++)
            fprintf(out, "%s%s", k ? ", " : "", source->ranges[k].text);
        fprintf(out, ")%s\n", source->nest ? ", a nest" : "");
        for (int k = 0; k < f->algorithm.routines[r].access_count; k++)
            if (source->accesses[k].subscripted)
                print_access(f, out, r, k);
        if (source->nest && f->algorithm.routines[r].flags & HYC_CPU_BODY)
            print_method(f, out, r);
        if (source->nest && f->algorithm.routines[r].flags & HYC_GPU_BODY)
            print_passes(f, out, r);
        if (source->team)
            fputs("    on the GPU: a team of lanes may share the body's long loops\n", out);
    }
}
