#include "driver/subject/pipeline_text.h"

#include "ir/core/release.h"

// One name with its parameters, and the punctuation after it.
typedef struct element {
  const char *start;
  size_t name_size;
  size_t size;
  char next;
} element;

// Like opt, it splits at each comma and parenthesis, even between angle brackets.
static element element_at(const char *start) {
  const size_t size = strcspn(start, ",()");
  return (element){start, strcspn(start, "<,()"), size, start[size]};
}

static element element_after(element e) { return element_at(e.start + e.size + (e.next != '\0')); }

static bool at_end(element e) { return !*e.start; }

static bool is_named(element e, const char *name) {
  return e.name_size == strlen(name) && !memcmp(e.start, name, e.name_size);
}

static void add_instcombine(irv_buffer *out, element e, unsigned llvm) {
  irv_buffer_add(out, e.start, e.name_size);
  char separator = '<';
  bool has_choice = false;
  for (size_t at = e.name_size + 1, size; at < e.size; at += size + 1) {
    size = strcspn(e.start + at, ";>");
    const bool is_choice = memmem(e.start + at, size, "verify-fixpoint", strlen("verify-fixpoint"));
    has_choice |= is_choice;
    if (!size || (is_choice && llvm < IRV_SINCE_VERIFY_FIXPOINT)) continue;
    irv_buffer_printf(out, "%c%.*s", separator, (int)size, e.start + at);
    separator = ';';
  }
  if (!has_choice && llvm >= IRV_SINCE_VERIFY_FIXPOINT)
    irv_buffer_printf(out, "%cno-verify-fixpoint>", separator);
  else if (separator == ';')
    irv_buffer_putc(out, '>');
}

char *irv_pipeline_for_release(const char *pipeline, unsigned llvm) {
  irv_buffer out = {0};
  for (element e = element_at(pipeline); !at_end(e); e = element_after(e)) {
    if (is_named(e, "instcombine"))
      add_instcombine(&out, e, llvm);
    else
      irv_buffer_add(&out, e.start, e.size);
    if (e.next) irv_buffer_putc(&out, e.next);
  }
  return irv_buffer_take(&out);
}

static bool is_pass(element e) {
  return e.size && e.next != '(' && !is_named(e, "require") && !is_named(e, "invalidate") &&
         !is_named(e, "verify");
}

void irv_pipeline_leaves(const char *pipeline, irv_paths *leaves) {
  static const char *const adaptors[] = {"module", "cgscc", "function", "loop", "loop-mssa"};
  IRV_VEC(const char *) open = {0};
  IRV_PUSH(open, NULL);
  for (element e = element_at(pipeline); !at_end(e); e = element_after(e)) {
    const char *adaptor = IRV_LAST(open);
    if (is_pass(e))
      IRV_PUSH(*leaves, adaptor ? irv_format("%s(%.*s)", adaptor, (int)e.size, e.start)
                                : irv_format("%.*s", (int)e.size, e.start));
    for (size_t i = 0; i < IRV_COUNT_OF(adaptors); i++)
      if (is_named(e, adaptors[i])) adaptor = adaptors[i];
    if (e.next == '(') IRV_PUSH(open, adaptor);
    if (e.next == ')' && open.count > 1) open.count--;
  }
  IRV_VEC_FREE(open);
}

bool irv_pipeline_has(const char *pipeline, const char *name) {
  for (element e = element_at(pipeline); !at_end(e); e = element_after(e))
    if (is_named(e, name)) return true;
  return false;
}

bool irv_pipeline_has_bundle(const char *pipeline) {
  static const char *const bundles[] = {
      "default", "lto", "lto-pre-link", "thinlto", "thinlto-pre-link", "fatlto-pre-link"};
  for (size_t i = 0; i < IRV_COUNT_OF(bundles); i++)
    if (irv_pipeline_has(pipeline, bundles[i])) return true;
  return false;
}

char *irv_pipeline_only_pass(const char *pipeline) {
  element only = {0};
  for (element e = element_at(pipeline); !at_end(e); e = element_after(e)) {
    if (!is_pass(e)) continue;
    if (only.start) return NULL;
    only = e;
  }
  if (!only.start || irv_pipeline_has_bundle(pipeline)) return NULL;
  return irv_format("%.*s", (int)only.name_size, only.start);
}

char *irv_pipeline_filter(const char *pipeline, bool (*keeps)(void *data, const char *pass),
                          void *data) {
  irv_buffer out = {0};
  IRV_VEC(size_t) adaptors = {0}; // where each that is open begins in `out`, with its comma
  for (element e = element_at(pipeline); !at_end(e); e = element_after(e)) {
    char *text = irv_format("%.*s", (int)e.size, e.start);
    const bool is_kept = e.size && (e.next == '(' || keeps(data, text));
    free(text);
    if (e.next == '(') IRV_PUSH(adaptors, out.size);
    if (is_kept && out.size && out.data[out.size - 1] != '(') irv_buffer_putc(&out, ',');
    if (is_kept) irv_buffer_add(&out, e.start, e.size);
    if (e.next == '(') irv_buffer_putc(&out, '(');
    if (e.next == ')' && !adaptors.count) irv_buffer_putc(&out, ')'); // for opt to refuse
    if (e.next != ')' || !adaptors.count) continue;
    const size_t start = IRV_POP(adaptors);
    if (out.data[out.size - 1] == '(')
      out.size = start;
    else
      irv_buffer_putc(&out, ')');
  }
  IRV_VEC_FREE(adaptors);
  return irv_buffer_take(&out);
}

static bool has_other_name(void *data, const char *pass) {
  const irv_paths *names = data;
  for (size_t i = 0; i < names->count; i++)
    if (is_named(element_at(pass), names->items[i])) return false;
  return true;
}

char *irv_pipeline_without(const char *pipeline, const irv_paths *names) {
  return irv_pipeline_filter(pipeline, has_other_name, (void *)names);
}
