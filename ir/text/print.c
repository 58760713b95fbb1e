// The top level of a module, and the writer's entry points.
#include "ir/core/layout.h"
#include "ir/text/printer.h"

static void write_setting(irv_ll_printer *w, const char *name, const irv_symbol *text) {
  if (!text || !text->size) return;
  put(w, name);
  put(w, " = ");
  irv_ll_write_string(w, text);
  put_char(w, '\n');
}

// Leaves an empty line, unless nothing was written since `start`.
static void start_section(irv_ll_printer *w, size_t start) {
  if (w->out->size > start) put_char(w, '\n');
}

static void write_preamble(irv_ll_printer *w) {
  const size_t start = w->out->size;
  const irv_symbol *assembly = w->module->assembly;
  write_setting(w, "source_filename", w->module->source_filename);
  write_setting(w, "target datalayout", w->module->layout->text);
  write_setting(w, "target triple", w->module->triple);
  if (assembly) start_section(w, start);
  for (size_t at = 0; assembly && at < assembly->size;) {
    const char *line = assembly->data + at;
    const char *end = memchr(line, '\n', assembly->size - at);
    const size_t size = end ? (size_t)(end - line) : assembly->size - at;
    put(w, "module asm ");
    // An empty string would add no line, but one that ends in a newline adds just that.
    irv_ll_write_bytes(w->out, line, size ? size : 1);
    put_char(w, '\n');
    at += size + 1;
  }
}

static void write_entities(irv_ll_printer *w, size_t start) {
  const irv_module *module = w->module;
  if (module->first_comdat) start_section(w, start);
  for (const irv_comdat *comdat = module->first_comdat; comdat; comdat = comdat->next) {
    irv_print_name(w->out, '$', comdat->name);
    put(w, " = comdat ");
    put(w, irv_ll_by_number(irv_ll_comdat_kinds, comdat->kind)->name);
    put_char(w, '\n');
  }
  IRV_FOR_EACH_GLOBAL (global, module) {
    const irv_function *function = irv_as_function(&global->value);
    if (function || !global->previous) start_section(w, start);
    if (function)
      irv_ll_write_function(w, function);
    else
      irv_ll_write_global(w, global);
  }
  irv_ll_write_record_declarations(w);
  irv_ll_write_groups(w);
  irv_ll_write_all_metadata(w);
}

// Structs must be defined before they are used, but are known only afterwards.
static void insert_structs(irv_ll_printer *w, size_t start, size_t position) {
  if (!w->structs.items.count) return;
  irv_buffer *out = w->out;
  irv_buffer definitions = {0};
  w->out = &definitions;
  if (position > start) put_char(w, '\n');
  irv_ll_write_struct_definitions(w);
  if (position == start) put_char(w, '\n');
  w->out = out;
  irv_buffer_reserve(out, definitions.size);
  memmove(out->data + position + definitions.size, out->data + position, out->size - position);
  memcpy(out->data + position, definitions.data, definitions.size);
  out->size += definitions.size;
  irv_buffer_free(&definitions);
}

bool irv_print_module(irv_buffer *out, const irv_module *module, unsigned llvm,
                      irv_diagnostic *diagnostic) {
  irv_ll_printer w = {.out = out,
                      .module = module,
                      .llvm = llvm && llvm < IRV_LLVM_NEWEST ? llvm : IRV_LLVM_NEWEST,
                      .keep_old_expressions = !llvm,
                      .diagnostic = diagnostic};
  const size_t start = out->size;
  write_preamble(&w);
  const size_t position = out->size;
  write_entities(&w, start);
  insert_structs(&w, start, position);
  irv_ll_printer_free(&w);
  if (w.refused) out->size = start;
  return !w.refused;
}

static irv_ll_printer for_message(irv_buffer *out) {
  return (irv_ll_printer){.out = out, .llvm = IRV_LLVM_NEWEST};
}

void irv_print_function(irv_buffer *out, const irv_function *function) {
  irv_ll_printer w = for_message(out);
  irv_ll_write_function(&w, function);
  irv_ll_printer_free(&w);
}

void irv_print_inst(irv_buffer *out, const irv_inst *inst) {
  irv_ll_printer w = for_message(out);
  irv_ll_write_inst(&w, inst);
  irv_ll_printer_free(&w);
}

void irv_print_operand(irv_buffer *out, const irv_value *value) {
  irv_ll_printer w = for_message(out);
  irv_ll_write_operand(&w, value);
  irv_ll_printer_free(&w);
}

void irv_print_value(irv_buffer *out, const irv_value *value) {
  irv_ll_printer w = for_message(out);
  irv_ll_write_value(&w, value);
  irv_ll_printer_free(&w);
}

void irv_print_type(irv_buffer *out, const irv_type *type) {
  irv_ll_printer w = for_message(out);
  irv_ll_write_type(&w, type);
}

void irv_print_md(irv_buffer *out, const irv_md *md) {
  irv_ll_printer w = for_message(out);
  if (irv_as_node(md))
    irv_ll_write_node(&w, irv_as_node(md));
  else
    irv_ll_write_md(&w, md, true);
  irv_ll_printer_free(&w);
}

void irv_print_attr(irv_buffer *out, const irv_attr *attr) {
  irv_ll_printer w = for_message(out);
  irv_ll_write_attr(&w, attr, false);
}
