#include "driver/native/runtime.h"

#include "ir/core/clone.h"
#include "ir/core/constant.h"
#include "ir/core/layout.h"
#include "ir/text/parse.h"

// In these texts, WORD is the integer type that is as wide as a pointer. Casts between
// integers and pointers keep that width, as GlobalISel needs. A callee comes before its
// callers, and variables are only declared, since functions are copied one at a time.
_Static_assert(IRV_MAX_REQUEST_BYTES == 262144 && IRV_EVENT_MISSING_ROUTINE == 3 &&
                   IRV_COMMAND_UNWIND == 7 && IRV_ARENA_START == 65536 &&
                   IRV_ARENA_END - IRV_ARENA_START == 268369920,
               "the texts hold these numbers");

static const char hosted[] =
    "declare WORD @read(i32, ptr, WORD) declare WORD @write(i32, ptr, WORD)\n"
    "declare void @_exit(i32) declare ptr @mmap(ptr, WORD, i32, i32, i32, WORD)\n"
    "declare i32 @_Unwind_ForcedUnwind(ptr, ptr, ptr)\n"
    "@\"" IRV_NATIVE_EXCEPTION "\" = external global i8\n"
    "define WORD @harness.read(ptr %p, WORD %n) {\n"
    "  %r = call WORD @read(i32 0, ptr %p, WORD %n) ret WORD %r }\n"
    "define WORD @harness.write(ptr %p, WORD %n) {\n"
    "  %r = call WORD @write(i32 1, ptr %p, WORD %n) ret WORD %r }\n"
    "define void @harness.exit() { call void @_exit(i32 0) unreachable }\n"
    // Readable and writable; private, fixed, anonymous, and with no swap reserved.
    "define void @harness.start() {\n"
    "  %p = call ptr @mmap(ptr inttoptr (WORD 65536 to ptr), WORD 268369920, i32 3, i32 16434,\n"
    "                      i32 -1, WORD 0) ret void }\n"
    "define i32 @harness.keep_unwinding() { ret i32 0 }\n"
    "define void @harness.unwind() {\n"
    "  call i32 @_Unwind_ForcedUnwind(ptr @\"" IRV_NATIVE_EXCEPTION "\",\n"
    "                                 ptr @harness.keep_unwinding, ptr null)\n"
    "  ret void }\n";

// @harness.system is never inlined, so what a system call clobbers does not matter.
static const char freestanding[] =
    "define WORD @harness.system(WORD %number, WORD %file, ptr %p, WORD %n) nounwind {\n"
    "  %r = call WORD asm sideeffect \"SYSTEM_CALL\", \"CONSTRAINTS,~{memory}\"\n"
    "      (WORD %number, WORD %file, ptr %p, WORD %n)\n"
    "  ret WORD %r }\n"
    "define WORD @harness.read(ptr %p, WORD %n) {\n"
    "  %r = call WORD @harness.system(WORD READ, WORD 0, ptr %p, WORD %n) ret WORD %r }\n"
    "define WORD @harness.write(ptr %p, WORD %n) {\n"
    "  %r = call WORD @harness.system(WORD WRITE, WORD 1, ptr %p, WORD %n) ret WORD %r }\n"
    "define void @harness.exit() {\n"
    "  call WORD @harness.system(WORD EXIT, WORD 0, ptr null, WORD 0) unreachable }\n"
    "define void @harness.start() { ret void }\n"
    "define void @harness.unwind() { ret void }\n";

// Copies bytes upward or downward, or with a `step` of 0 for the source, repeats one.
static const char copying[] =
    "define void @harness.copy(ptr %to, WORD %step, ptr %from, WORD %stride, WORD %n) {\n"
    "entry: br label %test\n"
    "test:\n"
    "  %p = phi ptr [ %to, %entry ], [ %p1, %move ]\n"
    "  %q = phi ptr [ %from, %entry ], [ %q1, %move ]\n"
    "  %left = phi WORD [ %n, %entry ], [ %left1, %move ]\n"
    "  %done = icmp eq WORD %left, 0 br i1 %done, label %end, label %move\n"
    "move:\n"
    "  %byte = load i8, ptr %q store i8 %byte, ptr %p\n"
    "  %p1 = getelementptr i8, ptr %p, WORD %step %q1 = getelementptr i8, ptr %q, WORD %stride\n"
    "  %left1 = sub WORD %left, 1 br label %test\n"
    "end: ret void }\n"
    "define void @harness.transfer(ptr %how, ptr %from, WORD %n) {\n"
    "entry: br label %test\n"
    "test:\n"
    "  %done = phi WORD [ 0, %entry ], [ %more, %move ]\n"
    "  %left = sub WORD %n, %done %all = icmp eq WORD %left, 0 br i1 %all, label %end, label "
    "%move\n"
    "move:\n"
    "  %p = getelementptr i8, ptr %from, WORD %done %got = call WORD %how(ptr %p, WORD %left)\n"
    "  %more = add WORD %done, %got %ok = icmp sgt WORD %got, 0\n"
    "  br i1 %ok, label %test, label %closed\n"
    "closed: call void @harness.exit() unreachable\n"
    "end: ret void }\n";

static const char serving[] =
    "@harness.request = external global [262144 x i8], align 8\n"
    "@harness.reply = external global [262160 x i8], align 8\n"
    "@harness.event = external global i32, align 4\n"
    "@harness.read_so_far = external global i32, align 4\n"
    "define void @harness.get(ptr %from, WORD %n) {\n"
    "  %used = load i32, ptr @harness.reply %n32 = NARROW WORD %n to i32\n"
    "  %now = add i32 %used, %n32 store i32 %now, ptr @harness.reply\n"
    "  %past = add i32 %used, 8 %to = getelementptr i8, ptr @harness.reply, i32 %past\n"
    "  call void @harness.copy(ptr %to, WORD 1, ptr %from, WORD 1, WORD %n) ret void }\n"
    "define void @harness.next() {\n"
    "  %event = load i32, ptr @harness.event\n"
    "  store i32 %event, ptr getelementptr (i8, ptr @harness.reply, i32 4)\n"
    "  %used = load i32, ptr @harness.reply %all = add i32 %used, 8 %out = WIDEN i32 %all to WORD\n"
    "  call void @harness.transfer(ptr @harness.write, ptr @harness.reply, WORD %out)\n"
    "  store i32 0, ptr @harness.reply store i32 0, ptr @harness.read_so_far\n"
    "  call void @harness.transfer(ptr @harness.read, ptr @harness.request, WORD 4)\n"
    "  %size = load i32, ptr @harness.request %in = WIDEN i32 %size to WORD\n"
    "  call void @harness.transfer(ptr @harness.read, ptr @harness.request, WORD %in) ret void }\n"
    "define void @harness.serve(i32 %happened) {\n"
    "entry: store i32 %happened, ptr @harness.event br label %fetch\n"
    "fetch:\n"
    "  %at = load i32, ptr @harness.read_so_far %after = add i32 %at, 16\n"
    "  store i32 %after, ptr @harness.read_so_far\n"
    "  %p0 = getelementptr i8, ptr @harness.request, i32 %at %operation = load i32, ptr %p0\n"
    "  %p1 = getelementptr i32, ptr %p0, i32 1 %base = load i32, ptr %p1\n"
    "  %p2 = getelementptr i32, ptr %p0, i32 2 %offset = load i32, ptr %p2\n"
    "  %p3 = getelementptr i32, ptr %p0, i32 3 %size = load i32, ptr %p3\n"
    "  %n = WIDEN i32 %size to WORD %is_absolute = icmp eq i32 %base, 0\n"
    "  br i1 %is_absolute, label %obey, label %relative\n"
    "relative:\n"
    "  %place = WIDEN i32 %base to WORD %slot = inttoptr WORD %place to ptr\n"
    "  %bits = load i64, ptr %slot, align 8 %low = SHORTEN i64 %bits to WORD\n"
    "  %pointer = inttoptr WORD %low to ptr br label %obey\n"
    "obey:\n"
    "  %start = phi ptr [ null, %fetch ], [ %pointer, %relative ]\n"
    "  %address = getelementptr i8, ptr %start, i32 %offset\n"
    "  switch i32 %operation, label %end [ i32 1, label %set i32 2, label %get i32 3, label "
    "%point\n"
    "    i32 4, label %call i32 5, label %expect i32 6, label %return i32 7, label %unwind ]\n"
    "end: call void @harness.next() br label %fetch\n"
    "set:\n"
    "  %data = getelementptr i32, ptr %p0, i32 4\n"
    "  call void @harness.copy(ptr %address, WORD 1, ptr %data, WORD 1, WORD %n)\n"
    "  %sum = add i32 %after, %size %up = add i32 %sum, 3 %padded = and i32 %up, -4\n"
    "  store i32 %padded, ptr @harness.read_so_far br label %fetch\n"
    "get: call void @harness.get(ptr %address, WORD %n) br label %fetch\n"
    "point:\n"
    "  %into = inttoptr WORD %n to ptr %number = ptrtoint ptr %address to WORD\n"
    "  %whole = LENGTHEN WORD %number to i64 store i64 %whole, ptr %into, align 8 br label %fetch\n"
    "call: call void @harness.guard(ptr %address) br label %fetch\n"
    "expect:\n"
    "  %event = load i32, ptr @harness.event %met = icmp eq i32 %event, %size\n"
    "  br i1 %met, label %fetch, label %end\n"
    "unwind: call void @harness.unwind() ret void\n"
    "return: ret void }\n"
    "define void @harness.abandon() {\n"
    "  store i32 0, ptr @harness.request store i32 0, ptr @harness.read_so_far\n"
    "  call void @harness.serve(i32 3) unreachable }\n"
    // Under another name, a function of 64-bit PowerPC cannot find its variables. So this one goes
    // through a pointer, which lies at a fixed address near the arena's end.
    "define void @" IRV_NATIVE_MISSING "() {\n"
    "  %next = load ptr, ptr inttoptr (WORD 267386880 to ptr) call void %next() unreachable }\n"
    "@harness.table = external global i8\n"
    "define i32 @main() \"stackrealign\" {\n"
    "  %aligned = alloca i8, align 32 store volatile i8 0, ptr %aligned\n"
    "  call void @harness.start() store ptr @harness.abandon, ptr inttoptr (WORD 267386880 to "
    "ptr)\n"
    "  call void @harness.get(ptr @harness.table, WORD TABLE_BYTES)\n"
    "  call void @harness.serve(i32 1) ret i32 0 }\n";

// What llc's code may call, where there is no C library.
static const char memory_routines[] =
    "define ptr @memmove(ptr %to, ptr %from, WORD %n) {\n"
    "  %down = icmp ugt ptr %to, %from %last = sub WORD %n, 1\n"
    "  %first = select i1 %down, WORD %last, WORD 0 %step = select i1 %down, WORD -1, WORD 1\n"
    "  %p = getelementptr i8, ptr %to, WORD %first %q = getelementptr i8, ptr %from, WORD %first\n"
    "  call void @harness.copy(ptr %p, WORD %step, ptr %q, WORD %step, WORD %n) ret ptr %to }\n"
    "define ptr @memcpy(ptr %to, ptr %from, WORD %n) {\n"
    "  call void @harness.copy(ptr %to, WORD 1, ptr %from, WORD 1, WORD %n) ret ptr %to }\n"
    "define ptr @memset(ptr %to, i32 %value, WORD %n) {\n"
    "  %from = alloca i8 %byte = trunc i32 %value to i8 store i8 %byte, ptr %from\n"
    "  call void @harness.copy(ptr %to, WORD 1, ptr %from, WORD 0, WORD %n) ret ptr %to }\n"
    "define void @harness.aeabi_memset(ptr %to, WORD %n, i32 %value) {\n"
    "  call ptr @memset(ptr %to, i32 %value, WORD %n) ret void }\n"
    "define void @harness.aeabi_memclr(ptr %to, WORD %n) {\n"
    "  call ptr @memset(ptr %to, i32 0, WORD %n) ret void }\n";

// Long division of LONG, which is twice as wide as WORD. MODE is libgcc's name for that.
static const char division_routines[] =
    "define LONG @harness.divide(LONG %x, LONG %y, ptr %remainder) {\n"
    "entry: br label %step\n"
    "step:\n"
    "  %q = phi LONG [ %x, %entry ], [ %q2, %step ] %r = phi LONG [ 0, %entry ], [ %r3, %step ]\n"
    "  %left = phi LONG [ -1, %entry ], [ %left1, %step ]\n"
    "  %top = icmp slt LONG %q, 0 %carry = icmp slt LONG %r, 0 %bit = zext i1 %top to LONG\n"
    "  %r1 = add LONG %r, %r %r2 = or LONG %r1, %bit %enough = icmp uge LONG %r2, %y\n"
    "  %fits = or i1 %enough, %carry %less = sub LONG %r2, %y\n"
    "  %r3 = select i1 %fits, LONG %less, LONG %r2 %digit = zext i1 %fits to LONG\n"
    "  %q1 = add LONG %q, %q %q2 = or LONG %q1, %digit %left1 = add LONG %left, %left\n"
    "  %done = icmp eq LONG %left1, 0 br i1 %done, label %end, label %step\n"
    "end: store LONG %r3, ptr %remainder ret LONG %q2 }\n"
    "define LONG @__udivMODE3(LONG %x, LONG %y) { %p = alloca LONG\n"
    "  %q = call LONG @harness.divide(LONG %x, LONG %y, ptr %p) ret LONG %q }\n"
    "define LONG @__umodMODE3(LONG %x, LONG %y) { %p = alloca LONG\n"
    "  call LONG @harness.divide(LONG %x, LONG %y, ptr %p) %r = load LONG, ptr %p ret LONG %r }\n"
    "define LONG @harness.signed_like(LONG %x, LONG %sign) { %minus = sub LONG 0, %x\n"
    "  %negative = icmp slt LONG %sign, 0 %r = select i1 %negative, LONG %minus, LONG %x\n"
    "  ret LONG %r }\n"
    "define LONG @harness.on_magnitudes(ptr %how, LONG %x, LONG %y, LONG %sign) {\n"
    "  %a = call LONG @harness.signed_like(LONG %x, LONG %x)\n"
    "  %b = call LONG @harness.signed_like(LONG %y, LONG %y) %c = call LONG %how(LONG %a, LONG "
    "%b)\n"
    "  %r = call LONG @harness.signed_like(LONG %c, LONG %sign) ret LONG %r }\n"
    "define LONG @__divMODE3(LONG %x, LONG %y) { %sign = xor LONG %x, %y\n"
    "  %r = call LONG @harness.on_magnitudes(ptr @__udivMODE3, LONG %x, LONG %y, LONG %sign)\n"
    "  ret LONG %r }\n"
    "define LONG @__modMODE3(LONG %x, LONG %y) {\n"
    "  %r = call LONG @harness.on_magnitudes(ptr @__umodMODE3, LONG %x, LONG %y, LONG %x)\n"
    "  ret LONG %r }\n";

// Keeps more values alive across the call than any machine has registers that callees save.
static void put_guard(irv_buffer *text) {
  enum { COUNT = IRV_SAVED_BYTES / 8 };
  irv_buffer_printf(text,
                    "@harness.saved = external global [%d x i64], align 8\n"
                    "define void @harness.guard(ptr %%driver) {\n",
                    2 * COUNT);
  for (int i = 0; i < 2 * COUNT; i++) {
    const char *type = i % 2 ? "double" : "i64";
    if (i == COUNT) irv_buffer_puts(text, "call void %driver()\n");
    if (i < COUNT)
      irv_buffer_printf(text, "%%v%d = load volatile %s", i, type);
    else
      irv_buffer_printf(text, "store volatile %s %%v%d", type, i - COUNT);
    irv_buffer_printf(text, ", ptr getelementptr (i64, ptr @harness.saved, i32 %d), align 8\n", i);
  }
  irv_buffer_puts(text, "ret void }\n");
}

static void replace_all(irv_buffer *text, const char *word, const char *replacement) {
  irv_buffer out = {0};
  const char *rest = irv_buffer_text(text);
  for (const char *at; (at = strstr(rest, word)); rest = at + strlen(word)) {
    irv_buffer_add(&out, rest, (size_t)(at - rest));
    irv_buffer_puts(&out, replacement);
  }
  irv_buffer_puts(&out, rest);
  irv_buffer_free(text);
  *text = out;
}

static void replace_with_number(irv_buffer *text, const char *word, uint64_t number) {
  irv_buffer digits = {0};
  irv_buffer_put_uint(&digits, number);
  replace_all(text, word, irv_buffer_text(&digits));
  irv_buffer_free(&digits);
}

static bool divides_wider_than(const irv_module *module, uint32_t bits) {
  IRV_FOR_EACH_FUNCTION (function, module) {
    IRV_FOR_EACH_BLOCK (block, function) {
      IRV_FOR_EACH_INST (inst, block) {
        if (irv_opcode_has(inst->op.code, IRV_TRAIT_DIVIDES) &&
            irv_type_scalar(inst->value.type)->bits > bits)
          return true;
      }
    }
  }
  return false;
}

static irv_buffer text_for(const irv_module *module, const irv_native_machine *machine,
                           uint64_t table_bytes) {
  irv_buffer text = {0};
  const uint32_t bits = irv_layout_pointer(module->layout, 0)->pointer_bits;
  const bool is_wide = bits == 64;
  const bool is_hosted = irv_native_is_host(machine);
  irv_buffer_puts(&text, is_hosted ? hosted : freestanding);
  irv_buffer_puts(&text, copying);
  put_guard(&text);
  irv_buffer_puts(&text, serving);
  if (!is_hosted) irv_buffer_puts(&text, memory_routines);
  if (!is_hosted && divides_wider_than(module, bits)) irv_buffer_puts(&text, division_routines);
  replace_all(&text, "WORD", is_wide ? "i64" : "i32");
  replace_all(&text, "LONG", is_wide ? "i128" : "i64");
  replace_all(&text, "MODE", is_wide ? "ti" : "di");
  replace_all(&text, "WIDEN", is_wide ? "zext" : "bitcast");
  replace_all(&text, "NARROW", is_wide ? "trunc" : "bitcast");
  replace_all(&text, "SHORTEN", is_wide ? "bitcast" : "trunc");
  replace_all(&text, "LENGTHEN", is_wide ? "bitcast" : "zext");
  replace_all(&text, "SYSTEM_CALL", machine->system_call);
  replace_all(&text, "CONSTRAINTS", machine->constraints);
  replace_with_number(&text, "READ", machine->read);
  replace_with_number(&text, "WRITE", machine->write);
  replace_with_number(&text, "EXIT", machine->exit);
  replace_with_number(&text, "TABLE_BYTES", table_bytes);
  return text;
}

void irv_add_runtime(irv_module *module, const irv_native_machine *machine, uint64_t table_bytes) {
  irv_buffer text = text_for(module, machine, table_bytes);
  irv_diagnostic problem;
  irv_module *runtime =
      irv_parse(module->context, text.data, text.size,
                &(irv_parse_options){.layout = module->layout->text->data}, &problem);
  assert(runtime);
  IRV_FOR_EACH_FUNCTION (function, runtime) {
    if (function->first) irv_function_clone(function, module)->global.props.dso_local = true;
  }
  irv_module_destroy(runtime);
  irv_buffer_free(&text);
  for (irv_global *variable = module->variables.first; variable; variable = variable->next) {
    if (!irv_symbol_starts_with(variable->value.name, "harness.")) continue;
    if (!irv_global_target(variable))
      irv_set_operand(&variable->value, 0, irv_const_null(variable->value_type));
    variable->props.dso_local = true;
  }
}
