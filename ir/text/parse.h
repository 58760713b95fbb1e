// Reading LLVM's text, as releases 14 to 23 write it. Old forms are upgraded to LLVM 22's (typed
// pointers, memory attributes, nocapture, debug intrinsics, changed intrinsics), and nothing is
// folded. The parser checks what LLVM's parser does, operand types included; the rules of LLVM's
// verifier are the checker's.
#pragma once

#include "ir/core/module.h"
#include "ir/text/diagnostic.h"

enum { IRV_MAX_NESTING = 1000, IRV_MAX_SPLAT_LANES = 1 << 16, IRV_MAX_TEXT_BYTES = 1 << 30 };

// Zero is the default throughout, and so is a NULL pointer to options.
typedef struct irv_parse_options {
  const char *name; // of the input, for diagnostics; by default the path, or "<input>"
  // The release that wrote the text, if it is known. It matters only where one spelling changed its
  // meaning: an undef lane in a shuffle mask is kept as undef unless this is 17 or more. A
  // release past the newest gets leniency for words that irvet does not know: see `unreadable` in
  // global.h, and irv_attr_is_unfamiliar().
  unsigned llvm;
  const char *layout; // replaces the text's data layout, as opt's -data-layout does
} irv_parse_options;

// Returns a new module of `context`, or NULL after filling in `diagnostic`. `text` needs no
// terminator, and is not kept. After a failure the context is as sound as before.
irv_module *irv_parse(irv_context *context, const char *text, size_t size,
                      const irv_parse_options *options, irv_diagnostic *diagnostic);

// As irv_parse(), for a file, or for stdin if `path` is "-". Bitcode is read through llvm-dis.
irv_module *irv_parse_file(irv_context *context, const char *path, const irv_parse_options *options,
                           irv_diagnostic *diagnostic);

// Appends to `out` the text that irv_parse_file() would parse. Returns false after filling in
// `diagnostic`.
bool irv_read_ir_text(const char *path, irv_buffer *out, irv_diagnostic *diagnostic);

// Returns the type that a whole C string spells, as "<2 x i8>"; else NULL and a diagnostic.
const irv_type *irv_parse_type(irv_context *context, const char *text, irv_diagnostic *diagnostic);

// Returns the constant that a whole C string spells: "-1" or "<i8 1, i8 poison>" if `type` is
// given, "i8 -1" if it is NULL. It may name the module's globals. Else NULL and a diagnostic.
irv_value *irv_parse_constant(irv_module *module, const irv_type *type, const char *text,
                              irv_diagnostic *diagnostic);
