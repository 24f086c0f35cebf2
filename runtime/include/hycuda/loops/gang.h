/* A gang is a segment whose points take their body's own loop in lockstep, so that each round is a
 * loop over the lanes, which vectorises. The body is called for each lane in each phase, and keeps
 * its locals in the gang between them. */
#ifndef HYCUDA_LOOPS_GANG_H
#define HYCUDA_LOOPS_GANG_H

#include <hycuda/loops/dispatch.h>
#include <hycuda/loops/subscript.h>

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

/* Spare lanes get the last element. */
#define HYC_LOAD_LANES(lanes, elements, length)                                                    \
    for (int hyc_lane = 0; hyc_lane < (int)(length); hyc_lane++)                                   \
        (lanes)[hyc_lane] = (elements)[hyc_lane];                                                  \
    for (int hyc_lane = (int)(length); hyc_lane < HYC_GANG; hyc_lane++)                            \
    (lanes)[hyc_lane] = (elements)[(length) - 1]

/* In a nest, each lane's row of a matrix is copied into a column, once for all the other points. */
enum { HYC_TURNED_COLUMNS = 256 };
#define HYC_TURN_ROWS(turned, rows, length, columns)                                               \
    for (int hyc_lane = 0; hyc_lane < HYC_GANG; hyc_lane++)                                        \
    HYC_ROLLED_LOOP for (int hyc_k = 0; hyc_k < (int)(columns);                                    \
                         hyc_k++)(turned)[hyc_k][hyc_lane] =                                       \
        (rows)[HYC_POINT_OF_LANE(hyc_lane, length, true) * (columns) + hyc_k]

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

#define HYC_POINT_OF_LANE(lane, length, repeats)                                                   \
    ((repeats) && (lane) >= (int)(length) ? (int)(length) - 1 : (lane))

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
