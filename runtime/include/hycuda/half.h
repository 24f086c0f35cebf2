/* Two 16-bit types for storage: hyc_half is IEEE's binary16, and hyc_bfloat16 is the upper half of
 * a float. Both convert to and from float implicitly, rounding to nearest even. These functions do
 * the same in a way that vectorises:
 *
 *     hyc_to_float(x)                            the float that either holds
 *     hyc_to_half(x), hyc_to_bfloat16(x)      of a float
 */
#ifndef HYCUDA_HALF_H
#define HYCUDA_HALF_H

#include <hycuda/numbers/rounding.h>

#ifdef __cplusplus
extern "C++" {
namespace hyc {

template <bool IsHalf>
struct Narrow {
    uint16_t bits;

    Narrow() = default;
    HYC_CALLABLE Narrow(float x) : bits(IsHalf ? hyc_half_bits(x) : hyc_bfloat16_bits(x)) {}

    HYC_CALLABLE operator float() const {
        return IsHalf ? hyc_half_value(bits) : hyc_bfloat16_value(bits);
    }

    // clang-format off
    HYC_CALLABLE Narrow &operator+=(float x) { return *this = *this + x; }
    HYC_CALLABLE Narrow &operator-=(float x) { return *this = *this - x; }
    HYC_CALLABLE Narrow &operator*=(float x) { return *this = *this * x; }
    HYC_CALLABLE Narrow &operator/=(float x) { return *this = *this / x; }
    HYC_CALLABLE Narrow &operator++() { return *this += 1; }
    HYC_CALLABLE Narrow &operator--() { return *this -= 1; }
    HYC_CALLABLE float operator++(int) { const float old = *this; ++*this; return old; }
    HYC_CALLABLE float operator--(int) { const float old = *this; --*this; return old; }
    // clang-format on
};

} // namespace hyc
}

typedef hyc::Narrow<true> hyc_half;
typedef hyc::Narrow<false> hyc_bfloat16;

#define hyc_to_float(...) static_cast<float>(__VA_ARGS__)
#define hyc_to_half(...) hyc_half(__VA_ARGS__)
#define hyc_to_bfloat16(...) hyc_bfloat16(__VA_ARGS__)
#define HYC_NARROW_TO(element, x) (x)
#define HYC_LOAD(...) (__VA_ARGS__)
#define HYC_INFERRED auto
#else

#if defined(__clang__) ? __clang_major__ < 17 : __GNUC__ < 13
#error "hyc_half and hyc_bfloat16 need GCC 13 or clang 17, or a later one: set CC"
#endif
__extension__ typedef _Float16 hyc_half;
__extension__ typedef __bf16 hyc_bfloat16;

#define HYC_CONVERSIONS(name)                                                                      \
    HYC_ROUNDING_INLINE float hyc_from_##name(hyc_##name x) {                                      \
        uint16_t bits;                                                                             \
        __builtin_memcpy(&bits, &x, sizeof bits);                                                  \
        return hyc_##name##_value(bits);                                                           \
    }                                                                                              \
    HYC_ROUNDING_INLINE hyc_##name hyc_to_##name(float x) {                                        \
        const uint16_t bits = hyc_##name##_bits(x);                                                \
        hyc_##name rounded;                                                                        \
        __builtin_memcpy(&rounded, &bits, sizeof bits);                                            \
        return rounded;                                                                            \
    }
HYC_CONVERSIONS(half)
HYC_CONVERSIONS(bfloat16)

/* GCC keeps to vectors of 8 bytes in a loop whose first access to memory has the type _Float16. */
HYC_ROUNDING_INLINE hyc_half hyc_load_half(const void *element) {
    hyc_half x;
    __builtin_memcpy(&x, element, sizeof x);
    return x;
}

// clang-format off
#define HYC_LOAD(...) \
    _Generic((__VA_ARGS__), hyc_half: hyc_load_half(&(__VA_ARGS__)), default: (__VA_ARGS__))
#define hyc_to_float(...) _Generic((__VA_ARGS__), hyc_half: hyc_from_half, \
    hyc_bfloat16: hyc_from_bfloat16, float: hyc_same_float)(__VA_ARGS__)
#define HYC_NARROW_TO(element, x) _Generic((element), hyc_half: hyc_to_half, \
    hyc_bfloat16: hyc_to_bfloat16, float: hyc_same_float)(x)

#undef HYC_NARROW_KINDS
#define HYC_NARROW_KINDS hyc_half *: HYC_HALF, hyc_bfloat16 *: HYC_BFLOAT16,
// clang-format on
#define HYC_INFERRED __auto_type
#endif

#define HYC_WIDEN(...) hyc_to_float(HYC_LOAD(__VA_ARGS__))

/* What a body's `element += x` becomes, and so on. */
#define HYC_ASSIGN(element, operation, ...)                                                        \
    __extension__({                                                                                \
        HYC_INFERRED hyc_element = &(element);                                                     \
        float hyc_seen = HYC_WIDEN(*hyc_element);                                                  \
        hyc_seen operation(__VA_ARGS__);                                                           \
        *hyc_element = HYC_NARROW_TO(*hyc_element, hyc_seen);                                      \
        hyc_same_float(hyc_to_float(*hyc_element));                                                \
    })

#endif
