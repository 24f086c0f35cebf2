#include "parser/diagnostics.h"

#include "parser/spec_limits.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { EXCERPT_BYTES = 100, BYTES_BEFORE_CARET = 60, TEXT_BYTES = 400 };

typedef struct message {
    const char *severity, *text;
    span at;
    bool excerpt;
    int anchor, sequence; /* the sort key, which keeps a note behind its error */
} message;

PRINTF_LIKE(3, 0)
static void add(diagnostics *sink, message added, const char *format, va_list arguments) {
    if (sink->dropped_latest)
        return;
    added.text = arena_vprintf(sink->arena, format, arguments);
    added.sequence = sink->message_count;
    *ARENA_APPEND(sink->arena, sink->messages, sink->message_count) = added;
}

void report_error(diagnostics *sink, span at, const char *format, ...) {
    sink->dropped_latest = ++sink->errors > MAX_MESSAGES;
    va_list arguments;
    va_start(arguments, format);
    add(sink, (message){"error", nullptr, at, true, at.start, 0}, format, arguments);
    va_end(arguments);
}

void report_warning(diagnostics *sink, span at, const char *format, ...) {
    /* An imported spec has had its warnings when it was checked by itself. */
    sink->dropped_latest = source_part_at(sink->source, at) > 0 || ++sink->warnings > MAX_MESSAGES;
    va_list arguments;
    va_start(arguments, format);
    add(sink, (message){"warning", nullptr, at, true, at.start, 0}, format, arguments);
    va_end(arguments);
}

void report_note(diagnostics *sink, span at, const char *format, ...) {
    int anchor = sink->messages[sink->message_count - 1].anchor;
    va_list arguments;
    va_start(arguments, format);
    add(sink, (message){"note", nullptr, at, true, anchor, 0}, format, arguments);
    va_end(arguments);
}

void report_advice(diagnostics *sink, const char *format, ...) {
    int anchor = sink->messages[sink->message_count - 1].anchor;
    va_list arguments;
    va_start(arguments, format);
    add(sink, (message){"note", nullptr, {anchor, anchor}, false, anchor, 0}, format, arguments);
    va_end(arguments);
}

bool diagnostics_full(const diagnostics *sink) {
    return sink->errors > MAX_MESSAGES;
}

/* Control characters would move the caret, or command the terminal. */
static void print_plain(FILE *file, const char *text, int length) {
    for (int i = 0; i < length; i++)
        fputc(iscntrl((unsigned char)text[i]) ? ' ' : text[i], file);
}

static bool continues_character(char byte) {
    return (byte & 0xC0) == 0x80;
}

static int line_in_file(const source *source, span at) {
    return source_position(source, at.start).line -
           source->parts[source_part_at(source, at)].first_line + 1;
}

static void print_excerpt(FILE *file, const source *source, span at) {
    const char *text = source->typed;
    position place = source_position(source, at.start);
    span line = {at.start - place.column + 1, at.start + (int)strcspn(text + at.start, "\n")};
    span shown = line;
    if (line.end - line.start > EXCERPT_BYTES && at.start - line.start > BYTES_BEFORE_CARET)
        shown.start = at.start - BYTES_BEFORE_CARET;
    if (shown.end - shown.start > EXCERPT_BYTES)
        shown.end = shown.start + EXCERPT_BYTES;
    while (shown.start < at.start && continues_character(text[shown.start]))
        shown.start++;
    while (shown.end > at.start && continues_character(text[shown.end]))
        shown.end--;

    const char *clipped = shown.start > line.start ? "..." : "";
    int margin = fprintf(file, "%5d", line_in_file(source, at));
    fprintf(file, " | %s", clipped);
    print_plain(file, text + shown.start, shown.end - shown.start);
    fprintf(file, "%s\n%*s | %*s", shown.end < line.end ? "..." : "", margin, "",
            (int)strlen(clipped), "");
    for (int i = shown.start; i <= at.start || (i < at.end && i < shown.end); i++)
        if (i == at.start || !continues_character(text[i]))
            fputc(i < at.start ? ' ' : i == at.start ? '^' : '~', file);
    fputc('\n', file);
}

static int compare_messages(const void *left, const void *right) {
    const message *a = left, *b = right;
    return a->anchor != b->anchor ? a->anchor - b->anchor : a->sequence - b->sequence;
}

static void print_message(FILE *file, const source *source, const message *message) {
    const int length = (int)strnlen(message->text, TEXT_BYTES);
    fprintf(file, "%s:%d:%d: %s: ", source->parts[source_part_at(source, message->at)].path,
            line_in_file(source, message->at), source_position(source, message->at.start).column,
            message->severity);
    print_plain(file, message->text, length);
    fputs(message->text[length] ? "...\n" : "\n", file);
    if (message->excerpt)
        print_excerpt(file, source, message->at);
}

/* Shows the steps or the imports that lead to a place, the innermost first. */
static void print_origins(FILE *file, const source *source, span at) {
    enum { MOST_ORIGINS = 4 }; /* and the outermost */
    for (int part = source_part_at(source, at), shown = 0; part > 0; shown++) {
        const source_part *inner = &source->parts[part];
        part = source_part_at(source, inner->origin);
        if (shown < MOST_ORIGINS || part == 0)
            print_message(file, source,
                          &(message){"note", inner->reason, inner->origin, .excerpt = true});
    }
}

void diagnostics_print(diagnostics *sink, FILE *file) {
    const char *path = sink->source->parts[0].path;
    if (sink->message_count)
        qsort(sink->messages, sink->message_count, sizeof(message), compare_messages);
    for (int i = 0; i < sink->message_count; i++) {
        const message *message = &sink->messages[i];
        print_message(file, sink->source, message);
        if (strcmp(message->severity, "error") == 0)
            print_origins(file, sink->source, message->at);
    }
    if (sink->warnings > MAX_MESSAGES)
        fprintf(file, "%s: note: %d more warnings are not shown\n", path,
                sink->warnings - MAX_MESSAGES);
    if (diagnostics_full(sink))
        fprintf(file, "%s: note: stopped after %d errors\n", path, MAX_MESSAGES);
}
