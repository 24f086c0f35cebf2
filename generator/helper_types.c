#include "generator/helper_types.h"

#include "generator/analysis/helpers.h"
#include "generator/paths.h"
#include "parser/c_tokens.h"

#include <string.h>

enum { MOST_HEADERS = 256 };

typedef struct header {
    const char *path, *text;
    size_t length;
} header;

typedef struct survey {
    arena *memory;
    header *headers;
    int header_count;
    lookup_table typedefs, tags, listed; /* by name; a tag's number says whether it is a union's */
} survey;

static void add_header(survey *s, const char *path) {
    for (int k = 0; k < s->header_count; k++)
        if (same_file(s->headers[k].path, path))
            return;
    const char *text = s->header_count < MOST_HEADERS ? read_header(s->memory, path) : "";
    if (*text)
        *ARENA_APPEND(s->memory, s->headers, s->header_count) = (header){path, text, strlen(text)};
}

static void add_name(survey *s, lookup_table *table, c_token name, int number) {
    if (name.kind == C_IDENTIFIER)
        table_intern(s->memory, table, name.text, name.length, number);
}

/* Adds the types that a header declares outside its functions, and the headers that it includes. */
static void read_declarations(survey *s, header file) {
    c_lexer lexer = {file.text, file.text + file.length};
    c_token earlier = {}, last = {};
    bool in_typedef = false;
    int depth = 0;
    for (c_token token; (token = c_next_token(&lexer)).kind != C_END;
         earlier = last, last = token) {
        if (token.kind == C_LITERAL && token.length > 2 && c_token_is(last, "include"))
            add_header(s, path_join(s->memory, path_folder(s->memory, file.path),
                                    arena_copy(s->memory, token.text + 1, token.length - 2)));
        if (depth == 0 && c_token_is(token, "{") && c_token_in(earlier, "struct union"))
            add_name(s, &s->tags, last, c_token_is(earlier, "union"));
        if (depth == 0 && in_typedef && c_token_in(token, "; , ["))
            add_name(s, &s->typedefs, last, 0);
        if (depth == 0 &&
            c_token_in(token, "typedef ; <")) /* a template's arguments are no names */
            in_typedef = c_token_is(token, "typedef");
        /* The braces of `extern "C"` do not count. */
        depth += c_token_in(token, "{ ( [") && last.kind != C_LITERAL;
        depth -= c_token_in(token, "} ) ]") && depth > 0;
    }
}

/* Gives the text of the function that begins here. One that tells the devices apart may keep a type
 * to the host, so its text is empty. */
static c_lexer take_function(c_lexer *lexer) {
    const char *start = lexer->at;
    bool tells_apart = false;
    c_token token;
    int depth = 0;
    do {
        token = c_next_token(lexer);
        tells_apart |= c_token_in(token, "__CUDA_ARCH__ __CUDACC__");
        depth += c_token_is(token, "{") - c_token_is(token, "}");
    } while (token.kind != C_END && (depth > 0 || !c_token_in(token, "; }")));
    return (c_lexer){start, tells_apart ? start : lexer->at};
}

static int line_of(const header *file, c_token token) {
    int line = 1;
    for (const char *c = file->text; c < token.text; c++)
        line += *c == '\n';
    return line;
}

static void list_use(survey *s, scope *names, const header *file, c_token use) {
    const bool is_typedef = table_find(&s->typedefs, use.text, use.length) != NOT_FOUND;
    const int tag = is_typedef ? NOT_FOUND : table_find(&s->tags, use.text, use.length);
    if ((!is_typedef && tag == NOT_FOUND) ||
        table_find(&s->listed, use.text, use.length) != NOT_FOUND)
        return;
    add_name(s, &s->listed, use, 0);
    scope *item = add_item(names, "helper_types");
    set_flag(item, "is_tag", !is_typedef); /* a function may have its name */
    set_text(item, "keyword", "%s", tag == 1 ? "union" : "struct");
    set_text(item, "type", "%.*s", (int)use.length, use.text);
    set_text(item, "header", "%s", c_string(names, path_name(file->path)));
    set_text(item, "line", "%d", line_of(file, use));
}

static void list_uses(survey *s, scope *names, const header *file) {
    c_lexer lexer = {file->text, file->text + file->length};
    for (c_token token; (token = c_next_token(&lexer)).kind != C_END;) {
        if (!c_token_in(token, "HYC_CALLABLE HYC_DEVICE __device__"))
            continue;
        for (c_lexer helper = take_function(&lexer); (token = c_next_token(&helper)).kind != C_END;)
            list_use(s, names, file, token);
    }
}

void describe_helper_types(scope *names, arena *memory, const model *spec) {
    survey s = {.memory = memory};
    set_list(names, "helper_types");
    unsigned flags = 0;
    for (int r = 0; r < spec->algorithm.routine_count; r++)
        flags |= spec->algorithm.routines[r].flags;
    for (int k = 0; flags & HYC_GPU_BODY && k < spec->include_count; k++)
        if (spec->includes[k].quoted)
            add_header(&s, spec->includes[k].beside_spec);
    for (int k = 0; k < s.header_count; k++)
        read_declarations(&s, s.headers[k]);
    for (int k = 0; k < s.header_count; k++)
        list_uses(&s, names, &s.headers[k]);
}
