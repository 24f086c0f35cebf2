/* A copy of all that a call both reads and changes, with which the call can be made again. */
#ifndef HYC_SNAPSHOT_H
#define HYC_SNAPSHOT_H

#include "tools/subject.h"

typedef struct hyc_snapshot {
    char *memory; /* null if none was taken */
} hyc_snapshot;

/* Whether the bound call has no effect beyond its buffers, and a snapshot of it would be small. */
bool hyc_can_snapshot(const hyc_subject *subject);

/* It takes none if there is no memory for one. Freeing it is due even if this fails. */
hyc_status hyc_take_snapshot(hyc_snapshot *snapshot, const hyc_subject *subject);

/* Undoes a call, whether or not that finished. State stays on the side where the call left it. */
hyc_status hyc_restore_snapshot(const hyc_snapshot *snapshot, const hyc_subject *subject);

void hyc_free_snapshot(hyc_snapshot *snapshot);

#endif
