// Objects: making them, and their bounds and other properties.
#include "ir/core/attachment.h"
#include "ir/core/call.h"
#include "oracle/encode/problem.h"
#include "oracle/model/linkage.h"

irv_term irv_enc_object(const irv_side *side, uint32_t number) {
  return irv_bv_uint(side->graph, IRV_OBJECT_BITS, number);
}

irv_term irv_enc_is_outer(irv_term object) { return irv_bv_not(irv_bv_sign(object)); }

static uint32_t zero_bits(uint64_t align, uint32_t width) {
  return IRV_MIN((uint32_t)__builtin_ctzll(align), width - 1);
}

static irv_term shifted_up(irv_term high, uint32_t zeros) {
  return zeros ? irv_bv_concat(high, irv_bv_uint(high->graph, zeros, 0)) : high;
}

static uint64_t size_of(const irv_layout *layout, const irv_global *global) {
  if (global->value.kind != IRV_VALUE_VARIABLE) return 1;
  return global->value_type->sized ? irv_layout_alloc_size(layout, global->value_type) : 0;
}

static bool same_resolver(const irv_global *source, const irv_global *target) {
  const irv_function *a = irv_as_function(irv_global_target(source)),
                     *b = irv_as_function(irv_global_target(target));
  return a && b && irv_same_function(a, b);
}

// Says whether two globals of one name can be one object.
static bool are_alike(const irv_layout *layout, const irv_global *source,
                      const irv_global *target) {
  const irv_global_properties *a = &source->props, *b = &target->props;
  if (source == target) return true;
  if (source->value.kind != target->value.kind || source->value.type != target->value.type)
    return false;
  const bool is_dropped =
      a->linkage == IRV_LINKAGE_AVAILABLE_EXTERNALLY && irv_global_is_declaration(target);
  if (!is_dropped && (a->linkage != b->linkage ||
                      irv_global_is_declaration(source) != irv_global_is_declaration(target)))
    return false;
  // Equal constants may be merged once their addresses are said not to matter.
  if (b->unnamed_addr == IRV_ADDRESS_UNNAMED && a->unnamed_addr != b->unnamed_addr &&
      (a->is_constant || !irv_global_is_local(source)))
    return false;
  if (source->value.kind == IRV_VALUE_IFUNC) return same_resolver(source, target);
  if (source->value.kind != IRV_VALUE_VARIABLE)
    return source->value.kind != IRV_VALUE_FUNCTION ||
           irv_same_constant(&source->value, &target->value);
  const uint64_t before = irv_assured_align(source), after = irv_assured_align(target);
  if (size_of(layout, source) != size_of(layout, target) || a->is_constant != b->is_constant ||
      !a->thread_local_mode != !b->thread_local_mode ||
      (irv_is_final(target) ? before > after : before < after))
    return false;
  return is_dropped || irv_same_constant(irv_global_target(source), irv_global_target(target));
}

static void number_object(irv_side *side, irv_sym_global *entry) {
  irv_problem *problem = side->problem;
  if (problem->globals.count >= IRV_MAX_OBJECTS)
    irv_enc_too_large(side, "globals");
  else
    IRV_PUSH(problem->globals, entry);
  entry->object = irv_enc_object(side, (uint32_t)problem->globals.count);
}

static const irv_sym_global *add_global(irv_side *side, const irv_global *global) {
  irv_problem *problem = side->problem;
  const irv_module *other = problem->sides[!side->is_target].function->global.module;
  irv_sym_global *entry = IRV_ENC_NEW(side, irv_sym_global, 1);
  entry->of[side->is_target] = global;
  entry->of[!side->is_target] =
      other == global->module ? global : irv_global_counterpart(global, other);
  if (entry->of[0] && entry->of[1] && !are_alike(problem->layout, entry->of[0], entry->of[1])) {
    if (!irv_global_is_local(global) || !entry->of[0]->props.is_constant ||
        !entry->of[1]->props.is_constant)
      irv_enc_refuse(side, "a change to @%s", global->value.name ? global->value.name->data : "0");
    entry->of[!side->is_target] = NULL;
  }
  const irv_global *first = entry->of[0] ? entry->of[0] : global;
  // Only a definition can raise the alignment.
  entry->align =
      irv_assured_align(entry->of[1] && irv_is_final(entry->of[1]) ? entry->of[1] : first);
  const uint32_t width = irv_enc_width(side, global->value.type);
  const uint32_t zeros = zero_bits(entry->align, width);
  entry->address = irv_bv_resize(shifted_up(irv_bv_var(side->graph, width - zeros), zeros),
                                 problem->address_bits, false);
  entry->size = irv_enc_fixed_size(side, size_of(problem->layout, first));
  if (first->value.kind == IRV_VALUE_VARIABLE && !irv_is_final(first)) {
    const irv_term extra = irv_bv_var(side->graph, problem->address_bits / 2);
    entry->size = irv_bv_add(entry->size, irv_bv_zext(extra, problem->address_bits));
  }
  entry->present =
      first->props.linkage == IRV_LINKAGE_EXTERN_WEAK ? irv_bv_var(side->graph, 1) : side->yes;
  number_object(side, entry);
  for (size_t i = 0; i < 2; i++)
    if (entry->of[i]) irv_map_put(&problem->global_of, entry->of[i], entry);
  if (irv_global_is_local(first) && !first->props.is_constant) problem->inexact = true;
  return entry;
}

const irv_sym_global *irv_enc_new_object(irv_side *side, uint64_t size, uint64_t align) {
  irv_problem *problem = side->problem;
  const uint32_t zeros = zero_bits(align, problem->address_bits);
  irv_sym_global *entry = IRV_ENC_NEW(side, irv_sym_global, 1);
  *entry = (irv_sym_global){
      .address = shifted_up(irv_bv_var(side->graph, problem->address_bits - zeros), zeros),
      .size = irv_enc_fixed_size(side, size),
      .present = side->yes,
      .align = align};
  number_object(side, entry);
  return entry;
}

irv_sym irv_enc_global(irv_side *side, const irv_global *global) {
  const irv_type *type = global->value.type;
  const irv_inst *user = side->site.inst;
  // A call knows an intrinsic by its name alone.
  if (user && irv_inst_intrinsic(user) && irv_call_callee(user) == &global->value)
    return irv_enc_blank(side, type).at[0];
  if (global->value.kind == IRV_VALUE_ALIAS && !irv_global_is_interposable(global))
    return irv_enc_constant(side, irv_global_target(global)).at[0];
  if (global->value.kind == IRV_VALUE_ALIAS) irv_enc_refuse(side, "an interposable alias");
  if (irv_attachment_get(&global->value, IRV_KIND_ABSOLUTE_SYMBOL))
    irv_enc_refuse(side, "!absolute_symbol");
  if (global->value_type->has_scalable) irv_enc_refuse(side, "scalable vectors");
  const irv_sym_global *entry = irv_map_get(&side->problem->global_of, global);
  if (!entry) entry = add_global(side, global);
  const irv_term address = irv_bv_resize(entry->address, irv_enc_width(side, type), false);
  irv_sym pointer = irv_enc_scalar(
      side, type, irv_bv_ite(entry->present, address, number_like(address, 0)), side->no);
  pointer.object = irv_bv_ite(entry->present, entry->object, pointer.object);
  return pointer;
}

const irv_sym_global *irv_enc_global_at(const irv_side *side, irv_term object) {
  if (!irv_term_is_const(object)) return NULL;
  const uint64_t number = irv_term_uint(object);
  return number && number <= side->problem->globals.count ? side->problem->globals.items[number - 1]
                                                          : NULL;
}

irv_local *irv_enc_new_local(irv_side *side, irv_term size, uint64_t align, bool on_heap) {
  if (side->locals.count >= IRV_MAX_OBJECTS) {
    irv_enc_too_large(side, "allocations");
    return IRV_LAST(side->locals);
  }
  const uint32_t zeros = zero_bits(align, size->width);
  irv_local *local = IRV_ENC_NEW(side, irv_local, 1);
  *local = (irv_local){
      .site = side->site,
      .object = irv_enc_object(side, IRV_OBJECT_LOCAL | (uint32_t)side->locals.count),
      .size = size,
      .address_choice = irv_enc_choose(side, IRV_CHOICE_ADDRESS, size, size->width - zeros),
      .align = align,
      .on_heap = on_heap};
  local->address = shifted_up(local->address_choice, zeros);
  IRV_PUSH(side->locals, local);
  return local;
}

irv_local *irv_enc_local_at(const irv_side *side, irv_term object) {
  if (!irv_term_is_const(object)) return NULL;
  const uint64_t index = irv_term_uint(object) - IRV_OBJECT_LOCAL;
  return index < side->locals.count ? side->locals.items[index] : NULL;
}

irv_sym irv_enc_local_pointer(irv_side *side, const irv_local *local, const irv_type *type) {
  irv_sym pointer = irv_enc_blank(side, type).at[0];
  pointer.poison = side->no;
  pointer.object = local->object;
  return pointer;
}

typedef enum property { ORIGIN, LOW, HIGH, WRITABLE, ON_HEAP, ON_STACK, ALIVE } property;

static irv_term of_local(irv_side *side, const irv_local *local, property wanted) {
  switch (wanted) {
  case ORIGIN: return local->address;
  case LOW: return number_like(local->size, 0);
  case HIGH: return local->size;
  case WRITABLE: return side->yes;
  case ON_HEAP: return local->on_heap ? side->yes : side->no;
  case ON_STACK: return local->on_heap ? side->no : side->yes;
  default: return side->no;
  }
}

static irv_term of_global(irv_side *side, const irv_sym_global *entry, property wanted) {
  const irv_global *global = entry->of[side->is_target];
  if (!global) global = entry->of[!side->is_target];
  switch (wanted) {
  case LOW: return entry->address;
  case HIGH:
    // Nothing says that a function has bytes, so only a source may read them.
    return side->is_target && global && global->value.kind == IRV_VALUE_FUNCTION
               ? entry->address
               : irv_bv_add(entry->address, entry->size);
  case WRITABLE:
    return !global || (global->value.kind == IRV_VALUE_VARIABLE && !global->props.is_constant)
               ? side->yes
               : side->no;
  default: return wanted == ALIVE ? side->yes : side->no;
  }
}

static irv_term of_outer(irv_side *side, irv_term object, property wanted) {
  static const irv_unknown families[] = {[LOW] = IRV_UNKNOWN_LOW,
                                         [HIGH] = IRV_UNKNOWN_HIGH,
                                         [WRITABLE] = IRV_UNKNOWN_WRITABLE,
                                         [ON_HEAP] = IRV_UNKNOWN_ON_HEAP,
                                         [ALIVE] = IRV_UNKNOWN_ALIVE};
  irv_problem *problem = side->problem;
  const uint32_t width = wanted <= HIGH ? problem->address_bits : 1;
  const irv_term number = irv_bv_extract(object, 0, IRV_OUTER_OBJECT_BITS);
  if (wanted == ORIGIN || wanted == ON_STACK || irv_term_is_zero(number))
    return irv_bv_uint(side->graph, width, 0);
  const irv_sym_global *global = irv_enc_global_at(side, object);
  if (global) return of_global(side, global, wanted);
  if (wanted <= HIGH && irv_map_add(&problem->noted, number)) IRV_PUSH(problem->objects, number);
  return irv_enc_unknown(side, families[wanted], 0, width, &number, 1);
}

static irv_term property_of(irv_side *side, irv_term object, property wanted) {
  const irv_local *plain = irv_enc_local_at(side, object);
  if (plain) return of_local(side, plain, wanted);
  const irv_term is_outer = irv_enc_is_outer(object);
  irv_term result = may_hold(is_outer) ? of_outer(side, object, wanted) : NULL;
  for (size_t i = 0; !irv_term_is_true(is_outer) && i < side->locals.count; i++) {
    const irv_local *local = side->locals.items[i];
    const irv_term is_it = irv_bv_eq(object, local->object), value = of_local(side, local, wanted);
    if (may_hold(is_it)) result = result ? irv_bv_ite(is_it, value, result) : value;
  }
  return result ? result : of_outer(side, irv_enc_object(side, IRV_OBJECT_NONE), wanted);
}

irv_term irv_enc_origin(irv_side *side, irv_term object) {
  return property_of(side, object, ORIGIN);
}

irv_term irv_enc_low(irv_side *side, irv_term object) { return property_of(side, object, LOW); }

irv_term irv_enc_high(irv_side *side, irv_term object) { return property_of(side, object, HIGH); }

irv_term irv_enc_is_writable(irv_side *side, irv_term object) {
  return property_of(side, object, WRITABLE);
}

irv_term irv_enc_is_on_heap(irv_side *side, irv_term object) {
  return property_of(side, object, ON_HEAP);
}

irv_term irv_enc_is_on_stack(irv_side *side, irv_term object) {
  return property_of(side, object, ON_STACK);
}

irv_term irv_enc_starts_alive(irv_side *side, irv_term object) {
  return property_of(side, object, ALIVE);
}

irv_term irv_enc_in_bounds(irv_side *side, irv_term object, irv_term offset, irv_term size) {
  irv_term low = irv_enc_low(side, object), high = irv_enc_high(side, object);
  if (irv_term_is_const(object)) {
    // Counted from the start, a global's address cancels out.
    offset = irv_bv_sub(offset, low);
    high = irv_bv_sub(high, low);
    return both(irv_bv_ule(size, high), irv_bv_ule(offset, irv_bv_sub(high, size)));
  }
  const irv_term end = irv_bv_add(offset, size);
  return both(both(irv_bv_ule(low, offset), irv_bv_ule(end, high)),
              irv_bv_ule(offset, irv_bv_not(size)));
}
