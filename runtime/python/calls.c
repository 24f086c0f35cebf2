/* The steps that every call from Python takes, as built-in functions: ctypes, or even a few lines
 * of Python, would cost more than a small call does. */
#include "python/taking.h"
#include "python/words.h"

#include <string.h>

static hyc_status run_words(PyObject *bound, PyObject *packed) {
    const hyc_words *words = (hyc_words *)PyBytes_AsString(packed);
    hyc_instance *self = hyc_instance_of(bound);
    void *thread = PyEval_SaveThread();
    hyc_show_views(self, words);
    hyc_status status = hyc_hide_views(self, words, hyc_process(self, HYC_IN_AND_OUT(words)));
    PyEval_RestoreThread(thread);
    return status;
}

static bool was_quick(PyObject *algorithm, PyObject *extents) {
    static PyObject *name;
    PyObject *quick = PyObject_GetAttr(algorithm, hyc_name(&name, "_quick"));
    if (!quick)
        PyErr_Clear();
    const bool same =
        quick && quick != Py_None &&
        memcmp(PyBytes_AsString(quick), PyBytes_AsString(extents), PyBytes_Size(extents)) == 0;
    Py_DecRef(quick);
    return same;
}

/* Returns None once the call is over, or an Aside that is to be run when the lock is free. */
static PyObject *take_and_run(PyObject *bound, PyObject *algorithm, PyObject *arrays,
                              PyObject *tool) {
    PyObject *taken = hyc_take_arrays(bound, arrays, nullptr), *result = Py_None;
    if (!taken)
        return nullptr;
    PyObject *words = PyTuple_GetItem(taken, 0), *extents = PyTuple_GetItem(taken, 1);
    hyc_status status;
    if (tool != Py_None || !was_quick(algorithm, extents))
        result =
            PyObject_CallMethod(algorithm, "_run_or_move", "OOOO", arrays, words, extents, tool);
    else if ((status = run_words(bound, words)) != HYC_OK)
        result = PyObject_CallMethod(PyTuple_GetItem(bound, HYC_HANDLE), "check", "i", (int)status);
    else
        Py_IncRef(result);
    Py_DecRef(taken);
    return result;
}

static PyObject *take_and_run_locked(PyObject *bound, PyObject *algorithm, PyObject *arrays,
                                     PyObject *tool) {
    enum { ACQUIRE, RELEASE };
    PyObject *locking = PyTuple_GetItem(bound, HYC_LOCKING), *result = nullptr;
    PyObject *release = PyList_GetItem(locking, RELEASE);
    Py_IncRef(release); /* a fork may replace the lock */
    if (hyc_succeeded(PyObject_CallNoArgs(PyList_GetItem(locking, ACQUIRE)))) {
        result = take_and_run(bound, algorithm, arrays, tool);
        PyObject *type, *value, *traceback;
        PyErr_Fetch(&type, &value, &traceback);
        Py_DecRef(PyObject_CallNoArgs(release));
        PyErr_Restore(type, value, traceback);
    }
    Py_DecRef(release);
    return result;
}

/* process(algorithm, arrays[, tool]) is a whole call, and returns its outputs. `arrays` is a list
 * with an array for each field, or None for an output that is to be made. */
static PyObject *process(PyObject *bound, PyObject *const *arguments, ptrdiff_t count) {
    PyObject *arrays = arguments[1], *tool = count > 2 ? arguments[2] : Py_None;
    PyObject *aside = take_and_run_locked(bound, arguments[0], arrays, tool);
    const bool done =
        aside == Py_None || (aside && hyc_succeeded(PyObject_CallMethod(aside, "run", nullptr)));
    Py_DecRef(aside);
    return done
               ? PyObject_CallFunctionObjArgs(PyTuple_GetItem(bound, HYC_RETURNED), arrays, nullptr)
               : nullptr;
}

/* run(words) returns the status. */
static PyObject *run(PyObject *bound, PyObject *const *arguments, ptrdiff_t) {
    return PyLong_FromLong(run_words(bound, arguments[0]));
}

static PyObject *take(PyObject *bound, PyObject *const *arguments, ptrdiff_t) {
    return hyc_take_arrays(bound, arguments[0], nullptr);
}

/* enqueue(arrays) returns the status. */
static PyObject *enqueue(PyObject *bound, PyObject *const *arguments, ptrdiff_t) {
    void *stream = nullptr;
    PyObject *taken = hyc_take_arrays(bound, arguments[0], &stream);
    if (!taken)
        return nullptr;
    const hyc_words *words = (hyc_words *)PyBytes_AsString(PyTuple_GetItem(taken, 0));
    hyc_instance *self = hyc_instance_of(bound);
    void *thread = PyEval_SaveThread();
    hyc_show_views(self, words);
    const hyc_status status =
        hyc_hide_views(self, words, hyc_enqueue_call(self, HYC_IN_AND_OUT(words), stream));
    PyEval_RestoreThread(thread);
    Py_DecRef(taken);
    return PyLong_FromLong(status);
}

static PyObject *take_state(PyObject *bound, PyObject *const *arguments, ptrdiff_t) {
    return hyc_take_state(bound, arguments[0], arguments[1], PyLong_AsLong(arguments[2]));
}

/* The function of this name, for one instance. The caller holds the interpreter lock. */
PyObject *hyc_python_bind(const char *name, PyObject *bound) {
    static PyMethodDef functions[] = {{"process", process, .flags = METH_FASTCALL},
                                      {"run", run, .flags = METH_FASTCALL},
                                      {"enqueue", enqueue, .flags = METH_FASTCALL},
                                      {"take", take, .flags = METH_FASTCALL},
                                      {"take_state", take_state, .flags = METH_FASTCALL}};
    PyMethodDef *function = functions;
    while (strcmp(function->name, name) != 0)
        function++;
    return PyCFunction_NewEx(function, bound, nullptr);
}
