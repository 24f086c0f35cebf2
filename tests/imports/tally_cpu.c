#include "tally_routines.h"

hyc_status shop_tally_note_cpu(const shop_tally_note_Args *a, hyc_call *) {
    for (int64_t i = 0; i < a->n; i++)
        a->seen[i % BINS] += a->sum[i] + a->k + a->n2 * a->params.rounds;
    return HYC_OK;
}
