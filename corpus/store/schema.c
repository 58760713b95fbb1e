#include "corpus/store/schema.h"

const irv_schema irv_bool_schema = {IRV_SCHEMA_BOOL, sizeof(bool)};
const irv_schema irv_unsigned_schema = {IRV_SCHEMA_UNSIGNED, sizeof(unsigned)};
const irv_schema irv_count_schema = {IRV_SCHEMA_COUNT, sizeof(uint64_t)};
const irv_schema irv_optional_schema = {IRV_SCHEMA_OPTIONAL, sizeof(irv_optional_count)};
const irv_schema irv_real_schema = {IRV_SCHEMA_REAL, sizeof(double)};
const irv_schema irv_text_schema = {IRV_SCHEMA_TEXT, sizeof(char *)};
const irv_schema irv_json_schema = {IRV_SCHEMA_JSON, sizeof(json_t *)};
const irv_schema irv_texts_schema = IRV_LIST_SCHEMA(&irv_text_schema);
const irv_schema irv_numbers_schema = IRV_LIST_SCHEMA(&irv_unsigned_schema);
const irv_schema irv_counts_schema = IRV_MAP_SCHEMA(irv_named_count, count, &irv_count_schema);
const irv_schema irv_named_texts_schema = IRV_MAP_SCHEMA(irv_named_text, text, &irv_text_schema);
const irv_schema irv_named_flags_schema = IRV_MAP_SCHEMA(irv_named_flag, flag, &irv_bool_schema);

// The layout of every IRV_VEC. Like pointers below, one is copied in and out, never cast.
typedef IRV_VEC(char) any_vec;

static any_vec vec_at(const void *place) {
  any_vec vec;
  memcpy(&vec, place, sizeof vec);
  return vec;
}

static void *pointer_at(const void *place) {
  void *pointer;
  memcpy(&pointer, place, sizeof pointer);
  return pointer;
}

static void set_pointer(void *place, const void *pointer) {
  memcpy(place, &pointer, sizeof pointer);
}

static size_t size_of(const irv_schema *schema) {
  return schema->kind == IRV_SCHEMA_TABLE ? schema->count * size_of(schema->element) : schema->size;
}

static void *member(const void *value, const irv_field *field) {
  return (char *)value + field->offset;
}

// Returns how many elements a pointer, list, map or table has.
static size_t count_of(const irv_schema *schema, const void *value) {
  if (schema->kind == IRV_SCHEMA_TABLE) return schema->count;
  return schema->kind == IRV_SCHEMA_POINTER ? pointer_at(value) != NULL : vec_at(value).count;
}

static void *element_at(const irv_schema *schema, const void *value, size_t index) {
  char *first = schema->kind == IRV_SCHEMA_TABLE ? (char *)value : pointer_at(value);
  return first + index * size_of(schema->element);
}

// Adds a zeroed element to a list or map, or gives one to a null pointer.
static void *append(const irv_schema *schema, void *value) {
  const size_t size = size_of(schema->element);
  if (schema->kind == IRV_SCHEMA_POINTER) {
    set_pointer(value, irv_alloc(1, size));
    return pointer_at(value);
  }
  any_vec vec = vec_at(value);
  if (vec.count == vec.capacity)
    vec.items = irv_vec_grow(vec.items, &vec.capacity, vec.count + 1, size);
  void *added = memset(vec.items + vec.count++ * size, 0, size);
  memcpy(value, &vec, sizeof vec);
  return added;
}

static const irv_field *value_field(const irv_schema *map) { return &map->element->fields[1]; }

static bool is_empty(const irv_schema *schema, const void *value) {
  switch (schema->kind) {
  case IRV_SCHEMA_BOOL: return !*(const bool *)value;
  case IRV_SCHEMA_UNSIGNED:
  case IRV_SCHEMA_ENUM: return !*(const unsigned *)value;
  case IRV_SCHEMA_COUNT: return !*(const uint64_t *)value;
  case IRV_SCHEMA_OPTIONAL: return !((const irv_optional_count *)value)->present;
  case IRV_SCHEMA_REAL: return *(const double *)value == 0;
  case IRV_SCHEMA_TEXT:
  case IRV_SCHEMA_JSON: return !pointer_at(value);
  case IRV_SCHEMA_STRUCT:
  case IRV_SCHEMA_TUPLE:
    for (const irv_field *field = schema->fields; field->schema; field++)
      if (!is_empty(field->schema, member(value, field))) return false;
    return true;
  case IRV_SCHEMA_TABLE:
    for (size_t i = 0; i < schema->count; i++)
      if (!is_empty(schema->element, element_at(schema, value, i))) return false;
    return true;
  default: return !count_of(schema, value);
  }
}

static json_t *write_text(const char *text, bool exactly) {
  if (!exactly || !text) return irv_json_text(text);
  json_t *json = json_string(text);
  if (json) return json;
  json = json_array();
  for (; *text; text++) json_array_append_new(json, json_integer((unsigned char)*text));
  return json;
}

static void set_member(json_t *object, const char *name, json_t *value) {
  json_t *key = irv_json_text(name);
  json_object_set_new(object, json_string_value(key), value);
  json_decref(key);
}

static json_t *write_value(const irv_schema *schema, const void *value, irv_field_mode mode,
                           bool exactly);

static json_t *write_struct(const irv_schema *schema, const void *value, bool exactly) {
  json_t *json = schema->kind == IRV_SCHEMA_TUPLE ? json_array() : json_object();
  for (const irv_field *field = schema->fields; field->schema; field++) {
    const void *place = member(value, field);
    const bool is_optional = field->mode == IRV_FIELD_UNLESS_EMPTY && json_is_object(json);
    if (field->mode == IRV_FIELD_READ_ONLY || (is_optional && is_empty(field->schema, place)))
      continue;
    json_t *written = write_value(field->schema, place, field->mode, exactly);
    if (json_is_array(json))
      json_array_append_new(json, written);
    else if (field->mode == IRV_FIELD_INLINE)
      json_object_update_new(json, written);
    else
      json_object_set_new(json, field->key, written);
  }
  return json;
}

static json_t *write_elements(const irv_schema *schema, const void *value, irv_field_mode mode,
                              bool exactly) {
  json_t *json = schema->kind == IRV_SCHEMA_LIST ? json_array() : json_object();
  for (size_t i = 0; i < count_of(schema, value); i++) {
    const void *element = element_at(schema, value, i);
    if (schema->kind == IRV_SCHEMA_LIST) {
      json_array_append_new(json, write_value(schema->element, element, mode, exactly));
    } else if (schema->kind == IRV_SCHEMA_MAP) {
      const irv_field *field = value_field(schema);
      set_member(json, pointer_at(element),
                 write_value(field->schema, member(element, field), mode, exactly));
    } else if (mode == IRV_FIELD_ALWAYS || !is_empty(schema->element, element)) {
      json_object_set_new(json, schema->name((unsigned)i),
                          write_value(schema->element, element, mode, exactly));
    }
  }
  return json;
}

static json_t *write_value(const irv_schema *schema, const void *value, irv_field_mode mode,
                           bool exactly) {
  switch (schema->kind) {
  case IRV_SCHEMA_BOOL: return json_boolean(*(const bool *)value);
  case IRV_SCHEMA_UNSIGNED: return json_integer(*(const unsigned *)value);
  case IRV_SCHEMA_COUNT: return json_integer((json_int_t)(*(const uint64_t *)value));
  case IRV_SCHEMA_OPTIONAL:
    return json_integer((json_int_t)((const irv_optional_count *)value)->value);
  case IRV_SCHEMA_REAL: return json_real(*(const double *)value);
  case IRV_SCHEMA_TEXT: return write_text(pointer_at(value), exactly);
  case IRV_SCHEMA_ENUM: {
    const char *name = schema->name(*(const unsigned *)value);
    return name && *name ? json_string(name) : json_null();
  }
  case IRV_SCHEMA_JSON: return json_deep_copy(pointer_at(value));
  case IRV_SCHEMA_STRUCT:
  case IRV_SCHEMA_TUPLE: return write_struct(schema, value, exactly);
  case IRV_SCHEMA_POINTER:
    return pointer_at(value) ? write_value(schema->element, pointer_at(value), mode, exactly)
                             : json_null();
  default: return write_elements(schema, value, mode, exactly);
  }
}

json_t *irv_schema_write(const irv_schema *schema, const void *value) {
  return write_value(schema, value, IRV_FIELD_UNLESS_EMPTY, false);
}

json_t *irv_schema_write_exactly(const irv_schema *schema, const void *value) {
  return write_value(schema, value, IRV_FIELD_UNLESS_EMPTY, true);
}

static char *read_text(const json_t *json) {
  if (!json_is_array(json))
    return json_is_string(json) ? irv_strdup(json_string_value(json)) : NULL;
  char *text = irv_alloc(json_array_size(json) + 1, 1);
  for (size_t i = 0; i < json_array_size(json); i++)
    text[i] = (char)json_integer_value(json_array_get(json, i));
  return text;
}

static bool read_enum(const irv_schema *schema, const json_t *json, unsigned *value) {
  for (unsigned i = 0; json_is_string(json) && i < schema->count; i++) {
    const char *name = schema->name(i);
    if (!name || strcmp(name, json_string_value(json)) != 0) continue;
    *value = i;
    return true;
  }
  return false;
}

static bool read_struct(const irv_schema *schema, const json_t *json, void *value) {
  bool ok = true;
  for (const irv_field *field = schema->fields; field->schema; field++) {
    const json_t *part = schema->kind == IRV_SCHEMA_TUPLE
                             ? json_array_get(json, (size_t)(field - schema->fields))
                         : field->mode == IRV_FIELD_INLINE ? json
                                                           : json_object_get(json, field->key);
    ok &= irv_schema_read(field->schema, part, member(value, field));
  }
  return ok;
}

static bool read_elements(const irv_schema *schema, const json_t *json, void *value) {
  bool ok = true;
  if (schema->kind == IRV_SCHEMA_MAP) {
    const irv_field *field = value_field(schema);
    const char *name;
    json_t *part;
    json_object_foreach((json_t *)json, name, part) ok &=
        irv_schema_read(field->schema, part, member(irv_schema_entry(schema, value, name), field));
  } else if (schema->kind == IRV_SCHEMA_TABLE) {
    for (unsigned i = 0; i < schema->count; i++)
      ok &= irv_schema_read(schema->element, json_object_get(json, schema->name(i)),
                            element_at(schema, value, i));
  } else {
    // Users of a list of texts or pointers may rely on there being no NULL among them.
    const bool needs_pointer =
        schema->element->kind == IRV_SCHEMA_TEXT || schema->element->kind == IRV_SCHEMA_POINTER;
    for (size_t i = 0; i < json_array_size(json); i++) {
      void *element = append(schema, value);
      ok &= irv_schema_read(schema->element, json_array_get(json, i), element) &&
            (!needs_pointer || pointer_at(element));
    }
  }
  return ok;
}

bool irv_schema_read(const irv_schema *schema, const json_t *json, void *value) {
  if (!json || json_is_null(json)) return true;
  switch (schema->kind) {
  case IRV_SCHEMA_BOOL: *(bool *)value = json_is_true(json); return true;
  case IRV_SCHEMA_UNSIGNED: *(unsigned *)value = (unsigned)json_integer_value(json); return true;
  case IRV_SCHEMA_COUNT: *(uint64_t *)value = (uint64_t)json_integer_value(json); return true;
  case IRV_SCHEMA_OPTIONAL:
    *(irv_optional_count *)value = (irv_optional_count){true, (uint64_t)json_integer_value(json)};
    return true;
  case IRV_SCHEMA_REAL: *(double *)value = json_number_value(json); return true;
  case IRV_SCHEMA_TEXT: set_pointer(value, read_text(json)); return true;
  case IRV_SCHEMA_ENUM: return read_enum(schema, json, value);
  case IRV_SCHEMA_JSON: set_pointer(value, json_deep_copy(json)); return true;
  case IRV_SCHEMA_STRUCT:
  case IRV_SCHEMA_TUPLE: return read_struct(schema, json, value);
  case IRV_SCHEMA_POINTER: return irv_schema_read(schema->element, json, append(schema, value));
  default: return read_elements(schema, json, value);
  }
}

static void add_elements(const irv_schema *schema, void *totals, const void *amounts) {
  for (size_t i = 0; i < count_of(schema, amounts); i++) {
    const void *amount = element_at(schema, amounts, i);
    const bool has_place = schema->kind == IRV_SCHEMA_TABLE ||
                           (schema->kind == IRV_SCHEMA_POINTER && pointer_at(totals));
    void *total = schema->kind == IRV_SCHEMA_MAP
                      ? irv_schema_entry(schema, totals, pointer_at(amount))
                  : has_place ? element_at(schema, totals, i)
                              : append(schema, totals);
    irv_schema_add(schema->element, total, amount);
  }
}

void irv_schema_add(const irv_schema *schema, void *totals, const void *amounts) {
  switch (schema->kind) {
  case IRV_SCHEMA_COUNT: *(uint64_t *)totals += *(const uint64_t *)amounts; break;
  case IRV_SCHEMA_REAL: *(double *)totals += *(const double *)amounts; break;
  case IRV_SCHEMA_BOOL:
  case IRV_SCHEMA_UNSIGNED:
  case IRV_SCHEMA_OPTIONAL:
  case IRV_SCHEMA_ENUM:
    if (is_empty(schema, totals)) memcpy(totals, amounts, schema->size);
    break;
  case IRV_SCHEMA_TEXT:
    if (!pointer_at(totals) && pointer_at(amounts))
      set_pointer(totals, irv_strdup(pointer_at(amounts)));
    break;
  case IRV_SCHEMA_JSON:
    if (!pointer_at(totals)) set_pointer(totals, json_deep_copy(pointer_at(amounts)));
    break;
  case IRV_SCHEMA_STRUCT:
  case IRV_SCHEMA_TUPLE:
    for (const irv_field *field = schema->fields; field->schema; field++)
      if (field->mode != IRV_FIELD_READ_ONLY)
        irv_schema_add(field->schema, member(totals, field), member(amounts, field));
    break;
  default: add_elements(schema, totals, amounts);
  }
}

void irv_schema_copy(const irv_schema *schema, void *copy, const void *original) {
  irv_schema_add(schema, memset(copy, 0, size_of(schema)), original);
}

bool irv_schema_equal(const irv_schema *schema, const void *a, const void *b) {
  json_t *first = irv_schema_write(schema, a), *second = irv_schema_write(schema, b);
  const bool equal = json_equal(first, second);
  json_decref(first);
  json_decref(second);
  return equal;
}

void irv_schema_free(const irv_schema *schema, void *value) {
  for (const irv_field *field = schema->fields; field && field->schema; field++)
    irv_schema_free(field->schema, member(value, field));
  for (size_t i = 0; schema->element && i < count_of(schema, value); i++)
    irv_schema_free(schema->element, element_at(schema, value, i));
  if (schema->kind == IRV_SCHEMA_JSON) json_decref(pointer_at(value));
  if (schema->kind == IRV_SCHEMA_TEXT || (schema->element && schema->kind != IRV_SCHEMA_TABLE))
    free(pointer_at(value));
  memset(value, 0, size_of(schema));
}

void *irv_schema_find(const irv_schema *schema, const void *map, const char *name) {
  for (size_t i = 0; i < count_of(schema, map); i++)
    if (!strcmp(pointer_at(element_at(schema, map, i)), name)) return element_at(schema, map, i);
  return NULL;
}

void *irv_schema_entry(const irv_schema *schema, void *map, const char *name) {
  void *entry = irv_schema_find(schema, map, name);
  if (!entry) set_pointer(entry = append(schema, map), irv_strdup(name));
  return entry;
}

uint64_t irv_counts_get(const irv_counts *counts, const char *name) {
  const irv_named_count *entry = irv_schema_find(&irv_counts_schema, counts, name);
  return entry ? entry->count : 0;
}

void irv_counts_add(irv_counts *counts, const char *name, uint64_t amount) {
  irv_named_count *entry = irv_schema_entry(&irv_counts_schema, counts, name);
  entry->count += amount;
}

bool irv_texts_have(const irv_paths *texts, const char *text) {
  for (size_t i = 0; i < texts->count; i++)
    if (!strcmp(texts->items[i], text)) return true;
  return false;
}
