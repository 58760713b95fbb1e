// The part of LLVM's C API that the stress tester calls, loaded at run time.
#pragma once

#include "checker/stress/suite.h"

// The first release whose C API can place an instruction before debug records.
enum { IRV_LLVM_OLDEST_MIRROR = 19 };

// LLVM's references are all opaque pointers.
typedef void *irv_ref;

// name without "LLVM", result, parameters. R is a reference, U unsigned, S a string.
// clang-format off
#define IRV_LLVM_API_TABLE(X, R, U, S) \
  X(GetVersion, void, U *, U *, U *) \
  X(ContextCreate, R, void) X(ContextDispose, void, R) X(DisposeModule, void, R) \
  X(DisposeMessage, void, char *) X(CloneModule, R, R) X(PrintModuleToString, char *, R) \
  X(CreateMemoryBufferWithMemoryRangeCopy, R, S, size_t, S) \
  X(ParseIRInContext, int, R, R, R *, char **) X(VerifyModule, int, R, int, char **) \
  X(GetMDKindIDInContext, U, R, S, U) \
  /* walking */ \
  X(GetFirstGlobal, R, R) X(GetNextGlobal, R, R) X(GetFirstGlobalAlias, R, R) \
  X(GetNextGlobalAlias, R, R) X(GetFirstGlobalIFunc, R, R) X(GetNextGlobalIFunc, R, R) \
  X(GetFirstFunction, R, R) X(GetNextFunction, R, R) X(GetFirstParam, R, R) X(GetNextParam, R, R) \
  X(GetFirstBasicBlock, R, R) X(GetNextBasicBlock, R, R) X(GetFirstInstruction, R, R) \
  X(GetNextInstruction, R, R) X(GetNumOperands, int, R) X(GetOperand, R, R, U) \
  X(GetFirstUse, R, R) X(GetNextUse, R, R) X(GetUser, R, R) X(IsAInstruction, R, R) \
  X(IsAGlobalValue, R, R) X(IsConstant, int, R) X(GetMetadata, R, R, U) \
  X(GetNamedMetadataNumOperands, U, R, S) X(GetNamedMetadataOperands, void, R, S, R *) \
  X(GlobalCopyAllMetadata, R, R, size_t *) X(ValueMetadataEntriesGetMetadata, R, R, U) \
  X(DisposeValueMetadataEntries, void, R) \
  /* types and constants */ \
  X(TypeOf, R, R) X(IntTypeInContext, R, R, U) X(PointerTypeInContext, R, R, U) \
  X(ArrayType2, R, R, uint64_t) X(StructTypeInContext, R, R, R *, U, int) \
  X(GetTypeByName2, R, R, S) X(GetGEPSourceElementType, R, R) \
  X(ConstInt, R, R, unsigned long long, int) X(ConstNull, R, R) X(GetPoison, R, R) \
  X(ConstArray2, R, R, R *, uint64_t) X(ConstVector, R, R *, U) X(ConstNamedStruct, R, R, R *, U) \
  X(ConstGEP2, R, R, R, R *, U) X(ConstPtrToInt, R, R, R) \
  /* metadata */ \
  X(MDStringInContext2, R, R, S, size_t) X(MDNodeInContext2, R, R, R *, size_t) \
  X(MetadataAsValue, R, R, R) X(ValueAsMetadata, R, R) X(ReplaceMDNodeOperandWith, void, R, U, R) \
  X(AddNamedMetadataOperand, void, R, S, R) X(SetMetadata, void, R, U, R) \
  X(GlobalSetMetadata, void, R, U, R) X(GlobalEraseMetadata, void, R, U) \
  /* changing */ \
  X(SetValueName2, void, R, S, size_t) X(SetOperand, void, R, U, R) \
  X(ReplaceAllUsesWith, void, R, R) X(AddGlobal, R, R, R, S) X(SetInitializer, void, R, R) \
  X(DeleteGlobal, void, R) X(DeleteFunction, void, R) X(InstructionClone, R, R) \
  X(InstructionRemoveFromParent, void, R) X(InstructionEraseFromParent, void, R) \
  X(CreateBuilderInContext, R, R) X(DisposeBuilder, void, R) \
  X(PositionBuilderBeforeInstrAndDbgRecords, void, R, R) X(SetCurrentDebugLocation2, void, R, R) \
  X(InsertIntoBuilder, void, R, R) X(BuildAdd, R, R, R, R, S) X(BuildMul, R, R, R, R, S) \
  X(BuildXor, R, R, R, R, S) X(BuildShl, R, R, R, R, S) X(BuildFreeze, R, R, R, S) \
  X(BuildLoad2, R, R, R, R, S) X(BuildStore, R, R, R, R) X(SetAlignment, void, R, U)
// clang-format on

struct irv_llvm {
  char *path;
  void *library;
  unsigned release;
#define X(name, result, ...) result (*name)(__VA_ARGS__);
  IRV_LLVM_API_TABLE(X, irv_ref, unsigned, const char *)
#undef X
};

// Loads a libLLVM. Returns NULL, with the cause in `error`, if it is none or too old.
irv_llvm *irv_llvm_open(const char *path, irv_buffer *error);

// Frees the table. The library stays loaded. NULL is allowed.
void irv_llvm_close(irv_llvm *llvm);
