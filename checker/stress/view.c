#include "checker/stress/view.h"

#include "ir/core/constant.h"
#include "ir/support/hash.h"
#include "ir/support/map.h"
#include "ir/text/print.h"

static inline void add(irv_objects *edges, uint32_t label, irv_sort sort, const void *address) {
  IRV_PUSH(*edges, (irv_object){(void *)address, sort, label});
}

// Weak but quick: it only has to tell a changed field from an unchanged one.
static inline uint64_t fold(uint64_t hash, uint64_t word) {
  return (hash + word) * 0x9e3779b97f4a7c15U + (hash >> 32);
}

static uint64_t operation_contents(const irv_operation *op) {
  const uint64_t small = op->predicate | (uint64_t)op->align << 8 | (uint64_t)op->ordering << 16 |
                         (uint64_t)op->failure_ordering << 20 | (uint64_t)op->scope << 24 |
                         (uint64_t)op->rmw << 32 | (uint64_t)op->tail << 40 |
                         (uint64_t)op->has_unwind << 44 | (uint64_t)op->calling_convention << 48;
  return fold(fold(small, (uintptr_t)op->type + 3 * (uintptr_t)op->attrs),
              (uintptr_t)op->bundles + 3 * (uintptr_t)op->indices);
}

static uint64_t global_contents(const irv_global *global) {
  const irv_global_properties *props = &global->props;
  // LLVM's text leaves dso_local out where it is implied.
  const bool dso_local = props->dso_local || irv_global_is_local(global) ||
                         (props->visibility && props->linkage != IRV_LINKAGE_EXTERN_WEAK);
  const uint64_t small = props->linkage | (uint64_t)props->visibility << 8 |
                         (uint64_t)props->thread_local_mode << 12 |
                         (uint64_t)props->unnamed_addr << 16 | (uint64_t)props->align << 24 |
                         (uint64_t)dso_local << 32 | (uint64_t)props->is_constant << 33 |
                         (uint64_t)props->calling_convention << 48;
  return fold(fold(small, (uintptr_t)global->value_type + 3 * (uintptr_t)props->attrs),
              (uintptr_t)props->section + (props->comdat ? 3 * (uintptr_t)props->comdat->name : 0));
}

static void add_records(irv_objects *edges, const irv_record *record) {
  for (; record; record = record->next) add(edges, IRV_EDGE_PART, IRV_SORT_RECORD, record);
}

static void add_attachments(irv_objects *edges, const irv_attachment *it) {
  for (; it; it = it->next)
    add(edges, IRV_EDGE_ATTACHMENT + it->kind, IRV_SORT_METADATA, it->use.md);
}

static void view_global(const irv_global *global, irv_shape *shape, irv_objects *edges) {
  const irv_function *function = irv_as_function(&global->value);
  shape->contents = global_contents(global);
  for (uint32_t i = 0; function && i < function->num_arguments; i++)
    add(edges, IRV_EDGE_ARGUMENT, IRV_SORT_VALUE, &function->arguments[i]);
  for (const irv_block *block = function ? function->first : NULL; block; block = block->next)
    add(edges, IRV_EDGE_PART, IRV_SORT_VALUE, block);
  add_attachments(edges, global->attachments);
}

static void view_value(const irv_value *value, irv_shape *shape, irv_objects *edges) {
  shape->type = value->type;
  shape->name = value->name;
  shape->kind = value->kind;
  shape->uniqued = irv_is_uniqued(value) || value->kind == IRV_VALUE_METADATA;
  for (uint32_t i = 0; i < value->num_operands; i++)
    add(edges, IRV_EDGE_OPERAND, IRV_SORT_VALUE, value->operands[i].value);
  switch (value->kind) {
  case IRV_VALUE_INST:
    add_attachments(edges, irv_as_inst(value)->attachments);
    __attribute__((fallthrough));
  case IRV_VALUE_EXPR: {
    const irv_operation *op = irv_operation_of(value);
    shape->contents = operation_contents(op);
    shape->flags = op->flags;
    shape->detail = op->code;
    break;
  }
  case IRV_VALUE_BLOCK:
    IRV_FOR_EACH_INST (inst, irv_as_block(value)) {
      add_records(edges, inst->records);
      add(edges, IRV_EDGE_PART, IRV_SORT_VALUE, inst);
    }
    add_records(edges, irv_as_block(value)->trailing_records);
    break;
  case IRV_VALUE_INT:
  case IRV_VALUE_FLOAT:
    for (size_t i = 0; i < irv_words_for(value->type->bits); i++)
      shape->contents = fold(shape->contents, irv_const_words(value)[i]);
    break;
  case IRV_VALUE_DATA:
    shape->contents =
        irv_hash_bytes(irv_const_bytes(value), value->type->count * value->type->element->bits / 8);
    break;
  case IRV_VALUE_INLINE_ASM: shape->contents = (uintptr_t)value; break;
  case IRV_VALUE_METADATA:
    add(edges, IRV_EDGE_OPERAND, IRV_SORT_METADATA, irv_value_as_md(value));
    break;
  default:
    if (irv_is_global(value)) view_global(irv_as_global(value), shape, edges);
  }
}

static void view_metadata(const irv_md *md, irv_shape *shape, irv_objects *edges) {
  const irv_md_node *node = irv_as_node(md);
  shape->kind = md->class_;
  shape->name = irv_md_text(md);
  shape->uniqued = !node || node->storage == IRV_UNIQUED;
  if (md->class_ == IRV_MD_HANDLE) add(edges, IRV_EDGE_OPERAND, IRV_SORT_VALUE, irv_md_value(md));
  if (!node) return;
  shape->detail = node->kind;
  for (uint32_t i = 0; i < node->num_numbers; i++)
    shape->contents = fold(shape->contents + 1, irv_node_numbers(node)[i]);
  IRV_RESERVE(*edges, node->num_operands);
  for (uint32_t i = 0; i < node->num_operands; i++)
    edges->items[i] = (irv_object){node->operands[i].md, IRV_SORT_METADATA, IRV_EDGE_OPERAND};
  edges->count = node->num_operands;
}

static void view_module(const irv_module *module, irv_objects *edges) {
  const irv_global_list *const lists[] = {&module->variables, &module->aliases, &module->ifuncs,
                                          &module->functions};
  for (uint32_t i = 0; i < IRV_COUNT_OF(lists); i++)
    for (const irv_global *global = lists[i]->first; global; global = global->next)
      add(edges, IRV_EDGE_VARIABLE + i, IRV_SORT_VALUE, global);
  for (const irv_named_md *list = module->first_named_md; list; list = list->next)
    add(edges, IRV_EDGE_NAMED_MD, IRV_SORT_NAMED_MD, list);
}

irv_shape irv_view(irv_object object, irv_objects *edges) {
  irv_shape shape = {.sort = object.sort};
  edges->count = 0;
  switch (object.sort) {
  case IRV_SORT_VALUE: view_value(object.address, &shape, edges); break;
  case IRV_SORT_METADATA: view_metadata(object.address, &shape, edges); break;
  case IRV_SORT_MODULE: view_module(object.address, edges); break;
  case IRV_SORT_RECORD: {
    const irv_record *record = object.address;
    shape.kind = (uint8_t)record->kind;
    for (uint32_t i = 0; i < record->num_fields; i++)
      add(edges, IRV_EDGE_OPERAND, IRV_SORT_METADATA, record->fields[i].md);
    break;
  }
  case IRV_SORT_NAMED_MD: {
    const irv_named_md *list = object.address;
    shape.name = list->name;
    for (size_t i = 0; i < list->count; i++)
      add(edges, IRV_EDGE_OPERAND, IRV_SORT_METADATA, list->operands[i]->md);
    break;
  }
  }
  return shape;
}

void irv_view_describe(irv_buffer *out, irv_object object) {
  const void *address = object.address;
  if (!address)
    irv_buffer_puts(out, "null");
  else if (object.sort == IRV_SORT_METADATA)
    irv_print_md(out, address);
  else if (object.sort == IRV_SORT_MODULE)
    irv_buffer_puts(out, "the module");
  else if (object.sort == IRV_SORT_NAMED_MD)
    irv_print_name(out, '!', ((const irv_named_md *)address)->name);
  else if (object.sort == IRV_SORT_RECORD)
    irv_buffer_printf(out, "#dbg_%s", irv_record_kind_name(((const irv_record *)address)->kind));
  else if (irv_as_inst(address))
    irv_print_inst(out, address);
  else
    irv_print_operand(out, address);
}

static irv_shape lenient(irv_shape shape, unsigned leniency, bool in_metadata) {

  if ((leniency & IRV_IGNORING_UNDEF_IN_METADATA) && in_metadata && shape.sort == IRV_SORT_VALUE &&
      shape.kind == IRV_VALUE_UNDEF)
    shape.kind = IRV_VALUE_POISON;
  return shape;
}

typedef struct pair {
  irv_object a;
  irv_object b;
  bool in_metadata;
} pair;

bool irv_view_alike(const irv_module *a, const irv_module *b, unsigned leniency, irv_buffer *why) {
  IRV_VEC(pair) pending = {0};
  irv_objects left = {0};
  irv_objects right = {0};
  irv_map seen = {0};
  bool alike = true;
  IRV_PUSH(pending, (pair){{(void *)a, IRV_SORT_MODULE}, {(void *)b, IRV_SORT_MODULE}});
  while (alike && pending.count) {
    const pair next = IRV_POP(pending);
    const irv_shape first = lenient(irv_view(next.a, &left), leniency, next.in_metadata);
    irv_shape second = lenient(irv_view(next.b, &right), leniency, next.in_metadata);
    if ((leniency & IRV_ALLOWING_DISTINCT) && first.sort == IRV_SORT_METADATA)
      second.uniqued |= first.uniqued;
    alike = irv_shape_equal(&first, &second) && left.count == right.count;
    for (size_t i = 0; alike && i < left.count; i++) {
      const pair edge = {left.items[i], right.items[i], first.sort == IRV_SORT_METADATA};
      alike = edge.a.label == edge.b.label && !edge.a.address == !edge.b.address;
      const uint64_t key = irv_hash_pointer(irv_hash_pointer(0, edge.a.address), edge.b.address);
      if (edge.a.address != edge.b.address && irv_map_add(&seen, (void *)(uintptr_t)(key | 1)))
        IRV_PUSH(pending, edge);
    }
    if (alike) continue;
    irv_view_describe(why, next.a);
    irv_buffer_puts(why, " against ");
    irv_view_describe(why, next.b);
  }
  IRV_VEC_FREE(pending);
  IRV_VEC_FREE(left);
  IRV_VEC_FREE(right);
  irv_map_free(&seen);
  return alike;
}
