#include "generator/paths.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

char *path_join(arena *memory, const char *folder, const char *name) {
    if (name[0] == '/' || strcmp(folder, ".") == 0)
        return arena_printf(memory, "%s", name);
    return arena_printf(memory, "%s%s%s", folder, *path_name(folder) ? "/" : "", name);
}

const char *path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *path_folder(arena *memory, const char *path) {
    size_t length = path_name(path) - path;
    if (length == 0)
        return arena_printf(memory, ".");
    return arena_copy(memory, path, length > 1 ? length - 1 : length);
}

char *path_resolve(arena *memory, const char *path) {
    char resolved[PATH_MAX];
    return arena_printf(memory, "%s", realpath(path, resolved) ? resolved : path);
}

char *path_absolute(arena *memory, const char *path) {
    return path_join(memory, path_resolve(memory, path_folder(memory, path)), path_name(path));
}

char *path_between(arena *memory, const char *folder, const char *target) {
    const char *from = path_join(memory, folder, ""), *to = path_join(memory, target, "");
    size_t shared = 0;
    for (size_t k = 0; from[k] && from[k] == to[k]; k++)
        if (from[k] == '/')
            shared = k + 1;
    if (shared <= 1)
        return arena_printf(memory, "%s", target);

    char *path = arena_printf(memory, "%s", to + shared);
    for (const char *at = from + shared; *at; at++)
        if (*at == '/')
            path = arena_printf(memory, "../%s", path);
    return path_folder(memory, path);
}

bool same_file(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static bool is_plain(char byte) {
    return isalnum((unsigned char)byte) || strchr("/._-+@", byte);
}

bool path_is_plain(const char *path) {
    if (path[0] == '-' || path[0] == '@')
        return false;
    while (*path && (is_plain(*path) || !isascii(*path)))
        path++;
    return !*path;
}

char *path_encode(arena *memory, const char *path) {
    char *text = hyc_take(memory, 3 * strlen(path) + 1);
    for (char *end = text; *path; path++)
        end += sprintf(end, is_plain(*path) ? "%c" : "%%%02X", (unsigned char)*path);
    return text;
}

char *path_decode(arena *memory, const char *text, size_t length) {
    char *path = hyc_take(memory, length + 1), *end = path;
    for (size_t k = 0; k < length; k++) {
        if (text[k] == '%' && k + 2 < length) {
            *end++ = (char)strtol((char[]){text[k + 1], text[k + 2], '\0'}, nullptr, 16);
            k += 2;
        } else {
            *end++ = text[k];
        }
    }
    return path;
}
