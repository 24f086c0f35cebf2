/* Shares a nest among the CPU's threads. */
#include "base/error.h"
#include "base/limits.h"
#include "exec/share_sinks.h"
#include "exec/shares.h"

#include <assert.h>
#include <hycuda/nests/share.h>
#include <math.h>
#include <stdatomic.h>

enum {
    LEAST_WORK = 16384,             /* that pays for calling the team */
    LEAST_APPENDING_WORK = 1 << 16, /* and for its sinks, whose items must then be joined */
    LEAST_SHARED_CELLS = 4096, /* for the team to merge, since they lie in other threads' caches */
    CELL_WORK = 4,             /* of clearing and merging one private total */
    MOST_TURNS = 64,           /* shares of an uneven nest for each thread */
    MOST_PRIVATE_CELLS = 1 << 25,
    PADDING = 256 /* bytes, so that threads share no cache line */
};

typedef struct split {
    int index, tasks;
    int turns; /* shares for each task */
    double cost;
} split;

/* Where a result's totals lie in the scratch memory. */
typedef struct totals {
    size_t start, stride;
    int copies;
} totals;

typedef struct sharing {
    const hyc_nest_job *job;
    const hyc_frame *frame;
    hyc_call *call;
    split split;
    char *memory; /* each task's count of turns and its panels, then the totals */
    bool helping; /* a task that is done takes others' shares, since none has totals of its own */
    bool shares_cells;
    totals totals[HYC_MAX_ACCESSES];
    hyc_share_sinks sinks;
    int strips; /* tasks that clear or merge totals */
} sharing;

static int least_work(bool appends) {
    return appends ? LEAST_APPENDING_WORK : LEAST_WORK;
}

static size_t padded(size_t bytes) {
    return hyc_round_up(bytes, PADDING);
}

static int clamped(double value, int most) {
    return value < 1 ? 1 : value > most ? most : (int)value;
}

static uint64_t count_grains(hyc_nest_range range, int grain) {
    const uint64_t length = hyc_nest_length(range);
    return length / grain + (length % grain != 0);
}

hyc_nest_range hyc_part_of(hyc_nest_range range, int grain, uint64_t k, uint64_t count) {
    const uint64_t grains = count_grains(range, grain), each = grains / count, odd = grains % count;
    const uint64_t first = k * each + (k < odd ? k : odd), end = first + each + (k < odd);
    return (hyc_nest_range){first < grains ? (int64_t)(range.first + first * grain) : range.end,
                            end < grains ? (int64_t)(range.first + end * grain) : range.end};
}

static double affordable_copies(const hyc_nest_job *job, double cells) {
    return fmin(job->work / CELL_WORK, MOST_PRIVATE_CELLS) / (cells + 1);
}

/* Whether the tasks fold into the arrays of hyc_fold themselves, and not into copies. An atomic
 * costs as much as many copied cells, and in a small array far more. */
static bool shares_cells(const hyc_nest_job *job, int tasks) {
    enum { SMALL_ARRAYS = 4096, ATOMIC_COST = 8 };
    double cells = 0;
    for (int r = 0; r < job->result_count; r++)
        cells += job->results[r].may_be_shared ? (double)job->results[r].cells : 0;
    return tasks > 1 && cells > SMALL_ARRAYS &&
           tasks * cells > fmin(ATOMIC_COST * job->work / CELL_WORK, MOST_PRIVATE_CELLS);
}

static split split_along(const hyc_nest_job *job, int index, int threads, bool appends) {
    const double grains = (double)count_grains(job->ranges[index], job->grains[index]);
    double private_cells = 0;
    for (int r = 0; r < job->result_count; r++)
        if (!(job->results[r].owners >> index & 1) && !job->results[r].may_be_shared)
            private_cells += (double)job->results[r].cells;
    const int tasks = clamped(
        private_cells > 0 ? fmin(grains, affordable_copies(job, private_cells)) : grains, threads);
    if (tasks == 1)
        return (split){index, 1, 1, job->work};

    /* A cut in an inner loop makes every thread run the outer ones. */
    const double longest = ceil(grains / tasks) + (double)job->overhead / job->grains[index];
    const double busiest = longest / grains * (1 + job->levels[index] / 8.0);
    const double pairs = fmin(grains / 2, job->work / least_work(appends) * 4) / tasks;
    const int turns = job->uneven && pairs >= 1 ? 2 * clamped(pairs, MOST_TURNS / 2) : 1;
    return (split){index, tasks, turns, job->work * busiest + CELL_WORK * private_cells};
}

/* A share cannot be stopped, so a call that may be given up has many short ones. */
static void add_turns(split *cut, const hyc_nest_job *job) {
    if (cut->tasks == 1)
        return;
    enum { OVERHEADS = 4 }; /* in the shortest share */
    const int grain = job->grains[cut->index], least = 1 + OVERHEADS * job->overhead / grain;
    const uint64_t shares = count_grains(job->ranges[cut->index], grain) / least;
    cut->turns = (int)hyc_clamp(shares / cut->tasks, cut->turns, MOST_TURNS);
}

/* Appends are in order only among parts of the first index. */
static split choose_split(const hyc_nest_job *job, int threads, bool appends) {
    split best = {.tasks = 1, .turns = 1, .cost = job->work};
    for (int index = 0; threads > 1 && index < (appends ? 1 : HYC_MAX_INDICES); index++) {
        const split other = job->grains[index] ? split_along(job, index, threads, appends) : best;
        if (other.cost < best.cost)
            best = other;
    }
    return best;
}

static char *copy_of(const sharing *s, int result, int copy) {
    return s->memory + s->totals[result].start + copy * s->totals[result].stride;
}

static hyc_nest_range strip_of(const sharing *s, int result, int strip) {
    return hyc_part_of((hyc_nest_range){0, s->job->results[result].cells}, HYC_LINE_BYTES, strip,
                       s->strips);
}

static void clear_shared_totals(void *context, int strip) {
    const sharing *s = context;
    for (int r = 0; r < s->job->result_count; r++)
        if (s->totals[r].copies == 1)
            s->job->results[r].clear(copy_of(s, r, 0), strip_of(s, r, strip));
}

static void merge_totals(void *context, int strip) {
    const sharing *s = context;
    for (int r = 0; r < s->job->result_count; r++) {
        const hyc_nest_result *result = &s->job->results[r];
        if (s->totals[r].copies == 0)
            continue;
        const hyc_nest_range cells = strip_of(s, r, strip);
        for (int copy = 1; copy < s->totals[r].copies; copy++)
            result->combine(copy_of(s, r, 0), copy_of(s, r, copy), cells);
        result->settle(s->frame->operands[result->operand].to, copy_of(s, r, 0), cells,
                       result->stores);
    }
}

/* Clears the totals if they are this task's own. */
static void *take_totals(const sharing *s, int r, int task) {
    const hyc_nest_result *result = &s->job->results[r];
    const int copies = s->totals[r].copies;
    if (copies == 0)
        return nullptr;
    char *copy = copy_of(s, r, task % copies);
    if (copies > 1)
        result->clear(copy, (hyc_nest_range){0, result->cells});
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie before the memory's start
    return (void *)((uintptr_t)copy - result->first_cell * result->total_bytes);
}

static size_t bytes_of_task(const hyc_nest_job *job) {
    return PADDING + padded(job->panel_bytes);
}

static atomic_int *next_turn_of(const sharing *s, int task) {
    assert(s->memory);
    return (atomic_int *)(s->memory + task * bytes_of_task(s->job));
}

/* Shares are dealt back and forth, which gives each task the same part of a triangle. */
static void run_share(const sharing *s, hyc_nest_share *share, int task, int turn) {
    const hyc_nest_job *job = s->job;
    const int index = s->split.index, tasks = s->split.tasks;
    const uint64_t k = turn * tasks + (turn % 2 ? tasks - 1 - task : task);
    if (tasks > 1)
        share->ranges[index] =
            hyc_part_of(job->ranges[index], job->grains[index], k, s->split.turns * tasks);
    if (hyc_has_stopped(s->call))
        return;
    if (s->sinks.all)
        hyc_run_with_sinks(&s->sinks, (int)k, job, *share);
    else
        job->run(share);
}

static void take_turns_of(const sharing *s, hyc_nest_share *share, int task) {
    atomic_int *next = next_turn_of(s, task);
    for (int turn; *next < s->split.turns && (turn = (*next)++) < s->split.turns;)
        run_share(s, share, task, turn);
}

static void run_shares(void *context, int task) {
    const sharing *s = context;
    const hyc_nest_job *job = s->job;
    void *own[HYC_MAX_ACCESSES];
    for (int r = 0; r < job->result_count; r++)
        own[r] = take_totals(s, r, task);
    hyc_nest_share share = {.frame = s->frame, .totals = own, .shares_cells = s->shares_cells};
    share.is_alone = s->split.tasks == 1 && !s->frame->own_lists; /* it is no slice of a stage */
    if (job->panel_bytes)
        share.panels = s->memory + task * bytes_of_task(job) + PADDING;
    for (int k = 0; k < HYC_MAX_INDICES; k++)
        share.ranges[k] = job->ranges[k];
    if (s->helping)
        for (int k = 0; k < s->split.tasks; k++)
            take_turns_of(s, &share, (task + k) % s->split.tasks);
    else
        for (int turn = 0; turn < s->split.turns; turn++)
            run_share(s, &share, task, turn);
}

static hyc_status run_strips(sharing *s, hyc_call *call, double cells, void (*run)(void *, int)) {
    if (cells == 0)
        return HYC_OK;
    s->strips = cells < LEAST_SHARED_CELLS ? 1 : hyc_thread_count(call);
    return hyc_run_tasks(call, s->strips, run, s);
}

hyc_status hyc_share_nest(const hyc_nest_job *job, const hyc_frame *frame, hyc_call *call) {
    sharing s; /* too large to clear for every small nest */
    s.job = job;
    s.frame = frame;
    s.call = call;
    /* Calling some of the team costs as much as calling all, and would move rows between caches. A
     * small nest whose body may loop is cut for all threads, whoever then runs the shares. */
    const int threads = hyc_thread_count(call);
    const bool measured =
        threads > 1 && job->work < (double)LEAST_WORK * threads && hyc_may_loop(call);
    const bool appends = frame->sink_count > 0;
    const bool pays = job->work >= least_work(appends);
    s.split = choose_split(job, measured || pays ? threads : 1, appends);

    if (hyc_stops_soon(call))
        add_turns(&s.split, job);

    s.helping = s.split.turns > 1;
    s.shares_cells = shares_cells(job, s.split.tasks);
    size_t bytes = s.helping || job->panel_bytes ? s.split.tasks * bytes_of_task(job) : 0;
    double shared_cells = 0, all_cells = 0;
    for (int r = 0; r < job->result_count; r++) {
        const hyc_nest_result *result = &job->results[r];
        const bool owned = s.split.tasks == 1 || result->owners >> s.split.index & 1 ||
                           (result->may_be_shared && s.shares_cells);
        const int copies = owned ? result->revisited : s.split.tasks;
        s.totals[r] = (totals){bytes, padded(result->cells * result->total_bytes + 1), copies};
        s.helping &= owned;
        bytes += copies * s.totals[r].stride;
        shared_cells += copies == 1 ? (double)result->cells : 0;
        all_cells += copies * (double)result->cells;
    }
    s.memory = bytes ? hyc_scratch(call, bytes) : nullptr;
    if (bytes && !s.memory)
        return HYC_ERROR_MEMORY;
    for (int task = 0; s.helping && task < s.split.tasks; task++)
        atomic_init(next_turn_of(&s, task), 0);

    HYC_RETURN_IF_ERROR(run_strips(&s, call, shared_cells, clear_shared_totals));
    HYC_RETURN_IF_ERROR(hyc_open_sinks(&s.sinks, frame, s.split.turns * s.split.tasks, call));
    const hyc_status status =
        (measured ? hyc_run_measured_tasks : hyc_run_tasks)(call, s.split.tasks, run_shares, &s);
    HYC_RETURN_IF_ERROR(s.sinks.all ? hyc_close_sinks(&s.sinks, call, status) : status);
    return run_strips(&s, call, all_cells, merge_totals);
}
