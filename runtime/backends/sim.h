/* The parts of the simulated device. */
#ifndef HYC_SIM_H
#define HYC_SIM_H

#include "core/instance.h"

/* sim_memory.c. Only an instance's memory counts against the device's size. */
void *hyc_sim_take(size_t bytes, hyc_memory memory, bool for_instance);
hyc_location hyc_sim_locate(const void *data, size_t bytes);
size_t hyc_sim_available(void);
void hyc_sim_count(int change);
/* Fails if the device could not get at these bytes. NULL passes. */
hyc_status hyc_sim_reach(const void *data, size_t bytes);

/* sim_launch.c. A frozen launch has its arguments by value, as a real one has; free() frees it. */
typedef struct hyc_sim_launch hyc_sim_launch;
hyc_status hyc_sim_freeze(const hyc_launch *launch, hyc_sim_launch **frozen);
hyc_status hyc_sim_run(const hyc_sim_launch *frozen);

#endif
