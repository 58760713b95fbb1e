// Names, numbers and forward references of values. A forward reference to a block is the block
// itself, in no function yet; to anything else, a placeholder.
#include "ir/text/parser.h"

static const void *sparse_key(irv_ll_id id) {
  // An odd address is no symbol's.
  return id.name ? (const void *)id.name : (const void *)((uintptr_t)id.number << 1 | 1);
}

void **irv_ll_slot(irv_ll_ids *ids, irv_ll_id id) {
  if (id.name || id.number >= ids->dense_limit)
    return &irv_map_at(&ids->sparse, sparse_key(id))->pointer;
  if (id.number >= ids->dense.count) {
    IRV_RESERVE(ids->dense, (size_t)id.number + 1);
    while (ids->dense.count <= id.number) ids->dense.items[ids->dense.count++] = NULL;
  }
  return &ids->dense.items[id.number];
}

void irv_ll_ids_free(irv_ll_ids *ids) {
  IRV_VEC_FREE(ids->dense);
  irv_map_free(&ids->sparse);
}

static irv_value *filed(const irv_ll_scope *scope, irv_ll_id id) {
  const irv_ll_ids *ids = &scope->values;
  if (id.name && !scope->unresolved) return NULL;
  if (id.name || id.number >= ids->dense_limit) return irv_map_get(&ids->sparse, sparse_key(id));
  return id.number < ids->dense.count ? ids->dense.items[id.number] : NULL;
}

static bool is_forward(const irv_value *value) {
  const irv_block *block = irv_as_block(value);
  return block ? !block->function : value && value->kind == IRV_VALUE_PLACEHOLDER;
}

static const char *spell(irv_ll_parser *p, const irv_ll_scope *scope, irv_ll_id id) {
  return irv_ll_spell_id(p, scope == &p->globals ? '@' : '%', id);
}

static void fail_on_type(irv_ll_parser *p, const irv_ll_scope *scope, irv_ll_id id,
                         const irv_type *found, const char *clash, const irv_type *other) {
  char *name = irv_strdup(spell(p, scope, id));
  irv_ll_fail(p, id.at, "%s has type %s%s %s", name, irv_ll_spell_type(p, found), clash,
              irv_ll_spell_type(p, other));
  free(name);
}

irv_value *irv_ll_find(irv_ll_parser *p, irv_ll_scope *scope, irv_ll_id id) {
  irv_value *value = NULL;
  if (id.name)
    value = scope == &p->globals ? (irv_value *)irv_module_find(p->module, id.name)
                                 : irv_function_find(p->function, id.name);
  return value ? value : filed(scope, id);
}

irv_value *irv_ll_use(irv_ll_parser *p, irv_ll_scope *scope, irv_ll_id id, const irv_type *type) {
  irv_value *value = irv_ll_find(p, scope, id);
  if (p->may_postpone && (!value || is_forward(value))) {
    p->postponed = true;
    return irv_const_poison(type);
  }
  if (value) {
    if (value->type != type) fail_on_type(p, scope, id, value->type, ", not", type);
    return value;
  }
  value = type->kind == IRV_TYPE_LABEL ? &irv_block_create(p->context)->value
                                       : irv_placeholder_create(type);
  *irv_ll_slot(&scope->values, id) = value;
  IRV_PUSH(scope->forwards, id);
  scope->unresolved++;
  return value;
}

irv_ll_id irv_ll_next_id(const irv_ll_parser *p, const irv_ll_scope *scope) {
  return (irv_ll_id){.number = scope->next_number, .at = here(p)};
}

// Gives a value its name or number. Returns false if that is taken.
static bool label_value(irv_ll_parser *p, irv_ll_scope *scope, irv_ll_id id, irv_value *value) {
  if (id.name) {
    irv_value_set_name(value, id.name);
    if (value->name != id.name) irv_ll_fail(p, id.at, "%s is defined twice", spell(p, scope, id));
  } else if (id.number < scope->next_number || id.number == UINT32_MAX) {
    irv_ll_fail(p, id.at, "%s is out of order: the next free number is %u", spell(p, scope, id),
                scope->next_number);
  } else {
    scope->next_number = id.number + 1;
  }
  return !p->failed;
}

// Takes an empty name, as in %"", for none.
static irv_ll_id normalised(const irv_ll_scope *scope, irv_ll_id id) {
  return id.name && !id.name->size ? (irv_ll_id){.number = scope->next_number, .at = id.at} : id;
}

void irv_ll_define(irv_ll_parser *p, irv_ll_scope *scope, irv_ll_id id, irv_value *value) {
  id = normalised(scope, id);
  if (!label_value(p, scope, id, value)) return;
  irv_value *forward = filed(scope, id);
  if (forward && (forward->type != value->type || irv_as_block(forward)) && forward != value) {
    fail_on_type(p, scope, id, value->type, ", but was used as", forward->type);
    return;
  }
  if (forward || !id.name) *irv_ll_slot(&scope->values, id) = id.name ? NULL : value;
  if (!forward) return;
  scope->unresolved--;
  if (forward != value) irv_placeholder_resolve(forward, value);
}

irv_block *irv_ll_define_block(irv_ll_parser *p, irv_ll_id id) {
  irv_block *block = irv_as_block(filed(&p->locals, normalised(&p->locals, id)));
  if (!block || block->function) block = irv_block_create(p->context);
  irv_block_insert(block, p->function, NULL);
  irv_ll_define(p, &p->locals, id, &block->value);
  return block;
}

void irv_ll_close_scope(irv_ll_parser *p, irv_ll_scope *scope) {
  for (size_t i = 0; scope->unresolved && i < scope->forwards.count; i++) {
    const irv_ll_id id = scope->forwards.items[i];
    irv_value *value = filed(scope, id);
    if (!is_forward(value)) continue;
    if (!p->failed) irv_ll_fail(p, id.at, "%s is not defined", spell(p, scope, id));
    if (irv_as_block(value))
      irv_block_insert(irv_as_block(value), p->function, NULL);
    else
      irv_placeholder_resolve(value, irv_const_poison(value->type));
  }
  scope->values.dense.count = 0;
  irv_map_clear(&scope->values.sparse);
  scope->forwards.count = 0;
  scope->unresolved = 0;
  scope->next_number = 0;
}

// A block address that was met before its function's body.
typedef struct irv_ll_block_address {
  irv_ll_id function;
  irv_ll_id label;
  irv_value *placeholder; // NULL once the block is known
  irv_value *block;
  struct irv_ll_block_address *next; // of the same function
} block_address;

static irv_value *address_of(irv_ll_parser *p, const char *at, irv_function *function,
                             irv_value *block, const irv_type *type) {
  irv_value *operands[] = {irv_function_value(function), block};
  if (!irv_as_block(block))
    irv_ll_fail(p, at, "the function has no such block");
  else if (type != operands[0]->type)
    irv_ll_fail(p, at, "this block address has type %s, not %s",
                irv_ll_spell_type(p, operands[0]->type), irv_ll_spell_type(p, type));
  if (p->failed) return irv_const_poison(type);
  return irv_const_wrapper(IRV_VALUE_BLOCK_ADDRESS, type, operands, 2);
}

static irv_value *local_block(irv_ll_parser *p, irv_ll_id label) {
  return irv_ll_use(p, &p->locals, label, irv_type_simple(p->context, IRV_TYPE_LABEL));
}

irv_value *irv_ll_read_block_address(irv_ll_parser *p, const irv_type *type) {
  expect(p, '(');
  if (!looking_at(p, IRV_LL_GLOBAL)) irv_ll_expected(p, "a function's name");
  const irv_ll_id id = irv_ll_read_id(p);
  expect(p, ',');
  if (!looking_at(p, IRV_LL_LOCAL)) irv_ll_expected(p, "a block's name");
  const irv_ll_id label = irv_ll_read_id(p);
  expect(p, ')');
  if (p->failed) return irv_ll_no_value(p);

  irv_function *function = irv_as_function(irv_ll_find(p, &p->globals, id));
  if (function && function == p->function)
    return address_of(p, label.at, function, local_block(p, label), type);
  block_address *waiting = irv_map_get(&p->block_address_at, id.at);
  if (function && function->first) {
    irv_value *block = waiting ? waiting->block : NULL;
    if (label.name) block = irv_function_find(function, label.name);
    if (!block && !label.name)
      irv_ll_fail(p, label.at, "a numbered block's address cannot be taken after its function");
    return address_of(p, label.at, function, block, type);
  }
  if (!waiting) {
    void **list = irv_ll_slot(&p->block_addresses, id);
    const block_address entry = {id, label, irv_placeholder_create(type), NULL, *list};
    *list = waiting = irv_pool_copy(&p->pool, &entry, sizeof entry);
    irv_map_put(&p->block_address_at, id.at, waiting);
    IRV_PUSH(p->all_block_addresses, waiting);
  }
  p->postponed = p->may_postpone;
  return waiting->placeholder ? waiting->placeholder : irv_const_poison(type);
}

void irv_ll_resolve_block_addresses(irv_ll_parser *p, irv_ll_id function) {
  if (!p->all_block_addresses.count) return;
  for (block_address *entry = *irv_ll_slot(&p->block_addresses, function); entry && !p->failed;
       entry = entry->next) {
    entry->block = local_block(p, entry->label);
    irv_placeholder_resolve(entry->placeholder, address_of(p, entry->label.at, p->function,
                                                           entry->block, entry->placeholder->type));
    entry->placeholder = NULL;
  }
}

void irv_ll_finish_block_addresses(irv_ll_parser *p) {
  for (size_t i = 0; i < p->all_block_addresses.count; i++) {
    const block_address *entry = p->all_block_addresses.items[i];
    if (!entry->placeholder) continue;
    irv_ll_fail(p, entry->function.at, "%s is no function with a body",
                spell(p, &p->globals, entry->function));
    irv_placeholder_resolve(entry->placeholder, irv_const_poison(entry->placeholder->type));
  }
}
