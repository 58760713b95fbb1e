// Attributes and attribute groups.
#include "ir/text/parser.h"

typedef struct attr_group {
  const irv_attr_set *set;
  // The last list that it was added to, and the result: most users are alike.
  bool has_memo;
  const irv_attr_list *memo_from;
  const irv_attr_list *memo_to;
} attr_group;

// Reads `name:` if there is one, and stores its name.
static bool take_key(irv_ll_parser *p, irv_ll_token *key) {
  *key = p->lexer.token;
  if (take(p, IRV_LL_LABEL)) return true;
  if (!looking_at(p, IRV_LL_KEYWORD) || p->lexer.next[strspn(p->lexer.next, " \t")] != ':')
    return false;
  advance(p);
  return take(p, ':');
}

static bool key_is(const irv_ll_token *key, const char *name) {
  return key->size == strlen(name) && !memcmp(key->text, name, key->size);
}

static uint64_t read_memory(irv_ll_parser *p) {
  irv_memory_effects effects = IRV_EFFECTS_NONE;
  // A later release's new kind of memory was part of some older one, so it counts for all of those.
  irv_memory_effects unknown = IRV_EFFECTS_NONE;
  bool saw_place = false;
  do {
    irv_ll_token key;
    if (!take_key(p, &key)) {
      if (saw_place) irv_ll_fail(p, key.start, "the default access must come first");
      effects = IRV_EFFECTS_READ * irv_ll_read_spelling(p, irv_ll_accesses, "an access");
      continue;
    }
    const irv_ll_spelling *place = irv_ll_by_name(irv_ll_memory_places, key.text, key.size);
    irv_memory_effects mask = place ? IRV_EFFECTS_AT(place->number, IRV_ACCESS_READ_WRITE) : 0;
    if (key_is(&key, "target_mem")) {
      irv_ll_need_release(p, key.start, IRV_SINCE_TARGET_MEMORY, "target_mem");
      mask = IRV_EFFECTS_TARGET;
    } else if (!place && !irv_ll_is_from_later_release(p)) {
      irv_ll_seek(p, key.start);
      irv_ll_unfamiliar(p, "kind of memory");
      break;
    }
    saw_place = true;
    const irv_memory_effects allowed =
        IRV_EFFECTS_READ * irv_ll_read_spelling(p, irv_ll_accesses, "an access");
    effects = (effects & ~mask) | (allowed & mask);
    if (!mask) unknown |= allowed;
  } while (take(p, ','));
  return effects | (unknown & ~IRV_EFFECTS_AT(IRV_MEMORY_ARGUMENT, IRV_ACCESS_READ_WRITE));
}

// Reads `outputs|inputs`, or one mode for both.
static uint64_t read_denormal_modes(irv_ll_parser *p) {
  const uint64_t outputs = irv_ll_read_spelling(p, irv_ll_denormal_modes, "a denormal mode");
  return outputs | (take(p, '|') ? irv_ll_read_spelling(p, irv_ll_denormal_modes, "a denormal mode")
                                 : outputs)
                       << 2;
}

static uint64_t read_denormal_environment(irv_ll_parser *p) {
  irv_ll_token key;
  uint64_t all = 0;
  if (!take_key(p, &key)) {
    all = read_denormal_modes(p);
    if (!take(p, ',')) return all | all << 4;
    if (!take_key(p, &key)) irv_ll_expected(p, "'float:'");
  }
  if (!key_is(&key, "float")) irv_ll_fail(p, key.start, "only float can have a mode of its own");
  return all | read_denormal_modes(p) << 4;
}

static uint64_t read_captures(irv_ll_parser *p) {
  uint64_t sets[2] = {0}; // other ways, the return value
  size_t current = 0;
  size_t seen = 0;
  do {
    irv_ll_token key;
    if (take_key(p, &key)) {
      if (current || !key_is(&key, "ret"))
        irv_ll_fail(p, key.start, "only one 'ret:' may stand here");
      current = 1;
      seen = 0;
    }
    const uint32_t part = irv_ll_read_spelling(p, irv_ll_captures, "what is captured");
    if (seen++ && (!part || !sets[current])) irv_ll_fail(p, key.start, "'none' must stand alone");
    sets[current] |= part;
  } while (take(p, ','));
  return sets[0] | sets[current] << 4;
}

static uint64_t read_fp_classes(irv_ll_parser *p) {
  const char *at = here(p);
  uint64_t classes = 0;
  if (looking_at(p, IRV_LL_INTEGER)) {
    classes = irv_ll_read_unsigned(p, 10);
    if (!classes) irv_ll_fail(p, at, "nofpclass must name a class");
    return classes;
  }
  do classes |= irv_ll_read_spelling(p, irv_ll_fp_classes, "a floating-point class");
  while (looking_at(p, IRV_LL_KEYWORD));
  return classes;
}

static uint64_t read_alloc_kinds(irv_ll_parser *p) {
  const char *at = here(p);
  uint64_t kinds = 0;
  for (const char *part = irv_ll_read_string(p)->data;; part++) {
    const size_t size = strcspn(part, ",");
    const irv_ll_spelling *row = irv_ll_by_name(irv_ll_alloc_kinds, part, size);
    if (!row) {
      irv_ll_fail(p, at, "unknown kind of allocation '%.*s'", (int)IRV_MIN(size, 60), part);
      return 0;
    }
    kinds |= row->number;
    part += size;
    if (!*part) return kinds;
  }
}

static uint64_t read_pair(irv_ll_parser *p, irv_attr_kind kind) {
  const char *at = here(p);
  const uint64_t first = irv_ll_read_unsigned(p, 32);
  if (!take(p, ',')) return first << 32 | (kind == IRV_ATTR_ALLOCSIZE ? UINT32_MAX : first);
  const uint64_t second = irv_ll_read_unsigned(p, 32);
  if (kind == IRV_ATTR_ALLOCSIZE && first == second)
    irv_ll_fail(p, at, "allocsize cannot name one parameter twice");
  return first << 32 | second;
}

// Reads the argument of an attribute that holds a number.
static uint64_t read_number(irv_ll_parser *p, irv_attr_kind kind) {
  const bool is_alignment = kind == IRV_ATTR_ALIGN || kind == IRV_ATTR_ALIGNSTACK;
  if ((is_alignment && take(p, '=')) || (kind == IRV_ATTR_ALIGN && !looking_at(p, '(')))
    return irv_align_bytes(irv_ll_read_alignment(p));
  if (kind == IRV_ATTR_UWTABLE && !looking_at(p, '(')) return 2;
  expect(p, '(');
  const char *at = here(p);
  uint64_t number = 0;
  switch (kind) {
  case IRV_ATTR_ALIGN:
  case IRV_ATTR_ALIGNSTACK: number = irv_align_bytes(irv_ll_read_alignment(p)); break;
  case IRV_ATTR_MEMORY: number = read_memory(p); break;
  case IRV_ATTR_CAPTURES: number = read_captures(p); break;
  case IRV_ATTR_DENORMAL_FPENV: number = read_denormal_environment(p); break;
  case IRV_ATTR_NOFPCLASS: number = read_fp_classes(p); break;
  case IRV_ATTR_ALLOCKIND: number = read_alloc_kinds(p); break;
  case IRV_ATTR_ALLOCSIZE:
  case IRV_ATTR_VSCALE_RANGE: number = read_pair(p, kind); break;
  case IRV_ATTR_UWTABLE:
    number = take_word(p, "sync") ? 1 : 2;
    if (number == 2) EXPECT_WORD(p, "async");
    break;
  default:
    number = irv_ll_read_unsigned(p, 64);
    if (!number)
      irv_ll_fail(p, at, "%s takes at least one %s", irv_attr_kinds[kind].name,
                  kind == IRV_ATTR_ZEROEXT || kind == IRV_ATTR_SIGNEXT ? "bit" : "byte");
  }
  expect(p, ')');
  return number;
}

static irv_value *read_bound(irv_ll_parser *p, const irv_type *type) {
  const irv_ll_token *token = &p->lexer.token;
  if (token->kind == IRV_LL_INTEGER && !token->is_big && type->bits < 64 &&
      token->number > (UINT64_C(1) << (type->bits - token->is_negative)) - !token->is_negative)
    irv_ll_fail(p, here(p), "this number does not fit in i%u", type->bits);
  return push_value(p, irv_ll_read_number(p, type));
}

// Reads the argument of `range` or `initializes`, and pushes the bounds.
static void read_bounds(irv_ll_parser *p, irv_attr_kind kind) {
  const char *at = here(p);
  const bool is_list = kind == IRV_ATTR_INITIALIZES;
  expect(p, '(');
  const irv_type *type = is_list ? irv_type_int(p->context, 64) : irv_ll_read_type(p);
  if (!irv_type_is_int(type)) irv_ll_fail(p, at, "a range must have an integer type");
  int64_t reached = INT64_MIN; // no range can end there
  do {
    if (is_list) expect(p, '(');
    const irv_value *low = read_bound(p, type);
    expect(p, ',');
    const irv_value *high = read_bound(p, type);
    if (p->failed) return;
    if (is_list) {
      const int64_t start = (int64_t)irv_const_low_bits(low);
      if ((start <= reached && reached != INT64_MIN) || (int64_t)irv_const_low_bits(high) <= start)
        irv_ll_fail(p, at, "the ranges must be in order, apart and not empty");
      reached = (int64_t)irv_const_low_bits(high);
      expect(p, ')');
    } else if (low == high && low != irv_const_null(type)) {
      irv_ll_fail(p, at, "an empty range is written 0, 0");
    }
  } while (is_list && take(p, ','));
  expect(p, ')');
}

static irv_attr read_attr(irv_ll_parser *p, irv_attr_place place) {
  if (looking_at(p, IRV_LL_STRING)) {
    irv_attr attr = {.kind = IRV_ATTR_STRING, .key = irv_ll_read_string(p)};
    if (take(p, '=')) attr.text = irv_ll_read_string(p);
    if (attr.text && !attr.text->size) attr.text = NULL;
    return attr;
  }
  irv_attr attr = {.kind = (irv_attr_kind)meaning(p, IRV_LL_ATTRS)};
  const irv_attr_info *info = &irv_attr_kinds[attr.kind];
  if (!(info->places & place) && !(attr.kind == IRV_ATTR_ALIGN && place == IRV_ON_FUNCTION))
    irv_ll_fail(p, here(p), "%s is no attribute of a %s", info->name,
                place == IRV_ON_FUNCTION ? "function"
                : place == IRV_ON_RESULT ? "result"
                                         : "parameter");
  if (take_word(p, "nocapture")) return attr;
  if (attr.kind == IRV_ATTR_ELEMENTTYPE && place == IRV_ON_RESULT)
    irv_ll_need_release(p, here(p), IRV_SINCE_RESULT_ELEMENT_TYPE, "elementtype on a result");
  irv_ll_need_release(p, here(p), info->since, info->name);
  advance(p);
  if (info->form == IRV_ATTR_FORM_OPTIONAL && looking_at(p, '(')) {
    irv_ll_need_release(p, here(p), irv_ll_argument_since(attr.kind), "this argument");
    attr.number = read_number(p, attr.kind);
  } else if (info->form == IRV_ATTR_FORM_NUMBER) {
    attr.number = read_number(p, attr.kind);
  } else if (info->form == IRV_ATTR_FORM_TYPE) {
    expect(p, '(');
    attr.type = irv_ll_read_type(p);
    expect(p, ')');
  } else if (info->form == IRV_ATTR_FORM_RANGES) {
    const size_t base = p->values.count;
    read_bounds(p, attr.kind);
    attr.num_bounds = (uint32_t)(p->values.count - base);
    p->values.count = base;
    if (!p->failed)
      attr.bounds =
          irv_pool_copy(&p->pool, p->values.items + base, attr.num_bounds * sizeof(irv_value *));
  }
  return attr;
}

const irv_attr_set *irv_ll_take_attrs(irv_ll_parser *p, irv_attr_place place) {
  irv_memory_effects old_effects = IRV_EFFECTS_ANY;
  p->attrs.count = 0;
  for (;;) {
    const int old = place == IRV_ON_FUNCTION ? meaning(p, IRV_LL_OLD_MEMORY_ATTRS) : -1;
    if (old >= 0) {
      old_effects &= irv_ll_old_memory_attrs[old].number;
      advance(p);
    } else if (place == IRV_ON_FUNCTION && looking_at(p, IRV_LL_GROUP)) {
      IRV_PUSH(p->group_uses, (irv_ll_group_use){NULL, irv_ll_read_id(p).number});
    } else if (meaning(p, IRV_LL_ATTRS) >= 0 || looking_at(p, IRV_LL_STRING)) {
      const irv_attr attr = read_attr(p, place);
      IRV_PUSH(p->attrs, attr);
    } else {
      irv_attr attr;
      if (!irv_ll_take_unfamiliar_attr(p, &attr)) break;
      IRV_PUSH(p->attrs, attr);
    }
  }
  if (old_effects != IRV_EFFECTS_ANY)
    IRV_PUSH(p->attrs, (irv_attr){.kind = IRV_ATTR_MEMORY, .number = old_effects});
  if (!p->attrs.count || p->failed) return NULL;
  return irv_attr_set_get(p->context, p->attrs.items, p->attrs.count);
}

void irv_ll_claim_groups(irv_ll_parser *p, irv_value *owner) {
  for (size_t i = p->group_uses.count; i && !p->group_uses.items[i - 1].owner; i--)
    p->group_uses.items[i - 1].owner = owner;
}

const irv_attr_set *irv_ll_split_alignment(irv_ll_parser *p, const irv_attr_set *set,
                                           irv_align *align) {
  if (!irv_attr_has(set, IRV_ATTR_ALIGN)) return set;
  *align = irv_align_of_bytes(irv_attr_number(set, IRV_ATTR_ALIGN));
  return irv_attr_set_remove(p->context, set, IRV_ATTR_ALIGN);
}

static const irv_attr_set *merged(irv_ll_parser *p, const irv_attr_set *a, const irv_attr_set *b) {
  if (!a || !b) return a ? a : b;
  p->attrs.count = 0;
  for (size_t i = 0; i < a->count; i++) IRV_PUSH(p->attrs, a->items[i]);
  for (size_t i = 0; i < b->count; i++) IRV_PUSH(p->attrs, b->items[i]);
  return irv_attr_set_get(p->context, p->attrs.items, p->attrs.count);
}

void irv_ll_read_group(irv_ll_parser *p) {
  if (!looking_at(p, IRV_LL_GROUP)) irv_ll_expected(p, "a group's number");
  const irv_ll_id id = irv_ll_read_id(p);
  expect(p, '=');
  expect(p, '{');
  const size_t uses = p->group_uses.count;
  const irv_attr_set *set = irv_ll_take_attrs(p, IRV_ON_FUNCTION);
  expect(p, '}');
  if (p->group_uses.count != uses) irv_ll_fail(p, id.at, "a group cannot name another group");
  if (!set) irv_ll_fail(p, id.at, "this group has no attributes");
  void **slot = irv_ll_slot(&p->groups, id);
  if (!*slot) *slot = irv_pool_alloc(&p->pool, sizeof(attr_group));
  attr_group *group = *slot;
  group->set = merged(p, group->set, set);
}

void irv_ll_apply_groups(irv_ll_parser *p) {
  for (size_t i = 0; i < p->group_uses.count && !p->failed; i++) {
    const irv_ll_group_use use = p->group_uses.items[i];
    attr_group *group = *irv_ll_slot(&p->groups, (irv_ll_id){.number = use.group});
    if (!group) continue; // as LLVM does
    irv_global *global = irv_as_global(use.owner);
    const irv_attr_list **list = global ? &global->props.attrs : &irv_as_inst(use.owner)->op.attrs;
    if (!group->has_memo || group->memo_from != *list) {
      const irv_attr_set *set = merged(p, irv_attrs_of_function(*list), group->set);
      *group = (attr_group){group->set, true, *list,
                            irv_attr_list_with(p->context, *list, IRV_ON_FUNCTION, 0, set)};
    }
    *list = group->memo_to;
    if (irv_as_function(use.owner) && irv_attr_has(group->set, IRV_ATTR_ALIGN))
      *list = irv_attr_list_with(
          p->context, *list, IRV_ON_FUNCTION, 0,
          irv_ll_split_alignment(p, irv_attrs_of_function(*list), &global->props.align));
  }
}
