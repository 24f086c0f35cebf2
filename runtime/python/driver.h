/* What a call asks of CUDA's driver, even in a build without CUDA. Neither function starts CUDA.
 * The caller holds the interpreter lock. */
#ifndef HYC_PYTHON_DRIVER_H
#define HYC_PYTHON_DRIVER_H

/* Whether host memory is pinned or managed, and a library that can copy to it is imported. */
bool hyc_may_be_copied_to(const void *address);

/* Returns CUDA's error. Other threads run meanwhile. */
int hyc_wait_for_stream(void *stream);

#endif
