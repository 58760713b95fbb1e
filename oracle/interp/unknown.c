#include "oracle/interp/unknown.h"

#include "ir/core/attachment.h"
#include "ir/core/call.h"
#include "ir/core/constant.h"
#include "ir/support/hash.h"
#include "oracle/interp/access.h"
#include "oracle/interp/alias_facts.h"
#include "oracle/interp/audit.h"
#include "oracle/interp/bytes.h"
#include "oracle/interp/call.h"
#include "oracle/interp/choice.h"
#include "oracle/interp/handlers.h"
#include "oracle/interp/outside.h"
#include "oracle/interp/promises.h"
#include "oracle/model/linkage.h"

#define HIDDEN_WRITE IRV_EFFECTS_AT(IRV_MEMORY_INACCESSIBLE, IRV_ACCESS_WRITE)
#define HIDDEN_READ IRV_EFFECTS_AT(IRV_MEMORY_INACCESSIBLE, IRV_ACCESS_READ)
#define OTHER_READ IRV_EFFECTS_AT(IRV_MEMORY_OTHER, IRV_ACCESS_READ)

void irv_touch_hidden_state(irv_machine *machine) {
  const irv_op *op = machine->run.op;
  irv_memory_effects effects =
      op->library ? irv_call_effects(irv_as_inst(op->value)) : IRV_EFFECTS_ANY;
  effects &= machine->frame->all_effects;
  if (!(effects & HIDDEN_WRITE))
    irv_break_promise(machine, IRV_APPROX_MEMORY_ATTRIBUTE,
                      op->library || (op->callee != irv_do_trap &&
                                      irv_is_since(machine, IRV_SINCE_VOLATILE_IS_HIDDEN_STATE)),
                      "an effect on inaccessible memory that memory(...) rules out");
}

static irv_call_record *new_record(irv_machine *machine, const irv_op *op,
                                   const irv_function *callee) {
  irv_call_record *call = irv_pool_alloc(&machine->pool, sizeof *call);
  *call = (irv_call_record){.op = op,
                            .callee = callee,
                            .events_before = machine->run.num_events,
                            .volatiles_before = (uint32_t)machine->volatiles.count,
                            .printed_before = machine->output.size};
  IRV_PUSH(machine->calls, call);
  return call;
}

void irv_do_trap(irv_machine *machine, const irv_op *op, irv_word *words) {
  (void)words;
  new_record(machine, op, irv_call_function(irv_as_inst(op->value)))->is_event = true;
  irv_stop_forever(machine, true);
}

// With `follows`, the run's own objects that it points to count too.
static uint64_t hash_written(const irv_machine *machine, const irv_call_record *call, uint64_t hash,
                             const irv_object *object, bool follows) {
  for (size_t p = 0; p < object->pages.count; p++) {
    const irv_page *page = object->pages.items[p];
    for (size_t i = 0; page->written && i < irv_page_size(object, page->index); i++) {
      const irv_byte byte = page->bytes[i];
      const uint64_t address = object->address + page->index * IRV_PAGE_SIZE + i;
      if (!(byte.state & IRV_WRITTEN) ||
          (call->claims && irv_claims_forbid_read(machine, call->claims, address)))
        continue;
      if (!byte.piece) hash += irv_hash_mix(object->shared ? address : i, byte.bits + 1U);
      const irv_object *held = follows && byte.piece == 1 ? irv_base_at(machine, byte.block) : NULL;
      if (held && !held->shared) hash = hash_written(machine, call, hash, held, false);
    }
  }
  return hash;
}

// The keys only decide which calls are first given the same outcome. Whether the outcomes are those
// of some function is checked when the runs are compared.
static void make_keys(const irv_machine *machine, const irv_call_record *call, uint64_t keys[3]) {
  const irv_symbol *name = call->callee ? call->callee->global.value.name : NULL;
  keys[0] = irv_hash_mix(name ? name->hash : call->address.bits, call->is_event);
  if (call->is_event) keys[0] = irv_hash_mix(keys[0], call->events_before);
  keys[1] = keys[2] = keys[0];
  if (call->is_event) return;
  uint64_t memory = call->allowed.effects & HIDDEN_READ ? call->events_before : 0;
  for (size_t i = 0; i < call->num_arguments; i++) {
    const irv_word *word = irv_recorded_argument(call, i);
    for (size_t left = irv_words_of(irv_op_type(call->op, i)); left--; word++) {
      const irv_object *object = word->state ? NULL : irv_base_at(machine, word->block);
      keys[1] = irv_hash_mix(keys[1], object && !object->shared ? 1 : word->bits + word->state);
      if (object && irv_mask_has(call->allowed.reads, i))
        memory = hash_written(machine, call, memory, object, call->allowed.effects & OTHER_READ);
    }
  }
  for (size_t i = 0; call->allowed.effects & OTHER_READ && i < machine->objects.count; i++) {
    const irv_object *object = machine->objects.items[i];
    if (object->shared && object->open && !object->holders)
      memory = hash_written(machine, call, memory, object, true);
  }
  keys[2] = irv_hash_mix(keys[1], memory);
}

static bool is_here(const irv_machine *machine, irv_site site) {
  return site.inst && &site.inst->value == machine->run.op->value &&
         site.visit == machine->run.visit;
}

enum { NUM_KEYS = 3, AT_THIS_SITE = NUM_KEYS + 1 };

static int likeness(const irv_machine *machine, const irv_call_outcome *outcome,
                    const irv_type *type, const uint64_t keys[NUM_KEYS]) {
  if (is_here(machine, outcome->sites[0]) || is_here(machine, outcome->sites[1]))
    return AT_THIS_SITE;
  int score = 0;
  while (outcome->type == type && score < NUM_KEYS && outcome->keys[score] == keys[score]) score++;
  return score;
}

static const void *index_key(const irv_type *type, const uint64_t keys[NUM_KEYS]) {
  return (const void *)(uintptr_t)(irv_hash_pointer(keys[NUM_KEYS - 1], type) | 1);
}

// A source takes only the outcome to the very same call. A target takes the likeliest.
static irv_call_outcome *likeliest_outcome(const irv_machine *machine, const irv_type *type,
                                           const uint64_t keys[NUM_KEYS]) {
  const irv_input *input = machine->input;
  // Only a checked run can have an input whose outcomes name their sites.
  if (!machine->policy.checked) {
    irv_call_outcome *same = irv_map_get(&input->outcomes_by_key, index_key(type, keys));
    if (same || !machine->setting.is_target) return same;
  }
  irv_call_outcome *best = NULL;
  int best_score = machine->setting.is_target ? 0 : NUM_KEYS - 1;
  for (size_t i = 0; i < input->outcomes.count; i++) {
    const int score = likeness(machine, input->outcomes.items[i], type, keys);
    if (score <= best_score) continue;
    best = input->outcomes.items[i];
    best_score = score;
  }
  return best;
}

// Has later calls with these keys find an outcome, unless it is filed already.
static void file_outcome(irv_input *input, irv_call_outcome *outcome, const irv_type *type,
                         const uint64_t keys[NUM_KEYS]) {
  if (outcome->type) return;
  outcome->type = type;
  for (size_t i = 0; i < NUM_KEYS; i++) outcome->keys[i] = keys[i];
  irv_map_put(&input->outcomes_by_key, index_key(type, keys), outcome);
}

static irv_call_outcome *find_outcome(irv_machine *machine, irv_call_record *call) {
  uint64_t keys[NUM_KEYS];
  make_keys(machine, call, keys);
  const irv_type *type = call->op->value->type;
  irv_call_outcome *best = likeliest_outcome(machine, type, keys);
  machine->run.steps += machine->input->outcomes.count / 4;
  const irv_chance *chance = machine->setting.chance;
  if (!best) {
    best = irv_input_add_outcome(machine->input);
    chance->side_effects(chance->self, machine, call, best);
  }
  file_outcome(machine->input, best, type, keys);
  if (!best->result) {
    best->result = irv_input_words(machine->input, call->op->num_words);
    chance->result(chance->self, machine, call, best->result);
  }
  return best;
}

const irv_call_record *irv_ask_outside(irv_machine *machine, uint64_t key, const irv_type *type,
                                       irv_memory_effects effects, bool *is_new) {
  const irv_op *op = machine->run.op;
  if (!type) type = irv_type_simple(op->value->type->context, IRV_TYPE_VOID);
  const uint64_t keys[NUM_KEYS] = {key, key, key};
  irv_call_outcome *outcome = likeliest_outcome(machine, type, keys);
  if ((!outcome && machine->setting.is_target) || machine->calls.count >= IRV_MAX_CALLS)
    return NULL;
  irv_call_record *call = new_record(machine, op, NULL);
  call->is_access = true;
  call->allowed = (irv_allowed_effects){effects, .may_return = true};
  machine->run.num_outside_reads++;
  machine->run.lenient = true;
  *is_new = !outcome;
  if (!outcome) {
    outcome = irv_input_add_outcome(machine->input);
    machine->setting.chance->side_effects(machine->setting.chance->self, machine, call, outcome);
  }
  file_outcome(machine->input, outcome, type, keys);
  call->outcome = outcome;
  return call;
}

static void import_outcome(irv_machine *machine, const irv_call_record *call, irv_word *words,
                           size_t count) {
  for (irv_word *word = words; word < words + count; word++) {
    const size_t index = word->block - IRV_ARGUMENT_BLOCK(0);
    if (word->block < IRV_ARGUMENT_BLOCK(0)) {
      irv_import_words(machine, word, 1);
    } else if (index < call->num_arguments && irv_type_is_pointer(irv_op_type(call->op, index))) {
      const uint64_t offset = word->bits;
      *word = *irv_recorded_argument(call, index);
      if (!(word->state & IRV_POISON)) word->bits += offset;
    } else {
      *word = (irv_word){0};
    }
  }
}

bool irv_is_captured(const irv_machine *machine, const irv_object *object, size_t num_calls) {
  for (size_t n = 0; n < num_calls; n++) {
    const irv_call_record *call = machine->calls.items[n];
    for (size_t i = 0; i < call->num_arguments; i++) {
      const irv_word *argument = irv_recorded_argument(call, i);
      if (irv_mask_has(call->allowed.captures, i) &&
          irv_type_is_pointer(irv_op_type(call->op, i)) && !argument->state &&
          irv_base_at(machine, argument->block) == object)
        return true;
    }
  }
  return false;
}

// Says whether a callee may write to an object other than through its arguments.
static bool is_within_reach(const irv_machine *machine, const irv_call_record *call,
                            const irv_word *to) {
  const irv_object *object = irv_base_at(machine, to->block);
  if (!object || !(irv_effects_at(call->allowed.effects, IRV_MEMORY_OTHER) & IRV_ACCESS_WRITE))
    return false;
  return !irv_is_behind_tail_call(machine, call->op, object) &&
         ((object->shared && object->open) || object->leaked ||
          irv_is_captured(machine, object, machine->calls.count - 1));
}

// Says whether what the callee writes through an argument is poison once the call is over.
static bool dies_with_call(const irv_machine *machine, const irv_call_record *call, size_t index) {
  const irv_promises promises = irv_argument_facts(machine, call->op, call->callee, index).promises;
  return promises.dead_on_return ||
         (promises.dead_on_unwind && call->outcome->end == IRV_CALL_UNWINDS);
}

// No other thread frees what a callee is promised to be dereferenceable for all of its call.
static bool stays_during(irv_machine *machine, const irv_call_record *call, const irv_word *to) {
  for (size_t i = 0; machine->program->rules.dereferenceable_lasts && i < call->num_arguments; i++)
    if (irv_argument_facts(machine, call->op, call->callee, i).dereferenceable &&
        irv_base_at(machine, irv_recorded_argument(call, i)->block) ==
            irv_base_at(machine, to->block))
      return true;
  return false;
}

static void write_as_told(irv_machine *machine, const irv_call_record *call) {
  for (const irv_write *write = call->outcome->writes; write && irv_running(machine);
       write = write->next) {
    irv_word to = write->to;
    import_outcome(machine, call, &to, 1);
    bool is_through_argument = write->to.block >= IRV_ARGUMENT_BLOCK(0);
    size_t index = write->to.block - IRV_ARGUMENT_BLOCK(0);
    // A block that a solver names may be reached through an argument.
    for (size_t i = 0; !is_through_argument && i < call->num_arguments; i++) {
      const irv_word *argument = irv_recorded_argument(call, i);
      if (irv_type_is_pointer(irv_op_type(call->op, i)) && !argument->state && to.block &&
          irv_mask_has(call->allowed.modifies, i) &&
          irv_base_at(machine, argument->block) == irv_object_at(machine, to.block)) {
        to.block = argument->block;
        is_through_argument = true;
        index = i;
      }
    }
    if (!is_through_argument && !machine->setting.is_target && !is_within_reach(machine, call, &to))
      irv_approximate(machine, IRV_APPROX_IMPOSSIBLE_CALLEE);
    if (!write->size) {
      const bool may_free = call->allowed.may_free ||
                            (is_through_argument && irv_mask_has(call->allowed.frees, index));
      const bool by_other_thread =
          !may_free && call->allowed.may_have_freed && is_within_reach(machine, call, &to);
      if (by_other_thread && !machine->setting.is_target && stays_during(machine, call, &to))
        irv_approximate(machine, IRV_APPROX_IMPOSSIBLE_CALLEE);
      if (!may_free && !by_other_thread) irv_undefined(machine, "a nofree call frees memory");
      (by_other_thread ? irv_end_allocation : irv_free_memory)(machine, &to);
      continue;
    }
    const irv_place place = irv_access_memory(machine, &to, write->size, 1, IRV_ACCESS_WRITE);
    irv_byte bytes[IRV_INPUT_PAGE_SIZE];
    const bool dies =
        is_through_argument && !machine->setting.is_target && dies_with_call(machine, call, index);
    for (size_t i = 0; i < write->size; i++)
      bytes[i] = dies ? IRV_POISON_BYTE : irv_unread_byte(write->page, i);
    if (place.object) irv_write_bytes(machine, place.object, place.offset, write->size, bytes);
  }
}

// Finds range `index` of an `initializes`. Returns its object if it can be written, or else NULL.
static irv_object *initialized_range(irv_machine *machine, const irv_word *pointer,
                                     const irv_attr *ranges, size_t index, irv_word *from,
                                     uint64_t *size) {
  *from = *pointer;
  from->bits += irv_const_low_bits(ranges->bounds[2 * index]);
  *size = pointer->bits + irv_const_low_bits(ranges->bounds[2 * index + 1]) - from->bits;
  irv_object *object = pointer->state ? NULL : irv_provenance(machine, from, *size);
  return irv_claim_bytes(object, from, *size) && !object->dead && !object->read_only ? object
                                                                                     : NULL;
}

// The callee cannot read what `initializes` says that it writes first.
static void forget_initialized(irv_machine *machine, const irv_word *pointer,
                               const irv_attr *ranges) {
  for (size_t i = 0; i < ranges->num_bounds / 2; i++) {
    irv_word from;
    uint64_t size;
    irv_object *object = initialized_range(machine, pointer, ranges, i, &from, &size);
    if (object) irv_fill_bytes(machine, object, from.bits - object->address, size, IRV_POISON_BYTE);
  }
}

// A callee that returns has written all of that, as far as its callers' promises are concerned.
static void note_initialized(irv_machine *machine, const irv_call_record *call) {
  for (size_t index = 0; index < call->num_arguments; index++) {
    if (!irv_type_is_pointer(irv_op_type(call->op, index))) continue;
    const irv_facts facts = irv_argument_facts(machine, call->op, call->callee, index);
    const irv_attr *ranges = facts.byval ? NULL : facts.promises.initializes;
    for (size_t i = 0; ranges && i < ranges->num_bounds / 2; i++) {
      irv_word from;
      uint64_t size;
      if (initialized_range(machine, irv_recorded_argument(call, index), ranges, i, &from, &size) &&
          irv_mask_has(call->allowed.modifies, index))
        irv_access_memory(machine, &from, size, 1, IRV_ACCESS_WRITE);
      else
        irv_approximate(machine, IRV_APPROX_INITIALIZES);
    }
  }
}

static void pass_arguments(irv_machine *machine, irv_call_record *call, irv_word *words) {
  const irv_op *op = call->op;
  size_t count = 0;
  for (size_t i = 0; i < call->num_arguments; i++) {
    const irv_facts facts = irv_argument_facts(machine, op, call->callee, i);
    irv_word *argument = words + op->in[i];
    irv_object *copy = facts.byval ? irv_copy_byval(machine, argument, &facts) : NULL;
    if (copy) IRV_PUSH(machine->locals, copy);
    if (facts.promises.initializes && !machine->setting.is_target)
      forget_initialized(machine, argument, facts.promises.initializes);
    const irv_type *type = irv_op_type(op, i);
    for (uint32_t at = 0; at < irv_words_of(type) && irv_fixed_value(machine, (int)i);) {
      const irv_type *scalar = irv_scalar_at(type, at);
      irv_observe(machine, argument + at, irv_scalar_bits(machine->program->layout, scalar), (int)i,
                  at);
      at += irv_scalar_words(scalar);
    }
    count += irv_words_of(type);
  }
  call->arguments =
      irv_pool_copy(&machine->pool, words + (count ? op->in[0] : 0), count * sizeof *words);
}

// A tail call sees nothing of its caller's stack, whatever has escaped.
static void hide_stacks(const irv_machine *machine, irv_call_record *call) {
  for (size_t i = 0; i < machine->locals.count; i++) {
    const irv_object *object = machine->locals.items[i];
    if (irv_is_behind_tail_call(machine, call->op, object))
      call->memory.states[object->id - 1].dead = true;
  }
}

static void take_result(irv_machine *machine, const irv_call_record *call, irv_word *result) {
  const irv_op *op = call->op;
  const size_t known_objects = machine->objects.count;
  irv_copy_words(result, call->outcome->result, op->num_words);
  import_outcome(machine, call, result, op->num_words);
  for (size_t i = 0; i < call->num_arguments; i++) {
    if (!irv_argument_facts(machine, op, call->callee, i).returned) continue;
    if (irv_op_type(op, i) == op->value->type)
      irv_copy_words(result, irv_recorded_argument(call, i), op->num_words);
    else
      irv_approximate(machine, IRV_APPROX_RETURNED);
  }
  if (!irv_type_is_pointer(op->value->type)) return;
  const uint64_t size = irv_promised_size(machine, op, call->callee);
  irv_apply_facts(machine, &(irv_facts){.dereferenceable_or_null = size, .lasting = true},
                  op->value->type, result);
  if (result->state) return;
  irv_object *object = irv_base_at(machine, result->block);
  if (!object || !irv_result_facts(machine, op, call->callee).promises.noalias) return;
  if (object->id <= known_objects || object->kind == IRV_OBJECT_GLOBAL) {
    irv_undefined(machine, "a noalias result points to an older object");
    return;
  }
  object->shared = false;
  object->birth = ++machine->run.births;
  object->align = object->address & -object->address;
  object->maker = op->value;
}

// Says whether LLVM must leave a call of llvm.objc.retainBlock, the one intrinsic that is unknown.
static bool may_copy_block(const irv_machine *machine, const irv_op *op, const irv_word *words) {
  const irv_word *block = words + op->in[0];
  const irv_object *object = block->state ? NULL : irv_base_at(machine, block->block);
  return object && object->kind != IRV_OBJECT_GLOBAL && !irv_has_metadata(op->value);
}

// A pass may drop an available_externally body, say.
static bool has_body_on_other_side(const irv_machine *machine, const irv_function *callee) {
  const irv_setting *setting = &machine->setting;
  const irv_global *counterpart = irv_global_counterpart(
      &callee->global, setting->is_target ? setting->source : setting->target);
  return counterpart && (counterpart->value.kind != IRV_VALUE_FUNCTION ||
                         irv_is_followed(irv_as_function(&counterpart->value)));
}

void irv_call_unknown(irv_machine *machine, const irv_op *op, const irv_function *callee,
                      irv_word *words) {
  const irv_symbol *name = callee ? callee->global.value.name : NULL;
  if (!machine->setting.source) {
    irv_stop(machine, IRV_END_UNSUPPORTED, name ? name->data : "a call through such a pointer");
    return;
  }
  if (machine->calls.count >= IRV_MAX_CALLS) {
    irv_stop(machine, IRV_END_EXHAUSTED, "calls");
    return;
  }

  if (callee && callee->intrinsic && !may_copy_block(machine, op, words))
    irv_approximate(machine, IRV_APPROX_CALL_ORDER);
  if (callee && has_body_on_other_side(machine, callee))
    irv_approximate(machine, IRV_APPROX_ONE_SIDED_BODY);
  if (irv_either_has(op, callee, IRV_ATTR_ALLOCKIND))
    irv_approximate(machine, IRV_APPROX_CUSTOM_ALLOCATOR);
  if (callee && callee->first && !op->library && irv_either_has(op, callee, IRV_ATTR_ALWAYSINLINE))
    irv_approximate(machine, IRV_APPROX_ONE_SIDED_BODY);
  machine->run.lenient = true;
  irv_call_record *call = new_record(machine, op, callee);
  call->num_arguments = irv_num_passed(irv_as_inst(op->value));
  const irv_value *called = irv_call_callee(irv_as_inst(op->value));
  const irv_asm_spec *assembly = irv_as_inline_asm(called);
  call->is_library = irv_as_function(called) ? op->library != NULL : irv_is_library_name(name);
  // LLVM uses what it knows of the function once it has made the call direct.
  if (call->is_library && !op->library && !machine->setting.is_target)
    irv_approximate(machine, IRV_APPROX_LIBRARY_CALL);
  if (assembly)
    call->address.bits = irv_hash_mix(irv_hash_bytes(assembly->text->data, assembly->text->size),
                                      assembly->constraints->hash);
  else if (!callee)
    call->address = words[op->from[op->value->num_operands - 1]];
  if (call->address.state) machine->run.open = true;
  call->claims = irv_claims_of_call(machine);
  call->speculatable = irv_either_has(op, callee, IRV_ATTR_SPECULATABLE);
  const irv_memory_effects callee_effects =
      (assembly ? irv_call_effects(irv_as_inst(op->value)) : irv_callee_effects(machine, callee)) &
      (op->library ? op->library->effects : IRV_EFFECTS_ANY) &
      (call->speculatable ? IRV_EFFECTS_READ : IRV_EFFECTS_ANY);
  call->is_event = callee_effects & HIDDEN_WRITE || (assembly && assembly->side_effects);
  const size_t locals = machine->locals.count;
  pass_arguments(machine, call, words);
  call->memory = irv_take_snapshot(machine);
  hide_stacks(machine, call);
  while (machine->locals.count > locals) {
    irv_object *copy = IRV_POP(machine->locals);
    copy->leaked = true;
    irv_retire(machine, copy);
  }
  if (!irv_running(machine)) return;
  irv_find_allowed_effects(machine, call, callee_effects);
  call->outcome = find_outcome(machine, call);
  irv_check_side_effects(machine, call);
  machine->run.num_events += call->is_event;
  machine->run.changes++;
  write_as_told(machine, call);
  if (!irv_running(machine)) return;
  if (call->outcome->end == IRV_CALL_RETURNS) {
    note_initialized(machine, call);
    take_result(machine, call, words + op->out);
    irv_finish_call(machine, op, callee, words);
    machine->run.has_left_call = true;
  } else if (call->outcome->end == IRV_CALL_UNWINDS) {
    if (irv_either_has(op, callee, IRV_ATTR_NOUNWIND) || (assembly && !assembly->can_unwind))
      irv_undefined(machine, "a nounwind call unwinds");
    irv_throw(machine, call->outcome->misses);
  } else {
    if (irv_either_has(op, callee, IRV_ATTR_WILLRETURN))
      irv_undefined(machine, "a willreturn call never ends");
    if (!call->allowed.may_hang) irv_approximate(machine, IRV_APPROX_PROGRESS);
    irv_stop_forever(machine, true);
  }
}
