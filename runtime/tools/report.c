#include "tools/report.h"

#include <inttypes.h>
#include <stdlib.h>

static void print_figures(FILE *file, const char *where, const hyc_total *total) {
    fprintf(file, "  %-7s %8" PRIu64, where, total->count);
    if (total->bytes > 0)
        fprintf(file, " %14" PRIu64, total->bytes);
    else
        fprintf(file, " %14s", "");
    if (total->seconds > 0)
        fprintf(file, " %12.1f  ", total->seconds * 1e6);
    else
        fprintf(file, " %12s  ", "-");
}

void hyc_print_steps(FILE *file, const hyc_algorithm *algorithm, int first, int last, bool swept) {
    const hyc_step *steps = algorithm->steps;
    if (steps[first].kind == HYC_REPEAT && !swept) {
        fprintf(file, "%%repeat (%s), on the GPU alone",
                algorithm->sizes[steps[first].target].text);
        return;
    }
    for (int s = first, count = 0; s <= last; s++)
        if (steps[s].kind == HYC_RUN)
            fprintf(file, "%s%s", count++ ? " + " : "", hyc_routine_at(algorithm, s)->name);
    if (swept)
        fputs(", as a sweep", file);
}

static void print_work(FILE *file, const hyc_algorithm *algorithm, int step, const hyc_total *total,
                       bool swept) {
    if (total->count == 0)
        return;
    print_figures(file, hyc_side_name(total->side), total);
    hyc_print_steps(file, algorithm, step, total->last_step, swept);
    fputc('\n', file);
}

void hyc_print_report(FILE *file, const hyc_executor *ex) {
    const hyc_algorithm *algorithm = ex->stated;
    const hyc_timeline *t = &ex->timeline;
    if (!t->call) {
        fprintf(file, "%s: no completed call has been timed\n", algorithm->name);
        return;
    }
    fprintf(file, "%s: call %" PRIu64 " of %" PRIu64 " took %.1f us\n", algorithm->name, t->call,
            ex->calls, t->seconds * 1e6);
    fprintf(file, "  %-7s %8s %14s %12s  %s\n", "where", "times", "bytes", "us", "what");
    for (int s = 0, k = 0; s < algorithm->step_count; s++) {
        if (k < algorithm->sweep_count && algorithm->sweeps[k].first == s)
            print_work(file, algorithm, s, &t->sweeps[k++], true);
        print_work(file, algorithm, s, &t->steps[s], false);
    }
    for (int to = HYC_GPU_SIDE; to >= HYC_CPU_SIDE; to--) {
        for (int b = 0; b < algorithm->buffer_count; b++) {
            const hyc_total *total = &t->transfers[b][to];
            if (total->count == 0)
                continue;
            print_figures(file, to == HYC_GPU_SIDE ? "to GPU" : "to CPU", total);
            fprintf(file, "%s%s\n", algorithm->buffers[b].name,
                    total->seconds > 0 || total->bytes == 0 ? "" : ", within its routine's time");
        }
    }
    if (t->overhead.count > 0) {
        print_figures(file, "", &t->overhead);
        fputs("fills, partials and copies within a device\n", file);
    }
}

bool hyc_is_switched_on(const char *variable) {
    const char *value = getenv(variable);
    return value && *value && strcmp(value, "0") != 0;
}

hyc_reporter hyc_reporter_for(hyc_executor *ex) {
    bool prints = hyc_is_switched_on("HYCUDA_REPORT"), traces = hyc_is_switched_on("HYCUDA_TRACE");
    return (hyc_reporter){.ex = ex,
                          .always = prints || traces || ex->env->options.timing,
                          .prints = prints,
                          .traces = traces};
}

hyc_status hyc_sample_call(hyc_reporter *r, bool *timed) {
    enum { SAMPLE_RATIO = 16 };
    bool due = r->sample++ == r->next_sample;
    if (due)
        r->next_sample = r->next_sample ? r->next_sample * SAMPLE_RATIO : 1;
    *timed = due || r->always;
    r->calls = r->ex->calls;
    return r->traces && !r->in_trace ? hyc_join_trace(r) : HYC_OK;
}

hyc_status hyc_report_call(hyc_reporter *r, hyc_status status) {
    if (r->ex->calls == r->calls) /* it never began */
        return status;
    if (status == HYC_OK && r->prints)
        hyc_print_report(stderr, r->ex);
    hyc_status traced = r->in_trace ? hyc_trace_call(r) : HYC_OK;
    return traced == HYC_OK ? status : traced;
}
