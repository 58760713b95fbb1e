// The kernel in whatever vector instructions every processor of this kind has.
#define KERNEL irv_lane_run_portable
#define VECTOR_BYTES 16
#include "oracle/lanes/kernel.h"
