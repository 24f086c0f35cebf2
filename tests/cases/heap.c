#include "tests/cases/heap.h"

#include <errno.h>
#include <malloc.h>
#include <stdatomic.h>

static atomic_int countdown;
static atomic_long bytes_held, allocations;

int fail_allocation(int k) {
    const int left = atomic_exchange(&countdown, k);
    return left > 0 ? left : 0;
}

long heap_bytes() {
    return bytes_held;
}

long heap_allocations() {
    return allocations;
}

static bool is_refused() {
    if (countdown <= 0 || --countdown != 0)
        return false;
    errno = ENOMEM;
    return true;
}

static void *counted(void *block) {
    bytes_held += (long)malloc_usable_size(block);
    allocations++;
    return block;
}

#define WRAP(name, parameters, arguments)                                                          \
    void *__real_##name parameters;                                                                \
    void *__wrap_##name parameters {                                                               \
        return is_refused() ? nullptr : counted(__real_##name arguments);                          \
    }
WRAP(malloc, (size_t bytes), (bytes))
WRAP(calloc, (size_t count, size_t bytes), (count, bytes))
WRAP(aligned_alloc, (size_t alignment, size_t bytes), (alignment, bytes))

int __real_posix_memalign(void **block, size_t alignment, size_t bytes);
int __wrap_posix_memalign(void **block, size_t alignment, size_t bytes) {
    int error = is_refused() ? ENOMEM : __real_posix_memalign(block, alignment, bytes);
    if (!error)
        counted(*block);
    return error;
}

void *__real_realloc(void *block, size_t bytes);
void *__wrap_realloc(void *block, size_t bytes) {
    long before = (long)malloc_usable_size(block);
    void *moved = is_refused() ? nullptr : __real_realloc(block, bytes);
    if (moved)
        bytes_held -= before;
    return counted(moved);
}

void __real_free(void *block);
void __wrap_free(void *block) {
    bytes_held -= (long)malloc_usable_size(block);
    __real_free(block);
}

/* Tests ask for more than there is, which AddressSanitizer would take for a fault. */
const char *__asan_default_options() {
    return "allocator_may_return_null=1";
}
