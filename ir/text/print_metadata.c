// Metadata, attachments and debug records.
#include "ir/core/attachment.h"
#include "ir/core/constant.h"
#include "ir/core/debug_info.h"
#include "ir/core/named_md.h"
#include "ir/text/printer.h"

// Fixed text, padded so that writing it takes neither strlen() nor a call of memcpy().
typedef struct label {
  char text[47];
  uint8_t size;
} label;

#define LABEL(text) {text, sizeof(text) - 1},
#define FIELD_LABEL(name, spelling) LABEL(spelling ": ")
#define KIND_LABEL(name, spelling) LABEL("!" spelling)
static const label field_labels[] = {IRV_DI_FIELD_TABLE(FIELD_LABEL)};
static const label kind_labels[] = {IRV_NODE_KIND_TABLE(KIND_LABEL)};

static void put_label(irv_ll_printer *w, const label *item) {
  irv_buffer_add_padded(w->out, item, item->size, sizeof *item);
}

// Says whether every release knows a constant's name. Any other is written as a number for all
// but the newest.
static bool is_old_constant(irv_dwarf_group group, uint64_t number) {
  switch (group) {
  case IRV_DWARF_TAG: return number < 0x4200;
  case IRV_DWARF_ENCODING: return number <= IRV_DW_ATE_ASCII;
  case IRV_DWARF_LANGUAGE: return number <= IRV_DW_LANG_BLISS;
  case IRV_DWARF_CONVENTION: return number < 0xC0;
  case IRV_DWARF_FLAG: return number != IRV_DIFlagNameIsSimplified;
  default: return true;
  }
}

static void write_named(irv_ll_printer *w, irv_dwarf_group group, uint64_t number) {
  const char *name = irv_dwarf_name(group, number);
  if (group == IRV_DWARF_NAME_TABLE_KIND && number == 3)
    require(w, IRV_SINCE_APPLE_NAME_TABLE, "the name table", name);
  if (group == IRV_DWARF_LANGUAGE_NAME && number == 0x29 && w->llvm < IRV_SINCE_HIP_NAME)
    name = NULL;
  if (name && (w->llvm >= IRV_SINCE_DWARF_NAMES || is_old_constant(group, number)))
    put(w, name);
  else
    put_uint(w, number);
}

static void write_flags(irv_ll_printer *w, irv_dwarf_group group, uint64_t flags) {
  size_t count;
  const irv_dwarf_constant *constants = irv_dwarf_constants(group, &count);
  const char *before = "";
  for (size_t i = 0; i < count && flags; i++) {
    const uint64_t flag = constants[i].number;
    if (!flag || (flags & flag) != flag) continue;
    put(w, before);
    write_named(w, group, flag);
    before = " | ";
    flags &= ~flag;
  }
  if (!flags && *before) return;
  put(w, before);
  put_uint(w, flags);
}

static void write_number_field(irv_ll_printer *w, const irv_di_rule *rule, uint64_t number) {
  switch (rule->form) {
  case IRV_DI_FORM_BOOL: put(w, number ? "true" : "false"); break;
  case IRV_DI_FORM_SIGNED: put_int(w, (int64_t)number); break;
  case IRV_DI_FORM_NAMED: write_named(w, rule->group, number); break;
  case IRV_DI_FORM_FLAGS: write_flags(w, rule->group, number); break;
  default: put_uint(w, number);
  }
}

static void write_operand_field(irv_ll_printer *w, const irv_di_rule *rule, const irv_md *md) {
  const irv_value *value = irv_md_value(md);
  const uint32_t bits = value && value->kind == IRV_VALUE_INT ? value->type->bits : 0;
  if (rule->form == IRV_DI_FORM_STRING && (!md || irv_md_text(md))) {
    irv_ll_write_string(w, irv_md_text(md));
  } else if ((rule->form == IRV_DI_FORM_BIG && bits) ||
             (rule->form == IRV_DI_FORM_BOUND && bits == 64)) {
    irv_ll_write_integer(w, value);
  } else if (rule->form == IRV_DI_FORM_SIZE && bits == 64) {
    put_uint(w, irv_const_low_bits(value));
  } else {
    if (rule->form == IRV_DI_FORM_STRING || rule->form == IRV_DI_FORM_BIG ||
        (rule->form == IRV_DI_FORM_SIZE && w->llvm < IRV_SINCE_DEBUG_SIZE_METADATA))
      irv_ll_refuse(w, "such metadata in the debug-info field '%s'",
                    irv_di_field_name(rule->field));
    irv_ll_write_md(w, md, false);
  }
}

static void write_list(irv_ll_printer *w, const irv_md_node *node, size_t first) {
  for (size_t i = first; i < node->num_operands; i++) {
    put_comma(w, i - first);
    irv_ll_write_md(w, irv_node_operand(node, i), node->kind == IRV_NODE_ARG_LIST);
  }
}

static void start_field(irv_ll_printer *w, const irv_di_rule *rule, size_t index) {
  if (rule->since) require(w, rule->since, "the debug-info field", irv_di_field_name(rule->field));
  put_comma(w, index);
  put_label(w, &field_labels[rule->field]);
}

static void write_fields(irv_ll_printer *w, const irv_md_node *node) {
  const irv_di_schema schema = irv_di_schemas[node->kind];
  const uint64_t *number = irv_node_numbers(node), *numbers_end = number + node->num_numbers;
  size_t operands = 0;
  size_t written = 0;
  for (size_t i = 0; i < schema.count; i++) {
    const irv_di_rule *rule = &schema.rules[i];
    const bool always = rule->traits & (IRV_DI_REQUIRED | IRV_DI_ALWAYS);
    if (irv_di_is_operand(rule)) {
      const irv_md *md = operands < node->num_operands ? node->operands[operands].md : NULL;
      operands++;
      if (!md && !always) continue;
      start_field(w, rule, written++);
      write_operand_field(w, rule, md);
    } else {
      const uint64_t value = number < numbers_end ? *number++ : rule->fallback;
      if (value == rule->fallback && !always) continue;
      start_field(w, rule, written++);
      write_number_field(w, rule, value);
    }
  }
  if (node->kind != IRV_NODE_GENERIC || node->num_operands <= operands) return;
  put(w, ", operands: {");
  write_list(w, node, operands);
  put_char(w, '}');
}

static void write_elements(irv_ll_printer *w, const irv_md_node *expression) {
  const uint64_t *elements = irv_node_numbers(expression);
  for (size_t i = 0; i < expression->num_numbers;) {
    const uint64_t op = elements[i];
    if (op == IRV_DW_OP_LLVM_extract_bits_sext || op == IRV_DW_OP_LLVM_extract_bits_zext)
      require(w, IRV_SINCE_DEBUG_EXTRACT_BITS, "the debug-info operation",
              irv_dwarf_name(IRV_DWARF_OP, op));
    put_comma(w, i++);
    write_named(w, IRV_DWARF_OP, op);
    for (size_t j = 0; j < irv_dwarf_op_arguments(op) && i < expression->num_numbers; j++, i++) {
      put(w, ", ");
      if (op == IRV_DW_OP_LLVM_convert && j == 1)
        write_named(w, IRV_DWARF_ENCODING, elements[i]);
      else
        put_uint(w, elements[i]);
    }
  }
}

static void write_contents(irv_ll_printer *w, const irv_md_node *node) {
  const bool is_tuple = node->kind == IRV_NODE_TUPLE;
  const unsigned since = irv_di_schemas[node->kind].since;
  if (since) require(w, since, "the node", irv_node_kind_name(node->kind));
  put_label(w, &kind_labels[node->kind]);
  put_char(w, is_tuple ? '{' : '(');
  if (is_tuple || node->kind == IRV_NODE_ARG_LIST)
    write_list(w, node, 0);
  else if (node->kind == IRV_NODE_EXPRESSION)
    write_elements(w, node);
  else
    write_fields(w, node);
  put_char(w, is_tuple ? '}' : ')');
}

void irv_ll_write_node(irv_ll_printer *w, const irv_md_node *node) {
  if (node->storage == IRV_TEMPORARY) {
    irv_ll_refuse(w, "a temporary metadata node");
    put(w, "<temporary> ");
  }
  if (node->storage == IRV_DISTINCT) put(w, "distinct ");
  write_contents(w, node);
}

static bool holds_only_handles(const irv_md_node *node) {
  for (size_t i = 0; i < node->num_operands; i++)
    if (!irv_md_value(irv_node_operand(node, i))) return false;
  return true;
}

// Returns a node's number, first giving it the next one if need be. An index that an earlier writer
// left behind does not lead back to the node, so none needs clearing.
static uint32_t node_number(irv_ll_printer *w, const irv_md_node *node) {
  irv_md *md = irv_node_md(node);
  if (md->index >= w->nodes.count || w->nodes.items[md->index] != node) {
    md->index = (uint32_t)w->nodes.count;
    IRV_PUSH(w->nodes, node);
  }
  return w->first_node + md->index;
}

void irv_ll_write_md(irv_ll_printer *w, const irv_md *md, bool allow_local) {
  const irv_md_node *node = irv_as_node(md);
  if (!md) {
    put(w, "null");
  } else if (irv_md_text(md)) {
    put_char(w, '!');
    irv_ll_write_string(w, irv_md_text(md));
  } else if (!node) {
    if (!allow_local && irv_is_local(irv_md_value(md)))
      irv_ll_refuse(w, "a function's own value in a metadata node");
    irv_ll_write_operand(w, irv_md_value(md));
  } else if (node->kind == IRV_NODE_EXPRESSION ||
             (node->kind == IRV_NODE_ARG_LIST && allow_local && holds_only_handles(node))) {
    write_contents(w, node);
  } else {
    if (node->kind == IRV_NODE_ARG_LIST)
      irv_ll_refuse(w, "a !DIArgList outside a debug record, or of anything but values");
    put_char(w, '!');
    put_uint(w, node_number(w, node));
  }
}

static void write_md_name(irv_ll_printer *w, const irv_symbol *name) {
  put_char(w, '!');
  size_t plain = 0;
  if (!irv_ll_char_is(*name->data, IRV_LL_DIGIT))
    while (irv_ll_char_is(name->data[plain], IRV_LL_NAME)) plain++;
  irv_buffer_add(w->out, name->data, plain);
  for (size_t i = plain; i < name->size; i++) {
    const char c = name->data[i];
    if (irv_ll_char_is(c, IRV_LL_NAME) && (i || !irv_ll_char_is(c, IRV_LL_DIGIT)))
      put_char(w, c);
    else
      irv_buffer_printf(w->out, "\\%02X", (unsigned char)c);
  }
}

void irv_ll_write_attachments(irv_ll_printer *w, const irv_value *owner, bool after_comma) {
  for (const irv_attachment *item = irv_attachments(owner); item; item = item->next) {
    if (after_comma) put_char(w, ',');
    put_char(w, ' ');
    if (item->kind == IRV_KIND_DBG)
      put(w, "!dbg");
    else
      write_md_name(w, irv_md_kind_name(irv_value_context(owner), item->kind));
    put_char(w, ' ');
    irv_ll_write_md(w, item->use.md, false);
  }
}

static void write_record(irv_ll_printer *w, const irv_record *record) {
  const char *name = irv_record_kind_name(record->kind);
  const bool as_call = w->llvm < IRV_SINCE_DEBUG_RECORDS;
  if (record->kind == IRV_RECORD_ASSIGN)
    require(w, IRV_SINCE_DEBUG_ASSIGN, "the debug record", name);
  if (record->kind == IRV_RECORD_DECLARE_VALUE)
    require(w, IRV_SINCE_DEBUG_DECLARE_VALUE, "the debug record", name);
  w->record_kinds |= (unsigned)as_call << record->kind;
  put(w, as_call ? "  call void @llvm.dbg." : "    #dbg_");
  put(w, name);
  put_char(w, '(');
  const irv_record_field *fields = irv_ll_record_fields(record->kind);
  for (size_t i = 0; !i || fields[i - 1] != IRV_RECORD_DEBUG_LOC; i++) {
    const irv_md *md = record->fields[fields[i]].md;
    if (!md) irv_ll_refuse(w, "a debug record that lacks its location or another field");
    if (as_call && fields[i] == IRV_RECORD_DEBUG_LOC) {
      put(w, "), !dbg ");
    } else {
      put_comma(w, i);
      if (as_call) put(w, "metadata ");
    }
    irv_ll_write_md(w, md, fields[i] == IRV_RECORD_OPERAND || fields[i] == IRV_RECORD_ADDRESS);
  }
  put(w, as_call ? "\n" : ")\n");
}

void irv_ll_write_records(irv_ll_printer *w, const irv_record *first) {
  for (const irv_record *record = first; record; record = record->next) write_record(w, record);
}

void irv_ll_write_record_declarations(irv_ll_printer *w) {
  const unsigned wanted = w->record_kinds & ~(w->progress ? w->progress->record_kinds : 0);
  for (irv_record_kind kind = 0; kind <= IRV_RECORD_LABEL; kind++) {
    if (!(wanted >> kind & 1)) continue;
    char *name = irv_format("llvm.dbg.%s", irv_record_kind_name(kind));
    if (!irv_module_find_function(w->module, name)) {
      irv_buffer_printf(w->out, "\ndeclare void @%s(metadata", name);
      for (const irv_record_field *field = irv_ll_record_fields(kind) + 1;
           *field != IRV_RECORD_DEBUG_LOC; field++)
        put(w, ", metadata");
      put(w, ")\n");
    }
    free(name);
  }
}

// Returns a module flag without the behaviour Min, which came in LLVM 15. Such flags then had Max
// or Error, and only linking can tell the difference.
static const irv_md_node *without_minimum(const irv_md_node *flag) {
  enum { ERROR = 1, MAXIMUM = 7, MINIMUM = 8 };
  const irv_value *behaviour =
      flag->num_operands == 3 ? irv_md_value(irv_node_operand(flag, 0)) : NULL;
  uint64_t number;
  if (!behaviour || !irv_const_to_uint(behaviour, &number) || number != MINIMUM) return flag;
  irv_md *key = irv_node_operand(flag, 1);
  number = irv_symbol_is(irv_md_text(key), "PIC Level") ? MAXIMUM : ERROR;
  irv_md *operands[] = {irv_md_handle_get(irv_const_uint(behaviour->type, number)), key,
                        irv_node_operand(flag, 2)};
  return irv_node_tuple(flag->context, operands, IRV_COUNT_OF(operands));
}

void irv_ll_write_all_metadata(irv_ll_printer *w) {
  if (w->module->first_named_md) put_char(w, '\n');
  for (const irv_named_md *list = w->module->first_named_md; list; list = list->next) {
    const bool is_flags = irv_symbol_is(list->name, "llvm.module.flags");
    if (w->progress && is_flags) {
      if (w->progress->has_flags) continue;
      w->progress->has_flags = true;
    }
    write_md_name(w, list->name);
    put(w, " = !{");
    for (size_t i = 0; i < list->count; i++) {
      put_comma(w, i);
      const irv_md_node *node = irv_named_md_operand(list, i);
      irv_ll_write_md(w,
                      irv_node_md(is_flags && w->llvm < IRV_SINCE_MINIMUM_MODULE_FLAG
                                      ? without_minimum(node)
                                      : node),
                      false);
    }
    put(w, "}\n");
  }
  if (w->nodes.count) put_char(w, '\n');
  for (size_t i = 0; i < w->nodes.count; i++) {
    put_char(w, '!');
    put_uint(w, w->first_node + i);
    put(w, " = ");
    irv_ll_write_node(w, w->nodes.items[i]);
    put_char(w, '\n');
  }
}
