#include "ir/core/weaken.h"

#include "ir/core/constant.h"
#include "ir/core/metadata.h"
#include "ir/support/vec.h"

typedef IRV_VEC(irv_value *) bound_list;

// The signed numbers from `low` up to, but without, `high`.
typedef struct interval {
  mpz_t low;
  mpz_t high;
} interval;

static int compare_intervals(const void *a, const void *b) {
  return mpz_cmp(((const interval *)a)->low, ((const interval *)b)->low);
}

// Turns half-open ranges that may wrap into intervals, of which there are at most twice as many.
static size_t unwrap(const bound_list *bounds, const mpz_t limit, interval *out) {
  size_t count = 0;
  for (size_t i = 0; i < bounds->count; i += 2) {
    interval *range = &out[count++];
    irv_const_to_mpz(bounds->items[i], true, range->low);
    irv_const_to_mpz(bounds->items[i + 1], true, range->high);
    if (mpz_cmp(range->low, range->high) < 0) continue;
    interval *bottom = &out[count];
    mpz_neg(bottom->low, limit);
    mpz_swap(bottom->high, range->high);
    mpz_set(range->high, limit);
    count += mpz_cmp(bottom->low, bottom->high) < 0;
  }
  return count;
}

// Replaces ranges by their union, in the form that !range demands. The full set leaves none.
static void unite(bound_list *bounds) {
  const irv_type *type = bounds->items[0]->type;
  const size_t capacity = bounds->count;
  interval *all = IRV_NEW_ARRAY(interval, capacity);
  for (size_t i = 0; i < capacity; i++) mpz_inits(all[i].low, all[i].high, NULL);
  mpz_t limit;
  mpz_init(limit);
  mpz_setbit(limit, type->bits - 1);
  const size_t count = unwrap(bounds, limit, all);
  qsort(all, count, sizeof *all, compare_intervals);
  size_t last = 0;
  for (size_t i = 1; i < count; i++) {
    if (mpz_cmp(all[i].low, all[last].high) > 0) {
      last++;
      mpz_set(all[last].low, all[i].low);
      mpz_set(all[last].high, all[i].high);
    } else if (mpz_cmp(all[i].high, all[last].high) > 0) {
      mpz_set(all[last].high, all[i].high);
    }
  }
  const bool wraps = mpz_cmpabs(all[0].low, limit) == 0 && mpz_cmp(all[last].high, limit) == 0;
  if (wraps) mpz_set(all[last].high, all[0].high);
  bounds->count = 0;
  for (size_t i = wraps; i <= last; i++) {
    IRV_PUSH(*bounds, irv_const_from_mpz(type, all[i].low));
    IRV_PUSH(*bounds, irv_const_from_mpz(type, all[i].high));
  }
  for (size_t i = 0; i < capacity; i++) mpz_clears(all[i].low, all[i].high, NULL);
  mpz_clear(limit);
  free(all);
}

// Returns false unless the node is a list of ranges, of the same type as those already there.
static bool add_bounds(bound_list *bounds, const irv_md_node *node) {
  for (size_t i = 0; i < node->num_operands; i++) {
    irv_value *bound = irv_md_value(irv_node_operand(node, i));
    if (!bound || bound->kind != IRV_VALUE_INT) return false;
    IRV_PUSH(*bounds, bound);
    if (bound->type != bounds->items[0]->type) return false;
  }
  return node->num_operands && node->num_operands % 2 == 0;
}

static irv_md_node *common_range(const irv_md_node *a, const irv_md_node *b) {
  bound_list bounds = {0};
  IRV_VEC(irv_md *) handles = {0};
  if (add_bounds(&bounds, a) && add_bounds(&bounds, b)) {
    unite(&bounds);
    for (size_t i = 0; i < bounds.count; i++) IRV_PUSH(handles, irv_md_handle_get(bounds.items[i]));
  }
  irv_md_node *range =
      handles.count ? irv_node_tuple(a->context, handles.items, handles.count) : NULL;
  IRV_VEC_FREE(bounds);
  IRV_VEC_FREE(handles);
  return range;
}

static const irv_value *only_operand(const irv_md_node *node, irv_value_kind kind) {
  const irv_value *value = node->num_operands == 1 ? irv_md_value(irv_node_operand(node, 0)) : NULL;
  return value && value->kind == kind ? value : NULL;
}

// Of two nodes that each hold one number that is not negative, returns the lesser or the greater.
static irv_md_node *by_number(irv_md_node *a, irv_md_node *b, irv_value_kind kind, bool lesser) {
  const irv_value *first = only_operand(a, kind);
  const irv_value *second = only_operand(b, kind);
  if (!first || !second) return NULL;
  return (irv_const_low_bits(first) < irv_const_low_bits(second)) == lesser ? a : b;
}

irv_md_node *irv_fact_common(irv_md_kind kind, irv_md_node *a, irv_md_node *b) {
  if (!a || !b) return NULL;
  if (a == b) return a;
  switch (kind) {
  case IRV_KIND_RANGE: return common_range(a, b);
  case IRV_KIND_ALIGN:
  case IRV_KIND_DEREFERENCEABLE:
  case IRV_KIND_DEREFERENCEABLE_OR_NULL: return by_number(a, b, IRV_VALUE_INT, true);
  case IRV_KIND_FPMATH: return by_number(a, b, IRV_VALUE_FLOAT, false);
  default: return NULL;
  }
}

typedef enum weakening { MUST_AGREE, DROP, LESSER, BITS_OF_EITHER, BITS_OF_BOTH, UNION } weakening;

static const weakening weakenings[IRV_NUM_ATTR_KINDS] = {
    [IRV_ATTR_COLD] = DROP,
    [IRV_ATTR_DEAD_ON_RETURN] = DROP,
    [IRV_ATTR_DEAD_ON_UNWIND] = DROP,
    [IRV_ATTR_HOT] = DROP,
    [IRV_ATTR_INLINEHINT] = DROP,
    [IRV_ATTR_MUSTPROGRESS] = DROP,
    [IRV_ATTR_NOALIAS] = DROP,
    [IRV_ATTR_NOCALLBACK] = DROP,
    [IRV_ATTR_NOCREATEUNDEFORPOISON] = DROP,
    [IRV_ATTR_NOFREE] = DROP,
    [IRV_ATTR_NOFREEOBJ] = DROP,
    [IRV_ATTR_NONNULL] = DROP,
    [IRV_ATTR_NORECURSE] = DROP,
    [IRV_ATTR_NORETURN] = DROP,
    [IRV_ATTR_NOSYNC] = DROP,
    [IRV_ATTR_NOUNDEF] = DROP,
    [IRV_ATTR_NOUNWIND] = DROP,
    [IRV_ATTR_READNONE] = DROP,
    [IRV_ATTR_READONLY] = DROP,
    [IRV_ATTR_RETURNED] = DROP,
    [IRV_ATTR_SPECULATABLE] = DROP,
    [IRV_ATTR_WILLRETURN] = DROP,
    [IRV_ATTR_WRITABLE] = DROP,
    [IRV_ATTR_WRITEONLY] = DROP,
    [IRV_ATTR_ALIGN] = LESSER,
    [IRV_ATTR_DEREFERENCEABLE] = LESSER,
    [IRV_ATTR_DEREFERENCEABLE_OR_NULL] = LESSER,
    [IRV_ATTR_CAPTURES] = BITS_OF_EITHER,
    [IRV_ATTR_MEMORY] = BITS_OF_EITHER,
    [IRV_ATTR_NOFPCLASS] = BITS_OF_BOTH,
    [IRV_ATTR_RANGE] = UNION,
};

// Returns `set` with the common form of two attributes of one kind, if they have any.
static const irv_attr_set *add_common(irv_context *context, const irv_attr_set *set, irv_attr a,
                                      const irv_attr *b) {
  bound_list bounds = {0};
  bool claims = true;
  switch (weakenings[a.kind]) {
  case MUST_AGREE: break;
  case DROP: claims = a.number == b->number; break;
  case LESSER: a.number = IRV_MIN(a.number, b->number); break;
  case BITS_OF_EITHER: a.number |= b->number; break;
  case BITS_OF_BOTH:
    a.number &= b->number;
    claims = a.number;
    break;
  case UNION:
    for (size_t i = 0; i < 4; i++) IRV_PUSH(bounds, (i < 2 ? &a : b)->bounds[i % 2]);
    unite(&bounds);
    a.bounds = bounds.items;
    claims = bounds.count == 2;
    break;
  }
  if (claims) set = irv_attr_set_add(context, set, a);
  IRV_VEC_FREE(bounds);
  return set;
}

// Says whether `b` has, unchanged, each attribute of `a` that cannot be weakened.
static bool has_the_fixed(const irv_attr_set *a, const irv_attr_set *b) {
  for (size_t i = 0; a && i < a->count; i++) {
    const irv_attr *attr = &a->items[i];
    const bool aligns_a_copy = attr->kind == IRV_ATTR_ALIGN && irv_attr_has(a, IRV_ATTR_BYVAL);
    if (weakenings[attr->kind] != MUST_AGREE && !aligns_a_copy) continue;
    const irv_attr *counterpart =
        attr->key ? irv_attr_find_string(b, attr->key->data) : irv_attr_find(b, attr->kind);
    if (!counterpart || !irv_attr_equal(attr, counterpart)) return false;
  }
  return true;
}

static bool common_set(irv_context *context, const irv_attr_set *a, const irv_attr_set *b,
                       const irv_attr_set **common) {
  *common = a == b ? a : NULL;
  if (a == b) return true;
  if (!has_the_fixed(a, b) || !has_the_fixed(b, a)) return false;
  for (size_t i = 0; a && i < a->count; i++) {
    const irv_attr *counterpart = irv_attr_find(b, a->items[i].kind);
    if (counterpart) *common = add_common(context, *common, a->items[i], counterpart);
  }
  return true;
}

bool irv_attr_list_common(irv_context *context, const irv_attr_list *a, const irv_attr_list *b,
                          const irv_attr_list **common) {
  *common = a;
  if (a == b) return true;
  const size_t count = IRV_MAX(a ? a->num_parameters : 0, b ? b->num_parameters : 0);
  const irv_attr_set **parameters = IRV_NEW_ARRAY(const irv_attr_set *, count);
  const irv_attr_set *function = NULL;
  const irv_attr_set *result = NULL;
  bool agree = common_set(context, irv_attrs_of_function(a), irv_attrs_of_function(b), &function) &&
               common_set(context, irv_attrs_of_result(a), irv_attrs_of_result(b), &result);
  for (size_t i = 0; i < count && agree; i++)
    agree = common_set(context, irv_attrs_of_parameter(a, i), irv_attrs_of_parameter(b, i),
                       &parameters[i]);
  if (agree) *common = irv_attr_list_get(context, function, result, parameters, count);
  free(parameters);
  return agree;
}
