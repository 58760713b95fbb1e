#include "generator/engine/state.h"

#include "generator/engine/calls.h"
#include "generator/engine/types.h"

void irv_gen_start(irv_gen *g, irv_module *module, unsigned llvm, irv_rng rng,
                   irv_gen_features features) {
  *g = (irv_gen){.context = module->context,
                 .module = module,
                 .llvm = llvm ? llvm : IRV_LLVM_DEFAULT,
                 .rng = rng,
                 .features = features};
  static const uint8_t flag_percents[] = {15, 30, 30, 55};
  if (irv_gen_has(g, IRV_GEN_FLAGS)) g->flag_percent = IRV_GEN_PICK(g, flag_percents);
  if (irv_gen_maybe(g, IRV_GEN_FLAGS, 35)) g->usual_flags = (irv_flags)irv_rng_next(&g->rng);
  if (irv_gen_percent(g, 4)) g->constant_percent = 75;
  if (irv_gen_percent(g, 60)) g->muted = irv_rng_next(&g->rng);
  irv_gen_draw_types(g);
}

irv_gen_slot irv_gen_keep_slot(irv_gen *g, irv_gen_slot slot) {
  g->made++;
  if (!irv_type_is_void(slot.value->type)) IRV_PUSH(g->body.scope, slot);
  return slot;
}

irv_value *irv_gen_keep(irv_gen *g, irv_value *value) {
  return irv_gen_keep_slot(g, (irv_gen_slot){value}).value;
}

static size_t add_matching(irv_gen_slot *out, size_t count, const irv_gen_slot *slots, size_t first,
                           size_t end, const irv_type *type) {
  for (size_t i = first; i < end; i++)
    if (!type || slots[i].value->type == type) out[count++] = slots[i];
  return count;
}

size_t irv_gen_visible(const irv_gen *g, const irv_type *type,
                       irv_gen_slot slots[IRV_GEN_MAX_VISIBLE]) {
  const irv_gen_body *body = &g->body;
  const size_t end = body->scope.count;
  size_t count = add_matching(slots, 0, g->globals, 0, g->num_globals, type);
  count = add_matching(slots, count, body->arguments, 0, body->num_arguments, type);
  return add_matching(slots, count, body->scope.items, end - IRV_MIN(end, IRV_GEN_WINDOW), end,
                      type);
}

irv_gen_slot irv_gen_add_argument(irv_gen *g, const irv_type *type) {
  irv_gen_body *body = &g->body;
  if (body->function || body->num_arguments == IRV_GEN_MAX_ARGUMENTS) return (irv_gen_slot){0};
  irv_gen_slot slot = {irv_placeholder_create(type)};
  if (irv_type_is_pointer(type)) {
    slot.extent = IRV_GEN_ARGUMENT_EXTENT;
    slot.align = IRV_GEN_ARGUMENT_ALIGN;
  }
  return body->arguments[body->num_arguments++] = slot;
}

char *irv_gen_spell(char *at, const char *stem, uint64_t number) {
  while (*stem) *at++ = *stem++;
  char *end = at + 1;
  for (uint64_t rest = number; rest >= 10; rest /= 10) end++;
  for (char *digit = end; digit != at; number /= 10) *--digit = (char)('0' + number % 10);
  *end = '\0';
  return end;
}

const irv_symbol *irv_gen_own_name(irv_gen *g, const char *stem) {
  char name[64], *end = irv_gen_spell(name, "f", g->number);
  *end++ = '.';
  end = irv_gen_spell(end, stem, g->num_names++);
  return irv_intern(g->context, name, (size_t)(end - name));
}

void irv_gen_enter(irv_gen *g, irv_block *block) {
  IRV_PUSH(g->body.blocks, block);
  g->body.at = irv_at_end(block);
}

void irv_gen_open(irv_gen *g, const irv_type *result, unsigned call_depth) {
  g->body = (irv_gen_body){
      .result = result, .call_depth = call_depth, .entry = irv_block_create(g->context)};
  irv_gen_enter(g, g->body.entry);
}

irv_function *irv_gen_seal(irv_gen *g, const irv_symbol *name) {
  irv_gen_body *body = &g->body;
  if (body->function) return body->function;
  const irv_type *parameters[IRV_GEN_MAX_ARGUMENTS] = {0};
  for (uint32_t i = 0; i < body->num_arguments; i++) parameters[i] = body->arguments[i].value->type;
  const irv_type *type = irv_type_function(body->result, parameters, body->num_arguments, false);
  return body->function = irv_function_create(g->module, name->data, type);
}

irv_function *irv_gen_close(irv_gen *g) {
  irv_gen_body *body = &g->body;
  irv_function *function = body->function;
  for (size_t i = 0; i < body->blocks.count; i++)
    irv_block_insert(body->blocks.items[i], function, NULL);
  for (uint32_t i = 0; i < body->num_arguments; i++)
    irv_placeholder_resolve(body->arguments[i].value, irv_function_argument(function, i));
  if (body->unwinds)
    irv_set_operand(irv_function_value(function), IRV_FUNCTION_PERSONALITY, irv_gen_personality(g));
  IRV_VEC_FREE(body->blocks);
  IRV_VEC_FREE(body->scope);
  return function;
}
