/* One run of the generator, as its parts share it. */
#ifndef GENERATOR_JOB_H
#define GENERATOR_JOB_H

#include "generator/changes.h"
#include "generator/describe.h"
#include "generator/options.h"

typedef struct job {
    arena *memory;
    const options *asked;
    description described;
    changes changes;
    const char *stubs;     /* the folder of the user's files */
    const char *spec_path; /* absolute */
    bool is_import;        /* for now `described` and `spec_path` are those of an imported spec */
    const char **news;     /* what to tell the user once the files are written */
    int news_count;
} job;

void tell_user(job *self, const char *format, ...) PRINTF_LIKE(2, 3);

/* X and this ending, such as "_cpu.c", in a folder. */
const char *file_path(const job *self, const char *folder, const char *ending);

/* Plans the stubs and main. Whatever the user has written stays, in place or in a backup. */
bool plan_user_files(job *self);

/* For a job whose spec is an import. */
void look_for_imported_stubs(job *self);

#endif
