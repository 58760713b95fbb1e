#include "driver/subject/pipeline_text.h"

enum { FIRST_TO_VERIFY_FIXPOINT = 18 };

// One name with its parameters, and the punctuation after it.
typedef struct element {
  const char *start;
  size_t name_size;
  size_t size;
  char next;
} element;

static element element_at(const char *start) {
  size_t size = 0;
  for (int depth = 0; start[size] && (depth > 0 || !strchr(",()", start[size])); size++)
    depth += (start[size] == '<') - (start[size] == '>');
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
    if (!size || (is_choice && llvm < FIRST_TO_VERIFY_FIXPOINT)) continue;
    irv_buffer_printf(out, "%c%.*s", separator, (int)size, e.start + at);
    separator = ';';
  }
  if (!has_choice && llvm >= FIRST_TO_VERIFY_FIXPOINT)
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

char *irv_pipeline_only_pass(const char *pipeline) {
  static const char *const bundles[] = {
      "default", "lto", "lto-pre-link", "thinlto", "thinlto-pre-link", "fatlto-pre-link"};
  element only = {0};
  for (element e = element_at(pipeline); !at_end(e); e = element_after(e)) {
    if (!is_pass(e)) continue;
    if (only.start) return NULL;
    only = e;
  }
  for (size_t i = 0; only.start && i < IRV_COUNT_OF(bundles); i++)
    if (is_named(only, bundles[i])) return NULL;
  return only.start ? irv_format("%.*s", (int)only.name_size, only.start) : NULL;
}
