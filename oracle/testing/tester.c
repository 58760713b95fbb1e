// Goes through inputs, chosen or all.
#include "oracle/testing/state.h"

enum {
  DEFAULT_INPUTS = 256,
  DEFAULT_FUEL = 2000000,
  STEPS_PER_INPUT = 2000, // on average, before testing stops early
  LEAST_EXHAUSTIVE = 600,
  PATIENCE = 10, // runs out of fuel, with none agreed, before one gets all the fuel
};

irv_tester *irv_tester_create(void) { return IRV_NEW(irv_tester); }

static void free_side(irv_tested_side *side) {
  irv_machine_free(&side->machine);
  irv_program_free(&side->program);
  IRV_VEC_FREE(side->script);
}

void irv_tester_destroy(irv_tester *tester) {
  if (!tester) return;
  free_side(&tester->source);
  free_side(&tester->target);
  irv_input_free(&tester->input);
  irv_startup_free(&tester->startup);
  irv_comparer_free(&tester->comparer);
  IRV_VEC_FREE(tester->chooser.pointers);
  irv_lookahead_free(&tester->chooser.lookahead);
  IRV_VEC_FREE(tester->first_choices.script);
  IRV_VEC_FREE(tester->culprit.script);
  irv_saved_input_free(&tester->before_edit);
  for (size_t i = 0; i < IRV_NUM_SUSPICION_KINDS; i++)
    irv_saved_input_free(&tester->suspicions[i].input);
  free(tester);
}

static void load_side(irv_tester *tester, irv_tested_side *side) {
  const irv_function *function = side->function;
  irv_program_start(&side->program, function->global.module,
                    irv_llvm_rules_of(tester->options.llvm));
  side->program.keeps_allocas = tester->options.keeps_allocas;
  side->program.source = side == &tester->target ? &tester->source.program : NULL;
  irv_program_code(&side->program, function);
  irv_program_translate_callees(&side->program);
  side->machine.program = &side->program;
  side->machine.input = &tester->input;
  side->machine.setting = tester->chooser.setting;
  side->machine.setting.is_target = side == &tester->target;
  if (side == &tester->target) side->machine.setting.source_machine = &tester->source.machine;
}

static const char *obstacle(const irv_function *source, const irv_function *target) {
  const irv_type *type = irv_function_type(source);
  const irv_layout *layout = source->global.module->layout;
  if (type != irv_function_type(target)) return "a changed signature";
  const char *name = irv_unsupported_type(layout, type->element);
  for (size_t i = 0; !name && i < type->num_members; i++)
    name = irv_unsupported_type(layout, type->members[i]);
  return name;
}

static bool adds_attribute(const irv_tester *tester, irv_attr_kind kind) {
  return irv_function_has_attr(tester->target.function, kind) &&
         !irv_function_has_attr(tester->source.function, kind);
}

bool irv_tester_load(irv_tester *tester, const irv_function *source, const irv_function *target,
                     const irv_test_options *options) {
  tester->options = options ? *options : (irv_test_options){0};
  if (!tester->options.inputs) tester->options.inputs = DEFAULT_INPUTS;
  if (!tester->options.fuel) tester->options.fuel = DEFAULT_FUEL;
  for (size_t i = 0; i < IRV_NUM_SUSPICION_KINDS; i++) tester->suspicions[i].obstacle = NULL;
  irv_lookahead_free(&tester->chooser.lookahead);
  tester->comparer.matcher.substitutes.options = &tester->options;
  tester->comparer.matcher.substitutes.known.count = 0;
  tester->source_runs = tester->hidden_runs = 0;
  tester->steps = 0;
  tester->reason[0] = '\0';
  tester->unsupported = obstacle(source, target);
  tester->can_start = !tester->unsupported;
  if (tester->unsupported) return false;
  irv_startup_free(&tester->startup);
  tester->startup = irv_run_dropped_constructors(source->global.module, target->global.module,
                                                 tester->options.llvm);
  tester->source.function = source;
  tester->target.function = target;
  tester->audits_all = adds_attribute(tester, IRV_ATTR_NOCREATEUNDEFORPOISON);
  irv_chooser *chooser = &tester->chooser;
  chooser->setting = (irv_setting){.source = source->global.module,
                                   .target = target->global.module,
                                   .source_program = &tester->source.program,
                                   .chance = &chooser->chance,
                                   .startup = &tester->startup,
                                   .local_view = tester->options.local_view,
                                   .no_undef = tester->options.no_undef,
                                   .speculates = adds_attribute(tester, IRV_ATTR_SPECULATABLE)};
  load_side(tester, &tester->source);
  load_side(tester, &tester->target);
  irv_program *ours = &tester->source.program, *theirs = &tester->target.program;
  ours->address_bits = theirs->address_bits = IRV_MIN(ours->address_bits, theirs->address_bits);
  theirs->features |= ours->features & (IRV_HAS_VALID_NULL | IRV_HAS_ATOMICS);
  ours->features |= theirs->features & IRV_HAS_ALIAS_FACTS;
  chooser->input = &tester->input;
  chooser->source = ours;
  chooser->target = theirs;

  irv_chooser_start(chooser);
  return true;
}

bool irv_tester_can_start(const irv_tester *tester) { return tester->can_start; }

const char *irv_tester_unsupported(const irv_tester *tester) { return tester->unsupported; }

const char *irv_tester_reason(const irv_tester *tester) { return tester->reason; }

// Says whether `b` has each attribute of `a` that a run does not check, such as signext.
static bool keeps_unchecked(const irv_attr_set *a, const irv_attr_set *b) {
  for (size_t i = 0; a != b && a && i < a->count; i++) {
    const irv_attr_kind kind = a->items[i].kind;
    if (kind == IRV_ATTR_NOUNDEF || kind == IRV_ATTR_RANGE || kind == IRV_ATTR_NOFPCLASS) continue;
    const irv_attr *other = irv_attr_find(b, kind);
    if (kind != IRV_ATTR_RETURNED && (!other || !irv_attr_equal(&a->items[i], other))) return false;
  }
  return true;
}

// Says whether a caller finds and calls the two functions in the same way.
static bool same_interface(const irv_function *source, const irv_function *target) {
  const irv_global_properties *a = &source->global.props, *b = &target->global.props;
  if (a->calling_convention != b->calling_convention || a->linkage != b->linkage ||
      a->visibility != b->visibility ||
      source->global.module->layout != target->global.module->layout)
    return false;
  for (size_t i = 0; i <= source->num_arguments; i++) {
    const irv_attr_set *ours =
        i ? irv_attrs_of_parameter(a->attrs, i - 1) : irv_attrs_of_result(a->attrs);
    const irv_attr_set *theirs =
        i ? irv_attrs_of_parameter(b->attrs, i - 1) : irv_attrs_of_result(b->attrs);
    if (!keeps_unchecked(ours, theirs) || !keeps_unchecked(theirs, ours)) return false;
  }
  return true;
}

// The values of one scalar argument: its numbers, then poison, then undef.
static uint64_t values_of(const irv_tester *tester, const irv_type *scalar) {
  return (UINT64_C(1) << scalar->bits) + 1 + !tester->options.no_undef;
}

// Returns how many inputs there are, or 0 if they are too many or trying them all proves nothing.
static uint32_t count_inputs(const irv_tester *tester) {
  const irv_program *ours = &tester->source.program, *theirs = &tester->target.program;
  const unsigned features = ours->features | theirs->features;
  if (features & IRV_HAS_STATE || ours->globals.count || theirs->globals.count ||
      !same_interface(tester->source.function, tester->target.function) ||
      tester->chooser.setting.speculates || tester->audits_all)
    return 0;
  // A run does not know which undef lanes or members must vary together.
  const bool has_undef =
      !tester->options.no_undef || features & IRV_HAS_UNDEF || ours->rules.undef_mask_gives_undef;
  if (features & IRV_HAS_COMPOUNDS && has_undef) return 0;
  const uint64_t limit = IRV_MAX(tester->options.inputs, LEAST_EXHAUSTIVE);
  const irv_type *type = irv_function_type(tester->source.function);
  uint64_t total = 1;
  for (size_t i = 0; i < type->num_members; i++) {
    for (uint32_t at = 0; at < irv_words_of(type->members[i]); at++) {
      const irv_type *scalar = irv_scalar_at(type->members[i], at);
      if (irv_type_is_pointer(scalar) || scalar->bits > 24) return 0;
      if ((total *= values_of(tester, scalar)) > limit) return 0;
    }
  }
  return (uint32_t)total;
}

static void number_arguments(irv_tester *tester, uint64_t number) {
  const irv_type *type = irv_function_type(tester->source.function);
  irv_word *word = tester->input.arguments;
  for (size_t i = 0; i < type->num_members; i++) {
    for (uint32_t at = 0; at < irv_words_of(type->members[i]); at++, word++) {
      const irv_type *scalar = irv_scalar_at(type->members[i], at);
      const uint64_t value = number % values_of(tester, scalar), mask = irv_low_mask(scalar->bits);
      number /= values_of(tester, scalar);
      *word = value <= mask ? (irv_word){.bits = value} : (irv_word){.state = IRV_POISON};
      if (value == mask + 2) irv_make_unknown(word, scalar->bits, IRV_UNDEF);
    }
  }
}

bool irv_fit_blocks(irv_tester *tester) {
  const irv_machine *source = &tester->source.machine;
  bool cut = false;
  for (size_t i = 0; i < source->imports.count; i++) {
    const irv_object *object = source->imports.items[i];
    if (!object || object->kind == IRV_OBJECT_GLOBAL || object->extent == object->size) continue;
    tester->input.blocks.items[i].size = object->extent;
    cut = true;
  }
  return cut;
}

void irv_clear_input(irv_tester *tester, irv_rng rng) {
  irv_chooser_clear(&tester->chooser, tester->source.function, rng);
  tester->first_choices.script.count = tester->first_choices.seed = 0;
  tester->culprit.script.count = tester->culprit.seed = 0;
}

static irv_judgement try_input(irv_tester *tester, uint32_t input, uint64_t fuel) {
  const irv_function *function = tester->source.function;
  irv_clear_input(tester, irv_rng_for(tester->options.seed, input));
  if (tester->exhaustive)
    number_arguments(tester, input);
  else
    irv_choose_arguments(&tester->chooser, function, input);
  const irv_judgement judgement = irv_judge_input(tester, fuel);
  if (judgement != IRV_JUDGED_AGREES || input % 4 != 1 || !irv_fit_blocks(tester)) return judgement;
  const irv_judgement fitted = irv_judge_input(tester, fuel);
  return fitted == IRV_JUDGED_WRONG ? fitted : judgement;
}

// Says whether the last input had nothing in it that the next could vary.
static bool was_only_input(const irv_tester *tester) {
  const irv_input *input = &tester->input;
  if (tester->source.function->num_arguments || tester->has_choices || input->pages.count ||
      input->outcomes.count ||
      tester->source.program.features & (IRV_HAS_ALLOCATIONS | IRV_HAS_ROUNDING))
    return false;
  return !input->blocks.count || tester->steps > IRV_SHORT_FUEL;
}

void irv_count_judgement(irv_test_result *result, irv_judgement judgement) {
  if (judgement == IRV_JUDGED_WRONG) result->verdict = IRV_TEST_WRONG;
  result->agreed += judgement == IRV_JUDGED_AGREES;
  result->undefined += judgement == IRV_JUDGED_UNDEFINED;
  result->inconclusive += judgement == IRV_JUDGED_INCONCLUSIVE;
  result->suspects += judgement == IRV_JUDGED_SUSPECT;
}

void irv_tester_plan(irv_tester *tester, uint32_t inputs, uint64_t seed) {
  tester->options.inputs = inputs ? inputs : DEFAULT_INPUTS;
  tester->options.seed = seed;
}

irv_test_result irv_tester_run(irv_tester *tester) {
  const irv_test_options *options = &tester->options;
  const uint32_t all = count_inputs(tester), inputs = all ? all : options->inputs;
  const uint64_t budget =
      (uint64_t)(all || !options->enough ? inputs : options->enough) * STEPS_PER_INPUT;
  irv_test_result result = {0};
  tester->exhaustive = all;
  tester->replaying = false;
  tester->steps = 0;
  bool certain = all;
  uint32_t input = 0, exhausted = 0;
  uint64_t short_fuel = IRV_SHORT_FUEL;
  for (; input < inputs && (tester->steps < budget || !input); input++) {
    tester->effort = result.suspects < 4 ? 300 : 8;
    irv_judgement judgement = try_input(tester, input, IRV_MIN(options->fuel, short_fuel));
    const bool only = was_only_input(tester);
    if (tester->exhausted && !result.agreed && (++exhausted == PATIENCE || only)) {
      const uint64_t before = tester->steps;
      judgement = try_input(tester, input, options->fuel);
      // If no run is short, the later ones need as much as this one, or none would be judged.
      if (judgement == IRV_JUDGED_AGREES) short_fuel = IRV_MAX(short_fuel, tester->steps - before);
    }
    if (judgement == IRV_JUDGED_WRONG) {
      result.verdict = IRV_TEST_WRONG;
      return result;
    }
    certain &= tester->certain;
    irv_count_judgement(&result, judgement);
    if (!all && only && was_only_input(tester)) break;
    if (!all && options->enough && result.agreed == options->enough) break;
  }
  result.vacuous = result.undefined && !result.agreed && !result.inconclusive && !result.suspects;
  const char *met = tester->source.program.unsupported ? tester->source.program.unsupported
                                                       : tester->target.program.unsupported;
  if (met || result.agreed) tester->unsupported = met;
  if (tester->unsupported)
    result.verdict = IRV_TEST_UNSUPPORTED;
  else if (certain && input == all)
    result.verdict = IRV_TEST_PROVED;
  return result;
}

irv_input *irv_tester_new_input(irv_tester *tester) {
  irv_clear_input(tester, (irv_rng){tester->options.seed});
  return &tester->input;
}

irv_judgement irv_tester_judge(irv_tester *tester) {
  const bool exhaustive = tester->exhaustive;
  tester->replaying = true;
  tester->exhaustive = false;
  tester->effort = 1100;
  tester->steps = 0;
  irv_judgement judgement = irv_judge_input(tester, tester->options.fuel);
  tester->exhaustive = exhaustive;
  // Agreement that is not certain is no evidence against whoever made the input.
  const irv_run_state *ours = &tester->source.machine.run, *theirs = &tester->target.machine.run;
  const bool lenient = ours->lenient || ours->approximation || ours->inexact;
  if ((judgement == IRV_JUDGED_AGREES && (lenient || theirs->lenient || !tester->certain)) ||
      (judgement == IRV_JUDGED_UNDEFINED && (lenient || tester->source.machine.objects.count)))
    judgement = IRV_JUDGED_INCONCLUSIVE;
  return judgement;
}
