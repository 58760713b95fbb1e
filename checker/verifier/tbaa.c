// Type-based alias analysis: an access tag, and the path from its base type to its access type.
#include "checker/verifier/rules.h"

static const irv_md_node *node_at(const irv_md_node *node, uint32_t index) {
  return index < node->num_operands ? irv_as_node(irv_node_operand(node, index)) : NULL;
}

// Stores the number at `index`, and returns its width; 0 if there is none.
static uint32_t number_at(const irv_md_node *node, uint32_t index, uint64_t *number) {
  const irv_value *value =
      index < node->num_operands ? irv_md_int(irv_node_operand(node, index)) : NULL;
  if (value) *number = irv_const_low_bits(value);
  return value ? value->type->bits : 0;
}

static bool is_root(const irv_md_node *type) { return type->num_operands < 2; }

// A scalar is a name, a parent and perhaps a zero, and so on up to a root.
static bool is_scalar(const irv_md_node *type) {
  irv_cycle_guard guard = {0};
  do {
    uint64_t offset = 0;
    if (is_root(type) || type->num_operands > 3 || !irv_md_text(irv_node_operand(type, 0)) ||
        (type->num_operands == 3 && (!number_at(type, 2, &offset) || offset)) ||
        irv_cycle_found(&guard, type))
      return false;
    type = node_at(type, 1);
  } while (type && !is_root(type));
  return type;
}

// Moves from a type to its field at `offset`. In the sized format a type starts with its parent,
// size and name, and each field has a size too.
static bool descend(irv_checker *c, const irv_md_node **type, uint64_t *offset, uint32_t bits,
                    bool sized) {
  const irv_md_node *from = *type;
  uint64_t number = 0;
  if (from->num_operands == 2) {
    IRV_REQUIRE(is_scalar(from), TBAA, "a scalar type is malformed");
    *type = node_at(from, 1);
    return true;
  }
  const uint32_t step = sized ? 3 : 2;
  IRV_REQUIRE(sized ? from->num_operands % 3 == 0 && number_at(from, 1, &number)
                    : from->num_operands % 2 && irv_md_text(irv_node_operand(from, 0)),
              TBAA, "a struct type is malformed");
  *type = sized && from->num_operands == 3 ? node_at(from, 0) : NULL;
  uint64_t last = 0;
  uint64_t start = 0;
  for (uint32_t i = sized ? 3 : 1; i < from->num_operands; i += step, last = number) {
    IRV_REQUIRE(node_at(from, i) && (!sized || number_at(from, i + 2, &number)) &&
                    number_at(from, i + 1, &number) == bits && number >= last,
                TBAA, "fields are types with ascending offsets, as wide as the tag's");
    if (number > *offset) continue;
    *type = node_at(from, i);
    start = number;
  }
  IRV_REQUIRE(*type, TBAA, "no field lies at the tag's offset");
  *offset -= start;
  return true;
}

bool irv_rule_tbaa(irv_checker *c, const irv_md_node *tag) {
  if (!irv_check_mark(c, tag, IRV_MARK_TBAA_TAG)) return true;
  IRV_REQUIRE(tag->num_operands, TBAA, "the tag is empty");
  const irv_md_node *type = node_at(tag, 0);
  // LLVM reads a bare type as the tag for the whole of it.
  if (!type || tag->num_operands < 3) {
    IRV_REQUIRE(tag->num_operands == 3 ? node_at(tag, 1) != NULL : is_scalar(tag), TBAA,
                "the tag is neither a path nor a scalar type");
    return true;
  }
  const irv_md_node *access = node_at(tag, 1);
  IRV_REQUIRE(access, TBAA, "the access type is no node");
  const bool sized = access->num_operands >= 3 && node_at(access, 0);
  const uint32_t fixed = sized ? 4 : 3;
  uint64_t number = 0;
  IRV_REQUIRE(tag->num_operands - fixed <= 1 && (!sized || number_at(tag, 3, &number)), TBAA,
              "the tag has the wrong operands");
  IRV_REQUIRE(tag->num_operands == fixed || (number_at(tag, fixed, &number) && number <= 1), TBAA,
              "whether the memory is constant is 0 or 1");
  IRV_REQUIRE(sized || is_scalar(access), TBAA, "the access type is no scalar");
  uint64_t offset = 0;
  const uint32_t bits = number_at(tag, 2, &offset);
  IRV_REQUIRE(bits, TBAA, "the offset is no integer");
  irv_cycle_guard guard = {0};
  while (!is_root(type)) {
    IRV_REQUIRE(!irv_cycle_found(&guard, type), TBAA, "a type contains itself");
    IRV_REQUIRE(!offset || (type != access && !is_scalar(type)), TBAA,
                "the offset leads into the middle of a scalar");
    const bool arrived = type == access;
    if (!descend(c, &type, &offset, bits, sized)) return false;
    if (arrived) return true;
  }
  return irv_check_fail(c, IRV_INV_TBAA, "the path does not pass the access type");
}
