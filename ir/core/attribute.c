#include "ir/core/attribute.h"

#include "ir/core/internal.h"
#include "ir/core/type.h"

#define F IRV_ON_FUNCTION
#define P IRV_ON_PARAMETER
#define R IRV_ON_RESULT
const irv_attr_info irv_attr_kinds[IRV_NUM_ATTR_KINDS] = {
#define X(name, spelling, form, places, since) {spelling, IRV_ATTR_FORM_##form, places, since},
    IRV_ATTRIBUTE_TABLE(X)
#undef X
};

bool irv_attr_equal(const irv_attr *a, const irv_attr *b) {
  if (a->kind != b->kind || a->number != b->number || a->type != b->type || a->key != b->key ||
      a->text != b->text || a->num_bounds != b->num_bounds)
    return false;
  for (size_t i = 0; i < a->num_bounds; i++)
    if (a->bounds[i] != b->bounds[i]) return false;
  return true;
}

static int compare_places(const irv_attr *a, const irv_attr *b) {
  if (a->kind != b->kind) return a->kind < b->kind ? -1 : 1;
  if (a->key == b->key) return 0;
  const int order = memcmp(a->key->data, b->key->data, IRV_MIN(a->key->size, b->key->size));
  if (order) return order;
  return a->key->size < b->key->size ? -1 : 1;
}

// Of two attributes for one place, the earlier in their array sorts first.
static int compare_pointees(const void *left, const void *right) {
  const irv_attr *a = *(const irv_attr *const *)left;
  const irv_attr *b = *(const irv_attr *const *)right;
  const int order = compare_places(a, b);
  return order ? order : (a > b) - (a < b);
}

typedef struct set_key {
  const irv_attr **items;
  size_t count;
} set_key;

static bool has_attrs(const void *item, const void *key) {
  const irv_attr_set *set = item;
  const set_key *wanted = key;
  if (set->count != wanted->count) return false;
  for (size_t i = 0; i < set->count; i++)
    if (!irv_attr_equal(&set->items[i], wanted->items[i])) return false;
  return true;
}

static uint64_t hash_attr(uint64_t hash, const irv_attr *attr) {
  hash = irv_hash_mix(irv_hash_mix(hash, attr->kind), attr->number);
  hash = irv_hash_pointer(irv_hash_pointer(hash, attr->key), attr->text);
  for (size_t i = 0; i < attr->num_bounds; i++) hash = irv_hash_pointer(hash, attr->bounds[i]);
  return irv_hash_pointer(hash, attr->type);
}

static irv_attr_set *make_set(irv_pool *pool, const set_key *key) {
  irv_attr_set *set = irv_pool_alloc(pool, sizeof *set + key->count * sizeof(irv_attr));
  set->count = (uint32_t)key->count;
  for (size_t i = 0; i < key->count; i++) {
    irv_attr *attr = &set->items[i];
    *attr = *key->items[i];
    if (attr->num_bounds)
      attr->bounds = irv_pool_copy(pool, attr->bounds, attr->num_bounds * sizeof *attr->bounds);
    set->present[attr->kind / 64] |= UINT64_C(1) << attr->kind % 64;
  }
  return set;
}

const irv_attr_set *irv_attr_set_get(irv_context *context, const irv_attr *items, size_t count) {
  if (!count) return NULL;
  set_key key = {irv_realloc(NULL, count, sizeof(irv_attr *)), 0};
  for (size_t i = 0; i < count; i++) key.items[i] = &items[i];
  qsort(key.items, count, sizeof *key.items, compare_pointees);
  uint64_t hash = 0;
  for (size_t i = 0; i < count; i++) {
    if (i + 1 < count && !compare_places(key.items[i], key.items[i + 1])) continue;
    hash = hash_attr(hash, key.items[i]);
    key.items[key.count++] = key.items[i];
  }
  irv_attr_set *set = irv_table_find(&context->attr_sets, hash, has_attrs, &key);
  if (!set) {
    set = make_set(&context->pool, &key);
    irv_table_add(&context->attr_sets, hash, set);
  }
  free(key.items);
  return set;
}

// Returns `set` with `added`, if that is not NULL; else without the kind `removed`.
static const irv_attr_set *edit(irv_context *context, const irv_attr_set *set,
                                const irv_attr *added, irv_attr_kind removed) {
  IRV_VEC(irv_attr) items = {0};
  for (size_t i = 0; set && i < set->count; i++)
    if (added || set->items[i].kind != removed) IRV_PUSH(items, set->items[i]);
  if (added) IRV_PUSH(items, *added);
  const irv_attr_set *edited = irv_attr_set_get(context, items.items, items.count);
  IRV_VEC_FREE(items);
  return edited;
}

const irv_attr_set *irv_attr_set_add(irv_context *context, const irv_attr_set *set, irv_attr attr) {
  return edit(context, set, &attr, attr.kind);
}

const irv_attr_set *irv_attr_set_remove(irv_context *context, const irv_attr_set *set,
                                        irv_attr_kind kind) {
  return irv_attr_has(set, kind) ? edit(context, set, NULL, kind) : set;
}

const irv_attr *irv_attr_find(const irv_attr_set *set, irv_attr_kind kind) {
  if (!irv_attr_has(set, kind)) return NULL;
  const irv_attr *attr = set->items;
  while (attr->kind != kind) attr++;
  return attr;
}

const irv_attr *irv_attr_find_string(const irv_attr_set *set, const char *key) {
  for (size_t i = 0; set && i < set->count; i++)
    if (irv_symbol_is(set->items[i].key, key)) return &set->items[i];
  return NULL;
}

uint64_t irv_attr_number(const irv_attr_set *set, irv_attr_kind kind) {
  const irv_attr *attr = irv_attr_find(set, kind);
  return attr ? attr->number : 0;
}

irv_memory_effects irv_attr_effects(const irv_attr_set *set) {
  const irv_attr *memory = irv_attr_find(set, IRV_ATTR_MEMORY);
  return memory ? (irv_memory_effects)memory->number : IRV_EFFECTS_ANY;
}

typedef struct list_key {
  const irv_attr_set *function;
  const irv_attr_set *result;
  const irv_attr_set *const *parameters;
  size_t count;
} list_key;

static bool has_sets(const void *item, const void *key) {
  const irv_attr_list *list = item;
  const list_key *wanted = key;
  if (list->function != wanted->function || list->result != wanted->result ||
      list->num_parameters != wanted->count)
    return false;
  for (size_t i = 0; i < wanted->count; i++)
    if (list->parameters[i] != wanted->parameters[i]) return false;
  return true;
}

const irv_attr_list *irv_attr_list_get(irv_context *context, const irv_attr_set *function,
                                       const irv_attr_set *result,
                                       const irv_attr_set *const *parameters, size_t count) {
  while (count && !parameters[count - 1]) count--;
  if (!function && !result && !count) return NULL;
  uint64_t hash = irv_hash_pointer(irv_hash_pointer(0, function), result);
  for (size_t i = 0; i < count; i++) hash = irv_hash_pointer(hash, parameters[i]);
  const list_key key = {function, result, parameters, count};
  irv_attr_list *list = irv_table_find(&context->attr_lists, hash, has_sets, &key);
  if (list) return list;
  list = irv_pool_alloc(&context->pool, sizeof *list + count * sizeof *parameters);
  list->function = function;
  list->result = result;
  list->num_parameters = (uint32_t)count;
  for (size_t i = 0; i < count; i++) list->parameters[i] = parameters[i];
  irv_table_add(&context->attr_lists, hash, list);
  return list;
}

const irv_attr_list *irv_attr_list_with(irv_context *context, const irv_attr_list *list,
                                        irv_attr_place place, size_t index,
                                        const irv_attr_set *set) {
  size_t count = list ? list->num_parameters : 0;
  if (place == IRV_ON_PARAMETER) count = IRV_MAX(count, index + 1);
  const irv_attr_set **parameters = IRV_NEW_ARRAY(const irv_attr_set *, count);
  for (size_t i = 0; i < count; i++)
    parameters[i] = place == IRV_ON_PARAMETER && i == index ? set : irv_attrs_of_parameter(list, i);
  const irv_attr_list *edited = irv_attr_list_get(
      context, place == IRV_ON_FUNCTION ? set : irv_attrs_of_function(list),
      place == IRV_ON_RESULT ? set : irv_attrs_of_result(list), parameters, count);
  free(parameters);
  return edited;
}

irv_denormal_mode irv_attr_denormal_mode(const irv_attr_set *set, const irv_type *type,
                                         bool of_inputs, unsigned llvm) {
  static const char *const names[] = {"ieee", "preserve-sign", "positive-zero"};
  const bool is_float = type->kind == IRV_TYPE_FLOAT;
  if (llvm >= IRV_SINCE_DENORMAL_FPENV || irv_attr_has(set, IRV_ATTR_DENORMAL_FPENV))
    return irv_attr_number(set, IRV_ATTR_DENORMAL_FPENV) >> (4 * is_float + 2 * of_inputs) & 3;
  const irv_attr *attr = is_float ? irv_attr_find_string(set, "denormal-fp-math-f32") : NULL;
  if (!attr) attr = irv_attr_find_string(set, "denormal-fp-math");
  if (!attr || !attr->text) return IRV_DENORMAL_IEEE;
  const char *comma = strchr(attr->text->data, ',');
  const char *name = of_inputs && comma && comma[1] ? comma + 1 : attr->text->data;
  const size_t size = strcspn(name, ",");
  for (irv_denormal_mode mode = 0; mode < IRV_COUNT_OF(names); mode++)
    if (!size || (size == strlen(names[mode]) && !memcmp(name, names[mode], size))) return mode;
  return IRV_DENORMAL_DYNAMIC;
}
