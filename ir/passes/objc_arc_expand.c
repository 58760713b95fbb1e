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

// Declaring one of these is what makes a module one that uses ARC, as in LLVM 22.
static const char *const signs_of_arc[] = {
    "autorelease",
    "autoreleasePoolPush",
    "autoreleaseReturnValue",
    "clang.arc.noop.use",
    "clang.arc.use",
    "copyWeak",
    "destroyWeak",
    "initWeak",
    "loadWeak",
    "loadWeakRetained",
    "release",
    "retain",
    "retainAutoreleasedReturnValue",
    "retainBlock",
    "retainedObject",
    "unretainedObject",
    "unretainedPointer",
};

static bool is_runtime_function(const irv_function *function, const char *const *names,
                                size_t count) {
  static const char *const prefixes[] = {"llvm.objc.", "objc_"};
  const irv_symbol *name = function->global.value.name;
  for (size_t i = 0; i < IRV_COUNT_OF(prefixes) && !irv_global_is_local(&function->global); i++) {
    if (!irv_symbol_starts_with(name, prefixes[i])) continue;
    for (size_t j = 0; j < count; j++)
      if (strcmp(name->data + strlen(prefixes[i]), names[j]) == 0) return true;
  }
  return false;
}

static bool uses_arc(const irv_module *module) {
  IRV_FOR_EACH_FUNCTION (function, module) {
    if (is_runtime_function(function, signs_of_arc, IRV_COUNT_OF(signs_of_arc))) return true;
  }
  return false;
}

static bool returns_its_argument(const irv_function *function) {
  const irv_type *type = irv_function_type(function);
  return type->num_members == 1 && type->members[0] == type->element &&
         irv_type_is_pointer(type->element) &&
         is_runtime_function(function, forwarding, IRV_COUNT_OF(forwarding));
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

static irv_change objc_arc_expand(irv_pass_run *run, irv_module *module) {
  irv_change change = IRV_UNCHANGED;
  if (run->options->no_arc_optimisation || !uses_arc(module)) return change;
  IRV_FOR_EACH_FUNCTION (function, module) {
    if (returns_its_argument(function) && expand_calls(run, function))
      change = IRV_CHANGED_INSTRUCTIONS;
  }
  return change;
}

const irv_pass irv_objc_arc_expand_pass = {"objc-arc-expand",
                                           "use the argument of ARC calls that return it",
                                           .on_module = objc_arc_expand};
