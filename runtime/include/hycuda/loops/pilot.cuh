/* The pilot is the thread that steers the loop kernel between its blocks, and watches the clock. */
#ifndef HYCUDA_LOOPS_PILOT_CUH
#define HYCUDA_LOOPS_PILOT_CUH

#include <hycuda/loops/launch.cuh>
#include <hycuda/loops/steering.h>

namespace hyc::loops {

/* As in hyc_loop_kernel. */
struct Briefing {
    hyc_loop_course course;
    hyc_loop_state start;
    unsigned launch_nanoseconds;
};

/* The block that begins with this step, or with -1 none; and so many more rounds of its loop. */
struct alignas(8) Orders {
    int step, spins;
};

/* It lies in shared memory. */
struct Pilot {
    Orders orders;
    hyc_loop_state state;

    __device__ __forceinline__ void start(const Briefing &briefing) {
        state = briefing.start;
        orders = {-1, 0};
        poll.restart();
        looked = now();
        work = slow_spells = 0;
        spell = 1;
    }

    /* Gives the next orders, once the last ones have ended with that block; at first it is 0. */
    template <class FlagAt>
    __device__ __forceinline__ void steer(const Briefing &briefing, const hyc_mailbox *mailbox,
                                          int last_block, FlagAt flag_at) {
        const auto *blocks = briefing.course.blocks;
        state.block = last_block;
#pragma unroll 1
        for (bool has_run = orders.step >= 0;; has_run = false) {
            const auto &block = blocks[state.block];
            if (!has_run && block.first_step < block.end_step)
                return give_orders(block);
            work += has_run ? block.launches * (orders.spins + 1) : 1;
            if (work >= spell)
                look_at_clock(briefing, mailbox);
            const bool flag = block.flag && hyc_is_set(flag_at(block.flag), block.flag_bytes);
            if (!hyc_follow_course(&briefing.course, &state, flag))
                break;
        }
        orders.step = -1;
    }

    /* The rest is its own. Work is counted in launches; a spell is that between looks at the clock.
     */
    StopPoll poll;
    uint64_t looked;
    int work, spell, slow_spells;

  private:
    __device__ __forceinline__ void give_orders(const hyc_loop_course::hyc_loop_block &block) {
        int spins = 0;
        if (block.spins) {
            int64_t &left = state.loops[block.turn.depth].left;
            spins = left > spell ? spell - 1 : left - 1;
            left -= spins;
        }
        orders = {block.first_step, spins};
    }

    /* One slow spell may be due to cold caches, or to another process. */
    __device__ __forceinline__ void look_at_clock(const Briefing &briefing,
                                                  const hyc_mailbox *mailbox) {
        constexpr int longest_spell = 128;
        constexpr uint64_t allowance = 5000; /* nanoseconds; some cards' clocks are coarse */
        const uint64_t time = now();
        const uint64_t by_launches = uint64_t{briefing.launch_nanoseconds} * work;
        slow_spells = by_launches && time - looked > by_launches + allowance ? slow_spells + 1 : 0;
        state.gives_up = slow_spells > 1 || poll.is_requested(mailbox);
        looked = time;
        work = 0;
        spell = spell < longest_spell ? 2 * spell : spell;
    }
};

} // namespace hyc::loops

#endif
