// The named constants in debug info: DWARF's, and LLVM's own flags and kinds.
#pragma once

#include "ir/core/dwarf_table.h"
#include "ir/support/compiler.h"

// clang-format off
#define IRV_DI_FLAG_TABLE(X) \
  X(Zero, 0) X(Public, 3) X(Private, 1) X(Protected, 2) X(VirtualInheritance, 3 << 16) \
  X(SingleInheritance, 1 << 16) X(MultipleInheritance, 2 << 16) \
  X(IndirectVirtualBase, 1 << 2 | 1 << 5) X(FwdDecl, 1 << 2) X(AppleBlock, 1 << 3) \
  X(ReservedBit4, 1 << 4) X(Virtual, 1 << 5) X(Artificial, 1 << 6) X(Explicit, 1 << 7) \
  X(Prototyped, 1 << 8) X(ObjcClassComplete, 1 << 9) X(ObjectPointer, 1 << 10) X(Vector, 1 << 11) \
  X(StaticMember, 1 << 12) X(LValueReference, 1 << 13) X(RValueReference, 1 << 14) \
  X(ExportSymbols, 1 << 15) X(IntroducedVirtual, 1 << 18) X(BitField, 1 << 19) \
  X(NoReturn, 1 << 20) X(TypePassByValue, 1 << 22) X(TypePassByReference, 1 << 23) \
  X(EnumClass, 1 << 24) X(Thunk, 1 << 25) X(NonTrivial, 1 << 26) X(BigEndian, 1 << 27) \
  X(LittleEndian, 1 << 28) X(AllCallsDescribed, 1 << 29) X(NameIsSimplified, 1 << 30)

#define IRV_DI_SP_FLAG_TABLE(X) \
  X(Zero, 0) X(Virtual, 1) X(PureVirtual, 2) X(LocalToUnit, 1 << 2) X(Definition, 1 << 3) \
  X(Optimized, 1 << 4) X(Pure, 1 << 5) X(Elemental, 1 << 6) X(Recursive, 1 << 7) \
  X(MainSubprogram, 1 << 8) X(Deleted, 1 << 9) X(ObjCDirect, 1 << 11)

// As IRV_DW_TAG_member, IRV_DW_ATE_signed, IRV_DW_OP_deref, IRV_DW_LANG_C99, IRV_DIFlagVector and
// IRV_DISPFlagDefinition.
enum {
#define X(name, number) IRV_DW_TAG_##name = (number),
  IRV_DW_TAG_TABLE(X)
#undef X
#define X(name, number) IRV_DW_ATE_##name = (number),
  IRV_DW_ATE_TABLE(X)
#undef X
#define X(name, number) IRV_DW_OP_##name = (number),
  IRV_DW_OP_TABLE(X)
#undef X
#define X(name, number) IRV_DW_LANG_##name = (number),
  IRV_DW_LANG_TABLE(X)
#undef X
#define X(name, number) IRV_DIFlag##name = (number),
  IRV_DI_FLAG_TABLE(X)
#undef X
#define X(name, number) IRV_DISPFlag##name = (number),
  IRV_DI_SP_FLAG_TABLE(X)
#undef X
};
// clang-format on

enum { IRV_DW_MACINFO_define = 1, IRV_DW_MACINFO_undef, IRV_DW_MACINFO_start_file };
enum { IRV_CSK_MD5 = 1, IRV_CSK_SHA1, IRV_CSK_SHA256 };
enum { IRV_DI_NoDebug, IRV_DI_FullDebug, IRV_DI_LineTablesOnly, IRV_DI_DebugDirectivesOnly };
enum { IRV_DI_FixedPointBinary, IRV_DI_FixedPointDecimal, IRV_DI_FixedPointRational };

typedef enum IRV_PACKED irv_dwarf_group {
  IRV_DWARF_TAG,
  IRV_DWARF_ENCODING,
  IRV_DWARF_OP,
  IRV_DWARF_LANGUAGE,
  IRV_DWARF_LANGUAGE_NAME,
  IRV_DWARF_CONVENTION,
  IRV_DWARF_VIRTUALITY,
  IRV_DWARF_MACINFO,
  IRV_DWARF_ENUM_KIND,
  IRV_DWARF_CHECKSUM_KIND,
  IRV_DWARF_EMISSION_KIND,
  IRV_DWARF_NAME_TABLE_KIND,
  IRV_DWARF_DIALECT,
  IRV_DWARF_FIXED_POINT_KIND,
  IRV_DWARF_FLAG,
  IRV_DWARF_SP_FLAG,
} irv_dwarf_group;

typedef struct irv_dwarf_constant {
  const char *name; // whole, as "DW_TAG_member"
  uint32_t size;    // of the name
  uint32_t number;
} irv_dwarf_constant;

// Returns a group's constants, and stores how many there are. A flag of several bits comes before
// its parts.
const irv_dwarf_constant *irv_dwarf_constants(irv_dwarf_group group, size_t *count);

// Returns the name of a number in a group, or NULL.
const char *irv_dwarf_name(irv_dwarf_group group, uint64_t number);

// Finds the number of a name in a group, and returns whether there is one.
bool irv_dwarf_number(irv_dwarf_group group, const char *name, size_t size, uint64_t *number);

// Returns how many elements of a DIExpression follow the operation `op` as its arguments.
unsigned irv_dwarf_op_arguments(uint64_t op);
