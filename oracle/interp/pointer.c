// Arithmetic on pointers, and their conversion to and from integers.
#include "ir/support/fault.h"
#include "oracle/interp/access.h"
#include "oracle/interp/audit.h"
#include "oracle/interp/choice.h"
#include "oracle/interp/facts.h"
#include "oracle/interp/handlers.h"
#include "oracle/interp/promises.h"

__extension__ typedef __int128 int128;
__extension__ typedef unsigned __int128 uint128;

static const irv_layout_rule *rule_of(const irv_machine *machine, const irv_type *type) {
  return irv_layout_pointer(machine->program->layout, irv_type_scalar(type)->address_space);
}

static const irv_word *lane_of(const irv_op *op, const irv_word *words, size_t operand,
                               size_t lane) {
  const irv_type *type = irv_op_type(op, operand);
  return words + op->in[operand] +
         (irv_type_is_vector(type) ? lane * irv_scalar_words(type->element) : 0);
}

// A GEP's progress through its indices.
typedef struct walk {
  uint32_t bits; // of an index
  uint64_t address;
  int128 signed_total;
  uint128 unsigned_total;
  uint64_t lowest, highest; // of the addresses passed
  bool moved, signed_wrap, unsigned_wrap;
} walk;

static bool fits_signed(int128 number, uint32_t bits) {
  return number == irv_signed_of((uint64_t)number, bits);
}

static void step(walk *w, uint64_t index, uint32_t index_bits, uint64_t stride) {
  const uint64_t mask = irv_low_mask(w->bits);
  const int64_t whole = irv_signed_of(index, index_bits);
  const uint64_t cut = (uint64_t)whole & mask;
  const int128 signed_offset = (int128)irv_signed_of(cut, w->bits) * (int128)(stride & mask);
  const uint128 unsigned_offset = (uint128)cut * (stride & mask);
  const uint64_t offset = (uint64_t)unsigned_offset & mask;
  w->signed_total += irv_signed_of(offset, w->bits);
  w->unsigned_total += offset;
  w->signed_wrap |= !fits_signed(whole, w->bits) || !fits_signed(signed_offset, w->bits) ||
                    !fits_signed(w->signed_total, w->bits) ||
                    (uint128)((int128)w->address + irv_signed_of(offset, w->bits)) > mask;
  w->unsigned_wrap |= (index_bits > w->bits && index > mask) || unsigned_offset > mask ||
                      w->unsigned_total > mask || (uint128)w->address + offset > mask;
  w->address = (w->address + offset) & mask;
  w->lowest = IRV_MIN(w->lowest, w->address);
  w->highest = IRV_MAX(w->highest, w->address);
}

static bool stays_in_bounds(irv_machine *machine, const irv_word *base, const walk *w) {
  const irv_word start = {.bits = (base->bits & ~irv_low_mask(w->bits)) | w->lowest,
                          .block = base->block};
  irv_object *object = irv_provenance(machine, &start, w->highest - w->lowest);
  if (object) return irv_claim_bytes(object, &start, w->highest - w->lowest);
  // A pointer made from an integer may be into an object that this run knows nothing of.
  const bool may_be_anywhere = base->block || machine->program->features & IRV_HAS_VALID_NULL;
  return machine->setting.is_target && may_be_anywhere;
}

static void widen_gep(irv_machine *machine, const irv_op *op, const irv_word *words, size_t lane,
                      irv_word *out) {
  const uint32_t bits = rule_of(machine, op->value->type)->index_bits;
  uint8_t state = IRV_UNKNOWN_BITS | (op->operation->flags ? IRV_MAYBE_POISON : 0);
  bool anywhere = false, matters = false;
  for (size_t i = 0; i < op->value->num_operands; i++) {
    const irv_word *in = lane_of(op, words, i, lane);
    const uint64_t stride = i ? op->terms[i].stride : 1;
    if (!in->state) continue;
    matters |= stride || op->operation->flags || in->state & IRV_MAYBE_POISON;
    state |= in->state & (IRV_UNDEF | IRV_MAYBE_POISON);
    if (in->state != IRV_UNDEF || !((in->unknown & -in->unknown) * stride & irv_low_mask(bits)))
      continue;
    state |= IRV_VARIES;
    anywhere |= in->unknown >> (bits - 1) && (i || out->bits != in->bits);
  }
  if (anywhere && op->operation->flags & IRV_FLAG_INBOUNDS)
    irv_make_poison(machine, out, 1, "an undef operand may take it out of bounds");
  else if (matters)
    irv_make_unknown(out, rule_of(machine, op->value->type)->pointer_bits, state);
}

static void gep_lane(irv_machine *machine, const irv_op *op, const irv_word *words, size_t lane,
                     irv_word *out) {
  const irv_word *base = lane_of(op, words, 0, lane);
  walk w = {.bits = rule_of(machine, op->value->type)->index_bits};
  w.address = w.lowest = w.highest = base->bits & irv_low_mask(w.bits);
  uint8_t states = base->state;
  bool unknown_index = false;
  *out = *base;
  for (size_t i = 1; i < op->value->num_operands && !(states & IRV_POISON); i++) {
    irv_word index = *lane_of(op, words, i, lane);
    const uint32_t index_bits = irv_type_scalar(irv_op_type(op, i))->bits;
    states |= index.state;
    if (index.state & IRV_POISON) *out = index;
    unknown_index |= index.state != 0;
    if (index.state)
      irv_observe(machine, &index, index_bits, (int)i,
                  irv_type_is_vector(irv_op_type(op, i)) ? (uint32_t)lane : 0);
    if (!index.bits) continue;
    w.moved = true;
    if (op->terms[i].is_field)
      step(&w, 1, 64, op->terms[i].stride);
    else
      step(&w, index.bits, index_bits, op->terms[i].stride);
  }
  if (states & IRV_POISON || !(w.moved || unknown_index)) return;
  out->bits = (base->bits & ~irv_low_mask(w.bits)) | w.address;
  const irv_flags flags = w.moved ? op->operation->flags : 0;
  if ((flags & IRV_FLAG_NUSW && w.signed_wrap) || (flags & IRV_FLAG_NUW && w.unsigned_wrap))
    irv_make_poison(machine, out, 1, "the address wraps");
  else if (flags & IRV_FLAG_INBOUNDS && !stays_in_bounds(machine, base, &w) &&
           !IRV_FAULT("interpreter-ignores-inbounds"))
    irv_make_poison(machine, out, 1, "it leaves its object");
  else if (states && (base->state != IRV_UNDEF || op->operation->flags ||
                      ~base->unknown & irv_low_mask(w.bits)))
    widen_gep(machine, op, words, lane, out);
  // Where an object of this side's own lies decides whether a step outside it wraps.
  const irv_object *object = out->state & IRV_POISON ? NULL : irv_base_at(machine, base->block);
  if (flags && !(flags & IRV_FLAG_INBOUNDS) && object && !object->shared &&
      !stays_in_bounds(machine, base, &w))
    machine->run.open = true;
}

void irv_do_gep(irv_machine *machine, const irv_op *op, irv_word *words) {

  for (size_t lane = 0; lane < op->num_words; lane++)
    gep_lane(machine, op, words, lane, words + op->out + lane);
  if (op->operation->indices) irv_confine(machine, words + op->out, op->operation->indices);
}

// Returns a pointer's address as a number, whose high bits are a choice if the object is our own.
static irv_word address_of(irv_machine *machine, const irv_word *pointer, uint32_t bits) {
  irv_word address = *pointer;
  if (pointer->state & IRV_POISON) return address;
  address.block = 0;
  if (!irv_may_capture(machine, pointer, IRV_CAPTURE_ADDRESS))
    irv_break_promise(machine, IRV_APPROX_CAPTURES,
                      !machine->run.op->from && irv_source_has_inspected(machine, pointer),
                      "an address is taken against its captures(...)");
  irv_object *object = irv_base_at(machine, pointer->block);
  if (object) object->inspected = true;
  if (!object || object->shared) return address;
  object->exposed = object->leaked = true;
  irv_could_differ(machine, &address, irv_low_mask(bits) & -object->align);
  if (!pointer->state && address.state && bits == 64) {
    address.state |= IRV_IS_ADDRESS;
    address.block = object->id;
  }
  return address;
}

// Cuts or extends a scalar with zeros.
static void resize(const irv_word *in, uint32_t kept_bits, irv_word *out, uint32_t out_words) {
  const uint64_t mask = irv_low_mask(kept_bits);
  irv_word low = *in;
  low.bits &= mask;
  low.unknown &= mask;
  if (low.unknown != in->unknown || kept_bits < 64) low.state &= (uint8_t)~IRV_VARIES;
  if (!low.unknown && !(low.state & (IRV_POISON | IRV_MAYBE_POISON))) low.state = 0;
  low.state &= (uint8_t)~IRV_IS_NAN;
  if (low.state & IRV_IS_ADDRESS && kept_bits != 64) low.state &= (uint8_t)~IRV_IS_ADDRESS;
  if (!(low.state & (IRV_IS_ADDRESS | IRV_POISON))) low.block = 0;
  for (size_t i = 0; i < out_words; i++)
    out[i] = i ? (irv_word){.block = low.block, .state = low.state} : low;
}

const irv_object *irv_object_of_address(const irv_machine *machine, const irv_word *number) {
  const irv_object *object = number->state == (IRV_UNKNOWN_BITS | IRV_IS_ADDRESS)
                                 ? irv_base_at(machine, number->block)
                                 : NULL;
  return irv_object_holds(object, number, 0) && !object->dead ? object : NULL;
}

bool irv_evaluate_on_addresses(irv_machine *machine, const irv_scalar_op *op,
                               const irv_word *const *in, irv_word *out) {
  const bool adds = op->code == IRV_OP_ADD, compares = op->code == IRV_OP_ICMP;
  if (op->in_bits != 64 || !(adds || compares || op->code == IRV_OP_SUB) ||
      op->flags & IRV_FLAG_NSW ||
      (compares && (op->flags || irv_predicate_is_signed(op->predicate))))
    return false;
  const irv_word *address = in[adds && !in[0]->state], *other = in[address == in[0]];
  const irv_object *object = irv_object_of_address(machine, address);
  irv_word result = {0};
  if (!object || irv_integer_op(op, in[0]->bits, in[1]->bits, 0, &result.bits) != IRV_YIELD_VALUE)
    return false;
  if (!other->state && !compares) {
    if (!irv_object_holds(object, &result, 0)) return false;
    result = (irv_word){result.bits, address->unknown, {address->block}, address->state};
  } else if (adds ||
             (other->state ? irv_object_of_address(machine, other) != object : other->bits != 0)) {
    return false;
  }
  *out = result;
  return true;
}

void irv_do_ptrtoint(irv_machine *machine, const irv_op *op, irv_word *words) {
  const irv_layout_rule *rule = rule_of(machine, irv_op_type(op, 0));
  const irv_type *to = irv_type_scalar(op->value->type);
  if (rule->non_integral) irv_approximate(machine, IRV_APPROX_OPAQUE_ADDRESS);
  for (size_t lane = 0; lane < irv_lanes_of(op->value->type); lane++) {
    const irv_word address = address_of(machine, lane_of(op, words, 0, lane), rule->pointer_bits);
    resize(&address, to->bits, words + op->out + lane * irv_scalar_words(to), irv_scalar_words(to));
  }
}

void irv_do_inttoptr(irv_machine *machine, const irv_op *op, irv_word *words) {
  for (size_t lane = 0; lane < op->num_words; lane++) {
    irv_word *out = words + op->out + lane;
    resize(lane_of(op, words, 0, lane), rule_of(machine, op->value->type)->pointer_bits, out, 1);
    if (irv_object_of_address(machine, out))
      *out = (irv_word){.bits = out->bits, .block = out->block};
    else if (!(out->state & IRV_POISON))
      out->block = out->bits || out->state ? IRV_ANY_BLOCK : 0;
    out->state &= (uint8_t)~IRV_IS_ADDRESS;
  }
  machine->run.made_pointer |= irv_as_inst(op->value) != NULL;
  if (op->has_facts) irv_apply_metadata(machine, op, words + op->out);
}

// Functions and constants whose address means nothing may share one.
static bool may_be_merged(const irv_object *object) {
  return irv_is_constant_object(object) && irv_as_global(object->maker)->props.unnamed_addr;
}

static bool is_strictly_inside(const irv_object *object, const irv_word *pointer) {
  if (!object) return !pointer->bits;
  return !object->dead && !object->dormant &&
         (irv_object_holds(object, pointer, 1) || irv_as_function(object->maker));
}

// Says whether a comparison gives the same wherever this side's own objects are put.
static bool is_settled(const irv_machine *machine, irv_predicate predicate, const irv_word *a,
                       const irv_word *b) {
  const irv_object *x = irv_base_at(machine, a->block), *y = irv_base_at(machine, b->block);
  if (x && y && x != y && may_be_merged(x) && may_be_merged(y)) return false;
  if ((!x || x->shared) && (!y || y->shared)) return true;
  if (a->state || b->state || irv_predicate_is_signed(predicate)) return false;
  const bool equality = predicate <= IRV_ICMP_NE;
  if (x == y) return equality || (irv_object_holds(x, a, 0) && irv_object_holds(x, b, 0));
  if (!x && !a->bits) return irv_object_holds(y, b, 0);
  if (!y && !b->bits) return irv_object_holds(x, a, 0);
  return equality && is_strictly_inside(x, a) && is_strictly_inside(y, b);
}

static irv_scalar_op on_addresses(const irv_machine *machine, const irv_op *op, irv_opcode code) {
  const uint32_t bits = rule_of(machine, irv_op_type(op, 0))->pointer_bits;
  return irv_plan_scalar(machine->program, code, irv_type_int(op->value->type->context, bits), 2);
}

void irv_note_comparison(const irv_machine *machine, const irv_word *a, const irv_word *b) {
  if (a->block == b->block || a->state | b->state) return;
  irv_object *x = irv_base_at(machine, a->block), *y = irv_base_at(machine, b->block);
  if (x && y && x != y) x->inspected = y->inspected = true;
  if (!x != !y && !a->bits && !b->bits) (x ? x : y)->inspected = true;
}

void irv_do_compare_pointers(irv_machine *machine, const irv_op *op, irv_word *words) {
  irv_scalar_op compare = on_addresses(machine, op, IRV_OP_ICMP);
  compare.predicate = op->operation->predicate;
  compare.flags = op->operation->flags;
  compare.out = irv_type_scalar(op->value->type);
  compare.out_bits = 1;
  for (uint32_t lane = 0; lane < op->num_words; lane++) {
    const irv_word *in[] = {lane_of(op, words, 0, lane), lane_of(op, words, 1, lane)};
    irv_word *out = words + op->out + lane;
    irv_evaluate(machine, &compare, in, out, lane);
    irv_note_comparison(machine, in[0], in[1]);
    if (!(out->state & IRV_POISON) && !is_settled(machine, compare.predicate, in[0], in[1])) {
      irv_could_differ(machine, out, 1);
      irv_split_on_few_bits(machine, out);
      machine->run.open |= compare.flags != 0;
    }
  }
}

void irv_do_ptrmask(irv_machine *machine, const irv_op *op, irv_word *words) {
  const irv_scalar_op both = on_addresses(machine, op, IRV_OP_AND);
  const uint32_t mask_bits = irv_type_scalar(irv_op_type(op, 1))->bits;
  for (uint32_t lane = 0; lane < op->num_words; lane++) {
    const irv_word *pointer = lane_of(op, words, 0, lane);
    irv_word mask = *lane_of(op, words, 1, lane), *out = words + op->out + lane;
    mask.bits |= irv_low_mask(both.in_bits) & ~irv_low_mask(mask_bits);
    const irv_word address = address_of(machine, pointer, both.in_bits);
    irv_evaluate(machine, &both, (const irv_word *[]){&address, &mask}, out, lane);
    if (!(out->state & IRV_POISON)) out->block = pointer->block;
  }
}
