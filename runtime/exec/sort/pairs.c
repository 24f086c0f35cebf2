/* Pairs are split by the leading digit of their ranks until a part fits a thread's cache, and that
 * is then sorted from its last digit to its first. So most data crosses the memory bus only twice.
 * Each part is measured first, and digits in which its keys agree cost nothing. */
#include "exec/sort/pairs.h"

#include "base/error.h"
#include "base/limits.h"
#include "exec/shares.h"

#include <float.h>
#include <stdatomic.h>
#include <string.h>

enum {
    WIDEST_DIGIT = 11, /* bits */
    NARROWEST_SPLIT = 8,
    MOST_DIGITS = 1 << WIDEST_DIGIT,
    WIDEST_FIRST_DIGIT = 16,
    LONGEST_INSERTED = 24,
    LEAST_ROWS_OF_TASK = 8192,
    CACHED_BYTES = 512 << 10, /* of a part, which needs as many again to move into */
    WANTED_BYTES = 64 << 10,  /* of the parts that a split aims at */
    TELLING_BITS = 6          /* beyond those that count a part's pairs: they tell most apart */
};

typedef struct sorter {
    hyc_call *call;
    const hyc_radix_loops *loops;
    size_t key_bytes, value_bytes;
    int mantissa_bits;    /* of an integer, all */
    hyc_pairs sides[2];   /* the caller's arrays, and the spare ones */
    size_t longest_alone; /* a longer part is split by all threads */
    hyc_ranks *ranks;     /* by task */
    size_t *places;       /* by task and digit */
} sorter;

/* Pairs whose final places are [first, first + length), and which are now there on one side. */
typedef struct part {
    size_t first, length;
    int side;
} part;

static int width_of(uint64_t number) {
    return number ? 64 - __builtin_clzll(number) : 0;
}

static hyc_pairs pairs_at(const sorter *s, int side, size_t first) {
    const hyc_pairs all = s->sides[side];
    return (hyc_pairs){all.keys + first * s->key_bytes,
                       s->value_bytes ? all.values + first * s->value_bytes : nullptr};
}

static hyc_pairs pairs_of(const sorter *s, part p) {
    return pairs_at(s, p.side, p.first);
}

static size_t bytes_of(const sorter *s, part p) {
    return p.length * (s->key_bytes + s->value_bytes);
}

static void bring_home(const sorter *s, part p) {
    const hyc_pairs from = pairs_of(s, p), home = pairs_at(s, 0, p.first);
    if (p.side != 0)
        memcpy(home.keys, from.keys, p.length * s->key_bytes);
    if (p.side != 0 && s->value_bytes)
        memcpy(home.values, from.values, p.length * s->value_bytes);
}

static hyc_digit leading_digit(const sorter *s, part p, hyc_ranks ranks) {
    const int bits = width_of(ranks.most - ranks.least);
    const int wanted =
        (int)hyc_clamp(width_of(bytes_of(s, p) / WANTED_BYTES), NARROWEST_SPLIT, WIDEST_DIGIT);
    const int width = bits <= WIDEST_DIGIT ? bits : wanted;
    return (hyc_digit){ranks, (UINT64_C(1) << width) - 1, bits - width};
}

/* Moves a part to the other side, in the order of a digit. Each digit's pairs end at `ends`. */
static part distribute(const sorter *s, part p, hyc_digit digit, size_t *ends) {
    const hyc_pairs from = pairs_of(s, p);
    memset(ends, 0, (digit.mask + 1) * sizeof *ends);
    s->loops->count(from.keys, p.length, digit, ends);
    for (size_t d = 0, place = p.first; d <= digit.mask; d++) {
        const size_t count = ends[d];
        ends[d] = place;
        place += count;
    }
    p.side = !p.side;
    s->loops->scatter(from, p.length, digit, ends, s->sides[p.side]);
    return p;
}

static part part_of_digit(part whole, const size_t *ends, size_t digit) {
    const size_t first = digit ? ends[digit - 1] : whole.first;
    return (part){first, ends[digit] - first, whole.side};
}

/* Sorts by the bits of the ranks from `shift` up to `end`, and brings the part home. */
[[gnu::noinline]] static void sort_by_bits(const sorter *s, part p, hyc_ranks ranks, int shift,
                                           int end) {
    size_t ends[MOST_DIGITS];
    const int widest = (int)hyc_clamp(width_of(p.length) - 1, 4, WIDEST_DIGIT);
    for (int passes = (end - shift + widest - 1) / widest; passes > 0; passes--) {
        const int width = (end - shift + passes - 1) / passes;
        p = distribute(s, p, (hyc_digit){ranks, (UINT64_C(1) << width) - 1, shift}, ends);
        shift += width;
    }
    bring_home(s, p);
}

static void sort_alone(const sorter *s, part p);

/* Long keys are sorted by their first bits alone, and then each run that agrees in those. */
static void sort_in_cache(const sorter *s, part p, hyc_ranks ranks) {
    const int bits = width_of(ranks.most - ranks.least);
    const int telling = width_of(p.length) + TELLING_BITS;
    const hyc_digit sorted = {ranks, UINT64_MAX,
                              bits > telling + WIDEST_DIGIT ? bits - telling : 0};
    sort_by_bits(s, p, ranks, sorted.shift, bits);
    for (size_t done = 0; sorted.shift > 0 && done < p.length;) {
        part run = {p.first + done, p.length - done, 0};
        const size_t start = s->loops->find_run(pairs_of(s, run).keys, &run.length, sorted);
        run.first += start;
        sort_alone(s, run);
        done += start + run.length;
    }
}

[[gnu::noinline]] static void split_alone(const sorter *s, part p, hyc_ranks ranks) {
    size_t ends[MOST_DIGITS];
    const hyc_digit digit = leading_digit(s, p, ranks);
    p = distribute(s, p, digit, ends);
    for (size_t d = 0; d <= digit.mask; d++)
        (digit.shift ? sort_alone : bring_home)(s, part_of_digit(p, ends, d));
}

static void sort_alone(const sorter *s, part p) {
    if (p.length <= LONGEST_INSERTED) {
        s->loops->insert(pairs_of(s, p), p.length);
        bring_home(s, p);
        return;
    }
    const hyc_ranks ranks = s->loops->measure(pairs_of(s, p).keys, p.length);
    if (bytes_of(s, p) <= CACHED_BYTES || ranks.least == ranks.most)
        sort_in_cache(s, p, ranks);
    else
        split_alone(s, p, ranks);
}

/* The split of one part by all threads. */
typedef struct split {
    const sorter *s;
    part whole;
    int tasks;
    hyc_digit digit;
    size_t *ends, parts; /* of those digits that have any pairs */
    atomic_size_t next_part;
} split;

static size_t *places_of(const split *t, int task) {
    return t->s->places + task * (t->digit.mask + 1);
}

static part share_of(const split *t, int task) {
    const hyc_nest_range share =
        hyc_part_of((hyc_nest_range){0, (int64_t)t->whole.length}, 64, task, t->tasks);
    return (part){t->whole.first + share.first, hyc_nest_length(share), t->whole.side};
}

static void measure_share(void *context, int task) {
    const split *t = context;
    const part p = share_of(t, task);
    t->s->ranks[task] = t->s->loops->measure(pairs_of(t->s, p).keys, p.length);
}

static void count_share(void *context, int task) {
    const split *t = context;
    const part p = share_of(t, task);
    memset(places_of(t, task), 0, (t->digit.mask + 1) * sizeof(size_t));
    t->s->loops->count(pairs_of(t->s, p).keys, p.length, t->digit, places_of(t, task));
}

static void scatter_share(void *context, int task) {
    const split *t = context;
    const part p = share_of(t, task);
    t->s->loops->scatter(pairs_of(t->s, p), p.length, t->digit, places_of(t, task),
                         t->s->sides[!p.side]);
}

static void bring_share_home(void *context, int task) {
    const split *t = context;
    bring_home(t->s, share_of(t, task));
}

static void sort_short_parts(void *context, [[maybe_unused]] int task) {
    split *t = context;
    for (size_t d; (d = t->next_part++) < t->parts;) {
        const part p = part_of_digit(t->whole, t->ends, d);
        if (p.length <= t->s->longest_alone)
            sort_alone(t->s, p);
    }
}

static hyc_status run(split *t, void (*each)(void *, int)) {
    return hyc_run_tasks(t->s->call, t->tasks, each, t);
}

static hyc_ranks ranks_of_all(const split *t) {
    hyc_ranks all = t->s->ranks[0];
    for (const hyc_ranks *own = t->s->ranks; own < t->s->ranks + t->tasks; own++) {
        all.least = own->least < all.least ? own->least : all.least;
        all.most = own->most > all.most ? own->most : all.most;
    }
    return all;
}

/* Within a digit, the tasks' pairs follow each other in the tasks' order. */
static void turn_counts_into_places(split *t) {
    for (size_t d = 0, place = t->whole.first; d <= t->digit.mask; d++) {
        const size_t first = place;
        for (int task = 0; task < t->tasks; task++) {
            const size_t count = places_of(t, task)[d];
            places_of(t, task)[d] = place;
            place += count;
        }
        if (place > first)
            t->ends[t->parts++] = place;
    }
}

/* Floats mostly crowd into a few of the exponents that they span, so a digit that is to split them
 * must reach into the mantissa. */
static hyc_digit widened(hyc_digit digit, int mantissa_bits, int widest) {
    constexpr int crowded_bits = 4;
    const int width = width_of(digit.mask), exponent_bits = digit.shift + width - mantissa_bits;
    const int wanted = exponent_bits - crowded_bits;
    const int more = wanted < widest - width ? wanted : widest - width;
    return more > 0 ? (hyc_digit){digit.ranks, ((digit.mask + 1) << more) - 1, digit.shift - more}
                    : digit;
}

/* `ends` has room for the digits of `widest` bits. */
static hyc_status sort_together(const sorter *s, part p, size_t *ends, int widest) {
    split t = {.s = s, .whole = p, .tasks = hyc_sorting_tasks(s->call, p.length), .ends = ends};
    HYC_RETURN_IF_ERROR(run(&t, measure_share));
    const hyc_ranks ranks = ranks_of_all(&t);
    if (ranks.least < ranks.most) {
        t.digit = widened(leading_digit(s, p, ranks), s->mantissa_bits, widest);
        HYC_RETURN_IF_ERROR(run(&t, count_share));
        turn_counts_into_places(&t);
        HYC_RETURN_IF_ERROR(run(&t, scatter_share));
        t.whole.side = !p.side;
    }
    if (t.digit.shift == 0)
        return run(&t, bring_share_home);
    HYC_RETURN_IF_ERROR(run(&t, sort_short_parts));
    size_t inner_ends[MOST_DIGITS];
    for (size_t d = 0; d < t.parts; d++)
        if (part_of_digit(t.whole, t.ends, d).length > s->longest_alone)
            HYC_RETURN_IF_ERROR(
                sort_together(s, part_of_digit(t.whole, t.ends, d), inner_ends, WIDEST_DIGIT));
    return HYC_OK;
}

int hyc_sorting_tasks(const hyc_call *call, size_t length) {
    return (int)hyc_clamp(length / LEAST_ROWS_OF_TASK, 1, hyc_thread_count(call));
}

hyc_status hyc_sort_pairs(hyc_call *call, hyc_type key, size_t value_bytes, hyc_pairs pairs,
                          hyc_pairs spare, size_t length) {
    const int tasks = hyc_sorting_tasks(call, length);
    sorter s = {.call = call,
                .loops = hyc_radix_loops_for(key, value_bytes),
                .key_bytes = key.bytes,
                .value_bytes = value_bytes,
                .mantissa_bits = key.kind != HYC_FLOATING ? 64
                                 : key.bytes == 4         ? FLT_MANT_DIG - 1
                                                          : DBL_MANT_DIG - 1,
                .sides = {pairs, spare},
                .longest_alone = length / tasks / 4 + LEAST_ROWS_OF_TASK};
    if (tasks == 1) {
        sort_alone(&s, (part){0, length, 0});
        return HYC_OK;
    }
    const int widest =
        (int)hyc_clamp(width_of(length / tasks / 8), WIDEST_DIGIT, WIDEST_FIRST_DIGIT);
    s.places = hyc_scratch(call, ((tasks + 1) * sizeof *s.places) << widest);
    s.ranks = hyc_scratch(call, tasks * sizeof *s.ranks);
    if (!s.places || !s.ranks)
        return HYC_ERROR_MEMORY;
    return sort_together(&s, (part){0, length, 0}, s.places + ((size_t)tasks << widest), widest);
}
