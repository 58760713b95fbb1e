#include "ir/core/record.h"

#include "ir/core/internal.h"

static const struct {
  const char *name;
  uint32_t num_fields;
} record_kinds[] = {
    [IRV_RECORD_VALUE] = {"value", IRV_RECORD_EXPRESSION + 1},
    [IRV_RECORD_DECLARE] = {"declare", IRV_RECORD_EXPRESSION + 1},
    [IRV_RECORD_DECLARE_VALUE] = {"declare_value", IRV_RECORD_EXPRESSION + 1},
    [IRV_RECORD_ASSIGN] = {"assign", IRV_NUM_RECORD_FIELDS},
    [IRV_RECORD_LABEL] = {"label", IRV_RECORD_VARIABLE + 1},
};

const char *irv_record_kind_name(irv_record_kind kind) { return record_kinds[kind].name; }

static size_t record_size(irv_record_kind kind) {
  return sizeof(irv_record) + record_kinds[kind].num_fields * sizeof(irv_md_use);
}

// Returns `front` followed by `back`. Either may be empty.
static irv_record *join(irv_record *front, irv_record *back) {
  if (!front || !back) return front ? front : back;
  irv_record *seam = front->previous;
  front->previous = back->previous;
  seam->next = back;
  back->previous = seam;
  return front;
}

irv_record *irv_record_append(irv_context *context, irv_record **list, irv_record_kind kind,
                              irv_md *const *fields) {
  irv_record *record = irv_pool_alloc(&context->pool, record_size(kind));
  record->kind = kind;
  record->num_fields = record_kinds[kind].num_fields;
  record->previous = record;
  for (size_t i = 0; i < record->num_fields; i++) irv_md_use_set(&record->fields[i], fields[i]);
  *list = join(*list, record);
  return record;
}

void irv_record_erase(irv_context *context, irv_record **list, irv_record *record) {
  (record->next ? record->next : *list)->previous = record->previous;
  *(record == *list ? list : &record->previous->next) = record->next;
  for (size_t i = 0; i < record->num_fields; i++) irv_md_use_set(&record->fields[i], NULL);
  irv_pool_release(&context->pool, record, record_size(record->kind));
}

void irv_records_clear(irv_context *context, irv_record **list) {
  while (*list) irv_record_erase(context, list, *list);
}

void irv_records_prepend(irv_record **to, irv_record **from) {
  if (to == from) return;
  *to = join(*from, *to);
  *from = NULL;
}
