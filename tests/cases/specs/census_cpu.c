#include "census_routines.h"

/* The instance's `user` points to the function that does the work. */
hyc_status census_note_cpu(const census_note_Args *a, hyc_call *call) {
    return (*(hyc_status(**)(int64_t, hyc_call *))call->user)(a->n, call);
}
