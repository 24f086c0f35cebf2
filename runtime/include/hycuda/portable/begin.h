/* Begins code that is compiled both as C11 and as CUDA C++: the spec's headers, and its bodies.
 * Up to portable/end.h, what would differ between the two gets one meaning or is an error.
 * A file may have several such regions, so there is no include guard. */

#pragma GCC diagnostic push

#undef HYC_MATH
#undef HYC_ISINF
#define HYC_MATH(shape, name, ...) HYC_MATH_##shape(name, __VA_ARGS__)
#define HYC_ISINF(x) (__builtin_isinf(x) != 0)

#ifndef __cplusplus
#include <hycuda/loops/generic_math.h>

/* C++ has `rsqrt(x)`, `auto y = x` and `sincos` for floats. C compiles them to something else. */
#pragma GCC diagnostic error "-Wimplicit-function-declaration"
#pragma GCC diagnostic error "-Wimplicit-int"
#pragma GCC diagnostic error "-Wincompatible-pointer-types"
#pragma GCC diagnostic error "-Wint-conversion"
#ifdef __clang__
#pragma clang diagnostic warning "-Wincompatible-pointer-types-discards-qualifiers"
#pragma clang diagnostic ignored "-Wmacro-redefined"
#endif
#endif

#ifdef __NVCC_DIAG_PRAGMA_SUPPORT__
#ifndef HYCUDA_BODY_H /* bodies have macros instead */
#include <hycuda/portable/overloads.cuh>
#endif

#pragma nv_diagnostic push
/* A call to a host function: nvcc warns, and drops the code that depends on it. */
#pragma nv_diag_error 20011, 20013
/* long double: nvcc warns, and takes it for a double. */
#pragma nv_diag_error 20208

/* nvcc drops complex arithmetic with no warning at all. But it reports the use of a deprecated name
 * in the body of a GPU function, so each complex name is declared as one. */
#if defined(__CUDA_ARCH__) || defined(HYC_BODY_KERNELS)
#pragma nv_diag_error 1444
#pragma push_macro("_Complex")
#pragma push_macro("__complex__")
#undef _Complex
#undef __complex__
#define _Complex                                                                                   \
    _Complex __attribute__((deprecated("the GPU cannot compute with C's complex types; use "       \
                                       "hyc_cfloat or hyc_cdouble, or put code for the CPU alone " \
                                       "under #ifndef __CUDACC__")))
#define __complex__ _Complex

/* That misses a name in a typedef, a member or a signature, and the attribute does not apply in a
 * cast. So in X_kernels.cu the host's compiler refuses every use of such a name, and casts are
 * errors. Other files may need these in their host code. */
#ifdef HYC_BODY_KERNELS
#pragma GCC diagnostic error "-Wdeprecated-declarations"
#pragma nv_diag_error 1835
#else
#pragma nv_diag_suppress 1835
#endif
#endif
#endif
