// A context owns everything: modules, and the types, constants, strings, attributes and metadata
// that they share. It is for one thread at a time.
#pragma once

#include "ir/core/fwd.h"

// An interned byte string: equal bytes, same address. It lives as long as its context.
struct irv_symbol {
  uint32_t size;
  uint32_t hash; // of the bytes
  char data[];   // may hold any byte; a NUL follows the last
};

// Returns a new, empty context.
irv_context *irv_context_create(void);

// Frees the context and all that was made in it, modules included. NULL is allowed.
void irv_context_destroy(irv_context *context);

// Returns the symbol with these bytes.
const irv_symbol *irv_intern(irv_context *context, const char *bytes, size_t size);

// Returns the symbol for a C string.
const irv_symbol *irv_intern_text(irv_context *context, const char *text);

// Returns the symbol with these bytes, or NULL if it was never interned.
const irv_symbol *irv_symbol_find(const irv_context *context, const char *bytes, size_t size);

// Says whether `symbol`, which may be NULL, is exactly `text`.
bool irv_symbol_is(const irv_symbol *symbol, const char *text);

// Says whether `symbol`, which may be NULL, starts with `prefix`.
bool irv_symbol_starts_with(const irv_symbol *symbol, const char *prefix);
