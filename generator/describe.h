/* Turns a model into the names that the skeletons use. */
#ifndef GENERATOR_DESCRIBE_H
#define GENERATOR_DESCRIBE_H

#include "generator/model.h"
#include "generator/template.h"

typedef struct description {
    const model *spec;
    scope *names;                /* the outermost scope */
    scope **buffers, **routines; /* the items of those two lists */
} description;

/* What callers and authors of routines see: parameters, buffers and routines. */
description describe_interface(arena *memory, const model *spec);

/* Adds the rest of X.c. */
void describe_tables(const description *self);

/* Adds the functions of each %sort, for X.c and X_kernels.cu. */
void describe_sorts(const description *self);

/* A scope for X_main.c. */
scope *describe_sample(const description *self);

/* The number of a buffer's elements as a C expression, where a size is reached through `sizes`
 * ("a->") and a parameter through `params` ("a->params."). */
const char *length_in_c(const description *self, int buffer, const char *sizes, const char *params);

/* Sets "line" and "spec", for a #line that points at this line of the model's source. */
void set_place(scope *item, const model *spec, int line);

/* A copy in which each routine's name is an identifier. Its variants keep their labels. */
const model *with_identifiers(arena *memory, const model *spec);

/* A name in its own spec: "across" for "blur.across". */
const char *member_name(const model_parameter *parameter);
const char *own_name(const model *spec, int routine);

/* For the lines of a structure with a nested one for each import: adds those to `list` that close
 * and open structures between a member of one import and the next member. Null is the spec itself.
 */
void cross_imports(scope *owner, const char *list, const model_import *from,
                   const model_import *to);
scope *add_nested_member(scope *owner, const char *list, const model_import *import);

/* The end of an hyc_access's initialiser: "", or such as ", .keep = true". */
const char *spell_access_flags(scope *names, const hyc_access *access);

#endif
