// The top level of a module, and the writer's entry points.
#include "ir/core/layout.h"
#include "ir/text/old_intrinsic.h"
#include "ir/text/printer.h"

#include <limits.h>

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

static void write_assembly_properties(irv_ll_printer *w, const irv_assembly_part *part) {
  if (!part || (!part->features && !part->cpu)) return;
  require(w, IRV_SINCE_ASSEMBLY_PROPERTIES, "the properties of", "module asm");
  put(w, part->features ? "(target_features: " : "(");
  if (part->features) irv_ll_write_string(w, part->features);
  if (part->cpu) put(w, part->features ? ", target_cpu: " : "target_cpu: ");
  if (part->cpu) irv_ll_write_string(w, part->cpu);
  put_char(w, ')');
}

static void write_preamble(irv_ll_printer *w) {
  const size_t start = w->out->size;
  const irv_symbol *assembly = w->module->assembly;
  write_setting(w, "source_filename", w->module->source_filename);
  write_setting(w, "target datalayout", w->module->layout->text);
  write_setting(w, "target triple", w->module->triple);
  if (assembly) start_section(w, start);
  const irv_assembly_part *part = NULL, *next = w->module->assembly_parts;
  for (size_t at = 0; assembly && at < assembly->size;) {
    for (; next && next->start <= at; next = next->next) part = next;
    const char *line = assembly->data + at;
    const char *end = memchr(line, '\n', assembly->size - at);
    const size_t size = end ? (size_t)(end - line) : assembly->size - at;
    put(w, "module asm");
    write_assembly_properties(w, part);
    put_char(w, ' ');
    // An empty string would add no line, but one that ends in a newline adds just that.
    irv_ll_write_bytes(w->out, line, size ? size : 1);
    put_char(w, '\n');
    at += size + 1;
  }
}

// Says whether a function is the unused declaration of an intrinsic that the release lacks, or has
// with another signature.
static bool is_stray_intrinsic(const irv_ll_printer *w, const irv_function *function) {
  const irv_value *value = irv_function_value(function);
  const unsigned since = irv_intrinsics[function->intrinsic].since;
  return w->limit < since && (since <= IRV_LLVM_DEFAULT || !irv_ll_old_form(function->intrinsic)) &&
         !function->first && !value->uses && !value->has_handle;
}

// Says whether an earlier part declared a global, and notes that this one has.
static bool was_declared(irv_ll_printer *w, const irv_global *global) {
  const irv_symbol *name = global->value.name;
  if (!w->progress || !name || !irv_global_is_declaration(global)) return false;
  irv_module *declared = w->progress->declared;
  name = irv_intern(declared->context, name->data, name->size);
  if (irv_module_find(declared, name)) return true;
  irv_global_create(declared, IRV_VALUE_VARIABLE, name, irv_type_int(declared->context, 8), 0);
  return false;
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
    if ((function && is_stray_intrinsic(w, function)) || was_declared(w, global)) continue;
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

bool irv_print_module_part(irv_buffer *out, const irv_module *module, unsigned llvm,
                           irv_print_progress *progress, irv_diagnostic *diagnostic) {
  irv_ll_printer w = {.out = out,
                      .module = module,
                      .llvm = llvm ? llvm : IRV_MAX(module->written_by, IRV_LLVM_DEFAULT),
                      .limit = llvm ? llvm : UINT_MAX,
                      .keep_old_constants = !llvm,
                      .diagnostic = diagnostic,
                      .progress = progress,
                      .first_node = progress ? progress->nodes : 0,
                      .groups.first = progress ? progress->groups : 0};
  const size_t start = out->size;
  if (!progress || !progress->declared) write_preamble(&w);
  if (progress && !progress->declared) progress->declared = irv_module_create(irv_context_create());
  const size_t position = out->size;
  write_entities(&w, start);
  insert_structs(&w, start, position);
  if (progress) {
    progress->nodes += (uint32_t)w.nodes.count;
    progress->groups += (uint32_t)w.groups.items.count;
    progress->record_kinds |= w.record_kinds;
  }
  irv_ll_printer_free(&w);
  if (w.refused) out->size = start;
  return !w.refused;
}

void irv_print_progress_free(irv_print_progress *progress) {
  if (progress->declared) irv_context_destroy(progress->declared->context);
  *progress = (irv_print_progress){0};
}

bool irv_print_module(irv_buffer *out, const irv_module *module, unsigned llvm,
                      irv_diagnostic *diagnostic) {
  return irv_print_module_part(out, module, llvm, NULL, diagnostic);
}

static irv_ll_printer for_message(irv_buffer *out) {
  return (irv_ll_printer){.out = out, .llvm = IRV_LLVM_DEFAULT, .limit = UINT_MAX};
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
