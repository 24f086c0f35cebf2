#include "tests/random/lists.h"

static operand operand_of(const reference *self, int buffer) {
    return (operand){.buffer = self->spec->buffers[buffer], .data = self->buffers[buffer].data};
}

int64_t count_in(const reference *self, int count) {
    const operand of = operand_of(self, count);
    return (int64_t)load(&of, 0);
}

size_t live_bytes(const reference *self, int buffer) {
    const struct buffer *of = &self->spec->buffers[buffer];
    return of->count ? count_in(self, of->count) * element_bytes(of->type)
                     : bytes_of(of, &self->sizes);
}

bool run_appending(reference *self, const routine *routine, const job *job) {
    const operand *lists = job->operands;
    while (!lists->use.appends)
        lists++;
    const operand counter = operand_of(self, lists->buffer.count);
    const int64_t room = room_for(&counter.buffer, &self->sizes);
    int64_t count = lists->use.keeps ? count_in(self, lists->buffer.count) : 0;
    for (int64_t k = 0; k < job->count; k++) {
        if (routine->ragged && k % 3 >= k / 3 % 4)
            continue;
        const uint64_t hash = work_at(job, k);
        if (is_skipped(job, hash) || place(hash, 100) >= routine->percent)
            continue;
        if (count == room)
            return false;
        for (const operand *to = lists; to < lists + counter.buffer.lists; to++)
            store(to, count, mix(mix(hash, to->use.buffer), 0), false);
        count++;
    }
    store(&counter, 0, count, false);
    return true;
}
