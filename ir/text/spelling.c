#include "ir/text/spelling.h"

#include "ir/core/constant.h"
#include "ir/core/layout.h"

// clang-format off
const irv_ll_spelling irv_ll_conventions[] = {
  {"ccc", 0}, {"fastcc", 8}, {"coldcc", 9}, {"ghccc", 10}, {"webkit_jscc", 12, UINT8_MAX},
  {"anyregcc", 13}, {"preserve_mostcc", 14}, {"preserve_allcc", 15}, {"swiftcc", 16},
  {"cxx_fast_tlscc", 17}, {"tailcc", 18}, {"cfguard_checkcc", 19}, {"swifttailcc", 20},
  {"preserve_nonecc", 21, 19}, {"x86_stdcallcc", 64}, {"x86_fastcallcc", 65}, {"arm_apcscc", 66},
  {"arm_aapcscc", 67}, {"arm_aapcs_vfpcc", 68}, {"msp430_intrcc", 69}, {"x86_thiscallcc", 70},
  {"ptx_kernel", 71}, {"ptx_device", 72}, {"spir_func", 75}, {"spir_kernel", 76},
  {"intel_ocl_bicc", 77}, {"x86_64_sysvcc", 78}, {"win64cc", 79}, {"x86_vectorcallcc", 80},
  {"hhvmcc", 81}, {"hhvm_ccc", 82}, {"x86_intrcc", 83}, {"avr_intrcc", 84}, {"avr_signalcc", 85},
  {"amdgpu_vs", 87}, {"amdgpu_gs", 88}, {"amdgpu_ps", 89}, {"amdgpu_cs", 90},
  {"amdgpu_kernel", 91}, {"x86_regcallcc", 92}, {"amdgpu_hs", 93}, {"amdgpu_ls", 95},
  {"amdgpu_es", 96}, {"aarch64_vector_pcs", 97}, {"aarch64_sve_vector_pcs", 98},
  {"amdgpu_gfx", 100}, {"aarch64_sme_preservemost_from_x0", 102, 16},
  {"aarch64_sme_preservemost_from_x2", 103, 16}, {"amdgpu_cs_chain", 104, 17},
  {"amdgpu_cs_chain_preserve", 105, 17}, {"m68k_rtdcc", 106, 18}, {"graalcc", 107, 18},
  {"riscv_vector_cc", 110, 19}, {"aarch64_sme_preservemost_from_x1", 111, 19},
  {"amdgpu_gfx_whole_wave", 124, 22}, {"cheriot_compartmentcallcc", 125, 22},
  {"cheriot_compartmentcalleecc", 126, 22}, {"cheriot_librarycallcc", 127, 22}, {0}};

const irv_ll_spelling irv_ll_visibilities[] = {
  {"default", IRV_VISIBILITY_DEFAULT}, {"hidden", IRV_VISIBILITY_HIDDEN},
  {"protected", IRV_VISIBILITY_PROTECTED}, {0}};

const irv_ll_spelling irv_ll_dll_storages[] = {
  {"dllimport", IRV_DLL_IMPORT}, {"dllexport", IRV_DLL_EXPORT}, {0}};

const irv_ll_spelling irv_ll_thread_local_modes[] = {
  {"localdynamic", IRV_TLS_LOCAL_DYNAMIC}, {"initialexec", IRV_TLS_INITIAL_EXEC},
  {"localexec", IRV_TLS_LOCAL_EXEC}, {0}};

const irv_ll_spelling irv_ll_unnamed_addrs[] = {
  {"local_unnamed_addr", IRV_ADDRESS_LOCAL_UNNAMED}, {"unnamed_addr", IRV_ADDRESS_UNNAMED}, {0}};

const irv_ll_spelling irv_ll_sanitizers[] = {
  {"no_sanitize_address", IRV_NO_SANITIZE_ADDRESS, 15},
  {"no_sanitize_hwaddress", IRV_NO_SANITIZE_HWADDRESS, 15},
  {"sanitize_memtag", IRV_SANITIZE_MEMTAG, 15},
  {"sanitize_address_dyninit", IRV_SANITIZE_ADDRESS_DYNINIT, 15}, {0}};

const irv_ll_spelling irv_ll_comdat_kinds[] = {
  {"any", IRV_COMDAT_ANY}, {"exactmatch", IRV_COMDAT_EXACT_MATCH}, {"largest", IRV_COMDAT_LARGEST},
  {"nodeduplicate", IRV_COMDAT_NO_DEDUPLICATE}, {"samesize", IRV_COMDAT_SAME_SIZE}, {0}};

const irv_ll_spelling irv_ll_tails[] = {
  {"tail", IRV_TAIL_MAY}, {"musttail", IRV_TAIL_MUST}, {"notail", IRV_TAIL_NEVER}, {0}};

const irv_ll_spelling irv_ll_accesses[] = {
  {"none", IRV_ACCESS_NONE}, {"read", IRV_ACCESS_READ}, {"write", IRV_ACCESS_WRITE},
  {"readwrite", IRV_ACCESS_READ_WRITE}, {0}};

const irv_ll_spelling irv_ll_memory_places[] = {
  {"argmem", IRV_MEMORY_ARGUMENT}, {"inaccessiblemem", IRV_MEMORY_INACCESSIBLE},
  {"errnomem", IRV_MEMORY_ERRNO, 21}, {"target_mem0", IRV_MEMORY_TARGET0, 22},
  {"target_mem1", IRV_MEMORY_TARGET1, 22}, {0}};

const irv_ll_spelling irv_ll_denormal_modes[] = {
  {"ieee", IRV_DENORMAL_IEEE}, {"preservesign", IRV_DENORMAL_PRESERVE_SIGN},
  {"positivezero", IRV_DENORMAL_POSITIVE_ZERO}, {"dynamic", IRV_DENORMAL_DYNAMIC}, {0}};

const irv_ll_spelling irv_ll_captures[] = {
  {"address", IRV_CAPTURE_ADDRESS}, {"address_is_null", IRV_CAPTURE_ADDRESS_IS_NULL},
  {"provenance", IRV_CAPTURE_PROVENANCE}, {"read_provenance", IRV_CAPTURE_READ_PROVENANCE},
  {"none", IRV_CAPTURE_NONE}, {0}};

const irv_ll_spelling irv_ll_fp_classes[] = {
  {"all", IRV_FP_ALL},
  {"nan", IRV_FP_SNAN | IRV_FP_QNAN}, {"snan", IRV_FP_SNAN}, {"qnan", IRV_FP_QNAN},
  {"inf", IRV_FP_NEG_INF | IRV_FP_POS_INF}, {"ninf", IRV_FP_NEG_INF}, {"pinf", IRV_FP_POS_INF},
  {"zero", IRV_FP_NEG_ZERO | IRV_FP_POS_ZERO}, {"nzero", IRV_FP_NEG_ZERO},
  {"pzero", IRV_FP_POS_ZERO},
  {"sub", IRV_FP_NEG_SUBNORMAL | IRV_FP_POS_SUBNORMAL}, {"nsub", IRV_FP_NEG_SUBNORMAL},
  {"psub", IRV_FP_POS_SUBNORMAL},
  {"norm", IRV_FP_NEG_NORMAL | IRV_FP_POS_NORMAL}, {"nnorm", IRV_FP_NEG_NORMAL},
  {"pnorm", IRV_FP_POS_NORMAL}, {0}};

const irv_ll_spelling irv_ll_alloc_kinds[] = {
  {"alloc", IRV_ALLOC_ALLOC}, {"realloc", IRV_ALLOC_REALLOC}, {"free", IRV_ALLOC_FREE},
  {"uninitialized", IRV_ALLOC_UNINITIALIZED}, {"zeroed", IRV_ALLOC_ZEROED},
  {"aligned", IRV_ALLOC_ALIGNED}, {0}};

#define ONLY(place) IRV_EFFECTS_AT(IRV_MEMORY_##place, IRV_ACCESS_READ_WRITE)
const irv_ll_spelling irv_ll_old_memory_attrs[] = {
  {"readnone", IRV_EFFECTS_NONE}, {"readonly", IRV_EFFECTS_READ}, {"writeonly", IRV_EFFECTS_WRITE},
  {"argmemonly", ONLY(ARGUMENT)}, {"inaccessiblememonly", ONLY(INACCESSIBLE)},
  {"inaccessiblemem_or_argmemonly", ONLY(ARGUMENT) | ONLY(INACCESSIBLE)}, {0}};

enum { N = IRV_LL_NAME, W = N | IRV_LL_WORD, D = W | IRV_LL_DIGIT, A = IRV_LL_NON_ASCII };
#define ROW_OF(c) c, c, c, c, c, c, c, c, c, c, c, c, c, c, c, c
const uint8_t irv_ll_chars[256] = {
  ROW_OF(0), ROW_OF(0),
  0, 0, 0, 0, N, 0, 0, 0, 0, 0, 0, 0, 0, N, N, 0,
  D, D, D, D, D, D, D, D, D, D, 0, 0, 0, 0, 0, 0,
  0, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W,
  W, W, W, W, W, W, W, W, W, W, W, 0, 0, 0, 0, W,
  0, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W,
  W, W, W, W, W, W, W, W, W, W, W, 0, 0, 0, 0, 0,
  ROW_OF(A), ROW_OF(A), ROW_OF(A), ROW_OF(A), ROW_OF(A), ROW_OF(A), ROW_OF(A), ROW_OF(A)};

static const uint8_t expression_until[IRV_NUM_OPCODES] = {
#define STILL(name) [IRV_OP_##name] = UINT8_MAX
  STILL(ADD), STILL(SUB), STILL(XOR), STILL(TRUNC), STILL(PTRTOINT), STILL(PTRTOADDR),
  STILL(INTTOPTR), STILL(BITCAST), STILL(ADDRSPACECAST), STILL(GEP), STILL(EXTRACTELEMENT),
  STILL(INSERTELEMENT), STILL(SHUFFLEVECTOR),
  [IRV_OP_MUL] = 20,
  [IRV_OP_SHL] = 18, [IRV_OP_ICMP] = 18, [IRV_OP_FCMP] = 18,
  [IRV_OP_AND] = 17, [IRV_OP_OR] = 17, [IRV_OP_LSHR] = 17, [IRV_OP_ASHR] = 17, [IRV_OP_ZEXT] = 17,
  [IRV_OP_SEXT] = 17, [IRV_OP_FPTRUNC] = 17, [IRV_OP_FPEXT] = 17, [IRV_OP_FPTOUI] = 17,
  [IRV_OP_FPTOSI] = 17, [IRV_OP_UITOFP] = 17, [IRV_OP_SITOFP] = 17,
  [IRV_OP_SELECT] = 16,
  [IRV_OP_FNEG] = 15,
  [IRV_OP_UDIV] = 14, [IRV_OP_SDIV] = 14, [IRV_OP_UREM] = 14, [IRV_OP_SREM] = 14,
  [IRV_OP_FADD] = 14, [IRV_OP_FSUB] = 14, [IRV_OP_FMUL] = 14, [IRV_OP_FDIV] = 14,
  [IRV_OP_FREM] = 14, [IRV_OP_EXTRACTVALUE] = 14, [IRV_OP_INSERTVALUE] = 14};
// clang-format on

const irv_ll_spelling *irv_ll_by_number(const irv_ll_spelling *table, uint64_t number) {
  for (; table->name; table++)
    if (table->number == number) return table;
  return NULL;
}

const irv_ll_spelling *irv_ll_by_name(const irv_ll_spelling *table, const char *name, size_t size) {
  for (; size && table->name; table++)
    if (*table->name == *name && strlen(table->name) == size && !memcmp(table->name, name, size))
      return table;
  return NULL;
}

unsigned irv_ll_expression_until(irv_opcode opcode) { return expression_until[opcode]; }

const irv_record_field *irv_ll_record_fields(irv_record_kind kind) {
  static const irv_record_field label[] = {IRV_RECORD_VARIABLE, IRV_RECORD_DEBUG_LOC};
  static const irv_record_field value[] = {IRV_RECORD_OPERAND, IRV_RECORD_VARIABLE,
                                           IRV_RECORD_EXPRESSION, IRV_RECORD_DEBUG_LOC};
  static const irv_record_field assign[] = {IRV_RECORD_OPERAND,    IRV_RECORD_VARIABLE,
                                            IRV_RECORD_EXPRESSION, IRV_RECORD_ASSIGN_ID,
                                            IRV_RECORD_ADDRESS,    IRV_RECORD_ADDRESS_EXPRESSION,
                                            IRV_RECORD_DEBUG_LOC};
  if (kind == IRV_RECORD_LABEL) return label;
  return kind == IRV_RECORD_ASSIGN ? assign : value;
}

bool irv_ll_implies_dso_local(const irv_global_properties *props) {
  return props->linkage == IRV_LINKAGE_PRIVATE || props->linkage == IRV_LINKAGE_INTERNAL ||
         (props->visibility != IRV_VISIBILITY_DEFAULT && props->linkage != IRV_LINKAGE_EXTERN_WEAK);
}

bool irv_ll_inrange_of_index(const irv_layout *layout, const irv_type *source,
                             irv_value *const *operands, size_t count, size_t index,
                             uint64_t bounds[2]) {
  const irv_type *type = source;
  const irv_type *element = source;
  uint64_t inside = 0; // how far the later indices lead into the marked element
  for (size_t i = 2; i < count; i++) {
    const irv_type *member = irv_gep_step(type, operands[i]);
    int64_t step;
    if (!member || !type->sized || !irv_const_to_int(operands[i], &step)) return false;
    if (i <= index)
      element = member;
    else if (type->kind == IRV_TYPE_STRUCT)
      inside += irv_layout_field_offset(layout, type, (size_t)step);
    else
      inside += (uint64_t)step * irv_layout_alloc_size(layout, member);
    type = member;
  }
  if (!element->sized) return false;
  bounds[0] = -inside;
  bounds[1] = irv_layout_alloc_size(layout, element) - inside;
  return true;
}

const char *irv_ll_label_constraints(const irv_symbol *constraints, size_t count) {
  const char *text = constraints->data;
  const char *at = text + strcspn(text, "~");
  for (; count; count--) {
    if (at == text) return NULL;
    do at--;
    while (at > text && at[-1] != ',');
  }
  return at;
}
