/* The rows, and their targets. */
#include "groups.h"
#include "arithmetic.h"
#include "contenders.h"
#include "measure.h"
#include "report.h"

#include <math.h>

#define POWER(k) ((size_t)1 << (k))
#define EACH(item, list) for (size_t item = 0; (item) < sizeof(list) / sizeof *(list); (item)++)

#ifdef WITH_CUDASTF
#define CUDASTF {&cudastf, .part = PEER}
#else
#define CUDASTF {.part = PEER}
#endif

// clang-format off
#define OURS(form, ...) {&(form), .part = HYCUDA, __VA_ARGS__}
#define ON_CPU(peer) {&(peer), .part = PEER}
#define ON_CUDA(peer) {WITH_CUDA(peer), .part = PEER}
#define LINK {WITH_CUDA(bare_link), .part = YARDSTICK}
#define MALLOC_PEERS ON_CUDA(textbook), ON_CUDA(pinned_by_hand), CUDASTF
#if HAS_WHILE_NODES
#define LOOP_PEERS ON_CUDA(textbook), ON_CUDA(while_node)
#else
#define LOOP_PEERS ON_CUDA(textbook)
#endif
#define JOB(load, n, kind) {&(load), n, .memory = (kind)}
#define VECTORS(k, kind) JOB(vectors_work, POWER(k), kind)
#define STREAM(k, kind) JOB(stream_work, POWER(k), kind)
#define AT(times) .target = (times)

/* No row may be more than 5% behind textbook CUDA. */
#define LEVEL AT(0.95), .against = "textbook"

/* Within 10% of another's time. */
#define NEAR AT(1 / 1.1)

static const workload upload = {"upload", 1, .in_bytes = 1};
static const workload download = {"download", 0, .out_bytes = 1};
static const workload both_ways = {"both-ways", 1, .in_bytes = 1, .out_bytes = 1};
static const workload host_copy = {"memcpy", 1, .in_bytes = 1, .out_bytes = 1};
static const workload launch = {"launch-and-wait", .inputs = 0};

static const row limits[] = {
    {JOB(upload, POWER(28), PINNED), .bytes_moved = POWER(28), .entries = {LINK}},
    {JOB(download, POWER(28), PINNED), .bytes_moved = POWER(28), .entries = {LINK}},
    {JOB(both_ways, POWER(28), PINNED), .bytes_moved = POWER(29), .entries = {LINK}},
    {JOB(host_copy, POWER(28), MALLOC), "cpu", .bytes_moved = POWER(28),
        .entries = {ON_CPU(memcpy_one_thread), ON_CPU(memcpy_all_threads)}},
    {JOB(launch, 1, ON_GPU), .entries = {ON_CUDA(empty_launch)}},
};

static const row targets[] = {
    {VECTORS(10, MALLOC), .entries = {
        OURS(vectors_for_form, AT(2)), OURS(vectors_stubs_form, AT(1)), MALLOC_PEERS}},
    {VECTORS(20, MALLOC), .entries = {
        OURS(vectors_for_form, AT(2.5)), OURS(vectors_stubs_form, AT(2)), MALLOC_PEERS}},
    {VECTORS(27, MALLOC), .entries = {
        OURS(vectors_for_form, AT(3)), OURS(vectors_stubs_form, AT(2.5)), MALLOC_PEERS}},
    {STREAM(10, MALLOC), .entries = {
        OURS(stream_for_form, AT(2)), OURS(stream_over_form, AT(1)),
        OURS(stream_stubs_form, AT(1)), MALLOC_PEERS}},
    {STREAM(20, MALLOC), .entries = {
        OURS(stream_for_form, AT(3.5)), OURS(stream_over_form, AT(2)),
        OURS(stream_stubs_form, AT(2)), MALLOC_PEERS}},
    {STREAM(27, MALLOC), .entries = {
        OURS(stream_for_form, AT(4.5)), OURS(stream_over_form, AT(4)),
        OURS(stream_stubs_form, AT(2.5)), MALLOC_PEERS}},
    {VECTORS(27, PINNED), .entries = {
        OURS(vectors_for_form, AT(0.95), "link"), OURS(vectors_stubs_form, AT(1)),
        ON_CUDA(textbook), CUDASTF, LINK}},
    {STREAM(27, PINNED), .entries = {
        OURS(stream_for_form, AT(0.95), "link"), OURS(stream_over_form, AT(0.9), "link"),
        OURS(stream_stubs_form, AT(1)), ON_CUDA(textbook), CUDASTF, LINK}},
    {VECTORS(27, ON_GPU), .entries = {
        OURS(vectors_for_form, AT(5)), OURS(vectors_stubs_form, AT(1)), ON_CUDA(textbook)}},
    {JOB(loop_work, 4096, PINNED), .entries = {
        OURS(loop_for_form, AT(2.5)), OURS(loop_replay_form, AT(1.4)),
        OURS(loop_stubs_form, AT(1), "textbook"), LOOP_PEERS}},
    {JOB(until_work, 4096, PINNED), .entries = {
        OURS(until_for_form, AT(2.5)), OURS(until_replay_form, AT(1)),
        OURS(until_stubs_form, AT(1), "textbook"), LOOP_PEERS}},

    /* At 2^10 the loop is shorter than the cost allowed for a call, so that is the target. */
    {VECTORS(10, MALLOC), "cpu", "cpu", .batch = 100, .most_overhead = 0.3e-6,
        .entries = {OURS(vectors_for_form, AT(0)), ON_CPU(vectors_openmp)}},
    {VECTORS(20, MALLOC), "cpu", "cpu",
        .entries = {OURS(vectors_for_form, NEAR), ON_CPU(vectors_openmp)}},
    {VECTORS(27, MALLOC), "cpu", "cpu",
        .entries = {OURS(vectors_for_form, NEAR), ON_CPU(vectors_openmp)}},
    {STREAM(10, MALLOC), "cpu", "cpu", .batch = 100, .most_overhead = 0.3e-6,
        .entries = {OURS(stream_for_form, AT(0)), ON_CPU(stream_openmp)}},
    {STREAM(20, MALLOC), "cpu", "cpu",
        .entries = {OURS(stream_for_form, NEAR), ON_CPU(stream_openmp)}},
    {STREAM(27, MALLOC), "cpu", "cpu",
        .entries = {OURS(stream_for_form, NEAR), ON_CPU(stream_openmp)}},
    {STREAM(6, MALLOC), "cpu", "cpu/overhead", .batch = 100, .most_overhead = 0.3e-6,
        .entries = {OURS(stream_stubs_form, AT(0)), ON_CPU(stream_direct)}},
    {{&stream_work, POWER(6), MALLOC, .in_large_block = true}, "cpu", "cpu/in-large-block",
        .batch = 100, .most_overhead = 0.3e-6,
        .entries = {OURS(stream_stubs_form, AT(0)), ON_CPU(stream_direct)}},
};

#define CAPPED(form) OURS(form, AT(0.9), .name = "256 MiB cap", .options.gpu_memory = POWER(28)), \
    {&(form), .part = PEER, .name = "no cap"}

static const row features[] = {
    {JOB(overlap_work, 2, MALLOC), .entries = {
        OURS(overlap_form, NEAR, .policy = "first=cpu,second=gpu", .name = "CPU, then GPU"),
        OURS(overlap_form, NEAR, .policy = "first=gpu,second=cpu", .name = "GPU, then CPU"),
        ON_CPU(one_pause)}},
    {JOB(cg_work, CG_SIDE * CG_SIDE, MALLOC), .entries = {
        OURS(cg_form, AT(2)), OURS(cg_replay_form, AT(2)), ON_CUDA(cg_textbook)}},
    {STREAM(31, MALLOC), .note = "capped", .entries = {CAPPED(stream_for_form)}},
};

/* A job, and a form that can do it. */
typedef struct pairing {
    job work;
    const contender *form;
} pairing;

#define SMALL_AND_LARGE(name, k, l) \
    {JOB(name##_work, POWER(k), MALLOC), &name##_form}, {JOB(name##_work, POWER(l), MALLOC), &name##_form}

static const pairing for_auto[] = {
    {VECTORS(10, MALLOC), &vectors_for_form}, {VECTORS(10, MALLOC), &vectors_stubs_form},
    {VECTORS(20, MALLOC), &vectors_for_form}, {VECTORS(20, MALLOC), &vectors_stubs_form},
    {VECTORS(27, MALLOC), &vectors_for_form}, {VECTORS(27, MALLOC), &vectors_stubs_form},
    {STREAM(10, MALLOC), &stream_for_form},   {STREAM(10, MALLOC), &stream_stubs_form},
    {STREAM(20, MALLOC), &stream_for_form},   {STREAM(20, MALLOC), &stream_stubs_form},
    {STREAM(27, MALLOC), &stream_for_form},   {STREAM(27, MALLOC), &stream_stubs_form},
    {VECTORS(27, PINNED), &vectors_for_form}, {STREAM(27, PINNED), &stream_for_form},
    {VECTORS(27, ON_GPU), &vectors_for_form},
    {JOB(loop_work, 4096, PINNED), &loop_for_form},   {JOB(loop_work, 4096, PINNED), &loop_replay_form},
    {JOB(until_work, 4096, PINNED), &until_for_form}, {JOB(until_work, 4096, PINNED), &until_replay_form},
    {JOB(cg_work, CG_SIDE * CG_SIDE, MALLOC), &cg_form},
    SMALL_AND_LARGE(heat, 14, 22),   SMALL_AND_LARGE(kmeans, 14, 20), SMALL_AND_LARGE(edges, 14, 22),
    SMALL_AND_LARGE(matmul, 14, 20), SMALL_AND_LARGE(coincident, 14, 20),
};

/* These keep plans, graphs and a loop kernel for each shape. */
static const pairing for_few_sizes[] = {
    {STREAM(10, MALLOC), &stream_for_form},           {STREAM(20, MALLOC), &stream_stubs_form},
    {JOB(loop_work, 4096, PINNED), &loop_replay_form}, {JOB(until_work, 4096, PINNED), &until_for_form},
    {JOB(until_work, 65536, PINNED), &until_for_form},
};

/* Each of these runs at several sizes. */
static const pairing shapes[] = {
    {{.workload = &bytes_work}, &bytes_form},      {{.workload = &doubles_work}, &doubles_form},
    {{.workload = &structs_work}, &structs_form},  {{.workload = &single_work}, &single_form},
    {{.workload = &forty_work}, &forty_form},      {{.workload = &short_rows_work}, &rows_form},
    {{.workload = &long_rows_work}, &rows_form},
};

#define EXAMPLE(name, k, ...) {JOB(name##_work, POWER(k), MALLOC), .entries = {__VA_ARGS__}}
#define HEAT OURS(heat_form, LEVEL), OURS(heat_stubs_form, LEVEL), ON_CUDA(textbook)
#define KMEANS OURS(kmeans_form, LEVEL), OURS(kmeans_stubs_form, LEVEL), ON_CUDA(textbook)
#define EDGES OURS(edges_form, LEVEL), OURS(edges_stubs_form, LEVEL), ON_CUDA(edges_textbook)
#define MATMUL OURS(matmul_form, LEVEL), OURS(matmul_stubs_form, LEVEL), ON_CUDA(matmul_textbook)
#define COINCIDENT OURS(coincident_form, LEVEL), ON_CUDA(coincident_textbook)

static const row examples[] = {
    EXAMPLE(heat, 14, HEAT),           EXAMPLE(heat, 22, HEAT),
    EXAMPLE(kmeans, 14, KMEANS),       EXAMPLE(kmeans, 22, KMEANS),
    EXAMPLE(edges, 14, EDGES),         EXAMPLE(edges, 24, EDGES),
    EXAMPLE(matmul, 14, MATMUL),       EXAMPLE(matmul, 20, MATMUL),
    EXAMPLE(coincident, 14, COINCIDENT), EXAMPLE(coincident, 22, COINCIDENT),
};
// clang-format on

/* vectors or stream, with bodies and with stubs, beside textbook CUDA. */
static row beside_textbook(job work, const char *note) {
    bool sums = work.workload == &vectors_work;
    return (row){work, .note = note,
                 .entries = {{sums ? &vectors_for_form : &stream_for_form, LEVEL},
                             {sums ? &vectors_stubs_form : &stream_stubs_form, LEVEL},
                             ON_CUDA(textbook)}};
}

static const workload *const straight[] = {&vectors_work, &stream_work};

void measure_limits() {
    EACH(k, limits) {
        measure(limits[k]);
    }
}

void measure_targets() {
    EACH(k, targets) {
        measure(targets[k]);
    }
}

void measure_examples() {
    EACH(k, examples) {
        measure(examples[k]);
    }
}

static long double exact_total(const job *work) {
    const float *a = work->in[0], *b = work->in[1];
    long double total = 0;
#pragma omp parallel for reduction(+ : total)
    for (size_t i = 0; i < work->n; i++)
        total += ((long double)a[i] + b[i]) * enlarged(1) * reduced(1);
    return total;
}

/* The error of a float sum, under each of the 16 policies. */
static void measure_accuracy() {
    job work = VECTORS(27, MALLOC);
    if (!begin_row(work.n, !simulated(), "vectors/2^27/malloc/accuracy"))
        return;
    give_arrays(&work);
    long double exact = exact_total(&work);
    for (int bits = 0; bits < 16; bits++) {
        char name[5] = "", policy[64];
        for (int k = 0; k < 4; k++)
            name[k] = bits >> k & 1 ? 'g' : 'c';
        snprintf(policy, sizeof policy, "scale_both=%cpu,add=%cpu,scale=%cpu,sum=%cpu", name[0],
                 name[1], name[2], name[3]);
        void *state = vectors_for_form.open(&work, policy, nullptr);
        vectors_for_form.call(state, &work);
        vectors_for_form.close(state);
        double error = (double)fabsl(*(float *)work.out / exact - 1);
        report((result){name, true, error, "off", .limit = 1e-6, .wrong = !(error < 1e-4)});
    }
}

void measure_auto() {
    EACH(k, for_auto) {
        const contender *form = for_auto[k].form;
        measure((row){for_auto[k].work, .note = form->name,
                      .entries = {{form, AT(1 / 1.25), .policy = "auto", .name = "third call",
                                   .occasion = THIRD_CALL},
                                  {form, AT(1 / 1.25), .policy = "auto", .name = "later calls"},
                                  {form, PEER, .policy = "cpu", .name = "all CPU"},
                                  {form, PEER, .policy = "gpu", .name = "all GPU"}}});
    }
}

void measure_features() {
    measure_accuracy();
    EACH(k, features) {
        measure(features[k]);
    }
}

/* Every other size is odd and unaligned. The largest come first, so each pool is made once. */
void measure_sizes() {
    for (memory kind = MALLOC; kind < MEMORY_KINDS; kind++)
        EACH(w, straight) {
            for (int k = 29; k >= 6; k--) {
                job work = {straight[w], POWER(k) - k % 2, kind, .unaligned = k % 2};
                measure(beside_textbook(work, nullptr));
            }
        }
}

static void measure_circumstances(int power) {
    row untouched = beside_textbook((job)STREAM(power, MALLOC), "untouched");
    untouched.occasion = NEW_PAGES;
    measure(untouched);

    static const int teams[] = {1, 2, 16};
    EACH(k, teams) {
        int threads = teams[k];
        char note[32];
        snprintf(note, sizeof note, "%d-thread%s", threads, threads > 1 ? "s" : "");
        row team = beside_textbook((job)STREAM(power, MALLOC), note);
        team.entries[0].options.threads = team.entries[1].options.threads = threads;
        measure(team);
    }

    /* The textbook does everything on the GPU, so it is a yardstick here and no target. */
    measure(
        (row){VECTORS(power, MALLOC), .note = "mixed",
              .entries = {OURS(vectors_for_form, .policy = "gpu,sum=cpu", .name = "gggc"),
                          OURS(vectors_for_form, .policy = "cpu,sum=gpu", .name = "cccg"),
                          OURS(vectors_for_form, .policy = "gpu,add=cpu,sum=cpu", .name = "gcgc"),
                          ON_CUDA(textbook)}});
}

void measure_shapes() {
    for (int power = 28; power >= 16; power -= 6)
        EACH(k, shapes) {
            job work = shapes[k].work;
            const workload *load = work.workload;
            work.n = POWER(power) / (load->inputs * load->in_bytes + load->out_bytes);
            measure((row){work, .entries = {{shapes[k].form, LEVEL}, ON_CUDA(textbook)}});
        }
    measure_circumstances(25);
    measure_circumstances(20);
    for (int power = 27; power >= 10; power -= power > 20 ? 7 : 10)
        EACH(w, straight) {
            row held = beside_textbook((job){straight[w], POWER(power), .memory = MALLOC}, "held");
            held.reports_memory = held.entries[0].streams = true;
            measure(held);
        }
}

void measure_cold() {
    static const char *const notes[] = {[CREATION] = "creation",
                                        [FIRST_CALL] = "first-call",
                                        [AFTER_IDLE] = "after-idle",
                                        [NEW_SIZE] = "new-sizes"};
    static const int powers[] = {24, 20, 10};
    for (occasion when = CREATION; when <= NEW_SIZE; when++)
        EACH(w, straight) {
            EACH(p, powers) {
                job work = {straight[w], POWER(powers[p]), .memory = MALLOC};
                row cold = beside_textbook(work, notes[when]);
                cold.occasion = when;
                /* The textbook allocates when it is made, and hycuda in its first call. */
                if (when == CREATION)
                    cold.entries[0].target = cold.entries[1].target = 0;
                measure(cold);
            }
        }
    EACH(k, for_few_sizes) {
        const contender *form = for_few_sizes[k].form;
        measure((row){for_few_sizes[k].work, .note = "few-sizes",
                      .entries = {{form, AT(1 / 1.25), .occasion = FEW_SIZES},
                                  {form, PEER, .name = "one size"}}});
    }
}

void measure_busy() {
    measure((row){STREAM(20, MALLOC), "cpu", "cpu/1-busy", .busy_cores = 1,
                  .entries = {OURS(stream_for_form, NEAR), ON_CPU(stream_openmp)}});
    for (int cores = 1; cores <= 16; cores *= 4)
        for (int power = 20; power <= 25; power += 5) {
            char note[32];
            snprintf(note, sizeof note, "%d-busy", cores);
            row crowded = beside_textbook((job)STREAM(power, MALLOC), note);
            crowded.busy_cores = cores;
            measure(crowded);
        }
}
