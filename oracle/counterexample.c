// Copying, writing and reading counterexamples. testing/capture.c makes them, and testing/replay.c
// turns them back into inputs.
#include "oracle/counterexample.h"

#include "ir/core/constant.h"
#include "ir/support/hash.h"
#include "ir/support/text.h"
#include "ir/text/print.h"
#include "oracle/testing/records.h"

#include <inttypes.h>

#define HEADING "irvet counterexample "
#define CHECKSUM "checksum %016" PRIx64 "\n"

enum { VERSION = 1, MAX_FIELDS = 24, CHECKSUM_SIZE = sizeof "checksum \n" - 1 + 16 };

irv_counterexample *irv_counterexample_copy(const irv_counterexample *counterexample) {
  if (!counterexample) return NULL;
  irv_counterexample *copy = IRV_NEW(irv_counterexample);
#define X(keyword, field) \
  for (size_t i = 0; i < counterexample->field.count; i++) \
    IRV_PUSH(copy->field, counterexample->field.items[i]);
  IRV_RECORD_TABLE(X)
#undef X
  return copy;
}

void irv_counterexample_free(irv_counterexample *counterexample) {
  if (!counterexample) return;
#define X(keyword, field) IRV_VEC_FREE(counterexample->field);
  IRV_RECORD_TABLE(X)
#undef X
  free(counterexample);
}

// Zeros at the end of a record are left out.
static void write_record(irv_buffer *out, const char *keyword, const void *record, size_t size) {
  uint64_t fields[MAX_FIELDS];
  memcpy(fields, record, size);
  size_t count = size / sizeof *fields;
  while (count && !fields[count - 1]) count--;
  irv_buffer_puts(out, keyword);
  for (size_t i = 0; i < count; i++) irv_buffer_printf(out, " %" PRIx64, fields[i]);
  irv_buffer_putc(out, '\n');
}

void irv_counterexample_write(irv_buffer *out, const irv_counterexample *counterexample) {
  const size_t start = out->size;
  irv_buffer_printf(out, HEADING "%d\n", VERSION);
#define X(keyword, field) \
  static_assert(sizeof(irv_##keyword##_record) <= MAX_FIELDS * sizeof(uint64_t), #keyword); \
  for (size_t i = 0; i < counterexample->field.count; i++) \
    write_record(out, #keyword, &counterexample->field.items[i], sizeof(irv_##keyword##_record));
  IRV_RECORD_TABLE(X)
#undef X
  irv_buffer_printf(out, CHECKSUM, irv_hash_bytes(out->data + start, out->size - start));
}

// Adds the record on the line at `*at`, and moves past it.
static bool read_record(irv_counterexample *counterexample, const char **at) {
  const char *word = *at;
  const size_t length = strcspn(word, " \n");
  uint64_t fields[MAX_FIELDS] = {0};
  size_t count = 0;
  for (*at += length; **at == ' ' && count < MAX_FIELDS; count++) {
    const size_t digits = strspn(++*at, "0123456789abcdef");
    if (!digits || digits > 16) return false;
    fields[count] = strtoull(*at, NULL, 16);
    *at += digits;
  }
  if (*(*at)++ != '\n') return false;
#define X(keyword, field) \
  if (length == strlen(#keyword) && !memcmp(word, #keyword, length)) { \
    irv_##keyword##_record record; \
    memcpy(&record, fields, sizeof record); \
    IRV_PUSH(counterexample->field, record); \
    return count * sizeof *fields <= sizeof record; \
  }
  IRV_RECORD_TABLE(X)
#undef X
  return false;
}

static bool is_range(const irv_counterexample *c, irv_word_range range) {
  return range.first <= c->words.count && range.count <= c->words.count - range.first;
}

static bool is_block(const irv_counterexample *c, uint64_t block) {
  return block <= c->blocks.count || block == IRV_ANY_BLOCK;
}

// A callee's result, or the place that it writes to, may also be relative to an argument.
static bool is_base(const irv_counterexample *c, uint64_t block) {
  return is_block(c, block) || (block >= IRV_ARGUMENT_BLOCK(0) && block <= UINT32_MAX);
}

static bool is_state(uint64_t state) { return !state || state == IRV_POISON || state == IRV_UNDEF; }

#define REQUIRE_EACH(field, condition) \
  for (size_t i = 0; i < c->field.count; i++) { \
    const __typeof__(*c->field.items) *it = &c->field.items[i]; \
    if (!(condition)) return false; \
  }

// Says whether every index leads somewhere, and every enum has one of its values.
static bool is_well_formed(const irv_counterexample *c) {
  REQUIRE_EACH(starts, it->rounding < IRV_ROUND_DYNAMIC && it->extra_arguments <= c->blocks.count)
  REQUIRE_EACH(words, is_base(c, it->block) && is_state(it->state))
  REQUIRE_EACH(values, is_range(c, it->words))
  REQUIRE_EACH(blocks, it->kind <= IRV_BLOCK_LOCAL)
  REQUIRE_EACH(pages, it->block <= c->blocks.count && it->offset % IRV_INPUT_PAGE_SIZE == 0)
  REQUIRE_EACH(bytes, it->page < c->pages.count && it->index < IRV_INPUT_PAGE_SIZE &&
                          it->piece <= sizeof(uint64_t) && is_block(c, it->block) &&
                          is_state(it->state))
  REQUIRE_EACH(outcomes, it->end <= IRV_CALL_UNWINDS && is_range(c, it->result))
  REQUIRE_EACH(writes, it->outcome < c->outcomes.count && is_base(c, it->block) &&
                           it->size <= IRV_INPUT_PAGE_SIZE && it->page < c->pages.count)
  REQUIRE_EACH(choices, it->operand <= INT32_MAX && is_range(c, it->value))
  return c->starts.count == 1;
}

// Returns what is wrong with the text, or NULL.
static const char *read_records(irv_counterexample *counterexample, const char *text) {
  if (!text || strncmp(text, HEADING, strlen(HEADING)) != 0) return "it is no counterexample";
  char *after_version;
  const unsigned long version = strtoul(text + strlen(HEADING), &after_version, 10);
  if (version > VERSION) return "a later release of irvet wrote the counterexample";
  static const char damaged[] = "the counterexample is damaged";
  if (*after_version != '\n' || strlen(after_version) <= CHECKSUM_SIZE) return damaged;
  const char *end = text + strlen(text) - CHECKSUM_SIZE;
  char *checksum = irv_format(CHECKSUM, irv_hash_bytes(text, (size_t)(end - text)));
  bool whole = !strcmp(end, checksum) && end[-1] == '\n';
  free(checksum);
  for (const char *at = after_version + 1; whole && at < end;)
    whole = read_record(counterexample, &at);
  return whole && is_well_formed(counterexample) ? NULL : damaged;
}

// Returns, on the heap, the text as it was written, whatever an editor or git has done to the ends
// of its lines.
static char *with_plain_line_ends(const char *text) {
  irv_buffer plain = {0};
  for (const char *line = text; *line; line = irv_next_line(line)) {
    size_t size = strcspn(line, "\n");
    while (size && strchr(" \t\r", line[size - 1])) size--;
    irv_buffer_add(&plain, line, size);
    if (size) irv_buffer_putc(&plain, '\n');
  }
  return irv_buffer_take(&plain);
}

irv_counterexample *irv_counterexample_read(const char *text, irv_buffer *error) {
  irv_counterexample *counterexample = IRV_NEW(irv_counterexample);
  char *plain = text ? with_plain_line_ends(text) : NULL;
  const char *problem = read_records(counterexample, plain);
  free(plain);
  irv_sort_value_records(counterexample);
  if (!problem) return counterexample;
  if (error) irv_buffer_puts(error, problem);
  irv_counterexample_free(counterexample);
  return NULL;
}

uint64_t irv_hash_of_name(const irv_symbol *name) {
  return name ? irv_hash_bytes(name->data, name->size) : 0;
}

uint64_t irv_hash_of_type(const irv_type *type) {
  irv_buffer text = {0};
  irv_print_type(&text, type);
  const uint64_t hash = irv_hash_bytes(text.data, text.size);
  irv_buffer_free(&text);
  return hash;
}

static int by_name(const void *a, const void *b) {
  const irv_value_record *x = a, *y = b;
  if (x->name != y->name) return x->name < y->name ? -1 : 1;
  if (x->function != y->function) return x->function < y->function ? -1 : 1;
  return (x->position > y->position) - (x->position < y->position);
}

void irv_sort_value_records(irv_counterexample *c) {
  if (c->values.count) qsort(c->values.items, c->values.count, sizeof *c->values.items, by_name);
}

// Returns the index of the first value record that does not come before `key`.
static size_t lower_bound(const irv_counterexample *c, irv_value_record key) {
  size_t low = 0, high = c->values.count;
  while (low < high) {
    const size_t middle = low + (high - low) / 2;
    if (by_name(&c->values.items[middle], &key) < 0)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

size_t irv_value_records_named(const irv_counterexample *c, uint64_t name, uint64_t function,
                               size_t *end) {
  *end = lower_bound(c, (irv_value_record){function, name, .position = UINT64_MAX});
  return lower_bound(c, (irv_value_record){function, name});
}

static const irv_value_record *record_in(const irv_counterexample *c, uint64_t function,
                                         const irv_value *value) {
  const uint64_t name = irv_hash_of_name(value->name);
  for (size_t end, i = irv_value_records_named(c, name, function, &end); i < end; i++) {
    const irv_value_record *record = &c->values.items[i];
    if ((name || (!irv_as_inst(value) && record->position == value->index + UINT64_C(1))) &&
        record->words.count == irv_words_of(value->type) &&
        record->type == irv_hash_of_type(value->type))
      return record;
  }
  return NULL;
}

// The reducer tries its variants under other names, so a function that has no record of its own is
// taken for the one that was judged.
const irv_value_record *irv_find_value_record(const irv_counterexample *counterexample,
                                              const irv_value *value) {
  const irv_inst *inst = irv_as_inst(value);
  const irv_function *function = inst ? inst->block ? inst->block->function : NULL
                                 : value->kind == IRV_VALUE_ARGUMENT
                                     ? ((const irv_argument *)value)->function
                                     : NULL;
  if (!function) return NULL;
  const irv_value_record *own =
      record_in(counterexample, irv_hash_of_name(function->global.value.name), value);
  return own ? own : record_in(counterexample, 0, value);
}

// Returns the constant at `*words`, and moves past it. Returns NULL if it holds a pointer.
static irv_value *constant_at(const irv_type *type, const irv_word_record **words) {
  if (irv_type_is_vector(type) || irv_type_is_aggregate(type)) {
    irv_value **elements = IRV_NEW_ARRAY(irv_value *, type->count + 1);
    size_t count = 0;
    while (count < type->count &&
           (elements[count] = constant_at(irv_type_member(type, count), words)))
      count++;
    irv_value *aggregate = count == type->count ? irv_const_aggregate(type, elements) : NULL;
    free((void *)elements);
    return aggregate;
  }
  if (!irv_type_is_int(type) && !irv_type_is_float(type)) return NULL;
  const irv_word_record *first = *words;
  const size_t count = irv_scalar_words(type);
  *words += count;
  if (first->state)
    return first->state == IRV_POISON ? irv_const_poison(type) : irv_const_undef(type);
  uint64_t *bits = IRV_NEW_ARRAY(uint64_t, count);
  for (size_t i = 0; i < count; i++) bits[i] = first[i].bits;
  irv_value *number = irv_const_from_words(type, bits, count);
  free(bits);
  return number;
}

irv_value *irv_counterexample_value(const irv_counterexample *counterexample,
                                    const irv_value *value) {
  const irv_value_record *record = irv_find_value_record(counterexample, value);
  if (!record || !record->words.count) return NULL;
  const irv_word_record *words = counterexample->words.items + record->words.first;
  return constant_at(value->type, &words);
}
