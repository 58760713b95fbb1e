// A schema describes a C type once, so that one piece of code can write it as JSON, read it back,
// copy it, add it up and free it. JSON itself then appears only in pipes and on disk.
#pragma once

#include "corpus/store/json.h"
#include "ir/support/file.h"

typedef enum irv_schema_kind {
  IRV_SCHEMA_BOOL,
  IRV_SCHEMA_UNSIGNED,
  IRV_SCHEMA_COUNT,    // uint64_t
  IRV_SCHEMA_OPTIONAL, // irv_optional_count
  IRV_SCHEMA_REAL,     // double
  IRV_SCHEMA_TEXT,     // a C string on the heap, or NULL
  IRV_SCHEMA_ENUM,     // written by its name
  IRV_SCHEMA_JSON,     // json_t *: stored data that a higher layer reads by a schema of its own
  IRV_SCHEMA_STRUCT,   // written as an object
  IRV_SCHEMA_TUPLE,    // a struct, written as an array
  IRV_SCHEMA_POINTER,  // to one element on the heap, or NULL
  IRV_SCHEMA_LIST,     // an IRV_VEC of elements
  IRV_SCHEMA_MAP,      // an IRV_VEC of structs that hold a name and a value, written as an object
  IRV_SCHEMA_TABLE,    // an array indexed by an enum, written as an object
} irv_schema_kind;

typedef struct irv_schema irv_schema;

typedef enum irv_field_mode {
  IRV_FIELD_UNLESS_EMPTY, // left out when it is zero or empty
  IRV_FIELD_ALWAYS,
  IRV_FIELD_INLINE,    // its members are written as those of the object around it
  IRV_FIELD_READ_ONLY, // the key that an earlier release used for another field's member
} irv_field_mode;

typedef struct irv_field {
  const char *key;
  size_t offset;
  const irv_schema *schema;
  irv_field_mode mode;
} irv_field;

struct irv_schema {
  irv_schema_kind kind;
  size_t size;
  const irv_field *fields;             // of a struct or tuple; the last is zeroed
  const irv_schema *element;           // of a pointer, list, map or table
  const char *(*name)(unsigned value); // of an enum's values, or of a table's indices
  unsigned count;                      // of those
};

// A number for which zero is a value like any other.
typedef struct irv_optional_count {
  bool present;
  uint64_t value;
} irv_optional_count;

typedef struct irv_named_count {
  char *name;
  uint64_t count;
} irv_named_count;

typedef struct irv_named_text {
  char *name;
  char *text;
} irv_named_text;

typedef struct irv_named_flag {
  char *name;
  bool flag;
} irv_named_flag;

typedef IRV_VEC(irv_named_count) irv_counts;
typedef IRV_VEC(irv_named_text) irv_named_texts;
typedef IRV_VEC(irv_named_flag) irv_named_flags;
typedef IRV_VEC(unsigned) irv_numbers;

extern const irv_schema irv_bool_schema, irv_unsigned_schema, irv_count_schema, irv_optional_schema,
    irv_real_schema, irv_text_schema, irv_json_schema, irv_texts_schema, irv_numbers_schema,
    irv_counts_schema, irv_named_texts_schema, irv_named_flags_schema;

// The schema of a member whose type is one of the common ones.
// clang-format off
#define IRV_SCHEMA_OF(type, member) _Generic(((type *)0)->member, \
  bool: &irv_bool_schema, unsigned: &irv_unsigned_schema, uint64_t: &irv_count_schema, \
  irv_optional_count: &irv_optional_schema, double: &irv_real_schema, char *: &irv_text_schema, \
  const char *: &irv_text_schema, json_t *: &irv_json_schema, irv_paths: &irv_texts_schema, \
  irv_numbers: &irv_numbers_schema, irv_counts: &irv_counts_schema, \
  irv_named_texts: &irv_named_texts_schema, irv_named_flags: &irv_named_flags_schema)

// The start of a field's initialiser, which a mode may follow: {IRV_FIELD(point, x)}. The key is
// the member's name unless it is given.
#define IRV_KEYED_FIELD(key, type, member) key, offsetof(type, member), IRV_SCHEMA_OF(type, member)
#define IRV_FIELD(type, member) IRV_KEYED_FIELD(#member, type, member)
#define IRV_FIELD_OF(type, member, schema) #member, offsetof(type, member), schema

// Initialisers of schemas.
#define IRV_STRUCT_SCHEMA(type, fields) {IRV_SCHEMA_STRUCT, sizeof(type), fields}
#define IRV_ENUM_SCHEMA(name_of, number) \
  {IRV_SCHEMA_ENUM, sizeof(unsigned), .name = name_of, .count = number}
#define IRV_POINTER_SCHEMA(to) {IRV_SCHEMA_POINTER, sizeof(void *), .element = to}
#define IRV_LIST_SCHEMA(of) {IRV_SCHEMA_LIST, sizeof(irv_paths), .element = of}
#define IRV_TABLE_SCHEMA(of, name_of, number) \
  {IRV_SCHEMA_TABLE, .element = of, .name = name_of, .count = number}
// `entry` is a struct of `char *name` and the member `value`, whose schema is `of`.
#define IRV_MAP_SCHEMA(entry, value, of) \
  {IRV_SCHEMA_MAP, sizeof(irv_paths), .element = &(const irv_schema)IRV_STRUCT_SCHEMA( \
       entry, ((const irv_field[]){{IRV_FIELD(entry, name)}, {IRV_FIELD_OF(entry, value, of)}, {0}}))}
// clang-format on

// Returns a value as new JSON, for people and their scripts. Text is as irv_json_text() makes it.
json_t *irv_schema_write(const irv_schema *schema, const void *value);

// Likewise for another irvet process: text that is not UTF-8 keeps its bytes, as an array.
json_t *irv_schema_write_exactly(const irv_schema *schema, const void *value);

// Fills a zeroed value from JSON, which may be NULL. What is missing or of another type stays zero.
// Returns false if an enum has an unknown name; the value must be freed either way.
bool irv_schema_read(const irv_schema *schema, const json_t *json, void *value);

// Adds `amounts` to `totals`: numbers are summed, lists are appended and maps are joined by name.
// Any other member is copied if `totals` has none.
void irv_schema_add(const irv_schema *schema, void *totals, const void *amounts);

// Makes `copy`, whose old contents are ignored, a value that shares nothing with `original`.
void irv_schema_copy(const irv_schema *schema, void *copy, const void *original);

// Says whether two values would be written alike.
bool irv_schema_equal(const irv_schema *schema, const void *a, const void *b);

// Releases what a value owns, and zeroes it.
void irv_schema_free(const irv_schema *schema, void *value);

// Returns the entry of a map with this name, or NULL.
void *irv_schema_find(const irv_schema *schema, const void *map, const char *name);

// Likewise, but first adds an empty entry if need be. Entries move when one is added.
void *irv_schema_entry(const irv_schema *schema, void *map, const char *name);

// Returns the count of this name; 0 if there is none.
uint64_t irv_counts_get(const irv_counts *counts, const char *name);

// Adds to the count of this name.
void irv_counts_add(irv_counts *counts, const char *name, uint64_t amount);

// Says whether a list of texts has this one.
bool irv_texts_have(const irv_paths *texts, const char *text);
