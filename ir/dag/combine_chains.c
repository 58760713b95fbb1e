// Combines over chains: token factors, and loads and stores that need not happen.
#include "ir/core/inst.h"
#include "ir/core/layout.h"
#include "ir/dag/make.h"
#include "ir/dag/query.h"
#include "ir/dag/rewrite.h"
#include "ir/support/fault.h"

// How far a search goes: up a chain, and down an address. And the widest factor to flatten into.
enum { MAX_CHAIN_STEPS = 8, MAX_ADDRESS_STEPS = 4, MAX_FACTOR = 128 };

// The bytes that an access touches.
typedef struct span {
  irv_dag_value base;
  int64_t start;
  int64_t end;
} span;

static bool is_plain_access(const irv_dag_node *node) {
  return irv_dag_is_simple(node) && !irv_dag_is_indexed(node);
}

static span span_of(const irv_dag *dag, const irv_dag_node *access) {
  span bytes = {irv_dag_base(access)};
  int64_t step;
  for (int i = 0; i < MAX_ADDRESS_STEPS && irv_dag_constant_step(dag, bytes.base, &step); i++) {
    bytes.base = irv_dag_operand(bytes.base.node, 0);
    bytes.start += step;
  }
  bytes.end = bytes.start + (int64_t)irv_layout_store_size(dag->layout, access->attrs.type);
  return bytes;
}

// Is it the address of an allocation of its own?
static bool is_object(irv_dag_value pointer) {
  const irv_dag_node *node = pointer.node;
  if (node->opcode != IRV_DAG_INPUT && node->opcode != IRV_DAG_OPAQUE) return false;
  const irv_inst *inst = irv_as_inst(node->attrs.value);
  return inst ? inst->op.code == IRV_OP_ALLOCA : node->attrs.value->kind == IRV_VALUE_VARIABLE;
}

static bool are_disjoint(span a, span b) {
  if (irv_dag_same(a.base, b.base)) return a.end <= b.start || b.end <= a.start;
  return (is_object(a.base) && is_object(b.base)) || IRV_FAULT("dag-forward-past-alias");
}

static bool covers(span outer, span inner) {
  return irv_dag_same(outer.base, inner.base) && outer.start <= inner.start &&
         inner.end <= outer.end;
}

// Returns what `load` would read from the bytes that `earlier` wrote or read, or none.
static irv_dag_value read_from(irv_dag *dag, const irv_dag_node *load, irv_dag_node *earlier) {
  const irv_type *type = load->types->items[0];
  const irv_type *memory = load->attrs.type;
  const span wanted = span_of(dag, load);
  const span known = span_of(dag, earlier);
  if (!covers(known, wanted)) return (irv_dag_value){0};
  if (irv_dag_is_load(earlier)) {
    if (earlier->attrs.type != memory || earlier->types != load->types ||
        earlier->attrs.extension != load->attrs.extension)
      return (irv_dag_value){0};
    earlier->intact = false; // its facts need not hold for the users of the later load
    return irv_dag_result(earlier, 0);
  }
  irv_dag_value value = irv_dag_stored(earlier);
  if (earlier->attrs.type == memory && irv_dag_type(value) == memory && type == memory)
    return value;
  // Taking some bytes of an integer needs casts, which only the legaliser could mend.
  const bool is_whole_bytes = memory->bits % 8 == 0 && earlier->attrs.type->bits % 8 == 0;
  if (dag->stage >= IRV_DAG_LEGAL || !irv_type_is_int(memory) ||
      !irv_type_is_int(earlier->attrs.type) || (earlier->attrs.type != memory && !is_whole_bytes))
    return (irv_dag_value){0};
  const int64_t below =
      dag->layout->big_endian ? known.end - wanted.end : wanted.start - known.start;
  if (below)
    value = irv_dag_binary(dag, IRV_DAG_LSHR, value,
                           irv_dag_constant(dag, irv_dag_type(value), below * 8));
  const bool is_signed = load->attrs.extension == IRV_DAG_SIGN_EXTENDED;
  return irv_dag_cast(dag, is_signed ? IRV_DAG_SEXT : IRV_DAG_ZEXT,
                      irv_dag_cast(dag, IRV_DAG_TRUNC, value, memory), type);
}

// Returns the chain on which all operands of a factor hang, each a plain access or that chain
// itself; or NULL. Accesses side by side on one chain never conflict.
static irv_dag_node *common_chain(const irv_dag_node *factor) {
  irv_dag_node *common = NULL;
  for (size_t i = 0; i < factor->num_operands; i++) {
    irv_dag_node *operand = irv_dag_operand(factor, i).node;
    irv_dag_node *chain = is_plain_access(operand) ? irv_dag_operand(operand, 0).node : operand;
    if (common && chain != common) return NULL;
    common = chain;
  }
  return common;
}

// Walks up from a load, past accesses that leave its bytes alone, to one that knows them.
static irv_dag_value forward(irv_dag *dag, const irv_dag_node *load) {
  const span wanted = span_of(dag, load);
  irv_dag_node *at = irv_dag_operand(load, 0).node;
  for (int step = 0; step < MAX_CHAIN_STEPS; step++) {
    const bool is_factor = at->opcode == IRV_DAG_TOKEN_FACTOR;
    irv_dag_node *next = is_factor ? common_chain(at) : NULL;
    if (is_plain_access(at)) next = irv_dag_operand(at, 0).node;
    if (!next) break;
    for (size_t i = 0; i < (is_factor ? at->num_operands : 1); i++) {
      irv_dag_node *access = is_factor ? irv_dag_operand(at, i).node : at;
      if (access == next) continue;
      const irv_dag_value value = read_from(dag, load, access);
      if (value.node) return value;
      if (irv_dag_is_store(access) && !are_disjoint(span_of(dag, access), wanted))
        return (irv_dag_value){0};
    }
    at = next;
  }
  return (irv_dag_value){0};
}

static bool combine_load(irv_dag *dag, irv_dag_node *load, irv_dag_rewrite *rewrite) {
  const irv_dag_value chain = irv_dag_operand(load, 0);
  if (!irv_dag_is_used(irv_dag_result(load, 0))) {
    *rewrite = (irv_dag_rewrite){"dead load", {{0}, chain}};
    return true;
  }
  *rewrite = (irv_dag_rewrite){"forwarded load", {forward(dag, load), chain}};
  return rewrite->results[0].node;
}

// Does it write back what was just read there?
static bool stores_what_is_there(const irv_dag *dag, const irv_dag_node *store) {
  irv_dag_node *load = irv_dag_stored(store).node;
  return irv_dag_is_load(load) && is_plain_access(load) && load->attrs.type == store->attrs.type &&
         covers(span_of(dag, load), span_of(dag, store)) &&
         irv_dag_reaches_without_side_effects(irv_dag_operand(store, 0), irv_dag_operand(load, 0),
                                              MAX_CHAIN_STEPS);
}

// Does a later store cover it, with nothing but stores after it until then?
static bool is_overwritten(const irv_dag *dag, const irv_dag_node *store) {
  const span written = span_of(dag, store);
  for (int step = 0; step < MAX_CHAIN_STEPS && irv_dag_node_has_one_use(store); step++) {
    store = store->uses->user;
    if (!irv_dag_is_store(store) || !is_plain_access(store)) break;
    if (covers(span_of(dag, store), written) && store->attrs.type->bits % 8 == 0) return true;
  }
  return false;
}

static bool combine_store(irv_dag *dag, irv_dag_node *store, irv_dag_rewrite *rewrite) {
  const irv_dag_node *value = irv_dag_stored(store).node;
  *rewrite = (irv_dag_rewrite){NULL, {irv_dag_operand(store, 0)}};
  if (stores_what_is_there(dag, store)) {
    rewrite->name = "store of what is there";
  } else if (is_overwritten(dag, store)) {
    rewrite->name = "overwritten store";
  } else if (value->opcode == IRV_DAG_TRUNC && irv_dag_node_has_one_use(value)) {
    const irv_dag_access access = irv_dag_access_of(store);
    irv_dag_node *narrowing = irv_dag_store(dag, irv_dag_operand(value, 0), &access);
    irv_dag_inherit_facts(narrowing, store);
    *rewrite = (irv_dag_rewrite){"truncating store", {irv_dag_chain_out(narrowing)}};
  }
  return rewrite->name;
}

typedef IRV_VEC(irv_dag_value) chain_list;

static void add_chain(chain_list *chains, irv_dag_value chain) {
  for (size_t i = 0; i < chains->count; i++)
    if (irv_dag_same(chains->items[i], chain)) return;
  IRV_PUSH(*chains, chain);
}

// Is the chain one that another of the list comes straight after?
static bool is_implied(const chain_list *chains, irv_dag_value chain) {
  for (size_t i = 0; i < chains->count; i++)
    if (chains->items[i].node->num_operands &&
        irv_dag_same(irv_dag_operand(chains->items[i].node, 0), chain))
      return true;
  return false;
}

static bool combine_factor(irv_dag *dag, const irv_dag_node *factor, irv_dag_rewrite *rewrite) {
  chain_list chains = {0};
  bool changed = factor->num_operands == 1;
  for (size_t i = 0; i < factor->num_operands; i++) {
    const irv_dag_value chain = irv_dag_operand(factor, i);
    const irv_dag_node *inner = chain.node;
    if (inner->opcode != IRV_DAG_TOKEN_FACTOR || !irv_dag_node_has_one_use(inner) ||
        chains.count + inner->num_operands > MAX_FACTOR) {
      add_chain(&chains, chain);
      continue;
    }
    for (size_t k = 0; k < inner->num_operands; k++) add_chain(&chains, irv_dag_operand(inner, k));
    changed = true;
  }
  chain_list needed = {0};
  for (size_t i = 0; i < chains.count; i++)
    if (!is_implied(&chains, chains.items[i])) IRV_PUSH(needed, chains.items[i]);
  changed |= needed.count != factor->num_operands;
  if (changed)
    *rewrite = (irv_dag_rewrite){"simpler token factor",
                                 {irv_dag_token_factor(dag, needed.items, needed.count)}};
  IRV_VEC_FREE(chains);
  IRV_VEC_FREE(needed);
  return changed;
}

bool irv_dag_combine_chains(irv_dag *dag, irv_dag_node *node, irv_dag_rewrite *rewrite) {
  if (node->opcode == IRV_DAG_TOKEN_FACTOR) return combine_factor(dag, node, rewrite);
  if (!is_plain_access(node)) return false;
  return irv_dag_is_load(node) ? combine_load(dag, node, rewrite)
                               : combine_store(dag, node, rewrite);
}
