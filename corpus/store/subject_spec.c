#include "corpus/store/subject_spec.h"

const char *irv_subject_kind_name(irv_subject_kind kind) {
#define X(name, spelling) spelling,
  static const char *const names[] = {IRV_SUBJECT_KIND_TABLE(X)};
#undef X
  return names[kind];
}

static const irv_schema programs_schema =
    IRV_TABLE_SCHEMA(&irv_text_schema, irv_subject_kind_name, IRV_NUM_SUBJECT_KINDS);

static const irv_field spec_fields[] = {
    {IRV_FIELD_OF(irv_subject_spec, programs, &programs_schema), IRV_FIELD_INLINE},
    {IRV_FIELD(irv_subject_spec, libllvm)},
    {IRV_FIELD(irv_subject_spec, passes)},
    {IRV_FIELD(irv_subject_spec, plugins)},
    {IRV_FIELD(irv_subject_spec, arguments)},
    {IRV_FIELD(irv_subject_spec, rules)},
    {IRV_FIELD(irv_subject_spec, timeout)},
    {IRV_FIELD(irv_subject_spec, llvm)},
    {0}};
const irv_schema irv_subject_spec_schema = IRV_STRUCT_SCHEMA(irv_subject_spec, spec_fields);

irv_subject_kind irv_spec_kind(const irv_subject_spec *spec) {
  for (unsigned kind = IRV_SUBJECT_BUILTIN + 1; kind < IRV_NUM_SUBJECT_KINDS; kind++)
    if (spec->programs[kind]) return (irv_subject_kind)kind;
  return IRV_SUBJECT_BUILTIN;
}

bool irv_spec_is_whole(const irv_subject_spec *spec) {
  const irv_subject_kind kind = irv_spec_kind(spec);
  return spec->passes || spec->arguments.count || kind == IRV_SUBJECT_COMMAND ||
         kind == IRV_SUBJECT_LLC;
}
