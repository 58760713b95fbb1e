// Lays out frames and edges. plan.c decides what each op does.
#include "oracle/interp/program.h"

#include "ir/analysis/loops.h"
#include "ir/core/attachment.h"
#include "ir/core/call.h"
#include "oracle/interp/constant.h"
#include "oracle/interp/fast.h"
#include "oracle/interp/handlers.h"
#include "oracle/interp/variables.h"
#include "oracle/model/floats.h"
#include "oracle/model/linkage.h"

enum {
  MAX_EAGER_OPS = 20000,
  MAX_FRAME_WORDS = 1 << 22,
  MAX_CONSTANT_DEPTH = 8, // how far to look into a constant for globals
};

void irv_program_start(irv_program *program, const irv_module *module, irv_llvm_rules rules) {
  irv_pool_free(&program->pool);
  irv_map_clear(&program->known);
  irv_map_clear(&program->callee_limits);
  program->module = module;
  program->layout = module->layout;
  program->rules = rules;
  program->features = program->indirect_limits = program->lax_floats = 0;
  program->heap_align = 0;
  program->unsupported = NULL;
  program->num_edges = 0;
  program->codes.count = program->globals.count = 0;
  program->address_bits = IRV_MIN(irv_layout_pointer(module->layout, 0)->index_bits, 64);
}

void irv_program_free(irv_program *program) {
  irv_pool_free(&program->pool);
  irv_map_free(&program->known);
  irv_map_free(&program->slots);
  irv_map_free(&program->callee_limits);
  IRV_VEC_FREE(program->codes);
  IRV_VEC_FREE(program->globals);
}

typedef struct translator {
  irv_program *program;
  irv_code *code;
  uint32_t *slots;    // by value index
  irv_op **block_ops; // by block index: the first
  uint64_t num_words;
  bool has_called; // among the instructions placed so far
  IRV_VEC(irv_constant_slot) constants;
} translator;

static void *allocate(translator *t, size_t count, size_t size) {
  return irv_pool_alloc(&t->program->pool, count * size);
}

static uint32_t words_for(const irv_type *type) {
  const uint32_t words = irv_words_of(type);
  return words > IRV_MAX_WORDS ? 0 : words;
}

static uint32_t reserve(translator *t, const irv_type *type) {
  const uint64_t slot = t->num_words;
  t->num_words += words_for(type);
  if (irv_type_is_vector(type) || irv_type_is_aggregate(type))
    t->program->features |= IRV_HAS_COMPOUNDS;
  if (irv_type_is_pointer_like(type)) {
    const uint32_t space = irv_type_scalar(type)->address_space;
    if (space) t->program->features |= IRV_HAS_VALID_NULL;
    const uint32_t bits = irv_layout_pointer(t->program->layout, space)->index_bits;
    t->program->address_bits = IRV_MIN(t->program->address_bits, bits);
  }
  return (uint32_t)slot;
}

static void note_globals(irv_program *program, const irv_value *constant, unsigned depth) {
  const irv_global *global = irv_as_global(constant);
  if (constant->kind == IRV_VALUE_UNDEF) program->features |= IRV_HAS_UNDEF;
  if (global) {
    const irv_function *function = irv_as_function(constant);
    if (function && function->intrinsic) return;
    if (irv_map_add(&program->known, global)) IRV_PUSH(program->globals, global);
    return;
  }
  for (size_t i = 0; depth < MAX_CONSTANT_DEPTH && i < constant->num_operands; i++)
    if (irv_is_constant(irv_operand(constant, i)))
      note_globals(program, irv_operand(constant, i), depth + 1);
}

static uint32_t slot_of(translator *t, const irv_value *value) {
  if (value->kind <= IRV_VALUE_ARGUMENT) return t->slots[value->index];
  if (!irv_is_constant(value)) return 0;
  const irv_map_entry *entry = irv_map_find(&t->program->slots, value);
  if (entry) return (uint32_t)entry->number;
  const uint32_t slot = reserve(t, value->type);
  irv_map_at(&t->program->slots, value)->number = slot;
  IRV_PUSH(t->constants, (irv_constant_slot){value, slot});
  note_globals(t->program, value, 0);
  return slot;
}

// Gives an instruction its result's slot. A phi's incoming value follows it, and so do a call's
// copies of its arguments.
static void place(translator *t, const irv_inst *inst, irv_op *op) {
  const irv_value *value = &inst->value;
  op->value = value;
  op->operation = &inst->op;
  op->out = t->slots[value->index] = reserve(t, value->type);
  op->num_words = words_for(value->type);
  // After a call, an alloca may be one that llvm.stackrestore frees.
  if (!t->has_called && !inst->block->previous && !t->program->keeps_allocas)
    op->variable = irv_promoted_type(t->program->layout, inst);
  if (op->variable) reserve(t, op->variable);
  t->has_called |= irv_inst_is_call(inst);
  const bool is_phi = inst->op.code == IRV_OP_PHI;
  op->in = allocate(t, is_phi ? 1 : value->num_operands, sizeof *op->in);
  if (is_phi) op->in[0] = reserve(t, value->type);
  if (!irv_inst_is_call(inst)) return;
  op->attrs = inst->op.attrs;
  op->from = allocate(t, value->num_operands, sizeof *op->from);
  for (size_t i = 0; i < irv_num_passed(inst); i++)
    op->in[i] = reserve(t, irv_inst_operand(inst, i)->type);
}

static irv_edge make_edge(translator *t, const irv_block *from, const irv_block *to) {
  irv_edge edge = {.to = t->block_ops[to->value.index],
                   .backward = to->value.index <= from->value.index,
                   .index = t->program->num_edges++};
  while (edge.to[edge.num_moves].operation->code == IRV_OP_PHI) edge.num_moves++;
  edge.moves = allocate(t, edge.num_moves, sizeof *edge.moves);
  for (size_t i = 0; i < edge.num_moves; i++) {
    const irv_op *phi = &edge.to[i];
    const uint32_t slot = slot_of(t, irv_phi_value_from(irv_as_inst(phi->value), from));
    edge.moves[i] = (irv_move){phi->in[0], slot, phi->num_words};
  }
  if (edge.backward) t->program->features |= IRV_HAS_LOOPS;
  return edge;
}

static void connect(translator *t, irv_op *op) {
  const irv_inst *inst = irv_as_inst(op->value);
  const uint32_t count = inst->op.code == IRV_OP_PHI ? 0 : inst->value.num_operands;
  const uint32_t copied = op->from ? irv_num_passed(inst) : 0;
  for (size_t i = 0; i < count; i++) {
    const irv_value *operand = irv_inst_operand(inst, i);
    if (op->from && i == count - 1 && irv_inst_intrinsic(inst)) break;
    const uint32_t slot = slot_of(t, operand);
    if (op->from) op->from[i] = slot;
    if (i >= copied) op->in[i] = slot;
  }
  if (irv_inst_is_terminator(inst)) {
    const uint32_t successors = irv_inst_num_successors(inst);
    op->edges = allocate(t, successors, sizeof *op->edges);
    for (size_t i = 0; i < successors; i++)
      op->edges[i] = make_edge(t, inst->block, irv_inst_successor(inst, i));
    if (irv_attachment_get(op->value, IRV_KIND_LOOP)) t->code->has_loop_metadata = true;
  }
  irv_plan_op(t->program, t->code->function, &t->program->pool, op);
  irv_plan_fast_path(t->program, op);
  const irv_inst *address =
      count ? irv_as_inst(irv_inst_operand(inst, inst->op.code == IRV_OP_STORE)) : NULL;
  const irv_op *alloca =
      op->variable || !address
          ? op
          : &t->code->ops[address->value.index - t->code->function->num_arguments];
  if (alloca->variable && alloca->operation->code == IRV_OP_ALLOCA)
    irv_plan_variable_op(t->program->layout, op, alloca);
}

static void fill_constants(translator *t) {
  irv_code *code = t->code;
  code->constants = allocate(t, code->num_words - code->first_constant, sizeof *code->constants);
  code->linked = allocate(t, t->constants.count, sizeof *code->linked);
  for (size_t i = 0; i < t->constants.count; i++) {
    const irv_constant_slot constant = t->constants.items[i];
    // An op with an operand of such a type never runs.
    if (irv_unsupported_type(t->program->layout, constant.value->type)) continue;
    irv_word *words = &code->constants[constant.slot - code->first_constant];
    if (!irv_plain_constant(t->program->layout, constant.value, words))
      code->linked[code->num_linked++] = constant;
  }
}

// LLVM's vectoriser takes a hint that forces it as leave to reorder a reduction.
static void allow_hinted_reordering(irv_program *program, irv_code *code) {
  if (!irv_has_loop_property(code->function, "llvm.loop.vectorize.enable") &&
      !irv_has_loop_property(code->function, "llvm.loop.vectorize.width"))
    return;
  program->features |= IRV_HAS_REWRITES;
  for (irv_op *op = code->ops; op < code->ops + code->num_ops; op++)
    if ((op->scalar.code >= IRV_OP_FADD && op->scalar.code <= IRV_OP_FDIV) ||
        op->scalar.code == IRV_CALLING(FMULADD))
      op->scalar.flags |= IRV_FLAG_REASSOC;
}

static void translate(translator *t, const irv_function *function) {
  irv_code *code = t->code;
  for (size_t i = 0; i < function->num_arguments; i++)
    t->slots[i] = reserve(t, irv_function_argument(function, i)->type);
  irv_op *op = code->ops;
  IRV_FOR_EACH_BLOCK (block, function) {
    t->block_ops[block->value.index] = op;
    IRV_FOR_EACH_INST (inst, block) place(t, inst, op++);
  }
  code->first_constant = (uint32_t)t->num_words;
  for (size_t i = 0; i < code->num_ops; i++) connect(t, &code->ops[i]);
  if (code->has_loop_metadata && !t->program->source) allow_hinted_reordering(t->program, code);
  if (t->num_words <= MAX_FRAME_WORDS) {
    code->num_words = (uint32_t)t->num_words;
    fill_constants(t);
    return;
  }
  code->num_words = code->first_constant = 0;
  code->ops[0].step = IRV_STEP_GENERAL;
  code->ops[0].handler = irv_do_unsupported;
  t->program->unsupported = code->ops[0].unsupported = "a function with too many values";
}

irv_code *irv_program_code(irv_program *program, const irv_function *function) {
  irv_code *code = irv_map_get(&program->known, function);
  if (code) return code;
  irv_function_number(function);
  translator t = {.program = program};
  code = t.code = allocate(&t, 1, sizeof *code);
  code->function = function;
  code->num_ops = function->num_values - function->num_arguments;
  code->ops = allocate(&t, code->num_ops, sizeof *code->ops);
  code->null_is_valid = irv_function_has_attr(function, IRV_ATTR_NULL_POINTER_IS_VALID);
  // Only a callee's name matters.
  code->has_library_name = function->global.value.uses && !irv_global_is_local(&function->global) &&
                           irv_is_library_name(function->global.value.name);
  program->lax_floats |= irv_fast_math_of_function(function);
  if (code->null_is_valid) program->features |= IRV_HAS_VALID_NULL;
  t.slots = allocate(&t, function->num_values, sizeof *t.slots);
  t.block_ops = allocate(&t, function->num_blocks, sizeof(irv_op *));
  irv_map_clear(&program->slots);
  translate(&t, function);
  IRV_VEC_FREE(t.constants);
  irv_map_put(&program->known, function, code);
  IRV_PUSH(program->codes, code);
  return code;
}

void irv_program_translate_callees(irv_program *program) {
  size_t ops = 0;
  for (size_t i = 0; i < program->globals.count && ops < MAX_EAGER_OPS; i++) {
    const irv_global *global = program->globals.items[i];
    const irv_function *function = irv_as_function(&global->value);
    if (function && irv_is_followed(function))
      ops += irv_program_code(program, function)->num_ops;
    else if (!function && irv_global_target(global))
      note_globals(program, irv_global_target(global), 0);
  }
}
