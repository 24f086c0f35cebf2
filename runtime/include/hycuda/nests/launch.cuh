/* Runs a nest on the GPU. Its form decides which kernels are compiled, and the extents of each call
 * decide among those. */
#ifndef HYCUDA_NESTS_LAUNCH_CUH
#define HYCUDA_NESTS_LAUNCH_CUH

#include <hycuda/nests/copies.cuh>
#include <hycuda/nests/gangs.cuh>
#include <hycuda/nests/ragged.cuh>
#include <hycuda/nests/rows.cuh>
#include <hycuda/nests/short_rows.cuh>
#include <hycuda/nests/tiling.cuh>
#include <hycuda/nests/turns.cuh>
#include <hycuda/nests/windows.cuh>

namespace hyc::nests {

template <class Nest>
hyc_status launch_method(const Launcher &launcher, const ContextOf<Nest> &c, Extents extents) {
    Lengths lengths = {};
    guess_lengths<Nest>(c, extents, lengths);
    constexpr Method method = Nest::hyc_form.method;
    if constexpr (method == Method::copies) {
        return Copies<Nest>{launcher, c}.launch(lengths, typename Nest::hyc_terms{});
    } else if constexpr (method == Method::ragged) {
        return launch_ragged<Nest>(launcher, c, lengths, extents);
    } else {
        /* A box has points outside the ranges, which only a plain formula may be given. */
        constexpr Form form = Nest::hyc_form;
        if constexpr (method == Method::tiles &&
                      (!form.boxed || (form.guesses && !form.can_fail))) {
            const Tiling<Nest> tiling(launcher, c, lengths);
            if (tiling.pays())
                return tiling.launch(c);
        } else if constexpr (method == Method::windows) {
            if constexpr (Windows<Nest>::fits) {
                if (const Windows<Nest> windows(launcher, lengths); windows.pays())
                    return windows.launch(c);
            }
        } else if constexpr (method == Method::gangs) {
            if constexpr (Gangs<Nest>::fits) {
                if (const Gangs<Nest> gangs(lengths); gangs.pays())
                    return gangs.launch(launcher, c);
            }
        } else if constexpr (method == Method::turns) {
            if constexpr (Square<Nest>::fits && !folds<Nest>) {
                if (const int64_t squares = count_squares<Nest>(lengths))
                    return launcher.launch(turns_kernel<Nest>, squares, 1, block_threads, c);
            }
        }
        if constexpr (ShortRows<Nest>::fits) {
            if (const ShortRows<Nest> rows(lengths); rows.pays())
                return rows.launch(launcher, c);
        }
        return launch_rows<Nest>(launcher, c, lengths);
    }
}

/* A kernel of its own sends the ticket, since a nest may have several kernels or none. */
template <class Word>
__global__ void signal_kernel(Word *const word, const Word ticket) {
    loops::await_turn();
    __threadfence_system();
    *static_cast<volatile Word *>(word) = ticket;
}

inline hyc_status send_ticket(const Launcher &launcher) {
    const hyc_frame *frame = launcher.frame;
    return frame->ticket ? launcher.follow(signal_kernel<uint32_t>, 1, 1,
                                           &frame->gpu->mailbox->signal, frame->ticket)
                         : HYC_OK;
}

/* The `gpu` function of a hyc_chain. Each pass runs all the loops, for some of the terms. */
template <class... Passes, class Context>
hyc_status launch_nest(const Context &c, Extents extents, const hyc_frame *frame, hyc_call *call) {
    const Launcher launcher = {frame, call};
    hyc_status status = HYC_OK;
    ((status = status == HYC_OK ? launch_method<Passes>(launcher, c, extents) : status), ...);
    return status == HYC_OK ? send_ticket(launcher) : status;
}

} // namespace hyc::nests

#endif
