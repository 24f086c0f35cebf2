namespace programs::hotspot {

/* `beside` and `around` are the sums of the two neighbours in the row and in the column. */
HYC_CALLABLE inline float conducted(float t, float beside, float around, float power) {
    return t +
           0.34F * (power + 0.25F * (beside - 2 * t) + 0.2F * (around - 2 * t) + 0.001F * (80 - t));
}

} // namespace programs::hotspot
