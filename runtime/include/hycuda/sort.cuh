/* %sort on the GPU, by CUB's radix sort unless the rows are few. Only a spec that sorts includes
 * this. */
#ifndef HYCUDA_SORT_CUH
#define HYCUDA_SORT_CUH

#include <hycuda/kit/checked.h>
#include <hycuda/sort.h>

#include <cub/device/device_radix_sort.cuh>

#include <algorithm>
#include <type_traits>

namespace hyc::sort {

constexpr unsigned block_threads = 256, warp_threads = 32, whole_warp = 0xffffffff;

template <size_t Bytes>
using Word = std::conditional_t<
    Bytes == 1, uint8_t,
    std::conditional_t<Bytes == 2, uint16_t, std::conditional_t<Bytes == 4, uint32_t, uint64_t>>>;

/* The type that CUB sorts for a user's: one for each size and kind, enumerations included. */
template <class T, bool = std::is_enum_v<T>>
struct KeyFor {
    using Bits = Word<sizeof(T)>;
    using Integer = std::conditional_t<std::is_signed_v<T>, std::make_signed_t<Bits>, Bits>;
    using Type = std::conditional_t<std::is_floating_point_v<T>, T, Integer>;
};

template <class T>
struct KeyFor<T, true> : KeyFor<std::underlying_type_t<T>> {};

__device__ __forceinline__ uint64_t thread_number() {
    return uint64_t{blockIdx.x} * block_threads + threadIdx.x;
}

inline unsigned blocks_for(uint64_t threads) {
    return unsigned(std::min<uint64_t>((threads + block_threads - 1) / block_threads, 1 << 20));
}

/* CUB orders NaNs by their bits, and the negative ones first. So each warp sets aside the NaNs of
 * its stretch of the keys, and leaves the greatest NaN in their place. After the sort those lie at
 * the end in their first order, and get their own bits back. */
template <class Key>
struct Nans {
    using Bits = Word<sizeof(Key)>;
    static constexpr unsigned most_warps = 8192, at_once = 32 / sizeof(Key);
    static constexpr Bits greatest = Bits(~Bits{0}) >> 1;
    static constexpr Bits infinity = Bits(sizeof(Key) == 4 ? 0x7f800000 : 0x7ff0000000000000);

    Bits *keys, *aside;
    unsigned *counts; /* by warp */
    uint64_t rows, stretch;
    unsigned warps;

    Nans(Key *keys, uint64_t rows) : keys(reinterpret_cast<Bits *>(keys)), rows(rows) {
        const uint64_t step = at_once * warp_threads;
        stretch = (rows + step * most_warps - 1) / (step * most_warps) * step;
        warps = unsigned((rows + stretch - 1) / stretch);
    }
};

template <class Key>
__global__ __launch_bounds__(block_threads) void set_aside(const Nans<Key> nans) {
    using N = Nans<Key>;
    const uint64_t warp = thread_number() / warp_threads, first = warp * nans.stretch;
    const unsigned lane = threadIdx.x % warp_threads;
    if (warp >= nans.warps)
        return;
    const uint64_t end = first + nans.stretch < nans.rows ? first + nans.stretch : nans.rows;
    unsigned count = 0;
    for (uint64_t start = first; start < end; start += N::at_once * warp_threads) {
        typename N::Bits bits[N::at_once];
        bool any = false;
#pragma unroll
        for (unsigned k = 0; k < N::at_once; k++) {
            const uint64_t row = start + k * warp_threads + lane;
            bits[k] = row < end ? nans.keys[row] : 0;
            any |= (bits[k] & N::greatest) > N::infinity;
        }
        if (!__any_sync(whole_warp, any))
            continue;
#pragma unroll
        for (unsigned k = 0; k < N::at_once; k++) {
            const bool is_nan = (bits[k] & N::greatest) > N::infinity;
            const unsigned lanes = __ballot_sync(whole_warp, is_nan);
            if (is_nan) {
                nans.aside[first + count + __popc(lanes & ((1u << lane) - 1))] = bits[k];
                nans.keys[start + k * warp_threads + lane] = N::greatest;
            }
            count += __popc(lanes);
        }
    }
    if (lane == 0)
        nans.counts[warp] = count;
}

template <class Key>
__global__ __launch_bounds__(block_threads) void put_back(const Nans<Key> nans) {
    const uint64_t warp = thread_number() / warp_threads;
    const unsigned lane = threadIdx.x % warp_threads;
    const unsigned count = warp < nans.warps ? nans.counts[warp] : 0;
    if (count == 0)
        return;
    unsigned from_here = 0;
    for (uint64_t other = warp + lane; other < nans.warps; other += warp_threads)
        from_here += nans.counts[other];
    for (unsigned distance = 1; distance < warp_threads; distance *= 2)
        from_here += __shfl_xor_sync(whole_warp, from_here, distance);
    for (unsigned k = lane; k < count; k += warp_threads)
        nans.keys[nans.rows - from_here + k] = nans.aside[warp * nans.stretch + k];
}

/* With so few rows it is quicker to compare all pairs, on the whole GPU, than to make a radix
 * sort's passes. A block finds the places of a few rows. */
constexpr unsigned most_counted_rows = 12288, rows_of_block = 8;

/* An integer that sorts as the key does. All NaNs are equal, and so are both zeros. */
template <class Key>
__device__ __forceinline__ auto as_integer(Key key) {
    if constexpr (std::is_floating_point_v<Key>) {
        using Bits = std::make_signed_t<typename Nans<Key>::Bits>;
        constexpr Bits greatest = Nans<Key>::greatest;
        Bits bits;
        memcpy(&bits, &key, sizeof bits);
        const Bits magnitude = bits & greatest;
        return magnitude > Bits{Nans<Key>::infinity} ? greatest : bits < 0 ? -magnitude : magnitude;
    } else {
        return key;
    }
}

template <class Key, class Value>
struct Rows {
    Key *keys;
    Value *values; /* or null */

    __device__ __forceinline__ void put(unsigned place, const Rows &from, unsigned row) const {
        keys[place] = from.keys[row];
        if (values)
            values[place] = from.values[row];
    }
};

template <class Key, class Value>
__global__ __launch_bounds__(block_threads) void place_by_counting(const Rows<Key, Value> from,
                                                                   const Rows<Key, Value> to,
                                                                   unsigned rows) {
    __shared__ unsigned places[rows_of_block];
    const unsigned first = blockIdx.x * rows_of_block;
    decltype(as_integer(Key{})) own[rows_of_block];
    unsigned before[rows_of_block] = {};
#pragma unroll
    for (unsigned k = 0; k < rows_of_block; k++)
        own[k] = as_integer(from.keys[min(first + k, rows - 1)]);
    if (threadIdx.x < rows_of_block)
        places[threadIdx.x] = 0;
    __syncthreads();
    const auto count = [&](unsigned start, unsigned end, auto precedes) {
#pragma unroll 4
        for (unsigned row = start + threadIdx.x; row < end; row += block_threads) {
            const auto other = as_integer(from.keys[row]);
#pragma unroll
            for (unsigned k = 0; k < rows_of_block; k++)
                before[k] += precedes(other, row - first, k);
        }
    };
    const unsigned end = min(first + rows_of_block, rows);
    count(0, first, [&](auto other, unsigned, unsigned k) { return other <= own[k]; });
    count(end, rows, [&](auto other, unsigned, unsigned k) { return other < own[k]; });
    count(first, end, [&](auto other, unsigned its, unsigned k) {
        return its < k ? other <= own[k] : other < own[k];
    });
#pragma unroll
    for (unsigned k = 0; k < rows_of_block; k++)
        atomicAdd(places + k, before[k]);
    __syncthreads();
    if (threadIdx.x < rows_of_block && first + threadIdx.x < rows)
        to.put(places[threadIdx.x], from, first + threadIdx.x);
}

template <class Key, class Value>
__global__ __launch_bounds__(block_threads) void copy_rows(const Rows<Key, Value> from,
                                                           const Rows<Key, Value> to,
                                                           unsigned rows) {
    if (const unsigned row = unsigned(thread_number()); row < rows)
        to.put(row, from, row);
}

template <class Index>
__global__ __launch_bounds__(block_threads) void number_rows(Index *order, uint64_t rows) {
    for (uint64_t row = thread_number(); row < rows; row += uint64_t{gridDim.x} * block_threads)
        order[row] = Index(row);
}

/* A row has `length` pieces. */
template <class Piece>
__global__ __launch_bounds__(block_threads) void gather(const Piece *from, const uint32_t *order,
                                                        uint64_t rows, uint64_t length, Piece *to) {
    for (uint64_t k = thread_number(); k < rows * length;
         k += uint64_t{gridDim.x} * block_threads) {
        const uint64_t row = length == 1 ? k : k / length;
        to[k] = from[order[row] * length + (k - row * length)];
    }
}

struct Job {
    hyc_call *call;
    uint32_t rows;
    uint64_t room; /* see hyc_room_for */

    template <class T>
    hyc_status borrow(T *&array, size_t count) const {
        array = static_cast<T *>(hyc_scratch(call, count * sizeof(T)));
        return array ? HYC_OK : HYC_ERROR_MEMORY;
    }

    hyc_status bring_home(void *home, const void *data, size_t row_bytes) const {
        return data == home ? HYC_OK
                            : HYC_CHECK(cudaMemcpyAsync(home, data, rows * row_bytes,
                                                        cudaMemcpyDeviceToDevice, call->stream));
    }

    /* With a Value of cub::NullType, there are only keys. */
    template <class Key, class Value>
    hyc_status sort_by_bits(Key *keys, Value *values) const {
        constexpr bool has_values = !std::is_same_v<Value, cub::NullType>;
        cub::DoubleBuffer<Key> both_keys(keys, nullptr);
        cub::DoubleBuffer<Value> both_values(values, nullptr);
        const auto run = [&](void *storage, size_t &bytes, uint32_t count) {
            if constexpr (has_values)
                return cub::DeviceRadixSort::SortPairs(storage, bytes, both_keys, both_values,
                                                       count, 0, 8 * sizeof(Key), call->stream);
            else
                return cub::DeviceRadixSort::SortKeys(storage, bytes, both_keys, count, 0,
                                                      8 * sizeof(Key), call->stream);
        };
        size_t bytes = 0, bytes_for_room = 0;
        char *storage;
        HYC_TRY(run(nullptr, bytes, rows));
        if (room != rows)
            HYC_TRY(run(nullptr, bytes_for_room, uint32_t(room)));
        HYC_TRY(borrow(storage, std::max(bytes, bytes_for_room)));
        HYC_TRY(borrow(both_keys.d_buffers[1], room));
        if constexpr (has_values)
            HYC_TRY(borrow(both_values.d_buffers[1], room));
        HYC_TRY(run(storage, bytes, rows));
        HYC_TRY(bring_home(keys, both_keys.Current(), sizeof(Key)));
        return bring_home(values, both_values.Current(), sizeof(Value));
    }

    template <class Key, class Value>
    hyc_status sort_by_counting(Rows<Key, Value> home) const {
        Rows<Key, Value> sorted = {};
        HYC_TRY(borrow(sorted.keys, room));
        if (home.values)
            HYC_TRY(borrow(sorted.values, room));
        place_by_counting<<<(rows + rows_of_block - 1) / rows_of_block, block_threads, 0,
                            call->stream>>>(home, sorted, rows);
        copy_rows<<<blocks_for(rows), block_threads, 0, call->stream>>>(sorted, home, rows);
        return HYC_OK;
    }

    template <class Key, class Value>
    hyc_status sort(Key *keys, Value *values) const {
        if (rows <= most_counted_rows)
            return sort_by_counting<Key, Value>({keys, values});
        if constexpr (std::is_floating_point_v<Key>) {
            Nans<Key> nans(keys, rows);
            const unsigned blocks = blocks_for(nans.warps * warp_threads);
            HYC_TRY(borrow(nans.counts, nans.most_warps));
            HYC_TRY(borrow(nans.aside, room));
            set_aside<<<blocks, block_threads, 0, call->stream>>>(nans);
            HYC_TRY(sort_by_bits(keys, values));
            put_back<<<blocks, block_threads, 0, call->stream>>>(nans);
            return HYC_OK;
        } else {
            return sort_by_bits(keys, values);
        }
    }

    /* Moves the widest pieces that the rows' length and address allow. */
    template <class Piece, class... Narrower>
    hyc_status reorder(hyc_column column, const uint32_t *order, void *spare) const {
        if constexpr (sizeof...(Narrower) > 0) {
            if ((uintptr_t(column.data) | column.row_bytes) % sizeof(Piece) != 0)
                return reorder<Narrower...>(column, order, spare);
        }
        const uint64_t length = column.row_bytes / sizeof(Piece);
        if (length == 0)
            return HYC_OK;
        gather<<<blocks_for(rows * length), block_threads, 0, call->stream>>>(
            static_cast<const Piece *>(column.data), order, rows, length,
            static_cast<Piece *>(spare));
        return bring_home(column.data, spare, column.row_bytes);
    }

    template <class Key>
    hyc_status sort_by_order(Key *keys, const hyc_column *columns, int count) const {
        size_t widest = 1;
        for (int k = 0; k < count; k++)
            widest = std::max(widest, columns[k].row_bytes);
        uint32_t *order;
        char *spare;
        HYC_TRY(borrow(order, room));
        HYC_TRY(borrow(spare, room * widest));
        number_rows<<<blocks_for(rows), block_threads, 0, call->stream>>>(order, rows);
        HYC_TRY(sort(keys, order));
        for (int k = 0; k < count; k++)
            HYC_TRY((reorder<uint4, uint64_t, uint32_t, uint8_t>(columns[k], order, spare)));
        return HYC_OK;
    }
};

/* Of two columns, `Value` is the element of the second if that is a buffer of one extent, and else
 * void. If it is a word, it travels with its key. Otherwise the rows' numbers do. */
template <class T, class Value, size_t Count>
hyc_status sort_columns(hyc_call *call, const hyc_column (&columns)[Count], int64_t rows,
                        int64_t capacity) {
    using Key = typename KeyFor<T>::Type;
    using Known = std::conditional_t<std::is_void_v<Value>, char, Value>;
    if (rows > UINT32_MAX)
        return hyc_fail(call, "the GPU sorts at most %u rows, not %lld; run it on the CPU",
                        UINT32_MAX, static_cast<long long>(rows));
    if (rows < 2)
        return HYC_OK;
    const uint64_t room = hyc_room_for(rows, std::min<int64_t>(capacity, UINT32_MAX));
    const Job job = {call, uint32_t(rows), room};
    Key *const keys = static_cast<Key *>(columns[0].data);
    if constexpr (Count == 1)
        return job.sort(keys, static_cast<cub::NullType *>(nullptr));
    else if constexpr (Count == 2 && alignof(Known) == sizeof(Known) &&
                       (sizeof(Known) == 4 || sizeof(Known) == 8))
        return job.sort(keys, static_cast<Word<sizeof(Known)> *>(columns[1].data));
    else
        return job.sort_by_order(keys, columns + 1, int{Count} - 1);
}

} // namespace hyc::sort

#endif
