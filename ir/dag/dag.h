// The SelectionDAG: a graph of operations for one block, in which only data and chains give order.
// Value types are the IR's, and `void` stands for a chain. This header has the nodes and their
// lives; see also make.h, query.h, replace.h and phases.h.
#pragma once

#include "ir/core/operation.h"
#include "ir/dag/opcode.h"
#include "ir/support/pool.h"
#include "ir/support/table.h"
#include "ir/support/vec.h"

typedef struct irv_dag irv_dag;
typedef struct irv_dag_node irv_dag_node;

// The abstract machine's integers have 1 bit or a word. Wider ones than these are not modelled.
enum { IRV_DAG_WORD_BITS = 32, IRV_DAG_MAX_WORDS = 8 };

// One result of a node. A zeroed one is none.
typedef struct irv_dag_value {
  irv_dag_node *node;
  uint32_t result;
} irv_dag_value;

// One operand of `user`, linked into the use list of the node that it holds.
typedef struct irv_dag_use {
  irv_dag_value value;
  irv_dag_node *user; // NULL in a watch
  struct irv_dag_use *next;
  struct irv_dag_use **previous; // the link that points here
  bool whole;                    // it is the only part of a watch
} irv_dag_use;

// An interned list of value types: equal lists of one DAG have the same address.
typedef struct irv_dag_types {
  uint32_t count;
  const irv_type *items[];
} irv_dag_types;

// What a load puts above the bits of its memory type.
typedef enum IRV_PACKED irv_dag_extension {
  IRV_DAG_NOT_EXTENDED,
  IRV_DAG_ANY_EXTENDED,
  IRV_DAG_ZERO_EXTENDED,
  IRV_DAG_SIGN_EXTENDED,
} irv_dag_extension;

// Where a load or store goes. The offset is in bytes, and undef unless it is indexed.
typedef enum IRV_PACKED irv_dag_indexing {
  IRV_DAG_UNINDEXED,
  IRV_DAG_PRE_INDEXED,  // to base plus offset
  IRV_DAG_POST_INDEXED, // to base
} irv_dag_indexing;

// All that tells nodes apart besides opcode, types and operands. Unused fields are zero.
typedef struct irv_dag_attrs {
  // A leaf's value; an immediate; the instruction of a call, opaque or export node; a label's
  // block.
  irv_value *value;
  const irv_type *type;    // an access: the type in memory; ptradd: the element
  irv_value *source;       // an access: the IR pointer that it goes through, or NULL
  int64_t source_offset;   // in bytes from there
  irv_md_node *location;   // stop point
  irv_flags flags;         // as on the instruction, `volatile` too; if indexed, also a GEP's
  irv_predicate predicate; // icmp, fcmp
  irv_align align;
  irv_ordering ordering;
  irv_ordering failure_ordering;
  irv_sync_scope scope;
  irv_rmw rmw;
  irv_dag_extension extension;
  irv_dag_indexing indexing;
  irv_dag_opcode routine; // libcall
  uint8_t zero[3];        // in place of padding, so that the bytes can be compared
} irv_dag_attrs;

// Where a node comes from. It is no part of the node's identity.
typedef struct irv_dag_site {
  uint32_t order; // the place of its instruction in the block, from 1
  irv_inst *origin;
  irv_md_node *location;
} irv_dag_site;

struct irv_dag_node {
  irv_dag_opcode opcode;
  bool filed;  // it is in the CSE map; between calls, all nodes but handles are
  bool intact; // it does what `site.origin` does, and all that is attached there holds of it
  uint32_t num_operands;
  const irv_dag_types *types;
  irv_dag_use *operands;
  irv_dag_use *uses;    // of all its results, newest first
  irv_dag_use *watches; // likewise, but these are no uses
  irv_dag_node *previous;
  irv_dag_node *next;
  irv_dag_attrs attrs;
  irv_dag_site site;
  uint32_t id;   // below the DAG's `num_ids`, and never given twice
  uint32_t hash; // that it is filed under
  uint32_t slot; // one more than its place in the queue, or 0
};

// Follows the value of an instruction without using it, so that debug records cannot change code.
// The value is the low bits of the parts, lowest first: when a trunc or a join dies, its watches
// move to its operands. A part whose node dies otherwise becomes none.
typedef struct irv_dag_watch {
  irv_dag_use parts[IRV_DAG_MAX_WORDS];
  uint32_t num_parts;
  irv_inst *inst;
} irv_dag_watch;

// How far the pass has come. Each stage adds to what must hold of the DAG.
typedef enum irv_dag_stage {
  IRV_DAG_FREE_FORM, // made by hand
  IRV_DAG_BUILT,     // sites are in order, and chains keep the block's order of effects
  IRV_DAG_LEGAL,     // integer operations have the machine's types
  IRV_DAG_SELECTED,  // each node is a machine instruction or a pseudo-instruction
} irv_dag_stage;

typedef IRV_VEC(irv_dag_node *) irv_dag_nodes;

struct irv_dag {
  irv_context *context;
  const irv_layout *layout;
  irv_block *block; // what it was built from, or NULL
  irv_dag_stage stage;
  irv_dag_site site;   // callers may set it: new nodes take it
  bool queues_changes; // callers may set it: each node that is made or touched joins the queue
  irv_dag_node *first;
  irv_dag_node *last;
  irv_dag_node *entry; // the entry token, which never dies
  irv_dag_node *root;  // a handle on the last chain
  uint32_t num_nodes;
  uint32_t num_ids;
  const irv_type *chain; // void
  const irv_type *bit;   // i1
  const irv_type *word;  // i32
  irv_table cse;
  irv_table type_lists;
  IRV_VEC(irv_dag_watch *) watches;
  irv_dag_nodes queue;
  size_t queue_head;
  irv_dag_nodes unfiled; // scratch, empty between calls
  irv_dag_nodes dying;   // likewise
  irv_pool pool;
};

// What a node is made of.
typedef struct irv_dag_spec {
  irv_dag_opcode opcode;
  const irv_dag_types *types;
  const irv_dag_value *operands;
  size_t num_operands;
  irv_dag_attrs attrs;
} irv_dag_spec;

#define IRV_DAG_FOR_EACH_NODE(node, dag) \
  for (irv_dag_node *node = (dag)->first; node; node = node->next)

// Visits each use of any result of a node. The body must not change the list.
#define IRV_DAG_FOR_EACH_USE(use, of) for (irv_dag_use *use = (of)->uses; use; use = use->next)

// Returns a new DAG that holds the entry token, which is also its root.
irv_dag *irv_dag_create(irv_context *context, const irv_layout *layout);

// Frees a DAG and its nodes. NULL is allowed.
void irv_dag_destroy(irv_dag *dag);

// Makes a DAG as if new, but keeps its storage for the next block.
void irv_dag_clear(irv_dag *dag);

// Returns the interned list of these types.
const irv_dag_types *irv_dag_types_get(irv_dag *dag, const irv_type *const *items, size_t count);

// As irv_dag_types_get(), but returns NULL rather than add a list.
const irv_dag_types *irv_dag_types_find(const irv_dag *dag, const irv_type *const *items,
                                        size_t count);

// Returns the node that `spec` describes, first making it if there is none. Nothing is checked or
// folded. A node that is found takes the earlier of the two orders.
irv_dag_node *irv_dag_get(irv_dag *dag, const irv_dag_spec *spec);

// Returns the node that `spec` describes, or NULL.
irv_dag_node *irv_dag_find(const irv_dag *dag, const irv_dag_spec *spec);

// Says whether a node is in the CSE map, under what it now holds.
bool irv_dag_is_filed(const irv_dag *dag, const irv_dag_node *node);

// Returns a new handle: a node, never uniqued and never dead, whose one operand keeps `value`
// alive and follows it through replacement and merging. Release it with irv_dag_erase().
irv_dag_node *irv_dag_handle(irv_dag *dag, irv_dag_value value);

// Starts to follow `value` on behalf of `inst`. The watch lives until the DAG is cleared.
irv_dag_watch *irv_dag_watch_add(irv_dag *dag, irv_inst *inst, irv_dag_value value);

// Makes `chain` the root.
void irv_dag_set_root(irv_dag *dag, irv_dag_value chain);

// Frees a node without uses, other than the entry and the root. Its operands stay.
void irv_dag_erase(irv_dag *dag, irv_dag_node *node);

// Says whether a node has no use and is neither a handle nor the entry.
static inline bool irv_dag_is_dead(const irv_dag_node *node) {
  return !node->uses && node->opcode != IRV_DAG_HANDLE && node->opcode != IRV_DAG_ENTRY;
}

// Frees a dead node, and each node that this leaves dead.
void irv_dag_remove_dead(irv_dag *dag, irv_dag_node *node);

// Frees every node that no handle reaches.
void irv_dag_remove_all_dead(irv_dag *dag);

// Appends the nodes to `order`, each after its operands and otherwise as they were made. Returns
// false, having appended only some, if there is a cycle.
bool irv_dag_topological_order(const irv_dag *dag, irv_dag_nodes *order);

// The queue, first in and first out, is the worklist that is safe while nodes merge and die: a
// node is in it at most once, and leaves when it is freed. An empty queue gives NULL.
void irv_dag_enqueue(irv_dag *dag, irv_dag_node *node);
irv_dag_node *irv_dag_dequeue(irv_dag *dag);

// Queues every node, operands before users or else users before operands.
void irv_dag_enqueue_all(irv_dag *dag, bool users_first);

// Returns result `result` of a node.
static inline irv_dag_value irv_dag_result(irv_dag_node *node, size_t result) {
  assert(result < node->types->count);
  return (irv_dag_value){node, (uint32_t)result};
}

// Returns operand `index` of a node.
static inline irv_dag_value irv_dag_operand(const irv_dag_node *node, size_t index) {
  assert(index < node->num_operands);
  return node->operands[index].value;
}

// Returns which of its user's operands `use` is.
static inline uint32_t irv_dag_use_index(const irv_dag_use *use) {
  return (uint32_t)(use - use->user->operands);
}

// Returns the type of a value.
static inline const irv_type *irv_dag_type(irv_dag_value value) {
  return value.node->types->items[value.result];
}

// Says whether two values are the same result of the same node.
static inline bool irv_dag_same(irv_dag_value a, irv_dag_value b) {
  return a.node == b.node && a.result == b.result;
}

// Returns the entry token, and the root.
static inline irv_dag_value irv_dag_entry(const irv_dag *dag) {
  return (irv_dag_value){dag->entry, 0};
}
static inline irv_dag_value irv_dag_root(const irv_dag *dag) {
  return irv_dag_operand(dag->root, 0);
}
