#include "oracle/encode/problem.h"

#include "ir/analysis/loops.h"
#include "ir/core/call.h"
#include "ir/support/hash.h"
#include "ir/support/process.h"
#include "oracle/interp/input.h"
#include "oracle/model/attributes.h"

enum { TICKS_PER_LOOK = 512 };

void irv_enc_refuse(irv_side *side, const char *format, ...) {
  if (side->problem->refusal) return;
  irv_buffer text = {0};
  va_list arguments;
  va_start(arguments, format);
  irv_buffer_vprintf(&text, format, arguments);
  va_end(arguments);
  side->problem->refusal = irv_buffer_take(&text);
}

void irv_enc_too_large(irv_side *side, const char *what) {
  if (!side->problem->refusal) side->problem->too_large = true;
  irv_enc_refuse(side, "too many %s for the solver", what);
}

void irv_enc_tick(irv_side *side) {
  irv_problem *problem = side->problem;
  if (++problem->ticks % TICKS_PER_LOOK == 0 && problem->options.deadline > 0 &&
      (problem->options.counts_work ? irv_terms_work(problem->graph) : irv_cpu_seconds()) >
          problem->options.deadline)
    irv_enc_too_large(side, "steps within the time limit");
}

void irv_enc_unmodelled(irv_side *side, const char *name) {
  side->problem->approximate = true;
  if (side->is_target) irv_enc_refuse(side, "%s", name);
}

void irv_enc_undefined_if(irv_side *side, irv_term condition) {
  side->undefined = either(side->undefined, both(side->now.reached, condition));
}

void irv_enc_cut_off_if(irv_side *side, irv_term condition) {
  side->cut_off = either(side->cut_off, both(side->now.reached, condition));
  side->now.reached = but_not(side->now.reached, condition);
}

irv_sym_state irv_enc_join(irv_side *side, irv_sym_state a, irv_sym_state b) {
  if (!may_hold(a.reached)) return b;
  if (!may_hold(b.reached)) return a;
  const irv_store_chain join = {
      .kind = IRV_STORE_CHAIN_JOIN, .other = b.store_chain, .condition = b.reached};
  return (irv_sym_state){either(a.reached, b.reached),
                         a.store_chain == b.store_chain ? a.store_chain
                                                        : irv_enc_after(side, a.store_chain, join),
                         irv_bv_ite(b.reached, b.events, a.events)};
}

typedef struct unknown {
  irv_unknown family;
  uint64_t variant;
  uint32_t width;
  const irv_term *operands; // of one application, for their widths
  size_t count;
  uint32_t function;
} unknown;

static bool same_unknown(const void *item, const void *key) {
  const unknown *a = item, *b = key;
  if (a->family != b->family || a->variant != b->variant || a->width != b->width ||
      a->count != b->count)
    return false;
  for (size_t i = 0; i < a->count; i++)
    if (a->operands[i]->width != b->operands[i]->width) return false;
  return true;
}

irv_term irv_enc_unknown(irv_side *side, irv_unknown family, uint64_t variant, uint32_t width,
                         const irv_term *operands, size_t count) {
  irv_problem *problem = side->problem;
  unknown key = {family, variant, width, operands, count};
  const uint64_t hash = irv_hash_mix(irv_hash_mix(family, variant), width);
  unknown *found = irv_table_find(&problem->unknowns, hash, same_unknown, &key);
  if (!found) {
    key.operands = irv_pool_copy(&problem->pool, operands, count * sizeof *operands);
    key.function = irv_terms_new_function(side->graph);
    found = irv_pool_copy(&problem->pool, &key, sizeof key);
    irv_table_add(&problem->unknowns, hash, found);
  }
  return irv_bv_apply(found->function, width, operands, count);
}

irv_term irv_enc_vscale(irv_side *side) {
  irv_problem *problem = side->problem;
  if (!problem->vscale) problem->vscale = irv_bv_var(side->graph, 32);
  problem->approximate = true;
  const irv_attr *range = irv_attr_find(irv_attrs_of_function(side->running->global.props.attrs),
                                        IRV_ATTR_VSCALE_RANGE);
  const irv_term vscale = problem->vscale;
  irv_term possible = is_nonzero(vscale);
  if (range) {
    possible = but_not(irv_bv_is_zero(both(vscale, plus(vscale, UINT64_MAX))),
                       is_below(vscale, IRV_MAX(range->number >> 32, 1)));
    if ((uint32_t)range->number)
      possible = both(possible, is_below(vscale, (uint64_t)(uint32_t)range->number + 1));
  }
  irv_enc_undefined_if(side, irv_bv_not(possible));
  return vscale;
}

void irv_enc_fixed_choice(irv_side *side, int operand, irv_syms value) {
  if (side->is_target && side->site.inst)
    IRV_PUSH(side->fixed_choices, (irv_sym_fixed_choice){side->site, operand, value});
}

// Says whether the source is plainly undefined if this argument is undef or poison.
static bool must_be_defined(const irv_function *source, uint32_t index) {
  const irv_attr_set *attrs = irv_attrs_of_parameter(source->global.props.attrs, index);
  if (irv_attr_has(attrs, IRV_ATTR_NOUNDEF) || irv_attr_has(attrs, IRV_ATTR_DEREFERENCEABLE))
    return true;
  const irv_value *argument = irv_function_argument(source, index);
  IRV_FOR_EACH_INST (inst, source->first) {
    if (irv_inst_is_call(inst) || inst->op.flags & IRV_FLAG_VOLATILE) break;
    const irv_opcode code = inst->op.code;
    if (code != IRV_OP_LOAD && code != IRV_OP_STORE && code != IRV_OP_BR && code != IRV_OP_SWITCH)
      continue;
    if (irv_inst_operand(inst, code == IRV_OP_STORE) == argument) return true;
  }
  return false;
}

static irv_sym_input given_input(irv_side *side, const irv_type *type, const irv_word *words) {
  const size_t count = irv_words_of(type);
  uint64_t *limbs = IRV_ENC_NEW(side, uint64_t, count);
  for (size_t i = 0; i < count; i++) limbs[i] = words[i].bits;
  const irv_term bits = irv_bv_words(side->graph, irv_enc_width(side, type), limbs);
  const irv_term poison = irv_bv_bool(side->graph, words->state & IRV_POISON);
  for (size_t i = 0; i < count; i++) limbs[i] = ~words[i].unknown;
  return (irv_sym_input){irv_enc_scalar(side, type, bits, poison),
                         irv_bv_bool(side->graph, words->state & IRV_UNDEF),
                         irv_bv_words(side->graph, bits->width, limbs)};
}

static irv_sym_input free_input(irv_side *side, const irv_type *type, bool defined) {
  irv_terms *graph = side->graph;
  const irv_term bits = irv_bv_var(graph, irv_enc_width(side, type));
  irv_sym value = irv_enc_scalar(side, type, bits, defined ? side->no : irv_bv_var(graph, 1));
  if (value.object)
    value.object = irv_bv_zext(irv_bv_var(graph, IRV_OUTER_OBJECT_BITS), IRV_OBJECT_BITS);
  const bool undef = side->problem->options.undef_inputs && !defined;
  if (!undef) return (irv_sym_input){value, side->no};
  return (irv_sym_input){value, irv_bv_var(graph, 1), irv_bv_var(graph, bits->width)};
}

static void make_inputs(irv_problem *problem) {
  irv_side *side = &problem->sides[IRV_SOURCE_SIDE];
  const irv_function *source = side->function;
  const irv_word *words = problem->options.input ? problem->options.input->arguments : NULL;
  for (uint32_t i = 0; i < source->num_arguments; i++) {
    const irv_type *type = irv_function_argument(source, i)->type;
    if (!irv_enc_accepts(side, type)) return;
    const irv_syms shape = irv_enc_blank(side, type);
    const bool defined = must_be_defined(source, i);
    for (uint32_t lane = 0; lane < shape.count; lane++) {
      const irv_type *scalar = shape.at[lane].type;
      const irv_sym_input input = words && !irv_type_is_pointer(scalar)
                                      ? given_input(side, scalar, words)
                                      : free_input(side, scalar, defined);
      IRV_PUSH(problem->inputs, input);
      if (words) words += irv_words_of(scalar);
    }
    const irv_facts facts =
        irv_facts_of(problem->layout, irv_attrs_of_parameter(source->global.props.attrs, i), NULL);
    if (facts.dereferenceable && (problem->rules.dereferenceable_lasts || facts.never_freed))
      IRV_PUSH(problem->kept_objects, IRV_LAST(problem->inputs).value.object);
  }
}

irv_sym irv_enc_input(irv_side *side, const irv_sym_input *input) {
  if (!may_hold(input->is_undef)) return input->value;
  const irv_term bits =
      irv_enc_partly_undef(side, input->value.bits, input->value.object ? NULL : input->fixed_bits);
  irv_sym seen = irv_enc_pick(
      input->is_undef, irv_enc_scalar(side, input->value.type, bits, side->no), input->value);
  seen.poison = input->value.poison;
  return seen;
}

static void run_side(irv_side *side) {
  const irv_function *function = side->function;
  irv_syms *arguments = IRV_ENC_NEW(side, irv_syms, function->num_arguments);
  const irv_sym_input *input = side->problem->inputs.items;
  for (uint32_t i = 0; i < function->num_arguments; i++) {
    arguments[i] = irv_enc_blank(side, irv_function_argument(function, i)->type);
    for (uint32_t lane = 0; lane < arguments[i].count; lane++)
      arguments[i].at[lane] = irv_enc_input(side, input++);
  }
  side->result = irv_enc_run(side, function, arguments, NULL);
  side->returned = side->now;
  side->unwound = side->raised;
  side->site = (irv_sym_site){0};
  for (uint32_t lane = 0; lane < side->result.count; lane++)
    if (side->result.at[lane].object) irv_enc_publish(side, side->result.at[lane].object, true);
  irv_enc_spread_escapes(side, NULL);
}

// Says whether null is valid in a function, or in any that it calls by name.
static bool may_reach_valid_null(const irv_function *function) {
  irv_function_list work = {0};
  irv_map seen = {0};
  IRV_PUSH(work, function);
  bool may = false;
  while (work.count && !may) {
    function = IRV_POP(work);
    may = irv_function_has_attr(function, IRV_ATTR_NULL_POINTER_IS_VALID);
    IRV_FOR_EACH_BLOCK (block, function) {
      IRV_FOR_EACH_INST (inst, block) {
        const irv_function *callee = irv_inst_is_call(inst) ? irv_call_function(inst) : NULL;
        if (callee && irv_map_add(&seen, callee)) IRV_PUSH(work, callee);
      }
    }
  }
  IRV_VEC_FREE(work);
  irv_map_free(&seen);
  return may;
}

static void start_side(irv_problem *problem, const irv_function *function, bool is_target) {
  irv_side *side = &problem->sides[is_target];
  *side = (irv_side){.problem = problem,
                     .graph = problem->graph,
                     .yes = irv_bv_bool(problem->graph, true),
                     .no = irv_bv_bool(problem->graph, false),
                     .is_target = is_target,
                     .function = function,
                     .running = function};
  side->undefined = side->cut_off = side->no;
  side->now = (irv_sym_state){side->no, IRV_ENC_NEW(side, irv_store_chain, 1),
                              irv_bv_uint(problem->graph, IRV_OUTCOME_BITS - 1, 0)};
  side->raised = side->halted = side->now;
  side->now.reached = side->yes;
  if (may_reach_valid_null(function)) problem->null_may_be_valid = true;
}

static void check_interface(irv_problem *problem) {
  irv_side *side = &problem->sides[IRV_SOURCE_SIDE];
  const irv_function *source = side->function, *target = problem->sides[IRV_TARGET_SIDE].function;
  const char *change = irv_interface_change(source, target);
  if (change) irv_enc_refuse(side, "%s", change);
  if (problem->address_bits > 64) irv_enc_refuse(side, "pointers wider than 64 bits");
  irv_enc_accepts(side, irv_function_type(source)->element);
}

irv_problem *irv_problem_start(const irv_function *source, const irv_function *target,
                               const irv_encode_options *options) {
  assert(irv_function_type(source) == irv_function_type(target));
  irv_problem *problem = IRV_NEW(irv_problem);
  problem->graph = irv_terms_new();
  problem->options = *options;
  problem->rules = irv_llvm_rules_of(options->llvm);
  problem->layout = source->global.module->layout;
  problem->address_bits = irv_layout_pointer(problem->layout, 0)->pointer_bits;
  problem->memory_is_short = irv_bv_var(problem->graph, 1);
  problem->lemmas = problem->volatile_is_memory = irv_bv_bool(problem->graph, true);
  problem->is_whole = true;
  start_side(problem, source, false);
  start_side(problem, target, true);
  return problem;
}

irv_problem *irv_problem_create(const irv_function *source, const irv_function *target,
                                const irv_encode_options *options) {
  irv_problem *problem = irv_problem_start(source, target, options);
  check_interface(problem);
  if (!problem->refusal) make_inputs(problem);
  if (!problem->refusal) run_side(&problem->sides[IRV_SOURCE_SIDE]);
  if (!problem->refusal) run_side(&problem->sides[IRV_TARGET_SIDE]);
  if (!problem->refusal) irv_enc_compare(problem);
  return problem;
}

static void free_side(irv_side *side) {
  IRV_VEC_FREE(side->stack);
  IRV_VEC_FREE(side->promises);
  IRV_VEC_FREE(side->choices);
  IRV_VEC_FREE(side->locals);
  IRV_VEC_FREE(side->holdings);
  IRV_VEC_FREE(side->argument_bits);
  IRV_VEC_FREE(side->births);
  IRV_VEC_FREE(side->stores);
  IRV_VEC_FREE(side->accesses);
  IRV_VEC_FREE(side->claims);
  IRV_VEC_FREE(side->plain_accesses);
  IRV_VEC_FREE(side->scopes);
  IRV_VEC_FREE(side->writes);
  IRV_VEC_FREE(side->late_accesses);
  IRV_VEC_FREE(side->unordered);
  IRV_VEC_FREE(side->made_by);
  IRV_VEC_FREE(side->freed_by);
  IRV_VEC_FREE(side->fast_math_ops);
  IRV_VEC_FREE(side->calls);
  IRV_VEC_FREE(side->clobbers);
  IRV_VEC_FREE(side->trace);
  IRV_VEC_FREE(side->fixed_choices);
  irv_table_free(&side->reads);
}

void irv_problem_free(irv_problem *problem) {
  free_side(&problem->sides[IRV_SOURCE_SIDE]);
  free_side(&problem->sides[IRV_TARGET_SIDE]);
  for (size_t i = 0; i < problem->all_nests.count; i++) irv_loops_free(problem->all_nests.items[i]);
  IRV_VEC_FREE(problem->all_nests);
  IRV_VEC_FREE(problem->inputs);
  IRV_VEC_FREE(problem->event_results);
  IRV_VEC_FREE(problem->other_undefs);
  IRV_VEC_FREE(problem->fixed_bits);
  IRV_VEC_FREE(problem->globals);
  IRV_VEC_FREE(problem->objects);
  IRV_VEC_FREE(problem->wild_addresses);
  IRV_VEC_FREE(problem->kept_objects);

  IRV_VEC_FREE(problem->pointer_reads);
  IRV_VEC_FREE(problem->liveness);
  IRV_VEC_FREE(problem->strides);
  IRV_VEC_FREE(problem->witnessed);
  IRV_VEC_FREE(problem->hints);
  IRV_VEC_FREE(problem->witness_hints);
  irv_table_free(&problem->unknowns);
  irv_map_free(&problem->global_of);
  irv_map_free(&problem->choice_of);
  irv_map_free(&problem->noted);
  irv_map_free(&problem->nests);
  irv_node_pairs_free(&problem->nodes);
  irv_pool_free(&problem->pool);
  irv_terms_free(problem->graph);
  free(problem->refusal);
  free(problem);
}
