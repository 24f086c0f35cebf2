/* A gang is a segment whose points take their body's own loop in lockstep, so that each round is a
 * loop over the lanes, which vectorises. The body is called for each lane in each phase, and keeps
 * its locals in the gang between them. */
#ifndef HYCUDA_LOOPS_GANG_H
#define HYCUDA_LOOPS_GANG_H

#include <hycuda/loops/dispatch.h>
#include <hycuda/loops/lists.h>

/* A bundle is the rounds that a lane takes in one call. It uses up whole blocks of a hyc_rng. */
enum { HYC_GANG = 64, HYC_ROUNDS_IN_BUNDLE = 4 };

/* Up to the loop, some of its rounds, and the rest of the body. */
typedef enum hyc_phase { HYC_ENTERING, HYC_LOOPING, HYC_LEAVING } hyc_phase;

/* A lane's own is the next phase that it takes part in, unless its body has returned. */
enum { HYC_RETURNED = HYC_LEAVING + 1 };

typedef struct hyc_lane_visit {
    hyc_phase phase;
    int lane, rounds;
    int64_t counter;
} hyc_lane_visit;

/* A gang points at arrays that are separate variables. In one structure, GCC would test at run time
 * whether they overlap, over spans so rough that it would always choose the scalar loop. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define HYC_POINT_AT_ARRAY(T, name, extents) __typeof__(&(*(T(*) extents)0)[0]) name;
#define HYC_DECLARE_ARRAY(T, name, extents)                                                        \
    _Alignas(64) T name extents;                                                                   \
    hyc_gang.name = name;
// NOLINTEND(bugprone-macro-parentheses)

HYC_INLINE void hyc_start_gang(int *phases, int length) {
    for (int lane = 0; lane < HYC_GANG; lane++)
        phases[lane] = lane < length ? HYC_ENTERING : HYC_RETURNED;
}

HYC_INLINE bool hyc_any_loops(const int *phases) {
    int any = 0;
    for (int lane = 0; lane < HYC_GANG; lane++)
        any |= phases[lane] == HYC_LOOPING;
    return any;
}

/* Whether some lane of `hyc_gang` may take so many more of the rounds `hyc_left`. */
#define HYC_HAS_ROUNDS(count, pure)                                                                \
    (hyc_left.lower < hyc_left.upper && hyc_left.upper - hyc_left.lower >= (count) &&              \
     ((pure) || hyc_any_loops(hyc_gang.hyc_phases)))

/* Spare lanes get the last element. */
#define HYC_LOAD_LANES(lanes, elements, length)                                                    \
    for (int hyc_lane = 0; hyc_lane < (int)(length); hyc_lane++)                                   \
        (lanes)[hyc_lane] = (elements)[hyc_lane];                                                  \
    for (int hyc_lane = (int)(length); hyc_lane < HYC_GANG; hyc_lane++)                            \
    (lanes)[hyc_lane] = (elements)[(length) - 1]

/* In a nest, each lane's row of a matrix is copied into a column, once for all the other points.
 * The next gang's rows start to load meanwhile. */
enum { HYC_TURNED_COLUMNS = 256 };
#define HYC_TURN_ROWS(turned, rows, length, columns)                                               \
    for (int hyc_lane = 0; hyc_lane < HYC_GANG; hyc_lane++) {                                      \
        hyc_fetch(rows, sizeof *(rows), (hyc_lane + HYC_GANG) * (columns));                        \
        HYC_ROLLED_LOOP                                                                            \
        for (int hyc_k = 0; hyc_k < (int)(columns); hyc_k++)                                       \
            (turned)[hyc_k][hyc_lane] =                                                            \
                (rows)[HYC_POINT_OF_LANE(hyc_lane, length, true) * (columns) + hyc_k];             \
    }

/* The body's loop, in one call. */
#define HYC_FOR_ROUNDS(...)                                                                        \
    HYC_PRAGMA(GCC unroll 4) for (; hyc_round < hyc_visit.rounds; hyc_round++, __VA_ARGS__)

/* Runs over the lanes that are in a phase, as `hyc_base + hyc_within`. As in HYC_FOR_POINTS,
 * a loop `in_vectors` has no remainder. If it is `pure`, its spare lanes repeat the last point,
 * since GCC cannot make a load that all lanes share under a mask. */
enum { HYC_GANG_VECTOR = 16 };
#define HYC_FOR_LANES(phases, phase, length, in_vectors, pure)                                     \
    for (int hyc_base = 0; hyc_base < (int)(length);                                               \
         hyc_base += (in_vectors) ? (int)HYC_GANG_VECTOR : (int)HYC_GANG)                          \
        HYC_ROLLED_LOOP                                                                            \
    for (int hyc_within = 0; hyc_within < ((in_vectors) ? HYC_GANG_VECTOR : (int)(length));        \
         hyc_within++)                                                                             \
        if ((pure) || (phases)[hyc_base + hyc_within] == (phase))

/* The same over all lanes of a pure gang, whose locals can then stay in registers. Spare lanes
 * repeat the last point. */
#define HYC_FOR_ALL_LANES(phases, phase, length, in_vectors, pure)                                 \
    for (int hyc_base = 0; hyc_base < 1; hyc_base++)                                               \
        HYC_PRAGMA(GCC unroll 8)                                                                   \
    for (int hyc_within = 0; hyc_within < HYC_GANG; hyc_within++)

#define HYC_POINT_OF_LANE(lane, length, repeats)                                                   \
    ((repeats) && (lane) >= (int)(length) ? (int)(length) - 1 : (lane))

/* What the lanes note of one fold statement, in each round of a call. The flags are as wide as a
 * float, so that they do not make the loop's vectors longer. */
#define HYC_NOTES(T, places, rounds)                                                               \
    struct {                                                                                       \
        _Alignas(64) int hyc_due[rounds][HYC_GANG];                                                \
        T hyc_values[rounds][HYC_GANG];                                                            \
        int64_t hyc_places[places][rounds][HYC_GANG];                                              \
    }
#define HYC_NOTED(notes) (notes)[hyc_round][hyc_visit.lane]
#define HYC_PLACE(fold, axis, ...) HYC_NOTED((fold)->hyc_places[axis]) = HYC_INTEGER(__VA_ARGS__)
#define HYC_DEFER(fold, places, ...)                                                               \
    (void)(places, HYC_NOTED((fold)->hyc_values) = (__VA_ARGS__), HYC_NOTED((fold)->hyc_due) = 1)

/* Clears the flags, and gives a bit for each of the first `length` that was set. */
HYC_INLINE uint64_t hyc_take_due(int *due, int length) {
    unsigned char flags[HYC_GANG];
    for (int lane = 0; lane < HYC_GANG; lane++) {
        flags[lane] = (unsigned char)due[lane];
        due[lane] = 0;
    }
    return hyc_bits_of_flags(flags) & UINT64_MAX >> (HYC_GANG - length);
}

/* Calls `make` for each fold that the lanes have noted in so many rounds. */
#define HYC_MAKE_FOLDS(fold, rounds, length, make, cells)                                          \
    HYC_ROLLED_LOOP                                                                                \
    for (int hyc_round = 0; hyc_round < (rounds); hyc_round++) {                                   \
        uint64_t hyc_due = hyc_take_due((fold)->hyc_due[hyc_round], length);                       \
        for (; hyc_due; hyc_due &= hyc_due - 1)                                                    \
            make(hyc_in, cells, fold, hyc_round,                                                   \
                 (hyc_lane_visit){.lane = __builtin_ctzll(hyc_due)});                              \
    }

/* The members of a hyc_rng, each in an array of its own. */
#define HYC_RNG_MEMBERS(X, ...)                                                                    \
    X(uint64_t, seed, __VA_ARGS__)                                                                 \
    X(uint64_t, stream, __VA_ARGS__)                                                               \
    X(uint64_t, next_block, __VA_ARGS__)                                                           \
    X(double, spare_double, __VA_ARGS__)                                                           \
    X(float, spare, __VA_ARGS__)                                                                   \
    X(uint32_t, word, __VA_ARGS__)                                                                 \
    X(uint32_t, second, __VA_ARGS__)                                                               \
    X(uint32_t, third, __VA_ARGS__)                                                                \
    X(uint32_t, fourth, __VA_ARGS__)                                                               \
    X(uint32_t, words, __VA_ARGS__)                                                                \
    X(uint32_t, normals, __VA_ARGS__)                                                              \
    X(uint32_t, double_normals, __VA_ARGS__)
#define HYC_DECLARE_MEMBER(T, member, count) T member[count];
#define HYC_SAVE_MEMBER(T, member, lanes, g) (lanes).member[hyc_visit.lane] = (g).member;
#define HYC_RESTORE_MEMBER(T, member, lanes, g) (g).member = (lanes).member[hyc_visit.lane];

typedef struct hyc_rng_lanes {
    HYC_RNG_MEMBERS(HYC_DECLARE_MEMBER, HYC_GANG)
} hyc_rng_lanes;

/* Whether each lane that loops has used up its block, and has no spare draw. */
HYC_INLINE bool hyc_are_at_blocks(const hyc_rng_lanes *g, const int *phases) {
    uint32_t hyc_odd = 0;
    for (int lane = 0; lane < HYC_GANG; lane++)
        if (phases[lane] == HYC_LOOPING)
            hyc_odd |= g->words[lane] % 4 | (g->normals[lane] | g->double_normals[lane]) % 2;
    return !hyc_odd;
}

#define HYC_SAVE_RNG(lanes, g) HYC_RNG_MEMBERS(HYC_SAVE_MEMBER, lanes, g)

/* A bundle starts only where hyc_are_at_blocks. With the low bits cleared the compiler knows that
 * too, and so which draws start a block. */
#define HYC_RESTORE_RNG(lanes, g)                                                                  \
    HYC_RNG_MEMBERS(HYC_RESTORE_MEMBER, lanes, g)                                                  \
    if (hyc_visit.rounds == HYC_ROUNDS_IN_BUNDLE) {                                                \
        (g).words &= ~3U;                                                                          \
        (g).normals &= ~1U;                                                                        \
        (g).double_normals &= ~1U;                                                                 \
    }

#endif
