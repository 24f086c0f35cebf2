/* The steps that every call from Python takes, as built-in functions: ctypes would cost more than
 * a small call does. Whatever is unusual about an array is left to hycuda/support/buffers.py. */
#include "python/views.h"
#include "python/words.h"

#include <hycuda/python/module.h>

#include <string.h>

/* The items of the tuple that the functions are bound to. */
enum { MODULE, CELL, HANDLE, KINDS };
/* Those of a buffer's entry. */
enum { BUFFER, NUMBER, LETTER, MAKE };
/* Those of an entry of KINDS, which is by the type of an array. */
enum { KIND, EXPORT, EXCHANGE };

/* cuPointerGetAttributes, which Python looks up: a build without CUDA may meet pinned memory too.
 */
typedef int pointer_query(unsigned count, int *attributes, void **values, uintptr_t address);

typedef struct taker {
    PyObject *bound, *entries, *arrays;
    const hyc_python_module *module;
    pointer_query *query; /* null once there is no need to ask */
    void *followed;       /* the latest stream that the host has waited for */
    bool follows;
} taker;

/* One array of a call. */
typedef struct field {
    PyObject *buffer, *array;
    const hyc_buffer *table;
    int letter;
    bool written;
    hyc_array_view view;
} field;

static void *address_in(PyObject *tuple, int item) {
    return PyLong_AsVoidPtr(PyTuple_GetItem(tuple, item));
}

/* It is read anew each time, since any Python code may run a handler that closes the instance. */
static hyc_instance *instance_of(PyObject *bound) {
    return *(hyc_instance **)address_in(bound, CELL);
}

/* Of a call of Python whose result is of no use. */
static bool succeeded(PyObject *result) {
    Py_DecRef(result);
    return result;
}

static bool refuse(const field *f, const char *problem) {
    return succeeded(PyObject_CallMethod(f->buffer, "refuse_array", "s", problem));
}

/* The call's list of arrays holds an export for as long as the call needs it. */
static bool hold(const taker *t, PyObject *export) {
    bool held = export && PyList_Append(t->arrays, export) == 0;
    Py_DecRef(export);
    return held;
}

static bool read_array(const taker *t, field *f) {
    PyObject *kinds = PyTuple_GetItem(t->bound, KINDS), *type = hyc_type_of(f->array);
    PyObject *kind = PyDict_GetItem(kinds, type);
    if (!kind) {
        if (!succeeded(PyObject_CallMethod(f->buffer, "learn", "(O)", f->array)))
            return false;
        kind = PyDict_GetItem(kinds, type);
    }
    PyObject *export = f->array, *exporter = PyTuple_GetItem(kind, EXPORT);
    if (exporter != Py_None) {
        PyObject *written = PyBool_FromLong(f->written);
        export = PyObject_CallFunctionObjArgs(exporter, f->buffer, f->array, written, nullptr);
        Py_DecRef(written);
        if (!hold(t, export))
            return false;
    }
    if (hyc_read_view(&f->view, export, address_in(kind, EXCHANGE)))
        return true;
    export =
        PyObject_CallMethod(PyTuple_GetItem(kind, KIND), "describe", "OO", f->buffer, f->array);
    return hold(t, export) && hyc_read_view(&f->view, export, nullptr);
}

static PyObject *tuple_of(const int64_t *numbers, int count) {
    PyObject *tuple = PyTuple_New(count);
    for (int k = 0; tuple && k < count; k++) {
        PyObject *number = PyLong_FromLong(numbers[k]);
        if (!number) {
            Py_DecRef(tuple);
            return nullptr;
        }
        PyTuple_SetItem(tuple, k, number);
    }
    return tuple;
}

static bool check_type(const field *f) {
    const hyc_array_view *view = &f->view;
    if (view->number == HYC_DL_ACCEPTED ||
        (view->number != HYC_DL_OTHER && view->number == hyc_number_of(f->letter) &&
         view->item_bytes == (int64_t)f->table->type.bytes && view->rank == f->table->rank))
        return true;
    int64_t shape[HYC_MAX_AXES];
    for (int k = 0; k < view->rank; k++)
        shape[k] = view->axes[k].extent;
    return succeeded(PyObject_CallMethod(f->buffer, "check_view", "OllN", f->array, view->number,
                                         view->item_bytes, tuple_of(shape, (int)view->rank)));
}

static bool check_memory(const field *f) {
    if (f->written && !f->view.writable)
        return refuse(f, "is written, but the array is read-only");
    if (!hyc_is_dense_from(&f->view, f->table->rank))
        return refuse(f, "has each element's members along a last axis, which must be contiguous");
    if (f->table->alignment && (uintptr_t)f->view.data % f->table->alignment)
        return refuse(f, "is not aligned as its type requires: copy the array");
    return true;
}

static bool is_pinned(pointer_query *query, const void *address) {
    enum { MEMORY_TYPE = 2, IS_MANAGED = 8, HOST_MEMORY = 1 };
    unsigned type = 0, managed = 0;
    return query(2, (int[]){MEMORY_TYPE, IS_MANAGED}, (void *[]){&type, &managed},
                 (uintptr_t)address) == 0 &&
           (type == HOST_MEMORY || managed);
}

/* Waits for work on the array that the runtime, which follows the default streams, would miss. */
static bool follow(taker *t, const field *f) {
    PyObject *handle = PyTuple_GetItem(t->bound, HANDLE);
    switch (f->view.device) {
    case HYC_DL_CPU:
    case HYC_DL_PINNED:
        if (!t->query || !f->view.data || !is_pinned(t->query, f->view.data))
            return true;
        t->query = nullptr;
        return succeeded(PyObject_CallMethod(handle, "follow_copies", nullptr));
    case HYC_DL_CUDA:
    case HYC_DL_MANAGED:
        if (t->follows && t->followed == f->view.stream)
            return true;
        t->follows = true;
        t->followed = f->view.stream;
        return succeeded(PyObject_CallMethod(handle, "follow", "k", (uintptr_t)t->followed));
    default:
        return refuse(f, "is on a device that is neither the CPU nor CUDA");
    }
}

static void find_field(field *f, const taker *t, int at) {
    PyObject *entry = PyTuple_GetItem(t->entries, at);
    f->buffer = PyTuple_GetItem(entry, BUFFER);
    f->array = PyList_GetItem(t->arrays, at);
    f->table = &t->module->algorithm->buffers[PyLong_AsLong(PyTuple_GetItem(entry, NUMBER))];
    f->letter = (int)PyLong_AsLong(PyTuple_GetItem(entry, LETTER));
    f->written = f->table->role != HYC_INPUT;
}

static bool is_absent(const field *f) {
    return f->array == Py_None && f->table->role == HYC_OUTPUT;
}

static bool take_array(taker *t, field *f) {
    return read_array(t, f) && check_type(f) && check_memory(f) && follow(t, f);
}

/* As a field of Input or Output has them. */
static void store_address_and_extents(const field *f, size_t *place) {
    bool empty = false;
    for (int k = 0; k < f->table->rank; k++) {
        place[1 + k] = f->view.axes[k].extent;
        empty |= place[1 + k] == 0;
    }
    /* An empty array may have no address, and would pass for an output that was left out. */
    place[0] = f->view.data || !empty ? (uintptr_t)f->view.data : (uintptr_t)1 << 12;
}

static size_t *place_of(hyc_words *words, const field *f) {
    size_t start = f->table->role == HYC_INPUT ? words->inputs : words->outputs;
    return (size_t *)((char *)words + start + f->table->field);
}

static bool take_field(taker *t, field *f, hyc_words *words) {
    if (!take_array(t, f))
        return false;
    store_address_and_extents(f, place_of(words, f));
    if (!hyc_is_dense_from(&f->view, 0)) {
        struct hyc_strides *view = &words->views[words->view_count++];
        view->buffer = (int)(f->table - t->module->algorithm->buffers);
        for (int k = 0; k < f->table->rank; k++)
            view->strides[k] = f->view.axes[k].extent > 1 ? f->view.axes[k].stride : 0;
    }
    return true;
}

static bool make_output(taker *t, field *f, int at, const int64_t *sizes) {
    int64_t shape[HYC_MAX_RANK];
    for (int k = 0; k < f->table->rank; k++)
        shape[k] = sizes[f->table->extents[k]];
    PyObject *make = PyTuple_GetItem(PyTuple_GetItem(t->entries, at), MAKE);
    PyObject *extents = tuple_of(shape, f->table->rank);
    f->array = extents ? PyObject_CallFunctionObjArgs(make, extents, t->arrays, nullptr) : nullptr;
    Py_DecRef(extents);
    f->written = false; /* nobody else has seen it, so even an immutable one may be filled */
    return f->array && PyList_SetItem(t->arrays, at, f->array) == 0;
}

static bool make_outputs(taker *t, hyc_words *words) {
    int64_t sizes[t->module->algorithm->size_count + 1];
    hyc_status status = hyc_infer_sizes(instance_of(t->bound), HYC_IN_AND_OUT(words), sizes);
    if (status != HYC_OK)
        return succeeded(
            PyObject_CallMethod(PyTuple_GetItem(t->bound, HANDLE), "check", "i", (int)status));
    for (int at = 0; at < PyTuple_Size(t->entries); at++) {
        field f;
        find_field(&f, t, at);
        if (is_absent(&f) && !(make_output(t, &f, at, sizes) && take_field(t, &f, words)))
            return false;
    }
    return true;
}

/* Fills the words, and `extents` with those of the arrays that were given. */
static bool take_fields(taker *t, hyc_words *words, size_t (*extents)[HYC_MAX_RANK]) {
    bool complete = true;
    for (int at = 0; at < PyTuple_Size(t->entries); at++) {
        field f;
        find_field(&f, t, at);
        if (is_absent(&f))
            complete = false;
        else if (!take_field(t, &f, words))
            return false;
        memcpy(extents[at], place_of(words, &f) + 1, f.table->rank * sizeof(size_t));
    }
    return complete || make_outputs(t, words);
}

static taker start(PyObject *bound, PyObject *const *arguments) {
    taker t = {bound, arguments[0], arguments[1], .module = address_in(bound, MODULE)};
    void *query = PyLong_AsVoidPtr(arguments[2]);
    memcpy(&t.query, &query, sizeof query);
    return t;
}

static PyObject *zeros(size_t bytes) {
    PyObject *result = PyBytes_FromStringAndSize(nullptr, (ptrdiff_t)bytes);
    if (result)
        memset(PyBytes_AsString(result), 0, bytes);
    return result;
}

/* take(entries, arrays, query) puts new arrays in place of the outputs that are None, and appends
 * what must outlive the call. It returns the words, and bytes that stand for the shapes. */
static PyObject *take(PyObject *bound, PyObject *const *arguments, ptrdiff_t) {
    taker t = start(bound, arguments);
    size_t inputs = sizeof(hyc_words) + PyTuple_Size(t.entries) * sizeof(struct hyc_strides);
    size_t outputs = (inputs + t.module->input_bytes + sizeof(size_t) - 1) & -sizeof(size_t);
    PyObject *packed = zeros(outputs + t.module->output_bytes);
    PyObject *extents = zeros(PyTuple_Size(t.entries) * sizeof(size_t[HYC_MAX_RANK]));
    PyObject *result = nullptr;
    if (packed && extents) {
        hyc_words *words = (hyc_words *)PyBytes_AsString(packed);
        words->inputs = inputs;
        words->outputs = outputs;
        if (take_fields(&t, words, (void *)PyBytes_AsString(extents)))
            result = PyTuple_Pack(2, packed, extents);
    }
    Py_DecRef(packed);
    Py_DecRef(extents);
    return result;
}

/* take_state((entry,), [array], query, written) returns the address and the extents, or nothing if
 * the array is not dense. */
static PyObject *take_state(PyObject *bound, PyObject *const *arguments, ptrdiff_t) {
    taker t = start(bound, arguments);
    field f;
    find_field(&f, &t, 0);
    f.written = PyLong_AsLong(arguments[3]);
    if (!take_array(&t, &f))
        return nullptr;
    size_t place[1 + HYC_MAX_RANK] = {};
    store_address_and_extents(&f, place);
    return tuple_of((int64_t *)place, hyc_is_dense_from(&f.view, 0) ? 1 + f.table->rank : 0);
}

/* process(words) returns the status. */
static PyObject *process(PyObject *bound, PyObject *const *arguments, ptrdiff_t) {
    const hyc_words *words = (hyc_words *)PyBytes_AsString(arguments[0]);
    hyc_instance *self = instance_of(bound);
    void *thread = PyEval_SaveThread();
    hyc_show_views(self, words);
    hyc_status status = hyc_hide_views(self, words, hyc_process(self, HYC_IN_AND_OUT(words)));
    PyEval_RestoreThread(thread);
    return PyLong_FromLong(status);
}

/* The function of this name, for one instance. The caller holds the interpreter lock. */
PyObject *hyc_python_bind(const char *name, PyObject *bound) {
    static PyMethodDef functions[] = {{"take", take, .flags = METH_FASTCALL},
                                      {"take_state", take_state, .flags = METH_FASTCALL},
                                      {"process", process, .flags = METH_FASTCALL}};
    PyMethodDef *function = functions;
    while (strcmp(function->name, name) != 0)
        function++;
    return PyCFunction_NewEx(function, bound, nullptr);
}
