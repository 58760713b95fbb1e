// Operands and constants.
#include "ir/core/constant_query.h"
#include "ir/text/float_bits.h"
#include "ir/text/printer.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static void number_locals(irv_ll_printer *w, const irv_function *function) {
  irv_function_number(function);
  IRV_RESERVE(w->value_numbers, function->num_values);
  IRV_RESERVE(w->block_numbers, function->num_blocks);
  uint32_t next = 0;
  for (size_t i = 0; i < function->num_arguments; i++)
    if (!function->arguments[i].value.name) w->value_numbers.items[i] = next++;
  IRV_FOR_EACH_BLOCK (block, function) {
    if (!block->value.name) w->block_numbers.items[block->value.index] = next++;
    IRV_FOR_EACH_INST (inst, block) {
      const bool counts = !inst->value.name && !irv_type_is_void(inst->value.type);
      w->value_numbers.items[inst->value.index] = counts ? next++ : UINT32_MAX;
    }
  }
  w->numbered = function;
}

void irv_ll_write_local(irv_ll_printer *w, char sigil, const irv_value *local) {
  if (local->name) {
    irv_print_name(w->out, sigil, local->name);
    return;
  }
  const irv_function *function = irv_value_function(local);
  if (!function) {
    irv_ll_refuse(w, "a value that is in no function");
    put(w, "<badref>");
    return;
  }
  if (function != w->numbered) number_locals(w, function);
  if (sigil) put_char(w, sigil);
  put_uint(w, irv_as_block(local) ? w->block_numbers.items[local->index]
                                  : w->value_numbers.items[local->index]);
}

static void write_global_name(irv_ll_printer *w, const irv_global *global) {
  if (w->module && global->module != w->module) irv_ll_refuse(w, "a global of another module");
  const irv_function *function = irv_as_function(&global->value);
  const struct irv_ll_old_intrinsic *form = irv_ll_form_for(w, function);
  if (form) {
    irv_ll_write_old_name(w, function, form);
  } else if (global->value.name) {
    irv_print_name(w->out, '@', global->value.name);
  } else {
    if (w->globals_numbered != global->module) {
      uint64_t next = 0;
      w->globals_numbered = global->module;
      IRV_FOR_EACH_GLOBAL (other, global->module) {
        if (!other->value.name) irv_map_at(&w->global_numbers, other)->number = next++;
      }
    }
    put_char(w, '@');
    put_uint(w, irv_map_at(&w->global_numbers, global)->number);
  }
}

static int64_t sign_extended(uint64_t bits, uint32_t width) {
  return (int64_t)(bits << (64 - width)) >> (64 - width);
}

void irv_ll_write_integer(irv_ll_printer *w, const irv_value *number) {
  if (number->type->bits <= 64) {
    put_int(w, sign_extended(irv_const_low_bits(number), number->type->bits));
    return;
  }
  mpz_t big;
  mpz_init(big);
  irv_const_to_mpz(number, true, big);
  irv_buffer_reserve(w->out, mpz_sizeinbase(big, 10) + 2);
  w->out->size += strlen(mpz_get_str(w->out->data + w->out->size, 10, big));
  mpz_clear(big);
}

// Writes a float or double in decimal, if six digits after the point hold it exactly.
static bool write_decimal(irv_ll_printer *w, irv_type_kind kind, uint64_t bits) {
  if (kind != IRV_TYPE_FLOAT && kind != IRV_TYPE_DOUBLE) return false;
  bits = irv_ll_widen_float(kind, bits);
  double number;
  memcpy(&number, &bits, sizeof number);
  char text[32];
  const bool exact =
      isfinite(number) && snprintf(text, sizeof text, "%e", number) && strtod(text, NULL) == number;
  if (exact) put(w, text);
  return exact;
}

static void write_float(irv_ll_printer *w, const irv_type *type, const uint64_t *words) {
  const irv_type_kind kind = type->kind;
  if (write_decimal(w, kind, words[0])) return;
  if (w->llvm >= IRV_SINCE_FLOAT_LITERALS) {
    put(w, "f0x");
    for (uint32_t bit = type->bits; bit; bit -= 4)
      put_char(w, "0123456789ABCDEF"[words[(bit - 4) / 64] >> (bit - 4) % 64 & 15]);
    return;
  }
  switch (kind) {
  case IRV_TYPE_HALF: irv_buffer_printf(w->out, "0xH%04" PRIX64, words[0]); break;
  case IRV_TYPE_BFLOAT: irv_buffer_printf(w->out, "0xR%04" PRIX64, words[0]); break;
  case IRV_TYPE_X86_FP80:
    irv_buffer_printf(w->out, "0xK%04" PRIX64 "%016" PRIX64, words[1], words[0]);
    break;
  case IRV_TYPE_FP128:
  case IRV_TYPE_PPC_FP128:
    irv_buffer_printf(w->out, "0x%c%016" PRIX64 "%016" PRIX64, kind == IRV_TYPE_FP128 ? 'L' : 'M',
                      words[0], words[1]);
    break;
  default: irv_buffer_printf(w->out, "0x%016" PRIX64, irv_ll_widen_float(kind, words[0]));
  }
}

static void write_data(irv_ll_printer *w, const irv_value *data) {
  const irv_type *element = data->type->element;
  const uint8_t *bytes = irv_const_bytes(data);
  if (element->bits == 8) {
    put_char(w, 'c');
    irv_ll_write_bytes(w->out, (const char *)bytes, data->type->count);
    return;
  }
  put_char(w, '[');
  for (size_t i = 0; i < data->type->count; i++) {
    uint64_t bits = 0;
    for (uint32_t shift = 0; shift < element->bits; shift += 8) bits |= (uint64_t)*bytes++ << shift;
    put_comma(w, i);
    irv_ll_write_type(w, element);
    put_char(w, ' ');
    if (!irv_type_is_float(element))
      put_int(w, sign_extended(bits, element->bits));
    else
      write_float(w, element, (const uint64_t[2]){bits});
  }
  put_char(w, ']');
}

static void write_splat(irv_ll_printer *w, const irv_type *type, const irv_value *element) {
  if (w->llvm >= IRV_SINCE_SPLAT_READ) {
    put(w, "splat (");
    irv_ll_write_operand(w, element);
    put_char(w, ')');
    return;
  }
  put(w, "shufflevector (");
  irv_ll_write_type(w, type);
  put(w, " insertelement (");
  irv_ll_write_type(w, type);
  put(w, " poison, ");
  irv_ll_write_operand(w, element);
  put(w, ", i64 0), ");
  irv_ll_write_type(w, type);
  irv_buffer_printf(w->out, " poison, <vscale x %" PRIu64 " x i32> zeroinitializer)", type->count);
}

static void write_aggregate(irv_ll_printer *w, const irv_value *value) {
  const irv_type *type = value->type;
  const bool is_vector = irv_type_is_vector(type);
  const irv_value *lane =
      is_vector && w->llvm >= IRV_SINCE_SPLAT_PRINTED ? irv_const_splat_value(value, false) : NULL;
  if (lane && (lane->kind == IRV_VALUE_INT || lane->kind == IRV_VALUE_FLOAT)) {
    write_splat(w, type, lane);
    return;
  }
  const bool is_struct = type->kind == IRV_TYPE_STRUCT;
  put(w, is_struct ? (type->packed ? "<{ " : "{ ") : is_vector ? "<" : "[");
  irv_ll_write_operands(w, value, 0, value->num_operands);
  put(w, is_struct ? (type->packed ? " }>" : " }") : is_vector ? ">" : "]");
}

// Returns the operand that releases before 19 mark to say a GEP's `inrange`.
static size_t marked_index(irv_ll_printer *w, const irv_value *gep, const irv_operation *op) {
  IRV_VEC(irv_value *) operands = {0};
  for (size_t i = 0; i < gep->num_operands; i++) IRV_PUSH(operands, irv_operand(gep, i));
  size_t index = operands.count - 1;
  for (uint64_t bounds[2]; index; index--)
    if (irv_ll_inrange_of_index(w->module->layout, op->type, operands.items, operands.count, index,
                                bounds) &&
        memcmp(bounds, op->indices->items, sizeof bounds) == 0)
      break;
  IRV_VEC_FREE(operands);
  if (!index) irv_ll_refuse(w, "an 'inrange' that is not one whole element");
  return index;
}

static void write_expression(irv_ll_printer *w, const irv_value *value) {
  const irv_operation *op = irv_operation_of(value);
  const unsigned until = irv_ll_expression_until(op->code);
  if (!until || (w->llvm > until && !w->keep_old_constants))
    irv_ll_refuse(w, "'%s' as a constant expression", irv_opcodes[op->code].name);
  irv_ll_write_operation(w, op);
  const bool is_gep = op->code == IRV_OP_GEP;
  size_t marked = 0;
  if (is_gep && op->indices && w->llvm >= IRV_SINCE_INRANGE_BOUNDS)
    irv_buffer_printf(w->out, " inrange(%" PRId64 ", %" PRId64 ")", (int64_t)op->indices->items[0],
                      (int64_t)op->indices->items[1]);
  else if (is_gep && op->indices)
    marked = marked_index(w, value, op);
  put(w, " (");
  if (is_gep) irv_ll_write_type(w, op->type);
  for (size_t i = 0; i < value->num_operands; i++) {
    put_comma(w, i + is_gep);
    if (i && i == marked) put(w, "inrange ");
    irv_ll_write_operand(w, irv_operand(value, i));
  }
  if (!is_gep) irv_ll_write_path(w, op->indices);
  if (irv_opcodes[op->code].form == IRV_FORM_CAST) {
    put(w, " to ");
    irv_ll_write_type(w, value->type);
  }
  put_char(w, ')');
}

static void write_asm(irv_ll_printer *w, const irv_asm_spec *spec) {
  put(w, "asm ");
  if (spec->side_effects) put(w, "sideeffect ");
  if (spec->align_stack) put(w, "alignstack ");
  if (spec->intel_dialect) put(w, "inteldialect ");
  if (spec->can_unwind) put(w, "unwind ");
  irv_ll_write_string(w, spec->text);
  put(w, ", ");
  if (w->llvm >= IRV_SINCE_ASM_LABEL_CONSTRAINTS || !spec->constraints) {
    irv_ll_write_string(w, spec->constraints);
    return;
  }
  // LLVM 14 takes a label as an ordinary operand.
  irv_buffer text = {0};
  for (size_t i = 0; i < spec->constraints->size; i++)
    if (spec->constraints->data[i] != '!') irv_buffer_putc(&text, spec->constraints->data[i]);
  irv_ll_write_bytes(w->out, text.data, text.size);
  irv_buffer_free(&text);
}

static void write_wrapper(irv_ll_printer *w, const irv_value *value) {
  const irv_value *first = irv_operand(value, 0);
  if (value->kind == IRV_VALUE_BLOCK_ADDRESS) {
    put(w, "blockaddress(");
    irv_ll_write_value(w, first);
    put(w, ", ");
    irv_ll_write_local(w, '%', irv_operand(value, 1));
    put_char(w, ')');
  } else if (value->kind == IRV_VALUE_PTRAUTH) {
    require(w, value->num_operands > 4 ? 22 : 19, "the constant", "ptrauth");
    put(w, "ptrauth (");
    irv_ll_write_operands(w, value, 0, value->num_operands);
    put_char(w, ')');
  } else {
    put(w, value->kind == IRV_VALUE_NO_CFI ? "no_cfi " : "dso_local_equivalent ");
    irv_ll_write_value(w, first);
  }
}

void irv_ll_write_value(irv_ll_printer *w, const irv_value *value) {
  if (!value || value->kind == IRV_VALUE_PLACEHOLDER) {
    irv_ll_refuse(w, "a missing operand");
    put(w, value ? "<placeholder>" : "<null operand>");
    return;
  }
  if (irv_is_local(value)) {
    if (w->module && irv_value_function(value) != w->function)
      irv_ll_refuse(w, "a value used outside its function");
    irv_ll_write_local(w, '%', value);
    return;
  }
  const irv_type *type = value->type;
  if (type->opaque && w->llvm >= IRV_SINCE_NO_OPAQUE_CONSTANTS && !w->keep_old_constants)
    irv_ll_refuse(w, "a constant of an opaque struct type");
  switch (value->kind) {
  case IRV_VALUE_INT:
    if (irv_type_is_bool(type))
      put(w, irv_const_low_bits(value) ? "true" : "false");
    else
      irv_ll_write_integer(w, value);
    break;
  case IRV_VALUE_FLOAT: write_float(w, type, irv_const_words(value)); break;
  case IRV_VALUE_NULL:
    put(w, irv_type_is_pointer(type)      ? "null"
           : type->kind == IRV_TYPE_TOKEN ? "none"
                                          : "zeroinitializer");
    break;
  case IRV_VALUE_UNDEF: put(w, "undef"); break;
  case IRV_VALUE_POISON: put(w, "poison"); break;
  case IRV_VALUE_DATA: write_data(w, value); break;
  case IRV_VALUE_AGGREGATE: write_aggregate(w, value); break;
  case IRV_VALUE_SPLAT: write_splat(w, type, irv_operand(value, 0)); break;
  case IRV_VALUE_EXPR: write_expression(w, value); break;
  case IRV_VALUE_INLINE_ASM: write_asm(w, irv_as_inline_asm(value)); break;
  case IRV_VALUE_METADATA: irv_ll_write_md(w, irv_value_as_md(value), true); break;
  default:
    if (irv_is_global(value))
      write_global_name(w, irv_as_global(value));
    else
      write_wrapper(w, value);
  }
}

void irv_ll_write_operand(irv_ll_printer *w, const irv_value *value) {
  if (value) {
    irv_ll_write_type(w, value->type);
    put_char(w, ' ');
  }
  irv_ll_write_value(w, value);
}

void irv_ll_write_operands(irv_ll_printer *w, const irv_value *user, size_t first, size_t end) {
  for (size_t i = first; i < end; i++) {
    put_comma(w, i - first);
    irv_ll_write_operand(w, irv_operand(user, i));
  }
}
