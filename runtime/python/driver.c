#include "python/driver.h"

#include "python/cpython.h"

#include <dlfcn.h>
#include <string.h>

static struct {
    bool sought;
    int (*get_attributes)(unsigned count, int *attributes, void **values, const void *address);
    int (*synchronize)(void *stream);
} driver;

static void find_function(void *function, void *library, const char *name) {
    memcpy(function, &(void *){dlsym(library, name)}, sizeof(void *));
}

static void seek_driver() {
    void *library = dlopen("libcuda.so.1", RTLD_LAZY);
    if (library) {
        find_function(&driver.get_attributes, library, "cuPointerGetAttributes");
        find_function(&driver.synchronize, library, "cuStreamSynchronize");
    }
    driver.sought = true;
}

static bool copier_is_imported() {
    static PyObject *cupy, *torch;
    PyObject *modules = PyImport_GetModuleDict();
    return PyDict_GetItem(modules, hyc_name(&cupy, "cupy")) ||
           PyDict_GetItem(modules, hyc_name(&torch, "torch"));
}

bool hyc_may_be_copied_to(const void *address) {
    enum { MEMORY_TYPE = 2, IS_MANAGED = 8, HOST_MEMORY = 1 };
    if (!driver.sought && copier_is_imported())
        seek_driver();
    unsigned type = 0, managed = 0;
    return address && driver.get_attributes &&
           driver.get_attributes(2, (int[]){MEMORY_TYPE, IS_MANAGED}, (void *[]){&type, &managed},
                                 address) == 0 &&
           (type == HOST_MEMORY || managed);
}

int hyc_wait_for_stream(void *stream) {
    if (!driver.sought)
        seek_driver();
    if (!driver.synchronize)
        return 0;
    void *thread = PyEval_SaveThread();
    const int error = driver.synchronize(stream);
    PyEval_RestoreThread(thread);
    return error;
}
