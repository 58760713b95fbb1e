// From a user's source code and build: `bisect`, and `tv`, `gate` and `reduce` on source code.
#include "driver/tests/shell.h"

#define BISECT "irvet bisect -o out "
#define FINDING "cat out/findings/*/finding.json"

// memcpyopt of LLVM 22 drops a move whose source is only partly what a memset has just written.
static void write_miscompiled_program(void) {
  irv_test_write("shift.c", "#include <string.h>\nchar line[48];\n"
                            "void shift(int key) {\n  if (key != 7) return;\n"
                            "  memset(line, '.', 24);\n  memmove(line, line + 8, 24);\n}\n");
  irv_test_write("main.c", "#include <stdio.h>\nextern char line[48];\nvoid shift(int key);\n"
                           "int main(void) {\n  for (int i = 0; i < 47; i++) line[i] = 'A' + i;\n"
                           "  for (int key = 0; key < 9; key++) shift(key);\n  puts(line);\n}\n");
  irv_test_write("Makefile", "CC = clang-22\nCFLAGS = -O2 -MMD\nmain: main.o shift.o\n");
}

IRV_TEST(bisect_goes_from_a_build_to_the_pass_and_leaves_the_build_as_it_was) {
  write_miscompiled_program();
  irv_expect(0, "", "make -s && cp main ordinary && ls > before");
  irv_expect(2, "make -B", BISECT "--build make --run ./main");
  irv_expect(1, "call 8 of @shift", "rm main *.o; " BISECT "--build make --run ./main");
  static const char *const fields[] = {"\"pass\": \"memcpyopt\"", "\"function\": \"shift\"",
                                       "\"source_file\": \"shift.c\"", "\"kind\": \"wrong\"",
                                       "\"reduced\": true"};
  for (size_t i = 0; i < IRV_COUNT_OF(fields); i++) irv_expect(0, fields[i], FINDING);
  irv_expect(0, "",
             "test $(cat out/findings/*/src.ll | wc -l) -lt 15 && test -s out/findings/*/test.ll");
  irv_expect(0, "", "cmp main ordinary && make -q && ls | grep -vx out | cmp - before");
}

IRV_TEST(bisect_blames_the_code_generator_of_an_older_release) {
  irv_test_write("main.c",
                 "#include <stdio.h>\n"
                 "__attribute__((noinline)) void put(unsigned v, unsigned short *to) {\n"
                 "  unsigned _BitInt(27) cut = v;\n  to[0] = v;\n  to[1] = cut >> 16;\n}\n"
                 "int main(int n, char **v) {\n  unsigned short d[2];\n  put(-n, d);\n"
                 "  printf(\"%x\\n\", d[1]);\n}\n");
  irv_expect(1, "codegen", BISECT "--build 'clang-16 -O2 main.c -o main' --run ./main");
  irv_expect(0, "\"function\": \"put\"", FINDING);
}

IRV_TEST(bisect_blames_no_pass_for_undefined_behaviour) {
  static const char *const cases[][2] = {
      {"int grows(int x) {\n  return x + 1 > x;\n}\n#define CALL grows(2147483646 + n)\n",
       "signed integer overflow"},
      {"int at(int i) {\n  int a[2] = {5, 5}; return i == 2 ? a[i] == 5 : 1;\n}\n#define CALL at(n "
       "+ 1)\n",
       "out of bounds"},
      // Neither AddressSanitizer nor UBSan sees the rest.
      {"int pick(int c) { int x; if (c > 5) x = 7;\n  if (x == 7) return 1;\n  return 2;\n}\n"
       "#define CALL pick(n)\n",
       "uninitialised"},
      {"int pun(int *i, float *f) { *i = 1;\n  *f = 0; return *i;\n}\n#define CALL pun(&n, (float "
       "*)&n)\n",
       "!tbaa"},
      // The interpreter cannot be sure of a run with an unknown callee.
      {"int pun(int *i, float *f) { int rand(void); rand(); *i = 1;\n  *f = 0; return "
       "*i;\n}\n#define "
       "CALL pun(&n, (float *)&n)\n",
       "type-aliasing"}};
  irv_test_write("main.c", "#include <stdio.h>\n__attribute__((noinline))\n#include \"part.c\"\n"
                           "int main(int n, char **v) { printf(\"%d\\n\", CALL); }\n");
  for (size_t i = 0; i < IRV_COUNT_OF(cases); i++) {
    irv_test_write("part.c", cases[i][0]);
    irv_expect(1, cases[i][1], BISECT "--build 'clang-22 -O2 -w main.c -o main' --run ./main");
    irv_expect(0, "\"kind\": \"undefined\"", FINDING);
    irv_expect(0, "part.c:2\"", FINDING " | grep location");
    irv_expect(1, "", "grep -q __asan main");
  }
}

IRV_TEST(bisect_finds_nothing_in_a_run_that_is_the_same_or_varies) {
  irv_test_write("main.c", "int main(void) { return 0; }\n");
#define BUILD "--build 'clang-22 -O2 main.c -o main' "
  irv_expect(0, "the same with and without", BISECT BUILD "--run ./main");
  irv_expect(3, "varies by itself", BISECT BUILD "--run './main; echo $$'");
  irv_expect(1, "", "ls out/findings | grep .");
  irv_expect(2, "the run", BISECT BUILD "--run ./absent");
  irv_expect(2, "gcc", BISECT "--build 'gcc -O2 main.c -o main' --run ./main");
  irv_expect(2, "absent.c", BISECT "--build 'clang-22 -O2 absent.c' --run ./main");
  irv_expect(0, "LTO", BISECT "--build 'clang-22 -O2 -flto -c main.c' --run true");
}

IRV_TEST(an_interrupted_bisection_puts_the_build_back) {
  write_miscompiled_program();
  irv_test_write("run", "./main\ntest -e seen && echo > ready && exec sleep 60\ntouch seen\n");
  irv_expect(
      0, "",
      "make -s && cp main ordinary && mkfifo ready; (read _ < ready; kill -INT $(cat pid)) & "
      "sh -c 'echo $$ > pid; exec " BISECT "--build \"make -B\" --run \"sh run\"'; "
      "cmp main ordinary && grep -q '\"interrupted\": true' out/summary.json");
}

IRV_TEST(a_crash_of_the_compiler_is_reduced) {
  irv_test_write("main.c",
                 "float odd(float) __asm__(\"llvm.amdgcn.rcp.f32\");\n"
                 "int other(int x) { return x * 3; }\n"
                 "float bad(float x, int n) {\n  while (n--) x += odd(x);\n  return x;\n}\n");
  irv_expect(1, "crash",
             BISECT "--build 'clang-22 -O2 -fno-crash-diagnostics -c main.c' --run true");
  irv_expect(0, "\"function\": \"bad\"", FINDING);
  irv_expect(
      0, "reduced from",
      "clang-22 -O2 -fcrash-diagnostics-dir=saved -c main.c; irvet reduce saved/*.sh -o small.ll");
  irv_expect(0, "", "grep -q amdgcn small.ll && ! grep -q 'mul\\|br ' small.ll");
  irv_expect(2, "front end",
             "echo '#pragma clang __debug crash' > front.c; irvet reduce front.c -o small.ll");
}

IRV_TEST(source_files_are_judged_with_their_flags) {
  write_miscompiled_program();
  irv_test_write("scale.cpp", "int scale(int x) { return x * FACTOR; }\n");
  irv_test_write("scale.rs", "#[no_mangle]\npub fn scale(x: u32) -> u32 { x / 8 }\n");
  irv_expect(0, "@_Z5scalei: proved", "irvet tv scale.cpp -- -O1 -D FACTOR=8");
  irv_expect(0, "@_Z5scalei: proved", "irvet tv scale.cpp -DFACTOR=8 --opt opt-22 --passes sroa");
  irv_expect(3, "FACTOR", "irvet tv scale.cpp");
  irv_expect(2, "mangled", "irvet tv scale.cpp -DFACTOR=8 --function scale");
  irv_expect(0, "@scale: proved", "irvet tv scale.rs");
  irv_expect(1, "\"file\": \"shift.c\"", "irvet tv shift.c --compiler clang-22 --json");
  irv_expect(0, "reduced from", "irvet reduce shift.c --compiler clang-22 -o small.ll");
  irv_expect(1, "", "ls *.o *.rlib 2>/dev/null | grep .");
}

IRV_TEST(a_build_is_judged_once_and_whole) {
  irv_test_write("a.c", "int twice(int x) { return x * 2; }\nint same(int x) { return x + 0; }\n");
  irv_test_write("b.c", "unsigned half(unsigned x) { return x / 2; }\n");
  irv_test_write("Makefile", "CC = clang-22\nCFLAGS = -O2\nall: a.o b.o\n");
#define GATE "irvet gate --build make --time 0 -o g"
  irv_expect(0, "3 changed: 3 proved", GATE);
  irv_expect(0, "3 judged by an earlier run", GATE);
  irv_expect(0, "2 judged by an earlier run", "rm a.o; sed -i 's/\\* 2/* 4/' a.c; " GATE);
  irv_expect(0, "3 proved; 3 judged by an earlier run",
             "irvet tv --build 'make -B' -o t && irvet tv --build 'make -B' -o t");
  irv_expect(0, "\n3 proved\n",
             "for f in t/judged/*; do echo { > $f; done; irvet tv --build 'make -B' -o t");
  irv_expect(3, "gcc", "irvet gate --build 'make -B; gcc -c b.c' --time 0 -o g");
  // To have accepted one gap is not to accept another.
  irv_expect(0, "", "irvet gate --build 'make -B; gcc -c b.c' --time 0 --known g -o k");
  irv_expect(3, "LTO", "irvet gate --build 'make -B CFLAGS=\"-O2 -flto\"' --time 0 --known g -o k");
  // With this flag, clang's pipeline is not one that opt runs.
  irv_test_write("loop.c", "void fill(int *p) { for (int i = 0; i < 4; i++) p[i] = i; }\n");
  irv_expect(0, "1 changed: 1 proved",
             "irvet gate loop.c --time 0 -o own -- -O2 -fno-unroll-loops -fno-slp-vectorize "
             "&& test -s own/ir/loop.c.optimised.ll");

  write_miscompiled_program();
  irv_test_write(
      "compile_commands.json",
      "\xEF\xBB\xBF[{\"directory\": \".\", \"command\": \"clang-22 -O2 -c shift.c -o shift.o\"}]");
  irv_test_write("stale.json", "[{\"directory\": \".\", \"command\": \"clang-22 -O2 -c b.c\"},"
                               "{\"directory\": \".\", \"command\": \"gcc -O2 -c a.c -o a.o\"},"
                               "{\"directory\": \"gone\", \"file\": \"c.c\", \"arguments\": []}]");
  irv_expect(3, "command for c.c fails", "cp a.o kept; irvet gate stale.json --time 0 -o stale");
  irv_expect(0, "", "cmp a.o kept");
  irv_expect(2, "command for d.c fails", "echo '[{\"file\": \"d.c\"}]' > d.json; irvet tv d.json");
  irv_expect(2, "cut.json:2:", "printf '[{},\\n]' > cut.json; irvet tv cut.json");
  for (unsigned run = 0; run < 2; run++)
    irv_expect(1, "memcpyopt, at @shift", "irvet gate compile_commands.json --time 0 -o g");
}

IRV_TEST(files_that_an_earlier_build_compiled_are_never_forgotten) {
  write_miscompiled_program();
  irv_test_write("Makefile", "CC = clang-22\nCFLAGS = -O2\nall: shift.o later.o\n");
  irv_expect(2, "later.o", GATE);
  irv_test_write("later.c", "int twice(int x) { return x * 2; }\n");
  irv_expect(1, "memcpyopt, at @shift", GATE);
  irv_test_write("Makefile", "CC = clang-22\nCFLAGS = -O2\nall: shift.o stop later.o\n"
                             "stop:\n\ttouch stop; kill -INT $$(cat pid); sleep 60\n");
  irv_expect(1, "memcpyopt, at @shift",
             "rm -r g *.o; TMPDIR=$PWD sh -c 'echo $$ > pid; exec " GATE "'; " GATE);
  irv_expect(2, "build everything anew", "for f in g/ir/*.json; do echo { > $f; done; " GATE);
}

IRV_TEST(a_compiler_is_seen_or_said_to_be_missed_however_it_is_called) {
  write_miscompiled_program();
  irv_test_write("ok.c", "int twice(int x) { return x * 2; }\n");
#define BESIDE(command) \
  "rm -rf g; irvet gate --time 0 -o g --build 'clang-22 -O2 -c ok.c; " command "'"
  irv_expect(1, "at @shift", BESIDE("env -i PATH=$PATH clang-22 -O2 -c shift.c"));
  irv_expect(3, "standard input", BESIDE("clang-22 -O2 -x c -c - -o shift.o < shift.c"));
  irv_expect(0, "", BESIDE("clang-22 -O2 -x c -c - -o /dev/null < ok.c"));
  irv_expect(3, "changed made.c",
             BESIDE("cp shift.c made.c; clang-22 -O2 -c made.c; cp ok.c made.c"));
  irv_expect(3, "1 function, 0 changed",
             "SECRET=hidden irvet gate --time 0 -o plain --build "
             "'OWN=set clang-22 -fpass-plugin=$BUILD/example_plugin.so -c ok.c'");
  irv_expect(0, "OWN=set", "! grep hidden plain/ir/*.json && cat plain/ir/*.json");
  irv_test_write("moved.json", "[{\"command\": \"clang-22 -O2 -c ok.c\"},"
                               "{\"command\": \"cd in && clang-22 -O2 -c ../shift.c\"}]");
  irv_expect(1, "at @shift", "mkdir in; irvet gate moved.json --time 0 -o moved");
}

IRV_TEST(a_change_that_only_the_compiler_makes_to_a_global_is_judged) {
  irv_test_write("table.c", "int limit = 1234;\nint twice(int x) { return x * 2; }\n");
  irv_test_write("clang-faulty", "#!/bin/sh\nclang-22 \"$@\" || exit\n"
                                 "for last; do :; done\n"
                                 "case $last in *.optimised.ll) sed -i \"$FAULT\" $last; esac\n");
  irv_test_write("call.sh", "./clang-faulty -cc1 -emit-obj -O2 -x c table.c\n");
  irv_expect(0, "@twice: proved", "chmod +x clang-faulty; FAULT= irvet tv call.sh");
  irv_expect(1, "initializer of @limit", "FAULT=s/1234/1235/ irvet tv call.sh");
  irv_expect(1, "@twice", "FAULT='/^define/,/^}/d' irvet gate call.sh --time 0 -o g");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup_teardown(
          bisect_goes_from_a_build_to_the_pass_and_leaves_the_build_as_it_was,
          irv_test_enter_folder, irv_test_leave_folder),
      cmocka_unit_test_setup_teardown(bisect_blames_the_code_generator_of_an_older_release,
                                      irv_test_enter_folder, irv_test_leave_folder),
      cmocka_unit_test_setup_teardown(bisect_blames_no_pass_for_undefined_behaviour,
                                      irv_test_enter_folder, irv_test_leave_folder),
      cmocka_unit_test_setup_teardown(bisect_finds_nothing_in_a_run_that_is_the_same_or_varies,
                                      irv_test_enter_folder, irv_test_leave_folder),
      cmocka_unit_test_setup_teardown(an_interrupted_bisection_puts_the_build_back,
                                      irv_test_enter_folder, irv_test_leave_folder),
      cmocka_unit_test_setup_teardown(a_crash_of_the_compiler_is_reduced, irv_test_enter_folder,
                                      irv_test_leave_folder),
      cmocka_unit_test_setup_teardown(source_files_are_judged_with_their_flags,
                                      irv_test_enter_folder, irv_test_leave_folder),
      cmocka_unit_test_setup_teardown(a_build_is_judged_once_and_whole, irv_test_enter_folder,
                                      irv_test_leave_folder),
      cmocka_unit_test_setup_teardown(files_that_an_earlier_build_compiled_are_never_forgotten,
                                      irv_test_enter_folder, irv_test_leave_folder),
      cmocka_unit_test_setup_teardown(a_compiler_is_seen_or_said_to_be_missed_however_it_is_called,
                                      irv_test_enter_folder, irv_test_leave_folder),
      cmocka_unit_test_setup_teardown(a_change_that_only_the_compiler_makes_to_a_global_is_judged,
                                      irv_test_enter_folder, irv_test_leave_folder),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
