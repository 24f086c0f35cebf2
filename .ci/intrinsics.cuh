/* Loads and stores that nvcc has and clang lacks, declared for clang-tidy. */
template <typename T>
__device__ T __ldca(const T *);
template <typename T>
__device__ T __ldcs(const T *);
template <typename T>
__device__ void __stwb(T *, T);
