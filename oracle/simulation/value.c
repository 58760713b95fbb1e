#include "oracle/simulation/value.h"

#include "oracle/model/linkage.h"
#include "oracle/simulation/alias.h"

sim_value *irv_sim_new_value(sim_prover *p, uint32_t count) {
  sim_value *value = irv_pool_alloc(&p->pool, sizeof *value + count * sizeof(sim_scalar *));
  value->count = count;
  return value;
}

const sim_value *irv_sim_single(sim_prover *p, const sim_scalar *scalar) {
  sim_value *value = irv_sim_new_value(p, 1);
  value->at[0] = scalar;
  return value;
}

sim_scalar *irv_sim_scalar(sim_prover *p, irv_sym sym, const sim_provenance *provenance) {
  return SIM_COPY(p, (sim_scalar){sym, sym.object ? provenance : NULL, NULL, p->no, p->no});
}

const sim_scalar *irv_sim_integer(sim_prover *p, irv_term bits) {
  irv_context *context = irv_function_type(p->task->source)->context;
  return irv_sim_scalar(p, (irv_sym){irv_type_int(context, bits->width), bits, p->no}, NULL);
}

void irv_sim_make_undef_source(sim_prover *p, sim_scalar *scalar, irv_term variable) {
  irv_map_entry *entry = irv_map_at(&p->undef_numbers, variable);
  if (!entry->pointer) {
    // Sources that share a number are taken for one, which only makes more results opaque.
    sim_set *set = entry->pointer = SIM_NEW(p, sim_set, 1);
    sim_set_add(set, SIM_FIRST_UNDEF +
                         (uint32_t)p->undef_numbers.count % (SIM_SET_SIZE - SIM_FIRST_UNDEF));
  }
  scalar->undefs = entry->pointer;
  scalar->may_be_undef = p->yes;
}

sim_scalar *irv_sim_unknown(sim_prover *p, const irv_type *type, const sim_provenance *provenance,
                            bool may_be_undef) {
  irv_side *side = sim_encoder(p, SIM_SOURCE);
  const irv_term bits = irv_bv_var(p->graph, irv_enc_width(side, type));
  irv_sym sym = irv_enc_scalar(side, type, bits, irv_bv_var(p->graph, 1));
  if (sym.object)
    sym.object = irv_bv_zext(irv_bv_var(p->graph, IRV_OUTER_OBJECT_BITS), IRV_OBJECT_BITS);
  sim_scalar *scalar = irv_sim_scalar(p, sym, provenance);
  if (may_be_undef) irv_sim_make_undef_source(p, scalar, bits);
  return scalar;
}

const sim_value *irv_sim_unknown_value(sim_prover *p, const irv_type *type,
                                       const sim_provenance *provenance, bool may_be_undef) {
  const irv_syms shape = irv_enc_blank(sim_encoder(p, SIM_SOURCE), type);
  sim_value *value = irv_sim_new_value(p, shape.count);
  for (uint32_t i = 0; i < shape.count; i++)
    value->at[i] = irv_sim_unknown(p, shape.at[i].type, provenance, may_be_undef);
  return value;
}

irv_term irv_sim_undef_bits(sim_prover *p, uint32_t low, uint32_t width) {
  // One variable for each 64 bits keeps the solver's terms narrow.
  const uint32_t part = IRV_MIN(width, 64 - low % 64);
  const irv_term word = sim_number(p, low / 64);
  const irv_term variable = irv_sim_named(p, SIM_NAME_UNDEF, 64, &word, 1);
  const irv_term bits = irv_bv_extract(variable, low % 64, part);
  return part == width ? bits
                       : irv_bv_concat(irv_sim_undef_bits(p, low + part, width - part), bits);
}

// The encoder gives each undef in a constant a live variable.
static const sim_scalar *constant_scalar(sim_prover *p, irv_side *side, irv_sym sym) {
  sim_scalar *scalar = irv_sim_scalar(p, sym, irv_sim_constant_provenance(p, sym));
  if (!irv_enc_has_undef(side, (irv_syms){&sym, 1})) return scalar;
  if (sym.bits->op != IRV_TERM_VAR) irv_sim_give_up(p, "undef in a constant expression");
  scalar->sym = irv_enc_scalar(side, sym.type, irv_sim_undef_bits(p, 0, sym.bits->width), p->no);
  scalar->undefs = SIM_COPY(p, (sim_set){{UINT64_C(1) << SIM_UNDEF_CONSTANT}});
  scalar->may_be_undef = scalar->is_undef = p->yes;
  return scalar;
}

// Says whether the source uses this pointer with `inrange`, and no other into the same global. Then
// any pointer that equals it has the same limits.
static bool source_has(const sim_prover *p, const irv_value *constant) {
  const irv_operation *op = irv_operation_of(constant);
  const irv_global *base =
      op->code == IRV_OP_GEP && op->indices ? irv_as_global(irv_operand(constant, 0)) : NULL;
  const irv_module *module = p->task->source->global.module;
  if (base && base->module != module) base = irv_global_counterpart(base, module);
  if (!base || base->module == p->task->target->global.module) return false;
  bool has = false;
  IRV_FOR_EACH_USE (use, &base->value) {
    const irv_operation *other = irv_operation_of(use->user);
    if (!other || other->code != IRV_OP_GEP || other->indices != op->indices) return false;
    has = has || irv_same_constant(use->user, constant);
  }
  return has;
}

const sim_value *irv_sim_constant(sim_prover *p, sim_which which, const irv_value *constant) {
  // What null points to depends on the function that it is in.
  const bool is_kept = !p->problem->null_may_be_valid;
  sim_value *value = is_kept ? irv_map_get(&p->constants[which], constant) : NULL;
  if (value) return value;
  irv_side *side = sim_encoder(p, which);
  side->ignores_inrange =
      which == SIM_SOURCE || (constant->kind == IRV_VALUE_EXPR && source_has(p, constant));
  const irv_syms syms = irv_enc_constant(side, constant);
  side->ignores_inrange = false;
  value = irv_sim_new_value(p, syms.count);
  for (uint32_t i = 0; i < syms.count; i++) value->at[i] = constant_scalar(p, side, syms.at[i]);
  side->choices.count = 0;
  p->problem->has_undef = false;
  if (is_kept) irv_map_put(&p->constants[which], constant, value);
  return value;
}

bool irv_sim_same_terms(const sim_scalar *a, const sim_scalar *b) {
  return a->sym.bits == b->sym.bits && a->sym.poison == b->sym.poison &&
         a->sym.object == b->sym.object;
}

bool irv_sim_add_undefs(sim_prover *p, sim_scalar *whole, const sim_scalar *part) {
  if (!part->undefs) return false;
  const bool is_shared = whole->undefs && sim_set_meets(whole->undefs, part->undefs);
  if (!whole->undefs) whole->undefs = part->undefs;
  if (!sim_set_is_within(part->undefs, whole->undefs)) {
    sim_set *all = SIM_COPY(p, (sim_set){{0}});
    *all = *whole->undefs;
    sim_set_unite(all, part->undefs);
    whole->undefs = all;
  }
  whole->may_be_undef = either(whole->may_be_undef, part->may_be_undef);
  return is_shared;
}

// Gives a number's bytes the object that a pointer read from them has.
static irv_sym with_object(const sim_prover *p, irv_sym sym) {
  if (!sym.object) sym.object = irv_enc_object(sim_encoder(p, SIM_SOURCE), IRV_OBJECT_WILD);
  if (!sym.provenance) sym.provenance = irv_bv_uint(p->graph, IRV_PROVENANCE_BITS, 0);
  return sym;
}

const sim_scalar *irv_sim_pick(sim_prover *p, irv_term condition, const sim_scalar *a,
                               const sim_scalar *b) {
  if (a == b || irv_term_is_true(condition)) return a;
  if (!may_hold(condition)) return b;
  const bool has_object = a->sym.object || b->sym.object;
  sim_scalar *picked = irv_sim_scalar(
      p,
      has_object ? irv_enc_pick(condition, with_object(p, a->sym), with_object(p, b->sym))
                 : irv_enc_pick(condition, a->sym, b->sym),
      irv_sim_either_provenance(p, a->provenance, b->provenance));
  irv_sim_add_undefs(p, picked, a);
  irv_sim_add_undefs(p, picked, b);
  picked->may_be_undef = irv_bv_ite(condition, a->may_be_undef, b->may_be_undef);
  picked->is_undef = irv_bv_ite(condition, a->is_undef, b->is_undef);
  return picked;
}

const sim_value *irv_sim_pick_value(sim_prover *p, irv_term condition, const sim_value *a,
                                    const sim_value *b) {
  if (a == b) return a;
  sim_value *picked = irv_sim_new_value(p, a->count);
  for (uint32_t i = 0; i < a->count; i++)
    picked->at[i] = irv_sim_pick(p, condition, a->at[i], b->at[i]);
  return picked;
}

static irv_term normal_by(irv_map *normals, irv_term term) {
  return normals->count ? irv_term_substitute(term, normals) : term;
}

irv_term irv_sim_normal(sim_prover *p, irv_term term) { return normal_by(&p->normals, term); }

irv_term irv_sim_opaque(sim_prover *p, irv_term name, irv_term term) {
  const irv_term normal = irv_sim_normal(p, term);
  const irv_term variable =
      irv_sim_named(p, SIM_NAME_OPAQUE, term->width, (irv_term[]){name, term}, 2);
  irv_term_map_put(&p->normals, variable, normal);
  irv_term_map_put(&p->untied_normals, variable, irv_term_substitute(term, &p->untied_normals));
  return variable;
}

void irv_sim_make_opaque(sim_prover *p, sim_scalar *scalar, irv_term name) {
  irv_sym *sym = &scalar->sym;
  sym->bits = irv_sim_opaque(p, name, sym->bits);
  if (sym->number) sym->number = sym->bits;
  if (sym->object && !irv_term_is_const(sym->object))
    sym->object = irv_sim_opaque(p, irv_sim_key(p, name->id, 1, 0), sym->object);
  scalar->is_undef = p->no;
  irv_sim_make_undef_source(p, scalar, sym->bits);
}

void irv_sim_tie(sim_prover *p, const sim_scalar *lane) {
  irv_term_map_put(&p->untied_normals, lane->sym.bits, lane->sym.bits);
}

static sim_scalar in_normal_form(irv_map *normals, const sim_scalar *scalar) {
  sim_scalar normal = *scalar;
  normal.sym.bits = normal_by(normals, scalar->sym.bits);
  if (normal.sym.number && normal.sym.bits != scalar->sym.bits) normal.sym.number = normal.sym.bits;
  if (normal.sym.object) normal.sym.object = normal_by(normals, normal.sym.object);
  return normal;
}

static irv_term identity_of(sim_prover *p, const sim_scalar *x) {
  return irv_sim_key(p, x->sym.bits->id, x->sym.object ? x->sym.object->id : 0, SIM_DEFINED);
}

const sim_scalar *irv_sim_settled(sim_prover *p, const sim_path *path, const sim_scalar *scalar) {
  if (!scalar->undefs || !(irv_sim_find(p, path, SIM_DEFINED, identity_of(p, scalar), NULL) ||
                           irv_sim_knows(p, path, irv_bv_not(scalar->may_be_undef))))
    return scalar;
  return irv_sim_scalar(p, in_normal_form(&p->normals, scalar).sym, scalar->provenance);
}

const sim_path *irv_sim_assume_defined(sim_prover *p, const sim_path *path, const sim_scalar *x) {
  path = irv_sim_assume(p, path, irv_bv_not(x->sym.poison));
  if (!x->undefs || irv_sim_find(p, path, SIM_DEFINED, identity_of(p, x), NULL)) return path;
  const sim_scalar normal = in_normal_form(&p->normals, x);
  path = irv_sim_assume(p, path, irv_bv_not(either(x->is_undef, irv_sim_normal(p, x->sym.poison))));
  path = irv_sim_note(p, path, SIM_DEFINED, identity_of(p, x), NULL);
  if (normal.sym.bits == x->sym.bits) return path;
  path = irv_sim_assume(p, path, irv_bv_eq(x->sym.bits, normal.sym.bits));
  return irv_sim_note(p, path, SIM_DEFINED, identity_of(p, &normal), NULL);
}

// Says when the target's pointer, or part of one, may access all that the source's may.
static irv_term reaches_as_far(const sim_prover *p, irv_sym source, irv_sym target) {
  if (!source.object) return p->yes;
  const irv_term enough = either(irv_bv_eq(source.object, with_object(p, target).object),
                                 irv_bv_is_zero(source.object));
  if (!irv_type_is_pointer(source.type))
    return either(enough, is_number(source.object, IRV_OBJECT_WILD));
  return p->problem->null_may_be_valid ? enough : either(enough, irv_bv_is_zero(source.bits));
}

static bool refines_as_chosen(sim_prover *p, const sim_path *path, const sim_scalar *source,
                              const sim_scalar *target, sim_effort effort) {
  if (irv_sim_same_terms(source, target)) return true;
  path = irv_sim_assume(p, path, irv_bv_not(source->sym.poison));
  if (!irv_sim_prove_alike(p, path, irv_bv_not(target->sym.poison), source->sym.poison,
                           target->sym.poison, effort))
    return false;
  path = irv_sim_assume(p, path, irv_bv_not(source->is_undef));
  return irv_sim_prove_equal(p, path, source->sym.bits, target->sym.bits, effort) &&
         irv_sim_prove(p, path, reaches_as_far(p, source->sym, target->sym), effort);
}

// With `is_alone`, the source's scalar is all that one use of its value sees.
static bool scalar_refines(sim_prover *p, const sim_path *path, const sim_scalar *source,
                           const sim_scalar *target, sim_effort effort, bool is_alone) {
  if (refines_as_chosen(p, path, source, target, SIM_PLAINLY)) return true;
  target = irv_sim_settled(p, path, target);
  if (!source->undefs) return refines_as_chosen(p, path, source, target, effort);
  // The source may choose to see the same at each use of an undef, and to see 0 in the constant.
  sim_scalar normal =
      in_normal_form(is_alone || !target->undefs ? &p->normals : &p->untied_normals, source);
  normal.sym.poison = irv_sim_normal(p, normal.sym.poison);
  const bool is_opaque = irv_sim_normal(p, target->sym.bits) != target->sym.bits;
  if (refines_as_chosen(p, path, is_opaque ? source : &normal, target, effort)) return true;
  if (is_opaque || !sim_set_has(source->undefs, SIM_UNDEF_CONSTANT)) return false;
  irv_map zeros = {0};
  irv_term_map_put(&zeros, irv_sim_undef_bits(p, 0, 64), sim_number(p, 0));
  normal.sym.bits = irv_term_substitute(normal.sym.bits, &zeros);
  normal.sym.poison = irv_term_substitute(normal.sym.poison, &zeros);
  irv_map_free(&zeros);
  return refines_as_chosen(p, path, &normal, target, effort);
}

bool irv_sim_refines(sim_prover *p, const sim_path *path, const sim_scalar *source,
                     const sim_scalar *target, sim_effort effort) {
  return scalar_refines(p, path, source, target, effort, false);
}

static bool may_be_anything(const sim_scalar *x) {
  return x->undefs && (may_hold(x->is_undef) || sim_set_has(x->undefs, SIM_UNDEF_CONSTANT));
}

bool irv_sim_look_alike(sim_prover *p, const sim_scalar *a, const sim_scalar *b) {
  return may_be_anything(a) || may_be_anything(b) ||
         irv_sim_look_equal(p, irv_sim_normal(p, a->sym.bits), irv_sim_normal(p, b->sym.bits));
}

bool irv_sim_value_refines(sim_prover *p, const sim_path *path, const sim_value *source,
                           const sim_value *target) {
  bool refines = source->count == target->count;
  for (uint32_t i = 0; refines && i < source->count; i++)
    refines = source->at[i]->sym.type == target->at[i]->sym.type &&
              scalar_refines(p, path, source->at[i], target->at[i], SIM_FULLY, source->count == 1);
  return refines;
}
