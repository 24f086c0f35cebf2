#include "meaning_routines.h"

hyc_status meaning_ask_by_hand_cpu(const meaning_ask_by_hand_Args *a, hyc_call *call) {
    answer_all(a->in_stub, a->params.x, a->params.four, a->params.huge);
    // NOLINTNEXTLINE(performance-type-promotion-in-math-fn): that is what it tests
    return sizeof sqrt(a->params.x) == sizeof(double)
               ? HYC_OK
               : hyc_fail(call, "a stub's own code must keep the maths of C");
}
