#include "tests/random/stubs.h"

#include "tests/random/job.h"

hyc_status run_stub(hyc_device device, int index, void *const *data, sizes sizes, int64_t slice,
                    hyc_call *call) {
    witness *witness = call->user;
    const routine *routine = &witness->spec->routines[index];
    job job = make_job(witness->spec, index, &sizes, data);
    if (routine->form == OVER) {
        job.first = call->first;
        job.end = call->first + slice;
    }
    if (job.first < 0 || job.end < job.first || job.end > job.count ||
        call->total != (routine->form == OVER ? job.count : 0) || call->first != job.first)
        return hyc_fail(call, "got %ld indices from %ld of %ld", slice, call->first, call->total);
    if (witness->failing_routine == index + 1 && job.end == job.count)
        return hyc_fail(call, "f%d fails on cue", index);
#ifdef HYC_WITH_CUDA
    if (device == HYC_GPU)
        return launch_job(&job, call);
#endif
    (void)device;
    run_job(&job, witness->spec, index, &witness->log);
    return HYC_OK;
}
