/* Reads and checks a call's arrays, waits for the work on them, and makes missing outputs. */
#ifndef HYC_PYTHON_TAKING_H
#define HYC_PYTHON_TAKING_H

#include "python/cpython.h"

#include <hycuda/python/module.h>

/* The items of `bound`, the tuple that hycuda/support/instance.py makes for each instance. */
enum {
    HYC_MODULE,
    HYC_CELL,
    HYC_HANDLE,
    HYC_LOCKING,
    HYC_TAKES_GPU_ARRAYS,
    HYC_ENTRIES,
    HYC_RETURNED,
    HYC_KINDS,
    HYC_NUMPY_EMPTY
};

static inline void *hyc_address_in(PyObject *tuple, int item) {
    return PyLong_AsVoidPtr(PyTuple_GetItem(tuple, item));
}

/* It is read anew each time, since any Python code may run a handler that closes the instance. */
static inline hyc_instance *hyc_instance_of(PyObject *bound) {
    return *(hyc_instance **)hyc_address_in(bound, HYC_CELL);
}

/* `arrays` is a list. This puts new arrays in place of the outputs that are None, and appends what
 * must outlive the call. It returns a pair: the words, and bytes that stand for the shapes. Unless
 * `stream` is null it gets the first stream of the arrays, which the host then does not wait for.
 */
PyObject *hyc_take_arrays(PyObject *bound, PyObject *arrays, void **stream);

/* For one entry and one array. It returns the address and the extents, or an empty tuple if the
 * array is not dense. */
PyObject *hyc_take_state(PyObject *bound, PyObject *entries, PyObject *arrays, bool written);

#endif
