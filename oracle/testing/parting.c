// Finds, for a person to read, where two long runs part. It starts at the instruction where the
// difference shows, and follows the operands back for as long as they are values that the source
// never had. The two functions may have little in common, so this is a good guess and no more.
#include "ir/core/call.h"
#include "ir/support/hash.h"
#include "ir/text/print.h"
#include "oracle/interp/describe.h"
#include "oracle/interp/handlers.h"
#include "oracle/testing/state.h"

enum { MAX_STEPS_BACK = 64, MAX_VALUE_WORDS = 16 };

// The latest execution of one instruction of the target.
typedef struct execution {
  uint64_t time;
  uint32_t count;
  irv_word words[];
} execution;

typedef struct study {
  irv_tester *tester;
  uint64_t time;
  irv_map source_values;      // a set
  irv_map source_blocks;      // a set: those that it entered
  irv_map executions;         // by instruction
  irv_map last_branches;      // by function
  uint64_t addresses[2];      // at which memory differs, on each side; or 0
  const irv_inst *writers[2]; // the last to write there
  const irv_inst
      *stray_branch; // the target's first to a block that the source has, and did not enter
  const irv_block *stray_block;
  irv_pool pool;
} study;

// Each side has its own addresses, so a pointer to its own object counts by its offset.
static const void *key_of(const irv_machine *machine, const irv_word *word) {
  const irv_object *object = word->state ? NULL : irv_base_at(machine, word->block);
  const bool is_own = object && !object->shared;
  const uint64_t hash = irv_hash_mix(is_own + 2U * (word->state & (IRV_POISON | IRV_UNDEF)),
                                     word->state ? 0 : word->bits - (is_own ? object->address : 0));
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the map takes any word but zero as a key
  return (const void *)(uintptr_t)(hash | 1);
}

static void note_write(study *s, const irv_machine *machine, const irv_op *op,
                       const irv_word *words) {
  const bool is_bulk =
      op->callee == irv_do_memcpy || op->callee == irv_do_memmove || op->callee == irv_do_memset;
  const size_t side = machine->setting.is_target;
  if (!is_bulk && op->handler != irv_do_store) return;
  const uint64_t start = words[op->in[!is_bulk]].bits,
                 size = is_bulk ? words[op->in[2]].bits : op->size;
  if (s->addresses[side] - start < size) s->writers[side] = irv_as_inst(op->value);
}

static void hear_source(void *data, irv_machine *machine, const irv_op *op, const irv_word *words) {
  study *s = data;
  const irv_inst *inst = irv_as_inst(op->value);
  for (size_t i = 0; i < op->num_words; i++)
    irv_map_add(&s->source_values, key_of(machine, words + op->out + i));
  for (size_t i = 0;
       !op->from && !op->edges && inst->op.code != IRV_OP_PHI && i < inst->value.num_operands; i++)
    if (irv_words_of(irv_op_type(op, i)))
      irv_map_add(&s->source_values, key_of(machine, words + op->in[i]));
  if (op->edges && machine->run.edge)
    irv_map_add(&s->source_blocks, irv_as_inst(machine->run.edge->to->value)->block);
  note_write(s, machine, op, words);
}

// Returns the source's block that stands for one of the target's: by name, or by place if the two
// functions have one shape.
static const irv_block *counterpart_of(const study *s, const irv_block *block) {
  const irv_function *source = s->tester->source.function, *target = s->tester->target.function;
  if (block->function != target) return NULL;
  if (block->value.name) {
    const irv_value *namesake = irv_function_find(source, block->value.name);
    return namesake && namesake->kind == IRV_VALUE_BLOCK ? (const irv_block *)namesake : NULL;
  }
  if (source->num_blocks != target->num_blocks || source->num_values != target->num_values)
    return NULL;
  IRV_FOR_EACH_BLOCK (other, source)
    if (other->value.index == block->value.index) return other;
  return NULL;
}

static void hear_target(void *data, irv_machine *machine, const irv_op *op, const irv_word *words) {
  study *s = data;
  const irv_inst *inst = irv_as_inst(op->value);
  const uint32_t count = op->num_words <= MAX_VALUE_WORDS ? op->num_words : 0;
  irv_map_entry *entry = irv_map_at(&s->executions, inst);
  if (!entry->pointer)
    entry->pointer = irv_pool_alloc(&s->pool, sizeof(execution) + count * sizeof *words);
  execution *latest = entry->pointer;
  latest->time = ++s->time;
  latest->count = count;
  irv_copy_words(latest->words, words + op->out, count);
  note_write(s, machine, op, words);
  if (op->from || !op->edges || inst->value.num_operands < 3) return;
  irv_map_put(&s->last_branches, inst->block->function, (void *)inst);
  if (s->stray_branch || machine->run.edge->hits > 1) return;
  const irv_block *block = irv_as_inst(machine->run.edge->to->value)->block,
                  *old = counterpart_of(s, block);
  if (!old || irv_map_find(&s->source_blocks, old)) return;
  s->stray_branch = inst;
  s->stray_block = block;
}

static bool is_foreign(const study *s, const irv_value *value, const execution *latest) {
  // Nearly every run has both truths, and a pass is free to invert them.
  for (size_t i = 0; latest && !irv_type_is_bool(irv_type_scalar(value->type)) && i < latest->count;
       i++)
    if (!irv_map_find(&s->source_values, key_of(&s->tester->target.machine, latest->words + i)))
      return true;
  return false;
}

// Returns the earliest instruction that `inst` comes from through values which the source never
// had.
static const irv_inst *trace_back(const study *s, const irv_inst *inst) {
  const irv_inst *found = NULL;
  uint64_t before = UINT64_MAX;
  for (size_t steps = 0; inst && steps < MAX_STEPS_BACK; steps++) {
    const irv_inst *user = inst;
    uint64_t newest = 0;
    inst = NULL;
    for (size_t i = 0; i < user->value.num_operands; i++) {
      const irv_value *operand = irv_inst_operand(user, i);
      const execution *latest =
          irv_as_inst(operand) ? irv_map_get(&s->executions, irv_as_inst(operand)) : NULL;
      if (!is_foreign(s, operand, latest) || latest->time >= before || latest->time < newest)
        continue;
      newest = latest->time;
      found = inst = irv_as_inst(operand);
    }
    before = newest;
  }
  return found;
}

static void show_inst(irv_buffer *out, const char *lead, const irv_inst *inst,
                      const irv_function *entry) {
  irv_buffer_printf(out, "  %s ", lead);
  irv_print_inst(out, inst);
  if (inst->block->function != entry) {
    irv_buffer_puts(out, "\n    in ");
    irv_print_value(out, irv_function_value(inst->block->function));
  }
  irv_buffer_putc(out, '\n');
}

// Returns the target's instruction at which the difference shows, or NULL.
static const irv_inst *place_of_difference(const study *s) {
  const irv_difference *difference = &s->tester->comparer.difference;
  const irv_op *op =
      difference->calls[1] ? difference->calls[1]->op : s->tester->target.machine.run.op;
  if (difference->where.objects[0]) return s->writers[1];
  return op ? irv_as_inst(op->value) : NULL;
}

static void show_findings(irv_buffer *out, study *s) {
  irv_tester *tester = s->tester;
  const irv_function *source = tester->source.function, *target = tester->target.function;
  const irv_inst *place = place_of_difference(s), *origin = place ? trace_back(s, place) : NULL;
  irv_buffer_puts(out, "Where the two part:\n");
  if (s->stray_branch) {
    show_inst(out, "the target branches at", s->stray_branch, target);
    irv_buffer_puts(out, "    to ");
    irv_print_value(out, &s->stray_block->value);
    irv_buffer_puts(out, ", where the source never goes\n");
  }
  if (origin) {
    const execution *latest = irv_map_get(&s->executions, origin);
    show_inst(out, "the target computes", origin, target);
    irv_buffer_puts(out, "    which gives ");
    irv_describe_value(out, &tester->target.machine, origin->value.type, latest->words);
    irv_buffer_puts(out, ", a value that the source never has\n");
  }
  const irv_inst *branch = irv_map_get(&s->last_branches, place ? place->block->function : target);
  if (!origin && !s->stray_branch && branch)
    show_inst(out, "the target's last branch is", branch, target);
  const irv_call_record *call = tester->comparer.difference.calls[0];
  if (s->writers[0]) show_inst(out, "the source last writes there at", s->writers[0], source);
  if (call) show_inst(out, "the source calls at", irv_as_inst(call->op->value), source);
  if (place) show_inst(out, "the difference shows at", place, target);
  if (s->addresses[1] && !place) irv_buffer_puts(out, "  the target never writes there\n");
}

void irv_explain_parting(irv_tester *tester, irv_buffer *out) {
  study s = {tester};
  const irv_difference *difference = &tester->comparer.difference;
  if (difference->where.objects[0] && difference->offset != UINT64_MAX) {
    s.addresses[0] = difference->where.objects[0]->address + difference->offset;
    s.addresses[1] =
        difference->where.objects[1]->address + difference->offset + difference->where.shift;
  }
  irv_listen_to_culprit(tester, hear_source, hear_target, &s);
  show_findings(out, &s);
  irv_map_free(&s.source_values);
  irv_map_free(&s.source_blocks);
  irv_map_free(&s.executions);
  irv_map_free(&s.last_branches);
  irv_pool_free(&s.pool);
}
