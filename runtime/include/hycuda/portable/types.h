/* Refuses the element and parameter types that a kernel cannot handle. nvcc drops complex
 * arithmetic, and lays out a structure with a long double differently from the host. */
#ifndef HYCUDA_PORTABLE_TYPES_H
#define HYCUDA_PORTABLE_TYPES_H

#define HYC_NOT_ON_GPU(what)                                                                       \
    what ", which the GPU cannot compute with; use float, double, hyc_cfloat or "                  \
         "hyc_cdouble, or mark the routine %cpu"

/* Only the generator converts 16-bit elements, and it cannot see through a typedef. */
#if defined(HYCUDA_HALF_H) && !defined(__CUDACC__)
#define HYC_CHECK_NOT_NARROW(T, name)                                                              \
    _Static_assert(                                                                                \
        HYC_KIND_AT((T *)0) != HYC_HALF && HYC_KIND_AT((T *)0) != HYC_BFLOAT16,                    \
        name " has 16-bit floats behind a typedef; write hyc_half or hyc_bfloat16 in the spec");
#else
#define HYC_CHECK_NOT_NARROW(T, name)
#endif

#ifdef __CUDACC__
#include <type_traits>
#include <utility>

namespace hyc::loops {

template <class T, class... Others>
constexpr bool is_one_of = (std::is_same_v<T, Others> || ...);

/* The kinds of scalar to look for. */
struct complex_number {
    template <class T>
    static constexpr bool has = is_one_of<T, float _Complex, double _Complex, long double _Complex>;
};

struct long_double_or_float128 {
#ifdef __SIZEOF_FLOAT128__
    template <class T>
    static constexpr bool has = is_one_of<T, long double, __float128>;
#else
    template <class T>
    static constexpr bool has = is_one_of<T, long double>;
#endif
};

struct no_scalar {
    template <class T>
    static constexpr bool has = false;
};

/* Compilers count complex types among the aggregates. */
template <class T>
constexpr bool has_members = std::is_aggregate_v<T> && !complex_number::has<T>;

/* Initialises any one scalar in a structure, unless that is of the given kind. It does not convert
 * to a structure or an array, so a flat list of these reaches every nested member in turn. */
template <class Kind>
struct AnyBut {
    template <class T, class = std::enable_if_t<!Kind::template has<T> && !has_members<T>>>
    operator T() const;

    /* Else it would reach that scalar by way of another type. */
    template <class T, class = std::enable_if_t<Kind::template has<T>>, class = void>
    operator T() const = delete;
};

template <class T, class Kind, class Numbers, class = void>
constexpr bool takes = false;
template <class T, class Kind, size_t... K>
constexpr bool takes<T, Kind, std::index_sequence<K...>,
                     std::void_t<decltype(T{(void(K), AnyBut<Kind>())...})>> = true;

/* The number of scalars in a structure, by steps that double and then halve. */
template <class T, size_t Known = 0, size_t Step = 1, bool Growing = true>
constexpr size_t count_scalars() {
    if constexpr (Step == 0)
        return Known;
    else if constexpr (takes<T, no_scalar, std::make_index_sequence<Known + Step>>)
        return count_scalars<T, Known + Step, Growing ? 2 * Step : Step / 2, Growing>();
    else
        return count_scalars<T, Known, Step / 2, false>();
}

/* Whether T is of this kind, points to it, or has such an element or member. Of a union's members
 * it sees only the first. */
template <class Kind, class T>
constexpr bool holds() {
    using Element = std::remove_cv_t<std::remove_all_extents_t<T>>;
    if constexpr (has_members<Element>)
        return !takes<Element, Kind, std::make_index_sequence<count_scalars<Element>()>>;
    else
        return Kind::template has<std::remove_cv_t<std::remove_pointer_t<Element>>>;
}

/* Stands in for a parameter, so that the others keep their places and a body cannot use this one.
 */
template <size_t Bytes, size_t Alignment>
struct alignas(Alignment) complex_or_long_double {
    char hyc_bytes[Bytes];
};

template <class T>
using Parameter =
    std::conditional_t<holds<complex_number, T>() || holds<long_double_or_float128, T>(),
                       complex_or_long_double<sizeof(T), alignof(T)>, T>;

template <class... Types>
constexpr bool are_for_kernels = (std::is_same_v<Parameter<Types>, Types> && ...);

/* For the type of a body's local or cast. */
template <class T>
struct Local {
    static_assert(!holds<long_double_or_float128, T>(),
                  HYC_NOT_ON_GPU("a body's local or cast holds long double or __float128"));
    using Type = T;
};

/* For a type that a helper names, which may be incomplete. The alignment spares most the search. */
template <class T, class = void>
constexpr bool is_too_wide = false;
template <class T>
constexpr bool is_too_wide<T, std::enable_if_t<alignof(T) >= alignof(long double)>> =
    holds<long_double_or_float128, T>();

} // namespace hyc::loops

#define HYC_CHECK_HELPER_TYPE(T, name)                                                             \
    static_assert(!hyc::loops::is_too_wide<T>,                                                     \
                  HYC_NOT_ON_GPU("a helper's type '" name "' holds long double"));

#define HYC_CHECK_GPU_TYPE(T, name)                                                                \
    static_assert(!hyc::loops::holds<hyc::loops::complex_number, T>(),                             \
                  HYC_NOT_ON_GPU(name " holds a complex type"));                                   \
    static_assert(!hyc::loops::holds<hyc::loops::long_double_or_float128, T>(),                    \
                  HYC_NOT_ON_GPU(name " holds long double or __float128"))

#elif defined(HYC_WITH_CUDA) && !defined(HYCUDA_COMPLEX_H)
/* C++ has no `float complex`, so nvcc would stop at its header without saying why. In C, hyc_cfloat
 * is that type too, so with <hycuda/complex.h> only nvcc can tell. */
// clang-format off
#define HYC_CHECK_GPU_TYPE(T, name)                                                              \
    _Static_assert(_Generic((T *)0, float _Complex *: 0, double _Complex *: 0,                     \
                            long double _Complex *: 0, default: 1),                                \
                   HYC_NOT_ON_GPU(name " holds a complex type"))
// clang-format on
#else
#define HYC_CHECK_GPU_TYPE(T, name) _Static_assert(1, "")
#endif

#endif
