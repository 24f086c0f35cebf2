#include "subscripts_routines.h"

hyc_status subscripts_note_cpu(const subscripts_note_Args *a, hyc_call *call) {
    (void)call;
    *a->total = *a->total * 10 - (int)a->k - 1;
    return HYC_OK;
}
