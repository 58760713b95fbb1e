// The top level of a module, and the reader's entry points.
#include "ir/core/context_impl.h"
#include "ir/core/layout.h"
#include "ir/core/triple.h"
#include "ir/text/parser.h"

// Small numbers are kept in arrays. A function's is cleared for each, so it stays short.
enum { DENSE_IDS = 4096, BYTES_FOR_A_NODE = 8 };

static irv_ll_parser *parser_create(irv_module *module, const char *text, size_t size,
                                    const irv_parse_options *options, irv_diagnostic *diagnostic) {
  irv_ll_parser *p = IRV_NEW(irv_ll_parser);
  p->context = module->context;
  p->module = module;
  p->text = p->types_scanned = text;
  p->diagnostic = diagnostic;
  if (options) p->options = *options;
  if (!p->options.name) p->options.name = "<input>";
  p->locals.values.dense_limit = p->groups.dense_limit = DENSE_IDS;
  p->nodes.dense_limit = size / BYTES_FOR_A_NODE;
  diagnostic->status = IRV_TEXT_OK;
  irv_ll_lexer_start(&p->lexer, text, size);
  return p;
}

// Reports what was never defined, and leaves no placeholder or temporary node behind.
static void parser_finish(irv_ll_parser *p) {
  irv_ll_finish_types(p);
  irv_ll_finish_block_addresses(p);
  irv_ll_close_scope(p, &p->globals);
  irv_ll_finish_nodes(p);
}

// Returns whether all went well.
static bool parser_destroy(irv_ll_parser *p) {
  const bool succeeded = !p->failed;
  irv_ll_ids *ids[] = {&p->globals.values, &p->locals.values, &p->types,
                       &p->nodes,          &p->groups,        &p->block_addresses};
  for (size_t i = 0; i < IRV_COUNT_OF(ids); i++) irv_ll_ids_free(ids[i]);
  void *arrays[] = {p->globals.forwards.items,
                    p->locals.forwards.items,
                    p->all_block_addresses.items,
                    p->type_uses.items,
                    p->missing_types.items,
                    p->forward_nodes.items,
                    p->unfinished_nodes.items,
                    p->group_uses.items,
                    p->comdat_uses.items,
                    p->initializers.items,
                    p->values.items,
                    p->members.items,
                    p->mds.items,
                    p->numbers.items,
                    p->sets.items,
                    p->attrs.items,
                    p->bundles.items,
                    p->argument_ids.items,
                    p->scratch.data,
                    p->spelled[0].data,
                    p->spelled[1].data};
  for (size_t i = 0; i < IRV_COUNT_OF(arrays); i++) free(arrays[i]);
  irv_map_free(&p->block_address_at);
  irv_map_free(&p->defined_comdats);
  irv_pool_free(&p->pool);
  free(p);
  return succeeded;
}

static const irv_symbol *read_setting(irv_ll_parser *p) {
  expect(p, '=');
  const irv_symbol *text = irv_ll_read_string(p);
  return text->size ? text : NULL;
}

static void take_layout_from_triple(irv_module *module, unsigned llvm) {
  if (!module->triple || (llvm && llvm < IRV_SINCE_LAYOUT_FROM_TRIPLE)) return;
  // opt takes an architecture that is left out or "unknown" for no target at all.
  const size_t size = strcspn(module->triple->data, "-");
  if (!size || (size == strlen("unknown") && !memcmp(module->triple->data, "unknown", size)))
    return;
  const irv_layout *layout = irv_layout_of_triple(module->context, module->triple, llvm);
  module->layout_origin = layout ? IRV_LAYOUT_FROM_TRIPLE : IRV_LAYOUT_UNKNOWN;
  if (layout) module->layout = layout;
}

// Reads the lines that must come first, since the data layout decides how the rest is read.
static void read_target(irv_ll_parser *p) {
  irv_module *module = p->module;
  const irv_symbol *layout = NULL;
  const char *at = here(p);
  for (;;) {
    if (take_word(p, "source_filename")) {
      module->source_filename = read_setting(p);
    } else if (!take_word(p, "target")) {
      break;
    } else if (take_word(p, "triple")) {
      module->triple = read_setting(p);
    } else {
      at = here(p);
      if (!take_word(p, "datalayout")) irv_ll_expected(p, "'triple' or 'datalayout'");
      layout = read_setting(p);
    }
  }
  if (p->options.layout) layout = irv_intern_text(p->context, p->options.layout);
  if (!layout) {
    take_layout_from_triple(module, p->options.llvm);
    return;
  }
  module->layout_origin = IRV_LAYOUT_STATED;
  const char *error = NULL;
  const irv_layout *parsed = irv_layout_get(p->context, layout, &error);
  if (parsed)
    module->layout = parsed;
  else
    irv_ll_fail(p, at, "invalid data layout: %s", error);
}

// Reads `(target_features: "...", target_cpu: "...")`, if it is there.
static void read_assembly_properties(irv_ll_parser *p, irv_assembly_part *part) {
  if (!take(p, '(')) return;
  irv_ll_need_release(p, here(p), IRV_SINCE_ASSEMBLY_PROPERTIES, "a property of module asm");
  do {
    const bool is_cpu = token_is(p, IRV_LL_LABEL, "target_cpu");
    if (!is_cpu && !token_is(p, IRV_LL_LABEL, "target_features")) irv_ll_unfamiliar(p, "property");
    advance(p);
    *(is_cpu ? &part->cpu : &part->features) = irv_ll_read_string(p);
  } while (take(p, ','));
  expect(p, ')');
}

static void read_assembly(irv_ll_parser *p, irv_buffer *assembly) {
  EXPECT_WORD(p, "asm");
  irv_assembly_part part = {assembly->size};
  read_assembly_properties(p, &part);
  irv_assembly_part *last = p->last_assembly_part;
  if (last ? last->cpu != part.cpu || last->features != part.features : part.cpu || part.features) {
    p->last_assembly_part = irv_pool_copy(&p->context->pool, &part, sizeof part);
    *(last ? &last->next : &p->module->assembly_parts) = p->last_assembly_part;
  }
  do {
    const irv_symbol *line = irv_ll_read_string(p);
    irv_buffer_add(assembly, line->data, line->size);
    if (assembly->size && assembly->data[assembly->size - 1] != '\n')
      irv_buffer_putc(assembly, '\n');
  } while (looking_at(p, IRV_LL_STRING));
}

// Passes over an entry of a ThinLTO summary, which is no part of the module.
static void skip_summary(irv_ll_parser *p) {
  expect(p, '=');
  if (!take(p, IRV_LL_LABEL)) irv_ll_expected(p, "a kind of summary");
  if (take(p, IRV_LL_INTEGER)) return;
  expect(p, '(');
  for (size_t depth = 1; depth && !p->failed; advance(p)) {
    if (looking_at(p, IRV_LL_END) || looking_at(p, IRV_LL_BAD)) irv_ll_expected_char(p, ')');
    depth += looking_at(p, '(');
    depth -= looking_at(p, ')');
  }
}

static void read_entity(irv_ll_parser *p, irv_buffer *assembly) {
  if (looking_at(p, '!'))
    irv_ll_read_node_definition(p);
  else if (token_is(p, IRV_LL_KEYWORD, "define") || token_is(p, IRV_LL_KEYWORD, "declare"))
    irv_ll_read_function_leniently(p);
  else if (looking_at(p, IRV_LL_GLOBAL))
    irv_ll_read_global(p);
  else if (looking_at(p, IRV_LL_LOCAL))
    irv_ll_read_type_definition(p);
  else if (looking_at(p, IRV_LL_MD_NAME))
    irv_ll_read_named_md(p);
  else if (looking_at(p, IRV_LL_COMDAT))
    irv_ll_read_comdat(p);
  else if (take(p, IRV_LL_SUMMARY))
    skip_summary(p);
  else if (take_word(p, "attributes"))
    irv_ll_read_group(p);
  else if (take_word(p, "module"))
    read_assembly(p, assembly);
  else if (take_word(p, "source_filename"))
    p->module->source_filename = read_setting(p);
  else if (token_is(p, IRV_LL_KEYWORD, "target"))
    irv_ll_fail(p, here(p), "the target must be given before anything else");
  else if (!irv_ll_take_use_list_order(p))
    irv_ll_expected(p, "a function, a global, a type or metadata");
}

// clang signs its output, which shows the release even where no new spelling does. Returns 0 if it
// has not, or if it is Apple's, which has numbers of its own.
static unsigned signed_release(const char *text, size_t size) {
  const char *list = memmem(text, size, "\n!llvm.ident = ", strlen("\n!llvm.ident = "));
  const char *at = list ? strstr(list, "clang version ") : NULL;
  if (!at || !memcmp(at - strlen("Apple "), "Apple ", strlen("Apple "))) return 0;
  return (unsigned)IRV_MIN(strtoul(at + strlen("clang version "), NULL, 10), UINT8_MAX);
}

static void read_module(irv_ll_parser *p) {
  irv_buffer assembly = {0};
  read_target(p);
  while (!looking_at(p, IRV_LL_END)) read_entity(p, &assembly);
  if (assembly.size) p->module->assembly = irv_intern(p->context, assembly.data, assembly.size);
  irv_buffer_free(&assembly);
  irv_ll_finish_globals(p);
  irv_ll_apply_groups(p);
  if (!p->failed) irv_ll_declare_intrinsics(p);
  parser_finish(p);
  if (!p->failed) irv_ll_upgrade(p);
}

static bool starts_with(const char *text, size_t size, const char *mark) {
  return size >= strlen(mark) && memcmp(text, mark, strlen(mark)) == 0;
}

// Returns why the bytes are no text of LLVM's at all, or NULL.
static const char *why_unreadable(const char *text, size_t size) {
  if (size > IRV_MAX_TEXT_BYTES) return "the text is past the limit of 1 GiB";
  if (starts_with(text, size, "\xFF\xFE") || starts_with(text, size, "\xFE\xFF") ||
      (size >= 4 && !text[0] != !text[1] && !text[2] != !text[3]))
    return "the text is in UTF-16 or UTF-32; save it as UTF-8";
  if (starts_with(text, size, "BC\xC0\xDE")) return "this is bitcode, not text";
  if (starts_with(text, size, "\x1F\x8B")) return "this is compressed with gzip; unpack it first";
  return starts_with(text, size, "\177ELF") ? "this is an object file, not LLVM IR" : NULL;
}

irv_module *irv_ll_parse_terminated(irv_context *context, const char *text, size_t size,
                                    const irv_parse_options *options, irv_diagnostic *diagnostic) {
  const char *unreadable = why_unreadable(text, size);
  if (unreadable) {
    irv_diagnostic_set(diagnostic, IRV_TEXT_UNREADABLE, options ? options->name : NULL, "%s",
                       unreadable);
    return NULL;
  }
  const size_t mark = starts_with(text, size, "\xEF\xBB\xBF") ? 3 : 0;
  irv_module *module = irv_module_create(context);
  irv_ll_parser *p = parser_create(module, text + mark, size - mark, options, diagnostic);
  const unsigned producer = p->options.llvm ? 0 : signed_release(text, size);
  irv_ll_note_release(p, producer);
  if (module->written_by) p->options.llvm = producer;
  read_module(p);
  if (parser_destroy(p)) return module;
  irv_module_destroy(module);
  return NULL;
}

irv_module *irv_parse(irv_context *context, const char *text, size_t size,
                      const irv_parse_options *options, irv_diagnostic *diagnostic) {
  irv_buffer copy = {0};
  if (size <= IRV_MAX_TEXT_BYTES) irv_buffer_add(&copy, text, size);
  irv_module *module =
      irv_ll_parse_terminated(context, irv_buffer_text(&copy), size, options, diagnostic);
  irv_buffer_free(&copy);
  return module;
}

// Ends the reading of a fragment, and returns whether all went well.
static bool finish_fragment(irv_ll_parser *p) {
  if (!looking_at(p, IRV_LL_END)) irv_ll_expected(p, "nothing more");
  parser_finish(p);
  return parser_destroy(p);
}

const irv_type *irv_parse_type(irv_context *context, const char *text, irv_diagnostic *diagnostic) {
  irv_module *module = irv_module_create(context);
  irv_ll_parser *p = parser_create(module, text, strlen(text), NULL, diagnostic);
  const irv_type *type = irv_ll_read_result_type(p);
  if (!finish_fragment(p)) type = NULL;
  irv_module_destroy(module);
  return type;
}

irv_value *irv_parse_constant(irv_module *module, const irv_type *type, const char *text,
                              irv_diagnostic *diagnostic) {
  irv_ll_parser *p = parser_create(module, text, strlen(text), NULL, diagnostic);
  irv_value *value = type ? irv_ll_read_constant(p, type) : irv_ll_read_typed_constant(p);
  return finish_fragment(p) ? value : NULL;
}
