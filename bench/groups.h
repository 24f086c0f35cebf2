/* The groups of rows. */
#ifndef BENCH_GROUPS_H
#define BENCH_GROUPS_H

void measure_limits(void);
void measure_targets(void);
void measure_features(void);
void measure_auto(void);
void measure_sizes(void);
void measure_shapes(void);
void measure_cold(void);
void measure_examples(void);
void measure_busy(void);
void measure_generator(void);

#endif
