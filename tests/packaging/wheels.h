/* pip builds and installs hycuda, and then a wheel of a user's own. */
#ifndef TESTS_PACKAGING_WHEELS_H
#define TESTS_PACKAGING_WHEELS_H

/* What a build must have been given for pip to find it up to date. */
#define AS_PIP_BUILDS "BUILD=build/wheel SANITIZE= CUDA=0 CC=clang-22 CFLAGS=-O0"

/* Uses the source in this folder. Returns a condition for skip_unless: pip needs a package index.
 */
const char *try_wheels(const char *source);

#endif
