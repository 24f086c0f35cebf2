/* Makes the spellings of complex and extended types errors in bodies for the GPU, at their line of
 * the spec, and also where they come from a macro. It follows portable/begin.h. */
#ifndef HYCUDA_PORTABLE_KEYWORDS_CUH
#define HYCUDA_PORTABLE_KEYWORDS_CUH

#define HYC_PRAGMA(text) _Pragma(#text)
#define HYC_NO_COMPLEX                                                                             \
    HYC_PRAGMA(GCC error "the GPU cannot compute with C's complex types; use hyc_cfloat or "       \
                         "hyc_cdouble, or mark the routine %cpu")
#define HYC_NO_FLOAT128                                                                            \
    HYC_PRAGMA(GCC error "the GPU cannot compute with __float128; mark the routine %cpu")

#undef _Complex
#undef __complex__
#define _Complex HYC_NO_COMPLEX
#define __complex__ HYC_NO_COMPLEX
#define __real__ HYC_NO_COMPLEX
#define __imag__ HYC_NO_COMPLEX

/* Without <complex.h>, `I` and `complex` are the user's. */
#ifdef _Complex_I
#undef _Complex_I
#undef complex
#ifdef HYCUDA_COMPLEX_H
#define _Complex_I hyc_complex(0.0F, 1.0F)
#else
#define _Complex_I HYC_NO_COMPLEX
#endif
#define complex HYC_NO_COMPLEX
#endif

#undef __float128
#undef _Float128
#define __float128 HYC_NO_FLOAT128
#define _Float128 HYC_NO_FLOAT128

#endif
