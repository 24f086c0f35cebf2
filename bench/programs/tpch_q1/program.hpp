#include "formulas.hpp"
#include "tpch_q1.h"

namespace programs::tpch_q1 {

static void openmp(long n, int last_day, Items items, int64_t *totals) {
    std::fill_n(totals, GROUPS * SUMS, 0);
#pragma omp parallel for reduction(+ : totals[ : GROUPS * SUMS])
    for (long i = 0; i < n; i++) {
        if (items.shipped[i] > last_day)
            continue;
        const int64_t quantity = items.quantity[i], discount = items.discount[i];
        const int64_t price = items.price[i], discounted = price * (100 - discount);
        const int64_t charge = discounted * (100 + items.tax[i]);
        int64_t *sums = totals + (2 * items.flag[i] + items.status[i]) * SUMS;
        sums[0] += 1;
        sums[1] += quantity;
        sums[2] += discount;
        sums[3] += price;
        sums[4] += discounted;
        sums[5] += charge;
    }
}

/* The rows of scale factors 0.1 and 5, with uniform values in the specification's ranges. */
static void race(Race &race) {
    const size_t n = race.large ? 30'000'000 : 600'000;
    const auto shipped = race.array<int>(INPUT, {n}, 0, 2526);
    const auto price = race.array<int>(INPUT, {n}, 90'000, 10'500'000);
    const auto bytes = [&](int low, int high) {
        return race.array<uint8_t>(INPUT, {n}, low, high);
    };
    const auto quantity = bytes(1, 51), discount = bytes(0, 11), tax = bytes(0, 9);
    const auto flag = bytes(0, 3), status = bytes(0, 2);
    const auto totals = race.array<int64_t>(OUTPUT, {3, 2, SUMS});
    const Items on_gpu = {shipped.gpu, price.gpu, quantity.gpu, discount.gpu,
                          tax.gpu,     flag.gpu,  status.gpu};
    const Items on_host = {shipped.host, price.host, quantity.host, discount.host,
                           tax.host,     flag.host,  status.host};
    const tpch_q1_cpp::Params p;
    race.run<tpch_q1_cpp::tpch_q1>(
        p, [&] { return cuda(n, p.last_day, on_gpu, totals.gpu); },
        [&] { openmp(n, p.last_day, on_host, totals.host); });
}

} // namespace programs::tpch_q1
