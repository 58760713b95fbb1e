// Globals: variables, functions, aliases and ifuncs. Each is a constant of pointer type, and always
// in a module.
#pragma once

#include "ir/core/operation.h"

// name, spelling
// clang-format off
#define IRV_LINKAGE_TABLE(X) \
  X(EXTERNAL, "external") X(PRIVATE, "private") X(INTERNAL, "internal") \
  X(AVAILABLE_EXTERNALLY, "available_externally") X(LINKONCE, "linkonce") \
  X(LINKONCE_ODR, "linkonce_odr") X(WEAK, "weak") X(WEAK_ODR, "weak_odr") X(COMMON, "common") \
  X(APPENDING, "appending") X(EXTERN_WEAK, "extern_weak")
// clang-format on

typedef enum IRV_PACKED irv_linkage {
#define X(name, spelling) IRV_LINKAGE_##name,
  IRV_LINKAGE_TABLE(X)
#undef X
} irv_linkage;

typedef enum IRV_PACKED irv_visibility {
  IRV_VISIBILITY_DEFAULT,
  IRV_VISIBILITY_HIDDEN,
  IRV_VISIBILITY_PROTECTED,
} irv_visibility;

typedef enum IRV_PACKED irv_dll_storage {
  IRV_DLL_NONE,
  IRV_DLL_IMPORT,
  IRV_DLL_EXPORT,
} irv_dll_storage;

typedef enum IRV_PACKED irv_thread_local {
  IRV_TLS_NONE,
  IRV_TLS_GENERAL_DYNAMIC,
  IRV_TLS_LOCAL_DYNAMIC,
  IRV_TLS_INITIAL_EXEC,
  IRV_TLS_LOCAL_EXEC,
} irv_thread_local;

typedef enum IRV_PACKED irv_unnamed_addr {
  IRV_ADDRESS_SIGNIFICANT,
  IRV_ADDRESS_LOCAL_UNNAMED,
  IRV_ADDRESS_UNNAMED,
} irv_unnamed_addr;

typedef enum irv_sanitizer {
  IRV_NO_SANITIZE_ADDRESS = 1 << 0,
  IRV_NO_SANITIZE_HWADDRESS = 1 << 1,
  IRV_SANITIZE_MEMTAG = 1 << 2,
  IRV_SANITIZE_ADDRESS_DYNINIT = 1 << 3,
} irv_sanitizer;

// What a global is declared with. Callers may change it freely; zero is LLVM's default throughout.
typedef struct irv_global_properties {
  irv_linkage linkage;
  irv_visibility visibility;
  irv_dll_storage dll_storage;
  irv_thread_local thread_local_mode;
  irv_unnamed_addr unnamed_addr;
  irv_align align;
  irv_align preferred_align; // function
  bool dso_local;
  bool is_constant;            // variable
  bool externally_initialized; // variable
  uint8_t sanitizers;          // variable: a set of irv_sanitizer
  uint16_t calling_convention; // function
  const irv_symbol *section;
  const irv_symbol *partition;
  const irv_symbol *code_model; // variable
  const irv_symbol *gc;         // function
  const irv_attr_list *attrs;   // a variable has only the `function` set
  irv_comdat *comdat;           // of the same module
  // A function of a later release that irvet could not read, and holds as a declaration: why not.
  const irv_symbol *unreadable;
} irv_global_properties;

// A variable's one operand is its initialiser, or NULL; an alias's is its aliasee; an ifunc's is
// its resolver. A function's are by irv_function_operand. Set them with irv_set_operand().
struct irv_global {
  irv_value value;
  irv_module *module;
  irv_global *previous; // among the module's globals of this kind
  irv_global *next;
  irv_attachment *attachments;
  const irv_type *value_type; // what it holds; for a function, its function type
  irv_global_properties props;
};

// Returns a new global of `kind` at the end of its module's list, with external linkage and no
// operand set. `name` may be NULL; one that is taken gets a suffix.
irv_global *irv_global_create(irv_module *module, irv_value_kind kind, const irv_symbol *name,
                              const irv_type *value_type, uint32_t address_space);

// Moves a global before `before`, one of its kind and module, or to the end if that is NULL.
void irv_global_move(irv_global *global, irv_global *before);

// Frees a global, a function's body too. Only itself and dead constants may use it.
void irv_global_erase(irv_global *global);

// Returns a variable's initialiser or NULL, an alias's aliasee, or an ifunc's resolver.
static inline irv_value *irv_global_target(const irv_global *global) {
  assert(global->value.kind != IRV_VALUE_FUNCTION);
  return irv_operand(&global->value, 0);
}

// Says whether it is a function without a body or a variable without an initialiser.
bool irv_global_is_declaration(const irv_global *global);

// Says whether it is private or internal, and so unseen by other modules.
static inline bool irv_global_is_local(const irv_global *global) {
  return global->props.linkage == IRV_LINKAGE_PRIVATE ||
         global->props.linkage == IRV_LINKAGE_INTERNAL;
}

// Says whether linking may put a definition with another meaning in its place.
bool irv_global_is_interposable(const irv_global *global);

// Returns a linkage's spelling.
const char *irv_linkage_name(irv_linkage linkage);
