/* The algorithm's names, its includes and its default policy. */
#include "generator/analysis/analysis.h"
#include "generator/paths.h"
#include "parser/cpp_spellings.h"

#include <ctype.h>
#include <string.h>

static const char default_class_name[] = "HyCudaAlgorithm";

const char *stem_of(arena *arena, const char *class_name) {
    char *stem = arena_printf(arena, "%s", class_name ? class_name : default_class_name);
    for (char *letter = stem; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    return stem;
}

void name_algorithm(analysis *a) {
    const spec_syntax *spec = a->spec;
    model *model = a->model;
    model->namespace_name = spec->namespace_name.text;
    model->class_name = spec->class_name.text ? spec->class_name.text : default_class_name;
    model->params_name = spec->params_name.text ? spec->params_name.text : "Params";
    model->prefix = model->namespace_name
                        ? arena_printf(a->arena, "%s_%s", model->namespace_name, model->class_name)
                        : model->class_name;
    model->stem = stem_of(a->arena, model->class_name);
    model->algorithm.name = model->class_name;
}

/* Whether the text means the same, and no more, in an #include line and in a makefile. */
static bool is_plain_path(const char *path) {
    for (const char *byte = path; *byte; byte++)
        if (iscntrl((unsigned char)*byte) || *byte == '\\' || *byte == '"')
            return false;
    return *path && !strstr(path, "??");
}

static bool is_header_of(const model *spec, const char *path) {
    size_t length = strlen(spec->stem);
    return strncmp(path, spec->stem, length) == 0 &&
           (strcmp(path + length, ".h") == 0 || strcmp(path + length, "_routines.h") == 0);
}

static bool is_generated_header(const analysis *a, const char *path) {
    for (int k = 0; k < a->model->import_count; k++)
        if (is_header_of(a->model->imports[k]->alone, path))
            return true;
    return is_header_of(a->model, path);
}

void lower_includes(analysis *a) {
    word_list files = a->spec->includes;
    model_include *includes = ARENA_NEW(a->arena, model_include, files.count);
    for (int i = 0; i < files.count; i++) {
        word file = files.items[i];
        const char *path = arena_copy(a->arena, file.text + 1, strlen(file.text) - 2);
        if (file.text[0] == '<')
            path = c_header_for(a->arena, path);
        const part *from = part_at(a, file.at);
        includes[i] =
            (model_include){path, file.text[0] == '"', from->import != nullptr,
                            path_join(a->arena, path_folder(a->arena, from->file->path), path),
                            source_position(a->source, file.at.start).line};
        if (!is_plain_path(path))
            report_error(a->sink, file.at,
                         "a header's name cannot be empty, or hold a backslash, a quote, a control "
                         "character or two question marks");
        else if (is_generated_header(a, path))
            report_error(a->sink, file.at,
                         "hycuda generates a header named '%s'; rename yours, or the class", path);
    }
    a->model->includes = includes;
    a->model->include_count = files.count;
}

static hyc_device lower_device(analysis *a, policy_syntax entry) {
    static const char *const names[] = {[HYC_CPU] = "cpu", [HYC_GPU] = "gpu", [HYC_AUTO] = "auto"};
    int device = find_keyword(entry.device.text, names, COUNT_OF(names));
    if (device != NOT_FOUND)
        return device;
    report_error(a->sink, entry.device.at, "unknown device '%s'; the devices are cpu, gpu and auto",
                 entry.device.text);
    return HYC_AUTO;
}

/* HYC_DEFAULT for a routine that is on both. */
static hyc_device only_device(const hyc_routine *routine) {
    return routine->flags & HYC_CPU_ONLY   ? HYC_CPU
           : routine->flags & HYC_GPU_ONLY ? HYC_GPU
                                           : HYC_DEFAULT;
}

static void place_routine(analysis *a, hyc_device *policy, hyc_device *of_imports,
                          policy_syntax entry) {
    hyc_device device = lower_device(a, entry);
    for (int k = 0; k < a->model->import_count; k++) {
        if (strcmp(a->model->imports[k]->label, entry.routine.text) != 0)
            continue;
        if (of_imports[k])
            report_error(a->sink, entry.routine.at, "the policy places '%s' twice",
                         entry.routine.text);
        of_imports[k] = device;
        return;
    }
    int routine = resolve_routine(a, entry.routine);
    if (routine == NOT_FOUND)
        return;
    hyc_device only = only_device(&a->routines[routine]);
    if (policy[routine]) {
        report_error(a->sink, entry.routine.at, "the policy places '%s' twice", entry.routine.text);
    } else if (only && device != only && device != HYC_AUTO) {
        const routine_syntax *syntax = &a->spec->routines[routine];
        report_error(a->sink, entry.device.at, "'%s' exists only on the %s", entry.routine.text,
                     only == HYC_CPU ? "CPU" : "GPU");
        report_note(a->sink, (only == HYC_CPU ? syntax->cpu : syntax->gpu).at, "it says so here");
    }
    policy[routine] = device;
}

/* For a routine with no entry: that of the nearest import around it, the bare device, or else what
 * the imported spec chose. */
static hyc_device inherited_device(const analysis *a, int routine, const hyc_device *of_imports,
                                   hyc_device bare) {
    hyc_device own = HYC_CPU;
    for (const model_import *in = a->routine_details[routine].import; in; in = in->importer) {
        if (of_imports[in->number - 1])
            return of_imports[in->number - 1];
        own = in->alone->algorithm.policy[routine - in->first_routine];
    }
    return bare ? bare : own;
}

void lower_policy(analysis *a) {
    const spec_syntax *spec = a->spec;
    hyc_device *policy = ARENA_NEW(a->arena, hyc_device, spec->routine_count);
    hyc_device *of_imports = ARENA_NEW(a->arena, hyc_device, a->model->import_count);
    hyc_device bare = HYC_DEFAULT;
    for (int i = 0; i < spec->policy_count; i++) {
        policy_syntax entry = spec->policy[i];
        if (entry.routine.text)
            place_routine(a, policy, of_imports, entry);
        else if (bare)
            report_error(a->sink, entry.device.at,
                         "a policy has one bare device; write exceptions as 'routine = device'");
        else
            bare = lower_device(a, entry);
    }
    for (int i = 0; i < spec->routine_count; i++) {
        if (only_device(&a->routines[i]))
            policy[i] = only_device(&a->routines[i]);
        else if (!policy[i])
            policy[i] = inherited_device(a, i, of_imports, bare);
    }
    a->model->algorithm.policy = policy;
}
