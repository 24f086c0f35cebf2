/* Reductions in the CPU's loops. A loop keeps a total, folds terms into it, and converts it back at
 * the end. Totals are such that folding into them vectorises. */
#ifndef HYCUDA_LOOPS_REDUCE_H
#define HYCUDA_LOOPS_REDUCE_H

#include <hycuda/algorithm.h>
#include <hycuda/loops/dispatch.h>
#include <limits.h>
#include <math.h>

/* `yes` if the condition holds, and else `no`. GCC is two to three times faster with masks than
 * with a conditional here, and Clang a little slower. */
#ifdef __clang__
#define HYC_SELECT(Key, condition, yes, no) ((condition) ? (yes) : (no))
#else
#define HYC_SELECT(Key, condition, yes, no)                                                        \
    ((-(Key)(condition) & (yes)) | (~-(Key)(condition) & (no)))
#endif

/* Floating-point minima and maxima are taken over keys: integers in the order of the values. A NaN
 * gets the key that always wins, which is again the key of a NaN. */
#define HYC_DEFINE_KEYS(T, Key, highest)                                                           \
    typedef union hyc_##T##_bits {                                                                 \
        T real;                                                                                    \
        Key bits;                                                                                  \
    } hyc_##T##_bits;                                                                              \
    static inline Key hyc_##T##_key(T real, hyc_mode mode) {                                       \
        const Key bits = (hyc_##T##_bits){.real = real}.bits;                                      \
        const Key winner = mode == HYC_MAX ? (highest) : ~(highest);                               \
        const Key ordered = bits ^ HYC_SELECT(Key, bits < 0, highest, 0);                          \
        return HYC_SELECT(Key, real != real, winner, ordered);                                     \
    }                                                                                              \
    static inline T hyc_##T##_of_key(Key key) {                                                    \
        return (hyc_##T##_bits){.bits = key < 0 ? key ^ (highest) : key}.real;                     \
    }
HYC_DEFINE_KEYS(float, int32_t, INT32_MAX)
HYC_DEFINE_KEYS(double, int64_t, INT64_MAX)

// clang-format off
#define HYC_IDENTITY_SUM(T) ((T)0)
#define HYC_IDENTITY_MIN(T) ((T)_Generic((T){0}, float: INFINITY, double: INFINITY, \
    char: CHAR_MAX, signed char: SCHAR_MAX, short: SHRT_MAX, int: INT_MAX, long: LONG_MAX, \
    long long: LLONG_MAX, default: -1))
#define HYC_IDENTITY_MAX(T) ((T)_Generic((T){0}, float: -INFINITY, double: -INFINITY, \
    char: CHAR_MIN, signed char: SCHAR_MIN, short: SHRT_MIN, int: INT_MIN, long: LONG_MIN, \
    long long: LLONG_MIN, default: 0))

/* Floats are summed in double. Integers are summed unsigned, where no order of terms overflows. */
#define HYC_TERM_SUM(value) _Generic((value), float: (double)(value), double: (value), \
    float _Complex: (double _Complex)(value), double _Complex: (value), \
    long: (uint64_t)(value), long long: (uint64_t)(value), \
    unsigned long: (value), unsigned long long: (value), default: (unsigned)(value))
#define HYC_TERM_MIN(value) HYC_KEY(value, HYC_MIN)
#define HYC_TERM_MAX(value) HYC_KEY(value, HYC_MAX)
#define HYC_KEY(value, mode) _Generic((value), float: hyc_float_key((float)(value), mode), \
    double: hyc_double_key((double)(value), mode), default: +(value))

#define HYC_RESULT_SUM(T, total) ((T)(total))
#define HYC_RESULT_MIN(T, total) ((T)_Generic((T){0}, float: hyc_float_of_key((int32_t)(total)), \
    double: hyc_double_of_key((int64_t)(total)), default: (total)))
#define HYC_RESULT_MAX HYC_RESULT_MIN
// clang-format on

#define HYC_COMBINE_SUM(total, term) ((total) + (term))
#define HYC_COMBINE_MIN(total, term) ((term) < (total) ? (term) : (total))
#define HYC_COMBINE_MAX(total, term) ((term) > (total) ? (term) : (total))

/* `op` is SUM, MIN or MAX. */
#define HYC_IDENTITY(op, T) HYC_IDENTITY_##op(T)
#define HYC_TOTAL(op, T, total)                                                                    \
    __typeof__(HYC_TERM_##op((T)0)) total = HYC_TERM_##op(HYC_IDENTITY_##op(T))
#define HYC_ADD_TERM(op, total, value) ((total) = HYC_COMBINE_##op(total, HYC_TERM_##op(value)))
#define HYC_RESULT(op, T, total) HYC_RESULT_##op(T, total)

#define HYC_TOTAL_TYPE(op, T) __typeof__(HYC_TERM_##op((T)0))
#define HYC_NO_TOTAL(op, T) HYC_TERM_##op(HYC_IDENTITY(op, T))
#define HYC_MERGE(op, total, other) ((total) = HYC_COMBINE_##op(total, other))

/* A lane is one SIMD position's accumulator. It is like a total, except that it sums floats in
 * float, so it takes at most HYC_LANE_TERMS terms, for an error under 2e-5 of their magnitudes.
 * Lanes are explicit, so the order of a sum is the same whether or not its loop is vectorised. */
enum { HYC_LANE_TERMS = 256 };
#define HYC_LANE_SUM(term)                                                                         \
    _Generic((term), float: (term), float _Complex: (term), default: HYC_TERM_SUM(term))
#define HYC_LANE_MIN HYC_TERM_MIN
#define HYC_LANE_MAX HYC_TERM_MAX
#define HYC_LANE_TYPE(op, T) __typeof__(HYC_LANE_##op((T)0))
#define HYC_ADD_TO_LANE(op, lane, term) HYC_MERGE(op, lane, HYC_LANE_##op(term))

/* A chain's loop has a lane for each point of a segment, and drains them after HYC_DRAIN_SEGMENTS.
 */
enum { HYC_LANES_OF_CHAIN = 256, HYC_FEWEST_LANES = 16, HYC_DRAIN_SEGMENTS = 32 };

/* These are for a chain's lanes, whose count is not a constant. They stay in loops that are quick
 * to compile. */
#define HYC_CLEAR_CHAIN_LANES(op, T, lanes, count)                                                 \
    HYC_SAFE_LOOP HYC_CLEAR_LANES(op, T, lanes, count)
#define HYC_DRAIN_CHAIN_LANES(op, total, lanes, count)                                             \
    HYC_PRAGMA(GCC unroll 1)                                                                       \
    for (int hyc_gap = (count) / 2; hyc_gap >= HYC_FEWEST_LANES; hyc_gap /= 2)                     \
        HYC_SAFE_LOOP for (int hyc_lane = 0; hyc_lane < (hyc_gap & -HYC_FEWEST_LANES); hyc_lane++) \
            HYC_MERGE(op, (lanes)[hyc_lane], (lanes)[hyc_lane + hyc_gap]);                         \
    HYC_DRAIN_LANES(op, total, lanes, HYC_FEWEST_LANES)

/* A power of two, for a range of so many points. */
static inline int hyc_count_lanes(int64_t points) {
    int lanes = HYC_FEWEST_LANES;
    while (lanes < points && lanes < HYC_LANES_OF_CHAIN)
        lanes *= 2;
    return lanes;
}

#define HYC_CLEAR_LANES(op, T, lanes, count)                                                       \
    for (int hyc_lane = 0; hyc_lane < (count); hyc_lane++)                                         \
    (lanes)[hyc_lane] = HYC_EMPTY_ACCUMULATOR(op, T)

/* `count` is a constant power of two. Unrolled, the lanes stay in registers. */
#define HYC_DRAIN_LANES(op, total, lanes, count)                                                   \
    HYC_PRAGMA(GCC unroll 4)                                                                       \
    for (int hyc_gap = (count) / 2; hyc_gap > 0; hyc_gap /= 2)                                     \
        for (int hyc_lane = 0; hyc_lane < hyc_gap; hyc_lane++)                                     \
            HYC_MERGE(op, (lanes)[hyc_lane], (lanes)[hyc_lane + hyc_gap]);                         \
    HYC_MERGE(op, total, (lanes)[0])

/* An accumulator's first value. For a float sum it is minus zero, which compilers cannot turn into
 * a slow memset. */
#define HYC_EMPTY_ACCUMULATOR(op, T) HYC_EMPTY_##op(T)
#define HYC_EMPTY_SUM(T) (-HYC_TERM_SUM((T)0))
#define HYC_EMPTY_MIN(T) HYC_TERM_MIN(HYC_IDENTITY_MIN(T))
#define HYC_EMPTY_MAX(T) HYC_TERM_MAX(HYC_IDENTITY_MAX(T))

/* The type in which hyc_fold accumulates. A float would stop growing after 2^24 equal terms. */
#define HYC_CELL(op, T) __typeof__(HYC_CELL_##op((T)0))
#define HYC_CELL_SUM(zero)                                                                         \
    _Generic((zero), float: 0.0, float _Complex: (double _Complex)0, default: (zero))
#define HYC_CELL_MIN(zero) (zero)
#define HYC_CELL_MAX(zero) (zero)

/* The type through which a body reaches an array of cells, and its value for an operand. */
#define HYC_CELLS(op, T) HYC_CELL(op, T) *
#define HYC_CELLS_AT(op, T, operand, length) (HYC_CELLS(op, T))(operand)

/* A complex cell is two real ones. */
#define HYC_FOLD(mode, cells, index, value)                                                        \
    __extension__({                                                                                \
        const __typeof__(*(cells)) hyc_whole = (value);                                            \
        __typeof__(__real__ * (cells)) *const hyc_parts = (void *)&(cells)[index];                 \
        HYC_FOLD_PART(mode, hyc_parts, __real__ hyc_whole);                                        \
        if (sizeof hyc_whole > sizeof *hyc_parts)                                                  \
            HYC_FOLD_PART(mode, hyc_parts + 1, __imag__ hyc_whole);                                \
    })

/* Each thread has cells of its own, except in a nest whose work would not repay the copies. */
#define HYC_FOLD_PART(mode, cell, value)                                                           \
    __extension__({                                                                                \
        __typeof__(*(cell)) *const hyc_target = (cell), hyc_addend = (value);                      \
        if (hyc_in->hyc_shares_cells) {                                                            \
            __typeof__(*hyc_target) hyc_old, hyc_new;                                              \
            __atomic_load(hyc_target, &hyc_old, __ATOMIC_RELAXED);                                 \
            do {                                                                                   \
                hyc_new = hyc_old;                                                                 \
                HYC_FOLD_ALONE(mode, &hyc_new, hyc_addend);                                        \
            } while (!__atomic_compare_exchange(hyc_target, &hyc_old, &hyc_new, true,              \
                                                __ATOMIC_RELAXED, __ATOMIC_RELAXED));              \
        } else {                                                                                   \
            HYC_FOLD_ALONE(mode, hyc_target, hyc_addend);                                          \
        }                                                                                          \
    })

#define HYC_FOLD_ALONE(mode, cell, value)                                                          \
    __extension__({                                                                                \
        __typeof__(*(cell)) *const hyc_cell = (cell), hyc_term = (value);                          \
        if ((hyc_mode)(mode) == HYC_SUM)                                                           \
            *hyc_cell = HYC_TERM_SUM(*hyc_cell) + HYC_TERM_SUM(hyc_term);                          \
        else if (isnan((double)hyc_term) ||                                                        \
                 ((hyc_mode)(mode) == HYC_MIN ? hyc_term < *hyc_cell : hyc_term > *hyc_cell))      \
            *hyc_cell = hyc_term;                                                                  \
    })

#endif
