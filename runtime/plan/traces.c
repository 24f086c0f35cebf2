/* Lays a trace out by following all its branches, always the one that is furthest behind. */
#include "plan/traces.h"

#include "plan/sizes.h"

#include <string.h>

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define HYC_FOR_LOOPS_AROUND(opener, flow, block)                                                  \
    for (int opener = (flow)->blocks[block].within; opener >= 0;                                   \
         opener = (flow)->blocks[opener].within)
/* NOLINTEND(bugprone-macro-parentheses) */

static const hyc_open_loop *loop_at(const hyc_flow *flow, const hyc_position *at, int opener) {
    return &at->loops[flow->blocks[opener].turn.depth];
}

static int64_t round_at(const hyc_flow *flow, const hyc_position *at, int opener) {
    return loop_at(flow, at, opener)->end - loop_at(flow, at, opener)->left;
}

int hyc_round_of(const hyc_flow *flow, int opener) {
    for (int k = 0; k < flow->rounds.count; k++)
        if (flow->rounds.items[k] == flow->blocks[opener].turn.round)
            return k;
    return -1;
}

void hyc_set_rounds(const hyc_plan_inputs *in, const hyc_position *at, int64_t *sizes) {
    const hyc_flow *flow = in->flow;
    if (flow->rounds.count == 0)
        return;
    HYC_FOR_LOOPS_AROUND(opener, flow, hyc_next_block(at))
        if (flow->blocks[opener].turn.round >= 0)
            sizes[flow->blocks[opener].turn.round] = round_at(flow, at, opener);
    hyc_derive_sizes(in->algorithm, flow, sizes);
}

/* Negative if a call would come to `a` first, and positive if to `b`. */
static int compare(const hyc_flow *flow, const hyc_position *a, const hyc_position *b) {
    int order = hyc_next_block(a) - hyc_next_block(b);
    HYC_FOR_LOOPS_AROUND(opener, flow, hyc_next_block(a)) {
        if (!hyc_is_within(flow, hyc_next_block(b), opener))
            continue;
        const int64_t left = loop_at(flow, a, opener)->left, other = loop_at(flow, b, opener)->left;
        order = left == other ? order : left > other ? -1 : 1;
    }
    return order;
}

static const hyc_plan *next_plan(const hyc_position *at) {
    return at->plan->next[at->way];
}

bool hyc_is_same_position(const hyc_flow *flow, const hyc_position *a, const hyc_position *b) {
    const bool same_plan =
        (a->plan == b->plan && a->way == b->way) || (next_plan(a) && next_plan(a) == next_plan(b));
    return same_plan && compare(flow, a, b) == 0;
}

/* Until a branch lands, the gates that jump to it have a label from here on as their target. */
enum { FIRST_LABEL = 2 * HYC_TRACE_LEGS };

/* The branches are at the trace's exits, which is where they finally stay. */
typedef struct layout {
    const hyc_trace_request *request;
    const hyc_flow *flow;
    hyc_trace *trace;
    int opener, next_label;
    int labels[HYC_TRACE_EXITS]; /* by branch; 0 for the one that the last leg leads to */
    bool fails[HYC_TRACE_EXITS]; /* likewise: its next turn would */
    bool at_join;                /* since its last leg, that branch has ended an arm of an %if */
    bool varies;                 /* a round has decided some way */
    uint64_t held_rounds;
} layout;

static void add_leg(layout *l, hyc_leg leg) {
    l->trace->legs[l->trace->leg_count++] = leg;
}

static void add_gate(layout *l, const hyc_plan *plan, int if_clear, int if_set) {
    add_leg(l, (hyc_leg){HYC_LEG_GATE, plan, .targets = {if_clear, if_set}});
    l->trace->gates++;
}

/* In the legs from `first` on. Says whether any gate had that target. */
static bool retarget(layout *l, int first, int from, int to) {
    bool any = false;
    for (hyc_leg *leg = l->trace->legs + first; leg < l->trace->legs + l->trace->leg_count; leg++) {
        for (int k = 0; leg->kind == HYC_LEG_GATE && k < 2; k++) {
            any |= leg->targets[k] == from;
            leg->targets[k] = leg->targets[k] == from ? to : leg->targets[k];
        }
    }
    return any;
}

static void land(layout *l, int label) {
    retarget(l, l->trace->leg_count - 1, label, 0);
    if (retarget(l, 0, label, l->trace->landings + 1)) {
        l->trace->landings++;
        add_leg(l, (hyc_leg){.kind = HYC_LEG_LANDING});
    }
}

static int attached_branch(const layout *l) {
    for (int k = 0; k < l->trace->exit_count; k++)
        if (l->labels[k] == 0)
            return k;
    return -1;
}

/* Makes this the branch that the last leg leads to. */
static void attach(layout *l, int branch) {
    const int other = attached_branch(l);
    l->at_join = false;
    if (other == branch)
        return;
    if (other >= 0) {
        l->labels[other] = l->next_label++;
        add_gate(l, nullptr, l->labels[other], l->labels[other]);
        l->trace->launches++;
    }
    land(l, l->labels[branch]);
    l->labels[branch] = 0;
}

static void exchange(layout *l, int a, int b) {
    const hyc_position position = l->trace->exits[a];
    const int label = l->labels[a];
    const bool fails = l->fails[a];
    l->trace->exits[a] = l->trace->exits[b];
    l->labels[a] = l->labels[b];
    l->fails[a] = l->fails[b];
    l->trace->exits[b] = position;
    l->labels[b] = label;
    l->fails[b] = fails;
}

/* Of two branches that have met, one goes on. */
static void merge_branches(layout *l) {
    hyc_trace *t = l->trace;
    for (int a = 0; a < t->exit_count; a++) {
        for (int b = t->exit_count - 1; b > a; b--) {
            if (!hyc_is_same_position(l->flow, &t->exits[a], &t->exits[b]))
                continue;
            if (l->labels[a] && l->labels[b]) {
                retarget(l, 0, l->labels[b], l->labels[a]);
            } else {
                land(l, l->labels[a] + l->labels[b]);
                l->labels[a] = 0;
            }
            if (b < --t->exit_count)
                exchange(l, b, t->exit_count);
        }
    }
}

/* A loop with many rounds gets traces of its own, which can come again and again. */
static bool enters_long_loop(const layout *l, const hyc_position *at) {
    const hyc_block *block = at->plan->block;
    if (block->turn.kind != HYC_REPEAT || at->way != 0 || hyc_next_block(at) == l->opener + 1)
        return false;
    const int steps = l->flow->blocks[block->next[1]].first - block->end - 1;
    return at->loops[block->turn.depth].left > l->request->launches / (steps > 1 ? steps - 1 : 1);
}

/* It ends between rounds if it can, and best with the plan that it began with. */
static bool is_full(const layout *l, const hyc_position *at) {
    const hyc_trace_request *request = l->request;
    const hyc_trace *t = l->trace;
    const hyc_plan *plan = next_plan(at);
    const int enough = t->gates > 0 ? request->gated_launches : request->launches;
    const int most_gated = 3 * request->in->limits.gated_launches;
    if (hyc_next_block(at) == l->opener + 1 &&
        t->launches >= (plan == next_plan(request->start) ? enough : 2 * enough + 4))
        return true;
    if (plan->needs.test && (request->gated_launches == 0 || t->exit_count == HYC_TRACE_EXITS))
        return true;
    return ((t->gates > 0 || plan->needs.test) && t->launches >= most_gated) ||
           t->launches >= request->in->limits.loop_steps || t->plans >= HYC_TRACE_LEGS ||
           t->leg_count > HYC_TRACE_LEGS - 4 * HYC_MAX_ROUNDS;
}

static bool can_go_on(const layout *l, int branch) {
    const hyc_position *at = &l->trace->exits[branch];
    const hyc_plan *plan = next_plan(at);
    return !l->fails[branch] && plan && !plan->needs.host &&
           hyc_is_within(l->flow, hyc_next_block(at), l->opener) && !is_full(l, at) &&
           !enters_long_loop(l, at) && l->request->admits(l->request->context, plan);
}

/* Leaving a branch costs a gate, so that waits until it might meet another. -1 if none can go on.
 */
static int choose_branch(const layout *l) {
    const int attached = attached_branch(l);
    int best = attached >= 0 && can_go_on(l, attached) ? attached : -1;
    if (best >= 0 && !l->at_join)
        return best;
    for (int k = 0; k < l->trace->exit_count; k++)
        if (k != attached && can_go_on(l, k) &&
            (best < 0 || compare(l->flow, &l->trace->exits[k], &l->trace->exits[best]) < 0))
            best = k;
    return best;
}

static int64_t base_of(const layout *l, int round) {
    return round < HYC_MAX_ROUNDS ? l->trace->bases[round] : 0;
}

static void add_plan(layout *l, const hyc_position *at) {
    const hyc_plan *plan = next_plan(at);
    for (int opener = plan->block->within; plan->needs.sees_round && opener >= 0;
         opener = l->flow->blocks[opener].within) {
        const int round = hyc_round_of(l->flow, opener);
        if (round >= 0)
            add_leg(l, (hyc_leg){HYC_LEG_ROUND, .round = round,
                                 .value = round_at(l->flow, at, opener) - base_of(l, round)});
    }
    add_leg(l, (hyc_leg){HYC_LEG_PLAN, .plan = plan});
    l->trace->launches += plan->needs.launches;
    l->trace->sees_round |= plan->needs.sees_round;
    l->held_rounds |= plan->needs.held_rounds;
}

static void follow_branch(layout *l, int branch) {
    hyc_trace *t = l->trace;
    hyc_position *at = &t->exits[branch];
    const hyc_plan *plan = next_plan(at);
    const hyc_turn *turn = &plan->block->turn;
    if (turn->varies)
        hyc_set_rounds(l->request->in, at, l->request->sizes);
    if ((l->fails[branch] = !hyc_can_turn(turn, l->request->sizes)))
        return;
    if (plan->needs.launches > 0) {
        attach(l, branch);
        add_plan(l, at);
    }
    t->plans++;
    l->varies |= turn->varies;
    l->at_join |= l->labels[branch] == 0 && turn->depth < 0 &&
                  (turn->kind == HYC_END || turn->kind == HYC_ELSE);
    at->plan = plan;
    at->way = hyc_take_turn(turn, false, l->request->sizes, at->loops);
    if (plan->needs.test) {
        const int if_set = t->exit_count++;
        t->exits[if_set] = *at;
        t->exits[if_set].way = !at->way;
        l->fails[if_set] = false;
        l->labels[branch] = l->next_label++;
        l->labels[if_set] = l->next_label++;
        add_gate(l, plan, l->labels[branch], l->labels[if_set]);
    }
    merge_branches(l);
}

static void number_exits(layout *l) {
    hyc_trace *t = l->trace;
    int first = attached_branch(l);
    if (first < 0) {
        for (int k = first = 0; k < t->exit_count; k++)
            first = compare(l->flow, &t->exits[k], &t->exits[first]) < 0 ? k : first;
        attach(l, first);
    }
    if (first > 0)
        exchange(l, 0, first);
    for (int k = 1; k < t->exit_count; k++)
        retarget(l, 0, l->labels[k], -k);
}

static void count_times(layout *l) {
    hyc_trace *t = l->trace;
    const hyc_position *start = l->request->start;
    const int64_t left = loop_at(l->flow, start, l->opener)->left;
    const int round = hyc_round_of(l->flow, l->opener);
    if (hyc_is_within(l->flow, hyc_next_block(t->exits), l->opener))
        t->rounds = left - loop_at(l->flow, t->exits, l->opener)->left;
    bool recurs = t->rounds > 0 && next_plan(t->exits) == next_plan(start) && !l->varies &&
                  t->landings == 0 && round < HYC_MAX_ROUNDS &&
                  (round < 0 || !(l->held_rounds >> round & 1));
    for (int k = 1; k < t->exit_count; k++)
        recurs &= !hyc_is_within(l->flow, hyc_next_block(&t->exits[k]), l->opener);
    t->times = recurs ? (left - 1) / t->rounds : 1;
}

void hyc_lay_out_trace(const hyc_trace_request *request, hyc_trace *trace) {
    const hyc_flow *flow = request->in->flow;
    const int first = hyc_next_block(request->start);
    const int rounds = flow->rounds.count < HYC_MAX_ROUNDS ? flow->rounds.count : HYC_MAX_ROUNDS;
    layout l = {request, flow, trace, flow->blocks[first].within, .next_label = FIRST_LABEL};
    trace->leg_count = trace->plans = trace->launches = trace->gates = trace->landings = 0;
    trace->rounds = 0;
    trace->sees_round = false;
    trace->exits[0] = *request->start;
    trace->exit_count = 1;
    memset(trace->bases, 0, rounds * sizeof *trace->bases);
    HYC_FOR_LOOPS_AROUND(opener, flow, first) {
        const int round = hyc_round_of(flow, opener);
        if (round >= 0 && round < rounds)
            trace->bases[round] = round_at(flow, request->start, opener);
    }
    for (int branch; (branch = choose_branch(&l)) >= 0;)
        follow_branch(&l, branch);
    number_exits(&l);
    count_times(&l);
    for (int k = 0; k < rounds; k++)
        if (l.held_rounds >> k & 1)
            add_leg(&l, (hyc_leg){HYC_LEG_BASE, .round = k, .value = trace->bases[k]});
}
