/* Recognises C's arithmetic types and hycuda's own. Any other is left to the C compiler. */
#include "generator/analysis/analysis.h"
#include "generator/analysis/reserved.h"

#include <hycuda/random.h>
#include <string.h>

#define KNOWN(T) {#T, HYC_TYPE(T)}

/* The words of each name are in the order of SPECIFIERS. */
static const struct known_type {
    const char *name;
    hyc_type type;
} known_types[] = {KNOWN(float),
                   KNOWN(double),
                   KNOWN(long double),
                   {"hyc_cfloat", HYC_TYPE(float _Complex)},
                   {"hyc_cdouble", HYC_TYPE(double _Complex)},
                   {"hyc_half", {2, HYC_HALF}},
                   {"hyc_bfloat16", {2, HYC_BFLOAT16}},
                   KNOWN(hyc_rng),
                   KNOWN(bool),
                   KNOWN(char),
                   KNOWN(signed char),
                   KNOWN(unsigned char),
                   KNOWN(short),
                   KNOWN(short int),
                   KNOWN(signed short),
                   KNOWN(signed short int),
                   KNOWN(unsigned short),
                   KNOWN(unsigned short int),
                   KNOWN(int),
                   KNOWN(signed),
                   KNOWN(signed int),
                   KNOWN(unsigned),
                   KNOWN(unsigned int),
                   KNOWN(long),
                   KNOWN(long int),
                   KNOWN(signed long),
                   KNOWN(signed long int),
                   KNOWN(unsigned long),
                   KNOWN(unsigned long int),
                   KNOWN(long long),
                   KNOWN(long long int),
                   KNOWN(signed long long),
                   KNOWN(signed long long int),
                   KNOWN(unsigned long long),
                   KNOWN(unsigned long long int),
                   KNOWN(int8_t),
                   KNOWN(int16_t),
                   KNOWN(int32_t),
                   KNOWN(int64_t),
                   KNOWN(uint8_t),
                   KNOWN(uint16_t),
                   KNOWN(uint32_t),
                   KNOWN(uint64_t),
                   KNOWN(size_t),
                   KNOWN(ptrdiff_t),
                   KNOWN(intptr_t),
                   KNOWN(uintptr_t),
                   KNOWN(intmax_t),
                   KNOWN(uintmax_t)};

static const char *const SPECIFIERS[] = {"signed", "unsigned", "short", "long",
                                         "char",   "int",      "double"};

enum { MAX_TYPE_WORDS = 4 };

/* C lets the words of `long unsigned int` come in any order. */
static const char *in_usual_order(arena *arena, const c_token *words, int count) {
    const char *name = "";
    int placed = 0;
    for (size_t i = 0; i < COUNT_OF(SPECIFIERS); i++)
        for (int k = 0; k < count; k++)
            if (c_token_is(words[k], SPECIFIERS[i]))
                name = arena_printf(arena, "%s%s%s", name, placed++ ? " " : "", SPECIFIERS[i]);
    return placed == count ? name : "";
}

static const struct known_type *find_known_type(const char *name) {
    for (size_t i = 0; i < COUNT_OF(known_types); i++)
        if (strcmp(name, known_types[i].name) == 0)
            return &known_types[i];
    return nullptr;
}

static void report_undefined_type(analysis *a, span at, const char *name) {
    spelling guess = {.typed = name};
    for (size_t i = 0; i < COUNT_OF(known_types); i++)
        spelling_consider(&guess, known_types[i].name);
    report_error(a->sink, at, "unknown type '%s'%s", name, did_you_mean(a->arena, &guess));
    report_advice(a->sink, "a type of your own needs its header, as in '%%include: \"types.h\"'");
}

hyc_type lower_type(analysis *a, span at, bool pointed_to) {
    c_token words[MAX_TYPE_WORDS + 1];
    int count = 0;
    c_lexer lexer = source_lexer(a->source, at);
    while (count <= MAX_TYPE_WORDS && (words[count] = c_next_token(&lexer)).kind != C_END)
        count++;
    const char *name = source_one_line(a->source, a->arena, at);
    const struct known_type *known =
        find_known_type(count == 1 ? name : in_usual_order(a->arena, words, count));
    if (count == 1)
        table_intern(a->arena, &a->type_names, name, strlen(name), 0);
    if (strcmp(name, "_Bool") == 0) {
        report_error(a->sink, at, "C++ has no '_Bool'; write 'bool'");
        return (hyc_type){};
    }
    if (known)
        return known->type;

    bool tagged = count == 2 && c_token_in(words[0], "struct union enum");
    bool own_name = (count == 1 || tagged) && !c_token_in(words[count - 1], c_keywords);
    if (strchr(name, '*'))
        report_error(a->sink, at,
                     "a buffer cannot hold pointers, which mean nothing on the other device");
    else if (count > 0 && c_token_in(words[0], "const volatile"))
        report_error(a->sink, at,
                     "a buffer's type takes no qualifier; its role and modes say "
                     "who may write it");
    else if (!own_name && !(pointed_to && strcmp(name, "void") == 0))
        report_error(a->sink, at, "'%s' is not a type that hycuda can store", name);
    else if (!pointed_to && !a->spec->includes.count)
        report_undefined_type(a, at, name);
    return (hyc_type){};
}

bool may_be_arithmetic(hyc_type type, const char *name) {
    if (type.bytes)
        return type.kind != HYC_OPAQUE;
    return strncmp(name, "struct ", strlen("struct ")) != 0 &&
           strncmp(name, "union ", strlen("union ")) != 0;
}

bool may_be_integer(hyc_type type, const char *name) {
    return type.bytes ? HYC_IS_INTEGER(type.kind) : may_be_arithmetic(type, name);
}
