/* The command line. */
#ifndef GENERATOR_OPTIONS_H
#define GENERATOR_OPTIONS_H

#include "generator/explain/explain.h"

enum { EXIT_USAGE = 2 };

typedef enum action {
    ACTION_GENERATE,
    ACTION_CHECK,
    ACTION_EXPLAIN,
    ACTION_LIST_IMPORTS,
    ACTION_HELP,
    ACTION_VERSION
} action;

typedef struct options {
    action action;
    const char *spec;
    const char *output;     /* never null */
    const char *stubs;      /* null unless given */
    const char *class_name; /* in place of the spec's, or null */
    const char *expect;     /* the stem that a build rule counts on, or null */
    const char *depfile;    /* or null */
    bool no_stubs, quiet, main, regenerate, python;
    explain_request explain;
} options;

/* Prints what is wrong, and returns false, on bad usage. */
bool parse_options(options *self, int argc, char **argv);

void print_help();

#endif
