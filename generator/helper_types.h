/* nvcc takes a long double for a double, and says so only where a function for the GPU spells it
 * out. So the kernels' file checks each type that a helper takes from the spec's own headers. */
#ifndef GENERATOR_HELPER_TYPES_H
#define GENERATOR_HELPER_TYPES_H

#include "generator/model.h"
#include "generator/template.h"

/* Sets the list "helper_types". A header that cannot be read is left to the compiler. */
void describe_helper_types(scope *names, arena *memory, const model *spec);

#endif
