/* What the subscripts of bodies and bounds are rewritten to: checks, edge rules and folds. */
#ifndef HYCUDA_LOOPS_SUBSCRIPT_H
#define HYCUDA_LOOPS_SUBSCRIPT_H

#include <hycuda/algorithm.h>
#include <hycuda/kit/assertion.h>
#include <hycuda/loops/edge.h>

/* The generator proves subscripts from their tokens, and cannot see a local that a macro declares.
 * So the indices and sizes have an alignment that no other integer has, and each use of what was
 * proved asks for it. HYC_UNHIDDEN is 0. */
#define HYC_MARKED __attribute__((unused, aligned(16)))
#define HYC_IS_MARKED(name) (__extension__ __alignof__(name) == 16 && sizeof(name) <= 8)
#define HYC_HIDDEN_MESSAGE "a macro hides an index or size that this subscript uses; rename one"
#ifdef __cplusplus
template <bool IsMarked>
struct hyc_unhidden {
    static_assert(IsMarked, HYC_HIDDEN_MESSAGE);
    static constexpr int zero = 0;
};
#define HYC_UNHIDDEN(marked) hyc_unhidden<(marked)>::zero
#define HYC_VARIABLE(marked, variable) ((void)HYC_UNHIDDEN(marked), variable)

/* Goes before a statement expression in parentheses, of whose value nvcc cannot take a member. */
template <class T>
static inline HYC_CALLABLE T hyc_copy_of(T value) {
    return value;
}
#define HYC_COPY hyc_copy_of
#else
#define HYC_COPY
#define HYC_UNHIDDEN(marked)                                                                       \
    (0 * (int)sizeof(struct {                                                                      \
         _Static_assert(marked, HYC_HIDDEN_MESSAGE);                                               \
         char unused;                                                                              \
     }))
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define HYC_VARIABLE(marked, variable) _Generic(HYC_UNHIDDEN(marked), default: variable)
#endif

/* Opens a block in which a `for`'s counter is marked too, and cannot be changed. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define HYC_FREEZE(counter)                                                                        \
    const __typeof__(counter) hyc_counter = counter;                                               \
    {                                                                                              \
        HYC_MARKED __typeof__(hyc_counter) counter = hyc_counter;
// NOLINTEND(bugprone-macro-parentheses)

/* Whether `x[k]` could be C's own subscript for an x of this type: a pointer or a vector. */
#define HYC_TAKES_SUBSCRIPT(T)                                                                     \
    (__builtin_classify_type(*(T *)0) == 5 || (unsigned)__builtin_classify_type(*(T *)0) > 13)

/* On the CPU a failed check ends the whole loop, by a long jump. A call that may return, however
 * rarely it is made, would cost the loop half of its registers, and its vectors. `may_fail` is a
 * constant, and the loop has it in its scope's `hyc_may_leave` too. HYC_LEAVE_LOOP is false. */
#ifdef __CUDACC__
#define HYC_LEAVE_LOOP false
#define HYC_NOTE_DOUBT false
#else
void hyc_run_checked_loop(void (*loop)(const void *), const void *argument);
__attribute__((noreturn, cold)) void hyc_leave_loop(void);

#define HYC_RUN_LOOP(may_fail, loop, argument)                                                     \
    ((may_fail) ? hyc_run_checked_loop(loop, argument) : loop(argument))
#define HYC_LEAVE_LOOP                                                                             \
    (HYC_SAFETY == HYC_SAFETY_FAIL && hyc_in->hyc_may_leave && (hyc_leave_loop(), false))

/* A nest's body hides this with its caller's. If that is a flag, a failed check only sets it, so
 * the points can run in vectors. The loop then runs them again without one. */
__attribute__((unused)) static bool *const hyc_doubt = 0;
#define HYC_NOTE_DOUBT hyc_note_doubt(hyc_doubt)

static inline __attribute__((always_inline)) bool hyc_note_doubt(bool *doubt) {
    return doubt && (*doubt = true);
}
#endif

/* Like a false assertion, but it also leaves the body or the bound: to go on with a made-up value
 * could divide by zero, or loop for ever. The host evaluates a kernel's bounds only to size its
 * grid, so it leaves the report to the kernel. */
#if defined(__CUDACC__) && !HYC_ON_DEVICE && HYC_SAFETY == HYC_SAFETY_FAIL
#define HYC_REPORT_CHECK(...) __COUNTER__
#elif defined(__CUDACC__) && !HYC_ON_DEVICE
#define HYC_REPORT_CHECK(...) 0
#else
#define HYC_REPORT_CHECK(...) HYC_ON_FALSE(HYC_SAFETY, __VA_ARGS__)
#endif
#define HYC_REQUIRE(condition, ...)                                                                \
    if (HYC_SAFETY != HYC_SAFETY_OFF && __builtin_expect(!(condition), 0)) {                       \
        if (!HYC_NOTE_DOUBT) {                                                                     \
            (void)HYC_REPORT_CHECK(__VA_ARGS__);                                                   \
            (void)HYC_LEAVE_LOOP;                                                                  \
        }                                                                                          \
        goto hyc_done;                                                                             \
    }

/* The `|` refuses what is not an integer, as C's own subscripts do. */
#define HYC_INTEGER(...) ((int64_t)((__VA_ARGS__) | 0))
#define HYC_IS_WITHIN(subscript, extent) ((uint64_t)(subscript) < (uint64_t)(extent))

/* One step of a row-major offset, over an extent that is a constant or any other. A kernel that
 * knows all offsets to fit in 32 bits, and no array to be empty, hides hyc_offsets_are_narrow with
 * an argument to the body. That saves most of their arithmetic. */
enum { hyc_offsets_are_narrow = false };
#define HYC_FIXED_OFFSET(outer, extent, inner) ((outer) * (extent) + (inner))
#ifdef __CUDACC__
#define HYC_NARROW_PARAMETER , const bool hyc_offsets_are_narrow = false
#define HYC_OFFSET(...) hyc_offset(hyc_offsets_are_narrow, __VA_ARGS__)

static __host__ __device__ __forceinline__ int64_t hyc_offset([[maybe_unused]] bool narrow,
                                                              int64_t outer, int64_t extent,
                                                              int64_t inner) {
#if HYC_ON_DEVICE
    /* With a cast for the extent too, nvcc would widen the whole expression again. */
    if (narrow)
        return int32_t(outer) * __double2loint(__longlong_as_double(extent)) + int32_t(inner);
#endif
    return outer * extent + inner;
}
#else
#define HYC_NARROW_PARAMETER
#define HYC_OFFSET HYC_FIXED_OFFSET
#endif

/* Whether the loop has tested the subscripts that are made of indices and sizes. Only the
 * loops of nests do, so there a body hides this with what its caller says. */
enum { hyc_in_interior = false };

/* A check is a branch, and the GPU's compiler moves no load above one. So a nest's kernel may first
 * run several points with a `hyc_doubt` of its own, which hides this one. A subscript that is out
 * of range then sets that flag and is replaced by one in range, and the kernel runs those points
 * again. To keep the arithmetic in 32 bits, any subscript that needs more is doubted too. */
#if HYC_ON_DEVICE && HYC_SAFETY != HYC_SAFETY_OFF
constexpr bool *hyc_doubt = nullptr;

template <class T>
static __device__ __forceinline__ int64_t hyc_guess(bool *doubt, int64_t extent, T subscript) {
    const uint32_t last = (extent < INT32_MAX ? extent : INT32_MAX) - 1, low = subscript;
    *doubt |= (subscript != T(low)) | (low > last);
    return low < last ? low : last;
}
#define HYC_SUBSCRIPT_TYPE auto
#define HYC_IS_GUESSING (hyc_doubt != nullptr)
#define HYC_GUESSED(inside, extent, subscript)                                                     \
    (HYC_IS_GUESSING && !(inside) ? hyc_guess(hyc_doubt, extent, subscript) : int64_t(subscript))
#else
#define HYC_SUBSCRIPT_TYPE int64_t
#define HYC_IS_GUESSING 0
#define HYC_GUESSED(inside, extent, subscript) subscript
#endif

/* `which` is a literal, such as "subscript 2 of 'u'". `inside` is a constant: the loop is away from
 * its edges, where this subscript cannot fail. */
#define HYC_CHECKED(inside, which, extent, ...)                                                    \
    __extension__({                                                                                \
        const HYC_SUBSCRIPT_TYPE hyc_subscript = (__VA_ARGS__) | 0;                                \
        HYC_REQUIRE(HYC_IS_GUESSING || (inside) || HYC_IS_WITHIN(hyc_subscript, extent),           \
                    "out of range", which " is %lld, and its extent is %lld",                      \
                    (long long)hyc_subscript, (long long)(extent))                                 \
        HYC_GUESSED(inside, extent, hyc_subscript);                                                \
    })

/* For a subscript that is an index plus something unknown. The tests vanish if that turns out to be
 * a constant. `guarded` makes a safe subscript of `hyc_nearby`. */
#define HYC_IS_NEAR(index, reach, subscript)                                                       \
    ((uint64_t)(subscript) - (uint64_t)(index) + (reach) <= (uint64_t)2 * (reach))
#define HYC_WITH_NEARBY(guarded, ...)                                                              \
    __extension__({                                                                                \
        const int64_t hyc_nearby = HYC_INTEGER(__VA_ARGS__);                                       \
        guarded;                                                                                   \
    })

/* The subscript, which a halo promises to be no further than that from `centre`. */
#define HYC_PROMISED(which, centre, halo, ...)                                                     \
    __extension__({                                                                                \
        const int64_t hyc_promised = HYC_INTEGER(__VA_ARGS__);                                     \
        HYC_REQUIRE(hyc_promised >= (centre) - (halo) && hyc_promised <= (centre) + (halo),        \
                    "outside the halo", which " is %lld, and was promised within %lld of %lld",    \
                    (long long)hyc_promised, (long long)(halo), (long long)(centre))               \
        hyc_promised;                                                                              \
    })

/* For a subscript such as `x / 2`, which moves by one in each `period` of the index. Compilers
 * would gather its elements. So the CPU's loop goes by whole periods, and gives the index's value
 * in the first of them, from which the subscript is then a plain step. */
#ifdef __CUDACC__
#define HYC_PERIODIC(period, index, ...) (__VA_ARGS__)
#else
#define HYC_PERIODIC(period, index, ...)                                                           \
    (hyc_in->hyc_period.length != (period) ? (__VA_ARGS__) : __extension__({                       \
        const int64_t index = hyc_in->hyc_period.first_index;                                      \
        (__VA_ARGS__) + hyc_in->hyc_period.number;                                                 \
    }))

typedef struct hyc_period {
    int length, number;
    int64_t first_index;
} hyc_period;
#endif

/* A statement: unless the range is empty, all of it is within the extent. */
#define HYC_CHECK_ROOM(which, extent, lower, upper)                                                \
    HYC_REQUIRE((lower) >= (upper) || ((lower) >= 0 && (upper) <= (extent)), "out of range",       \
                which " is %lld, and its extent is %lld",                                          \
                (long long)((lower) < 0 ? (lower) : (upper) - 1), (long long)(extent))

/* For the parts of bounds that may have no value. */
#define HYC_OPERAND(is_valid, problem, value)                                                      \
    __extension__({                                                                                \
        const int64_t hyc_operand_value = (value);                                                 \
        HYC_REQUIRE(is_valid, "bad bound", "%s", problem)                                          \
        hyc_operand_value;                                                                         \
    })
#define HYC_DIVISOR(value) HYC_OPERAND(hyc_operand_value != 0, "it divides by zero", value)
#define HYC_SHIFT(value)                                                                           \
    HYC_OPERAND(HYC_IS_WITHIN(hyc_operand_value, 63), "it shifts by less than 0 or more than 62",  \
                value)
#define HYC_VARYING(value)                                                                         \
    HYC_OPERAND(hyc_operand_value != HYC_NO_VALUE,                                                 \
                "in this round it overflows, divides by zero or shifts too far", value)

typedef struct hyc_range {
    int64_t lower, upper;
} hyc_range;

#define HYC_INLINE __attribute__((unused, always_inline)) static inline HYC_CALLABLE

HYC_INLINE int64_t hyc_lesser(int64_t x, int64_t y) {
    return x < y ? x : y;
}

HYC_INLINE int64_t hyc_greater(int64_t x, int64_t y) {
    return x > y ? x : y;
}

/* Where a subscript may be, as far as the generator knows: below 0, past the end, and either by
 * more than one step. The edge rules get this as a constant, and leave out the other cases. For an
 * empty extent they give any value, which a check then refuses. */
enum { HYC_BELOW = 1, HYC_ABOVE = 2, HYC_FAR = 4, HYC_TWO_STEPS = 8 };

/* For `hyc_nearby`. Only the CPU has a use for knowing that it is at most two steps outside. */
#define HYC_REACH_FROM(index)                                                                      \
    (HYC_IS_NEAR(index, 1, hyc_nearby)                     ? 0                                     \
     : !HYC_ON_DEVICE && HYC_IS_NEAR(index, 2, hyc_nearby) ? HYC_TWO_STEPS                         \
                                                           : HYC_FAR)

HYC_INLINE int64_t hyc_clamp_edge(int reach, int64_t extent, int64_t subscript) {
    subscript = reach & HYC_ABOVE ? hyc_lesser(subscript, extent - 1) : subscript;
    return reach & HYC_BELOW ? hyc_greater(subscript, 0) : subscript;
}

/* These two divide only for a subscript that is a whole extent away. */
HYC_INLINE int64_t hyc_wrap_edge(int reach, int64_t extent, int64_t subscript) {
#if HYC_ON_DEVICE
    int64_t at = reach & HYC_BELOW && subscript < 0 ? subscript + extent : subscript;
    at = reach & HYC_ABOVE && subscript >= extent ? subscript - extent : at;
#else
    /* GCC would copy the code after a conditional for each outcome, and then not vectorise it. */
    int64_t at = subscript;
    for (int turns = reach & HYC_TWO_STEPS ? 2 : 1; turns > 0; turns--)
        at += (reach & HYC_BELOW ? extent & -(int64_t)(at < 0) : 0) -
              (reach & HYC_ABOVE ? extent & -(int64_t)(at >= extent) : 0);
#endif
    if (reach & HYC_FAR && __builtin_expect(!HYC_IS_WITHIN(at, extent) && extent > 0, 0)) {
        at %= extent;
        at += at < 0 ? extent : 0;
    }
    return at;
}

/* For the rows of an operand whose window wraps; see hyc_frame. The arrays of a sweep have no
 * windows, so its functions hide this constant. */
enum { hyc_has_windows = true };

HYC_INLINE int64_t hyc_wrap_rows(bool unwrapped, int reach, int64_t extent, int64_t subscript) {
    return hyc_wrap_edge(reach, unwrapped ? 0 : extent, subscript); /* a turn of 0 moves nothing */
}

HYC_INLINE int64_t hyc_mirror_edge(int reach, int64_t extent, int64_t subscript) {
    if (!reach)
        return subscript;
    const uint64_t last = extent - 1, period = 2 * last;
    uint64_t at =
        reach & HYC_BELOW && subscript < 0 ? 0 - (uint64_t)subscript : (uint64_t)subscript;
    if (reach & (HYC_FAR | HYC_TWO_STEPS) && __builtin_expect(at > period && extent > 1, 0))
        at %= period;
    return extent == 1 ? 0 : (int64_t)(at > last ? period - at : at);
}

/* For a rule that gives a cell, and a subscript that may be anywhere. */
HYC_INLINE int64_t hyc_apply_edge(hyc_edge rule, int64_t extent, int64_t subscript) {
    const int reach = HYC_BELOW | HYC_ABOVE | HYC_FAR;
    return rule == HYC_EDGE_WRAP     ? hyc_wrap_edge(reach, extent, subscript)
           : rule == HYC_EDGE_MIRROR ? hyc_mirror_edge(reach, extent, subscript)
                                     : hyc_clamp_edge(reach, extent, subscript);
}

/* The address of element 0, for an operand that points `count` elements further on. */
#define HYC_MOVED_BACK(T, operand, count)                                                          \
    ((T *)((uintptr_t)(operand) - (uintptr_t)(count) * sizeof(T)))

/* A sum's term starts at minus zero, the one value whose addition a compiler may leave out. */
#define HYC_FIRST_TERM(op, T) HYC_FIRST_TERM_##op(T)
#define HYC_FIRST_TERM_SUM(T) ((T) - (T)0)
#define HYC_FIRST_TERM_MIN(T) HYC_IDENTITY(MIN, T)
#define HYC_FIRST_TERM_MAX(T) HYC_IDENTITY(MAX, T)

/* hyc_fold at an offset that is known to be in range. */
#define HYC_FOLD_AT(buffer, offset, value)                                                         \
    HYC_FOLD(hyc_mode_##buffer, hyc_at_##buffer, offset, value)

#endif
