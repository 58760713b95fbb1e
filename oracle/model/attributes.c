#include "oracle/model/attributes.h"

#include "ir/core/call.h"
#include "ir/core/constant.h"

#define ABI(name) [IRV_ATTR_##name] = IRV_MEANS_ABI
#define VALUE(name) [IRV_ATTR_##name] = IRV_MEANS_VALUE
#define BEHAVIOUR(name) [IRV_ATTR_##name] = IRV_MEANS_BEHAVIOUR
#define UNCHECKED(name) [IRV_ATTR_##name] = IRV_MEANS_UNCHECKED
#define UNSUPPORTED(name) [IRV_ATTR_##name] = IRV_MEANS_UNSUPPORTED
#define NOTHING(name) [IRV_ATTR_##name] = IRV_MEANS_NOTHING

// clang-format off
static const irv_attr_meaning meanings[IRV_NUM_ATTR_KINDS] = {
    ABI(ZEROEXT), ABI(SIGNEXT), ABI(INREG), ABI(BYVAL), ABI(BYREF), ABI(SRET), ABI(NEST),
    ABI(SWIFTSELF), ABI(SWIFTASYNC), ABI(ELEMENTTYPE), ABI(ALIGNSTACK),
    VALUE(NOUNDEF), VALUE(NONNULL), VALUE(WRITABLE), VALUE(ALIGN), VALUE(NOFPCLASS), VALUE(RANGE),
    VALUE(DEREFERENCEABLE), VALUE(DEREFERENCEABLE_OR_NULL),
    BEHAVIOUR(RETURNED), BEHAVIOUR(READNONE), BEHAVIOUR(READONLY), BEHAVIOUR(WRITEONLY),
    BEHAVIOUR(CAPTURES), BEHAVIOUR(NOALIAS), BEHAVIOUR(NOFREE), BEHAVIOUR(DEAD_ON_RETURN),
    BEHAVIOUR(DEAD_ON_UNWIND), BEHAVIOUR(INITIALIZES), BEHAVIOUR(MEMORY), BEHAVIOUR(MUSTPROGRESS),
    BEHAVIOUR(NORECURSE), BEHAVIOUR(NORETURN), BEHAVIOUR(NOSYNC), BEHAVIOUR(NOUNWIND),
    BEHAVIOUR(WILLRETURN), BEHAVIOUR(NULL_POINTER_IS_VALID), BEHAVIOUR(CONVERGENT),
    BEHAVIOUR(BUILTIN), BEHAVIOUR(NOBUILTIN), BEHAVIOUR(STRICTFP), BEHAVIOUR(VSCALE_RANGE),
    BEHAVIOUR(ALLOCALIGN), BEHAVIOUR(ALLOCPTR), BEHAVIOUR(STRING), BEHAVIOUR(DENORMAL_FPENV),
    UNCHECKED(ALLOCKIND), UNCHECKED(ALLOCSIZE), UNCHECKED(SPECULATABLE), UNCHECKED(NOCALLBACK),
    UNCHECKED(NOCREATEUNDEFORPOISON), UNCHECKED(NOFREEOBJ),
    UNSUPPORTED(INALLOCA), UNSUPPORTED(PREALLOCATED), UNSUPPORTED(SWIFTERROR),
    UNSUPPORTED(RETURNS_TWICE), UNSUPPORTED(NAKED), UNSUPPORTED(PRESPLITCOROUTINE),
    NOTHING(ALWAYSINLINE), NOTHING(COLD), NOTHING(CORO_ONLY_DESTROY_WHEN_COMPLETE),
    NOTHING(CORO_ELIDE_SAFE), NOTHING(DISABLE_SANITIZER_INSTRUMENTATION),
    NOTHING(FN_RET_THUNK_EXTERN), NOTHING(HOT), NOTHING(HYBRID_PATCHABLE), NOTHING(IMMARG),
    NOTHING(INLINEHINT), NOTHING(JUMPTABLE), NOTHING(MINSIZE), NOTHING(NOCF_CHECK),
    NOTHING(NODIVERGENCESOURCE), NOTHING(NODUPLICATE), NOTHING(NOEXT), NOTHING(NOIMPLICITFLOAT),
    NOTHING(NOINLINE), NOTHING(NOMERGE), NOTHING(NOPROFILE), NOTHING(NOREDZONE),
    NOTHING(NOSANITIZE_BOUNDS), NOTHING(NOSANITIZE_COVERAGE), NOTHING(NONLAZYBIND),
    NOTHING(OPTFORFUZZING), NOTHING(OPTDEBUG), NOTHING(OPTSIZE), NOTHING(OPTNONE),
    NOTHING(SAFESTACK), NOTHING(SANITIZE_ADDRESS), NOTHING(SANITIZE_ALLOC_TOKEN),
    NOTHING(SANITIZE_HWADDRESS), NOTHING(SANITIZE_MEMTAG), NOTHING(SANITIZE_MEMORY),
    NOTHING(SANITIZE_NUMERICAL_STABILITY), NOTHING(SANITIZE_REALTIME),
    NOTHING(SANITIZE_REALTIME_BLOCKING), NOTHING(SANITIZE_THREAD), NOTHING(SANITIZE_TYPE),
    NOTHING(SHADOWCALLSTACK), NOTHING(SKIPPROFILE), NOTHING(SPECULATIVE_LOAD_HARDENING),
    NOTHING(SSP), NOTHING(SSPREQ), NOTHING(SSPSTRONG), NOTHING(UWTABLE), NOTHING(FLATTEN),
    NOTHING(NOIPA), NOTHING(NOOUTLINE),
};
// clang-format on

irv_attr_meaning irv_attr_meaning_of(irv_attr_kind kind) { return meanings[kind]; }

static const char *unsupported_in(const irv_attr_set *set) {
  for (uint32_t i = 0; set && i < set->count; i++) {
    const irv_attr_kind kind = set->items[i].kind;
    if (meanings[kind] == IRV_MEANS_UNKNOWN || meanings[kind] == IRV_MEANS_UNSUPPORTED)
      return irv_attr_kinds[kind].name;
  }
  return NULL;
}

const char *irv_unsupported_attribute(const irv_attr_list *attrs) {
  if (!attrs) return NULL;
  const char *name = unsupported_in(attrs->function);
  for (uint32_t i = 0; !name && i < attrs->num_parameters; i++)
    name = unsupported_in(attrs->parameters[i]);
  return name ? name : unsupported_in(attrs->result);
}

static void add_fact(const irv_layout *layout, irv_facts *facts, const irv_attr *attr) {
  irv_promises *promises = &facts->promises;
  switch (attr->kind) {
  case IRV_ATTR_NOUNDEF: facts->noundef = true; break;
  case IRV_ATTR_NONNULL: facts->nonnull = true; break;
  case IRV_ATTR_WRITABLE: facts->writable = true; break;
  case IRV_ATTR_RETURNED: facts->returned = true; break;
  case IRV_ATTR_ALIGN: facts->align = IRV_MAX(facts->align, attr->number); break;
  case IRV_ATTR_NOFPCLASS: facts->excluded_classes |= attr->number; break;
  case IRV_ATTR_RANGE: facts->ranges[facts->ranges[0] != NULL] = attr; break;
  case IRV_ATTR_BYVAL: facts->byval = attr->type; break;
  case IRV_ATTR_DEREFERENCEABLE:
    facts->dereferenceable = IRV_MAX(facts->dereferenceable, attr->number);
    break;
  case IRV_ATTR_DEREFERENCEABLE_OR_NULL:
    facts->dereferenceable_or_null = IRV_MAX(facts->dereferenceable_or_null, attr->number);
    break;
  case IRV_ATTR_SRET:
  case IRV_ATTR_BYREF:
    if (!attr->type->sized) break;
    facts->pointee = irv_layout_store_size(layout, attr->type);
    facts->writable |= attr->kind == IRV_ATTR_SRET;
    break;
  case IRV_ATTR_READNONE: promises->allowed = IRV_ACCESS_NONE; break;
  case IRV_ATTR_READONLY: promises->allowed &= IRV_ACCESS_READ; break;
  case IRV_ATTR_WRITEONLY: promises->allowed &= IRV_ACCESS_WRITE; break;
  case IRV_ATTR_CAPTURES: promises->captures &= (uint8_t)attr->number; break;
  case IRV_ATTR_NOALIAS: promises->noalias = true; break;
  case IRV_ATTR_NOFREE: promises->nofree = true; break;
  case IRV_ATTR_NOFREEOBJ: facts->never_freed = promises->nofree = true; break;
  case IRV_ATTR_DEAD_ON_RETURN:
    promises->dead_on_return = true;
    promises->dead_bytes = IRV_MAX(promises->dead_bytes, attr->number ? attr->number : UINT64_MAX);
    break;
  case IRV_ATTR_DEAD_ON_UNWIND: promises->dead_on_unwind = true; break;
  case IRV_ATTR_INITIALIZES: promises->initializes = attr; break;
  default: break; // the rest concern only how the value is passed
  }
}

irv_facts irv_facts_of(const irv_layout *layout, const irv_attr_set *a, const irv_attr_set *b) {
  static const irv_facts none = {.lasting = true, .promises = {IRV_ACCESS_READ_WRITE, 0xFF}};
  if (!a && !b) return none;
  irv_facts facts = none;
  for (size_t i = 0; a && i < a->count; i++) add_fact(layout, &facts, &a->items[i]);
  for (size_t i = 0; b && i < b->count; i++) add_fact(layout, &facts, &b->items[i]);
  if (irv_attr_has(a, IRV_ATTR_WRITABLE) || irv_attr_has(b, IRV_ATTR_WRITABLE))
    facts.promises.stored_back =
        IRV_MAX(IRV_MAX(facts.dereferenceable, facts.dereferenceable_or_null), facts.pointee);
  // A free writes its object, which noalias allows only through this pointer.
  facts.never_freed |=
      facts.pointee || (facts.promises.noalias &&
                        (facts.promises.nofree || !(facts.promises.allowed & IRV_ACCESS_WRITE)));
  const irv_attr *sret = irv_attr_has(a, IRV_ATTR_SRET) ? irv_attr_find(a, IRV_ATTR_SRET) : NULL;
  if (sret && !facts.align && sret->type->sized)
    facts.align = irv_layout_abi_align(layout, sret->type);
  return facts;
}

bool irv_is_value_metadata(irv_md_kind kind) {
  return kind == IRV_KIND_RANGE || kind == IRV_KIND_NONNULL || kind == IRV_KIND_ALIGN ||
         kind == IRV_KIND_NOUNDEF || kind == IRV_KIND_NOFPCLASS ||
         kind == IRV_KIND_DEREFERENCEABLE || kind == IRV_KIND_DEREFERENCEABLE_OR_NULL;
}

const irv_attr_list *irv_attrs_of_assembly(const irv_inst *call) {
  const irv_asm_spec *assembly = irv_as_inline_asm(irv_call_callee(call));
  if (!assembly || assembly->can_unwind) return NULL;
  irv_context *context = call->value.type->context;
  return irv_attr_list_with(context, NULL, IRV_ON_FUNCTION, 0,
                            irv_attr_set_add(context, NULL, (irv_attr){IRV_ATTR_NOUNWIND}));
}
