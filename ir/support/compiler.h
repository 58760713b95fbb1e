// The few compiler extensions that irvet relies on. gcc and clang have all of them.
#pragma once

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Stores an enum in the smallest integer that holds it, for fields of objects made by the million.
#define IRV_PACKED __attribute__((packed))

// Has the compiler check a printf-style format.
#define IRV_PRINTF(format_index, first_argument) \
  __attribute__((format(printf, format_index, first_argument)))

#define IRV_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define IRV_MIN(a, b) ((a) < (b) ? (a) : (b))
#define IRV_MAX(a, b) ((a) > (b) ? (a) : (b))
