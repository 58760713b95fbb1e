// Combines that fold a neighbour into an access: an extension, or a step of the pointer.
#include "ir/core/layout.h"
#include "ir/dag/make.h"
#include "ir/dag/query.h"
#include "ir/dag/replace.h"
#include "ir/dag/rewrite.h"

// A pointer with more users than this is not searched.
enum { MAX_USERS = 16 };

// Replaces the `first` node, and then `second`, which that must not have freed.
static void commit_both(irv_dag *dag, irv_dag_node *first, const irv_dag_value *first_results,
                        irv_dag_node *second, const irv_dag_value *second_results) {
  irv_dag_node *held = irv_dag_handle(dag, irv_dag_result(second, 0));
  irv_dag_commit(dag, first, first_results);
  second = irv_dag_operand(held, 0).node;
  irv_dag_erase(dag, held);
  irv_dag_commit(dag, second, second_results);
}

static bool widen_load(irv_dag *dag, irv_dag_node *cast) {
  irv_dag_node *load = irv_dag_operand(cast, 0).node;
  const irv_dag_extension extension =
      cast->opcode == IRV_DAG_SEXT ? IRV_DAG_SIGN_EXTENDED : IRV_DAG_ZERO_EXTENDED;
  if (load->opcode != IRV_DAG_LOAD || !irv_dag_is_simple(load) || irv_dag_is_indexed(load) ||
      (load->attrs.extension && load->attrs.extension != extension) ||
      !irv_dag_has_one_use(irv_dag_result(load, 0)))
    return false;
  irv_dag_access access = irv_dag_access_of(load);
  access.attrs.extension = extension;
  if (load->site.location) dag->site.location = load->site.location;
  dag->site = (irv_dag_site){load->site.order, load->site.origin, dag->site.location};
  irv_dag_node *wide = irv_dag_load(dag, cast->types->items[0], &access);
  irv_dag_inherit_facts(wide, load);
  const irv_dag_value value = irv_dag_result(wide, 0);
  // The narrow value has no other user, but a variable may be watching it.
  const irv_dag_value narrow = irv_dag_cast(dag, IRV_DAG_TRUNC, value, load->types->items[0]);
  commit_both(dag, cast, &value, load, (irv_dag_value[]){narrow, irv_dag_chain_out(wide)});
  return true;
}

// Sites are in order along every edge, so what comes later than the access does not lead to it,
// and can take its pointer from there without closing a cycle.
static bool is_used_only_after(const irv_dag_node *step, const irv_dag_node *access) {
  size_t count = 0;
  size_t later = 0;
  IRV_DAG_FOR_EACH_USE (use, step) {
    if (++count > MAX_USERS) return false;
    if (use->user->site.order > access->site.order)
      later++;
    else if (use->user != access || irv_dag_use_index(use) != access->num_operands - 2)
      return false;
  }
  return later > 0;
}

static bool index_by(irv_dag *dag, irv_dag_node *node, irv_dag_node *step,
                     irv_dag_indexing indexing) {
  int64_t bytes;
  const irv_dag_value pointer = irv_dag_result(step, 0);
  if (!irv_dag_constant_step(dag, pointer, &bytes) || !is_used_only_after(step, node)) return false;
  const uint32_t bits =
      irv_layout_pointer(dag->layout, irv_dag_type(pointer)->address_space)->index_bits;
  irv_dag_access access = irv_dag_access_of(node);
  access.base = irv_dag_operand(step, 0);
  access.offset = irv_dag_constant(dag, irv_type_int(dag->context, bits), bytes);
  access.attrs.indexing = indexing;
  access.attrs.flags |= step->attrs.flags;
  if (!dag->site.location) dag->site.location = step->site.location;
  const bool is_load = irv_dag_is_load(node);
  irv_dag_node *indexed = is_load ? irv_dag_load(dag, node->types->items[0], &access)
                                  : irv_dag_store(dag, irv_dag_stored(node), &access);
  irv_dag_inherit_facts(indexed, node);
  irv_dag_value results[2] = {irv_dag_result(indexed, 0)};
  results[is_load] = irv_dag_chain_out(indexed);
  const irv_dag_value stepped = irv_dag_result(indexed, is_load);
  commit_both(dag, node, results, step, &stepped);
  return true;
}

static const char *index_access(irv_dag *dag, irv_dag_node *node) {
  const irv_dag_value base = irv_dag_base(node);
  if (base.node->opcode == IRV_DAG_PTRADD && index_by(dag, node, base.node, IRV_DAG_PRE_INDEXED))
    return "pre-indexed";
  size_t count = 0;
  IRV_DAG_FOR_EACH_USE (use, base.node) {
    if (++count > MAX_USERS) break;
    if (use->user->opcode == IRV_DAG_PTRADD && irv_dag_same(use->value, base) &&
        index_by(dag, node, use->user, IRV_DAG_POST_INDEXED))
      return "post-indexed";
  }
  return NULL;
}

const char *irv_dag_combine_addressing(irv_dag *dag, irv_dag_node *node) {
  if (node->opcode == IRV_DAG_ZEXT || node->opcode == IRV_DAG_SEXT)
    return widen_load(dag, node) ? "extending load" : NULL;
  if (dag->stage != IRV_DAG_LEGAL || !irv_dag_is_simple(node) || irv_dag_is_indexed(node))
    return NULL;
  return index_access(dag, node);
}
