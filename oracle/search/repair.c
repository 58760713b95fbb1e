// Changes an input on which the source is undefined, or does not end, as little as may mend that.
#include "ir/core/attachment.h"
#include "ir/core/call.h"
#include "ir/core/constant.h"
#include "oracle/interp/access.h"
#include "oracle/interp/call.h"
#include "oracle/interp/handlers.h"
#include "oracle/interp/library.h"
#include "oracle/search/state.h"

enum { TRIES = 4, SMALL = 8, LARGEST_INDEX = 4096, MOST_TURNS = 24 };

static uint32_t below(irv_search *search, size_t bound) {
  return irv_rng_below(&search->rng, bound);
}

static const irv_node *node_at(const irv_search *search, irv_node_id id) {
  return &search->path.nodes.items[id];
}

// With `room`, the spare block is made large enough for that many bytes.
static bool pursue(irv_search *search, irv_goal goal, uint64_t room) {
  const size_t first = search->repairs.count;
  if (!irv_invert(&search->inverter, goal, &search->repairs)) return false;
  const uint64_t spare = search->inverter.spare_address;
  if (room) irv_add_spare_block(search->tester, spare, room);
  irv_assign(search->tester, search->repairs.items + first, search->repairs.count - first, spare);
  return true;
}

static bool turn(irv_search *search, size_t index) {
  const irv_decision *decision = &search->path.decisions.items[index];
  const size_t learned = search->repairs.count;
  const bool has_turned =
      pursue(search, irv_goal_of_decision(search, index, irv_other_outcome(search, decision)), 0);
  // A value that only avoids the place says nothing of what suits its reader elsewhere.
  if (decision->op->operation->code == IRV_OP_SWITCH) search->repairs.count = learned;
  return has_turned;
}

static bool is_open_branch(const irv_decision *decision) {
  return decision->node && decision->kind == IRV_DECISION_BRANCH;
}

// Has the run go another way shortly before decision `end`.
static bool turn_back(irv_search *search, size_t end) {
  for (size_t i = end, tries = 0; i-- > 0 && tries < TRIES;) {
    if (!is_open_branch(&search->path.decisions.items[i]) || !below(search, 4)) continue;
    if (turn(search, i)) return true;
    tries++;
  }
  return false;
}

// Finds a branch that goes the same way each time round, and has it go the other way early on.
static bool leave_loop(irv_search *search) {
  const irv_decision *decisions = search->path.decisions.items;
  const size_t count = search->path.decisions.count;
  for (size_t tries = 0; count && tries < 4 * (size_t)TRIES; tries++) {
    const irv_decision *late = &decisions[count - 1 - below(search, (count + 1) / 2)];
    if (!is_open_branch(late) ||
        (count < IRV_MAX_DECISIONS && late->time < search->path.machine->run.steps / 2))
      continue;
    const size_t wanted = below(search, 1 + below(search, MOST_TURNS));
    size_t same = 0, others = 0, early = 0;
    for (size_t i = 0; i < count; i++) {
      if (decisions[i].op != late->op) continue;
      if (decisions[i].outcome != late->outcome)
        others++;
      else if (same++ <= wanted)
        early = i;
    }
    search->work += count / 8;
    if (others <= same * tries / 16 && turn(search, early)) return true;
  }
  return false;
}

static bool make_small(irv_search *search, const irv_path_fault *fault, irv_node_id id,
                       uint64_t least) {
  const uint64_t old = node_at(search, id)->bits,
                 most = IRV_MIN(old ? old - 1 : SMALL, 8 * (uint64_t)SMALL);
  const uint64_t wanted = below(search, IRV_MIN(most + 1, below(search, 2) ? SMALL : 8 * SMALL));
  return id && pursue(search, (irv_goal){id, least, most, wanted, fault->decisions_before}, 0);
}

// Makes small an index of an address that is far from small.
static bool tame_index(irv_search *search, const irv_path_fault *fault, irv_node_id address,
                       uint64_t limit) {
  const irv_address_ops *ops = &search->path.ops;
  for (const irv_node *node = node_at(search, address);
       node->form == IRV_FORM_OF_OPERATION && node->op == &ops->add;
       node = node_at(search, node->in[0])) {
    const irv_node *product = node_at(search, node->in[1]);
    if (node->in[1] && product->bits >= limit && make_small(search, fault, product->in[0], 0))
      return true;
  }
  return false;
}

// Points an address into a new block.
static bool move_to_spare(irv_search *search, const irv_path_fault *fault, irv_path_value address,
                          uint64_t size) {
  const irv_node *node = node_at(search, address.node);
  irv_goal goal = {address.node, search->inverter.spare_address, 64, 0, fault->decisions_before,
                   true};
  // An address may also be computed from its own pointer, as a tagged one is.
  if (node->pointer && below(search, 4)) {
    const irv_node_id base = search->path.variables.items[node->pointer - 1].node;
    const uint64_t offset = address.bits - node_at(search, base)->bits;
    size += (int64_t)offset < 0 ? 0 : offset;
    goal.node = base;
  }
  return pursue(search, goal, size + 1);
}

// Returns false if the address was good for the access already, or cannot be made so.
static bool mend_address(irv_search *search, const irv_path_fault *fault, irv_path_value address,
                         const irv_object *object, uint64_t size, uint64_t align) {
  const bool is_inside = object->id && irv_object_holds(object, &(irv_word){address.bits}, size);
  irv_goal goal = {address.node, .decisions_kept = fault->decisions_before};
  if (is_inside && !object->dead) {
    goal.low = address.bits & -align;
    goal.moves_pointers = below(search, 2);
    return goal.low != address.bits && pursue(search, goal, 0);
  }
  if (tame_index(search, fault, address.node,
                 object->id ? IRV_MIN(object->size, LARGEST_INDEX) : LARGEST_INDEX))
    return true;
  const irv_node *node = node_at(search, address.node);
  if (!object->id || object->dead || object->size < size ||
      (node->pointer && (!node->has_number || below(search, 2))))
    return move_to_spare(search, fault, address, size);
  goal.low = object->address;
  goal.span = object->size - size;
  goal.offset = below(search, IRV_MIN(goal.span, LARGEST_INDEX) + 1) & -align;
  return pursue(search, goal, 0);
}

static bool mend_access(irv_search *search, const irv_path_fault *fault, size_t operand) {
  const irv_op *op = fault->op;
  if (mend_address(search, fault, fault->operands[operand], &fault->objects[operand], op->size,
                   irv_align_bytes(op->operation->align)))
    return true;
  // The value may break its metadata. Otherwise the access overlaps one that it must not.
  const irv_md_node *range = irv_attachment_get(op->value, IRV_KIND_RANGE);
  if (range && make_small(search, fault, fault->result.node,
                          irv_const_low_bits(irv_md_value(irv_node_operand(range, 0)))))
    return true;
  const bool is_about_result =
      op->has_facts && irv_type_is_pointer(op->value->type) && below(search, 4);
  return below(search, 4) &&
         move_to_spare(search, fault, is_about_result ? fault->result : fault->operands[operand],
                       op->size);
}

// Makes the caller's block that a pointer points into one that can be freed through it, or called.
static bool mend_block(irv_search *search, const irv_path_fault *fault, size_t operand,
                       irv_block_kind kind) {
  const irv_object *object = &fault->objects[operand];
  irv_input *input = &search->tester->input;
  irv_input_block *block =
      object->block && object->shared ? &input->blocks.items[object->block - 1] : NULL;
  const uint64_t address = fault->operands[operand].bits;
  if (!block || block->kind == IRV_BLOCK_GLOBAL || object->dead ||
      address - block->address >= block->size)
    return move_to_spare(search, fault, fault->operands[operand], 1);
  if (block->kind == kind && (kind != IRV_BLOCK_HEAP || address == block->address)) return false;
  block->kind = kind;
  if (kind == IRV_BLOCK_HEAP) irv_input_cut_front(input, object->block, address - block->address);
  return true;
}

// A callee's side effects were chosen for the call as it then was, and may no longer be allowed.
static bool calm_callee(irv_search *search, const irv_op *op) {
  const irv_machine *machine = search->path.machine;
  const irv_call_record *call = machine->calls.count ? IRV_LAST(machine->calls) : NULL;
  if (!call || call->op != op || !call->outcome) return false;
  irv_input_forget_outcome(&search->tester->input, call->outcome->index);
  return true;
}

static bool mend_call(irv_search *search, const irv_path_fault *fault) {
  const irv_op *op = fault->op;
  const irv_inst *call = irv_as_inst(op->value);
  const irv_machine *machine = search->path.machine;
  if (calm_callee(search, op)) return true;
  const uint32_t count = IRV_MIN(irv_call_num_arguments(call), fault->num_operands);
  if (!irv_call_function(call) && fault->operands[IRV_FAULT_CALLEE].node &&
      mend_block(search, fault, IRV_FAULT_CALLEE, IRV_BLOCK_OUTSIDE))
    return true;
  const bool has_length = op->callee && count >= 3 && irv_type_is_int(irv_op_type(op, 2));
  const uint64_t length = has_length ? fault->operands[2].bits : 0;
  if (length > LARGEST_INDEX && make_small(search, fault, fault->operands[2].node, 0)) return true;
  for (size_t i = 0; i < count; i++) {
    if (!irv_type_is_pointer(irv_op_type(op, i))) continue;
    if (irv_means(op, IRV_LIBRARY_ALLOCATOR) && mend_block(search, fault, i, IRV_BLOCK_HEAP))
      return true;
    const irv_facts facts = irv_argument_facts(machine, op, irv_call_function(call), i);
    const uint64_t size = IRV_MAX(length, facts.dereferenceable);
    if (!size && !facts.nonnull && !facts.align && !op->callee) continue;
    if (mend_address(search, fault, fault->operands[i], &fault->objects[i], size,
                     IRV_MAX(facts.align, 1)))
      return true;
  }
  // Otherwise a length is too long, ranges overlap, or an argument breaks its attributes.
  const size_t pick = has_length && below(search, 2) ? 2 : below(search, count);
  if (!count) return false;
  return irv_type_is_pointer(irv_op_type(op, pick))
             ? move_to_spare(search, fault, fault->operands[pick], length)
             : make_small(search, fault, fault->operands[pick].node, 0);
}

static bool mend_arithmetic(irv_search *search, const irv_path_fault *fault) {
  const irv_opcode code = fault->op->operation->code;
  const irv_path_value *in = fault->operands;
  if (irv_opcode_has(code, IRV_TRAIT_DIVIDES) && !in[1].bits)
    return make_small(search, fault, in[1].node, 1);
  const bool is_shift = code >= IRV_OP_SHL && code <= IRV_OP_ASHR;
  size_t pick = is_shift ? in[1].bits >= fault->op->scalar.in_bits : in[1].bits > in[0].bits;
  if (!in[pick].node || (!is_shift && !below(search, 4))) pick = !pick;
  return make_small(search, fault, in[pick].node, 0);
}

static bool mend(irv_search *search, const irv_path_fault *fault) {
  const irv_op *op = fault->op;
  switch (op->operation->code) {
  case IRV_OP_LOAD:
  case IRV_OP_CMPXCHG:
  case IRV_OP_ATOMICRMW: return mend_access(search, fault, 0);
  case IRV_OP_STORE: return mend_access(search, fault, 1);
  case IRV_OP_GEP:
    return mend_address(search, fault, fault->result, &fault->objects[0], 0, 1) ||
           tame_index(search, fault, fault->result.node, SMALL);
  case IRV_OP_CALL:
  case IRV_OP_INVOKE:
    if (op->callee == irv_do_assume)
      return pursue(
          search, (irv_goal){fault->operands[0].node, 1, .decisions_kept = fault->decisions_before},
          0);
    return mend_call(search, fault);
  case IRV_OP_RET:
    return fault->num_operands && irv_type_is_pointer(irv_op_type(op, 0))
               ? move_to_spare(search, fault, fault->operands[0], 0)
               : make_small(search, fault, fault->operands[0].node, 0);
  default: return op->handler == irv_do_lanes && mend_arithmetic(search, fault);
  }
}

bool irv_repair_input(irv_search *search) {
  const irv_path *path = &search->path;
  const irv_run_state *run = &path->machine->run;
  if (run->end == IRV_END_EXHAUSTED && run->op && run->op->callee &&
      run->steps > path->machine->fuel) {
    // One long copy or fill may have used up the fuel.
    const irv_path_fault *last = irv_path_blame(path);
    if (last && last->num_operands >= 3 && last->operands[2].bits > LARGEST_INDEX &&
        mend(search, last))
      return true;
  }
  if (run->end == IRV_END_EXHAUSTED) return leave_loop(search);
  const irv_path_fault *fault = irv_path_blame(path);
  if (fault && below(search, 12) && mend(search, fault)) return true;
  return turn_back(search,
                   fault && below(search, 2) ? fault->decisions_before : path->decisions.count);
}
