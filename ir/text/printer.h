// The inside of the writer. Things that are numbered (metadata, attribute groups, structs) get
// their number when first mentioned, and are defined afterwards.
#pragma once

#include "ir/core/metadata.h"
#include "ir/support/map.h"
#include "ir/support/vec.h"
#include "ir/text/print.h"
#include "ir/text/spelling.h"

// Numbers objects from `first` in the order in which they are met.
typedef struct irv_ll_numbering {
  irv_map numbers;
  IRV_VEC(const void *) items;
  uint32_t first;
} irv_ll_numbering;

typedef struct irv_ll_printer {
  irv_buffer *out;
  const irv_module *module; // NULL while writing for a message
  unsigned llvm;            // the release whose spelling is chosen, where there are several
  unsigned limit;           // the latest release whose new constructs may be written
  bool keep_old_constants;
  irv_diagnostic *diagnostic;
  irv_print_progress *progress; // NULL unless this is a part
  bool refused;
  const irv_function *function; // being written
  const irv_function *numbered; // the one whose locals are in the two arrays
  IRV_VEC(uint32_t) value_numbers;
  IRV_VEC(uint32_t) block_numbers;
  const irv_module *globals_numbered;
  irv_map global_numbers;
  IRV_VEC(const irv_md_node *) nodes; // those mentioned so far, numbered from `first_node`
  uint32_t first_node;
  irv_ll_numbering groups;
  irv_ll_numbering structs;
  irv_map struct_names; // from each type to the symbol that it is written as
  irv_map taken_names;
  uint32_t num_numbered_structs;
  unsigned record_kinds; // a bit for each kind that was written as a call
} irv_ll_printer;

static inline void put(irv_ll_printer *w, const char *text) { irv_buffer_puts(w->out, text); }
static inline void put_char(irv_ll_printer *w, char c) { irv_buffer_putc(w->out, c); }

static inline void put_uint(irv_ll_printer *w, uint64_t number) {
  if (number >= 100) {
    irv_buffer_put_uint(w->out, number);
    return;
  }
  const unsigned tens = (unsigned)number / 10, ones = (unsigned)number % 10;
  const char digits[] = {(char)('0' + (tens ? tens : ones)), (char)('0' + ones)};
  irv_buffer_add_padded(w->out, digits, 1U + (tens != 0), sizeof digits);
}

static inline void put_int(irv_ll_printer *w, int64_t number) {
  if (number < 0) put_char(w, '-');
  put_uint(w, number < 0 ? -(uint64_t)number : (uint64_t)number);
}

// Writes a word, with a space after it or before it.
static inline void put_prefix(irv_ll_printer *w, const char *word) {
  put(w, word);
  put_char(w, ' ');
}
static inline void put_suffix(irv_ll_printer *w, const char *word) {
  put_char(w, ' ');
  put(w, word);
}

// Writes the comma before item `index` of a list.
static inline void put_comma(irv_ll_printer *w, size_t index) {
  if (index) put(w, ", ");
}

// printer.c

// Notes that the release cannot read a construct. Writing goes on, to be thrown away.
void irv_ll_refuse(irv_ll_printer *w, const char *format, ...) IRV_PRINTF(2, 3);

// Refuses `name`, a construct of some `kind`, if the release is older than `since`.
static inline void require(irv_ll_printer *w, unsigned since, const char *kind, const char *name) {
  if (w->limit < since) irv_ll_refuse(w, "%s '%s'", kind, name);
}

void irv_ll_printer_free(irv_ll_printer *w);

// Returns an object's number, first giving it the next one if need be.
uint32_t irv_ll_number(irv_ll_numbering *numbering, const void *item);

// Each writes bytes in quotes, with escapes.
void irv_ll_write_bytes(irv_buffer *out, const char *bytes, size_t size);
void irv_ll_write_string(irv_ll_printer *w, const irv_symbol *text);

// Writes the name that `number` has in `table` and a space, if it has one and is not zero.
void irv_ll_write_spelling(irv_ll_printer *w, const irv_ll_spelling *table, uint32_t number);

// Writes a calling convention and a space, unless it is C's.
void irv_ll_write_convention(irv_ll_printer *w, unsigned convention);

// Writes "addrspace(N)".
void irv_ll_write_address_space(irv_ll_printer *w, uint32_t space);

// Writes ", align N", unless there is none.
void irv_ll_write_alignment(irv_ll_printer *w, irv_align align);

// print_type.c

void irv_ll_write_type(irv_ll_printer *w, const irv_type *type);

// Defines every struct that was mentioned.
void irv_ll_write_struct_definitions(irv_ll_printer *w);

// print_value.c

// Each writes a value, which may be NULL: alone, or after its type.
void irv_ll_write_value(irv_ll_printer *w, const irv_value *value);
void irv_ll_write_operand(irv_ll_printer *w, const irv_value *value);

// Writes operands `first` to `end` of a user, with their types and between commas.
void irv_ll_write_operands(irv_ll_printer *w, const irv_value *user, size_t first, size_t end);

// Writes the name or number of an argument, block or instruction, after `sigil` unless that is 0.
void irv_ll_write_local(irv_ll_printer *w, char sigil, const irv_value *local);

// Writes an integer constant in decimal, as signed.
void irv_ll_write_integer(irv_ll_printer *w, const irv_value *number);

// print_attribute.c

void irv_ll_write_attr(irv_ll_printer *w, const irv_attr *attr, bool in_group);

// Writes each attribute of a result, before a space.
void irv_ll_write_result_attrs(irv_ll_printer *w, const irv_attr_set *set);

// Writes each attribute of a parameter, after a space.
void irv_ll_write_attrs(irv_ll_printer *w, const irv_attr_set *set);

// Likewise for a function's, which in a module are a group.
void irv_ll_write_function_attrs(irv_ll_printer *w, const irv_attr_set *set);

// Defines every group that was mentioned.
void irv_ll_write_groups(irv_ll_printer *w);

// print_metadata.c

// Writes a reference to metadata, which may be NULL. Only with `allow_local` may it name locals.
void irv_ll_write_md(irv_ll_printer *w, const irv_md *md, bool allow_local);

// Writes a node's contents.
void irv_ll_write_node(irv_ll_printer *w, const irv_md_node *node);

// Writes each attachment of an instruction or global, after a space and perhaps a comma.
void irv_ll_write_attachments(irv_ll_printer *w, const irv_value *owner, bool after_comma);

// Writes a list of debug records, a line for each.
void irv_ll_write_records(irv_ll_printer *w, const irv_record *first);

// Declares the intrinsics that records were written as.
void irv_ll_write_record_declarations(irv_ll_printer *w);

// Writes the named metadata, and defines every node that was mentioned.
void irv_ll_write_all_metadata(irv_ll_printer *w);

// print_inst.c and print_call.c

// Writes an opcode, with its flags and predicate.
void irv_ll_write_operation(irv_ll_printer *w, const irv_operation *op);

// Writes the path of an extractvalue or insertvalue, each index after a comma.
void irv_ll_write_path(irv_ll_printer *w, const irv_indices *path);

// Writes operands `first` to `end` of an instruction, in brackets.
void irv_ll_write_bracketed(irv_ll_printer *w, const irv_inst *inst, size_t first, size_t end);

void irv_ll_write_inst(irv_ll_printer *w, const irv_inst *inst);

// Writes what follows the opcode and flags of a call, invoke or callbr.
void irv_ll_write_call(irv_ll_printer *w, const irv_inst *call);

// Returns the old form in which the release needs a function, which may be NULL; else NULL.
const struct irv_ll_old_intrinsic *irv_ll_form_for(irv_ll_printer *w, const irv_function *function);

// Writes the name of an intrinsic in an old form.
void irv_ll_write_old_name(irv_ll_printer *w, const irv_function *function,
                           const struct irv_ll_old_intrinsic *form);

// print_global.c

void irv_ll_write_function(irv_ll_printer *w, const irv_function *function);

// Writes a variable, alias or ifunc.
void irv_ll_write_global(irv_ll_printer *w, const irv_global *global);
