namespace programs::tpch_q1 {

constexpr int GROUPS = 6, SUMS = 6;

struct Items {
    const int *shipped, *price;
    const uint8_t *quantity, *discount, *tax, *flag, *status;
};

Peers cuda(int n, int last_day, Items items, int64_t *totals);

} // namespace programs::tpch_q1
