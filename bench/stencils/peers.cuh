/* The specs in hand-written CUDA, with a kernel for each round: as a textbook writes them, with a
 * thread for each cell, and tuned. */
#ifndef BENCH_STENCILS_PEERS_CUH
#define BENCH_STENCILS_PEERS_CUH

#include <cstddef>
#include <type_traits>
#include <utility>

enum class Points { five, seven, nine };

template <Points Shape, class T>
__global__ void diffuse(const T *__restrict__ u, T *__restrict__ next, int side, T rate) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    const int z = blockIdx.z, last = side - 1;
    if (x > last || y > last)
        return;
    const size_t cell = (size_t(z) * side + y) * side + x;
    const T *const at = u + cell;
    const int left = -(x > 0), right = x < last, up = y > 0 ? -side : 0, down = y < last ? side : 0;
    const T sides = at[up] + at[down] + at[left] + at[right];
    if constexpr (Shape == Points::five) {
        next[cell] = *at + rate * (sides - 4 * *at);
    } else if constexpr (Shape == Points::nine) {
        const T corners = at[up + left] + at[up + right] + at[down + left] + at[down + right];
        next[cell] = *at + rate * (sides / 2 + corners / 4 - 3 * *at);
    } else {
        const T ends = at[z > 0 ? -side * side : 0] + at[z < last ? side * side : 0];
        next[cell] = *at + rate * (sides + ends - 6 * *at);
    }
}

/* The count of rounds is even, so the result ends in `u`. */
template <Points Shape, class T>
void diffuse_with_cuda(T *u, T *spare, unsigned side, int rounds, T rate) {
    const dim3 threads(64, 4),
        blocks((side + 63) / 64, (side + 3) / 4, Shape == Points::seven ? side : 1);
    for (int round = 0; round < rounds; round += 2) {
        diffuse<Shape><<<blocks, threads>>>(u, spare, side, rate);
        diffuse<Shape><<<blocks, threads>>>(spare, u, side, rate);
    }
}

template <class T, int Width>
struct alignas(sizeof(T) * Width) Cells {
    T at[Width];
};

/* Five or seven points. A thread takes `Width` cells of a row in one access, and `Length` such
 * along the first axis, which it loads before it computes any. With `change`, it also folds the
 * greatest change into that. */
template <Points Shape, class T, int Width, int Length>
__global__ void diffuse_tuned(const T *__restrict__ u, T *__restrict__ next, int side, T rate,
                              unsigned *change) {
    using Row = Cells<T, Width>;
    constexpr bool is_cube = Shape == Points::seven;
    const int x = (blockIdx.x * blockDim.x + threadIdx.x) * Width, last = side - 1;
    const int line = blockIdx.y * blockDim.y + threadIdx.y;
    const int y = is_cube ? line : 0, first = (is_cube ? blockIdx.z : line) * Length;
    const int pitch = is_cube ? side * side : side, start = y * side + x;
    const auto row_at = [&](int cell) { return *reinterpret_cast<const Row *>(u + cell); };
    float most = 0;
    if (x <= last && y <= last) {
        Row column[Length + 2];
#pragma unroll
        for (int k = 0; k < Length + 2; k++)
            column[k] = row_at(start + min(max(first + k - 1, 0), last) * pitch);
#pragma unroll
        for (int k = 0; k < Length; k++) {
            const int cell = start + min(first + k, last) * pitch;
            const Row &own = column[k + 1];
            const Row up = is_cube ? row_at(y > 0 ? cell - side : cell) : Row{};
            const Row down = is_cube ? row_at(y < last ? cell + side : cell) : Row{};
            const T left = u[cell - (x > 0)], right = u[cell + Width - (x + Width > last)];
            Row result;
#pragma unroll
            for (int c = 0; c < Width; c++) {
                T sum = column[k].at[c] + column[k + 2].at[c] + (c > 0 ? own.at[c - 1] : left) +
                        (c < Width - 1 ? own.at[c + 1] : right);
                if constexpr (is_cube)
                    sum += up.at[c] + down.at[c];
                result.at[c] = own.at[c] + rate * (sum - (is_cube ? 6 : 4) * own.at[c]);
                most = fmaxf(most, fabsf(result.at[c] - own.at[c]));
            }
            using Word = std::conditional_t<Width == 1, T, uint4>; /* else nvcc splits the store */
            if (first + k <= last)
                __stwb(reinterpret_cast<Word *>(next + cell), __builtin_bit_cast(Word, result));
        }
    }
    if (!is_cube && change) { /* the bits of positive floats are in their order */
        const unsigned bits = __reduce_max_sync(~0U, __float_as_uint(most));
        if (threadIdx.x % warpSize == 0 && bits > *change)
            atomicMax(change, bits);
    }
}

/* `changes` has a zero for each round, or is null. */
template <Points Shape, class T, int Width, int Length>
void diffuse_with_tuned_cuda(T *u, T *spare, unsigned side, int rounds, T rate, unsigned *changes) {
    constexpr bool is_cube = Shape == Points::seven;
    const unsigned groups = (side + Length - 1) / Length, lines = is_cube ? side : groups;
    const dim3 threads(64, 4),
        blocks((side / Width + 63) / 64, (lines + 3) / 4, is_cube ? groups : 1);
    for (int round = 0; round < rounds; round++, std::swap(u, spare))
        diffuse_tuned<Shape, T, Width, Length>
            <<<blocks, threads>>>(u, spare, side, rate, changes ? changes + round : nullptr);
}

#endif
