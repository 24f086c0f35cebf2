#include "film.h"

#include "../common/example.h"

#include <errno.h>

enum { LONGEST_SIDE = 1 << 14, LINE_BYTES = 1024 };

/* Returns false at the end of the file. */
static bool read_line(const film *source, const char *first_word, char *line) {
    if (!fgets(line, LINE_BYTES, source->file))
        return false;
    if (strncmp(line, first_word, strlen(first_word)) != 0 || !strchr(line, '\n'))
        die("%s: expected a line that begins with %s", source->path, first_word);
    return true;
}

static size_t read_side(const film *source, const char *header, const char *tag) {
    const char *at = strstr(header, tag);
    const long side = at ? strtol(at + strlen(tag), nullptr, 10) : 0;
    if (side < 1 || side > LONGEST_SIDE)
        die("%s: expected%s and a number from 1 to %d", source->path, tag, LONGEST_SIDE);
    return (size_t)side;
}

static size_t colour_bytes(const film *source, const char *header) {
    static const struct {
        const char *name;
        size_t planes, narrower, lower;
    } kinds[] = {{"420", 2, 2, 2},      {"420jpeg", 2, 2, 2},  {"420mpeg2", 2, 2, 2},
                 {"420paldv", 2, 2, 2}, {"411", 2, 4, 1},      {"422", 2, 2, 1},
                 {"444", 2, 1, 1},      {"444alpha", 3, 1, 1}, {"mono", 0, 1, 1}};
    const char *tag = strstr(header, " C"), *name = tag ? tag + 2 : "420";
    const size_t length = strcspn(name, " \n");
    for (size_t k = 0; k < sizeof kinds / sizeof *kinds; k++)
        if (strlen(kinds[k].name) == length && strncmp(name, kinds[k].name, length) == 0)
            return kinds[k].planes * ((source->cols - 1) / kinds[k].narrower + 1) *
                   ((source->rows - 1) / kinds[k].lower + 1);
    die("%s: cannot read the colour space %.*s; give ffmpeg -pix_fmt yuv420p", source->path,
        (int)length, name);
}

film open_film(const char *path) {
    film source = {.path = path, .file = fopen(path, "rb")};
    char header[LINE_BYTES];
    if (!source.file)
        die("%s: %s", path, strerror(errno));
    if (!read_line(&source, "YUV4MPEG2", header))
        die("%s: the file is empty", path);
    source.rows = read_side(&source, header, " H");
    source.cols = read_side(&source, header, " W");
    source.frame_bytes = source.rows * source.cols + colour_bytes(&source, header);
    return source;
}

bool read_frame(const film *source, unsigned char *frame) {
    char line[LINE_BYTES];
    if (!read_line(source, "FRAME", line))
        return false;
    if (fread(frame, 1, source->frame_bytes, source->file) != source->frame_bytes)
        die("%s: the last frame is cut short", source->path);
    return true;
}
