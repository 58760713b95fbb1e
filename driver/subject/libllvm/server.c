#include "driver/subject/libllvm/server.h"

#include "driver/subject/libllvm/tool.h"
#include "ir/support/alloc.h"
#include "ir/support/worker.h"

#include <errno.h>
#include <unistd.h>

struct irv_libllvm {
  char *path;
  irv_worker server;
  pid_t owner; // the process whose child the server is
};

static int run_job(void *api, const char *const *argv) { return irv_llvm_tool_main(api, argv); }

// The first message says why the library cannot be loaded, and is empty if it has been.
static void serve(void *path, int channel) {
  // The symbolizer would take seconds over each crash, and exported names are printed without it.
  setenv("LLVM_DISABLE_SYMBOLIZATION", "1", true);
  irv_llvm_api api;
  irv_buffer error = {0};
  const bool is_loaded = irv_llvm_api_load(&api, path, &error);
  if (irv_channel_send(channel, error.data, error.size) && is_loaded)
    irv_process_serve(channel, run_job, &api);
}

static bool is_running(const irv_libllvm *library) {
  return library->server.pid && library->owner == getpid();
}

static bool start(irv_libllvm *library, irv_buffer *error) {
  library->owner = getpid();
  library->server = (irv_worker){0};
  if (!irv_worker_start(&library->server, serve, library->path)) {
    irv_buffer_printf(error, "cannot start a process for %s: %s", library->path, strerror(errno));
    return false;
  }
  const bool has_answered = irv_channel_receive(library->server.channel, error);
  if (has_answered && !error->size) {
    irv_buffer_free(error);
    return true;
  }
  const irv_process_result end = irv_worker_stop(&library->server);
  if (!has_answered) {
    irv_buffer_printf(error, "the process that loaded %s ", library->path);
    irv_process_describe(&end, error);
  }
  return false;
}

irv_libllvm *irv_libllvm_open(const char *path, irv_buffer *error) {
  irv_libllvm *library = IRV_NEW(irv_libllvm);
  library->path = irv_strdup(path);
  if (start(library, error)) return library;
  irv_libllvm_close(library);
  return NULL;
}

void irv_libllvm_close(irv_libllvm *library) {
  if (!library) return;
  if (is_running(library)) irv_worker_stop(&library->server);
  free(library->path);
  free(library);
}

irv_process_result irv_libllvm_run(irv_libllvm *library, const char *const *argv, const void *input,
                                   size_t input_size, const irv_limits *limits) {
  irv_buffer ignored = {0};
  const int channel =
      is_running(library) || start(library, &ignored) ? library->server.channel : -1;
  irv_buffer_free(&ignored);
  const irv_process_result result = irv_process_request(channel, argv, input, input_size, limits);
  // The server may have been killed. The next job gets a new one.
  if (result.ending == IRV_ENDED_NOT_STARTED && is_running(library))
    irv_worker_stop(&library->server);
  return result;
}
