// The reducer's search: greedy, from bold edits to small ones, until none is accepted.
#include "corpus/reduce/reduce.h"

#include "checker/check.h"
#include "corpus/reduce/edits/surgery.h"
#include "ir/core/clone.h"
#include "ir/support/process.h"
#include "oracle/model/linkage.h"

#include <stdio.h>

// A wave of variants is tested at once. These limits keep its cost near that of starting the test.
// It has a few variants to choose from, unless even those would dwarf that cost.
enum { MOST_VARIANTS = 128, VALUES_A_WAVE = 6000, FEWEST_VARIANTS = 6, MOST_VALUES_A_WAVE = 24000 };

// Of more globals than this, most will go with the code that uses them. To simplify them first, one
// at a time, would cost the square of their number.
enum { FEW_GLOBALS = 64 };

static const double seconds_between_reports = 2;

typedef struct reducer {
  const irv_reduce_options *options;
  irv_module *best;
  irv_module *confirmed; // the last best that `shows` accepted
  bool in_waves;         // variants of a function behave in a wave as they do alone
  double last_report;
  uint64_t reported_weight;
  bool is_code_settled;
} reducer;

size_t irv_count_instructions(const irv_module *module) {
  size_t count = 0;
  IRV_FOR_EACH_FUNCTION (function, module) {
    irv_function_number(function);
    count += function->num_values - function->num_arguments;
  }
  return count;
}

static bool may_go_on(const reducer *r) {
  return !r->options->go_on || r->options->go_on(r->options->data);
}

static irv_check_options rules(const reducer *r) {
  return (irv_check_options){IRV_CHECK_RULES | IRV_CHECK_DEBUG_INFO, r->options->llvm, .limit = 1};
}

// Reports at each halving cost no more than two of the whole, and so little is lost by a stop.
static bool is_report_due(const reducer *r) {
  return r->options->improved &&
         (irv_module_weight(r->best) <= r->reported_weight / 2 ||
          irv_wall_seconds() - r->last_report >= seconds_between_reports || !may_go_on(r));
}

static void report(reducer *r) {
  if (!is_report_due(r)) return;
  r->options->improved(r->options->data, r->confirmed);
  r->last_report = irv_wall_seconds();
  r->reported_weight = irv_module_weight(r->confirmed);
}

static void adopt(reducer *r, irv_module *module, bool is_confirmed) {
  if (r->best != r->confirmed) irv_module_destroy(r->best);
  r->best = module;
  if (!is_confirmed) return;
  irv_module_destroy(r->confirmed);
  r->confirmed = module;
  report(r);
}

// Tests what the waves made, alone. If it fails, the fault depends on more than the one function,
// and the search goes back to the last that was sure.
static bool confirm(reducer *r) {
  irv_module *module = r->best;
  if (module == r->confirmed) return true;
  r->best = r->confirmed;
  r->in_waves = r->options->shows(r->options->data, module);
  if (r->in_waves)
    adopt(r, module, true);
  else
    irv_module_destroy(module);
  return r->in_waves;
}

// A candidate is weighed again after its test, which may put back a triple that opt's flags name.
static bool try_module(reducer *r, irv_module *candidate, uint64_t weight_to_beat) {
  const irv_check_options options = rules(r);
  const bool accepted = irv_module_weight(candidate) < weight_to_beat &&
                        irv_check_module(candidate, &options, NULL) &&
                        r->options->shows(r->options->data, candidate) &&
                        irv_module_weight(candidate) < weight_to_beat;
  if (accepted)
    adopt(r, candidate, true);
  else
    irv_module_destroy(candidate);
  return accepted;
}

static irv_function *function_named(const irv_module *module, const irv_symbol *name) {
  const irv_global *global = irv_module_find(module, name);
  irv_function *function = global ? irv_as_function(&global->value) : NULL;
  return function && function->first ? function : NULL;
}

// Edits the function `name`, and `twin` too unless that is NULL; or with no `name`, the module.
static bool try_edit(reducer *r, const irv_symbol *name, const irv_symbol *twin,
                     const irv_edit *edit) {
  irv_module *candidate = irv_module_clone(r->best);
  if (name) {
    edit->on_function(function_named(candidate, name), edit);
    if (twin) edit->on_function(function_named(candidate, twin), edit);
    irv_drop_unused_declarations(candidate);
  } else {
    edit->on_module(candidate, edit);
  }
  return try_module(r, candidate, irv_module_weight(r->best));
}

static void list_function_edits(const irv_function *function, irv_edits *edits) {
  irv_list_code_edits(function, edits);
  irv_list_type_edits(function, edits);
  irv_list_detail_edits(function, edits);
  irv_list_opcode_edits(function, edits);
}

static bool is_listed_for(const irv_function *function, const irv_edit *edit) {
  irv_edits edits = {0};
  list_function_edits(function, &edits);
  bool found = false;
  for (const irv_edit *its = edits.items; !found && its < edits.items + edits.count; its++)
    found = its->on_function == edit->on_function && its->at == edit->at &&
            its->count == edit->count && its->choice == edit->choice &&
            its->constant == edit->constant;
  IRV_VEC_FREE(edits);
  return found;
}

// Returns the name of another definition that is so like `function` as to take the same edit, or
// NULL.
static const irv_symbol *twin_of(const irv_function *function, const irv_edit *edit) {
  irv_function_number(function);
  IRV_FOR_EACH_FUNCTION (other, function->global.module) {
    if (other == function || !other->first ||
        irv_function_type(other) != irv_function_type(function))
      continue;
    irv_function_number(other);
    if (other->num_values == function->num_values && other->num_blocks == function->num_blocks)
      return is_listed_for(other, edit) ? other->global.value.name : NULL;
  }
  return NULL;
}

// A pass that merges functions needs the two to stay alike.
static bool try_alone(reducer *r, const irv_symbol *name, const irv_edit *edit) {
  if (try_edit(r, name, NULL, edit)) return true;
  const irv_symbol *twin = name ? twin_of(function_named(r->best, name), edit) : NULL;
  return twin && try_edit(r, name, twin, edit);
}

typedef struct variant {
  irv_function *function;
  uint64_t weight;
  size_t order;
} variant;

typedef IRV_VEC(variant) variants;

static int by_weight(const void *a, const void *b) {
  const variant *x = a, *y = b;
  if (x->weight != y->weight) return x->weight < y->weight ? -1 : 1;
  return (x->order > y->order) - (x->order < y->order);
}

static irv_function *copy_of(const irv_function *function, size_t number) {
  irv_function *copy = irv_function_clone(function, function->global.module);
  char name[32];
  snprintf(name, sizeof name, "variant%zu", number);
  irv_value_set_name_text(irv_function_value(copy), name);
  return copy;
}

// Returns the lightest variant that has the fault, having erased the others; or NULL.
static irv_function *pick(const reducer *r, irv_module *module, variants *wave) {
  if (!wave->count) return NULL;
  qsort(wave->items, wave->count, sizeof *wave->items, by_weight);
  irv_function **functions = IRV_NEW_ARRAY(irv_function *, wave->count);
  for (size_t i = 0; i < wave->count; i++) {
    functions[i] = wave->items[i].function;
    irv_global_move(&functions[i]->global, NULL);
  }
  const size_t index = r->options->first_to_show(r->options->data, module, functions, wave->count);
  irv_function *winner = index < wave->count ? functions[index] : NULL;
  for (size_t i = 0; winner && i < wave->count; i++)
    if (i != index) irv_global_erase(&functions[i]->global);
  free(functions);
  return winner;
}

// Tries a wave of the edits from `first` on, at most `most`. Stores how many in `tried`.
static bool try_wave(reducer *r, const irv_symbol *name, const irv_edits *edits, size_t first,
                     size_t most, size_t *tried) {
  irv_module *module = irv_module_clone(r->best);
  irv_function *original = function_named(module, name);
  const uint64_t weight = irv_function_weight(original);
  const irv_check_options options = rules(r);
  variants wave = {0};
  size_t values = 0;
  for (*tried = 0; *tried < most && wave.count < MOST_VARIANTS && values < MOST_VALUES_A_WAVE &&
                   (values < VALUES_A_WAVE || wave.count < FEWEST_VARIANTS);
       ++*tried) {
    const irv_edit *edit = &edits->items[(first + *tried) % edits->count];
    irv_function *function = edit->on_function(copy_of(original, *tried), edit);
    const variant candidate = {function, irv_function_weight(function), *tried};
    if (candidate.weight < weight && irv_check_function(function, &options, NULL)) {
      irv_function_number(function);
      values += function->num_values;
      IRV_PUSH(wave, candidate);
    } else {
      irv_global_erase(&function->global);
    }
  }
  irv_global_erase(&original->global);
  irv_drop_unused_declarations(module);
  irv_function *winner = pick(r, module, &wave);
  IRV_VEC_FREE(wave);
  if (!winner) {
    irv_module_destroy(module);
    return false;
  }
  irv_value_set_name(irv_function_value(winner), name);
  irv_drop_unused_declarations(module);
  adopt(r, module, false);
  return true;
}

static bool suits_waves(const reducer *r, const irv_symbol *name) {
  const irv_function *function = name ? function_named(r->best, name) : NULL;
  if (!r->in_waves || !function || !irv_may_change_signature(function) ||
      irv_global_is_local(&function->global))
    return false;
  // Among other definitions, the fault might be in those.
  IRV_FOR_EACH_FUNCTION (other, r->best) {
    if (other != function && other->first && !other->global.value.uses) return false;
  }
  return true;
}

static bool survives_a_wave(const reducer *r, const irv_symbol *name) {
  irv_module *module = irv_module_clone(r->best);
  irv_function *original = function_named(module, name), *copy = copy_of(original, 0);
  irv_global_erase(&original->global);
  const bool survives = r->options->first_to_show(r->options->data, module, &copy, 1) == 0;
  irv_module_destroy(module);
  return survives;
}

static bool has_many_globals(const irv_module *module) {
  size_t count = 0;
  IRV_FOR_EACH_GLOBAL (global, module) count++;
  return count > FEW_GLOBALS;
}

static void list_edits(const reducer *r, const irv_symbol *name, irv_edits *edits) {
  edits->count = 0;
  if (r->options->only_removes_effects) {
    if (name) irv_list_effect_removals(function_named(r->best, name), edits);
    return;
  }
  if (!name) {
    const irv_function *focus =
        r->options->function ? irv_module_find_function(r->best, r->options->function) : NULL;
    const bool only_bold = !r->is_code_settled && has_many_globals(r->best);
    irv_list_module_edits(r->best, focus && focus->first ? focus : NULL, only_bold, edits);
    if (!only_bold) irv_list_callee_edits(r->best, edits);
    return;
  }
  const irv_function *function = function_named(r->best, name);
  irv_list_code_edits(function, edits);
  if (r->options->value_of)
    irv_list_known_edits(function, r->options->value_of, r->options->data, edits);
  irv_list_type_edits(function, edits);
  irv_list_detail_edits(function, edits);
  irv_list_opcode_edits(function, edits);
}

// Edits one function, or with no `name` the module, until it has gone round all edits in vain.
static void settle(reducer *r, const irv_symbol *name) {
  irv_edits edits = {0};
  list_edits(r, name, &edits);
  const bool in_waves = suits_waves(r, name);
  bool has_won = false;
  for (size_t next = 0, in_vain = 0, tried = 1; in_vain < edits.count && may_go_on(r);) {
    const uint64_t before = irv_module_weight(r->best);
    if (in_waves ? !try_wave(r, name, &edits, next, edits.count - in_vain, &tried)
                 : !try_alone(r, name, &edits.items[next])) {
      in_vain += tried;
      next = (next + tried) % edits.count;
      continue;
    }
    has_won = true;
    if (is_report_due(r) && !confirm(r)) break;
    list_edits(r, name, &edits);
    in_vain = 0;
    // After a large cut the bold edits have new places to try.
    if (next >= edits.count || irv_module_weight(r->best) < before - before / 4) next = 0;
  }
  IRV_VEC_FREE(edits);
  if (in_waves && !has_won && !r->options->only_removes_effects && may_go_on(r))
    r->in_waves = survives_a_wave(r, name);
  if (in_waves && (!confirm(r) || !r->in_waves)) settle(r, name);
}

// Each part is settled in turn, until the round is back at the last one that gained.
static void settle_all(reducer *r) {
  const irv_symbol *part = NULL, *last_to_gain = NULL;
  do {
    const uint64_t before = irv_module_weight(r->best);
    settle(r, part);
    if (irv_module_weight(r->best) < before) last_to_gain = part;
    const irv_global *next =
        part ? function_named(r->best, part)->global.next : r->best->functions.first;
    while (next && irv_global_is_declaration(next)) next = next->next;
    part = next ? next->value.name : NULL;
  } while (part != last_to_gain && may_go_on(r));
}

static bool any_global(void *data, const irv_global *global) {
  (void)data, (void)global;
  return true;
}

// How far renaming goes.
typedef enum renaming { ALL_GLOBALS, ONLY_FUNCTION, LOCALS, NUM_RENAMINGS } renaming;

static bool has_meaningful_name(const irv_global *global) {
  const irv_symbol *name = global->value.name;
  return !name || irv_symbol_starts_with(name, "llvm.") || irv_symbol_starts_with(name, "__") ||
         irv_symbol_is(name, "main") || irv_is_library_name(name) || global->props.comdat;
}

// The last definition is mostly the caller of the others, and is called @f.
static void rename_globals(irv_module *module, const irv_function *last) {
  IRV_VEC(irv_global *) globals = {0};
  IRV_FOR_EACH_GLOBAL (global, module) {
    if (has_meaningful_name(global)) continue;
    irv_value_set_name(&global->value, NULL);
    IRV_PUSH(globals, global);
  }
  unsigned functions = 0, others = 0;
  for (size_t i = 0; i < globals.count; i++) {
    irv_value *value = &globals.items[i]->value;
    const bool is_function = value->kind == IRV_VALUE_FUNCTION;
    char name[24] = "f";
    if (irv_as_function(value) != last || !last)
      snprintf(name, sizeof name, is_function ? "f%u" : "g%u",
               is_function ? ++functions : ++others);
    irv_value_set_name_text(value, name);
  }
  IRV_VEC_FREE(globals);
}

// Names may be what a test looks for, so this too is only a candidate.
static bool try_renaming(reducer *r, renaming how) {
  irv_module *candidate =
      irv_module_extract(r->best, any_global, NULL, true); // without unused comdats
  irv_function *last = NULL;
  size_t count = 0;
  IRV_FOR_EACH_FUNCTION (function, candidate) {
    if (!function->first) continue;
    irv_rename_locals(last = function);
    count++;
  }
  candidate->source_filename = NULL;
  if (how == ALL_GLOBALS) rename_globals(candidate, last);
  if (how == ONLY_FUNCTION && count == 1 && !irv_symbol_is(last->global.value.name, "main"))
    irv_value_set_name_text(irv_function_value(last), "f");
  return try_module(r, candidate, UINT64_MAX);
}

irv_module *irv_reduce(const irv_module *module, const irv_reduce_options *options) {
  irv_module *copy = irv_module_clone(module);
  reducer r = {
      options, copy, copy, options->first_to_show, irv_wall_seconds(), irv_module_weight(copy)};
  settle_all(&r);
  if (options->only_removes_effects) return r.best;
  r.is_code_settled = true;
  if (has_many_globals(r.best)) settle_all(&r);
  for (renaming how = ALL_GLOBALS; how < NUM_RENAMINGS && !try_renaming(&r, how);) how++;
  return r.best;
}
