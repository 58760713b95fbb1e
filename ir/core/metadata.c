// Metadata strings, and the two bridges between metadata and values: handles and wrappers.
#include "ir/core/metadata.h"

#include "ir/core/internal.h"

static bool has_text(const void *item, const void *text) {
  return ((const irv_md_string *)item)->text == text;
}

irv_md *irv_md_string_get(irv_context *context, const char *bytes, size_t size) {
  const irv_symbol *text = irv_intern(context, bytes, size);
  irv_md_string *string = irv_table_find(&context->md_strings, text->hash, has_text, text);
  if (!string) {
    string = irv_pool_alloc(&context->pool, sizeof *string);
    *string = (irv_md_string){{.class_ = IRV_MD_STRING}, text};
    irv_table_add(&context->md_strings, text->hash, string);
  }
  return &string->md;
}

void irv_md_track(irv_md_use *use, irv_md *md) {
  assert(!use->node);
  irv_md_use_set(use, md);
}

static bool names_value(const void *item, const void *value) {
  return ((const irv_md_handle *)item)->value == value;
}

irv_md *irv_md_handle_find(const irv_value *value) {
  if (!value->has_handle) return NULL;
  return irv_table_find(&irv_value_context(value)->handles, irv_hash_pointer(0, value), names_value,
                        value);
}

static void attach_handle(irv_md_handle *handle, irv_value *value) {
  handle->value = value;
  value->has_handle = true;
  irv_table_add(&irv_value_context(value)->handles, irv_hash_pointer(0, value), handle);
}

static irv_md_handle *detach_handle(irv_value *value) {
  irv_md_handle *handle = (irv_md_handle *)irv_md_handle_find(value);
  irv_table_remove(&irv_value_context(value)->handles, irv_hash_pointer(0, value), handle);
  value->has_handle = false;
  return handle;
}

irv_md *irv_md_handle_get(irv_value *value) {
  assert(value->kind != IRV_VALUE_METADATA);
  if (value->has_handle) return irv_md_handle_find(value);
  irv_md_handle *handle = irv_pool_alloc(&irv_value_context(value)->pool, sizeof *handle);
  handle->md.class_ = IRV_MD_HANDLE;
  attach_handle(handle, value);
  return &handle->md;
}

void irv_handle_follow(irv_value *old, irv_value *replacement) {
  irv_context *context = irv_value_context(old);
  irv_md_handle *handle = detach_handle(old);
  irv_md *existing = irv_md_handle_find(replacement);
  if (!existing || IRV_FAULT("handles-not-merged")) {
    attach_handle(handle, replacement);
    return;
  }
  irv_md_redirect(context, &handle->md, existing, existing);
  irv_pool_release(&context->pool, handle, sizeof *handle);
}

// Says whether anything that cannot hold NULL refers to a handle.
static bool needs_poison(const irv_md *handle) {
  for (const irv_md_use *use = handle->uses; use; use = use->next)
    if (!use->node || use->node->kind == IRV_NODE_ARG_LIST) return true;
  return handle->has_wrapper;
}

void irv_handle_clear(irv_value *value) {
  irv_context *context = irv_value_context(value);
  irv_md_handle *handle = detach_handle(value);
  irv_md *poison = NULL;
  if (needs_poison(&handle->md) && !IRV_FAULT("record-not-poisoned"))
    poison = irv_md_handle_get(irv_const_poison(value->type));
  irv_md_redirect(context, &handle->md, NULL, poison);
  irv_pool_release(&context->pool, handle, sizeof *handle);
}

static bool wraps(const void *item, const void *md) {
  return ((const irv_md_wrapper *)item)->md == md;
}

static irv_md_wrapper *find_wrapper(const irv_context *context, const irv_md *md) {
  return irv_table_find(&context->wrappers, irv_hash_pointer(0, md), wraps, md);
}

static void attach_wrapper(irv_context *context, irv_md_wrapper *wrapper, irv_md *md) {
  wrapper->md = md;
  md->has_wrapper = true;
  irv_table_add(&context->wrappers, irv_hash_pointer(0, md), wrapper);
}

irv_value *irv_md_as_value(irv_context *context, irv_md *md) {
  if (md->has_wrapper) return &find_wrapper(context, md)->value;
  irv_md_wrapper *wrapper = irv_value_allocate(
      IRV_VALUE_METADATA, irv_type_simple(context, IRV_TYPE_METADATA), sizeof *wrapper, NULL, 0);
  attach_wrapper(context, wrapper, md);
  return &wrapper->value;
}

irv_md *irv_value_as_md(const irv_value *value) {
  return value && value->kind == IRV_VALUE_METADATA ? ((const irv_md_wrapper *)value)->md : NULL;
}

void irv_wrapper_follow(irv_context *context, irv_md *old, irv_md *replacement) {
  irv_md_wrapper *wrapper = find_wrapper(context, old);
  irv_table_remove(&context->wrappers, irv_hash_pointer(0, old), wrapper);
  old->has_wrapper = false;
  // An argument cannot be null, so it becomes the empty tuple, as in LLVM.
  if (!replacement && wrapper->value.uses) replacement = &irv_node_tuple(context, NULL, 0)->md;
  if (replacement && !replacement->has_wrapper) {
    attach_wrapper(context, wrapper, replacement);
    return;
  }
  if (replacement)
    irv_replace_all_uses(&wrapper->value, &find_wrapper(context, replacement)->value);
  irv_value_free(&wrapper->value, sizeof *wrapper);
}
