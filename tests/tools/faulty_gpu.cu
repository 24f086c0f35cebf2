#include "elements.h"

#include <new>
#include <stdexcept>

HYC_KERNEL(run_plain)(faulty_plain_Args a) {
    HYC_INDEX(i, a.n);
    plain(&a, i, true);
    if (fault_of(a.params, true) == READS_PAST_END && i == 0)
        a.twice[0] = fmaxf(a.twice[0], a.x[a.n]);
}

hyc_status faulty_plain_gpu(const faulty_plain_Args *a, hyc_call *call) {
    HYC_TRY(enter(call, PLAIN, true));
    if (a->params.fault == THROWS)
        throw std::runtime_error("from a library");
    if (a->params.fault == THROWS_BAD_ALLOC)
        throw std::bad_alloc();
    if (a->params.fault == THROWS_NUMBER)
        throw 7;
    return HYC_LAUNCH(run_plain, a->n, call->stream, *a);
}

HYC_KERNEL(run_sliced)(faulty_sliced_Args a, int64_t first) {
    HYC_INDEX(i, a.n);
    sliced(&a, i, first, true);
    if (fault_of(a.params, true) == READS_BEFORE_SLICE && first > 0 && i == 0)
        a.y[0] += a.twice[-1];
}

hyc_status faulty_sliced_gpu(const faulty_sliced_Args *a, hyc_call *call) {
    HYC_TRY(enter(call, SLICED, true));
    return HYC_LAUNCH(run_sliced, a->n, call->stream, *a, call->first);
}

HYC_KERNEL(run_replayed)(faulty_replayed_Args a, float factor) {
    HYC_INDEX(i, a.n);
    a.y[i] *= factor;
}

hyc_status faulty_replayed_gpu(const faulty_replayed_Args *a, hyc_call *call) {
    HYC_TRY(enter(call, REPLAYED, true));
    hyc_stream stream = a->params.fault == FORGETS_STREAM ? NULL : call->stream;
    return HYC_LAUNCH(run_replayed, a->n, stream, *a, factor_of(a, call, true));
}

HYC_KERNEL(run_subtract)(faulty_subtract_Args a) {
    HYC_INDEX(i, a.n);
    subtract(&a, i, true);
}

hyc_status faulty_subtract_gpu(const faulty_subtract_Args *a, hyc_call *call) {
    HYC_TRY(enter(call, SUBTRACT, true));
    return HYC_LAUNCH(run_subtract, a->n, call->stream, *a);
}

HYC_KERNEL(run_label)(faulty_label_Args a) {
    HYC_INDEX(i, a.n);
    label(&a, i, true);
}

hyc_status faulty_label_gpu(const faulty_label_Args *a, hyc_call *call) {
    HYC_TRY(enter(call, LABEL, true));
    return HYC_LAUNCH(run_label, a->n, call->stream, *a);
}
