#include "elements.h"

/* The simulated device runs these functions too; fixture.c can tell its memory. */
bool is_simulated_memory(const void *data);

hyc_status faulty_plain_cpu(const faulty_plain_Args *a, hyc_call *call) {
    bool on_gpu = is_simulated_memory(a->twice);
    HYC_TRY(enter(call, PLAIN, on_gpu));
    if (fault_of(a->params, on_gpu) == FAILS)
        return hyc_fail(call, "as asked");
    for (int64_t i = 0; i < a->n; i++)
        plain(a, i, on_gpu);
    if (fault_of(a->params, on_gpu) == READS_PAST_END)
        a->twice[0] = fmaxf(a->twice[0], a->x[a->n]);
    return HYC_OK;
}

hyc_status faulty_sliced_cpu(const faulty_sliced_Args *a, hyc_call *call) {
    bool on_gpu = is_simulated_memory(a->y);
    HYC_TRY(enter(call, SLICED, on_gpu));
    for (int64_t i = 0; i < a->n; i++)
        sliced(a, i, call->first, on_gpu);
    if (fault_of(a->params, on_gpu) == READS_BEFORE_SLICE && call->first > 0)
        a->y[0] += a->twice[-1];
    return HYC_OK;
}

hyc_status faulty_replayed_cpu(const faulty_replayed_Args *a, hyc_call *call) {
    bool on_gpu = is_simulated_memory(a->y);
    HYC_TRY(enter(call, REPLAYED, on_gpu));
    float factor = factor_of(a, call, on_gpu);
    for (int64_t i = 0; i < a->n; i++)
        a->y[i] *= factor;
    return HYC_OK;
}

hyc_status faulty_show_cpu(const faulty_show_Args *a, hyc_call *call) {
    if (a->params.fault == SINK_WRITES)
        ((float *)a->y)[FAULTY_ELEMENT] = -1;
    return enter(call, SHOW, false);
}

hyc_status faulty_subtract_cpu(const faulty_subtract_Args *a, hyc_call *call) {
    bool on_gpu = is_simulated_memory(a->residue);
    HYC_TRY(enter(call, SUBTRACT, on_gpu));
    for (int64_t i = 0; i < a->n; i++)
        subtract(a, i, on_gpu);
    return HYC_OK;
}

hyc_status faulty_label_cpu(const faulty_label_Args *a, hyc_call *call) {
    bool on_gpu = is_simulated_memory(a->marks);
    HYC_TRY(enter(call, LABEL, on_gpu));
    for (int64_t i = 0; i < a->n; i++)
        label(a, i, on_gpu);
    return HYC_OK;
}
