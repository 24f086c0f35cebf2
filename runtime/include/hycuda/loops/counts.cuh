/* How a kernel reports a count that its lists have no room for. */
#ifndef HYCUDA_LOOPS_COUNTS_CUH
#define HYCUDA_LOOPS_COUNTS_CUH

#include <hycuda/algorithm.h>

namespace hyc::loops {

/* Like a false assertion, this keeps the call's later bodies from running. */
static __device__ __noinline__ void report_count(hyc_mailbox *mailbox, unsigned *failed,
                                                 int routine, int size, int64_t count) {
    if (atomicExch(failed, 1) != 0 ||
        atomicCAS(&mailbox->report.state, HYC_REPORT_FREE, HYC_REPORT_CLAIMED) != HYC_REPORT_FREE)
        return;
    mailbox->report.routine = routine;
    mailbox->report.value_count = 0;
    mailbox->bad_size = size;
    mailbox->bad_count = count;
    __threadfence_system();
    *static_cast<volatile unsigned *>(&mailbox->report.state) = HYC_REPORT_WRITTEN;
    __threadfence_system();
}

} // namespace hyc::loops

#endif
