/* Allocating, copying, filling and combining in the host's memory. */
#ifndef HYC_HOST_MEMORY_H
#define HYC_HOST_MEMORY_H

#include "base/layouts.h"

enum { HYC_HUGE_PAGE = 2 << 20 };

/* Aligned for any buffer; for free(). */
void *hyc_allocate_plain(size_t bytes);

/* The pattern of a fill with the identity of a mode; zeros for one that is no reduction. */
uint64_t hyc_identity_pattern(hyc_type type, hyc_mode mode);

/* Threads get runs of `grain` bytes, if there are several such runs to share. */
void hyc_move_on_host(const hyc_move *move);
void hyc_move_with_team(hyc_move move, int threads, size_t grain);
void hyc_move_strided_with_team(hyc_strided_move move, int threads, size_t grain);
void hyc_combine_on_host(const hyc_combination *combination, int threads);

#endif
