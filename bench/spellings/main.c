/* Times each workload's spellings, and reports their spread: the slowest over the fastest. It also
 * holds untuned `auto` against the better device. An argument keeps the workloads whose names
 * start with it; a second, `gpu`, keeps only that column. Only a wrong answer is a failure. */
#include "workloads.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef HYC_WITH_CUDA
#include <cuda_runtime_api.h>
#endif

#define TOLERANCE 1e-3
#define SPREAD_TARGET 1.5
#define AUTO_TARGET 1.25

enum { WARM_UP = 2, CALLS = 5, MOST_ROUTINES = 8, MOST_RESULTS = (1 << 20) + 1 };

typedef struct arrays {
    float *in, *out;
} arrays;

typedef struct timing {
    double third, median; /* seconds: of the third call, and of that and the next few */
} timing;

static arrays on_host, on_gpu;
static float *expected;
static bool any_wrong, only_gpu;

static void must(hyc_status status) {
    if (status != HYC_OK) {
        fprintf(stderr, "spellings: %s\n", hyc_last_error());
        exit(1);
    }
}

static void copy_floats([[maybe_unused]] float *to, [[maybe_unused]] const float *from,
                        [[maybe_unused]] size_t count) {
#ifdef HYC_WITH_CUDA
    cudaMemcpy(to, from, count * sizeof *to, cudaMemcpyDefault);
#endif
}

static void make_arrays() {
    on_host.in = malloc((MOST_FLOATS + 2 * MOST_RESULTS) * sizeof(float));
    if (!on_host.in)
        exit(1);
    on_host.out = on_host.in + MOST_FLOATS;
    expected = on_host.out + MOST_RESULTS;
    for (size_t i = 0; i < MOST_FLOATS; i++)
        on_host.in[i] = (float)(lrand48() >> 11) / (1 << 20);
#ifdef HYC_WITH_CUDA
    if (cudaMalloc((void **)&on_gpu.in, (MOST_FLOATS + MOST_RESULTS) * sizeof(float)))
        return;
    on_gpu.out = on_gpu.in + MOST_FLOATS;
    copy_floats(on_gpu.in, on_host.in, MOST_FLOATS);
#endif
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void make_calls(const workload *w, const spelling *s, const char *policy, arrays at,
                       double *seconds, int calls) {
    hyc_device devices[MOST_ROUTINES] = {};
    hyc_instance *instance;
    must(hyc_parse_policy(w->algorithm, devices, policy));
    must(hyc_create(&instance, w->algorithm, &s->params, devices, nullptr));
    for (int k = 0; k < calls; k++) {
        must(hyc_process(instance, &(hyc_array){at.in, {s->in[0], s->in[1]}},
                         &(hyc_array){at.out, {s->out[0], s->out[1]}}));
        seconds[k] = hyc_get_stats(instance).seconds;
    }
    hyc_destroy(instance);
}

static void check(const spelling *s, const char *policy, arrays at) {
    const size_t count = s->out[0] * (s->out[1] ? s->out[1] : 1);
    if (at.out != on_host.out)
        copy_floats(on_host.out, at.out, count);
    for (size_t k = 0; k < count; k++) {
        if (!(fabsf(on_host.out[k] - expected[k]) <= TOLERANCE * fabsf(expected[k]))) {
            printf("WRONG: %s under %s has %g at %zu, for %g\n", s->name, policy, on_host.out[k], k,
                   expected[k]);
            any_wrong = true;
            return;
        }
    }
}

static timing time_calls(const workload *w, const spelling *s, const char *policy, arrays at) {
    double seconds[WARM_UP + CALLS];
    make_calls(w, s, policy, at, seconds, WARM_UP + CALLS);
    check(s, policy, at);
    const double third = seconds[WARM_UP];
    qsort(seconds + WARM_UP, CALLS, sizeof *seconds, ascending);
    return (timing){third, seconds[WARM_UP + CALLS / 2]};
}

/* The answer is that of the workload's first spelling, on the CPU and with these sizes. */
static void find_answer(const workload *w, const spelling *s) {
    spelling first = *s;
    first.params.spelling = w->spellings->params.spelling;
    make_calls(w, &first, "cpu", (arrays){on_host.in, expected}, &(double){}, 1);
}

static void print_ratio(double ratio, double target) {
    printf(" %9.2f%c", ratio, ratio > target ? '!' : ' ');
}

/* Gives the times on the CPU, and on the GPU with the data there. */
static void measure_spelling(const workload *w, const spelling *s, double seconds[2]) {
    find_answer(w, s);
    seconds[0] = only_gpu ? NAN : time_calls(w, s, "cpu", on_host).median;
    printf("%-16s %-18s %9.1f ", w->name, s->name, 1e6 * seconds[0]);
    if (on_gpu.in) {
        seconds[1] = time_calls(w, s, "gpu", on_gpu).median;
        printf(" %9.1f ", 1e6 * seconds[1]);
    }
    if (on_gpu.in && !only_gpu) {
        const double crossing = time_calls(w, s, "gpu", on_host).median;
        const timing automatic = time_calls(w, s, "auto", on_host);
        printf(" %9.1f ", 1e6 * crossing);
        print_ratio(automatic.third / fmin(seconds[0], crossing), AUTO_TARGET);
        print_ratio(automatic.median / fmin(seconds[0], crossing), AUTO_TARGET);
    }
    putchar('\n');
}

static void measure_workload(const workload *w) {
    const int devices = on_gpu.in ? 2 : 1;
    double least[2] = {INFINITY, INFINITY}, most[2] = {};
    for (const spelling *s = w->spellings; s->name; s++) {
        double seconds[2] = {};
        measure_spelling(w, s, seconds);
        for (int k = 0; k < devices; k++) {
            least[k] = fmin(least[k], seconds[k]);
            most[k] = fmax(most[k], seconds[k]);
        }
    }
    printf("%-16s %-18s", w->name, "SPREAD");
    for (int k = 0; k < devices; k++)
        print_ratio(most[k] / least[k], SPREAD_TARGET);
    puts("\n");
    fflush(stdout);
}

int main(int argc, char **argv) {
    const char *wanted = argc > 1 ? argv[1] : "";
    only_gpu = argc > 2 && strcmp(argv[2], "gpu") == 0;
    make_arrays();
    puts("Microseconds; auto is from malloc memory, over the better of the two columns that are.\n"
         "A ! marks a ratio that misses its target.\n");
    printf("%-35s %9s  %9s  %9s  %9s  %9s\n", "", "CPU", "on GPU", "via GPU", "auto: 3rd", "later");
    for (const workload *w = workloads; w->name; w++)
        if (strncmp(w->name, wanted, strlen(wanted)) == 0)
            measure_workload(w);
    free(on_host.in);
    return any_wrong;
}
