// Watches a run, op by op, and builds its path.
#include "ir/core/attachment.h"
#include "ir/core/call.h"
#include "ir/core/constant.h"
#include "ir/support/hash.h"
#include "oracle/interp/access.h"
#include "oracle/interp/handlers.h"
#include "oracle/interp/library.h"
#include "oracle/interp/unknown.h"
#include "oracle/interp/variables.h"
#include "oracle/search/nodes.h"

enum { MAX_COMPARED_BYTES = 32, MAX_LOADED_WORDS = 16, COUNTED_ROUNDS = 12 };

// An op that has just been executed.
typedef struct step {
  irv_path *path;
  const irv_op *op;
  const irv_frame *frame;
  irv_node_id *slots; // the frame's
} step;

static irv_path_value value_at(const step *s, uint32_t slot) {
  const irv_node_id node = s->slots[slot];
  return (irv_path_value){node,
                          node ? s->path->nodes.items[node].bits : s->frame->words[slot].bits};
}

static uint32_t slot_of(const irv_op *op, size_t operand) {
  return op->from ? op->from[operand] : op->in[operand];
}

static irv_path_value operand(const step *s, size_t index) {
  return value_at(s, slot_of(s->op, index));
}

static void copy_slots(irv_node_id *to, const irv_node_id *from, size_t count) {
  for (size_t i = 0; i < count; i++) to[i] = from[i];
}

static void decide(const step *s, irv_decision decision) {
  decision.context = s->path->context;
  decision.time = (uint32_t)s->path->machine->run.steps;
  // A loop's first rounds each count as a context of their own.
  const irv_edge *edges =
      decision.kind == IRV_DECISION_BRANCH && s->op->operation->code == IRV_OP_BR ? s->op->edges
                                                                                  : NULL;
  for (size_t i = 0; edges && i < 2; i++)
    if (edges[i].taken_in == s->path->machine->serial)
      decision.context += IRV_MIN(edges[i].hits, COUNTED_ROUNDS);
  if (!decision.op) decision.op = s->op;
  if (!decision.code) decision.code = s->frame->code;
  if (s->path->decisions.count < IRV_MAX_DECISIONS) IRV_PUSH(s->path->decisions, decision);
}

static bool only_feeds_branch(const irv_value *value) {
  IRV_FOR_EACH_USE (use, value)
    if (irv_as_inst(use->user)->op.code != IRV_OP_BR) return false;
  return true;
}

static void set_result(const step *s, irv_path_value value, bool is_comparison) {
  s->slots[s->op->out] = value.node;
  if (is_comparison && value.node && !only_feeds_branch(s->op->value))
    decide(s, (irv_decision){IRV_DECISION_COMPARISON, value.node, (uint32_t)value.bits,
                             .span = UINT64_MAX});
}

// Makes each word of the result depend on the first `count` operands, in a way that is not known.
static void follow_opaquely(const step *s, size_t count) {
  irv_path_value in[IRV_MAX_ARITY];
  size_t found = 0;
  for (size_t i = 0; i < count && found < IRV_MAX_ARITY; i++)
    if (irv_words_of(irv_op_type(s->op, i)) && operand(s, i).node) in[found++] = operand(s, i);
  for (size_t i = 0; found && i < IRV_MIN(s->op->num_words, 2); i++) {
    const irv_node node = {IRV_FORM_OF_OPAQUE, 64, .bits = s->frame->words[s->op->out + i].bits};
    s->slots[s->op->out + i] = irv_add_node(s->path, node, in, found).node;
  }
}

static void follow_arithmetic(const step *s) {
  const irv_scalar_op *scalar = &s->op->scalar;
  irv_path_value in[IRV_MAX_ARITY];
  irv_node_id any = 0;
  for (size_t i = 0; i < scalar->arity; i++) any |= (in[i] = operand(s, i)).node;
  if (!any) return;
  if (scalar->in_bits > 64 || scalar->out_bits > 64 || irv_type_is_vector(irv_op_type(s->op, 0))) {
    follow_opaquely(s, scalar->arity);
    return;
  }
  irv_node node = {IRV_FORM_OF_OPERATION, (uint8_t)scalar->out_bits, .op = scalar};
  set_result(s, irv_add_node(s->path, node, in, scalar->arity),
             scalar->code == IRV_OP_ICMP || scalar->code == IRV_OP_FCMP);
  if (s->op->value->type->kind != IRV_TYPE_STRUCT || !irv_is_integer_op(scalar)) return;
  irv_scalar_op *overflows = irv_pool_copy(&s->path->pool, scalar, sizeof *scalar);
  overflows->part = 1;
  overflows->out_bits = node.width = 1;
  node.op = overflows;
  s->slots[s->op->out + 1] = irv_add_node(s->path, node, in, scalar->arity).node;
}

static void follow_gep(const step *s) {
  irv_path *path = s->path;
  const irv_op *op = s->op;
  irv_path_value address = operand(s, 0);
  uint64_t offset = 0;
  for (size_t i = 1; i < op->value->num_operands; i++) {
    irv_path_value index = op->terms[i].is_field ? irv_path_constant(1) : operand(s, i);
    const uint32_t bits = irv_op_type(op, i)->bits;
    if (!index.node) {
      offset += (uint64_t)irv_signed_of(index.bits, bits) * op->terms[i].stride;
      continue;
    }
    if (bits < 64) {
      const uint64_t sign = UINT64_C(1) << (bits - 1);
      index = irv_add_binary(path, &path->ops.xor, index, irv_path_constant(sign));
      index = irv_add_binary(path, &path->ops.add, index, irv_path_constant(-sign));
    }
    // The product marks the index as one, even where the stride is 1.
    index = irv_add_binary(path, &path->ops.mul, index, irv_path_constant(op->terms[i].stride));
    address = irv_add_binary(path, &path->ops.add, address, index);
  }
  if (offset && address.node)
    address = irv_add_binary(path, &path->ops.add, address, irv_path_constant(offset));
  s->slots[op->out] = address.node;
}

// Returns the object that an operand has just been used to access `size` bytes of, or NULL.
static irv_object *note_access(const step *s, size_t index, uint64_t size) {
  const irv_word *pointer = &s->frame->words[s->op->in[index]];
  irv_object *object = irv_provenance(s->path->machine, pointer, size);
  if (!irv_object_holds(object, pointer, size)) return NULL;
  const irv_node_id id = operand(s, index).node;
  const irv_node *node = &s->path->nodes.items[id];
  if (node->pointer) s->path->variables.items[node->pointer - 1].is_followed = true;
  if (node->has_number)
    decide(s,
           (irv_decision){IRV_DECISION_DEFINED, id, .low = object->address, object->size - size});
  return object;
}

// Returns how many bytes each word of a value takes in memory, or 0 if that is not followed.
static size_t word_size(const step *s, const irv_type *type) {
  const uint32_t words = irv_words_of(type);
  if (irv_type_is_aggregate(type) || !words || words > MAX_LOADED_WORDS) return 0;
  return s->op->size % words || s->op->size / words > 8 ? 0 : s->op->size / words;
}

static void follow_load(const step *s) {
  const irv_op *op = s->op;
  irv_object *object = note_access(s, 0, op->size);
  const size_t size = word_size(s, op->value->type);
  const irv_type *scalar = irv_type_scalar(op->value->type);
  if (!object || !size) return;
  const uint64_t address = s->frame->words[op->in[0]].bits;
  for (size_t i = 0; i < op->num_words; i++)
    s->slots[op->out + i] = irv_path_load(s->path, object, address + i * size, size, scalar).node;
  const irv_path_value pointer = operand(s, 0);
  if (s->slots[op->out] || op->num_words > 1 || !s->path->nodes.items[pointer.node].has_number)
    return;
  const irv_node lookup = {irv_is_constant_object(object) ? IRV_FORM_OF_LOOKUP : IRV_FORM_OF_OPAQUE,
                           (uint8_t)(8 * size), .bits = s->frame->words[op->out].bits,
                           .table = object};
  s->slots[op->out] = irv_add_node(s->path, lookup, &pointer, 1).node;
}

static void note_range(const step *s) {
  const irv_md_node *range = irv_attachment_get(s->op->value, IRV_KIND_RANGE);
  if (!range || range->num_operands != 2 || !s->slots[s->op->out]) return;
  const uint64_t low = irv_const_low_bits(irv_md_value(irv_node_operand(range, 0)));
  const uint64_t high = irv_const_low_bits(irv_md_value(irv_node_operand(range, 1)));
  if (low < high)
    decide(s,
           (irv_decision){IRV_DECISION_DEFINED, s->slots[s->op->out], .low = low, high - 1 - low});
}

static void follow_store(const step *s) {
  const size_t size = word_size(s, irv_op_type(s->op, 0));
  if (!note_access(s, 1, s->op->size) || !size) return;
  const uint64_t address = s->frame->words[s->op->in[1]].bits;
  for (size_t i = 0; i * size < s->op->size; i++)
    irv_path_store(s->path, address + i * size, size, s->slots[s->op->in[0] + i]);
}

static irv_path_value byte_of_argument(const step *s, size_t index, uint64_t offset) {
  irv_machine *machine = s->path->machine;
  irv_word pointer = s->frame->words[s->op->in[index]];
  pointer.bits += offset;
  irv_object *object = irv_provenance(machine, &pointer, 1);
  if (!irv_object_holds(object, &pointer, 1)) return irv_path_constant(0);
  return irv_path_load(s->path, object, pointer.bits, 1,
                       irv_type_int(s->op->value->type->context, 8));
}

// Of memcmp and its kin, only whether they give zero is followed.
static void follow_comparison_of_bytes(const step *s, bool stops_at_zero) {
  irv_path *path = s->path;
  const bool has_limit = irv_call_num_arguments(irv_as_inst(s->op->value)) == 3;
  const uint64_t limit = has_limit ? operand(s, 2).bits : MAX_COMPARED_BYTES;
  irv_path_value differs = {0};
  for (uint64_t i = 0; i < IRV_MIN(limit, MAX_COMPARED_BYTES); i++) {
    const irv_path_value a = byte_of_argument(s, 0, i), b = byte_of_argument(s, 1, i);
    differs =
        irv_add_binary(path, &path->ops.or, differs, irv_add_binary(path, &path->ops.xor, a, b));
    if (stops_at_zero && ((!a.node && !a.bits) || (!b.node && !b.bits) || !(a.bits | b.bits)))
      break;
  }
  const uint64_t result = s->frame->words[s->op->out].bits;
  const irv_path_value in[] = {
      irv_add_binary(path, path->ops.compare, differs, irv_path_constant(0)), irv_path_constant(0),
      irv_path_constant(result ? result : 1)};
  const irv_node node = {IRV_FORM_OF_SELECT, (uint8_t)s->op->value->type->bits};
  s->slots[s->op->out] = irv_add_node(path, node, in, 3).node;
}

// The length is the place of the first zero, so it is a chain of selects that ends past the real
// one.
static void follow_strlen(const step *s) {
  irv_path *path = s->path;
  const uint64_t length = s->frame->words[s->op->out].bits;
  irv_path_value result = irv_path_constant(length + 1);
  for (uint64_t back = 0; back <= length && back < MAX_COMPARED_BYTES; back++) {
    const uint64_t i = length - back;
    const irv_path_value in[] = {
        irv_add_binary(path, path->ops.compare, byte_of_argument(s, 0, i), irv_path_constant(0)),
        irv_path_constant(i), result};
    result = irv_add_node(path, (irv_node){IRV_FORM_OF_SELECT, (uint8_t)s->op->value->type->bits},
                          in, 3);
  }
  s->slots[s->op->out] = result.node;
}

static void follow_known_call(const step *s) {
  const irv_op *op = s->op;
  if (op->callee == irv_do_memcpy || op->callee == irv_do_memmove) {
    const irv_word *words = s->frame->words;
    const uint64_t size = words[op->in[2]].bits;
    if (size && note_access(s, 0, size) && note_access(s, 1, size))
      irv_path_copy(s->path, words[op->in[0]].bits, words[op->in[1]].bits, size);
  }
  if (op->callee == irv_do_assume && operand(s, 0).node)
    decide(s, (irv_decision){IRV_DECISION_DEFINED, operand(s, 0).node, .low = 1});
  if (!op->num_words) return;
  const irv_inst *call = irv_as_inst(op->value);
  if (op->callee == irv_do_lanes)
    follow_arithmetic(s);
  else if (op->callee == irv_do_identity)
    copy_slots(s->slots + op->out, s->slots + slot_of(op, 0), op->num_words);
  else if (irv_means(op, IRV_LIBRARY_MEMCMP) || irv_means(op, IRV_LIBRARY_BCMP))
    follow_comparison_of_bytes(s, false);
  else if (irv_means(op, IRV_LIBRARY_STRCMP))
    follow_comparison_of_bytes(s, true);
  else if (irv_means(op, IRV_LIBRARY_STRLEN))
    follow_strlen(s);
  else if (!irv_type_is_pointer(op->value->type))
    follow_opaquely(s, irv_call_num_arguments(call));
}

static void add_variables(const step *s, irv_variable first, const irv_type *type, uint32_t slot) {
  for (uint32_t i = 0; i < IRV_MIN(irv_words_of(type), MAX_LOADED_WORDS); i++, first.at++) {
    first.type = irv_scalar_at(type, i);
    s->slots[slot + i] = irv_add_variable(s->path, first, s->frame->words[slot + i].bits).node;
  }
}

static void follow_unknown_call(const step *s, const irv_call_record *call, size_t depth) {
  const irv_machine *machine = s->path->machine;
  const irv_call_outcome *outcome = call->outcome;
  if (outcome->end == IRV_CALL_RETURNS)
    add_variables(s, (irv_variable){IRV_VARIABLE_RESULT, .owner = outcome->index, .reader = s->op},
                  s->op->value->type, s->op->out);
  if (!call->allowed.may_unwind || outcome->end == IRV_CALL_UNWINDS) return;
  const irv_op *op = s->op;
  while (op && op->operation->code != IRV_OP_INVOKE) op = machine->frames.items[--depth]->call;
  if (op)
    decide(s, (irv_decision){IRV_DECISION_UNWIND, 0, outcome->index, .op = op,
                             machine->frames.items[depth - 1]->code, .span = UINT64_MAX});
}

static void follow_branch(const step *s) {
  const irv_op *op = s->op;
  const irv_path_value value = operand(s, 0);
  const uint32_t successor = (uint32_t)(s->path->machine->run.edge - op->edges);
  const bool is_default = op->operation->code == IRV_OP_SWITCH && !successor;
  // A branch that the input does not decide directly matters only where it is near.
  if (value.node || s->path->machine->run.edge->hits <= 2)
    decide(s, (irv_decision){IRV_DECISION_BRANCH, value.node, successor, .low = value.bits,
                             is_default ? UINT64_MAX : 0});
}

static void follow_select(const step *s) {
  const irv_op *op = s->op;
  if (irv_type_is_vector(irv_op_type(op, 0))) return;
  const irv_path_value in[] = {operand(s, 0), operand(s, 1), operand(s, 2)};
  if (!in[0].node || op->num_words != 1) {
    copy_slots(s->slots + op->out, s->slots + op->in[in[0].bits ? 1 : 2], op->num_words);
    return;
  }
  const uint32_t bits =
      irv_scalar_bits(s->path->machine->program->layout, irv_scalar_at(op->value->type, 0));
  s->slots[op->out] =
      irv_add_node(s->path, (irv_node){IRV_FORM_OF_SELECT, (uint8_t)bits}, in, 3).node;
}

static void follow_cast(const step *s) {
  const irv_op *op = s->op;
  if (op->num_words != irv_words_of(irv_op_type(op, 0))) {
    follow_opaquely(s, 1);
    return;
  }
  copy_slots(s->slots + op->out, s->slots + op->in[0], op->num_words);
  if (op->operation->code == IRV_OP_PTRTOINT && irv_type_is_int(op->value->type) &&
      op->value->type->bits < 64)
    set_result(s,
               irv_add_binary(s->path, &s->path->ops.and, operand(s, 0),
                              irv_path_constant(irv_low_mask(op->value->type->bits))),
               false);
}

// Follows an op that has left the run in the same call.
static void follow(const step *s) {
  const irv_op *op = s->op;
  irv_node_id *out = s->slots + op->out;
  for (size_t i = 0; i < op->num_words; i++) out[i] = 0;
  switch (op->operation->code) {
  case IRV_OP_LOAD:
    if (op->handler == irv_do_load_variable)
      copy_slots(out, s->slots + op->in[0] + 1, op->num_words);
    else
      follow_load(s);
    if (op->has_facts) note_range(s);
    break;
  case IRV_OP_STORE:
    if (op->handler == irv_do_store_variable)
      copy_slots(s->slots + op->in[1] + 1, s->slots + op->in[0], irv_words_of(irv_op_type(op, 0)));
    else
      follow_store(s);
    break;
  case IRV_OP_SELECT: follow_select(s); break;
  case IRV_OP_GEP:
    if (op->num_words == 1 && !irv_type_is_vector(op->value->type)) follow_gep(s);
    break;
  case IRV_OP_BR:
  case IRV_OP_SWITCH:
    if (op->value->num_operands > 2) follow_branch(s);
    break;
  case IRV_OP_PHI:
  case IRV_OP_FREEZE: copy_slots(out, s->slots + op->in[0], op->num_words); break;
  case IRV_OP_PTRTOINT:
  case IRV_OP_PTRTOADDR:
  case IRV_OP_INTTOPTR:
  case IRV_OP_BITCAST: follow_cast(s); break;
  case IRV_OP_EXTRACTVALUE: copy_slots(out, s->slots + op->in[0] + op->first, op->num_words); break;
  case IRV_OP_INSERTVALUE:
    copy_slots(out, s->slots + op->in[0], op->num_words);
    copy_slots(out + op->first, s->slots + op->in[1], irv_words_of(irv_op_type(op, 1)));
    break;
  case IRV_OP_EXTRACTELEMENT:
    if (op->num_words == 1 && operand(s, 1).bits < irv_op_type(op, 0)->count)
      *out = s->slots[op->in[0] + operand(s, 1).bits];
    break;
  default:
    if (op->handler == irv_do_lanes)
      follow_arithmetic(s);
    else if (op->callee)
      follow_known_call(s);
    else if (op->handler == irv_do_compare_pointers && op->num_words == 1)
      set_result(s,
                 irv_add_binary(s->path,
                                &s->path->ops.compare[op->operation->predicate - IRV_ICMP_EQ],
                                operand(s, 0), operand(s, 1)),
                 true);
    break;
  }
}

// Gives the machine's newest frame its slots, and returns them.
static irv_node_id *push_frame(irv_path *path) {
  const irv_frame *frame = path->machine->frame;
  const size_t count = frame->code->num_words + 1;
  path->frame_start = path->slots.count;
  IRV_RESERVE(path->slots, path->slots.count + count);
  path->slots.count += count;
  IRV_PUSH(path->contexts, path->context);
  const irv_inst *call = frame->call ? irv_as_inst(frame->call->value) : NULL;
  path->context = (uint32_t)irv_hash_mix(path->context, call ? call->value.index : 0);
  return memset(path->slots.items + path->frame_start, 0, count * sizeof *path->slots.items);
}

// Drops the slots of the frames that have been left.
static void pop_frames(irv_path *path) {
  const irv_machine *machine = path->machine;
  while (path->contexts.count > machine->depth) {
    path->slots.count = path->frame_start;
    path->context = IRV_POP(path->contexts);
    path->frame_start -= machine->frames.items[path->contexts.count - 1]->code->num_words + 1;
  }
}

static void add_arguments(irv_path *path) {
  const irv_frame *frame = path->machine->frame;
  const step s = {path, NULL, frame, push_frame(path)};
  const irv_type *type = irv_function_type(frame->code->function);
  for (uint32_t i = 0, at = 0; i < type->num_members; at += irv_words_of(type->members[i++]))
    add_variables(&s, (irv_variable){IRV_VARIABLE_ARGUMENT, .at = at}, type->members[i], at);
}

static void follow_entry(const step *s) {
  irv_path *path = s->path;
  const size_t caller = path->frame_start;
  irv_node_id *slots = push_frame(path);
  const irv_type *type = irv_function_type(path->machine->frame->code->function);
  for (size_t i = 0; i < type->num_members; slots += irv_words_of(type->members[i++]))
    copy_slots(slots, path->slots.items + caller + s->op->from[i], irv_words_of(type->members[i]));
}

static void note_operand(const step *s, size_t index, irv_path_fault *fault, size_t place) {
  const irv_type *type = irv_op_type(s->op, index);
  if (!irv_words_of(type)) return;
  const irv_word *word = &s->frame->words[slot_of(s->op, index)];
  fault->operands[place] = operand(s, index);
  const irv_object *object =
      irv_type_is_pointer(type) && !word->state ? irv_provenance(s->path->machine, word, 0) : NULL;
  if (object) fault->objects[place] = *object;
}

static void note_fault(const step *s) {
  irv_path *path = s->path;
  const irv_op *op = s->op;
  irv_map_entry *number = irv_map_at(&path->fault_numbers, op->value);
  if (!number->number) {
    IRV_PUSH(path->faults, (irv_path_fault){0});
    number->number = path->faults.count;
  }
  irv_path_fault *fault = &path->faults.items[number->number - 1];
  *fault = (irv_path_fault){op, path->decisions.count};
  if (op->num_words) fault->result = value_at(s, op->out);
  const irv_inst *inst = irv_as_inst(op->value);
  const uint32_t count = op->from                      ? irv_call_num_arguments(inst)
                         : inst->op.code == IRV_OP_PHI ? 0
                                                       : inst->value.num_operands;
  fault->num_operands = IRV_MIN(count, IRV_FAULT_CALLEE);
  for (size_t i = 0; i < fault->num_operands; i++) note_operand(s, i, fault, i);
  if (op->from && !op->callee)
    note_operand(s, inst->value.num_operands - 1, fault, IRV_FAULT_CALLEE);
}

static bool has_made_poison(const step *s) {
  const irv_word *result = &s->frame->words[s->op->out];
  return s->op->num_words && result->state & IRV_POISON && result->origin &&
         s->path->machine->origins.items[result->origin - 1].value == s->op->value;
}

static void observe(void *self, irv_machine *machine, const irv_op *op) {
  irv_path *path = self;
  if (!path->contexts.count) add_arguments(path);
  step s = {path, op, machine->frame, path->slots.items + path->frame_start};
  const size_t depth = machine->depth, calls = machine->calls.count;
  machine->run.edge = NULL;
  irv_execute(machine, op);
  const irv_call_record *call = machine->calls.count > calls ? IRV_LAST(machine->calls) : NULL;
  if (machine->run.end == IRV_END_UB || machine->run.end == IRV_END_EXHAUSTED) {
    // A load's value may be what broke its metadata.
    if (op->operation->code == IRV_OP_LOAD) follow(&s);
    note_fault(&s);
  } else if (call && call->outcome) {
    follow_unknown_call(&s, call, depth);
  } else if (machine->depth > depth) {
    follow_entry(&s);
  } else if (machine->depth == depth && irv_running(machine)) {
    follow(&s);
    if (has_made_poison(&s)) note_fault(&s);
  }
  if (!irv_running(machine)) return;
  if (machine->depth < depth) {
    pop_frames(path);
    const irv_op *caller = s.frame->call;
    if (op->operation->code == IRV_OP_RET && caller->num_words)
      copy_slots(path->slots.items + path->frame_start + caller->out, s.slots + op->in[0],
                 caller->num_words);
  }
  const irv_edge *edge = machine->run.edge;
  irv_node_id *slots = path->slots.items + path->frame_start;
  for (size_t i = 0; edge && i < edge->num_moves; i++)
    copy_slots(slots + edge->moves[i].to, slots + edge->moves[i].from, edge->moves[i].words);
}

void irv_record_path(irv_path *path, irv_machine *machine, const irv_function *function) {
  irv_path_start(path, machine);
  irv_machine_run(machine, function, &(irv_policy){.observer = observe, .observer_data = path});
}

const irv_path_fault *irv_path_blame(const irv_path *path) {
  const irv_machine *machine = path->machine;
  const irv_run_state *run = &machine->run;
  const irv_map_entry *number = NULL;
  if (run->by_poison && run->blamed_origin) {
    const irv_value *origin = machine->origins.items[run->blamed_origin - 1].value;
    number = origin ? irv_map_find(&path->fault_numbers, origin) : NULL;
  }
  if (!number && run->op) number = irv_map_find(&path->fault_numbers, run->op->value);
  return number ? &path->faults.items[number->number - 1] : NULL;
}
