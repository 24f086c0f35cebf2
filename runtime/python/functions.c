/* What Python calls through ctypes: the runtime's functions behind plain arguments. */
#include "api/instance.h"
#include "python/cpython.h"
#include "python/sources.h"
#include "python/words.h"

#include <hycuda/python/module.h>

/* The linker would leave out what only Python names. */
PyObject *hyc_python_bind(const char *name, PyObject *bound);
PyObject *(*const hyc_python_binder)(const char *, PyObject *) = hyc_python_bind;

const char *hyc_python_source(int k) {
    return k % 2 ? hyc_python_files[k / 2].text : hyc_python_files[k / 2].path;
}

uint64_t hyc_python_fingerprint(const hyc_python_module *module) {
    return module->algorithm->fingerprint;
}

const void *hyc_python_default_params(const hyc_python_module *module) {
    return module->algorithm->default_params;
}

size_t hyc_python_element_bytes(const hyc_python_module *module, const char *name) {
    const hyc_buffer *buffer = module->algorithm->buffers;
    while (strcmp(buffer->name, name) != 0)
        buffer++;
    return buffer->type.bytes;
}

static hyc_status parse_policy(const hyc_algorithm *algorithm, hyc_device *policy,
                               const char *text) {
    memset(policy, 0, algorithm->routine_count * sizeof *policy);
    return text ? hyc_parse_policy(algorithm, policy, text) : HYC_OK;
}

/* Python has -1 for the default GPU, and 0 for the first. */
hyc_status hyc_python_create(const hyc_python_module *module, hyc_instance **self,
                             const void *params, const char *text, int gpu, int threads,
                             size_t gpu_memory, void *user, bool timing, int depth) {
    hyc_options options = {.gpu = gpu < 0    ? 0
                                  : gpu == 0 ? HYC_FIRST_GPU
                                             : gpu,
                           .threads = threads,
                           .gpu_memory = gpu_memory,
                           .user = user,
                           .timing = timing,
                           .depth = depth};
    hyc_device policy[module->algorithm->routine_count + 1];
    HYC_RETURN_IF_ERROR(parse_policy(module->algorithm, policy, text));
    return hyc_create(self, module->algorithm, params, policy, &options);
}

hyc_status hyc_python_set_policy(hyc_instance *self, const char *text) {
    HYC_RETURN_IF_ERROR(hyc_settle(self));
    hyc_device policy[self->env.algorithm->routine_count + 1];
    HYC_RETURN_IF_ERROR(parse_policy(self->env.algorithm, policy, text));
    return hyc_set_policy(self, policy);
}

hyc_status hyc_python_infer_sizes(hyc_instance *self, const hyc_words *words, int64_t *sizes) {
    return words ? hyc_infer_sizes(self, HYC_IN_AND_OUT(words), sizes)
                 : hyc_infer_sizes(self, nullptr, nullptr, sizes);
}

/* Leaves `shape` alone if nothing has written the state. */
hyc_status hyc_python_state_shape(hyc_instance *self, int buffer, int64_t *shape) {
    HYC_RETURN_IF_ERROR(hyc_settle(self));
    if (self->subject.ex->state_at[buffer].written)
        memcpy(shape, self->shapes[buffer],
               self->env.algorithm->buffers[buffer].rank * sizeof *shape);
    return hyc_check_state(self, buffer);
}

hyc_status hyc_python_submit(hyc_instance *self, const hyc_words *words, hyc_ticket *ticket) {
    hyc_show_views(self, words);
    hyc_status status = hyc_submit(self, HYC_IN_AND_OUT(words), ticket);
    return hyc_hide_views(self, words, status);
}

hyc_status hyc_python_verify(hyc_instance *self, const hyc_words *words, double tolerance,
                             hyc_compare *compare) {
    hyc_show_views(self, words);
    hyc_status status =
        hyc_verify(self, HYC_IN_AND_OUT(words),
                   &(hyc_verify_options){.tolerance = tolerance, .compare = compare});
    return hyc_hide_views(self, words, status);
}

hyc_status hyc_python_tune(hyc_instance *self, const hyc_words *words, double seconds,
                           const char *file, FILE *table) {
    hyc_show_views(self, words);
    hyc_status status =
        hyc_tune(self, HYC_IN_AND_OUT(words),
                 &(hyc_tune_options){.seconds = seconds, .file = file, .table = table});
    return hyc_hide_views(self, words, status);
}

double hyc_python_stats(const hyc_instance *self, uint64_t counts[static 6]) {
    hyc_stats stats = hyc_get_stats(self);
    counts[0] = stats.bytes_to_gpu;
    counts[1] = stats.bytes_to_cpu;
    counts[2] = stats.allocations;
    counts[3] = stats.host_memory;
    counts[4] = stats.pinned_memory;
    counts[5] = stats.gpu_memory;
    return stats.seconds;
}

static void print_run(FILE *file, const hyc_instance *self, const hyc_step *step) {
    static const char *const places[] = {[HYC_CPU] = "CPU", [HYC_GPU] = "GPU", [HYC_AUTO] = "auto"};
    const hyc_routine *routine = hyc_routine_of(self->env.algorithm, step);
    fprintf(file, "%s\t%s", places[self->subject.policy[step->target]], routine->name);
    for (int k = 0; k < routine->access_count; k++) {
        const hyc_access *access = &routine->accesses[k];
        fprintf(file, "\t%s%s %s", hyc_needs_contents(access) ? "r" : "",
                hyc_writes(access->mode) ? "w" : "",
                self->env.algorithm->buffers[access->buffer].name);
    }
}

static void print_step(FILE *file, const hyc_instance *self, const hyc_step *step) {
    const hyc_algorithm *a = self->env.algorithm;
    if (step->kind == HYC_RUN) {
        print_run(file, self, step);
    } else if (step->kind == HYC_SWAP) {
        fprintf(file, "step\t%%swap\trw %s\trw %s", a->buffers[step->target].name,
                a->buffers[step->other].name);
    } else if (step->kind == HYC_REPEAT) {
        fprintf(file, "open\t%%repeat (%s)", a->sizes[step->target].text);
    } else if (step->kind == HYC_ELSE || step->kind == HYC_END) {
        fputs(step->kind == HYC_ELSE ? "close\t\nopen\t%else" : "close\t", file);
    } else {
        const char *tested =
            step->on_size ? a->sizes[step->target].text : a->buffers[step->target].name;
        fprintf(file, "%s (%s%s%s)", step->kind == HYC_IF ? "open\t%if" : "step\t%break",
                !step->negate   ? ""
                : step->on_size ? "!("
                                : "!",
                tested, step->negate && step->on_size ? ")" : "");
        if (!step->on_size)
            fprintf(file, "\tr %s", tested);
    }
    fputc('\n', file);
}

/* For hycuda/support/display.py: a line for each step, with its kind or side, its text, and its
 * accesses such as "rw x", between tabs. */
hyc_status hyc_python_print_order(hyc_instance *self, FILE *file) {
    HYC_RETURN_IF_ERROR(hyc_settle(self));
    for (int s = 0; s < self->env.algorithm->step_count; s++)
        print_step(file, self, &self->env.algorithm->steps[s]);
    return HYC_OK;
}
