#include "parser/source.h"

#include "parser/spec_limits.h"

#include <string.h>

static bool is_utf16(const char *bytes, size_t length) {
    return length >= 2 && (memcmp(bytes, "\xFF\xFE", 2) == 0 || memcmp(bytes, "\xFE\xFF", 2) == 0 ||
                           !bytes[0] != !bytes[1]);
}

static void make_room(source *source, arena *arena, int bytes) {
    if (bytes <= source->capacity)
        return;
    source->capacity = bytes > 2 * source->capacity ? bytes : 2 * source->capacity;
    char *text = hyc_take(arena, source->capacity), *typed = hyc_take(arena, source->capacity);
    if (source->text) {
        memcpy(text, source->text, source->length);
        memcpy(typed, source->typed, source->length);
    }
    source->text = text;
    source->typed = typed;
}

const char *source_add(source *source, arena *arena, source_part part, const char *bytes,
                       size_t length) {
    part.start = source->part_count ? source->length + 1 : 0;
    part.first_line = source->line_count + 1;
    if (part.start + length > MAX_SPEC_BYTES)
        return arena_printf(arena, "%s larger than the limit of %d MiB",
                            part.start ? "with its imports the spec is" : "the file is",
                            MAX_SPEC_BYTES >> 20);
    if (is_utf16(bytes, length))
        return "the file is UTF-16, or no text at all; save the spec as UTF-8";

    make_room(source, arena, part.start + (int)length + 1);
    int used = *ARENA_APPEND(arena, source->line_starts, source->line_count) = part.start;
    for (size_t i = length >= 3 && memcmp(bytes, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0; i < length; i++) {
        char byte = bytes[i];
        if (byte == '\r' && i + 1 < length && bytes[i + 1] == '\n')
            continue;
        /* Another control character stands in for NUL: as harmless in comments, as wrong outside.
         */
        source->text[used++] = byte == '\r' ? '\n' : byte == '\0' ? '\1' : byte;
        if (source->text[used - 1] == '\n')
            *ARENA_APPEND(arena, source->line_starts, source->line_count) = used;
    }
    memcpy(source->typed + part.start, source->text + part.start, used - part.start);
    source->length = used;
    *ARENA_APPEND(arena, source->parts, source->part_count) = part;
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

int source_part_of_line(const source *source, int line) {
    int low = 0, high = source->part_count;
    while (high - low > 1) {
        int middle = (low + high) / 2;
        *(source->parts[middle].first_line <= line ? &low : &high) = middle;
    }
    return low;
}

int source_part_at(const source *source, span at) {
    return source->part_count == 1
               ? 0
               : source_part_of_line(source, source_position(source, at.start).line);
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
