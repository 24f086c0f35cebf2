/* What a program's hand-written CUDA gives to its race. */
#ifndef BENCH_PROGRAMS_PEER_HPP
#define BENCH_PROGRAMS_PEER_HPP

#include <cstdint>
#include <functional>
#include <vector>

namespace programs {

using Work = std::function<void()>;

/* Its memory, handles and graphs are made beforehand. `launch` need not wait for the GPU. */
struct Peer {
    const char *name;
    Work launch;
};
using Peers = std::vector<Peer>;

/* Runs this when the race is over. */
void defer(Work cleanup);

/* GPU memory that lasts until the race is over. */
void *gpu_bytes(size_t bytes);

} // namespace programs

#endif
