namespace programs::srad {

constexpr int CORNER = 128;

struct Cross {
    float centre, north, south, west, east;
};

HYC_CALLABLE inline float speckle_of(double sum, double squares) {
    return float(squares * CORNER * CORNER / (sum * sum) - 1);
}

HYC_CALLABLE inline float conductance(Cross at, float speckle) {
    const float j = at.centre, n = at.north - j, s = at.south - j, w = at.west - j, e = at.east - j;
    const float gradient = (n * n + s * s + w * w + e * e) / (j * j),
                laplacian = (n + s + w + e) / j;
    const float q =
        (gradient / 2 - laplacian * laplacian / 16) / ((1 + laplacian / 4) * (1 + laplacian / 4));
    return fminf(fmaxf(1 / (1 + (q - speckle) / (speckle * (1 + speckle))), 0), 1);
}

HYC_CALLABLE inline float diffused(Cross at, float lambda, float c, float c_south, float c_east) {
    const float j = at.centre;
    return j + lambda / 4 *
                   (c * (at.north + at.west - 2 * j) + c_south * (at.south - j) +
                    c_east * (at.east - j));
}

} // namespace programs::srad
