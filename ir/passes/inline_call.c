#include "ir/passes/inline_call.h"

#include "ir/core/attachment.h"
#include "ir/core/build.h"
#include "ir/core/call.h"
#include "ir/core/clone.h"
#include "ir/core/constant.h"
#include "ir/core/debug_info.h"
#include "ir/core/record.h"
#include "ir/support/vec.h"

static bool is_tied_to_its_frame(const irv_inst *inst) {
  if (inst->op.code == IRV_OP_ALLOCA)
    return inst->block->previous || inst->op.flags ||
           irv_inst_operand(inst, 0)->kind != IRV_VALUE_INT;
  if (!irv_inst_is_call(inst)) return false;
  switch (irv_inst_intrinsic(inst)) {
  case IRV_UNKNOWN_INTRINSIC:
  case IRV_INTRINSIC_LOCALESCAPE:
  case IRV_INTRINSIC_FRAMEADDRESS:
  case IRV_INTRINSIC_RETURNADDRESS:
  case IRV_INTRINSIC_EXPERIMENTAL_DEOPTIMIZE: return true;
  default:
    return inst->op.tail == IRV_TAIL_MUST || inst->op.bundles ||
           irv_call_has_attr(inst, IRV_ATTR_RETURNS_TWICE) ||
           irv_call_has_attr(inst, IRV_ATTR_NODUPLICATE);
  }
}

static bool passes_by_copy(const irv_attr_list *attrs) {
  for (size_t i = 0; attrs && i < attrs->num_parameters; i++) {
    const irv_attr_set *set = attrs->parameters[i];
    if (irv_attr_has(set, IRV_ATTR_BYVAL) || irv_attr_has(set, IRV_ATTR_INALLOCA) ||
        irv_attr_has(set, IRV_ATTR_PREALLOCATED))
      return true;
  }
  return false;
}

bool irv_function_can_be_inlined(const irv_function *function) {
  const irv_global *global = &function->global;
  if (!function->first || irv_global_is_interposable(global) || global->value_type->variadic ||
      irv_operand(&global->value, IRV_FUNCTION_PERSONALITY) || global->props.gc ||
      passes_by_copy(global->props.attrs) || irv_function_has_attr(function, IRV_ATTR_NAKED))
    return false;
  IRV_FOR_EACH_USE (use, &global->value) {
    if (use->user->kind == IRV_VALUE_BLOCK_ADDRESS) return false;
  }
  IRV_FOR_EACH_BLOCK (block, function) {
    IRV_FOR_EACH_INST (inst, block) {
      if (is_tied_to_its_frame(inst)) return false;
    }
  }
  return true;
}

static const irv_symbol *setting(const irv_function *function, const char *key) {
  const irv_attr *attr =
      irv_attr_find_string(irv_attrs_of_function(function->global.props.attrs), key);
  return attr ? attr->text : NULL;
}

// Says whether an instruction means the same in both functions.
static bool share_a_mode(const irv_function *a, const irv_function *b) {
  static const irv_attr_kind kinds[] = {IRV_ATTR_NULL_POINTER_IS_VALID, IRV_ATTR_STRICTFP};
  static const char *const keys[] = {"denormal-fp-math",        "denormal-fp-math-f32",
                                     "no-infs-fp-math",         "no-nans-fp-math",
                                     "no-signed-zeros-fp-math", "target-features"};
  for (size_t i = 0; i < IRV_COUNT_OF(kinds); i++)
    if (irv_function_has_attr(a, kinds[i]) != irv_function_has_attr(b, kinds[i])) return false;
  for (size_t i = 0; i < IRV_COUNT_OF(keys); i++)
    if (setting(a, keys[i]) != setting(b, keys[i])) return false;
  return true;
}

bool irv_call_can_be_inlined(const irv_inst *call) {
  const irv_function *caller = call->block->function;
  const irv_function *callee = irv_call_function(call);
  return call->op.code == IRV_OP_CALL && call->op.tail != IRV_TAIL_MUST && !call->op.bundles &&
         callee != caller && !passes_by_copy(call->op.attrs) && share_a_mode(caller, callee);
}

typedef struct inlining {
  irv_context *context;
  irv_md_node *location; // the call's, or NULL
  irv_md_node *site;     // a distinct copy of it, which tells this inlining from any other
  irv_map inlined;       // each location or loop, as it is once inlined
} inlining;

static irv_md_node *inlined_location(inlining *in, irv_md_node *location) {
  IRV_VEC(irv_md_node *) chain = {0};
  irv_md_node *outer = NULL;
  for (; location && !(outer = irv_map_get(&in->inlined, location));
       location = irv_di_node(location, IRV_DI_INLINED_AT))
    IRV_PUSH(chain, location);
  if (!outer) outer = in->site;
  while (chain.count) {
    const irv_md_node *link = IRV_POP(chain);
    irv_di_draft draft = irv_di_draft_of_node(link);
    irv_di_put_operand(&draft, IRV_DI_INLINED_AT, &outer->md);
    outer = irv_di_get(in->context, &draft, link->storage);
    irv_map_put(&in->inlined, link, outer);
  }
  IRV_VEC_FREE(chain);
  return outer;
}

// A loop's node names itself first, then holds locations and properties.
static irv_md_node *inlined_loop(inlining *in, irv_md_node *loop) {
  irv_md_node *copy = irv_map_get(&in->inlined, loop);
  if (copy || !loop->num_operands) return copy;
  IRV_VEC(irv_md *) operands = {0};
  IRV_PUSH(operands, NULL);
  for (size_t i = 1; i < loop->num_operands; i++) {
    irv_md *operand = irv_node_operand(loop, i);
    irv_md_node *location = irv_as_node_of(operand, IRV_NODE_LOCATION);
    if (!location) IRV_PUSH(operands, operand);
    if (location && in->site) IRV_PUSH(operands, &inlined_location(in, location)->md);
  }
  const irv_node_spec spec = {IRV_NODE_TUPLE, operands.items, operands.count};
  copy = irv_node_get(in->context, &spec, IRV_DISTINCT);
  irv_node_set_operand(copy, 0, &copy->md);
  irv_map_put(&in->inlined, loop, copy);
  IRV_VEC_FREE(operands);
  return copy;
}

static void adapt_metadata(inlining *in, irv_inst *inst) {
  irv_value *value = &inst->value;
  irv_md_node *own = irv_attachment_get(value, IRV_KIND_DBG);
  irv_attachment_set(value, IRV_KIND_DBG,
                     own && in->site ? inlined_location(in, own) : in->location);
  irv_md_node *loop = irv_attachment_get(value, IRV_KIND_LOOP);
  if (loop) irv_attachment_set(value, IRV_KIND_LOOP, inlined_loop(in, loop));
  // Scopes speak of one call, and would now span all the calls that were inlined.
  irv_attachment_remove(value, IRV_KIND_ALIAS_SCOPE);
  irv_attachment_remove(value, IRV_KIND_NOALIAS);
  if (!in->site) {
    irv_records_clear(in->context, &inst->records);
    irv_attachment_remove(value, IRV_KIND_ASSIGN_ID);
  }
  for (irv_record *record = inst->records; record; record = record->next) {
    irv_md_use *location = &record->fields[IRV_RECORD_DEBUG_LOC];
    irv_md_track(location, &inlined_location(in, irv_as_node(location->md))->md);
  }
}

static void mark_lifetime(const inlining *in, irv_intrinsic marker, irv_inst *alloca,
                          irv_inst *before) {
  irv_value *pointer = &alloca->value;
  irv_function *callee =
      irv_intrinsic_declare(before->block->function->global.module, marker, &pointer->type);
  irv_value *call = irv_build_call(irv_before(before), callee, &pointer, 1);
  irv_attachment_set(call, IRV_KIND_DBG, in->location);
}

// The markers make each execution of the inlined body start with uninitialised memory, as a call
// did.
static void hoist_allocas(const inlining *in, irv_block *entry, irv_inst *call) {
  IRV_FOR_EACH_INST_SAFE (inst, entry) {
    if (inst->op.code != IRV_OP_ALLOCA) continue;
    mark_lifetime(in, IRV_INTRINSIC_LIFETIME_START, inst, inst);
    mark_lifetime(in, IRV_INTRINSIC_LIFETIME_END, inst, call);
    irv_inst_move(inst, irv_before(entry->function->first->first));
  }
}

static void jump(const inlining *in, irv_block *from, irv_block *to, const irv_inst *replaced) {
  irv_md_node *location =
      replaced ? irv_attachment_get(&replaced->value, IRV_KIND_DBG) : in->location;
  irv_attachment_set(irv_build_br(irv_at_end(from), to), IRV_KIND_DBG, location);
}

// Turns each return in the blocks from `entry` up to `rest` into a jump to `rest`, and returns the
// value returned, if there is one.
static irv_value *join_returns(const inlining *in, irv_block *entry, irv_block *rest,
                               const irv_type *type) {
  irv_inst *phi =
      irv_type_is_void(type) ? NULL : irv_as_inst(irv_build_phi(irv_before(rest->first), type));
  for (irv_block *block = entry; block != rest; block = block->next) {
    irv_inst *last = block->last;
    if (last->op.code != IRV_OP_RET) continue;
    if (phi) irv_phi_add(phi, irv_inst_operand(last, 0), block);
    jump(in, block, rest, last);
    irv_inst_erase(last);
  }
  if (!phi) return NULL;
  irv_attachment_set(&phi->value, IRV_KIND_DBG, in->location);
  if (irv_phi_count(phi) > 1) return &phi->value;
  irv_value *only = irv_phi_count(phi) ? irv_phi_value(phi, 0) : irv_const_poison(type);
  irv_inst_erase(phi);
  return only;
}

// Were it kept, a loop that the callee may spin in forever would become undefined behaviour.
static void forget_progress(irv_function *function) {
  irv_context *context = function->global.module->context;
  const irv_attr_list **attrs = &function->global.props.attrs;
  const irv_attr_set *weaker =
      irv_attr_set_remove(context, irv_attrs_of_function(*attrs), IRV_ATTR_MUSTPROGRESS);
  *attrs = irv_attr_list_with(context, *attrs, IRV_ON_FUNCTION, 0, weaker);
}

void irv_inline_call(irv_inst *call) {
  const irv_function *callee = irv_call_function(call);
  irv_block *head = call->block;
  irv_function *caller = head->function;
  inlining in = {irv_value_context(&call->value), irv_attachment_get(&call->value, IRV_KIND_DBG)};
  if (in.location) {
    const irv_di_draft draft = irv_di_draft_of_node(in.location);
    in.site = irv_di_get(in.context, &draft, IRV_DISTINCT);
  }
  irv_block *rest = irv_block_split(call);
  irv_records_prepend(&head->trailing_records, &call->records);
  irv_cloner cloner = {IRV_CLONE_BODY};
  for (size_t i = 0; i < callee->num_arguments; i++)
    irv_cloner_set(&cloner, irv_function_argument(callee, i), irv_inst_operand(call, i));
  irv_block *entry = irv_clone_body(&cloner, callee, caller, rest);
  irv_cloner_free(&cloner);
  for (irv_block *block = entry; block != rest; block = block->next) {
    IRV_FOR_EACH_INST (inst, block) {
      adapt_metadata(&in, inst);
      // It promised to touch no alloca of the callee, but may touch the caller's.
      if (inst->op.tail == IRV_TAIL_MAY) inst->op.tail = IRV_TAIL_NONE;
    }
  }
  irv_map_free(&in.inlined);
  jump(&in, head, entry, NULL);
  hoist_allocas(&in, entry, call);
  irv_value *result = join_returns(&in, entry, rest, call->value.type);
  // Only in unreachable code can a call return itself.
  if (result == &call->value) result = irv_const_poison(result->type);
  if (result) irv_replace_all_uses(&call->value, result);
  irv_inst_erase(call);
  if (!irv_function_has_attr(callee, IRV_ATTR_MUSTPROGRESS)) forget_progress(caller);
}
