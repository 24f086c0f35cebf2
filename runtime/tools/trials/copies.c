#include "tools/trials/copies.h"

#include "base/host_memory.h"
#include "tools/trials/findings.h"

enum {
    GUARD_ELEMENTS = 1024, /* a whole block of threads that forgot its bound */
    LONGEST_GUARD = 1 << 20,
    GUARD_BYTE = 0xA5,
};

static hyc_type type_of(const hyc_copies *c, int access) {
    return c->trials->inputs.algorithm->buffers[c->routine->accesses[access].buffer].type;
}

/* Each slice gives a part of such a reduction. One into the slices of a buffer is complete. */
static bool is_partial(const hyc_access *access) {
    return hyc_reduces(access->mode) && !hyc_is_sliced(access->view);
}

static void move(const hyc_step_trials *trials, hyc_move move) {
    hyc_move_with_team(move, trials->inputs.threads, trials->inputs.limits.strip);
}

/* A window counts in whole rows. */
static void find_region(const hyc_copies *c, const hyc_access *access, struct hyc_copy *copy) {
    const hyc_plan_inputs *in = &c->trials->inputs;
    copy->region = hyc_region_of(hyc_footprint_of(in, c->routine, access), c->first, c->count);
    copy->origin = copy->region.offset;
    copy->from_end = copy->from_start = 0;
    if (!access->window.scale || c->count == c->total || (access->window.wraps && !c->unwrapped))
        return;
    hyc_footprint footprint = hyc_row_footprint(in, c->routine, access);
    int64_t rows = in->sizes[c->routine->bounds[0]], inner = c->total / rows;
    int64_t first = c->first / inner, count = (c->first + c->count - 1) / inner + 1 - first;
    copy->region = hyc_region_of(footprint, first, count);
    if (access->window.wraps) {
        copy->from_end = hyc_region_of(footprint, first + rows, count).bytes;
        copy->from_start = hyc_region_of(footprint, first - rows, count).bytes;
    }
}

/* Slices on the GPU get only the rows that they need from the other end, if all such windows can.
 */
static bool can_unwrap(const hyc_copies *c) {
    bool all = c->count < c->total && c->attempt->side == HYC_GPU_SIDE;
    for (int a = 0; all && a < c->routine->access_count; a++)
        all = !c->routine->accesses[a].window.wraps ||
              hyc_row_footprint(&c->trials->inputs, c->routine, &c->routine->accesses[a]).per_index;
    return all;
}

void hyc_lay_out_copies(hyc_copies *c) {
    const hyc_plan_inputs *in = &c->trials->inputs;
    bool body = hyc_is_body_on(in, in->algorithm->steps[c->attempt->step].target, c->attempt->side);
    c->bytes = 0;
    c->unwrapped = can_unwrap(c);
    for (int a = 0; a < c->routine->access_count; a++) {
        const hyc_access *access = &c->routine->accesses[a];
        struct hyc_copy *copy = &c->of[a];
        find_region(c, access, copy);
        copy->type = hyc_partial_type(type_of(c, a), access, body);
        size_t bytes = copy->region.bytes / type_of(c, a).bytes * copy->type.bytes;
        size_t guard = hyc_clamp(GUARD_ELEMENTS * copy->type.bytes + bytes / 2, 0, LONGEST_GUARD);
        copy->before = c->bytes;
        copy->start = hyc_round_up(copy->before + guard + copy->from_end, HYC_ALIGNMENT);
        copy->end = copy->start + bytes;
        c->bytes = copy->after = hyc_round_up(copy->end + copy->from_start + guard, HYC_ALIGNMENT);
    }
}

size_t hyc_start_results(const hyc_copies *c, char *const *values, hyc_results *results) {
    size_t all = 0;
    for (int a = 0; a < c->routine->access_count; a++) {
        const hyc_access *access = &c->routine->accesses[a];
        size_t bytes = hyc_writes(access->mode) ? c->trials->inputs.bytes[access->buffer] : 0;
        if (results) {
            results->of[a] = hyc_writes(access->mode) ? results->storage + all : nullptr;
            move(c->trials,
                 (hyc_move){results->of[a],
                            hyc_needs_contents(access) ? values[access->buffer] : nullptr, bytes,
                            hyc_reduces(access->mode)
                                ? hyc_identity_pattern(type_of(c, a), access->mode)
                            : access->appends ? 0
                                              : c->attempt->poison * UINT64_C(0x0101010101010101)});
        }
        all += hyc_round_up(bytes, HYC_ALIGNMENT);
    }
    return all;
}

void hyc_commit_step(const hyc_step_trials *trials, int step, const hyc_results *results,
                     char *const *values) {
    const hyc_routine *routine = hyc_routine_at(trials->inputs.algorithm, step);
    for (int a = 0; a < routine->access_count; a++) {
        int b = routine->accesses[a].buffer;
        if (results->of[a])
            move(trials, (hyc_move){values[b], results->of[a], trials->inputs.bytes[b], 0});
    }
}

static uint64_t scrambled(uint64_t bits) {
    for (int round = 0; round < 3; round++)
        bits = (bits ^ bits >> 31) * UINT64_C(0x9E3779B97F4A7C15);
    return bits;
}

static double number_at(hyc_type type, const char *data, size_t k) {
    return hyc_load(type, data + k * type.bytes).real;
}

/* Changes the last three bits of floating-point numbers at random, as rounding might have, unless
 * all of them are integers. */
static void jitter(hyc_type type, char *data, size_t count, uint64_t seed) {
    size_t whole = 0;
    while (whole < count && number_at(type, data, whole) == floor(number_at(type, data, whole)))
        whole++;
    for (size_t k = 0; whole < count && k < count; k++)
        if (isnormal(number_at(type, data, k)))
            data[k * type.bytes] ^= (char)(scrambled(scrambled(seed) + k) >> 61);
}

/* Each access has a guard byte of its own, so that copying one guard to another shows. */
static unsigned char guard_byte(int access) {
    return GUARD_BYTE + access % 64;
}

void hyc_pack_copies(const hyc_copies *c, char *const *values, const hyc_results *results) {
    const hyc_attempt *attempt = c->attempt;
    char *block = c->trials->block;
    for (int a = 0; a < c->routine->access_count; a++) {
        const hyc_access *access = &c->routine->accesses[a];
        const struct hyc_copy *copy = &c->of[a];
        hyc_guarded g = {a, block + copy->before, block + copy->start - copy->from_end,
                         block + copy->end + copy->from_start, block + copy->after};
        memset(g.before, guard_byte(a), g.start - g.before);
        memset(g.end, guard_byte(a), g.after - g.end);
        const char *from = results->of[a] ? results->of[a] : values[access->buffer];
        move(c->trials,
             (hyc_move){block + copy->start,
                        is_partial(access) ? nullptr : from + copy->region.offset,
                        copy->end - copy->start, hyc_identity_pattern(copy->type, access->mode)});
        if (copy->from_end || copy->from_start) {
            size_t all = c->trials->inputs.bytes[access->buffer];
            memcpy(g.start, from + all - copy->from_end, copy->from_end);
            memcpy(block + copy->end, from, copy->from_start);
        }
        hyc_type part = hyc_part_type(copy->type);
        if (attempt->jitter && part.kind == HYC_FLOATING && hyc_reads(access->mode))
            jitter(part, block + copy->start, copy->region.bytes / part.bytes,
                   (uint64_t)attempt->jitter << 32 | (uint64_t)(c->first + a));
        if (attempt->fill_guards)
            attempt->fill_guards(attempt->context, &g);
    }
}

void hyc_unpack_copies(const hyc_copies *c, hyc_results *results) {
    for (int a = 0; a < c->routine->access_count; a++) {
        const hyc_access *access = &c->routine->accesses[a];
        const struct hyc_copy *copy = &c->of[a];
        const char *from = c->trials->block + copy->start;
        char *to = results->of[a];
        hyc_type type = type_of(c, a);
        if (to && !is_partial(access))
            move(c->trials, (hyc_move){to + copy->region.offset, from, copy->region.bytes, 0});
        for (; is_partial(access) && from < c->trials->block + copy->end;
             from += copy->type.bytes, to += type.bytes)
            hyc_store(
                type, to,
                hyc_reduce(type, access->mode, hyc_load(type, to), hyc_load(copy->type, from)));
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

static hyc_finding finding_at(const hyc_copies *c, int access) {
    const hyc_subject *subject = c->trials->subject;
    return (hyc_finding){subject->algorithm, &subject->arguments, c->routine,
                         c->routine->accesses[access].buffer, 0};
}

static hyc_status inspect_guards(const hyc_copies *c, int a) {
    const struct hyc_copy *copy = &c->of[a];
    size_t start = copy->start - copy->from_end, end = copy->end + copy->from_start;
    size_t at = first_other(c->trials->block, end, copy->after, guard_byte(a));
    bool past = at < copy->after;
    if (!past && (at = first_other(c->trials->block, copy->before, start, guard_byte(a))) == start)
        return HYC_OK;
    hyc_finding f = finding_at(c, a);
    int64_t offset = (int64_t)(at - copy->start + copy->region.offset),
            element = (int64_t)copy->type.bytes;
    f.element = (offset < 0 ? offset - element + 1 : offset) / element;
    return hyc_report_finding(
        &f, "on the %s it writes %s of the %s", hyc_side_name(c->attempt->side),
        past ? "past the end" : "before the start",
        copy->region.bytes < f.arguments->bytes[f.buffer] ? "slice" : "buffer");
}

hyc_status hyc_inspect_copies(const hyc_copies *c, char *const *values) {
    for (int a = 0; a < c->routine->access_count; a++)
        HYC_RETURN_IF_ERROR(inspect_guards(c, a));
    for (int a = 0; a < c->routine->access_count; a++) {
        const hyc_access *access = &c->routine->accesses[a];
        const struct hyc_copy *copy = &c->of[a];
        if (access->mode == HYC_READ)
            HYC_RETURN_IF_ERROR(hyc_check_unwritten(finding_at(c, a), c->attempt->side,
                                                    values[access->buffer] + copy->region.offset,
                                                    c->trials->block + copy->start, copy->region));
    }
    return HYC_OK;
}
