/* Times streams of calls. With any argument it also prints each stream's report. */
#include "bench/kit/timing.h"
#include "bench/streams/peers.cuh"
#include "nudge.h"
#include "radio.h"
#include "video.h"

#include <cmath>

namespace {

constexpr int ROWS = 2160, COLS = 3840, REGION = 1024, REPEATS = 5;
constexpr size_t PITCH = 3 * COLS;

bool reports;

/* The time of one call, with DEPTH in flight. */
template <typename Start, typename Finish>
double time_stream(int calls, Start start, Finish finish) {
    return microseconds([&] {
               for (int k = 0; k < calls + DEPTH; k++) {
                   if (k >= DEPTH)
                       finish(k % DEPTH);
                   if (k < calls)
                       start(k % DEPTH);
               }
           }) /
           calls;
}

struct Times {
    double blocking, submitted, by_hand;
};

void print_row(const char *work, Times times, bool same) {
    std::printf("%-28s %9.1f %9.1f %9.1f %6.2fx%s\n", work, times.blocking, times.submitted,
                times.by_hand, times.by_hand / times.submitted, same ? "" : "  WRONG");
    std::fflush(stdout);
}

/* `Algorithm` is the C++ class. The three take turns, after one turn that does not count. */
template <typename Algorithm, typename Arrays, typename Peer, typename Start>
Times time_all(Algorithm &blocking, Algorithm &submitting, Arrays arrays, Peer &peer,
               Start start_peer, int calls) {
    hyc_ticket tickets[DEPTH];
    std::vector<double> times[3];
    for (int k = 0; k <= REPEATS; k++) {
        times[0].push_back(time_stream(
            calls / 3, [&](int lane) { blocking.process(arrays(lane).first, arrays(lane).second); },
            [](int) {}));
        times[1].push_back(time_stream(
            calls,
            [&](int lane) {
                tickets[lane] = submitting.submit(arrays(lane).first, arrays(lane).second);
            },
            [&](int lane) { submitting.wait(tickets[lane]); }));
        times[2].push_back(time_stream(calls, start_peer, [&](int lane) { peer.finish(lane); }));
    }
    if (reports)
        submitting.report();
    const auto typical = [&](int who) {
        return median({times[who].begin() + 1, times[who].end()});
    };
    return {typical(0), typical(1), typical(2)};
}

/* Noise, and a bright square that is elsewhere in each lane's frame. */
void draw(unsigned char *pixels, int lane) {
    for (size_t k = 0; k < ROWS * PITCH; k++) {
        const size_t y = k / PITCH, x = k % PITCH / 3;
        const bool bright = y / 200 == 2 && x / 200 == 1 + size_t(lane);
        pixels[k] = (bright ? 200 : 40) + (k + lane) * 2654435761U % 1009 % 16;
    }
}

void time_video(const char *work, unsigned char *const *frames, int rows, int cols,
                bool is_pinned) {
    const int calls = cols == COLS ? 90 : 600;
    const size_t first = cols == COLS ? 0 : 100 * PITCH + 3 * 64;
    const video_cpp::Policy policy("gpu");
    video_cpp::video blocking({}, policy), submitting({}, policy);
    scene seen[DEPTH];
    const auto arrays = [&](int lane) {
        return std::pair{
            video_Input{{frames[lane] + first, {size_t(rows), size_t(cols), 3}, {PITCH}}},
            video_Output{{&seen[lane], 1}}};
    };
    VideoPeer peer(rows, cols, !is_pinned);
    const Times times = time_all(
        blocking, submitting, arrays, peer,
        [&](int lane) { peer.start(lane, {frames[lane] + first, rows, cols, PITCH}); }, calls);
    const scene &last = seen[(calls - 1) % DEPTH];
    print_row(work, times,
              last.count > 0 && last.count == peer.known.count &&
                  std::abs(last.blobs[0].x - peer.known.blobs[0].x) < 1);
}

void time_radio() {
    constexpr int CALLS = 1200;
    float taps[TAPS], *signal = pinned<float>(DEPTH * SAMPLES),
                      *power = pinned<float>(DEPTH * BINS),
                      *peer_power = pinned<float>(DEPTH * BINS);
    for (int k = 0; k < TAPS; k++)
        taps[k] = 1.0F / (1 + k);
    for (int k = 0; k < DEPTH * SAMPLES; k++)
        signal[k] = k * 2654435761U % 1009 / 1009.0F - 0.5F;
    const radio_cpp::Policy policy("gpu");
    radio_cpp::radio blocking({}, policy), submitting({}, policy);
    blocking.write_taps(taps, TAPS);
    submitting.write_taps(taps, TAPS);
    const auto arrays = [&](int lane) {
        return std::pair{radio_Input{{signal + lane * SAMPLES, SAMPLES}},
                         radio_Output{{power + lane * BINS, BINS}}};
    };
    RadioPeer peer(taps);
    const Times times = time_all(
        blocking, submitting, arrays, peer,
        [&](int lane) { peer.start(lane, signal + lane * SAMPLES, peer_power + lane * BINS); },
        CALLS);
    double error = 0, total = 0;
    for (int k = 0; k < DEPTH * BINS; k++) {
        error += std::abs(power[k] - peer_power[k]);
        total += peer_power[k];
    }
    print_row("64K samples, filter and FFT", times, error < 1e-4 * total);
}

__global__ void add_one(float *x) {
    x[threadIdx.x] += 1;
}

/* Few enough at a time that the stream's queue never fills. */
template <typename Launch>
double time_launches(cudaStream_t stream, Launch launch) {
    constexpr int LAUNCHES = 200;
    CHECK(cudaStreamSynchronize(stream));
    return microseconds([&] {
               for (int k = 0; k < LAUNCHES; k++)
                   launch();
           }) /
           LAUNCHES;
}

void time_enqueue() {
    cudaStream_t stream;
    CHECK(cudaStreamCreate(&stream));
    float *x = on_gpu<float>(BLOCK);
    nudge_cpp::nudge algorithm;
    std::vector<double> enqueued, launched;
    for (int k = 0; k < 101; k++) {
        enqueued.push_back(
            time_launches(stream, [&] { algorithm.enqueue({}, {{x, BLOCK}}, stream); }));
        launched.push_back(time_launches(stream, [&] { add_one<<<1, BLOCK, 0, stream>>>(x); }));
    }
    std::printf("the host's time for an enqueued call: %.2f us; for a launch: %.2f us\n",
                median(enqueued), median(launched));
}

} // namespace

int main(int argc, char **) try {
    reports = argc > 1;
    std::vector<unsigned char> plain(DEPTH * ROWS * PITCH);
    unsigned char *plain_frames[DEPTH], *pinned_frames[DEPTH];
    for (int lane = 0; lane < DEPTH; lane++) {
        draw(plain_frames[lane] = &plain[lane * ROWS * PITCH], lane);
        pinned_frames[lane] = pinned<unsigned char>(ROWS * PITCH);
        std::memcpy(pinned_frames[lane], plain_frames[lane], ROWS * PITCH);
    }
    std::printf("%-28s %9s %9s %9s %7s\n", "us a call", "process", "submit", "by hand", "ratio");
    time_video("4K frames, pinned", pinned_frames, ROWS, COLS, true);
    time_video("a 3 MB region, pinned", pinned_frames, REGION, REGION, true);
    time_radio();
    time_video("4K frames, malloc", plain_frames, ROWS, COLS, false);
    time_enqueue();
} catch (const hyc::Error &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
