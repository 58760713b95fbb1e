// Turns the tester's input, and its last two runs, into a counterexample.
#include "oracle/testing/sites.h"
#include "oracle/testing/state.h"

// The reducer is told only the values that are small.
enum { MAX_VALUE_WORDS = 64 };

static irv_word_range add_words(irv_counterexample *c, const irv_word *words, size_t count) {
  const irv_word_range range = {c->words.count, count};
  for (const irv_word *word = words; word < words + count; word++) {
    const irv_word_record poison = {.state = IRV_POISON};
    const bool undef = word->state == IRV_UNDEF;
    const irv_word_record other = {word->bits, word->block, undef ? IRV_UNDEF : 0,
                                   undef ? word->unknown : 0};
    IRV_PUSH(c->words, word->state & IRV_POISON ? poison : other);
  }
  return range;
}

static irv_word_range add_input_words(irv_counterexample *c, const irv_word *words) {
  return add_words(c, words, words ? irv_input_num_words(words) : 0);
}

static void add_arguments(irv_counterexample *c, const irv_tester *tester) {
  const irv_function *function = tester->source.function;
  const irv_word *words = tester->input.arguments;
  for (size_t i = 0; i < function->num_arguments; i++) {
    const irv_value *argument = irv_function_argument(function, i);
    const irv_word_range range = add_words(c, words, irv_words_of(argument->type));
    IRV_PUSH(c->values, (irv_value_record){0, irv_hash_of_name(argument->name),
                                           irv_hash_of_type(argument->type), i + 1, range});
    words += range.count;
  }
}

// Puts a value of the run in the input's terms. Returns false if it points to what the run made.
static bool export_words(const irv_machine *machine, irv_word *words, size_t count) {
  for (irv_word *word = words; word < words + count; word++) {
    const irv_object *object = word->state & IRV_POISON ? NULL : irv_base_at(machine, word->block);
    if (object && !object->shared) return false;
    if (object) word->block = object->block;
  }
  return true;
}

static void add_values(irv_counterexample *c, const irv_tester *tester) {
  const irv_machine *machine = &tester->source.machine;
  irv_map seen = {0};
  for (size_t i = 0; i < machine->trace.count; i++) {
    const irv_trace_entry *entry = &machine->trace.items[i];
    const irv_value *value = entry->op->value;
    const size_t count = entry->op->num_words;
    if (!value->name || !count || entry->op->variable || count > MAX_VALUE_WORDS ||
        !irv_map_add(&seen, value))
      continue;
    irv_word words[MAX_VALUE_WORDS];
    irv_copy_words(words, entry->result, count);
    if (!export_words(machine, words, count)) continue;
    const irv_function *function = irv_as_inst(value)->block->function;
    const irv_value_record record = {
        function == tester->source.function ? 0 : irv_hash_of_name(function->global.value.name),
        irv_hash_of_name(value->name), irv_hash_of_type(value->type), 0,
        add_words(c, words, count)};
    IRV_PUSH(c->values, record);
  }
  irv_map_free(&seen);
}

static void add_memory(irv_counterexample *c, const irv_tester *tester) {
  const irv_input *input = &tester->input;
  for (size_t i = 0; i < input->blocks.count; i++) {
    const irv_input_block *block = &input->blocks.items[i];
    const irv_global *global = block->kind == IRV_BLOCK_GLOBAL ? block->global : NULL;
    const irv_block_record record = {block->kind,
                                     block->address,
                                     block->size,
                                     global ? irv_hash_of_name(global->value.name) : 0,
                                     global ? irv_ordinal_of_global(global) : 0,
                                     block->read_only,
                                     block->dead,
                                     block->has_fill,
                                     block->fill.bits,
                                     {irv_record_site(block->sites[0], tester->source.function),
                                      irv_record_site(block->sites[1], tester->target.function)}};
    IRV_PUSH(c->blocks, record);
  }
  for (size_t i = 0; i < input->pages.count; i++) {
    const irv_input_page *page = &input->pages.items[i];
    IRV_PUSH(c->pages, (irv_page_record){page->block, page->offset});
    for (size_t at = 0; page->bytes && at < IRV_INPUT_PAGE_SIZE; at++) {
      const irv_byte byte = page->bytes[at];
      if (byte.state & IRV_UNREAD) continue;
      const uint8_t state = byte.state & IRV_POISON ? IRV_POISON : byte.state & IRV_UNDEF;
      IRV_PUSH(c->bytes, (irv_byte_record){i, at, byte.bits, byte.piece,
                                           byte.piece ? byte.block : 0, state, byte.unknown});
    }
  }
}

// Returns the first call of a run that had `outcome`. It has no instruction if none had.
static irv_site first_call_with(const irv_machine *machine, const irv_call_outcome *outcome) {
  irv_call_record *const *calls = machine->calls.items;
  for (size_t i = 0; i < machine->calls.count; i++) {
    if (calls[i]->outcome != outcome) continue;
    irv_site site = {irv_as_inst(calls[i]->op->value)};
    for (size_t k = 0; k < i; k++) site.visit += calls[k]->op == calls[i]->op;
    return site;
  }
  return (irv_site){0};
}

static void add_outcome(irv_counterexample *c, const irv_tester *tester,
                        const irv_call_outcome *outcome) {
  irv_outcome_record record = {
      outcome->end,      outcome->touches, outcome->reads,           outcome->modifies,
      outcome->captures, outcome->frees,   .misses = outcome->misses};
  const irv_tested_side *sides[] = {&tester->source, &tester->target};
  for (size_t i = 0; i < IRV_COUNT_OF(sides); i++) {
    const irv_site site =
        outcome->sites[i].inst ? outcome->sites[i] : first_call_with(&sides[i]->machine, outcome);
    record.sites[i] = irv_record_site(site, sides[i]->function);
  }
  if (!record.sites[0].name && !record.sites[1].name) return;
  record.result = add_input_words(c, outcome->result);
  for (const irv_write *write = outcome->writes; write; write = write->next)
    IRV_PUSH(c->writes, (irv_write_record){c->outcomes.count, write->to.bits, write->to.block,
                                           write->size, write->page});
  IRV_PUSH(c->outcomes, record);
}

irv_counterexample *irv_capture_counterexample(const irv_tester *tester) {
  const irv_input *input = &tester->input;
  irv_counterexample *c = IRV_NEW(irv_counterexample);
  IRV_PUSH(c->starts, (irv_start_record){0, tester->source.machine.run.steps, input->rng.state,
                                         tester->culprit.seed, input->rounding, input->memory_short,
                                         input->extra_arguments});
  add_arguments(c, tester);
  add_values(c, tester);
  irv_sort_value_records(c);
  add_memory(c, tester);
  for (size_t i = 0; i < input->outcomes.count; i++)
    add_outcome(c, tester, input->outcomes.items[i]);
  for (size_t i = 0; i < input->fixed_choices.count; i++) {
    const irv_fixed_choice *fixed = &input->fixed_choices.items[i];
    const irv_choice_record record = {(uint64_t)(fixed->operand + 1),
                                      add_input_words(c, fixed->value),
                                      irv_record_site(fixed->site, tester->target.function)};
    IRV_PUSH(c->choices, record);
  }
  for (size_t i = 0; i < tester->culprit.script.count; i++)
    IRV_PUSH(c->picks, (irv_pick_record){tester->culprit.script.items[i]});
  return c;
}
