/* C's and C++'s names for hyc_cfloat and hyc_cdouble. */
#ifndef PARSER_COMPLEX_SPELLINGS_H
#define PARSER_COMPLEX_SPELLINGS_H

#include "parser/c_tokens.h"

typedef struct complex_spelling {
    const char *type; /* null if there is none */
    const char *start, *end;
} complex_spelling;

/* The next `float complex`, `_Complex double` or the like, which the lexer passes over. Where
 * things are `declared`, `float complex = 1` names a float instead. */
complex_spelling next_c_complex(c_lexer *lexer, bool declared);

/* Likewise the next `std::complex<float>` or `std::complex<double>`. */
complex_spelling next_cpp_complex(c_lexer *lexer);

#endif
