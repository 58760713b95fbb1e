#include "generator/neighbours.h"

#include "generator/mutations/editor.h"
#include "ir/text/print.h"

enum { DRAWS = 64 };

static const struct {
  const char *name;
  irv_edit_kind *offer;
  bool is_whole; // it edits the function as a whole, and counts as at its first instruction
} kinds[] = {
    {"flag", irv_edit_flags},
    {"opcode", irv_edit_opcode},
    {"signedness", irv_edit_signedness, true},
    {"form", irv_edit_form},
    {"constant", irv_edit_constant},
    {"magnitude", irv_edit_magnitude},
    {"constants", irv_edit_constants_together, true},
    {"lane", irv_edit_lane},
    {"operand", irv_edit_operand},
    {"wrapped", irv_edit_wrapping},
    {"origin", irv_edit_origins, true},
    {"global", irv_edit_globals},
    {"use", irv_edit_uses},
    {"width", irv_edit_widths, true},
    {"vector", irv_edit_vectors, true},
    {"shuffle", irv_edit_shuffle},
    {"access", irv_edit_access},
    {"write", irv_edit_added_access},
    {"call", irv_edit_added_call},
    {"order", irv_edit_order},
    {"attribute", irv_edit_attributes},
    {"signature", irv_edit_signature, true},
    {"edge", irv_edit_edges},
    {"flow", irv_edit_flow},
};

const char *irv_neighbour_kind_name(uint32_t kind) {
  return kind < IRV_COUNT_OF(kinds) ? kinds[kind].name : NULL;
}

static irv_editor editor_at(const irv_function *function, unsigned llvm, uint32_t at) {
  irv_editor e = {function->global.module->context, (irv_function *)function,
                  .llvm = llvm ? llvm : IRV_LLVM_DEFAULT, .wanted = UINT32_MAX};
  IRV_FOR_EACH_INST_OF(inst, function)
  if (!at--) e.inst = inst;
  return e;
}

static uint32_t count_insts(const irv_function *function) {
  irv_function_number(function);
  // Where rounding is strict, or there is no frame, no ordinary instruction may be added.
  const bool is_closed = irv_function_has_attr(function, IRV_ATTR_STRICTFP) ||
                         irv_function_has_attr(function, IRV_ATTR_NAKED);
  return is_closed ? 0 : function->num_values - function->num_arguments;
}

static uint32_t count_choices(irv_editor e, uint32_t kind) {
  kinds[kind].offer(&e);
  return e.offered;
}

void irv_list_neighbours(const irv_function *function, unsigned llvm, irv_neighbours *edits) {
  for (uint32_t at = 0, end = count_insts(function); at < end; at++) {
    const irv_editor e = editor_at(function, llvm, at);
    for (uint32_t kind = 0; kind < IRV_COUNT_OF(kinds); kind++) {
      const uint32_t count = at && kinds[kind].is_whole ? 0 : count_choices(e, kind);
      for (uint32_t choice = 0; choice < count; choice++)
        IRV_PUSH(*edits, (irv_neighbour){kind, at, choice});
    }
  }
}

bool irv_draw_neighbour(const irv_function *function, unsigned llvm, const uint32_t *kind,
                        irv_rng *rng, irv_neighbour *edit) {
  enum { PLACES_A_KIND = 8 };
  const uint32_t size = count_insts(function);
  for (unsigned draw = 0; size && draw < DRAWS; draw++) {
    if (draw % PLACES_A_KIND == 0)
      edit->kind = kind && !draw ? *kind : irv_rng_below(rng, IRV_COUNT_OF(kinds));
    edit->at = kinds[edit->kind].is_whole ? 0 : irv_rng_below(rng, size);
    const uint32_t count = count_choices(editor_at(function, llvm, edit->at), edit->kind);
    edit->choice = irv_rng_below(rng, count);
    if (count) return true;
  }
  return false;
}

irv_function *irv_make_neighbour(irv_function *function, unsigned llvm, irv_neighbour edit,
                                 irv_buffer *usual_form) {
  irv_editor e = editor_at(function, llvm, edit.at);
  e.wanted = edit.choice;
  if (!kinds[edit.kind].offer(&e) || e.has_failed) return NULL;
  if (!usual_form || !e.usual_form) return e.function;
  if (!kinds[edit.kind].is_whole) {
    irv_print_value(usual_form, &e.inst->value);
    irv_buffer_putc(usual_form, ' ');
  }
  irv_buffer_puts(usual_form, e.usual_form);
  return e.function;
}
