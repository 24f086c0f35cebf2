#include "generator/analysis/analysis.h"
#include "parser/cpp_spellings.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    analysis_pass *run;
    bool needs_valid_spec; /* after an error it would only add false ones, or is of no use */
} passes[] = {
    {name_algorithm, false},   {lower_includes, false},    {lower_parameters, false},
    {declare_names, false},    {lower_named_sizes, false}, {lower_buffers, false},
    {declare_rounds, false},   {bind_arguments, false},    {lower_routines, false},
    {check_attributes, false}, {lower_order, false},       {lower_policy, false},
    {list_named_sizes, false}, {check_names, false},       {check_bodies, false},
    {form_variants, true},     {check_flow, true},         {warn_of_unused, true},
    {form_chains, true},       {number_loop_cases, true},  {take_fingerprint, true},
};

static void publish_tables(const analysis *a) {
    model *model = a->model;
    model->parameters = a->parameters;
    model->parameter_count = a->parameter_count;
    model->sizes = a->size_details;
    model->buffers = a->buffer_details;
    model->routines = a->routine_details;

    hyc_algorithm *algorithm = &model->algorithm;
    algorithm->is_static = a->spec->is_static;
    algorithm->sizes = a->sizes;
    algorithm->size_count = a->size_count;
    algorithm->buffers = a->buffers;
    algorithm->buffer_count = a->spec->buffer_count;
    algorithm->routines = a->routines;
    algorithm->routine_count = a->spec->routine_count;
    algorithm->steps = a->steps;
    algorithm->step_count = a->step_count;
}

static const model *analyse(diagnostics *sink, const spec_syntax *spec) {
    analysis a = {.arena = sink->arena, .sink = sink, .source = sink->source, .spec = spec};
    a.model = ARENA_NEW(a.arena, model, 1);
    a.model->path = a.source->path;
    for (size_t i = 0; i < COUNT_OF(passes) && !diagnostics_full(sink); i++)
        if (!passes[i].needs_valid_spec || !sink->errors)
            passes[i].run(&a);
    publish_tables(&a);
    if (sink->errors)
        return nullptr;
    mark_costly_bodies(&a);
    form_sweeps(&a);
    return a.model;
}

/* Messages about the name point at the directive that it overrides, or else at the spec's start. */
static const spec_syntax *with_class_name(arena *arena, const spec_syntax *spec, const char *name) {
    spec_syntax *renamed = hyc_duplicate(arena, spec, sizeof *spec);
    renamed->class_name.text = name ? name : spec->class_name.text;
    return renamed;
}

static const model *load_text(arena *arena, const char *path, const char *text, size_t length,
                              const char *class_name, FILE *messages) {
    source source;
    const char *problem = source_init(&source, arena, path, text, length);
    if (problem) {
        fprintf(messages, "%s: error: %s\n", path, problem);
        return nullptr;
    }
    diagnostics sink = {.arena = arena, .source = &source};
    const spec_syntax *spec = parse_with_cpp_spellings(&sink, &source);
    const model *model = spec ? analyse(&sink, with_class_name(arena, spec, class_name)) : nullptr;
    diagnostics_print(&sink, messages);
    return model;
}

const model *model_from_text(arena *arena, const char *path, const char *text, size_t length,
                             FILE *messages) {
    return load_text(arena, path, text, length, nullptr, messages);
}

const model *model_load(arena *arena, const char *path, const char *class_name, FILE *messages) {
    /* One byte more shows that the file is too long. Pages that are not read into cost nothing. */
    char *bytes = malloc(MAX_SPEC_BYTES + 1);
    FILE *file = bytes ? fopen(path, "rb") : nullptr;
    size_t length = file ? fread(bytes, 1, MAX_SPEC_BYTES + 1, file) : 0;
    const model *model = nullptr;
    if (file && !ferror(file))
        model = load_text(arena, path, bytes, length, class_name, messages);
    else
        fprintf(messages, "%s: error: cannot read the spec: %s\n", path, strerror(errno));
    if (file)
        fclose(file);
    free(bytes);
    return model;
}
