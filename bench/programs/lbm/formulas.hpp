namespace programs::lbm {

HYC_CALLABLE constexpr float weight_of(int q) {
    return q == 4 ? 4 / 9.0F : q % 2 ? 1 / 9.0F : 1 / 36.0F;
}

/* pull(q, cy, cx) gives what arrives in direction q, and push(q, value) stores what leaves. */
template <class Pull, class Push, int... Q>
HYC_CALLABLE void flow(bool solid, float omega, Pull pull, Push push,
                       std::integer_sequence<int, Q...>) {
    const float g[] = {pull(Q, Q / 3 - 1, Q % 3 - 1)...}, density = (g[Q] + ...);
    const float inverse = 1 / density;
    const float ux = (g[2] + g[5] + g[8] - g[0] - g[3] - g[6]) * inverse;
    const float uy = (g[6] + g[7] + g[8] - g[0] - g[1] - g[2]) * inverse;
    const float still = 1 - 1.5F * (ux * ux + uy * uy);
    const float cu[] = {-ux - uy, -uy, ux - uy, -ux, 0, ux, uy - ux, uy, ux + uy};
    const float balance[] = {weight_of(Q) * density * (still + cu[Q] * (3 + 4.5F * cu[Q]))...};
    (push(Q, solid ? g[8 - Q] : g[Q] + omega * (balance[Q] - g[Q])), ...);
}

using Directions = std::make_integer_sequence<int, 9>;

} // namespace programs::lbm
