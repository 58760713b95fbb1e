#include "driver/build/unit.h"

#include "driver/build/preload/protocol.h"
#include "ir/support/hash.h"
#include "ir/support/text.h"

#include <inttypes.h>
#include <search.h>
#include <unistd.h>

static const irv_limits compiler_limits = {.cpu_seconds = 1800, .memory_bytes = (size_t)16 << 30};

static const irv_field unit_fields[] = {{IRV_FIELD(irv_unit, key)},
                                        {IRV_FIELD(irv_unit, program)},
                                        {IRV_FIELD(irv_unit, is_rust)},
                                        {IRV_FIELD(irv_unit, folder)},
                                        {IRV_FIELD(irv_unit, arguments)},
                                        {IRV_FIELD(irv_unit, environment)},
                                        {IRV_FIELD(irv_unit, source)},
                                        {IRV_FIELD(irv_unit, level)},
                                        {IRV_FIELD(irv_unit, products)},
                                        {IRV_FIELD(irv_unit, uses_lto)},
                                        {0}};
const irv_schema irv_unit_schema = IRV_STRUCT_SCHEMA(irv_unit, unit_fields);
const irv_schema irv_units_schema = IRV_LIST_SCHEMA(&irv_unit_schema);

// Returns the value of the option at `*index`, if that is `name`, and moves past it. The value is
// the next word, or follows "=".
static const char *option_at(const irv_paths *words, size_t *index, const char *name) {
  const char *rest = irv_after_prefix(words->items[*index], name);
  if (rest && *rest == '=') return rest + 1;
  return rest && !*rest && *index + 1 < words->count ? words->items[++*index] : NULL;
}

const char *irv_unit_option(const irv_unit *unit, const char *name) {
  const char *last = NULL;
  for (size_t i = 0; i < unit->arguments.count; i++) {
    const char *value = option_at(&unit->arguments, &i, name);
    if (value) last = value;
  }
  return last;
}

// Returns the value of a setting of rustc's at `index`: `-C name=value` or `-Cname=value`.
static const char *setting_at(const irv_paths *words, size_t index, const char *flag,
                              const char *name) {
  const char *word = words->items[index];
  const char *setting =
      index && !strcmp(words->items[index - 1], flag) ? word : irv_after_prefix(word, flag);
  const char *rest = setting ? irv_after_prefix(setting, name) : NULL;
  return rest && (*rest == '=' || !*rest) ? rest + (*rest == '=') : NULL;
}

static const char *rust_setting(const irv_unit *unit, const char *name) {
  const char *last = NULL;
  for (size_t i = 0; i < unit->arguments.count; i++)
    if (setting_at(&unit->arguments, i, "-C", name))
      last = setting_at(&unit->arguments, i, "-C", name);
  return last;
}

char *irv_unit_path(const irv_unit *unit, const char *path) {
  return *path == '/' ? irv_strdup(path) : irv_format("%s/%s", unit->folder, path);
}

static void add_product(irv_unit *unit, const char *path) {
  if (path && strcmp(path, "-") != 0) IRV_PUSH(unit->products, irv_unit_path(unit, path));
}

static void keep_environment(irv_unit *unit) {
  for (char **variable = environ; *variable; variable++)
    if (!irv_after_prefix(*variable, "CARGO_MAKEFLAGS=") &&
        !irv_after_prefix(*variable, "MAKEFLAGS=") && !irv_after_prefix(*variable, "LD_PRELOAD="))
      IRV_PUSH(unit->environment, irv_strdup(*variable));
}

// The front end's last words are "-x LANGUAGE SOURCE", but a crash's script puts -o after them.
static bool read_clang_call(irv_unit *unit) {
  const irv_paths *words = &unit->arguments;
  bool makes_code = false;
  const char *source = NULL, *level = "O0";
  for (size_t i = 0; i < words->count; i++) {
    const char *word = words->items[i];
    makes_code |=
        !strcmp(word, "-emit-obj") || !strcmp(word, "-S") || irv_after_prefix(word, "-emit-llvm");
    unit->uses_lto |= irv_after_prefix(word, "-flto") != NULL;
    if (irv_after_prefix(word, "-O"))
      level = !strcmp(word, "-Ofast") ? "O3" : word[2] ? word + 1 : "O2";
    if (!strcmp(word, "-x") && i + 2 < words->count) source = words->items[i + 2];
  }
  const bool has_plugin = irv_unit_has_plugin(unit);
  if (!makes_code || !source || (!strcmp(level, "O0") && !has_plugin)) return false;
  if (has_plugin) keep_environment(unit);
  unit->source = irv_strdup(source);
  unit->level = irv_strdup(strcmp(level, "Og") ? level : "O1");
  add_product(unit, irv_unit_option(unit, "-o"));
  add_product(unit, getenv(IRV_PRODUCT_VARIABLE));
  return true;
}

static void add_rust_products(irv_unit *unit) {
  const char *folder = irv_unit_option(unit, "--out-dir"),
             *name = irv_unit_option(unit, "--crate-name"),
             *suffix = rust_setting(unit, "extra-filename");
  const char *base = strrchr(unit->source, '/') ? strrchr(unit->source, '/') + 1 : unit->source;
  char *stem = name ? irv_format("%s%s", name, suffix ? suffix : "")
                    : irv_format("%.*s", (int)(strlen(base) - strlen(".rs")), base);
  static const char *const forms[][2] = {{"", ""}, {"lib", ".rlib"}, {"lib", ".so"}, {"lib", ".a"}};
  add_product(unit, irv_unit_option(unit, "-o"));
  for (size_t i = 0; !irv_unit_option(unit, "-o") && i < IRV_COUNT_OF(forms); i++) {
    char *path = irv_format("%s/%s%s%s", folder ? folder : ".", forms[i][0], stem, forms[i][1]);
    add_product(unit, path);
    free(path);
  }
  free(stem);
}

static bool read_rust_call(irv_unit *unit) {
  const char *level = rust_setting(unit, "opt-level"), *source = NULL;
  const char *emitted = irv_unit_option(unit, "--emit");
  for (size_t i = 0; i < unit->arguments.count; i++) {
    const char *word = unit->arguments.items[i], *dot = strrchr(word, '.');
    if (!level && !strcmp(word, "-O")) level = "3";
    if (*word != '-' && dot && !strcmp(dot, ".rs")) source = word;
  }
  const bool makes_code = !emitted || strstr(emitted, "link") || strstr(emitted, "obj");
  if (!level) level = "0";
  if (!source || !makes_code || (!strcmp(level, "0") && !irv_unit_has_plugin(unit))) return false;
  unit->source = irv_strdup(source);
  unit->level = irv_format("O%s", level);
  unit->uses_lto = rust_setting(unit, "linker-plugin-lto") != NULL;
  add_rust_products(unit);
  keep_environment(unit);
  return true;
}

// clang's driver gives an object that it goes on to link a new name each time.
static char *key_of(const irv_unit *unit) {
  const char *output = unit->is_rust ? NULL : irv_unit_option(unit, "-o");
  uint64_t hash = irv_hash_bytes(unit->folder, strlen(unit->folder));
  for (size_t i = 0; i < unit->arguments.count; i++) {
    const char *word = unit->arguments.items[i];
    if (!output || !strstr(word, output))
      hash = irv_hash_mix(hash, irv_hash_bytes(word, strlen(word)));
  }
  return irv_format("%016" PRIx64,
                    irv_hash_mix(hash, irv_hash_bytes(unit->source, strlen(unit->source))));
}

bool irv_unit_of_call(const char *program, const char *const *arguments, const char *folder,
                      irv_unit *unit) {
  *unit = (irv_unit){.program = irv_strdup(program), .folder = irv_strdup(folder)};
  for (; *arguments; arguments++) IRV_PUSH(unit->arguments, irv_strdup(*arguments));
  unit->is_rust = !unit->arguments.count || strcmp(unit->arguments.items[0], "-cc1") != 0;
  const bool is_unit = unit->is_rust ? read_rust_call(unit) : read_clang_call(unit);
  if (is_unit)
    unit->key = key_of(unit);
  else
    irv_schema_free(&irv_unit_schema, unit);
  return is_unit;
}

static void add_split(irv_paths *list, const char *words, const irv_unit *of_paths) {
  for (size_t size; *(words += strspn(words, " ")); words += size) {
    char *word = irv_format("%.*s", (int)(size = strcspn(words, " ")), words);
    IRV_PUSH(*list, of_paths ? irv_unit_path(of_paths, word) : irv_strdup(word));
    free(word);
  }
}

void irv_unit_llvm_options(const irv_unit *unit, irv_paths *plugins, irv_paths *options) {
  const irv_paths *words = &unit->arguments;
  for (size_t i = 0; i < words->count; i++) {
    const char *value;
    if ((value = setting_at(words, i, "-Z", "llvm-plugins")))
      add_split(plugins, value, unit);
    else if ((value = setting_at(words, i, "-C", "llvm-args")))
      add_split(options, value, NULL);
    else if ((value = option_at(words, &i, "-fpass-plugin")))
      IRV_PUSH(*plugins, irv_unit_path(unit, value));
    else if ((value = option_at(words, &i, "-mllvm")))
      IRV_PUSH(*options, irv_strdup(value));
  }
}

bool irv_unit_has_plugin(const irv_unit *unit) {
  irv_paths plugins = {0}, options = {0};
  irv_unit_llvm_options(unit, &plugins, &options);
  const bool has_one = plugins.count > 0;
  irv_paths_free(&plugins);
  irv_paths_free(&options);
  return has_one;
}

uint64_t irv_unit_source_hash(const irv_unit *unit) {
  char *path = irv_unit_path(unit, unit->source);
  irv_buffer source = {0};
  irv_file_read(path, &source, NULL);
  const uint64_t hash = irv_hash_bytes(irv_buffer_text(&source), source.size);
  irv_buffer_free(&source);
  free(path);
  return hash;
}

unsigned irv_unit_release(const irv_unit *unit) {
  const char *const words[] = {unit->program, unit->is_rust ? "-vV" : "--version", NULL};
  irv_process_result result = irv_process_run(words, NULL, 0, &compiler_limits);
  const char *marker = unit->is_rust ? "LLVM version: " : "clang version ";
  const char *found = strstr(result.out.data, marker);
  const unsigned release = found ? (unsigned)strtoul(found + strlen(marker), NULL, 10) : 0;
  irv_process_result_free(&result);
  return release;
}

static int by_file_name(const void *a, const void *b) {
  return strcmp(basename(((const irv_unit *)a)->source), basename(((const irv_unit *)b)->source));
}

static void leave_alone(void *unit) { (void)unit; }

void irv_units_survey(irv_units *units) {
  irv_counts releases = {0}; // by compiler
  void *firsts = NULL;       // a tsearch() tree of the first unit with each file name
  for (irv_unit *unit = units->items; unit && unit < units->items + units->count; unit++) {
    if (!irv_counts_get(&releases, unit->program))
      irv_counts_add(&releases, unit->program, irv_unit_release(unit));
    unit->llvm = (unsigned)irv_counts_get(&releases, unit->program);
    irv_unit *first = *(irv_unit **)tsearch(unit, &firsts, by_file_name);
    if (first != unit) first->shares_name = unit->shares_name = true;
  }
  tdestroy(firsts, leave_alone);
  irv_schema_free(&irv_counts_schema, &releases);
}

static void add_words(irv_paths *out, const char *const *words) {
  for (; *words; words++) IRV_PUSH(*out, irv_strdup(*words));
}

#define ADD(out, ...) add_words(out, (const char *const[]){__VA_ARGS__, NULL})

static void add_clang_arguments(const irv_unit *unit, const irv_variant *variant, irv_paths *out) {
  const irv_paths *words = &unit->arguments;
  for (size_t i = 0; i < words->count; i++) {
    const char *word = words->items[i];
    // A plugin's pass may run even at -O0.
    if (variant->unoptimised &&
        (irv_after_prefix(word, "-O") || irv_after_prefix(word, "-fpass-plugin=")))
      continue;
    if (variant->emission &&
        (!strcmp(word, "-emit-obj") || !strcmp(word, "-S") || irv_after_prefix(word, "-emit-llvm")))
      continue;
    if (variant->output && option_at(words, &i, "-o")) continue;
    if ((variant->output || variant->ir) &&
        (option_at(words, &i, "-dependency-file") || option_at(words, &i, "-split-dwarf-output")))
      continue;
    if (variant->ir && !strcmp(word, "-x") && i + 2 < words->count) {
      ADD(out, "-x", "ir", variant->ir);
      i += 2;
      continue;
    }
    ADD(out, word);
  }
  // A warning that only one variant gives must not fail the build.
  if (variant->unoptimised) ADD(out, "-O0", "-w");
  if (variant->limit.present) {
    ADD(out, "-mllvm");
    IRV_PUSH(*out, irv_format("-opt-bisect-limit=%" PRIu64, variant->limit.value));
  }
  if (variant->line_tables) ADD(out, "-debug-info-kind=line-tables-only");
  if (variant->emission) ADD(out, "-emit-llvm");
  if (variant->emission == IRV_EMIT_FRONT_END_IR) ADD(out, "-disable-llvm-passes");
  if (variant->output) ADD(out, "-o", variant->output);
}

static void add_rust_arguments(const irv_unit *unit, const irv_variant *variant, irv_paths *out) {
  const irv_paths *words = &unit->arguments;
  for (size_t i = 0; i < words->count; i++) {
    if (variant->unoptimised && !strcmp(words->items[i], "-O")) continue;
    if (variant->output && (option_at(words, &i, "-o") || option_at(words, &i, "--out-dir") ||
                            option_at(words, &i, "--emit") || option_at(words, &i, "--json") ||
                            option_at(words, &i, "--error-format")))
      continue;
    ADD(out, words->items[i]);
  }
  if (variant->unoptimised) ADD(out, "-Copt-level=0");
  // These would come with -O0, and change what the program does.
  if (variant->unoptimised && !rust_setting(unit, "debug-assertions"))
    ADD(out, "-Cdebug-assertions=off");
  // Passes are numbered across all of a crate's modules, in no fixed order.
  if (variant->limit.present || variant->emission) ADD(out, "-Ccodegen-units=1");
  if (variant->limit.present)
    IRV_PUSH(*out, irv_format("-Cllvm-args=-opt-bisect-limit=%" PRIu64, variant->limit.value));
  if (variant->emission == IRV_EMIT_FRONT_END_IR) ADD(out, "-Cno-prepopulate-passes");
  if (!variant->output) return;
  IRV_PUSH(*out,
           irv_format("--emit=%s=%s", variant->emission ? "llvm-ir" : "obj", variant->output));
  IRV_PUSH(*out,
           irv_format("--out-dir=%.*s/", (int)(strrchr(variant->output, '/') - variant->output),
                      variant->output));
}

irv_process_result irv_unit_compile(const irv_unit *unit, const irv_variant *variant) {
  irv_paths words = {0};
  ADD(&words, "env", "-C", unit->folder, "--");
  irv_schema_add(&irv_texts_schema, &words, &unit->environment);
  ADD(&words, unit->program);
  (unit->is_rust ? add_rust_arguments : add_clang_arguments)(unit, variant, &words);
  IRV_PUSH(words, NULL);
  const irv_process_result result =
      irv_process_run((const char *const *)words.items, NULL, 0, &compiler_limits);
  irv_paths_free(&words);
  return result;
}

bool irv_compiler_crashed(const irv_process_result *result) {
  if (result->ending != IRV_ENDED_EXIT) return result->ending != IRV_ENDED_NOT_STARTED;
  return result->code > 1 || (result->code && (strstr(result->err.data, "Stack dump:") ||
                                               strstr(result->err.data, "error in backend")));
}
