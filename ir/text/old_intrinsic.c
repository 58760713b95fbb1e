#include "ir/text/old_intrinsic.h"

static const irv_ll_old_intrinsic old_forms[] = {
    {IRV_INTRINSIC_LIFETIME_START, "", 1, IRV_LL_SIZE_PARAMETER, 0},
    {IRV_INTRINSIC_LIFETIME_END, "", 1, IRV_LL_SIZE_PARAMETER, 0},
    {IRV_INTRINSIC_MASKED_LOAD, "", 2, IRV_LL_ALIGNMENT_PARAMETER, 1},
    {IRV_INTRINSIC_MASKED_GATHER, "", 2, IRV_LL_ALIGNMENT_PARAMETER, 1},
    {IRV_INTRINSIC_MASKED_STORE, "", 2, IRV_LL_ALIGNMENT_PARAMETER, 2},
    {IRV_INTRINSIC_MASKED_SCATTER, "", 2, IRV_LL_ALIGNMENT_PARAMETER, 2},
    {IRV_INTRINSIC_VECTOR_REVERSE, "experimental.", 1},
    {IRV_INTRINSIC_VECTOR_INSERT, "experimental.", 2},
    {IRV_INTRINSIC_VECTOR_EXTRACT, "experimental.", 2},
    {IRV_INTRINSIC_STEPVECTOR, "experimental.", 1},
    {IRV_INTRINSIC_STACKSAVE, "", 0},
    {IRV_INTRINSIC_STACKRESTORE, "", 0},
    {IRV_INTRINSIC_VA_START, "", 0},
    {IRV_INTRINSIC_VA_END, "", 0},
    {IRV_INTRINSIC_VA_COPY, "", 0},
    {IRV_INTRINSIC_EH_TYPEID_FOR, "", 0},
    {IRV_INTRINSIC_ANNOTATION, "", 1},
    {IRV_INTRINSIC_PTR_ANNOTATION, "", 1},
    {IRV_INTRINSIC_VAR_ANNOTATION, "", 0},
    {IRV_INTRINSIC_RETURNADDRESS, "", 0},
    {IRV_INTRINSIC_MASKED_EXPANDLOAD, "", 1},
    {IRV_INTRINSIC_MASKED_COMPRESSSTORE, "", 1},
};

const irv_ll_old_intrinsic *irv_ll_old_form(irv_intrinsic intrinsic) {
  for (size_t i = 0; i < IRV_COUNT_OF(old_forms); i++)
    if (old_forms[i].intrinsic == intrinsic) return &old_forms[i];
  return NULL;
}
