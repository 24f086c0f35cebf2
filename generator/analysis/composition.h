/* Joins a spec and those that it imports into one syntax tree, with one order.
 *
 * Each part of the source is a name space. An import has a part that is its *pattern*, which gives
 * the routines and the parameters, and buffers that are never used. Each step that runs it has a
 * part that gives that step's own buffers and order. So its routines are compiled once, and every
 * step runs them as variants. */
#ifndef GENERATOR_ANALYSIS_COMPOSITION_H
#define GENERATOR_ANALYSIS_COMPOSITION_H

#include "generator/analysis/table.h"
#include "generator/model.h"
#include "parser/syntax.h"

/* A file that has been read. Those that it imports have been checked by themselves. */
typedef struct spec_file {
    const char *path, *bytes;
    size_t length;
    const struct spec_file **imports; /* as its syntax lists them */
    const model *model;
} spec_file;

/* One of an imported spec's buffers that a step binds. */
typedef struct argument {
    int buffer; /* NOT_FOUND for scratch and state */
    word value;
} argument;

/* Indexed like the source's parts. The first is the spec itself, and is its own pattern. */
typedef struct part {
    const spec_syntax *spec;
    const spec_file *file;
    model_import *import; /* null for the first */
    const char *prefix; /* of its names in messages: "", "blur." or, in a second step, "blur.2." */
    int pattern;
    int next_step;       /* a list that starts at the pattern, and ends with 0 */
    int step_number;     /* from 1; 0 for a pattern */
    int *buffers;        /* for each of its own, the number among all */
    argument *arguments; /* likewise, in a step */
    lookup_table buffer_names;
    lookup_table imports; /* of a pattern: from a class name to its pattern */
} part;

typedef struct composition {
    spec_syntax spec; /* the first part's, with the others' buffers, routines, steps and includes */
    part *parts;
    model_import **imports; /* each before those that it imports */
    int part_count, import_count;
} composition;

/* Adds parts to the source, which holds `spec`. After an error the result is null. */
const composition *compose(diagnostics *sink, source *source, const spec_syntax *spec,
                           const spec_file *file);

/* Checks and lowers a composition; null after an error. */
const model *analyse(diagnostics *sink, const composition *whole, bool stays_after_edits);

#endif
