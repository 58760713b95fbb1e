#include "oracle/interp/alias_facts.h"

#include "ir/core/attachment.h"
#include "ir/core/call.h"
#include "ir/support/hash.h"
#include "oracle/interp/audit.h"
#include "oracle/interp/handlers.h"
#include "oracle/interp/promises.h"
#include "oracle/model/aliasing.h"

// Memory is looked at in granules. Of a long access, only the first ones are.
enum { GRANULE = 8, MAX_GRANULES = 512, FEW_ACCESSES = 2048 };

// The latest access to one granule with these claims.
struct irv_logged_access {
  irv_logged_access *next;
  irv_alias_facts facts;
  uint64_t time;
  uint64_t activation; // of the function whose instruction made the claims
  uint8_t bytes;       // a bit for each
  bool writes;
};

bool irv_is_alias_fact(irv_md_kind kind) {
  switch (kind) {
  case IRV_KIND_TBAA:
  case IRV_KIND_TBAA_STRUCT:
  case IRV_KIND_INVARIANT_LOAD:
  case IRV_KIND_INVARIANT_GROUP:
  case IRV_KIND_ALIAS_SCOPE:
  case IRV_KIND_NOALIAS:
  case IRV_KIND_PARALLEL_LOOP_ACCESS:
  case IRV_KIND_ACCESS_GROUP: return true;
  default: return false;
  }
}

const irv_alias_facts *irv_alias_facts_of(irv_pool *pool, const irv_value *inst) {
  // On a call of a library function, a tag is for the type of errno.
  const irv_inst *call = irv_inst_is_call(irv_as_inst(inst)) ? irv_as_inst(inst) : NULL;
  const irv_md_node *tag =
      !call || !irv_library_function_of(call) ? irv_attachment_get(inst, IRV_KIND_TBAA) : NULL;
  const irv_alias_facts facts = {tag,
                                 irv_attachment_get(inst, IRV_KIND_TBAA_STRUCT),
                                 irv_attachment_get(inst, IRV_KIND_ALIAS_SCOPE),
                                 irv_attachment_get(inst, IRV_KIND_NOALIAS),
                                 irv_tbaa_is_constant(tag) ||
                                     irv_attachment_get(inst, IRV_KIND_INVARIANT_LOAD),
                                 irv_attachment_get(inst, IRV_KIND_INVARIANT_GROUP),
                                 irv_attachment_get(inst, IRV_KIND_ACCESS_GROUP) ||
                                     irv_attachment_get(inst, IRV_KIND_PARALLEL_LOOP_ACCESS)};
  return irv_pool_copy(pool, &facts, sizeof facts);
}

// NOLINTBEGIN(performance-no-int-to-ptr): the maps take any word but zero as a key
static const void *granule_key(uint64_t address) {
  return (const void *)(uintptr_t)(address / GRANULE + 1);
}

static const void *hashed_key(uint64_t number, const void *pointer) {
  return (const void *)(uintptr_t)(irv_hash_pointer(number, pointer) | 1);
}
// NOLINTEND(performance-no-int-to-ptr)

// Each execution opens a fresh scope.
void irv_do_declare_scope(irv_machine *machine, const irv_op *op, irv_word *words) {
  (void)words;
  const irv_md_node *list = irv_as_node(irv_value_as_md(irv_operand(op->value, 0)));
  for (size_t i = 0; list && i < list->num_operands; i++) {
    const irv_md_node *scope = irv_as_node(irv_node_operand(list, i));
    irv_map_at(&machine->scopes, hashed_key(machine->frame->activation, scope))->number =
        machine->run.accesses;
  }
}

// One access being checked.
typedef struct check {
  irv_machine *machine;
  irv_place *place;
  irv_logged_access now;
  const irv_logged_access *then;
} check;

static bool is_still_open(void *data, const irv_md_node *scope) {
  const check *c = data;
  const irv_map_entry *opened =
      irv_map_find(&c->machine->scopes, hashed_key(c->now.activation, scope));
  return !opened || opened->number < c->then->time;
}

// Returns the claim that an overlap of the two accesses breaks, or NULL. One of them writes.
static const char *broken_claim(check *c) {
  const irv_alias_facts *a = &c->now.facts, *b = &c->then->facts;
  if (a->is_unmodelled || b->is_unmodelled) irv_approximate(c->machine, IRV_APPROX_ALIAS_METADATA);
  if (a->is_invariant || b->is_invariant) return "memory changes that is said to be invariant";
  if (!irv_tbaa_may_alias(a->tag, b->tag))
    return "accesses overlap whose !tbaa says that they do not";
  const bool are_apart = c->now.activation == c->then->activation &&
                         (irv_scopes_exclude(a->scopes, b->excluded, is_still_open, c) ||
                          irv_scopes_exclude(b->scopes, a->excluded, is_still_open, c));
  return are_apart ? "accesses overlap whose !alias.scope and !noalias say that they do not" : NULL;
}

// A target may load speculatively what it may not look at, as long as it makes nothing of it.
static void break_claim(const check *c, const char *why) {
  if (c->now.writes || !c->machine->setting.is_target)
    irv_undefined(c->machine, why);
  else
    c->place->poison = why;
}

static bool has_same_claims(const irv_logged_access *a, const irv_logged_access *b) {
  const irv_alias_facts *x = &a->facts, *y = &b->facts;
  return a->bytes == b->bytes && a->writes == b->writes && x->tag == y->tag &&
         x->scopes == y->scopes && x->excluded == y->excluded &&
         x->is_invariant == y->is_invariant && x->is_unmodelled == y->is_unmodelled;
}

static void check_granule(check *c, uint64_t address) {
  irv_machine *machine = c->machine;
  irv_map_entry *entry = irv_map_at(&machine->accesses, granule_key(address));
  irv_logged_access *same = NULL;
  for (irv_logged_access *then = entry->pointer; then; then = then->next) {
    if (has_same_claims(then, &c->now)) same = then;
    // A target's earlier read may have been speculative.
    const bool clashes = then->writes || (c->now.writes && !machine->setting.is_target);
    if (!clashes || !(then->bytes & c->now.bytes) || then->time <= c->place->object->renewed_at)
      continue;
    c->then = then;
    const char *why = broken_claim(c);
    if (why) break_claim(c, why);
  }
  c->now.next = same ? same->next : entry->pointer;
  if (same)
    *same = c->now;
  else
    entry->pointer = irv_pool_copy(&machine->pool, &c->now, sizeof c->now);
}

// Says whether the source's run has made the claim of the target's access about this granule.
static bool is_shown_by_source(const check *c, uint64_t address) {
  const irv_alias_facts *wanted = &c->now.facts;
  const irv_logged_access *given =
      irv_map_get(&c->machine->setting.source_machine->accesses, granule_key(address));
  for (; given; given = given->next)
    if (given->bytes & c->now.bytes && (given->facts.is_invariant || !wanted->is_invariant) &&
        (!wanted->tag || irv_tbaa_implies(given->facts.tag, wanted->tag)))
      return true;
  return false;
}

// The caller may access its memory as any type that the source does not rule out, and change it.
static bool may_contradict_caller(const check *c) {
  const irv_machine *source = c->machine->setting.source_machine;
  const irv_object *object = c->place->object;
  return c->machine->setting.is_target && source &&
         (c->now.facts.tag || c->now.facts.is_invariant) && object->shared && object->open &&
         !irv_is_constant_object(object) && source->run.end == IRV_END_RETURNED &&
         source->run.accesses <= FEW_ACCESSES && !source->choices.count && !source->run.boundless &&
         !source->run.open;
}

static void check_range(check *c, uint64_t offset, uint64_t size) {
  const uint64_t start = c->place->object->address + c->place->offset + offset;
  size = IRV_MIN(size, (uint64_t)GRANULE * MAX_GRANULES);
  bool is_new_claim = size && may_contradict_caller(c);
  for (uint64_t done = 0, count; done < size; done += count) {
    const uint64_t address = start + done;
    count = IRV_MIN(size - done, GRANULE - address % GRANULE);
    c->now.bytes = (uint8_t)(irv_low_mask((uint32_t)count) << address % GRANULE);
    check_granule(c, address);
    is_new_claim = is_new_claim && !is_shown_by_source(c, address);
  }
  if (is_new_claim)
    break_claim(c, c->now.facts.is_invariant
                       ? "it says that memory is invariant, which the caller may change"
                       : "its !tbaa is new, and the caller may use the memory as another type");
}

void irv_check_alias_facts(irv_machine *machine, irv_place *place, uint64_t size, irv_access how) {
  const irv_op *op = machine->run.op;
  const bool keeps_all = machine->policy.checked && !machine->setting.is_target;
  if (!op || !machine->setting.source || (++machine->run.accesses > FEW_ACCESSES && !keeps_all))
    return;
  check c = {machine, place, {.time = machine->run.accesses, .writes = how == IRV_ACCESS_WRITE}};
  const irv_object *object = place->object;
  if (c.now.writes && size && object->is_invariant)
    irv_break_promise(machine, IRV_APPROX_ALIAS_METADATA,
                      !op->from && object->address + place->offset - object->invariant_from <
                                       object->invariant_size,
                      "a write after llvm.invariant.start");
  if (op->alias) c.now.facts = *op->alias;
  c.now.activation = machine->frame ? machine->frame->activation : 0;
  if (op->alias || c.now.writes) check_range(&c, 0, size);
  irv_tbaa_field field;
  for (size_t i = 0; op->alias && irv_tbaa_field_at(op->alias->fields, i, &field); i++) {
    c.now.facts = (irv_alias_facts){.tag = field.tag};
    if (field.offset < size)
      check_range(&c, field.offset, IRV_MIN(field.size, size - field.offset));
  }
  // The scopes of a call are those of all that its callee does.
  for (size_t depth = machine->depth; depth-- > 1;) {
    const irv_alias_facts *facts = machine->frames.items[depth]->call->alias;
    if (!facts) continue;
    c.now.facts = *facts;
    c.now.activation = machine->frames.items[depth - 1]->activation;
    if (place->object->birth <= machine->frames.items[depth]->birth) check_range(&c, 0, size);
  }
}

const irv_logged_access *irv_claims_of_call(irv_machine *machine) {
  irv_logged_access *claims = NULL;
  for (size_t depth = machine->depth; machine->program->features & IRV_HAS_ALIAS_FACTS && depth;
       depth--) {
    const irv_op *call =
        depth == machine->depth ? machine->run.op : machine->frames.items[depth]->call;
    if (!call->alias) continue;
    const irv_logged_access claim = {claims, *call->alias,
                                     .activation = machine->frames.items[depth - 1]->activation};
    claims = irv_pool_copy(&machine->pool, &claim, sizeof claim);
  }
  return claims;
}

static bool denies_overlap(const irv_logged_access *a, const irv_logged_access *b) {
  return !irv_tbaa_may_alias(a->facts.tag, b->facts.tag) ||
         (a->activation == b->activation &&
          (irv_scopes_exclude(a->facts.scopes, b->facts.excluded, NULL, NULL) ||
           irv_scopes_exclude(b->facts.scopes, a->facts.excluded, NULL, NULL)));
}

bool irv_claims_forbid_read(const irv_machine *machine, const irv_logged_access *claims,
                            uint64_t address) {
  // The write that forbids it may be one of those that are not kept.
  if (claims && machine->run.accesses > FEW_ACCESSES && !machine->policy.checked) return true;
  for (const irv_logged_access *write =
           claims ? irv_map_get(&machine->accesses, granule_key(address)) : NULL;
       write; write = write->next) {
    if (!write->writes || !(write->bytes >> address % GRANULE & 1)) continue;
    for (const irv_logged_access *claim = claims; claim; claim = claim->next)
      if (denies_overlap(claim, write)) return true;
  }
  return false;
}

void irv_do_launder(irv_machine *machine, const irv_op *op, irv_word *words) {
  irv_do_identity(machine, op, words);
  irv_object *provenance = irv_add_lasting_provenance(machine, words + op->out);
  if (provenance) provenance->is_laundered = true;
}

// The first access with !invariant.group through one pointer.
typedef struct group_access {
  const irv_value *pointer;
  const irv_type *type;
  uint64_t activation;
  irv_word *value;
} group_access;

// The LangRef ties the claim to the pointer operand, and only that is surely undefined. A pass
// may find any two pointers to be one, though, unless one of them has been laundered.
void irv_check_invariant_group(irv_machine *machine, const irv_word *pointer, irv_word *value) {
  if (!irv_running(machine) || !machine->setting.source) return;
  const irv_op *op = machine->run.op;
  const bool stores = op->operation->code == IRV_OP_STORE;
  const irv_object *origin = irv_object_at(machine, pointer->block);
  while (origin && !origin->is_laundered) origin = origin->parent;
  group_access now = {irv_operand(op->value, stores), stores ? irv_op_type(op, 0) : op->value->type,
                      machine->frame->activation};
  const size_t count = irv_words_of(now.type);
  irv_map_entry *entry = irv_map_at(&machine->invariant_groups, hashed_key(pointer->bits, origin));
  const group_access *first = entry->pointer;
  if (!first) {
    now.value = irv_pool_copy(&machine->pool, value, count * sizeof *value);
    entry->pointer = irv_pool_copy(&machine->pool, &now, sizeof now);
    return;
  }
  if (first->type != now.type) irv_approximate(machine, IRV_APPROX_ALIAS_METADATA);
  for (size_t i = 0; first->type == now.type && i < count; i++) {
    const irv_word *then = &first->value[i];
    if (then->bits == value[i].bits && !(then->state | value[i].state)) continue;
    irv_approximate(machine, IRV_APPROX_ALIAS_METADATA);
    if (then->state | value[i].state || first->pointer != now.pointer ||
        first->activation != now.activation)
      continue;
    static const char why[] = "a value changes that !invariant.group says stays the same";
    if (stores || !machine->setting.is_target)
      irv_undefined(machine, why);
    else
      irv_make_poison(machine, value, count, why);
  }
}
