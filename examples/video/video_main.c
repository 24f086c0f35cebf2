/* Follows what moves in a film, or three discs in one that it draws, with three frames in flight.
 *
 *     ffmpeg -i street.mp4 -f yuv4mpegpipe - | video /dev/stdin
 */
#include "../common/example.h"
#include "film.h"
#include "video.h"

#include <math.h>

enum { DEPTH = 3, ROWS = 240, COLS = 320, FRAMES = 30, DISCS = 3, RADIUS = 20 };

/* What belongs to one frame while it is in flight. */
typedef struct slot {
    unsigned char *pixels;
    scene seen;
    hyc_ticket ticket;
} slot;

static blob disc_in(int frame, int disc) {
    return (blob){disc + 1, 0, (float)(30 + (6 + disc) * frame), (float)(40 + 80 * disc)};
}

/* The first frame shows the background alone. */
static bool draw_frame(int frame, unsigned char *pixels) {
    for (int y = 0; y < ROWS; y++) {
        const blob disc = disc_in(frame, y * DISCS / ROWS);
        for (int x = 0; x < COLS; x++) {
            const bool inside = frame > 0 && hypotf(x - disc.x, y - disc.y) < RADIUS;
            pixels[y * COLS + x] = (unsigned char)((inside ? 180 : 50) + 20 * random_unit());
        }
    }
    return frame < FRAMES;
}

static void check_discs(int frame, const scene *seen) {
    if (seen->count != (frame > 0) * DISCS)
        die("wrong: frame %d has %d blobs", frame, seen->count);
    for (int k = 0; k < seen->count; k++) {
        const blob found = seen->blobs[k], disc = disc_in(frame, k);
        if (found.name != disc.name || hypotf(found.x - disc.x, found.y - disc.y) > CELL / 2.0F)
            die("wrong: frame %d has blob %d at %.0f, %.0f", frame, found.name, found.x, found.y);
    }
}

static void print_scene(int frame, const scene *seen) {
    for (const blob *b = seen->blobs; b < seen->blobs + seen->count; b++)
        printf("frame %d: blob %d at %.0f, %.0f has %d pixels\n", frame, b->name, b->x, b->y,
               b->pixels);
}

/* A slot is refilled as soon as its call is over, while the other two are still in flight. Gives
 * the number of frames. */
static int run(video *tracker, const film *source, slot *slots) {
    int submitted = 0;
    for (int k = 0; k < submitted + DEPTH; k++) {
        slot *s = &slots[k % DEPTH];
        if (k >= DEPTH) {
            must(video_wait(tracker, s->ticket));
            (source->file ? print_scene : check_discs)(k - DEPTH, &s->seen);
        }
        if (k > submitted ||
            !(source->file ? read_frame(source, s->pixels) : draw_frame(k, s->pixels)))
            continue;
        video_Input in = {.frame = {.data = s->pixels, .shape = {source->rows, source->cols, 1}}};
        video_Output out = {.seen = {&s->seen, 1}};
        must(video_submit(tracker, &in, &out, &s->ticket));
        submitted++;
    }
    return submitted;
}

int main(int argc, char **argv) {
    const char *policy_text = take_policy(&argc, &argv, "[FILM.y4m]");
    const film source = argc > 1 ? open_film(argv[1])
                                 : (film){.rows = ROWS, .cols = COLS, .frame_bytes = ROWS * COLS};
    video_Policy policy = {};
    if (policy_text)
        must(video_parse_policy(&policy, policy_text));
    video *tracker;
    must(video_create(&tracker, nullptr, &policy, &(hyc_options){.depth = DEPTH}));
    slot slots[DEPTH] = {};
    for (int k = 0; k < DEPTH; k++)
        slots[k].pixels = allocate(source.frame_bytes, 1);

    const double start = seconds_now();
    const int frames = run(tracker, &source, slots);
    printf("%d frames of %zu by %zu, %.0f a second\n", frames, source.cols, source.rows,
           frames / (seconds_now() - start));
    if (source.file)
        fclose(source.file);
    else
        printf("correct: %d discs were followed\n", DISCS);
    video_destroy(tracker);
    for (int k = 0; k < DEPTH; k++)
        free(slots[k].pixels);
    return 0;
}
