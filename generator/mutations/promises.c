// Edits of attributes and metadata: each is dropped, made weaker, or added.
#include "generator/mutations/editor.h"

#include "ir/core/attachment.h"
#include "ir/core/clone.h"

// One set of attributes of a function or a call.
typedef struct slot {
  const irv_attr_list **list;
  irv_inst *call; // if set, `list` is its callee's, which other functions share
  irv_attr_place place;
  uint32_t index;
  const irv_type *type; // of the parameter or result
} slot;

static const irv_attr_set *set_of(const slot *s) {
  return s->place == IRV_ON_FUNCTION ? irv_attrs_of_function(*s->list)
         : s->place == IRV_ON_RESULT ? irv_attrs_of_result(*s->list)
                                     : irv_attrs_of_parameter(*s->list, s->index);
}

// Removes the attribute of kind `gone`, and adds `added`. Either may be NULL.
static void exchange(irv_editor *e, const slot *s, const irv_attr *gone, const irv_attr *added) {
  const irv_attr_set *set = set_of(s);
  if (gone) set = irv_attr_set_remove(e->context, set, gone->kind);
  if (added) set = irv_attr_set_add(e->context, set, *added);
  const irv_attr_list **list = s->list;
  if (s->call) {
    irv_function *copy = irv_function_clone(irv_call_function(s->call), e->function->global.module);
    irv_set_operand(&s->call->value, s->call->value.num_operands - 1, irv_function_value(copy));
    list = &copy->global.props.attrs;
  }
  *list = irv_attr_list_with(e->context, *list, s->place, s->index, set);
}

static bool is_readable(const irv_editor *e, irv_attr_kind kind) {
  // Older releases spell these two another way, which the printer knows.
  return kind == IRV_ATTR_MEMORY || kind == IRV_ATTR_CAPTURES ||
         irv_attr_kinds[kind].since <= e->llvm;
}

enum { MOST_KIN = 10 };

// Stores the attributes that promise less than `attr`, or something else that is like it.
static size_t kin_of(const irv_editor *e, irv_attr attr, irv_attr kin[MOST_KIN]) {
  const uint64_t number = attr.number;
  size_t count = 0;
#define KIN(...) (kin[count++] = (irv_attr){__VA_ARGS__})
  switch (attr.kind) {
  case IRV_ATTR_DEREFERENCEABLE:
    KIN(IRV_ATTR_DEREFERENCEABLE_OR_NULL, .number = number);
    KIN(IRV_ATTR_NONNULL);
    if (number > 1) KIN(attr.kind, .number = number - 1);
    if (number > 2) KIN(attr.kind, .number = number / 2);
    break;
  case IRV_ATTR_ALIGN:
    if (number > 1) KIN(attr.kind, .number = number / 2);
    break;
  case IRV_ATTR_NONNULL: KIN(IRV_ATTR_NOUNDEF); break;
  case IRV_ATTR_READNONE: KIN(IRV_ATTR_READONLY), KIN(IRV_ATTR_WRITEONLY); break;
  case IRV_ATTR_READONLY: KIN(IRV_ATTR_WRITEONLY); break;
  case IRV_ATTR_WRITEONLY: KIN(IRV_ATTR_READONLY); break;
  case IRV_ATTR_WILLRETURN: KIN(IRV_ATTR_MUSTPROGRESS); break;
  case IRV_ATTR_CAPTURES:
    if (irv_attr_kinds[attr.kind].since > e->llvm) break;
    KIN(attr.kind, .number = number | IRV_CAPTURE_ADDRESS * 0x11);
    KIN(attr.kind, .number = number | IRV_CAPTURE_READ_PROVENANCE * 0x11);
    KIN(attr.kind, .number = number | IRV_CAPTURE_ALL << 4);
    break;
  case IRV_ATTR_MEMORY:
    if (e->llvm < IRV_SINCE_MEMORY_ATTRIBUTE) break;
    KIN(attr.kind, .number = number | IRV_EFFECTS_READ);
    KIN(attr.kind, .number = number | IRV_EFFECTS_WRITE);
    for (irv_access access = IRV_ACCESS_READ; access <= IRV_ACCESS_WRITE; access++) {
      KIN(attr.kind, .number = number | IRV_EFFECTS_AT(IRV_MEMORY_ARGUMENT, access));
      KIN(attr.kind, .number = number | IRV_EFFECTS_AT(IRV_MEMORY_INACCESSIBLE, access));
    }
    break;
  case IRV_ATTR_NOFPCLASS:
    for (uint64_t rest = number; rest; rest &= rest - 1)
      if (number & (number - 1)) KIN(attr.kind, .number = number & ~(rest & -rest));
    break;
  default: break;
  }
#undef KIN
  return count;
}

static void set_range(irv_editor *e, const slot *s, irv_gen_bits low, irv_gen_bits high) {
  const irv_type *type = irv_type_scalar(s->type);
  irv_value *bounds[] = {irv_gen_exactly(type, low), irv_gen_exactly(type, high)};
  exchange(e, s, NULL, &(irv_attr){IRV_ATTR_RANGE, .num_bounds = 2, .bounds = bounds});
}

// Stores ranges for an integer type: around `old`, which may be NULL, or common ones.
static size_t ranges_near(const irv_type *type, irv_value *const *old, irv_gen_bits ranges[4][2]) {
  const uint32_t width = irv_type_scalar(type)->bits;
  if (!irv_type_is_int_like(type) || width < 4 || width > 128) return 0;
  const irv_gen_bits sign = (irv_gen_bits)1 << (width - 1), low = old ? irv_gen_bits_of(old[0]) : 0,
                     high = old ? irv_gen_bits_of(old[1]) : 4;
  const irv_gen_bits all[4][2] = {{low, high + 1}, {low - 1, high}, {low, sign}, {low + 1, low}};
  memcpy(ranges, all, sizeof all);
  return IRV_COUNT_OF(all);
}

static bool offer_additions(irv_editor *e, const slot *s) {
  static const struct {
    irv_attr attr;
    irv_domain domain; // of a parameter or result; for the function, IRV_DOMAIN_VOID
  } additions[] = {
      {{IRV_ATTR_NOUNWIND}, IRV_DOMAIN_VOID},
      {{IRV_ATTR_WILLRETURN}, IRV_DOMAIN_VOID},
      {{IRV_ATTR_MUSTPROGRESS}, IRV_DOMAIN_VOID},
      {{IRV_ATTR_NOFREE}, IRV_DOMAIN_VOID},
      {{IRV_ATTR_NOSYNC}, IRV_DOMAIN_VOID},
      {{IRV_ATTR_NULL_POINTER_IS_VALID}, IRV_DOMAIN_VOID},
      {{IRV_ATTR_MINSIZE}, IRV_DOMAIN_VOID},
      {{IRV_ATTR_MEMORY, .number = IRV_EFFECTS_READ}, IRV_DOMAIN_VOID},
      {{IRV_ATTR_MEMORY, .number = IRV_EFFECTS_AT(IRV_MEMORY_ARGUMENT, IRV_ACCESS_READ_WRITE)},
       IRV_DOMAIN_VOID},
      {{IRV_ATTR_NOUNDEF}, IRV_DOMAIN_ANY},
      {{IRV_ATTR_NONNULL}, IRV_DOMAIN_POINTER},
      {{IRV_ATTR_NOALIAS}, IRV_DOMAIN_POINTER},
      {{IRV_ATTR_READONLY}, IRV_DOMAIN_POINTER},
      {{IRV_ATTR_WRITEONLY}, IRV_DOMAIN_POINTER},
      {{IRV_ATTR_CAPTURES}, IRV_DOMAIN_POINTER},
      {{IRV_ATTR_ALIGN, .number = 8}, IRV_DOMAIN_POINTER},
      {{IRV_ATTR_DEREFERENCEABLE, .number = 1}, IRV_DOMAIN_POINTER},
      {{IRV_ATTR_DEREFERENCEABLE, .number = 16}, IRV_DOMAIN_POINTER},
      {{IRV_ATTR_DEREFERENCEABLE_OR_NULL, .number = 16}, IRV_DOMAIN_POINTER},
      {{IRV_ATTR_NOFPCLASS, .number = IRV_FP_SNAN | IRV_FP_QNAN}, IRV_DOMAIN_FLOAT},
      {{IRV_ATTR_NOFPCLASS, .number = IRV_FP_NEG_INF | IRV_FP_POS_INF}, IRV_DOMAIN_FLOAT},
      {{IRV_ATTR_NOFPCLASS, .number = IRV_FP_NEG_ZERO}, IRV_DOMAIN_FLOAT},
  };
  for (size_t i = 0; i < IRV_COUNT_OF(additions); i++) {
    const irv_attr *attr = &additions[i].attr;
    const irv_domain domain = additions[i].domain;
    const bool fits = s->type ? domain != IRV_DOMAIN_VOID && irv_domain_holds(domain, s->type) &&
                                    !(domain == IRV_DOMAIN_POINTER && irv_type_is_vector(s->type))
                              : domain == IRV_DOMAIN_VOID;
    if (fits && irv_attr_kinds[attr->kind].places & s->place && is_readable(e, attr->kind) &&
        !irv_attr_has(set_of(s), attr->kind))
      IRV_OFFER(e, exchange(e, s, NULL, attr));
  }
  return false;
}

// Says whether caller and callee must agree on an attribute, or it is no promise at all.
static bool is_binding(const irv_attr *attr) {
  return attr->kind == IRV_ATTR_STRING || attr->kind == IRV_ATTR_IMMARG ||
         irv_attr_kinds[attr->kind].form == IRV_ATTR_FORM_TYPE;
}

static bool offer_in(irv_editor *e, slot s) {
  if (s.type && !s.type->sized) return false;
  const irv_attr_set *set = set_of(&s);
  for (uint32_t i = 0; set && i < set->count; i++) {
    const irv_attr *attr = &set->items[i];
    if (is_binding(attr)) continue;
    IRV_OFFER(e, exchange(e, &s, attr, NULL));
    irv_attr kin[MOST_KIN];
    for (size_t k = kin_of(e, *attr, kin); k-- > 0;)
      if (!irv_attr_equal(&kin[k], attr)) IRV_OFFER(e, exchange(e, &s, attr, &kin[k]));
  }
  const irv_attr *range = irv_attr_find(set, IRV_ATTR_RANGE);
  irv_gen_bits ranges[4][2];
  for (size_t k = s.type && is_readable(e, IRV_ATTR_RANGE)
                      ? ranges_near(s.type, range ? range->bounds : NULL, ranges)
                      : 0;
       k-- > 0;)
    IRV_OFFER(e, set_range(e, &s, ranges[k][0], ranges[k][1]));
  return offer_additions(e, &s);
}

static bool offer_in_list(irv_editor *e, const irv_attr_list **list, irv_inst *call,
                          const irv_type *type, bool of_function) {
  if ((of_function && offer_in(e, (slot){list, call, IRV_ON_FUNCTION})) ||
      offer_in(e, (slot){list, call, IRV_ON_RESULT, 0, type->element}))
    return true;
  for (uint32_t i = 0; i < type->num_members; i++)
    if (offer_in(e, (slot){list, call, IRV_ON_PARAMETER, i, type->members[i]})) return true;
  return false;
}

bool irv_edit_signature(irv_editor *e) {
  return offer_in_list(e, &e->function->global.props.attrs, NULL, irv_function_type(e->function),
                       true);
}

static void attach(irv_editor *e, irv_md_kind kind, irv_value *first, irv_value *second) {
  irv_md *operands[] = {first ? irv_md_handle_get(first) : NULL,
                        second ? irv_md_handle_get(second) : NULL};
  irv_attachment_set(&e->inst->value, kind,
                     irv_node_tuple(e->context, operands, second ? 2 : first != NULL));
}

static bool offer_facts_of_load(irv_editor *e) {
  const irv_type *type = e->inst->value.type;
  IRV_OFFER(e, attach(e, IRV_KIND_NOUNDEF, NULL, NULL));
  IRV_OFFER(e, attach(e, IRV_KIND_INVARIANT_LOAD, NULL, NULL));
  irv_gen_bits ranges[4][2];
  for (size_t k = irv_type_is_int(type) ? ranges_near(type, NULL, ranges) : 0; k-- > 0;)
    IRV_OFFER(e, attach(e, IRV_KIND_RANGE, irv_gen_exactly(type, ranges[k][0]),
                        irv_gen_exactly(type, ranges[k][1])));
  if (!irv_type_is_pointer(type)) return false;
  irv_value *bytes = irv_const_int(irv_type_int(e->context, 64), 8);
  IRV_OFFER(e, attach(e, IRV_KIND_NONNULL, NULL, NULL));
  IRV_OFFER(e, attach(e, IRV_KIND_ALIGN, bytes, NULL));
  IRV_OFFER(e, attach(e, IRV_KIND_DEREFERENCEABLE, bytes, NULL));
  return false;
}

bool irv_edit_attributes(irv_editor *e) {
  irv_inst *inst = e->inst;
  for (const irv_attachment *each = inst->attachments; each; each = each->next)
    if (each->kind != IRV_KIND_DBG) IRV_OFFER(e, irv_attachment_remove(&inst->value, each->kind));
  if (inst->op.code == IRV_OP_LOAD) return offer_facts_of_load(e);
  if (!irv_inst_is_call(inst) || inst->op.tail == IRV_TAIL_MUST) return false;
  irv_function *callee = irv_call_function(inst);
  const bool is_declared = callee && !callee->first && !callee->intrinsic;
  if (is_declared)
    IRV_OFFER(e, exchange(e, &(slot){&inst->op.attrs, NULL, IRV_ON_FUNCTION}, NULL,
                          &(irv_attr){IRV_ATTR_NOBUILTIN}));
  if (inst->op.tail) IRV_OFFER(e, inst->op.tail = IRV_TAIL_NONE);
  return offer_in_list(e, &inst->op.attrs, NULL, inst->op.type, !irv_inst_intrinsic(inst)) ||
         (is_declared && offer_in_list(e, &callee->global.props.attrs, inst, inst->op.type, true));
}
