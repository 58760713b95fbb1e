// Debug-info nodes: the schema of their fields, and getters and setters by field. debug_build.h
// has shorthands for making the common ones.
//
// A node keeps each field either as an operand or as a number, in the order of its schema. Three
// kinds are lists instead: a DIExpression's numbers are its elements, a DIArgList's operands are
// its handles, and a GenericDINode's own operands follow those of its fields.
#pragma once

#include "ir/core/dwarf.h"
#include "ir/core/metadata.h"

// Every field of any node: name, spelling.
// clang-format off
#define IRV_DI_FIELD_TABLE(X) \
  X(ALIGN, "align") X(ALLOCATED, "allocated") X(ANNOTATIONS, "annotations") \
  X(API_NOTES, "apinotes") X(ARG, "arg") X(ASSOCIATED, "associated") X(ATOM_GROUP, "atomGroup") \
  X(ATOM_RANK, "atomRank") X(ATTRIBUTES, "attributes") X(BASE_TYPE, "baseType") X(BIAS, "bias") \
  X(BIT_STRIDE, "bitStride") X(CC, "cc") X(CHECKSUM, "checksum") X(CHECKSUM_KIND, "checksumkind") \
  X(COLUMN, "column") X(CONFIG_MACROS, "configMacros") X(CONTAINING_TYPE, "containingType") \
  X(CORO_SUSPEND_INDEX, "coroSuspendIdx") X(COUNT, "count") X(DATA_LOCATION, "dataLocation") \
  X(DATA_SIZE, "dataSize") X(DEBUG_INFO_FOR_PROFILING, "debugInfoForProfiling") \
  X(DECLARATION, "declaration") X(DEFAULTED, "defaulted") X(DENOMINATOR, "denominator") \
  X(DIALECT, "dialect") X(DIRECTORY, "directory") X(DISCRIMINATOR, "discriminator") \
  X(DWARF_ADDRESS_SPACE, "dwarfAddressSpace") X(DWO_ID, "dwoId") X(ELEMENTS, "elements") \
  X(EMISSION_KIND, "emissionKind") X(ENCODING, "encoding") X(ENTITY, "entity") \
  X(ENUM_KIND, "enumKind") X(ENUMS, "enums") X(EXPORT_SYMBOLS, "exportSymbols") X(EXPR, "expr") \
  X(EXTRA_DATA, "extraData") X(FACTOR, "factor") X(FILE, "file") X(FILENAME, "filename") \
  X(FLAGS, "flags") X(GETTER, "getter") X(GLOBALS, "globals") X(HEADER, "header") \
  X(IDENTIFIER, "identifier") X(IMPORTS, "imports") X(INCLUDE_PATH, "includePath") \
  X(INLINED_AT, "inlinedAt") X(IS_ARTIFICIAL, "isArtificial") X(IS_DECL, "isDecl") \
  X(IS_DEFINITION, "isDefinition") X(IS_IMPLICIT_CODE, "isImplicitCode") X(IS_LOCAL, "isLocal") \
  X(IS_OPTIMIZED, "isOptimized") X(IS_UNSIGNED, "isUnsigned") \
  X(KEY_INSTRUCTIONS, "keyInstructions") X(KIND, "kind") X(LANGUAGE, "language") X(LINE, "line") \
  X(LINKAGE_NAME, "linkageName") X(LOWER_BOUND, "lowerBound") X(MACROS, "macros") X(NAME, "name") \
  X(NAME_TABLE_KIND, "nameTableKind") X(NODES, "nodes") \
  X(NUM_EXTRA_INHABITANTS, "num_extra_inhabitants") X(NUMERATOR, "numerator") X(OFFSET, "offset") \
  X(PRODUCER, "producer") X(PTR_AUTH_AUTHENTICATES_NULL, "ptrAuthAuthenticatesNullValues") \
  X(PTR_AUTH_EXTRA_DISCRIMINATOR, "ptrAuthExtraDiscriminator") \
  X(PTR_AUTH_IS_ADDRESS_DISCRIMINATED, "ptrAuthIsAddressDiscriminated") \
  X(PTR_AUTH_ISA_POINTER, "ptrAuthIsaPointer") X(PTR_AUTH_KEY, "ptrAuthKey") \
  X(RANGES_BASE_ADDRESS, "rangesBaseAddress") X(RANK, "rank") X(RETAINED_NODES, "retainedNodes") \
  X(RETAINED_TYPES, "retainedTypes") X(RUNTIME_LANG, "runtimeLang") \
  X(RUNTIME_VERSION, "runtimeVersion") X(SCOPE, "scope") X(SCOPE_LINE, "scopeLine") X(SDK, "sdk") \
  X(SETTER, "setter") X(SIZE, "size") X(SOURCE, "source") \
  X(SOURCE_LANGUAGE_NAME, "sourceLanguageName") \
  X(SOURCE_LANGUAGE_VERSION, "sourceLanguageVersion") X(SP_FLAGS, "spFlags") \
  X(SPECIFICATION, "specification") X(SPLIT_DEBUG_FILENAME, "splitDebugFilename") \
  X(SPLIT_DEBUG_INLINING, "splitDebugInlining") X(STRIDE, "stride") \
  X(STRING_LENGTH, "stringLength") X(STRING_LENGTH_EXPRESSION, "stringLengthExpression") \
  X(STRING_LOCATION_EXPRESSION, "stringLocationExpression") X(SYSROOT, "sysroot") X(TAG, "tag") \
  X(TARGET_FUNC_NAME, "targetFuncName") X(TEMPLATE_PARAMS, "templateParams") \
  X(THIS_ADJUSTMENT, "thisAdjustment") X(THROWN_TYPES, "thrownTypes") X(TYPE, "type") \
  X(TYPES, "types") X(UNIT, "unit") X(UPPER_BOUND, "upperBound") X(VALUE, "value") X(VAR, "var") \
  X(VIRTUAL_INDEX, "virtualIndex") X(VTABLE_HOLDER, "vtableHolder")
// clang-format on

typedef enum IRV_PACKED irv_di_field {
#define X(name, spelling) IRV_DI_##name,
  IRV_DI_FIELD_TABLE(X)
#undef X
} irv_di_field;

// What a field holds.
typedef enum IRV_PACKED irv_di_form {
  // Operands. Each may be NULL.
  IRV_DI_FORM_METADATA, // any metadata
  IRV_DI_FORM_STRING,   // a string; an empty one is NULL
  IRV_DI_FORM_BOUND,    // metadata, where a signed number is the handle of an i64
  IRV_DI_FORM_SIZE,     // metadata, where an unsigned number is the handle of an i64
  IRV_DI_FORM_BIG,      // the handle of an integer, read as signed, of 64 bits or more
  // Numbers.
  IRV_DI_FORM_UNSIGNED,
  IRV_DI_FORM_SIGNED, // 32 bits, sign-extended
  IRV_DI_FORM_BOOL,
  IRV_DI_FORM_NAMED, // one of a group's constants, or any number
  IRV_DI_FORM_FLAGS, // a set of a group's constants
} irv_di_form;

typedef enum irv_di_trait {
  IRV_DI_REQUIRED = 1 << 0,   // the text must give it
  IRV_DI_NOT_NULL = 1 << 1,   // the text may not give it as null or empty
  IRV_DI_ALWAYS = 1 << 2,     // it is printed even at its default
  IRV_DI_KEEP_EMPTY = 1 << 3, // an empty string differs from none
} irv_di_trait;

// The default of a number that may be absent.
#define IRV_DI_ABSENT UINT32_MAX

typedef struct irv_di_rule {
  irv_di_field field;
  irv_di_form form;
  uint8_t traits;        // a set of irv_di_trait
  uint8_t bits;          // a number: how many it may have
  irv_dwarf_group group; // a named number, or flags
  uint8_t since;         // the first release that reads it; 0 for all
  uint32_t fallback;     // a number: its default
} irv_di_rule;

typedef struct irv_di_schema {
  const irv_di_rule *rules; // in the order in which they are printed
  uint8_t count;
  uint8_t since; // the first release that reads this kind of node; 0 for all
} irv_di_schema;

extern const irv_di_schema irv_di_schemas[IRV_NUM_NODE_KINDS];

// Says whether a field is kept as an operand rather than as a number.
static inline bool irv_di_is_operand(const irv_di_rule *rule) {
  return rule->form < IRV_DI_FORM_UNSIGNED;
}

// Returns a field's spelling.
const char *irv_di_field_name(irv_di_field field);

// Returns the rule for a field of a kind of node, or NULL if it has no such field. If `slot` is not
// NULL, it gets the field's index among the node's operands or numbers.
const irv_di_rule *irv_di_find(irv_node_kind kind, irv_di_field field, size_t *slot);

// Getters. `node` may be NULL or of any kind: without such a field they return NULL or 0.
irv_md *irv_di_operand(const irv_md_node *node, irv_di_field field);
irv_md_node *irv_di_node(const irv_md_node *node, irv_di_field field);      // NULL unless a node
const irv_symbol *irv_di_text(const irv_md_node *node, irv_di_field field); // NULL unless a string
uint64_t irv_di_number(const irv_md_node *node, irv_di_field field);

// If an operand field holds an integer constant that fits, stores it sign-extended and returns
// true.
bool irv_di_constant(const irv_md_node *node, irv_di_field field, int64_t *result);

// Sets an operand field, as irv_node_set_operand() does.
irv_md_node *irv_di_set_operand(irv_md_node *node, irv_di_field field, irv_md *operand);

enum { IRV_DI_MAX_OPERANDS = 20, IRV_DI_MAX_NUMBERS = 12, IRV_DI_MAX_FIELDS = 32 };

// The fields of a node to be made. It is not for tuples, expressions or argument lists.
typedef struct irv_di_draft {
  irv_node_kind kind;
  uint8_t num_operands;
  uint8_t num_numbers;
  irv_md *operands[IRV_DI_MAX_OPERANDS];
  uint64_t numbers[IRV_DI_MAX_NUMBERS];
} irv_di_draft;

// Each returns a draft: with every field at its default, or as `node` has it.
irv_di_draft irv_di_draft_of_kind(irv_node_kind kind);
irv_di_draft irv_di_draft_of_node(const irv_md_node *node);

// Each sets a field that the draft's kind has.
void irv_di_put_operand(irv_di_draft *draft, irv_di_field field, irv_md *operand);
void irv_di_put_number(irv_di_draft *draft, irv_di_field field, uint64_t number);

// Returns the uniqued node with the draft's fields, or a new distinct or temporary one.
irv_md_node *irv_di_get(irv_context *context, const irv_di_draft *draft, irv_storage storage);

// Tests of a node's kind, by LLVM's classes. Each is false for NULL and for what is no node.
bool irv_di_is_type(const irv_md *md);
bool irv_di_is_scope(const irv_md *md);       // types are scopes too
bool irv_di_is_local_scope(const irv_md *md); // a subprogram or a lexical block of either kind

// Returns the subprogram that a location, local variable, label or local scope lies in, by its
// chain of scopes. Returns NULL if the chain is broken or circular, or `node` is NULL.
irv_md_node *irv_di_subprogram(const irv_md_node *node);

// Returns the last location in a chain of `inlinedAt`, the one in the function that holds the code
// now. Returns NULL if the chain is broken or circular, or `location` is no location.
irv_md_node *irv_di_outermost_location(const irv_md_node *location);

// Returns a module's "Debug Info Version" flag, or 0.
uint64_t irv_di_version(const irv_module *module);

enum { IRV_DI_VERSION = 3 };

// Removes locations, debug records, debug attachments and !llvm.dbg.*, from one function or a whole
// module. Returns whether there were any.
bool irv_di_strip_function(irv_function *function);
bool irv_di_strip(irv_module *module);
