// Debug records (#dbg_value and its kin). They stand before an instruction, and stay at their place
// in the block when it is moved or erased. Calls of llvm.dbg.* are read as records.
#pragma once

#include "ir/core/metadata.h"

typedef enum irv_record_kind {
  IRV_RECORD_VALUE,
  IRV_RECORD_DECLARE,
  IRV_RECORD_DECLARE_VALUE,
  IRV_RECORD_ASSIGN,
  IRV_RECORD_LABEL,
} irv_record_kind;

typedef enum irv_record_field {
  IRV_RECORD_DEBUG_LOC,
  IRV_RECORD_VARIABLE,   // or the DILabel; a label's record ends here
  IRV_RECORD_OPERAND,    // a handle, a DIArgList or an empty tuple
  IRV_RECORD_EXPRESSION, // all but an assignment end here
  IRV_RECORD_ASSIGN_ID,
  IRV_RECORD_ADDRESS,
  IRV_RECORD_ADDRESS_EXPRESSION,
  IRV_NUM_RECORD_FIELDS
} irv_record_field;

struct irv_record {
  irv_record *next;
  irv_record *previous; // the first record's is the last
  irv_record_kind kind;
  uint32_t num_fields;
  irv_md_use fields[]; // by irv_record_field; change one with irv_md_track()
};

// Appends a record to `list`: an instruction's `records`, or a block's `trailing_records`. `fields`
// is indexed by irv_record_field, as far as the kind goes.
irv_record *irv_record_append(irv_context *context, irv_record **list, irv_record_kind kind,
                              irv_md *const *fields);

// Removes a record from its list and frees it.
void irv_record_erase(irv_context *context, irv_record **list, irv_record *record);

// Frees every record of a list.
void irv_records_clear(irv_context *context, irv_record **list);

// Moves all records of `from` to the front of `to`.
void irv_records_prepend(irv_record **to, irv_record **from);

// Returns how a kind is written after `#dbg_` or `llvm.dbg.`.
const char *irv_record_kind_name(irv_record_kind kind);
