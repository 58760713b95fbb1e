#include "oracle/debug_values/wording.h"

#include "ir/core/attachment.h"
#include "ir/core/debug_info.h"
#include "ir/text/print.h"

#include <inttypes.h>

// Writes hexadecimal digits, with ? for one that is not known.
static void put_byte(irv_buffer *out, irv_debug_byte byte) {
  for (int shift = 4; shift >= 0; shift -= 4)
    if (byte.known >> shift & 15)
      irv_buffer_printf(out, "%x", byte.bits >> shift & 15);
    else
      irv_buffer_putc(out, '?');
}

static void put_number(irv_buffer *out, uint64_t bits, uint32_t size, uint64_t encoding) {
  if (encoding == IRV_DW_ATE_float && size == sizeof(double)) {
    const union {
      uint64_t bits;
      double real;
    } number = {bits};
    irv_buffer_printf(out, "%.17g", number.real);
  } else if (encoding == IRV_DW_ATE_float && size == sizeof(float)) {
    const union {
      uint32_t bits;
      float real;
    } number = {(uint32_t)bits};
    irv_buffer_printf(out, "%.9g", number.real);
  } else if (encoding == IRV_DW_ATE_signed || encoding == IRV_DW_ATE_signed_char) {
    irv_buffer_printf(out, "%" PRId64, irv_signed_of(bits, 8 * size));
  } else {
    irv_buffer_printf(out, bits > UINT16_MAX ? "%#" PRIx64 : "%" PRIu64, bits);
  }
}

// Returns, on the heap, a value as a number of the variable's type, or else as bytes.
static char *value_text(const irv_shown_value *shown, const irv_debug_byte *bytes) {
  const bool big_endian = shown->stop->block->function->global.module->layout->big_endian;
  const uint32_t size = shown->location->num_bytes;
  uint64_t bits = 0, known = 0;
  for (uint32_t i = 0; size <= sizeof bits && i < size; i++) {
    bits = bits << 8 | bytes[big_endian ? i : size - 1 - i].bits;
    known = known << 8 | bytes[big_endian ? i : size - 1 - i].known;
  }
  irv_buffer out = {0};
  // The bits above a narrow value are not known.
  if (known && !(known & (known + 1))) {
    const irv_md_node *type = irv_underlying_type(shown->variable->node);
    put_number(&out, bits, size,
               size == shown->variable->size ? irv_di_number(type, IRV_DI_ENCODING) : 0);
    return irv_buffer_take(&out);
  }
  for (uint32_t i = 0; i < size; i++) {
    irv_buffer_putc(&out, i ? ' ' : '{');
    put_byte(&out, bytes[i]);
  }
  irv_buffer_putc(&out, '}');
  return irv_buffer_take(&out);
}

static char *variable_text(const irv_shown_value *shown) {
  const irv_symbol *name = irv_di_text(shown->variable->node, IRV_DI_NAME);
  const irv_debug_location *location = shown->location;
  irv_buffer out = {0};
  irv_buffer_printf(&out, "`%s`", name ? name->data : "");
  if (location->num_bytes != shown->variable->size)
    irv_buffer_printf(&out, " (bits %" PRIu64 " to %" PRIu64 ")", location->first_bit,
                      location->first_bit + location->num_bits - 1);
  return irv_buffer_take(&out);
}

// Writes an instruction without its attachments.
static void put_inst(irv_buffer *out, const irv_inst *inst) {
  irv_buffer text = {0};
  irv_print_inst(&text, inst);
  const char *line = irv_buffer_text(&text), *attachments = strstr(line, ", !");
  const size_t size = strcspn(line, "\n");
  irv_buffer_add(out, line, attachments ? IRV_MIN((size_t)(attachments - line), size) : size);
  irv_buffer_free(&text);
}

// One fault, such as in simplifying demanded bits, reaches many opcodes. So findings are grouped by
// no more than this.
static const char *class_of(const irv_inst *inst) {
  const irv_type *scalar = irv_type_scalar(inst->value.type);
  if (inst->op.code == IRV_OP_ICMP || inst->op.code == IRV_OP_FCMP) return "a comparison";
  if (inst->op.code == IRV_OP_LOAD) return "a load";
  if (irv_type_is_vector(inst->value.type)) return "a vector operation";
  if (irv_type_is_pointer(scalar)) return "a pointer operation";
  return irv_type_is_float(scalar) ? "a floating-point operation" : "an integer operation";
}

static char *signature_of(const irv_wrong_value *wrong, const irv_value *origin) {
  if (wrong->shown->location->reads_memory)
    return irv_strdup("a variable in memory shows bytes that it never has");
  if (wrong->kind == IRV_SHOWS_STALE_VALUE) return irv_strdup("a variable shows an earlier value");
  const irv_inst *inst = origin ? irv_as_inst(origin) : NULL;
  // In a loop, what wrongly stands for a phi may happen to be one of its later values.
  if (inst && inst->op.code == IRV_OP_PHI)
    return irv_strdup("the variable of a phi shows a wrong value");
  if (wrong->kind == IRV_SHOWS_EARLY_VALUE) return irv_strdup("a variable shows a later value");
  if (!inst) return irv_strdup("a variable shows a value that it never has");
  return irv_format("the variable of %s shows a value that it never has", class_of(inst));
}

static void put_location(irv_buffer *out, const irv_debug_location *location) {
  if (location->kind == IRV_LOCATION_ADDRESS) irv_buffer_puts(out, "memory at ");
  const irv_value *value;
  for (size_t i = 0; (value = irv_record_operand_at(location->operand, i)); i++) {
    if (i) irv_buffer_puts(out, ", ");
    irv_print_operand(out, value);
  }
  if (!location->expression->num_numbers) return;
  irv_buffer_puts(out, ", ");
  irv_print_md(out, irv_node_md(location->expression));
}

void irv_word_wrong_value(const irv_history *source, const irv_debugger *target,
                          const irv_wrong_value *wrong, irv_debug_result *result,
                          irv_buffer *explanation) {
  const irv_shown_value *shown = wrong->shown;
  const irv_value *origin = wrong->variable->assignments.items[wrong->right].origin;
  char *name = variable_text(shown);
  char *seen = value_text(shown, target->bytes.items + shown->first_byte);
  char *right = value_text(shown, irv_history_bytes(source, wrong->variable, wrong->right) +
                                      shown->location->first_byte);
  const uint64_t line =
      irv_di_number(irv_attachment_get(&shown->stop->value, IRV_KIND_DBG), IRV_DI_LINE);
  result->signature = signature_of(wrong, origin);
  result->message = irv_format("at line %" PRIu64 " a debugger shows %s as %s, but it is %s", line,
                               name, seen, right);
  const irv_symbol *scope = irv_di_text(irv_di_subprogram(shown->variable->node), IRV_DI_NAME);
  irv_buffer_printf(explanation,
                    "Variable %s, declared at line %" PRIu64 " in %s:\n  stop:  ", name,
                    irv_di_number(shown->variable->node, IRV_DI_LINE), scope ? scope->data : "?");
  put_inst(explanation, shown->stop);
  irv_buffer_printf(explanation, "\n  right: %s", right);
  if (origin && irv_as_inst(origin)) {
    irv_buffer_puts(explanation, ", from ");
    put_inst(explanation, irv_as_inst(origin));
  }
  irv_buffer_printf(explanation, "\n  shown: %s, from ", seen);
  put_location(explanation, shown->location);
  irv_buffer_putc(explanation, '\n');
  free(name);
  free(seen);
  free(right);
}
