// What changed between LLVM releases, each rule under the first release that has it. Code compares
// a release with a name from this table, never with a number. The tables of opcodes, attributes,
// intrinsics and debug-info fields have a `since` column of their own.
#pragma once

// The LLVM releases whose text and rules irvet knows.
enum { IRV_LLVM_OLDEST = 14, IRV_LLVM_NEWEST = 23 };

// The release that irvet writes for and judges by, when it is told of none and the text shows none.
enum { IRV_LLVM_DEFAULT = 22 };

// The release after the newest. What it has changed so far is read and written too.
enum { IRV_LLVM_NEXT = 24 };

enum {
  // Text.
  IRV_SINCE_OPAQUE_POINTERS = 15,        // `ptr` needs no option
  IRV_SINCE_ASM_LABEL_CONSTRAINTS = 15,  // callbr's labels are constraints, not arguments
  IRV_SINCE_MINIMUM_MODULE_FLAG = 15,    // a module flag may merge by its minimum
  IRV_SINCE_UWTABLE_KIND = 15,           // uwtable(sync)
  IRV_SINCE_MEMORY_ATTRIBUTE = 16,       // memory(...), for readnone and its kin
  IRV_SINCE_TARGET_TYPES = 16,           // target("...")
  IRV_SINCE_DEBUG_ASSIGN = 16,           // assignment tracking
  IRV_SINCE_APPLE_NAME_TABLE = 17,       // nameTableKind: Apple
  IRV_SINCE_SPLAT_READ = 18,             // splat (...) is read
  IRV_SINCE_GLOBAL_CODE_MODEL = 18,      // code_model on a variable
  IRV_SINCE_LAYOUT_FROM_TRIPLE = 18,     // a module with a triple and no layout gets the triple's
  IRV_SINCE_DEBUG_RECORDS = 19,          // #dbg_value and its kin, for the intrinsics
  IRV_SINCE_DEBUG_EXTRACT_BITS = 19,     // DW_OP_LLVM_extract_bits_sext and _zext
  IRV_SINCE_GEP_WRAP_FLAGS = 19,         // nusw and nuw on getelementptr
  IRV_SINCE_INRANGE_BOUNDS = 19,         // inrange(a, b), for a mark on one index
  IRV_SINCE_RESERVED_FRAME_POINTER = 19, // "frame-pointer"="reserved"
  IRV_SINCE_SPLAT_PRINTED = 20,          // a constant with equal lanes is printed as a splat
  IRV_SINCE_DEBUG_SIZE_METADATA = 21,    // a debug type's size and offset may be metadata
  IRV_SINCE_IFUNC_ATTACHMENTS = 22,      // metadata on an ifunc
  IRV_SINCE_PTRTOADDR = 22,              // the instruction
  IRV_SINCE_DEBUG_DECLARE_VALUE = 22,    // #dbg_declare_value
  IRV_SINCE_NON_LEAF_NO_RESERVE = 22,    // "frame-pointer"="non-leaf-no-reserve"
  IRV_SINCE_NO_OPAQUE_CONSTANTS = 22,    // an opaque structure has no constants
  IRV_SINCE_DWARF_NAMES = 22,          // the DWARF constants that came after 14 are written by name
  IRV_SINCE_LIFETIME_OF_ALLOCA = 22,   // an old lifetime call on anything but an alloca is dropped
  IRV_SINCE_INTRINSIC_ATTRIBUTES = 22, // an intrinsic's declaration is written with its attributes
  IRV_SINCE_FLOAT_LITERALS = 23,     // +inf, +qnan, f0x3C00, 0x1.8p3, and decimals that are rounded
  IRV_SINCE_BYTE_TYPE = 23,          // b8
  IRV_SINCE_MASKED_DIVISION = 23,    // llvm.masked.udiv and its kin
  IRV_SINCE_NOFPCLASS_METADATA = 23, // !nofpclass on a load
  IRV_SINCE_TARGET_MEMORY = 23,      // target_mem, for all of a target's kinds of memory
  IRV_SINCE_PREFERRED_ALIGNMENT = 23,  // prefalign on a function
  IRV_SINCE_ASSEMBLY_PROPERTIES = 23,  // module asm has a CPU and features, and several lines
  IRV_SINCE_SIZED_DEAD_ON_RETURN = 23, // dead_on_return(4)
  IRV_SINCE_VECTOR_ATOMICRMW = 23,     // atomicrmw on a vector of integers, and `elementwise`
  IRV_SINCE_HIP_NAME = 23,             // DW_LNAME_HIP
  IRV_SINCE_RESULT_ELEMENT_TYPE = 23,  // elementtype on a result
  IRV_SINCE_BIT_RANGES = 24,           // bitextract and bitinsert
  IRV_SINCE_EXTENSION_WIDTH = 24,      // zeroext(8)
  IRV_SINCE_BARE_LOOP_HINTS = 24,      // llvm.loop.distribute.enable and its kin take no i1

  // Validity. A rule of the verifier that needs only IRV_REQUIRE_SINCE() states its release there.
  IRV_SINCE_EMPTY_ATTACHMENTS = 16,         // !nonnull and its kin must hold nothing
  IRV_SINCE_PREFETCH_CACHE_TYPE = 16,       // the last argument of prefetch is 0 or 1
  IRV_SINCE_ASSOCIATED_CHECKED = 19,        // !associated must name another global
  IRV_SINCE_ABSOLUTE_SYMBOL_CHECKED = 19,   // !absolute_symbol must hold ranges
  IRV_SINCE_DECLARATION_FIELD_CHECKED = 19, // only a subprogram's definition has a `declaration`
  IRV_SINCE_IMPLICIT_REF = 22,              // !implicit.ref must name another global
  IRV_SINCE_NO_LABEL_ARGUMENTS = 22,        // no function takes a label
  IRV_SINCE_DEREFERENCEABLE_BUNDLE = 22,    // the assumption takes a pointer and an integer
  IRV_SINCE_ERRNO_TBAA = 22,                // !llvm.errno.tbaa lists access tags
  IRV_SINCE_ANY_SPLICE_INDEX = 23,          // an index past the vectors is valid, and gives poison
  IRV_SINCE_SUBPROGRAM_TYPE = 23,           // a subprogram must have a type
  IRV_SINCE_FEW_ASSUME_BUNDLES = 23, // an assumption states only the attributes that passes use

  // Meaning.
  IRV_SINCE_POISON_MASK_LANES = 17,      // an undef lane of a shuffle mask gives poison, not undef
  IRV_SINCE_POISON_FROM_METADATA = 17,   // a broken !range, !nonnull or !align is poison, not UB
  IRV_SINCE_VSCALE_POWER_OF_TWO = 17,    // vscale_range also says that vscale is a power of two
  IRV_SINCE_NAN_RULES = 18,              // arithmetic gives only the NaNs that the LangRef lists
  IRV_SINCE_SELECT_FLAGS_ON_RESULT = 20, // nnan and ninf on a select speak only of the arm taken
  IRV_SINCE_VOLATILE_IS_HIDDEN_STATE =
      16,                             // memory(...) counts a volatile access as inaccessiblemem
  IRV_SINCE_COMPARISONS_CAPTURE = 19, // comparing two objects' pointers captures their addresses
  IRV_SINCE_NORECURSE_COVERS_CYCLES = 22, // a norecurse function lies on no cycle of calls
  IRV_SINCE_CALLEES_MAY_LOOP = 19,        // mustprogress says nothing of a callee without it
  IRV_SINCE_STRICT_MINNUM = 21,           // minnum and maxnum heed signalling NaNs, and order zeros
  IRV_SINCE_NSZ_ON_OPERANDS = 23, // nsz flips the sign of a zero operand, not of a zero result
  IRV_SINCE_NOSYNC_VOLATILE = 23, // a nosync function may make volatile accesses
  IRV_SINCE_DEREFERENCEABLE_AT_POINT = 23, // dereferenceable memory may be freed later
  IRV_SINCE_DENORMAL_FPENV = 23, // that attribute counts, and "denormal-fp-math" no longer does

  // Tools and libraries.
  IRV_SINCE_HALF_LIBRARY = 15,    // half is converted by routines that the system's libraries have
  IRV_SINCE_VERIFY_FIXPOINT = 18, // instcombine takes verify-fixpoint and no-verify-fixpoint
  IRV_SINCE_TARGET_MACHINE_OPTIONS = 18, // the C API has all that --libllvm needs
  IRV_SINCE_POISON_IN_METADATA = 22, // metadata that names a deleted value gets poison, not undef
};
