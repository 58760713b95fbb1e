// Changes to a function that no run of it shows.
#include "oracle/model/interface.h"

#include "ir/analysis/loops.h"
#include "ir/core/call.h"
#include "ir/core/module.h"
#include "ir/support/hash.h"
#include "ir/support/vec.h"
#include "oracle/identity.h"
#include "oracle/model/attributes.h"
#include "oracle/model/captures.h"
#include "oracle/model/floats.h"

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
  return true;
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
