/* The suite is a shared library, so that main.c and main.py can both run it. */
#ifndef BENCH_PROGRAMS_SUITE_H
#define BENCH_PROGRAMS_SUITE_H

#ifdef __cplusplus
extern "C" {
#endif

/* Given a spec and its arrays as JSON, Python gives a function that makes one call. */
typedef void python_call();
typedef python_call *python_binder(const char *description);

/* Takes a command line, and gives an exit status. `python` may be nullptr. */
int run_programs(int argc, char **argv, python_binder *python);

#ifdef __cplusplus
}
#endif

#endif
