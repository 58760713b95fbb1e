// malloc, operator new, and every other allocator and its way of freeing.
#include "ir/core/call.h"
#include "ir/core/constant.h"
#include "oracle/encode/library.h"

static irv_term size_at(const library_call *c, int index) {
  return irv_enc_size(c->side, irv_enc_well_defined(c->side, c->step->operands[index]).at->bits);
}

// Returns the alignment that a call asks for, or 0 if it is not a constant power of two.
static uint64_t wanted_align(const irv_allocator *allocator, const irv_inst *call) {
  uint64_t align = 1;
  if (allocator->align != IRV_NO_ARGUMENT &&
      !irv_const_to_uint(irv_inst_operand(call, (size_t)allocator->align), &align))
    return 0;
  return align & (align - 1) || align >> 16 ? 0 : align;
}

bool irv_enc_knows_allocator(const irv_library_function *row, const irv_inst *call) {
  const irv_allocator allocator = irv_allocator_of(row, call);
  const unsigned says_contents = IRV_ALLOC_UNINITIALIZED | IRV_ALLOC_ZEROED | IRV_ALLOC_REALLOC;
  return allocator.kind & IRV_ALLOC_FREE ||
         (allocator.kind & says_contents && wanted_align(&allocator, call));
}

// Returns a new object on the heap, and stores when there is none instead. While memory is
// plentiful neither side may fail, so that a source cannot excuse a target by failing.
static const irv_local *allocate(const library_call *c, const irv_allocator *allocator,
                                 irv_term *fails) {
  irv_side *side = c->side;
  irv_term size = size_at(c, allocator->size);
  *fails = side->no;
  if (allocator->count != IRV_NO_ARGUMENT) {
    const irv_term count = size_at(c, allocator->count);
    *fails = irv_bv_mul_overflows(count, size, false);
    size = irv_bv_mul(count, size);
  }
  const irv_term origin = irv_bv_concat(side->yes, size);
  *fails = either(
      either(*fails, irv_bv_sign(size)),
      both(side->problem->memory_is_short, irv_enc_choose(side, IRV_CHOICE_OTHER, origin, 1)));
  irv_enc_check_hidden_effects(side, IRV_MEMORY_INACCESSIBLE);
  const irv_inst *call = side->site.inst;
  const uint64_t least = c->row->signature ? size->width / 8 : 1;
  uint64_t align = IRV_MAX(wanted_align(allocator, call), least);
  // The source must not excuse a target by choosing an address that its own attribute rules out.
  const irv_attr *stated = irv_call_result_attr(call, IRV_ATTR_ALIGN);
  if (stated && !side->is_target) align = IRV_MAX(align, stated->number);
  irv_local *local = irv_enc_new_local(side, size, align, true);
  local->asked_align = wanted_align(allocator, call);
  local->zeroed = allocator->kind & IRV_ALLOC_ZEROED;
  irv_enc_birth(side, irv_bv_not(*fails), local);
  return local;
}

// Some allocators are told again the size or alignment that an object was made with.
static void check_description(const library_call *c, const irv_allocator *allocator,
                              irv_place place, irv_term is_real) {
  irv_side *side = c->side;
  const irv_term is_outer = irv_enc_is_outer(place.object);
  const irv_term family =
      irv_enc_unknown(side, IRV_UNKNOWN_ALLOCATED_WITH, UINT32_MAX, 32, &place.object, 1);
  irv_enc_undefined_if(side, both(both(is_real, is_outer),
                                  irv_bv_ne(family, number_like(family, allocator->family))));

  for (uint32_t i = 0; i < irv_call_num_arguments(side->site.inst); i++) {
    const bool is_size = (int)i == allocator->size;
    if (!irv_type_is_int(irv_inst_operand(side->site.inst, i)->type) ||
        (is_size && allocator->kind & IRV_ALLOC_REALLOC))
      continue;
    const irv_term told = size_at(c, (int)i);
    const irv_term made =
        irv_enc_unknown(side, IRV_UNKNOWN_ALLOCATED_WITH, i, told->width, &place.object, 1);
    const irv_term own = is_size ? irv_enc_high(side, place.object) : made;
    irv_enc_undefined_if(side, both(is_real, irv_bv_ne(told, irv_bv_ite(is_outer, made, own))));
  }
}

// Checks that a pointer is null or may be freed. Returns where it leads, and stores if it is not
// null.
static irv_place freeable(const library_call *c, const irv_allocator *allocator,
                          irv_term *is_real) {
  irv_side *side = c->side;
  const irv_sym pointer = irv_enc_well_defined(side, c->step->operands[allocator->freed]).at[0];
  const irv_place place = irv_enc_place(side, pointer);
  const irv_term is_start = irv_bv_eq(place.offset, irv_enc_low(side, place.object));
  const irv_term may_free = both(both(is_start, irv_enc_is_on_heap(side, place.object)),
                                 irv_enc_is_alive(side, side->now.store_chain, place.object));
  *is_real = irv_bv_ite(irv_enc_is_outer(pointer.object), is_nonzero(pointer.bits), side->yes);
  irv_enc_undefined_if(side, but_not(*is_real, may_free));
  check_description(c, allocator, place, *is_real);
  irv_enc_check_hidden_effects(side, IRV_MEMORY_INACCESSIBLE);
  irv_enc_check_free(side, *is_real, place);
  return place;
}

static void throw_if(irv_side *side, irv_term fails) {
  if (irv_call_has_attr(side->site.inst, IRV_ATTR_NOUNWIND)) irv_enc_undefined_if(side, fails);
  side->raised = side->now;
  side->raised.reached = both(side->now.reached, fails);
  side->now.reached = but_not(side->now.reached, fails);
}

irv_sym irv_enc_allocator(const library_call *c) {
  irv_side *side = c->side;
  const irv_allocator allocator = irv_allocator_of(c->row, side->site.inst);
  irv_term is_real = NULL, fails = NULL;
  irv_place old = {0};
  side->problem->inexact = true;
  if (!(allocator.kind & IRV_ALLOC_FREE)) IRV_PUSH(side->made_by, allocator.family);
  if (allocator.kind & IRV_ALLOC_FREE) IRV_PUSH(side->freed_by, allocator.family);
  if (allocator.kind & (IRV_ALLOC_FREE | IRV_ALLOC_REALLOC))
    old = freeable(c, &allocator, &is_real);
  if (allocator.kind & IRV_ALLOC_FREE) {
    irv_enc_death(side, is_real, old.object);
    return (irv_sym){0};
  }
  const irv_local *local = allocate(c, &allocator, &fails);
  const irv_sym pointer = irv_enc_local_pointer(side, local, c->step->type);
  if (allocator.kind & IRV_ALLOC_REALLOC) {
    const irv_term size = local->size;
    irv_enc_check_access(side, is_real, old, IRV_ACCESS_READ);
    const irv_term old_size = irv_bv_sub(irv_enc_high(side, old.object), old.offset);
    irv_enc_move_bytes(side, but_not(is_real, fails), irv_enc_place(side, pointer), old,
                       irv_bv_ite(irv_bv_ult(size, old_size), size, old_size));
    irv_enc_death(side, both(is_real, irv_bv_implies(fails, irv_bv_is_zero(size))), old.object);
  }
  if (!allocator.throws) return irv_enc_pick(fails, null_result(c), pointer);
  throw_if(side, fails);
  return pointer;
}

// Where the source has none at all, the comparison of memory shows what the target adds.
static bool is_subset(const irv_families *part, const irv_families *whole) {
  for (size_t i = 0; whole->count && i < part->count; i++) {
    bool is_found = false;
    for (size_t k = 0; k < whole->count && !is_found; k++)
      is_found = whole->items[k] == part->items[i];
    if (!is_found) return false;
  }
  return true;
}

// The encoding does not say which of the function's own objects is of which family.
static bool mixes_families(const irv_side *side) {
  const irv_families first = {side->made_by.items, IRV_MIN(side->made_by.count, 1)};
  return !is_subset(&side->made_by, &first) || !is_subset(&side->freed_by, &first);
}

void irv_enc_check_families(const irv_side *source, irv_side *target) {
  if (mixes_families(target) || (mixes_families(source) && target->made_by.count))
    irv_enc_refuse(target, "allocators of more than one family");
  if (!is_subset(&target->made_by, &source->made_by) ||
      !is_subset(&target->freed_by, &source->freed_by))
    irv_enc_refuse(target, "an allocator or deallocator of a family that the source does not use");
}
