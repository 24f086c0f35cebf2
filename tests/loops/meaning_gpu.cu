#include "meaning_routines.h"

HYC_KERNEL(ask)(double *answers, float x, int four, float huge) {
    HYC_INDEX(k, 1);
    answer_all(answers + k, x, four, huge);
}

hyc_status meaning_ask_by_hand_gpu(const meaning_ask_by_hand_Args *a, hyc_call *call) {
    return HYC_LAUNCH(ask, 1, call->stream, a->in_stub, a->params.x, a->params.four,
                      a->params.huge);
}
