#include "generator/engine/arc.h"

#include "generator/engine/calls.h"

#include <stdio.h>

static irv_value *call_runtime(irv_gen *g, irv_intrinsic intrinsic, irv_value *object) {
  irv_function *callee;
  // One case in four calls the runtime by its own names.
  if (g->number % 4 == 3) {
    char name[64];
    snprintf(name, sizeof name, "objc_%s", irv_intrinsics[intrinsic].name + strlen("objc."));
    callee = irv_gen_declare(g, name, irv_intrinsic_type(g->context, intrinsic, NULL), NULL);
  } else {
    callee = irv_intrinsic_declare(g->module, intrinsic, NULL);
  }
  irv_value *call = irv_build_call(g->body.at, callee, &object, 1);
  if (!irv_gen_has(g, IRV_GEN_MEMORY) && irv_gen_percent(g, 30))
    irv_as_inst(call)->op.tail = IRV_TAIL_MAY;
  return irv_gen_keep(g, call);
}

irv_value *irv_gen_arc_result(irv_gen *g, const irv_type *type, unsigned fuel) {
  const size_t count = IRV_INTRINSIC_OBJC_RETAIN_BLOCK - IRV_INTRINSIC_OBJC_RETAIN + 1;
  const irv_intrinsic intrinsic =
      (irv_intrinsic)(IRV_INTRINSIC_OBJC_RETAIN +
                      irv_gen_below(g, irv_gen_percent(g, 30) ? 1 : count));
  return call_runtime(g, intrinsic, irv_gen_operand(g, type, fuel, 3));
}

void irv_gen_arc_effect(irv_gen *g, unsigned fuel) {
  const bool paired = fuel && irv_gen_percent(g, 60);
  irv_value *object = irv_gen_value(g, g->pointer_type, paired ? 0 : fuel);
  if (paired) {
    irv_value *retained = call_runtime(g, IRV_INTRINSIC_OBJC_RETAIN, object);
    if (irv_gen_percent(g, 60)) object = retained;
    irv_gen_effects(g, fuel - 1);
  }
  call_runtime(g, IRV_INTRINSIC_OBJC_RELEASE, object);
}
