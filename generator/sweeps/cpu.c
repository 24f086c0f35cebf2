/* A sweep for the CPU: a function for one box of cells of each level, and the tables from which the
 * runtime cuts the grid into such boxes. See <hycuda/sweeps/job.h>. */
#include "generator/loops/cpu_bodies.h"
#include "generator/numbers.h"
#include "generator/sweeps/sweeps.h"

#include <string.h>

enum { AXES = HYC_MAX_GRID_RANK };

typedef struct sweep_writer {
    loop_writer *writer;
    const model *model;
    const model_sweep *sweep;
    scope *item;
    int levels, fields, results; /* in the runtime's tables so far */
} sweep_writer;

typedef struct level_writer {
    sweep_writer *in;
    int number;
    const model_level *level;
    const model_stencil *stencil;
    const hyc_routine *routine;
    int stores[HYC_MAX_ACCESSES]; /* by access: its field, which may hold terms; or NO_FIELD */
    scope *item;
} level_writer;

/* One of the loops in a level's function, for the boxes that meet its condition. */
typedef struct path_form {
    const char *condition;
    bool inside, in_chunks, one_column;
} path_form;

static int cost_of(const model_sweep *sweep) {
    int cost = 0;
    for (int k = 0; k < sweep->level_count; k++)
        cost += sweep->levels[k].stencil->cost + 1;
    return cost;
}

/* Each round widens the rim that neighbouring tiles both compute. It stops paying once the
 * arithmetic hides the pass over memory. */
int cpu_sweep_depth(const model *, const model_sweep *sweep) {
    const int rank = sweep->table->rank, widest_rim = rank == 1 ? 64 : rank == 2 ? 24 : 6;
    enum { ENOUGH_WORK = 768 };
    if (!sweep->table->repeats)
        return 1;
    int reach = 1;
    for (int axis = 0; axis < rank; axis++)
        reach = sweep->reach[axis] > reach ? sweep->reach[axis] : reach;
    const int by_rim = widest_rim / reach;
    const int by_work = ENOUGH_WORK / cost_of(sweep);
    const int depth = by_rim < by_work ? by_rim : by_work;
    return depth > 1 ? depth : 1;
}

static scope *add_access(const level_writer *w, scope *item, const char *list, int access) {
    scope *added = add_item(item, list);
    describe_access(w->in->writer, added, &w->routine->accesses[access], w->routine->rank);
    return added;
}

/* The runtime's axes end with the grid's. */
static int missing_axes(const level_writer *w) {
    return AXES - w->stencil->rank;
}

static scope *add_tap(const level_writer *w, int access, int field, hyc_edge rule,
                      const int *offsets) {
    scope *tap = add_access(w, w->item, "taps", access);
    set_text(tap, "field", "%d", field);
    set_text(tap, "rule", "%s", spell_edge(rule));
    set_text(tap, "is_store", "false");
    for (int axis = -missing_axes(w); axis < w->stencil->rank; axis++)
        append_text(tap, "offsets", ", ", "%d", axis < 0 || !offsets ? 0 : offsets[axis]);
    return tap;
}

/* The stencil's taps, and then one for each field that it stores. Gives how many those are. */
static int describe_taps(const level_writer *w) {
    int count = 0;
    for (; count < w->stencil->tap_count; count++) {
        const model_tap *tap = &w->stencil->taps[count];
        add_tap(w, tap->access, w->level->reads[tap->access], edge_of_tap(w->stencil, count),
                tap->offsets);
    }
    for (int k = 0; k < w->routine->access_count; k++) {
        if (w->stores[k] != NO_FIELD) {
            scope *store = add_tap(w, k, w->stores[k], HYC_EDGE_FAIL, nullptr);
            set_text(store, "is_store", "true");
            set_text(store, "tap", "%d", count++);
            add_view(w->item, "stores", store);
        }
    }
    set_text(w->item, "tap_count", "%d", count);
    set_text(w->item, "first_store", "%d", w->stencil->tap_count);
    return count - w->stencil->tap_count;
}

static bool share_row(const model_stencil *stencil, const model_tap *x, const model_tap *y) {
    return x->access == y->access &&
           memcmp(x->offsets, y->offsets, (stencil->rank - 1) * sizeof(int)) == 0;
}

/* In chunks, the taps in one row of a field share a pointer, which saves registers. */
static const char *const *spell_taps(const level_writer *w, scope *path, bool in_chunks) {
    const model_tap *taps = w->stencil->taps;
    const int last = w->stencil->rank - 1;
    const char **texts = ARENA_NEW(&w->in->writer->arena, const char *, w->stencil->tap_count + 1);
    set_list(path, "pointers");
    for (int k = 0, base = 0; k < w->stencil->tap_count; k++) {
        if (k == 0 || !in_chunks || !share_row(w->stencil, &taps[base], &taps[k]))
            set_text(add_access(w, path, "pointers", taps[k].access), "tap", "%d", base = k);
        const int distance = taps[k].offsets[last] - taps[base].offsets[last];
        texts[k] = loaded(
            path, w->in->model, &w->routine->accesses[taps[k].access],
            scope_format(path, "hyc_tap_%d[hyc_k%s%.0d]", base, distance ? " + " : "", distance));
    }
    return texts;
}

static void add_path(const level_writer *w, const path_form *form, bool first) {
    static const char *const indices[] = {"hyc_front + hyc_plane", "hyc_top + hyc_row",
                                          "hyc_left + hyc_k"};
    scope *path = add_item(w->item, "paths");
    set_flag(path, "first", first);
    set_text(path, "condition", "%s", form->condition);
    set_text(path, "points", "%s", form->inside ? "HYC_FOR_POINTS" : "HYC_FOR_FEW_POINTS");
    set_flag(path, "inside", form->inside);
    set_text(path, "width", "%s", form->one_column ? "1" : "hyc_width");
    set_flag(path, "in_chunks", form->in_chunks);
    const char *accesses[HYC_MAX_ACCESSES] = {};
    for (int k = 0; k < w->routine->access_count; k++) {
        const char *name = w->in->model->algorithm.buffers[w->routine->accesses[k].buffer].name;
        if (w->stencil->parts[k] == PART_ARRAY)
            accesses[k] = scope_format(path, "hyc_at_%s", name);
        else if (w->stores[k] != NO_FIELD)
            accesses[k] = scope_format(path, "hyc_value_%s", name);
    }
    point_call call = {.inside = form->inside ? "true" : "false",
                       .round = "hyc_round",
                       .taps = spell_taps(w, path, form->in_chunks),
                       .accesses = accesses};
    for (int axis = 0; axis < w->stencil->rank; axis++)
        call.indices[axis] = indices[axis + missing_axes(w)];
    set_text(path, "point", "%s", call_point(w->in->writer, w->in->sweep, w->number, &call));
}

/* Whether the body is the same at the border as inside, since the taps' pointers carry the edge
 * rules. */
static bool ignores_border(const level_writer *w) {
    const model_stencil *stencil = w->stencil;
    const model_routine *source = stencil->source;
    bool same = stencil->across == NO_AXIS && stencil->borders.count == 0;
    for (int axis = 0; axis < stencil->rank; axis++)
        same &= stencil->insets[axis].start == 0 && stencil->insets[axis].end == 0;
    for (const model_use *use = source->uses; use < source->uses + source->use_count; use++) {
        const bool has_rule = stencil->parts[use->access] == PART_FIELD &&
                              source->accesses[use->access].edge != HYC_EDGE_FAIL;
        const int buffer = w->routine->accesses[use->access].buffer;
        for (int axis = 0; !has_rule && axis < w->in->model->algorithm.buffers[buffer].rank; axis++)
            same &= use->subscripts[axis].never_below && use->subscripts[axis].never_above;
    }
    return same;
}

/* A function's vector form differs from the scalar one in the last bits. So with such maths, cells
 * that are inside always take the first and others the second, as in the step's own loop. */
static void describe_paths(const level_writer *w, bool stores) {
    static const path_form chunks = {"!hyc_maths && hyc_cells->inside && hyc_width >= hyc_chunk",
                                     .inside = true, .in_chunks = true},
                           with_maths = {"hyc_maths && hyc_cells->inside", .inside = true},
                           inside = {"hyc_cells->inside", .inside = true},
                           /* At the ends of rows, where a loop along each row would take longer to
                              start than to run. */
        column = {"hyc_width == 1", .one_column = true}, any = {.condition = ""};
    static const path_form any_chunks = {"!hyc_maths && hyc_width >= hyc_chunk", .inside = true,
                                         .in_chunks = true};
    const bool chunks_anywhere = stores && ignores_border(w);
    /* What is left are narrow boxes, whose vector code would take longest to compile. */
    const bool is_narrow = chunks_anywhere && w->routine->flags & HYC_HEAVY;
    set_text(w->item, "few_are_scalar", is_narrow ? "true" : "hyc_maths");
    add_path(w, chunks_anywhere ? &any_chunks : stores ? &chunks : &inside, true);
    if (stores)
        add_path(w, &with_maths, false);
    if (w->stencil->rank > 1 && !is_narrow)
        add_path(w, &column, false);
    add_path(w, &any, false);
}

/* Taps that have a rule need no margin, so the cells inside are those of the step's own loop. */
static model_margins margins_of(const level_writer *w, int axis) {
    const model_stencil *stencil = w->stencil;
    const model_routine *source = stencil->source;
    if (source->nest || stencil->across != NO_AXIS)
        return stencil->margins[axis];
    model_margins margins =
        wider_margins(source->cpu_margins[axis], stencil->borders.margins[axis]);
    for (const model_tap *tap = stencil->taps; tap < stencil->taps + stencil->tap_count; tap++)
        if (source->accesses[tap->access].edge == HYC_EDGE_FAIL)
            margins =
                wider_margins(margins, (model_margins){-tap->offsets[axis], tap->offsets[axis]});
    return wider_margins(margins, stencil->insets[axis]);
}

static void describe_axes(const level_writer *w) {
    set_text(w->item, "planes", "%s", missing_axes(w) > 0 ? "1" : "hyc_cells->counts[0]");
    set_text(w->item, "rows", "%s", missing_axes(w) > 1 ? "1" : "hyc_cells->counts[1]");
    for (int axis = -missing_axes(w); axis < w->stencil->rank; axis++) {
        const model_margins margins = axis < 0 ? (model_margins){} : margins_of(w, axis);
        append_text(w->item, "margins", ", ", "{%d, %d}", margins.start, margins.end);
    }
}

/* `rounds` is a hyc_level_rounds. */
static void start_level(level_writer *w, const char *rounds, bool folds) {
    static const char *const lists[] = {"taps", "stores", "arrays"};
    w->item = add_item(w->in->item, "levels");
    for (size_t k = 0; k < COUNT_OF(lists); k++)
        set_list(w->item, lists[k]);
    set_text(w->item, "function", "level_%d_%d", w->in->sweep->number, w->in->levels++);
    set_text(w->item, "rounds", "%s", rounds);
    set_flag(w->item, "folds", folds);
    describe_versions(w->item, WIDE_LOOP); /* a tile's rows are aligned and in the cache */
}

static void add_stencil(level_writer *w, const char *rounds) {
    start_level(w, rounds, false);
    set_text(w->item, "routine", "%s", w->routine->name);
    set_text(w->item, "title", "%s", w->routine->name);
    for (int k = 0; k < w->routine->access_count; k++)
        if (w->stencil->parts[k] == PART_ARRAY)
            set_text(add_access(w, w->item, "arrays", k), "operand", "%d", w->level->operands[k]);
    describe_axes(w);
    set_text(w->item, "maths", "%s",
             uses_vector_maths(scope_arena(w->item), w->in->model, w->stencil->routine));
    set_text(w->item, "element_sizes", "0");
    for (int k = 0; k < w->routine->access_count; k++)
        if (w->stencil->parts[k] == PART_FIELD || w->stores[k] != NO_FIELD)
            append_text(w->item, "element_sizes", " | ", "sizeof(%s)",
                        operand_type(w->in->model, &w->routine->accesses[k]));
    describe_paths(w, describe_taps(w) > 0);
}

static void add_fold(level_writer *w, int access) {
    start_level(w, "LAST_ROUND", true);
    describe_access(w->in->writer, w->item, &w->routine->accesses[access], w->routine->rank);
    set_text(w->item, "title", "%s", fill_template(w->item, "The total '${name}'"));
    set_text(w->item, "operand", "%d", w->level->operands[access]);
    set_text(w->item, "result", "sweep_%d_%d", w->in->sweep->number, w->in->results);
    set_text(w->item, "place", "%d", w->in->results++);
    set_text(w->item, "tap_count", "1");
    add_tap(w, access, w->stores[access], HYC_EDGE_FAIL, nullptr);
    add_view(w->in->item, "results", w->item);
}

static int add_field(sweep_writer *in, const char *type) {
    append_text(in->item, "field_bytes", ", ", "sizeof(%s)", type);
    return in->fields++;
}

static bool is_total(const level_writer *w, int access) {
    return w->stencil->parts[access] == PART_TOTAL && w->level->operands[access] >= 0;
}

/* A level with totals becomes several for the runtime: see hyc_level_rounds. */
static void describe_level(sweep_writer *in, int number) {
    const model_level *level = &in->sweep->levels[number];
    const hyc_routine *routine = &in->model->algorithm.routines[level->stencil->routine];
    level_writer w = {in, number, level, level->stencil, .routine = routine};
    bool has_totals = false;
    for (int k = 0; k < routine->access_count; k++) {
        w.stores[k] = level->writes[k];
        has_totals |= is_total(&w, k);
    }
    if (!has_totals || in->sweep->table->repeats)
        add_stencil(&w, has_totals ? "EARLIER_ROUNDS" : "EVERY_ROUND");
    if (!has_totals)
        return;
    for (int k = 0; k < routine->access_count; k++)
        if (is_total(&w, k))
            w.stores[k] = add_field(in, operand_type(in->model, &routine->accesses[k]));
    add_stencil(&w, "LAST_ROUND");
    for (int k = 0; k < routine->access_count; k++)
        if (is_total(&w, k))
            add_fold(&w, k);
}

static void describe_levels(loop_writer *writer, scope *item, const model_sweep *sweep) {
    sweep_writer in = {writer, writer->model, sweep, .item = item};
    set_list(item, "results");
    for (int k = 0; k < sweep->field_count; k++)
        add_field(&in, writer->model->buffers[sweep->fields[k].buffer].type_name);
    for (int k = 0; k < sweep->level_count; k++)
        describe_level(&in, k);
    set_text(item, "level_count", "%d", in.levels);
    set_text(item, "field_count", "%d", in.fields);
    set_text(item, "result_count", "%d", in.results);
}

static void describe_sweep(loop_writer *writer, const model_sweep *sweep) {
    scope *item = add_item(writer->names, "sweeps");
    set_text(item, "sweep", "%d", sweep->number);
    set_text(item, "depth", "%d", cpu_sweep_depth(writer->model, sweep));
    set_flag(item, "on_torus",
             sweep->table->repeats && sweep->table->wraps && sweep->table->halo > 0);
    set_text(item, "halo", "%d", sweep->table->halo);
    set_text(item, "first_extent", "%d", sweep->extents[0]);
    set_text(item, "rank", "%d", sweep->table->rank);
    set_text(item, "cost", "%d", cost_of(sweep));
    set_text(item, "input_count", "%d", sweep->input_count);
    set_text(item, "output_count", "%d", sweep->output_count);
    set_text(item, "first_output", "%d", sweep->table->first_output);
    for (int axis = 0; axis < sweep->table->rank; axis++)
        append_text(item, "extents", ", ", "%d", sweep->extents[axis]);
    set_text(item, "outputs", "%s", "");
    for (int k = 0; k < sweep->output_count; k++)
        append_text(item, "outputs", ", ", "%d", sweep->outputs[k]);
    describe_levels(writer, item, sweep);
}

char *render_cpu_sweeps(scope *names, const model *m) {
    loop_writer writer = start_writer(names, m);
    set_list(writer.names, "sweeps");
    for (int k = 0; k < m->algorithm.sweep_count; k++)
        if (m->sweeps[k].code == k)
            describe_sweep(&writer, &m->sweeps[k]);
    return finish_writer(&writer, "sweeps/cpu.c.in");
}
