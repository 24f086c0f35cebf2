/* What X_python.c tells the runtime's side of a Python module. */
#ifndef HYCUDA_PYTHON_MODULE_H
#define HYCUDA_PYTHON_MODULE_H

#include <hycuda/algorithm.h>

/* What only a C compiler knows of a type. */
typedef struct hyc_python_type {
    size_t code; /* its letter in NumPy; 'E' stands for bfloat16, and 's' for any other */
    size_t bytes, alignment;
    size_t offset, count; /* of a parameter */
    const void *sample;   /* of a user's type: see samples.h */
} hyc_python_type;

// clang-format off
#define HYC_CODE(T) _Generic((T *)0, \
    _Bool *: '?', char *: (char)-1 < 0 ? 'b' : 'B', signed char *: 'b', unsigned char *: 'B', \
    short *: 'h', unsigned short *: 'H', int *: 'i', unsigned *: 'I', long *: 'l', \
    unsigned long *: 'L', long long *: 'q', unsigned long long *: 'Q', \
    float *: 'f', double *: 'd', float _Complex *: 'F', double _Complex *: 'D', \
    default: HYC_KIND_AT((T *)0) == HYC_HALF ? 'e' : HYC_KIND_AT((T *)0) == HYC_BFLOAT16 ? 'E' : 's')
#define HYC_ELEMENTS(T, sample) {HYC_CODE(T), sizeof(T), _Alignof(T), 0, 0, sample}
#define HYC_MEMBER(Params, T, member, sample) {HYC_CODE(T), sizeof(T), _Alignof(T), \
    offsetof(Params, member), (sizeof(((Params *)0)->member) + 0) / sizeof(T), sample}
// clang-format on

typedef struct hyc_python_module {
    const hyc_algorithm *algorithm;
    size_t input_bytes, output_bytes; /* of the structures Input and Output */
    const char *(*source)(int k);     /* hyc_python_source, which brings in the rest */
} hyc_python_module;

/* The name of a Python file that all modules share at an even `k`, and its text at the next; NULL
 * after the last. The first file imports the others. */
const char *hyc_python_source(int k);

#endif
