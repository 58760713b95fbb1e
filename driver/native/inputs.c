#include "driver/native/inputs.h"

#include "oracle/interp/float_format.h"
#include "oracle/search/state.h"

typedef struct effort {
  double inputs, steps, bytes, search_seconds;
} effort;

static const effort quick = {48, 1e5, 2e5, 0.001}, thorough = {2048, 1e6, 2e6, 0.03};

// A run with more combinations of choices than this is discarded.
enum { MOST_RUNS = 16, FUEL = 50000 };

typedef struct chooser {
  irv_trials *trials;
  irv_tester *tester;
  const irv_addresses *addresses;
  double steps, bytes; // spent so far
} chooser;

static void move_pointers(irv_word *words, size_t count, irv_block_id block, uint64_t distance) {
  for (irv_word *word = words; word < words + count; word++)
    if (!word->state && word->block == block) word->bits += distance;
}

// Moves the whole pointers to a block that lie in a page of the input.
static void move_stored_pointers(const chooser *c, irv_byte *bytes, irv_block_id block,
                                 uint64_t distance) {
  const size_t size = c->tester->source.program.address_bits / 8;
  const bool is_big_endian = c->addresses->is_big_endian;
  for (size_t at = 0; at + size <= IRV_INPUT_PAGE_SIZE; at++) {
    if (bytes[at].piece != 1 || bytes[at].block != block || bytes[at].state) continue;
    char held[8];
    for (size_t i = 0; i < size; i++) held[i] = (char)bytes[at + i].bits;
    const uint64_t address = irv_number_at(held, size, is_big_endian) + distance;
    for (size_t i = 0; i < size; i++)
      bytes[at + (is_big_endian ? size - 1 - i : i)].bits = (uint8_t)(address >> 8 * i);
  }
}

// Moves the input's globals to where the linker has put them. Returns whether any had to move.
static bool place_globals(const chooser *c) {
  irv_input *input = &c->tester->input;
  bool moved = false;
  for (irv_block_id id = 1; id <= input->blocks.count; id++) {
    irv_input_block *block = &input->blocks.items[id - 1];
    const irv_map_entry *place =
        block->kind == IRV_BLOCK_GLOBAL
            ? irv_map_find(&c->addresses->globals, block->global->value.name)
            : NULL;
    if (!place || place->number == block->address) continue;
    const uint64_t distance = place->number - block->address;
    block->address = place->number;
    moved = true;
    move_pointers(input->arguments, irv_input_num_words(input->arguments), id, distance);
    for (size_t i = 0; i < input->outcomes.count; i++) {
      irv_call_outcome *outcome = input->outcomes.items[i];
      if (outcome->result)
        move_pointers(outcome->result, irv_input_num_words(outcome->result), id, distance);
      for (irv_write *write = outcome->writes; write; write = write->next)
        move_pointers(&write->to, 1, id, distance);
    }
    for (size_t i = 0; i < input->pages.count; i++)
      if (input->pages.items[i].bytes)
        move_stored_pointers(c, input->pages.items[i].bytes, id, distance);
  }
  return moved;
}

static void run(chooser *c, const irv_script *script, uint64_t seed) {
  irv_tested_side *side = &c->tester->source;
  c->tester->chooser.running = &side->machine;
  side->machine.fuel = FUEL;
  irv_machine_run(&side->machine, side->function,
                  &(irv_policy){script->items, script->count, seed, .leaves_unknown = true});
  c->steps += (double)side->machine.run.steps;
}

// Makes `script` that of the next combination of the last run's choices, if there is one.
static bool advance(irv_script *script, const irv_machine *machine) {
  script->count = machine->choices.count;
  IRV_RESERVE(*script, script->count);
  for (size_t i = 0; i < script->count; i++) script->items[i] = machine->choices.items[i].pick;
  while (script->count && ++IRV_LAST(*script) == machine->choices.items[script->count - 1].options)
    script->count--;
  return script->count;
}

// Has a transcript allow the last run too.
static const char *include_run(const chooser *c, irv_transcript *transcript) {
  irv_tested_side *side = &c->tester->source;
  irv_transcript other = {0};
  const char *obstacle = irv_transcribe(&other, &side->machine, side->function, c->addresses);
  if (!obstacle && !irv_transcript_merge(transcript, &other))
    obstacle = "its calls or accesses rest on a choice";
  irv_transcript_free(&other);
  return obstacle;
}

static const char *transcribe_all_runs(chooser *c, irv_transcript *transcript) {
  irv_tested_side *side = &c->tester->source;
  irv_script *script = &side->script;
  script->count = 0;
  place_globals(c);
  // A global that is met for the first time changes its address, and so perhaps the run.
  do run(c, script, 0);
  while (side->machine.run.end < IRV_END_UB && place_globals(c));
  const char *obstacle = irv_transcribe(transcript, &side->machine, side->function, c->addresses);
  const bool has_stack = side->machine.run.births;
  for (unsigned runs = 1; !obstacle && advance(script, &side->machine); runs++) {
    if (runs == MOST_RUNS) return "it has too many choices";
    run(c, script, 0);
    obstacle = include_run(c, transcript);
  }
  if (obstacle || !has_stack) return obstacle;
  // What changes when the stack lies elsewhere is not certain.
  run(c, script, irv_rng_next(&c->tester->input.rng) | 1);
  return include_run(c, transcript);
}

static void try_input(chooser *c) {
  irv_trial trial = {0};
  const char *obstacle = transcribe_all_runs(c, &trial.transcript);
  if (obstacle) {
    irv_transcript_free(&trial.transcript);
    c->trials->discarded++;
    c->trials->undefined += c->tester->source.machine.run.end == IRV_END_UB;
    if (!c->trials->obstacle || c->tester->source.machine.run.end != IRV_END_UB)
      c->trials->obstacle = obstacle;
    return;
  }
  const irv_word *arguments = c->tester->input.arguments;
  const size_t count = irv_input_num_words(arguments);
  trial.arguments = IRV_NEW_ARRAY(irv_word, count + 1);
  irv_copy_words(trial.arguments, arguments, count);
  c->bytes += (double)trial.transcript.request.size;
  IRV_PUSH(c->trials->list, trial);
}

// Gives the arguments bit patterns that, as floats, have few digits or are tiny. Products and sums
// of those often lie at a tie, or just beside one, where rounding twice shows.
static void aim_at_ties(const irv_function *function, irv_input *input) {
  irv_word *word = input->arguments;
  for (uint32_t i = 0; i < function->num_arguments; i++) {
    const irv_type *type = irv_function_argument(function, i)->type;
    for (uint32_t at = 0; at < irv_words_of(type); at++, word++) {
      const uint32_t bits = irv_scalar_at(type, at)->bits;
      const uint32_t digits = bits == 16 ? 10 : bits == 32 ? 23 : bits == 64 ? 52 : 0;
      if (!digits) continue;
      const uint64_t one = irv_low_mask(bits - digits - 2), kind = irv_rng_below(&input->rng, 3);
      const uint64_t drop = digits + irv_rng_below(&input->rng, 2 * (uint64_t)digits);
      const uint64_t exponent =
          kind ? one + irv_rng_below(&input->rng, 8) : one - IRV_MIN(one, drop);
      const uint64_t kept = kind == 1 ? ~irv_low_mask(digits - 2) : UINT64_MAX;
      word->bits =
          (irv_rng_next(&input->rng) & kept & (irv_low_mask(digits) | UINT64_C(1) << (bits - 1))) |
          exponent << digits;
    }
  }
}

static bool has_floats(const irv_function *function) {
  IRV_FOR_EACH_BLOCK (block, function) {
    IRV_FOR_EACH_INST (inst, block) {
      if (irv_type_is_float_like(inst->value.type)) return true;
    }
  }
  return false;
}

static void try_random_inputs(chooser *c, effort how, uint64_t seed) {
  const irv_function *function = c->tester->source.function;
  const bool rounds = has_floats(function);
  for (uint32_t i = 0; i < how.inputs && c->steps < how.steps && c->bytes < how.bytes; i++) {
    irv_clear_input(c->tester, irv_rng_for(seed, i));
    irv_choose_defined_arguments(&c->tester->chooser, function, i);
    if (rounds && i % 6 == 5) aim_at_ties(function, &c->tester->input);
    try_input(c);
    const irv_input *input = &c->tester->input;
    if (!function->num_arguments && !input->pages.count && !input->outcomes.count) break;
  }
}

static void try_searched_inputs(chooser *c, effort how) {
  irv_search *search = irv_search_create(c->tester);
  irv_search_run(search, (irv_search_budget){how.search_seconds, true});
  c->bytes = 0;
  for (size_t i = search->kept.count; i-- > 0 && c->bytes < how.bytes;) {
    const irv_kept_input *kept = search->kept.items[i];
    if (kept->needs_repair) continue;
    irv_input_copy(&c->tester->input, &kept->input);
    irv_chooser_resume(&c->tester->chooser, kept->style);
    try_input(c);
  }
  irv_search_destroy(search);
}

void irv_choose_trials(irv_trials *trials, irv_tester *tester, const irv_function *function,
                       const irv_addresses *addresses, const irv_refine_options *options,
                       double share) {
  irv_changes changes = {0};
  irv_find_changes(&changes, function, function);
  const irv_test_options settings = {.llvm = options->llvm,
                                     .no_undef = true,
                                     .local_view = true,
                                     .fuel = FUEL,
                                     .seed = options->seed,
                                     .changes = &changes};
  effort how = options->thorough ? thorough : quick;
  if (options->test_time > 0) how.search_seconds = options->test_time;
  how = (effort){how.inputs * share, how.steps * share, how.bytes * share,
                 how.search_seconds * share};
  if (irv_tester_load(tester, function, function, &settings)) {
    chooser c = {trials, tester, addresses};
    try_random_inputs(&c, how, options->seed);
    if (function->first->next || tester->source.program.codes.count > 1 || !trials->list.count)
      try_searched_inputs(&c, how);
  } else {
    trials->obstacle = irv_tester_unsupported(tester);
  }
  irv_changes_free(&changes);
}

void irv_trials_free(irv_trials *trials) {
  for (size_t i = 0; i < trials->list.count; i++) {
    irv_transcript_free(&trials->list.items[i].transcript);
    free(trials->list.items[i].arguments);
  }
  IRV_VEC_FREE(trials->list);
  *trials = (irv_trials){0};
}
