#include "ir/core/dwarf.h"

#include <string.h>

#define ROW(name, number) {name, sizeof(name) - 1, number},
#define TAG(name, number) ROW("DW_TAG_" #name, number)
#define ENCODING(name, number) ROW("DW_ATE_" #name, number)
#define OP(name, number) ROW("DW_OP_" #name, number)
#define LANGUAGE(name, number) ROW("DW_LANG_" #name, number)
#define LANGUAGE_NAME(name, number) ROW("DW_LNAME_" #name, number)
#define CONVENTION(name, number) ROW("DW_CC_" #name, number)
#define FLAG(name, number) ROW("DIFlag" #name, number)
#define SP_FLAG(name, number) ROW("DISPFlag" #name, number)
#define GROUP(rows) \
  {(const irv_dwarf_constant[]){rows}, \
   sizeof((const irv_dwarf_constant[]){rows}) / sizeof(irv_dwarf_constant)}

// clang-format off
static const struct {
  const irv_dwarf_constant *constants;
  size_t count;
} groups[] = {
  [IRV_DWARF_TAG] = GROUP(IRV_DW_TAG_TABLE(TAG)),
  [IRV_DWARF_ENCODING] = GROUP(IRV_DW_ATE_TABLE(ENCODING)),
  [IRV_DWARF_OP] = GROUP(IRV_DW_OP_TABLE(OP)),
  [IRV_DWARF_LANGUAGE] = GROUP(IRV_DW_LANG_TABLE(LANGUAGE)),
  [IRV_DWARF_LANGUAGE_NAME] = GROUP(IRV_DW_LNAME_TABLE(LANGUAGE_NAME)),
  [IRV_DWARF_CONVENTION] = GROUP(IRV_DW_CC_TABLE(CONVENTION)),
  [IRV_DWARF_VIRTUALITY] = GROUP(ROW("DW_VIRTUALITY_none", 0) ROW("DW_VIRTUALITY_virtual", 1)
                                 ROW("DW_VIRTUALITY_pure_virtual", 2)),
  [IRV_DWARF_MACINFO] = GROUP(ROW("DW_MACINFO_define", 1) ROW("DW_MACINFO_undef", 2)
                              ROW("DW_MACINFO_start_file", 3) ROW("DW_MACINFO_end_file", 4)
                              ROW("DW_MACINFO_vendor_ext", 0xff)),
  [IRV_DWARF_ENUM_KIND] = GROUP(ROW("DW_APPLE_ENUM_KIND_Closed", 0)
                                ROW("DW_APPLE_ENUM_KIND_Open", 1)),
  [IRV_DWARF_CHECKSUM_KIND] = GROUP(ROW("CSK_MD5", 1) ROW("CSK_SHA1", 2) ROW("CSK_SHA256", 3)),
  [IRV_DWARF_EMISSION_KIND] = GROUP(ROW("NoDebug", 0) ROW("FullDebug", 1) ROW("LineTablesOnly", 2)
                                    ROW("DebugDirectivesOnly", 3)),
  [IRV_DWARF_NAME_TABLE_KIND] = GROUP(ROW("Default", 0) ROW("GNU", 1) ROW("None", 2)
                                      ROW("Apple", 3)),
  [IRV_DWARF_DIALECT] = GROUP(ROW("DW_LLVM_LANG_DIALECT_simt", 1)
                              ROW("DW_LLVM_LANG_DIALECT_tile", 2)),
  [IRV_DWARF_FIXED_POINT_KIND] = GROUP(ROW("Binary", 0) ROW("Decimal", 1) ROW("Rational", 2)),
  [IRV_DWARF_FLAG] = GROUP(IRV_DI_FLAG_TABLE(FLAG)),
  [IRV_DWARF_SP_FLAG] = GROUP(IRV_DI_SP_FLAG_TABLE(SP_FLAG)),
};
// clang-format on

const irv_dwarf_constant *irv_dwarf_constants(irv_dwarf_group group, size_t *count) {
  *count = groups[group].count;
  return groups[group].constants;
}

const char *irv_dwarf_name(irv_dwarf_group group, uint64_t number) {
  for (size_t i = 0; i < groups[group].count; i++)
    if (groups[group].constants[i].number == number) return groups[group].constants[i].name;
  return NULL;
}

bool irv_dwarf_number(irv_dwarf_group group, const char *name, size_t size, uint64_t *number) {
  for (size_t i = 0; i < groups[group].count; i++) {
    const irv_dwarf_constant *constant = &groups[group].constants[i];
    if (constant->size == size && constant->name[size - 1] == name[size - 1] &&
        memcmp(constant->name, name, size) == 0) {
      *number = constant->number;
      return true;
    }
  }
  return false;
}

unsigned irv_dwarf_op_arguments(uint64_t op) {
  if (op >= IRV_DW_OP_breg0 && op <= IRV_DW_OP_breg31) return 1;
  switch (op) {
  case IRV_DW_OP_LLVM_convert:
  case IRV_DW_OP_LLVM_fragment:
  case IRV_DW_OP_LLVM_extract_bits_sext:
  case IRV_DW_OP_LLVM_extract_bits_zext:
  case IRV_DW_OP_bregx: return 2;
  case IRV_DW_OP_constu:
  case IRV_DW_OP_consts:
  case IRV_DW_OP_deref_size:
  case IRV_DW_OP_plus_uconst:
  case IRV_DW_OP_LLVM_tag_offset:
  case IRV_DW_OP_LLVM_entry_value:
  case IRV_DW_OP_LLVM_arg:
  case IRV_DW_OP_regx: return 1;
  default: return 0;
  }
}
