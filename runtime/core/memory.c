/* Gives the planned areas their memory. Allocations outlive plans, so new sizes rarely allocate. */
#include "core/instance.h"

#include <stdlib.h>
#include <sys/mman.h>

void *hyc_allocate_plain(size_t bytes) {
    void *data;
    if (posix_memalign(&data, bytes >= HYC_HUGE_PAGE ? HYC_HUGE_PAGE : HYC_ALIGNMENT, bytes) != 0)
        return NULL;
    if (bytes >= HYC_HUGE_PAGE)
        madvise(data, bytes, MADV_HUGEPAGE);
    return data;
}

hyc_status hyc_allocate(hyc_instance *self, hyc_memory memory, size_t bytes,
                        hyc_allocation *result) {
    void *data = NULL;
    size_t cap = self->options.gpu_memory;
    bytes = bytes ? bytes : 1;
    if (memory == HYC_ON_GPU && cap && (bytes > cap || self->held[memory] > cap - bytes))
        return hyc_error(HYC_ERROR_MEMORY, "%zu more bytes on the GPU would exceed the cap of %zu",
                         bytes, cap);
    if (memory != HYC_PLAIN) {
        HYC_PASS(hyc_open_gpu(self));
        HYC_PASS(self->backend->allocate(self->gpu, memory, bytes, &data));
    } else if (!(data = hyc_allocate_plain(bytes))) {
        return hyc_error(HYC_ERROR_MEMORY, "out of host memory: %zu bytes are needed", bytes);
    }
    *result = (hyc_allocation){data, bytes, memory};
    self->held[memory] += bytes;
    self->allocations++;
    self->epoch++;
    return HYC_OK;
}

void hyc_free(hyc_instance *self, hyc_allocation *allocation) {
    if (!allocation->data)
        return;
    if (allocation->memory == HYC_PLAIN) {
        free(allocation->data);
    } else {
        hyc_reenter_gpu(self);
        self->backend->release(self->gpu, allocation->memory, allocation->bytes, allocation->data);
    }
    self->held[allocation->memory] -= allocation->bytes;
    *allocation = (hyc_allocation){0};
}

void hyc_free_pool(hyc_instance *self) {
    while (self->pool_count > 0)
        hyc_free(self, &self->pool[--self->pool_count]);
    free(self->pool);
    self->pool = NULL;
}

static int pool_start(const hyc_instance *self) {
    return 2 * self->algorithm->buffer_count;
}

/* Makes room for every area's address, and for an allocation beside those that the pool has. */
static hyc_status grow_tables(hyc_instance *self) {
    int areas = self->program.areas.count;
    if (areas >= self->address_capacity) {
        void **address = realloc(self->address, (areas + 1) * sizeof *address);
        if (!address)
            return hyc_no_memory();
        memset(address + self->address_capacity, 0,
               (areas + 1 - self->address_capacity) * sizeof *address);
        self->address = address;
        self->address_capacity = areas + 1;
    }
    hyc_allocation *pool = realloc(self->pool, (self->pool_count + areas + 1) * sizeof *pool);
    if (!pool)
        return hyc_no_memory();
    self->pool = pool;
    return HYC_OK;
}

/* Puts the tightest spare that fits, or else an empty allocation, in the pool's place `k`. */
static void take_spare(hyc_instance *self, int k, const hyc_area *area) {
    hyc_allocation *pool = self->pool, *best = NULL;
    for (hyc_allocation *spare = pool + k; spare < pool + self->pool_count; spare++) {
        if (spare->memory == area->memory && spare->bytes >= area->bytes &&
            (!best || spare->bytes < best->bytes))
            best = spare;
        if (best && best->bytes == area->bytes)
            break;
    }
    if (!best)
        *(best = &pool[self->pool_count++]) = (hyc_allocation){0};
    hyc_allocation taken = *best;
    *best = pool[k];
    pool[k] = taken;
}

/* Frees the spares of a kind that has been outgrown, and says whether there were any. */
static bool free_spares(hyc_instance *self, hyc_memory memory) {
    bool any = false;
    for (int k = self->pool_count - 1; k >= self->program.areas.count - pool_start(self); k--) {
        if (self->pool[k].memory == memory) {
            hyc_free(self, &self->pool[k]);
            self->pool[k] = self->pool[--self->pool_count];
            any = true;
        }
    }
    return any;
}

static hyc_status allocate_for(hyc_instance *self, const hyc_area *area, size_t bytes,
                               hyc_allocation *result) {
    hyc_status status = hyc_allocate(self, area->memory, bytes, result);
    if (status == HYC_OK)
        return HYC_OK;
    return hyc_error(status, "buffer '%s': %s", self->algorithm->buffers[area->buffer].name,
                     hyc_last_error());
}

static hyc_status provide_pool(hyc_instance *self) {
    const hyc_program *program = &self->program;
    int start = pool_start(self), first = program->sealed > start ? program->sealed : start;
    for (int a = first; a < program->areas.count; a++)
        take_spare(self, a - start, &program->areas.items[a]);
    bool outgrown[HYC_MEMORIES] = {false};
    for (int a = first; a < program->areas.count; a++) {
        const hyc_area *area = &program->areas.items[a];
        hyc_allocation *allocation = &self->pool[a - start];
        if (!allocation->data) {
            /* Sizes that grew once tend to grow again. */
            enum { MOST_HEADROOM = 16 << 20 };
            outgrown[area->memory] |= free_spares(self, area->memory);
            size_t headroom = area->bytes / 2 < MOST_HEADROOM ? area->bytes / 2 : MOST_HEADROOM;
            HYC_PASS(allocate_for(self, area, area->bytes + outgrown[area->memory] * headroom,
                                  allocation));
        }
        self->address[a] = allocation->data;
    }
    return HYC_OK;
}

static hyc_status provide_state(hyc_instance *self) {
    for (int k = 0; k < self->state_count; k++) {
        for (int side = 0, b = self->states[k]; side < 2; side++) {
            const hyc_area *area = &self->program.areas.items[hyc_home(b, side)];
            hyc_allocation *home = &self->state[b].home[side];
            if (area->used && (!home->data || home->bytes < area->bytes)) {
                hyc_free(self, home);
                HYC_PASS(allocate_for(self, area, area->bytes, home));
            }
            self->address[hyc_home(b, side)] = home->data;
        }
    }
    return HYC_OK;
}

hyc_status hyc_provide(hyc_instance *self) {
    if (self->program.sealed < self->program.areas.count) {
        HYC_PASS(grow_tables(self));
        HYC_PASS(provide_pool(self));
        self->program.sealed = self->program.areas.count;
    }
    return self->address ? provide_state(self) : HYC_OK;
}

static hyc_status plan(hyc_instance *self, size_t budget) {
    hyc_drop_plans(self);
    self->layout.budget = budget;
    self->epoch++;
    return hyc_program_start(&self->program, &self->layout, self->state_at);
}

static hyc_status refuse(const hyc_instance *self, size_t needed, size_t room) {
    enum { NAMED = 3 };
    hyc_set_error("the GPU's memory is too small: %zu bytes are needed and %zu are free%s; the "
                  "largest buffers are",
                  needed, room, self->options.gpu_memory ? " under the cap" : "");
    int named[NAMED] = {-1, -1, -1};
    for (int k = 0; k < NAMED; k++) {
        int largest = -1;
        for (int b = 0; b < self->algorithm->buffer_count; b++)
            if (self->program.on_gpu[b] && b != named[0] && b != named[1] &&
                (largest < 0 || self->bytes[b] > self->bytes[largest]))
                largest = b;
        if ((named[k] = largest) >= 0)
            hyc_set_error("%s%s '%s' (%zu)", hyc_last_error(), k ? "," : "",
                          self->algorithm->buffers[largest].name, self->bytes[largest]);
    }
    return HYC_ERROR_MEMORY;
}

/* Starts again with nothing to spare, and streams the data through if it cannot stay. */
static hyc_status fit_gpu(hyc_instance *self) {
    enum { DRIVERS_SHARE = 16 };
    hyc_free_pool(self);
    self->program.sealed = 0;
    HYC_PASS(hyc_open_gpu(self));
    size_t room = self->backend->available(self->gpu), cap = self->options.gpu_memory;
    room -= room / DRIVERS_SHARE;
    if (cap && cap - self->held[HYC_ON_GPU] < room)
        room = cap - self->held[HYC_ON_GPU];
    for (int k = 0; k < self->state_count; k++)
        if (self->program.areas.items[hyc_home(self->states[k], HYC_GPU_SIDE)].used)
            room += self->state[self->states[k]].home[HYC_GPU_SIDE].bytes;
    if (hyc_program_bytes(&self->program, HYC_ON_GPU) > room)
        HYC_PASS(plan(self, room ? room : 1));
    size_t needed = hyc_program_bytes(&self->program, HYC_ON_GPU);
    return needed > room ? refuse(self, needed, room) : hyc_provide(self);
}

hyc_status hyc_prepare(hyc_instance *self) {
    hyc_forget_recordings(self);
    hyc_status status = plan(self, 0);
    if (status == HYC_OK) {
        size_t cap = self->options.gpu_memory;
        bool over_cap = cap && hyc_program_bytes(&self->program, HYC_ON_GPU) > cap;
        status = over_cap ? HYC_ERROR_MEMORY : hyc_provide(self);
        if (status == HYC_ERROR_MEMORY && self->program.uses_gpu)
            status = fit_gpu(self);
    }
    self->entry = self->program.oldest;
    if (status != HYC_OK) {
        hyc_drop_plans(self);
        hyc_free_pool(self);
    }
    return status;
}
