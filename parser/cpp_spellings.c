#include "parser/cpp_spellings.h"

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
    "isnan isinf isfinite";

static void report_cpp(diagnostics *sink, span at, c_token name) {
    report_error(sink, at, "'std::%.*s' is C++, and the types of a spec are C's", (int)name.length,
                 name.text);
    report_advice(sink, "%s",
                  c_token_is(name, "complex")
                      ? "use a structure of two numbers from a header, or a last extent of 2"
                      : "use a plain type, or a structure from a header that is valid C");
}

/* In a body other names are left to the compiler, since a condition may keep them from C's. */
static void drop_qualifiers(diagnostics *sink, char *text, span range, bool in_body) {
    c_lexer lexer = source_lexer(sink->source, range);
    for (c_token first = {}, second = {}, name; (name = c_next_token(&lexer)).kind != C_END;
         first = second, second = name) {
        if (!first.text || !c_token_is(first, "std") || !c_token_is(second, "::"))
            continue;
        const span std = source_token_span(sink->source, first);
        if (c_token_in(name, types) || (in_body && c_token_in(name, functions))) {
            memset(text + std.start, ' ', first.length);
            memset(text + source_token_span(sink->source, second).start, ' ', second.length);
        } else if (!in_body) {
            report_cpp(sink, (span){std.start, source_token_span(sink->source, name).end}, name);
        }
    }
}

/* The directives and the memory section. No C has `%%` in it. */
static span find_declarations(const source *source) {
    const span part = {source->parts[source->part_count - 1].start, source->length};
    c_lexer lexer = source_lexer(source, part);
    int separators = 0;
    for (c_token token; (token = c_next_token(&lexer)).kind != C_END;)
        if (strncmp(token.text, "%%", 2) == 0 && ++separators == 2)
            return (span){part.start, source_token_span(source, token).start};
    return part;
}

const spec_syntax *parse_with_cpp_spellings(diagnostics *sink, source *source) {
    char *text = source->text;
    drop_qualifiers(sink, text, find_declarations(source), false);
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
    return c_token_in((c_token){C_IDENTIFIER, name, strlen(name)}, headers)
               ? arena_printf(arena, "%s.h", name + 1)
               : name;
}
