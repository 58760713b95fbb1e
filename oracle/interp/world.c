#include "oracle/interp/world.h"

#include <string.h>

irv_cell *irv_world_cells(irv_world *world, size_t count) {
  return irv_pool_alloc(&world->pool, (count + 1) * sizeof(irv_cell));
}

irv_cell *irv_world_add_arguments(irv_world *world, const irv_function *function) {
  size_t count = 0;
  for (size_t i = 0; i < function->num_arguments; i++)
    count += irv_cells_of(irv_function_argument(function, i)->type);
  return world->arguments = irv_world_cells(world, count);
}

irv_block_id irv_world_add_block(irv_world *world, irv_world_block block) {
  IRV_PUSH(world->blocks, block);
  return (irv_block_id)world->blocks.count;
}

uint64_t irv_world_find_room(const irv_world *world, uint64_t from, uint64_t size, uint64_t modulus,
                             uint64_t residue) {
  uint64_t address = from + ((residue - from) & (modulus - 1));
  // Each move passes a block for good, so as many rounds as there are blocks are enough.
  bool moved = true;
  for (size_t round = 0; moved && round < world->blocks.count; round++) {
    moved = false;
    for (size_t i = 0; i < world->blocks.count; i++) {
      const irv_world_block *block = &world->blocks.items[i];
      if (address - block->address > block->size && block->address - address > size) continue;
      from = block->address + block->size + 1;
      address = from + ((residue - from) & (modulus - 1));
      moved = true;
    }
  }
  return address;
}

static uint32_t add_sheet(irv_world *world, irv_block_id block, uint64_t offset) {
  IRV_PUSH(world->sheets, (irv_sheet){block, offset, NULL});
  return (uint32_t)world->sheets.count - 1;
}

uint32_t irv_world_sheet_at(irv_world *world, irv_block_id block, uint64_t offset) {
  offset -= offset % IRV_SHEET_SIZE;
  for (size_t i = world->sheets.count; i-- > 0;)
    if (world->sheets.items[i].block == block && world->sheets.items[i].offset == offset)
      return (uint32_t)i;
  return add_sheet(world, block, offset);
}

irv_byte *irv_world_sheet_bytes(irv_world *world, uint32_t sheet) {
  irv_sheet *it = &world->sheets.items[sheet];
  if (!it->bytes) {
    it->bytes = irv_pool_alloc(&world->pool, IRV_SHEET_SIZE * sizeof(irv_byte));
    for (size_t i = 0; i < IRV_SHEET_SIZE; i++) it->bytes[i].state = IRV_UNREAD;
  }
  return it->bytes;
}

void irv_world_set_byte(irv_world *world, irv_block_id block, uint64_t offset, irv_byte byte) {
  const uint32_t sheet = irv_world_sheet_at(world, block, offset);
  irv_world_sheet_bytes(world, sheet)[offset % IRV_SHEET_SIZE] = byte;
}

irv_answer *irv_world_add_answer(irv_world *world) {
  irv_answer *answer = irv_pool_alloc(&world->pool, sizeof *answer);
  IRV_PUSH(world->answers, answer);
  return answer;
}

void irv_world_add_write(irv_world *world, irv_answer *answer, irv_cell to, const irv_byte *bytes,
                         size_t size) {
  assert(size <= IRV_SHEET_SIZE);
  irv_write **link = &answer->writes;
  while (*link) link = &(*link)->next;
  *link = irv_pool_alloc(&world->pool, sizeof **link);
  **link = (irv_write){to, (uint32_t)size, add_sheet(world, IRV_NO_BLOCK, 0), NULL};
  if (bytes) memcpy(irv_world_sheet_bytes(world, (*link)->sheet), bytes, size * sizeof *bytes);
}

void irv_world_clear(irv_world *world) {
  irv_pool_clear(&world->pool);
  if (world->answers_by_key.count) irv_map_clear(&world->answers_by_key);
  world->arguments = NULL;
  world->blocks.count = world->answers.count = world->pins.count = world->sheets.count = 0;
  world->memory_short = false;
  world->rounding = IRV_ROUND_NEAREST;
  world->extra_arguments = 0;
}

void irv_world_free(irv_world *world) {
  irv_world_clear(world);
  irv_pool_free(&world->pool);
  IRV_VEC_FREE(world->blocks);
  IRV_VEC_FREE(world->answers);
  irv_map_free(&world->answers_by_key);
  IRV_VEC_FREE(world->pins);
  IRV_VEC_FREE(world->sheets);
}
