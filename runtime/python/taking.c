/* Whatever is unusual about an array is left to hycuda/support/buffers.py. */
#include "python/taking.h"

#include "python/driver.h"
#include "python/views.h"
#include "python/words.h"

#include <string.h>

/* The items of a buffer's entry. DTYPE is None for a user's type. */
enum { BUFFER, NUMBER, LETTER, DTYPE, MAKE };
/* Those of an entry of HYC_KINDS, which is by the type of an array. */
enum { KIND, EXPORT, EXCHANGE, STREAM };

typedef struct taker {
    PyObject *bound, *entries, *arrays;
    const hyc_python_module *module;
    bool follows_copies;
    void *followed;  /* the latest stream that the host has waited for */
    void **adopted;  /* or null: the stream that the call itself goes onto */
    PyObject *asked; /* the latest kind that was asked for its stream */
} taker;

/* One array of a call. */
typedef struct field {
    PyObject *buffer, *array, *kind;
    const hyc_buffer *table;
    int letter;
    bool written, is_new;
    hyc_array_view view;
} field;

static bool refuse(const field *f, const char *problem) {
    return hyc_succeeded(PyObject_CallMethod(f->buffer, "refuse_array", "s", problem));
}

/* The call's list of arrays holds an export for as long as the call needs it. */
static bool hold(const taker *t, PyObject *export) {
    bool held = export && PyList_Append(t->arrays, export) == 0;
    Py_DecRef(export);
    return held;
}

static PyObject *kind_of(const taker *t, PyObject *array) {
    return PyDict_GetItem(PyTuple_GetItem(t->bound, HYC_KINDS), hyc_type_of(array));
}

static bool read_array(const taker *t, field *f) {
    if (!(f->kind = kind_of(t, f->array))) {
        if (!hyc_succeeded(PyObject_CallMethod(f->buffer, "learn", "(O)", f->array)))
            return false;
        f->kind = kind_of(t, f->array);
    }
    PyObject *export = f->array, *exporter = PyTuple_GetItem(f->kind, EXPORT);
    if (exporter != Py_None) {
        PyObject *written = PyBool_FromLong(f->written);
        export = PyObject_CallFunctionObjArgs(exporter, f->buffer, f->array, written, nullptr);
        Py_DecRef(written);
        if (!hold(t, export))
            return false;
    }
    if (hyc_read_view(&f->view, export, hyc_address_in(f->kind, EXCHANGE)))
        return true;
    export =
        PyObject_CallMethod(PyTuple_GetItem(f->kind, KIND), "describe", "OO", f->buffer, f->array);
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
    return hyc_succeeded(PyObject_CallMethod(f->buffer, "check_view", "OllN", f->array,
                                             view->number, view->item_bytes,
                                             tuple_of(shape, (int)view->rank)));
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

static PyObject *handle_of(const taker *t) {
    return PyTuple_GetItem(t->bound, HYC_HANDLE);
}

static bool follow_copies(taker *t, const field *f) {
    if (t->follows_copies || f->is_new || !hyc_may_be_copied_to(f->view.data))
        return true;
    t->follows_copies = true;
    return hyc_succeeded(PyObject_CallMethod(handle_of(t), "follow_copies", nullptr));
}

static bool follow_stream(taker *t, void *stream) {
    if (t->adopted && !*t->adopted)
        *t->adopted = stream;
    if (!stream || stream == t->followed || (t->adopted && stream == *t->adopted))
        return true;
    t->followed = stream;
    const int error = hyc_wait_for_stream(stream);
    return !error || hyc_succeeded(PyObject_CallMethod(handle_of(t), "fail_to_wait", "i", error));
}

static bool follow_library(taker *t, PyObject *kind) {
    PyObject *current_stream = PyTuple_GetItem(kind, STREAM);
    if (current_stream == Py_None || kind == t->asked)
        return true;
    t->asked = kind;
    PyObject *number = PyObject_CallNoArgs(current_stream);
    void *stream = number ? PyLong_AsVoidPtr(number) : nullptr;
    return hyc_succeeded(number) && follow_stream(t, stream);
}

/* Waits for work on the array that the runtime, which follows the default streams, would miss. */
static bool follow(taker *t, const field *f) {
    switch (f->view.device) {
    case HYC_DL_CPU:
    case HYC_DL_PINNED:
        return follow_copies(t, f) && follow_library(t, f->kind);
    case HYC_DL_CUDA:
    case HYC_DL_MANAGED:
        if (!hyc_address_in(t->bound, HYC_TAKES_GPU_ARRAYS))
            return hyc_succeeded(PyObject_CallMethod(handle_of(t), "refuse_gpu_arrays", nullptr));
        return follow_stream(t, f->view.stream) && follow_library(t, f->kind);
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
    f->is_new = false;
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

/* Beside a NumPy array this saves a call of Python, which is a fifth of a small call's cost. */
static PyObject *new_array(const taker *t, PyObject *entry, PyObject *shape, bool is_known) {
    PyObject *dtype = PyTuple_GetItem(entry, DTYPE),
             *kind = kind_of(t, PyList_GetItem(t->arrays, 0));
    if (is_known && dtype != Py_None && kind && PyTuple_GetItem(kind, EXPORT) == Py_None)
        return PyObject_CallFunctionObjArgs(PyTuple_GetItem(t->bound, HYC_NUMPY_EMPTY), shape,
                                            dtype, nullptr);
    return PyObject_CallFunctionObjArgs(PyTuple_GetItem(entry, MAKE), shape, t->arrays, nullptr);
}

static bool make_output(taker *t, field *f, int at, const int64_t *sizes) {
    int64_t extents[HYC_MAX_RANK];
    bool is_known = true;
    for (int k = 0; k < f->table->rank; k++) {
        extents[k] = sizes[f->table->extents[k]];
        is_known &= extents[k] >= 0;
    }
    PyObject *shape = tuple_of(extents, f->table->rank);
    f->array = shape ? new_array(t, PyTuple_GetItem(t->entries, at), shape, is_known) : nullptr;
    Py_DecRef(shape);
    f->written = false; /* nobody else has seen it, so even an immutable one may be filled */
    f->is_new = true;
    return f->array && PyList_SetItem(t->arrays, at, f->array) == 0;
}

static bool make_outputs(taker *t, hyc_words *words) {
    int64_t sizes[t->module->algorithm->size_count + 1];
    hyc_status status = hyc_infer_sizes(hyc_instance_of(t->bound), HYC_IN_AND_OUT(words), sizes);
    if (status != HYC_OK)
        return hyc_succeeded(PyObject_CallMethod(handle_of(t), "check", "i", (int)status));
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

static taker start(PyObject *bound, PyObject *entries, PyObject *arrays) {
    return (taker){bound, entries, arrays, .module = hyc_address_in(bound, HYC_MODULE)};
}

static PyObject *zeros(size_t bytes) {
    PyObject *result = PyBytes_FromStringAndSize(nullptr, (ptrdiff_t)bytes);
    if (result)
        memset(PyBytes_AsString(result), 0, bytes);
    return result;
}

PyObject *hyc_take_arrays(PyObject *bound, PyObject *arrays, void **stream) {
    taker t = start(bound, PyTuple_GetItem(bound, HYC_ENTRIES), arrays);
    t.adopted = stream;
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

PyObject *hyc_take_state(PyObject *bound, PyObject *entries, PyObject *arrays, bool written) {
    taker t = start(bound, entries, arrays);
    field f;
    find_field(&f, &t, 0);
    f.written = written;
    if (!take_array(&t, &f))
        return nullptr;
    size_t place[1 + HYC_MAX_RANK] = {};
    store_address_and_extents(&f, place);
    return tuple_of((int64_t *)place, hyc_is_dense_from(&f.view, 0) ? 1 + f.table->rank : 0);
}
