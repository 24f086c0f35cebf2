/* The types of video.hycuda, and its stage for the CPU. */
#ifndef VIDEO_BLOBS_H
#define VIDEO_BLOBS_H

#include <stdint.h>

/* A cell is a square of so many pixels a side. It is busy if a quarter of them move. */
enum { CELL = 8, BUSY = CELL * CELL / 4, MOST_BLOBS = 32, LONGEST_JUMP = 64 };

typedef struct blob {
    int name, pixels;
    float x, y;
} blob;

typedef struct scene {
    int count, names; /* that have been given so far */
    blob blobs[MOST_BLOBS];
} scene;

/* Clears the busy cells that are joined to this one, and gives them as a blob. */
static inline blob take_blob(unsigned char *cells, int down, int across, int first, int *stack) {
    double pixels = 0, x = 0, y = 0;
    int waiting = 0;
    for (stack[waiting++] = first; waiting > 0;) {
        const int k = stack[--waiting], row = k / across, column = k % across;
        const int sides[] = {row > 0 ? k - across : k, row + 1 < down ? k + across : k,
                             column > 0 ? k - 1 : k, column + 1 < across ? k + 1 : k};
        pixels += cells[k];
        x += cells[k] * (column + 0.5);
        y += cells[k] * (row + 0.5);
        const int is_new = cells[k] > 0;
        cells[k] = 0;
        for (int side = 0; is_new && side < 4; side++)
            if (cells[sides[side]] >= BUSY)
                stack[waiting++] = sides[side];
    }
    const blob found = {0, (int)pixels, (float)(x / pixels) * (float)CELL,
                        (float)(y / pixels) * (float)CELL};
    return found;
}

/* Takes the name of the nearest earlier blob that still has one; 0 if none is near. */
static inline int take_name(scene *earlier, blob later) {
    float least = LONGEST_JUMP * LONGEST_JUMP;
    int nearest = -1;
    for (int k = 0; k < earlier->count; k++) {
        const float dx = earlier->blobs[k].x - later.x, dy = earlier->blobs[k].y - later.y;
        if (earlier->blobs[k].name && dx * dx + dy * dy < least) {
            least = dx * dx + dy * dy;
            nearest = k;
        }
    }
    if (nearest < 0)
        return 0;
    const int name = earlier->blobs[nearest].name;
    earlier->blobs[nearest].name = 0;
    return name;
}

/* Replaces the known blobs with those in the cells. The stack has room for four times the cells. */
static inline void follow_blobs(scene *known, unsigned char *cells, int down, int across,
                                int *stack) {
    scene earlier = *known;
    known->count = 0;
    for (int k = 0; k < down * across && known->count < MOST_BLOBS; k++) {
        if (cells[k] < BUSY)
            continue;
        blob found = take_blob(cells, down, across, k, stack);
        found.name = take_name(&earlier, found);
        found.name = found.name ? found.name : ++known->names;
        known->blobs[known->count++] = found;
    }
}

#endif
