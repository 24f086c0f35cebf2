/* The grammar of a spec. It only builds the syntax tree; what the words mean is checked later. */

%require "3.6"
%expect 0
%define api.pure full
%define api.prefix {spec_}
%define api.token.prefix {TOKEN_}
%define api.header.include {"parser/grammar.h"}
%define api.location.type {span}
%define parse.error custom
%define parse.lac full
%locations
%param {void *scanner}
%parse-param {parser *parser}

%code requires {
#include "parser/parser.h"
}

%code provides {
int spec_lex(SPEC_STYPE *value, span *at, void *scanner);
}

%code {
#include "parser/spec_limits.h"

#include <strings.h>

#define YYLLOC_DEFAULT(whole, parts, count)                                                        \
    ((whole) = (span){(count) ? YYRHSLOC(parts, 1).start : YYRHSLOC(parts, 0).end,                 \
                      YYRHSLOC(parts, count).end})

#define SPEC (parser->spec)
#define ROUTINE (&parser->routine)
#define APPEND(array, count) *ARENA_APPEND(parser->arena, array, count)
#define OPERATE(name, left, right, at) new_operation(parser, OPERATION_##name, left, right, at)

static void spec_error(const span *at, void *scanner, parser *parser, const char *message);
}

%union {
    word word;
    int64_t number;
    const expression *expression;
    expression_list expressions;
    step_syntax step;
    argument_list arguments;
    argument_syntax argument;
    index_syntax range;
    access_syntax access;
    bool yes;
}

%token END 0 "the end of the spec"
%token SEPARATOR "'%%'" CODE "C code in braces"
%token AT_MOST "'<='" AT_LEAST "'>='" EQUAL "'=='" UNEQUAL "'!='" SHIFT_LEFT "'<<'" SHIFT_RIGHT "'>>'"
%token <number> NUMBER "a number"

/* NAME is the first of the tokens that carry their text. */
%token <word>
    NAME "a name"
    LABEL "an entry"     /* a name before an optional (role) and a colon */
    DEFINED "a new size" /* a name before `=`, in the memory section */
    PATH "a name in an import" /* blur.radius */
    POSITION "a $number" FILE "a <file> or a quoted file"
    NAMESPACE "'%namespace'" CLASS_NAME "'%class-name'" PARAMETERS "'%parameters'"
    INCLUDE "'%include'" IMPORT "'%import'" MEMORY "'%memory'" DYNAMIC "'%dynamic'" STATIC "'%static'"
    CONSTANTS "'%constants'" POLICY "'%policy'"
    CPU "'%cpu'" GPU "'%gpu'" REPLAY "'%replay'" OVER "'%over'" FOR "'%for'" STUB "'%stub'"
    SORT "'%sort'" UNORDERED "'%unordered'"
    ORDER "'%order'" DEFAULT "'%default'" REPEAT "'%repeat'" BREAK "'%break'"
    IF "'%if'" ELSE "'%else'" SWAP "'%swap'"

%type <word> optional_name role mode routine_reference
%type <access> modes
%type <expression> expression element comparison negated_comparison
%type <range> range
%type <yes> less
%type <expressions> extents
%type <step> condition
%type <arguments> arguments argument_list
%type <argument> argument

%left SHIFT_LEFT SHIFT_RIGHT
%left '+' '-'
%left '*' '/' '%'
%precedence NEGATION

%%

spec: directives SEPARATOR memory SEPARATOR routines SEPARATOR order ;

comma: %empty | ',' ;

/* Directives */

/* A list owns its trailing comma, so that one token shows whether the list goes on. */
directives:
    %empty
  | directives directive comma
  | directives CONSTANTS ':' constants comma
  | directives POLICY ':' policy comma { set_once(parser, &parser->seen.policy, $2); }
  | directives ';'
  | directives error
  ;

directive:
    NAMESPACE ':' NAME {
        set_once(parser, &parser->seen.namespace_name, $1);
        SPEC->namespace_name = $3;
    }
  | CLASS_NAME ':' NAME {
        set_once(parser, &parser->seen.class_name, $1);
        SPEC->class_name = $3;
    }
  | PARAMETERS ':' optional_name CODE {
        set_once(parser, &parser->seen.parameters, $1);
        SPEC->params_name = $3;
        SPEC->members = inside_braces(@4);
    }
  | INCLUDE ':' FILE {
        SPEC->includes = with_word(parser, SPEC->includes, $3);
        within_limit(parser, @3, SPEC->includes.count, MAX_INCLUDES, "includes");
    }
  | IMPORT ':' FILE {
        SPEC->imports = with_word(parser, SPEC->imports, $3);
        within_limit(parser, @3, SPEC->imports.count, MAX_IMPORTS, "imports");
    }
  | MEMORY ':' memory_kind { set_once(parser, &parser->seen.memory, $1); }
  ;

optional_name: %empty { $$ = (word){0}; } | NAME ;

memory_kind: DYNAMIC | STATIC { SPEC->is_static = true; } ;

constants: constant | constants ',' constant ;

constant:
    NAME {
        SPEC->constants = with_word(parser, SPEC->constants, $1);
        within_limit(parser, @1, SPEC->constants.count, MAX_SCALARS, "constants");
    }
  ;

policy: placement | policy ',' placement ;

placement:
    NAME          { APPEND(SPEC->policy, SPEC->policy_count) = (policy_syntax){.device = $1}; }
  | NAME '=' NAME { APPEND(SPEC->policy, SPEC->policy_count) = (policy_syntax){$1, $3}; }
  | PATH '=' NAME { APPEND(SPEC->policy, SPEC->policy_count) = (policy_syntax){$1, $3}; }
  ;

/* Memory */

memory: %empty | memory buffer | memory size | memory ';' | memory error ;

buffer:
    LABEL role ':' type extents comma { add_buffer(parser, (buffer_syntax){$1, $2, @4, $5, {}}); }
  | LABEL '(' NAME ',' NAME ')' ':' type extents comma {
        add_buffer(parser, (buffer_syntax){$1, $3, @8, $9, $5});
    }
  ;

role: %empty { $$ = (word){0}; } | '(' NAME ')' { $$ = $2; } ;

type: NAME | type NAME | type '*' ;

extents:
    %empty                 { $$ = (expression_list){0}; }
  | extents ',' expression { APPEND($1.items, $1.count) = $3; $$ = $1; }
  | extents ',' expression less expression { $$ = with_capacity(parser, $1, $3, $4, $5); }
  ;

size:
    DEFINED '=' expression comma {
        APPEND(SPEC->sizes, SPEC->size_count) = (size_syntax){$1, $3};
        within_limit(parser, @1, SPEC->size_count, MAX_SCALARS, "sizes");
    }
  ;

expression:
    NUMBER                    { $$ = new_expression(parser, (expression){.value = $1, .at = @1}); }
  | PATH                      { $$ = new_expression(parser, (expression){.name = $1.text, .at = @1}); }
  | element
  | '(' expression ')'        { $$ = $2; }
  | expression '+' expression { $$ = OPERATE(ADD, $1, $3, @$); }
  | expression '-' expression { $$ = OPERATE(SUBTRACT, $1, $3, @$); }
  | expression '*' expression { $$ = OPERATE(MULTIPLY, $1, $3, @$); }
  | expression '/' expression { $$ = OPERATE(DIVIDE, $1, $3, @$); }
  | expression '%' expression { $$ = OPERATE(MODULO, $1, $3, @$); }
  | expression SHIFT_LEFT expression       { $$ = OPERATE(SHIFT_LEFT, $1, $3, @$); }
  | expression SHIFT_RIGHT expression      { $$ = OPERATE(SHIFT_RIGHT, $1, $3, @$); }
  | NAME '(' expression ',' expression ')' { $$ = new_call(parser, $1, $3, $5, @$); }
  | '-' expression %prec NEGATION {
        $$ = OPERATE(SUBTRACT, new_expression(parser, (expression){.at = @1}), $2, @$);
    }
  ;

element:
    NAME                       { $$ = new_expression(parser, (expression){.name = $1.text, .at = @1}); }
  | element '[' expression ']' { $$ = OPERATE(SUBSCRIPT, $1, $3, @$); }
  ;

/* Which of the expressions is the name is checked afterwards, or the two forms would conflict. */
range:
    expression less expression                 { $$ = new_range(parser, NULL, false, $1, $2, $3, @$); }
  | expression less expression less expression { $$ = new_range(parser, $1, !$2, $3, $4, $5, @$); }
  ;

greater: '>' | AT_LEAST ;

/* Whether the two may be equal. */
less: '<' { $$ = false; } | AT_MOST { $$ = true; } ;

/* Routines */

routines: %empty | routines routine { add_routine(parser); } | routines ';' | routines error ;

routine: routine_name accesses attributes ;

routine_name: LABEL ':' { *ROUTINE = (routine_syntax){.name = $1}; } ;

accesses: %empty | access_list comma ;

access_list: access | access_list ',' access ;

access:
    NAME               { APPEND(ROUTINE->accesses, ROUTINE->access_count) = (access_syntax){.buffer = $1}; }
  | NAME '(' modes ')' { $3.buffer = $1; APPEND(ROUTINE->accesses, ROUTINE->access_count) = $3; }
  ;

modes:
    mode                      { $$ = (access_syntax){.modes = with_word(parser, (word_list){0}, $1)}; }
  | NAME NAME {
        if (strcasecmp($1.text, "arg") != 0) {
            report_error(parser->sink, @2, "expected ',' or ')' before '%s'", $2.text);
            YYERROR;
        }
        $$ = (access_syntax){.arg_of = $2};
    }
  | modes ',' mode            { $$ = $1; $$.modes = with_word(parser, $1.modes, $3); }
  | modes ',' NAME expression { $$ = with_measure($1, $3, $4); }
  ;

mode: NAME | '+' { $$ = (word){"+", @1}; } ;

attributes: %empty | attributes attribute comma ;

attribute:
    CPU                 { set_once(parser, &ROUTINE->cpu, $1); }
  | GPU                 { set_once(parser, &ROUTINE->gpu, $1); }
  | REPLAY              { set_once(parser, &ROUTINE->replay, $1); }
  | SORT                { set_once(parser, &ROUTINE->sort, $1); }
  | UNORDERED           { set_once(parser, &ROUTINE->unordered, $1); }
  | OVER NAME           { set_once(parser, &ROUTINE->over, $1); ROUTINE->over_size = $2; }
  | FOR '(' indices ')' { set_once(parser, &ROUTINE->loop, $1); }
  | STUB NAME           { ROUTINE->stubs = with_word(parser, ROUTINE->stubs, $2); }
  | CODE                { set_body(parser, @1); }
  ;

indices: %empty | index_list comma ;

index_list: index | index_list ',' index ;

index:
    range { APPEND(ROUTINE->indices, ROUTINE->index_count) = $1; }
  | NAME '=' {
        report_error(parser->sink, @2, "expected '<' before '='; a range is 'i < hi' or 'lo <= i < hi'");
        YYERROR;
    }
  | expression greater {
        report_error(parser->sink, @2, "indices run in no order; a range is 'i < hi' or 'lo <= i < hi'");
        YYERROR;
    }
  ;

/* Order */

order:
    ORDER ':' steps                 { SPEC->order = @1; }
  | ORDER ':' DEFAULT optional_mark { SPEC->order = @1; SPEC->default_order = true; }
  ;

mark: ',' | ';' ;

optional_mark: %empty | mark ;

steps: marked_steps | marked_steps simple_step ;

/* A comma or semicolon ends a step, and may be left out after a closing brace. */
marked_steps:
    %empty
  | marked_steps simple_step mark
  | marked_steps block_step optional_mark
  | marked_steps error block optional_mark
  | marked_steps error optional_mark
  ;

simple_step:
    routine_reference arguments { add_step(parser, (step_syntax){STEP_RUN, @1, .target = $1, .arguments = $2}); }
  | swaps ')'
  | BREAK condition            { $2.keyword = STEP_BREAK; $2.at = @1; add_step(parser, $2); }
  ;

swaps:
    SWAP '(' NAME ',' NAME  { add_step(parser, (step_syntax){STEP_SWAP, @1, .target = $3, .other = $5}); }
  | swaps ',' NAME ',' NAME { add_step(parser, (step_syntax){STEP_SWAP, @3, .target = $3, .other = $5, .joined = true}); }
  ;

routine_reference: NAME | POSITION ;

arguments: %empty { $$ = (argument_list){}; } | '(' argument_list comma ')' { $$ = $2; } ;

argument_list:
    argument                   { $$ = (argument_list){}; APPEND($$.items, $$.count) = $1; }
  | argument_list ',' argument { APPEND($1.items, $1.count) = $3; $$ = $1; }
  ;

argument: NAME '=' NAME { $$ = (argument_syntax){$1, $3}; } ;

condition:
    '(' expression ')'         { $$ = new_condition($2, false, @$); }
  | '(' '!' element ')'        { $$ = new_condition($3, true, @$); }
  | '(' comparison ')'         { $$ = new_condition($2, false, @$); }
  | '(' negated_comparison ')' { $$ = new_condition($2, true, @$); }
  ;

comparison:
    expression '<' expression   { $$ = OPERATE(LESS, $1, $3, @$); }
  | expression '>' expression   { $$ = OPERATE(LESS, $3, $1, @$); }
  | expression EQUAL expression { $$ = OPERATE(EQUAL, $1, $3, @$); }
  ;

negated_comparison:
    expression AT_LEAST expression { $$ = OPERATE(LESS, $1, $3, @$); }
  | expression AT_MOST expression  { $$ = OPERATE(LESS, $3, $1, @$); }
  | expression UNEQUAL expression  { $$ = OPERATE(EQUAL, $1, $3, @$); }
  ;

block_step: blocks { add_step(parser, (step_syntax){.keyword = STEP_END, .at = @1}); } ;

blocks: repeat block | if block | if block else block ;

repeat:
    REPEAT '(' expression ')' { add_step(parser, (step_syntax){STEP_REPEAT, @1, .count = $3}); }
  | REPEAT '(' range ')' {
        add_step(parser, (step_syntax){STEP_REPEAT, @1, .round = $3, .heading = {@2.start, @4.end}});
    }
  ;

if: IF condition { $2.keyword = STEP_IF; $2.at = @1; add_step(parser, $2); } ;

else: ELSE { add_step(parser, (step_syntax){.keyword = STEP_ELSE, .at = @1}); } ;

block: '{' steps '}' ;

%%

/* Bison calls this only when its stack is full. */
static void spec_error(const span *at, void *scanner, parser *parser, const char *message) {
    (void)scanner, (void)message;
    report_error(parser->sink, *at, "this is nested too deeply");
}

static int yyreport_syntax_error(const yypcontext_t *context, void *scanner, parser *parser) {
    (void)scanner;
    yysymbol_kind_t kinds[YYNTOKENS];
    const char *names[YYNTOKENS];
    int count = yypcontext_expected_tokens(context, kinds, YYNTOKENS);
    bool misplaced = yypcontext_token(context) == YYSYMBOL_LABEL;
    int listed = 0;
    for (int i = 0; i < count; i++) {
        if (kinds[i] != YYSYMBOL_PATH) /* "a name" says enough */
            names[listed++] = yysymbol_name(kinds[i]);
        misplaced |= kinds[i] == YYSYMBOL_LABEL;
    }
    report_unexpected(parser, names, listed, misplaced);
    return 0;
}
