/* What the body of a %for sees. It means the same in C and in CUDA C++. */
#ifndef HYCUDA_BODY_H
#define HYCUDA_BODY_H

#include <hycuda/algorithm.h>
#include <hycuda/kernel.h>
#include <hycuda/loops/lists.h>
#include <hycuda/loops/modulus.h>
#include <hycuda/loops/round.h>
#include <hycuda/loops/subscript.h>
#include <hycuda/portable/types.h>

#ifdef __CUDACC__
#include <hycuda/loops/fold.cuh>
#include <hycuda/loops/joint.cuh>
#else
#include <hycuda/loops/reduce.h>
#include <hycuda/loops/segment.h>
#endif

/* Last, because its macros would break the C++ library's headers. */
#include <hycuda/loops/generic_math.h>
#ifndef __CUDACC__
#include <hycuda/loops/vector_math.h>
#endif

/* A header of the spec may have its own of these. */
#undef HYC_ABS
#define HYC_ABS(x) hyc_abs(x)
#ifndef abs
#define abs(x) HYC_ABS(x)
#endif
#ifndef min
#define min(...) hyc_min(__VA_ARGS__)
#endif
#ifndef max
#define max(...) hyc_max(__VA_ARGS__)
#endif

#define HYC_MAYBE_UNUSED __attribute__((unused))

// clang-format off
#ifdef __CUDACC__
#define HYC_BODY HYC_MAYBE_UNUSED static __device__ __forceinline__ void
#define HYC_ZERO {}
#else
#define HYC_BODY HYC_MAYBE_UNUSED static inline __attribute__((always_inline)) void
#define HYC_ZERO {0}
#endif
// clang-format on

/* A gang's lane hides this with whether it is at the start of the body. */
enum { hyc_starts = true };

#define HYC_CLEAR_ROW(T, row, length)                                                              \
    for (int64_t hyc_k = 0; hyc_starts && hyc_k < (length); hyc_k++) {                             \
        T hyc_zero = HYC_ZERO;                                                                     \
        (row)[hyc_k] = hyc_zero;                                                                   \
    }

/* What the GPU's memory adds to the k-th round, so that one launch serves many rounds. */
#ifdef __CUDACC__
#define HYC_ROUND_BASE(k) (hyc_in->hyc_round_bases ? hyc_in->hyc_round_bases[k] : 0)
#else
#define HYC_ROUND_BASE(k) 0
#endif

/* Whether a body's tests for the border have known results. */
#ifdef __CUDACC__
#define HYC_IS_INSIDE false
#else
#define HYC_IS_INSIDE hyc_in->hyc_is_inside
#endif

/* The generator puts the first before a short loop that compilers would take for too large to
 * unroll, and the second before a long loop of draws, which then have known places in their block.
 * The third is for loops that only GCC would leave rolled. */
#ifdef __CUDACC__
#define HYC_UNROLL_WHOLE _Pragma("unroll")
#define HYC_UNROLL_BY_BLOCKS _Pragma("unroll 4")
#else
#define HYC_UNROLL_WHOLE _Pragma("GCC unroll 64")
#define HYC_UNROLL_BY_BLOCKS
#endif

/* What hyc_atomic_cas becomes in a nest's body. Where one thread runs the whole nest it needs no
 * lock, which would keep the cache misses of neighbouring points from overlapping. */
#ifdef __CUDACC__
#define HYC_CAS_IN_NEST hyc_atomic_cas
#else
#define HYC_CAS_IN_NEST(address, expected, desired)                                                \
    __extension__({                                                                                \
        __typeof__(*(address)) *const hyc_word = (address);                                        \
        __typeof__(*hyc_word) hyc_expected = (expected), hyc_desired = (desired), hyc_found;       \
        if (hyc_in->hyc_is_alone) {                                                                \
            hyc_found = *hyc_word;                                                                 \
            if (__builtin_memcmp(&hyc_found, &hyc_expected, sizeof hyc_found) == 0)                \
                *hyc_word = hyc_desired;                                                           \
        } else {                                                                                   \
            hyc_found = hyc_atomic_cas(hyc_word, hyc_expected, hyc_desired);                       \
        }                                                                                          \
        hyc_found;                                                                                 \
    })
#endif

/* Only the GPU has joint loops. */
#ifndef __CUDACC__
#define HYC_JOIN(...)
#define HYC_END_JOIN
#define HYC_JOINT_TURN
#define HYC_JOINT_ROUND(name)
#define HYC_END_JOINT_TURN
#define HYC_LEND_ROW(name)
#define HYC_BORROW_VALUE(name)
#define HYC_BORROW_INDEX(name)
#define HYC_BORROW_ROW(name)
#endif

/* Where `return` goes, so that elements are stored all the same. */
#define HYC_DONE                                                                                   \
    hyc_done:                                                                                      \
    HYC_MAYBE_UNUSED

/* Ends each block of a body, with the names of the buffers that it writes. Declaring them again is
 * an error if a macro has declared one in that block, which the checks of the spec cannot see.
 * Compilers show the line with the comment. */
// clang-format off
#define HYC_NOT_HIDDEN(...)                                                                        \
    enum { __VA_ARGS__ }; /* a local hides a buffer that the body writes: rename the local */
// clang-format on

#define HYC_DECLARE_CELLS(buffer, mode, length)                                                    \
    enum { hyc_mode_##buffer = (mode) };                                                           \
    HYC_MAYBE_UNUSED const int64_t hyc_length_##buffer = (length)

#define HYC_ADMIT_INDEX(name, length)                                                              \
    __extension__({                                                                                \
        const bool hyc_in_range = HYC_IS_WITHIN(hyc_index, length);                                \
        HYC_ASSERT(hyc_in_range, "%s has no element %lld", name, (long long)hyc_index) ||          \
            HYC_LEAVE_LOOP;                                                                        \
    })

/* Folds `value` into element `k` of a buffer whose mode is +, min or max. The body has no other
 * way to such a buffer, since plain stores would race on the GPU. */
#define hyc_fold(buffer, k, value)                                                                 \
    __extension__({                                                                                \
        const int64_t hyc_index = (k);                                                             \
        if (HYC_ADMIT_INDEX(#buffer, hyc_length_##buffer))                                         \
            HYC_FOLD_AT(buffer, hyc_index, value);                                                 \
    })

/* The same, for the cell at `place` in a group of neighbours whose last is at `last`. All of them
 * first ask whether the whole group is in range, which the compiler does once. The empty statement
 * keeps it from making both tests. */
#ifdef __CUDACC__
#define HYC_FOLD_IN_GROUP(place, last, buffer, k, value)                                           \
    __extension__({                                                                                \
        const int64_t hyc_index = (k), hyc_groups = hyc_greater(hyc_length_##buffer - (last), 0);  \
        if (__builtin_expect(HYC_IS_WITHIN((uint64_t)hyc_index - (place), hyc_groups), 1) || ({    \
                __asm__ volatile("");                                                              \
                HYC_ADMIT_INDEX(#buffer, hyc_length_##buffer);                                     \
            }))                                                                                    \
            HYC_FOLD_AT(buffer, hyc_index, value);                                                 \
    })
#else
/* The group's cells are reached from one pointer, which GCC would take apart if it saw through it.
 */
#define HYC_FOLD_IN_GROUP(place, last, buffer, k, value)                                           \
    __extension__({                                                                                \
        const uint64_t hyc_base = (uint64_t)(int64_t)(k) - (place);                                \
        if (__builtin_expect(                                                                      \
                HYC_IS_WITHIN(hyc_base, hyc_greater(hyc_length_##buffer - (last), 0)), 1)) {       \
            __typeof__(*hyc_at_##buffer) *hyc_group = hyc_at_##buffer + hyc_base;                  \
            __asm__("" : "+r"(hyc_group));                                                         \
            HYC_FOLD(hyc_mode_##buffer, hyc_group, place, value);                                  \
        } else {                                                                                   \
            __asm__ volatile("");                                                                  \
            const int64_t hyc_index = (int64_t)(hyc_base + (place));                               \
            if (HYC_ADMIT_INDEX(#buffer, hyc_length_##buffer))                                     \
                HYC_FOLD_AT(buffer, hyc_index, value);                                             \
        }                                                                                          \
    })
#endif

#endif
