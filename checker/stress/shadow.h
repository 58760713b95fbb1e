// The naive model, or shadow: a plain graph with an entity for each object that the test can reach.
// It has no use lists and no uniquing tables; it finds users and equals by scanning.
//
// An action changes the model as the library's contract says, and calls the library. Then
// irv_shadow_compare() walks both together.
#pragma once

#include "checker/stress/suite.h"
#include "checker/stress/view.h"
#include "ir/support/map.h"

typedef struct irv_entity irv_entity;

typedef struct irv_edge {
  irv_entity *to; // may be NULL
  uint32_t label;
} irv_edge;

struct irv_entity {
  irv_shape shape;
  IRV_VEC(irv_edge) edges;
  void *address; // of the library's object; NULL until a comparison has met it
  uint32_t id;
  // As of the last comparison:
  uint32_t round;    // in which it was last met
  uint32_t uses;     // how many operands of values hold it
  bool rigid;        // see state.h
  void *counterpart; // the same object in LLVM, where that is known
  // For an operation in progress:
  bool marked;
  bool changed;
  bool renamed; // its name may have been given a suffix
  irv_entity *copy;
};

typedef IRV_VEC(irv_entity *) irv_entities;

// The hard cases that the model counts.
typedef enum irv_shadow_event {
  IRV_EVENT_CONSTANT_MERGE,
  IRV_EVENT_NODE_MERGE,
  IRV_EVENT_CASCADE,
  IRV_EVENT_SELF_REFERENCE,
  IRV_EVENT_NAMED_VALUE_DIES,
  IRV_EVENT_ALLOWED_DIFFERENCE, // from LLVM
} irv_shadow_event;

// Zero it and set `session`.
typedef struct irv_shadow {
  irv_stress_session *session;
  irv_entity root;  // its edges lead to the modules and to the test's own references
  irv_entities all; // oldest first
  irv_entities spare;
  irv_entities work;
  irv_objects view;
  irv_map by_address;
  uint32_t round;
  uint32_t last_id;
  uint64_t rebuilt; // how often a uniqued entity has been changed
} irv_shadow;

// Releases the model.
void irv_shadow_free(irv_shadow *model);

// Returns the entity of an object that the last comparison met, or NULL.
static inline irv_entity *irv_shadow_find(const irv_shadow *model, const void *address) {
  return address ? irv_map_get(&model->by_address, address) : NULL;
}

// Returns the entity of an object, first copying it and all under it into the model if it is new.
// Nothing may have been freed since the last comparison. It fails the test if a uniqued object is
// new although the model has its equal.
irv_entity *irv_shadow_import(irv_shadow *model, irv_sort sort, const void *address);

// Returns a new entity without edges.
irv_entity *irv_shadow_add(irv_shadow *model, irv_shape shape);

// Returns the entity with this shape and these operands: the one there is, if it is uniqued.
irv_entity *irv_shadow_get(irv_shadow *model, irv_shape shape, irv_entity *const *operands,
                           size_t count);

// Returns the handle on a value.
irv_entity *irv_shadow_handle(irv_shadow *model, irv_entity *value);

// Tests of what an entity, which may be NULL, is.
static inline bool irv_entity_is_value(const irv_entity *e, irv_value_kind kind) {
  return e && e->shape.sort == IRV_SORT_VALUE && e->shape.kind == kind;
}
static inline bool irv_entity_is_md(const irv_entity *e, irv_md_class class_) {
  return e && e->shape.sort == IRV_SORT_METADATA && e->shape.kind == class_;
}
static inline bool irv_entity_is_node(const irv_entity *e, irv_node_kind kind) {
  return irv_entity_is_md(e, IRV_MD_NODE) && e->shape.detail == kind;
}
static inline bool irv_entity_is_uniqued_constant(const irv_entity *e) {
  return e && e->shape.sort == IRV_SORT_VALUE && e->shape.kind >= IRV_VALUE_INT;
}

// Says whether an edge leads to something that its source owns.
static inline bool irv_edge_owns(irv_edge edge) {
  return edge.label > IRV_EDGE_OPERAND && edge.label < IRV_EDGE_ATTACHMENT;
}

// Returns where the first edge with this label leads, or NULL.
irv_entity *irv_entity_follow(const irv_entity *entity, uint32_t label);

// Returns the index of the first edge to `to`, which there must be.
size_t irv_entity_index_of(const irv_entity *entity, const irv_entity *to);

// Adds an edge at `index`, or after the others with its label.
void irv_entity_insert(irv_entity *entity, size_t index, uint32_t label, irv_entity *to);
void irv_entity_append(irv_entity *entity, uint32_t label, irv_entity *to);

// Removes edge `index`.
void irv_entity_remove(irv_entity *entity, size_t index);

// Makes `to` the only edge with this label. NULL leaves none.
void irv_entity_set(irv_entity *entity, uint32_t label, irv_entity *to);

// Merges each changed, uniqued entity with its equal, until no two are equal.
void irv_shadow_settle(irv_shadow *model);

// Makes every reference to `old` one to `replacement`, and settles.
void irv_shadow_replace(irv_shadow *model, irv_entity *old, irv_entity *replacement);

// Leaves just these marked: the entity, all it owns, and the constants built on any of them.
void irv_shadow_mark_dependents(irv_shadow *model, irv_entity *entity);

// Says whether a value that is not marked uses one that is.
bool irv_shadow_marked_are_used(const irv_shadow *model);

// Lets the marked entities die: owners lose them, and metadata that names one is changed.
void irv_shadow_erase_marked(irv_shadow *model);

// Returns the copy that cloning a function or a module must give. Nothing holds it yet.
irv_entity *irv_shadow_clone(irv_shadow *model, irv_entity *original);

// Walks the library's objects from `roots`, one for each edge of the root, and fails the test where
// they differ from the model. It forgets the entities that are no longer reached.
bool irv_shadow_compare(irv_shadow *model, const irv_object *roots);
