/* A patch with the cells around it, which is where a level finds its taps. Other rows come through
 * shared memory, and other columns by shuffles. All subscripts are constants once the loops over a
 * patch are unrolled, so a window is only registers, and only those that are read. */
#ifndef HYCUDA_SWEEPS_WINDOW_CUH
#define HYCUDA_SWEEPS_WINDOW_CUH

#include <hycuda/loops/edge.h>
#include <hycuda/sweeps/tile.cuh>

namespace hyc::sweeps {

/* The rows of its patch that a thread shows to its neighbours. */
template <class Tile>
struct Rims {
    using Y = typename Tile::Y;
    static constexpr int hidden = Y::patch > 2 * Y::radius ? Y::patch - 2 * Y::radius : 0;
    static constexpr int slots = Y::patch - hidden;

    static HYC_SWEEP_INLINE int slot_of(int row) {
        return row < Y::radius ? row : row - hidden;
    }
};

/* The value in the thread that is so many steps to the right. */
template <class T>
HYC_SWEEP_INLINE T shuffle(const T &value, int steps) {
    unsigned words[(sizeof(T) + 3) / 4] = {};
    memcpy(words, &value, sizeof value);
    HYC_FOR_SPAN(k, int(sizeof words / 4)) {
        words[k] = steps < 0 ? __shfl_up_sync(loops::whole_warp, words[k], -steps)
                             : __shfl_down_sync(loops::whole_warp, words[k], steps);
    }
    T result;
    memcpy(&result, words, sizeof result);
    return result;
}

/* What comes from beyond the tile is made up; the tile's rim allows for that. `Shown` is the
 * furthest plane in which taps reach other rows. */
template <class Tile, class T, hyc_edge Rule, int RadiusZ, int RadiusY, int RadiusX, int Shown>
class Window {
    using Y = typename Tile::Y;
    using X = typename Tile::X;
    using Line = Row<T, X::patch>;
    using Patch = typename Tile::template Patch<T>;

    static constexpr int planes = 1 + 2 * RadiusZ, lines = Y::patch + 2 * RadiusY;

    const Tile &tile;
    Line *const room; /* this thread's first slot */
    Patch own[planes];
    T cells[planes][lines][X::patch + 2 * RadiusX];
    bool fetched[planes][lines] = {}, widened[planes][lines] = {};

  public:
    /* `centre` is in a Past. The block must meet at a barrier between this and the first fetch. */
    HYC_SWEEP_INLINE Window(const Tile &tile, const Patch *centre, Around around, char *shared)
        : tile(tile), room(reinterpret_cast<Line *>(shared) + threadIdx.x) {
        HYC_FOR_SPAN(plane, planes) {
            own[plane] = under_rule<1, RadiusZ>(around, plane - RadiusZ,
                                                [&](int dz) { return centre[-dz]; });
        }
        HYC_FOR_SPAN(plane, 1 + 2 * Shown) HYC_FOR_SPAN(row, Y::patch) {
            if (row < RadiusY || row >= Y::patch - RadiusY)
                *slot(plane - Shown, row) = own[RadiusZ - Shown + plane].of[row];
        }
    }

    /* Gets the row at this distance from one of the patch's, with its sides if it is `wide`. All
     * threads call this together. */
    HYC_SWEEP_INLINE void fetch(int row, int dz, int dy, bool wide) {
        const int z = dz + RadiusZ, y = row + dy;
        T *const line = cells[z][y + RadiusY] + RadiusX;
        if (!fetched[z][y + RadiusY]) {
            const Line found = under_rule<Y::patch, RadiusY>(
                tile.y.around, y, [&](int number) { return line_at(dz, number); });
            HYC_FOR_SPAN(x, X::patch) {
                line[x] = found.at[x];
            }
        }
        if (wide && !widened[z][y + RadiusY]) {
            HYC_FOR_SPAN(k, RadiusX) {
                line[-1 - k] = side_cell(line, -1 - k);
                line[X::patch + k] = side_cell(line, X::patch + k);
            }
        }
        fetched[z][y + RadiusY] = true;
        widened[z][y + RadiusY] |= wide;
    }

    HYC_SWEEP_INLINE T tap(int row, int column, int dz, int dy, int dx) const {
        return cells[dz + RadiusZ][row + dy + RadiusY][column + dx + RadiusX];
    }

  private:
    HYC_SWEEP_INLINE Line *slot(int dz, int row) const {
        return room + ((dz + Shown) * Rims<Tile>::slots + Rims<Tile>::slot_of(row)) * Tile::threads;
    }

    /* From this thread to the one that holds a cell. */
    template <int Length>
    static HYC_SWEEP_INLINE int steps_to(int cell) {
        return (cell < 0 ? cell - Length + 1 : cell) / Length;
    }

    /* `get(cell)`, or what the rule gives instead if that cell is off the grid. An edge is a whole
     * number of patches away. Tiles lie on the torus, so `wrap` has nothing to replace. */
    template <int Length, int Radius, class Get>
    static HYC_SWEEP_INLINE auto under_rule(Around around, int cell, Get get) {
        auto value = get(cell);
        if constexpr (Rule != HYC_EDGE_FAIL && Rule != HYC_EDGE_WRAP) {
            HYC_FOR_SPAN(patches, (Radius + Length - 1) / Length) {
                const int gap = patches * Length, last = cell < 0 ? -gap : Length - 1 + gap;
                if (cell < 0 ? cell >= last : cell <= last)
                    continue;
                const auto instead = Rule == HYC_EDGE_ZERO
                                         ? decltype(value){}
                                         : get(Rule == HYC_EDGE_CLAMP ? last : 2 * last - cell);
                value = (cell < 0 ? around.before : around.after) == gap ? instead : value;
            }
        }
        return value;
    }

    /* Near the tile's end a thread takes its own row for that of a neighbour which it lacks. */
    HYC_SWEEP_INLINE Line line_at(int dz, int y) const {
        const int steps = steps_to<Y::patch>(y);
        if (steps == 0)
            return own[dz + RadiusZ].of[y];
        const bool has_neighbour = unsigned(tile.y.thread + steps) < Y::threads;
        return slot(dz, y - steps * Y::patch)[has_neighbour ? steps * X::threads : 0];
    }

    HYC_SWEEP_INLINE T side_cell(const T *line, int x) const {
        return under_rule<X::patch, RadiusX>(tile.x.around, x, [&](int cell) {
            const int steps = steps_to<X::patch>(cell);
            return steps == 0 ? line[cell] : shuffle(line[cell - steps * X::patch], steps);
        });
    }
};

} // namespace hyc::sweeps

#endif
