/* The function that launches each train, for skeletons/loops/kernels.cu.in. */
#ifndef GENERATOR_LOOPS_TRAINS_H
#define GENERATOR_LOOPS_TRAINS_H

#include "generator/loops/describe.h"

void describe_trains(const loop_writer *writer);

#endif
