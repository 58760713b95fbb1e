// Every object of the library seen in one way: a shape, and labelled edges to other objects.
#pragma once

#include "ir/core/attachment.h"
#include "ir/core/module.h"
#include "ir/core/named_md.h"
#include "ir/core/record.h"
#include "ir/support/buffer.h"
#include "ir/support/vec.h"

typedef enum IRV_PACKED irv_sort {
  IRV_SORT_VALUE,
  IRV_SORT_METADATA,
  IRV_SORT_RECORD,
  IRV_SORT_NAMED_MD,
  IRV_SORT_MODULE,
} irv_sort;

// An object's edges are sorted by label.
typedef enum irv_label {
  IRV_EDGE_OPERAND, // also a handle's value, a record's field and an entry of named metadata
  // What the object owns. A block's parts are its instructions and records, in order; a module has
  // a label for each kind of global.
  IRV_EDGE_ARGUMENT,
  IRV_EDGE_PART,
  IRV_EDGE_VARIABLE,
  IRV_EDGE_ALIAS,
  IRV_EDGE_IFUNC,
  IRV_EDGE_FUNCTION,
  IRV_EDGE_NAMED_MD,
} irv_label;

// The label of an attachment is this plus its kind.
#define IRV_EDGE_ATTACHMENT ((uint32_t)IRV_EDGE_NAMED_MD + 1)

// All that an object holds besides its edges.
typedef struct irv_shape {
  const irv_type *type;
  const irv_symbol *name; // or a string's text
  uint64_t contents;      // a hash of the rest
  irv_flags flags;
  irv_sort sort;
  uint8_t kind;   // an irv_value_kind, irv_md_class or irv_record_kind
  uint8_t detail; // an irv_opcode or irv_node_kind
  bool uniqued;
} irv_shape;

typedef struct irv_object {
  void *address; // may be NULL
  irv_sort sort;
  uint32_t label; // of the edge that leads to it
} irv_object;

typedef IRV_VEC(irv_object) irv_objects;

// Returns an object's shape, and makes `edges` the list of what it leads to.
irv_shape irv_view(irv_object object, irv_objects *edges);

// Says whether two shapes are equal.
static inline bool irv_shape_equal(const irv_shape *a, const irv_shape *b) {
  return a->contents == b->contents && a->type == b->type && a->name == b->name &&
         a->flags == b->flags && a->sort == b->sort && a->kind == b->kind &&
         a->detail == b->detail && a->uniqued == b->uniqued;
}

// Appends a short description of an object.
void irv_view_describe(irv_buffer *out, irv_object object);

typedef enum irv_leniency {
  IRV_STRICTLY = 0,
  IRV_ALLOWING_DISTINCT = 1 << 0,          // the second may have a distinct node for a uniqued one
  IRV_IGNORING_UNDEF_IN_METADATA = 1 << 1, // it stands for poison
} irv_leniency;

// Says whether every path of edges leads to the same shape in two modules of one context. If not,
// it appends the first difference to `why`. `leniency` is a set of irv_leniency.
bool irv_view_alike(const irv_module *a, const irv_module *b, unsigned leniency, irv_buffer *why);
