#include "tests/random/job.h"

job make_job(const spec *spec, int index, const sizes *sizes, void *const *data) {
    const routine *routine = &spec->routines[index];
    job job = {.operand_count = routine->use_count,
               .salt = sizes->params.salt + index,
               .skips = routine->skips};
    job.count = job.end = index_count(spec, routine, sizes);
    for (int k = 0; k < routine->use_count; k++) {
        const use *use = &routine->uses[k];
        const buffer *buffer = &spec->buffers[use->buffer];
        int64_t length = use->appends ? 0 : length_of(shape_in_body(buffer), sizes);
        if (use->view <= ROW && job.count > 0)
            length = use->scans ? 1 : length / job.count;
        job.operands[k] = (operand){*use, *buffer, data[k], length};
    }
    return job;
}

void run_job(const job *job, const spec *spec, int index, journal *log) {
    const routine *routine = &spec->routines[index];
    uint64_t sum = 0;
    for (int64_t k = job->first; k < job->end; k++)
        sum += work_at(job, k);
    if (!routine->cpu_only || routine->form != PLAIN)
        return;
    log->each[index] = mix(log->each[index], sum);
    /* With calls in flight several routines run at once, and this one means nothing. */
    __atomic_store_n(&log->all, mix(__atomic_load_n(&log->all, __ATOMIC_RELAXED), sum),
                     __ATOMIC_RELAXED);
}
