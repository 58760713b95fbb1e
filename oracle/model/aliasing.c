#include "oracle/model/aliasing.h"

#include "ir/core/attachment.h"
#include "ir/core/constant.h"

// Type descriptors form no cycles in valid IR; this keeps a walk finite in any.
enum { MAX_TYPE_DEPTH = 256 };

static const irv_md_node *node_at(const irv_md_node *node, size_t index) {
  return node && index < node->num_operands ? irv_as_node(irv_node_operand(node, index)) : NULL;
}

static uint64_t number_at(const irv_md_node *node, size_t index) {
  const irv_value *value =
      index < node->num_operands ? irv_md_value(irv_node_operand(node, index)) : NULL;
  uint64_t number;
  return value && irv_const_to_uint(value, &number) ? number : 0;
}

// A place in a type.
typedef struct path {
  const irv_md_node *type;
  uint64_t offset;
} path;

// The oldest form of tag is a scalar type itself.
static bool is_struct_path(const irv_md_node *tag) { return node_at(tag, 0); }

static path base_of(const irv_md_node *tag) {
  return is_struct_path(tag) ? (path){node_at(tag, 0), number_at(tag, 2)} : (path){tag};
}

static const irv_md_node *access_type(const irv_md_node *tag) {
  return is_struct_path(tag) ? node_at(tag, 1) : tag;
}

// A type in the sized form starts with its parent, its size and its name, and has three operands
// for each field. Any other starts with its name, and has two.
static bool is_sized(const irv_md_node *type) { return node_at(type, 0); }

// Returns the field that holds a place, or else its type's parent.
static path parent_of(path at) {
  const bool sized = is_sized(at.type);
  path parent = {node_at(at.type, !sized), at.offset};
  for (size_t i = sized ? 3 : 1; i < at.type->num_operands; i += sized ? 3 : 2)
    if (number_at(at.type, i + 1) <= at.offset)
      parent = (path){node_at(at.type, i), at.offset - number_at(at.type, i + 1)};
  return parent;
}

// Says whether `to` is reached from `from`, and stores the last type on the way.
static bool reaches(path from, path to, const irv_md_node **root) {
  for (int depth = 0; from.type && depth < MAX_TYPE_DEPTH; depth++, from = parent_of(from)) {
    if (from.type == to.type && from.offset == to.offset) return true;
    *root = from.type;
  }
  return false;
}

// Says whether a tag is of a whole struct, which overlaps its fields at any offset.
static bool is_aggregate(const irv_md_node *tag) {
  const irv_md_node *type = access_type(tag);
  return !type || type->num_operands > 3;
}

bool irv_tbaa_may_alias(const irv_md_node *a, const irv_md_node *b) {
  if (!a || !b || a == b || is_aggregate(a) || is_aggregate(b)) return true;
  const irv_md_node *ours = NULL, *theirs = NULL;
  return reaches(base_of(a), base_of(b), &ours) || reaches(base_of(b), base_of(a), &theirs) ||
         ours != theirs;
}

bool irv_tbaa_is_constant(const irv_md_node *tag) {
  if (!tag) return false;
  const size_t flag = !is_struct_path(tag) ? 2 : is_sized(node_at(tag, 0)) ? 4 : 3;
  return number_at(tag, flag) & 1;
}

bool irv_tbaa_implies(const irv_md_node *given, const irv_md_node *wanted) {
  if (!given || (irv_tbaa_is_constant(wanted) && !irv_tbaa_is_constant(given))) return false;
  const irv_md_node *ours = NULL, *theirs = NULL;
  if (is_aggregate(given) || is_aggregate(wanted) ||
      reaches(base_of(given), base_of(wanted), &ours))
    return true;
  // A distinct root has a copy in each module, and the two cannot be compared.
  reaches(base_of(wanted), (path){0}, &theirs);
  return ours != theirs && theirs && theirs->storage == IRV_DISTINCT;
}

bool irv_tbaa_field_at(const irv_md_node *fields, size_t index, irv_tbaa_field *field) {
  if (!fields || 3 * index + 2 >= fields->num_operands) return false;
  *field = (irv_tbaa_field){number_at(fields, 3 * index), number_at(fields, 3 * index + 1),
                            node_at(fields, 3 * index + 2)};
  return true;
}

bool irv_scope_list_has(const irv_md_node *list, const irv_md_node *scope) {
  for (size_t i = 0; i < list->num_operands; i++)
    if (node_at(list, i) == scope) return true;
  return false;
}

// The accesses are apart if, in some domain, `excluded` has every one of `scopes`.
bool irv_scopes_exclude(const irv_md_node *scopes, const irv_md_node *excluded,
                        irv_scope_filter *counts, void *data) {
  for (size_t i = 0; scopes && excluded && i < scopes->num_operands; i++) {
    const irv_md_node *domain = node_at(node_at(scopes, i), 1);
    bool has_all = domain;
    for (size_t k = 0; has_all && k < scopes->num_operands; k++) {
      const irv_md_node *scope = node_at(scopes, k);
      has_all = node_at(scope, 1) != domain ||
                (irv_scope_list_has(excluded, scope) && (!counts || counts(data, scope)));
    }
    if (has_all) return true;
  }
  return false;
}

bool irv_loads_constant(const irv_value *inst) {
  return irv_operation_of(inst)->code == IRV_OP_LOAD &&
         irv_tbaa_is_constant(irv_attachment_get(inst, IRV_KIND_TBAA));
}
