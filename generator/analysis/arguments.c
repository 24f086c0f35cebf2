/* Steps with arguments. Each different one is a variant of its routine: the same code, which the
 * runtime gives other buffers and other values of some sizes. */
#include "generator/analysis/analysis.h"

#include <string.h>

/* A variant while its sizes are worked out. */
typedef struct binder {
    analysis *a;
    binding *bound;
    arena scratch;
    int size_count;
    int *map; /* by size: what stands for it in the step, or NOT_FOUND if the table lacks that */
} binder;

/* Sizes. */

static int follow_operands(const binder *b, int number) {
    const hyc_size *size = &b->a->sizes[number];
    if (size->rule < HYC_SIZE_ADD)
        return number;
    return find_operation(b->a, size->rule, b->map[size->left], b->map[size->right]);
}

static void start_map(binder *b) {
    b->size_count = b->a->size_count;
    b->map = ARENA_NEW(&b->scratch, int, b->size_count);
    for (int s = 0; s < b->size_count; s++)
        b->map[s] = NOT_FOUND;
}

/* Completes a map that has only the replacements. It lists those that do not follow from others. */
static void finish_map(binder *b) {
    binding *bound = b->bound;
    bound->replacements = nullptr;
    bound->replacement_count = 0;
    for (int s = 0; s < b->size_count; s++) {
        const int followed = follow_operands(b, s);
        if (b->map[s] == NOT_FOUND)
            b->map[s] = followed;
        else if (b->map[s] != followed)
            *ARENA_APPEND(b->a->arena, bound->replacements, bound->replacement_count) =
                (hyc_replacement){s, b->map[s]};
    }
}

/* What stands for a size in the step. It is added to the table if need be, so a call checks it. */
static int substitute(binder *b, int number) {
    analysis *a = b->a;
    if (b->map[number] != NOT_FOUND)
        return b->map[number];
    hyc_size size = a->sizes[number];
    size.left = substitute(b, size.left);
    size.right = substitute(b, size.right);
    size.text = arena_printf(a->arena, "%s in %s", size.text, b->bound->name);
    return b->map[number] = add_operation(a, b->bound->step->at, size);
}

/* The compiler is given the values of these, so no step can change them. */
static bool is_compiled_in(const analysis *a, int size) {
    return a->size_facts[size].known || a->sizes[size].rule == HYC_SIZE_CONSTANT;
}

/* The routine has one code for all its steps, so its proofs must not rest on what a step changes.
 */
static void withdraw_facts(const binder *b) {
    analysis *a = b->a;
    for (int k = 0; k < b->bound->replacement_count; k++)
        a->size_facts[b->bound->replacements[k].size].is_replaced = true;
    for (int s = 0; s < b->size_count; s++)
        if (a->sizes[s].rule >= HYC_SIZE_ADD && b->map[s] != s)
            a->size_facts[s].is_extent = false;
    for (int k = 0; k < a->round_count; k++) {
        named_round *round = &a->rounds[k];
        if (!(a->loops[b->bound->routine].rounds >> k & 1))
            continue;
        if (round->lower != NOT_FOUND && b->map[round->lower] != round->lower)
            round->lower = NOT_FOUND;
        if (round->upper != NOT_FOUND && b->map[round->upper] != round->upper)
            round->upper = NOT_FOUND;
    }
}

/* Buffers. */

static const routine_syntax *routine_of(const analysis *a, const binding *bound) {
    return &a->spec->routines[bound->routine];
}

/* The buffer that has this access's name at a place, or NOT_FOUND after an error that another pass
 * reports. */
static int buffer_at(const analysis *a, const binding *bound, int access, span at) {
    const symbol *named =
        find_symbol(a, (word){routine_of(a, bound)->accesses[access].buffer.text, at});
    return named && named->kind == SYMBOL_BUFFER && a->buffers[named->index].rank ? named->index
                                                                                  : NOT_FOUND;
}

/* The one that the routine's code is written for. */
static int listed_buffer(const analysis *a, const binding *bound, int access) {
    return buffer_at(a, bound, access, routine_of(a, bound)->name.at);
}

/* The one that it gets without an argument. In an import, that is the step's and not the pattern's.
 */
static int usual_buffer(const analysis *a, const binding *bound, int access) {
    return buffer_at(a, bound, access, bound->step->at);
}

/* The argument that binds an access, or else the step. */
static span place_of(const analysis *a, const binding *bound, int access) {
    const argument_list given = bound->step->arguments;
    for (int k = 0; k < given.count; k++)
        if (!strcmp(given.items[k].name.text, routine_of(a, bound)->accesses[access].buffer.text))
            return given.items[k].value.at;
    return bound->step->at;
}

static int resolve_access(analysis *a, const routine_syntax *routine, word name) {
    spelling guess = {.typed = name.text};
    for (int k = 0; k < routine->access_count; k++)
        if (strcmp(routine->accesses[k].buffer.text, name.text) == 0)
            return k;
    for (int k = 0; k < routine->access_count; k++)
        spelling_consider(&guess, routine->accesses[k].buffer.text);
    report_error(a->sink, name.at, "'%s' lists no buffer '%s'%s", routine->name.text, name.text,
                 did_you_mean(a->arena, &guess));
    report_note(a->sink, routine->name.at,
                "an argument names one of these buffers, and after '=' the one to use instead");
    return NOT_FOUND;
}

static bool may_stand_for(analysis *a, span at, int given, int listed) {
    const hyc_buffer *x = &a->buffers[given], *y = &a->buffers[listed];
    const char *x_type = a->buffer_details[given].type_name;
    const char *y_type = a->buffer_details[listed].type_name;
    if (strcmp(x_type, y_type) != 0)
        report_error(a->sink, at, "'%s' holds %s, so it cannot stand for '%s', which holds %s",
                     x->name, x_type, y->name, y_type);
    else if (y->is_count && !x->is_count)
        report_error(a->sink, at, "'%s' is the count of a list, and '%s' is not", y->name, x->name);
    else if (x->rank && (x->rank != y->rank ||
                         (count_of(a, given) == NOT_FOUND) != (count_of(a, listed) == NOT_FOUND)))
        report_error(a->sink, at, "'%s' is %s, so it cannot stand for '%s', which is %s", x->name,
                     describe_shape(a, x->extents, x->rank), y->name,
                     describe_shape(a, y->extents, y->rank));
    else
        return x->rank > 0;
    return false;
}

/* A list brings its count along. check_shape finds any list that is then left with another. */
static void bind_counts(const analysis *a, binding *bound, const bool *named) {
    const int count = routine_of(a, bound)->access_count;
    for (int list = 0; list < count; list++)
        for (int k = 0; named[list] && k < count; k++)
            if (!named[k] &&
                listed_buffer(a, bound, k) == count_of(a, listed_buffer(a, bound, list)))
                bound->buffers[k] = count_of(a, bound->buffers[list]);
}

/* The routine's code has the types of its counts built in. */
static bool check_counts(analysis *a, const binding *bound) {
    for (int k = 0; k < routine_of(a, bound)->access_count; k++) {
        const int listed = listed_buffer(a, bound, k);
        if (a->buffers[listed].is_count &&
            !may_stand_for(a, bound->step->at, bound->buffers[k], listed)) {
            report_advice(a->sink, "a list brings its count along, so give both counts one type");
            return false;
        }
    }
    return true;
}

/* Fills in the buffer of each access; false after an error. */
static bool resolve_arguments(analysis *a, binding *bound) {
    const routine_syntax *routine = routine_of(a, bound);
    const argument_list given = bound->step->arguments;
    bool sound = true, seen[HYC_MAX_ACCESSES] = {};
    for (int k = 0; k < routine->access_count; k++)
        if ((bound->buffers[k] = usual_buffer(a, bound, k)) == NOT_FOUND ||
            listed_buffer(a, bound, k) == NOT_FOUND)
            return false;
    for (const argument_syntax *each = given.items; each < given.items + given.count; each++) {
        const int access = resolve_access(a, routine, each->name);
        const int buffer = resolve_buffer(a, each->value);
        if (access == NOT_FOUND || buffer == NOT_FOUND) {
            sound = false;
        } else if (seen[access]) {
            report_error(a->sink, each->name.at, "'%s' is given twice", each->name.text);
            sound = false;
        } else {
            sound &= may_stand_for(a, each->value.at, buffer, bound->buffers[access]);
            bound->buffers[access] = buffer;
            seen[access] = true;
        }
    }
    if (sound)
        bind_counts(a, bound, seen);
    return sound && check_counts(a, bound);
}

/* The first argument that has a size as an extent decides it; check_shape finds any that differs.
 */
static void take_extents(binder *b) {
    analysis *a = b->a;
    const argument_list given = b->bound->step->arguments;
    for (const argument_syntax *each = given.items; each < given.items + given.count; each++) {
        const int listed =
            find_symbol(a, (word){each->name.text, routine_of(a, b->bound)->name.at})->index;
        const hyc_buffer *buffer = &a->buffers[find_symbol(a, each->value)->index];
        for (int axis = 0; axis < buffer->rank; axis++) {
            const int size = capacity_of(a, a->buffers[listed].extents[axis]);
            if (a->spec->buffers[listed].extents.items[axis]->name && !is_compiled_in(a, size) &&
                b->map[size] == NOT_FOUND)
                b->map[size] = capacity_of(a, buffer->extents[axis]);
        }
    }
    for (int k = 0; k < routine_of(a, b->bound)->access_count; k++) {
        const hyc_buffer *listed = &a->buffers[listed_buffer(a, b->bound, k)];
        if (listed->is_count)
            b->map[listed->counted] = a->buffers[b->bound->buffers[k]].counted;
    }
}

/* In an import, the other sizes that arrays would give are those of the step that runs it. */
static void take_sizes_of_import(binder *b) {
    analysis *a = b->a;
    const int step = source_part_at(a->source, b->bound->step->at);
    const model_import *import = a->whole->parts[step].import;
    for (int k = 0; import && k < import->alone->named_size_count; k++) {
        const model_named_size *named = &import->alone->named_sizes[k];
        if (named->origin != SIZE_GIVEN)
            continue;
        const symbol *size =
            find_in_part(a, a->whole->parts[step].pattern, named->name, strlen(named->name));
        if (size->number != NOT_FOUND && b->map[size->number] == NOT_FOUND)
            b->map[size->number] = size_in_step(a, step, size);
    }
}

static void advise_on_shape(const binder *b, const hyc_buffer *listed, const hyc_buffer *given) {
    analysis *a = b->a;
    for (int k = 0; k < b->bound->replacement_count; k++) {
        const hyc_replacement replaced = b->bound->replacements[k];
        report_advice(a->sink, "its arguments make '%s' stand for '%s'",
                      a->sizes[replaced.size].text, a->sizes[replaced.by].text);
    }
    for (int axis = 0; axis < listed->rank; axis++) {
        const int size = listed->extents[axis];
        if (size != given->extents[axis] && is_compiled_in(a, size)) {
            report_advice(a->sink,
                          "'%s' is a constant, which is compiled into the routine; a step can "
                          "change a size that comes from an array or a parameter",
                          a->sizes[size].text);
            return;
        }
    }
}

static bool check_shape(binder *b, int access) {
    analysis *a = b->a;
    const hyc_buffer *listed = &a->buffers[listed_buffer(a, b->bound, access)];
    const hyc_buffer *given = &a->buffers[b->bound->buffers[access]];
    int needed[HYC_MAX_RANK] = {};
    for (int axis = 0; axis < listed->rank; axis++)
        needed[axis] = substitute(b, listed->extents[axis]);
    const int capacity = substitute(b, capacity_of(a, listed->extents[0]));
    if (needed[0] == given->extents[0] && capacity != capacity_of(a, needed[0]))
        needed[0] = capacity;
    if (memcmp(needed, given->extents, sizeof needed) == 0)
        return true;
    report_error(a->sink, place_of(a, b->bound, access),
                 "in this step '%s' needs the shape %s for '%s', but '%s' is %s%s",
                 routine_of(a, b->bound)->name.text, describe_shape(a, needed, listed->rank),
                 listed->name, given->name, describe_shape(a, given->extents, given->rank),
                 given == listed ? "; give it an argument too" : "");
    advise_on_shape(b, listed, given);
    return false;
}

static void bind_sizes(analysis *a, binding *bound) {
    binder b = {a, .bound = bound};
    start_map(&b);
    take_extents(&b);
    take_sizes_of_import(&b);
    finish_map(&b);
    withdraw_facts(&b);
    for (int k = 0; k < routine_of(a, bound)->access_count && check_shape(&b, k);)
        k++;
    hyc_arena_free(&b.scratch);
}

/* As in "smooth (u = u2)" or "blur.across in step 2"; null if the routine needs no variant. */
static const char *name_variant(analysis *a, const binding *bound) {
    const routine_syntax *routine = routine_of(a, bound);
    const part *owner = part_at(a, bound->step->at);
    const char *list = "";
    for (int k = 0; k < routine->access_count; k++)
        if (bound->buffers[k] != usual_buffer(a, bound, k))
            list =
                arena_printf(a->arena, "%s%s%s = %s", list, *list ? ", " : "",
                             routine->accesses[k].buffer.text, a->buffers[bound->buffers[k]].name);
    if (!*list && !owner->import)
        return nullptr;
    const char *name = routine_label(a, routine->name);
    if (*list)
        name = arena_printf(a->arena, "%s (%s)", name, list);
    return owner->step_number > 1
               ? arena_printf(a->arena, "%s in step %d", name, owner->step_number)
               : name;
}

/* Gives the step's variant, from 1, or 0 if it needs none. */
static int bind_step(analysis *a, const step_syntax *step, lookup_table *known) {
    int buffers[HYC_MAX_ACCESSES];
    binding bound = {step, find_routine(a, step->target), .buffers = buffers};
    if (bound.routine == NOT_FOUND || routine_of(a, &bound)->access_count > HYC_MAX_ACCESSES ||
        !resolve_arguments(a, &bound) || !(bound.name = name_variant(a, &bound)))
        return 0;
    const int number =
        table_intern(a->arena, known, bound.name, strlen(bound.name), a->binding_count);
    if (number == a->binding_count) {
        if (number == MAX_VARIANTS)
            report_error(a->sink, step->at,
                         "too many different steps with arguments or in imports: the limit is %d",
                         MAX_VARIANTS);
        bound.buffers =
            hyc_duplicate(a->arena, buffers, routine_of(a, &bound)->access_count * sizeof(int));
        bind_sizes(a, &bound);
        *ARENA_APPEND(a->arena, a->bindings, a->binding_count) = bound;
    }
    return number + 1;
}

void bind_arguments(analysis *a) {
    lookup_table known = {};
    a->step_variants = ARENA_NEW(a->arena, int, a->spec->step_count);
    for (int s = 0; s < a->spec->step_count && !diagnostics_full(a->sink) &&
                    a->binding_count <= MAX_VARIANTS && a->size_count <= MAX_EXPRESSIONS;
         s++) {
        const step_syntax *step = &a->spec->steps[s];
        /* An import is sound by itself, so after an error its steps would only repeat that. */
        if (step->keyword == STEP_RUN &&
            (part_at(a, step->at)->import ? !a->sink->errors : step->arguments.count > 0))
            a->step_variants[s] = bind_step(a, step, &known);
    }
}

/* Variants. */

static void check_aliases(analysis *a, const binding *bound) {
    const hyc_routine *routine = &a->routines[bound->routine];
    for (int later = 1; later < routine->access_count; later++) {
        for (int k = 0; k < later; k++) {
            const hyc_access *x = &routine->accesses[k], *y = &routine->accesses[later];
            if (bound->buffers[k] != bound->buffers[later] ||
                (!hyc_writes(x->mode) && !hyc_writes(y->mode)))
                continue;
            report_error(a->sink,
                         place_of(a, bound, bound->buffers[later] == y->buffer ? k : later),
                         "'%s' would be both '%s' and '%s' of '%s', which writes '%s'",
                         a->buffers[bound->buffers[k]].name, a->buffers[x->buffer].name,
                         a->buffers[y->buffer].name, routine->name,
                         a->buffers[(hyc_writes(y->mode) ? y : x)->buffer].name);
            report_advice(a->sink, "two accesses may share a buffer only if both are 'r'");
            return;
        }
    }
}

static void substitute_in_bound(binder *b, const model_bound *bound) {
    if (bound && bound->kind == BOUND_SIZE)
        substitute(b, bound->number);
    for (int k = 0; bound && k < HYC_MAX_RANK; k++)
        substitute_in_bound(b, bound->operands[k]);
}

/* Puts the other sizes that the code uses in the table, so that a call fails if one has no value.
 */
static void substitute_in_code(binder *b) {
    const model_routine *details = &b->a->routine_details[b->bound->routine];
    for (int k = 0; k < details->index_count; k++) {
        substitute_in_bound(b, details->ranges[k].lower);
        substitute_in_bound(b, details->ranges[k].upper);
    }
    for (int k = 0; k < b->a->routines[b->bound->routine].access_count; k++)
        if (details->accesses[k].has_halo)
            substitute(b, details->accesses[k].halo);
    const char *text = details->body.text ? details->body.text : "";
    c_lexer lexer = {text, text + strlen(text)};
    enter_routine(b->a, b->bound->routine);
    for (c_token token; (token = c_next_token(&lexer)).kind != C_END;) {
        const symbol *named = find_in_scope(b->a, token.text, token.length);
        if (named && named->kind == SYMBOL_DERIVED)
            substitute(b, named->number);
    }
    leave_routine(b->a);
}

static void substitute_in_reach(binder *b, hyc_reach *reach) {
    if (reach->factor)
        reach->size = substitute(b, reach->size);
}

static hyc_routine form_variant(analysis *a, binding *bound) {
    binder b = {a, .bound = bound};
    start_map(&b);
    for (int k = 0; k < bound->replacement_count; k++)
        b.map[bound->replacements[k].size] = bound->replacements[k].by;
    finish_map(&b);

    hyc_routine variant = a->routines[bound->routine];
    hyc_access *accesses =
        hyc_duplicate(a->arena, variant.accesses, variant.access_count * sizeof *accesses);
    for (int k = 0; k < variant.access_count; k++) {
        accesses[k].buffer = bound->buffers[k];
        substitute_in_reach(&b, &accesses[k].window.before);
        substitute_in_reach(&b, &accesses[k].window.after);
    }
    for (int k = 0; k < variant.rank; k++)
        variant.bounds[k] = substitute(&b, variant.bounds[k]);
    for (int k = 0; k < variant.upper_count; k++)
        variant.uppers[k] = substitute(&b, variant.uppers[k]);
    substitute_in_code(&b);
    hyc_arena_free(&b.scratch);
    variant.name = bound->name;
    variant.accesses = accesses;
    variant.original = &a->routines[bound->routine];
    variant.replacements = bound->replacements;
    variant.replacement_count = bound->replacement_count;
    return variant;
}

void form_variants(analysis *a) {
    hyc_routine *variants = a->variants = ARENA_NEW(a->arena, hyc_routine, a->binding_count);
    for (int k = 0; k < a->binding_count && a->size_count <= MAX_EXPRESSIONS; k++) {
        check_aliases(a, &a->bindings[k]);
        variants[k] = form_variant(a, &a->bindings[k]);
    }
    a->model->algorithm.variants = variants;
    a->model->algorithm.variant_count = a->binding_count;
}

const hyc_routine *routine_run_by(const analysis *a, const hyc_step *step) {
    return step->variant ? &a->model->algorithm.variants[step->variant - 1]
                         : &a->routines[step->target];
}

bool shares_buffer(const hyc_routine *routine, int access) {
    for (int k = 0; routine->original && k < routine->access_count; k++)
        if (k != access && routine->accesses[k].buffer == routine->accesses[access].buffer)
            return true;
    return false;
}
