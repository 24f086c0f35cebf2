#include "generator/analysis/analysis.h"

static const struct {
    analysis_pass *run;
    bool needs_valid_spec; /* after an error it would only add false ones, or is of no use */
} passes[] = {
    {name_algorithm, false},   {lower_includes, false},       {lower_parameters, false},
    {declare_names, false},    {lower_named_sizes, false},    {lower_buffers, false},
    {lower_lists, false},      {lower_imported_sizes, false}, {check_imports, false},
    {declare_rounds, false},   {bind_arguments, false},       {lower_routines, false},
    {check_attributes, false}, {lower_order, false},          {lower_policy, false},
    {list_named_sizes, false}, {check_names, false},          {read_helpers, false},
    {check_bodies, false},     {form_variants, true},         {check_flow, true},
    {warn_of_unused, true},    {form_chains, true},           {number_loop_cases, true},
    {take_fingerprint, true},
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

const model *analyse(diagnostics *sink, const composition *whole, bool stays_after_edits) {
    analysis a = {sink->arena,  sink,           sink->source,
                  &whole->spec, .whole = whole, .stays_after_edits = stays_after_edits};
    a.model = ARENA_NEW(a.arena, model, 1);
    a.model->path = a.source->parts[0].path;
    a.model->source = a.source;
    a.model->imports = (const model_import *const *)whole->imports;
    a.model->import_count = whole->import_count;
    for (size_t i = 0; i < COUNT_OF(passes) && !diagnostics_full(sink); i++)
        if (!passes[i].needs_valid_spec || !sink->errors)
            passes[i].run(&a);
    publish_tables(&a);
    if (sink->errors)
        return nullptr;
    mark_costly_bodies(&a);
    form_trains(&a);
    form_sweeps(&a);
    return a.model;
}
