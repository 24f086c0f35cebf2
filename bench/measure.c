#include "measure.h"
#include "examples/common/example.h"
#include "gpu.h"
#include "load.h"
#include "report.h"

#include <math.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { LEAST_TURNS = 3, MOST_TURNS = 5, CALLS_A_TURN = 400, SPARE_MIB = 256 };

double patience = 0.1;

typedef struct runner {
    entry is;
    void *state;
    double seconds[MOST_TURNS * CALLS_A_TURN];
    size_t calls, sizes_seen;
    double typical;
    bool wrong;
    hyc_stats stats;
} runner;

double now() {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static int ascending(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double median(double *values, size_t count) {
    qsort(values, count, sizeof *values, ascending);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

/* On busy cores it is the rare, long stalls that count. */
static double mean(const double *values, size_t count) {
    double total = 0;
    for (size_t k = 0; k < count; k++)
        total += values[k];
    return total / (double)count;
}

static void enter(runner *one, const job *work) {
    if (one->is.who->open)
        one->state = one->is.who->open(work, one->is.policy, &one->is.options);
}

static void leave(runner *one) {
    if (one->is.who->close)
        one->is.who->close(one->state);
}

/* Work done in place starts from the same numbers in every call. */
static void restore(const job *work) {
    if (work->workload->in_place)
        copy_bytes(work->out, work->in[0], answer_bytes(work), work->memory);
}

/* The caller frees it. */
static void *right_answer(job work) {
    work.memory = MALLOC;
    give_arrays(&work);
    work.out = allocate(output_bytes(&work), 1);
    runner reference = {.is = {work.workload->reference, .policy = "cpu"}};
    enter(&reference, &work);
    restore(&work);
    reference.is.who->call(reference.state, &work);
    leave(&reference);
    return work.out;
}

static bool agree(const job *work, const void *found, const void *expected) {
    double tolerance = work->workload->tolerance;
    if (tolerance == 0)
        return memcmp(found, expected, answer_bytes(work)) == 0;
    bool doubles = work->workload->doubles, same = true;
    size_t count = answer_bytes(work) / (doubles ? sizeof(double) : sizeof(float));
#pragma omp parallel for reduction(&& : same)
    for (size_t i = 0; i < count; i++) {
        double x = doubles ? ((const double *)found)[i] : ((const float *)found)[i];
        double y = doubles ? ((const double *)expected)[i] : ((const float *)expected)[i];
        same = same && fabs(x - y) <= tolerance * fabs(y);
    }
    return same;
}

/* Replaces the last contender's answer with other numbers. */
static void spoil(const job *work) {
    size_t bytes = answer_bytes(work), piece = 1 << 20;
    if (work->memory == ON_GPU || work->workload->in_place) {
        copy_bytes(work->out, work->in[0], bytes, work->memory);
        return;
    }
#pragma omp parallel for
    for (size_t at = 0; at < bytes; at += piece)
        memset((char *)work->out + at, 0xFF, bytes - at < piece ? bytes - at : piece);
}

static bool answers_rightly(runner *one, const job *work, const void *expected) {
    spoil(work);
    one->is.who->call(one->state, work);
    if (work->memory != ON_GPU)
        return agree(work, work->out, expected);
    void *fetched = allocate(answer_bytes(work), 1);
    gpu->copy(fetched, work->out, answer_bytes(work));
    bool right = agree(work, fetched, expected);
    free(fetched);
    return right;
}

/* Gives the output's whole pages back to the system. */
static void forget_pages(const job *work) {
    size_t page = sysconf(_SC_PAGESIZE), skipped = -(uintptr_t)work->out % page;
    madvise((char *)work->out + skipped, (output_bytes(work) - skipped) / page * page,
            MADV_DONTNEED);
}

static void start_with_calls(runner *one, const job *work, int calls) {
    enter(one, work);
    for (int k = 0; k < calls; k++) {
        restore(work);
        one->is.who->call(one->state, work);
    }
}

static double time_once(runner *one, const row *spec) {
    const occasion when = one->is.occasion;
    job work = spec->work;
    bool creates = when == CREATION || when == FIRST_CALL;
    if (creates || when == THIRD_CALL)
        leave(one);
    if (when == THIRD_CALL)
        start_with_calls(one, &work, 2);
    restore(&work);
    if (when == AFTER_IDLE)
        usleep(10000);
    if (when == NEW_SIZE)
        work.n -= ++one->sizes_seen * 2654435761U % (work.n / 2);
    if (when == FEW_SIZES)
        work.n -= ++one->sizes_seen % 3;
    if (when == NEW_PAGES)
        forget_pages(&work);

    int batch = spec->batch ? spec->batch : 1;
    double start = now();
    if (creates)
        enter(one, &work);
    for (int k = 0; when != CREATION && k < batch; k++)
        one->is.who->call(one->state, &work);
    return (now() - start) / batch;
}

/* A team takes a while to find its size on busy cores, and idleness leaves time for few calls. */
static double patience_for(const row *spec) {
    return fmax(patience, spec->busy_cores ? 0.5 : spec->occasion == AFTER_IDLE ? 0.25 : 0);
}

/* The first call of a turn finds the caches and threads as another contender left them, so it is
 * not counted. */
static void take_turn(runner *one, const row *spec) {
    time_once(one, spec);
    double end = now() + patience_for(spec) / MOST_TURNS;
    for (int k = 0; k == 0 || (k < CALLS_A_TURN && now() < end); k++) {
        double seconds = time_once(one, spec);
        one->seconds[one->calls++] = seconds;
    }
}

static void take_turns(runner *runners, int count, const row *spec) {
    double end = now() + 2 * count * patience_for(spec);
    for (int turn = 0; turn < MOST_TURNS && (turn < LEAST_TURNS || now() < end); turn++) {
        for (runner *one = runners; one < runners + count; one++) {
            /* OpenMP's threads spin for a while after their work, and would slow a peer down. */
            if (one > runners && one->is.who->needs_gpu && !one[-1].is.who->needs_gpu)
                usleep(25000);
            take_turn(one, spec);
        }
    }
    for (runner *one = runners; one < runners + count; one++)
        one->typical =
            spec->busy_cores ? mean(one->seconds, one->calls) : median(one->seconds, one->calls);
}

/* The runner of this name, or with no name the fastest peer. */
static const runner *rival(const runner *runners, int count, const char *name) {
    const runner *best = nullptr;
    for (const runner *one = runners; one < runners + count; one++)
        if (name ? strcmp(one->is.name, name) == 0
                 : one->is.part == PEER && (!best || one->typical < best->typical))
            best = one;
    return best;
}

static void report_memory(const runner *one, const job *work) {
    const workload *load = work->workload;
    size_t buffers =
        load->inputs * input_bytes(work) + output_bytes(work) + work->n * load->scratch_bytes;
    if (one->is.streams)
        buffers = 0;
    double mib = 1 << 20, beyond = fmax((double)one->stats.gpu_memory - (double)buffers, 0);
    double pinned = (double)one->stats.pinned_memory;
    report((result){"  GPU memory", true, (double)one->stats.gpu_memory / mib, .unit = "MiB"});
    report((result){"  pinned memory", true, pinned / mib, .unit = "MiB"});
    report((result){"  not buffers", true, (beyond + pinned) / mib, "MiB", .limit = SPARE_MIB});
}

static void report_runner(const runner *one, const runner *runners, int count, const row *spec) {
    result line = {one->is.name, one->is.part == HYCUDA, .wrong = one->wrong};
    if (simulated()) {
        report(line);
        return;
    }
    line.value = spec->bytes_moved ? 1e-9 * spec->bytes_moved / one->typical : 1e6 * one->typical;
    line.unit = spec->bytes_moved ? "GB/s" : "us";
    const runner *best = rival(runners, count, nullptr),
                 *other = rival(runners, count, one->is.against);
    if (best && line.is_hycuda) {
        line.speedup = best->typical / one->typical;
        line.best_peer = best->is.name;
    }
    if (other && one->is.target) {
        line.ratio = other->typical / one->typical;
        line.target = one->is.target;
        line.against = other->is.name;
    }
    report(line);
    if (best && line.is_hycuda && spec->most_overhead)
        report((result){"  beyond the peer", true, 1e6 * (one->typical - best->typical), "us",
                        .limit = 1e6 * spec->most_overhead});
    if (line.is_hycuda && spec->reports_memory)
        report_memory(one, &spec->work);
}

/* 2^k, 2^k-1 or the plain number. */
static const char *size_name(size_t n) {
    static char name[32];
    int power = (int)lround(log2((double)n));
    size_t shortfall = ((size_t)1 << power) - n;
    if (power >= 6 && shortfall <= 1)
        snprintf(name, sizeof name, "2^%d%s", power, shortfall ? "-1" : "");
    else
        snprintf(name, sizeof name, "%zu", n);
    return name;
}

/* Fills in the entries' defaults, and leaves out those that cannot run here. */
static int line_up(runner *runners, const row *spec) {
    int count = 0;
    for (const entry *e = spec->entries; e < spec->entries + MOST_ENTRIES; e++) {
        if (!e->who || (e->who->needs_gpu && !gpu))
            continue;
        entry *is = &runners[count++].is;
        *is = *e;
        is->name = e->name ? e->name : e->who->name;
        is->occasion = e->occasion ? e->occasion : spec->occasion;
        is->policy = e->policy ? e->policy : spec->policy ? spec->policy : "gpu";
    }
    return count;
}

void measure(row spec) {
    static const char *const memories[] = {"malloc", "pinned", "gpu"};
    job *work = &spec.work;
    runner *runners = allocate(MOST_ENTRIES, sizeof *runners);
    int count = line_up(runners, &spec);
    bool on_cpu = simulated() || (spec.policy && strcmp(spec.policy, "cpu") == 0);
    if (!begin_row(work->n, count == 0 || !on_cpu, "%s/%s/%s%s%s%s", work->workload->name,
                   size_name(work->n), memories[work->memory], work->unaligned ? "/unaligned" : "",
                   spec.note ? "/" : "", spec.note ? spec.note : "")) {
        free(runners);
        return;
    }
    if (simulated())
        work->memory = MALLOC;

    void *expected = work->workload->reference ? right_answer(*work) : nullptr;
    give_arrays(work);
    /* hycuda plans, records and times itself in its first calls. */
    for (runner *one = runners; one < runners + count; one++)
        start_with_calls(one, work, one->is.who->stats ? 3 : 1);
    if (!simulated()) {
        occupy_cores(spec.busy_cores);
        take_turns(runners, count, &spec);
        occupy_cores(0);
    }
    /* The check comes last, so that it sees the plans and graphs that the timed calls used. */
    for (runner *one = runners; one < runners + count; one++) {
        one->wrong = expected && one->is.part != YARDSTICK && !answers_rightly(one, work, expected);
        if (one->is.who->stats)
            one->stats = one->is.who->stats(one->state);
        leave(one);
    }
    for (runner *one = runners; one < runners + count; one++)
        report_runner(one, runners, count, &spec);
    free(expected);
    free(runners);
}
