// Metadata: interned strings, handles on values, and nodes. All belong to the context.
//
// A change to a uniqued node re-uniques it. If an equal node exists the two merge: the changed one
// is freed and its users are changed in turn. So a plain pointer to a uniqued node or a handle may
// dangle after any change to metadata, RAUW or erasure; keep it in an irv_md_use across such calls.
#pragma once

#include "ir/core/value.h"

typedef enum IRV_PACKED irv_md_class { IRV_MD_STRING, IRV_MD_HANDLE, IRV_MD_NODE } irv_md_class;

// A tracked reference to metadata, linked into its use list. It follows replacement and merging.
// A zeroed one is empty. It must not move while it is set.
typedef struct irv_md_use {
  irv_md *md;        // may be NULL
  irv_md_node *node; // whose operand this is; NULL in an attachment, a record and so on
  struct irv_md_use *next;
  struct irv_md_use **previous;
} irv_md_use;

struct irv_md {
  irv_md_use *uses;
  irv_md_class class_;
  bool has_wrapper; // irv_md_as_value() has made a value of it
  uint32_t index;   // a node: its place in the list of the writer that last met it
};

typedef struct irv_md_string {
  irv_md md;
  const irv_symbol *text;
} irv_md_string;

// Names a value without using it. It keeps nothing alive and follows RAUW. When the value dies it
// is freed: a node's operand becomes NULL, while a debug record, a DIArgList, a call's argument and
// any other reference get the handle of poison.
typedef struct irv_md_handle {
  irv_md md;
  irv_value *value;
} irv_md_handle;

// name, spelling
// clang-format off
#define IRV_NODE_KIND_TABLE(X) \
  X(TUPLE, "") X(LOCATION, "DILocation") X(EXPRESSION, "DIExpression") X(ARG_LIST, "DIArgList") \
  X(ASSIGN_ID, "DIAssignID") X(GLOBAL_VARIABLE_EXPRESSION, "DIGlobalVariableExpression") \
  X(GENERIC, "GenericDINode") X(SUBRANGE, "DISubrange") X(GENERIC_SUBRANGE, "DIGenericSubrange") \
  X(ENUMERATOR, "DIEnumerator") X(BASIC_TYPE, "DIBasicType") \
  X(FIXED_POINT_TYPE, "DIFixedPointType") X(STRING_TYPE, "DIStringType") \
  X(SUBRANGE_TYPE, "DISubrangeType") X(DERIVED_TYPE, "DIDerivedType") \
  X(COMPOSITE_TYPE, "DICompositeType") X(SUBROUTINE_TYPE, "DISubroutineType") X(FILE, "DIFile") \
  X(COMPILE_UNIT, "DICompileUnit") X(SUBPROGRAM, "DISubprogram") \
  X(LEXICAL_BLOCK, "DILexicalBlock") X(LEXICAL_BLOCK_FILE, "DILexicalBlockFile") \
  X(NAMESPACE, "DINamespace") X(MODULE, "DIModule") X(COMMON_BLOCK, "DICommonBlock") \
  X(TEMPLATE_TYPE_PARAMETER, "DITemplateTypeParameter") \
  X(TEMPLATE_VALUE_PARAMETER, "DITemplateValueParameter") X(GLOBAL_VARIABLE, "DIGlobalVariable") \
  X(LOCAL_VARIABLE, "DILocalVariable") X(LABEL, "DILabel") X(OBJC_PROPERTY, "DIObjCProperty") \
  X(IMPORTED_ENTITY, "DIImportedEntity") X(MACRO, "DIMacro") X(MACRO_FILE, "DIMacroFile")
// clang-format on

typedef enum IRV_PACKED irv_node_kind {
#define X(name, spelling) IRV_NODE_##name,
  IRV_NODE_KIND_TABLE(X)
#undef X
} irv_node_kind;

enum { IRV_NUM_NODE_KINDS = IRV_NODE_MACRO_FILE + 1 };

typedef enum IRV_PACKED irv_storage {
  IRV_UNIQUED,   // one object for each kind, operands and numbers
  IRV_DISTINCT,  // never merged; a uniqued node that comes to hold itself turns distinct
  IRV_TEMPORARY, // a forward reference, or a node still being built
} irv_storage;

// A tuple has operands only. A debug-info node keeps its fields in operands and numbers, as
// debug_info.h lays out.
struct irv_md_node {
  irv_md md;
  irv_context *context;
  uint32_t num_operands;
  uint32_t num_numbers;
  uint32_t hash; // of the present contents
  irv_node_kind kind;
  irv_storage storage;
  bool unfiled;          // it is being re-uniqued; false between calls
  irv_md_use operands[]; // the numbers follow them
};

// The contents of a node to be made.
typedef struct irv_node_spec {
  irv_node_kind kind;
  irv_md *const *operands;
  size_t num_operands;
  const uint64_t *numbers;
  size_t num_numbers;
} irv_node_spec;

// Each returns the metadata as that class or kind, or NULL if it is NULL or something else.
static inline irv_md_node *irv_as_node(const irv_md *md) {
  return md && md->class_ == IRV_MD_NODE ? (irv_md_node *)md : NULL;
}
static inline irv_md_node *irv_as_node_of(const irv_md *md, irv_node_kind kind) {
  irv_md_node *node = irv_as_node(md);
  return node && node->kind == kind ? node : NULL;
}

// Returns the bytes of a metadata string, or NULL for anything else.
static inline const irv_symbol *irv_md_text(const irv_md *md) {
  return md && md->class_ == IRV_MD_STRING ? ((const irv_md_string *)md)->text : NULL;
}

// Returns the value that a handle names, or NULL for anything else.
static inline irv_value *irv_md_value(const irv_md *md) {
  return md && md->class_ == IRV_MD_HANDLE ? ((const irv_md_handle *)md)->value : NULL;
}

// Returns a node, which may be NULL, as metadata.
static inline irv_md *irv_node_md(const irv_md_node *node) { return (irv_md *)node; }

// Returns operand `index` of a node.
static inline irv_md *irv_node_operand(const irv_md_node *node, size_t index) {
  assert(index < node->num_operands);
  return node->operands[index].md;
}

// Returns a node's numbers.
static inline const uint64_t *irv_node_numbers(const irv_md_node *node) {
  return (const uint64_t *)(node->operands + node->num_operands);
}

// Returns how a kind of node is written, as "DILocation"; "" for a tuple.
const char *irv_node_kind_name(irv_node_kind kind);

// Returns the metadata string with these bytes.
irv_md *irv_md_string_get(irv_context *context, const char *bytes, size_t size);

// Returns the handle on `value`, which is neither a block nor wrapped metadata.
irv_md *irv_md_handle_get(irv_value *value);

// Returns the handle on `value` if it has one, else NULL.
irv_md *irv_md_handle_find(const irv_value *value);

// Returns the uniqued node with these contents, or a new distinct or temporary one.
irv_md_node *irv_node_get(irv_context *context, const irv_node_spec *spec, irv_storage storage);

// Returns the uniqued tuple of these operands.
irv_md_node *irv_node_tuple(irv_context *context, irv_md *const *operands, size_t count);

// Sets one operand and re-uniques the node. Returns the node, or the one that it merged into.
irv_md_node *irv_node_set_operand(irv_md_node *node, size_t index, irv_md *operand);

// As irv_node_set_operand(), for every occurrence of `old` at once. Either may be NULL.
irv_md_node *irv_node_replace_operand(irv_md_node *node, const irv_md *old, irv_md *replacement);

// Makes a temporary node uniqued or distinct. Returns it, or the one that it merged into.
irv_md_node *irv_node_finish(irv_md_node *temporary, irv_storage storage);

// Makes every reference to `old` one to `replacement`, and re-uniques the nodes that change. The
// replacement must be a node if an attachment or named metadata holds `old`. A temporary `old` is
// freed; any other lives on, unless it is uniqued and itself merges as a result.
void irv_node_replace_all_uses(irv_md_node *old, irv_md *replacement);

// Frees a node that nothing refers to, but perhaps itself.
void irv_node_erase(irv_md_node *node);

// Points `use`, which is no node's operand, at `md`. Set it to NULL before it goes out of scope.
void irv_md_track(irv_md_use *use, irv_md *md);

// Returns the value of type `metadata` that wraps `md`, for a call's argument. There is one for
// each, and it follows `md` through replacement and merging.
irv_value *irv_md_as_value(irv_context *context, irv_md *md);

// Returns the metadata that such a value wraps, or NULL for any other value.
irv_md *irv_value_as_md(const irv_value *value);
