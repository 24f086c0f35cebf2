/* The names for X.h, X_routines.h and the stubs. */
#include "generator/describe.h"

#include "base/rules.h"

#include "generator/analysis/names.h"
#include "generator/numbers.h"
#include "parser/c_tokens.h"

#include <string.h>

static bool is_one_of(const char *name, const char *words) {
    return c_token_in((c_token){C_IDENTIFIER, name, strlen(name)}, words);
}

static void describe_class(scope *names, const model *spec) {
    set_text(names, "P", "%s", spec->prefix);
    set_text(names, "X", "%s", spec->stem);
    set_text(names, "class", "%s", spec->class_name);
    set_text(names, "Params", "%s", spec->params_name);
    set_text(names, "tables", "%d", HYC_TABLES);
    if (spec->namespace_name)
        set_text(names, "namespace", "%s", spec->namespace_name);
    else
        set_text(names, "namespace", "%s_cpp", spec->prefix);

    const char *name = spec->class_name;
    bool alias = is_one_of(name, "process set_params set_policy reset stats report verify tune "
                                 "submit wait done enqueue cancel handle") ||
                 strncmp(name, "write_", 6) == 0 || strncmp(name, "read_", 5) == 0;
    set_flag(names, "cpp_alias", alias);
    set_text(names, "cpp_class", "%s%s", spec->class_name, alias ? "_Class" : "");
}

static void describe_declarations(scope *names, const model *spec) {
    for (int k = 0; k < spec->include_count; k++) {
        const model_include *include = &spec->includes[k];
        if (!include->imported)
            set_text(add_item(names, "includes"), "file", include->quoted ? "\"%s\"" : "<%s>",
                     include->path);
    }
    set_flag(names, "has_headers", spec->include_count > 0);
    for (int k = 0; k < spec->parameter_count && !spec->parameters[k].import; k++)
        set_text(add_item(names, "parameters"), "declaration", "%s",
                 spec->parameters[k].declaration);
    for (int k = 0; k < spec->import_count; k++) {
        const model *imported = spec->imports[k]->alone;
        set_text(add_item(names, "imports"), "stem", "%s", imported->stem);
        if (spec->imports[k]->importer)
            continue;
        set_text(add_item(names, "includes"), "file", "\"%s.h\"", imported->stem);
        if (imported->parameter_count > 0)
            set_text(add_item(names, "parameters"), "declaration", "%s_%s %s", imported->prefix,
                     imported->params_name, imported->class_name);
    }
}

static const char *spell_extent(scope *names, const model *spec, int number) {
    const hyc_size *size = &spec->algorithm.sizes[number];
    return size->rule == HYC_SIZE_COUNT
               ? scope_format(names, "%s <= %s", spec->algorithm.buffers[size->right].name,
                              size->text)
               : size->text;
}

/* "[rows][cols]" */
static const char *shape_of(scope *names, const model *spec, const hyc_buffer *buffer) {
    const char *shape = "";
    for (int k = 0; k < buffer->rank; k++)
        shape = scope_format(names, "%s[%s]", shape, spell_extent(names, spec, buffer->extents[k]));
    return shape;
}

static void describe_state(scope *state, int rank) {
    for (int k = 0; k < rank; k++) {
        const char *name = rank == 1 ? "count" : scope_format(state, "extent%d", k);
        append_text(state, "extent_parameters", ", ", "size_t %s", name);
        append_text(state, "extent_arguments", ", ", "%s", name);
    }
}

static scope *describe_buffer(scope *names, const model *spec, int index) {
    const hyc_buffer *buffer = &spec->algorithm.buffers[index];
    const char *type = spec->buffers[index].type_name;
    scope *item = add_item(names, "buffers");
    set_text(item, "buffer", "%s", identifier_for(scope_arena(names), buffer->name));
    set_text(item, "type", "%s", type);
    set_text(item, "element", "%s", type);
    if (is_one_of(type, buffer->strided ? "data count shape strides" : "data count shape") &&
        !spec->buffers[index].imported) {
        set_text(item, "element", "%s_hyc_%s", spec->prefix, type);
        add_view(names, "aliases", item);
    }
    set_flag(item, "complex", buffer->type.kind == HYC_COMPLEX);
    set_text(item, "shape", "%s", shape_of(names, spec, buffer));
    set_text(item, "rank", "%d", buffer->rank);
    set_flag(item, "flat", buffer->rank == 1);
    set_text(item, "extents_member", "%s",
             buffer->rank == 1 ? "count" : scope_format(item, "shape[%d]", buffer->rank));
    set_text(item, "strides_member", "%s",
             buffer->strided ? scope_format(item, " ptrdiff_t strides[%d];", buffer->rank) : "");
    if (buffer->role == HYC_INPUT)
        add_view(names, "inputs", item);
    else if (buffer->role == HYC_STATE)
        describe_state(add_view(names, "states", item), buffer->rank);
    else if (buffer->role != HYC_SCRATCH)
        set_text(add_view(names, "outputs", item), "also_read", "%s",
                 buffer->role == HYC_INOUT ? ", also read" : "");
    return item;
}

static void describe_accesses(const description *self, scope *item, const hyc_routine *routine,
                              const model_routine *source) {
    static const char *const duties[] = {
        [HYC_READ] = "read",
        [HYC_WRITE] = "written in full, and not read first",
        [HYC_UPDATE] = "read and written",
        [HYC_SUM] = "added to, starting from 0",
        [HYC_MIN] = "lowered, starting from the highest value",
        [HYC_MAX] = "raised, starting from the lowest value",
    };
    set_list(item, "accesses");
    for (int k = 0; k < routine->access_count; k++) {
        const hyc_access *access = &routine->accesses[k];
        scope *use = add_view(item, "accesses", self->buffers[access->buffer]);
        set_text(use, "position", "%d", k);
        set_text(use, "duty", "%s", duties[access->mode]);
        if (access->keep)
            set_text(use, "duty", "%s, and joined with the old contents", duties[access->mode]);
        if (self->spec->algorithm.buffers[access->buffer].is_count && access->mode == HYC_WRITE)
            set_text(use, "duty", "set to the number of items, even if they have no room");
        if (hyc_is_list(&self->spec->algorithm, access->buffer) && access->mode == HYC_WRITE)
            set_text(use, "duty", "written up to its count, and never past its capacity");
        const model_access *details = &source->accesses[k];
        if (source->over && details->has_halo)
            set_text(use, "duty", "read, with a halo of %s on each side where the buffer has it",
                     self->spec->algorithm.sizes[details->halo].text);
        set_text(use, "const", "%s", access->mode == HYC_READ ? "const " : "");
        set_text(use, "address", "%s", access->mode == HYC_READ ? "from" : "to");
    }
}

static scope *describe_routine(const description *self, int index) {
    static const char *const devices[] = {
        [HYC_CPU] = "HYC_CPU", [HYC_GPU] = "HYC_GPU", [HYC_AUTO] = "HYC_AUTO"};
    const hyc_routine *routine = &self->spec->algorithm.routines[index];
    const model_routine *source = &self->spec->routines[index];
    scope *item = add_item(self->names, "routines");
    const model *owner = source->import ? source->import->alone : self->spec;
    set_text(item, "routine", "%s", routine->name);
    set_text(item, "stub", "%s_%s", owner->prefix, own_name(self->spec, index));
    if (!source->import)
        add_view(self->names, "own_routines", item);
    set_text(item, "device", "%s", devices[self->spec->algorithm.policy[index]]);
    set_text(item, "over", "%s", source->over ? source->over : "");
    cross_imports(self->names, "policy", index ? source[-1].import : nullptr, source->import);
    scope *member = add_nested_member(self->names, "policy", source->import);
    set_text(member, "member", "%s", own_name(self->spec, index));
    set_text(member, "placement", "%s %s",
             routine->flags & (HYC_CPU_ONLY | HYC_GPU_ONLY) ? "only" : "by default",
             devices[self->spec->algorithm.policy[index]]);
    set_flag(item, "cpu_stub", source->cpu_stub);
    set_flag(item, "gpu_stub", source->gpu_stub);
    if (source->cpu_stub)
        set_text(add_view(self->names, "cpu_stubs", item), "side", "cpu");
    if (source->gpu_stub)
        set_text(add_view(self->names, "gpu_stubs", item), "side", "gpu");
    if (source->cpu_stub || source->gpu_stub)
        set_flag(self->names, "stubs", true);
    describe_accesses(self, item, routine, source);
    return item;
}

description describe_interface(arena *memory, const model *spec) {
    static const char *const lists[] = {"includes",  "parameters", "buffers",      "aliases",
                                        "inputs",    "outputs",    "states",       "routines",
                                        "cpu_stubs", "gpu_stubs",  "own_routines", "imports"};
    const hyc_algorithm *algorithm = &spec->algorithm;
    description self = {spec, scope_new(memory),
                        ARENA_NEW(memory, scope *, algorithm->buffer_count),
                        ARENA_NEW(memory, scope *, algorithm->routine_count)};
    for (size_t k = 0; k < COUNT_OF(lists); k++)
        set_list(self.names, lists[k]);
    set_flag(self.names, "stubs", false);

    describe_class(self.names, spec);
    for (const char *const *function = optional_functions; *function; function++)
        set_flag(self.names, arena_printf(memory, "has_%s", *function),
                 !clash_with_function(memory, spec, *function));
    describe_declarations(self.names, spec);
    describe_number_headers(self.names, spec);
    for (int k = 0; k < algorithm->buffer_count; k++)
        self.buffers[k] = describe_buffer(self.names, spec, k);
    for (int k = 0; k < algorithm->routine_count; k++)
        self.routines[k] = describe_routine(&self, k);
    cross_imports(self.names, "policy", spec->routines[algorithm->routine_count - 1].import,
                  nullptr);
    return self;
}
