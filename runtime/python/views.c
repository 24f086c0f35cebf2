#include "python/views.h"

#include <string.h>

/* The layouts of DLPack 1. */
typedef struct dl_tensor {
    char *data;
    int32_t device, device_number, rank;
    uint8_t number, bits;
    uint16_t lanes;
    int64_t *shape, *strides; /* in elements; null strides are those of a dense array */
    uint64_t offset;
} dl_tensor;

typedef struct dl_versioned {
    uint32_t major, minor;
    void *owner, (*deleter)(struct dl_versioned *);
    uint64_t flags;
    dl_tensor tensor;
} dl_versioned;

enum { DL_READ_ONLY = 1, DL_IS_COPIED = 2 };

typedef struct dl_exchange {
    uint32_t major, minor;
    const struct dl_exchange *older;
    void (*unused[3])();
    int (*lend_tensor)(void *array, dl_tensor *tensor); /* optional */
    int (*current_stream)(int device, int32_t device_number, void **stream);
} dl_exchange;

int hyc_number_of(int letter) {
    // clang-format off
    switch (letter) {
    case 'b': case 'h': case 'i': case 'l': case 'q': case 'n': return HYC_DL_INT;
    case 'B': case 'H': case 'I': case 'L': case 'Q': case 'N': return HYC_DL_UINT;
    case 'e': case 'f': case 'd': return HYC_DL_FLOAT;
    case 'F': case 'D': return HYC_DL_COMPLEX;
    case 'E': return HYC_DL_BFLOAT;
    case '?': return HYC_DL_BOOL;
    default: return HYC_DL_OTHER;
    }
    // clang-format on
}

static void set_axes(hyc_array_view *view, int rank, const int64_t *shape, const int64_t *strides,
                     int64_t unit) {
    view->rank = rank < HYC_MAX_AXES ? rank : HYC_MAX_AXES;
    uint64_t dense = view->item_bytes;
    for (int k = (int)view->rank - 1; k >= 0; k--) {
        view->axes[k].extent = shape[k];
        view->axes[k].stride = (int64_t)(strides ? (uint64_t)strides[k] * unit : dense);
        dense *= shape[k];
    }
}

static void read_tensor(hyc_array_view *view, const dl_tensor *tensor, bool writable) {
    view->data = tensor->data ? tensor->data + tensor->offset : nullptr;
    view->device = tensor->device;
    view->writable = writable;
    view->number = tensor->lanes == 1 ? tensor->number : HYC_DL_OTHER;
    view->item_bytes = tensor->bits * tensor->lanes / 8;
    set_axes(view, tensor->rank, tensor->shape, tensor->strides, view->item_bytes);
}

/* The capsule keeps its name, so that it still owns the tensor. */
static bool read_versioned(hyc_array_view *view, const dl_versioned *versioned) {
    if (versioned->major != 1)
        return false;
    read_tensor(view, &versioned->tensor, !(versioned->flags & (DL_READ_ONLY | DL_IS_COPIED)));
    return true;
}

/* These functions order nothing, so the consumer must follow the library's current stream. */
static bool read_exchanged(hyc_array_view *view, PyObject *array, const dl_exchange *exchange) {
    while (exchange && exchange->major != 1)
        exchange = exchange->older;
    dl_tensor tensor;
    if (!exchange || !exchange->lend_tensor || exchange->lend_tensor(array, &tensor) != 0)
        return false;
    read_tensor(view, &tensor, true);
    return (tensor.device != HYC_DL_CUDA && tensor.device != HYC_DL_MANAGED) ||
           exchange->current_stream(tensor.device, tensor.device_number, &view->stream) == 0;
}

static int number_in_format(const char *format) {
    format += *format == '@' || *format == '=' || *format == '<';
    if (*format == 'Z')
        return format[1] && strchr("fd", format[1]) && !format[2] ? HYC_DL_COMPLEX : HYC_DL_OTHER;
    return *format && !format[1] ? hyc_number_of(*format) : HYC_DL_OTHER;
}

static bool read_buffer(hyc_array_view *view, PyObject *array) {
    Py_buffer buffer;
    if (PyObject_GetBuffer(array, &buffer, PyBUF_RECORDS_RO) != 0)
        return false;
    view->data = buffer.buf;
    view->device = HYC_DL_CPU;
    view->writable = !buffer.readonly;
    view->number = number_in_format(buffer.format ? buffer.format : "B");
    view->item_bytes = buffer.itemsize;
    set_axes(view, buffer.ndim, buffer.shape, buffer.strides, 1);
    PyBuffer_Release(&buffer);
    return true;
}

static bool read_export(hyc_array_view *view, PyObject *export, const void *exchange) {
    PyObject *type = hyc_type_of(export);
    if (type == &PyBytes_Type) {
        size_t bytes = PyBytes_Size(export);
        memcpy(view, PyBytes_AsString(export), bytes < sizeof *view ? bytes : sizeof *view);
        return true;
    }
    if (type != &PyCapsule_Type)
        return exchange ? read_exchanged(view, export, exchange) : read_buffer(view, export);
    if (PyCapsule_IsValid(export, "dltensor_versioned"))
        return read_versioned(view, PyCapsule_GetPointer(export, "dltensor_versioned"));
    /* The older form cannot say that its array is immutable, so any may be. */
    const dl_tensor *tensor = PyCapsule_GetPointer(export, "dltensor");
    if (tensor)
        read_tensor(view, tensor, false);
    return tensor;
}

bool hyc_read_view(hyc_array_view *view, PyObject *export, const void *exchange) {
    view->stream = nullptr;
    if (read_export(view, export, exchange))
        return true;
    PyErr_Clear();
    return false;
}

bool hyc_is_dense_from(const hyc_array_view *view, int first) {
    uint64_t stride = view->item_bytes;
    bool dense = true;
    for (int k = (int)view->rank - 1; k >= first; k--) {
        dense &= view->axes[k].extent == 1 || (uint64_t)view->axes[k].stride == stride;
        stride *= view->axes[k].extent;
    }
    return dense || stride == 0;
}
