#include "ir/passes/rules/reader.h"

#include "ir/text/pasted.h"

#include <ctype.h>

void irv_reader_fail(irv_rule_reader *r, const char *place, const char *format, ...) {
  if (r->failed) return;
  r->failed = true;
  irv_buffer message = {0};
  va_list arguments;
  va_start(arguments, format);
  irv_buffer_vprintf(&message, format, arguments);
  va_end(arguments);
  irv_diagnostic_set(r->diagnostic, IRV_TEXT_MALFORMED, r->file, "%s", irv_buffer_text(&message));
  irv_diagnostic_locate(r->diagnostic, r->text, (size_t)(r->end - r->text),
                        (size_t)(place - r->text));
  irv_name_pasted_cause(r->diagnostic, r->text, (size_t)(r->end - r->text),
                        (size_t)(place - r->text));
  irv_buffer_free(&message);
}

char irv_reader_peek(irv_rule_reader *r) {
  while (r->at < r->end && (*r->at == ' ' || *r->at == '\t' || *r->at == '\r')) r->at++;
  if (r->at < r->end && *r->at == ';')
    while (r->at < r->end && *r->at != '\n') r->at++;
  if (r->at == r->end || r->failed) return '\n';
  return *r->at;
}

static bool is_in_word(char c) { return isalnum((unsigned char)c) || c == '_' || c == '.'; }

irv_span irv_reader_word(irv_rule_reader *r) {
  const char first = irv_reader_peek(r);
  irv_span word = {r->at, first == '%' || first == '@'};
  while (first != '\n' && word.at + word.size < r->end && is_in_word(word.at[word.size]))
    word.size++;
  return word;
}

bool irv_reader_accept(irv_rule_reader *r, const char *text) {
  const size_t size = strlen(text);
  if (irv_reader_peek(r) != *text || (size_t)(r->end - r->at) < size ||
      memcmp(r->at, text, size) != 0)
    return false;
  if (is_in_word(text[size - 1]) && r->at + size < r->end && is_in_word(r->at[size])) return false;
  r->at += size;
  return true;
}

void irv_reader_expect(irv_rule_reader *r, const char *text) {
  if (!irv_reader_accept(r, text)) irv_reader_fail(r, r->at, "expected '%s'", text);
}

uint64_t irv_reader_number(irv_rule_reader *r) {
  if (!isdigit((unsigned char)irv_reader_peek(r))) irv_reader_fail(r, r->at, "expected a number");
  const char *place = r->at;
  const bool hex =
      r->end - r->at > 2 && !memcmp(r->at, "0x", 2) && isxdigit((unsigned char)r->at[2]);
  if (hex) r->at += 2;
  uint64_t number = 0;
  for (; r->at < r->end && (hex ? isxdigit : isdigit)((unsigned char)*r->at); r->at++) {
    const int c = tolower((unsigned char)*r->at);
    if (__builtin_mul_overflow(number, hex ? 16 : 10, &number) ||
        __builtin_add_overflow(number, c <= '9' ? c - '0' : c - 'a' + 10, &number))
      irv_reader_fail(r, place, "the number does not fit 64 bits");
  }
  return number;
}

bool irv_span_is(irv_span span, const char *text) {
  return strlen(text) == span.size && memcmp(span.at, text, span.size) == 0;
}

const char *irv_reader_keep(irv_rule_reader *r, irv_span span) {
  char *copy = irv_pool_alloc(&r->set->pool, span.size + 1);
  return memcpy(copy, span.at, span.size);
}

const irv_rule_binding *irv_reader_find(const irv_rule_reader *r, irv_span name) {
  for (size_t i = r->bindings.count; i--;) {
    const irv_rule_binding *binding = &r->bindings.items[i];
    // The precondition speaks of the source.
    if (r->part == IRV_RULE_PRE && binding->part == IRV_RULE_TARGET) continue;
    if (binding->name.size == name.size && !memcmp(binding->name.at, name.at, name.size))
      return binding;
  }
  return NULL;
}

irv_rule_ref irv_reader_add(irv_rule_reader *r, const char *place, irv_rule_node node) {
  if (r->rule.count == IRV_RULE_MAX_NODES)
    irv_reader_fail(r, place, "a rule may have at most %d operations and operands",
                    IRV_RULE_MAX_NODES);
  if (r->failed) return 0;
  const irv_rule_ref ref = r->rule.count++;
  node.part = r->part;
  r->nodes[ref] = node;
  r->places[ref] = place;
  r->same_type[ref] = ref;
  r->is_pair[ref] = false;
  return ref;
}

irv_rule_ref irv_reader_type_of(const irv_rule_reader *r, irv_rule_ref node) {
  while (r->same_type[node] != node) node = r->same_type[node];
  return node;
}

void irv_reader_fix(irv_rule_reader *r, const char *place, irv_rule_ref node, uint32_t width) {
  irv_rule_node *root = &r->nodes[irv_reader_type_of(r, node)];
  if (root->width && root->width != width)
    irv_reader_fail(r, place, "this must be both i%u and i%u", root->width, width);
  root->width = (uint8_t)width;
}

void irv_reader_unify(irv_rule_reader *r, const char *place, irv_rule_ref a, irv_rule_ref b) {
  const irv_rule_ref first = IRV_MIN(irv_reader_type_of(r, a), irv_reader_type_of(r, b));
  const irv_rule_ref second = IRV_MAX(irv_reader_type_of(r, a), irv_reader_type_of(r, b));
  if (r->nodes[second].width) irv_reader_fix(r, place, first, r->nodes[second].width);
  r->same_type[second] = first;
}
