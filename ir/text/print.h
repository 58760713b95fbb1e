// Writing LLVM's text. Every function appends to `out`.
#pragma once

#include "ir/core/module.h"
#include "ir/text/diagnostic.h"

// Writes a module in a spelling that release `llvm` reads (opt-14 with -opaque-pointers). With 0,
// that is the default release, or the later one that the module came from or needs. If a construct
// has no such spelling, it returns false, leaves `out` as it was, and names the construct in
// `diagnostic`, which may be NULL.
bool irv_print_module(irv_buffer *out, const irv_module *module, unsigned llvm,
                      irv_diagnostic *diagnostic);

// What the earlier parts of one text have written. A zeroed one is at the start.
typedef struct irv_print_progress {
  uint32_t nodes;
  uint32_t groups;
  unsigned record_kinds;
  bool has_flags;
  irv_module *declared; // has a global for each declaration; NULL before the first part
} irv_print_progress;

// Writes a module as the next part of one text, so that a long one never needs to be in memory at
// once. The target and the module flags are those of the first part with any, and a declaration
// is written once. The parts must not have identified structs, comdats or unnamed globals.
bool irv_print_module_part(irv_buffer *out, const irv_module *module, unsigned llvm,
                           irv_print_progress *progress, irv_diagnostic *diagnostic);

// Releases what the progress holds, and puts it at the start.
void irv_print_progress_free(irv_print_progress *progress);

// The rest is for messages. It uses the default spelling, never fails, and copes with invalid IR
// (null operands, values in no function) as long as no pointer dangles. The cost is that of the
// function concerned, not of the module: attributes are written in place, and metadata is numbered
// afresh in each call.

// Writes a definition or declaration, with a final newline.
void irv_print_function(irv_buffer *out, const irv_function *function);

// Writes "%x = add i8 %a, 1", with no indentation or final newline.
void irv_print_inst(irv_buffer *out, const irv_inst *inst);

// Writes a value as an operand: "i8 %x", "ptr @g" or "label %3".
void irv_print_operand(irv_buffer *out, const irv_value *value);

// Writes the same without the type: "%x", "@g" or "-1".
void irv_print_value(irv_buffer *out, const irv_value *value);

// Writes a type; an identified struct by its name.
void irv_print_type(irv_buffer *out, const irv_type *type);

// Writes a string, a handle or one node, as `!{i32 1, !0}`. NULL is "null".
void irv_print_md(irv_buffer *out, const irv_md *md);

// Writes an attribute, as "range(i8 0, 4)".
void irv_print_attr(irv_buffer *out, const irv_attr *attr);

// Writes `sigil`, unless it is 0, and a name, in quotes if it needs them.
void irv_print_name(irv_buffer *out, char sigil, const irv_symbol *name);
