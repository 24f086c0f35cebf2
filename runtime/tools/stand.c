#include "tools/stand.h"

#include "tools/compare.h"
#include "tools/findings.h"
#include "tools/setup.h"

enum {
    GUARD_ELEMENTS = 1024, /* a whole block of threads that forgot its bound */
    LONGEST_GUARD = 1 << 20,
    GUARD_BYTE = 0xA5,
};

static size_t aligned(size_t bytes) {
    return hyc_round_up(bytes, HYC_ALIGNMENT);
}

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

int64_t hyc_index_count(const hyc_instance *self, const hyc_routine *routine) {
    int64_t count = 1;
    for (int k = 0; k < routine->rank; k++)
        count *= self->sizes[routine->bounds[k]];
    return count;
}

bool hyc_stand_can_run(const hyc_stand *stand, int routine, hyc_side side) {
    unsigned flags = stand->self->algorithm->routines[routine].flags;
    return side == HYC_CPU_SIDE ? !(flags & HYC_GPU_ONLY)
                                : stand->has_gpu && !(flags & HYC_CPU_ONLY);
}

bool hyc_stand_can_slice(const hyc_stand *stand, int routine, hyc_side side) {
    const hyc_routine *r = &stand->self->algorithm->routines[routine];
    return r->rank > 0 && (r->flags & HYC_OVER || hyc_stand_runs_body(stand, routine, side));
}

/* A reduction into the slices of a buffer needs no partials. */
static bool has_partials(const hyc_access *access) {
    return hyc_reduces(access->mode) && !hyc_is_sliced(access->view);
}

static hyc_type partial_type(const hyc_setup *s, const hyc_access *access) {
    const hyc_algorithm *algorithm = s->stand->self->algorithm;
    int routine = algorithm->steps[s->attempt->step].target;
    return hyc_partial_type(algorithm->buffers[access->buffer].type, access,
                            hyc_stand_runs_body(s->stand, routine, s->attempt->side));
}

static void lay_out(hyc_setup *s) {
    const hyc_instance *self = s->stand->self;
    s->bytes = 0;
    for (int a = 0; a < s->routine->access_count; a++) {
        const hyc_access *access = &s->routine->accesses[a];
        hyc_region *r = &s->regions[a];
        size_t whole = self->bytes[access->buffer] /
                       self->algorithm->buffers[access->buffer].type.bytes *
                       partial_type(s, access).bytes;
        r->unit = hyc_is_sliced(access->view) && s->total > 0 ? whole / s->total : 0;
        r->bytes = r->unit ? r->unit * s->count : whole;
        r->stride = has_partials(access) ? aligned(r->bytes) : 0;
        size_t overrun = GUARD_ELEMENTS * self->algorithm->buffers[access->buffer].type.bytes;
        size_t guard = aligned(smaller(overrun + r->bytes / 2, LONGEST_GUARD));
        r->before = s->bytes;
        r->start = r->before + guard;
        r->end = r->start + (s->lanes - 1) * r->stride + r->bytes;
        s->bytes = r->after = aligned(r->end + guard);
    }
}

/* Threads are worth waking for a loop that is long, or that may be slow. */
static int count_lanes(const hyc_setup *s, int routine) {
    const hyc_instance *self = s->stand->self;
    if (!s->attempt->threaded || s->attempt->side != HYC_CPU_SIDE || s->count < 2 ||
        !hyc_stand_can_slice(s->stand, routine, HYC_CPU_SIDE))
        return 1;
    bool slow = s->routine->flags & (HYC_HEAVY | HYC_OVER);
    return slow || (size_t)s->count > self->layout.limits->strip / sizeof(float)
               ? (int)smaller(self->options.threads, s->count)
               : 1;
}

static void begin(hyc_setup *s, hyc_stand *stand, const hyc_attempt *attempt) {
    int routine = stand->self->algorithm->steps[attempt->step].target;
    s->stand = stand;
    s->attempt = attempt;
    s->routine = &stand->self->algorithm->routines[routine];
    s->first = 0;
    s->count = s->total = hyc_index_count(stand->self, s->routine);
    s->lanes = count_lanes(s, routine);
    lay_out(s);
}

static size_t place_results(const hyc_setup *s, hyc_results *results) {
    size_t bytes = 0;
    for (int a = 0; a < s->routine->access_count; a++) {
        const hyc_access *access = &s->routine->accesses[a];
        if (results)
            results->of[a] = hyc_writes(access->mode) ? results->storage + bytes : NULL;
        if (hyc_writes(access->mode))
            bytes += aligned(s->stand->self->bytes[access->buffer]);
    }
    return bytes;
}

/* Takes at most half of the GPU, whose routines may want memory of their own. */
static hyc_status open_gpu(hyc_stand *stand, size_t bytes) {
    hyc_instance *trial = stand->trial.instance;
    hyc_status status = hyc_open_gpu(trial);
    stand->has_gpu = status == HYC_OK;
    if (!stand->has_gpu)
        return status == HYC_ERROR_NO_GPU ? HYC_OK : status;
    size_t cap = trial->options.gpu_memory, room = trial->backend->available(trial->gpu) / 2;
    bytes = smaller(bytes, cap ? smaller(cap - cap / 8, room) : room);
    return hyc_allocate(trial, HYC_ON_GPU, bytes, &stand->gpu_block);
}

hyc_status hyc_stand_open(hyc_stand *stand, hyc_instance *self, hyc_arena *arena) {
    const hyc_algorithm *algorithm = self->algorithm;
    stand->self = self;
    HYC_NEW(arena, stand->graphs, algorithm->routine_count);
    hyc_trial_describe(&stand->trial, self, arena, 0, algorithm->step_count);
    HYC_PASS(hyc_trial_start(&stand->trial, self, false));
    memcpy(stand->trial.instance->bytes, self->bytes, algorithm->buffer_count * sizeof(size_t));
    size_t largest = 0;
    for (int k = 0; k < 2 * algorithm->step_count; k++) {
        if (algorithm->steps[k / 2].kind != HYC_RUN)
            continue;
        hyc_setup s;
        begin(&s, stand, &(hyc_attempt){.step = k / 2, .side = k % 2, .threaded = true});
        size_t results = place_results(&s, NULL);
        largest = s.bytes > largest ? s.bytes : largest;
        stand->result_bytes = results > stand->result_bytes ? results : stand->result_bytes;
    }
    stand->block = hyc_take_aligned(arena, largest);
    return open_gpu(stand, largest);
}

void hyc_stand_close(hyc_stand *stand) {
    hyc_instance *trial = stand->trial.instance;
    if (!trial)
        return;
    for (int r = 0; r < trial->algorithm->routine_count; r++)
        hyc_forget_graph(trial, &stand->graphs[r]);
    hyc_free(trial, &stand->gpu_block);
    hyc_trial_end(&stand->trial);
}

static void fill_with_identity(const hyc_stand *stand, const hyc_access *access, char *data,
                               size_t bytes) {
    hyc_op fill = {
        .buffer = access->buffer, .mode = access->mode, .from = HYC_NO_REF, .to = HYC_NO_REF};
    hyc_move_with_team(
        stand->self, (hyc_move){data, NULL, bytes, hyc_move_of(stand->self, &fill, NULL).pattern});
}

static void start_results(const hyc_setup *s, char *const *values, hyc_results *results) {
    place_results(s, results);
    results->seconds = 0;
    for (int a = 0; a < s->routine->access_count; a++) {
        const hyc_access *access = &s->routine->accesses[a];
        if (hyc_reduces(access->mode))
            fill_with_identity(s->stand, access, results->of[a],
                               s->stand->self->bytes[access->buffer]);
        else if (results->of[a])
            hyc_move_with_team(
                s->stand->self,
                (hyc_move){results->of[a],
                           access->mode == HYC_UPDATE ? values[access->buffer] : NULL,
                           s->stand->self->bytes[access->buffer],
                           s->attempt->poison * UINT64_C(0x0101010101010101)});
    }
}

/* Each access has a guard byte of its own, so that copying one guard to another shows. */
static unsigned char guard_byte(int access) {
    return GUARD_BYTE + access % 64;
}

static void pack(const hyc_setup *s, char *const *values, const hyc_results *results) {
    char *block = s->stand->block;
    for (int a = 0; a < s->routine->access_count; a++) {
        const hyc_access *access = &s->routine->accesses[a];
        const hyc_region *r = &s->regions[a];
        hyc_type type = s->stand->self->algorithm->buffers[access->buffer].type;
        memset(block + r->before, guard_byte(a), r->start - r->before);
        memset(block + r->end, guard_byte(a), r->after - r->end);
        if (has_partials(access)) {
            for (int lane = 0; lane < s->lanes; lane++)
                fill_with_identity(s->stand, access, block + r->start + lane * r->stride, r->bytes);
            continue;
        }
        const char *from = results->of[a] ? results->of[a] : values[access->buffer];
        hyc_move_with_team(s->stand->self,
                           (hyc_move){block + r->start, from + s->first * r->unit, r->bytes, 0});
        if (s->attempt->jitter && type.kind == HYC_FLOATING && hyc_reads(access->mode))
            hyc_jitter(type, block + r->start, r->bytes / type.bytes,
                       (uint64_t)s->attempt->jitter << 32 | (uint64_t)(s->first + a));
    }
}

static void fill_guards(const hyc_setup *s) {
    char *block = s->stand->block;
    for (int a = 0; s->attempt->fill_guards && a < s->routine->access_count; a++) {
        const hyc_region *r = &s->regions[a];
        s->attempt->fill_guards(s->attempt->guard_plan,
                                &(hyc_guarded){a, block + r->before, block + r->start,
                                               block + r->end, block + r->after});
    }
}

static void unpack(const hyc_setup *s, hyc_results *results) {
    for (int a = 0; a < s->routine->access_count; a++) {
        const hyc_access *access = &s->routine->accesses[a];
        const hyc_region *r = &s->regions[a];
        const char *from = s->stand->block + r->start;
        char *to = results->of[a];
        if (!to)
            continue;
        if (!has_partials(access))
            hyc_move_with_team(s->stand->self,
                               (hyc_move){to + s->first * r->unit, from, r->bytes, 0});
        hyc_type type = s->stand->self->algorithm->buffers[access->buffer].type;
        hyc_type wide = partial_type(s, access);
        hyc_combination lanes = {to,   from, r->bytes / wide.bytes, r->stride, s->lanes,
                                 type, wide, access->mode};
        for (size_t k = 0; has_partials(access) && k < lanes.elements; k++, to += type.bytes)
            hyc_store(type, to,
                      hyc_reduce(type, access->mode, hyc_load(type, to),
                                 hyc_fold_partials(&lanes, k, 0, 1)));
    }
}

/* The offset of the first byte in [from, to) that is not `byte`, or else `to`. */
static size_t first_other(const char *block, size_t from, size_t to, unsigned char byte) {
    if ((unsigned char)block[from] == byte &&
        memcmp(block + from, block + from + 1, to - from - 1) == 0)
        return to;
    while ((unsigned char)block[from] == byte)
        from++;
    return from;
}

static hyc_status inspect_guards(const hyc_setup *s, int a) {
    const hyc_region *r = &s->regions[a];
    hyc_finding f = {s->stand->self, s->routine, s->routine->accesses[a].buffer, 0};
    int64_t element = (int64_t)f.self->algorithm->buffers[f.buffer].type.bytes;
    size_t at = first_other(s->stand->block, r->end, r->after, guard_byte(a));
    bool past = at < r->after;
    if (!past &&
        (at = first_other(s->stand->block, r->before, r->start, guard_byte(a))) == r->start)
        return HYC_OK;
    int64_t offset = (int64_t)(at + s->first * r->unit - (past ? r->end - r->bytes : r->start));
    f.element = (offset < 0 ? offset - element + 1 : offset) / element;
    return hyc_report_finding(&f, "on the %s it writes %s of the %s",
                              hyc_side_name(s->attempt->side),
                              past ? "past the end" : "before the start",
                              r->unit && s->count < s->total ? "slice" : "buffer");
}

static hyc_status inspect(const hyc_setup *s, char *const *values) {
    for (int a = 0; a < s->routine->access_count; a++)
        HYC_PASS(inspect_guards(s, a));
    for (int a = 0; a < s->routine->access_count; a++) {
        const hyc_access *access = &s->routine->accesses[a];
        const hyc_region *r = &s->regions[a];
        if (access->mode == HYC_READ)
            HYC_PASS(
                hyc_check_unwritten((hyc_finding){s->stand->self, s->routine, access->buffer, 0},
                                    s->attempt->side, values[access->buffer] + s->first * r->unit,
                                    s->stand->block + r->start, s->first * r->unit, r->bytes));
    }
    return HYC_OK;
}

static hyc_status fit_gpu(hyc_setup *s, int routine) {
    size_t room = s->stand->gpu_block.bytes;
    while (s->bytes > room && s->count > 1 &&
           hyc_stand_can_slice(s->stand, routine, HYC_GPU_SIDE)) {
        s->count = (s->count + 1) / 2;
        lay_out(s);
    }
    if (s->bytes > room)
        return hyc_error(HYC_ERROR_MEMORY,
                         "routine '%s': a trial needs %zu bytes on the GPU, and has %zu",
                         s->routine->name, s->bytes, room);
    return HYC_OK;
}

hyc_status hyc_stand_run(hyc_stand *stand, const hyc_attempt *attempt, char *const *values,
                         hyc_results *results) {
    hyc_setup s = {0};
    begin(&s, stand, attempt);
    start_results(&s, values, results);
    int64_t end = attempt->indices ? attempt->indices : s.total;
    s.count = attempt->length ? attempt->length : end;
    lay_out(&s);
    if (attempt->side == HYC_GPU_SIDE)
        HYC_PASS(fit_gpu(&s, stand->self->algorithm->steps[attempt->step].target));
    do {
        s.count = s.count < end - s.first ? s.count : end - s.first;
        s.lanes = s.lanes > 1 && s.count < s.lanes ? (int)s.count : s.lanes;
        lay_out(&s);
        pack(&s, values, results);
        fill_guards(&s);
        HYC_PASS(hyc_run_setup(&s, &results->seconds));
        if (attempt->inspected)
            HYC_PASS(inspect(&s, values));
        unpack(&s, results);
        s.first += s.count;
    } while (s.first < end);
    return HYC_OK;
}

void hyc_stand_commit(const hyc_stand *stand, int step, const hyc_results *results,
                      char *const *values) {
    const hyc_algorithm *algorithm = stand->self->algorithm;
    const hyc_routine *routine = &algorithm->routines[algorithm->steps[step].target];
    for (int a = 0; a < routine->access_count; a++) {
        int b = routine->accesses[a].buffer;
        if (results->of[a])
            hyc_move_with_team(stand->self,
                               (hyc_move){values[b], results->of[a], stand->self->bytes[b], 0});
    }
}
