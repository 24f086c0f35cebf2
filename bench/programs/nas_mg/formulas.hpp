namespace programs::nas_mg {

/* Of the centre, and of the neighbours across a face, an edge and a corner. */
struct Weights {
    double centre, face, edge, corner;
};
constexpr Weights RESIDUAL = {8.0 / 3, 0, -1.0 / 6, -1.0 / 12};
constexpr Weights SMOOTHER = {-3.0 / 8, 1.0 / 32, -1.0 / 64, 0};
constexpr Weights COARSENER = {1.0 / 2, 1.0 / 4, 1.0 / 8, 1.0 / 16};

struct Grid {
    int n;
    double *u, *r;
};

/* The grids go from the finest to a side of 2. `on` applies the operators, and takes a nullptr for
 * a grid of zeros to add to. */
template <class Device>
void solve(Device on, const std::vector<Grid> &grids, const double *v) {
    const Grid &top = grids.front(), &bottom = grids.back();
    on.apply(RESIDUAL, top.n, top.u, v, top.r);
    for (int cycle = 0; cycle < 4; cycle++) {
        for (size_t k = 1; k < grids.size(); k++)
            on.coarsen(grids[k].n, grids[k - 1].r, grids[k].r);
        on.apply(SMOOTHER, bottom.n, bottom.r, nullptr, bottom.u);
        for (int k = int(grids.size()) - 2; k >= 0; k--) {
            const auto [n, u, r] = grids[k];
            on.correct(n, grids[k + 1].u, k == 0 ? u : nullptr, u);
            on.apply(RESIDUAL, n, u, k == 0 ? v : r, r);
            on.apply(SMOOTHER, n, r, u, u);
        }
        on.apply(RESIDUAL, top.n, top.u, v, top.r);
    }
}

inline std::vector<Grid> make_grids(int side, double *(*allocate)(size_t count)) {
    std::vector<Grid> grids;
    for (int n = side; n >= 2; n /= 2)
        grids.push_back({n, allocate(n * n * n), allocate(n * n * n)});
    return grids;
}

} // namespace programs::nas_mg
