#include "../npb.h"
#include "nas_is.h"

namespace programs::nas_is {

Peers cuda(int n, int max_key, const int *tested, int *keys, int *ranks);

/* `counts` has a row for each thread, and the first becomes their sum. */
static void openmp(long n, int max_key, const int *tested, int *keys, int *ranks, int *counts) {
    constexpr int STRIP = 2048;
    for (int turn = 1; turn <= 10; turn++) {
        keys[turn] = turn;
        keys[turn + 10] = max_key - turn;
#pragma omp parallel
        {
            int *own = counts + long(omp_get_thread_num()) * max_key;
            std::fill_n(own, max_key, 0);
#pragma omp for
            for (long i = 0; i < n; i++)
                own[keys[i]]++;
#pragma omp for nowait
            for (int first = 0; first < max_key; first += STRIP)
                for (long thread = 1; thread < omp_get_num_threads(); thread++)
                    for (int key = first; key < first + STRIP; key++)
                        counts[key] += counts[thread * max_key + key];
        }
        std::exclusive_scan(counts, counts + max_key, counts, 0);
        for (int k = 0; k < 5; k++)
            ranks[5 * (turn - 1) + k] = counts[keys[tested[k]]];
    }
}

/* A published rank, and how it moves with each turn. */
struct Test {
    int index, rank, drift;
};
constexpr Test CLASS_S[] = {
    {48427, 0, 1}, {17148, 18, 1}, {23627, 346, 1}, {62548, 64917, -1}, {4431, 65463, -1}};
constexpr Test CLASS_B[] = {{41869, 33422937, -1},
                            {812306, 10244, 1},
                            {5102857, 59149, 1},
                            {18232239, 33135281, -1},
                            {26860214, 99, 1}};

static void race(Race &race) {
    const size_t n = race.large ? 1 << 25 : 1 << 16;
    nas_is_cpp::Params p;
    p.max_key = race.large ? 1 << 21 : 1 << 11;
    const auto tested = race.array<int>(INPUT, {5}), keys = race.array<int>(INOUT, {n});
    const auto ranks = race.array<int>(OUTPUT, {10, 5});
    uint64_t state = 314159265;
    for (size_t i = 0; i < n; i++) {
        double sum = 0;
        for (int k = 0; k < 4; k++)
            sum += npb_draw(&state);
        keys[i] = int(sum * p.max_key / 4);
    }
    std::vector<int> published;
    for (int turn = 1; turn <= 10; turn++)
        for (int k = 0; const Test test : race.large ? CLASS_B : CLASS_S) {
            tested[k++] = test.index;
            published.push_back(test.rank + turn * test.drift);
        }
    race.expect(ranks, published);
    int *counts = host_scratch<int>(size_t(omp_get_max_threads()) * p.max_key);
    race.run<nas_is_cpp::nas_is>(
        p, [&] { return cuda(n, p.max_key, tested.gpu, keys.gpu, ranks.gpu); },
        [&] { openmp(n, p.max_key, tested.host, keys.host, ranks.host, counts); });
}

} // namespace programs::nas_is
