// Files of rules: where each rule begins and ends, and its head.
#include "ir/passes/rules/reader.h"

#include "ir/support/file.h"

static void next_line(irv_rule_reader *r) {
  const char *newline = memchr(r->at, '\n', (size_t)(r->end - r->at));
  r->at = newline ? newline + 1 : r->end;
}

// Skips empty lines and comments. Returns whether a line without a comment was among them.
static bool skip_empty_lines(irv_rule_reader *r) {
  bool gap = false;
  for (const char *start = r->at; !r->failed && r->at < r->end && irv_reader_peek(r) == '\n';
       start = r->at) {
    gap |= !memchr(start, ';', (size_t)(r->at - start));
    next_line(r);
  }
  return gap;
}

static bool comes_next(irv_rule_reader *r, const char *text) {
  const char *start = r->at;
  const bool found = irv_reader_accept(r, text);
  r->at = start;
  return found;
}

static bool at_boundary(irv_rule_reader *r) {
  return r->at == r->end || comes_next(r, "Name:") || comes_next(r, "Pre:") ||
         comes_next(r, "Widths:");
}

static void read_name(irv_rule_reader *r) {
  irv_reader_peek(r);
  irv_span name = {r->at, 0};
  for (const char *c = r->at; c < r->end && *c != '\n' && *c != ';'; c++)
    if (*c != ' ' && *c != '\t' && *c != '\r') name.size = (size_t)(c + 1 - name.at);
  if (name.size) r->rule.name = irv_reader_keep(r, name);
}

static void read_widths(irv_rule_reader *r) {
  r->rule.widths = 0;
  do {
    irv_reader_peek(r);
    const char *place = r->at;
    const uint64_t low = irv_reader_number(r);
    const bool is_range = r->end - r->at > 1 && !memcmp(r->at, "..", 2);
    if (is_range) r->at += 2;
    const uint64_t high = is_range ? irv_reader_number(r) : low;
    if (low < 1 || low > high || high > IRV_RULE_MAX_WIDTH)
      irv_reader_fail(r, place, "widths go from 1 to %d, as in '2..8, 16'", IRV_RULE_MAX_WIDTH);
    for (uint64_t width = low; !r->failed && width <= high; width++)
      r->rule.widths |= UINT64_C(1) << (width - 1);
  } while (irv_reader_accept(r, ","));
  if (irv_reader_peek(r) != '\n') irv_reader_fail(r, r->at, "expected ',' or the end of the line");
}

// Takes the lines of a precondition, which go on after && or ||. It is read once the source is.
static void skip_precondition(irv_rule_reader *r) {
  for (char last = '&'; r->at < r->end && (last == '&' || last == '|'); next_line(r))
    for (last = 0; irv_reader_peek(r) != '\n'; r->at++) last = *r->at;
}

// Returns where the precondition is, or NULL.
static const char *read_head(irv_rule_reader *r) {
  const char *precondition = NULL;
  bool named = false;
  for (; !r->failed && r->at < r->end && at_boundary(r); skip_empty_lines(r)) {
    const char *place = r->at;
    if (irv_reader_accept(r, "Pre:")) {
      if (precondition) irv_reader_fail(r, place, "the rule already has a precondition");
      precondition = r->at;
      skip_precondition(r);
      continue;
    }
    if (irv_reader_accept(r, "Widths:"))
      read_widths(r);
    else if (named)
      irv_reader_fail(r, place, "the rule before this one has no instructions");
    else if ((named = irv_reader_accept(r, "Name:")))
      read_name(r);
    next_line(r);
  }
  return precondition;
}

// Reads both sides. The target ends at the next head, or at an empty line once it has the root.
static void read_body(irv_rule_reader *r) {
  irv_rule_binding root = {0};
  for (; !r->failed && !comes_next(r, "=>"); skip_empty_lines(r)) {
    if (at_boundary(r)) irv_reader_fail(r, r->at, "expected '=>' and a target");
    root = irv_read_rule_statement(r);
  }
  const char *arrow = r->at;
  if (!root.name.size)
    irv_reader_fail(r, arrow, "the rule has no source");
  else if (r->is_pair[root.node])
    irv_reader_fail(r, root.name.at, "the last instruction must give an integer");
  irv_reader_expect(r, "=>");
  r->part = IRV_RULE_TARGET;
  r->rule.source = root.node;
  bool has_root = false;
  for (bool gap = skip_empty_lines(r); !r->failed && !at_boundary(r) && !(gap && has_root);) {
    irv_read_rule_statement(r);
    if (r->failed) return;
    const irv_rule_binding *newest = irv_reader_find(r, root.name);
    has_root = newest->part == IRV_RULE_TARGET;
    r->rule.target = newest->node;
    next_line(r);
    gap = skip_empty_lines(r);
  }
  if (!has_root || r->is_pair[r->rule.target])
    irv_reader_fail(r, arrow, "the target does not define %.*s as an integer", (int)root.name.size,
                    root.name.at);
}

// Passes over the rest of an unsupported rule.
static void skip_body(irv_rule_reader *r) {
  r->failed = false;
  bool in_target = r->part == IRV_RULE_TARGET;
  for (bool ended = false; !ended;) {
    const bool arrow = comes_next(r, "=>");
    next_line(r);
    ended = (skip_empty_lines(r) && in_target) || at_boundary(r);
    in_target |= arrow;
  }
}

static void read_precondition(irv_rule_reader *r, const char *place) {
  r->part = IRV_RULE_PRE;
  if (!place) {
    r->rule.precondition =
        irv_reader_add(r, r->at, (irv_rule_node){IRV_RULE_LITERAL, .width = 1, .magnitude = 1});
    return;
  }
  const char *resume = r->at;
  r->at = place;
  r->rule.precondition = irv_read_rule_condition(r);
  if (irv_reader_peek(r) != '\n')
    irv_reader_fail(r, r->at, "expected an operator or the end of the line");
  r->at = resume;
}

static void read_rule(irv_rule_reader *r, uint32_t line) {
  const char *start = r->at;
  r->rule = (irv_rule){.file = r->file, .line = line, .nodes = r->nodes, .widths = UINT64_MAX};
  r->part = IRV_RULE_SOURCE;
  r->bindings.count = 0;
  const char *precondition = read_head(r);
  if (!r->failed) read_body(r);
  if (!r->failed) read_precondition(r, precondition);
  if (!r->failed) irv_reader_resolve(r, start);
  if (r->rule.unsupported) {
    if (r->failed) skip_body(r);
    r->rule.count = 0;
  }
  if (r->failed) return;
  irv_rule *rule = irv_pool_copy(&r->set->pool, &r->rule, sizeof r->rule);
  rule->nodes =
      rule->count ? irv_pool_copy(&r->set->pool, r->nodes, rule->count * sizeof *r->nodes) : NULL;
  if (!rule->name) {
    char *name = irv_format("%s:%u", r->file, line);
    rule->name = irv_reader_keep(r, (irv_span){name, strlen(name)});
    free(name);
  }
  IRV_PUSH(r->set->rules, rule);
  if (rule->unsupported || rule->unrunnable) return;
  const irv_rule_node *root = &rule->nodes[rule->source];
  IRV_PUSH(r->set->by_root[root->code], rule);
}

bool irv_rules_parse(irv_rule_set *set, const char *file, const char *text, size_t size,
                     irv_diagnostic *diagnostic) {
  const size_t mark = size >= 3 && !memcmp(text, "\xef\xbb\xbf", 3) ? 3 : 0;
  irv_rule_reader *r = IRV_NEW(irv_rule_reader);
  r->set = set;
  r->file = irv_reader_keep(r, (irv_span){file, strlen(file)});
  r->text = r->at = text + mark;
  r->end = text + size;
  r->diagnostic = diagnostic;
  const char *zero = memchr(text, 0, size);
  if (zero) irv_reader_fail(r, zero, "a NUL byte: the file is binary or UTF-16, and must be UTF-8");
  uint32_t line = 1;
  for (const char *counted = r->at; !r->failed && (skip_empty_lines(r), r->at < r->end);) {
    for (; counted < r->at; counted++) line += *counted == '\n';
    read_rule(r, line);
  }
  const bool ok = !r->failed;
  IRV_VEC_FREE(r->bindings);
  free(r);
  return ok;
}

bool irv_rules_parse_file(irv_rule_set *set, const char *path, irv_diagnostic *diagnostic) {
  irv_buffer text = {0};
  irv_buffer error = {0};
  const char *name = strcmp(path, "-") ? path : "<stdin>";
  const size_t before = set->rules.count;
  bool ok = irv_file_read(path, &text, &error);
  if (!ok) irv_diagnostic_set(diagnostic, IRV_TEXT_UNREADABLE, NULL, "%s", irv_buffer_text(&error));
  // Lines that end in a lone carriage return are lines too.
  for (size_t i = 0; ok && i < text.size; i++)
    if (text.data[i] == '\r' && text.data[i + 1] != '\n') text.data[i] = '\n';
  ok = ok && irv_rules_parse(set, name, irv_buffer_text(&text), text.size, diagnostic);
  if (ok && set->rules.count == before) {
    irv_diagnostic_set(diagnostic, IRV_TEXT_MALFORMED, name, "there is no rule in the file");
    ok = false;
  }
  irv_buffer_free(&text);
  irv_buffer_free(&error);
  return ok;
}

void irv_rules_add_shipped(irv_rule_set *set) {
  static const char text[] = {
#include "shipped_rules.inc"
  };
  irv_diagnostic diagnostic;
  const bool ok = irv_rules_parse(set, "shipped.opt", text, sizeof text, &diagnostic);
  if (!ok) irv_diagnostic_report(&diagnostic);
  assert(ok);
}

void irv_rules_free(irv_rule_set *set) {
  for (size_t i = 0; i < set->rules.count; i++) IRV_VEC_FREE(set->rules.items[i]->withheld);
  for (size_t i = 0; i < IRV_NUM_OPCODES; i++) IRV_VEC_FREE(set->by_root[i]);
  IRV_VEC_FREE(set->rules);
  irv_pool_free(&set->pool);
}
