/* C++'s names for things that C has too, such as `std::size_t` and <cstddef>. */
#ifndef PARSER_CPP_SPELLINGS_H
#define PARSER_CPP_SPELLINGS_H

#include "parser/syntax.h"

/* Parses the source as parse_spec does, once it has overwritten each `std::` before such a name
 * with spaces, so that every place in it stays where it was. */
const spec_syntax *parse_with_cpp_spellings(diagnostics *sink, source *source);

/* "stddef.h" for "cstddef", and so on; any other name as it is. */
const char *c_header_for(arena *arena, const char *name);

#endif
