#include "oracle/model/linkage.h"

#include "ir/core/attachment.h"
#include "ir/core/call.h"

#include "ir/core/constant.h"
#include "ir/core/layout.h"
#include "oracle/model/readers.h"

static const irv_global *first_of_kind(const irv_module *module, irv_value_kind kind) {
  switch (kind) {
  case IRV_VALUE_FUNCTION: return module->functions.first;
  case IRV_VALUE_VARIABLE: return module->variables.first;
  default: return NULL;
  }
}

const irv_global *irv_global_counterpart(const irv_global *global, const irv_module *other) {
  if (global->module == other) return global;
  if (global->value.name) return irv_module_find(other, global->value.name);
  // Unnamed globals pair up in order, if neither module has lost one.
  size_t before = 0, ours = 0, theirs = 0;
  for (const irv_global *g = first_of_kind(global->module, global->value.kind); g; g = g->next) {
    if (g == global) before = ours;
    ours += !g->value.name;
  }
  const irv_global *counterpart = NULL;
  for (const irv_global *g = first_of_kind(other, global->value.kind); g; g = g->next)
    if (!g->value.name && theirs++ == before) counterpart = g;
  return ours == theirs ? counterpart : NULL;
}

// Compares constants of two modules. Their nesting is bounded by the parser.
static bool same_constant(const irv_value *a, const irv_value *b) {
  if (a == b) return true;
  if (!a || !b || a->kind != b->kind || a->type != b->type) return false;
  if (irv_is_global(a)) return a->name == b->name;
  if (!a->num_operands || a->num_operands != b->num_operands) return false;
  if (a->kind == IRV_VALUE_EXPR && !irv_operation_equal(irv_operation_of(a), irv_operation_of(b)))
    return false;
  for (size_t i = 0; i < a->num_operands; i++)
    if (!same_constant(irv_operand(a, i), irv_operand(b, i))) return false;
  return true;
}

bool irv_has_constructors(const irv_module *module) {
  static const char name[] = "llvm.global_ctors";
  const irv_global *list =
      irv_module_find(module, irv_symbol_find(module->context, name, sizeof name - 1));
  return list && list->value_type->count;
}

bool irv_is_final(const irv_global *global) {
  return !irv_global_is_declaration(global) && !irv_global_is_interposable(global);
}

uint64_t irv_assured_align(const irv_global *global) {
  const irv_layout *layout = global->module->layout;
  const irv_type *type = global->value_type;
  if (global->props.align) return irv_align_bytes(global->props.align);
  if (global->value.kind != IRV_VALUE_VARIABLE || !type->sized) return 1;
  if (!irv_is_final(global)) return irv_layout_abi_align(layout, type);
  const uint64_t preferred = irv_layout_preferred_align(layout, type);
  return irv_layout_alloc_size(layout, type) > 16 ? IRV_MAX(preferred, 16) : preferred;
}

static bool has_final_initializer(const irv_global *global) {
  return irv_global_target(global) && !irv_global_is_interposable(global) &&
         !global->props.externally_initialized;
}

irv_global_role irv_global_role_of(const irv_global *global, const irv_module *source,
                                   const irv_module *target, bool local_view) {
  const irv_global *before = irv_global_counterpart(global, source);
  const irv_global *after = irv_global_counterpart(global, target);
  const irv_global *known = before ? before : global;
  const bool paired = before && after && before->value.kind == after->value.kind;
  const bool local = irv_global_is_local(known);
  if (local && (!paired || before->value_type != after->value_type)) return IRV_GLOBAL_OWN;
  if (known->value.kind != IRV_VALUE_VARIABLE) return IRV_GLOBAL_KNOWN;
  if (!has_final_initializer(known)) return IRV_GLOBAL_OPEN;
  if (!local) return known->props.is_constant ? IRV_GLOBAL_KNOWN : IRV_GLOBAL_OPEN;
  if (!same_constant(irv_global_target(before), irv_global_target(after))) return IRV_GLOBAL_OWN;
  if (local_view || source == target)
    return known->props.is_constant ? IRV_GLOBAL_KNOWN : IRV_GLOBAL_OPEN;
  return known->props.is_constant || after->props.is_constant ||
                 irv_may_be_read(after, 0, UINT64_MAX)
             ? IRV_GLOBAL_KNOWN
             : IRV_GLOBAL_OWN;
}

bool irv_has_known_broker(const irv_function *function) {
  if (!irv_global_is_local(&function->global)) return false;
  IRV_FOR_EACH_USE (use, irv_function_value(function)) {
    const irv_inst *call = irv_as_inst(use->user);
    const irv_function *broker = call && irv_inst_is_call(call) ? irv_call_function(call) : NULL;
    if (broker && broker != function &&
        irv_attachment_get(&broker->global.value, IRV_KIND_CALLBACK))
      return true;
  }
  return false;
}
