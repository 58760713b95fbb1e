#include "oracle/simulation/program.h"

#include "ir/core/call.h"
#include "ir/core/constant.h"
#include "ir/core/context.h"
#include "ir/core/module.h"
#include "ir/support/hash.h"
#include "oracle/identity.h"

enum { MAX_DEPTH = 24, MAX_SLOTS = 60000 };

typedef struct builder {
  sim_program *program;
  sim_inlines *inlines;
  void *context;
} builder;

static const irv_value *personality_of(const irv_function *function) {
  return irv_operand(irv_function_value(function), IRV_FUNCTION_PERSONALITY);
}

static bool can_be_inlined(const sim_frame *frame, const irv_inst *call) {
  const irv_function *callee = irv_call_function(call);
  if (!callee || !callee->first || call->op.code == IRV_OP_CALLBR || call->op.bundles ||
      call->op.type->variadic || irv_global_is_interposable(&callee->global) ||
      callee->global.props.calling_convention != call->op.calling_convention ||
      irv_function_has_attr(callee, IRV_ATTR_NAKED) ||
      irv_function_has_attr(callee, IRV_ATTR_NULL_POINTER_IS_VALID) !=
          irv_function_has_attr(frame->function, IRV_ATTR_NULL_POINTER_IS_VALID) ||
      irv_function_has_attr(callee, IRV_ATTR_PRESPLITCOROUTINE) ||
      irv_operand(irv_function_value(callee), IRV_FUNCTION_PROLOGUE) || frame->depth >= MAX_DEPTH)
    return false;
  for (uint32_t i = 0; i < callee->num_arguments; i++)
    if (irv_call_argument_attr(call, i, IRV_ATTR_BYVAL)) return false;
  unsigned active = 0;
  for (; frame; frame = frame->parent) {
    const irv_value *a = personality_of(frame->function), *b = personality_of(callee);
    if (a && b && a != b) return false;
    active += frame->function == callee;
  }
  return active < 2;
}

uint64_t irv_sim_frame_name(const sim_frame *frame, const irv_inst *call) {
  return can_be_inlined(frame, call) ? irv_hash_mix(frame->name, call->value.index) | 1 : 0;
}

const irv_inst *irv_sim_enclosing_invoke(const sim_frame **frame, const irv_inst *call) {
  while (call && call->op.code != IRV_OP_INVOKE) {
    call = (*frame)->call;
    if (call) *frame = (*frame)->parent;
  }
  return call;
}

static sim_block *new_block(builder *b, const sim_frame *frame, const irv_inst *first) {
  sim_block *block = irv_pool_alloc(&b->program->pool, sizeof *block);
  *block = (sim_block){frame, first, .loop = IRV_NO_LOOP};
  IRV_PUSH(b->program->blocks, block);
  return block;
}

static void add_edge(sim_block *from, sim_block *to) {
  if (!from->successors.count || IRV_LAST(from->successors) != to) IRV_PUSH(from->successors, to);
}

static void add_unwind_edge(sim_block *from, const irv_inst *call) {
  const sim_frame *frame = from->frame;
  const irv_inst *invoke = irv_sim_enclosing_invoke(&frame, call);
  if (invoke) add_edge(from, frame->entries[irv_inst_successor(invoke, 1)->value.index]);
}

static sim_frame *add_frame(builder *b, sim_frame shape);

// A loop whose back edge a constant rules out is no loop.
static bool may_take(const irv_inst *terminator, uint32_t successor) {
  const irv_value *condition =
      terminator->op.code == IRV_OP_BR ? irv_inst_operand(terminator, 0) : NULL;
  return !condition || condition->kind != IRV_VALUE_INT ||
         irv_const_low_bits(condition) != successor;
}

static void add_block(builder *b, const sim_frame *frame, const irv_block *block) {
  sim_block *part = frame->entries[block->value.index];
  IRV_FOR_EACH_INST (inst, block) {
    const uint64_t name =
        b->inlines && irv_inst_is_call(inst) ? irv_sim_frame_name(frame, inst) : 0;
    if (name && b->program->num_slots < MAX_SLOTS &&
        b->inlines(b->context, irv_call_function(inst), name)) {
      sim_block *after = new_block(b, frame, inst->next ? inst->next : inst);
      after->after_invoke = !inst->next;
      frame->callees[inst->value.index] =
          add_frame(b, (sim_frame){irv_call_function(inst), frame, inst, name, frame->depth + 1,
                                   .after = after});
      add_edge(part, sim_frame_of_call(frame, inst)->entries[0]);
      part = after;
    } else if (inst->op.code == IRV_OP_RESUME ||
               (irv_inst_is_call(inst) && !irv_call_has_attr(inst, IRV_ATTR_NOUNWIND))) {
      add_unwind_edge(part, inst);
    }
    frame->parts[inst->value.index] = part;
  }
  const uint32_t count = part->after_invoke ? 1 : irv_inst_num_successors(block->last);
  for (uint32_t i = 0; i < count; i++)
    if (may_take(block->last, i))
      add_edge(part, frame->entries[irv_inst_successor(block->last, i)->value.index]);
  if (block->last->op.code == IRV_OP_RET && frame->after) add_edge(part, frame->after);
}

static sim_frame *add_frame(builder *b, sim_frame shape) {
  sim_program *program = b->program;
  const irv_function *function = shape.function;
  irv_function_number(function);
  sim_frame *frame = irv_pool_copy(&program->pool, &shape, sizeof shape);
  IRV_PUSH(program->frames, frame);
  frame->first_slot = program->num_slots;
  program->num_slots += function->num_values;
  frame->entries = irv_pool_alloc(&program->pool, function->num_blocks * sizeof(sim_block *));
  frame->parts = irv_pool_alloc(&program->pool, function->num_values * sizeof(sim_block *));
  frame->callees = irv_pool_alloc(&program->pool, function->num_values * sizeof(sim_frame *));
  IRV_FOR_EACH_BLOCK (block, function) {
    const irv_inst *first = irv_block_first_non_phi(block);
    frame->entries[block->value.index] =
        new_block(b, frame, first->op.code == IRV_OP_LANDINGPAD ? first->next : first);
  }
  for (uint32_t i = 0; i < function->num_arguments; i++) frame->parts[i] = frame->entries[0];
  IRV_FOR_EACH_BLOCK (block, function) add_block(b, frame, block);
  return frame;
}

static void analyse(sim_program *program) {
  irv_context *context = program->context = irv_context_create();
  const irv_type *none = irv_type_simple(context, IRV_TYPE_VOID);
  irv_function *graph = irv_function_create(irv_module_create(context), NULL,
                                            irv_type_function(none, NULL, 0, false));
  sim_block **blocks = program->blocks.items;
  for (size_t i = 0; i < program->blocks.count; i++)
    blocks[i]->node = irv_block_append(graph, NULL);
  irv_value *address = irv_const_null(irv_type_pointer(context, 0));
  for (size_t i = 0; i < program->blocks.count; i++) {
    irv_inst *branch = irv_inst_create(irv_at_end(blocks[i]->node),
                                       &(irv_operation){IRV_OP_INDIRECTBR}, none, &address, 1);
    for (size_t k = 0; k < blocks[i]->successors.count; k++)
      irv_inst_append_operand(branch, &blocks[i]->successors.items[k]->node->value);
  }
  program->cfg = irv_cfg_build(graph);
  program->loops = irv_loops_build(&program->cfg);
  for (uint32_t at = 0; at < program->loops.num_blocks; at++) {
    sim_block *block = blocks[program->loops.order[at]->value.index];
    const irv_cfg_node *node = irv_cfg_at(&program->cfg, block->node);
    block->order = at;
    block->loop = program->loops.innermost[block->node->value.index];
    block->is_header = block->loop != IRV_NO_LOOP && program->loops.loops[block->loop].first == at;
    for (uint32_t i = 1; i < node->num_predecessors; i++)
      block->is_join |= node->predecessors[i] != node->predecessors[0];
  }
}

void irv_sim_program_build(sim_program *program, const irv_function *function, sim_inlines *inlines,
                           void *context) {
  *program = (sim_program){0};
  add_frame(&(builder){program, inlines, context}, (sim_frame){function, .name = 1});
  analyse(program);
}

void irv_sim_program_free(sim_program *program) {
  if (!program->context) return;
  for (size_t i = 0; i < program->blocks.count; i++)
    IRV_VEC_FREE(program->blocks.items[i]->successors);
  IRV_VEC_FREE(program->blocks);
  IRV_VEC_FREE(program->frames);
  irv_loops_free(&program->loops);
  irv_cfg_free(&program->cfg);
  irv_context_destroy(program->context);
  irv_pool_free(&program->pool);
  *program = (sim_program){0};
}

const irv_value *irv_sim_slot_value(const sim_program *program, uint32_t slot,
                                    const sim_block **block) {
  size_t low = 0, high = program->frames.count;
  while (high - low > 1) {
    const size_t middle = (low + high) / 2;
    *(program->frames.items[middle]->first_slot <= slot ? &low : &high) = middle;
  }
  const sim_frame *frame = program->frames.items[low];
  const uint32_t index = slot - frame->first_slot;
  *block = frame->parts[index];
  if (index < frame->function->num_arguments) return irv_function_argument(frame->function, index);
  const irv_inst *inst = (*block)->first;
  while (inst->value.index != index) inst = inst->value.index < index ? inst->next : inst->previous;
  return &inst->value;
}

bool irv_sim_slot_dominates(const sim_program *program, uint32_t slot, const sim_block *block) {
  const sim_block *home = NULL;
  const irv_value *value = irv_sim_slot_value(program, slot, &home);
  if (home == block) return value->index < block->first->value.index + block->after_invoke;
  return irv_block_dominates(&program->cfg, home->node, block->node);
}
