// The calls in LLVM that match each action. They run after it, on the twins from before it.
#include "checker/stress/mirror.h"

#include "ir/core/constant_query.h"

enum { MOST_OPERANDS = 8 };

static void give_name(const irv_stress_state *w, irv_ref twin, const irv_entity *entity) {
  const irv_symbol *name = ((const irv_value *)entity->address)->name;
  w->mirror->api->SetValueName2(twin, name ? name->data : "", name ? name->size : 0);
}

// Returns a builder that puts an instruction before another and its records, with no location.
static irv_ref builder_before(const irv_stress_state *w, const irv_entity *before) {
  const irv_llvm *api = w->mirror->api;
  irv_ref builder = api->CreateBuilderInContext(w->mirror->context);
  api->PositionBuilderBeforeInstrAndDbgRecords(builder, before->twin);
  api->SetCurrentDebugLocation2(builder, NULL);
  return builder;
}

// Inserting clears the name.
static void insert(const irv_stress_state *w, irv_ref inst, const irv_entity *entity,
                   const irv_entity *before) {
  irv_ref builder = builder_before(w, before);
  w->mirror->api->InsertIntoBuilder(builder, inst);
  w->mirror->api->DisposeBuilder(builder);
  give_name(w, inst, entity);
}

// The builder would fold constants, so arithmetic is first built on a stand-in.
static irv_ref build_arithmetic(const irv_stress_state *w, irv_ref builder, irv_opcode code) {
  const irv_llvm *api = w->mirror->api;
  irv_ref stand_in = api->BuildFreeze(builder, w->arg[1]->twin, "");
  irv_ref inst = (code == IRV_OP_ADD   ? api->BuildAdd
                  : code == IRV_OP_MUL ? api->BuildMul
                  : code == IRV_OP_XOR ? api->BuildXor
                                       : api->BuildShl)(builder, stand_in, w->arg[2]->twin, "");
  api->SetOperand(inst, 0, w->arg[1]->twin);
  api->InstructionEraseFromParent(stand_in);
  return inst;
}

void irv_mirror_create_inst(void *state, const uint32_t *arguments) {
  (void)arguments;
  const irv_stress_state *w = state;
  const irv_llvm *api = w->mirror->api;
  const irv_inst *made = w->made->address;
  irv_ref first = w->arg[1]->twin;
  irv_ref builder = builder_before(w, w->arg[0]);
  irv_ref inst;
  switch (made->op.code) {
  case IRV_OP_FREEZE: inst = api->BuildFreeze(builder, first, ""); break;
  case IRV_OP_STORE: inst = api->BuildStore(builder, first, w->arg[2]->twin); break;
  case IRV_OP_LOAD:
    inst = api->BuildLoad2(builder,
                           irv_type_is_int(made->value.type)
                               ? api->IntTypeInContext(w->mirror->context, made->value.type->bits)
                               : api->TypeOf(first),
                           first, "");
    break;
  default: inst = build_arithmetic(w, builder, made->op.code);
  }
  if (made->op.align) api->SetAlignment(inst, (unsigned)irv_align_bytes(made->op.align));
  api->DisposeBuilder(builder);
  give_name(w, inst, w->made);
}

void irv_mirror_clone_inst(void *state, const uint32_t *arguments) {
  (void)arguments;
  const irv_stress_state *w = state;
  insert(w, w->mirror->api->InstructionClone(w->arg[0]->twin), w->made, w->arg[0]);
}

void irv_mirror_move_inst(void *state, const uint32_t *arguments) {
  (void)arguments;
  const irv_stress_state *w = state;
  w->mirror->api->InstructionRemoveFromParent(w->arg[0]->twin);
  insert(w, w->arg[0]->twin, w->arg[0], w->arg[1]);
}

void irv_mirror_erase_inst(void *state, const uint32_t *arguments) {
  (void)arguments;
  const irv_stress_state *w = state;
  w->mirror->api->InstructionEraseFromParent(w->arg[0]->twin);
}

void irv_mirror_set_operand(void *state, const uint32_t *arguments) {
  (void)arguments;
  const irv_stress_state *w = state;
  const uint32_t index = w->arg[0]->shape.detail == IRV_OP_PHI ? w->index / 2 : w->index;
  w->mirror->api->SetOperand(w->arg[0]->twin, index, w->arg[1]->twin);
}

// The two pick different suffixes for a name that is taken, so LLVM is given irvet's.
void irv_mirror_rename(void *state, const uint32_t *arguments) {
  (void)arguments;
  const irv_stress_state *w = state;
  give_name(w, w->arg[0]->twin, w->arg[0]);
}

void irv_mirror_replace(void *state, const uint32_t *arguments) {
  (void)arguments;
  const irv_stress_state *w = state;
  w->mirror->api->ReplaceAllUsesWith(w->arg[0]->twin, w->arg[1]->twin);
}

void irv_mirror_set_initialiser(void *state, const uint32_t *arguments) {
  (void)arguments;
  const irv_stress_state *w = state;
  w->mirror->api->SetInitializer(w->arg[0]->twin, w->arg[1]->twin);
}

void irv_mirror_erase_global(void *state, const uint32_t *arguments) {
  (void)arguments;
  const irv_stress_state *w = state;
  const irv_llvm *api = w->mirror->api;
  (w->arg[0]->shape.kind == IRV_VALUE_FUNCTION ? api->DeleteFunction
                                               : api->DeleteGlobal)(w->arg[0]->twin);
}

// Returns the twin of a constant that has this type, or NULL.
static irv_ref type_from_twin(const irv_stress_state *w, const irv_type *type) {
  for (size_t i = 0; i < w->model.all.count; i++) {
    const irv_entity *entity = w->model.all.items[i];
    if (entity->twin && entity->shape.type == type) return w->mirror->api->TypeOf(entity->twin);
  }
  return NULL;
}

// An action makes only these types; any other is that of a value that has a twin.
static irv_ref make_type(const irv_stress_state *w, const irv_type *type) {
  const irv_llvm *api = w->mirror->api;
  irv_ref known = type_from_twin(w, type);
  if (known) return known;
  if (irv_type_is_int(type)) return api->IntTypeInContext(w->mirror->context, type->bits);
  if (type->kind == IRV_TYPE_ARRAY)
    return api->ArrayType2(make_type(w, type->element), type->count);
  assert(type->kind == IRV_TYPE_STRUCT && type->num_members == 2);
  irv_ref fields[] = {make_type(w, type->members[0]), make_type(w, type->members[1])};
  return api->StructTypeInContext(w->mirror->context, fields, 2, false);
}

// A new GEP steps over bytes, or over what an older one does.
static irv_ref source_type(const irv_stress_state *w, const irv_entity *gep) {
  for (size_t i = 0; i < w->model.all.count; i++) {
    const irv_entity *other = w->model.all.items[i];
    if (other->twin && irv_shape_equal(&other->shape, &gep->shape))
      return w->mirror->api->GetGEPSourceElementType(other->twin);
  }
  return w->mirror->api->IntTypeInContext(w->mirror->context, 8);
}

// Returns the twin of a constant, building it if it is new. That is a few levels deep at most.
static irv_ref make_constant(const irv_stress_state *w, const irv_entity *entity) {
  if (entity->twin) return entity->twin;
  const irv_llvm *api = w->mirror->api;
  const irv_type *type = entity->shape.type;
  const unsigned count = (unsigned)entity->edges.count;
  irv_ref parts[MOST_OPERANDS];
  for (unsigned i = 0; i < count; i++) parts[i] = make_constant(w, entity->edges.items[i].to);
  if (entity->shape.kind == IRV_VALUE_EXPR)
    return entity->shape.detail == IRV_OP_GEP
               ? api->ConstGEP2(source_type(w, entity), parts[0], parts + 1, count - 1)
               : api->ConstPtrToInt(parts[0], make_type(w, type));
  if (entity->shape.kind == IRV_VALUE_INT)
    return api->ConstInt(make_type(w, type), irv_const_low_bits(entity->address), false);
  if (entity->shape.kind == IRV_VALUE_NULL) return api->ConstNull(make_type(w, type));
  assert(entity->shape.kind == IRV_VALUE_AGGREGATE);
  if (type->kind == IRV_TYPE_STRUCT) return api->ConstNamedStruct(make_type(w, type), parts, count);
  return irv_type_is_vector(type) ? api->ConstVector(parts, count)
                                  : api->ConstArray2(api->TypeOf(parts[0]), parts, count);
}

// Likewise for metadata. It returns an LLVMMetadataRef.
static irv_ref make_metadata(const irv_stress_state *w, const irv_entity *entity) {
  const irv_llvm *api = w->mirror->api;
  if (!entity) return NULL;
  if (irv_entity_is_md(entity, IRV_MD_HANDLE))
    return api->ValueAsMetadata(make_constant(w, entity->edges.items[0].to));
  if (irv_entity_is_md(entity, IRV_MD_STRING))
    return api->MDStringInContext2(w->mirror->context, entity->shape.name->data,
                                   entity->shape.name->size);
  if (entity->twin && !irv_mirror_collapses(entity)) return api->ValueAsMetadata(entity->twin);
  irv_ref parts[MOST_OPERANDS];
  for (size_t i = 0; i < entity->edges.count; i++)
    parts[i] = make_metadata(w, entity->edges.items[i].to);
  return api->MDNodeInContext2(w->mirror->context, parts, entity->edges.count);
}

static irv_ref as_value(const irv_stress_state *w, const irv_entity *node) {
  return node ? w->mirror->api->MetadataAsValue(w->mirror->context, make_metadata(w, node)) : NULL;
}

void irv_mirror_hold(void *state, const uint32_t *arguments) {
  (void)arguments;
  const irv_stress_state *w = state;
  const irv_llvm *api = w->mirror->api;
  if (w->made->shape.sort == IRV_SORT_METADATA) {
    api->AddNamedMetadataOperand(w->mirror->module, w->holder->shape.name->data,
                                 as_value(w, w->made));
    return;
  }
  irv_ref constant = make_constant(w, w->made);
  irv_ref variable = api->AddGlobal(w->mirror->module, api->TypeOf(constant), "");
  api->SetInitializer(variable, constant);
  give_name(w, variable, w->holder);
}

void irv_mirror_set_node_operand(void *state, const uint32_t *arguments) {
  (void)arguments;
  const irv_stress_state *w = state;
  w->mirror->api->ReplaceMDNodeOperandWith(w->arg[0]->twin, w->index, make_metadata(w, w->made));
}

void irv_mirror_attach(void *state, const uint32_t *arguments) {
  (void)arguments;
  const irv_stress_state *w = state;
  const irv_llvm *api = w->mirror->api;
  const irv_symbol *name = irv_md_kind_name(w->context, w->index);
  const unsigned kind = api->GetMDKindIDInContext(w->mirror->context, name->data, name->size);
  irv_ref owner = w->arg[0]->twin;
  if (w->arg[0]->shape.kind == IRV_VALUE_INST)
    api->SetMetadata(owner, kind, as_value(w, w->made));
  else if (w->made)
    api->GlobalSetMetadata(owner, kind, make_metadata(w, w->made));
  else
    api->GlobalEraseMetadata(owner, kind);
}

void irv_mirror_clone_module(void *state, const uint32_t *arguments) {
  (void)arguments;
  const irv_stress_state *w = state;
  irv_mirror *m = w->mirror;
  irv_ref clone = m->api->CloneModule(m->module);
  m->api->DisposeModule(w->index ? m->module : clone);
  if (w->index) m->module = clone;
}
