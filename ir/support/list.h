// Doubly linked lists of objects with `previous` and `next` fields. `first` and `last` name the
// owner's two ends. The macros evaluate their arguments more than once.
#pragma once

#include <stddef.h>

// Links `item` before `before`, or at the end if that is NULL.
#define IRV_LIST_INSERT(first, last, item, before) \
  do { \
    (item)->next = (before); \
    (item)->previous = (item)->next ? (item)->next->previous : (last); \
    *((item)->previous ? &(item)->previous->next : &(first)) = (item); \
    *((item)->next ? &(item)->next->previous : &(last)) = (item); \
  } while (0)

// Unlinks `item`.
#define IRV_LIST_REMOVE(first, last, item) \
  do { \
    *((item)->previous ? &(item)->previous->next : &(first)) = (item)->next; \
    *((item)->next ? &(item)->next->previous : &(last)) = (item)->previous; \
    (item)->previous = (item)->next = NULL; \
  } while (0)
