#include "ir/text/printer.h"

void irv_ll_refuse(irv_ll_printer *w, const char *format, ...) {
  if (w->refused || !w->module) return;
  w->refused = true;
  if (!w->diagnostic) return;
  irv_buffer construct = {0};
  va_list arguments;
  va_start(arguments, format);
  irv_buffer_vprintf(&construct, format, arguments);
  va_end(arguments);
  if (w->function && w->function->global.value.name) {
    irv_buffer_puts(&construct, ", in ");
    irv_print_name(&construct, '@', w->function->global.value.name);
  }
  irv_diagnostic_set(w->diagnostic, IRV_TEXT_UNWRITABLE, NULL, "LLVM %u has no spelling for %s",
                     w->llvm, irv_buffer_text(&construct));
  irv_buffer_free(&construct);
}

void irv_ll_printer_free(irv_ll_printer *w) {
  irv_ll_numbering *numberings[] = {&w->groups, &w->structs};
  for (size_t i = 0; i < IRV_COUNT_OF(numberings); i++) {
    irv_map_free(&numberings[i]->numbers);
    IRV_VEC_FREE(numberings[i]->items);
  }
  IRV_VEC_FREE(w->nodes);
  IRV_VEC_FREE(w->value_numbers);
  IRV_VEC_FREE(w->block_numbers);
  irv_map_free(&w->global_numbers);
  irv_map_free(&w->struct_names);
  irv_map_free(&w->taken_names);
}

uint32_t irv_ll_number(irv_ll_numbering *numbering, const void *item) {
  irv_map_entry *entry = irv_map_at(&numbering->numbers, item);
  if (!entry->number) {
    IRV_PUSH(numbering->items, item);
    entry->number = numbering->items.count;
  }
  return numbering->first + (uint32_t)entry->number - 1;
}

void irv_ll_write_bytes(irv_buffer *out, const char *bytes, size_t size) {
  irv_buffer_reserve(out, 3 * size + 2);
  char *at = out->data + out->size;
  *at++ = '"';
  for (size_t i = 0; i < size; i++) {
    const unsigned char c = (unsigned char)bytes[i];
    if (c == '\\') *at++ = '\\';
    if (c >= ' ' && c <= '~' && c != '"') {
      *at++ = (char)c;
    } else {
      *at++ = '\\';
      *at++ = "0123456789ABCDEF"[c >> 4];
      *at++ = "0123456789ABCDEF"[c & 15];
    }
  }
  *at++ = '"';
  out->size = (size_t)(at - out->data);
}

void irv_ll_write_string(irv_ll_printer *w, const irv_symbol *text) {
  irv_ll_write_bytes(w->out, text ? text->data : "", text ? text->size : 0);
}

void irv_print_name(irv_buffer *out, char sigil, const irv_symbol *name) {
  if (sigil) irv_buffer_putc(out, sigil);
  size_t plain = 0;
  while (irv_ll_char_is(name->data[plain], IRV_LL_NAME) && name->data[plain] != '$') plain++;
  if (plain && plain == name->size && !irv_ll_char_is(*name->data, IRV_LL_DIGIT))
    irv_buffer_add(out, name->data, plain);
  else
    irv_ll_write_bytes(out, name->data, name->size);
}

void irv_ll_write_spelling(irv_ll_printer *w, const irv_ll_spelling *table, uint32_t number) {
  const irv_ll_spelling *row = number ? irv_ll_by_number(table, number) : NULL;
  if (row) put_prefix(w, row->name);
}

void irv_ll_write_convention(irv_ll_printer *w, unsigned convention) {
  if (!convention) return;
  const irv_ll_spelling *row = irv_ll_by_number(irv_ll_conventions, convention);
  if (row && row->since <= w->llvm)
    put_prefix(w, row->name);
  else
    irv_buffer_printf(w->out, "cc%u ", convention);
}

void irv_ll_write_address_space(irv_ll_printer *w, uint32_t space) {
  put(w, "addrspace(");
  put_uint(w, space);
  put_char(w, ')');
}

void irv_ll_write_alignment(irv_ll_printer *w, irv_align align) {
  if (!align) return;
  put(w, ", align ");
  put_uint(w, irv_align_bytes(align));
}
