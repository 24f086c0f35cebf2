/* What the host uses to size and launch the kernels of a nest. */
#ifndef HYCUDA_NESTS_LAUNCHER_CUH
#define HYCUDA_NESTS_LAUNCHER_CUH

#include <hycuda/nests/description.cuh>

#include <initializer_list>

namespace hyc::nests {

/* Work is divided less finely where its partial results would take more memory than this. */
constexpr int64_t most_borrowed_bytes = int64_t{256} << 20;

/* The least b for which 2^b >= count. */
inline int bits_for(int64_t count) {
    int bits = 0;
    while (bits < 62 && int64_t{1} << bits < count)
        bits++;
    return bits;
}

/* Deals out arrays from one piece of memory. With a null `memory` it only measures them. */
struct Dealer {
    char *memory;
    size_t bytes = 0;

    template <class T>
    void deal(T *&array, int64_t count) {
        array = memory ? reinterpret_cast<T *>(memory + bytes) : nullptr;
        bytes += divide_up(count * sizeof(T), HYC_WIDEST_ACCESS) * HYC_WIDEST_ACCESS;
    }
};

struct Launcher {
    const hyc_frame *frame;
    hyc_call *call;
    size_t shared_bytes = 0; /* dynamic, of each block */
    bool is_brief = false;   /* the kernel takes a few microseconds, however many its blocks */

    Launcher with_shared(size_t bytes) const {
        return {frame, call, bytes};
    }

    int64_t multiprocessors() const {
        return frame->gpu->multiprocessors;
    }

    /* How many blocks of `block_threads` fill the GPU. */
    int64_t wave() const {
        return 8 * multiprocessors();
    }

    /* Finds GPU memory for this run, for the arrays that `deal_arrays` names to a Dealer. The
     * workspace's first 16 bytes are for counters. */
    template <class DealArrays>
    bool lend(DealArrays deal_arrays) const {
        Dealer measured = {nullptr};
        deal_arrays(measured);
        Dealer dealer = {measured.bytes + HYC_WIDEST_ACCESS <= HYC_WORKSPACE_BYTES
                             ? static_cast<char *>(frame->workspace) + HYC_WIDEST_ACCESS
                             : static_cast<char *>(hyc_scratch(call, measured.bytes))};
        deal_arrays(dealer);
        return dealer.memory != nullptr;
    }

    /* Only a small kernel starts early. A large one has little to gain, and can lose half its
     * speed. */
    template <class... Arguments>
    hyc_status launch(void (*kernel)(Arguments...), int64_t blocks, int64_t grid_rows,
                      unsigned threads, const Arguments &...arguments) const {
        const bool early = frame->recording && (is_brief || blocks * grid_rows <= wave() / 4) &&
                           loops::awaits_turn(kernel);
        return loops::launch(kernel, {unsigned(blocks), threads, shared_bytes, unsigned(grid_rows)},
                             frame->gpu, frame->queue, early, arguments...);
    }

    /* For a short kernel that completes the one before. It starts early even outside a graph, since
     * the host's time for that is hidden behind the other kernel. */
    template <class... Arguments>
    hyc_status follow(void (*kernel)(Arguments...), int64_t blocks, unsigned threads,
                      const Arguments &...arguments) const {
        return loops::launch(kernel, {unsigned(blocks), threads, shared_bytes}, frame->gpu,
                             frame->queue, loops::awaits_turn(kernel), arguments...);
    }
};

/* The length of each index's range: exact where it depends on sizes alone, and otherwise a guess,
 * on which only the speed depends. */
struct Lengths {
    int64_t of[HYC_MAX_INDICES];
};

/* The first extents of the routine's arrays, from which to guess at ranges that read buffers. */
struct Extents {
    int64_t shortest = INT64_MAX, longest = 1;

    Extents(std::initializer_list<int64_t> extents) {
        for (const int64_t extent : extents) {
            shortest = smaller(shortest, larger<int64_t>(extent, 1));
            longest = larger(longest, extent);
        }
        shortest = smaller(shortest, longest);
    }
};

/* A range that depends on indices is measured at the middle of theirs. Ragged ranges are taken to
 * share the longest array among them. */
template <class Nest, int D = 0>
void guess_lengths(const ContextOf<Nest> &c, Extents extents, Lengths &lengths, Point middle = {},
                   unsigned unknown = 0) {
    constexpr Form form = Nest::hyc_form;
    if constexpr (D < form.rank) {
        constexpr bool reads = form.reading >> D & 1;
        if (!reads && !(form.depends[D] & unknown)) {
            if constexpr (!reads) {
                const Range range = Nest::hyc_range_of(Index<D>{}, c, middle);
                lengths.of[D] = range.length();
                middle.at[D] = range.lower + range.length() / 2;
                unknown |= unsigned(range.length() == 0) << D;
            }
        } else {
            int64_t length =
                D + 1 < form.rank && !form.depends[D] ? extents.shortest : extents.longest;
            for (int k = 0; k < D; k++)
                if (form.depends[D] >> k & 1)
                    length /= larger(lengths.of[k], k == 0 ? extents.shortest : 1);
            lengths.of[D] = length;
            unknown |= 1u << D;
        }
        if (reads || form.depends[D])
            lengths.of[D] = larger<int64_t>(lengths.of[D], 1);
        guess_lengths<Nest, D + 1>(c, extents, lengths, middle, unknown);
    }
}

} // namespace hyc::nests

#endif
