/* State buffers between calls. */
#include "core/instance.h"

hyc_status hyc_check_state(const hyc_instance *self, int buffer) {
    if (self->state[buffer].spoiled)
        return hyc_error(
            HYC_ERROR_STATE,
            "state '%s' may be half written by a call that failed; write it anew or reset",
            self->algorithm->buffers[buffer].name);
    return HYC_OK;
}

void hyc_remember_state(hyc_instance *self, const hyc_plan *last) {
    for (int k = 0; k < self->state_count; k++) {
        int b = self->states[k];
        const hyc_buffer *buffer = &self->algorithm->buffers[b];
        self->state_at[b] = last->exit[b];
        for (int e = 0; e < buffer->rank; e++)
            self->state[b].shape[e] = (size_t)self->sizes[buffer->extents[e]];
    }
}

/* State that no begun step writes is still where the call found it. */
void hyc_spoil_state(hyc_instance *self) {
    for (int k = 0; k < self->state_count; k++)
        if (self->flow.first_write[self->states[k]] <= self->reach)
            self->state[self->states[k]].spoiled = true;
}

static void drop(hyc_instance *self, int buffer) {
    hyc_free(self, &self->state[buffer].home[HYC_CPU_SIDE]);
    hyc_free(self, &self->state[buffer].home[HYC_GPU_SIDE]);
    self->state[buffer].spoiled = false;
    self->state_at[buffer] = HYC_UNWRITTEN;
    hyc_drop_plans(self);
}

void hyc_free_state(hyc_instance *self) {
    for (int k = 0; k < self->state_count; k++)
        drop(self, self->states[k]);
}

static void note_rewritten(hyc_instance *self) {
    hyc_release_kept(self);
    self->bound = false;
    self->entry = NULL;
}

hyc_status hyc_reset(hyc_instance *self) {
    HYC_REQUIRE_INSTANCE(self);
    hyc_free_state(self);
    note_rewritten(self);
    hyc_leave_gpu(self);
    return HYC_OK;
}

/* An algorithm whose output is its input, under another name. */
typedef struct bytes_field {
    const void *data;
    size_t count;
} bytes_field;

static const hyc_size mover_sizes[] = {{.text = "bytes", .rule = HYC_SIZE_GIVEN}};
static const hyc_buffer mover_buffers[] = {
    {.name = "from", .role = HYC_INPUT, .type = {1, HYC_OPAQUE}, .rank = 1},
    {.name = "to", .role = HYC_OUTPUT, .type = {1, HYC_OPAQUE}, .rank = 1}};
static const hyc_step mover_steps[] = {{.kind = HYC_SWAP, .target = 0, .other = 1}};

static hyc_status make_mover(hyc_instance *self) {
    static const hyc_device no_routines[1];
    self->mover_algorithm = (hyc_algorithm){.name = self->algorithm->name,
                                            .sizes = mover_sizes,
                                            .buffers = mover_buffers,
                                            .steps = mover_steps,
                                            .size_count = 1,
                                            .buffer_count = 2,
                                            .step_count = 1,
                                            .backend = self->algorithm->backend};
    hyc_options options = {
        .gpu = self->options.gpu, .threads = self->options.threads, .stream = self->options.stream};
    if (self->gpu)
        options.gpu = self->gpu->number ? self->gpu->number : HYC_FIRST_GPU;
    HYC_PASS(hyc_create(&self->mover, &self->mover_algorithm, NULL, no_routines, &options));
    self->mover->trial = true;
    return HYC_OK;
}

hyc_status hyc_transfer(hyc_instance *self, void *to, const void *from, size_t bytes) {
    if (!self->mover)
        HYC_PASS(make_mover(self));
    return hyc_run(self->mover, &(bytes_field){from, bytes}, &(bytes_field){to, bytes});
}

static hyc_status check_array(const hyc_instance *self, int b, const void *data,
                              const size_t *shape, size_t *bytes) {
    HYC_REQUIRE_INSTANCE(self);
    const hyc_buffer *buffer = &self->algorithm->buffers[b];
    for (int k = 0; k < buffer->rank; k++) {
        const hyc_size *size = &self->algorithm->sizes[buffer->extents[k]];
        if (size->rule == HYC_SIZE_CONSTANT && shape[k] != (size_t)size->value)
            return hyc_error(HYC_ERROR_ARGUMENT,
                             "state '%s' is given %zu in extent %d, but needs %zu", buffer->name,
                             shape[k], k + 1, (size_t)size->value);
    }
    if (!hyc_shape_bytes(buffer, shape, bytes))
        return hyc_error(HYC_ERROR_ARGUMENT, "state '%s': its size in bytes overflows",
                         buffer->name);
    if (!data && *bytes > 0)
        return hyc_error(HYC_ERROR_ARGUMENT, "state '%s': the array is NULL, but is not empty",
                         buffer->name);
    return HYC_OK;
}

static hyc_status finish(hyc_instance *self, int buffer, hyc_status status) {
    hyc_leave_gpu(self);
    if (status == HYC_OK)
        return HYC_OK;
    return hyc_error(status, "state '%s': %s", self->algorithm->buffers[buffer].name,
                     hyc_last_error());
}

static bool is_on_gpu(const hyc_instance *self, const void *data, size_t bytes) {
    return bytes > 0 && self->backend && self->backend->locate(data, bytes).memory == HYC_ON_GPU;
}

/* The contents stay on the side that they come from, until a routine needs them elsewhere. */
static hyc_status write_state(hyc_instance *self, int b, const void *data, const size_t *shape,
                              size_t bytes) {
    hyc_state *state = &self->state[b];
    bool on_gpu = is_on_gpu(self, data, bytes);
    hyc_side side = on_gpu ? HYC_GPU_SIDE : HYC_CPU_SIDE;
    if (!state->home[side].data || state->home[side].bytes != bytes) {
        hyc_allocation home;
        HYC_PASS(hyc_allocate(self, on_gpu ? HYC_ON_GPU : HYC_PLAIN, bytes, &home));
        drop(self, b);
        state->home[side] = home;
    }
    /* Plans that expect no GPU cannot fetch it from there. */
    if (on_gpu && !(self->program.on_gpu && self->program.on_gpu[b]))
        hyc_drop_plans(self);
    note_rewritten(self);
    state->spoiled = true;
    if (on_gpu)
        HYC_PASS(hyc_open_gpu(self)); /* a reset would have freed its home */
    hyc_leave_gpu(self); /* the copy follows the default streams of the caller's context */
    HYC_PASS(hyc_transfer(self, state->home[side].data, data, bytes));
    state->spoiled = false;
    memcpy(state->shape, shape, self->algorithm->buffers[b].rank * sizeof *shape);
    self->state_at[b] = HYC_UNWRITTEN;
    self->state_at[b].area[side] = hyc_home(b, side);
    self->state_at[b].written = true;
    return HYC_OK;
}

hyc_status hyc_write_state(hyc_instance *self, int buffer, const void *data, const size_t *shape) {
    size_t bytes;
    HYC_PASS(check_array(self, buffer, data, shape, &bytes));
    return finish(self, buffer, write_state(self, buffer, data, shape, bytes));
}

static hyc_status read_zeros(hyc_instance *self, void *data, size_t bytes) {
    hyc_allocation zeros;
    HYC_PASS(hyc_allocate(self, HYC_PLAIN, bytes, &zeros));
    hyc_status status = hyc_transfer(self, data, memset(zeros.data, 0, bytes), bytes);
    hyc_free(self, &zeros);
    return status;
}

hyc_status hyc_read_state(hyc_instance *self, int buffer, void *data, const size_t *shape) {
    size_t bytes;
    HYC_PASS(check_array(self, buffer, data, shape, &bytes));
    HYC_PASS(hyc_check_state(self, buffer));
    const hyc_state *state = &self->state[buffer];
    const hyc_residency *at = &self->state_at[buffer];
    if (!at->written)
        return finish(self, buffer, read_zeros(self, data, bytes));
    for (int k = 0; k < self->algorithm->buffers[buffer].rank; k++)
        if (shape[k] != state->shape[k])
            return hyc_error(
                HYC_ERROR_ARGUMENT, "state '%s' has %zu in extent %d, but the array has %zu",
                self->algorithm->buffers[buffer].name, state->shape[k], k + 1, shape[k]);
    hyc_side side = is_on_gpu(self, data, bytes) ? HYC_GPU_SIDE : HYC_CPU_SIDE;
    if (at->area[side] == HYC_NOWHERE)
        side = !side;
    if (side == HYC_GPU_SIDE)
        HYC_PASS(finish(self, buffer, hyc_open_gpu(self))); /* a reset would have freed it */
    return finish(self, buffer, hyc_transfer(self, data, state->home[side].data, bytes));
}
