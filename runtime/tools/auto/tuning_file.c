#include "tools/auto/tuning_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_MIB = 16 };

typedef struct tuning_file {
    const char *path;
    int descriptor;
    struct stat facts;
    char *text;
    size_t bytes;
} tuning_file;

static hyc_status cannot(const char *verb, const tuning_file *f) {
    return hyc_error(HYC_ERROR_FILE, "%s: cannot %s the tuning file: %s", f->path, verb,
                     strerror(errno));
}

/* O_NONBLOCK keeps a named pipe from hanging the call before it is refused. */
static bool open_file(tuning_file *f, int flags) {
    f->descriptor = open(f->path, flags | O_CLOEXEC | O_NONBLOCK, 0666);
    return f->descriptor >= 0;
}

static void close_file(tuning_file *f) {
    free(f->text);
    if (f->descriptor >= 0)
        close(f->descriptor);
}

static hyc_status parse(tuning_file *f, hyc_choices *choices) {
    if (fstat(f->descriptor, &f->facts) != 0)
        return cannot("read", f);
    if (!S_ISREG(f->facts.st_mode))
        return hyc_error(HYC_ERROR_FILE, "%s: a tuning file must be an ordinary file", f->path);
    if (f->facts.st_size > LARGEST_MIB << 20)
        return hyc_error(HYC_ERROR_FILE, "%s:1: a tuning file has at most %d MiB", f->path,
                         LARGEST_MIB);
    if (!(f->text = malloc(f->facts.st_size + 1)))
        return hyc_no_memory();
    for (ssize_t got = 1; got > 0; f->bytes += got)
        if ((got = read(f->descriptor, f->text + f->bytes, f->facts.st_size - f->bytes)) < 0)
            return cannot("read", f);
    return hyc_parse_choices(choices, f->path, f->text, f->bytes);
}

hyc_status hyc_read_tuning_file(hyc_choices *choices, const char *path) {
    tuning_file f = {.path = path};
    if (!open_file(&f, O_RDONLY))
        return errno == ENOENT ? HYC_OK : cannot("open", &f);
    hyc_status status = parse(&f, choices);
    close_file(&f);
    return status;
}

/* Whoever held the lock before may have put another file in the locked one's place. */
static hyc_status lock(tuning_file *f) {
    for (;; close(f->descriptor)) {
        struct stat held, named;
        if (!open_file(f, O_RDWR | O_CREAT))
            return cannot("write", f);
        if (flock(f->descriptor, LOCK_EX) != 0) {
            if (errno != EINTR)
                return cannot("lock", f);
        } else if (fstat(f->descriptor, &held) != 0 || stat(f->path, &named) != 0) {
            return cannot("lock", f);
        } else if (held.st_ino == named.st_ino) {
            return HYC_OK;
        }
    }
}

static hyc_status print_text(FILE *to, const tuning_file *f, hyc_choices *choices,
                             const hyc_side *sides) {
    const hyc_choice *old = hyc_exact_choice(choices);
    size_t start = old ? old->start : f->bytes, end = old ? old->end : f->bytes;
    fwrite(f->text, 1, start, to);
    if (f->bytes < strlen(HYC_TUNING_BANNER))
        fputs(HYC_TUNING_BANNER "\n\n", to);
    else if (!old)
        fputs(f->text[start - 1] == '\n' ? "\n" : "\n\n", to);
    HYC_RETURN_IF_ERROR(hyc_print_choice(to, choices, sides));
    fwrite(f->text + end, 1, f->bytes - end, to);
    if (fflush(to) != 0 || ferror(to) || fchmod(fileno(to), f->facts.st_mode & ACCESSPERMS) != 0 ||
        fsync(fileno(to)) != 0)
        return cannot("write", f);
    return HYC_OK;
}

/* A symbolic link stays one. */
static hyc_status replace(const tuning_file *f, hyc_choices *choices, const hyc_side *sides) {
    char real[PATH_MAX], draft[PATH_MAX + sizeof ".XXXXXX"];
    if (!realpath(f->path, real))
        return cannot("write", f);
    snprintf(draft, sizeof draft, "%s.XXXXXX", real);
    int descriptor = mkostemp(draft, O_CLOEXEC);
    if (descriptor < 0)
        return cannot("write", f);
    FILE *to = fdopen(descriptor, "w");
    hyc_status status = to ? print_text(to, f, choices, sides) : cannot("write", f);
    if (to)
        fclose(to);
    else
        close(descriptor);
    if (status == HYC_OK && rename(draft, real) != 0)
        status = cannot("replace", f);
    if (status != HYC_OK)
        unlink(draft);
    return status;
}

hyc_status hyc_update_tuning_file(const hyc_subject *subject, const char *path,
                                  const hyc_side *sides) {
    tuning_file f = {.path = path};
    hyc_choices choices = {.subject = subject};
    hyc_status status = lock(&f);
    if (status == HYC_OK)
        status = parse(&f, &choices);
    if (status == HYC_OK)
        status = replace(&f, &choices, sides);
    hyc_arena_free(&choices.arena);
    close_file(&f);
    return status;
}
