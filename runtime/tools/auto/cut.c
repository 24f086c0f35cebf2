/* With two devices, the cheapest policy of the serial model is a minimum cut: routines that stay
 * with the source run on the CPU. The flow is found by shortest augmenting paths. */
#include "tools/auto/costs.h"

typedef struct arc {
    int to, next; /* arc k ^ 1 is its reverse; `next` has the same origin */
    double room;
} arc;

/* Its nodes are the routines, the source, the sink, and two for each value. */
typedef struct network {
    hyc_arena *arena;
    HYC_LIST(arc) arcs;
    int node_count, source, sink;
    int *first, *reached_by, *queue; /* by node */
} network;

enum { NONE = -1 };

static void connect(network *n, int from, int to, double room) {
    HYC_APPEND(n->arena, n->arcs, ((arc){to, n->first[from], room}));
    n->first[from] = n->arcs.count - 1;
    HYC_APPEND(n->arena, n->arcs, ((arc){from, n->first[to], 0}));
    n->first[to] = n->arcs.count - 1;
}

/* Any user can reach any other only through the value's one arc, so it is paid for at most once. */
static void add_value(network *n, const hyc_value *value, int entry) {
    int exit = entry + 1;
    connect(n, entry, exit, value->seconds);
    if (value->needed_on[HYC_CPU_SIDE])
        connect(n, n->source, entry, INFINITY);
    if (value->needed_on[HYC_GPU_SIDE])
        connect(n, exit, n->sink, INFINITY);
    for (int u = 0; u < value->users.count; u++) {
        connect(n, value->users.items[u], entry, INFINITY);
        connect(n, exit, value->users.items[u], INFINITY);
    }
}

static bool find_path(network *n) {
    for (int node = 0; node < n->node_count; node++)
        n->reached_by[node] = NONE;
    n->queue[0] = n->source;
    for (int head = 0, tail = 1; head < tail; head++) {
        for (int k = n->first[n->queue[head]]; k != NONE; k = n->arcs.items[k].next) {
            int to = n->arcs.items[k].to;
            if (n->arcs.items[k].room <= 0 || to == n->source || n->reached_by[to] != NONE)
                continue;
            n->reached_by[to] = k;
            n->queue[tail++] = to;
            if (to == n->sink)
                return true;
        }
    }
    return false;
}

static void augment(network *n) {
    arc *arcs = n->arcs.items;
    double room = INFINITY;
    for (int node = n->sink; node != n->source; node = arcs[n->reached_by[node] ^ 1].to)
        room = fmin(room, arcs[n->reached_by[node]].room);
    for (int node = n->sink; node != n->source; node = arcs[n->reached_by[node] ^ 1].to) {
        arcs[n->reached_by[node]].room -= room;
        arcs[n->reached_by[node] ^ 1].room += room;
    }
}

void hyc_minimum_cut(const hyc_costs *costs, hyc_side *sides, hyc_arena *arena) {
    int routines = costs->routine_count;
    network n = {.arena = arena,
                 .node_count = routines + 2 + 2 * costs->values.count,
                 .source = routines,
                 .sink = routines + 1};
    n.arcs.capacity = 2 * n.node_count;
    HYC_NEW(arena, n.arcs.items, n.arcs.capacity);
    HYC_NEW(arena, n.first, n.node_count);
    HYC_NEW(arena, n.reached_by, n.node_count);
    HYC_NEW(arena, n.queue, n.node_count);
    for (int node = 0; node < n.node_count; node++)
        n.first[node] = NONE;
    for (int r = 0; r < routines; r++) {
        double extra = costs->seconds[r][HYC_GPU_SIDE] - costs->seconds[r][HYC_CPU_SIDE];
        connect(&n, extra > 0 ? n.source : r, extra > 0 ? r : n.sink, fabs(extra));
    }
    for (int k = 0; k < costs->values.count; k++)
        add_value(&n, &costs->values.items[k], routines + 2 + 2 * k);
    while (find_path(&n))
        augment(&n);
    for (int r = 0; r < routines; r++)
        sides[r] = n.reached_by[r] != NONE ? HYC_CPU_SIDE : HYC_GPU_SIDE;
}
