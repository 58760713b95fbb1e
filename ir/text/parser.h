// The inside of the reader.
//
// The first failure is kept, and ends the input. From then on each function returns something
// harmless (i1, poison, an empty tuple) rather than NULL, so a caller need only look at `failed`
// before it relies on what it read.
#pragma once

#include "ir/core/constant.h"
#include "ir/core/debug_info.h"
#include "ir/support/map.h"
#include "ir/support/pool.h"
#include "ir/support/vec.h"
#include "ir/text/lexer.h"
#include "ir/text/parse.h"

// What follows a sigil: a name, or else a number.
typedef struct irv_ll_id {
  const irv_symbol *name;
  uint32_t number;
  const char *at;
} irv_ll_id;

// A map from ids to pointers.
typedef struct irv_ll_ids {
  IRV_VEC(void *) dense; // numbers below `dense_limit`
  size_t dense_limit;
  irv_map sparse;
} irv_ll_ids;

// The globals of a module, or the locals of a function.
typedef struct irv_ll_scope {
  irv_ll_ids values; // numbered ones and forward references; the IR itself finds other names
  IRV_VEC(irv_ll_id) forwards;
  size_t unresolved;
  uint32_t next_number;
} irv_ll_scope;

typedef struct irv_ll_group_use {
  irv_value *owner; // a global or a call
  uint32_t group;
} irv_ll_group_use;

typedef struct irv_ll_initializer {
  irv_global *variable;
  const char *at;
} irv_ll_initializer;

typedef struct irv_ll_parser {
  irv_ll_lexer lexer;
  irv_context *context;
  irv_module *module;
  irv_function *function; // whose body is being read
  const char *text;
  irv_parse_options options;
  irv_diagnostic *diagnostic;
  bool failed;
  bool comma_taken; // irv_ll_take_comma() met the one that starts the attachments
  bool saw_tbaa;
  const char *first_record;
  uint32_t depth;
  irv_pool pool;

  irv_ll_scope globals;
  irv_ll_scope locals;
  irv_ll_ids types;
  irv_ll_ids nodes;
  irv_ll_ids groups;
  irv_ll_ids block_addresses; // for each function not yet read, the ones that wait for it
  irv_map block_address_at;
  IRV_VEC(struct irv_ll_block_address *) all_block_addresses;
  IRV_VEC(irv_ll_id) type_uses; // of types that had no known definition
  IRV_VEC(irv_ll_id) missing_types;
  const char *types_scanned; // all type definitions before this are known
  IRV_VEC(uint32_t) forward_nodes;
  size_t undefined_nodes;
  IRV_VEC(irv_md_node *) unfinished_nodes;
  IRV_VEC(irv_ll_group_use) group_uses;
  IRV_VEC(irv_ll_id) comdat_uses;
  irv_map defined_comdats;
  irv_assembly_part *last_assembly_part;

  // An initialiser that names later globals is read again at the end. Placeholders would rebuild a
  // table of N functions N times.
  bool may_postpone;
  bool postponed;
  IRV_VEC(irv_ll_initializer) initializers;

  // Stacks for the lists being read. Each reader pops what it pushed.
  IRV_VEC(irv_value *) values;
  IRV_VEC(const irv_type *) members;
  IRV_VEC(irv_md *) mds;
  IRV_VEC(uint64_t) numbers;
  IRV_VEC(const irv_attr_set *) sets;
  IRV_VEC(irv_attr) attrs;
  IRV_VEC(irv_bundle) bundles;
  IRV_VEC(irv_ll_id) argument_ids;
  irv_buffer scratch;
  irv_buffer spelled[2];
  unsigned next_spelled;
} irv_ll_parser;

// parser.c: failures, and the small things that every part reads.

// Fails with a message about the text at `at`.
void irv_ll_fail(irv_ll_parser *p, const char *at, const char *format, ...) IRV_PRINTF(3, 4);

// Fails because the present token is a name of some `kind` that irvet does not know.
void irv_ll_unfamiliar(irv_ll_parser *p, const char *kind);

// Fails because the present token is not `what`.
void irv_ll_expected(irv_ll_parser *p, const char *what);

// Fails because the present token is not this punctuation.
void irv_ll_expected_char(irv_ll_parser *p, char c);

// Each fails because the text at `at` is past a limit: the one that `message` names, or nesting's.
void irv_ll_past_limit(irv_ll_parser *p, const char *at, const char *message);
void irv_ll_too_deep(irv_ll_parser *p, const char *at);

// Notes that the text uses something that came with release `since`.
static inline void irv_ll_note_release(irv_ll_parser *p, unsigned since) {
  if (since > IRV_LLVM_DEFAULT && since > p->module->written_by) p->module->written_by = since;
}

// Likewise, but fails if the text is known to be from an earlier release, which lacks `what`.
void irv_ll_need_release(irv_ll_parser *p, const char *at, unsigned since, const char *what);

// Each returns a text for a message. The last two stay valid.
const char *irv_ll_spell_type(irv_ll_parser *p, const irv_type *type);
const char *irv_ll_spell_id(irv_ll_parser *p, char sigil, irv_ll_id id);

// Continues reading at `at`, the start of a token.
void irv_ll_seek(irv_ll_parser *p, const char *at);

// Returns the present token's text, with escapes undone.
const irv_symbol *irv_ll_token_symbol(irv_ll_parser *p);

// Each reads that token. A number may have `bits` bits; an alignment is a power of two.
irv_ll_id irv_ll_read_id(irv_ll_parser *p);
const irv_symbol *irv_ll_read_string(irv_ll_parser *p);
uint64_t irv_ll_read_unsigned(irv_ll_parser *p, unsigned bits);
int64_t irv_ll_read_signed(irv_ll_parser *p, unsigned bits);
irv_align irv_ll_read_alignment(irv_ll_parser *p);

// Reads a keyword of `table` if there is one, and returns its number; else `otherwise`.
uint32_t irv_ll_take_spelling(irv_ll_parser *p, const irv_ll_spelling *table, uint32_t otherwise);

// Reads a keyword of `table`, and returns its number.
uint32_t irv_ll_read_spelling(irv_ll_parser *p, const irv_ll_spelling *table, const char *what);

// Reads `addrspace(N)` if it is there, and returns N; else `otherwise`.
uint32_t irv_ll_take_address_space(irv_ll_parser *p, uint32_t otherwise);

// Reads a calling convention if there is one.
uint16_t irv_ll_take_convention(irv_ll_parser *p);

// Reads a comma, and says whether there was one with more than attachments after it.
bool irv_ll_take_comma(irv_ll_parser *p);

static inline const char *here(const irv_ll_parser *p) { return p->lexer.token.start; }
static inline void advance(irv_ll_parser *p) { irv_ll_lex(&p->lexer); }
static inline bool looking_at(const irv_ll_parser *p, int kind) {
  return p->lexer.token.kind == kind;
}

static inline bool token_is(const irv_ll_parser *p, int kind, const char *text) {
  const irv_ll_token *token = &p->lexer.token;
  return token->kind == kind && token->size == strlen(text) &&
         memcmp(token->text, text, strlen(text)) == 0;
}

static inline bool take(irv_ll_parser *p, int kind) {
  return looking_at(p, kind) && (advance(p), true);
}

static inline bool take_word(irv_ll_parser *p, const char *word) {
  return token_is(p, IRV_LL_KEYWORD, word) && (advance(p), true);
}

static inline void expect(irv_ll_parser *p, char c) {
  if (!take(p, c)) irv_ll_expected_char(p, c);
}

#define EXPECT_WORD(p, word) (take_word(p, word) ? (void)0 : irv_ll_expected(p, "'" word "'"))

// Returns the present keyword's number in a table, or -1.
static inline int meaning(const irv_ll_parser *p, irv_ll_vocabulary vocabulary) {
  return looking_at(p, IRV_LL_KEYWORD) ? p->lexer.token.word->meanings[vocabulary] - 1 : -1;
}

// Reads a keyword of a table, and returns its number.
static inline unsigned expect_meaning(irv_ll_parser *p, irv_ll_vocabulary vocabulary,
                                      const char *what) {
  const int number = meaning(p, vocabulary);
  if (number < 0) irv_ll_expected(p, what);
  advance(p);
  return number < 0 ? 0 : (unsigned)number;
}

// Steps into one more level of nesting; `p->depth--` steps out. What `may_be_leaf`, as a type may
// be i8, does not itself count against the limit.
static inline void descend(irv_ll_parser *p, bool may_be_leaf) {
  if (++p->depth > IRV_MAX_NESTING + (uint32_t)may_be_leaf) irv_ll_too_deep(p, here(p));
}

// parse_names.c: names, numbers and forward references of values.

// Returns where a map keeps `id`. The place moves when another is added.
void **irv_ll_slot(irv_ll_ids *ids, irv_ll_id id);
void irv_ll_ids_free(irv_ll_ids *ids);

// Returns the global or local of this id, which may be a forward reference; else NULL.
irv_value *irv_ll_find(irv_ll_parser *p, irv_ll_scope *scope, irv_ll_id id);

// Returns the value of this id and type, or a forward reference to it.
irv_value *irv_ll_use(irv_ll_parser *p, irv_ll_scope *scope, irv_ll_id id, const irv_type *type);

// Returns the id of the next unnamed value.
irv_ll_id irv_ll_next_id(const irv_ll_parser *p, const irv_ll_scope *scope);

// Gives `value` its id, and resolves forward references to it.
void irv_ll_define(irv_ll_parser *p, irv_ll_scope *scope, irv_ll_id id, irv_value *value);

// Appends the block of this id to the function.
irv_block *irv_ll_define_block(irv_ll_parser *p, irv_ll_id id);

// Fails if a value of the scope was never defined, and empties the scope.
void irv_ll_close_scope(irv_ll_parser *p, irv_ll_scope *scope);

// Reads what follows `blockaddress`.
irv_value *irv_ll_read_block_address(irv_ll_parser *p, const irv_type *type);

// Resolves the block addresses that wait for the present function, whose id this is.
void irv_ll_resolve_block_addresses(irv_ll_parser *p, irv_ll_id function);

// Fails if a block address is still waiting.
void irv_ll_finish_block_addresses(irv_ll_parser *p);

// parse_type.c

// Each reads a type: any but void, or any.
const irv_type *irv_ll_read_type(irv_ll_parser *p);
const irv_type *irv_ll_read_result_type(irv_ll_parser *p);

// Fails unless the type at `at` may be a function's result, or a parameter.
void irv_ll_check_result_type(irv_ll_parser *p, const char *at, const irv_type *type);
void irv_ll_check_parameter_type(irv_ll_parser *p, const char *at, const irv_type *type);

// Reads `%name = type ...`.
void irv_ll_read_type_definition(irv_ll_parser *p);

// Fails if a type that was only pointed to was never defined.
void irv_ll_finish_types(irv_ll_parser *p);

// parse_number.c

// Reads an integer of any size.
void irv_ll_read_big(irv_ll_parser *p, mpz_t result);

// Reads an integer or floating-point literal as a constant of `type`.
irv_value *irv_ll_read_number(irv_ll_parser *p, const irv_type *type);

// parse_value.c

// Each reads a value: of a known type, or after its type.
irv_value *irv_ll_read_value(irv_ll_parser *p, const irv_type *type);
irv_value *irv_ll_read_operand(irv_ll_parser *p);

// Likewise, for a constant.
irv_value *irv_ll_read_constant(irv_ll_parser *p, const irv_type *type);
irv_value *irv_ll_read_typed_constant(irv_ll_parser *p);

// Returns the value that stands in after a failure.
irv_value *irv_ll_no_value(irv_ll_parser *p);

// Pushes a value, whose reading may itself have used the stack.
static inline irv_value *push_value(irv_ll_parser *p, irv_value *value) {
  IRV_PUSH(p->values, value);
  return value;
}

// parse_operation.c: what instructions and constant expressions share.

// Reads the flags that `allowed` has.
irv_flags irv_ll_take_flags(irv_ll_parser *p, irv_flags allowed);

// Reads a comparison's predicate.
irv_predicate irv_ll_read_predicate(irv_ll_parser *p, irv_opcode code);

// Reads the path of an extractvalue or insertvalue, from its first comma on.
const irv_indices *irv_ll_read_path(irv_ll_parser *p);

// Checks the operands from `base` on the stack, and returns the type of the result. `written` is
// that type where the text gives it, else NULL.
const irv_type *irv_ll_check_operation(irv_ll_parser *p, const char *at, const irv_operation *op,
                                       size_t base, const irv_type *written);

// Reads a constant expression, from its opcode on.
irv_value *irv_ll_read_expression(irv_ll_parser *p);

// parse_attribute.c

// Reads any attributes of one place. A function's leave each `#group` in `group_uses`.
const irv_attr_set *irv_ll_take_attrs(irv_ll_parser *p, irv_attr_place place);

// Names the owner of the groups that were met since the last call.
void irv_ll_claim_groups(irv_ll_parser *p, irv_value *owner);

// Returns a function's attributes without `align`, which it stores.
const irv_attr_set *irv_ll_split_alignment(irv_ll_parser *p, const irv_attr_set *set,
                                           irv_align *align);

// Reads what follows `attributes`.
void irv_ll_read_group(irv_ll_parser *p);

// Adds each group's attributes to its users.
void irv_ll_apply_groups(irv_ll_parser *p);

// parse_metadata.c and parse_debug_info.c

// Reads any metadata but `null`. With `allow_local`, it may name values of the function.
irv_md *irv_ll_read_md(irv_ll_parser *p, bool allow_local);

// Reads a reference to a node, or a node in place.
irv_md_node *irv_ll_read_node(irv_ll_parser *p);

// Reads `{...}`, and pushes the operands.
void irv_ll_read_md_list(irv_ll_parser *p);

// Reads a node that starts with its kind, as !DIFile(...).
irv_md_node *irv_ll_read_debug_node(irv_ll_parser *p, irv_storage storage);

// Returns a node with these contents. One with a forward reference is finished at the end.
irv_md_node *irv_ll_make_node(irv_ll_parser *p, const irv_node_spec *spec, irv_storage storage);

// Reads `!kind !node` and attaches it.
void irv_ll_read_attachment(irv_ll_parser *p, irv_value *owner);

// Each reads that: `#dbg_value(...)`, `!0 = ...` and `!name = !{...}`.
void irv_ll_read_record(irv_ll_parser *p, irv_block *block);
void irv_ll_read_node_definition(irv_ll_parser *p);
void irv_ll_read_named_md(irv_ll_parser *p);

// Fails if a node was never defined, and leaves no temporary node.
void irv_ll_finish_nodes(irv_ll_parser *p);

// parse_global.c, parse_body.c, parse_inst.c and parse_call.c

// Each reads one top-level entity.
void irv_ll_read_global(irv_ll_parser *p);
void irv_ll_read_function(irv_ll_parser *p);
void irv_ll_read_comdat(irv_ll_parser *p);

// Reads the postponed initialisers, and fails if a comdat was never defined.
void irv_ll_finish_globals(irv_ll_parser *p);

// Reads `{...}`, the body of the function with this id. Its arguments' are in `argument_ids`.
void irv_ll_read_body(irv_ll_parser *p, irv_function *function, irv_ll_id id);

// Reads a `uselistorder` or `uselistorder_bb` directive if there is one. It has no effect.
bool irv_ll_take_use_list_order(irv_ll_parser *p);

// Reads an instruction without its name or attachments, and appends it. NULL after a failure.
irv_inst *irv_ll_read_inst(irv_ll_parser *p, irv_block *block);

// Each reads `label %name`, or a list of those in brackets, and pushes the blocks.
void irv_ll_read_label(irv_ll_parser *p);
void irv_ll_read_labels(irv_ll_parser *p);

// Reads what follows the opcode of a call, invoke or callbr, and pushes the operands.
void irv_ll_read_call(irv_ll_parser *p, irv_operation *op);

// parse_intrinsic.c and parse_upgrade.c

// Declares the intrinsics that were called without a declaration.
void irv_ll_declare_intrinsics(irv_ll_parser *p);

// Gives a function its present name and signature, if it is an intrinsic. That may free it.
void irv_ll_upgrade_intrinsic(irv_ll_parser *p, irv_function *old);

// If a function is a debug intrinsic, turns its calls into records, frees it and returns true.
bool irv_ll_upgrade_debug_intrinsic(irv_ll_parser *p, irv_function *function);

// Rewrites old intrinsics and old metadata as LLVM 22 has them.
void irv_ll_upgrade(irv_ll_parser *p);

// parse_unfamiliar.c

// Says whether the text is from a release later than any whose words irvet knows.
static inline bool irv_ll_is_from_later_release(const irv_ll_parser *p) {
  return p->options.llvm >= IRV_LLVM_NEXT;
}

// In such a text, reads an attribute that irvet does not know, if one is there.
bool irv_ll_take_unfamiliar_attr(irv_ll_parser *p, irv_attr *attr);

// Passes over the tokens before the next ',' or ')' that is in no brackets of theirs.
void irv_ll_skip_argument(irv_ll_parser *p);

// As irv_ll_read_function(). In such a text, one that fails becomes an `unreadable` declaration.
void irv_ll_read_function_leniently(irv_ll_parser *p);

// parse.c

// As irv_parse(), for a text with a NUL after its last byte.
irv_module *irv_ll_parse_terminated(irv_context *context, const char *text, size_t size,
                                    const irv_parse_options *options, irv_diagnostic *diagnostic);
