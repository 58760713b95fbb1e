#include "driver/subject/snapshots.h"

#include "checker/check.h"
#include "driver/subject/outcome.h"
#include "driver/subject/pipeline_text.h"
#include "ir/text/parse.h"

// opt prints the module around each pass that looks at the function, which takes longer than they
// do.
#define SLOWDOWN 6.0

bool irv_subject_has_steps(const irv_subject *subject) {
  if (!subject || subject->kind != IRV_SUBJECT_OPT || subject->library || !subject->spec.passes)
    return false;
  char *only = irv_pipeline_only_pass(subject->spec.passes);
  free(only);
  return !only;
}

// Returns the start of the next line that heads a dump, or `end`.
static const char *next_banner(const char *at, const char *end) {
  for (; at < end; at = strchrnul(at, '\n') + 1) {
    const char *text = at + strspn(at, "; ");
    if (!strncmp(text, "*** IR ", strlen("*** IR "))) return at;
  }
  return end;
}

// opt's dumps name a pass by its class. These are the passes of its default pipelines.
static const char *const pass_names[][2] = {
    {"ADCE", "adce"},
    {"AggressiveInstCombine", "aggressive-instcombine"},
    {"AlignmentFromAssumptions", "alignment-from-assumptions"},
    {"AlwaysInliner", "always-inline"},
    {"ArgumentPromotion", "argpromotion"},
    {"BDCE", "bdce"},
    {"CallSiteSplitting", "callsite-splitting"},
    {"CalledValuePropagation", "called-value-propagation"},
    {"ConstantMerge", "constmerge"},
    {"ConstraintElimination", "constraint-elimination"},
    {"CorrelatedValuePropagation", "correlated-propagation"},
    {"DSE", "dse"},
    {"DeadArgumentElimination", "deadargelim"},
    {"DivRemPairs", "div-rem-pairs"},
    {"EarlyCSE", "early-cse"},
    {"Float2Int", "float2int"},
    {"GVN", "gvn"},
    {"GlobalDCE", "globaldce"},
    {"GlobalOpt", "globalopt"},
    {"IPSCCP", "ipsccp"},
    {"IndVarSimplify", "indvars"},
    {"InferAlignment", "infer-alignment"},
    {"InferFunctionAttrs", "inferattrs"},
    {"Inliner", "inline"},
    {"InstCombine", "instcombine"},
    {"InstSimplify", "instsimplify"},
    {"JumpThreading", "jump-threading"},
    {"LCSSA", "lcssa"},
    {"LICM", "licm"},
    {"LibCallsShrinkWrap", "libcalls-shrinkwrap"},
    {"LoopDeletion", "loop-deletion"},
    {"LoopDistribute", "loop-distribute"},
    {"LoopFullUnroll", "loop-unroll-full"},
    {"LoopIdiomRecognize", "loop-idiom"},
    {"LoopInstSimplify", "loop-instsimplify"},
    {"LoopLoadElimination", "loop-load-elim"},
    {"LoopRotate", "loop-rotate"},
    {"LoopSimplify", "loop-simplify"},
    {"LoopSimplifyCFG", "loop-simplifycfg"},
    {"LoopSink", "loop-sink"},
    {"LoopUnroll", "loop-unroll"},
    {"LoopVectorize", "loop-vectorize"},
    {"LowerConstantIntrinsics", "lower-constant-intrinsics"},
    {"LowerExpectIntrinsic", "lower-expect"},
    {"MemCpyOpt", "memcpyopt"},
    {"MergedLoadStoreMotion", "mldst-motion"},
    {"PostOrderFunctionAttrs", "function-attrs"},
    {"Promote", "mem2reg"},
    {"Reassociate", "reassociate"},
    {"ReversePostOrderFunctionAttrs", "rpo-function-attrs"},
    {"SCCP", "sccp"},
    {"SLPVectorizer", "slp-vectorizer"},
    {"SROA", "sroa"},
    {"SimpleLoopUnswitch", "simple-loop-unswitch"},
    {"SimplifyCFG", "simplifycfg"},
    {"SpeculativeExecution", "speculative-execution"},
    {"TailCallElim", "tailcallelim"},
    {"VectorCombine", "vector-combine"},
};

static char *pass_of(const char *banner, const char *end) {
  static const char after[] = "Dump After ";
  const char *name = memmem(banner, (size_t)(end - banner), after, strlen(after));
  if (!name) return NULL;
  name += strlen(after);
  size_t size = strcspn(name, " <\n");
  if (size > strlen("Pass") && !memcmp(name + size - strlen("Pass"), "Pass", strlen("Pass")))
    size -= strlen("Pass");
  for (size_t i = 0; i < IRV_COUNT_OF(pass_names); i++)
    if (strlen(pass_names[i][0]) == size && !memcmp(name, pass_names[i][0], size))
      return irv_strdup(pass_names[i][1]);
  return irv_format("%.*s", (int)size, name);
}

irv_snapshots irv_take_snapshots(const irv_subject *subject, const irv_module *source,
                                 const irv_symbol *function) {
  irv_subject printing = *subject;
  irv_paths *arguments = &printing.spec.arguments;
  irv_schema_copy(&irv_texts_schema, arguments, &subject->spec.arguments);
  // The inliner copies callees as they are by then, so the module just before it is a step too.
  static const char *const flags[] = {"-print-changed=quiet", "-print-module-scope",
                                      "-print-before=inline"};
  for (size_t i = 0; i < IRV_COUNT_OF(flags); i++) IRV_PUSH(*arguments, irv_strdup(flags[i]));
  IRV_PUSH(*arguments, irv_format("-filter-print-funcs=%s", function->data));
  char *text = irv_module_text(source, subject->llvm);
  irv_snapshots snapshots = {.run = irv_subject_exec(&printing, &(irv_buffer){text, strlen(text)},
                                                     NULL, SLOWDOWN * subject->timeout)};
  free(text);
  irv_paths_free(arguments);
  if (!irv_process_succeeded(&snapshots.run)) return snapshots;
  const char *log = irv_buffer_text(&snapshots.run.err), *end = log + snapshots.run.err.size;
  for (const char *banner = next_banner(log, end); banner < end;) {
    const char *start = IRV_MIN(strchrnul(banner, '\n') + 1, end), *next = next_banner(start, end);
    if (next > start)
      IRV_PUSH(snapshots.steps,
               (irv_snapshot_text){pass_of(banner, start), start, (size_t)(next - start)});
    banner = next;
  }
  return snapshots;
}

irv_module *irv_snapshot_module(const irv_snapshot_text *step, irv_context *context,
                                unsigned llvm) {
  irv_diagnostic problem;
  irv_module *module =
      irv_parse(context, step->text, step->size, &(irv_parse_options){.llvm = llvm}, &problem);
  irv_failures failures = {0};
  if (module &&
      !irv_check_module(module, &(irv_check_options){.llvm = llvm, .limit = 1}, &failures)) {
    irv_module_destroy(module);
    module = NULL;
  }
  irv_failures_free(&failures);
  return module;
}

void irv_snapshots_free(irv_snapshots *snapshots) {
  for (size_t i = 0; i < snapshots->steps.count; i++) free(snapshots->steps.items[i].pass);
  IRV_VEC_FREE(snapshots->steps);
  irv_process_result_free(&snapshots->run);
}
