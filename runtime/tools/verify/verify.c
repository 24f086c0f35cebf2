/* P_verify: walks the order, and at each step holds the routine to its declaration on each device,
 * and the devices to one another. */
#include "tools/verify/verify.h"
#include "tools/auto/auto.h"
#include "tools/trials/findings.h"
#include "tools/trials/step_trial.h"
#include "tools/trials/walk.h"
#include "tools/verify/compare.h"
#include "tools/verify/decoys.h"

#include <stdlib.h>

#define LOOP_PATIENCE 0.2 /* seconds */

enum { JITTERS = 16, CONFIRMATIONS = 8 };

typedef struct verifier {
    hyc_subject *subject;
    hyc_verify_options options;
    hyc_arena arena;
    jmp_buf escape;
    hyc_step_trials trials;
    hyc_walk walk;
    bool **padding; /* by buffer, then by byte of a user's type */
    double *noise;
    int (*visits)[2]; /* by step, then by side */

    const hyc_routine *routine; /* being checked */
    hyc_attempt usual[2];       /* by side, here and below */
    hyc_results results[2], other, spare;
    const hyc_results *counts; /* those that say how much of each list to compare */
} verifier;

static const hyc_buffer *buffer_of(const verifier *v, int access) {
    return &v->subject->algorithm->buffers[v->routine->accesses[access].buffer];
}

/* A list's count after the routine, as the latest usual run has left it. */
static size_t live_rows(const verifier *v, int count, size_t capacity) {
    const char *value = v->walk.values[count];
    for (int a = 0; a < v->routine->access_count; a++)
        if (v->routine->accesses[a].buffer == count && hyc_writes(v->routine->accesses[a].mode))
            value = v->counts->of[a];
    return hyc_clamp(hyc_load_count(v->subject->algorithm->buffers[count].type, value), 0,
                     capacity);
}

/* What lies beyond a list's count is no part of the answer. */
static size_t element_count(const verifier *v, int access) {
    const int buffer = v->routine->accesses[access].buffer;
    const int count = hyc_count_of(v->subject->algorithm, buffer);
    const size_t all = v->subject->arguments.bytes[buffer] / buffer_of(v, access)->type.bytes;
    if (count < 0 || all == 0)
        return all;
    const size_t capacity = v->subject->arguments.sizes[buffer_of(v, access)->extents[0]];
    return all / capacity * live_rows(v, count, capacity);
}

static hyc_finding finding_at(const verifier *v, int access, size_t element) {
    return (hyc_finding){v->subject->algorithm, &v->subject->arguments, v->routine,
                         v->routine->accesses[access].buffer, (int64_t)element};
}

static hyc_value_text value_at(const verifier *v, const hyc_results *results, int access,
                               size_t element) {
    hyc_type type = buffer_of(v, access)->type;
    return hyc_value_as_text(type, results->of[access] + element * type.bytes);
}

static hyc_comparison comparison_for(const verifier *v, int access) {
    hyc_comparison c = {.buffer = buffer_of(v, access),
                        .count = element_count(v, access),
                        .tolerance = v->options.tolerance,
                        .options = &v->options,
                        .padding = v->padding[v->routine->accesses[access].buffer]};
    double most = (double)hyc_index_count(v->subject->arguments.sizes, v->routine);
    for (int a = 0; a < v->routine->access_count; a++)
        most = fmax(most, (double)element_count(v, a));
    if (c.tolerance == 0)
        c.tolerance = hyc_default_tolerance(c.buffer->type, most / fmax((double)c.count, 1));
    return c;
}

static hyc_status attempt(verifier *v, hyc_attempt how, hyc_results *results) {
    return hyc_try_step(&v->trials, &how, v->walk.values, results);
}

/* A routine that reads a clock, say, differs from itself, and nothing is learnt by varying it. */
static bool repeats_itself(verifier *v, hyc_side side, int access) {
    hyc_comparison c = comparison_for(v, access);
    return attempt(v, v->usual[side], &v->spare) == HYC_OK &&
           hyc_first_difference(&c, v->results[side].of[access], v->spare.of[access], 0) == c.count;
}

static bool reads_floats(const verifier *v) {
    for (int a = 0; a < v->routine->access_count; a++)
        if (hyc_reads(v->routine->accesses[a].mode) &&
            hyc_part_type(buffer_of(v, a)->type).kind == HYC_FLOATING)
            return true;
    return false;
}

/* Moves `element` past the differences that rounding explains: those no larger than what a change
 * in the last bits of the inputs brings about. That covers cancellation, and near ties. */
static hyc_status excuse_rounding(verifier *v, hyc_side side, int access, const char *actual,
                                  size_t *element) {
    hyc_comparison c = comparison_for(v, access);
    if (v->options.tolerance != 0 || c.buffer->type.kind == HYC_OPAQUE || !reads_floats(v) ||
        !repeats_itself(v, side, access))
        return HYC_OK;
    free(v->noise);
    if (!(c.noise = v->noise = calloc(c.count, sizeof *v->noise)))
        return hyc_no_memory();
    hyc_attempt jittered = v->usual[side];
    jittered.inspected = false;
    const char *expected = v->results[side].of[access];
    while (*element < c.count && ++jittered.jitter <= JITTERS &&
           attempt(v, jittered, &v->spare) == HYC_OK) {
        hyc_add_noise(&c, v->noise, expected, v->spare.of[access]);
        *element = hyc_first_difference(&c, expected, actual, *element);
    }
    return HYC_OK;
}

/* Holds `actual` to the usual results of a side. The three texts go round the two values. */
static hyc_status expect_same(verifier *v, hyc_side side, const hyc_results *actual,
                              const char *opening, const char *middle, const char *closing) {
    if (v->routine->flags & HYC_UNORDERED)
        return HYC_OK;
    /* Counts come first, since lists of different lengths would differ for that reason alone. */
    for (int turn = 0; turn < 2 * v->routine->access_count; turn++) {
        const int a = turn % v->routine->access_count;
        if (!actual->of[a] || buffer_of(v, a)->is_count != (turn == a))
            continue;
        hyc_comparison c = comparison_for(v, a);
        size_t k = hyc_first_difference(&c, v->results[side].of[a], actual->of[a], 0);
        if (k < c.count)
            HYC_RETURN_IF_ERROR(excuse_rounding(v, side, a, actual->of[a], &k));
        if (k == c.count)
            continue;
        bool by_bytes = c.buffer->type.kind == HYC_OPAQUE && !v->options.compare;
        hyc_finding f = finding_at(v, a, k);
        return hyc_report_finding(
            &f, "%s the %s gives %s%s %s%s%s", opening, hyc_side_name(side),
            value_at(v, &v->results[side], a, k).text, middle, value_at(v, actual, a, k).text,
            closing,
            by_bytes ? " (to allow for rounding in this type, give verify a comparison)" : "");
    }
    return HYC_OK;
}

/* A byte is untouched if it keeps 0 in the usual run and the poison in the other. Bytes of a user's
 * type that are untouched in every element are its padding. */
static hyc_status check_written(verifier *v, hyc_side side, int access, char poison) {
    const char *zeros = v->results[side].of[access], *poisoned = v->other.of[access];
    size_t bytes = buffer_of(v, access)->type.bytes, count = element_count(v, access);
    for (size_t k = 0; k < count; k++) {
        size_t at = k * bytes;
        while (at < (k + 1) * bytes && zeros[at] == 0 && poisoned[at] == poison)
            at++;
        hyc_finding f = finding_at(v, access, k);
        if (at == (k + 1) * bytes && repeats_itself(v, side, access))
            return hyc_report_finding(&f,
                                      "it is declared w, but this element is left unwritten on the "
                                      "%s; write every element, or declare it rw",
                                      hyc_side_name(side));
        if (at == (k + 1) * bytes)
            break;
    }
    bool *padding = v->padding[v->routine->accesses[access].buffer];
    for (size_t byte = 0; padding && byte < bytes; byte++) {
        size_t at = byte;
        while (at < count * bytes && zeros[at] == 0 && poisoned[at] == poison)
            at += bytes;
        padding[byte] |= at >= count * bytes;
    }
    return HYC_OK;
}

/* A body's elements and rows start at zero and are always stored, so they cannot be misdeclared;
 * those of a user's type are poisoned all the same, to find its padding. */
static bool is_promised(const verifier *v, hyc_side side, int access) {
    const hyc_access *a = &v->routine->accesses[access];
    bool body = hyc_is_body_on(&v->trials.inputs,
                               hyc_routine_number(v->subject->algorithm, v->routine), side);
    return a->mode == HYC_WRITE && !a->appends &&
           (!body || a->view == HYC_WHOLE || buffer_of(v, access)->type.kind == HYC_OPAQUE);
}

static hyc_status check_unread(verifier *v, hyc_side side, int access) {
    hyc_comparison c = comparison_for(v, access);
    size_t k = hyc_first_difference(&c, v->results[side].of[access], v->other.of[access], 0);
    if (k == c.count || !repeats_itself(v, side, access))
        return HYC_OK;
    hyc_finding f = finding_at(v, access, k);
    return hyc_report_finding(&f,
                              "a buffer declared w is read on the %s: depending on its old "
                              "contents, this is %s or %s; declare it rw",
                              hyc_side_name(side), value_at(v, &v->results[side], access, k).text,
                              value_at(v, &v->other, access, k).text);
}

/* The usual run finds zeros. These are NaN or -1, and a huge positive number. */
static hyc_status check_overwrites(verifier *v, hyc_side side) {
    static const uint8_t poisons[] = {0xFF, 0x7B};
    bool any = false;
    for (int a = 0; a < v->routine->access_count; a++)
        any |= is_promised(v, side, a);
    for (size_t p = 0; any && p < sizeof poisons; p++) {
        hyc_attempt poisoned = v->usual[side];
        poisoned.poison = poisons[p];
        HYC_RETURN_IF_ERROR(attempt(v, poisoned, &v->other));
        for (int a = 0; a < v->routine->access_count; a++)
            if (is_promised(v, side, a))
                HYC_RETURN_IF_ERROR(check_written(v, side, a, (char)poisons[p]));
        for (int a = 0; a < v->routine->access_count; a++)
            if (v->other.of[a] && !(v->routine->flags & HYC_UNORDERED))
                HYC_RETURN_IF_ERROR(check_unread(v, side, a));
    }
    return HYC_OK;
}

/* The slices' length has no small factor, so that patterns with a short period shift as well. */
static hyc_attempt in_slices(const verifier *v, hyc_attempt how) {
    how.length = (hyc_index_count(v->subject->arguments.sizes, v->routine) + 2) / 3;
    while (how.length > 1 && (how.length % 2 == 0 || how.length % 3 == 0 || how.length % 5 == 0))
        how.length--;
    return how;
}

/* A run with decoys round the buffers. Guards 2a and 2a + 1 lie before and after access a. */
typedef struct stray_search {
    verifier *v;
    hyc_attempt how;
    hyc_decoy decoy;
    int changed;       /* so many guards have `decoy`, and the rest HYC_DECOY_EDGE */
    hyc_status status; /* with none changed; those results are in v->other */
} stray_search;

static void lay_decoys(const void *search, const hyc_guarded *copy) {
    const stray_search *s = search;
    for (int after = 0; after < 2; after++)
        hyc_lay_decoys(copy, after, buffer_of(s->v, copy->access)->type,
                       2 * copy->access + after < s->changed ? s->decoy : HYC_DECOY_EDGE);
}

static hyc_status attempt_with_decoys(stray_search *s, int changed, hyc_results *results) {
    s->changed = changed;
    s->how.fill_guards = lay_decoys;
    s->how.context = s;
    return attempt(s->v, s->how, results);
}

/* Whether a run that gave `status` and v->spare differs from the first in this access. */
static bool differs(const stray_search *s, hyc_status status, int access) {
    const verifier *v = s->v;
    if (status != HYC_OK || s->status != HYC_OK)
        return (status == HYC_ERROR_ROUTINE) != (s->status == HYC_ERROR_ROUTINE);
    hyc_comparison c = comparison_for(v, access);
    return v->other.of[access] &&
           hyc_first_difference(&c, v->other.of[access], v->spare.of[access], 0) < c.count;
}

static bool changes(stray_search *s, int changed, int access) {
    return differs(s, attempt_with_decoys(s, changed, &s->v->spare), access);
}

/* The guard that this access depends on, or -1. Results may also differ by chance, as when threads
 * race for places in a list, so the difference must come and go with that guard every time. */
static int find_read_guard(stray_search *s, int access) {
    const int guards = 2 * s->v->routine->access_count;
    int changed = 0;
    while (changed <= guards && !changes(s, changed, access))
        changed++;
    if (changed == 0 || changed > guards)
        return -1;
    for (int k = 0; k < CONFIRMATIONS; k++)
        for (int repeat = 0; repeat < 2 + k % 2; repeat++)
            if (changes(s, changed - (repeat > 0), access) != (repeat == 0))
                return -1;
    return changed - 1;
}

static hyc_status check_decoy(stray_search *s) {
    const verifier *v = s->v;
    const int count = v->routine->access_count;
    bool suspect[HYC_MAX_ACCESSES];
    hyc_status status = attempt_with_decoys(s, 2 * count, &s->v->spare);
    if (status != HYC_ERROR_ROUTINE)
        HYC_RETURN_IF_ERROR(status);
    for (int a = 0; a < count; a++)
        suspect[a] = differs(s, status, a);
    for (int a = 0; a < count; a++) {
        int guard = suspect[a] ? find_read_guard(s, a) : -1;
        if (guard < 0)
            continue;
        const hyc_access *access = &v->routine->accesses[guard / 2];
        bool sliced = s->how.length && hyc_is_sliced(access->view);
        return hyc_error(
            HYC_ERROR_VERIFY, "routine '%s', buffer '%s': on the %s it reads %s of the %s",
            v->routine->name, buffer_of(v, guard / 2)->name, hyc_side_name(s->how.side),
            guard % 2 ? "past the end" : "before the start",
            !sliced                ? "buffer"
            : access->window.scale ? "buffer or of a slice's halo"
                                   : "buffer or of a slice");
    }
    return HYC_OK;
}

static bool has_view(const verifier *v, hyc_view view, bool body) {
    for (int a = 0; a < v->routine->access_count; a++) {
        const hyc_access *access = &v->routine->accesses[a];
        if (access->view == view && !(body && (hyc_reduces(access->mode) || access->appends)))
            return true;
    }
    return false;
}

/* A routine that stays within its buffers gives the same results whatever lies round them. A step's
 * first visit tries every decoy, and each later round of a loop the next one in turn. */
static hyc_status check_stray_reads(verifier *v, hyc_side side) {
    stray_search s = {.v = v, .how = v->usual[side]};
    const int routine = hyc_routine_number(v->subject->algorithm, v->routine);
    const bool body = hyc_is_body_on(&v->trials.inputs, routine, side);
    if (body && !has_view(v, HYC_WHOLE, body) && !has_view(v, HYC_ROW, body))
        return HYC_OK; /* it has no pointer to stray with */
    s.how.inspected = false;
    if (has_view(v, HYC_ROW, body) && hyc_can_slice_on(&v->trials.inputs, routine, side))
        s.how = in_slices(v, s.how);
    s.status = attempt_with_decoys(&s, 0, &v->other);
    if (s.status != HYC_ERROR_ROUTINE)
        HYC_RETURN_IF_ERROR(s.status);
    const int visit = v->visits[s.how.step][side]++, others = HYC_DECOYS - 1;
    for (int k = 0; k < (visit == 0 ? others : 1); k++) {
        s.decoy = 1 + (visit + k) % others;
        HYC_RETURN_IF_ERROR(check_decoy(&s));
    }
    return HYC_OK;
}

static hyc_status check_slicing(verifier *v, hyc_side side) {
    if (!(v->routine->flags & HYC_OVER) ||
        hyc_index_count(v->subject->arguments.sizes, v->routine) < 2)
        return HYC_OK;
    HYC_RETURN_IF_ERROR(attempt(v, in_slices(v, v->usual[side]), &v->other));
    return expect_same(v, side, &v->other,
                       "it is declared %over, but depends on the slicing:", " in one piece and",
                       " in slices");
}

static hyc_status check_replay(verifier *v) {
    hyc_attempt replayed = v->usual[HYC_GPU_SIDE];
    replayed.replayed = true;
    HYC_RETURN_IF_ERROR(attempt(v, replayed, &v->other));
    return expect_same(
        v, HYC_GPU_SIDE, &v->other, "it is declared %replay, but", " when launched and",
        " when replayed; it must launch on call->stream, and depend only on its arguments");
}

static hyc_status check_side(verifier *v, int step, hyc_side side) {
    /* Threads would reduce an array into partials, which have no guards. */
    bool threaded = !(v->routine->flags & HYC_OVER);
    for (int a = 0; a < v->routine->access_count; a++)
        threaded &=
            !hyc_reduces(v->routine->accesses[a].mode) || v->routine->accesses[a].view != HYC_WHOLE;
    v->usual[side] =
        (hyc_attempt){.step = step, .side = side, .threaded = threaded, .inspected = true};
    /* First, since a stray read of the usual guards may give a wild index. */
    v->counts = &v->other;
    HYC_RETURN_IF_ERROR(check_stray_reads(v, side));
    v->counts = &v->results[side];
    HYC_RETURN_IF_ERROR(attempt(v, v->usual[side], &v->results[side]));
    HYC_RETURN_IF_ERROR(check_overwrites(v, side));
    HYC_RETURN_IF_ERROR(check_slicing(v, side));
    return side == HYC_GPU_SIDE && v->routine->flags & HYC_REPLAY ? check_replay(v) : HYC_OK;
}

static hyc_status check_step(void *visitor, int step) {
    verifier *v = visitor;
    int r = v->subject->algorithm->steps[step].target;
    v->routine = hyc_routine_at(v->subject->algorithm, step);
    bool ran[2] = {false, false};
    for (hyc_side side = HYC_CPU_SIDE; side <= HYC_GPU_SIDE; side++) {
        if (!hyc_can_try(&v->trials, r, side))
            continue;
        hyc_status status = check_side(v, step, side);
        ran[side] = status == HYC_OK;
        /* A stub may wait to be filled in, unless the call is going to need it. */
        if (status != HYC_ERROR_UNIMPLEMENTED || v->subject->policy[r] == hyc_device_of(side))
            HYC_RETURN_IF_ERROR(status);
    }
    if (!ran[HYC_CPU_SIDE] && !ran[HYC_GPU_SIDE])
        return HYC_ERROR_UNIMPLEMENTED;
    v->counts = &v->results[!ran[HYC_CPU_SIDE]];
    if (ran[HYC_CPU_SIDE] && ran[HYC_GPU_SIDE])
        HYC_RETURN_IF_ERROR(expect_same(v, HYC_CPU_SIDE, &v->results[HYC_GPU_SIDE],
                                        "the devices disagree:", " and the GPU", ""));
    else
        HYC_RETURN_IF_ERROR(
            hyc_note_missing(v->subject, r, ran[HYC_CPU_SIDE] ? HYC_GPU_SIDE : HYC_CPU_SIDE));
    hyc_commit_step(&v->trials, step, &v->results[!ran[HYC_CPU_SIDE]], v->walk.values);
    return HYC_OK;
}

static hyc_status check_order(verifier *v) {
    const hyc_algorithm *algorithm = v->subject->algorithm;
    HYC_GUARD_ARENA(&v->arena, &v->escape);
    HYC_RETURN_IF_ERROR(hyc_open_step_trials(&v->trials, v->subject, &v->arena));
    hyc_results *all[] = {&v->results[0], &v->results[1], &v->other, &v->spare};
    for (size_t k = 0; k < sizeof all / sizeof *all; k++)
        all[k]->storage = hyc_take_aligned(&v->arena, v->trials.result_bytes);
    HYC_NEW(&v->arena, v->visits, algorithm->step_count);
    HYC_NEW(&v->arena, v->padding, algorithm->buffer_count);
    for (int b = 0; b < algorithm->buffer_count; b++)
        if (algorithm->buffers[b].type.kind == HYC_OPAQUE)
            HYC_NEW(&v->arena, v->padding[b], algorithm->buffers[b].type.bytes);
    v->walk = (hyc_walk){.subject = v->subject,
                         .arena = &v->arena,
                         .visit = check_step,
                         .visitor = v,
                         .patience = LOOP_PATIENCE,
                         .sides = v->subject->arguments.sides};
    return hyc_walk_order(&v->walk);
}

hyc_status hyc_verify_subject(hyc_subject *subject, const hyc_verify_options *options) {
    verifier v = {.subject = subject};
    if (options)
        v.options = *options;
    if (!(v.options.tolerance >= 0))
        return hyc_error(HYC_ERROR_ARGUMENT, "verify: the tolerance is %g; it cannot be negative",
                         v.options.tolerance);
    HYC_RETURN_IF_ERROR(hyc_choose_sides(subject));
    hyc_status status = check_order(&v);
    hyc_close_step_trials(&v.trials);
    hyc_arena_free(&v.arena);
    free(v.noise);
    return status;
}
