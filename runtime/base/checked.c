#include <hycuda/kit/checked.h>

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

hyc_status hyc_library_outcome(int status, const char *call, const char *file, int line) {
    if (status == 0)
        return HYC_OK;
    return hyc_error(HYC_ERROR_DEVICE, "%s:%d: %s failed with status %d", file, line, call, status);
}

void hyc_must(hyc_status status, const char *file, int line) {
    if (status == HYC_OK)
        return;
    const char *message = hyc_last_error();
    if (strncmp(message, file, strlen(file)) != 0)
        fprintf(stderr, "%s:%d: ", file, line);
    fprintf(stderr, "%s\n", message);
    exit(EXIT_FAILURE);
}
