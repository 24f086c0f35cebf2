/* A call's arrays as the runtime takes them. Python carries them as bytes, and calls them words. */
#ifndef HYC_PYTHON_WORDS_H
#define HYC_PYTHON_WORDS_H

#include <hycuda/algorithm.h>

/* There is room for a view of each array, and then for the structures Input and Output. */
typedef struct hyc_words {
    size_t inputs, outputs; /* where those begin */
    int view_count;         /* the arrays that are not dense */
    struct hyc_strides {
        int buffer;
        ptrdiff_t strides[HYC_MAX_RANK];
    } views[];
} hyc_words;

#define HYC_IN_AND_OUT(words)                                                                      \
    (const char *)(words) + (words)->inputs, (const char *)(words) + (words)->outputs

/* These two stand around a call. If the instance cannot be used, the call says so. */
static inline void hyc_show_views(hyc_instance *self, const hyc_words *words) {
    for (int k = 0; k < words->view_count; k++)
        hyc_set_strides(self, words->views[k].buffer, words->views[k].strides);
}

static inline hyc_status hyc_hide_views(hyc_instance *self, const hyc_words *words,
                                        hyc_status status) {
    for (int k = 0; k < words->view_count; k++)
        hyc_set_strides(self, words->views[k].buffer, nullptr);
    return status;
}

#endif
