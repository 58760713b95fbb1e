// The bodies of functions: blocks, and the names and attachments of instructions.
#include "ir/text/parser.h"

// Reads `{ 1, 0 }`, which must be a permutation other than the identity. Returns its length.
static size_t read_permutation(irv_ll_parser *p) {
  const char *at = here(p);
  expect(p, '{');
  do IRV_PUSH(p->numbers, irv_ll_read_unsigned(p, 32));
  while (take(p, ','));
  expect(p, '}');
  const size_t count = p->numbers.count;
  bool *seen = IRV_NEW_ARRAY(bool, count);
  bool valid = true;
  bool moves = false;
  for (size_t i = 0; i < count && valid; i++) {
    const uint64_t index = p->numbers.items[i];
    valid = index < count && !seen[index];
    if (valid) seen[index] = true;
    moves |= index != i;
  }
  free(seen);
  p->numbers.count = 0;
  if (!valid || !moves) irv_ll_fail(p, at, "the indices must be a new order of all the uses");
  return count;
}

static void read_ordered_block(irv_ll_parser *p) {
  if (!looking_at(p, IRV_LL_GLOBAL)) irv_ll_expected(p, "a function's name");
  const irv_ll_id id = irv_ll_read_id(p);
  const irv_function *function = irv_as_function(irv_ll_find(p, &p->globals, id));
  expect(p, ',');
  if (!looking_at(p, IRV_LL_LOCAL)) irv_ll_expected(p, "a block's name");
  const irv_ll_id label = irv_ll_read_id(p);
  if (!function || !label.name || !irv_as_block(irv_function_find(function, label.name)))
    irv_ll_fail(p, id.at, "this is no named block of an earlier function");
}

bool irv_ll_take_use_list_order(irv_ll_parser *p) {
  const char *at = here(p);
  const irv_value *value = NULL;
  if (take_word(p, "uselistorder"))
    value = irv_ll_read_operand(p);
  else if (!p->function && take_word(p, "uselistorder_bb"))
    read_ordered_block(p);
  else
    return false;
  expect(p, ',');
  const size_t count = read_permutation(p);
  // Only here are the uses sure to be those that LLVM counts.
  if ((irv_as_inst(value) || irv_as_argument(value)) && irv_value_count_uses(value) != count)
    irv_ll_fail(p, at, "the value has %zu uses, not %zu", irv_value_count_uses(value), count);
  return true;
}

// Reads an instruction, with any records before it. Returns whether the block goes on.
static bool read_statement(irv_ll_parser *p, irv_block *block) {
  while (looking_at(p, '#')) irv_ll_read_record(p, block);
  irv_ll_id id = irv_ll_next_id(p, &p->locals);
  const bool has_id = looking_at(p, IRV_LL_LOCAL);
  if (has_id) {
    id = irv_ll_read_id(p);
    expect(p, '=');
  }
  p->comma_taken = false;
  irv_inst *inst = irv_ll_read_inst(p, block);
  if (!inst) return false;
  if (p->comma_taken || take(p, ',')) do
      irv_ll_read_attachment(p, &inst->value);
    while (take(p, ','));
  if (!irv_type_is_void(inst->value.type))
    irv_ll_define(p, &p->locals, id, &inst->value);
  else if (has_id)
    irv_ll_fail(p, id.at, "an instruction without a result cannot have a name");
  return !irv_inst_is_terminator(inst);
}

void irv_ll_read_body(irv_ll_parser *p, irv_function *function, irv_ll_id id) {
  p->function = function;
  for (size_t i = 0; i < function->num_arguments; i++)
    irv_ll_define(p, &p->locals, p->argument_ids.items[i], irv_function_argument(function, i));
  irv_ll_resolve_block_addresses(p, id);
  expect(p, '{');
  if (looking_at(p, '}')) irv_ll_fail(p, here(p), "a function's body needs a block");
  while (!p->failed && !looking_at(p, '}') && !token_is(p, IRV_LL_KEYWORD, "uselistorder")) {
    irv_block *block = irv_ll_define_block(
        p, looking_at(p, IRV_LL_LABEL) ? irv_ll_read_id(p) : irv_ll_next_id(p, &p->locals));
    while (read_statement(p, block)) continue;
  }
  while (irv_ll_take_use_list_order(p)) continue;
  expect(p, '}');
  irv_ll_close_scope(p, &p->locals);
  p->function = NULL;
}
