#include "oracle/interp/input.h"

#include "ir/support/hash.h"

#include <string.h>

// Most inputs have no more pages, and those are found faster by looking at each.
enum { UNINDEXED_PAGES = 32 };

irv_word *irv_input_words(irv_input *input, size_t count) {
  irv_word *words = irv_pool_alloc(&input->pool, (count + 2) * sizeof(irv_word));
  words->bits = count;
  return words + 1;
}

irv_word *irv_input_add_arguments(irv_input *input, const irv_function *function) {
  size_t count = 0;
  for (size_t i = 0; i < function->num_arguments; i++)
    count += irv_words_of(irv_function_argument(function, i)->type);
  return input->arguments = irv_input_words(input, count);
}

size_t irv_input_first_global(const irv_input *input, const irv_symbol *name) {
  const irv_map_entry *entry = name ? irv_map_find(&input->first_of_name, name) : NULL;
  return entry ? entry->number : name ? input->blocks.count : 0;
}

irv_block_id irv_input_add_block(irv_input *input, irv_input_block block) {
  const irv_symbol *name = block.global ? block.global->value.name : NULL;
  if (name && irv_input_first_global(input, name) >= input->blocks.count)
    irv_map_at(&input->first_of_name, name)->number = input->blocks.count;
  IRV_PUSH(input->blocks, block);
  const uint64_t end = block.address + block.size;
  input->end = IRV_MAX(input->end, end < block.size ? UINT64_MAX : end);
  return (irv_block_id)input->blocks.count;
}

uint64_t irv_input_find_room(const irv_input *input, uint64_t from, uint64_t size, uint64_t modulus,
                             uint64_t residue) {
  uint64_t address = from + ((residue - from) & (modulus - 1));
  if (address > input->end && address + size >= address) return address;
  // Each move passes a block for good, so as many rounds as there are blocks are enough.
  bool moved = true;
  for (size_t round = 0; moved && round < input->blocks.count; round++) {
    moved = false;
    for (size_t i = 0; i < input->blocks.count; i++) {
      const irv_input_block *block = &input->blocks.items[i];
      if (address - block->address > block->size && block->address - address > size) continue;
      from = block->address + block->size + 1;
      address = from + ((residue - from) & (modulus - 1));
      moved = true;
    }
  }
  return address;
}

static const void *page_key(irv_block_id block, uint64_t offset) {
  return (const void *)(uintptr_t)(irv_hash_mix(block, offset) | 1);
}

uint32_t irv_input_add_page(irv_input *input, irv_block_id block, uint64_t offset) {
  if (input->pages.count >= UNINDEXED_PAGES)
    irv_map_at(&input->page_of_hash, page_key(block, offset))->number = input->pages.count;
  IRV_PUSH(input->pages, (irv_input_page){block, offset, NULL});
  return (uint32_t)input->pages.count - 1;
}

uint32_t irv_input_page_at(irv_input *input, irv_block_id block, uint64_t offset) {
  offset -= offset % IRV_INPUT_PAGE_SIZE;
  const irv_map_entry *last = input->pages.count > UNINDEXED_PAGES
                                  ? irv_map_find(&input->page_of_hash, page_key(block, offset))
                                  : NULL;
  for (size_t i = last ? last->number + 1 : IRV_MIN(input->pages.count, UNINDEXED_PAGES); i-- > 0;)
    if (input->pages.items[i].block == block && input->pages.items[i].offset == offset)
      return (uint32_t)i;
  return irv_input_add_page(input, block, offset);
}

irv_byte *irv_input_page_bytes(irv_input *input, uint32_t page) {
  irv_input_page *it = &input->pages.items[page];
  if (!it->bytes) {
    it->bytes = irv_pool_alloc(&input->pool, IRV_INPUT_PAGE_SIZE * sizeof(irv_byte));
    for (size_t i = 0; i < IRV_INPUT_PAGE_SIZE; i++) it->bytes[i].state = IRV_UNREAD;
  }
  return it->bytes;
}

void irv_input_set_byte(irv_input *input, irv_block_id block, uint64_t offset, irv_byte byte) {
  const uint32_t page = irv_input_page_at(input, block, offset);
  irv_input_page_bytes(input, page)[offset % IRV_INPUT_PAGE_SIZE] = byte;
}

void irv_input_cut_front(irv_input *input, irv_block_id block, uint64_t size) {
  input->blocks.items[block - 1].address += size;
  input->blocks.items[block - 1].size -= size;
  IRV_VEC(irv_input_page) old = {0};
  for (irv_input_page *page = input->pages.items;
       size && page < input->pages.items + input->pages.count; page++) {
    if (page->block != block || !page->bytes) continue;
    IRV_PUSH(old, *page);
    page->bytes = NULL;
  }
  for (size_t i = 0; i < old.count; i++)
    for (size_t at = 0; at < IRV_INPUT_PAGE_SIZE; at++)
      if (old.items[i].offset + at >= size && !(old.items[i].bytes[at].state & IRV_UNREAD))
        irv_input_set_byte(input, block, old.items[i].offset + at - size, old.items[i].bytes[at]);
  IRV_VEC_FREE(old);
}

void irv_input_forget_outcome(irv_input *input, size_t index) {
  const irv_call_outcome *gone = input->outcomes.items[index];
  irv_map *by_key = &input->outcomes_by_key;
  for (size_t i = 0; by_key->count && i < by_key->capacity; i++)
    if (by_key->entries[i].key && by_key->entries[i].pointer == gone)
      by_key->entries[i].pointer = NULL;
  for (const irv_write *write = gone->writes; write; write = write->next)
    input->pages.items[write->page].bytes = NULL;
  irv_call_outcome *last = IRV_POP(input->outcomes);
  last->index = (uint32_t)index;
  input->outcomes.items[index] = last;
}

irv_call_outcome *irv_input_add_outcome(irv_input *input) {
  irv_call_outcome *outcome = irv_pool_alloc(&input->pool, sizeof *outcome);
  outcome->index = (uint32_t)input->outcomes.count;
  IRV_PUSH(input->outcomes, outcome);
  return outcome;
}

void irv_input_add_write_of(irv_input *input, irv_call_outcome *outcome, irv_word to, uint32_t page,
                            size_t size) {
  assert(size <= IRV_INPUT_PAGE_SIZE);
  irv_write **link = &outcome->writes;
  while (*link) link = &(*link)->next;
  *link = irv_pool_alloc(&input->pool, sizeof **link);
  **link = (irv_write){to, (uint32_t)size, page, NULL};
}

void irv_input_add_write(irv_input *input, irv_call_outcome *outcome, irv_word to,
                         const irv_byte *bytes, size_t size) {
  const uint32_t page = irv_input_add_page(input, IRV_NO_BLOCK, 0);
  irv_input_add_write_of(input, outcome, to, page, size);
  if (bytes) memcpy(irv_input_page_bytes(input, page), bytes, size * sizeof *bytes);
}

static irv_word *copy_words(irv_input *to, const irv_word *words) {
  if (!words) return NULL;
  const size_t count = irv_input_num_words(words);
  return memcpy(irv_input_words(to, count), words, count * sizeof *words);
}

static void copy_outcomes(irv_input *to, const irv_input *from) {
  for (size_t i = 0; i < from->outcomes.count; i++) {
    const irv_call_outcome *old = from->outcomes.items[i];
    irv_call_outcome *copy = irv_input_add_outcome(to);
    *copy = *old;
    copy->result = copy_words(to, old->result);
    for (irv_write **link = &copy->writes; *link; link = &(*link)->next)
      *link = irv_pool_copy(&to->pool, *link, sizeof **link);
  }
  for (size_t i = 0; from->outcomes_by_key.count && i < from->outcomes_by_key.capacity; i++) {
    const irv_map_entry *entry = &from->outcomes_by_key.entries[i];
    const irv_call_outcome *old = entry->key ? entry->pointer : NULL;
    if (old) irv_map_put(&to->outcomes_by_key, entry->key, to->outcomes.items[old->index]);
  }
}

void irv_input_copy(irv_input *to, const irv_input *from) {
  irv_input_clear(to);
  to->arguments = copy_words(to, from->arguments);
  for (size_t i = 0; i < from->blocks.count; i++) irv_input_add_block(to, from->blocks.items[i]);
  for (size_t i = 0; i < from->pages.count; i++) {
    const irv_input_page *page = &from->pages.items[i];
    irv_input_add_page(to, page->block, page->offset);
    if (page->bytes)
      IRV_LAST(to->pages).bytes =
          irv_pool_copy(&to->pool, page->bytes, IRV_INPUT_PAGE_SIZE * sizeof *page->bytes);
  }
  copy_outcomes(to, from);
  for (size_t i = 0; i < from->fixed_choices.count; i++) {
    irv_fixed_choice fixed = from->fixed_choices.items[i];
    fixed.value = copy_words(to, fixed.value);
    IRV_PUSH(to->fixed_choices, fixed);
  }
  to->end = from->end;
  to->extra_arguments = from->extra_arguments;
  to->rounding = from->rounding;
  to->memory_short = from->memory_short;
  to->last_volatile = from->last_volatile;
  to->rng = from->rng;
}

void irv_input_clear(irv_input *input) {
  irv_pool_clear(&input->pool);
  if (input->outcomes_by_key.count) irv_map_clear(&input->outcomes_by_key);
  if (input->first_of_name.count) irv_map_clear(&input->first_of_name);
  if (input->page_of_hash.count) irv_map_clear(&input->page_of_hash);
  input->arguments = NULL;
  input->blocks.count = input->outcomes.count = input->fixed_choices.count = input->pages.count = 0;
  input->end = 0;
  input->memory_short = false;
  input->last_volatile = 0;
  input->rounding = IRV_ROUND_NEAREST;
  input->extra_arguments = 0;
}

void irv_input_free(irv_input *input) {
  irv_input_clear(input);
  irv_pool_free(&input->pool);
  IRV_VEC_FREE(input->blocks);
  irv_map_free(&input->first_of_name);
  IRV_VEC_FREE(input->outcomes);
  irv_map_free(&input->outcomes_by_key);
  IRV_VEC_FREE(input->fixed_choices);
  IRV_VEC_FREE(input->pages);
  irv_map_free(&input->page_of_hash);
}
