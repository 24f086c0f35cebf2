/* The transfers of the spec's own policy, whatever the sizes: the notes beside a generated order.
 */
#ifndef GENERATOR_TRANSFER_NOTES_H
#define GENERATOR_TRANSFER_NOTES_H

#include "plan/cache.h"

typedef HYC_LIST(hyc_crossing) crossing_list;

/* What may cross if the callers' arrays are on the host: each once, by ascending step. HYC_AUTO is
 * taken as the CPU. */
crossing_list find_transfer_notes(hyc_arena *arena, const hyc_algorithm *algorithm);

#endif
