#include "oracle/testing/chooser.h"

#include "ir/core/constant.h"
#include "oracle/interp/float_format.h"
#include "oracle/interp/outside.h"
#include "oracle/interp/wide_real.h"
#include "oracle/model/linkage.h"

enum { PLAIN_INPUTS = 8, MAX_BLOCKS = 48, ROOM_BEFORE = 512, ROOM_AFTER = 8192, ROOMY_FACTOR = 8 };
enum { MAX_EQUAL_POINTERS = 8 };

static bool roll(irv_chooser *chooser, unsigned percent) {
  return percent && irv_rng_percent(&chooser->input->rng, percent);
}

static uint32_t below(irv_chooser *chooser, size_t bound) {
  return irv_rng_below(&chooser->input->rng, bound);
}

static uint64_t choose_count(irv_chooser *chooser) {
  const uint32_t kind = below(chooser, 20);
  if (kind < 2) return -(uint64_t)below(chooser, 8);
  return below(chooser, kind < 12 ? 6 : kind < 16 ? 18 : 70);
}

static uint64_t choose_word(irv_chooser *chooser, uint32_t bits) {
  irv_rng *rng = &chooser->input->rng;
  uint64_t number;
  if (roll(chooser, chooser->style.small))
    number = choose_count(chooser) & irv_low_mask(bits);
  else if (roll(chooser, 15))
    number = irv_choose_relative(&chooser->hints, rng, bits, chooser->last_integer);
  else
    number = irv_choose_integer(&chooser->hints, rng, bits);
  chooser->last_integer = (uint64_t)irv_signed_of(number, bits);
  return number;
}

static void choose_wide(irv_chooser *chooser, uint32_t bits, irv_word *out) {
  const uint32_t words = (bits + 63) / 64;
  const uint32_t way = roll(chooser, chooser->style.small) ? 0 : below(chooser, 6);
  const uint32_t edge = way == 3 ? bits - 1 : below(chooser, bits);
  const uint64_t low = choose_word(chooser, 64), flip = roll(chooser, 50) ? UINT64_MAX : 0;
  for (uint32_t i = 0; i < words; i++) {
    uint64_t word;
    if (way < 2) // a narrow number
      word = i ? (uint64_t)((int64_t)low >> 63) : low;
    else if (way == 2) // one bit
      word = (i == edge / 64 ? UINT64_C(1) << edge % 64 : 0) ^ flip;
    else if (way < 5) // all bits from one on
      word = (i < edge / 64 ? 0 : UINT64_MAX << (i == edge / 64 ? edge % 64 : 0)) ^ flip;
    else
      word = choose_word(chooser, IRV_MIN(bits - 64 * i, 64));
    out[i] = (irv_word){.bits = word & irv_word_mask(bits, i)};
  }
}

static irv_word choose_global(irv_chooser *chooser) {
  const irv_program *program = roll(chooser, 80) ? chooser->source : chooser->target;
  if (!program->globals.count) return (irv_word){0};
  const irv_global *global = program->globals.items[below(chooser, program->globals.count)];
  const irv_global *known = irv_global_counterpart(global, chooser->setting.source);
  if (global->value.kind > IRV_VALUE_VARIABLE || !known || irv_global_is_local(known))
    return (irv_word){0};
  const irv_block_id id = irv_block_of_global(chooser->input, &chooser->setting, global);
  const uint64_t address = id ? chooser->input->blocks.items[id - 1].address : 0;
  return (irv_word){.bits = address, .block = address ? id : 0};
}

static irv_word choose_alias(irv_chooser *chooser) {
  irv_word pointer = chooser->pointers.items[below(chooser, chooser->pointers.count)];
  if (roll(chooser, 50)) return pointer;
  const uint64_t unit = UINT64_C(1) << (roll(chooser, 70) ? 3 : below(chooser, 5));
  // A longer way gives the end of a range that the other pointer begins.
  pointer.bits += unit * (below(chooser, roll(chooser, 25) ? 20 : 5) - UINT64_C(1));
  pointer.bits &= irv_low_mask(chooser->source->address_bits);
  return pointer;
}

static irv_word choose_block(irv_chooser *chooser, const irv_facts *facts, irv_block_kind kind) {
  const irv_program *program = chooser->source;
  const uint64_t byval =
      facts->byval ? irv_layout_alloc_size(program->layout, facts->byval) : facts->pointee;
  const uint64_t needed =
      IRV_MAX(IRV_MAX(facts->dereferenceable, facts->dereferenceable_or_null), byval);
  const unsigned shrink = program->address_bits >= 32 ? 0 : program->address_bits >= 16 ? 5 : 10;
  uint64_t before = kind == IRV_BLOCK_OUTSIDE ? (uint64_t)ROOM_BEFORE >> shrink : 0;
  uint64_t size = IRV_MAX(needed, (uint64_t)ROOM_AFTER >> shrink), align = shrink ? 16 : 256;
  if (chooser->style.roomy && !shrink) size *= ROOMY_FACTOR;
  if (roll(chooser, chooser->style.at_start)) before = 0;
  if (roll(chooser, chooser->style.tight)) {
    before = 0;
    if (needed && roll(chooser, 80))
      size = needed;
    else if (roll(chooser, 70))
      size = IRV_MAX(needed, UINT64_C(1) << below(chooser, 7));
    else
      size = IRV_MAX(needed, irv_choose_integer(&chooser->hints, &chooser->input->rng, 7));
  }
  if (roll(chooser, chooser->style.tight)) align = UINT64_C(1) << below(chooser, 5);
  if (!roll(chooser, chooser->style.odd)) align = IRV_MAX(align, facts->align);
  before -= before % align;
  // Code may also expect a pointer that is some way past an aligned address.
  if (before && facts->align < 2 && roll(chooser, chooser->style.odd)) before += below(chooser, 8);
  const irv_input_block block = {.kind = kind,
                                 .size = before + size,
                                 .read_only = kind == IRV_BLOCK_OUTSIDE && !facts->writable &&
                                              roll(chooser, chooser->style.odd)};
  const irv_block_id id = irv_add_placed_block(chooser->input, program->address_bits, block, align);
  const uint64_t address = chooser->input->blocks.items[id - 1].address;
  const uint64_t last = irv_low_mask(program->address_bits);
  if (block.size <= last / 2 && address <= last - block.size)
    return (irv_word){.bits = address + before, .block = id};
  chooser->input->blocks.count--;
  return (irv_word){0};
}

static irv_word choose_pointer(irv_chooser *chooser, const irv_facts *facts, bool is_result) {
  const bool valid = facts->nonnull || facts->dereferenceable || facts->byval;
  const bool alone = facts->promises.noalias;
  if (roll(chooser,
           valid || chooser->style.roomy ? chooser->style.odd / 4 : chooser->style.odd + 2))
    return (irv_word){0};
  if (alone && is_result) return choose_block(chooser, facts, IRV_BLOCK_LOCAL);
  irv_word pointer = {0};
  if (!valid && roll(chooser, chooser->style.odd / 8))
    return (irv_word){.bits = 1 + below(chooser, 3), .block = IRV_ANY_BLOCK};
  if (roll(chooser, chooser->style.aliasing / (alone ? 8 : 3))) pointer = choose_global(chooser);
  const bool crowded = chooser->input->blocks.count >=
                       MAX_BLOCKS * (size_t)(chooser->style.roomy ? ROOMY_FACTOR : 1);
  if (!pointer.block && chooser->pointers.count &&
      (crowded || roll(chooser, chooser->style.aliasing / (alone ? 8 : 1))))
    return choose_alias(chooser);
  // An unknown callee may free what is on the heap.
  const unsigned features = chooser->source->features;
  const bool on_heap =
      roll(chooser, features & IRV_HAS_ALLOCATIONS     ? (chooser->style.roomy ? 15 : 60)
                    : features & IRV_HAS_UNKNOWN_CALLS ? chooser->style.at_start / 2
                                                       : 0);
  if (!pointer.block)
    pointer = choose_block(chooser, facts, on_heap ? IRV_BLOCK_HEAP : IRV_BLOCK_OUTSIDE);
  if (pointer.block && (!alone || roll(chooser, 10))) IRV_PUSH(chooser->pointers, pointer);
  return pointer;
}

static uint64_t choose_in_range(irv_chooser *chooser, const irv_attr *range, uint32_t bits) {
  const uint64_t low = irv_const_low_bits(range->bounds[0]), mask = irv_low_mask(bits);
  const uint64_t span = (irv_const_low_bits(range->bounds[1]) - low) & mask;
  const uint64_t number = choose_word(chooser, bits);
  if (!span || ((number - low) & mask) < span) return number;
  return (low + (roll(chooser, 30) ? span - 1 : number % span)) & mask;
}

static uint64_t choose_real(irv_chooser *chooser, const irv_type *type, uint64_t excluded) {
  const irv_float_format *format = irv_float_format_of(type);
  // Arithmetic on these is exact, whatever fast-math flags allow.
  if (chooser->source->features & IRV_HAS_REWRITES && chooser->style.exact)
    return irv_float_from_double(format, (double)below(chooser, 7) - 2);
  if (chooser->style.roomy && !excluded && roll(chooser, chooser->style.small))
    return irv_float_from_double(format,
                                 ((double)below(chooser, 400) - 80) / (1 << below(chooser, 8)));
  uint64_t bits = chooser->last_real ^ (roll(chooser, 50) ? format->sign : 0);
  if (chooser->last_real_type != type || !roll(chooser, 12))
    bits = irv_choose_real(&chooser->hints, &chooser->input->rng, type);
  for (int tries = 0; tries < 8 && irv_float_class(format, bits) & excluded; tries++)
    bits = irv_choose_real(&chooser->hints, &chooser->input->rng, type);
  chooser->last_real_type = type;
  return chooser->last_real = bits;
}

static void choose_scalar(irv_chooser *chooser, const irv_type *type, const irv_facts *facts,
                          bool is_argument, irv_word *out) {
  const bool defined = facts->noundef || facts->dereferenceable || facts->byval;
  const bool poison = !defined && roll(chooser, chooser->style.poison / (is_argument ? 1 : 3));
  if (poison || (!defined && is_argument && roll(chooser, chooser->style.undef))) {
    for (size_t i = 0; i < irv_scalar_words(type); i++) out[i] = (irv_word){.state = IRV_POISON};
    if (!poison) irv_make_unknown(out, irv_scalar_bits(chooser->source->layout, type), IRV_UNDEF);
    // With one bit undef, the choices that a freeze leaves the source are few enough to rule out.
    if (!poison && irv_type_is_int(type) && type->bits <= 64 && roll(chooser, 25)) {
      out->unknown = UINT64_C(1) << below(chooser, type->bits);
      out->bits = choose_word(chooser, type->bits) & ~out->unknown;
    }
  } else if (irv_type_is_pointer(type)) {
    *out = choose_pointer(chooser, facts, !is_argument);
  } else if (irv_is_wide_real(type)) {
    irv_choose_wide_real(&chooser->input->rng, type, out);
  } else if (type->bits > 64) {
    choose_wide(chooser, type->bits, out);
  } else if (irv_type_is_float(type)) {
    *out = (irv_word){.bits = choose_real(chooser, type, facts->excluded_classes)};
  } else if (facts->ranges[0] && !roll(chooser, chooser->style.odd)) {
    *out = (irv_word){.bits = choose_in_range(chooser, facts->ranges[0], type->bits)};
  } else {
    *out = (irv_word){.bits = choose_word(chooser, type->bits)};
  }
}

static void choose_words(irv_chooser *chooser, const irv_type *type, const irv_facts *facts,
                         bool is_argument, irv_word *out) {
  const uint32_t count = irv_words_of(type);
  const bool splat = count > 1 && irv_type_is_vector(type) && roll(chooser, 15);
  for (uint32_t at = 0; at < count;) {
    const irv_type *scalar = irv_scalar_at(type, at);
    const uint32_t words = irv_scalar_words(scalar);
    if (splat && at)
      irv_copy_words(out + at, out, words);
    else
      choose_scalar(chooser, scalar, facts, is_argument, out + at);
    at += words;
  }
}

void irv_choose_value(irv_chooser *chooser, const irv_type *type, const irv_facts *facts,
                      irv_word *out) {
  choose_words(chooser, type, facts, false, out);
}

static irv_style choose_style(irv_chooser *chooser, uint32_t number) {
  const unsigned features = chooser->source->features;
  const bool counts = features & (IRV_HAS_LOOPS | IRV_HAS_STATE);
  irv_style style = {.busy = roll(chooser, 70) ? 70 : 10};
  style.small = roll(chooser, counts ? 55 : 10) ? 90 : counts ? 20 : 0;
  style.exact = number % 3 == 1;
  if (features & IRV_HAS_ROUNDING)
    chooser->input->rounding = (irv_rounding)(number % IRV_ROUND_DYNAMIC);
  if (number < PLAIN_INPUTS) return style;
  style.aliasing = roll(chooser, 45) ? 70 : 0;
  style.at_start = roll(chooser, 35) ? 80 : 0;
  style.tight = roll(chooser, 30) ? 60 : 0;
  style.odd = roll(chooser, 20) ? 30 : 0;
  style.poison = roll(chooser, 20) ? 35 : 0;
  style.undef = !chooser->setting.no_undef && roll(chooser, 15) ? 35 : 0;
  chooser->input->memory_short = features & IRV_HAS_ALLOCATIONS && roll(chooser, 20);
  return style;
}

// Gives one pointer argument the address of another and no object, as one that has strayed out of
// its own would have. The two are equal, and yet neither may stand for the other.
static void copy_address(irv_chooser *chooser, const irv_function *function) {
  irv_word *words = chooser->input->arguments, *pointers[MAX_EQUAL_POINTERS];
  size_t count = 0;
  for (size_t i = 0; i < function->num_arguments && count < MAX_EQUAL_POINTERS; i++) {
    const irv_type *type = irv_function_argument(function, i)->type;
    if (irv_type_is_pointer(type) && !words->state) pointers[count++] = words;
    words += irv_words_of(type);
  }
  if (count < 2 || !roll(chooser, chooser->style.aliasing / 6)) return;
  const size_t from = below(chooser, count), to = (from + 1 + below(chooser, count - 1)) % count;
  *pointers[to] = (irv_word){.bits = pointers[from]->bits};
}

static void choose_arguments(irv_chooser *chooser, const irv_function *function) {
  irv_input *input = chooser->input;
  if (chooser->source->features & IRV_HAS_VALID_NULL && roll(chooser, 50)) {
    const irv_input_block at_null = {.kind = IRV_BLOCK_OUTSIDE, .size = 64};
    IRV_PUSH(chooser->pointers, (irv_word){.block = irv_input_add_block(input, at_null)});
  }
  irv_word *words = input->arguments;
  for (size_t i = 0; i < function->num_arguments; i++) {
    const irv_type *type = irv_function_argument(function, i)->type;
    const irv_facts facts = irv_facts_of(
        chooser->source->layout, irv_attrs_of_parameter(function->global.props.attrs, i), NULL);
    choose_words(chooser, type, &facts, true, words);
    words += irv_words_of(type);
  }
  copy_address(chooser, function);
}

void irv_choose_arguments(irv_chooser *chooser, const irv_function *function, uint32_t number) {
  chooser->style = choose_style(chooser, number);
  choose_arguments(chooser, function);
}

void irv_choose_defined_arguments(irv_chooser *chooser, const irv_function *function,
                                  uint32_t number) {
  chooser->style = choose_style(chooser, number);
  chooser->style.poison = chooser->style.undef = 0;
  choose_arguments(chooser, function);
}

irv_style irv_choose_roomy_style(irv_chooser *chooser) {
  static const unsigned small[] = {10, 50, 80, 95, 100};
  irv_style style = {.roomy = true, .small = small[below(chooser, IRV_COUNT_OF(small))]};
  style.busy = roll(chooser, 25) ? 40 : 0;
  style.aliasing = roll(chooser, 10) ? 30 : 0;
  return style;
}

void irv_choose_roomy_arguments(irv_chooser *chooser, const irv_function *function) {
  chooser->style = irv_choose_roomy_style(chooser);
  chooser->input->memory_short =
      chooser->source->features & IRV_HAS_ALLOCATIONS && roll(chooser, 10);
  choose_arguments(chooser, function);
}

bool irv_choose_to_suit(irv_chooser *chooser, const irv_type *type, irv_word *out) {
  const irv_op *reader = chooser->style.roomy ? chooser->running->run.op : NULL;
  uint64_t number;
  if (!reader || reader->value->type != type || !irv_type_is_int(type) || type->bits > 64 ||
      !irv_look_ahead(&chooser->lookahead, reader->value, &chooser->input->rng, &number))
    return false;
  *out = (irv_word){.bits = number & irv_low_mask(type->bits)};
  return true;
}

static void choose_for_memory(void *self, const irv_type *type, irv_word *out) {
  irv_chooser *chooser = self;
  if (irv_choose_to_suit(chooser, type, out)) return;
  // Numbers that differ show up a value that has gone to the wrong place.
  if (irv_type_is_int(type) && type->bits <= 64 && roll(chooser, 30))
    *out = (irv_word){.bits = below(chooser, 120) & irv_low_mask(type->bits)};
  else
    choose_scalar(chooser, type, &(irv_facts){0}, false, out);
}

static uint64_t choose_bits(void *self, irv_rng *rng, uint32_t width) {
  const irv_chooser *chooser = self;
  return irv_choose_integer(&chooser->hints, rng, width);
}

void irv_chooser_start(irv_chooser *chooser) {
  chooser->chance = (irv_chance){chooser, choose_for_memory, irv_choose_side_effects,
                                 irv_choose_outcome, choose_bits};
  chooser->hints.num_integers = chooser->hints.num_reals = 0;
  const irv_program *programs[] = {chooser->source, chooser->target};
  for (size_t i = 0; i < IRV_MAX(chooser->source->codes.count, chooser->target->codes.count); i++)
    for (size_t side = 0; side < 2; side++)
      if (i < programs[side]->codes.count && chooser->hints.num_integers < IRV_MAX_HINTS)
        irv_hints_gather(&chooser->hints, programs[side]->codes.items[i]->function);
}

void irv_chooser_clear(irv_chooser *chooser, const irv_function *function, irv_rng rng) {
  irv_input_clear(chooser->input);
  irv_input_add_arguments(chooser->input, function);
  chooser->input->rng = rng;
  chooser->style = (irv_style){0};
  chooser->pointers.count = 0;
  chooser->last_integer = 0;
  chooser->last_real_type = NULL;
}

void irv_chooser_resume(irv_chooser *chooser, irv_style style) {
  const irv_input *input = chooser->input;
  chooser->style = style;
  chooser->pointers.count = 0;
  for (size_t i = 0; i < irv_input_num_words(input->arguments); i++) {
    const irv_word *word = &input->arguments[i];
    if (!word->state && word->block - 1 < input->blocks.count) IRV_PUSH(chooser->pointers, *word);
  }
}
