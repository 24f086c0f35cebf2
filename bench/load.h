/* Other programs, as a shared machine has them. */
#ifndef BENCH_LOAD_H
#define BENCH_LOAD_H

/* Has this many processes spin, in place of those of the last call. They end with the benchmark. */
void occupy_cores(int count);

#endif
