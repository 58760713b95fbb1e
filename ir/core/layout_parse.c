// Reads the text of a data layout. It is declared in layout.h.
#include "ir/core/internal.h"
#include "ir/core/layout.h"

#include <string.h>

enum { MAX_SIZE = (1 << 24) - 1, MAX_ALIGN_BITS = (1 << 16) - 1 };

#define RULE(letter, bits, abi, preferred) {letter, bits, (abi) / 8, (preferred) / 8}
static const irv_layout_rule default_rules[] = {
    {'p', 0, 8, 8, 64, 64},   RULE('i', 1, 8, 8),    RULE('i', 8, 8, 8),
    RULE('i', 16, 16, 16),    RULE('i', 32, 32, 32), RULE('i', 64, 32, 64),
    RULE('f', 16, 16, 16),    RULE('f', 32, 32, 32), RULE('f', 64, 64, 64),
    RULE('f', 128, 128, 128), RULE('v', 64, 64, 64), RULE('v', 128, 128, 128),
};

typedef struct reader {
  const char *at;
  const char *error;
  irv_layout layout;
  IRV_VEC(irv_layout_rule) rules;
  IRV_VEC(uint32_t) non_integral;
} reader;

static void require(reader *r, bool condition, const char *error) {
  if (!condition && !r->error) r->error = error;
}

static bool accept(reader *r, char c) {
  if (*r->at != c) return false;
  r->at++;
  return true;
}

static bool at_digit(const reader *r) { return *r->at >= '0' && *r->at <= '9'; }

static uint32_t read_number(reader *r, uint32_t limit) {
  require(r, at_digit(r), "expected a number");
  uint32_t number = 0;
  for (; at_digit(r); r->at++) {
    number = number * 10 + (uint32_t)(*r->at - '0');
    require(r, number <= limit, "a number is too large");
    if (r->error) return 0;
  }
  return number;
}

static uint32_t read_size(reader *r) {
  const uint32_t bits = read_number(r, MAX_SIZE);
  require(r, bits, "a size must not be zero");
  return bits;
}

// Reads bits and returns bytes.
static uint32_t read_align(reader *r, bool may_be_zero) {
  const uint32_t bits = read_number(r, MAX_ALIGN_BITS);
  require(r, bits ? bits >= 8 && !(bits & (bits - 1)) : may_be_zero,
          "an alignment must be a power of two times 8 bits");
  return IRV_MAX(bits / 8, 1);
}

static void read_aligns(reader *r, bool may_be_zero, uint32_t *abi, uint32_t *preferred) {
  require(r, accept(r, ':'), "expected an alignment");
  *abi = read_align(r, may_be_zero);
  *preferred = accept(r, ':') ? read_align(r, false) : *abi;
  require(r, *preferred >= *abi, "a preferred alignment is less than the ABI alignment");
}

static irv_layout_rule *find_rule(const reader *r, char letter, uint32_t key) {
  for (size_t i = 0; i < r->rules.count; i++)
    if (r->rules.items[i].letter == letter && r->rules.items[i].key == key)
      return &r->rules.items[i];
  return NULL;
}

static void set_rule(reader *r, irv_layout_rule rule) {
  irv_layout_rule *existing = find_rule(r, rule.letter, rule.key);
  if (existing)
    *existing = rule;
  else
    IRV_PUSH(r->rules, rule);
}

static void read_primitive(reader *r, char letter) {
  irv_layout_rule rule = {letter, read_size(r)};
  read_aligns(r, false, &rule.abi_align, &rule.preferred_align);
  require(r, letter != 'i' || rule.key != 8 || rule.abi_align == 1, "i8 must be aligned to 8 bits");
  set_rule(r, rule);
}

static void read_pointer(reader *r) {
  irv_layout_rule rule = {'p'};
  for (; *r->at && strchr("uezo", *r->at); r->at++) {
    rule.non_integral |= *r->at == 'u' || *r->at == 'e';
    rule.null_is_all_ones |= *r->at == 'o';
  }
  if (at_digit(r)) rule.key = read_number(r, MAX_SIZE);
  require(r, rule.key || !rule.non_integral, "address space 0 cannot be non-integral");
  if (accept(r, '(')) {
    r->at += strcspn(r->at, ")-");
    require(r, accept(r, ')'), "expected ')' after an address space's name");
  }
  require(r, accept(r, ':'), "expected a pointer size");
  rule.pointer_bits = read_size(r);
  read_aligns(r, false, &rule.abi_align, &rule.preferred_align);
  rule.index_bits = accept(r, ':') ? read_size(r) : rule.pointer_bits;
  require(r, rule.index_bits <= rule.pointer_bits, "an index is wider than its pointer");
  set_rule(r, rule);
}

static void read_native_or_non_integral(reader *r) {
  if (!accept(r, 'i')) {
    do read_size(r);
    while (accept(r, ':'));
    return;
  }
  require(r, *r->at == ':', "expected an address space");
  while (accept(r, ':')) {
    const uint32_t address_space = read_number(r, MAX_SIZE);
    require(r, address_space, "address space 0 cannot be non-integral");
    IRV_PUSH(r->non_integral, address_space);
  }
}

static void read_specification(reader *r) {
  irv_layout *layout = &r->layout;
  const char letter = *r->at;
  if (letter) r->at++;
  switch (letter) {
  case 'e':
  case 'E': layout->big_endian = letter == 'E'; break;
  case 'i':
  case 'f': read_primitive(r, letter); break;
  case 'v':
    if (accept(r, 'e'))
      layout->vectors_align_as_elements = true;
    else
      read_primitive(r, letter);
    break;
  case 'p': read_pointer(r); break;
  case 'n': read_native_or_non_integral(r); break;
  case 'a':
    if (at_digit(r)) require(r, !read_number(r, MAX_SIZE), "an aggregate's size must be zero");
    read_aligns(r, true, &layout->aggregate_abi_align, &layout->aggregate_preferred_align);
    break;
  case 'S': read_align(r, true); break;
  case 'P': layout->program_address_space = read_number(r, MAX_SIZE); break;
  case 'A': layout->alloca_address_space = read_number(r, MAX_SIZE); break;
  case 'G': layout->global_address_space = read_number(r, MAX_SIZE); break;
  case 'F':
    layout->function_pointer_follows_function = accept(r, 'n');
    require(r, layout->function_pointer_follows_function || accept(r, 'i'), "expected Fi or Fn");
    layout->function_pointer_align = read_align(r, false);
    break;
  case 'm':
    require(r, accept(r, ':') && *r->at && strchr("elomxwa", *r->at), "unknown mangling mode");
    if (!r->error) r->at++;
    break;
  case 's': r->at += strcspn(r->at, "-"); break; // obsolete, and ignored by LLVM too
  default: require(r, false, "unknown specification"); break;
  }
}

static void read_layout(reader *r, const irv_symbol *text) {
  r->layout = (irv_layout){.text = text, .aggregate_abi_align = 1, .aggregate_preferred_align = 8};
  for (size_t i = 0; i < IRV_COUNT_OF(default_rules); i++) IRV_PUSH(r->rules, default_rules[i]);
  if (text->size) {
    do read_specification(r);
    while (!r->error && accept(r, '-'));
  }
  require(r, r->at == text->data + text->size, "expected '-' between specifications");
  for (size_t i = 0; i < r->non_integral.count; i++) {
    const irv_layout_rule *own = find_rule(r, 'p', r->non_integral.items[i]);
    irv_layout_rule rule = own ? *own : r->rules.items[0];
    rule.key = r->non_integral.items[i];
    rule.non_integral = true;
    set_rule(r, rule);
  }
}

static bool has_text(const void *item, const void *text) {
  return ((const irv_layout *)item)->text == text;
}

const irv_layout *irv_layout_get(irv_context *context, const irv_symbol *text, const char **error) {
  irv_layout *layout = irv_table_find(&context->layouts, text->hash, has_text, text);
  if (layout) return layout;
  reader r = {.at = text->data};
  read_layout(&r, text);
  if (r.error) {
    *error = r.error;
  } else {
    layout = irv_pool_copy(&context->pool, &r.layout, sizeof *layout);
    layout->num_rules = r.rules.count;
    layout->rules =
        irv_pool_copy(&context->pool, r.rules.items, r.rules.count * sizeof *r.rules.items);
    irv_table_add(&context->layouts, text->hash, layout);
  }
  IRV_VEC_FREE(r.rules);
  IRV_VEC_FREE(r.non_integral);
  return layout;
}
