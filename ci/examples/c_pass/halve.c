// A pass that turns division by a power of two into a shift, as a filter from IR to IR. With the
// argument `careless` it takes any signed division too, which rounds the other way.
#include "ir/core/build.h"
#include "ir/core/constant_query.h"
#include "ir/core/replace.h"
#include "ir/text/parse.h"
#include "ir/text/print.h"

#include <stdio.h>

static void rewrite(irv_inst *inst, bool careless) {
  const bool is_signed = inst->op.code == IRV_OP_SDIV;
  const irv_flags exact = inst->op.flags & IRV_FLAG_EXACT;
  if (is_signed ? !exact && !careless : inst->op.code != IRV_OP_UDIV) return;
  int64_t divisor;
  if (!irv_const_to_int(irv_const_unique_int(irv_inst_operand(inst, 1)), &divisor) ||
      divisor <= 0 || (divisor & (divisor - 1)))
    return;
  uint64_t amount = 0;
  while (divisor >>= 1) amount++;
  irv_value *shift =
      irv_build_binary(irv_before(inst), is_signed ? IRV_OP_ASHR : IRV_OP_LSHR, exact,
                       irv_inst_operand(inst, 0), irv_const_uint(inst->value.type, amount));
  // Unlike the plain irv_replace_all_uses(), this hands on the location.
  irv_inst_replace(inst, shift);
  irv_inst_erase(inst);
}

int main(int argc, char **argv) {
  const bool careless = argc > 1 && strcmp(argv[1], "careless") == 0;
  irv_context *context = irv_context_create();
  irv_diagnostic diagnostic;
  irv_buffer text = {0};
  irv_module *module = irv_parse_file(context, "-", NULL, &diagnostic);
  if (module) {
    IRV_FOR_EACH_FUNCTION (function, module) {
      IRV_FOR_EACH_BLOCK (block, function) {
        IRV_FOR_EACH_INST_SAFE (inst, block) rewrite(inst, careless);
      }
    }
  }
  const bool ok = module && irv_print_module(&text, module, 0, &diagnostic);
  if (ok)
    fputs(irv_buffer_text(&text), stdout);
  else
    irv_diagnostic_report(&diagnostic);
  irv_buffer_free(&text);
  irv_context_destroy(context);
  return ok ? 0 : 1;
}
