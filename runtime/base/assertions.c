#include "base/assertions.h"

#include <hycuda/algorithm.h>
#include <hycuda/loops/subscript.h>

#include <dlfcn.h>
#include <omp.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

hyc_report_boards hyc_boards;
thread_local hyc_failure *hyc_thread_failure;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static hyc_listener *listeners;

/* A tag is an OpenMP allocator that acts as the default one does. The threads of a parallel region
 * inherit their default allocator. None is ever destroyed, since a routine may have used it. */
static struct tag {
    omp_allocator_handle_t allocator;
    bool taken;
} tags[256];

/* These are looked up, since a library that named them would not load beside the older libgomp that
 * PyTorch brings. Without them there are no tags. */
static struct {
    omp_allocator_handle_t (*make)(omp_memspace_handle_t, int, const omp_alloctrait_t *);
    omp_allocator_handle_t (*get)(void);
    void (*set)(omp_allocator_handle_t);
} allocators;

/* Failures outside any call. They are counted, so that no thread can consume another's. */
static struct {
    uint64_t count, reported; /* `reported` is the count when a thread was last told */
    char message[HYC_MESSAGE_BYTES];
} unowned;

static thread_local struct {
    uint64_t told; /* of this many unowned failures */
    bool joined;
} thread;

static void take_lock() {
    pthread_mutex_lock(&lock);
}

static void drop_lock() {
    pthread_mutex_unlock(&lock);
}

[[gnu::constructor(101)]] static void start() {
    pthread_atfork(take_lock, drop_lock, drop_lock);
    *(void **)&allocators.make = dlsym(RTLD_DEFAULT, "omp_init_allocator");
    *(void **)&allocators.get = dlsym(RTLD_DEFAULT, "omp_get_default_allocator");
    *(void **)&allocators.set = dlsym(RTLD_DEFAULT, "omp_set_default_allocator");
}

/* Requires the lock. */
static void keep_first(hyc_failure *failure, hyc_status status, const char *message) {
    if (failure->status == HYC_OK) {
        strcpy(failure->message, message);
        failure->thread = &thread;
        failure->routine = -1;
        failure->status = status;
    }
}

hyc_status hyc_note_failure(hyc_failure *failure, hyc_status status) {
    take_lock();
    keep_first(failure, status, hyc_last_error());
    drop_lock();
    return status;
}

bool hyc_point_has_failed(int routine) {
    hyc_failure *failure = hyc_thread_failure;
    if (!failure || failure->status == HYC_OK)
        return false;
    if (failure->thread == &thread && failure->routine < 0)
        failure->routine = routine;
    return true;
}

void hyc_add_listener(hyc_listener *listener) {
    take_lock();
    for (struct tag *tag = tags; !listener->tag && tag < tags + sizeof tags / sizeof *tags; tag++) {
        if (tag->taken || !allocators.make)
            continue;
        /* On the host this space is the ordinary heap. The default one would do, but its number is
         * not the same in every library that a program may link. */
        if (!tag->allocator)
            tag->allocator = allocators.make(omp_low_lat_mem_space, 0, nullptr);
        tag->taken = true;
        listener->tag = (uintptr_t)tag->allocator;
    }
    listener->next = listeners;
    listeners = listener;
    drop_lock();
}

void hyc_remove_listener(hyc_listener *listener) {
    take_lock();
    hyc_listener **link = &listeners;
    while (*link && *link != listener)
        link = &(*link)->next;
    if (*link)
        *link = listener->next;
    for (struct tag *tag = tags; listener->tag && tag < tags + sizeof tags / sizeof *tags; tag++)
        tag->taken &= (uintptr_t)tag->allocator != listener->tag;
    drop_lock();
}

uintptr_t hyc_start_listening(hyc_listener *listener) {
    if (listener->failure.status != HYC_OK)
        listener->failure.status = HYC_OK;
    /* The program's own choice of allocator stays; that of an outer call is only a tag. */
    omp_allocator_handle_t outer = listener->tag ? allocators.get() : omp_null_allocator;
    if (!outer || (outer != omp_default_mem_alloc && !hyc_thread_failure))
        return 0;
    allocators.set((omp_allocator_handle_t)listener->tag);
    return (uintptr_t)outer;
}

void hyc_stop_listening(uintptr_t outer_tag) {
    if (outer_tag)
        allocators.set((omp_allocator_handle_t)outer_tag);
}

/* Requires the lock. The message stays until some thread has been told. */
static void note_unowned(const char *message) {
    if (unowned.count++ == unowned.reported)
        strcpy(unowned.message, message);
}

/* For a thread that is not itself running a routine. */
static void tell_listeners(const char *message) {
    uintptr_t tag = allocators.get ? (uintptr_t)allocators.get() : UINTPTR_MAX;
    bool told = false;
    take_lock();
    hyc_listener *tagged = listeners;
    while (tagged && tagged->tag != tag)
        tagged = tagged->next;
    for (hyc_listener *each = listeners; each; each = each->next) {
        if (tagged ? each == tagged : each->stubs_running > 0) {
            keep_first(&each->failure, HYC_ERROR_ROUTINE, message);
            told = true;
        }
    }
    if (!told)
        note_unowned(message);
    drop_lock();
}

void hyc_join_assertions() {
    if (thread.joined)
        return;
    take_lock();
    thread.told = unowned.reported;
    drop_lock();
    thread.joined = true;
}

static bool is_written(const hyc_report_slot *slot) {
    return __atomic_load_n(&slot->state, __ATOMIC_ACQUIRE) == HYC_REPORT_WRITTEN;
}

static hyc_status check_unowned(uint64_t *told) {
    char message[HYC_MESSAGE_BYTES];
    hyc_status status = HYC_OK;
    take_lock();
    for (int gpu = 0; gpu < HYC_MAX_GPUS; gpu++) {
        hyc_report_slot *slot = &hyc_boards.of_gpu[gpu].unowned;
        if (is_written(slot)) {
            hyc_format_report(message, sizeof message, slot);
            note_unowned(message);
            __atomic_store_n(&slot->state, HYC_REPORT_FREE, __ATOMIC_RELEASE);
        }
    }
    if (*told != unowned.count) {
        status = hyc_error(HYC_ERROR_ROUTINE, "%s", unowned.message);
        *told = unowned.reported = unowned.count;
    }
    drop_lock();
    return status;
}

hyc_status hyc_check_assertions() {
    const hyc_failure *own = hyc_thread_failure;
    if (!own) {
        hyc_join_assertions();
        return check_unowned(&thread.told);
    }
    if (own->status != HYC_OK)
        return hyc_error(own->status, "%s", own->message);
    if (!own->report || !is_written(own->report))
        return HYC_OK;
    char message[HYC_MESSAGE_BYTES];
    hyc_format_report(message, sizeof message, own->report);
    return hyc_error(HYC_ERROR_ROUTINE, "%s", message);
}

bool hyc_raise(int level, const char *file, int line, const char *what, const char *format, ...) {
    hyc_failure *own = hyc_thread_failure;
    if (level == HYC_SAFETY_FAIL && own && own->status != HYC_OK)
        return false;

    char detail[HYC_MESSAGE_BYTES / 2], message[HYC_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);
    snprintf(message, sizeof message, "%s:%d: %s: %s", file, line, what, detail);

    if (level != HYC_SAFETY_FAIL) {
        fprintf(stderr, "%s\n", message);
    } else if (own) {
        hyc_note_failure(own, hyc_error(HYC_ERROR_ROUTINE, "%s", message));
    } else {
        hyc_join_assertions();
        tell_listeners(message);
    }
    return false;
}

static thread_local jmp_buf *loop_exit;

void hyc_run_checked_loop(void (*loop)(const void *), const void *argument) {
    jmp_buf own, *const outer = loop_exit;
    loop_exit = &own;
    if (setjmp(own) == 0)
        loop(argument);
    loop_exit = outer;
}

void hyc_leave_loop() {
    longjmp(*loop_exit, 1);
}

/* Print at exit any failure that the program never checked for. */
[[gnu::destructor]] static void print_unreported() {
    if (check_unowned(&unowned.reported) != HYC_OK)
        fprintf(stderr, "%s\n", hyc_last_error());
}
