#include "oracle/model/readers.h"

#include "ir/core/call.h"
#include "ir/core/constant_query.h"
#include "ir/core/layout.h"
#include "ir/support/map.h"
#include "ir/support/vec.h"
#include "oracle/model/gep.h"
#include "oracle/model/linkage.h"

// A pointer into the variable.
typedef struct address {
  const irv_value *value;
  bool has_offset;
  uint64_t offset;
} address;

static address after_gep(const irv_layout *layout, const irv_value *gep, address base) {
  uint64_t offset;
  if (!irv_gep_constant_offset(layout, gep, &offset)) return (address){gep};
  return (address){gep, base.has_offset, base.offset + offset};
}

// Returns the parameter that receives `use`, an operand of `call`, or NULL if it is not at hand.
static const irv_value *parameter_for(const irv_inst *call, const irv_use *use) {
  const irv_function *callee = irv_call_function(call);
  const size_t index = irv_use_index(use);
  const bool is_known = callee && irv_is_followed(callee) && index < callee->num_arguments &&
                        !irv_call_argument_attr(call, index, IRV_ATTR_BYVAL);
  return is_known ? &callee->arguments[index].value : NULL;
}

// Returns the address that the user makes of `base`. Its value is NULL if it makes none.
static address passed_on(const irv_layout *layout, const irv_use *use, address base) {
  const irv_operation *operation = irv_operation_of(use->user);
  if (!operation) return (address){0};
  switch (operation->code) {
  case IRV_OP_GEP: return after_gep(layout, use->user, base);
  case IRV_OP_BITCAST:
  case IRV_OP_ADDRSPACECAST: return (address){use->user, base.has_offset, base.offset};
  case IRV_OP_PHI:
  case IRV_OP_SELECT: return (address){use->user};
  case IRV_OP_CALL:
  case IRV_OP_INVOKE: return (address){parameter_for(irv_as_inst(use->user), use)};
  default: return (address){0};
  }
}

static bool only_writes(const irv_use *use) {
  const irv_inst *inst = irv_as_inst(use->user);
  if (!inst) return false;
  if (inst->op.code == IRV_OP_STORE) return irv_use_index(use) == 1;
  switch (irv_inst_intrinsic(inst)) {
  case IRV_INTRINSIC_MEMCPY:
  case IRV_INTRINSIC_MEMCPY_INLINE:
  case IRV_INTRINSIC_MEMMOVE:
  case IRV_INTRINSIC_MEMSET:
  case IRV_INTRINSIC_MEMSET_INLINE: return irv_use_index(use) == 0;
  case IRV_INTRINSIC_MASKED_STORE:
  case IRV_INTRINSIC_MASKED_SCATTER: return irv_use_index(use) == 1;
  default: return false;
  }
}

// Says something of a use that makes no other address, and of the bytes in [from, to).
typedef bool use_test(const irv_layout *layout, const irv_use *use, address at, uint64_t from,
                      uint64_t to);

static bool escapes(const irv_layout *layout, const irv_use *use, address at, uint64_t from,
                    uint64_t to) {
  (void)layout, (void)at, (void)from, (void)to;
  const irv_inst *inst = irv_as_inst(use->user);
  if (!inst) return irv_is_global(use->user) || irv_const_is_used(use->user);
  const irv_opcode code = inst->op.code;
  const bool is_atomic =
      (code == IRV_OP_ATOMICRMW || code == IRV_OP_CMPXCHG) && !irv_use_index(use);
  return code != IRV_OP_LOAD && code != IRV_OP_ICMP && !is_atomic && !only_writes(use) &&
         !irv_inst_intrinsic(inst);
}

static bool reads(const irv_layout *layout, const irv_use *use, address at, uint64_t from,
                  uint64_t to) {
  const irv_operation *operation = irv_operation_of(use->user);
  if (!operation) return true;
  if (operation->code == IRV_OP_LOAD && at.has_offset && !use->user->type->has_scalable)
    return at.offset < to && at.offset + irv_layout_store_size(layout, use->user->type) > from;
  return operation->code != IRV_OP_ICMP && !only_writes(use);
}

static bool has_use(const irv_global *variable, use_test *test, uint64_t from, uint64_t to) {
  const irv_layout *layout = variable->module->layout;
  IRV_VEC(address) work = {0};
  irv_map seen = {0};
  IRV_PUSH(work, ((address){&variable->value, .has_offset = true}));
  bool found = false;
  while (work.count && !found) {
    const address at = IRV_POP(work);
    for (const irv_use *use = at.value->uses; use && !found; use = use->next) {
      const address next = passed_on(layout, use, at);
      if (!next.value)
        found = test(layout, use, at, from, to);
      else if (irv_map_add(&seen, next.value))
        IRV_PUSH(work, next);
    }
  }
  IRV_VEC_FREE(work);
  irv_map_free(&seen);
  return found;
}

bool irv_may_be_read(const irv_global *variable, uint64_t from, uint64_t to) {
  return has_use(variable, reads, from, to);
}

bool irv_may_escape(const irv_global *variable) { return has_use(variable, escapes, 0, 0); }
