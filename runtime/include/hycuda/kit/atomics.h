/* Atomic operations that mean the same in C and C++, on both devices. Each gives the old value, and
 * orders no other access. They take 32- and 64-bit integers and, but for `or` and `and`, floats.
 *
 *     hyc_atomic_add(address, value)
 *     hyc_atomic_min(address, value), hyc_atomic_max(address, value)    NaN if either is
 *     hyc_atomic_or(address, value), hyc_atomic_and(address, value)
 *     hyc_atomic_exchange(address, value)
 *     hyc_atomic_cas(address, expected, desired)    stores if the old bits are those expected
 */
#ifndef HYCUDA_KIT_ATOMICS_H
#define HYCUDA_KIT_ATOMICS_H

#include <hycuda/kit/maths.h>

// NOLINTBEGIN(bugprone-macro-parentheses): T, Word and Ordered are types
// clang-format off

#ifdef __cplusplus
#define HYC_TYPED_NAME(name, suffix) name##_of
#define HYC_CHOOSE_INTEGER(name, like) name##_of
#else
#define HYC_TYPED_NAME(name, suffix) name##_##suffix
#define HYC_CHOOSE_INTEGER(name, like) _Generic(like,                                           \
    int: name##_int, long: name##_long, long long: name##_llong,                                \
    unsigned: name##_uint, unsigned long: name##_ulong, unsigned long long: name##_ullong)
#endif

/* The bodies of the functions below. `Word` is the type of T's size that CUDA's atomic takes. */
#define HYC_BITS(T, Word) union { T value; Word bits; }
#if HYC_ON_DEVICE
#define HYC_FETCH(host, device, Word) return device((Word *)address, (Word)value)
#define HYC_LOAD_OLD(T) T old = *(volatile T *)address
#define HYC_COMPARE_AND_SWAP(T, Word)                                                           \
    HYC_BITS(T, Word) old = {expected}, wanted = {desired};                                     \
    old.bits = atomicCAS((Word *)address, old.bits, wanted.bits);                               \
    return old.value
#define HYC_EXCHANGE(T, Word)                                                                   \
    HYC_BITS(T, Word) word = {value};                                                           \
    word.bits = atomicExch((Word *)address, word.bits);                                         \
    return word.value
#define HYC_ADD_REAL(T, Word) return atomicAdd(address, value)
#define HYC_INTEGER_EXTREME(T, Word, suffix, host, device) HYC_FETCH(, device, Word)
#else
#define HYC_FETCH(host, device, Word) return host(address, value, __ATOMIC_RELAXED)
#define HYC_LOAD_OLD(T) T old; __atomic_load(address, &old, __ATOMIC_RELAXED)
#define HYC_COMPARE_AND_SWAP(T, Word)                                                           \
    __atomic_compare_exchange(address, &expected, &desired, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED);\
    return expected
#define HYC_EXCHANGE(T, Word)                                                                   \
    T old;                                                                                      \
    __atomic_exchange(address, &value, &old, __ATOMIC_RELAXED);                                 \
    return old
#define HYC_ADD_REAL(T, Word) HYC_BY_SWAPPING(T, Word, T, old + value)
#define HYC_INTEGER_EXTREME(T, Word, suffix, host, device) HYC_EXTREME(T, Word, suffix, host)
#endif

/* For what the hardware has no instruction. A result that changes nothing is not stored. */
#define HYC_BY_SWAPPING(T, Word, suffix, result)                                                \
    HYC_LOAD_OLD(T);                                                                            \
    for (;;) {                                                                                  \
        HYC_BITS(T, Word) seen = {old}, wanted = {result}, found = seen;                        \
        if (wanted.bits != seen.bits)                                                           \
            found.value = HYC_TYPED_NAME(hyc_atomic_cas, suffix)(address, old, wanted.value);   \
        if (found.bits == seen.bits)                                                            \
            return old;                                                                         \
        old = found.value;                                                                      \
    }
#define HYC_EXTREME(T, Word, suffix, name)                                                      \
    HYC_BY_SWAPPING(T, Word, suffix, HYC_TYPED_NAME(name, suffix)(value, old))

#define HYC_ATOMIC(T, suffix, name, ...)                                                        \
    HYC_TYPED(T, name, suffix)(T *address, T value) { __VA_ARGS__; }

#define HYC_SWAPPING_ATOMICS(T, suffix, Word)                                                   \
    HYC_TYPED(T, hyc_atomic_cas, suffix)(T *address, T expected, T desired) {                   \
        HYC_COMPARE_AND_SWAP(T, Word);                                                          \
    }                                                                                           \
    HYC_ATOMIC(T, suffix, hyc_atomic_exchange, HYC_EXCHANGE(T, Word))

/* `Ordered` is `Word` with T's sign. */
#define HYC_INTEGER_ATOMICS(T, suffix, Word, Ordered)                                           \
    HYC_SWAPPING_ATOMICS(T, suffix, Word)                                                       \
    HYC_ATOMIC(T, suffix, hyc_atomic_add, HYC_FETCH(__atomic_fetch_add, atomicAdd, Word))       \
    HYC_ATOMIC(T, suffix, hyc_atomic_or, HYC_FETCH(__atomic_fetch_or, atomicOr, Word))          \
    HYC_ATOMIC(T, suffix, hyc_atomic_and, HYC_FETCH(__atomic_fetch_and, atomicAnd, Word))       \
    HYC_ATOMIC(T, suffix, hyc_atomic_min,                                                       \
               HYC_INTEGER_EXTREME(T, Ordered, suffix, hyc_min, atomicMin))                     \
    HYC_ATOMIC(T, suffix, hyc_atomic_max,                                                       \
               HYC_INTEGER_EXTREME(T, Ordered, suffix, hyc_max, atomicMax))

#define HYC_REAL_ATOMICS(T, Word)                                                               \
    HYC_SWAPPING_ATOMICS(T, T, Word)                                                            \
    HYC_ATOMIC(T, T, hyc_atomic_add, HYC_ADD_REAL(T, Word))                                     \
    HYC_ATOMIC(T, T, hyc_atomic_min, HYC_EXTREME(T, Word, T, hyc_min))                          \
    HYC_ATOMIC(T, T, hyc_atomic_max, HYC_EXTREME(T, Word, T, hyc_max))

HYC_INTEGER_ATOMICS(int, int, unsigned, int)
HYC_INTEGER_ATOMICS(unsigned, uint, unsigned, unsigned)
HYC_INTEGER_ATOMICS(long, long, unsigned long long, long long)
HYC_INTEGER_ATOMICS(unsigned long, ulong, unsigned long long, unsigned long long)
HYC_INTEGER_ATOMICS(long long, llong, unsigned long long, long long)
HYC_INTEGER_ATOMICS(unsigned long long, ullong, unsigned long long, unsigned long long)
HYC_REAL_ATOMICS(float, unsigned)
HYC_REAL_ATOMICS(double, unsigned long long)
// clang-format on
// NOLINTEND(bugprone-macro-parentheses)

#define hyc_atomic_add(address, value) HYC_CHOOSE(hyc_atomic_add, *(address))(address, value)
#define hyc_atomic_min(address, value) HYC_CHOOSE(hyc_atomic_min, *(address))(address, value)
#define hyc_atomic_max(address, value) HYC_CHOOSE(hyc_atomic_max, *(address))(address, value)
#define hyc_atomic_or(address, value) HYC_CHOOSE_INTEGER(hyc_atomic_or, *(address))(address, value)
#define hyc_atomic_and(address, value)                                                             \
    HYC_CHOOSE_INTEGER(hyc_atomic_and, *(address))(address, value)
#define hyc_atomic_exchange(address, value)                                                        \
    HYC_CHOOSE(hyc_atomic_exchange, *(address))(address, value)
#define hyc_atomic_cas(address, expected, desired)                                                 \
    HYC_CHOOSE(hyc_atomic_cas, *(address))(address, expected, desired)

#endif
