/* Refuses names with which the generated code would not compile. */
#include "generator/analysis/names.h"

#include "generator/analysis/analysis.h"
#include "generator/analysis/reserved.h"

#include <string.h>

typedef struct namer {
    analysis *a;
    reserved_index reserved;
    lookup_table generated; /* to their places in `purposes` */
    const char **purposes;
    int purpose_count;
} namer;

static const char *const reasons[] = {[RESERVED_KEYWORD] = "a keyword of C or C++",
                                      [RESERVED_BUILTIN] = "a built-in name of C or CUDA",
                                      [RESERVED_BY_HYCUDA] = "reserved for hycuda",
                                      [RESERVED_BY_COMPILER] = "reserved for the compiler",
                                      [RESERVED_MACRO] = "reserved by the C library or by CUDA",
                                      [RESERVED_GLOBAL] = "declared by the C library or by CUDA"};

static int find(const lookup_table *table, const char *name) {
    return table_find(table, name, strlen(name));
}

static bool is_one_of(const char *name, const char *words) {
    return c_token_in((c_token){C_IDENTIFIER, name, strlen(name)}, words);
}

/* What the name is outside the spec, if that is worse than `bearable`; else null. */
static const char *outside_meaning(const namer *n, const char *name, reservation bearable) {
    reservation kind = reservation_of(&n->reserved, name);
    if (kind < bearable)
        return reasons[kind];
    return find(&n->a->type_names, name) != NOT_FOUND ? "a type that the spec uses" : nullptr;
}

/* Takes a name at file scope, for something that the spec declares at `at`. */
static bool claim(namer *n, const char *name, const char *purpose, span at) {
    analysis *a = n->a;
    int first = table_intern(a->arena, &n->generated, name, strlen(name), n->purpose_count);
    const char *owner =
        first < n->purpose_count ? n->purposes[first] : outside_meaning(n, name, UNRESERVED);
    *ARENA_APPEND(a->arena, n->purposes, n->purpose_count) = purpose;
    if (owner)
        report_error(a->sink, at, "the generated name '%s' would be %s, but is already %s", name,
                     purpose, owner);
    return !owner;
}

static bool claim_prefixed(namer *n, const char *middle, const char *end, const char *purpose,
                           span at) {
    const char *name = arena_printf(n->a->arena, "%s_%s%s", n->a->model->prefix, middle, end);
    return claim(n, name, purpose, at);
}

static bool claim_api(namer *n) {
    static const char *const api[] = {"create",     "process",      "destroy",        "set_params",
                                      "set_policy", "parse_policy", "default_params", "reset",
                                      "stats",      "report",       "verify",         "tune",
                                      "Input",      "Output",       "Policy",         "cpp"};
    const spec_syntax *spec = n->a->spec;
    span at = (spec->class_name.text ? spec->class_name : spec->namespace_name).at;
    bool available = claim(n, n->a->model->prefix, "the algorithm's type", at);
    for (size_t i = 0; i < COUNT_OF(api) && available; i++)
        available = claim_prefixed(n, api[i], "", "part of the API", at);
    if (!available)
        report_advice(n->a->sink, "choose another %%class-name or %%namespace");
    return available;
}

const char *identifier_for(arena *arena, const char *label) {
    char *identifier = arena_printf(arena, "%s", label);
    for (char *dot = identifier; (dot = strchr(dot, '.'));)
        *dot = '_';
    return identifier;
}

static void claim_generated_names(namer *n) {
    static const char *const routine_ends[] = {"_Args", "_cpu", "_gpu", "_body"};
    const analysis *a = n->a;
    const spec_syntax *spec = a->spec;
    if (!claim_api(n))
        return;
    claim_prefixed(n, a->model->params_name, "", "the parameters' type", spec->params_name.at);
    for (int i = 0; i < spec->buffer_count; i++) {
        word name = spec->buffers[i].name;
        if (a->buffers[i].role != HYC_STATE || find_symbol(a, name)->index != i)
            continue;
        const char *identifier = identifier_for(a->arena, a->buffers[i].name);
        claim_prefixed(n, "write_", identifier, "a state buffer's function", name.at);
        claim_prefixed(n, "read_", identifier, "a state buffer's function", name.at);
    }
    for (int i = 0; i < a->model->import_count; i++) {
        const model_import *import = a->model->imports[i];
        const span at = a->source->parts[i + 1].origin;
        if (find(&n->generated, import->alone->prefix) != NOT_FOUND)
            claim(n, import->alone->prefix, "an imported class", at);
    }
    for (int i = 0; i < a->whole->parts[0].spec->routine_count; i++) {
        word name = spec->routines[i].name;
        for (size_t k = 0; k < COUNT_OF(routine_ends) && find(&a->routine_names, name.text) == i;
             k++)
            claim_prefixed(n, name.text, routine_ends[k], "a routine's function or type", name.at);
    }
}

/* The tables of X.c have an enumerator for each buffer, size and routine. */
static void claim_enumerators(namer *n) {
    const analysis *a = n->a;
    for (int i = 0; i < a->symbol_count; i++) {
        word name = a->symbols[i]->name;
        const char *kind = a->symbols[i]->kind == SYMBOL_BUFFER ? "Buffer" : "Size";
        if (a->symbols[i]->part == 0)
            claim(n, arena_printf(a->arena, "%s_%s", kind, name.text), "an enumerator", name.at);
    }
    for (int i = 0; i < a->round_count; i++) {
        word name = a->rounds[i].symbol.name;
        if (a->rounds[i].symbol.part == 0)
            claim(n, arena_printf(a->arena, "Size_%s", name.text), "an enumerator", name.at);
    }
    for (int i = 0; i < a->spec->routine_count; i++) {
        word name = a->spec->routines[i].name;
        if (find(&a->routine_names, name.text) == i)
            claim(n, arena_printf(a->arena, "Routine_%s", name.text), "an enumerator", name.at);
    }
}

static bool is_generated(const namer *n, const char *name) {
    const char *prefix = n->a->model->prefix;
    size_t length = strlen(prefix);
    bool internal = strncmp(name, prefix, length) == 0 && strncmp(name + length, "_hyc_", 5) == 0;
    return internal || (find(&n->generated, name) != NOT_FOUND && strcmp(name, prefix) != 0);
}

static void refuse_name(namer *n, word name, const char *meaning) {
    if (meaning)
        report_error(n->a->sink, name.at, "'%s' is %s; choose another name", name.text, meaning);
}

/* For a name that generated code declares as it was typed. */
static void check_name(namer *n, word name, reservation bearable) {
    if (!name.text || part_at(n->a, name.at)->import) /* that has been checked by itself */
        return;
    const symbol *other = find_symbol(n->a, name);
    if (is_generated(n, name.text))
        refuse_name(n, name, "a name that hycuda generates");
    else if (other && other->kind == SYMBOL_CONSTANT)
        refuse_name(n, name, "a constant, which may be a macro");
    else
        refuse_name(n, name, outside_meaning(n, name.text, bearable));
}

/* A constant is a header's to declare, so it may well be a macro of the library. */
static void check_constant(namer *n, word name) {
    refuse_name(n, name,
                is_generated(n, name.text) ? "a name that hycuda generates"
                                           : outside_meaning(n, name.text, RESERVED_BY_COMPILER));
}

/* In C++ the namespace, the class and the parameters' type have the names as typed. */
static void check_cpp_names(namer *n) {
    const spec_syntax *spec = n->a->spec;
    const model *model = n->a->model;
    check_name(n, spec->namespace_name, UNRESERVED);
    check_name(n, spec->params_name, RESERVED_GLOBAL);
    if (spec->params_name.text && is_one_of(model->params_name, "handle std"))
        refuse_name(n, spec->params_name, "used by the C++ class");
    if (!outside_meaning(n, model->prefix, UNRESERVED)) /* else it has been refused */
        check_name(n, spec->class_name, RESERVED_GLOBAL);
    if (is_one_of(model->class_name, "Input Output Policy std") ||
        strcmp(model->class_name, model->params_name) == 0)
        refuse_name(n, spec->class_name.text ? spec->class_name : spec->params_name,
                    "the name of something else in the C++ interface");
    else if (is_one_of(model->stem, system_files))
        report_error(n->a->sink, spec->class_name.at,
                     "files named after '%s' would hide ones that the build needs; choose another "
                     "name",
                     model->stem);
}

const char *clash_with_function(arena *arena, const model *spec, const char *function) {
    const char *name = arena_printf(arena, "%s_%s", spec->prefix, function);
    const char *either = arena_printf(arena, "%s %s", name, function);
    if (is_one_of(name,
                  "aio_cancel gai_cancel io_cancel pthread_cancel io_submit cnd_wait sem_wait "
                  "epoll_wait pthread_cond_wait pthread_barrier_wait"))
        return "a function of the system's libraries";
    if (is_one_of(spec->params_name, either))
        return "the parameters' type";
    bool in_tables = is_one_of(spec->prefix, "Buffer Size Routine");
    for (int i = 0; i < spec->named_size_count; i++) {
        const model_named_size *size = &spec->named_sizes[i];
        if (size->origin == SIZE_CONSTANT ? is_one_of(size->name, either)
                                          : in_tables && is_one_of(size->name, function))
            return "a size or constant";
    }
    for (int i = 0; i < spec->parameter_count; i++) {
        const model_parameter *parameter = &spec->parameters[i];
        if (c_mentions(parameter->declaration, name) || c_mentions(parameter->initial.text, name))
            return "a parameter's declaration";
    }
    for (int i = 0; i < spec->algorithm.buffer_count; i++)
        if (c_mentions(spec->buffers[i].type_name, either) ||
            (in_tables && is_one_of(spec->algorithm.buffers[i].name, function)))
            return "a buffer's declaration";
    for (int i = 0; i < spec->algorithm.routine_count; i++)
        if (c_mentions(spec->routines[i].body.text, name) ||
            (in_tables && is_one_of(spec->algorithm.routines[i].name, function)))
            return "a routine";
    return nullptr;
}

static void warn_if_left_out(const analysis *a, const char *function) {
    model spec = *a->model; /* it is given its tables only after the last pass */
    spec.parameters = a->parameters;
    spec.parameter_count = a->parameter_count;
    spec.buffers = a->buffer_details;
    spec.algorithm.buffers = a->buffers;
    spec.algorithm.buffer_count = a->spec->buffer_count;
    spec.routines = a->routine_details;
    spec.algorithm.routines = a->routines;
    spec.algorithm.routine_count = a->spec->routine_count;
    const char *clash = clash_with_function(a->arena, &spec, function);
    if (!clash)
        return;
    word name = a->spec->class_name.text ? a->spec->class_name : a->spec->namespace_name;
    report_warning(a->sink, name.text ? name.at : a->spec->params_name.at,
                   "the function '%s_%s' is left out, because its name clashes with %s",
                   spec.prefix, function, clash);
}

void check_names(analysis *a) {
    namer n = {.a = a, .reserved = index_reserved_words(a->arena)};
    claim_generated_names(&n);
    claim_enumerators(&n);
    check_cpp_names(&n);
    for (int i = 0; i < a->symbol_count; i++) {
        if (a->symbols[i]->kind == SYMBOL_CONSTANT)
            check_constant(&n, a->symbols[i]->name);
        else
            check_name(&n, a->symbols[i]->name, RESERVED_GLOBAL);
    }
    for (int i = 0; i < a->round_count; i++)
        check_name(&n, a->rounds[i].symbol.name, RESERVED_GLOBAL);
    for (int i = 0; i < a->spec->routine_count; i++) {
        const routine_syntax *routine = &a->spec->routines[i];
        check_name(&n, routine->name, RESERVED_GLOBAL);
        for (int k = 0; k < routine->index_count; k++)
            check_name(&n, routine->indices[k].name, RESERVED_GLOBAL);
    }
    for (int k = 0; optional_functions[k] && !a->sink->errors; k++)
        warn_if_left_out(a, optional_functions[k]);
}
