// The kernel in AVX2. On other architectures it is built too, but never chosen.
#include "oracle/lanes/program.h"

#ifdef __x86_64__
#define KERNEL __attribute__((target("avx2"))) irv_lane_run_avx2
#else
#define KERNEL irv_lane_run_avx2
#endif
#define VECTOR_BYTES 32
#include "oracle/lanes/kernel.h"
