/* An array's memory, as the buffer protocol, DLPack or an array interface describes it. */
#ifndef HYC_PYTHON_VIEWS_H
#define HYC_PYTHON_VIEWS_H

#include "python/cpython.h"

#include <hycuda/algorithm.h>

/* DLPack's kinds of number; then one that it lacks, and one that Python has accepted already. */
enum {
    HYC_DL_INT = 0,
    HYC_DL_UINT = 1,
    HYC_DL_FLOAT = 2,
    HYC_DL_BFLOAT = 4,
    HYC_DL_COMPLEX = 5,
    HYC_DL_BOOL = 6,
    HYC_DL_OTHER = -1,
    HYC_DL_ACCEPTED = -2
};

/* DLPack's devices. */
enum { HYC_DL_CPU = 1, HYC_DL_CUDA = 2, HYC_DL_PINNED = 3, HYC_DL_MANAGED = 13 };

/* A user's type may take one more axis, and a further one shows that there are too many. */
enum { HYC_MAX_AXES = HYC_MAX_RANK + 2 };

/* hycuda/support/protocols.py packs this too. */
typedef struct hyc_array_view {
    char *data;
    void *stream; /* if not null, the host must wait for it before the array is used */
    int64_t device, writable, number, item_bytes, rank;
    struct {
        int64_t extent, stride; /* in bytes */
    } axes[HYC_MAX_AXES];
} hyc_array_view;

/* The kind of number that has this letter in NumPy or in the struct module. */
int hyc_number_of(int letter);

/* `export` is a DLPack capsule, the bytes of a packed view, an array whose type has this table of
 * DLPack's C functions, or else one with the buffer protocol. The view is valid while the export
 * lives. False, with no exception set, if it cannot be read. */
bool hyc_read_view(hyc_array_view *view, PyObject *export, const void *exchange);

/* Whether the axes from `first` on are row-major, with no gaps. */
bool hyc_is_dense_from(const hyc_array_view *view, int first);

#endif
