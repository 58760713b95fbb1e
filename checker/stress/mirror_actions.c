// The calls in LLVM that match each action. They run after it, on the counterparts from before it.
#include "checker/stress/mirror.h"

#include "ir/core/constant_query.h"

enum { MOST_OPERANDS = 8 };

static void give_name(const irv_stress_state *s, irv_ref counterpart, const irv_entity *entity) {
  const irv_symbol *name = ((const irv_value *)entity->address)->name;
  s->mirror->api->SetValueName2(counterpart, name ? name->data : "", name ? name->size : 0);
}

// Returns a builder that puts an instruction before another and its records, with no location.
static irv_ref builder_before(const irv_stress_state *s, const irv_entity *before) {
  const irv_llvm *api = s->mirror->api;
  irv_ref builder = api->CreateBuilderInContext(s->mirror->context);
  api->PositionBuilderBeforeInstrAndDbgRecords(builder, before->counterpart);
  api->SetCurrentDebugLocation2(builder, NULL);
  return builder;
}

// Inserting clears the name.
static void insert(const irv_stress_state *s, irv_ref inst, const irv_entity *entity,
                   const irv_entity *before) {
  irv_ref builder = builder_before(s, before);
  s->mirror->api->InsertIntoBuilder(builder, inst);
  s->mirror->api->DisposeBuilder(builder);
  give_name(s, inst, entity);
}

// The builder would fold constants, so arithmetic is first built on a stand-in.
static irv_ref build_arithmetic(const irv_stress_state *s, irv_ref builder, irv_opcode code) {
  const irv_llvm *api = s->mirror->api;
  irv_ref stand_in = api->BuildFreeze(builder, s->arg[1]->counterpart, "");
  irv_ref inst =
      (code == IRV_OP_ADD   ? api->BuildAdd
       : code == IRV_OP_MUL ? api->BuildMul
       : code == IRV_OP_XOR ? api->BuildXor
                            : api->BuildShl)(builder, stand_in, s->arg[2]->counterpart, "");
  api->SetOperand(inst, 0, s->arg[1]->counterpart);
  api->InstructionEraseFromParent(stand_in);
  return inst;
}

void irv_mirror_create_inst(void *state, const uint32_t *arguments) {
  (void)arguments;
  const irv_stress_state *s = state;
  const irv_llvm *api = s->mirror->api;
  const irv_inst *made = s->made->address;
  irv_ref first = s->arg[1]->counterpart;
  irv_ref builder = builder_before(s, s->arg[0]);
  irv_ref inst;
  switch (made->op.code) {
  case IRV_OP_FREEZE: inst = api->BuildFreeze(builder, first, ""); break;
  case IRV_OP_STORE: inst = api->BuildStore(builder, first, s->arg[2]->counterpart); break;
  case IRV_OP_LOAD:
    inst = api->BuildLoad2(builder,
                           irv_type_is_int(made->value.type)
                               ? api->IntTypeInContext(s->mirror->context, made->value.type->bits)
                               : api->TypeOf(first),
                           first, "");
    break;
  default: inst = build_arithmetic(s, builder, made->op.code);
  }
  if (made->op.align) api->SetAlignment(inst, (unsigned)irv_align_bytes(made->op.align));
  api->DisposeBuilder(builder);
  give_name(s, inst, s->made);
}

void irv_mirror_clone_inst(void *state, const uint32_t *arguments) {
  (void)arguments;
  const irv_stress_state *s = state;
  insert(s, s->mirror->api->InstructionClone(s->arg[0]->counterpart), s->made, s->arg[0]);
}

void irv_mirror_move_inst(void *state, const uint32_t *arguments) {
  (void)arguments;
  const irv_stress_state *s = state;
  s->mirror->api->InstructionRemoveFromParent(s->arg[0]->counterpart);
  insert(s, s->arg[0]->counterpart, s->arg[0], s->arg[1]);
}

void irv_mirror_erase_inst(void *state, const uint32_t *arguments) {
  (void)arguments;
  const irv_stress_state *s = state;
  s->mirror->api->InstructionEraseFromParent(s->arg[0]->counterpart);
}

void irv_mirror_set_operand(void *state, const uint32_t *arguments) {
  (void)arguments;
  const irv_stress_state *s = state;
  const uint32_t index = s->arg[0]->shape.detail == IRV_OP_PHI ? s->index / 2 : s->index;
  s->mirror->api->SetOperand(s->arg[0]->counterpart, index, s->arg[1]->counterpart);
}

// The two pick different suffixes for a name that is taken, so LLVM is given irvet's.
void irv_mirror_rename(void *state, const uint32_t *arguments) {
  (void)arguments;
  const irv_stress_state *s = state;
  give_name(s, s->arg[0]->counterpart, s->arg[0]);
}

void irv_mirror_replace(void *state, const uint32_t *arguments) {
  (void)arguments;
  const irv_stress_state *s = state;
  s->mirror->api->ReplaceAllUsesWith(s->arg[0]->counterpart, s->arg[1]->counterpart);
}

void irv_mirror_set_initialiser(void *state, const uint32_t *arguments) {
  (void)arguments;
  const irv_stress_state *s = state;
  s->mirror->api->SetInitializer(s->arg[0]->counterpart, s->arg[1]->counterpart);
}

void irv_mirror_erase_global(void *state, const uint32_t *arguments) {
  (void)arguments;
  const irv_stress_state *s = state;
  const irv_llvm *api = s->mirror->api;
  (s->arg[0]->shape.kind == IRV_VALUE_FUNCTION ? api->DeleteFunction
                                               : api->DeleteGlobal)(s->arg[0]->counterpart);
}

// Returns the counterpart of a constant that has this type, or NULL.
static irv_ref type_from_counterpart(const irv_stress_state *s, const irv_type *type) {
  for (size_t i = 0; i < s->model.all.count; i++) {
    const irv_entity *entity = s->model.all.items[i];
    if (entity->counterpart && entity->shape.type == type)
      return s->mirror->api->TypeOf(entity->counterpart);
  }
  return NULL;
}

// An action makes only these types; any other is that of a value that has a counterpart.
static irv_ref make_type(const irv_stress_state *s, const irv_type *type) {
  const irv_llvm *api = s->mirror->api;
  irv_ref known = type_from_counterpart(s, type);
  if (known) return known;
  if (irv_type_is_int(type)) return api->IntTypeInContext(s->mirror->context, type->bits);
  if (type->kind == IRV_TYPE_ARRAY)
    return api->ArrayType2(make_type(s, type->element), type->count);
  assert(type->kind == IRV_TYPE_STRUCT && type->num_members == 2);
  irv_ref fields[] = {make_type(s, type->members[0]), make_type(s, type->members[1])};
  return api->StructTypeInContext(s->mirror->context, fields, 2, false);
}

// A new GEP steps over bytes, or over what an older one does.
static irv_ref source_type(const irv_stress_state *s, const irv_entity *gep) {
  for (size_t i = 0; i < s->model.all.count; i++) {
    const irv_entity *other = s->model.all.items[i];
    if (other->counterpart && irv_shape_equal(&other->shape, &gep->shape))
      return s->mirror->api->GetGEPSourceElementType(other->counterpart);
  }
  return s->mirror->api->IntTypeInContext(s->mirror->context, 8);
}

// Returns the counterpart of a constant, building it if it is new. That is a few levels deep at
// most.
static irv_ref make_constant(const irv_stress_state *s, const irv_entity *entity) {
  if (entity->counterpart) return entity->counterpart;
  const irv_llvm *api = s->mirror->api;
  const irv_type *type = entity->shape.type;
  const unsigned count = (unsigned)entity->edges.count;
  irv_ref parts[MOST_OPERANDS];
  for (unsigned i = 0; i < count; i++) parts[i] = make_constant(s, entity->edges.items[i].to);
  if (entity->shape.kind == IRV_VALUE_EXPR)
    return entity->shape.detail == IRV_OP_GEP
               ? api->ConstGEP2(source_type(s, entity), parts[0], parts + 1, count - 1)
               : api->ConstPtrToInt(parts[0], make_type(s, type));
  if (entity->shape.kind == IRV_VALUE_INT)
    return api->ConstInt(make_type(s, type), irv_const_low_bits(entity->address), false);
  if (entity->shape.kind == IRV_VALUE_NULL) return api->ConstNull(make_type(s, type));
  assert(entity->shape.kind == IRV_VALUE_AGGREGATE);
  if (type->kind == IRV_TYPE_STRUCT) return api->ConstNamedStruct(make_type(s, type), parts, count);
  return irv_type_is_vector(type) ? api->ConstVector(parts, count)
                                  : api->ConstArray2(api->TypeOf(parts[0]), parts, count);
}

// Likewise for metadata. It returns an LLVMMetadataRef.
static irv_ref make_metadata(const irv_stress_state *s, const irv_entity *entity) {
  const irv_llvm *api = s->mirror->api;
  if (!entity) return NULL;
  if (irv_entity_is_md(entity, IRV_MD_HANDLE))
    return api->ValueAsMetadata(make_constant(s, entity->edges.items[0].to));
  if (irv_entity_is_md(entity, IRV_MD_STRING))
    return api->MDStringInContext2(s->mirror->context, entity->shape.name->data,
                                   entity->shape.name->size);
  if (entity->counterpart && !irv_mirror_collapses(entity))
    return api->ValueAsMetadata(entity->counterpart);
  irv_ref parts[MOST_OPERANDS];
  for (size_t i = 0; i < entity->edges.count; i++)
    parts[i] = make_metadata(s, entity->edges.items[i].to);
  return api->MDNodeInContext2(s->mirror->context, parts, entity->edges.count);
}

static irv_ref as_value(const irv_stress_state *s, const irv_entity *node) {
  return node ? s->mirror->api->MetadataAsValue(s->mirror->context, make_metadata(s, node)) : NULL;
}

void irv_mirror_hold(void *state, const uint32_t *arguments) {
  (void)arguments;
  const irv_stress_state *s = state;
  const irv_llvm *api = s->mirror->api;
  if (s->made->shape.sort == IRV_SORT_METADATA) {
    api->AddNamedMetadataOperand(s->mirror->module, s->holder->shape.name->data,
                                 as_value(s, s->made));
    return;
  }
  irv_ref constant = make_constant(s, s->made);
  irv_ref variable = api->AddGlobal(s->mirror->module, api->TypeOf(constant), "");
  api->SetInitializer(variable, constant);
  give_name(s, variable, s->holder);
}

void irv_mirror_set_node_operand(void *state, const uint32_t *arguments) {
  (void)arguments;
  const irv_stress_state *s = state;
  s->mirror->api->ReplaceMDNodeOperandWith(s->arg[0]->counterpart, s->index,
                                           make_metadata(s, s->made));
}

void irv_mirror_attach(void *state, const uint32_t *arguments) {
  (void)arguments;
  const irv_stress_state *s = state;
  const irv_llvm *api = s->mirror->api;
  const irv_symbol *name = irv_md_kind_name(s->context, s->index);
  const unsigned kind = api->GetMDKindIDInContext(s->mirror->context, name->data, name->size);
  irv_ref owner = s->arg[0]->counterpart;
  if (s->arg[0]->shape.kind == IRV_VALUE_INST)
    api->SetMetadata(owner, kind, as_value(s, s->made));
  else if (s->made)
    api->GlobalSetMetadata(owner, kind, make_metadata(s, s->made));
  else
    api->GlobalEraseMetadata(owner, kind);
}

void irv_mirror_clone_module(void *state, const uint32_t *arguments) {
  (void)arguments;
  const irv_stress_state *s = state;
  irv_mirror *m = s->mirror;
  irv_ref clone = m->api->CloneModule(m->module);
  m->api->DisposeModule(s->index ? m->module : clone);
  if (s->index) m->module = clone;
}
