/* The names for the tables of X.c. */
#include "generator/describe.h"

#include "base/rules.h"
#include "generator/paths.h"
#include "generator/sweep_model.h"
#include "generator/transfer_notes.h"

#include <ctype.h>
#include <inttypes.h>

static bool is_word(const char *text) {
    while (isalnum((unsigned char)*text) || *text == '_')
        text++;
    return !*text;
}

/* The enumerator of a size. */
static const char *size_name(const description *self, int number) {
    const char *text = self->spec->algorithm.sizes[number].text;
    if (hyc_is_count_size(&self->spec->algorithm, number))
        return scope_format(self->names, "Count_%d", number);
    return is_word(text) ? scope_format(self->names, "Size_%s", text)
                         : scope_format(self->names, "Expression_%d", number);
}

static const char *buffer_name(const description *self, int buffer) {
    return self->spec->buffers[buffer].imported
               ? scope_format(self->names, "Buffer_%d", buffer)
               : scope_format(self->names, "Buffer_%s", self->spec->algorithm.buffers[buffer].name);
}

static void list_sizes(const description *self, scope *owner, const char *list, const int *numbers,
                       int count) {
    set_list(owner, list);
    for (int k = 0; k < count; k++)
        set_text(add_item(owner, list), "size", "%s", size_name(self, numbers[k]));
}

static void describe_defaults(const description *self) {
    set_list(self->names, "defaults");
    for (int k = 0; k < self->spec->parameter_count; k++) {
        const model_parameter *parameter = &self->spec->parameters[k];
        if (parameter->initial.text) {
            scope *item = add_item(self->names, "defaults");
            set_place(item, self->spec, parameter->initial.line);
            set_text(item, "parameter", "%s", parameter->name);
            set_text(item, "initial", "%s", parameter->initial.text);
        }
    }
}

static void describe_size(const description *self, int number) {
    static const char *const rules[] = {[HYC_SIZE_GIVEN] = "GIVEN",
                                        [HYC_SIZE_CONSTANT] = "CONSTANT",
                                        [HYC_SIZE_PARAMETER] = "PARAMETER",
                                        [HYC_SIZE_ADD] = "ADD",
                                        [HYC_SIZE_SUBTRACT] = "SUBTRACT",
                                        [HYC_SIZE_MULTIPLY] = "MULTIPLY",
                                        [HYC_SIZE_DIVIDE] = "DIVIDE",
                                        [HYC_SIZE_MODULO] = "MODULO",
                                        [HYC_SIZE_ROUND] = "ROUND",
                                        [HYC_SIZE_COUNT] = "COUNT",
                                        [HYC_SIZE_MIN] = "MIN",
                                        [HYC_SIZE_MAX] = "MAX",
                                        [HYC_SIZE_SHIFT_LEFT] = "SHIFT_LEFT",
                                        [HYC_SIZE_SHIFT_RIGHT] = "SHIFT_RIGHT",
                                        [HYC_SIZE_LESS] = "LESS",
                                        [HYC_SIZE_EQUAL] = "EQUAL"};
    const hyc_size *size = &self->spec->algorithm.sizes[number];
    const model_size *source = &self->spec->sizes[number];
    scope *item = add_item(self->names, "sizes");
    set_text(item, "size", "%s", size_name(self, number));
    set_text(item, "text", "%s", c_string(item, size->text));
    set_text(item, "rule", "HYC_SIZE_%s", rules[size->rule]);
    set_text(item, "constant", "%s", source->constant ? source->constant : "");
    set_text(item, "varies", "%s", size->varies ? ", .varies = true" : "");
    set_flag(item, "parameter", false);
    set_flag(item, "left", false);
    if (size->rule == HYC_SIZE_PARAMETER) {
        set_text(item, "parameter", "%s", self->spec->parameters[source->parameter].name);
        set_text(item, "type", "%s", self->spec->parameters[source->parameter].type_name);
    } else if (size->rule == HYC_SIZE_COUNT) {
        set_text(item, "left", "%s", size_name(self, size->left));
        set_text(item, "right", "%d", size->right);
    } else if (size->rule >= HYC_SIZE_ADD) {
        set_text(item, "left", "%s", size_name(self, size->left));
        set_text(item, "right", "%s", size_name(self, size->right));
    }
}

/* The sizes that routines get by name. */
static void describe_fields(const description *self, scope *owner, const model_named_size *sizes,
                            int count) {
    set_list(owner, "fields");
    for (int k = 0; k < count; k++) {
        const model_named_size *size = &sizes[k];
        if (size->origin != SIZE_CONSTANT) {
            scope *item = add_item(owner, "fields");
            set_text(item, "field", "%s", size->name);
            set_text(item, "size", "%s", size_name(self, size->number));
        }
    }
}

static void describe_import(const description *self, scope *routine, const model_import *import) {
    set_flag(routine, "imported", import);
    if (!import)
        return;
    describe_fields(self, routine, import->named_sizes, import->named_size_count);
    set_text(routine, "params_member", "%s", import->alone->parameter_count ? import->label : "");
}

static void describe_buffer(const description *self, int index) {
    static const struct {
        const char *constant, *structure;
    } roles[] = {[HYC_SCRATCH] = {"HYC_SCRATCH", ""},
                 [HYC_INPUT] = {"HYC_INPUT", "Input"},
                 [HYC_OUTPUT] = {"HYC_OUTPUT", "Output"},
                 [HYC_INOUT] = {"HYC_INOUT", "Output"},
                 [HYC_STATE] = {"HYC_STATE", ""}};
    const hyc_buffer *buffer = &self->spec->algorithm.buffers[index];
    scope *item = self->buffers[index];
    set_text(item, "enumerator", "%s", buffer_name(self, index));
    set_text(item, "label", "%s", buffer->name);
    set_text(item, "role", "%s", roles[buffer->role].constant);
    set_text(item, "structure", "%s", roles[buffer->role].structure);
    list_sizes(self, item, "extents", buffer->extents, buffer->rank);
    set_text(item, "counted", "%s", buffer->is_count ? size_name(self, buffer->counted) : "");
}

static const char *spell_reach(scope *names, hyc_reach reach) {
    return scope_format(names, "{%" PRId64 ", %" PRId64 ", %d}", reach.rows, reach.factor,
                        reach.size);
}

static const char *spell_window(scope *names, const hyc_window *window) {
    if (!window->scale)
        return "";
    return scope_format(names, ", .window = {%d, %d, %s, %s, %s}", window->scale, window->divisor,
                        spell_reach(names, window->before), spell_reach(names, window->after),
                        window->wraps ? "true" : "false");
}

const char *spell_access_flags(scope *names, const hyc_access *access) {
    return scope_format(
        names, "%s%s%s%s%s%s", access->scans ? ", .scans = true" : "",
        access->keep ? ", .keep = true" : "", access->appends ? ", .appends = true" : "",
        access->stores ? ", .stores = true" : "", access->cleared ? ", .cleared = true" : "",
        spell_window(names, &access->window));
}

static void describe_rounds(const description *self, scope *item, const model_routine *source) {
    set_list(item, "rounds");
    for (int k = 0; k < source->stub_round_count; k++) {
        scope *round = add_item(item, "rounds");
        set_text(round, "round", "%s", source->stub_rounds[k].name);
        set_text(round, "size", "%s", size_name(self, source->stub_rounds[k].number));
    }
}

static const char *const mode_names[] = {"READ", "WRITE", "UPDATE", "SUM", "MIN", "MAX"};
static const char *const view_names[] = {"WHOLE", "SINGLE", "ELEMENT", "ROW"};

static scope *add_access(const description *self, scope *owner, const char *list,
                         const hyc_access *access) {
    scope *item = add_item(owner, list);
    set_text(item, "buffer", "%s", buffer_name(self, access->buffer));
    set_text(item, "mode", "HYC_%s", mode_names[access->mode]);
    set_text(item, "view", "HYC_%s", view_names[access->view]);
    return item;
}

/* The row of a routine or of a variant. */
static void describe_row(const description *self, scope *item, const hyc_routine *routine) {
    static const struct {
        unsigned bit;
        const char *constant;
    } flags[] = {{HYC_CPU_ONLY, "HYC_CPU_ONLY"},     {HYC_GPU_ONLY, "HYC_GPU_ONLY"},
                 {HYC_REPLAY, "HYC_REPLAY"},         {HYC_OVER, "HYC_OVER"},
                 {HYC_CPU_BODY, "HYC_CPU_BODY"},     {HYC_GPU_BODY, "HYC_GPU_BODY"},
                 {HYC_HEAVY, "HYC_HEAVY"},           {HYC_NEST, "HYC_NEST"},
                 {HYC_SEES_ROUND, "HYC_SEES_ROUND"}, {HYC_COSTLY, "HYC_COSTLY"},
                 {HYC_MAY_LOOP, "HYC_MAY_LOOP"},     {HYC_LISTS, "HYC_LISTS"},
                 {HYC_ONE_PIECE, "HYC_ONE_PIECE"},   {HYC_SORT, "HYC_SORT"},
                 {HYC_SCANS, "HYC_SCANS"},           {HYC_UNORDERED, "HYC_UNORDERED"}};
    set_text(item, "label", "%s", routine->name);
    set_list(item, "table");
    for (int k = 0; k < routine->access_count; k++)
        set_text(add_access(self, item, "table", &routine->accesses[k]), "access_flags", "%s",
                 spell_access_flags(item, &routine->accesses[k]));
    set_text(item, "access_count", "%d", routine->access_count);
    set_text(item, "rank", "%d", routine->rank);
    set_flag(item, "cpu_body", routine->flags & HYC_CPU_BODY);
    list_sizes(self, item, "bounds", routine->bounds, routine->rank);
    list_sizes(self, item, "uppers", routine->uppers, routine->upper_count);
    set_text(item, "upper_count", "%d", routine->upper_count);
    set_text(item, "held_rounds", "%#.0llx", (unsigned long long)routine->held_rounds);
    set_list(item, "flags");
    for (size_t k = 0; k < COUNT_OF(flags); k++)
        if (routine->flags & flags[k].bit)
            set_text(add_item(item, "flags"), "flag", "%s", flags[k].constant);
}

static void describe_variant(const description *self, const hyc_routine *variant) {
    const int number = hyc_routine_number(&self->spec->algorithm, variant);
    scope *item = add_view(self->names, "variants", self->routines[number]);
    describe_row(self, item, variant);
    set_list(item, "replacements");
    set_text(item, "replacement_count", "%d", variant->replacement_count);
    for (int k = 0; k < variant->replacement_count; k++) {
        scope *replacement = add_item(item, "replacements");
        set_text(replacement, "size", "%s", size_name(self, variant->replacements[k].size));
        set_text(replacement, "by", "%s", size_name(self, variant->replacements[k].by));
    }
}

static const char *target_name(const description *self, const hyc_step *step) {
    switch (step->kind) {
    case HYC_RUN:
        return scope_format(self->names, "Routine_%s",
                            self->spec->algorithm.routines[step->target].name);
    case HYC_REPEAT:
        return size_name(self, step->target);
    case HYC_ELSE:
    case HYC_END:
        return "";
    default:
        return step->on_size ? size_name(self, step->target) : buffer_name(self, step->target);
    }
}

static scope *describe_step(const description *self, const hyc_step *step, int depth) {
    static const char *const kinds[] = {
        [HYC_RUN] = "RUN", [HYC_SWAP] = "SWAP", [HYC_REPEAT] = "REPEAT", [HYC_BREAK] = "BREAK",
        [HYC_IF] = "IF",   [HYC_ELSE] = "ELSE", [HYC_END] = "END"};
    scope *item = add_item(self->names, "steps");
    set_text(item, "indent", "%*s", 4 * depth, "");
    set_text(item, "kind", "HYC_%s", kinds[step->kind]);
    set_text(item, "target", "%s", target_name(self, step));
    set_text(item, "other", "%s", step->kind == HYC_SWAP ? buffer_name(self, step->other) : "");
    set_flag(item, "negate", step->negate);
    set_flag(item, "one_way", step->one_way);
    set_flag(item, "on_size", step->on_size);
    set_text(item, "round", "%s", step->names_round ? size_name(self, step->round) : "");
    if (step->names_round)
        set_text(item, "other", "%s", size_name(self, step->other));
    set_text(item, "variant", "%s",
             step->variant ? scope_format(item, ", .variant = %d", step->variant) : "");
    set_flag(item, "chain", false);
    if (step->chain) {
        set_text(item, "chain", "%td", step->chain - self->spec->chains);
        set_text(item, "member", "%d", step->member);
    }
    set_flag(item, "train", false);
    if (step->train.steps) {
        set_text(item, "train", "%s_hyc_train_%td", self->spec->prefix,
                 step - step->train.place - self->spec->algorithm.steps);
        set_text(item, "in_train", "%d, %d", step->train.place, step->train.steps);
        if (step->train.place == 0)
            add_view(self->names, "train_functions", item);
    }
    return item;
}

static void describe_order(const description *self) {
    const hyc_algorithm *algorithm = &self->spec->algorithm;
    /* The last is the outermost scope, for the return. */
    scope **steps = ARENA_NEW(scope_arena(self->names), scope *, algorithm->step_count + 1);
    set_list(self->names, "steps");
    set_list(self->names, "train_functions");
    for (int k = 0, depth = 0; k < algorithm->step_count; k++) {
        hyc_step_kind kind = algorithm->steps[k].kind;
        depth -= kind == HYC_ELSE || kind == HYC_END;
        steps[k] = describe_step(self, &algorithm->steps[k], depth);
        depth += kind == HYC_REPEAT || kind == HYC_IF || kind == HYC_ELSE;
    }
    steps[algorithm->step_count] = self->names;
    for (int k = 0; k <= algorithm->step_count; k++)
        set_list(steps[k], "notes");
    crossing_list notes = find_transfer_notes(scope_arena(self->names), algorithm);
    set_flag(self->names, "transfers", notes.count > 0);
    for (int k = 0; k < notes.count; k++) {
        scope *note = add_item(steps[notes.items[k].step], "notes");
        set_text(note, "buffer", "%s", algorithm->buffers[notes.items[k].buffer].name);
        set_text(note, "destination", "%s", hyc_side_name(notes.items[k].to));
    }
}

static void describe_sweep(const description *self, int number) {
    const hyc_sweep *sweep = &self->spec->algorithm.sweeps[number];
    scope *item = add_item(self->names, "sweeps");
    set_text(item, "number", "%d", self->spec->sweeps[number].code);
    set_flag(item, "has_gpu_code",
             sweep->runners[HYC_GPU_SIDE] && self->spec->sweeps[number].code == number);
    set_text(item, "first", "%d", sweep->first);
    set_text(item, "after", "%d", sweep->end);
    set_flag(item, "repeats", sweep->repeats);
    set_flag(item, "leaves_last_round", sweep->leaves_last_round);
    set_text(item, "rank", "%d", sweep->rank);
    list_sizes(self, item, "extents", sweep->extents, sweep->rank);
    for (int k = 0; k < sweep->operand_count; k++)
        add_access(self, item, "operands", &sweep->operands[k]);
    set_text(item, "first_array", "%d", sweep->first_array);
    set_text(item, "first_output", "%d", sweep->first_output);
    set_text(item, "first_total", "%d", sweep->first_total);
    set_text(item, "operand_count", "%d", sweep->operand_count);
    set_text(item, "halo", "%d", sweep->halo);
    set_text(item, "least_extent", "%d", sweep->least_extent);
    set_flag(item, "wraps", sweep->wraps);
    set_flag(item, "on_cpu", sweep->runners[HYC_CPU_SIDE]);
    set_flag(item, "on_gpu", sweep->runners[HYC_GPU_SIDE]);
}

static void add_assertion(const description *self, const char *condition, const char *message) {
    scope *item = add_item(self->names, "assertions");
    set_text(item, "condition", "%s", condition);
    set_text(item, "message", "%s", c_string(item, message));
}

/* What a use asks of a type; each asks more than the one before. */
typedef enum demand { ANY_TYPE, ARITHMETIC, REAL, INTEGER } demand;

static void assert_type(const description *self, const char *type, demand wanted, int line,
                        const char *name, const char *use) {
    scope *names = self->names;
    const char *kind = scope_format(names, "HYC_KIND_AT((%s *)0)", type);
    const char *condition = scope_format(names, "%s != HYC_OPAQUE", kind);
    if (wanted == REAL)
        condition = scope_format(names, "%s && %s != HYC_COMPLEX", condition, kind);
    if (wanted == INTEGER)
        condition = scope_format(names, "HYC_IS_INTEGER(%s)", kind);
    const source *text = self->spec->source;
    const source_part *part = &text->parts[source_part_of_line(text, line)];
    add_assertion(self, condition,
                  scope_format(names, "%s:%d: %s is %s, so %s must be %s type",
                               path_name(part->path), line - part->first_line + 1, name, use, type,
                               wanted == INTEGER ? "an integer"
                               : wanted == REAL  ? "an integer or real"
                                                 : "an arithmetic"));
}

/* Only the C compiler knows the types and constants of the user's headers. */
static void assert_buffer_types(const description *self) {
    const hyc_algorithm *algorithm = &self->spec->algorithm;
    demand *demands = ARENA_NEW(scope_arena(self->names), demand, algorithm->buffer_count);
    for (int r = 0; r < algorithm->routine_count; r++) {
        for (int k = 0; k < algorithm->routines[r].access_count; k++) {
            const hyc_access *access = &algorithm->routines[r].accesses[k];
            if (hyc_reduces(access->mode) && demands[access->buffer] < REAL)
                demands[access->buffer] = access->mode == HYC_SUM ? ARITHMETIC : REAL;
        }
    }
    for (int k = 0; k < algorithm->step_count; k++)
        if (hyc_tests_flag(&algorithm->steps[k]))
            demands[algorithm->steps[k].target] = INTEGER;

    for (int k = 0; k < algorithm->buffer_count; k++)
        if (algorithm->buffers[k].is_count)
            demands[k] = INTEGER;

    for (int k = 0; k < algorithm->buffer_count; k++)
        if (demands[k] != ANY_TYPE && algorithm->buffers[k].type.bytes == 0)
            assert_type(self, self->spec->buffers[k].type_name, demands[k],
                        self->spec->buffers[k].line, algorithm->buffers[k].name,
                        algorithm->buffers[k].is_count ? "a count"
                        : demands[k] == INTEGER        ? "a flag"
                                                       : "reduced");
}

static void assert_size_type(const description *self, const model_size *size) {
    if (size->from_header)
        add_assertion(
            self,
            scope_format(self->names, "_Generic(%s, float: 0, double: 0, default: 1)",
                         size->constant),
            scope_format(self->names, "%s is a size, so it must be an integer", size->constant));
    if (size->parameter < 0)
        return;
    const model_parameter *parameter = &self->spec->parameters[size->parameter];
    if (parameter->type.bytes == 0)
        assert_type(self, parameter->type_name, INTEGER, parameter->line, parameter->name,
                    "a size");
}

void describe_tables(const description *self) {
    const hyc_algorithm *algorithm = &self->spec->algorithm;
    scope *names = self->names;
    set_text(names, "fingerprint", "0x%016" PRIx64, algorithm->fingerprint);
    set_flag(names, "static", algorithm->is_static);
    set_text(names, "size_count", "%d", algorithm->size_count);
    set_text(names, "buffer_count", "%d", algorithm->buffer_count);
    set_text(names, "routine_count", "%d", algorithm->routine_count);
    set_text(names, "step_count", "%d", algorithm->step_count);
    set_list(names, "sizes");
    set_list(names, "assertions");

    describe_defaults(self);
    describe_fields(self, names, self->spec->named_sizes, self->spec->named_size_count);
    for (int k = 0; k < algorithm->size_count; k++) {
        describe_size(self, k);
        assert_size_type(self, &self->spec->sizes[k]);
    }
    for (int k = 0; k < algorithm->buffer_count; k++)
        describe_buffer(self, k);
    for (int k = 0; k < algorithm->routine_count; k++) {
        describe_row(self, self->routines[k], &algorithm->routines[k]);
        describe_rounds(self, self->routines[k], &self->spec->routines[k]);
        const model_import *import = self->spec->routines[k].import;
        describe_import(self, self->routines[k], import);
        if (import)
            set_text(self->routines[k], "label", "%s.%s", import->label, own_name(self->spec, k));
    }
    set_list(names, "variants");
    set_text(names, "variant_count", "%d", algorithm->variant_count);
    for (int k = 0; k < algorithm->variant_count; k++)
        describe_variant(self, &algorithm->variants[k]);
    describe_order(self);
    set_text(names, "sweep_count", "%d", algorithm->sweep_count);
    set_list(names, "sweeps");
    for (int k = 0; k < algorithm->sweep_count; k++)
        describe_sweep(self, k);
    assert_buffer_types(self);
}
