#include "oracle/model/floats.h"

#include "ir/core/attachment.h"
#include "ir/core/call.h"
#include "ir/core/constant.h"

#include <string.h>

static const irv_symbol *text_of(const irv_function *function, const char *key) {
  const irv_attr *attr =
      function ? irv_attr_find_string(irv_attrs_of_function(function->global.props.attrs), key)
               : NULL;
  return attr ? attr->text : NULL;
}

irv_flags irv_fast_math_of_function(const irv_function *function) {
  static const struct {
    const char *key;
    irv_flags flags;
  } attributes[] = {{"no-nans-fp-math", IRV_FLAG_NNAN},
                    {"no-infs-fp-math", IRV_FLAG_NINF},
                    {"no-signed-zeros-fp-math", IRV_FLAG_NSZ},
                    {"approx-func-fp-math", IRV_FLAG_AFN},
                    {"unsafe-fp-math", IRV_REWRITE_FLAGS | IRV_FLAG_NSZ}};
  irv_flags flags = 0;
  for (size_t i = 0; i < IRV_COUNT_OF(attributes); i++)
    if (irv_symbol_is(text_of(function, attributes[i].key), "true")) flags |= attributes[i].flags;
  return flags;
}

double irv_allowed_error(const irv_value *inst) {
  const irv_md_node *node = irv_attachment_get(inst, IRV_KIND_FPMATH);
  const irv_value *number =
      node && node->num_operands ? irv_md_value(irv_node_operand(node, 0)) : NULL;
  if (!number || number->kind != IRV_VALUE_FLOAT || number->type->kind != IRV_TYPE_FLOAT) return 0;
  const uint32_t bits = (uint32_t)irv_const_low_bits(number);
  float error;
  memcpy(&error, &bits, sizeof error);
  return error;
}

bool irv_canonicalizes_again(const irv_inst *call) {
  if (irv_inst_intrinsic(call) != IRV_INTRINSIC_CANONICALIZE || call->op.flags) return false;
  const irv_inst *inner = irv_as_inst(irv_inst_operand(call, 0));
  return inner && irv_inst_intrinsic(inner) == IRV_INTRINSIC_CANONICALIZE;
}
