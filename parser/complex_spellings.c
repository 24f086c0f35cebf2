#include "parser/complex_spellings.h"

static complex_spelling spelling_of(c_token part, c_token first, c_token last) {
    return (complex_spelling){c_token_is(part, "float") ? "hyc_cfloat" : "hyc_cdouble", first.text,
                              last.text + last.length};
}

static bool comes_next(c_lexer lexer, const char *words) {
    return c_token_in(c_next_token(&lexer), words);
}

complex_spelling next_c_complex(c_lexer *lexer, bool declared) {
    const c_token none = {C_END, "", 0};
    for (c_token before = none, first = none, second; (second = c_next_token(lexer)).kind != C_END;
         before = first, first = second) {
        const bool part_first = c_token_in(first, "float double");
        const c_token part = part_first ? first : second, word = part_first ? second : first;
        const bool is_name =
            declared && c_token_is(second, "complex") && comes_next(*lexer, "= ; , [");
        if (c_token_in(part, "float double") && c_token_in(word, "complex _Complex") && !is_name &&
            !c_token_is(before, "long") && !comes_next(*lexer, "long"))
            return spelling_of(part, first, second);
    }
    return (complex_spelling){};
}

complex_spelling next_cpp_complex(c_lexer *lexer) {
    static const char *const pattern[] = {"std", "::", "complex", "<", "float double", ">"};
    enum { PART = 4, LENGTH = 6 };
    c_token tokens[LENGTH];
    for (int matched = 0; (tokens[matched] = c_next_token(lexer)).kind != C_END;) {
        matched = c_token_in(tokens[matched], pattern[matched]) ? matched + 1 : 0;
        if (matched == LENGTH)
            return spelling_of(tokens[PART], tokens[0], tokens[LENGTH - 1]);
    }
    return (complex_spelling){};
}
