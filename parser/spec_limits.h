/* How large a spec may be. docs/language.md lists these, and those of <hycuda/algorithm.h>. */
#ifndef PARSER_SPEC_LIMITS_H
#define PARSER_SPEC_LIMITS_H

enum {
    MAX_SPEC_BYTES = 16 << 20,
    MAX_TOKENS = 2000000, /* outside C code */
    MAX_NAME_LENGTH = 63,
    MAX_NESTING = 64,   /* of brackets and blocks, and of sizes used before their definitions */
    MAX_OPERATORS = 64, /* of one expression */
    MAX_ROUTINES = 50000,
    MAX_BUFFERS = 50000,
    MAX_STEPS = 200000,
    MAX_EXPRESSIONS = 50000, /* different ones, their parts included */
    MAX_SCALARS = 1024,      /* sizes, constants and parameters */
    MAX_VARIANTS = 1024,     /* different steps with arguments */
    MAX_ROUNDS = 64,         /* different names of rounds */
    MAX_USES = 10000,        /* of buffers with subscripts, in one body */
    MAX_INCLUDES = 256,
    MAX_IMPORTS = 256, /* different files */
    MAX_PARTS = 1024,  /* imports and the steps that run them, those of imported specs included */
    MAX_CODE_BYTES = 1 << 20, /* of one body, or of the parameters */
    MAX_MESSAGES = 20         /* errors, and as many warnings */
};

#endif
