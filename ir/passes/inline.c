// Chooses the calls to inline. inline_call.c does the inlining.
#include "ir/core/call.h"
#include "ir/core/constant_query.h"
#include "ir/passes/builtin.h"
#include "ir/passes/inline_call.h"
#include "ir/support/map.h"
#include "ir/support/vec.h"

enum { MAX_CALLEE_SIZE = 120 };

static bool is_small(const irv_function *function) {
  irv_function_number(function);
  return function->num_values <= MAX_CALLEE_SIZE;
}

static bool should_inline(const irv_inst *inst) {
  const irv_function *callee = inst->op.code == IRV_OP_CALL ? irv_call_function(inst) : NULL;
  return callee && !irv_call_has_attr(inst, IRV_ATTR_NOINLINE) && is_small(callee) &&
         irv_function_can_be_inlined(callee) && irv_call_can_be_inlined(inst);
}

// Inlines the calls that a function has now, not those that they bring, so it ends on recursion.
static void inline_into(const irv_pass_run *run, irv_function *caller, irv_map *inlined) {
  IRV_VEC(irv_inst *) calls = {0};
  IRV_FOR_EACH_BLOCK (block, caller) {
    IRV_FOR_EACH_INST (inst, block) {
      if (!should_inline(inst)) continue;
      irv_pass_trace(run, inst, "inlined");
      IRV_PUSH(calls, inst);
    }
  }
  // Last first, so that each split moves only the instructions up to the next call.
  while (calls.count) {
    irv_inst *call = IRV_POP(calls);
    irv_map_add(inlined, irv_call_function(call));
    irv_inline_call(call);
  }
  IRV_VEC_FREE(calls);
}

static irv_change run_inline(irv_pass_run *run, irv_module *module) {
  irv_map inlined = {0};
  IRV_FOR_EACH_FUNCTION (function, module) {
    if (!irv_function_has_attr(function, IRV_ATTR_OPTNONE)) inline_into(run, function, &inlined);
  }
  for (irv_global *global = module->functions.first, *next; global; global = next) {
    next = global->next;
    if (irv_map_find(&inlined, global) && irv_global_is_local(global) && !global->props.comdat &&
        !irv_const_is_used(&global->value))
      irv_global_erase(global);
  }
  const irv_change change = inlined.count ? IRV_CHANGED_CFG : IRV_UNCHANGED;
  irv_map_free(&inlined);
  return change;
}

const irv_pass irv_inline_pass = {"inline", "inline small functions", .on_module = run_inline};
