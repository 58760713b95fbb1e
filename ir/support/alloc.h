// Heap allocation that never returns NULL: running out of memory ends the process with a message.
#pragma once

#include "ir/support/compiler.h"

#include <stdlib.h>

// Returns `count` zeroed items of `size` bytes. Release with free().
void *irv_alloc(size_t count, size_t size);

// Resizes `memory` (which may be NULL) to `count` items. New items are not initialised.
void *irv_realloc(void *memory, size_t count, size_t size);

// Returns a heap copy of a C string.
char *irv_strdup(const char *text);

// Returns the formatted text on the heap.
char *irv_format(const char *format, ...) IRV_PRINTF(1, 2);

#define IRV_NEW(type) ((type *)irv_alloc(1, sizeof(type)))
#define IRV_NEW_ARRAY(type, count) ((type *)irv_alloc(count, sizeof(type)))
