#include "driver/native/cause.h"

#include "ir/core/call.h"

enum { CALLEE_DEPTH = 2 };

bool irv_has_own_features(const irv_function *function) {
  const irv_attr_set *set = irv_attrs_of_function(function->global.props.attrs);
  return irv_attr_find_string(set, "target-features") || irv_attr_find_string(set, "target-cpu");
}

static bool rounds_without_features(const irv_function *function) {
  if (irv_has_own_features(function)) return false;
  IRV_FOR_EACH_BLOCK (block, function) {
    IRV_FOR_EACH_INST (inst, block) {
      const irv_opcode code = inst->op.code;
      if (irv_type_is_float_like(inst->value.type) &&
          (irv_opcodes[code].form == IRV_FORM_BINARY || code == IRV_OP_SITOFP ||
           code == IRV_OP_UITOFP || irv_inst_intrinsic(inst)))
        return true;
    }
  }
  return false;
}

static bool takes_byval(const irv_function *function) {
  for (uint32_t i = 0; i < function->num_arguments; i++)
    if (irv_attr_has(irv_attrs_of_parameter(function->global.props.attrs, i), IRV_ATTR_BYVAL))
      return true;
  return false;
}

static bool holds_nearby(bool (*holds)(const irv_function *), const irv_function *function,
                         unsigned depth) {
  if (holds(function)) return true;
  IRV_FOR_EACH_BLOCK (block, function) {
    IRV_FOR_EACH_INST (inst, block) {
      const irv_function *callee = irv_inst_is_call(inst) ? irv_call_function(inst) : NULL;
      if (callee && depth && holds_nearby(holds, callee, depth - 1)) return true;
    }
  }
  return false;
}

const char *irv_native_cause(const irv_native_machine *machine, const irv_function *function,
                             bool has_feature_flags) {
  if (machine->has_x87 && !has_feature_flags &&
      holds_nearby(rounds_without_features, function, CALLEE_DEPTH))
    return "the x87 computes with more precision than the type has";
  if (machine->ignores_byval && holds_nearby(takes_byval, function, CALLEE_DEPTH))
    return "a byval argument is not copied";
  return NULL;
}
