/* The files of hycuda/support, as the build embeds them. A module's library carries them, so that
 * it works where hycuda is not installed. */
#ifndef HYC_PYTHON_SOURCES_H
#define HYC_PYTHON_SOURCES_H

typedef struct hyc_python_file {
    const char *path, *text;
} hyc_python_file;

/* Ends with a null path. */
extern const hyc_python_file hyc_python_files[];

#endif
