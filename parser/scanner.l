/* Cuts a spec into tokens. C code is one token; parser/tokens.c decides the harder cases. */

%option reentrant bison-bridge bison-locations prefix="spec_" extra-type="parser *"
%option 8bit nodefault noyywrap nounput never-interactive warn

%top{
#include "parser/grammar.h"
#include "parser/spec_limits.h"

#define YYSTYPE SPEC_STYPE
#define YYLTYPE SPEC_LTYPE
}

%{
#define YY_DECL static int scan(YYSTYPE *yylval_param, YYLTYPE *yylloc_param, yyscan_t yyscanner)
#define YY_USER_ACTION                                                                             \
    yyextra->latest = (span){yyextra->offset, yyextra->offset + yyleng};                           \
    yyextra->offset += yyleng;
%}

/* In ARITHMETIC, % is modulo; elsewhere it begins a keyword. */
%s DIRECTIVES ARITHMETIC

/* Text that was copied from a web page has no-break spaces. */
SPACE [ \t\n\f\v]|\xC2\xA0
NAME [A-Za-z_][A-Za-z0-9_]*

%%

%{
    if (yyextra->section == IN_MEMORY || yyextra->brackets > 0)
        BEGIN(ARITHMETIC);
    else
        BEGIN(yyextra->section == IN_DIRECTIVES ? DIRECTIVES : INITIAL);
%}

{SPACE}+                            |
"//".*                              |
"/*"([^*]|"*"+[^*/])*"*"+"/"        ;

"%%"                                return scan_separator(yyextra);
<INITIAL,DIRECTIVES>"%"{SPACE}*[A-Za-z][A-Za-z0-9_-]* return scan_keyword(yyextra);
<DIRECTIVES>"<"[^<>\n]*">"          |
<DIRECTIVES>\"[^"\n]*\"             return TOKEN_FILE;

{NAME}                              return scan_name(yyextra);
{NAME}("."{NAME})+                  return TOKEN_PATH;
[0-9][A-Za-z0-9_.]*                 return scan_number(yyextra, &yylval->number);
"$"[0-9]+                           return TOKEN_POSITION;

"{"                                 {
                                        if (yyextra->section == IN_ORDER)
                                            return scan_punctuation(yyextra, '{');
                                        int kind = scan_code(yyextra);
                                        for (; yyextra->offset < yyextra->latest.end; yyextra->offset++)
                                            input(yyscanner);
                                        return kind;
                                    }
"<="                                return TOKEN_AT_MOST;
">="                                return TOKEN_AT_LEAST;
"=="                                return TOKEN_EQUAL;
"!="                                return TOKEN_UNEQUAL;
"<<"                                return TOKEN_SHIFT_LEFT;
">>"                                return TOKEN_SHIFT_RIGHT;
<ARITHMETIC>">"                     |
[-+*/%(),:;=<!}]                    return scan_punctuation(yyextra, *yytext);
[\[\]]                              return scan_square_bracket(yyextra, *yytext);

"/*"                                |
[\x80-\xff][\x80-\xbf]*             |
.                                   return scan_stray(yyextra);

<<EOF>>                             {
                                        yyextra->latest = (span){yyextra->offset, yyextra->offset};
                                        return TOKEN_END;
                                    }

%%

int spec_lex(SPEC_STYPE *value, span *at, void *scanner) {
    parser *parser = spec_get_extra(scanner);
    parser->previous_end = parser->latest.end;
    parser->stopped |= diagnostics_full(parser->sink);
    int kind = parser->stopped ? TOKEN_END : scan(value, at, scanner);
    within_limit(parser, parser->latest, ++parser->token_count, MAX_TOKENS, "tokens");
    *at = parser->latest;
    /* Keywords, names and files carry their text. */
    if (kind >= TOKEN_NAME)
        value->word = latest_word(parser);
    return kind;
}

const spec_syntax *parse_spec(diagnostics *sink) {
    parser parser = {.sink = sink, .arena = sink->arena, .source = sink->source};
    parser.offset = sink->source->parts[sink->source->part_count - 1].start;
    parser.latest = (span){parser.offset, parser.offset};
    parser.spec = ARENA_NEW(sink->arena, spec_syntax, 1);
    yyscan_t scanner;
    if (spec_lex_init_extra(&parser, &scanner) != 0) {
        report_error(sink, (span){0, 0}, "out of memory");
        return NULL;
    }
    spec__scan_bytes(sink->source->text + parser.offset, sink->source->length - parser.offset, scanner);
    spec_parse(scanner, &parser);
    spec_lex_destroy(scanner);
    return sink->errors ? NULL : parser.spec;
}
