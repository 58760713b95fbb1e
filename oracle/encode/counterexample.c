#include "oracle/encode/counterexample.h"

#include "ir/core/constant.h"

typedef struct builder {
  irv_input *input;
  irv_problem *problem;
  irv_model *model;
  irv_block_id outer[1 << IRV_OUTER_OBJECT_BITS];
  irv_map locals;   // to block numbers
  irv_map outcomes; // by call
} builder;

static uint64_t value_of(const builder *b, irv_term term) {
  return irv_term_uint(irv_model_eval(b->model, term));
}

// Returns which execution of its instruction a site is, among those that happen.
static irv_site site_of(const builder *b, const irv_side *side, irv_sym_site site) {
  irv_site concrete = {site.inst};
  for (uint32_t i = 0; site.inst && i < site.visit; i++)
    if (side->trace.items[i].block == site.inst->block)
      concrete.visit += (uint32_t)value_of(b, side->trace.items[i].reached);
  return concrete;
}

static bool happens(const builder *b, const irv_side *side, irv_sym_site site) {
  return site.inst && value_of(b, side->trace.items[site.visit].reached);
}

static irv_block_id outer_block(builder *b, uint32_t number) {
  if (b->outer[number] || !number) return b->outer[number];
  irv_side *side = b->problem->sides;
  const irv_term object = irv_enc_object(side, number);
  const irv_sym_global *global = irv_enc_global_at(side, object);
  irv_input_block block = {.address = value_of(b, irv_enc_low(side, object))};
  block.size = value_of(b, irv_enc_high(side, object)) - block.address;
  if (!block.address && !block.size) return IRV_NO_BLOCK;
  if (global) {
    block.kind = IRV_BLOCK_GLOBAL;
    block.global = global->of[!global->of[0]];
    if (!value_of(b, global->present)) block.address = 0;
  } else {
    block.kind = value_of(b, irv_enc_is_on_heap(side, object)) ? IRV_BLOCK_HEAP : IRV_BLOCK_OUTSIDE;
    block.dead = !value_of(b, irv_enc_starts_alive(side, object));
  }
  block.read_only = !value_of(b, irv_enc_is_writable(side, object));
  block.has_fill = true;
  return b->outer[number] = irv_input_add_block(b->input, block);
}

// Only the target's addresses are in the model; a source's local takes its partner's.
static void add_locals(builder *b) {
  const irv_side *source = b->problem->sides, *target = source + 1;
  for (size_t i = 0; i < target->locals.count; i++) {
    const irv_local *local = target->locals.items[i];
    irv_input_block block = {IRV_BLOCK_LOCAL, value_of(b, local->address)};
    if (!block.address || !happens(b, target, local->site)) continue;
    block.sites[IRV_TARGET_SIDE] = site_of(b, target, local->site);
    if (local->partner && local->partner->align <= local->align)
      block.sites[IRV_SOURCE_SIDE] = site_of(b, source, local->partner->site);
    const irv_block_id id = irv_input_add_block(b->input, block);
    irv_map_at(&b->locals, local)->number = id;
    if (local->partner) irv_map_at(&b->locals, local->partner)->number = id;
  }
}

static irv_word pointer_word(builder *b, const irv_side *side, irv_term object, irv_term bits) {
  const irv_term known = irv_model_eval(b->model, object);
  const uint32_t number = (uint32_t)irv_term_uint(known);
  irv_word word = {value_of(b, bits)};
  const irv_local *local = irv_enc_local_at(side, known);
  const irv_map_entry *entry = local ? irv_map_find(&b->locals, local) : NULL;
  if (entry) {
    word.block = (irv_block_id)entry->number;
    word.bits += b->input->blocks.items[word.block - 1].address;
  } else if (number == IRV_OBJECT_WILD) {
    word.block = IRV_ANY_BLOCK;
  } else if (number < IRV_COUNT_OF(b->outer)) {
    word.block = outer_block(b, number);
  }
  return word;
}

// Writes the words of a scalar, and returns those that follow.
static irv_word *put_scalar(builder *b, const irv_side *side, irv_sym x, irv_word *words) {
  const size_t count = irv_words_for(x.bits->width);
  const uint64_t *limbs = irv_term_words(irv_model_eval(b->model, x.bits));
  const bool poison = value_of(b, x.poison);
  for (size_t i = 0; i < count; i++)
    words[i] = poison ? (irv_word){.state = IRV_POISON} : (irv_word){limbs[i]};
  if (x.object && !poison) *words = pointer_word(b, side, x.object, x.bits);
  return words + count;
}

static irv_word *words_of(builder *b, const irv_side *side, irv_syms value) {
  size_t count = 0;
  for (uint32_t i = 0; i < value.count; i++) count += irv_words_for(value.at[i].bits->width);
  irv_word *words = irv_input_words(b->input, count), *next = words;
  for (uint32_t i = 0; i < value.count; i++) next = put_scalar(b, side, value.at[i], next);
  return words;
}

// Makes undef the bits of a scalar that are not `fixed`. A pointer has none that are.
static void make_undef(const builder *b, irv_word *words, irv_sym x, irv_term fixed) {
  if (words->state & IRV_POISON) return;
  const uint32_t width = x.bits->width;
  const irv_term kept =
      fixed && !x.object && width > 1 ? irv_model_eval(b->model, fixed) : number_like(x.bits, 0);
  if (irv_term_is_zero(irv_bv_not(kept))) return;
  for (uint32_t i = 0; 64 * i < width; i++) {
    const uint64_t unknown = ~irv_term_words(kept)[i] & irv_low_mask(width - 64 * i);
    words[i] = (irv_word){.bits = words[i].bits & ~unknown, .unknown = unknown, .state = IRV_UNDEF};
  }
}

static irv_word *result_words(builder *b, irv_side *side, const irv_sym_call *call) {
  irv_word *words = words_of(b, side, call->result), *next = words;
  for (uint32_t i = 0; i < call->result.count; i++) {
    const uint32_t width = call->result.at[i].bits->width;
    if (value_of(b, irv_enc_result_is_undef(side, call, i)))
      make_undef(b, next, call->result.at[i], irv_enc_result_fixed_bits(side, call, i));
    next += irv_words_for(width);
  }
  return words;
}

static void put_arguments(builder *b) {
  irv_word *word = b->input->arguments;
  for (size_t i = 0; i < b->problem->inputs.count; i++) {
    const irv_sym_input *input = &b->problem->inputs.items[i];
    irv_word *end = put_scalar(b, b->problem->sides, input->value, word);
    if (value_of(b, input->is_undef)) make_undef(b, word, input->value, input->fixed_bits);
    word = end;
  }
}

static irv_byte byte_of(const builder *b, irv_sym_byte byte) {
  if (value_of(b, byte.poison)) return (irv_byte){.unknown = UINT8_MAX, .state = IRV_POISON};
  return (irv_byte){(uint8_t)value_of(b, byte.bits)};
}

// Sets `count` bytes of the memory on entry. With more than one, they are a pointer.
static void put_entry_bytes(builder *b, irv_place place, uint32_t count) {
  irv_side *side = b->problem->sides;
  const irv_term object = irv_model_eval(b->model, place.object);
  const irv_term address = irv_model_eval(b->model, place.offset);
  if (irv_term_uint(object) >= IRV_COUNT_OF(b->outer)) return;
  const irv_block_id id = outer_block(b, (uint32_t)irv_term_uint(object));
  if (!id) return;
  const irv_block_id pointee =
      count > 1
          ? outer_block(b, (uint32_t)value_of(b, irv_enc_entry_byte(side, object, address).object))
          : IRV_NO_BLOCK;
  const irv_input_block block = b->input->blocks.items[id - 1];
  for (uint32_t i = 0; i < count; i++) {
    const uint64_t offset = irv_term_uint(address) + i - block.address;
    irv_byte byte = byte_of(b, irv_enc_entry_byte(side, object, plus(address, i)));
    const irv_term is_undef = irv_enc_entry_is_undef(side, object, plus(address, i));
    const uint8_t unknown = (uint8_t)~value_of(b, irv_enc_fixed_bits_of(side, is_undef));
    if (!byte.state && unknown && value_of(b, is_undef))
      byte = (irv_byte){byte.bits & (uint8_t)~unknown, unknown, IRV_UNDEF};
    if (count > 1 && !byte.state) {
      byte.piece = (uint8_t)(i + 1);
      byte.block = pointee;
    }
    if (offset < block.size) irv_input_set_byte(b->input, id, offset, byte);
  }
}

// Sets each byte that the model speaks of; the others are 0, there as here.
static void put_entry_memory(builder *b) {
  irv_problem *problem = b->problem;
  irv_side *side = problem->sides;
  const irv_sym_byte any =
      irv_enc_entry_byte(side, irv_enc_object(side, 1), irv_enc_fixed_size(side, 0));
  const irv_term is_undef =
      irv_enc_entry_is_undef(side, irv_enc_object(side, 1), irv_enc_fixed_size(side, 0));
  size_t count = 0;
  const irv_model_entry *entries = irv_model_entries(b->model, &count);
  for (size_t i = 0; i < count; i++) {
    const irv_term t = entries[i].unknown;
    if (t->op == IRV_TERM_APPLY && (t->param == any.bits->param || t->param == any.poison->param ||
                                    t->param == is_undef->param))
      put_entry_bytes(b, (irv_place){irv_bv_zext(t->args[0], IRV_OBJECT_BITS), t->args[1]}, 1);
  }
  for (size_t i = 0; i < problem->pointer_reads.count; i++)
    put_entry_bytes(b, problem->pointer_reads.items[i], problem->address_bits / 8);
}

static void put_side_effects(builder *b, irv_side *side, const irv_sym_call *call,
                             irv_call_outcome *outcome) {
  // A side effect that an attribute rules out is false in the record, so ask for each anew. Those
  // that the formula never mentions are false too.
#define DID(side_effect, detail) value_of(b, irv_enc_side_effect(side, call, side_effect, detail))
  if (DID(IRV_SIDE_EFFECT_HALTS, 0))
    outcome->end = IRV_CALL_NEVER_RETURNS;
  else if (DID(IRV_SIDE_EFFECT_UNWINDS, 0))
    outcome->end = IRV_CALL_UNWINDS;
  outcome->frees = DID(IRV_SIDE_EFFECT_FREES, 0);
  for (irv_memory_place at = IRV_MEMORY_INACCESSIBLE; at <= IRV_MEMORY_TARGET1; at++)
    outcome->touches |=
        IRV_EFFECTS_AT(at, DID(IRV_SIDE_EFFECT_READS, at) | DID(IRV_SIDE_EFFECT_WRITES, at) << 1);
  for (uint32_t i = 0; i < IRV_MIN(call->num_arguments, 64); i++) {
    if (!call->arguments[i].object) continue;
    outcome->reads |= DID(IRV_SIDE_EFFECT_READS_ARGUMENT, i) << i;
    outcome->modifies |= DID(IRV_SIDE_EFFECT_WRITES_ARGUMENT, i) << i;
    for (uint32_t bit = 0; bit < 4; bit++)
      outcome->captures |= DID(IRV_SIDE_EFFECT_CAPTURES, 4 * i + bit) << i;
  }
#undef DID
}

// Returns the outcome of a call of the target's with the same outcome, which has no partner yet.
static irv_call_outcome *shared_outcome(const builder *b, const irv_sym_call *call) {
  const irv_side *target = &b->problem->sides[IRV_TARGET_SIDE];
  for (size_t i = 0; i < target->calls.count; i++) {
    const irv_sym_call *other = target->calls.items[i];
    irv_call_outcome *outcome = irv_map_get(&b->outcomes, other);
    if (outcome && !outcome->sites[IRV_SOURCE_SIDE].inst &&
        other->site.inst->value.type == call->site.inst->value.type &&
        value_of(b, other->outcome) == value_of(b, call->outcome))
      return outcome;
  }
  return NULL;
}

static bool already_frees(const irv_call_outcome *outcome, irv_word object) {
  for (const irv_write *write = outcome->writes; write; write = write->next)
    if (!write->size && write->to.block == object.block) return true;
  return false;
}

static void put_calls(builder *b, irv_side *side) {
  for (size_t i = 0; i < side->calls.count; i++) {
    const irv_sym_call *call = side->calls.items[i];
    if (!value_of(b, call->reached)) continue;
    irv_call_outcome *outcome = side->is_target ? NULL : shared_outcome(b, call);
    if (!outcome) {
      outcome = irv_input_add_outcome(b->input);
      put_side_effects(b, side, call, outcome);
      if (call->result.count) outcome->result = result_words(b, side, call);
    }
    outcome->sites[side->is_target] = site_of(b, side, call->site);
    irv_map_put(&b->outcomes, call, outcome);
  }
  for (size_t i = 0; i < side->clobbers.count; i++) {
    const irv_sym_clobber *clobber = &side->clobbers.items[i];
    irv_call_outcome *outcome = irv_map_get(&b->outcomes, clobber->call);
    if (!outcome || !value_of(b, clobber->happened)) continue;
    const bool frees = !clobber->byte.bits;
    const irv_word to = pointer_word(b, side, clobber->object,
                                     frees ? irv_enc_low(side, clobber->object) : clobber->offset);
    const irv_byte byte = frees ? (irv_byte){0} : byte_of(b, clobber->byte);
    if (frees)
      outcome->touches |=
          IRV_EFFECTS_AT(IRV_MEMORY_OTHER, may_hold(clobber->call->writes[IRV_MEMORY_OTHER]) << 1);
    // Both sides list what a call that they share does, and it frees an object only once.
    if (to.block && !(frees && already_frees(outcome, to)))
      irv_input_add_write(b->input, outcome, to, &byte, !frees);
  }
}

void irv_input_from_model(irv_input *input, irv_problem *problem, irv_model *model) {
  builder b = {input, problem, model};
  irv_side *target = &problem->sides[IRV_TARGET_SIDE];
  input->memory_short = value_of(&b, problem->memory_is_short);
  for (uint32_t i = 1; i <= problem->globals.count; i++) outer_block(&b, i);
  add_locals(&b);
  put_arguments(&b);
  put_entry_memory(&b);

  put_calls(&b, target);
  put_calls(&b, &problem->sides[IRV_SOURCE_SIDE]);
  for (size_t i = 0; i < target->fixed_choices.count; i++) {
    const irv_sym_fixed_choice *fixed = &target->fixed_choices.items[i];
    if (!happens(&b, target, fixed->site)) continue;
    const irv_fixed_choice concrete = {site_of(&b, target, fixed->site), fixed->operand,
                                       words_of(&b, target, fixed->value)};
    IRV_PUSH(input->fixed_choices, concrete);
  }
  irv_map_free(&b.locals);
  irv_map_free(&b.outcomes);
}
