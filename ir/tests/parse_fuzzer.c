// A libFuzzer target for the reader and the writer; ci/fuzz-parser builds and runs it.
#include "checker/check.h"
#include "ir/text/parse.h"
#include "ir/text/print.h"

#include <stdio.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool holds, const char *what, const char *detail) {
  if (holds) return;
  fprintf(stderr, "%s\n%s\n", what, detail);
  abort();
}

// What irvet writes of a valid module, for any release, it must read again.
static void check_round_trip(const irv_module *module, unsigned llvm) {
  irv_buffer text = {0};
  irv_diagnostic diagnostic;
  if (irv_print_module(&text, module, llvm, &diagnostic)) {
    const irv_parse_options options = {.llvm = llvm};
    if (!irv_parse(module->context, text.data, text.size, &options, &diagnostic)) {
      irv_diagnostic_report(&diagnostic);
      require(false, "the printed text does not read:", irv_buffer_text(&text));
    }
  }
  irv_buffer_free(&text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  irv_context *context = irv_context_create();
  irv_diagnostic diagnostic;
  irv_failures failures = {0};
  irv_buffer text = {0};
  const irv_module *module = irv_parse(context, (const char *)data, size, NULL, &diagnostic);
  if (!module) {
    irv_diagnostic_write(&text, &diagnostic);
  } else if (irv_check_module(module, NULL, NULL)) {
    check_round_trip(module, 0);
    check_round_trip(module, IRV_LLVM_OLDEST + (unsigned)(size % 8));
  } else {
    irv_print_module(&text, module, 0, NULL);
  }
  if (!irv_check_context(context, &failures))
    require(false, "reading left the context unsound:", failures.items[0].message);
  irv_buffer_free(&text);
  irv_context_destroy(context);
  return 0;
}
