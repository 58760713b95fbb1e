// The functions of the C and C++ runtimes that LLVM knows by name: their signatures, what is true
// of them whatever a declaration says, and the meaning of those that irvet models.
#pragma once

#include "ir/core/function.h"

// A function that takes a bound shares the meaning of the one that takes none.
typedef enum irv_library_meaning {
  IRV_LIBRARY_UNKNOWN, // it is an unknown callee, with the attributes of its row
  IRV_LIBRARY_ALLOCATOR,
  IRV_LIBRARY_ARITHMETIC,
  IRV_LIBRARY_MEMCPY,
  IRV_LIBRARY_MEMPCPY,
  IRV_LIBRARY_MEMMOVE,
  IRV_LIBRARY_MEMSET,
  IRV_LIBRARY_MEMCMP,
  IRV_LIBRARY_BCMP,
  IRV_LIBRARY_MEMCHR,
  IRV_LIBRARY_MEMRCHR,
  IRV_LIBRARY_STRLEN,
  IRV_LIBRARY_STRCMP,
  IRV_LIBRARY_STRCHR,
  IRV_LIBRARY_STRRCHR,
  IRV_LIBRARY_STRCPY,
  IRV_LIBRARY_STPCPY,
  IRV_LIBRARY_STRCAT,
  IRV_LIBRARY_MEMCCPY,
  IRV_LIBRARY_BZERO,
  IRV_LIBRARY_BCOPY,
  IRV_LIBRARY_STRSPN,
  IRV_LIBRARY_STRCSPN,
  IRV_LIBRARY_STRSTR,
  IRV_LIBRARY_STRTOL,
  IRV_LIBRARY_STRTOUL,
  IRV_LIBRARY_STRDUP,
  IRV_LIBRARY_FFS,
  IRV_LIBRARY_FLS,
  IRV_LIBRARY_ISDIGIT,
  IRV_LIBRARY_ISASCII,
  IRV_LIBRARY_TOASCII,
  IRV_LIBRARY_PRINTF,
  IRV_LIBRARY_FPRINTF,
  IRV_LIBRARY_SPRINTF,
  IRV_LIBRARY_PUTS,
  IRV_LIBRARY_PUTCHAR,
  IRV_LIBRARY_FWRITE,
  IRV_LIBRARY_EXIT,
  IRV_LIBRARY_ERRNO_LOCATION,
  IRV_LIBRARY_NO_EFFECT, // this call does nothing, and gives 0
  IRV_NUM_LIBRARY_MEANINGS
} irv_library_meaning;

typedef enum irv_library_trait {
  IRV_LIBRARY_REWRITTEN = 1 << 0, // LLVM may fold a call of it, or turn it into another
  IRV_LIBRARY_MAY_THROW = 1 << 1,
  IRV_LIBRARY_MAY_HANG = 1 << 2,
  IRV_LIBRARY_MAY_FREE = 1 << 3,
  IRV_LIBRARY_ZEROES = 1 << 4, // an allocator whose memory starts as zeros
  IRV_LIBRARY_NEVER_RETURNS = 1 << 5,
  IRV_LIBRARY_CHECKS_SIZE = 1 << 6, // it aborts if it would write more than its last argument says
} irv_library_trait;

typedef struct irv_library_function {
  const char *names; // with a space between each two
  // A letter for the result, then one for each parameter; NULL if only the name is known.
  //   v void   i int   z size_t   n any integer   s the result's type   ? anything   . more
  //   f float or double: the name then ends in `f` or not
  //   p pointer   A noalias result   c not captured   = returned
  //   r only read and not captured   R only read   w only written and not captured   W only written
  // An allocator has S for its size, N for a count, L for an alignment and F for what it frees.
  const char *signature;
  irv_memory_effects effects;
  unsigned traits; // a set of irv_library_trait
  irv_library_meaning meaning;
  irv_intrinsic intrinsic; // of arithmetic; none for fmod, which is frem
} irv_library_function;

// Says whether LLVM may know a function of this name.
bool irv_is_library_name(const irv_symbol *name);

// Returns the row of a direct call's callee, or NULL. A call that is `nobuiltin`, or whose type is
// not the row's, gets a row that claims nothing. Any declaration with allockind is an allocator.
const irv_library_function *irv_library_function_of(const irv_inst *call);

// Returns the attributes of the function that an indirect call has reached, with all that its row
// says added if it is the library's. LLVM uses those once it has made the call direct. `call` may
// be NULL.
const irv_attr_list *irv_attrs_through_pointer(const irv_inst *call, const irv_function *callee);

// Says whether the attributes of a call, and of the function that it is in, let LLVM take its
// callee for the library's.
bool irv_is_builtin_call(const irv_inst *call);

// Returns `attrs`, of the function or of a call, with all that a row says added.
const irv_attr_list *irv_with_library_attrs(const irv_library_function *row,
                                            const irv_function *function,
                                            const irv_attr_list *attrs);

enum { IRV_NO_ARGUMENT = -1 };

// What a call of an allocator does, and which of its arguments say how.
typedef struct irv_allocator {
  unsigned kind; // a set of irv_alloc_kind; 0 if the attributes do not say enough

  int size, count, align, freed;
  uint32_t family; // a hash, never 0: an object must be freed by the family that made it
  bool throws;     // it fails by unwinding, and never gives null
} irv_allocator;

// Describes a call whose row has the meaning IRV_LIBRARY_ALLOCATOR.
irv_allocator irv_allocator_of(const irv_library_function *row, const irv_inst *call);

// Returns the family that has this name in "alloc-family".
uint32_t irv_allocator_family(const char *name);

// Returns the name of an attribute that `after`, a declaration of the same function as `before`,
// adds though nothing makes it true and no run checks it; or NULL.
const char *irv_invented_attribute(const irv_function *before, const irv_function *after);

// Says whether errno may lie in a global, or in an object that is none if that is NULL.
bool irv_may_be_errno(const irv_global *global);
