/* Ends what portable/begin.h began. The rest of a stub's file has the maths of its own language,
 * except that in C `abs` does not truncate and `signbit` gives 0 or 1. */

#ifdef __NVCC_DIAG_PRAGMA_SUPPORT__
#if defined(__CUDA_ARCH__) || defined(HYC_BODY_KERNELS)
#pragma pop_macro("_Complex")
#pragma pop_macro("__complex__")
#endif
#pragma nv_diagnostic pop
#endif

#undef HYC_MATH
#undef HYC_ISINF
#define HYC_MATH(shape, name, ...) name(__VA_ARGS__)
#define HYC_ISINF(x) __builtin_isinf_sign(x)

#pragma GCC diagnostic pop
