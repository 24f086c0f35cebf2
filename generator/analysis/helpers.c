#include "generator/analysis/helpers.h"

#include <ctype.h>
#include <string.h>
#include <sys/stat.h>

enum { LONGEST_HEADER = 1 << 20 };

const char *read_header(arena *memory, const char *path) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > LONGEST_HEADER)
        return "";
    char *text = ARENA_NEW(memory, char, status.st_size + 1);
    FILE *stream = fopen(path, "rb");
    if (!stream)
        return "";
    const bool is_whole = fread(text, 1, status.st_size, stream) == (size_t)status.st_size;
    fclose(stream);
    return is_whole ? text : "";
}

static void define(arena *memory, helpers *all, c_token name, helper meaning) {
    const int number = table_intern(memory, &all->names, name.text, name.length, all->count);
    if (number == all->count) {
        *ARENA_APPEND(memory, all->items, all->count) = meaning;
        return;
    }
    all->items[number].is_opaque |= meaning.is_opaque || meaning.end || all->items[number].end;
    all->items[number].is_macro = false;
}

/* The token after the last on this one's line, and on those that backslashes join to it; or 0 if a
 * comment may go on past that line. */
static int end_of_line(const code *header, int place) {
    for (; place + 1 < header->count; place++) {
        const char *gap = header->tokens[place].text + header->tokens[place].length;
        for (bool in_comment = false; gap < header->tokens[place + 1].text; gap++) {
            in_comment = strncmp(gap, "/*", 2) == 0 || (in_comment && strncmp(gap, "*/", 2) != 0);
            if (*gap == '\n' && gap[gap[-1] == '\r' ? -2 : -1] != '\\')
                return in_comment ? 0 : place + 1;
        }
    }
    return header->count;
}

static helper read_macro(const code *header, int place, bool is_conditional) {
    const c_token name = header->tokens[place];
    const int end = end_of_line(header, place);
    if (end == place + 2 && header->tokens[place + 1].kind == C_NUMBER)
        return (helper){};
    if (!end || name.text[name.length] != '(' ||
        code_has(header, header->after[place + 1] - 2, "..."))
        return (helper){.is_opaque = true};
    return (helper){header, header->after[place + 1], end, true, place, is_conditional, true};
}

/* Gives the place from which to read on, which is past a function's body. */
static int read_definition(arena *memory, helpers *all, const code *header, int place,
                           bool is_conditional) {
    const c_token name = header->tokens[place];
    if (code_has(header, place - 1, "define")) {
        define(memory, all, name, read_macro(header, place, is_conditional));
    } else if (code_has(header, place + 1, "=")) {
        define(memory, all, name, (helper){.is_opaque = islower((unsigned char)name.text[0])});
    } else if (code_has(header, place + 1, "(") &&
               code_has(header, header->after[place + 1], "{")) {
        const int open = header->after[place + 1];
        define(memory, all, name,
               (helper){header, open, header->after[open], .name = place,
                        .is_conditional = is_conditional});
        return header->after[open];
    }
    return place + 1;
}

static void read_definitions(arena *memory, helpers *all, const code *header) {
    /* A guard's #ifndef and #define name the same macro. An #else would show that it was none. */
    const c_token tested = code_token(header, 2), defined = code_token(header, 5);
    const bool guarded = code_has(header, 1, "ifndef") && code_has(header, 4, "define") &&
                         c_tokens_match(tested, defined);
    int depth = 0;
    for (int place = 0, next = 0; place < header->count; place++) {
        if (code_has(header, place - 1, "#")) {
            depth += code_has(header, place, "if ifdef ifndef") && !(guarded && place == 1);
            depth += depth == 0 && code_has(header, place, "else elif");
            depth -= depth > 0 && code_has(header, place, "endif");
            all->undefines |= code_has(header, place, "undef");
        }
        if (place >= next && header->tokens[place].kind == C_IDENTIFIER)
            next = read_definition(memory, all, header, place, depth > 0);
    }
}

void read_helpers(analysis *a) {
    arena *memory = a->arena;
    const model *m = a->model;
    helpers *all = ARENA_NEW(memory, helpers, 1);
    lookup_table paths = {};
    for (int k = 0; k < m->include_count; k++) {
        const char *path = m->includes[k].beside_spec;
        if (!m->includes[k].quoted || table_intern(memory, &paths, path, strlen(path), k) != k)
            continue;
        code *header = ARENA_NEW(memory, code, 1);
        *header = split_text(memory, read_header(memory, path));
        read_definitions(memory, all, header);
    }
    a->helpers = all;
}

const helper *find_helper(const helpers *all, c_token name) {
    const int number = table_find(&all->names, name.text, name.length);
    return number == NOT_FOUND ? nullptr : &all->items[number];
}

const helper *find_certain_helper(const helpers *all, c_token name) {
    const helper *found = find_helper(all, name);
    return found && found->header && !found->is_opaque && !found->is_conditional && !all->undefines
               ? found
               : nullptr;
}

const helper *find_certain_macro(const helpers *all, c_token name) {
    const helper *found = find_helper(all, name);
    return found && found->is_macro && !found->is_conditional && !all->undefines ? found : nullptr;
}
