/* Paths, and the forms in which they can stand in comments and Makefiles. */
#ifndef GENERATOR_PATHS_H
#define GENERATOR_PATHS_H

#include "parser/arena.h"

/* `name` in `folder`; an absolute name stays as it is. */
char *path_join(arena *memory, const char *folder, const char *name);
char *path_folder(arena *memory, const char *path);
const char *path_name(const char *path);

/* Absolute and without links; a path that leads nowhere stays as it is. */
char *path_resolve(arena *memory, const char *path);

/* Its folder is resolved, but not its name, which may be a link. */
char *path_absolute(arena *memory, const char *path);

/* How to reach `target` from `folder`, both resolved: relative, unless they share only the root. */
char *path_between(arena *memory, const char *folder, const char *target);

bool same_file(const char *a, const char *b);

/* Whether the path has no character that is special to make or to the shell. */
bool path_is_plain(const char *path);

/* Writes each byte that is not plain as %XX, and back. */
char *path_encode(arena *memory, const char *path);
char *path_decode(arena *memory, const char *text, size_t length);

#endif
