// Types.
#include "ir/text/printer.h"

// Returns the name that a struct is written as. Two types of one name, from different modules, may
// meet in a third, and numbered ones must be renumbered without gaps.
static const irv_symbol *written_name(irv_ll_printer *w, const irv_type *type) {
  const irv_symbol *name = w->module ? irv_map_get(&w->struct_names, type) : type->name;
  if (name) return name;
  irv_ll_number(&w->structs, type);
  name = type->name;
  for (size_t suffix = 0; type->numbered ? !suffix : !irv_map_add(&w->taken_names, name);
       suffix++) {
    char *text = type->numbered ? irv_format("%u", w->num_numbered_structs++)
                                : irv_format("%s.%zu", type->name->data, suffix);
    name = irv_intern_text(type->context, text);
    free(text);
  }
  irv_map_put(&w->struct_names, type, (void *)name);
  return name;
}

static void write_members(irv_ll_printer *w, const irv_type *type) {
  for (size_t i = 0; i < type->num_members; i++) {
    put_comma(w, i);
    irv_ll_write_type(w, type->members[i]);
  }
}

static void write_struct_body(irv_ll_printer *w, const irv_type *type) {
  if (type->opaque) {
    put(w, "opaque");
    return;
  }
  if (type->packed) put_char(w, '<');
  put(w, type->num_members ? "{ " : "{");
  write_members(w, type);
  put(w, type->num_members ? " }" : "}");
  if (type->packed) put_char(w, '>');
}

static void write_target(irv_ll_printer *w, const irv_type *type) {
  require(w, IRV_SINCE_TARGET_TYPES, "the target type", type->name->data);
  put(w, "target(");
  irv_ll_write_string(w, type->name);
  put_comma(w, type->num_members);
  write_members(w, type);
  for (size_t i = 0; i < type->count; i++) {
    put(w, ", ");
    put_uint(w, type->numbers[i]);
  }
  put_char(w, ')');
}

void irv_ll_write_type(irv_ll_printer *w, const irv_type *type) {
  if (!type) {
    put(w, "<no type>");
    return;
  }
  switch (type->kind) {
  case IRV_TYPE_INT:
    put_char(w, 'i');
    put_uint(w, type->bits);
    break;
  case IRV_TYPE_BYTE:
    require(w, IRV_SINCE_BYTE_TYPE, "the type", "byte");
    put_char(w, 'b');
    put_uint(w, type->bits);
    break;
  case IRV_TYPE_POINTER:
    put(w, "ptr");
    if (!type->address_space) break;
    put_char(w, ' ');
    irv_ll_write_address_space(w, type->address_space);
    break;
  case IRV_TYPE_VECTOR:
  case IRV_TYPE_ARRAY:
    put_char(w, irv_type_is_vector(type) ? '<' : '[');
    if (type->scalable) put(w, "vscale x ");
    put_uint(w, type->count);
    put(w, " x ");
    irv_ll_write_type(w, type->element);
    put_char(w, irv_type_is_vector(type) ? '>' : ']');
    break;
  case IRV_TYPE_STRUCT:
    if (!type->name) {
      write_struct_body(w, type);
    } else if (type->numbered) {
      put_char(w, '%');
      put(w, written_name(w, type)->data);
    } else {
      irv_print_name(w->out, '%', written_name(w, type));
    }
    break;
  case IRV_TYPE_FUNCTION:
    irv_ll_write_type(w, type->element);
    put(w, " (");
    write_members(w, type);
    if (type->variadic) put(w, type->num_members ? ", ..." : "...");
    put_char(w, ')');
    break;
  case IRV_TYPE_TARGET: write_target(w, type); break;
  default: put(w, irv_type_kind_spelling(type->kind));
  }
}

void irv_ll_write_struct_definitions(irv_ll_printer *w) {
  for (size_t i = 0; i < w->structs.items.count; i++) {
    const irv_type *type = w->structs.items.items[i];
    irv_ll_write_type(w, type);
    put(w, " = type ");
    write_struct_body(w, type);
    put_char(w, '\n');
  }
}
