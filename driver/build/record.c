#include "driver/build/record.h"

#include "driver/build/instrument.h"
#include "driver/build/preload/protocol.h"
#include "driver/subject/outcome.h"
#include "ir/support/hash.h"

#include <inttypes.h>
#include <unistd.h>

enum { GROWTH = 16 };

static const uint64_t all_calls = UINT64_C(1) << 48;

static bool run_with_calls(irv_bisection *b, uint64_t count, const char *recording) {
  irv_paths environment = {0};
  IRV_PUSH(environment, irv_format("LD_PRELOAD=%s", b->watch->library));
  IRV_PUSH(environment, irv_format(IRV_CALLS_VARIABLE "=%" PRIu64, count));
  if (recording) IRV_PUSH(environment, irv_format(IRV_RECORD_VARIABLE "=%s", recording));
  const bool misbehaves = irv_bisection_misbehaves(b, &environment);
  irv_paths_free(&environment);
  return misbehaves;
}

static bool fails_with_calls(irv_bisection *b, uint64_t count) {
  return run_with_calls(b, count, NULL);
}

// The module is compiled with no optional pass, so that it does just what it says.
static bool build_with(irv_bisection *b, const irv_module *module, const char *function) {
  // Objects are cached by the path of their IR.
  char *name =
      irv_format("instrumented-%016" PRIx64 ".ll", irv_hash_bytes(function, strlen(function)));
  char *path = irv_bisection_path(b, name), *text = irv_module_text(module, b->llvm);
  irv_build_plan plan = b->plan;
  plan.limit = (irv_optional_count){true, 0};
  plan.ir = path;
  irv_buffer ignored = {0};
  const bool ok = irv_file_write(path, text, strlen(text), &ignored) &&
                  irv_watch_build(b->watch, &plan, &ignored);
  irv_buffer_free(&ignored);
  free(name);
  free(path);
  free(text);
  return ok;
}

irv_recording irv_record_call(irv_bisection *b, const irv_function *before,
                              const irv_function *after) {
  irv_recording recording = {0};
  const char *name = before->global.value.name->data;
  irv_module *module = b->unit->is_rust ? NULL : irv_instrument(before, after, &recording.globals);
  if (!module) return recording;
  irv_bisection_progress(b, "looking for the call of @%s that goes wrong", name);
  recording.reproduces =
      build_with(b, module, name) && fails_with_calls(b, all_calls) && !fails_with_calls(b, 0);
  irv_module_destroy(module);
  if (!recording.reproduces) return recording;
  uint64_t good = 0, bad = 1;
  for (; bad < all_calls && !fails_with_calls(b, bad); bad *= GROWTH) good = bad;
  bad = irv_bisection_search(b, good, bad, fails_with_calls);
  char *path = irv_bisection_path(b, "recording");
  unlink(path);
  run_with_calls(b, bad, path);
  recording.is_taken = irv_file_read(path, &recording.bytes, NULL) &&
                       irv_read_recording(&recording.bytes, &recording.globals, &recording.call);
  if (recording.is_taken)
    irv_bisection_note(b, "call %" PRIu64 " of @%s is the first that goes wrong", bad, name);
  free(path);
  return recording;
}

void irv_recording_free(irv_recording *recording) {
  irv_recorded_call_free(&recording->call);
  irv_buffer_free(&recording->bytes);
  irv_paths_free(&recording->globals);
}
