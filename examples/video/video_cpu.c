/* The stage of video.hycuda that no body can express. */
#include "video_routines.h"

hyc_status video_track_cpu(const video_track_Args *a, hyc_call *call) {
    int *stack = hyc_scratch(call, 4 * a->down * a->across * sizeof *stack);
    if (!stack)
        return HYC_ERROR_MEMORY;
    follow_blobs(a->known, a->cells, (int)a->down, (int)a->across, stack);
    *a->seen = *a->known;
    return HYC_OK;
}
