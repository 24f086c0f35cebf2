#include "parser/cpp_spellings.h"

#include "parser/complex_spellings.h"

#include <string.h>

static const char types[] =
    "size_t ptrdiff_t intptr_t uintptr_t intmax_t uintmax_t int8_t int16_t int32_t int64_t uint8_t "
    "uint16_t uint32_t uint64_t int_least8_t int_least16_t int_least32_t int_least64_t "
    "uint_least8_t uint_least16_t uint_least32_t uint_least64_t int_fast8_t int_fast16_t "
    "int_fast32_t int_fast64_t uint_fast8_t uint_fast16_t uint_fast32_t uint_fast64_t float_t "
    "double_t time_t clock_t FILE";

/* Bodies have these for every real type, as C++ does. */
static const char functions[] =
    "min max abs fabs fmin fmax fma fmod floor ceil round trunc copysign sqrt cbrt hypot pow exp "
    "exp2 expm1 log log2 log10 log1p sin cos tan asin acos atan atan2 sinh cosh tanh erf erfc "
    "isnan isinf isfinite conj";

static void report_cpp(diagnostics *sink, span at, c_token name) {
    report_error(sink, at, "'std::%.*s' is C++, and the types of a spec are C's", (int)name.length,
                 name.text);
    report_advice(sink, "%s",
                  c_token_is(name, "complex")
                      ? "use std::complex<float> or std::complex<double>, all on one line"
                      : "use a plain type, or a structure from a header that is valid C");
}

/* Lines keep their places, so a spelling over several stays as it is. */
static void respell(char *text, complex_spelling found) {
    const size_t length = found.end - found.start;
    if (memchr(found.start, '\n', length))
        return;
    char *const start = memset(text + (found.start - text), ' ', length);
    memcpy(start, found.type, strlen(found.type)); // NOLINT(bugprone-not-null-terminated-result)
}

/* Bodies keep C's spellings until their code is written, and so keep their fingerprints. */
static void respell_c_complex(const source *source, char *text, span range, bool declared) {
    c_lexer lexer = source_lexer(source, range);
    for (complex_spelling found; (found = next_c_complex(&lexer, declared)).type;)
        respell(text, found);
}

static void respell_cpp_complex(const source *source, char *text, span range) {
    c_lexer lexer = source_lexer(source, range);
    for (complex_spelling found; (found = next_cpp_complex(&lexer)).type;)
        respell(text, found);
}

/* In a body other names are left to the compiler, since a condition may keep them from C's. */
static void drop_qualifiers(diagnostics *sink, char *text, span range, bool in_body) {
    respell_cpp_complex(sink->source, text, range);
    c_lexer lexer = source_lexer(sink->source, range);
    for (c_token first = {}, second = {}, name; (name = c_next_token(&lexer)).kind != C_END;
         first = second, second = name) {
        if (!first.text || !c_token_is(first, "std") || !c_token_is(second, "::"))
            continue;
        const span std = source_token_span(sink->source, first);
        const bool gains_c = in_body && c_token_in(name, "real imag arg") &&
                             second.text + second.length == name.text;
        if (c_token_in(name, types) || (in_body && c_token_in(name, functions)) || gains_c) {
            memset(text + std.start, ' ', first.length);
            memset(text + source_token_span(sink->source, second).start, ' ', second.length);
            if (gains_c)
                text[source_token_span(sink->source, name).start - 1] = 'c';
        } else if (!in_body) {
            report_cpp(sink, (span){std.start, source_token_span(sink->source, name).end}, name);
        }
    }
}

/* The first so many sections. No C has `%%` in it. */
static span find_sections(const source *source, int count) {
    const span part = {source->parts[source->part_count - 1].start, source->length};
    c_lexer lexer = source_lexer(source, part);
    int separators = 0;
    for (c_token token; (token = c_next_token(&lexer)).kind != C_END;)
        if (strncmp(token.text, "%%", 2) == 0 && ++separators == count)
            return (span){part.start, source_token_span(source, token).start};
    return part;
}

const spec_syntax *parse_with_cpp_spellings(diagnostics *sink, source *source) {
    char *text = source->text;
    const span directives = find_sections(source, 1), declarations = find_sections(source, 2);
    respell_c_complex(source, text, directives, true);
    respell_c_complex(source, text, (span){directives.end, declarations.end}, false);
    drop_qualifiers(sink, text, declarations, false);
    const spec_syntax *spec = sink->errors ? nullptr : parse_spec(sink);
    /* A body for the GPU alone is C++ already. */
    for (int k = 0; spec && k < spec->routine_count; k++)
        if (!spec->routines[k].gpu.text)
            drop_qualifiers(sink, text, spec->routines[k].body, true);
    return spec;
}

const char *c_header_for(arena *arena, const char *name) {
    static const char headers[] =
        "cassert cctype cerrno cfenv cfloat cinttypes climits clocale cmath csetjmp csignal "
        "cstdarg cstdbool cstddef cstdint cstdio cstdlib cstring ctime cuchar cwchar cwctype";
    if (strcmp(name, "complex") == 0 || strcmp(name, "ccomplex") == 0)
        return "hycuda/complex.h";
    return c_token_in((c_token){C_IDENTIFIER, name, strlen(name)}, headers)
               ? arena_printf(arena, "%s.h", name + 1)
               : name;
}
