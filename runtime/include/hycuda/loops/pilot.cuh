/* The pilot is the thread of the loop kernel that takes the turns which need sizes, and watches the
 * clock. Its work is serial and slow, so every thread takes the simple turns for itself. */
#ifndef HYCUDA_LOOPS_PILOT_CUH
#define HYCUDA_LOOPS_PILOT_CUH

#include <hycuda/loops/launch.cuh>
#include <hycuda/loops/steering.h>

namespace hyc::loops {

/* As in hyc_loop_kernel. */
struct Briefing {
    hyc_loop_course course;
    hyc_loop_state start;
    unsigned step_nanoseconds;
};

/* What every thread has in registers, and hands to the pilot and back. */
struct Progress {
    int64_t left[2]; /* of the block's `counted` loops */
    int block;       /* that is to run, or has run; -1 once the kernel is to end */
    int steps;       /* until the pilot looks at the clock */
};

/* It lies in shared memory. */
struct Pilot {
    Progress orders;
    hyc_loop_state state;
    StopPoll poll;
    uint64_t looked;        /* when it last looked at the clock */
    int spell, slow_spells; /* the steps from then until the next time; and how many were slow */

    __device__ __forceinline__ void start(const Briefing &briefing) {
        state = briefing.start;
        poll.restart();
        looked = now();
        slow_spells = 0;
        give_orders(briefing, spell = 1);
    }

    /* Takes the turn at the end of the block that has run. */
    __device__ __forceinline__ void steer(const Briefing &briefing, const hyc_mailbox *mailbox,
                                          Progress made, bool flag) {
        const int8_t *counted = briefing.course.blocks[state.block = made.block].counted;
        if (counted[0] >= 0)
            state.loops[counted[0]].left = made.left[0];
        if (counted[1] >= 0)
            state.loops[counted[1]].left = made.left[1];
        if (made.steps <= 0)
            made.steps = look_at_clock(briefing, mailbox, spell - made.steps);
        if (hyc_follow_course(&briefing.course, &state, flag))
            give_orders(briefing, made.steps);
        else
            orders.block = -1;
    }

  private:
    __device__ __forceinline__ void give_orders(const Briefing &briefing, int steps) {
        const int8_t *counted = briefing.course.blocks[state.block].counted;
        orders = {{counted[0] < 0 ? 0 : state.loops[counted[0]].left,
                   counted[1] < 0 ? 0 : state.loops[counted[1]].left},
                  state.block,
                  steps};
    }

    /* Gives the next spell. One slow spell may be due to cold caches, or to another process. */
    __device__ __forceinline__ int look_at_clock(const Briefing &briefing,
                                                 const hyc_mailbox *mailbox, int steps) {
        constexpr int longest_spell = 256;
        constexpr uint64_t allowance = 5000; /* nanoseconds; some cards' clocks are coarse */
        const uint64_t time = now(), allowed = uint64_t{briefing.step_nanoseconds} * steps;
        slow_spells = allowed && time - looked > allowed + allowance ? slow_spells + 1 : 0;
        state.gives_up = slow_spells > 1 || poll.is_requested(mailbox);
        looked = time;
        return spell = spell < longest_spell ? 2 * spell : spell;
    }
};

/* How a block leads to the next step. */
struct alignas(8) Link {
    enum Kind : uint8_t {
        ends_inner, /* a round of the first counted loop; `next` is by whether more are left */
        plain,      /* to next[0] */
        tests,      /* `next` is by whether the flag is set */
        ends_outer,
        opens_inner, /* with `value` rounds */
        opens_outer
    } kind;
    uint8_t next[2];
    uint32_t value; /* for a test: where the flag is, and above bit 16 its bytes */

    static constexpr uint8_t to_pilot = 255;
};

/* Sizes that do not vary are known by now. */
inline Link link_of(const hyc_loop_kernel &loop, int number) {
    const auto *blocks = loop.course.blocks;
    const auto &block = blocks[number];
    const auto step_at = [&](int way) {
        return block.next[way] == HYC_LOOP_BLOCKS ? Link::to_pilot
                                                  : blocks[block.next[way]].first_step;
    };
    const hyc_turn &turn = block.turn;
    hyc_loop_state trial = loop.start;
    const auto step_if = [&](bool flag) {
        return step_at(hyc_take_turn(&turn, flag, trial.sizes, trial.loops));
    };
    const Link by_pilot = {Link::plain, {Link::to_pilot, Link::to_pilot}, 0};
    if (turn.varies)
        return by_pilot;
    if (turn.depth < 0)
        return {block.flag ? Link::tests : Link::plain, {step_if(false), step_if(true)}, 0};

    const bool opens = turn.kind == HYC_REPEAT;
    const int64_t count = opens ? loop.start.sizes[turn.size] : 1;
    if (opens && (step_at(0) == Link::to_pilot || count == 0 || count > UINT32_MAX))
        return by_pilot;
    const int8_t *counted = blocks[opens ? block.next[0] : number].counted;
    if (turn.depth != counted[0] && turn.depth != counted[1])
        return by_pilot;
    const bool inner = turn.depth == counted[0];
    return {opens ? (inner ? Link::opens_inner : Link::opens_outer)
                  : (inner ? Link::ends_inner : Link::ends_outer),
            {step_at(0), step_at(1)},
            uint32_t(count)};
}

/* The pilot is given its turn with the counts as they were. */
__device__ __forceinline__ int end_round(Link link, int64_t &left, int steps) {
    const int next = steps <= 0 ? Link::to_pilot : left > 1 ? link.next[1] : link.next[0];
    left -= next != Link::to_pilot;
    return next;
}

/* Gives the next step. Every thread calls this, and `is_set` too if there is a test. */
template <class IsSet>
__device__ __forceinline__ int follow(Link link, Progress &progress, IsSet is_set) {
    if (link.kind == Link::ends_inner)
        return end_round(link, progress.left[0], progress.steps);
    if (link.kind == Link::plain)
        return link.next[0];
    if (link.kind == Link::tests)
        return is_set(link.value) ? link.next[1] : link.next[0];
    if (link.kind == Link::ends_outer)
        return end_round(link, progress.left[1], progress.steps);
    if (link.kind == Link::opens_inner)
        progress.left[0] = link.value;
    else
        progress.left[1] = link.value;
    return link.next[0];
}

} // namespace hyc::loops

#endif
