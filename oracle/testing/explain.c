// Writes a counterexample for a person to read.
#include "ir/text/print.h"
#include "oracle/interp/describe.h"
#include "oracle/interp/handlers.h"
#include "oracle/interp/outside.h"
#include "oracle/testing/state.h"

#include <inttypes.h>

enum {
  ROW = 16,
  MAX_ROWS = 12,
  ROWS_OF_ZEROS = 4,
  MAX_CALLS_SHOWN = 12,
  MAX_OUTPUT_SHOWN = 400,
  BRIEF_TRACE_ENDS = 8
};

static void show_arguments(irv_buffer *out, irv_tester *tester) {
  irv_machine *machine = &tester->source.machine;
  const irv_function *function = tester->source.function;
  const irv_word *given = tester->input.arguments;
  for (size_t i = 0; i < function->num_arguments; i++) {
    const irv_value *argument = irv_function_argument(function, i);
    const uint32_t count = irv_words_of(argument->type);
    irv_word *words = irv_pool_copy(&machine->pool, given, count * sizeof *given);
    irv_import_words(machine, words, count);
    irv_buffer_puts(out, "  ");
    irv_print_operand(out, argument);
    irv_buffer_puts(out, " = ");
    irv_describe_value(out, machine, argument->type, words);
    irv_buffer_putc(out, '\n');
    given += count;
  }
}

// Shows the rows of a page in which a run has looked at something. Returns how many there were.
static size_t show_page(irv_buffer *out, irv_machine *machine, uint32_t number, size_t room) {
  const irv_input_page page = machine->input->pages.items[number];
  size_t rows = 0;
  for (size_t start = 0; page.bytes && start < IRV_INPUT_PAGE_SIZE; start += ROW) {
    irv_byte bytes[ROW];
    size_t first = ROW, end = 0;
    bool is_zero = true;
    for (size_t i = 0; i < ROW; i++) {
      bytes[i] = irv_unread_byte(number, start + i);
      if (page.bytes[start + i].state & IRV_UNREAD) continue;
      irv_reveal(machine, &bytes[i], 1, NULL);
      is_zero &= !bytes[i].bits && !bytes[i].piece && !bytes[i].state;
      first = IRV_MIN(first, i);
      end = i + 1;
    }
    // After the first few, rows of zeros would only crowd out those that matter.
    if (!end || (is_zero && room - IRV_MIN(rows, room) <= MAX_ROWS - ROWS_OF_ZEROS)) continue;
    if (rows++ >= room) continue;
    irv_buffer_printf(out, "      +%" PRIu64 ":", page.offset + start + first);
    irv_describe_bytes(out, machine, bytes + first, end - first);
    irv_buffer_putc(out, '\n');
  }
  return rows;
}

// What the input says of one block. It is gathered for all at once, since there may be thousands.
typedef struct block_use {
  bool matters;                  // something points to it, or some of its bytes were read
  bool is_argument;              // an argument points to it
  uint32_t first_page, end_page; // its pages lie among these
} block_use;

static void note_pointers(const irv_input *input, block_use *uses, const irv_word *words) {
  for (size_t i = 0; words && i < irv_input_num_words(words); i++)
    if (!words[i].state && words[i].block <= input->blocks.count)
      uses[words[i].block].matters = true;
}

// Returns an array by block number, which the caller frees.
static block_use *uses_of_blocks(const irv_input *input) {
  block_use *uses = IRV_NEW_ARRAY(block_use, input->blocks.count + 1);
  note_pointers(input, uses, input->arguments);
  for (size_t id = 1; id <= input->blocks.count; id++) uses[id].is_argument = uses[id].matters;
  for (size_t i = 0; i < input->outcomes.count; i++)
    note_pointers(input, uses, input->outcomes.items[i]->result);
  for (uint32_t i = 0; i < input->pages.count; i++) {
    const irv_input_page *page = &input->pages.items[i];
    block_use *own = &uses[page->block <= input->blocks.count ? page->block : 0];
    if (!own->end_page) own->first_page = i;
    own->end_page = i + 1;
    for (size_t at = 0; page->bytes && at < IRV_INPUT_PAGE_SIZE; at++) {
      const irv_byte *byte = &page->bytes[at];
      own->matters |= !(byte->state & IRV_UNREAD);
      if (byte->piece && byte->block <= input->blocks.count) uses[byte->block].matters = true;
    }
  }
  return uses;
}

static bool is_touched(irv_machine *machine, irv_block_id id) {
  return irv_has_imported(machine, id) && irv_object_of_block(machine, id)->pages.count;
}

// An input keeps blocks that the runs no longer come near, as after a reduction.
static bool is_worth_showing(irv_tester *tester, irv_block_id id, const block_use *use,
                             bool is_long) {
  const bool is_used =
      is_touched(&tester->source.machine, id) || is_touched(&tester->target.machine, id);
  if (is_long) return use->is_argument || (use->matters && is_used);
  const bool is_known = irv_has_imported(&tester->source.machine, id) ||
                        irv_has_imported(&tester->target.machine, id);
  return use->is_argument ||
         (is_known && (use->matters || is_used || tester->input.blocks.items[id - 1].global));
}

static void show_block(irv_buffer *out, irv_tester *tester, irv_block_id id, const block_use *use) {
  irv_machine *machine = &tester->source.machine;
  const irv_input *input = &tester->input;
  const irv_object *object = irv_object_of_block(machine, id);
  if (!object || irv_as_function(object->maker) || !(object->shared || object->open)) return;
  irv_buffer_puts(out, "  ");
  irv_describe_object(out, object);
  irv_buffer_printf(out, ": %" PRIu64 " bytes at 0x%" PRIx64 "%s%s%s\n", object->size,
                    object->address, object->read_only ? ", read-only" : "",
                    object->kind == IRV_OBJECT_HEAP ? ", on the heap" : "",
                    input->blocks.items[id - 1].dead ? ", freed" : "");
  size_t rows = 0;
  for (uint32_t i = use->first_page; object->open && i < use->end_page; i++)
    if (input->pages.items[i].block == id)
      rows += show_page(out, machine, i, rows < MAX_ROWS ? MAX_ROWS - rows : 0);
  if (rows > MAX_ROWS) irv_buffer_puts(out, "      ...\n");
}

static void show_outcome(irv_buffer *out, irv_machine *machine, const irv_call_record *call) {
  const irv_call_outcome *outcome = call->outcome;
  if (!outcome) return;
  if (outcome->end != IRV_CALL_RETURNS)
    irv_buffer_puts(out,
                    outcome->end == IRV_CALL_UNWINDS ? ", which unwinds" : ", which never returns");
  for (const irv_write *write = outcome->writes; write; write = write->next) {
    if (write->size && !machine->input->pages.items[write->page].bytes) continue;
    irv_buffer_puts(out, write->size ? "\n    it writes to " : "\n    it frees ");
    if (write->to.block >= IRV_ARGUMENT_BLOCK(0)) {
      irv_buffer_printf(out, "argument %" PRIu32, write->to.block - IRV_ARGUMENT_BLOCK(0) + 1);
    } else {
      irv_word to = write->to;
      irv_import_words(machine, &to, 1);
      irv_describe_value(out, machine, irv_type_pointer(machine->program->module->context, 0), &to);
    }
    irv_buffer_putc(out, '\n');
    show_page(out, machine, write->page, MAX_ROWS);
    out->size--;
  }
}

static void show_outside_part(irv_buffer *out, irv_machine *machine,
                              const irv_call_record *access) {
  const irv_call_outcome *outcome = access->outcome;
  if (outcome->misses)
    irv_buffer_printf(
        out, "  a device flips the bits 0x%02x of each byte that a volatile access reads\n",
        (unsigned)outcome->misses);
  if (!outcome->writes && !outcome->result) return;
  irv_buffer_puts(out, access->op->operation->flags & IRV_FLAG_VOLATILE
                           ? "  a device gives the value of "
                           : "  another thread runs before ");
  irv_print_inst(out, irv_as_inst(access->op->value));
  show_outcome(out, machine, access);
  if (outcome->result && !(access->op->operation->flags & IRV_FLAG_VOLATILE))
    irv_buffer_puts(out, "\n    it writes the value that is read");
  irv_buffer_putc(out, '\n');
}

static void show_atomics(irv_buffer *out, const irv_machine *machine) {
  for (size_t i = 0; i < IRV_MIN(machine->atomics.count, MAX_CALLS_SHOWN); i++) {
    irv_buffer_puts(out, "  other threads see: ");
    irv_print_inst(out, irv_as_inst(machine->atomics.items[i].op->value));
    irv_buffer_putc(out, '\n');
  }
}

static void show_calls(irv_buffer *out, irv_machine *machine) {
  for (size_t i = 0; i < IRV_MIN(machine->calls.count, MAX_CALLS_SHOWN); i++) {
    const irv_call_record *call = machine->calls.items[i];
    if (call->is_access) {
      show_outside_part(out, machine, call);
      continue;
    }
    const irv_value *callee = irv_operand(call->op->value, call->op->value->num_operands - 1);
    irv_buffer_puts(out, "  calls ");
    irv_print_value(out, call->callee ? irv_function_value(call->callee) : callee);
    irv_buffer_putc(out, '(');
    for (size_t k = 0; k < call->num_arguments; k++) {
      if (k) irv_buffer_puts(out, ", ");
      irv_describe_value(out, machine, irv_op_type(call->op, k), irv_recorded_argument(call, k));
    }
    irv_buffer_putc(out, ')');
    show_outcome(out, machine, call);
    irv_buffer_putc(out, '\n');
  }
  if (machine->calls.count > MAX_CALLS_SHOWN)
    irv_buffer_printf(out, "  and makes %zu more calls\n", machine->calls.count - MAX_CALLS_SHOWN);
  for (size_t i = 0; i < IRV_MIN(machine->volatiles.count, MAX_CALLS_SHOWN); i++) {
    irv_buffer_puts(out, "  volatile: ");
    irv_print_inst(out, irv_as_inst(machine->volatiles.items[i].op->value));
    irv_buffer_putc(out, '\n');
  }
}

static void show_output(irv_buffer *out, const irv_machine *machine) {
  if (!machine->output.size) return;
  irv_buffer_puts(out, "  prints \"");
  for (size_t i = 0; i < IRV_MIN(machine->output.size, MAX_OUTPUT_SHOWN); i++) {
    const unsigned char c = (unsigned char)machine->output.data[i];
    if (c >= ' ' && c < 127 && c != '"' && c != '\\')
      irv_buffer_putc(out, (char)c);
    else
      irv_buffer_printf(out, "\\%02X", c);
  }
  irv_buffer_puts(out, machine->output.size > MAX_OUTPUT_SHOWN ? "\"...\n" : "\"\n");
}

static void show_side(irv_buffer *out, const char *title, irv_tested_side *side, bool is_long) {
  irv_buffer_printf(out, "%s:\n", title);
  irv_describe_trace(out, &side->machine, is_long ? BRIEF_TRACE_ENDS : IRV_TRACE_ENDS, "  ");
  show_calls(out, &side->machine);
  show_atomics(out, &side->machine);
  show_output(out, &side->machine);
  irv_describe_end(out, &side->machine, side->function, "  ");
}

static void show_difference(irv_buffer *out, const irv_difference *difference) {
  if (!difference->where.objects[0]) return;
  irv_buffer_puts(out, "Where memory differs:\n");
  for (size_t i = 0; i < 2; i++) {
    const irv_side *side = &difference->sides[i];
    const irv_object *object = difference->where.objects[i];
    irv_buffer_puts(out, i ? "  target: " : "  source: ");
    irv_describe_object(out, object);
    if (difference->offset == UINT64_MAX) {
      irv_buffer_puts(out, i ? " is dead\n" : " is alive\n");
      continue;
    }
    const uint64_t at = difference->offset + (i ? difference->where.shift : 0);
    const uint64_t from = at - IRV_MIN(at, difference->offset % 8);
    const size_t size = IRV_MIN(object->size - from, ROW);
    irv_byte bytes[ROW];
    irv_side_bytes(side, object, from, size, bytes);
    irv_reveal(side->machine, bytes + (at - from), 1, NULL);
    irv_buffer_printf(out, "+%" PRIu64 ":", from);
    irv_describe_bytes(out, side->machine, bytes, size);
    irv_buffer_putc(out, '\n');
    const irv_byte *first = &bytes[at - from];
    if (i && first->state & IRV_POISON) irv_describe_origin(out, side->machine, first->block, "  ");
  }
}

void irv_explain_runs(irv_tester *tester, bool is_wrong, irv_buffer *out) {
  irv_rerun_culprit(tester, false);
  const irv_input *input = &tester->input;
  const bool is_long = tester->source.machine.trace.count > 2 * (size_t)IRV_TRACE_ENDS;
  irv_buffer_puts(out, "Input:\n");
  const size_t before = out->size;
  show_arguments(out, tester);
  block_use *uses = uses_of_blocks(input);
  for (irv_block_id id = 1, count = (irv_block_id)input->blocks.count; id <= count; id++)
    if (is_worth_showing(tester, id, &uses[id], is_long)) show_block(out, tester, id, &uses[id]);
  free(uses);
  static const char *const directions[] = {NULL, "downward", "upward", "toward zero"};
  if (input->rounding) irv_buffer_printf(out, "  rounding is %s\n", directions[input->rounding]);
  if (input->memory_short) irv_buffer_puts(out, "  allocations may fail\n");
  if (out->size == before) irv_buffer_puts(out, "  none\n");
  show_side(out, "Source", &tester->source, is_long);
  const irv_machine *source = &tester->source.machine;
  if (source->choices.count || source->run.boundless)
    irv_buffer_puts(out, is_wrong ? "  (one of its runs; no other allows the target's either)\n"
                                  : "  (one of its runs)\n");
  show_side(out, "Target", &tester->target, is_long);
  show_difference(out, &tester->comparer.difference);
  if (is_long && tester->comparer.difference.match > IRV_MATCH_LIKELY)
    irv_explain_parting(tester, out);
}

void irv_tester_explain(irv_tester *tester, irv_buffer *out) {
  irv_explain_runs(tester, true, out);
}
