// The table of invariants. Their names are stable: findings and scripts hold them.
// docs/invariants.md says what each demands.
#pragma once

#include "ir/support/compiler.h"

// name, stable name, group (as in irv_check_group)
// clang-format off
#define IRV_INVARIANT_TABLE(X) \
  /* types and constants */ \
  X(TYPE_FORM, "type-form", RULES) \
  X(TARGET_TYPE, "target-type", RULES) \
  X(CONSTANT_FORM, "constant-form", RULES) \
  X(BLOCK_ADDRESS, "block-address", RULES) \
  X(PTRAUTH, "ptrauth", RULES) \
  X(UNRESOLVED, "unresolved", RULES) \
  /* instructions */ \
  X(OPERAND_COUNT, "operand-count", RULES) \
  X(OPERAND_KIND, "operand-kind", RULES) \
  X(OPERAND_SCOPE, "operand-scope", RULES) \
  X(OPERAND_TYPE, "operand-type", RULES) \
  X(RESULT_TYPE, "result-type", RULES) \
  X(FLAGS, "flags", RULES) \
  X(PREDICATE, "predicate", RULES) \
  X(CAST, "cast", RULES) \
  X(INDEX, "index", RULES) \
  X(SHUFFLE_MASK, "shuffle-mask", RULES) \
  X(SIZED, "sized", RULES) \
  X(ALIGNMENT, "alignment", RULES) \
  X(ATOMIC, "atomic", RULES) \
  X(SWIFTERROR, "swifterror", RULES) \
  /* control flow */ \
  X(TERMINATOR, "terminator", RULES) \
  X(ENTRY_BLOCK, "entry-block", RULES) \
  X(RETURN_TYPE, "return-type", RULES) \
  X(SWITCH_CASE, "switch-case", RULES) \
  X(PHI_PLACE, "phi-place", RULES) \
  X(PHI_INCOMING, "phi-incoming", RULES) \
  X(DOMINANCE, "dominance", RULES) \
  X(PERSONALITY, "personality", RULES) \
  X(PAD_PLACE, "pad-place", RULES) \
  X(PAD_EDGE, "pad-edge", RULES) \
  X(PAD_PARENT, "pad-parent", RULES) \
  X(LANDINGPAD, "landingpad", RULES) \
  X(FUNCLET_UNWIND, "funclet-unwind", RULES) \
  /* calls */ \
  X(CALL_SIGNATURE, "call-signature", RULES) \
  X(CALL_ATTRIBUTE, "call-attribute", RULES) \
  X(CALLING_CONVENTION, "calling-convention", RULES) \
  X(MUSTTAIL, "musttail", RULES) \
  X(BUNDLE, "bundle", RULES) \
  X(INLINE_ASM, "inline-asm", RULES) \
  X(CONVERGENCE, "convergence", RULES) \
  X(INTRINSIC_USE, "intrinsic-use", RULES) \
  X(INTRINSIC_SIGNATURE, "intrinsic-signature", RULES) \
  X(INTRINSIC_ARGUMENT, "intrinsic-argument", RULES) \
  X(IMMEDIATE, "immediate", RULES) \
  X(GARBAGE_COLLECTION, "garbage-collection", RULES) \
  X(PREALLOCATED, "preallocated", RULES) \
  /* attributes */ \
  X(ATTRIBUTE_PLACE, "attribute-place", RULES) \
  X(ATTRIBUTE_TYPE, "attribute-type", RULES) \
  X(ATTRIBUTE_CONFLICT, "attribute-conflict", RULES) \
  X(ATTRIBUTE_VALUE, "attribute-value", RULES) \
  /* globals */ \
  X(FUNCTION_SIGNATURE, "function-signature", RULES) \
  X(LINKAGE, "linkage", RULES) \
  X(VISIBILITY, "visibility", RULES) \
  X(COMDAT, "comdat", RULES) \
  X(VARIABLE, "variable", RULES) \
  X(SPECIAL_GLOBAL, "special-global", RULES) \
  X(ALIAS, "alias", RULES) \
  X(IFUNC, "ifunc", RULES) \
  /* metadata */ \
  X(MODULE_FLAG, "module-flag", RULES) \
  X(NAMED_METADATA, "named-metadata", RULES) \
  X(METADATA_SCOPE, "metadata-scope", RULES) \
  X(ATTACHMENT_PLACE, "attachment-place", RULES) \
  X(ATTACHMENT_FORM, "attachment-form", RULES) \
  X(RANGE, "range", RULES) \
  X(PROFILE, "profile", RULES) \
  X(TBAA, "tbaa", RULES) \
  X(ALIAS_SCOPE, "alias-scope", RULES) \
  /* debug info */ \
  X(DEBUG_FIELD, "debug-field", DEBUG_INFO) \
  X(DEBUG_TAG, "debug-tag", DEBUG_INFO) \
  X(DEBUG_NODE, "debug-node", DEBUG_INFO) \
  X(DEBUG_EXPRESSION, "debug-expression", DEBUG_INFO) \
  X(DEBUG_FRAGMENT, "debug-fragment", DEBUG_INFO) \
  X(DEBUG_UNIT, "debug-unit", DEBUG_INFO) \
  X(DEBUG_ATTACHMENT, "debug-attachment", DEBUG_INFO) \
  X(DEBUG_SCOPE, "debug-scope", DEBUG_INFO) \
  X(DEBUG_CALL, "debug-call", DEBUG_INFO) \
  X(DEBUG_RECORD, "debug-record", DEBUG_INFO) \
  X(DEBUG_ASSIGNMENT, "debug-assignment", DEBUG_INFO) \
  /* what no text shows */ \
  X(OPERAND_LINK, "operand-link", LINKS) \
  X(USE_LIST, "use-list", LINKS) \
  X(PARENT_LINK, "parent-link", LINKS) \
  X(NUMBERING, "numbering", LINKS) \
  X(UNIQUE_NAME, "unique-name", LINKS) \
  X(ATTACHMENT_LIST, "attachment-list", LINKS) \
  X(METADATA_LINK, "metadata-link", LINKS) \
  X(METADATA_USE_LIST, "metadata-use-list", LINKS) \
  X(TYPE_FILING, "type-filing", CONTEXT) \
  X(UNIQUE_TYPE, "unique-type", CONTEXT) \
  X(CONSTANT_FILING, "constant-filing", CONTEXT) \
  X(UNIQUE_CONSTANT, "unique-constant", CONTEXT) \
  X(NODE_FILING, "node-filing", CONTEXT) \
  X(UNIQUE_NODE, "unique-node", CONTEXT) \
  X(HANDLE, "handle", CONTEXT) \
  X(DEAD_ATTACHMENT, "dead-attachment", CONTEXT)
// clang-format on

typedef enum irv_invariant {
#define X(name, spelling, group) IRV_INV_##name,
  IRV_INVARIANT_TABLE(X)
#undef X
      IRV_NUM_INVARIANTS
} irv_invariant;

// Returns an invariant's stable name.
const char *irv_invariant_name(irv_invariant invariant);
