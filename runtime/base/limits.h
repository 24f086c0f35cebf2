/* Every size, count and time at which the runtime changes its method. They were tuned on an H100;
 * `make bench` shows whether one leaves a cliff. */
#ifndef HYC_LIMITS_H
#define HYC_LIMITS_H

#include <stddef.h>

typedef struct hyc_limits {
    /* Transfers, in bytes. */
    size_t small;                /* is never worth overlapping with anything */
    size_t one_piece;            /* is moved by a kernel; the host stages it without slices */
    size_t slice_min, slice_max; /* crosses for one slice; a staged one has at least `one_piece` */
    size_t mapped;       /* a sliced kernel takes up to this from any pinned memory itself */
    size_t pinned;       /* the largest buffer to get a pinned copy of its own */
    size_t cached;       /* the largest download that its reader may find in the cache */
    size_t handed_over;  /* with calls in flight, this much crosses beside the GPU's work */
    size_t bus_run;      /* the host gathers shorter runs of a pinned array that has strides */
    size_t piece;        /* one thread copies this at a time */
    size_t staged_share; /* the least that a thread copies of what is staged in one piece */
    int aimed_slices;    /* of a transfer; fewer leave the bus idle at the start and the end */
    int caching_threads; /* fewer cannot use up the host's memory, and copy past the cache */

    /* Halos, which neighbouring slices both upload and compute. */
    int halo_share;        /* a slice is to be so many times as long as both of its halos */
    size_t halo_slice;     /* but for that it grows only to about these bytes on the GPU */
    int work_for_transfer; /* bytes that runs in slices may touch for each that crosses meanwhile */

    /* Work on the host. */
    size_t strip;          /* bytes of a slice on the CPU */
    int partial_strips;    /* the partials of a reduction take about this many strips */
    int fold_index;        /* bytes of threads' copies of a folded array that one index repays */
    size_t costly_folds;   /* a body that may loop repays this many, however few its indices */
    size_t threaded_terms; /* partial elements that are worth combining on several threads */
    double brief_seconds;  /* a stage that is over sooner is not worth waking threads for */
    double slice_seconds;  /* a stage whose cost is measured gets slices of at least this */
    int slice_indices;     /* and for that they get no shorter than this, which fills vectors */
    int costly_indices;    /* of a costly body that cannot loop, which may repay a thread */

    /* `auto`. */
    double patience_seconds; /* a first call leaves the CPU when it is this late */
    size_t snapshot;         /* the most bytes that are saved so that a call can be undone */
    int stop_slices;         /* for each thread, in a run that may be given up */
    int stop_indices;        /* the fewest in such a slice */

    /* Sweeps on the host, in bytes. */
    size_t sweep_cache; /* one thread's rings fit in this much of the second-level cache */
    size_t sweep_row;   /* of a tile, along the last axis */
    size_t sweep_batch; /* one level computes this much at a time, within the first-level cache */
    size_t sweep_work;  /* operations that pay for calling the team */

    /* Memory. */
    int resting_areas; /* small pinned ones that are set aside before any is used again */
    size_t resting;    /* or fewer, with so many bytes */
    size_t headroom;   /* the most that an allocation gets beyond a size that has grown */
    size_t shelved;    /* the buffers of all the shapes on the shelf come to no more than this */

    /* Plans. */
    int group_steps;             /* that are sliced together */
    int streamed_steps;          /* likewise, when the data does not fit the GPU */
    int plans_ahead, plans_kept; /* before the first call, and ever; beside those for each block */
    int plans_for_block;

    /* Graphs. */
    int graph_launches;   /* a run of this many is recorded when it comes again */
    int graph_repeats;    /* a shorter one is recorded after coming this often */
    int short_graphs;     /* the most of those to keep */
    int trace_launches;   /* a loop's rounds are recorded about so many launches at a time */
    int gated_launches;   /* so many if they test flags, since skipping a launch has a cost */
    int fickle_launches;  /* so many if the arguments change with each call */
    int trace_uses;       /* within one call, a trace must come this often to repay recording */
    int traced_launches;  /* in all the traces that are kept */
    double graph_seconds; /* work in a graph that cannot be stopped */

    /* Loops. */
    int loop_steps;        /* the longest body for the GPU */
    int unrolled_steps;    /* that rounds are spread over, so that they can be sliced together */
    int kernel_indices;    /* the longest %for in a loop that is one kernel */
    int unwatched_blocks;  /* the host waits for such a kernel if it runs more */
    int block_indices;     /* a launch gives so many to one block too */
    double launch_seconds; /* that a brief launch takes in a graph */
    double long_launch_seconds; /* for a launch that takes longer, the gaps matter little */
    double pace_seconds;        /* the host queues about this far ahead of the GPU */
    int pace_rounds;            /* and looks at the queue at least this often */
} hyc_limits;

/* `tiny` shrinks them, so that tests with small arrays take the paths of large ones. */
hyc_limits hyc_default_limits(bool tiny);

static inline size_t hyc_round_up(size_t n, size_t multiple) {
    return (n + multiple - 1) / multiple * multiple;
}

static inline size_t hyc_divide_up(size_t n, size_t divisor) {
    return (n + divisor - 1) / divisor;
}

static inline size_t hyc_clamp(size_t n, size_t least, size_t most) {
    return n < least ? least : n > most ? most : n;
}

#endif
