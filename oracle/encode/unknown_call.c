// Calls to code that is not followed.
//
// What the source's declaration says of the callee is a fact, on both sides. Any other attribute is
// a claim: the callee may still do what it rules out, and that is undefined behaviour. So a claim
// that only the target makes cannot be proved.
#include "ir/core/call.h"
#include "ir/core/constant.h"
#include "ir/support/hash.h"
#include "oracle/encode/problem.h"
#include "oracle/model/library.h"
#include "oracle/model/linkage.h"

typedef struct caller {
  irv_side *side;
  const irv_inst *inst;
  const irv_function *callee;
  irv_sym_call *call;
  const irv_attr_list *facts;
  const irv_attr_list *claims[2]; // of the call, and of this side's declaration
  irv_memory_effects possible;    // by the facts
  irv_memory_effects allowed;     // by the claims too
  bool is_intrinsic;              // then its attributes are LLVM's own
} caller;

// Places in an attribute list, beside the parameters' numbers.
enum { OF_FUNCTION = -1, OF_RESULT = -2 };

static const irv_attr *attr_at(const irv_attr_list *list, int place, irv_attr_kind kind) {
  if (place == OF_FUNCTION) return irv_attr_find(irv_attrs_of_function(list), kind);
  if (place == OF_RESULT) return irv_attr_find(irv_attrs_of_result(list), kind);
  return irv_attr_find(irv_attrs_of_parameter(list, (size_t)place), kind);
}

static bool is_fact(const caller *c, int place, irv_attr_kind kind) {
  if (c->is_intrinsic && place == OF_FUNCTION && irv_call_has_attr(c->inst, kind) &&
      !attr_at(c->claims[0], place, kind))
    return true;
  return attr_at(c->facts, place, kind);
}

static bool is_claimed(const caller *c, int place, irv_attr_kind kind) {
  return attr_at(c->claims[0], place, kind) || attr_at(c->claims[1], place, kind);
}

static bool holds(const caller *c, int place, irv_attr_kind kind) {
  return is_fact(c, place, kind) || is_claimed(c, place, kind);
}

// Returns when the callee does something, given whether facts and claims leave room for it.
static irv_term does(const caller *c, bool possible, bool allowed, uint32_t side_effect,
                     uint64_t detail) {
  if (!possible) return c->side->no;
  const irv_term done = irv_enc_side_effect(c->side, c->call, side_effect, detail);
  if (!allowed) irv_enc_undefined_if(c->side, done);
  return allowed ? done : c->side->no;
}

static uint32_t breaking(irv_attr_kind kind) { return IRV_SIDE_EFFECT_BREAKS + (uint32_t)kind; }

static irv_term does_unless(const caller *c, irv_attr_kind kind, uint32_t side_effect) {
  return does(c, !is_fact(c, OF_FUNCTION, kind), !is_claimed(c, OF_FUNCTION, kind), side_effect, 0);
}

// Returns how an argument may be accessed, by the facts alone or by the claims too.
static unsigned argument_access(const caller *c, int index, bool by_claims) {
  bool (*has)(const caller *, int, irv_attr_kind) = by_claims ? holds : is_fact;
  unsigned access = irv_effects_at(by_claims ? c->allowed : c->possible, IRV_MEMORY_ARGUMENT);
  if (has(c, index, IRV_ATTR_READNONE)) access = IRV_ACCESS_NONE;
  if (has(c, index, IRV_ATTR_READONLY)) access &= IRV_ACCESS_READ;
  if (has(c, index, IRV_ATTR_WRITEONLY)) access &= IRV_ACCESS_WRITE;
  return access;
}

static uint64_t captures_by(const irv_attr_list *list, int index) {
  const irv_attr *attr = attr_at(list, index, IRV_ATTR_CAPTURES);
  return attr ? (attr->number | attr->number >> 4) & IRV_CAPTURE_ALL : IRV_CAPTURE_ALL;
}

static uint64_t allowed_captures(const caller *c, int index) {
  return captures_by(c->facts, index) & captures_by(c->claims[0], index) &
         captures_by(c->claims[1], index);
}

static void pass_copy(const caller *c, irv_sym_argument *argument, const irv_type *type) {
  irv_side *side = c->side;
  const uint64_t size = irv_layout_alloc_size(side->problem->layout, type);
  irv_enc_show_bytes(
      side, argument,
      irv_enc_access_by_value(side, *argument->value.at, irv_enc_fixed_size(side, size)), size);
  argument->value.count = 0;
}

// Describes an argument, with what the attributes allow in place of the side effects.
static void pass(const caller *c, uint32_t index, irv_syms value) {
  irv_side *side = c->side;
  irv_sym_argument *argument = &c->call->arguments[index];
  const irv_value *operand = irv_inst_operand(c->inst, index);
  const irv_attr_set *declared = irv_attrs_of_parameter(c->claims[1], index);
  argument->value = value;
  argument->abi = irv_attrs_of_parameter(c->claims[0], index);
  if (irv_same_abi(argument->abi, NULL)) argument->abi = declared;
  if (operand->kind == IRV_VALUE_METADATA) argument->metadata = operand;
  const irv_attr *byval = irv_attr_find(argument->abi, IRV_ATTR_BYVAL);
  if (byval) pass_copy(c, argument, byval->type);
  const bool is_plain = irv_type_is_pointer(operand->type);
  const unsigned access = argument_access(c, (int)index, true);
  for (const irv_sym *x = value.at; x < value.at + argument->value.count; x++) {
    if (!x->object) continue;
    const bool escapes = !is_plain || allowed_captures(c, (int)index) & IRV_CAPTURE_PROVENANCE;
    irv_enc_publish(side, x->object, escapes);
    if (access & IRV_ACCESS_READ) irv_enc_spread_escapes(side, x->object);
    if (is_plain) continue;
    irv_enc_note_capture(side, side->yes, x->provenance, IRV_CAPTURE_ALL, false);
    if (access) irv_enc_refuse(side, "pointers inside an argument of an unknown call");
  }
  if (!is_plain || byval) return;
  const irv_place place = irv_enc_place(side, irv_enc_renew(side, value, true).at[0]);
  irv_term is_useless = value.at->poison;
  if (irv_term_is_true(irv_enc_is_outer(place.object)) &&
      !irv_enc_null_is_valid(side, operand->type))
    is_useless = either(is_useless, irv_enc_is_null(side, *value.at));
  argument->object = irv_bv_ite(is_useless, irv_enc_object(side, IRV_OBJECT_NONE), place.object);
  argument->object = irv_enc_renew_term(side, argument->object, true);
  argument->reads = irv_bv_bool(side->graph, access & IRV_ACCESS_READ);
  argument->writes = irv_bv_bool(side->graph, access & IRV_ACCESS_WRITE);
}

// Returns a scalar as one term for an unknown function. Poison may be taken for anything.
static irv_term as_operand(irv_side *side, irv_sym x, irv_term varies, irv_term origin) {
  irv_term bits = x.bits;
  if (x.object)
    bits = irv_bv_concat(irv_enc_public_object(side, x.object), irv_enc_address(side, x));
  bits = irv_bv_concat(varies, bits);
  const irv_term packed = irv_bv_ite(x.poison, irv_bv_signed_min(side->graph, bits->width + 1),
                                     irv_bv_zext(bits, bits->width + 1));
  if (side->is_target) irv_enc_offer(side, IRV_CHOICE_ARGUMENT, origin, packed);
  if (side->is_target || !may_hold(x.poison)) return packed;
  return irv_bv_ite(x.poison, irv_enc_choose(side, IRV_CHOICE_ARGUMENT, origin, packed->width),
                    packed);
}

static irv_term function_outcome(const caller *c) {
  irv_side *side = c->side;
  const irv_sym_call *call = c->call;
  const irv_operation *op = &c->inst->op;
  uint64_t variant =
      irv_hash_pointer(irv_hash_pointer(op->calling_convention, op->type), op->bundles);
  const irv_term name = call->callee.type ? call->callee.bits : side->no;
  variant = irv_hash_mix(variant, irv_abi_hash(irv_attrs_of_result(op->attrs)));
  if (!call->callee.type) variant = irv_hash_pointer(variant, irv_enc_callee_name(c->inst));
  side->problem->approximate = true;
  irv_term_list operands = {0};
  IRV_PUSH(operands, name);
  bool touches =
      irv_effects_at(c->allowed, IRV_MEMORY_OTHER) || irv_effects_at(c->allowed, IRV_MEMORY_ERRNO);
  for (uint32_t i = 0; i < call->num_arguments; i++) {
    const irv_sym_argument *argument = &call->arguments[i];
    const irv_syms value = irv_enc_renew(side, argument->value, true);
    const irv_syms again = irv_enc_renew(side, argument->value, true);
    variant =
        irv_hash_mix(irv_hash_pointer(variant, argument->metadata), irv_abi_hash(argument->abi));
    variant = irv_hash_pointer(variant, irv_inst_operand(c->inst, i)->type);
    touches = touches || may_hold(either(argument->reads, argument->writes));
    for (uint32_t lane = 0; lane < value.count; lane++) {
      const irv_term origin = irv_bv_concat(name, irv_bv_uint(side->graph, 16, operands.count));
      const irv_term operand = as_operand(
          side, value.at[lane], irv_bv_ne(value.at[lane].bits, again.at[lane].bits), origin);
      IRV_PUSH(operands, operand);
    }
  }
  const irv_term digest =
      touches ? irv_enc_digest(side, call) : irv_bv_uint(side->graph, IRV_OUTCOME_BITS, 0);
  const bool reads_hidden = c->allowed & IRV_EFFECTS_READ &
                            ~IRV_EFFECTS_AT(IRV_MEMORY_ARGUMENT, 3) &
                            ~IRV_EFFECTS_AT(IRV_MEMORY_OTHER, 3);
  IRV_PUSH(operands, digest);
  // After a release, another thread may change what it reads.
  IRV_PUSH(operands, reads_hidden || (touches && side->has_released)
                         ? side->now.events
                         : number_like(side->now.events, 0));
  const irv_term outcome = irv_enc_unknown(side, IRV_UNKNOWN_OUTCOME, variant, IRV_OUTCOME_BITS - 1,
                                           operands.items, operands.count);
  IRV_VEC_FREE(operands);
  return irv_bv_zext(outcome, IRV_OUTCOME_BITS);
}

static void do_argument_side_effects(const caller *c, uint32_t index) {
  irv_side *side = c->side;
  irv_sym_argument *argument = &c->call->arguments[index];
  const unsigned possible = argument_access(c, (int)index, false);
  const unsigned allowed = argument_access(c, (int)index, true);
  const irv_place place = {argument->object, .provenance = argument->value.at->provenance};
  const irv_term is_real = is_nonzero(argument->object);
  argument->stays = side->problem->rules.dereferenceable_lasts &&
                    is_fact(c, OF_FUNCTION, IRV_ATTR_NOFREE) &&
                    is_fact(c, (int)index, IRV_ATTR_DEREFERENCEABLE);
  argument->reads = both(is_real, does(c, possible & IRV_ACCESS_READ, allowed & IRV_ACCESS_READ,
                                       IRV_SIDE_EFFECT_READS_ARGUMENT, index));
  argument->writes = both(is_real, does(c, possible & IRV_ACCESS_WRITE, allowed & IRV_ACCESS_WRITE,
                                        IRV_SIDE_EFFECT_WRITES_ARGUMENT, index));
  irv_enc_check_access(side, argument->reads, place, IRV_ACCESS_READ);
  irv_enc_check_access(side, argument->writes, place, IRV_ACCESS_WRITE);
  for (unsigned bit = 0; bit < 4; bit++) {
    const irv_term captures =
        does(c, captures_by(c->facts, (int)index) >> bit & 1,
             allowed_captures(c, (int)index) >> bit & 1, IRV_SIDE_EFFECT_CAPTURES, 4 * index + bit);
    irv_enc_note_capture(side, captures, place.provenance, 1U << bit, true);
    if (1U << bit == IRV_CAPTURE_ADDRESS_IS_NULL)
      irv_enc_note_null_test(side, captures, *argument->value.at);
    if (bit == 3)
      argument->captures =
          irv_enc_side_effect(side, c->call, IRV_SIDE_EFFECT_CAPTURES, 4 * index + bit);
  }
}

// Makes each claim whose meaning is not modelled one more thing that the callee may break.
static void check_unmodelled_claims(const caller *c, int place) {
  static const irv_attr_kind kinds[] = {IRV_ATTR_NOCALLBACK,     IRV_ATTR_NOCREATEUNDEFORPOISON,
                                        IRV_ATTR_MUSTPROGRESS,   IRV_ATTR_ALLOCKIND,
                                        IRV_ATTR_ALLOCALIGN,     IRV_ATTR_ALLOCPTR,
                                        IRV_ATTR_NOALIAS,        IRV_ATTR_INITIALIZES,
                                        IRV_ATTR_DEAD_ON_RETURN, IRV_ATTR_DEAD_ON_UNWIND,
                                        IRV_ATTR_CAPTURES,       IRV_ATTR_NOFREE,
                                        IRV_ATTR_SPECULATABLE};
  for (size_t i = 0; i < 2 * IRV_COUNT_OF(kinds); i++) {
    const irv_attr *claim = attr_at(c->claims[i % 2], place, kinds[i / 2]);
    const irv_attr *fact = attr_at(c->facts, place, kinds[i / 2]);
    if (!claim || (fact && irv_attr_equal(claim, fact))) continue;
    if (claim->kind == IRV_ATTR_NOFREE && place == OF_FUNCTION) continue;
    if (claim->kind == IRV_ATTR_MUSTPROGRESS && is_fact(c, place, IRV_ATTR_WILLRETURN)) continue;
    if (claim->kind == IRV_ATTR_CAPTURES && claim->number >> 4 == (claim->number & 15)) continue;
    uint64_t detail = irv_hash_mix((uint64_t)place, claim->number);
    for (uint32_t k = 0; k < claim->num_bounds; k++)
      detail = irv_hash_mix(detail, irv_const_low_bits(claim->bounds[k]));
    does(c, true, false, breaking(claim->kind), detail);
  }
}

static bool is_leaf_intrinsic(const caller *c) {
  return c->is_intrinsic && (!irv_intrinsic_may_call_back(c->callee->intrinsic) ||
                             is_fact(c, OF_FUNCTION, IRV_ATTR_NOCALLBACK));
}

static void do_side_effects(const caller *c) {
  irv_side *side = c->side;
  irv_sym_call *call = c->call;
  for (irv_memory_place at = IRV_MEMORY_INACCESSIBLE; at <= IRV_MEMORY_TARGET1; at++) {
    const irv_access possible = irv_effects_at(c->possible, at),
                     allowed = irv_effects_at(c->allowed, at);
    call->reads[at] =
        does(c, possible & IRV_ACCESS_READ, allowed & IRV_ACCESS_READ, IRV_SIDE_EFFECT_READS, at);
    call->writes[at] = does(c, possible & IRV_ACCESS_WRITE, allowed & IRV_ACCESS_WRITE,
                            IRV_SIDE_EFFECT_WRITES, at);
  }
  irv_term is_given_heap = side->no;
  for (uint32_t i = 0; i < call->num_arguments; i++) {
    const irv_term object = call->arguments[i].object;
    if (object) {
      do_argument_side_effects(c, i);
      is_given_heap =
          either(is_given_heap, both(is_nonzero(object), irv_enc_is_on_heap(side, object)));
    }
    check_unmodelled_claims(c, (int)i);
  }
  check_unmodelled_claims(c, OF_FUNCTION);
  check_unmodelled_claims(c, OF_RESULT);
  if (!is_fact(c, OF_FUNCTION, IRV_ATTR_SPECULATABLE)) {
    call->halts = does_unless(c, IRV_ATTR_WILLRETURN, IRV_SIDE_EFFECT_HALTS);
    call->unwinds = does_unless(c, IRV_ATTR_NOUNWIND, IRV_SIDE_EFFECT_UNWINDS);
  }
  // To free memory a callee must be able to write it, if only through an argument.
  const irv_memory_effects writes = is_leaf_intrinsic(c) ? 0 : c->allowed & IRV_EFFECTS_WRITE;
  const irv_term can_free = writes == IRV_EFFECTS_AT(IRV_MEMORY_ARGUMENT, IRV_ACCESS_WRITE)
                                ? is_given_heap
                                : irv_bv_bool(side->graph, writes);
  if (may_hold(can_free))
    call->frees = both(can_free, does_unless(c, IRV_ATTR_NOFREE, IRV_SIDE_EFFECT_FREES));
  irv_enc_check_callee_frees(side, call->frees);
  // Unless it is nosync too, it may have another thread do so. No library function does.
  if (writes & IRV_EFFECTS_AT(IRV_MEMORY_OTHER, IRV_ACCESS_WRITE) &&
      !irv_library_function_of(c->inst)) {
    const irv_term has_freed = does_unless(c, IRV_ATTR_NOSYNC, IRV_SIDE_EFFECT_HAS_FREED);
    irv_enc_break_promise(side, IRV_ATTR_NOSYNC, has_freed);
    call->frees = either(call->frees, has_freed);
  }
  static const irv_attr_kind inherited[] = {IRV_ATTR_NOSYNC, IRV_ATTR_NORECURSE};
  const bool is_leaf = is_leaf_intrinsic(c) && !holds(c, OF_FUNCTION, IRV_ATTR_CONVERGENT);
  side->has_synchronising_call |= !is_leaf && !holds(c, OF_FUNCTION, IRV_ATTR_NOSYNC) &&
                                  may_hold(call->reads[IRV_MEMORY_OTHER]);
  for (size_t i = 0; i < IRV_COUNT_OF(inherited) && !is_leaf; i++)
    irv_enc_break_promise(side, inherited[i], does_unless(c, inherited[i], breaking(inherited[i])));
  if (!call->is_event && !is_fact(c, OF_FUNCTION, IRV_ATTR_SPECULATABLE))
    does(c, true, false, IRV_SIDE_EFFECT_IS_UNDEFINED, 0);
}

static bool returns_first_argument(const irv_function *callee) {
  const irv_intrinsic intrinsic = callee->intrinsic;
  return (intrinsic >= IRV_INTRINSIC_OBJC_RETAIN &&
          intrinsic <= IRV_INTRINSIC_OBJC_RETAIN_AUTORELEASE_RETURN_VALUE) ||
         intrinsic == IRV_INTRINSIC_LAUNDER_INVARIANT_GROUP ||
         intrinsic == IRV_INTRINSIC_STRIP_INVARIANT_GROUP;
}

static void check_allocated_size(const caller *c, const irv_step *step, irv_sym result) {
  irv_side *side = c->side;
  const irv_attr *attr = attr_at(c->claims[0], OF_FUNCTION, IRV_ATTR_ALLOCSIZE);
  if (!attr) attr = attr_at(c->claims[1], OF_FUNCTION, IRV_ATTR_ALLOCSIZE);
  // operator new is as if it had allocsize(0).
  static const irv_attr of_first = {IRV_ATTR_ALLOCSIZE, .number = UINT32_MAX};
  const irv_symbol *name = c->callee ? c->callee->global.value.name : NULL;
  if (!attr && (irv_symbol_starts_with(name, "_Znw") || irv_symbol_starts_with(name, "_Zna")) &&
      c->call->num_arguments && irv_type_is_int(irv_inst_operand(c->inst, 0)->type))
    attr = &of_first;
  if (!attr) return;
  irv_term size = irv_enc_size(side, step->operands[attr->number >> 32].at->bits);
  if ((uint32_t)attr->number != UINT32_MAX)
    size = irv_bv_mul(size, irv_enc_size(side, step->operands[(uint32_t)attr->number].at->bits));
  const irv_term fits =
      irv_enc_is_accessible(side, result, irv_enc_renew_term(side, size, true), IRV_ACCESS_READ);
  irv_enc_undefined_if(
      side, either(result.poison, irv_bv_not(either(fits, irv_enc_is_null(side, result)))));
}

// Returns when the source's event of the same turn calls the same callee on the same argument.
static irv_term is_same_in_source(const caller *c, uint32_t index) {
  const irv_side *source = &c->side->problem->sides[IRV_SOURCE_SIDE];
  const irv_sym_call *own = c->call;
  irv_term any = source->no;
  for (size_t i = 0; own->callee.type && i < source->calls.count; i++) {
    const irv_sym_call *other = source->calls.items[i];
    if (!other->is_event || !irv_enc_same_call_shape(other, own)) continue;
    const irv_sym a = *other->arguments[index].value.at, b = *own->arguments[index].value.at;
    any = either(any, both(both(other->reached, irv_bv_eq(other->outcome, own->outcome)),
                           both(irv_bv_eq(other->callee.bits, own->callee.bits),
                                both(irv_bv_eq(a.bits, b.bits), irv_bv_eq(a.poison, b.poison)))));
  }
  return any;
}

// The source may reach the same callee through a pointer, and not know what it returns.
static void tell_result(const caller *c, uint32_t index, irv_sym known) {
  const irv_sym *given = c->call->result.at;
  if (!c->call->is_event || c->side->problem->options.undef_inputs) return;
  const irv_term same =
      both(irv_bv_eq(given->bits, known.bits), irv_bv_eq(given->poison, known.poison));
  c->side->problem->lemmas =
      both(c->side->problem->lemmas,
           irv_bv_implies(both(c->side->now.reached, is_same_in_source(c, index)), same));
}

static irv_syms result_of(const caller *c, const irv_step *step) {
  irv_syms result = c->call->result;
  if (holds(c, OF_FUNCTION, IRV_ATTR_NORETURN)) {
    irv_enc_undefined_if(c->side, c->side->yes);
    c->side->now.reached = c->side->no;
  }
  for (uint32_t i = 0; i < irv_call_num_arguments(c->inst); i++) {
    if (irv_inst_operand(c->inst, i)->type != step->type) continue;
    const bool known = is_fact(c, (int)i, IRV_ATTR_RETURNED) ||
                       (!i && c->callee && returns_first_argument(c->callee));
    if (!known && !is_claimed(c, (int)i, IRV_ATTR_RETURNED)) continue;
    does(c, !known, false, breaking(IRV_ATTR_RETURNED), i);
    result = irv_enc_renew(c->side, step->operands[i], false);
    if (known && c->side->is_target && result.count == 1 && !result.at->object &&
        !irv_enc_has_undef(c->side, result))
      tell_result(c, i, *result.at);
  }
  if (irv_type_is_pointer(step->type)) check_allocated_size(c, step, *result.at);
  return result;
}

static caller describe(irv_side *side, const irv_function *callee) {
  const irv_inst *inst = side->site.inst;
  const irv_module *source = side->problem->sides[IRV_SOURCE_SIDE].function->global.module;
  caller c = {side, inst, callee, .claims = {inst->op.attrs}, .allowed = irv_call_effects(inst)};
  c.facts = irv_attrs_of_assembly(inst);
  if (callee) {
    const irv_global *own = &callee->global;
    const irv_global *counterpart =
        callee->intrinsic || own->module == source ? own : irv_global_counterpart(own, source);
    c.is_intrinsic = callee->intrinsic;
    c.claims[1] = own->props.attrs;
    if (counterpart && counterpart->value_type == own->value_type)
      c.facts = counterpart->props.attrs;
    c.facts = irv_with_library_attrs(irv_library_function_of(inst), callee, c.facts);
    if (!inst->op.bundles) c.allowed &= irv_attr_effects(irv_attrs_of_function(c.claims[1]));
  }
  c.possible =
      inst->op.bundles ? IRV_EFFECTS_ANY : irv_attr_effects(irv_attrs_of_function(c.facts));
  if (callee && callee->intrinsic > IRV_UNKNOWN_INTRINSIC && !inst->op.bundles)
    c.possible &= irv_intrinsics[callee->intrinsic].effects;
  if (is_fact(&c, OF_FUNCTION, IRV_ATTR_SPECULATABLE)) c.possible &= IRV_EFFECTS_READ;
  c.allowed &= c.possible;
  return c;
}

static bool is_event(const caller *c) {
  const irv_asm_spec *assembly = irv_as_inline_asm(irv_call_callee(c->inst));
  const irv_memory_effects hidden = IRV_EFFECTS_AT(IRV_MEMORY_INACCESSIBLE, IRV_ACCESS_WRITE) |
                                    IRV_EFFECTS_AT(IRV_MEMORY_TARGET0, IRV_ACCESS_WRITE) |
                                    IRV_EFFECTS_AT(IRV_MEMORY_TARGET1, IRV_ACCESS_WRITE);
  for (uint32_t i = 0; i < c->call->num_arguments; i++)
    if (c->call->arguments[i].copy) return true;
  return c->allowed & hidden || (assembly && assembly->side_effects) ||
         holds(c, OF_FUNCTION, IRV_ATTR_CONVERGENT);
}

irv_syms irv_enc_unknown_call(irv_side *side, const irv_step *step, const irv_function *callee) {
  caller c = describe(side, callee);
  const uint32_t count =
      irv_call_num_arguments(c.inst) + (step->op->bundles ? step->op->bundles->num_operands : 0);
  irv_sym_call *call = c.call = irv_enc_new_call(side, count);
  if (!irv_as_inline_asm(irv_call_callee(c.inst)) && !c.is_intrinsic) {
    call->callee = irv_enc_well_defined(side, step->operands[step->user->num_operands - 1]).at[0];
    if (!irv_enc_null_is_valid(side, call->callee.type))
      irv_enc_undefined_if(side, irv_enc_is_null(side, call->callee));
    call->callee.bits = irv_enc_address(side, call->callee);
  }
  for (uint32_t i = 0; i < count; i++) pass(&c, i, step->operands[i]);
  if (side->problem->refusal) return irv_enc_blank(side, step->type);
  irv_enc_spread_escapes(side, NULL);
  irv_enc_note_escaped(side, call);
  if (c.allowed & IRV_EFFECTS_READ) side->lost_provenance |= side->stored_provenance;
  for (irv_memory_place at = IRV_MEMORY_INACCESSIBLE; at <= IRV_MEMORY_TARGET1; at++) {
    call->reads[at] = irv_bv_bool(side->graph, irv_effects_at(c.allowed, at) & IRV_ACCESS_READ);
    call->writes[at] = irv_bv_bool(side->graph, irv_effects_at(c.allowed, at) & IRV_ACCESS_WRITE);
  }
  if (is_event(&c))
    irv_enc_make_event(side, call);
  else
    call->outcome = function_outcome(&c);
  do_side_effects(&c);
  irv_enc_check_call(side, call);
  irv_enc_note_claims(side, (irv_sym_access){call->reached, {call->outcome, side->no}, side->no});
  irv_enc_call_outcome(side, call, step->type);
  if (c.allowed & IRV_EFFECTS_WRITE) {
    side->writes_widely = true;
    irv_enc_record(side, (irv_store_chain){IRV_STORE_CHAIN_CALL, .call = call});
  }
  irv_enc_leave_call(side, call);
  return result_of(&c, step);
}
