/* What complex numbers, 16-bit floats and random numbers mean for generated code. */
#ifndef GENERATOR_NUMBERS_H
#define GENERATOR_NUMBERS_H

#include "generator/model.h"
#include "generator/template.h"

/* Lists as `number_headers` those that the spec needs. Others would cost it names and time. */
void describe_number_headers(scope *names, const model *spec);

/* The type of a buffer's elements in a body's variables: float for one of 16 bits. */
const char *seen_type(const model *spec, int buffer);

/* The type of an access's elements in memory. A body reduces into floats, never into 16 bits, and
 * the runtime rounds the result. */
const char *operand_type(const model *spec, const hyc_access *access);

/* Whether the two differ. */
bool is_converted(const model *spec, const hyc_access *access);

/* A copy of an element in memory, in the form that vectorises best. */
const char *loaded(scope *names, const model *spec, const hyc_access *access, const char *element);

/* An element in memory as a body sees it, and a body's value as it is stored. */
const char *widened(scope *names, const model *spec, const hyc_access *access, const char *element);
const char *narrowed(scope *names, const model *spec, const hyc_access *access, const char *value);

#endif
