#include "oracle/interp/alias_facts.h"

#include "ir/core/attachment.h"
#include "ir/core/constant.h"

enum { MAX_LOGGED = 8192 };

bool irv_is_alias_fact(irv_md_kind kind) {
  switch (kind) {
  case IRV_KIND_TBAA:
  case IRV_KIND_TBAA_STRUCT:
  case IRV_KIND_INVARIANT_LOAD:
  case IRV_KIND_INVARIANT_GROUP:
  case IRV_KIND_ALIAS_SCOPE:
  case IRV_KIND_NOALIAS:
  case IRV_KIND_PARALLEL_LOOP_ACCESS:
  case IRV_KIND_ACCESS_GROUP: return true;
  default: return false;
  }
}

void irv_log_access(irv_machine *machine, const irv_place *place, uint64_t size, irv_access how) {
  if (!machine->policy.checked || machine->setting.is_target || !machine->run.op) return;
  if (machine->accesses.count == MAX_LOGGED) {
    irv_approximate(machine, IRV_APPROX_LOOP_METADATA);
    return;
  }
  IRV_PUSH(machine->accesses,
           (irv_logged_access){machine->run.op->value, place->object->address + place->offset, size,
                               how == IRV_ACCESS_WRITE});
}

static bool has(const irv_value *value, irv_md_kind kind) {
  return irv_attachment_get(value, kind);
}

static const irv_md_node *type_of_tag(const irv_md_node *tag) {
  return tag->num_operands >= 3 ? irv_as_node(irv_node_operand(tag, 1)) : NULL;
}

// A tag's last operand may mark the memory as constant.
static bool is_constant_tag(const irv_md_node *tag) {
  if (!tag || tag->num_operands < 3) return false;
  const bool has_path = irv_as_node(irv_node_operand(tag, 0));
  const irv_value *last = irv_md_value(irv_node_operand(tag, tag->num_operands - 1));
  uint64_t flag;
  return tag->num_operands > 2U + has_path && last && irv_const_to_uint(last, &flag) && flag & 1;
}

static bool is_char_tag(const irv_md_node *tag) {
  const irv_md_node *type = type_of_tag(tag);
  return type && type->num_operands && irv_node_operand(tag, 0) == irv_node_md(type) &&
         irv_symbol_is(irv_md_text(irv_node_operand(type, 0)), "omnipotent char");
}

// Says whether `a` may claim that nothing like `b` touches its bytes.
static bool may_deny(const irv_value *a, const irv_value *b) {
  const irv_md_node *ours = irv_attachment_get(a, IRV_KIND_TBAA);
  const irv_md_node *theirs = irv_attachment_get(b, IRV_KIND_TBAA);
  if (ours && theirs && ours != theirs && !is_char_tag(ours) && !is_char_tag(theirs)) return true;
  return is_constant_tag(ours) || has(a, IRV_KIND_INVARIANT_LOAD) ||
         has(a, IRV_KIND_INVARIANT_GROUP) || has(a, IRV_KIND_ACCESS_GROUP) ||
         has(a, IRV_KIND_PARALLEL_LOOP_ACCESS) ||
         (has(a, IRV_KIND_TBAA_STRUCT) && (theirs || has(b, IRV_KIND_TBAA_STRUCT))) ||
         (has(a, IRV_KIND_NOALIAS) && has(b, IRV_KIND_ALIAS_SCOPE));
}

bool irv_alias_facts_are_approximate(const irv_machine *machine) {
  const irv_logged_access *first = machine->accesses.items;
  for (size_t i = 0; i < machine->accesses.count; i++) {
    const irv_logged_access *a = &first[i];
    for (const irv_logged_access *b = first; b <= a; b++) {
      const bool overlap = a->address - b->address < b->size || b->address - a->address < a->size;
      if (overlap && (a->writes || b->writes) && (may_deny(a->by, b->by) || may_deny(b->by, a->by)))
        return true;
    }
  }
  return false;
}
