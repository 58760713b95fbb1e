// Named metadata: module flags, and the lists whose form LLVM fixes.
#include "checker/verifier/rules.h"

#include "ir/core/named_md.h"

enum { ERROR = 1, WARNING, REQUIRE, OVERRIDE, APPEND, APPEND_UNIQUE, MAX, MIN };

static bool call_graph_profile(irv_checker *c, const irv_md_node *edges) {
  for (uint32_t i = 0; edges && i < edges->num_operands; i++) {
    const irv_md_node *edge = irv_as_node(irv_node_operand(edges, i));
    IRV_REQUIRE(edge && edge->num_operands == 3 && irv_md_int(irv_node_operand(edge, 2)),
                MODULE_FLAG, "an edge of \"CG Profile\" is a caller, a callee and a count");
    for (uint32_t end = 0; end < 2; end++) {
      const irv_md *md = irv_node_operand(edge, end);
      IRV_REQUIRE(
          !md || (irv_md_value(md) && irv_as_function(irv_strip_pointer_casts(irv_md_value(md)))),
          MODULE_FLAG, "an edge of \"CG Profile\" joins functions");
    }
  }
  return true;
}

// Notes the flag in `scratch`, under its name.
static bool module_flag(irv_checker *c, const irv_md_node *flag) {
  IRV_REQUIRE(flag->num_operands == 3, MODULE_FLAG, "a flag is a behaviour, a name and a value");
  uint64_t behaviour = 0;
  const irv_value *number = irv_md_int(irv_node_operand(flag, 0));
  IRV_REQUIRE(number && irv_const_to_uint(number, &behaviour) && behaviour - 1 < MIN, MODULE_FLAG,
              "a flag's behaviour is a number from 1 to 8");
  const irv_symbol *name = irv_md_text(irv_node_operand(flag, 1));
  IRV_REQUIRE(name, MODULE_FLAG, "a flag's name is a string");
  const irv_md *value = irv_node_operand(flag, 2);
  const irv_md_node *node = irv_as_node(value);
  if (behaviour == REQUIRE) {
    IRV_REQUIRE(node && node->num_operands == 2 && irv_md_text(irv_node_operand(node, 0)),
                MODULE_FLAG, "\"%s\" must require a name and a value", name->data);
    return true;
  }
  IRV_REQUIRE(!irv_map_find(&c->scratch, name), MODULE_FLAG, "\"%s\" is there twice", name->data);
  irv_map_put(&c->scratch, name, (void *)flag);
  int64_t least = 0;
  IRV_REQUIRE(irv_md_int(value) || (behaviour < MAX && !irv_symbol_is(name, "wchar_size") &&
                                    !irv_symbol_is(name, "SemanticInterposition")),
              MODULE_FLAG, "\"%s\" must be an integer", name->data);
  IRV_REQUIRE(behaviour != MIN || !irv_const_to_int(irv_md_int(value), &least) || least >= 0,
              MODULE_FLAG, "\"%s\" cannot be negative", name->data);
  IRV_REQUIRE(node || (behaviour != APPEND && behaviour != APPEND_UNIQUE), MODULE_FLAG,
              "\"%s\" is appended to, so it must be a node", name->data);
  IRV_REQUIRE(!irv_symbol_is(name, "Linker Options") ||
                  irv_named_md_find(c->module, "llvm.linker.options"),
              MODULE_FLAG, "\"Linker Options\" has become !llvm.linker.options");
  return !irv_symbol_is(name, "CG Profile") || call_graph_profile(c, node);
}

static bool has_flag(const irv_checker *c, const char *name) {
  const irv_symbol *symbol = irv_symbol_find(c->module->context, name, strlen(name));
  return symbol && irv_map_find(&c->scratch, symbol);
}

static bool module_flags(irv_checker *c, const irv_named_md *flags) {
  irv_map_clear(&c->scratch);
  for (size_t i = 0; i < flags->count; i++)
    if (!module_flag(c, irv_named_md_operand(flags, i))) return false;
  for (size_t i = 0; i < flags->count; i++) {
    const irv_md_node *flag = irv_named_md_operand(flags, i);
    if (irv_const_low_bits(irv_md_int(irv_node_operand(flag, 0))) != REQUIRE) continue;
    const irv_md_node *pair = irv_as_node(irv_node_operand(flag, 2));
    const irv_symbol *name = irv_md_text(irv_node_operand(pair, 0));
    const irv_md_node *other = irv_map_get(&c->scratch, name);
    IRV_REQUIRE(other && irv_node_operand(other, 2) == irv_node_operand(pair, 1), MODULE_FLAG,
                "\"%s\" does not have the value that another flag requires", name->data);
  }
  IRV_REQUIRE_SINCE(19,
                    has_flag(c, "aarch64-elf-pauthabi-platform") ==
                        has_flag(c, "aarch64-elf-pauthabi-version"),
                    MODULE_FLAG, "pauthabi's platform and version go together");
  return true;
}

static bool entry(irv_checker *c, const irv_symbol *name, const irv_md_node *node) {
  if (irv_symbol_is(name, "llvm.ident") || irv_symbol_is(name, "llvm.commandline"))
    IRV_REQUIRE(node->num_operands == 1 && irv_md_text(irv_node_operand(node, 0)), NAMED_METADATA,
                "each entry of !%s holds one string", name->data);
  if (irv_symbol_is(name, "llvm.dbg.cu"))
    IRV_REQUIRE(node->kind == IRV_NODE_COMPILE_UNIT, DEBUG_UNIT, "!llvm.dbg.cu lists units");
  return c->llvm < IRV_SINCE_ERRNO_TBAA || !irv_symbol_is(name, "llvm.errno.tbaa") ||
         irv_rule_tbaa(c, node);
}

void irv_rule_module_metadata(irv_checker *c) {
  c->at = NULL;
  for (const irv_named_md *list = c->module->first_named_md; list; list = list->next) {
    const bool is_debug = irv_symbol_starts_with(list->name, "llvm.dbg.");
    if (is_debug && !irv_symbol_is(list->name, "llvm.dbg.cu"))
      irv_check_fail(c, IRV_INV_DEBUG_UNIT, "the name !%s is reserved", list->name->data);
    if (irv_symbol_is(list->name, "llvm.module.flags")) module_flags(c, list);
    if (c->llvm >= IRV_SINCE_ERRNO_TBAA && !list->count &&
        irv_symbol_is(list->name, "llvm.errno.tbaa"))
      irv_check_fail(c, IRV_INV_NAMED_METADATA, "!llvm.errno.tbaa cannot be empty");
    for (size_t i = 0; i < list->count; i++) {
      const irv_md_node *node = irv_named_md_operand(list, i);
      entry(c, list->name, node);
      irv_rule_reach_node(c, node, !is_debug && !irv_symbol_is(list->name, "llvm.gcov"));
    }
  }
}
