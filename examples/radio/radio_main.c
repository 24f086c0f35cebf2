/* Finds a low tone under a louder high one, in blocks of a signal that are three in flight. */
#include "../common/example.h"
#include "radio.h"

#include <math.h>

enum { DEPTH = 3, BLOCKS = 12, SAMPLES = 4096, BINS = SAMPLES / 2 + 1, TAPS = 63 };
enum { LOW_BIN = 100, HIGH_BIN = 1500, CUTOFF_BIN = 500 };

static constexpr double PI = 3.14159265358979323846;

/* A sinc under a Hamming window. */
static void write_low_pass(radio *analyser) {
    float taps[TAPS];
    for (int k = 0; k < TAPS; k++) {
        const double t = k - (TAPS - 1) / 2.0, cutoff = 2 * PI * CUTOFF_BIN / SAMPLES;
        const double sinc = t == 0 ? cutoff / PI : sin(cutoff * t) / (PI * t);
        taps[k] = (float)(sinc * (0.54 + 0.46 * cos(2 * PI * t / (TAPS - 1))));
    }
    must(radio_write_taps(analyser, taps, TAPS));
}

static void receive(int block, float *signal) {
    for (int k = 0; k < SAMPLES; k++) {
        const double angle = 2 * PI * k / SAMPLES;
        signal[k] = (float)(sin((LOW_BIN + block) * angle) + 5 * sin(HIGH_BIN * angle));
    }
}

/* The low tone rises by a bin in each block. Under the window its height is a quarter of SAMPLES.
 */
static void check(int block, const float *power) {
    int peak = 0;
    for (int k = 0; k < BINS; k++)
        peak = power[k] > power[peak] ? k : peak;
    if (peak != LOW_BIN + block || fabsf(4 * sqrtf(power[peak]) / SAMPLES - 1) > 0.01F)
        die("wrong: block %d has its peak of %g in bin %d", block, power[peak], peak);
}

int main(int argc, char **argv) {
    const char *policy_text = take_policy(&argc, &argv, "");
    radio_Policy policy = {};
    if (policy_text)
        must(radio_parse_policy(&policy, policy_text));
    radio *analyser;
    must(radio_create(&analyser, nullptr, &policy, &(hyc_options){.depth = DEPTH}));
    write_low_pass(analyser);

    static float signal[DEPTH][SAMPLES], power[DEPTH][BINS];
    hyc_ticket tickets[DEPTH];
    for (int block = 0; block < BLOCKS + DEPTH; block++) {
        const int slot = block % DEPTH;
        if (block >= DEPTH) {
            must(radio_wait(analyser, tickets[slot]));
            check(block - DEPTH, power[slot]);
        }
        if (block < BLOCKS) {
            receive(block, signal[slot]);
            must(radio_submit(analyser, &(radio_Input){.signal = {signal[slot], SAMPLES}},
                              &(radio_Output){.power = {power[slot], BINS}}, &tickets[slot]));
        }
    }
    printf("correct: the low tone is the peak of all %d blocks\n", BLOCKS);
    radio_destroy(analyser);
    return 0;
}
