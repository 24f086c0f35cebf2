/* Reads the brightness of a YUV4MPEG2 film, as `ffmpeg -f yuv4mpegpipe` writes it. Errors stop the
 * program. */
#ifndef VIDEO_FILM_H
#define VIDEO_FILM_H

#include <stdio.h>

typedef struct film {
    const char *path;
    FILE *file;
    size_t rows, cols;
    size_t frame_bytes; /* rows * cols of brightness, and then the colours */
} film;

film open_film(const char *path);

/* Returns false at the end of the film. */
bool read_frame(const film *source, unsigned char *frame);

#endif
