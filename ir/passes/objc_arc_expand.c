#include "ir/core/call.h"
#include "ir/passes/builtin.h"

// The runtime functions that return their argument. retainBlock may return a copy.
static const char *const forwarding[] = {
    "retain",
    "retainAutoreleasedReturnValue",
    "autorelease",
    "autoreleaseReturnValue",
    "retainAutorelease",
    "retainAutoreleaseReturnValue",
};

static bool returns_its_argument(const irv_function *function) {
  static const char *const prefixes[] = {"llvm.objc.", "objc_"};
  const irv_symbol *name = function->global.value.name;
  const irv_type *type = irv_function_type(function);
  if (type->num_members != 1 || type->members[0] != type->element ||
      !irv_type_is_pointer(type->element) || irv_global_is_local(&function->global))
    return false;
  for (size_t i = 0; i < IRV_COUNT_OF(prefixes); i++) {
    if (!irv_symbol_starts_with(name, prefixes[i])) continue;
    for (size_t j = 0; j < IRV_COUNT_OF(forwarding); j++)
      if (strcmp(name->data + strlen(prefixes[i]), forwarding[j]) == 0) return true;
  }
  return false;
}

static bool expand_calls(const irv_pass_run *run, const irv_function *runtime) {
  bool changed = false;
  IRV_FOR_EACH_USE (use, &runtime->global.value) {
    irv_inst *call = irv_as_inst(use->user);
    // A musttail call's own result must be what is returned.
    if (!call || call->op.code != IRV_OP_CALL || call->op.tail == IRV_TAIL_MUST ||
        irv_call_function(call) != runtime || (!call->value.uses && !call->value.has_handle) ||
        irv_function_has_attr(call->block->function, IRV_ATTR_OPTNONE))
      continue;
    irv_pass_trace(run, call, "its uses take its argument");
    irv_replace_all_uses(&call->value, irv_inst_operand(call, 0));
    changed = true;
  }
  return changed;
}

// It starts from the runtime's declarations, so a module that does not use ARC costs nothing.
static irv_change objc_arc_expand(irv_pass_run *run, irv_module *module) {
  irv_change change = IRV_UNCHANGED;
  if (run->options->no_arc_optimisation) return change;
  IRV_FOR_EACH_FUNCTION (function, module) {
    if (returns_its_argument(function) && expand_calls(run, function))
      change = IRV_CHANGED_INSTRUCTIONS;
  }
  return change;
}

const irv_pass irv_objc_arc_expand_pass = {"objc-arc-expand",
                                           "use the argument of ARC calls that return it",
                                           .on_module = objc_arc_expand};
