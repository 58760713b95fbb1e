// Changes to a function that no run of it shows.
#include "oracle/model/interface.h"

#include "ir/analysis/loops.h"
#include "ir/core/call.h"
#include "ir/core/module.h"
#include "ir/support/hash.h"
#include "ir/support/vec.h"
#include "oracle/callers.h"
#include "oracle/identity.h"
#include "oracle/model/attributes.h"
#include "oracle/model/captures.h"
#include "oracle/model/floats.h"
#include "oracle/model/library.h"

#include <string.h>

#define PROGRESS "llvm.loop.mustprogress"

bool irv_same_shape(const irv_type *a, const irv_type *b) {
  if (a == b) return true;
  if (!a || !b || a->kind != b->kind || a->count != b->count || a->packed != b->packed ||
      a->variadic != b->variadic || a->num_members != b->num_members ||
      (!irv_type_is_aggregate(a) && a->kind != IRV_TYPE_FUNCTION))
    return false;
  for (uint32_t i = 0; i < a->num_members; i++)
    if (!irv_same_shape(a->members[i], b->members[i])) return false;
  return irv_same_shape(a->element, b->element);
}

bool irv_same_abi(const irv_attr_set *a, const irv_attr_set *b) {
  for (irv_attr_kind kind = 0; a != b && kind < IRV_ATTR_STRING; kind++) {
    if (irv_attr_meaning_of(kind) != IRV_MEANS_ABI) continue;
    const irv_attr *x = irv_attr_find(a, kind), *y = irv_attr_find(b, kind);
    if (x && y ? x->number != y->number || !irv_same_shape(x->type, y->type) : x != y) return false;
  }
  // The alignment of a byval argument is that of its place on the stack.
  return !irv_attr_has(a, IRV_ATTR_BYVAL) ||
         irv_attr_number(a, IRV_ATTR_ALIGN) == irv_attr_number(b, IRV_ATTR_ALIGN);
}

uint64_t irv_abi_hash(const irv_attr_set *attrs) {
  uint64_t hash = 0;
  for (uint32_t i = 0; attrs && i < attrs->count; i++) {
    const irv_attr *attr = &attrs->items[i];
    if (irv_attr_meaning_of(attr->kind) == IRV_MEANS_ABI)
      hash =
          irv_hash_pointer(irv_hash_mix(irv_hash_mix(hash, attr->kind), attr->number), attr->type);
  }
  return hash;
}

bool irv_passes_values_alike(const irv_function *source, const irv_function *target) {
  const irv_attr_list *a = source->global.props.attrs, *b = target->global.props.attrs;
  bool same = irv_same_abi(irv_attrs_of_result(a), irv_attrs_of_result(b));
  for (uint32_t i = 0; same && a != b && i < source->num_arguments; i++)
    same = irv_same_abi(irv_attrs_of_parameter(a, i), irv_attrs_of_parameter(b, i));
  return same;
}

// A loop that was inlined brings its properties along, so the source's callees count too.
static bool gains_loop_property(const irv_function *source, const irv_function *target,
                                const char *name) {
  if (!irv_has_loop_property(target, name)) return false;
  IRV_VEC(const irv_function *) work = {0};
  irv_map seen = {0};
  IRV_PUSH(work, source);
  bool found = false;
  while (work.count && !found) {
    const irv_function *function = IRV_POP(work);
    found = irv_has_loop_property(function, name) ||
            (!strcmp(name, PROGRESS) && irv_function_has_attr(function, IRV_ATTR_MUSTPROGRESS));
    IRV_FOR_EACH_BLOCK (block, function) {
      IRV_FOR_EACH_INST (inst, block) {
        const irv_function *callee = irv_inst_is_call(inst) ? irv_call_function(inst) : NULL;
        if (callee && callee->first && irv_map_add(&seen, callee)) IRV_PUSH(work, callee);
      }
    }
  }
  IRV_VEC_FREE(work);
  irv_map_free(&seen);
  return !found;
}

const char *irv_callee_change(const irv_function *source, const irv_function *target) {
  if (!irv_passes_values_alike(source, target)) return "a changed way of passing a value";
  const irv_value *a = irv_operand(irv_function_value(source), IRV_FUNCTION_PERSONALITY);
  const irv_value *b = irv_operand(irv_function_value(target), IRV_FUNCTION_PERSONALITY);
  if (a && b && !irv_same_constant(a, b)) return "a changed personality";
  if (!irv_same_constant(irv_operand(irv_function_value(source), IRV_FUNCTION_PROLOGUE),
                         irv_operand(irv_function_value(target), IRV_FUNCTION_PROLOGUE)))
    return "changed prologue data";
  if (irv_function_has_attr(target, IRV_ATTR_ALLOCKIND) &&
      !irv_function_has_attr(source, IRV_ATTR_ALLOCKIND))
    return "an added allockind";
  if (irv_fast_math_of_function(target) & ~irv_fast_math_of_function(source))
    return "an added fast-math attribute";
  if (irv_is_address_newly_captured(source, target))
    return "an address that only the target may capture";
  if (gains_loop_property(source, target, "llvm.loop.parallel_accesses"))
    return "an added llvm.loop.parallel_accesses";
  if (gains_loop_property(source, target, PROGRESS)) return "an added llvm.loop.mustprogress";
  return NULL;
}

const char *irv_interface_change(const irv_function *source, const irv_function *target) {
  const irv_global *a = &source->global, *b = &target->global;
  if (a->module->layout != b->module->layout) return "a changed data layout";
  if (a->props.calling_convention != b->props.calling_convention)
    return "a changed calling convention";
  if (a->module != b->module && a->props.linkage != b->props.linkage) return "a changed linkage";
  return irv_callee_change(source, target);
}

const irv_symbol *irv_lost_tail_callee(const irv_function *source, const irv_function *target) {
  irv_map callees = {0};
  const irv_function *functions[] = {source, target};
  const irv_symbol *lost = NULL;
  bool keeps_one = false;
  for (size_t side = 0; side < 2 && (!side || callees.count); side++) {
    IRV_FOR_EACH_BLOCK (block, functions[side]) {
      const irv_inst *call = block->last->op.code == IRV_OP_RET ? block->last->previous : NULL;
      const irv_symbol *name = call && irv_inst_is_call(call) ? irv_call_callee(call)->name : NULL;
      const bool must = name && call->op.tail == IRV_TAIL_MUST;
      if (!side && must) irv_map_add(&callees, name);
      keeps_one |= side && must;
      if (side && name && irv_map_find(&callees, name)) lost = name;
    }
  }
  irv_map_free(&callees);
  return keeps_one ? NULL : lost;
}

// Says whether an attribute claims nothing, or may follow from those that a function has at the
// same `place` or as a `whole`.
static bool needs_no_body(irv_attr_kind kind, const irv_attr_set *place,
                          const irv_attr_set *whole) {
  switch (kind) {
  case IRV_ATTR_STRING:
  case IRV_ATTR_NULL_POINTER_IS_VALID:
  case IRV_ATTR_CONVERGENT: return true;
  case IRV_ATTR_MUSTPROGRESS: return irv_attr_has(whole, IRV_ATTR_WILLRETURN);
  case IRV_ATTR_NOFREE:
  case IRV_ATTR_NOSYNC:
  case IRV_ATTR_WILLRETURN:
  case IRV_ATTR_CAPTURES:
  case IRV_ATTR_READNONE:
  case IRV_ATTR_READONLY:
  case IRV_ATTR_WRITEONLY:
  case IRV_ATTR_NONNULL:
  case IRV_ATTR_NOUNDEF:
  case IRV_ATTR_NOALIAS:
    return irv_attr_has(whole, IRV_ATTR_MEMORY) || irv_attr_has(whole, IRV_ATTR_NOFREE) ||
           (place != whole && place);
  default: return false;
  }
}

static const char *new_claim_in(const irv_attr_set *before, const irv_attr_set *after,
                                const irv_attr_set *whole) {
  for (uint32_t i = 0; after && before != after && i < after->count; i++) {
    const irv_attr *attr = &after->items[i], *old = irv_attr_find(before, attr->kind);
    const irv_attr_meaning meaning = irv_attr_meaning_of(attr->kind);
    if ((meaning == IRV_MEANS_VALUE || meaning == IRV_MEANS_BEHAVIOUR) &&
        !needs_no_body(attr->kind, before, whole) &&
        (!old || (attr->kind == IRV_ATTR_MEMORY && old->number & ~attr->number)))
      return irv_attr_kinds[attr->kind].name;
  }
  return NULL;
}

const char *irv_new_claim(const irv_function *source, const irv_function *target) {
  const irv_attr_list *a = irv_attrs_through_pointer(NULL, source), *b = target->global.props.attrs;
  const irv_attr_set *whole = irv_attrs_of_function(a);
  const char *claim = new_claim_in(whole, irv_attrs_of_function(b), whole);
  if (!claim) claim = new_claim_in(irv_attrs_of_result(a), irv_attrs_of_result(b), whole);
  for (size_t i = 0; !claim && a != b && i < source->num_arguments; i++)
    claim = new_claim_in(irv_attrs_of_parameter(a, i), irv_attrs_of_parameter(b, i), whole);
  return claim;
}

const char *irv_new_claim_through_pointer(const irv_function *source, const irv_function *target) {
  if (source->first || target->first || source->intrinsic ||
      source->global.props.attrs == target->global.props.attrs ||
      source->num_arguments != target->num_arguments)
    return NULL;
  const char *claim = irv_new_claim(source, target);
  return claim && irv_has_address_taken(target) ? claim : NULL;
}
