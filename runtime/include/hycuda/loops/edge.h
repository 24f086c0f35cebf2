/* The edge rules, which say what a read outside an extent gives. */
#ifndef HYCUDA_LOOPS_EDGE_H
#define HYCUDA_LOOPS_EDGE_H

typedef enum hyc_edge {
    HYC_EDGE_FAIL,
    HYC_EDGE_CLAMP,
    HYC_EDGE_WRAP,
    HYC_EDGE_MIRROR,
    HYC_EDGE_ZERO
} hyc_edge;

#endif
