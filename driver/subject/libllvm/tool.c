#include "driver/subject/libllvm/tool.h"

#include "ir/support/file.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

typedef enum tools { OPT = 1, LLC = 2, BOTH = OPT | LLC } tools;

// The flags that the tools define for themselves. All others are the library's.
// name, spelling, which tools have it, whether it takes a value
#define FLAG_TABLE(X) \
  X(VERSION, "version", BOTH, false) \
  X(HELP, "help-hidden", BOTH, false) \
  X(TRIPLE, "mtriple", BOTH, true) \
  X(ARCH, "march", BOTH, true) \
  X(CPU, "mcpu", BOTH, true) \
  X(FEATURES, "mattr", BOTH, true) \
  X(ABI, "target-abi", BOTH, true) \
  X(RELOCATION, "relocation-model", BOTH, true) \
  X(CODE_MODEL, "code-model", BOTH, true) \
  X(NO_VERIFY, "disable-verify", BOTH, false) \
  X(TEXT, "S", OPT, false) \
  X(PASSES, "passes", OPT, true) \
  X(LAYOUT, "data-layout", OPT, true) \
  X(ALIAS_ANALYSES, "aa-pipeline", OPT, true) \
  X(VERIFY_EACH, "verify-each", OPT, false) \
  X(TRACE, "debug-pass-manager", OPT, false) \
  X(FILE_TYPE, "filetype", LLC, true)

typedef enum flag {
#define X(name, spelling, users, takes_value) FLAG_##name,
  FLAG_TABLE(X)
#undef X
      NUM_FLAGS
} flag;

static const struct {
  const char *spelling;
  tools users;
  bool takes_value;
} flags[] = {
#define X(name, spelling, users, takes_value) {spelling, users, takes_value},
    FLAG_TABLE(X)
#undef X
};

enum { LARGE_MODULE_BYTES = 100000 };

// LLVMVerifierFailureAction
enum { VERIFIER_ABORTS, VERIFIER_PRINTS };

typedef struct job {
  const irv_llvm_api *api;
  const char *name;
  tools tool;
  const char *values[NUM_FLAGS]; // NULL if the flag is not given
  const char *level;             // what follows -O
  IRV_VEC(const char *) library_flags;
} job;

static _Noreturn __attribute__((format(printf, 2, 3))) void fail(const job *j, const char *format,
                                                                 ...) {
  irv_buffer message = {0};
  va_list arguments;
  va_start(arguments, format);
  irv_buffer_vprintf(&message, format, arguments);
  va_end(arguments);
  dprintf(STDERR_FILENO, "%s: %s\n", j->name, irv_buffer_text(&message));
  _exit(1);
}

static flag flag_named(const job *j, const char *word) {
  const char *name = word + strspn(word, "-");
  const size_t size = strcspn(name, "=");
  flag found = 0;
  while (found < NUM_FLAGS &&
         (name == word || !(flags[found].users & j->tool) ||
          strlen(flags[found].spelling) != size || strncmp(name, flags[found].spelling, size) != 0))
    found++;
  return found;
}

static void read_flags(job *j, const char *const *words) {
  IRV_PUSH(j->library_flags, j->name);
  while (*++words) {
    const flag found = flag_named(j, *words);
    const char *value = strchr(*words, '=');
    if (!strncmp(*words, "-O", 2) && strlen(*words) == (value ? 4 : 3)) {
      j->level = value ? value + 1 : *words + 2;
    } else if (found == NUM_FLAGS) {
      IRV_PUSH(j->library_flags, *words);
    } else if (!flags[found].takes_value) {
      const bool is_off = value && (!strcmp(value, "=0") || !strcasecmp(value, "=false"));
      j->values[found] = is_off ? NULL : "";
    } else {
      value = value ? value + 1 : *++words;
      if (!value) fail(j, "-%s requires a value", flags[found].spelling);
      const char *earlier = found == FLAG_FEATURES ? j->values[found] : NULL;
      j->values[found] = earlier ? irv_format("%s,%s", earlier, value) : value;
    }
  }
}

// Lists the tool's own flags. The library then lists the rest.
static void start_help(job *j) {
  for (flag i = 0; i < NUM_FLAGS; i++)
    if (flags[i].users & j->tool)
      dprintf(STDOUT_FILENO, "  --%s%s - as in %s\n", flags[i].spelling,
              flags[i].takes_value ? "=<string>" : "", j->name);
  IRV_PUSH(j->library_flags, "--help-hidden");
}

static void pass_flags_on(const job *j) {
  if (j->library_flags.count == 1) return;
  if (!j->api->parse_command_line)
    fail(j, "irvet cannot give this library the flag %s", j->library_flags.items[1]);
  j->api->parse_command_line((int)j->library_flags.count, j->library_flags.items,
                             (irv_llvm_string){"", 0}, NULL, NULL, NULL, NULL);
}

// Returns the place of a flag's value among `names`, which are in the order of the C API's enum.
static int choice(const job *j, flag which, const char *const *names) {
  if (!j->values[which]) return 0;
  for (int i = 0; names[i]; i++)
    if (!strcmp(names[i], j->values[which])) return i;
  fail(j, "-%s cannot be '%s'", flags[which].spelling, j->values[which]);
}

static int code_generation_level(const job *j) {
  if (j->tool == OPT) return 0;
  if (!j->level) return 2;
  if (!strchr("0123", *j->level)) fail(j, "invalid optimization level -O%s", j->level);
  return *j->level - '0';
}

// Returns NULL if the library has no target for the triple.
static void *create_machine(const job *j, const char *triple) {
  static const char *const relocations[] = {"",     "static", "pic",       "dynamic-no-pic",
                                            "ropi", "rwpi",   "ropi-rwpi", NULL};
  static const char *const code_models[] = {"",       "",       "tiny",  "small",
                                            "kernel", "medium", "large", NULL};
  const irv_llvm_api *api = j->api;
  void *target;
  char *why;
  if (api->GetTargetFromTriple(triple, &target, &why)) {
    if (j->tool == LLC) fail(j, "error: %s", why);
    return NULL;
  }
  const char *cpu = j->values[FLAG_CPU], *features = j->values[FLAG_FEATURES];
  if (cpu && !strcmp(cpu, "native")) {
    cpu = api->GetHostCPUName();
    features = irv_format("%s,%s", api->GetHostCPUFeatures(), features ? features : "");
  }
  void *options = api->CreateTargetMachineOptions();
  if (cpu) api->TargetMachineOptionsSetCPU(options, cpu);
  if (features) api->TargetMachineOptionsSetFeatures(options, features);
  if (j->values[FLAG_ABI]) api->TargetMachineOptionsSetABI(options, j->values[FLAG_ABI]);
  api->TargetMachineOptionsSetCodeGenOptLevel(options, code_generation_level(j));
  api->TargetMachineOptionsSetRelocMode(options, choice(j, FLAG_RELOCATION, relocations));
  api->TargetMachineOptionsSetCodeModel(options, choice(j, FLAG_CODE_MODEL, code_models));
  return api->CreateTargetMachineWithOptions(target, triple, options);
}

// The tools take a feature with no sign as one to turn on; a target machine takes it as an error.
static const char *with_signs(const char *features) {
  irv_buffer signed_features = {0};
  for (const char *at = features; *at; at++) {
    if ((at == features || at[-1] == ',') && !strchr("+-,", *at))
      irv_buffer_putc(&signed_features, '+');
    irv_buffer_putc(&signed_features, *at);
  }
  return irv_buffer_take(&signed_features);
}

static const char *triple_for(const job *j, void *module) {
  const irv_llvm_api *api = j->api;
  const char *triple = j->values[FLAG_TRIPLE] ? api->NormalizeTargetTriple(j->values[FLAG_TRIPLE])
                                              : irv_strdup(api->GetTarget(module));
  if (j->tool == LLC && !*triple) triple = api->GetDefaultTargetTriple();
  const char *arch = j->values[FLAG_ARCH];
  if (!arch || !*triple) return triple;
  void *named = api->GetTargetFromName(arch), *implied = NULL;
  if (!named) fail(j, "error: invalid target '%s'", arch);
  api->GetTargetFromTriple(triple, &implied, NULL);
  if (named == implied) return triple;
  if (!strcmp(arch, "x86")) arch = "i386";
  if (!strcmp(arch, "x86-64")) arch = "x86_64";
  return irv_format("%s%s", arch, triple + strcspn(triple, "-"));
}

static void *parse(const job *j, irv_buffer *text) {
  const irv_llvm_api *api = j->api;
  void *buffer =
      api->CreateMemoryBufferWithMemoryRange(irv_buffer_text(text), text->size, "<stdin>", true);
  void *module;
  char *why;
  if (api->ParseIRInContext(api->ContextCreate(), buffer, &module, &why)) fail(j, "%s", why);
  return module;
}

// The reader takes from the layout each alignment that the text leaves out, and only the text can
// tell it of a layout.
static void *parse_with_layout(const job *j, irv_buffer *text, const char *layout) {
  static const char statement[] = "target datalayout";
  irv_buffer changed = {0};
  irv_buffer_printf(&changed, "%s = \"%s\" ", statement, layout);
  for (char *at = text->data; (at = strstr(at, statement)); at++)
    if (at == text->data || at[-1] == '\n') *at = ';';
  irv_buffer_add(&changed, text->data, text->size);
  return parse(j, &changed);
}

// Reads standard input for the machine that it and the flags name. `machine` may become NULL.
static void *read_module(const job *j, void **machine) {
  const irv_llvm_api *api = j->api;
  irv_buffer text = {0};
  irv_fd_read(STDIN_FILENO, &text, IRV_MAX_FILE_SIZE);
  if (text.size > LARGE_MODULE_BYTES) irv_llvm_api_expect_large_module(api);
  void *module = parse(j, &text);
  const char *triple = triple_for(j, module), *layout = j->values[FLAG_LAYOUT];
  *machine = *triple ? create_machine(j, triple) : NULL;
  if (!layout && *machine && (j->tool == LLC || !*api->GetDataLayoutStr(module)))
    layout = api->CopyStringRepOfTargetData(api->CreateTargetDataLayout(*machine));
  if (layout && strcmp(layout, api->GetDataLayoutStr(module)) != 0) {
    const bool is_bitcode = strlen(text.data) < text.size;
    if (is_bitcode)
      api->SetDataLayout(module, layout);
    else
      module = parse_with_layout(j, &text, layout);
  }
  if (j->tool == LLC || j->values[FLAG_TRIPLE]) api->SetTarget(module, triple);
  if (!j->values[FLAG_NO_VERIFY] && api->VerifyModule(module, VERIFIER_PRINTS, NULL))
    fail(j, "<stdin>: error: input module is broken!");
  return module;
}

static void run_passes(const job *j, void *module, void *machine) {
  const irv_llvm_api *api = j->api;
  if (j->level && j->values[FLAG_PASSES]) fail(j, "-O%s does not go with -passes", j->level);
  const char *passes = j->level ? irv_format("default<O%s>", j->level) : j->values[FLAG_PASSES];
  if (!passes || !*passes) return;
  void *options = api->CreatePassBuilderOptions();
  api->PassBuilderOptionsSetVerifyEach(options, j->values[FLAG_VERIFY_EACH] != NULL);
  api->PassBuilderOptionsSetDebugLogging(options, j->values[FLAG_TRACE] != NULL);
  if (j->values[FLAG_ALIAS_ANALYSES]) {
    if (!api->PassBuilderOptionsSetAAPipeline) fail(j, "this library takes no -aa-pipeline");
    api->PassBuilderOptionsSetAAPipeline(options, j->values[FLAG_ALIAS_ANALYSES]);
  }
  void *error = api->RunPasses(module, passes, machine, options);
  if (error) fail(j, "%s", api->GetErrorMessage(error));
  if (!j->values[FLAG_NO_VERIFY]) api->VerifyModule(module, VERIFIER_ABORTS, NULL);
}

static bool generate_code(const job *j, void *module, void *machine) {
  static const char *const file_types[] = {"asm", "obj", NULL};
  const irv_llvm_api *api = j->api;
  void *code;
  char *why;
  if (api->TargetMachineEmitToMemoryBuffer(machine, module, choice(j, FLAG_FILE_TYPE, file_types),
                                           &why, &code))
    fail(j, "error: %s", why);
  return irv_fd_write(STDOUT_FILENO, api->GetBufferStart(code), api->GetBufferSize(code));
}

int irv_llvm_tool_main(const irv_llvm_api *api, const char *const *words) {
  job j = {api, words[0], strcmp(words[0], "llc") ? OPT : LLC};
  read_flags(&j, words);
  if (j.values[FLAG_VERSION]) {
    unsigned major, minor, patch;
    api->GetVersion(&major, &minor, &patch);
    return dprintf(STDOUT_FILENO, "LLVM version %u.%u.%u\n", major, minor, patch) < 0;
  }
  if (j.values[FLAG_HELP]) start_help(&j);
  if (j.values[FLAG_FEATURES]) j.values[FLAG_FEATURES] = with_signs(j.values[FLAG_FEATURES]);
  if (api->print_stack_trace_on_error_signal)
    api->print_stack_trace_on_error_signal((irv_llvm_string){j.name, strlen(j.name)}, false);
  api->EnablePrettyStackTrace();
  pass_flags_on(&j);

  void *machine, *module = read_module(&j, &machine);
  if (j.tool == LLC) return !generate_code(&j, module, machine);
  run_passes(&j, module, machine);
  char *why;
  if (api->PrintModuleToFile(module, "-", &why)) fail(&j, "%s", why);
  return 0;
}
