#include "oracle/encode/question.h"

#include "oracle/encode/axioms.h"

enum { SMALL_BITS = 6 };

void irv_question_start(irv_question *question, irv_problem *problem, irv_term goal) {
  *question = (irv_question){problem, goal};
  irv_guesses_start(&question->guesses, problem, goal);
}

static irv_term instance(irv_question *question, irv_term term, size_t row) {
  if (!question->guesses.variables.count) return term;
  return irv_term_substitute(term, &question->guesses.maps[row]);
}

bool irv_question_is_trivial(irv_question *question) {
  if (!may_hold(instance(question, question->goal, 0))) return true;
  irv_guesses_widen(&question->guesses, question->problem, question->goal);
  size_t least = SIZE_MAX;
  irv_term_list terms = {0};
  for (size_t row = 0; question->guesses.count > 1 && row < question->guesses.count; row++) {
    const irv_term formula = instance(question, question->goal, row);
    terms.count = 0;
    irv_term_collect(&formula, 1, &terms);
    if (terms.count >= least || irv_term_is_true(formula)) continue;
    least = terms.count;
    question->best = row;
  }
  IRV_VEC_FREE(terms);
  return !may_hold(instance(question, question->goal, question->best));
}

bool irv_question_has_objects(const irv_question *question) {
  const irv_problem *problem = question->problem;
  for (size_t i = 0; i < problem->inputs.count; i++)
    if (problem->inputs.items[i].value.object) return true;
  return problem->globals.count || problem->objects.count ||
         problem->sides[IRV_SOURCE_SIDE].locals.count ||
         problem->sides[IRV_TARGET_SIDE].locals.count || !irv_term_is_true(problem->lemmas);
}

static irv_map terms_of(const irv_term *roots, size_t count) {
  irv_term_list all = {0};
  irv_map set = {0};
  irv_term_collect(roots, count, &all);
  for (size_t i = 0; i < all.count; i++) irv_map_add(&set, all.items[i]);
  IRV_VEC_FREE(all);
  return set;
}

static bool has_address(const irv_question *question, const irv_map *set) {
  for (const irv_side *side = question->problem->sides; side < question->problem->sides + 2; side++)
    for (size_t i = 0; i < side->locals.count; i++)
      if (irv_map_find(set, side->locals.items[i]->address_choice)) return true;
  return false;
}

static irv_term placed_goal(irv_question *question) {
  irv_map used = terms_of(&question->goal, 1);
  const irv_term goal = has_address(question, &used)
                            ? irv_axioms_place_locals(question->problem, question->goal, &used,
                                                      question->guesses.maps)
                            : question->goal;
  irv_map_free(&used);
  return goal;
}

static irv_term at_best_guess(irv_question *question) {
  irv_problem *problem = question->problem;
  const irv_term formula = instance(question, question->goal, question->best);
  if (!irv_question_has_objects(question)) return formula;
  irv_map used = terms_of(&formula, 1);
  const irv_term axioms =
      irv_axioms_of_objects(problem, &used, &question->guesses.maps[question->best]);
  irv_map_free(&used);
  return both(formula, instance(question, both(axioms, problem->lemmas), question->best));
}

// Where memory differs may depend on the source's choices, so the witness becomes a function of
// them. Adds that replacement to `map`.
static void make_witness_depend(irv_question *question, irv_map *map) {
  irv_problem *problem = question->problem;
  irv_map used = terms_of(problem->witnessed.items, problem->witnessed.count);
  irv_term_list choices = {0};
  for (size_t i = 0; i < question->guesses.variables.count; i++) {
    const irv_choice *choice =
        irv_map_get(&problem->choice_of, question->guesses.variables.items[i]);
    if (!choice->late && irv_map_find(&used, choice->variable)) IRV_PUSH(choices, choice->variable);
  }
  for (size_t i = 0; choices.count && i < IRV_COUNT_OF(problem->witness); i++)
    irv_term_map_put(map, problem->witness[i],
                     irv_bv_apply(irv_terms_new_function(problem->graph),
                                  problem->witness[i]->width, choices.items, choices.count));
  IRV_VEC_FREE(choices);
  irv_map_free(&used);
}

// Gives bounds to the objects of pointers that come from outside, so that they can be told apart.
static void note_given_objects(irv_problem *problem) {
  for (size_t i = 0; i < problem->inputs.count; i++)
    if (problem->inputs.items[i].value.object)
      irv_enc_low(problem->sides, problem->inputs.items[i].value.object);
  for (irv_side *side = problem->sides; side < problem->sides + 2; side++)
    for (size_t i = 0; i < side->calls.count; i++)
      if (side->calls.items[i]->result.count == 1 && side->calls.items[i]->result.at->object)
        irv_enc_low(side, side->calls.items[i]->result.at->object);
}

static irv_term arguments_are_small(const irv_problem *problem) {
  irv_term all = problem->sides->yes;
  for (size_t i = 0; i < problem->inputs.count; i++) {
    const irv_sym x = problem->inputs.items[i].value;
    if (irv_type_is_int(x.type) && x.bits->width > SMALL_BITS)
      all = both(all, irv_bv_eq(x.bits, irv_bv_sext(irv_bv_var(problem->graph, SMALL_BITS),
                                                    x.bits->width)));
  }
  return all;
}

// The interpreter follows a value that is wholly undef exactly. For one with only some undef bytes
// it keeps a mask of unknown bits, which is often too coarse to confirm a counterexample.
static irv_term undef_is_all_or_none(const irv_problem *problem) {
  irv_term all = problem->sides->yes;
  for (size_t i = 1; i < problem->other_undefs.count; i++)
    all = both(all, irv_bv_eq(problem->other_undefs.items[0], problem->other_undefs.items[i]));
  for (size_t i = 0; i < problem->fixed_bits.count; i++)
    all = both(all, irv_bv_is_zero(problem->fixed_bits.items[i]));
  return all;
}

irv_query irv_question_ask(irv_question *question, irv_question_form form) {
  if (form == IRV_ASK_GUESS) return (irv_query){at_best_guess(question)};
  irv_problem *problem = question->problem;
  irv_guesses *guesses = &question->guesses;
  irv_guesses_widen(guesses, problem, question->goal);
  note_given_objects(problem);
  irv_term formula = both(placed_goal(question), problem->lemmas);
  formula = both(formula,
                 (form == IRV_ASK_FULLY ? irv_axioms_of_layout : irv_axioms_of_comfort)(problem));
  formula = both(formula, irv_axioms_of_objects(problem, NULL, NULL));
  if (form == IRV_ASK_SMALL)
    formula = both(formula, both(arguments_are_small(problem), undef_is_all_or_none(problem)));
  irv_map dependent = {0};
  make_witness_depend(question, &dependent);
  if (dependent.count) formula = irv_term_substitute(formula, &dependent);
  question->rows.count = 0;
  for (size_t i = 0; i < guesses->values.count; i++) {
    irv_term guess = guesses->values.items[i];
    if (dependent.count)
      guess =
          instance(question, irv_term_substitute(guess, &dependent), i / guesses->variables.count);
    IRV_PUSH(question->rows, guess);
  }
  irv_map_free(&dependent);
  return (irv_query){formula, guesses->variables.items, guesses->variables.count,
                     question->rows.items, guesses->variables.count ? guesses->count : 0};
}

void irv_question_free(irv_question *question) {
  irv_guesses_free(&question->guesses);
  IRV_VEC_FREE(question->rows);
}

// An input that the target looks at just once is no worse undef than as any one value, for the
// source can see that value every time. That does not hold of memory, where inputs may alias.
irv_term irv_goal_with_undef(irv_problem *problem, irv_term goal) {
  const irv_side *target = &problem->sides[IRV_TARGET_SIDE];
  irv_map used = terms_of(&goal, 1), looks = {0}, settled = {0};
  for (size_t i = 0; i < target->choices.count; i++) {
    const irv_choice *choice = target->choices.items[i];
    if (choice->kind == IRV_CHOICE_UNDEF && irv_map_find(&used, choice->variable))
      irv_map_at(&looks, choice->origin)->number++;
  }
  bool is_open = false;
  for (size_t i = 0; i < problem->other_undefs.count; i++)
    is_open = is_open || irv_map_find(&used, problem->other_undefs.items[i]);
  irv_term any = irv_bv_bool(problem->graph, is_open), others = target->no;
  for (size_t i = 0, count = problem->inputs.count; i < count + problem->event_results.count; i++) {
    const irv_sym_input *input =
        i < count ? &problem->inputs.items[i] : &problem->event_results.items[i - count];
    if (irv_map_at(&looks, input->value.bits)->number > 1) {
      any = either(any, input->is_undef);
    } else if (i < count && may_hold(input->is_undef)) {
      irv_term_map_put(&settled, input->is_undef, target->no);
      others = either(others, input->is_undef);
    }
  }
  goal = may_hold(any) ? both(but_not(any, others), irv_term_substitute(goal, &settled)) : any;
  for (size_t i = 0; may_hold(any) && i < problem->hints.count; i++) {
    irv_hint *hint = &problem->hints.items[i];
    *hint = (irv_hint){irv_term_substitute(hint->source, &settled),
                       irv_term_substitute(hint->target, &settled)};
  }
  irv_map_free(&used);
  irv_map_free(&looks);
  irv_map_free(&settled);
  return goal;
}
