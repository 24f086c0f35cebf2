/* A call's arrays as the runtime takes them. Python carries them as bytes, and calls them words. */
#ifndef HYC_PYTHON_WORDS_H
#define HYC_PYTHON_WORDS_H

#include <stddef.h>

typedef struct hyc_words {
    size_t outputs; /* where Output begins */
    char fields[];  /* Input, and then Output */
} hyc_words;

#define HYC_IN_AND_OUT(words) (words)->fields, (words)->fields + (words)->outputs

#endif
