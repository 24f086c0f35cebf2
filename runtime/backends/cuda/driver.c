#include "backends/cuda/device.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/auxv.h>
#include <unistd.h>

static struct {
    CUresult (*get_attributes)(unsigned, CUpointer_attribute *, void **, CUdeviceptr);
    CUresult (*get_context)(CUcontext *);
    CUresult (*set_context)(CUcontext);
    CUresult (*write)(CUstream, CUdeviceptr, cuuint32_t, unsigned);
} driver;

static _Atomic bool found;

static int count_loads(struct dl_phdr_info *info, size_t size, void *loads) {
    (void)size;
    *(unsigned long long *)loads = info->dlpi_adds;
    return 1;
}

/* Looking is slow, so it is done again only when some library has been loaded since. */
bool hyc_cuda_has_driver(void) {
    static _Thread_local unsigned long long loads_seen;
    if (found)
        return true;
    unsigned long long loads = 0;
    dl_iterate_phdr(count_loads, &loads);
    if (loads == loads_seen)
        return false;
    loads_seen = loads;
    void *library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (!library)
        return false;
#pragma omp critical(hyc_driver)
    if (!found) {
        *(void **)&driver.get_attributes = dlsym(library, "cuPointerGetAttributes");
        *(void **)&driver.get_context = dlsym(library, "cuCtxGetCurrent");
        *(void **)&driver.set_context = dlsym(library, "cuCtxSetCurrent");
        *(void **)&driver.write = dlsym(library, "cuStreamWriteValue32_v2");
        found = true;
    }
    return true;
}

/* From the program's image to its break lie static data and malloc's small blocks, never GPU
 * memory. If so few bytes have been pinned there, asking costs about as much as knowing it would
 * save. */
static bool is_surely_plain(const void *data, size_t bytes) {
    enum { FEW = 16 << 10 };
    return bytes <= FEW && (uintptr_t)data < (uintptr_t)sbrk(0) &&
           (uintptr_t)data > getauxval(AT_PHDR);
}

hyc_memory hyc_cuda_locate(const void *data, size_t bytes, int *number) {
    if (is_surely_plain(data, bytes) || !hyc_cuda_has_driver())
        return HYC_PLAIN;
    CUpointer_attribute names[] = {
        CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
        CU_POINTER_ATTRIBUTE_DEVICE_POINTER, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
        CU_POINTER_ATTRIBUTE_RANGE_SIZE};
    unsigned type = 0;
    CUdeviceptr address = (CUdeviceptr)(uintptr_t)data, on_gpu = 0, start = 0;
    size_t length = 0;
    void *values[] = {&type, number, &on_gpu, &start, &length};
    /* Plain memory is the slowest to ask about, so for it one question must do. */
    if (driver.get_attributes(1, names, values, address) != CUDA_SUCCESS || type == 0 ||
        driver.get_attributes(sizeof names / sizeof *names, names, values, address) != CUDA_SUCCESS)
        return HYC_PLAIN;
    if (type == CU_MEMORYTYPE_DEVICE)
        return HYC_ON_GPU;
    /* Memory that is only partly pinned, or has another address on the GPU, is as good as plain. */
    bool whole = start <= address && address + bytes <= start + length;
    return type == CU_MEMORYTYPE_HOST && on_gpu == address && whole ? HYC_PINNED : HYC_PLAIN;
}

CUcontext hyc_cuda_current_context(void) {
    CUcontext context = NULL;
    if (hyc_cuda_has_driver())
        driver.get_context(&context);
    return context;
}

void hyc_cuda_set_context(CUcontext context) {
    driver.set_context(context);
}

bool hyc_cuda_write(cudaStream_t stream, volatile uint32_t *word, uint32_t value) {
    return driver.write(stream, (CUdeviceptr)(uintptr_t)word, value, 0) == CUDA_SUCCESS;
}
