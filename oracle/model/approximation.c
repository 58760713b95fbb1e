#include "oracle/model/approximation.h"

const irv_approximation_info irv_approximations[IRV_NUM_APPROXIMATIONS] = {
#define X(name, spelling, side, effect, sentence) \
  [IRV_APPROX_##name] = {spelling, IRV_AFFECTS_##side, IRV_EFFECT_##effect, sentence},
    IRV_APPROXIMATION_TABLE(X)
#undef X
};

irv_approximation irv_weightier_approximation(irv_approximation first, irv_approximation second) {
  if (!first || !second) return first ? first : second;
  return irv_approximations[second].effect < irv_approximations[first].effect ? second : first;
}
