#include "ir/dag/graphviz.h"

#include "ir/core/debug_info.h"
#include "ir/core/inst.h"
#include "ir/dag/query.h"
#include "ir/text/print.h"

#include <inttypes.h>

static void print_type(irv_buffer *out, const irv_type *type) {
  if (irv_type_is_void(type))
    irv_buffer_puts(out, "ch");
  else
    irv_print_type(out, type);
}

static void print_access(irv_buffer *out, const irv_dag_node *node) {
  static const char *const extensions[] = {"", " anyext", " zext", " sext"};
  static const char *const indexings[] = {"", " pre-indexed", " post-indexed"};
  const irv_dag_attrs *attrs = &node->attrs;
  irv_buffer_printf(out, "%s%s%s ", indexings[attrs->indexing], extensions[attrs->extension],
                    irv_dag_is_truncating(node) ? " trunc" : "");
  if (irv_dag_meaning(node) == IRV_DAG_ATOMIC_RMW)
    irv_buffer_printf(out, "%s ", irv_rmws[attrs->rmw].name);
  if (attrs->type) irv_print_type(out, attrs->type);
  if (attrs->ordering) irv_buffer_printf(out, " %s", irv_ordering_name(attrs->ordering));
  irv_buffer_printf(out, " align %" PRIu64, irv_align_bytes(attrs->align));
  if (!attrs->source) return;
  irv_buffer_puts(out, " at ");
  irv_print_value(out, attrs->source);
  if (attrs->source_offset) irv_buffer_printf(out, "%+" PRId64, attrs->source_offset);
}

// Appends the opcode and what tells the node from others with it.
static void print_operation(irv_buffer *out, const irv_dag_node *node) {
  const irv_dag_attrs *attrs = &node->attrs;
  const irv_dag_opcode meaning = irv_dag_meaning(node);
  irv_buffer_puts(out, irv_dag_opcodes[node->opcode].name);
  if (node->opcode == IRV_DAG_LIBCALL) irv_buffer_printf(out, " %s", irv_dag_opcodes[meaning].name);
  for (unsigned bit = 0; bit < IRV_NUM_FLAGS; bit++)
    if (attrs->flags >> bit & 1) irv_buffer_printf(out, " %s", irv_flag_name((irv_flag)(1 << bit)));
  if (meaning == IRV_DAG_ICMP || meaning == IRV_DAG_FCMP)
    irv_buffer_printf(out, " %s", irv_predicate_name(attrs->predicate));
  if (irv_dag_opcode_has(meaning, IRV_DAG_TRAIT_MEMORY)) {
    print_access(out, node);
  } else if (attrs->type) {
    irv_buffer_putc(out, ' ');
    irv_print_type(out, attrs->type);
  }
  if (attrs->location)
    irv_buffer_printf(out, " line %" PRIu64, irv_di_number(attrs->location, IRV_DI_LINE));
  if (!attrs->value || meaning == IRV_DAG_CALL) return;
  irv_buffer_putc(out, ' ');
  if (meaning == IRV_DAG_OPAQUE && irv_as_inst(attrs->value))
    irv_buffer_puts(out, irv_inst_name(irv_as_inst(attrs->value)));
  else
    irv_print_value(out, attrs->value);
}

void irv_dag_print_node(irv_buffer *out, const irv_dag_node *node) {
  irv_buffer_printf(out, "t%" PRIu32 ":", node->id);
  for (size_t i = 0; i < node->types->count; i++) {
    irv_buffer_puts(out, i ? ", " : " ");
    print_type(out, node->types->items[i]);
  }
  irv_buffer_puts(out, node->types->count ? " = " : " ");
  print_operation(out, node);
  for (size_t i = 0; i < node->num_operands; i++) {
    const irv_dag_value operand = irv_dag_operand(node, i);
    irv_buffer_printf(out, "%st%" PRIu32, i ? ", " : " (", operand.node->id);
    if (operand.result) irv_buffer_printf(out, ":%" PRIu32, operand.result);
  }
  if (node->num_operands) irv_buffer_putc(out, ')');
}

// Appends text with a backslash before each of the `special` characters, and empties `text`.
static void move_escaped(irv_buffer *out, irv_buffer *text, const char *special) {
  for (size_t i = 0; i < text->size; i++) {
    const char c = text->data[i];
    if (c == '&') {
      irv_buffer_puts(out, "&amp;");
      continue;
    }
    if (strchr(special, c)) irv_buffer_putc(out, '\\');
    irv_buffer_putc(out, c);
  }
  text->size = 0;
}

// A record of three rows: operands, operation, results.
static void print_record(irv_buffer *out, const irv_dag *dag, const irv_dag_node *node,
                         irv_buffer *text) {
  static const char special[] = "\"\\{}|<>";
  irv_buffer_printf(out, "  t%" PRIu32 " [label=\"{", node->id);
  for (size_t i = 0; i < node->num_operands; i++)
    irv_buffer_printf(out, "%c<in%zu>%zu", i ? '|' : '{', i, i);
  irv_buffer_printf(out, "%st%" PRIu32 ": ", node->num_operands ? "}|" : "", node->id);
  if (node == dag->root)
    irv_buffer_puts(text, "root");
  else
    print_operation(text, node);
  move_escaped(out, text, special);
  for (size_t i = 0; i < node->types->count; i++) {
    irv_buffer_printf(out, "%s<out%zu>", i ? "|" : "|{", i);
    print_type(text, node->types->items[i]);
    move_escaped(out, text, special);
  }
  irv_buffer_puts(out, node->types->count ? "}}\"];\n" : "}\"];\n");
}

void irv_dag_print_graphviz(irv_buffer *out, const irv_dag *dag, const char *title) {
  irv_buffer text = {0};
  irv_buffer_puts(out, "digraph {\n  label=\"");
  irv_buffer_puts(&text, title);
  move_escaped(out, &text, "\"\\");
  irv_buffer_puts(out, "\";\n  labelloc=t;\n  node [shape=record];\n");
  irv_dag_nodes order = {0};
  irv_dag_topological_order(dag, &order);
  for (size_t n = 0; n < order.count; n++) {
    const irv_dag_node *node = order.items[n];
    print_record(out, dag, node, &text);
    for (size_t i = 0; i < node->num_operands; i++) {
      const irv_dag_value operand = irv_dag_operand(node, i);
      irv_buffer_printf(out, "  t%" PRIu32 ":out%" PRIu32 ":s -> t%" PRIu32 ":in%zu:n%s;\n",
                        operand.node->id, operand.result, node->id, i,
                        irv_type_is_void(irv_dag_type(operand)) ? " [style=dashed, color=blue]"
                                                                : "");
    }
  }
  irv_buffer_puts(out, "}\n");
  IRV_VEC_FREE(order);
  irv_buffer_free(&text);
}
