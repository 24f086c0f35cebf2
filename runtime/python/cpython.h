/* The part of CPython's stable ABI that this folder uses, so that no build needs Python's headers.
 * The symbols are weak because the interpreter has them, and a module links without it. */
#ifndef HYC_PYTHON_CPYTHON_H
#define HYC_PYTHON_CPYTHON_H

#include <stddef.h>

typedef struct PyObject PyObject;

typedef struct Py_buffer {
    void *buf;
    PyObject *obj;
    ptrdiff_t len, itemsize;
    int readonly, ndim;
    char *format;
    ptrdiff_t *shape, *strides, *suboffsets;
    void *internal;
} Py_buffer;

typedef struct PyMethodDef {
    const char *name;
    PyObject *(*function)(PyObject *self, PyObject *const *arguments, ptrdiff_t count);
    int flags;
    const char *doc;
} PyMethodDef;

enum { PyBUF_RECORDS_RO = 0x1C, METH_FASTCALL = 0x80 };

[[gnu::weak]] extern PyObject _Py_NoneStruct, PyBytes_Type, PyCapsule_Type;
#define Py_None (&_Py_NoneStruct)

[[gnu::weak]] void Py_IncRef(PyObject *object);
[[gnu::weak]] void Py_DecRef(PyObject *object); /* it takes NULL too */
[[gnu::weak]] void PyErr_Clear();
[[gnu::weak]] void PyErr_Fetch(PyObject **type, PyObject **value, PyObject **traceback);
[[gnu::weak]] void PyErr_Restore(PyObject *type, PyObject *value, PyObject *traceback);
[[gnu::weak]] void *PyEval_SaveThread();
[[gnu::weak]] void PyEval_RestoreThread(void *thread);

[[gnu::weak]] PyObject *PyObject_Type(PyObject *object);
[[gnu::weak]] PyObject *PyObject_GetAttr(PyObject *object, PyObject *name);
[[gnu::weak]] PyObject *PyObject_CallNoArgs(PyObject *function);
[[gnu::weak]] PyObject *PyObject_CallFunctionObjArgs(PyObject *function, ...);
[[gnu::weak]] PyObject *PyObject_CallMethod(PyObject *object, const char *name, const char *format,
                                            ...);
[[gnu::weak]] int PyObject_GetBuffer(PyObject *object, Py_buffer *buffer, int flags);
[[gnu::weak]] void PyBuffer_Release(Py_buffer *buffer);
[[gnu::weak]] PyObject *PyCFunction_NewEx(PyMethodDef *method, PyObject *self, PyObject *module);

[[gnu::weak]] PyObject *PyBool_FromLong(long value);
[[gnu::weak]] PyObject *PyLong_FromLong(long value);
[[gnu::weak]] long PyLong_AsLong(PyObject *number);
[[gnu::weak]] void *PyLong_AsVoidPtr(PyObject *number);
[[gnu::weak]] PyObject *PyUnicode_InternFromString(const char *text);
[[gnu::weak]] PyObject *PyBytes_FromStringAndSize(const char *bytes, ptrdiff_t size);
[[gnu::weak]] char *PyBytes_AsString(PyObject *bytes);
[[gnu::weak]] ptrdiff_t PyBytes_Size(PyObject *bytes);
[[gnu::weak]] int PyCapsule_IsValid(PyObject *capsule, const char *name);
[[gnu::weak]] void *PyCapsule_GetPointer(PyObject *capsule, const char *name);

/* The getters lend their result, and the setters steal their item. */
[[gnu::weak]] PyObject *PyImport_GetModuleDict();
[[gnu::weak]] PyObject *PyDict_GetItem(PyObject *dict, PyObject *key);
[[gnu::weak]] PyObject *PyList_GetItem(PyObject *list, ptrdiff_t at);
[[gnu::weak]] int PyList_SetItem(PyObject *list, ptrdiff_t at, PyObject *item);
[[gnu::weak]] int PyList_Append(PyObject *list, PyObject *item);
[[gnu::weak]] PyObject *PyTuple_New(ptrdiff_t size);
[[gnu::weak]] PyObject *PyTuple_Pack(ptrdiff_t size, ...);
[[gnu::weak]] ptrdiff_t PyTuple_Size(PyObject *tuple);
[[gnu::weak]] PyObject *PyTuple_GetItem(PyObject *tuple, ptrdiff_t at);
[[gnu::weak]] int PyTuple_SetItem(PyObject *tuple, ptrdiff_t at, PyObject *item);

/* The type outlives the object, so the result is lent. */
static inline PyObject *hyc_type_of(PyObject *object) {
    PyObject *type = PyObject_Type(object);
    Py_DecRef(type);
    return type;
}

/* Of a call of Python whose result is of no use. */
static inline bool hyc_succeeded(PyObject *result) {
    Py_DecRef(result);
    return result;
}

/* A name that every call looks up is made once, and kept in `cell`. */
static inline PyObject *hyc_name(PyObject **cell, const char *text) {
    return *cell ? *cell : (*cell = PyUnicode_InternFromString(text));
}

#endif
