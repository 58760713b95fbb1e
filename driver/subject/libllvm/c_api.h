// The part of LLVM's C API that irvet calls, found in a library at run time. The declarations are
// irvet's own, so that it builds without LLVM's headers and serves any release.
#pragma once

#include "ir/support/buffer.h"

// llvm::StringRef, for the two C++ functions that have no usable counterpart in C.
typedef struct irv_llvm_string {
  const char *data;
  size_t size;
} irv_llvm_string;

// result, name without "LLVM", parameters. Every reference is a `void *`, and LLVMBool an `int`.
#define IRV_LLVM_FUNCTIONS(X) \
  X(void, GetVersion, (unsigned *major, unsigned *minor, unsigned *patch)) \
  X(void, EnablePrettyStackTrace, (void)) \
  X(void *, ContextCreate, (void)) \
  X(void *, CreateMemoryBufferWithMemoryRange, (const char *, size_t, const char *name, int)) \
  X(const char *, GetBufferStart, (void *buffer)) \
  X(size_t, GetBufferSize, (void *buffer)) \
  X(int, VerifyModule, (void *module, int action, char **message)) \
  X(int, PrintModuleToFile, (void *module, const char *path, char **message)) \
  X(const char *, GetTarget, (void *module)) \
  X(void, SetTarget, (void *module, const char *triple)) \
  X(const char *, GetDataLayoutStr, (void *module)) \
  X(void, SetDataLayout, (void *module, const char *layout)) \
  X(char *, GetDefaultTargetTriple, (void)) \
  X(char *, NormalizeTargetTriple, (const char *triple)) \
  X(char *, GetHostCPUName, (void)) \
  X(char *, GetHostCPUFeatures, (void)) \
  X(void *, GetTargetFromName, (const char *name)) \
  X(int, GetTargetFromTriple, (const char *triple, void **target, char **message)) \
  X(void *, CreateTargetMachineOptions, (void)) \
  X(void, TargetMachineOptionsSetCPU, (void *options, const char *)) \
  X(void, TargetMachineOptionsSetFeatures, (void *options, const char *)) \
  X(void, TargetMachineOptionsSetABI, (void *options, const char *)) \
  X(void, TargetMachineOptionsSetCodeGenOptLevel, (void *options, int)) \
  X(void, TargetMachineOptionsSetRelocMode, (void *options, int)) \
  X(void, TargetMachineOptionsSetCodeModel, (void *options, int)) \
  X(void *, CreateTargetMachineWithOptions, (void *target, const char *triple, void *options)) \
  X(void *, CreateTargetDataLayout, (void *machine)) \
  X(char *, CopyStringRepOfTargetData, (void *layout)) \
  X(int, TargetMachineEmitToMemoryBuffer, \
    (void *machine, void *module, int is_object, char **message, void **buffer)) \
  X(void *, CreatePassBuilderOptions, (void)) \
  X(void, PassBuilderOptionsSetVerifyEach, (void *options, int)) \
  X(void, PassBuilderOptionsSetDebugLogging, (void *options, int)) \
  X(void *, RunPasses, (void *module, const char *passes, void *machine, void *options)) \
  X(char *, GetErrorMessage, (void *error))

typedef struct irv_llvm_api {
  // NOLINTNEXTLINE(bugprone-macro-parentheses): a type and a list of parameters take none
#define X(result, name, parameters) result(*name) parameters;
  IRV_LLVM_FUNCTIONS(X)
#undef X
  int (*ParseIRInContext)(void *context, void *buffer, void **module, char **message);
  // These may be NULL.
  void (*PassBuilderOptionsSetAAPipeline)(void *options, const char *pipeline);
  void (*print_stack_trace_on_error_signal)(irv_llvm_string program, bool no_crash_report);
  // Ends the process on a bad option, which LLVMParseCommandLineOptions() passes over in silence.
  // All parameters after the overview are zero, and releases differ only in how many there are.
  bool (*parse_command_line)(int count, const char *const *words, irv_llvm_string overview, void *,
                             void *, void *, void *);
  // Those of the library's own copy of the C library. They may be NULL too.
  int (*mallopt)(int parameter, int value);
  void *(*malloc)(size_t size);
  void (*free)(void *memory);
} irv_llvm_api;

// Loads a libLLVM for good, with all its targets. Returns false, with one line in `error`, if the
// file is none or is too old.
bool irv_llvm_api_load(irv_llvm_api *api, const char *path, irv_buffer *error);

// Prepares the library's heap to grow by many megabytes, which in small pages would cost a large
// module a tenth of its time.
void irv_llvm_api_expect_large_module(const irv_llvm_api *api);
