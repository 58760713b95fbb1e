#include "oracle/verdict.h"

const char *irv_verdict_name(irv_verdict verdict) {
  static const char *const names[] = {
#define X(name, spelling) spelling,
      IRV_VERDICT_TABLE(X)
#undef X
  };
  return names[verdict];
}

const char *irv_rung_name(irv_rung rung) {
  switch (rung) {
  case IRV_RUNG_IDENTITY: return "identity";
  case IRV_RUNG_TESTING: return "testing";
  case IRV_RUNG_REWRITING: return "rewriting";
  case IRV_RUNG_SOLVER: return "z3";
  case IRV_RUNG_NONE: break;
  }
  return "";
}

const char *irv_severity_name(irv_severity severity) {
  static const char *const names[IRV_NUM_SEVERITIES] = {"none",   "miscompile", "crash",
                                                        "poison", "debug",      "pedantic"};
  return names[severity];
}
