#include "driver/lit/opt_flags.h"

#include "driver/subject/pipeline_text.h"
#include "ir/support/text.h"

#include <fnmatch.h>

typedef struct rule {
  irv_flag_hazard hazard;
  const char *patterns; // shell patterns, parted by spaces
} rule;

// The first rule that matches decides. The patterns cover the options of LLVM 14 to 23, and are
// wide enough to catch those that later releases and plugins name by the same habits.
static const rule flag_rules[] = {
    {IRV_FLAG_SAFE, "*-print-stack-names *-traceback-table *-file-instrumentation "
                    "*-use-source-filename-* *sanitizer-coverage-trace-*"},
    {IRV_FLAG_RUNS_CODE,
     "load *-plugin exec-* *-system-assembler print-changed-*-path *-interactive-* "
     "view-* *-view *-view-* *-viewbfi-* polly-show*"},
    {IRV_FLAG_OUTPUT_FORM,
     "o f S disable-output filetype thinlto-bc thinlto-split-lto-unit unified-lto module-hash "
     "module-summary preserve-*-uselistorder discard-value-names opaque-pointers color "
     "disable-symbolication write-experimental-debuginfo* show-annotations h help help-* version"},
    {IRV_FLAG_WRITES_FILE,
     "*-output *-output-* output-* *-out *-export *-export-* *-write-summary *-write-mapping "
     "*-log *-log-* training-log *-dir *-directory dot-* *-dot *-dot-* *-dotcfg *-filename-prefix "
     "save-stats *-stats-file time-trace* thin-link-bitcode-file *-print-ir-path print-on-crash* "
     "*-print-partition-summaries polly-dump-* *-dump-dep-graph codegen-data-thinlto-two-rounds"},
    {IRV_FLAG_REPORTS,
     "print-* *-print *-print-* *-printing dump-* *-dump *-dump-* *-dumpafter debug debug-only "
     "debug-buffer-size debug-pass debug-pass-* filter-passes stats stats-json *-stats "
     "*-stats-mir time-passes* track-memory *pass-remarks* *-verbose-remarks analyze polly-report "
     "debugify-each debugify-quiet enable-debugify verify-*debuginfo-preserve opt-*-verbos*"},
    {IRV_FLAG_SKIPS_VERIFIER, "disable-verify"},
};

// Flags that only read the file that they name.
static const char readers[] =
    "*profile-file *remapping-file *-profile-path use-ctx-profile *-inline-replay *-read-summary "
    "*-import-summary summary-file *-abilist *-api-file extract-blocks-file rewrite-map-file "
    "chr-*-list *-csv-path *-vocab-path *-vocab-file *-hints-file *-use-path *-functions-file "
    "*-workload-def";

static const rule pass_rules[] = {
    {IRV_FLAG_RUNS_CODE, "view-callgraph view-cfg* view-dom* view-post*dom* view-regions* "
                         "view-scops* polly*view-*"},
    {IRV_FLAG_WRITES_FILE,
     "dot-callgraph dot-cfg* dot-ddg dot-dom* dot-post*dom* dot-regions* dot-scops* "
     "dot-machine-cfg insert-gcov-profiling polly*export* polly*dump* polly*dot-*"},
    {IRV_FLAG_OUTPUT_FORM, "write-bitcode *-asm-printer"},
    {IRV_FLAG_REPORTS,
     "print print<* print-access-info print-alias-sets print-callgraph* print-cfg-sccs "
     "print-dom-info print-function print-module print-ir-similarity print-lazy-value-info "
     "print-lcg* print-memde* print-memoryssa print-must*execut* print-predicateinfo "
     "print-profile-summary print-stack-safety polly*print-* aa-eval instcount helloworld"},
};

// The adaptors, and the passes of `pass_rules`, that stand in a pipeline for modules.
static const char module_passes[] =
    "module cgscc function function<* print *-callgraph* print-lcg* print-*-summary "
    "print-*-contexts "
    "print-stack-safety print-ir-* print<module-* print<inline-advisor> print<structural-hash* "
    "insert-gcov-profiling";

static const char inert_passes[] = "require<* invalidate<* verify verify<* no-op-* lint lint<*";

const char *irv_flag_hazard_text(irv_flag_hazard hazard) {
  static const char *const texts[] = {
      [IRV_FLAG_SAFE] = "it is safe",
      [IRV_FLAG_OUTPUT_FORM] = "it changes where or how opt writes its output",
      [IRV_FLAG_REPORTS] = "it only prints a report",
      [IRV_FLAG_WRITES_FILE] = "it writes a file",
      [IRV_FLAG_RUNS_CODE] = "it loads code or starts a program",
      [IRV_FLAG_RESPONSE_FILE] = "it reads more flags from a file",
      [IRV_FLAG_NAMES_FILE] = "it names a file that is not beside the test, or that it may write",
      [IRV_FLAG_SUBSTITUTION] = "it has a substitution that the test does not define",
      [IRV_FLAG_ENVIRONMENT] = "it sets the environment",
      [IRV_FLAG_SKIPS_VERIFIER] = "it turns the verifier off",
  };
  return texts[hazard];
}

static bool matches(const char *patterns, const char *name) {
  for (size_t size; *patterns; patterns += size + (patterns[size] == ' ')) {
    char pattern[64] = {0};
    size = strcspn(patterns, " ");
    assert(size < sizeof pattern);
    if (!fnmatch(memcpy(pattern, patterns, size), name, 0)) return true;
  }
  return false;
}

static const rule *rule_for(const rule *rules, size_t count, const char *name) {
  for (size_t i = 0; i < count; i++)
    if (matches(rules[i].patterns, name)) return &rules[i];
  return NULL;
}

// A flag that no rule knows may write the file that it names. So only a known reader gets any path
// but one under the test's Inputs folder.
static irv_flag_hazard hazard_of_value(const char *name, const char *value, irv_opt_option kind) {
  const char *percent = strchr(value, '%');
  if (percent && strstr(value, "%t")) return IRV_FLAG_NAMES_FILE;
  if (percent && matches("*%[!sS]* *%[sS][a-zA-Z]*", value)) return IRV_FLAG_SUBSTITUTION;
  if (matches(readers, name))
    return matches("%s* %S/*", value) ? IRV_FLAG_SAFE : IRV_FLAG_NAMES_FILE;
  if (matches("%S/Inputs/*", value) && !strstr(value, "..")) return IRV_FLAG_SAFE;
  return percent || kind == IRV_OPT_PATH || strchr(value, '/') ||
                 matches("*-file *-filename *-path", name)
             ? IRV_FLAG_NAMES_FILE
             : IRV_FLAG_SAFE;
}

irv_flag_hazard irv_pass_hazard_of(const char *pass) {
  const rule *found = rule_for(pass_rules, IRV_COUNT_OF(pass_rules), pass);
  if (found) return found->hazard;
  // A parameter may name a file too: memprof-use<profile-filename=%S/a.profdata>.
  if (matches("*<*profile-filename=%[sS]*", pass) && !strstr(pass, "%t")) return IRV_FLAG_SAFE;
  const char *value = strchr(pass, '=');
  return value               ? hazard_of_value("", value + 1, IRV_OPT_VALUE)
         : strchr(pass, '%') ? IRV_FLAG_SUBSTITUTION
                             : IRV_FLAG_SAFE;
}

irv_flag_hazard irv_flag_hazard_of(const char *name, const char *value, irv_opt_option kind) {
  if (strchr(name, '%')) return IRV_FLAG_SUBSTITUTION;
  // Any flag may name a pass, since the help of the opt at hand need not be known.
  const irv_flag_hazard as_pass = irv_pass_hazard_of(name);
  if (as_pass || (kind == IRV_OPT_PASS && !value)) return as_pass;
  const rule *found = rule_for(flag_rules, IRV_COUNT_OF(flag_rules), name);
  if (found && found->hazard) return found->hazard;
  return value ? hazard_of_value(name, value, kind) : IRV_FLAG_SAFE;
}

typedef struct screening {
  irv_paths *removed;
  bool changes_code;
} screening;

static bool is_safe_pass(void *data, const char *pass) {
  screening *s = data;
  if (irv_pass_hazard_of(pass)) {
    IRV_PUSH(*s->removed, irv_strdup(pass));
    return false;
  }
  s->changes_code |= !matches(inert_passes, pass);
  return true;
}

char *irv_pipeline_without_hazards(const char *pipeline, irv_paths *removed, bool *changes_code) {
  screening s = {removed};
  char *rest = irv_pipeline_filter(pipeline, is_safe_pass, &s);
  *changes_code |= s.changes_code;
  // opt takes the level of a whole pipeline from its first pass, so a lost one needs a stand-in.
  char *first = irv_format("%.*s", (int)strcspn(pipeline, ",()"), pipeline);
  const bool lost_first = *rest && !irv_after_prefix(rest, first);
  char *kept = irv_format("%s%s",
                          !lost_first                     ? ""
                          : matches(module_passes, first) ? "no-op-module,"
                                                          : "no-op-function,",
                          rest);
  free(first);
  free(rest);
  return kept;
}
