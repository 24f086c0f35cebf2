#include "generator/analysis/composition.h"

#include "parser/cpp_spellings.h"
#include "parser/spec_limits.h"
#include "parser/spelling.h"
#include "plan/flow.h"

#include <limits.h>
#include <string.h>

typedef struct composer {
    diagnostics *sink;
    arena *arena;
    source *source;
    composition *whole;
    hyc_flow *flows;               /* by pattern: of the imported order */
    int *latest_steps;             /* by pattern: the end of its list */
    bool is_loop[MAX_NESTING + 1]; /* by open block */
    int depth, loops;
} composer;

static int find(const lookup_table *table, const char *name) {
    return table_find(table, name, strlen(name));
}

static bool within_limit(composer *c, span at, int count, int limit, const char *things) {
    if (count > limit && !c->sink->errors)
        report_error(c->sink, at, "with its imports the spec has too many %s: the limit is %d",
                     things, limit);
    return !c->sink->errors;
}

/* Parts. */

static part *start_part(composer *c, const spec_syntax *spec, const spec_file *file) {
    const int number = c->whole->part_count++;
    part *added = &c->whole->parts[number];
    *added = (part){spec, file, .prefix = "", .pattern = number,
                    .buffers = ARENA_NEW(c->arena, int, spec->buffer_count)};
    for (int k = 0; k < spec->buffer_count; k++) {
        const char *name = spec->buffers[k].name.text;
        table_intern(c->arena, &added->buffer_names, name, strlen(name), k);
    }
    return added;
}

/* Reads the file once more. Null at a limit. */
static part *add_part(composer *c, const spec_file *file, span origin, const char *reason) {
    if (!within_limit(c, origin, c->whole->part_count, MAX_PARTS,
                      "imports and steps that run them"))
        return nullptr;
    const char *problem = source_add(c->source, c->arena,
                                     (source_part){file->path, .origin = origin, .reason = reason},
                                     file->bytes, file->length);
    if (problem) {
        report_error(c->sink, origin, "%s", problem);
        return nullptr;
    }
    return start_part(c, parse_with_cpp_spellings(c->sink, c->source), file);
}

static void add_buffer(composer *c, part *owner, int number, bool keeps_role) {
    spec_syntax *spec = &c->whole->spec;
    buffer_syntax buffer = owner->spec->buffers[number];
    buffer.role = keeps_role ? buffer.role : (word){};
    owner->buffers[number] = spec->buffer_count;
    *ARENA_APPEND(c->arena, spec->buffers, spec->buffer_count) = buffer;
    within_limit(c, buffer.name.at, spec->buffer_count, MAX_BUFFERS, "buffers");
}

/* Patterns. */

static void add_declarations(composer *c, part *pattern) {
    spec_syntax *spec = &c->whole->spec;
    for (int k = 0; k < pattern->spec->buffer_count; k++)
        add_buffer(c, pattern, k, !pattern->import);
    for (int k = 0; k < pattern->spec->routine_count; k++)
        *ARENA_APPEND(c->arena, spec->routines, spec->routine_count) = pattern->spec->routines[k];
    for (int k = 0; k < pattern->spec->includes.count; k++)
        *ARENA_APPEND(c->arena, spec->includes.items, spec->includes.count) =
            pattern->spec->includes.items[k];
    within_limit(c, pattern->spec->order, spec->routine_count, MAX_ROUTINES, "routines");
}

static bool is_run(const spec_syntax *spec, const char *name) {
    for (int k = 0; k < spec->step_count; k++)
        if (spec->steps[k].keyword == STEP_RUN && strcmp(spec->steps[k].target.text, name) == 0)
            return true;
    return false;
}

static void add_imports(composer *c, part *importer);

static void add_pattern(composer *c, part *importer, const spec_file *file, span at) {
    const char *name = file->model->class_name;
    part *pattern = add_part(c, file, at, "it is imported here");
    if (!pattern)
        return;
    table_intern(c->arena, &importer->imports, name, strlen(name), pattern->pattern);
    pattern->import = ARENA_NEW(c->arena, model_import, 1);
    *pattern->import = (model_import){
        file->model, importer->import, arena_printf(c->arena, "%s%s", importer->prefix, name),
        c->whole->import_count + 1, .first_routine = c->whole->spec.routine_count};
    *ARENA_APPEND(c->arena, c->whole->imports, c->whole->import_count) = pattern->import;
    pattern->prefix = arena_printf(c->arena, "%s.", pattern->import->label);
    c->latest_steps[pattern->pattern] = pattern->pattern;
    hyc_flow_analyse(&c->flows[pattern->pattern], &file->model->algorithm, c->arena);
    add_declarations(c, pattern);
    add_imports(c, pattern);
}

static void add_imports(composer *c, part *importer) {
    for (int k = 0; k < importer->spec->imports.count && !c->sink->errors; k++) {
        const spec_file *file = importer->file->imports[k];
        const char *name = file->model->class_name;
        const span at = importer->spec->imports.items[k].at;
        if (find(&importer->imports, name) != NOT_FOUND)
            report_error(c->sink, at,
                         "'%s' is imported twice; one import serves any number of steps", name);
        else if (is_run(importer->spec, name))
            add_pattern(c, importer, file, at);
        else
            report_warning(c->sink, at, "the import '%s' is left out: it is not in the order",
                           name);
    }
}

/* Arguments. */

static hyc_role role_of(const part *step, int buffer) {
    return step->file->model->algorithm.buffers[buffer].role;
}

static spelling nearest_buffer(const part *owner, const char *name) {
    spelling guess = {.typed = name};
    for (int k = 0; k < owner->spec->buffer_count; k++)
        spelling_consider(&guess, owner->spec->buffers[k].name.text);
    return guess;
}

static void bind_argument(composer *c, const part *caller, part *step, argument_syntax given) {
    const char *class_name = step->file->model->class_name;
    const int own = find(&step->buffer_names, given.name.text);
    const int callers = find(&caller->buffer_names, given.value.text);
    if (own == NOT_FOUND) {
        spelling guess = nearest_buffer(step, given.name.text);
        report_error(c->sink, given.name.at, "'%s' has no buffer '%s'%s", class_name,
                     given.name.text, did_you_mean(c->arena, &guess));
    } else if (!hyc_is_callers(role_of(step, own))) {
        report_error(c->sink, given.name.at,
                     "'%s' keeps '%s' to itself; a step binds its i, o and io buffers", class_name,
                     given.name.text);
        report_note(c->sink, step->spec->buffers[own].name.at, "it is declared here");
    } else if (step->arguments[own].value.text) {
        report_error(c->sink, given.name.at, "'%s' is given twice", given.name.text);
    } else if (callers == NOT_FOUND) {
        spelling guess = nearest_buffer(caller, given.value.text);
        report_error(c->sink, given.value.at, "unknown buffer '%s'%s", given.value.text,
                     did_you_mean(c->arena, &guess));
    } else {
        step->arguments[own] = (argument){caller->buffers[callers], given.value};
    }
}

/* A list brings its count along, unless that has an argument of its own. */
static void bind_count(composer *c, const part *caller, part *step, int list) {
    const word value = step->arguments[list].value;
    if (!value.text)
        return;
    const word own = step->spec->buffers[list].extents.counter;
    const word callers =
        caller->spec->buffers[find(&caller->buffer_names, value.text)].extents.counter;
    if (!own.text != !callers.text) {
        report_error(c->sink, value.at, "'%s' is %s list, but '%s' of '%s' is %s", value.text,
                     callers.text ? "a" : "no", step->spec->buffers[list].name.text,
                     step->file->model->class_name, own.text ? "one" : "not");
        return;
    }
    if (!own.text)
        return;
    argument *count = &step->arguments[find(&step->buffer_names, own.text)];
    const int number = find(&caller->buffer_names, callers.text);
    if (number == NOT_FOUND)
        report_error(c->sink, callers.at, "unknown buffer '%s'", callers.text);
    else if (count->buffer == NOT_FOUND)
        *count = (argument){caller->buffers[number], {callers.text, value.at}};
    else if (count->buffer != caller->buffers[number])
        report_error(c->sink, value.at, "the count of '%s' is '%s', but this step gives '%s' '%s'",
                     value.text, callers.text, own.text, count->value.text);
}

static void check_argument(composer *c, const part *step, int own, span step_at, int *first_users) {
    const char *class_name = step->file->model->class_name;
    const buffer_syntax *declared = &step->spec->buffers[own];
    const argument given = step->arguments[own];
    if (given.buffer == NOT_FOUND) {
        report_error(c->sink, step_at, "this step gives '%s' no buffer for '%s'; add '%s = ...'",
                     class_name, declared->name.text, declared->name.text);
        report_note(c->sink, declared->name.at, "it is declared here");
        return;
    }
    const int first = first_users[own];
    const int rank = c->whole->spec.buffers[given.buffer].extents.count;
    if (rank != declared->extents.count) {
        report_error(c->sink, given.value.at, "'%s' has %d extent%s, but '%s' of '%s' has %d",
                     given.value.text, rank, rank == 1 ? "" : "s", declared->name.text, class_name,
                     declared->extents.count);
        report_note(c->sink, declared->name.at, "it is declared here");
    } else if (first != own &&
               (role_of(step, first) != HYC_INPUT || role_of(step, own) != HYC_INPUT)) {
        report_error(c->sink, given.value.at, "'%s' would be both '%s' and '%s' of '%s'",
                     given.value.text, step->spec->buffers[first].name.text, declared->name.text,
                     class_name);
        report_advice(c->sink, "two arguments may share a buffer only if both are inputs");
    }
}

static bool bind_arguments(composer *c, const part *caller, part *step, const step_syntax *syntax) {
    const int count = step->spec->buffer_count;
    step->arguments = ARENA_NEW(c->arena, argument, count);
    for (int k = 0; k < count; k++)
        step->arguments[k].buffer = NOT_FOUND;
    for (int k = 0; k < syntax->arguments.count && !diagnostics_full(c->sink); k++)
        bind_argument(c, caller, step, syntax->arguments.items[k]);
    for (int k = 0; k < count && !c->sink->errors; k++)
        bind_count(c, caller, step, k);
    if (c->sink->errors)
        return false;
    int *first_users = ARENA_NEW(c->arena, int, count);
    lookup_table users = {};
    for (int k = 0; k < count; k++) {
        first_users[k] = table_intern(c->arena, &users, &step->arguments[k].buffer, sizeof(int), k);
        if (hyc_is_callers(role_of(step, k)) || step->arguments[k].buffer != NOT_FOUND)
            check_argument(c, step, k, syntax->at, first_users);
    }
    return !c->sink->errors;
}

/* The order. */

static void add_step(composer *c, step_syntax step) {
    spec_syntax *spec = &c->whole->spec;
    if (step.keyword == STEP_REPEAT || step.keyword == STEP_IF) {
        if (!within_limit(c, step.at, c->depth + 1, MAX_NESTING, "levels of nesting"))
            return;
        c->loops += c->is_loop[++c->depth] = step.keyword == STEP_REPEAT;
    } else if (step.keyword == STEP_END) {
        c->loops -= c->is_loop[c->depth--];
    }
    *ARENA_APPEND(c->arena, spec->steps, spec->step_count) = step;
    within_limit(c, step.at, spec->step_count, MAX_STEPS, "steps");
}

/* The step starts as a call would: an input that it writes is a copy, and its outputs and scratch
 * hold nothing. */
static void add_buffer_of_step(composer *c, part *step, int number) {
    const hyc_flow *flow = &c->flows[step->pattern];
    const hyc_role role = role_of(step, number);
    const word name = step->spec->buffers[number].name;
    const bool is_live = hyc_is_live(&flow->blocks[0], number);
    const bool is_copy = role == HYC_INPUT && flow->first_write[number] != INT_MAX;
    const bool is_bound = step->arguments[number].buffer != NOT_FOUND;
    if (is_copy && (step->spec->buffers[number].extents.counter.text ||
                    step->file->model->algorithm.buffers[number].is_count))
        report_error(
            c->sink, name.at,
            "an import cannot work on a copy of a list or its count; give '%s' the role (io)",
            name.text);
    if (is_copy || !is_bound)
        add_buffer(c, step, number, role == HYC_STATE);
    else
        step->buffers[number] = step->arguments[number].buffer;
    if (is_live &&
        (is_copy || role == HYC_OUTPUT || (role == HYC_SCRATCH && (is_bound || c->loops > 0))))
        add_step(c, (step_syntax){STEP_COPY, name.at, .target = name,
                                  .other = is_copy ? step->arguments[number].value : name});
}

static void add_order(composer *c, const part *owner);

static void add_imported_order(composer *c, const part *caller, int pattern,
                               const step_syntax *syntax) {
    part *parts = c->whole->parts;
    part *step = add_part(c, parts[pattern].file, syntax->at, "in this step");
    if (!step)
        return;
    part *previous = &parts[c->latest_steps[pattern]];
    previous->next_step = c->latest_steps[pattern] = (int)(step - parts);
    step->pattern = pattern;
    step->import = parts[pattern].import;
    step->step_number = previous->step_number + 1;
    step->prefix = step->step_number == 1
                       ? parts[pattern].prefix
                       : arena_printf(c->arena, "%s%d.", parts[pattern].prefix, step->step_number);
    if (!bind_arguments(c, caller, step, syntax))
        return;
    for (int k = 0; k < step->spec->buffer_count; k++)
        add_buffer_of_step(c, step, k);
    add_order(c, step);
}

static void add_order(composer *c, const part *owner) {
    const spec_syntax *spec = owner->spec;
    for (int k = 0; spec->default_order && owner->import && k < spec->routine_count; k++)
        add_step(c, (step_syntax){STEP_RUN, spec->routines[k].name.at,
                                  .target = spec->routines[k].name});
    for (int k = 0; k < spec->step_count && !c->sink->errors; k++) {
        const step_syntax *step = &spec->steps[k];
        const int pattern = step->keyword == STEP_RUN
                                ? find(&c->whole->parts[owner->pattern].imports, step->target.text)
                                : NOT_FOUND;
        if (pattern == NOT_FOUND)
            add_step(c, *step);
        else
            add_imported_order(c, owner, pattern, step);
    }
}

const composition *compose(diagnostics *sink, source *source, const spec_syntax *spec,
                           const spec_file *file) {
    const int room = spec->imports.count ? MAX_PARTS + 1 : 1;
    composition *whole = ARENA_NEW(sink->arena, composition, 1);
    composer c = {sink,
                  sink->arena,
                  source,
                  whole,
                  ARENA_NEW(sink->arena, hyc_flow, room),
                  .latest_steps = ARENA_NEW(sink->arena, int, room)};
    *whole = (composition){*spec, .parts = ARENA_NEW(sink->arena, part, room)};
    whole->spec.buffers = nullptr;
    whole->spec.routines = nullptr;
    whole->spec.steps = nullptr;
    whole->spec.includes = (word_list){};
    whole->spec.buffer_count = whole->spec.routine_count = whole->spec.step_count = 0;

    part *first = start_part(&c, spec, file);
    add_declarations(&c, first);
    add_imports(&c, first);
    add_order(&c, first);
    return sink->errors ? nullptr : whole;
}
