#include "generator/generate.h"

#include "generator/engine/arithmetic.h"
#include "generator/engine/branches.h"
#include "generator/engine/facts.h"
#include "generator/engine/meta.h"
#include "generator/engine/types.h"
#include "generator/target_code.h"
#include "generator/vector_code.h"
#include "ir/core/call.h"

#include <ctype.h>

// A larger function is a row of parts of about this many instructions.
enum { LARGEST_PART = 24 };

// Past this size, most cases avoid what could make them undefined.
enum { RISKY_SIZE = 15 };

static irv_profile draw_any_profile(const irv_gen_options *options, irv_rng *rng) {
  const uint64_t roll = irv_rng_next(rng);
  if (options->profile != IRV_PROFILE_DEFAULT) return options->profile;
  bool standard = true;
  for (unsigned i = IRV_PROFILE_INT; i < IRV_NUM_PROFILES; i++) standard &= !options->weights[i];
  unsigned totals[IRV_NUM_PROFILES] = {0};
  for (unsigned i = IRV_PROFILE_INT; i < IRV_NUM_PROFILES; i++)
    totals[i] = totals[i - 1] + (standard ? irv_gen_recipes[i].share : options->weights[i]);
  irv_profile profile = IRV_PROFILE_INT;
  while (totals[profile] <= roll % totals[IRV_NUM_PROFILES - 1]) profile++;
  return profile;
}

static irv_profile draw_profile(const irv_gen_options *options, irv_rng *rng) {
  const irv_profile profile = draw_any_profile(options, rng);
  return profile == IRV_PROFILE_TARGET && !irv_gen_has_target_code(irv_gen_machine(options))
             ? IRV_PROFILE_VEC
             : profile;
}

unsigned irv_gen_standard_weights(uint8_t *weights) {
  unsigned total = 0;
  for (unsigned i = 0; i < IRV_NUM_PROFILES; i++) total += weights[i] = irv_gen_recipes[i].share;
  return total;
}

irv_profile irv_gen_profile_of(const irv_gen_options *options, uint64_t number) {
  irv_rng rng = irv_rng_for(options->seed, number);
  return draw_profile(options, &rng);
}

// Writes parts until the case has `size` instructions, and returns the sum of their results.
static void write_long_body(irv_gen *g, uint32_t size) {
  const irv_type *type = g->body.result;
  irv_value *sum = irv_gen_value(g, type, 1);
  while (g->made < size) {
    const unsigned fuel = 1 + irv_gen_below(g, IRV_MIN(size - g->made, LARGEST_PART));
    irv_value *part = irv_gen_sequence(g, type, fuel);
    const irv_opcode code = irv_type_is_float_like(type) ? IRV_OP_FADD
                            : irv_gen_percent(g, 50)     ? IRV_OP_ADD
                                                         : IRV_OP_XOR;
    sum = irv_gen_keep(g, irv_build_binary(g->body.at, code, 0, sum, part));
  }
  irv_build_ret(g->body.at, sum);
}

static irv_function *write_main(irv_gen *g, uint32_t size) {
  // Of many chances to be undefined, one is bound to come true.
  if (size > RISKY_SIZE && irv_gen_below(g, size) >= RISKY_SIZE / 2) {
    g->features &=
        ~(irv_gen_features)(IRV_GEN_POISON | IRV_GEN_UNDEF | IRV_GEN_ASSUMES | IRV_GEN_FACTS);
    g->flag_percent = g->flag_percent * RISKY_SIZE / size / 2;
    g->usual_flags = 0;
    g->careful = true;
  }
  if (size > LARGEST_PART) {
    irv_gen_open(g, irv_gen_number_type(g), 0);
    write_long_body(g, size);
  } else {
    const bool for_effect =
        irv_gen_has(g, IRV_GEN_MEMORY) && irv_gen_percent(g, g->effect_percent / 2);
    irv_gen_open(
        g, for_effect ? irv_type_simple(g->context, IRV_TYPE_VOID) : irv_gen_result_type(g), 0);
    irv_gen_return(g, size);
  }
  char name[24];
  irv_gen_spell(name, "f", g->number);
  irv_gen_seal(g, irv_intern_text(g->context, name));
  return irv_gen_close(g);
}

// Where a function ends by returning what one of its own type returns, it may insist on a tail
// call.
static void insist_on_tail_call(irv_gen *g, const irv_function *function) {
  const irv_inst *ret = function->last->last;
  irv_inst *call = ret->previous;
  if (ret->op.code != IRV_OP_RET || !call || call->op.code != IRV_OP_CALL ||
      call->op.calling_convention || call->op.type != irv_function_type(function) ||
      call->op.attrs || irv_inst_intrinsic(call))
    return;
  if (ret->value.num_operands && irv_inst_operand(ret, 0) != &call->value) return;
  if (function->first->first->op.code != IRV_OP_ALLOCA && irv_gen_percent(g, 40))
    call->op.tail = IRV_TAIL_MUST;
}

static void add_target_features(irv_gen *g, irv_gen_target target, irv_function *first) {
  const char *features = irv_gen_target_features(target, irv_gen_below(g, UINT16_MAX + 1));
  if (!features) return;
  const irv_attr attr = {IRV_ATTR_STRING, .key = irv_intern_text(g->context, "target-features"),
                         .text = irv_intern_text(g->context, features)};
  for (irv_function *f = first; f; f = (irv_function *)f->global.next)
    if (f->first) irv_gen_add_attr(g, &f->global.props.attrs, IRV_ON_FUNCTION, 0, attr);
}

static void write_case(irv_module *module, const irv_gen_options *options, uint64_t number) {
  irv_rng rng = irv_rng_for(options->seed, number);
  const irv_profile profile = draw_profile(options, &rng);
  if (profile >= IRV_PROFILE_ARRAY) {
    (profile == IRV_PROFILE_ARRAY      ? irv_gen_array_loop
     : profile == IRV_PROFILE_SCALABLE ? irv_gen_scalable_code
                                       : irv_gen_target_code)(module, options, number, rng);
    return;
  }
  const irv_gen_recipe *recipe = &irv_gen_recipes[profile];
  irv_gen_features features = irv_gen_draw_features(&rng, recipe);
  if (!options->undef) features &= ~(irv_gen_features)IRV_GEN_UNDEF;
  if (options->no_poison) features &= ~(irv_gen_features)IRV_GEN_POISON;
  irv_gen state, *g = &state;
  irv_gen_start(g, module, options->llvm, rng, features);
  g->number = number;
  g->focus = recipe->focus;
  g->owed = recipe->focus & (IRV_GEN_BRANCHES | IRV_GEN_LOOPS | IRV_GEN_HELPERS);
  g->effect_percent = recipe->effect_percent;
  // Small cases are the likelier: they are cheap to judge, and most faults need few instructions.
  const uint32_t spread = recipe->most_size - recipe->least_size + 1U;
  const uint32_t a = irv_gen_below(g, spread), b = irv_gen_below(g, spread);
  const irv_global *before = module->functions.last;
  irv_function *function =
      write_main(g, options->size ? options->size : recipe->least_size + IRV_MIN(a, b));
  if (irv_gen_has(g, IRV_GEN_FACTS)) irv_gen_add_signature_facts(g, function);
  irv_function *first = (irv_function *)(before ? before->next : module->functions.first);
  if (profile != IRV_PROFILE_INT) add_target_features(g, options->target, first);
  if (profile == IRV_PROFILE_IPO) insist_on_tail_call(g, function);
  if (irv_gen_maybe(g, IRV_GEN_TANGLES, 12)) irv_gen_add_orphan(g, function);
  if (profile == IRV_PROFILE_META) irv_gen_add_metadata(g, first);
}

irv_module *irv_generate(irv_context *context, const irv_gen_options *options) {
  irv_module *module = irv_module_create(context);
  irv_gen_target_apply(options->target, options->llvm, module);
  for (uint32_t i = 0; i < options->count; i++) write_case(module, options, options->first + i);
  return module;
}

bool irv_gen_case_of(const irv_global *global, uint64_t *number) {
  const irv_symbol *name = global->value.name;
  if (!name || name->data[0] != 'f' || !isdigit((unsigned char)name->data[1])) return false;
  char *end;
  *number = strtoull(name->data + 1, &end, 10);
  return !*end || *end == '.';
}
