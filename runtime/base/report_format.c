/* Formats the message of a kernel's assertion, one conversion at a time. */
#include "base/assertions.h"

#include <string.h>

typedef struct reader {
    const hyc_report_slot *slot;
    unsigned used;
} reader;

static union hyc_report_value next_value(reader *from) {
    bool more = from->used < from->slot->value_count && from->used < HYC_REPORT_VALUES;
    return more ? from->slot->values[from->used++] : (union hyc_report_value){-1};
}

static const char *next_string(reader *from) {
    long long offset = next_value(from).integer;
    return offset >= 0 && offset < HYC_REPORT_BYTES ? from->slot->text + offset : "?";
}

/* Prints the conversion that follows a '%', and gives the rest of the format. */
static const char *convert(FILE *out, const char *format, reader *from) {
    char conversion[64] = "%";
    size_t length = 1;
    for (; *format && strchr("#0- +.*123456789", *format) && length < 40; format++) {
        if (*format == '*')
            length += sprintf(conversion + length, "%d", (int)next_value(from).integer);
        else
            conversion[length++] = *format;
    }
    size_t modifiers = strspn(format, "hljzt");
    bool wide = modifiers > 0 && *format != 'h';
    char letter = format[modifiers];
    if (!letter)
        return "";
    sprintf(conversion + length, "%.*s%c", modifiers < 2 ? (int)modifiers : 2, format, letter);

    if (letter == 's')
        fprintf(out, conversion, next_string(from));
    else if (strchr("aAeEfFgG", letter))
        fprintf(out, conversion, next_value(from).real);
    else if (letter == 'p')
        fprintf(out, "%#llx", next_value(from).integer);
    else if (strchr("diouxX", letter) && wide)
        fprintf(out, conversion, next_value(from).integer);
    else if (strchr("cdiouxX", letter))
        fprintf(out, conversion, (int)next_value(from).integer);
    else
        fputc(letter, out);
    return format + modifiers + 1;
}

void hyc_format_report(char *message, size_t bytes, const hyc_report_slot *slot) {
    memset(message, 0, bytes);
    FILE *out = fmemopen(message, bytes - 1, "w");
    if (!out)
        return;
    reader from = {slot, 0};
    for (const char *format = next_string(&from); *format && strcmp(format, "\n") != 0;) {
        if (*format == '%')
            format = convert(out, format + 1, &from);
        else
            fputc(*format++, out);
    }
    fclose(out);
}
