/* The parts of the simulated device. */
#ifndef HYC_SIM_H
#define HYC_SIM_H

#include "base/host_memory.h"
#include "base/team.h"
#include "exec/executor.h"

extern const hyc_backend hyc_sim_backend;

/* memory.c. Only an instance's memory counts against the device's size. */
void *hyc_sim_take(size_t bytes, hyc_memory memory, bool for_instance);
hyc_location hyc_sim_locate(const void *data, size_t bytes);
size_t hyc_sim_available();
void hyc_sim_count(int change);
/* Fails if the device could not get at these bytes. null passes. */
hyc_status hyc_sim_reach(const void *data, size_t bytes);

/* launches.c. A frozen launch has its arguments by value, as a real one has; free() frees it. */
hyc_status hyc_sim_freeze(const hyc_launch *launch, hyc_launch **frozen);
hyc_status hyc_sim_run(const hyc_launch *launch);

/* loop_kernel.c. A loop kernel that is under way; free() frees it. */
typedef struct hyc_sim_loop {
    hyc_loop_kernel kernel; /* its start is where it is now */
    hyc_launch launch;
    bool has_left;
    int64_t sizes[];
} hyc_sim_loop;

hyc_sim_loop *hyc_sim_new_loop(const hyc_loop_kernel *kernel, const hyc_launch *launch);
hyc_status hyc_sim_run_block(hyc_sim_loop *loop, unsigned *seed);

#endif
