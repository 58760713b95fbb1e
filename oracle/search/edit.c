// Writes new values into an input.
#include "oracle/search/state.h"

enum { ROOM_BEFORE = 256, ROOM_AFTER = 1 << 16, MOST_ROOM = 1 << 24 };

static bool is_roomy(const irv_tester *tester) { return tester->source.program.address_bits >= 32; }

uint64_t irv_spare_address(const irv_tester *tester) {
  const irv_input *input = &tester->input;
  if (!is_roomy(tester)) return irv_input_find_room(input, 16, 32, 16, 0);
  return irv_input_find_room(input, input->end < 1 << 28 ? input->end + ROOM_AFTER : ROOM_AFTER,
                             MOST_ROOM + ROOM_BEFORE, ROOM_BEFORE, 0) +
         ROOM_BEFORE;
}

void irv_add_spare_block(irv_tester *tester, uint64_t address, uint64_t size) {
  const uint64_t before = is_roomy(tester) ? ROOM_BEFORE : 0;
  const uint64_t after =
      is_roomy(tester) ? IRV_MIN(IRV_MIN(size, MOST_ROOM) + ROOM_AFTER, MOST_ROOM) : 32;
  if (address + after <= irv_low_mask(tester->source.program.address_bits))
    irv_input_add_block(&tester->input,
                        (irv_input_block){.address = address - before, .size = before + after});
}

static irv_block_id block_holding(const irv_input *input, uint64_t address) {
  for (size_t i = 0; address && i < input->blocks.count; i++) {
    const irv_input_block *block = &input->blocks.items[i];
    if (block->kind != IRV_BLOCK_LOCAL && address - block->address <= block->size)
      return (irv_block_id)i + 1;
  }
  return IRV_NO_BLOCK;
}

// An address in no block may be a tagged pointer into the old one or the newest, or only a number.
static irv_block_id provenance_for(irv_tester *tester, uint64_t address, irv_block_id old,
                                   uint64_t spare) {
  irv_input *input = &tester->input;
  if (!address) return IRV_NO_BLOCK;
  const irv_block_id holder = block_holding(input, address);
  if (holder) return holder;
  const irv_block_id newest = block_holding(input, spare);
  if (newest) return newest;
  return old - 1 < input->blocks.count && irv_rng_percent(&input->rng, 50) ? old : IRV_ANY_BLOCK;
}

static void assign_memory(irv_tester *tester, const irv_assignment *assignment, uint64_t spare) {
  const irv_variable *variable = &assignment->variable;
  irv_byte *bytes = irv_input_page_bytes(&tester->input, variable->owner) + variable->at;
  const bool is_pointer = irv_type_is_pointer(variable->type) ||
                          (bytes->piece == 1 && bytes[variable->size - 1].piece == 8);
  const irv_block_id block =
      is_pointer ? provenance_for(tester, assignment->bits, bytes->piece ? bytes->block : 0, spare)
                 : 0;
  for (size_t i = 0; i < variable->size; i++) {
    const size_t rank = tester->source.program.layout->big_endian ? variable->size - 1 - i : i;
    const uint8_t bits = (uint8_t)(assignment->bits >> 8 * rank);
    // A number may be the tag in a pointer's spare bits.
    if (!is_pointer && bytes[i].piece && !bytes[i].state)
      bytes[i].bits = bits;
    else
      bytes[i] = (irv_byte){bits, .piece = block ? (uint8_t)(i + 1) : 0, block};
  }
}

static irv_word *word_of(irv_input *input, const irv_variable *variable) {
  irv_word *words = variable->kind == IRV_VARIABLE_ARGUMENT
                        ? input->arguments
                        : input->outcomes.items[variable->owner]->result;
  return words && variable->at < irv_input_num_words(words) ? words + variable->at : NULL;
}

void irv_assign(irv_tester *tester, const irv_assignment *assignments, size_t count,
                uint64_t spare) {
  for (size_t i = 0; i < count; i++)
    if (assignments[i].bits - spare < ROOM_AFTER &&
        irv_type_is_pointer(assignments[i].variable.type) && !block_holding(&tester->input, spare))
      irv_add_spare_block(tester, spare, 0);
  for (const irv_assignment *it = assignments; it < assignments + count; it++) {
    if (irv_may_be_own_address(&tester->source.program, it->bits) &&
        irv_type_is_pointer(it->variable.type))
      continue;
    if (it->variable.kind == IRV_VARIABLE_MEMORY) {
      assign_memory(tester, it, spare);
      continue;
    }
    irv_word *word = word_of(&tester->input, &it->variable);
    if (!word || word->state) continue;
    // The last word of a wide number may have fewer bits.
    if (it->variable.type->bits > 64 && it->variable.type->bits % 64) continue;
    word->bits = it->bits;
    if (irv_type_is_pointer(it->variable.type))
      word->block = provenance_for(tester, it->bits, word->block, spare);
  }
}

void irv_forget_variable(irv_input *input, const irv_variable *variable) {
  if (variable->kind == IRV_VARIABLE_RESULT) input->outcomes.items[variable->owner]->result = NULL;
  if (variable->kind != IRV_VARIABLE_MEMORY) return;
  irv_byte *bytes = irv_input_page_bytes(input, variable->owner) + variable->at;
  for (size_t i = 0; i < variable->size; i++) bytes[i] = (irv_byte){.state = IRV_UNREAD};
}
