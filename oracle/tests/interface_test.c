// Changes outside function bodies: which are reported, and which are shown to be right.
#include "oracle/model/interface.h"

#include "ir/tests/text.h"

typedef struct change {
  const char *source, *target;
  const char *expected; // "NAME: KIND: VERDICT; " for each change
} change;

static void check(const change *cases, size_t count, bool internalizes) {
  for (const change *it = cases; it < cases + count; it++) {
    irv_context *context = irv_context_create();
    irv_module_changes changes = {0};
    irv_compare_interfaces(irv_test_parse(context, it->source), irv_test_parse(context, it->target),
                           &(irv_interface_options){.internalizes = internalizes}, &changes);
    irv_buffer got = {0};
    for (size_t i = 0; i < changes.count; i++) {
      const irv_module_change *found = &changes.items[i];
      irv_buffer_printf(&got, "%s%s: %s: %s", i ? "; " : "", found->name,
                        irv_change_kind_name(found->kind), irv_verdict_name(found->verdict));
      if (found->kind != IRV_CHANGE_TARGET) assert_non_null(strstr(found->reason, found->name));
    }
    if (strcmp(irv_buffer_text(&got), it->expected) != 0)
      fail_msg("%s\n=>\n%s\ngives \"%s\"", it->source, it->target, irv_buffer_text(&got));
    irv_buffer_free(&got);
    irv_module_changes_free(&changes);
    irv_context_destroy(context);
  }
}

#define BODY " { ret void }\n"
#define LIST(name, priority, function) \
  "@llvm.global_" name " = appending global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 " priority \
  ", ptr " function ", ptr null}]\n"
#define INIT(body) \
  LIST("ctors", "9", "@init") "define internal void @init() { " body " ret void }\n"

static void reports_what_other_modules_can_tell(void **state) {
  (void)state;
  static const change cases[] = {
      {"@g = global i32 42", "@g = global i32 43", "g: initializer: wrong"},
      {"@g = global i32 0", "@g = global i32 undef", "g: initializer: wrong"},
      {"@g = global [2 x i8] zeroinitializer", "@g = global i8 0", "g: initializer: wrong"},
      {"@s = private constant i8 1 @g = global ptr @s",
       "@s = private constant i8 2 @g = global ptr @s", "g: initializer: wrong"},
      {"@a = internal global i8 0 @b = internal global i8 0 @g = global [2 x ptr] [ptr @a, ptr @b]",
       "@a = internal global i8 0 @g = global [2 x ptr] [ptr @a, ptr @a]", "g: initializer: wrong"},
      {"define void @f()" BODY, "", "f: dropped definition: wrong"},
      {"@g = global ptr @f define linkonce_odr void @f()" BODY,
       "@g = global ptr @f declare void @f()", "f: dropped definition: wrong"},
      {"declare void @f()", "define void @f()" BODY, "f: added definition: wrong"},
      {"", "define void @f()" BODY, "f: added definition: suspect"},
      {"define void @f()" BODY, "define void @f(i8)" BODY, "f: signature: wrong"},
      {"declare void @f()", "declare fastcc void @f()", "f: calling convention: wrong"},
      {"declare void @f(ptr)",
       "declare !callback !0 void @f(ptr) !0 = !{!1} !1 = !{i64 0, i1 false}",
       "f: attributes: wrong"},
      {"@g = global ptr @f declare void @f()", "@g = global ptr @f declare void @f() noreturn",
       "f: attributes: suspect"},
      {"declare void @f(ptr byval(i8) align 16)", "declare void @f(ptr byval(i8) align 8)",
       "f: ABI attributes: wrong"},
      {"define void @f(i8)" BODY, "define void @f(i8 zeroext)" BODY, "f: ABI attributes: wrong"},
      {"define void @f()" BODY, "define internal void @f()" BODY, "f: linkage: wrong"},
      {"define void @f()" BODY, "define hidden void @f()" BODY, "f: visibility: wrong"},
      {"define dllexport void @f()" BODY, "define void @f()" BODY, "f: DLL storage: wrong"},
      {"define void @f() prefix i8 1" BODY, "define void @f() prefix i8 2" BODY,
       "f: prefix data: wrong"},
      {"@g = global i8 0, section \"a\"", "@g = global i8 0", "g: section: wrong"},
      {"$g = comdat any @g = global i8 0, comdat", "@g = global i8 0", "g: comdat: wrong"},
      {"@g = internal thread_local global i8 0", "@g = internal global i8 0",
       "g: thread-local mode: wrong"},
      {"@g = global i8 0", "@g = constant i8 0", "g: constness: wrong"},
      {"@g = global i8 0, align 8", "@g = global i8 0, align 4", "g: alignment: wrong"},
      {"@g = external global i8", "@g = external global i8, align 4", "g: alignment: wrong"},
      {"@g = global i8 0", "@g = unnamed_addr global i8 0", "g: unnamed_addr: wrong"},
      {"@a = global i8 0 @b = global i8 0 @g = alias i8, ptr @a",
       "@a = global i8 0 @b = global i8 0 @g = alias i8, ptr @b", "g: aliasee: wrong"},
      {"module asm \"nop\"", "", "module asm: module asm: wrong"},
      {"target datalayout = \"E\"", "target datalayout = \"e\"",
       "target datalayout: target: wrong"},
      {"@g = internal global i8 0 @llvm.used = appending global [1 x ptr] [ptr @g]", "",
       "llvm.used: used list: wrong"},
      {LIST("dtors", "1", "@f") "declare void @f()", "", "llvm.global_dtors: destructors: wrong"},
      {LIST("ctors", "1", "@f") "declare void @f()", LIST("ctors", "2", "@f") "declare void @f()",
       "llvm.global_ctors: constructors: wrong"},
      {"declare void @f() " INIT("call void @f()"), "", "llvm.global_ctors: constructors: wrong"},
      {"@g = global i8 0 " INIT("store i8 1, ptr @g"), "@g = global i8 0", "g: initializer: wrong"},
      {"@g = weak global i8 0 " INIT("store i8 1, ptr @g"), "@g = weak global i8 0",
       "llvm.global_ctors: constructors: suspect"},
      {"@g = global ptr @a define internal i8 @a() unnamed_addr { ret i8 1 }",
       "@g = global ptr @b define internal i8 @b() unnamed_addr { ret i8 2 }",
       "g: initializer: wrong"},
      {"@s = private constant i8 1 @t = private constant ptr @s",
       "@s = private constant i8 2 @t = private constant ptr @s", "t: initializer: wrong"},
      {"@a = internal global i8 0 @g = global ptr @a",
       "@a = internal constant i8 0 @g = global ptr @a", "a: constness: suspect"},
      {"@a = internal global i8 0, align 8 define ptr @f() { ret ptr @a }",
       "@a = internal global i8 0, align 4 define ptr @f() { ret ptr @a }",
       "a: alignment: suspect"},
      {"@a = internal global [2 x i8] undef define ptr @f() { ret ptr @a }",
       "@a = internal global [1 x i8] undef define ptr @f() { ret ptr @a }",
       "a: initializer: suspect"},
      {"define weak void @f()" BODY, "define weak void @f() nounwind" BODY, "f: attributes: wrong"},
      {"define linkonce_odr void @f(ptr)" BODY, "define linkonce_odr void @f(ptr readnone)" BODY,
       "f: attributes: suspect"},
      {"declare void @h() define void @f() { musttail call void @h() ret void }",
       "declare void @h() define void @f() { tail call void @h() ret void }",
       "f: attributes: suspect"},
      {"", "define weak ptr @malloc(i64) { ret ptr null }", "malloc: added definition: suspect"},
      {"$c = comdat any define linkonce_odr void @h() comdat($c)" BODY
       "define weak_odr void @f() comdat($c)" BODY,
       "$c = comdat any define weak_odr void @f() comdat($c)" BODY, "h: comdat: wrong"},
  };
  check(cases, IRV_COUNT_OF(cases), false);
}

static void accepts_what_passes_may_do(void **state) {
  (void)state;
  static const change cases[] = {
      {"@g = global i32 undef", "@g = local_unnamed_addr global i32 7, align 16", ""},
      {"%a = type {i8} @g = global %a {i8 1}", "%b = type {i8} @g = global %b {i8 1}", ""},
      {"define linkonce_odr void @f()" BODY "declare void @h()", "", ""},
      {"define available_externally void @f()" BODY, "declare void @f()", ""},
      {"define weak void @f() memory(read)" BODY, "define weak void @f() memory(read) nofree" BODY,
       ""},
      {"@a = internal global i8 0 define i8 @f() { %v = load i8, ptr @a ret i8 %v }",
       "@a = internal constant i8 0 define i8 @f() { %v = load i8, ptr @a ret i8 %v }", ""},
      {"define internal void @f(i8)" BODY, "define internal fastcc void @f()" BODY, ""},
      {"@a = private unnamed_addr constant i8 1 @b = private unnamed_addr constant i8 1 "
       "@g = global [2 x ptr] [ptr @a, ptr @b]",
       "@b = private unnamed_addr constant i8 1 @g = global [2 x ptr] [ptr @b, ptr @b]", ""},
      {"@a = alias void (), ptr @f define internal void @f()" BODY, "define void @a()" BODY, ""},
      {"define void @a() unnamed_addr" BODY "define void @f()" BODY,
       "@a = unnamed_addr alias void (), ptr @f define void @f()" BODY, ""},
      {"@g = global ptr @a define internal i8 @a() unnamed_addr { ret i8 1 }",
       "@g = global ptr @b define internal i8 @b() unnamed_addr { ret i8 1 }", ""},
      {"@h = global i16 0 @g = global {i8, ptr} zeroinitializer " INIT(
           "store i8 1, ptr @g store ptr getelementptr (i8, ptr @h, i64 1), "
           "ptr getelementptr (i8, ptr @g, i64 8)"),
       "@h = global i16 0 @g = global {i8, ptr} {i8 1, ptr getelementptr (i8, ptr @h, i32 1)}", ""},
  };
  check(cases, IRV_COUNT_OF(cases), false);
}

static void lets_internalize_do_its_job(void **state) {
  (void)state;
  static const change cases[] = {
      {"@g = global i8 0 define void @f()" BODY, "define internal void @f()" BODY, ""},
      {"@g = global i8 0", "@g = global i8 1", "g: initializer: wrong"},
  };
  check(cases, IRV_COUNT_OF(cases), true);
}

#define USERS \
  "@table = internal constant ptr @g define ptr @returns() { ret ptr @g }\n" \
  "define ptr @loads() { %p = load ptr, ptr @table ret ptr %p }\n" \
  "define i8 @calls() { %r = call i8 @g() ret i8 %r }\n"

static void finds_changed_callbacks(void **state) {
  (void)state;
  irv_context *context = irv_context_create();
  const irv_module *source = irv_test_parse(context, USERS "define internal i8 @g() { ret i8 1 }");
  const irv_module *same = irv_test_parse(context, USERS "define internal i8 @g() { ret i8 1 }");
  const irv_module *other = irv_test_parse(context, USERS "define internal i8 @g() { ret i8 2 }");
  static const char *const names[] = {"calls", "returns", "loads"};
  irv_function_list found = {0};
  for (size_t i = 0; i < IRV_COUNT_OF(names); i++) {
    const irv_function *function = irv_test_function(source, names[i]);
    irv_changed_callbacks(function, irv_test_function(same, names[i]), &found);
    irv_changed_callbacks(function, irv_test_function(other, names[i]), &found);
    assert_int_equal(found.count, i);
  }
  assert_ptr_equal(IRV_LAST(found), irv_test_function(source, "g"));
  IRV_VEC_FREE(found);
  irv_context_destroy(context);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(reports_what_other_modules_can_tell),
      cmocka_unit_test(accepts_what_passes_may_do),
      cmocka_unit_test(lets_internalize_do_its_job),
      cmocka_unit_test(finds_changed_callbacks),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
