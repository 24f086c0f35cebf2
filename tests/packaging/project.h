/* A user's project of one spec and a main, and the three ways of building it. */
#ifndef TESTS_PACKAGING_PROJECT_H
#define TESTS_PACKAGING_PROJECT_H

#include "tests/support/support.h"

/* The tests' own environment must not choose for the builds that they try. */
#define PLAIN "env -u CUDA -u NVCC -u CUDA_HOME -u GPU_ARCH -u CPU_ARCH -u SANITIZE -u CC "

/* Writes one.hycuda with these routines, which turn 64 bytes x into as many floats y, helper.h,
 * and a main that prints y[63]. Makefile, CMakeLists.txt and plain.mk each build out/app. */
void write_project_with(const char *routines, const char *helper);

/* Commands that build the project with the hycuda in the folder `tools`. */
#define BY_MAKE "make -s"
#define BY_CMAKE "cmake -B out -DCMAKE_PREFIX_PATH=$PWD/tools"
#define BY_PKG_CONFIG "PKG_CONFIG_PATH=tools/lib/pkgconfig make -s -f plain.mk"

void copy_installation(const char *folder);

/* The command failed, and its output has this advice. */
void assert_refused(outcome result, const char *advice);

#endif
