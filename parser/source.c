#include "parser/source.h"

#include "parser/spec_limits.h"

#include <string.h>

static bool is_utf16(const char *bytes, size_t length) {
    return length >= 2 && (memcmp(bytes, "\xFF\xFE", 2) == 0 || memcmp(bytes, "\xFE\xFF", 2) == 0 ||
                           !bytes[0] != !bytes[1]);
}

const char *source_init(source *source, arena *arena, const char *path, const char *bytes,
                        size_t length) {
    if (length > MAX_SPEC_BYTES)
        return arena_printf(arena, "the file is larger than the limit of %d MiB",
                            MAX_SPEC_BYTES >> 20);
    if (is_utf16(bytes, length))
        return "the file is UTF-16, or no text at all; save the spec as UTF-8";

    char *text = hyc_take(arena, length + 1);
    int used = 0, lines = 1;
    for (size_t i = length >= 3 && memcmp(bytes, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0; i < length; i++) {
        char byte = bytes[i];
        if (byte == '\r' && i + 1 < length && bytes[i + 1] == '\n')
            continue;
        /* Another control character stands in for NUL: as harmless in comments, as wrong outside.
         */
        text[used++] = byte == '\r' ? '\n' : byte == '\0' ? '\1' : byte;
        lines += text[used - 1] == '\n';
    }
    int *starts = ARENA_NEW(arena, int, lines);
    for (int i = 0, line = 1; i < used; i++)
        if (text[i] == '\n')
            starts[line++] = i + 1;
    *source = (struct source){path, text, used, starts, lines, text};
    return nullptr;
}

position source_position(const source *source, int offset) {
    int low = 0, high = source->line_count;
    while (high - low > 1) {
        int middle = (low + high) / 2;
        *(source->line_starts[middle] <= offset ? &low : &high) = middle;
    }
    return (position){low + 1, offset - source->line_starts[low] + 1};
}

c_lexer source_lexer(const source *source, span range) {
    return (c_lexer){source->text + range.start, source->text + range.end};
}

span source_token_span(const source *source, c_token token) {
    int start = (int)(token.text - source->text);
    return (span){start, start + (int)token.length};
}

const char *source_one_line(const source *source, arena *arena, span range) {
    char *line = nullptr;
    int length = 0;
    c_lexer lexer = source_lexer(source, range);
    const char *previous_end = nullptr;
    for (c_token token; (token = c_next_token(&lexer)).kind != C_END; previous_end = lexer.at) {
        if (previous_end && token.text != previous_end)
            *ARENA_APPEND(arena, line, length) = ' ';
        for (size_t i = 0; i < token.length; i++)
            *ARENA_APPEND(arena, line, length) = token.text[i];
    }
    *ARENA_APPEND(arena, line, length) = '\0';
    return line;
}
