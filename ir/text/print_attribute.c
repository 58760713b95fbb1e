// Attributes and attribute groups.
#include "ir/text/printer.h"

// Writes the names of `table` that make up `bits`.
static void write_bits(irv_ll_printer *w, const irv_ll_spelling *table, uint64_t bits,
                       const char *separator) {
  for (const char *before = ""; table->name; table++) {
    if (!table->number || (bits & table->number) != table->number) continue;
    put(w, before);
    put(w, table->name);
    before = separator;
    bits &= ~(uint64_t)table->number;
  }
}

// Writes the one or two attributes that said these effects before LLVM 16.
static void write_old_memory(irv_ll_printer *w, irv_memory_effects effects) {
  const irv_ll_spelling *table = irv_ll_old_memory_attrs;
  const irv_ll_spelling *whole = irv_ll_by_number(table, effects);
  if (whole) put(w, whole->name);
  if (whole || effects == IRV_EFFECTS_ANY) return;
  for (const irv_ll_spelling *place = table; place->name; place++)
    for (const irv_ll_spelling *access = table; access < place; access++)
      if ((place->number & access->number) == effects) {
        put_prefix(w, place->name);
        put(w, access->name);
        return;
      }
  irv_buffer text = {0};
  irv_print_attr(&text, &(irv_attr){.kind = IRV_ATTR_MEMORY, .number = effects});
  irv_ll_refuse(w, "the attribute '%s'", irv_buffer_text(&text));
  irv_buffer_free(&text);
}

static void write_memory(irv_ll_printer *w, irv_memory_effects effects) {
  const irv_access other = irv_effects_at(effects, IRV_MEMORY_OTHER);
  size_t count = 0;
  if (other || !effects) {
    put(w, irv_ll_by_number(irv_ll_accesses, other)->name);
    count++;
  }
  for (const irv_ll_spelling *place = irv_ll_memory_places; place->name; place++) {
    const irv_access access = irv_effects_at(effects, (irv_memory_place)place->number);
    if (access == other) continue;
    require(w, place->since, "the kind of memory", place->name);
    put_comma(w, count++);
    put(w, place->name);
    put(w, ": ");
    put(w, irv_ll_by_number(irv_ll_accesses, access)->name);
  }
}

static void write_captured(irv_ll_printer *w, uint64_t parts) {
  if (!parts) put(w, "none");
  write_bits(w, irv_ll_captures, parts, ", ");
}

static void write_captures(irv_ll_printer *w, uint64_t number) {
  const uint64_t other = number & IRV_CAPTURE_ALL;
  const uint64_t returned = number >> 4;
  if (other || other == returned) write_captured(w, other);
  if (other == returned) return;
  put(w, other ? ", ret: " : "ret: ");
  write_captured(w, returned);
}

static void write_denormal_modes(irv_ll_printer *w, uint64_t modes) {
  put(w, irv_ll_by_number(irv_ll_denormal_modes, modes & 3)->name);
  if ((modes & 3) == modes >> 2) return;
  put_char(w, '|');
  put(w, irv_ll_by_number(irv_ll_denormal_modes, modes >> 2)->name);
}

static void write_denormal_environment(irv_ll_printer *w, uint64_t number) {
  const uint64_t all = number & 15, of_float = number >> 4;
  if (all || !of_float) write_denormal_modes(w, all);
  if (all == of_float) return;
  put(w, all ? ", float: " : "float: ");
  write_denormal_modes(w, of_float);
}

// Writes what stands in parentheses after an attribute that holds a number.
static void write_argument(irv_ll_printer *w, irv_attr_kind kind, uint64_t number) {
  switch (kind) {
  case IRV_ATTR_MEMORY: write_memory(w, (irv_memory_effects)number); break;
  case IRV_ATTR_CAPTURES: write_captures(w, number); break;
  case IRV_ATTR_DENORMAL_FPENV: write_denormal_environment(w, number); break;
  case IRV_ATTR_NOFPCLASS: write_bits(w, irv_ll_fp_classes, number, " "); break;
  case IRV_ATTR_UWTABLE:
    require(w, IRV_SINCE_UWTABLE_KIND, "the attribute", "uwtable(sync)");
    put(w, "sync");
    break;
  case IRV_ATTR_ALLOCKIND:
    put_char(w, '"');
    write_bits(w, irv_ll_alloc_kinds, number, ",");
    put_char(w, '"');
    break;
  case IRV_ATTR_ALLOCSIZE:
  case IRV_ATTR_VSCALE_RANGE:
    put_uint(w, number >> 32);
    if (kind == IRV_ATTR_ALLOCSIZE && (uint32_t)number == UINT32_MAX) break;
    put_char(w, ',');
    put_uint(w, (uint32_t)number);
    break;
  default: put_uint(w, number);
  }
}

static void write_bounds(irv_ll_printer *w, const irv_attr *attr) {
  const bool is_list = attr->kind == IRV_ATTR_INITIALIZES;
  for (size_t i = 0; i < attr->num_bounds; i++) {
    put_comma(w, i);
    if (is_list && i % 2 == 0) put_char(w, '(');
    if (!is_list && !i) {
      irv_ll_write_type(w, attr->bounds[0]->type);
      put_char(w, ' ');
    }
    irv_ll_write_integer(w, attr->bounds[i]);
    if (is_list && i % 2) put_char(w, ')');
  }
}

void irv_ll_write_attr(irv_ll_printer *w, const irv_attr *attr, bool in_group) {
  const irv_attr_kind kind = attr->kind;
  const irv_attr_info *info = &irv_attr_kinds[kind];
  if (irv_attr_is_unfamiliar(attr)) {
    require(w, IRV_LLVM_NEXT, "the attribute", attr->key->data);
    put(w, attr->key->data);
    if (attr->text) put(w, attr->text->data);
    return;
  }
  if (kind == IRV_ATTR_STRING) {
    irv_ll_write_string(w, attr->key);
    if (!attr->text) return;
    if (irv_symbol_is(attr->key, "frame-pointer")) {
      if (irv_symbol_is(attr->text, "reserved"))
        require(w, IRV_SINCE_RESERVED_FRAME_POINTER, "the frame pointer", attr->text->data);
      if (irv_symbol_is(attr->text, "non-leaf-no-reserve"))
        require(w, IRV_SINCE_NON_LEAF_NO_RESERVE, "the frame pointer", attr->text->data);
    }
    put_char(w, '=');
    irv_ll_write_string(w, attr->text);
    return;
  }
  if (w->llvm < info->since && kind == IRV_ATTR_MEMORY) {
    write_old_memory(w, (irv_memory_effects)attr->number);
    return;
  }
  if (w->llvm < info->since && kind == IRV_ATTR_CAPTURES && !attr->number) {
    put(w, "nocapture");
    return;
  }
  require(w, info->since, "the attribute", info->name);
  put(w, info->name);
  if (info->form == IRV_ATTR_FORM_PLAIN || (kind == IRV_ATTR_UWTABLE && attr->number != 1)) return;
  if (info->form == IRV_ATTR_FORM_OPTIONAL) {
    if (!attr->number) return;
    require(w, irv_ll_argument_since(kind), "an argument of", info->name);
  }
  if (kind == IRV_ATTR_ALIGN || (kind == IRV_ATTR_ALIGNSTACK && in_group)) {
    put_char(w, in_group ? '=' : ' ');
    put_uint(w, attr->number);
    return;
  }
  put_char(w, '(');
  if (info->form == IRV_ATTR_FORM_TYPE)
    irv_ll_write_type(w, attr->type);
  else if (info->form == IRV_ATTR_FORM_RANGES)
    write_bounds(w, attr);
  else
    write_argument(w, kind, attr->number);
  put_char(w, ')');
}

static void write_set(irv_ll_printer *w, const irv_attr_set *set, bool in_group) {
  for (size_t i = 0; set && i < set->count; i++) {
    put_char(w, ' ');
    irv_ll_write_attr(w, &set->items[i], in_group);
  }
}

void irv_ll_write_result_attrs(irv_ll_printer *w, const irv_attr_set *set) {
  for (size_t i = 0; set && i < set->count; i++) {
    irv_ll_write_attr(w, &set->items[i], false);
    put_char(w, ' ');
  }
}

void irv_ll_write_attrs(irv_ll_printer *w, const irv_attr_set *set) { write_set(w, set, false); }

void irv_ll_write_function_attrs(irv_ll_printer *w, const irv_attr_set *set) {
  // Before LLVM 16, memory(readwrite) is said by saying nothing, and a group may not be empty.
  if (!set || (w->llvm < IRV_SINCE_MEMORY_ATTRIBUTE && set->count == 1 &&
               irv_attr_number(set, IRV_ATTR_MEMORY) == IRV_EFFECTS_ANY))
    return;
  if (!w->module) {
    write_set(w, set, false);
    return;
  }
  put(w, " #");
  put_uint(w, irv_ll_number(&w->groups, set));
}

void irv_ll_write_groups(irv_ll_printer *w) {
  for (size_t i = 0; i < w->groups.items.count; i++) {
    put(w, i ? "attributes #" : "\nattributes #");
    put_uint(w, w->groups.first + i);
    put(w, " = {");
    write_set(w, w->groups.items.items[i], true);
    put(w, " }\n");
  }
}
