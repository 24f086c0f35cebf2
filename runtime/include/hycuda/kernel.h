/* What authors of kernels and routines would otherwise write again. It works with or without
 * generated code, and compiles as CUDA C++, as C++11, and as C11 with no toolkit. */
#ifndef HYCUDA_KERNEL_H
#define HYCUDA_KERNEL_H

#include <hycuda/kit/assertion.h>
#include <hycuda/kit/atomics.h>
#include <hycuda/kit/checked.h>
#include <hycuda/kit/maths.h>
#include <hycuda/kit/qualifiers.h>
#include <hycuda/random.h>

#ifdef __CUDACC__
#include <hycuda/kit/index.h>
#include <hycuda/kit/launch.h>
#endif

#endif
