/* Finds the runs of steps that can be one pass over memory, and follows their fields. */
#include "generator/sweeps/sweeps.h"

#include "generator/analysis/stencils.h"
#include "plan/flow.h"
#include "plan/round_forms.h"

#include <stdlib.h>
#include <string.h>

/* Each sweep is more code to compile, and each level and operand takes registers in it. */
enum { MOST_SWEEPS = 32, MOST_TRIES = 256, MOST_LEVELS = 16, MOST_STEPS = 48, MOST_OPERANDS = 32 };

/* Steps that a %repeat runs, up to `end`. */
typedef struct loop_round {
    int repeat, end;
} loop_round;

typedef struct finder {
    analysis *a;
    hyc_flow flow;
    const model_stencil **stencils; /* by routine, once it is examined */
    const char **obstacles;         /* likewise, for one that is none */
    loop_round *rounds;             /* by first step; zeros where none starts */
    model_sweep *sweeps;
    int count, tries;
} finder;

/* What some steps do with one buffer. */
typedef struct holding {
    int buffer;
    int initial, now; /* fields, or NO_FIELD for an array or a total */
    bool array;
    int total_level; /* the last that reduces into it, or -1 */
    hyc_mode total_mode;
    int operand; /* of an array or a total, or -1 */
    bool wanted; /* after the steps */
} holding;

/* A sweep while its steps are followed. Fields are numbered as they come. */
typedef struct draft {
    finder *f;
    arena *arena;
    hyc_sweep *table;
    model_sweep sweep;
    model_level *levels;
    const hyc_routine *routines[MOST_STEPS + 1]; /* by level, with the step's arguments */
    model_field *fields;
    holding *held;
    hyc_access *operands;
    int held_count;
    const char *obstacle;
} draft;

static const model_stencil *stencil_of(finder *f, int routine) {
    if (!f->stencils[routine] && !f->obstacles[routine])
        f->stencils[routine] = find_stencil(f->a, routine, &f->obstacles[routine]);
    return f->stencils[routine];
}

static const char *name_of(const draft *d, int buffer) {
    return d->f->a->buffers[buffer].name;
}

static int add_field(draft *d, int buffer, int level) {
    *ARENA_APPEND(d->arena, d->fields, d->sweep.field_count) =
        (model_field){buffer, .level = level};
    return d->sweep.field_count - 1;
}

/* The result is good until the next call. */
static holding *hold(draft *d, int buffer) {
    for (int k = 0; k < d->held_count; k++)
        if (d->held[k].buffer == buffer)
            return &d->held[k];
    holding *fresh = ARENA_APPEND(d->arena, d->held, d->held_count);
    *fresh = (holding){buffer, NO_FIELD, NO_FIELD, .total_level = -1, .operand = -1};
    return fresh;
}

static holding *hold_field(draft *d, int buffer) {
    holding *held = hold(d, buffer);
    if (held->initial == NO_FIELD)
        held->initial = held->now = add_field(d, buffer, -1);
    return held;
}

static void widen(int *reach, const int *from, const int *offsets) {
    for (int axis = 0; axis < HYC_MAX_GRID_RANK; axis++)
        if (from[axis] + abs(offsets[axis]) > reach[axis])
            reach[axis] = from[axis] + abs(offsets[axis]);
}

static void add_level(draft *d, const hyc_step *step) {
    const model_stencil *stencil = d->f->stencils[step->target];
    const hyc_routine *routine = routine_run_by(d->f->a, step);
    const int level = d->sweep.level_count;
    int *reads = ARENA_NEW(d->arena, int, routine->access_count);
    int *writes = ARENA_NEW(d->arena, int, routine->access_count);
    int reach[HYC_MAX_GRID_RANK] = {};
    for (int k = 0; k < routine->access_count; k++)
        reads[k] = writes[k] = NO_FIELD;
    for (int t = 0; t < stencil->tap_count; t++) {
        const model_tap *tap = &stencil->taps[t];
        const int field = hold_field(d, routine->accesses[tap->access].buffer)->now;
        d->fields[reads[tap->access] = field].used = true;
        widen(reach, d->fields[field].reach, tap->offsets);
        d->table->wraps |= tap->offsets[0] && edge_of_tap(stencil, t) == HYC_EDGE_WRAP;
    }
    if (stencil->across != NO_AXIS && stencil->radii[stencil->across] + 2 > d->table->least_extent)
        d->table->least_extent = stencil->radii[stencil->across] + 2;
    widen(d->sweep.reach, reach, (int[HYC_MAX_GRID_RANK]){});
    for (int k = 0; k < routine->access_count; k++) {
        const hyc_access *access = &routine->accesses[k];
        holding *held = hold(d, access->buffer);
        if (stencil->parts[k] == PART_ARRAY) {
            held->array = true;
        } else if (stencil->parts[k] == PART_TOTAL) {
            held->total_level = level;
            held->total_mode = access->mode;
        } else if (hyc_writes(access->mode)) {
            held = hold_field(d, access->buffer);
            held->now = writes[k] = add_field(d, access->buffer, level);
            memcpy(d->fields[held->now].reach, reach, sizeof reach);
        }
    }
    d->routines[level] = routine;
    model_level *added = ARENA_APPEND(d->arena, d->levels, d->sweep.level_count);
    *added = (model_level){stencil, reads, .writes = writes};
    memcpy(added->reach, reach, sizeof reach);
}

static bool is_on_grid(const hyc_sweep *table, int rank, const int *extents) {
    return rank == table->rank && memcmp(extents, table->extents, rank * sizeof(int)) == 0;
}

/* The extents of a stencil's grid in this step. Null if arguments change sizes and no field shows
 * what becomes of them. */
static const int *grid_of_step(finder *f, const hyc_step *step) {
    const model_stencil *stencil = f->stencils[step->target];
    const hyc_routine *routine = routine_run_by(f->a, step);
    for (int k = 0; routine->replacement_count && k < routine->access_count; k++)
        if (stencil->parts[k] == PART_FIELD)
            return f->a->buffers[routine->accesses[k].buffer].extents;
    return routine->replacement_count ? nullptr : stencil->extents;
}

/* The first step from here on that is no swap, if that runs a routine. */
static const hyc_step *first_run(const analysis *a, int first) {
    int s = first;
    while (s < a->step_count && s < first + MOST_STEPS && a->steps[s].kind == HYC_SWAP)
        s++;
    return s < a->step_count && a->steps[s].kind == HYC_RUN ? &a->steps[s] : nullptr;
}

/* Says what keeps this step out of a sweep over the table's grid, if anything. */
static const char *find_misfit(finder *f, const hyc_sweep *table, int number) {
    analysis *a = f->a;
    const hyc_step *step = &a->steps[number];
    if (step->one_way)
        return arena_printf(a->arena, "an import starts '%s' afresh",
                            a->buffers[step->target].name);
    if (step->kind == HYC_SWAP) {
        const hyc_buffer *buffer = &a->buffers[step->target];
        return is_on_grid(table, buffer->rank, buffer->extents)
                   ? nullptr
                   : arena_printf(a->arena, "it swaps '%s', which has another shape", buffer->name);
    }
    if (step->kind != HYC_RUN)
        return step->kind == HYC_REPEAT ? "it has an inner loop" : "it has a test in each round";
    const model_stencil *stencil = stencil_of(f, step->target);
    const char *name = a->routines[step->target].name;
    if (!stencil)
        return arena_printf(a->arena, "'%s' is no stencil: %s", name, f->obstacles[step->target]);
    const hyc_routine *routine = routine_run_by(a, step);
    const hyc_step *leader = first_run(a, table->first);
    const int *grid = grid_of_step(f, step);
    if (!grid || (leader && !hyc_have_same_sizes(routine_run_by(a, leader), routine)))
        return arena_printf(a->arena, "the arguments of '%s' change other sizes", name);
    for (int k = 0; k < routine->access_count; k++)
        if (shares_buffer(routine, k))
            return arena_printf(a->arena, "the arguments of '%s' give it one buffer twice", name);
    return is_on_grid(table, stencil->rank, grid)
               ? nullptr
               : arena_printf(a->arena, "'%s' runs over another grid", name);
}

/* The grid is that of the first stencil. */
static hyc_sweep table_from(finder *f, int first) {
    hyc_sweep table = {.first = first};
    const hyc_step *step = first_run(f->a, first);
    const model_stencil *stencil = step ? stencil_of(f, step->target) : nullptr;
    const int *grid = stencil ? grid_of_step(f, step) : nullptr;
    if (grid) {
        table.rank = stencil->rank;
        memcpy(table.extents, grid, table.rank * sizeof *grid);
    }
    return table;
}

static void follow_steps(draft *d, int first, int end) {
    for (const hyc_step *step = d->f->a->steps + first; step < d->f->a->steps + end; step++) {
        if (step->kind == HYC_RUN) {
            add_level(d, step);
            continue;
        }
        const int target = hold_field(d, step->target)->now;
        const int other = hold_field(d, step->other)->now;
        hold(d, step->target)->now = other;
        hold(d, step->other)->now = target;
    }
    const hyc_block after =
        hyc_flow_before(&d->f->flow, &d->f->a->model->algorithm, d->table->end, d->arena);
    for (holding *held = d->held; held < d->held + d->held_count; held++) {
        held->wanted = hyc_is_live(&after, held->buffer);
        if (held->array + (held->initial != NO_FIELD) + (held->total_level >= 0) > 1)
            d->obstacle = arena_printf(
                d->arena, "'%s' is not read at fixed distances from the index, through subscripts",
                name_of(d, held->buffer));
    }
}

static bool changes(const holding *held) {
    return held->now != held->initial;
}

/* In a loop, what the next round starts from goes out, and so comes in. */
static bool is_output(const draft *d, const holding *held) {
    return changes(held) && (d->table->repeats ? d->fields[held->initial].used : held->wanted);
}

static void mark_outputs(draft *d) {
    const holding *const end = d->held + d->held_count;
    for (const holding *held = d->held; held < end; held++)
        if (changes(held) && held->wanted && d->fields[held->now].level < 0)
            d->fields[held->now].used = true;
    for (int pass = 0; pass < d->held_count; pass++)
        for (const holding *held = d->held; held < end; held++)
            if (is_output(d, held))
                d->fields[held->now].used = true;
    for (const holding *held = d->held; held < end; held++)
        d->table->leaves_last_round |= changes(held) && held->wanted && !is_output(d, held);
}

static int add_access(draft *d, int buffer, hyc_mode mode, hyc_view view) {
    *ARENA_APPEND(d->arena, d->operands, d->table->operand_count) =
        (hyc_access){buffer, mode, .view = view};
    return d->table->operand_count - 1;
}

/* Gives each field its final number: the inputs that change, the other inputs, and then those that
 * levels write. */
static const int *number_fields(draft *d) {
    int *numbers = ARENA_NEW(d->arena, int, d->sweep.field_count);
    for (int constant = 0; constant < 2; constant++)
        for (const holding *held = d->held; held < d->held + d->held_count; held++)
            if (held->initial != NO_FIELD && d->fields[held->initial].used &&
                is_output(d, held) != constant)
                numbers[held->initial] = add_access(d, held->buffer, HYC_READ, HYC_WHOLE);
    int count = d->sweep.input_count = d->table->operand_count;
    model_field *fields = ARENA_NEW(d->arena, model_field, d->sweep.field_count);
    for (int k = 0; k < d->sweep.field_count; k++) {
        if (d->fields[k].level >= 0)
            numbers[k] = count++;
        if (d->fields[k].level >= 0 || d->fields[k].used)
            fields[numbers[k]] = d->fields[k];
    }
    d->sweep.fields = fields;
    d->sweep.field_count = count;
    return numbers;
}

static void list_other_operands(draft *d, const int *numbers) {
    holding *const end = d->held + d->held_count;
    int *outputs = nullptr;
    d->table->first_array = d->table->operand_count;
    for (holding *held = d->held; held < end; held++)
        if (held->array)
            held->operand = add_access(d, held->buffer, HYC_READ, HYC_WHOLE);
    d->table->first_output = d->table->operand_count;
    for (const holding *held = d->held; held < end; held++) {
        if (is_output(d, held)) {
            add_access(d, held->buffer, HYC_WRITE, HYC_ROW);
            *ARENA_APPEND(d->arena, outputs, d->sweep.output_count) = numbers[held->now];
        }
    }
    d->table->first_total = d->table->operand_count;
    for (holding *held = d->held; held < end; held++)
        if (held->total_level >= 0 && held->wanted && !d->table->leaves_last_round)
            held->operand = add_access(d, held->buffer, held->total_mode, HYC_SINGLE);
    d->sweep.outputs = outputs;
    d->table->operands = d->operands;
}

static const int *renumber(const draft *d, const int *fields, int count, const int *numbers) {
    int *result = ARENA_NEW(d->arena, int, count);
    for (int k = 0; k < count; k++)
        result[k] = fields[k] == NO_FIELD ? NO_FIELD : numbers[fields[k]];
    return result;
}

static void finish_level(draft *d, int number, const int *numbers) {
    model_level *level = &d->levels[number];
    const hyc_routine *routine = d->routines[number];
    int *operands = ARENA_NEW(d->arena, int, routine->access_count);
    for (int k = 0; k < routine->access_count; k++) {
        const holding *held = hold(d, routine->accesses[k].buffer);
        operands[k] = held->array || held->total_level == number ? held->operand : -1;
    }
    level->operands = operands;
    level->reads = renumber(d, level->reads, routine->access_count, numbers);
    level->writes = renumber(d, level->writes, routine->access_count, numbers);
}

/* How many grids a chain reads and writes, and so moves through memory. */
static int traffic_of_chain(const draft *d, const hyc_chain *chain) {
    int grids = 0;
    for (int k = 0; k < chain->operand_count; k++) {
        const hyc_access *operand = &chain->operands[k];
        const hyc_buffer *buffer = &d->f->a->buffers[operand->buffer];
        if (is_on_grid(d->table, buffer->rank, buffer->extents) &&
            !(chain->register_only && chain->register_only[k]))
            grids += operand->mode == HYC_UPDATE ? 2 : 1;
    }
    return grids;
}

/* For steps that run once. An output that replaces its input lands in other memory, which the CPU
 * must fetch first, and from which a result may have to be copied back. */
static bool saves_traffic(const draft *d) {
    const analysis *a = d->f->a;
    const hyc_sweep *table = d->table;
    int saved = -d->sweep.input_count - d->sweep.output_count, chains = 0;
    for (const hyc_step *step = a->steps + table->first; step < a->steps + table->end; step++) {
        if (step->chain && step->member == 0 && d->f->stencils[step->target]->across == NO_AXIS) {
            saved += traffic_of_chain(d, step->chain);
            chains++;
        }
    }
    bool in_place = false;
    for (const holding *held = d->held; held < d->held + d->held_count; held++) {
        if (is_output(d, held) && d->fields[held->initial].used) {
            in_place = true;
            saved -= hyc_is_result(a->buffers[held->buffer].role) &&
                     a->step_loops[table->first] == NOT_FOUND;
        }
    }
    return chains == 1 ? !in_place : saved > 0;
}

static const char *judge(const draft *d) {
    const model_sweep *sweep = &d->sweep;
    if (d->table->first_output == d->table->operand_count)
        return "nothing reads its results";
    if (sweep->level_count > MOST_LEVELS || d->table->operand_count > MOST_OPERANDS)
        return "it has too many steps or buffers";
    if (!d->table->repeats && !saves_traffic(d))
        return "together its steps would move no less data";
    /* The coarse levels of a multigrid are in the cache anyway. In three dimensions, many taps take
     * longer than the memory does, and a tile's rim adds to them. */
    for (int k = 0; k < sweep->level_count && !d->table->repeats; k++)
        if (d->routines[k]->flags & HYC_HEAVY &&
            (d->routines[k]->replacement_count || d->table->rank == HYC_MAX_GRID_RANK))
            return "it runs once, and on this grid a body with a loop would gain nothing";
    if (d->f->count == MOST_SWEEPS)
        return "the order has too many sweeps";
    const model *m = d->f->a->model;
    return cpu_sweep_depth(m, sweep) || gpu_sweep_depth(m, sweep)
               ? nullptr
               : "its steps are faster by themselves";
}

static bool reads_neighbours(const finder *f, const hyc_sweep *table) {
    for (const hyc_step *step = f->a->steps + table->first; step < f->a->steps + table->end; step++)
        for (int axis = 0; step->kind == HYC_RUN && axis < table->rank; axis++)
            if (f->stencils[step->target]->radii[axis] > 0 &&
                f->stencils[step->target]->across == NO_AXIS)
                return true;
    return false;
}

/* Adds the sweep whose table has its steps and grid, or says why not, which is empty where
 * nobody would expect one. Its steps all fit. */
static const char *try_sweep(finder *f, hyc_sweep table) {
    if (!reads_neighbours(f, &table))
        return table.repeats
                   ? "no routine reads a neighbour at a fixed distance, through subscripts"
                   : "";
    if (++f->tries > MOST_TRIES)
        return "the order has too many stencils";
    draft d = {f, f->a->arena, .table = hyc_duplicate(f->a->arena, &table, sizeof table)};
    follow_steps(&d, table.first, table.end);
    if (d.obstacle)
        return d.obstacle;
    mark_outputs(&d);
    const int *numbers = number_fields(&d);
    list_other_operands(&d, numbers);
    for (int k = 0; k < d.sweep.level_count; k++)
        finish_level(&d, k, numbers);
    d.table->halo = d.sweep.reach[0];
    d.sweep.table = d.table;
    d.sweep.levels = d.levels;
    d.sweep.number = f->count;
    d.sweep.loop = table.repeats ? f->rounds[table.first].repeat : table.first;
    memcpy(d.sweep.extents, d.levels[0].stencil->extents, sizeof d.sweep.extents);
    const char *obstacle = judge(&d);
    if (!obstacle)
        *ARENA_APPEND(d.arena, f->sweeps, f->count) = d.sweep;
    return obstacle;
}

/* Notes the steps that could be all of a round, once the runtime has split the loop. */
static void note_rounds(finder *f, int repeat, hyc_steps_range round) {
    const hyc_round_form form =
        hyc_form_of_round(&f->a->model->algorithm, &f->a->steps[repeat], round);
    if (form.kind == HYC_PLAIN_ROUND && round.first < round.end)
        f->rounds[round.first] = (loop_round){repeat, round.end};
    for (int k = 0; k < 2 && form.kind != HYC_PLAIN_ROUND && form.kind != HYC_INNER_LOOP; k++)
        note_rounds(f, repeat, form.parts[k]);
}

static const char *sweep_round(finder *f, int first) {
    hyc_sweep table = table_from(f, first);
    table.end = f->rounds[first].end;
    table.repeats = true;
    for (int s = first; s < table.end; s++) {
        const char *misfit = s - first >= MOST_STEPS ? "it has too many steps or buffers"
                                                     : find_misfit(f, &table, s);
        if (misfit)
            return misfit;
    }
    return try_sweep(f, table);
}

/* A chain stays whole, since its members are faster together where the sweep is not used. */
static bool may_start_at(const analysis *a, int step) {
    return step == a->step_count || !a->steps[step].chain || a->steps[step].member == 0;
}

/* Takes the longest run of stencils from here that makes a sweep, and says why it is no longer. */
static const char *sweep_run(finder *f, int first) {
    const analysis *a = f->a;
    hyc_sweep table = table_from(f, first);
    const char *misfit = nullptr, *refusal = nullptr;
    int end = first;
    while (end < a->step_count && end - first < MOST_STEPS &&
           !(misfit = find_misfit(f, &table, end)))
        end++;
    for (table.end = end; table.end > first; table.end--) {
        if (a->steps[table.end - 1].kind != HYC_RUN || !may_start_at(a, table.end))
            continue;
        const char *reason = try_sweep(f, table);
        if (!reason)
            break;
        if (!refusal && *reason && table.end > first + 1)
            refusal = reason;
    }
    return refusal ? refusal : misfit && a->steps[end].kind == HYC_RUN ? misfit : nullptr;
}

static void publish(const finder *f, const model_stencil **in_sweeps) {
    model *m = f->a->model;
    hyc_sweep *tables = ARENA_NEW(f->a->arena, hyc_sweep, f->count);
    lookup_table codes = {};
    for (int k = 0; k < f->count; k++) {
        model_sweep *sweep = &f->sweeps[k];
        tables[k] = *sweep->table;
        sweep->table = &tables[k];
        sweep->code = find_sweep_code(f->a, sweep, &codes);
        for (const model_level *level = sweep->levels; level < sweep->levels + sweep->level_count;
             level++)
            in_sweeps[level->stencil->routine] = level->stencil;
        const int depths[] = {[HYC_CPU_SIDE] = cpu_sweep_depth(m, sweep),
                              [HYC_GPU_SIDE] = gpu_sweep_depth(m, sweep)};
        for (int side = 0; side < 2; side++)
            if (depths[side] > 0)
                tables[k].runners[side] =
                    hyc_duplicate(f->a->arena, &(hyc_sweep_runner){.depth = depths[side]},
                                  sizeof(hyc_sweep_runner));
    }
    m->sweeps = f->sweeps;
    m->algorithm.sweeps = tables;
    m->algorithm.sweep_count = f->count;
}

void form_sweeps(analysis *a) {
    const int routines = a->spec->routine_count;
    const model_stencil **in_sweeps = ARENA_NEW(a->arena, const model_stencil *, routines);
    const char **obstacles = ARENA_NEW(a->arena, const char *, a->step_count);
    a->model->stencils = in_sweeps;
    a->model->sweep_obstacles = obstacles;
    finder f = {a, .stencils = ARENA_NEW(a->arena, const model_stencil *, routines),
                .obstacles = ARENA_NEW(a->arena, const char *, routines),
                .rounds = ARENA_NEW(a->arena, loop_round, a->step_count)};
    hyc_flow_analyse(&f.flow, &a->model->algorithm, a->arena);
    for (int s = 0; s < a->step_count;) {
        const int count = f.count;
        if (f.rounds[s].end > 0)
            obstacles[f.rounds[s].repeat] = sweep_round(&f, s);
        if (a->steps[s].kind == HYC_REPEAT)
            note_rounds(&f, s, (hyc_steps_range){s + 1, hyc_closing_step(&a->model->algorithm, s)});
        else if (f.count == count && a->steps[s].kind == HYC_RUN && may_start_at(a, s))
            obstacles[s] = sweep_run(&f, s);
        s = f.count > count ? f.sweeps[count].table->end : s + 1;
    }
    publish(&f, in_sweeps);
}
