/* The API functions that are left out if they would clash with one of the spec's names. */
#ifndef GENERATOR_ANALYSIS_NAMES_H
#define GENERATOR_ANALYSIS_NAMES_H

#include "generator/model.h"

static const char *const optional_functions[] = {"submit",  "wait",   "done",
                                                 "enqueue", "cancel", nullptr};

/* What keeps P_function, or the C++ method of that name, from being declared; or null. */
const char *clash_with_function(arena *arena, const model *spec, const char *function);

/* "blur_history" for "blur.history". */
const char *identifier_for(arena *arena, const char *label);

#endif
