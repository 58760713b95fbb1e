// Turns a counterexample back into an input, for the pair that it came from or for one like it.
#include "ir/core/call.h"
#include "oracle/interp/run.h"
#include "oracle/testing/sites.h"
#include "oracle/testing/state.h"

// How often what a counterexample leaves open is chosen anew.
enum { ATTEMPTS = 4 };

typedef struct replay {
  irv_tester *tester;
  irv_input *input;
  const irv_counterexample *stored;
  bool trusts_target; // the target's calls are taken to be those that the records name
  bool incomplete;    // something had to be chosen
} replay;

// Fills in a value of `type`, with no bit or block that the type cannot have.
static void restore_words(const replay *r, irv_word_range range, const irv_type *type,
                          irv_word *out) {
  const irv_word_record *record = r->stored->words.items + range.first;
  for (uint32_t at = 0; at < range.count;) {
    const irv_type *scalar = irv_scalar_at(type, at);
    const uint32_t bits = irv_scalar_bits(r->tester->source.program.layout, scalar);
    const uint8_t state = (uint8_t)record[at].state;
    for (uint32_t part = 0; part < irv_scalar_words(scalar); part++, at++) {
      const uint64_t mask = state == IRV_POISON ? 0 : irv_word_mask(bits, part);
      out[at] = (irv_word){record[at].bits & mask,
                           state ? record[at].unknown & mask : 0,
                           {irv_type_is_pointer(scalar) ? (irv_block_id)record[at].block : 0},
                           state};
    }
  }
}

// Returns a value of the input's, or NULL if the record is not one of that type.
static irv_word *restored(const replay *r, irv_word_range range, const irv_type *type) {
  if (!range.count || range.count != irv_words_of(type)) return NULL;
  irv_word *words = irv_input_words(r->input, range.count);
  restore_words(r, range, type, words);
  return words;
}

// Returns the record of an integer of the same name and another width, or NULL.
static const irv_value_record *resized(const replay *r, const irv_value *argument) {
  const uint64_t name = irv_hash_of_name(argument->name);
  if (!name || !irv_type_is_int(argument->type) || argument->type->bits > 64) return NULL;
  for (size_t end, i = irv_value_records_named(r->stored, name, 0, &end); i < end; i++) {
    const irv_value_record *record = &r->stored->values.items[i];
    if (record->words.count == 1) return record;
  }
  return NULL;
}

static void restore_arguments(replay *r) {
  irv_tester *tester = r->tester;
  const irv_function *function = tester->source.function;
  irv_word *words = r->input->arguments;
  for (size_t i = 0; i < function->num_arguments; i++) {
    const irv_value *argument = irv_function_argument(function, i);
    const size_t count = irv_words_of(argument->type);
    const irv_value_record *record = irv_find_value_record(r->stored, argument);
    if (!record) record = resized(r, argument);
    if (record && count) restore_words(r, record->words, argument->type, words);
    if (!record || (tester->options.no_undef && irv_words_have(words, count, IRV_UNDEF))) {
      const irv_facts facts =
          irv_facts_of(tester->source.program.layout,
                       irv_attrs_of_parameter(function->global.props.attrs, i), NULL);
      irv_choose_value(&tester->chooser, argument->type, &facts, words);
      r->incomplete = true;
    }
    words += count;
  }
}

static const void *key_of(uint64_t name) { return (const void *)(uintptr_t)name; }

// Adds a module's named globals to a map by the hashes of their names.
static void index_globals(irv_map *by_name, const irv_module *module) {
  IRV_FOR_EACH_GLOBAL (global, module) {
    const uint64_t name = irv_hash_of_name(global->value.name);
    if (name) irv_map_put(by_name, key_of(name), global);
  }
}

// Returns the global that a block stood for, unless it is gone or has outgrown the block.
static const irv_global *global_of(const replay *r, const irv_block_record *record,
                                   irv_map *by_name) {
  const irv_setting *setting = &r->tester->chooser.setting;
  if (!by_name->count) {
    index_globals(by_name, setting->target);
    index_globals(by_name, setting->source);
  }
  const irv_global *global = record->global ? irv_map_get(by_name, key_of(record->global))
                                            : irv_find_global(setting->source, 0, record->ordinal);
  if (!global && !record->global) global = irv_find_global(setting->target, 0, record->ordinal);
  if (!global || global->value.kind > IRV_VALUE_VARIABLE) return NULL;
  const bool has_size = global->value.kind == IRV_VALUE_VARIABLE && global->value_type->sized;
  if (!record->address) return global->props.linkage == IRV_LINKAGE_EXTERN_WEAK ? global : NULL;
  return has_size &&
                 irv_layout_alloc_size(global->module->layout, global->value_type) > record->size
             ? NULL
             : global;
}

static void restore_memory(const replay *r) {
  const irv_counterexample *stored = r->stored;
  irv_map by_name = {0};
  for (size_t i = 0; i < stored->blocks.count; i++) {
    const irv_block_record *record = &stored->blocks.items[i];
    irv_input_block block = {(irv_block_kind)record->kind,
                             record->address,
                             record->size,
                             record->kind == IRV_BLOCK_GLOBAL ? global_of(r, record, &by_name)
                                                              : NULL,
                             {irv_find_site(&record->sites[0], r->tester->source.function),
                              irv_find_site(&record->sites[1], r->tester->target.function)},
                             record->read_only,
                             record->dead,
                             record->has_fill,
                             {.bits = (uint8_t)record->fill}};
    if (block.kind == IRV_BLOCK_GLOBAL && !block.global) block.kind = IRV_BLOCK_OUTSIDE;
    irv_input_add_block(r->input, block);
  }
  irv_map_free(&by_name);
  for (size_t i = 0; i < stored->pages.count; i++)
    irv_input_add_page(r->input, (irv_block_id)stored->pages.items[i].block,
                       stored->pages.items[i].offset);
  for (size_t i = 0; i < stored->bytes.count; i++) {
    const irv_byte_record *byte = &stored->bytes.items[i];
    irv_input_page_bytes(r->input, (uint32_t)byte->page)[byte->index] =
        (irv_byte){(uint8_t)byte->bits, byte->state ? (uint8_t)byte->unknown : 0,
                   (uint8_t)byte->state, (uint8_t)byte->piece, (irv_block_id)byte->block};
  }
}

static void restore_outcome(const replay *r, size_t index) {
  const irv_outcome_record *record = &r->stored->outcomes.items[index];
  irv_site sites[] = {irv_find_site(&record->sites[0], r->tester->source.function),
                      irv_find_site(&record->sites[1], r->tester->target.function)};
  if (!r->trusts_target || (sites[0].inst && record->sites[0].type != record->sites[1].type))
    sites[1].inst = NULL;
  const irv_inst *call = sites[!sites[0].inst].inst;
  if (!call) return;
  irv_call_outcome *outcome = irv_input_add_outcome(r->input);
  outcome->sites[0] = sites[0];
  outcome->sites[1] = sites[1];
  outcome->end = (irv_call_end)record->end;
  outcome->result = restored(r, record->result, call->value.type);
  outcome->touches = (irv_memory_effects)record->touches;
  outcome->reads = record->reads;
  outcome->modifies = record->modifies;
  outcome->captures = record->captures;
  outcome->frees = record->frees;
  outcome->misses = record->misses;
  for (size_t i = 0; i < r->stored->writes.count; i++) {
    const irv_write_record *write = &r->stored->writes.items[i];
    const irv_word to = {.bits = write->address, .block = (irv_block_id)write->block};
    if (write->outcome == index)
      irv_input_add_write_of(r->input, outcome, to, (uint32_t)write->page, write->size);
  }
}

static void restore_choices(const replay *r) {
  const irv_counterexample *stored = r->stored;
  for (size_t i = 0; i < stored->choices.count; i++) {
    const irv_choice_record *record = &stored->choices.items[i];
    irv_fixed_choice fixed = {irv_find_site(&record->site, r->tester->target.function),
                              (int)record->operand - 1};
    const irv_inst *inst = fixed.site.inst;
    if (!inst || record->operand > inst->value.num_operands) continue;
    const irv_value *value =
        record->operand ? irv_inst_operand(inst, record->operand - 1) : &inst->value;
    fixed.value = restored(r, record->value, value->type);
    if (fixed.value) IRV_PUSH(r->input->fixed_choices, fixed);
  }
  irv_target_choices *first = &r->tester->first_choices;
  first->seed = stored->starts.items->target_seed;
  for (size_t i = 0; i < stored->picks.count; i++)
    IRV_PUSH(first->script, (uint32_t)stored->picks.items[i].pick);
}

static irv_judgement attempt(replay *r, uint64_t number) {
  const irv_start_record *start = r->stored->starts.items;
  r->input = irv_tester_new_input(r->tester);
  r->input->rng.state = start->rng + number;
  r->input->rounding = (irv_rounding)start->rounding;
  r->input->memory_short = start->memory_short;
  r->input->extra_arguments = (irv_block_id)start->extra_arguments;
  r->trusts_target = !number;
  restore_memory(r);
  restore_arguments(r);
  for (size_t i = 0; i < r->stored->outcomes.count; i++) restore_outcome(r, i);
  restore_choices(r);
  return irv_tester_judge(r->tester);
}

irv_judgement irv_tester_replay(irv_tester *tester, const irv_counterexample *counterexample) {
  replay r = {tester, .stored = counterexample};
  const uint64_t fuel = tester->options.fuel;
  tester->options.fuel =
      IRV_MAX(fuel, 2 * IRV_MIN(counterexample->starts.items->steps, IRV_DEFAULT_RUN_FUEL));
  irv_judgement judgement = attempt(&r, 0);
  const size_t attempts = r.incomplete ? ATTEMPTS : counterexample->outcomes.count ? 2 : 1;
  for (size_t i = 1;
       i < attempts && judgement != IRV_JUDGED_WRONG && judgement != IRV_JUDGED_SUSPECT; i++)
    judgement = attempt(&r, i);
  tester->options.fuel = fuel;
  return judgement;
}
