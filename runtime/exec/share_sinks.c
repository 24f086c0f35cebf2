#include "exec/share_sinks.h"

#include "base/error.h"
#include "base/limits.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* A sink starts in scratch memory. A malloc on one thread and a free on another would take
     * longer than a short frontier does. */
    FIRST_BYTES = 4096,
    LEAST_GROWTH = 1024,      /* in items */
    LEAST_SHARED_ITEMS = 4096 /* for the team to copy */
};

/* One that fails to grow stays short, which its owner then sees. */
bool hyc_grow_sink(hyc_sink *sink) {
    if (sink->count != sink->room || sink->room >= sink->most)
        return false;
    const int64_t room = (int64_t)hyc_clamp(2 * sink->room + LEAST_GROWTH, 0, sink->most);
    char *items = realloc(sink->has_grown ? sink->items : nullptr, room * sink->item_bytes);
    if (!items)
        return false;
    if (!sink->has_grown)
        memcpy(items, sink->items, sink->room * sink->item_bytes);
    sink->items = items;
    sink->room = room;
    sink->has_grown = true;
    return true;
}

static hyc_sink *sink_of(const hyc_share_sinks *s, int share, int operand) {
    return &s->all[share * s->frame->sink_count + operand];
}

hyc_status hyc_open_sinks(hyc_share_sinks *s, const hyc_frame *frame, int shares, hyc_call *call) {
    *s = (hyc_share_sinks){frame, .shares = shares};
    size_t lists = 0;
    for (int k = 0; k < frame->sink_count; k++)
        lists += frame->sinks[k].item_bytes > 0;
    if (lists == 0 || shares == 1)
        return HYC_OK;
    const size_t first_bytes = (shares - 1) * lists * FIRST_BYTES;
    char *items = hyc_scratch(call, first_bytes + sizeof *s->all * shares * frame->sink_count);
    if (!items)
        return HYC_ERROR_MEMORY;
    s->all = memcpy(items + first_bytes, frame->sinks, frame->sink_count * sizeof *s->all);
    for (int share = 1; share < shares; share++) {
        for (int k = 0; k < frame->sink_count; k++) {
            const hyc_sink *list = &frame->sinks[k];
            const size_t room = list->item_bytes ? FIRST_BYTES / list->item_bytes : 0;
            *sink_of(s, share, k) =
                (hyc_sink){items, .room = (int64_t)room, list->item_bytes, list->room};
            items += list->item_bytes ? FIRST_BYTES : 0;
        }
    }
    return HYC_OK;
}

/* The sinks change with every item, so they are kept apart from those of other threads meanwhile.
 */
void hyc_run_with_sinks(const hyc_share_sinks *s, int number, const hyc_nest_job *job,
                        hyc_nest_share share) {
    hyc_frame frame = *s->frame;
    hyc_sink own[frame.sink_count];
    frame.sinks = memcpy(own, sink_of(s, number, 0), sizeof own);
    share.frame = &frame;
    job->run(&share);
    memcpy(sink_of(s, number, 0), own, sizeof own);
}

/* Each task copies some of the shares' items to their places. */
static void copy_items(void *context, int task) {
    const hyc_share_sinks *s = context;
    for (int k = 0; k < s->frame->sink_count; k++) {
        const hyc_sink *list = sink_of(s, 0, k);
        int64_t start = list->count;
        for (int share = 1; share < s->shares && start < list->room; share++) {
            const hyc_sink *own = sink_of(s, share, k);
            const size_t items =
                hyc_clamp(hyc_clamp(own->count, 0, own->room), 0, list->room - start);
            if (share % s->copiers == task && items > 0)
                memcpy(list->items + start * list->item_bytes, own->items,
                       items * list->item_bytes);
            start += own->count;
        }
    }
}

hyc_status hyc_close_sinks(hyc_share_sinks *s, hyc_call *call, hyc_status status) {
    int64_t items = 0;
    for (const hyc_sink *own = sink_of(s, 1, 0); own < sink_of(s, s->shares, 0); own++)
        items += own->count;
    s->copiers = items < LEAST_SHARED_ITEMS ? 1 : hyc_thread_count(call);
    if (status == HYC_OK)
        status = hyc_run_tasks(call, s->copiers, copy_items, s);
    for (int k = 0; k < s->frame->sink_count; k++) {
        hyc_sink *list = &s->frame->sinks[k];
        list->count = sink_of(s, 0, k)->count;
        for (int share = 1; share < s->shares; share++) {
            const hyc_sink *own = sink_of(s, share, k);
            list->count += own->count;
            if (status == HYC_OK && own->count > own->room && list->count <= list->room)
                status = hyc_no_memory();
            if (own->has_grown)
                free(own->items);
        }
    }
    return status;
}
