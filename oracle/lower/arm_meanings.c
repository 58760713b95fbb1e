// AArch64's intrinsics: NEON and SVE.
#include "oracle/lower/meanings.h"

// clang-format off
// `sign` is "s" or "u". Each is done at twice the width, where it cannot overflow.
#define HALVING(sign, step, rounding) \
  "(narrow (lshr (add (" step " (" sign "wide a) (" sign "wide b)) " rounding ") 1))"
#define DIFFERENCE(sign, x, y) "(sub (" sign "max " x " " y ") (" sign "min " x " " y "))"
#define HIGH_HALF(sign, x, y) "(narrow (lshr (mul (" sign "wide " x ") (" sign "wide " y ")) [w]))"
#define SHIFTED(sign, rounding) \
  "x=(ashr (add (" sign "wide a) [" rounding "<<b-1]) [b]) "
#define PAIRWISE(step) "(" step " (pick a b [2*i]) (pick a b [2*i+1]))"
#define DOUBLING_HIGH_HALF(rounding) \
  "x=(ashr (add (mul (swide a) (swide b)) [" rounding "<<w-2]) [w-1])" \
  " (narrow " IRV_CLAMP_SIGNED("x", "w") ")"

// IEEE 754-2008's rule: a signalling NaN gives a NaN, and a quiet one the other operand.
#define BY_NUMBER(step, x, y) \
  "(select (or (is.fpclass " x " 1) (is.fpclass " y " 1)) (fadd " x " " y ") (" step " " x " " y "))"
// Zero times infinity gives 2, with the product's sign.
#define EXTENDED_PRODUCT(x, y) \
  "(select (and (strict (uno p=(fmul " x " " y ") p)) (ord " x " " y "))" \
  " (copysign (like [1<<w-2] p) (like (xor (bits " x ") (bits " y ")) p)) (fmul " x " " y "))"
// An inexact result is cut toward zero, and gets its last bit set.
#define ROUND_TO_ODD(x) \
  "(strict (select (one z=(fwide t=(fptrunc " x ")) " x ")" \
  " (like (or (sub (bits t) (u32 (ogt (fabs z) (fabs " x ")))) 1) t) t))"

// Looks the lanes of `indices` up in table t, of `size` lanes.
#define LOOK_UP(indices, size, otherwise) \
  " x=(u64 " indices ")" IRV_PERMUTE("t", "x") "(select (ult x " size ") r " otherwise ")"

const irv_meaning irv_neon_meanings[] = {
    {"@([su]max|[su]min)", "($0 a b)"},
    {"fmax", "(maximum a b)"},
    {"fmin", "(minimum a b)"},
    {"fmaxnm", BY_NUMBER("maximumnum", "a", "b")},
    {"fminnm", BY_NUMBER("minimumnum", "a", "b")},
    {"fmulx", EXTENDED_PRODUCT("a", "b")},
    {"fcvtxn", ROUND_TO_ODD("a")},
    {"abs", "(abs a 0)"},
    {"sqabs", "(smax a (ssub.sat 0 a))"},
    {"sqneg", "(ssub.sat 0 a)"},
    {"sqadd", "(sadd.sat a b)"}, {"uqadd", "(uadd.sat a b)"},
    {"sqsub", "(ssub.sat a b)"}, {"uqsub", "(usub.sat a b)"},
    {"sabd", DIFFERENCE("s", "a", "b")}, {"uabd", DIFFERENCE("u", "a", "b")},
    {"fabd", "(fabs (fsub a b))"},
    {"shadd", HALVING("s", "add", "0")}, {"uhadd", HALVING("u", "add", "0")},
    {"srhadd", HALVING("s", "add", "1")}, {"urhadd", HALVING("u", "add", "1")},
    {"shsub", HALVING("s", "sub", "0")}, {"uhsub", HALVING("u", "sub", "0")},
    {"smull", "(mul (swide a) (swide b))"}, {"umull", "(mul (uwide a) (uwide b))"},
    {"sqdmulh", DOUBLING_HIGH_HALF("0")}, {"sqrdmulh", DOUBLING_HIGH_HALF("1")},
    {"sqxtn", "(ufit " IRV_CLAMP_SIGNED("a", "w") ")"},
    {"sqxtun", "(ufit " IRV_CLAMP_UNSIGNED("a", "w") ")"},
    {"uqxtn", "(ufit (umin a [(1<<w)-1]))"},
    {"rshrn", SHIFTED("u", "1") "(ufit x)"},
    {"sqshrn", SHIFTED("s", "0") "(ufit " IRV_CLAMP_SIGNED("x", "w") ")"},
    {"sqrshrn", SHIFTED("s", "1") "(ufit " IRV_CLAMP_SIGNED("x", "w") ")"},
    {"sqshrun", SHIFTED("s", "0") "(ufit " IRV_CLAMP_UNSIGNED("x", "w") ")"},
    {"sqrshrun", SHIFTED("s", "1") "(ufit " IRV_CLAMP_UNSIGNED("x", "w") ")"},
    {"uqshrn", SHIFTED("u", "0") "(ufit " IRV_CLAMP_UNSIGNED("x", "w") ")"},
    {"uqrshrn", SHIFTED("u", "1") "(ufit " IRV_CLAMP_UNSIGNED("x", "w") ")"},
    {"addp", PAIRWISE("add")}, {"faddp", PAIRWISE("fadd")},
    {"smaxp", PAIRWISE("smax")}, {"umaxp", PAIRWISE("umax")},
    {"sminp", PAIRWISE("smin")}, {"uminp", PAIRWISE("umin")},
    {"saddlp", "(add (swide (pick a [2*i])) (swide (pick a [2*i+1])))"},
    {"uaddlp", "(add (uwide (pick a [2*i])) (uwide (pick a [2*i+1])))"},
    {"saddlv", "(vector.reduce.add (swide a))"}, {"uaddlv", "(vector.reduce.add (ufit a))"},
    {"sdot", "x=(mul (sfit b) (sfit c)) (each 4 a=(add a (pick x [4*i+j])))"},
    {"udot", "x=(mul (ufit b) (ufit c)) (each 4 a=(add a (pick x [4*i+j])))"},
    {"fcvtzs", "(fptosi.sat a)"}, {"fcvtzu", "(fptoui.sat a)"},
    {"tbl1", "t=a" LOOK_UP("b", "16", "0")},
    {"tbl2", "t=(take 32 a b [i])" LOOK_UP("c", "32", "0")},
    {"tbx1", "t=b" LOOK_UP("c", "16", "a")},
    {0}};

// The predicate is a. Inactive lanes keep those of b, or in the ".u" form are unspecified.
#define MERGING(name, value, operands) \
  {name, "(select a " value " b)"}, {name ".u", "(select a " value " (unspecified " operands "))"}
#define BINARY(name, value) MERGING(name, value, "b c")
#define TERNARY(name, value) MERGING(name, value, "b c d")
// Here inactive lanes keep those of a, and the predicate is b.
#define UNARY(name, value) {name, "(select b " value " a)"}

// Dividing by zero gives zero, and nothing traps: the operands are frozen, and where one was poison
// the last select makes poison again.
#define DIVIDE(sign, x, y) \
  "(select (eq (or " y " (and " x " 0)) 0) 0 (narrow (" sign "div (" sign "wide (freeze " x "))" \
  " (" sign "wide (select (eq q=(freeze " y ") 0) 1 q)))))"
#define SHIFT(shift) "(select (ult c [w]) (" shift " b c) 0)"
#define COMPARE(name, predicate) {name, "(select a (" predicate " b c) 0)"}
#define REDUCE(name, step, neutral) {name, "(vector.reduce." step " (select a b " neutral "))"}
#define LOGIC(name, value) {name ".z", "(select a " value " 0)"}
#define WHILE(name, sign, predicate) \
  {name, "x=(" sign "128 a) y=(" sign "128 b) (" predicate " (add x [i]) y)"}

// How many of `lanes` lanes the pattern a asks for.
#define PATTERN(lanes) \
  "(a == 0 | a == 31 ? " lanes " : a <= 8 ? (a <= " lanes ") * a" \
  " : a <= 13 ? (16<<a-9 <= " lanes ") * (16<<a-9)" \
  " : a == 29 ? " lanes "/4*4 : a == 30 ? " lanes "/3*3 : 0)"

// A conversion between widths works on the low part of each lane of the wider type.
#define WIDEN(name, step, ratio) UNARY(name, "(" step " (pick c [i*" #ratio "]))")
#define NARROW_TO(name, value, container) \
  {name, "(select (pick b [i/(n/o)]) (like (" container " (bits " value ")) a) a)"}
#define NARROW(name, step, container) NARROW_TO(name, "(" step " c)", container)

// The active lanes before the first active one of `condition`; with "ule", and that one.
#define BREAK(condition, predicate) \
  "x=(vector.reduce.umin (select (select a " condition " 0) (u32 [i]) [n]))" \
  " r=(select a (" predicate " [i] x) 0) "
// Sets y to whether the last active lane of b is set.
#define LAST_ACTIVE "y=(u1 0) (each [n] y=(select (extractelement a [j]) (extractelement b [j]) y)) "

#define LOAD_STRUCTURES(count) {"ld" #count ".sret", \
  "x=(load b (take [" #count "*m] a [i/" #count "]) 0)" \
  " (each " #count " (field (take [m] x [i*" #count "+j]) [j]))"}

// These load 128 bits for each lane of the predicate, or for each 128 bits that it governs.
#define LOAD_QUADWORDS(pointers) "(load " pointers " a (u128 0))"
#define EVEN(x) "(take [m] " x " [2*i])"
#define LOAD_QUADWORD_STRUCTURES(count) {"ld" #count "q.sret", \
  "x=(load b (take [" #count "*vscale] a [i/" #count "*m/vscale]) (u128 0))" \
  " (each " #count " (field (take [vscale] x [i*" #count "+j]) [j]))"}
#define REDUCE_QUADWORDS(name, step, neutral) {name, \
  "x=(select a b " neutral ") r=(like " neutral " (pick x [i]))" \
  " (each [m/n] r=(" step " r (pick x [j*n+i])))"}

const irv_meaning irv_sve_meanings[] = {
    {"ptrue", "(u1 [i < " PATTERN("n") "])"},
    {"cntb", "[" PATTERN("16*vscale") "]"}, {"cnth", "[" PATTERN("8*vscale") "]"},
    {"cntw", "[" PATTERN("4*vscale") "]"}, {"cntd", "[" PATTERN("2*vscale") "]"},
    {"cntp", "(vector.reduce.add (ufit (select a b 0)))"},
    {"convert.to.svbool", "(pick a 0 [i%(n/m) ? m : i/(n/m)])"},
    {"convert.from.svbool", "(pick a [i*(m/n)])"},
    {"ptest.any", "(vector.reduce.or (select a b 0))"},
    {"ptest.first", "x=(u1 0) (each [n] x=(select (extractelement a [n-1-j])"
                    " (extractelement b [n-1-j]) x))"},
    {"ptest.last", LAST_ACTIVE},
    {"brka.z", BREAK("b", "ule")}, {"brkb.z", BREAK("b", "ult")},
    {"brkpa.z", LAST_ACTIVE BREAK("c", "ule") "(select y r 0)"},
    {"brkpb.z", LAST_ACTIVE BREAK("c", "ult") "(select y r 0)"},
    {"brkn.z", LAST_ACTIVE "(select y c 0)"},
    {"pnext", "x=(vector.reduce.smax (select b (u32 [i]) -1)) (eq (u32 [i])"
              " (vector.reduce.umin (select (select a (sgt (u32 [i]) x) 0) (u32 [i]) [n])))"},
    WHILE("whilelo", "u", "slt"), WHILE("whilelt", "s", "slt"),
    LOGIC("and", "(and b c)"), LOGIC("orr", "(or b c)"), LOGIC("eor", "(xor b c)"),
    LOGIC("bic", "(and b (xor c 1))"), LOGIC("orn", "(or b (xor c 1))"),
    LOGIC("nand", "(xor (and b c) 1)"), LOGIC("nor", "(xor (or b c) 1)"),

    BINARY("@(add|sub|mul|and|[su]min|[su]max|fadd|fsub|fmul|fdiv)", "($0 b c)"),
    BINARY("orr", "(or b c)"), BINARY("eor", "(xor b c)"), BINARY("bic", "(and b (xor c -1))"),
    BINARY("subr", "(sub c b)"), BINARY("fsubr", "(fsub c b)"), BINARY("fdivr", "(fdiv c b)"),
    BINARY("sdiv", DIVIDE("s", "b", "c")), BINARY("sdivr", DIVIDE("s", "c", "b")),
    BINARY("udiv", DIVIDE("u", "b", "c")), BINARY("udivr", DIVIDE("u", "c", "b")),
    BINARY("lsl", SHIFT("shl")), BINARY("lsr", SHIFT("lshr")),
    BINARY("asr", "(ashr b (umin c [w-1]))"),
    BINARY("sabd", DIFFERENCE("s", "b", "c")), BINARY("uabd", DIFFERENCE("u", "b", "c")),
    BINARY("smulh", HIGH_HALF("s", "b", "c")), BINARY("umulh", HIGH_HALF("u", "b", "c")),
    BINARY("sqadd", "(sadd.sat b c)"), BINARY("uqadd", "(uadd.sat b c)"),
    BINARY("sqsub", "(ssub.sat b c)"), BINARY("uqsub", "(usub.sat b c)"),
    BINARY("fabd", "(fabs (fsub b c))"),
    BINARY("fmax", "(maximum b c)"), BINARY("fmin", "(minimum b c)"),
    BINARY("fmaxnm", BY_NUMBER("maximumnum", "b", "c")),
    BINARY("fminnm", BY_NUMBER("minimumnum", "b", "c")),
    BINARY("fmulx", EXTENDED_PRODUCT("b", "c")),
    {"asrd", "(select a (narrow (sdiv (swide b) (shl (swide (like 1 b)) [c]))) b)"},
    TERNARY("mla", "(add b (mul c d))"), TERNARY("mls", "(sub b (mul c d))"),
    TERNARY("mad", "(add d (mul b c))"), TERNARY("msb", "(sub d (mul b c))"),
    TERNARY("fmla", "(fma c d b)"), TERNARY("fmls", "(fma (fneg c) d b)"),
    TERNARY("fnmla", "(fma (fneg c) d (fneg b))"), TERNARY("fnmls", "(fma c d (fneg b))"),
    TERNARY("fmad", "(fma b c d)"), TERNARY("fmsb", "(fma (fneg b) c d)"),
    TERNARY("fnmad", "(fma (fneg b) c (fneg d))"), TERNARY("fnmsb", "(fma b c (fneg d))"),
    UNARY("abs", "(abs c 0)"), UNARY("neg", "(sub 0 c)"), UNARY("not", "(xor c -1)"),
    UNARY("cnot", "(ufit (eq c 0))"), UNARY("clz", "(ctlz c 0)"), UNARY("cnt", "(ctpop (bits c))"),
    UNARY("rbit", "(bitreverse c)"), UNARY("@(fabs|fneg)", "($0 c)"), UNARY("fsqrt", "(sqrt c)"),
    UNARY("sxtb", "(sfit (s8 c))"), UNARY("sxth", "(sfit (s16 c))"), UNARY("sxtw", "(sfit (s32 c))"),
    UNARY("uxtb", "(ufit (u8 c))"), UNARY("uxth", "(ufit (u16 c))"), UNARY("uxtw", "(ufit (u32 c))"),
    UNARY("frintn", "(roundeven c)"), UNARY("frinta", "(round c)"), UNARY("frintm", "(floor c)"),
    UNARY("frintp", "(ceil c)"), UNARY("frintz", "(@trunc c)"),
    UNARY("scvtf", "(sitofp c)"), UNARY("ucvtf", "(uitofp c)"),
    UNARY("fcvtzs", "(fptosi.sat c)"), UNARY("fcvtzu", "(fptoui.sat c)"),
    UNARY("dup", "c"),
    WIDEN("fcvt.@(f32f16|f64f32)", "fpext", 2), WIDEN("fcvt.f64f16", "fpext", 4),
    UNARY("fcvtlt.@(f32f16|f64f32)", "(fpext (pick c [2*i+1]))"),
    WIDEN("fcvtzs.@(i32f16|i64f32)", "fptosi.sat", 2), WIDEN("fcvtzs.i64f16", "fptosi.sat", 4),
    WIDEN("fcvtzu.@(i32f16|i64f32)", "fptoui.sat", 2), WIDEN("fcvtzu.i64f16", "fptoui.sat", 4),
    WIDEN("scvtf.f64i32", "sitofp", 2), WIDEN("ucvtf.f64i32", "uitofp", 2),
    NARROW_TO("fcvtx.f32f64", ROUND_TO_ODD("c"), "u64"),
    NARROW("fcvt.@(f16f32|bf16f32.v2)", "fptrunc", "u32"), NARROW("fcvt.@(f16f64|f32f64)", "fptrunc", "u64"),
    NARROW("fcvtzs.i32f64", "fptosi.sat", "s64"), NARROW("fcvtzu.i32f64", "fptoui.sat", "u64"),
    NARROW("scvtf.f16i32", "sitofp", "u32"), NARROW("scvtf.@(f16i64|f32i64)", "sitofp", "u64"),
    NARROW("ucvtf.f16i32", "uitofp", "u32"), NARROW("ucvtf.@(f16i64|f32i64)", "uitofp", "u64"),
    {"fcvtnt.@(f16f32|f32f64)", "(select (pick b 0 [i%2 ? i/2 : o]) (pick (fptrunc c) [i/2]) a)"},

    COMPARE("cmpeq", "eq"), COMPARE("cmpne", "ne"), COMPARE("cmpge", "sge"), COMPARE("cmpgt", "sgt"),
    COMPARE("cmphs", "uge"), COMPARE("cmphi", "ugt"), COMPARE("fcmpeq", "oeq"),
    COMPARE("fcmpne", "une"), COMPARE("fcmpge", "oge"), COMPARE("fcmpgt", "ogt"),
    COMPARE("fcmpuo", "uno"),
    {"cmpeq.wide", "(select a (eq (s64 b) (pick c [i*v/64])) 0)"},
    {"cmpne.wide", "(select a (ne (s64 b) (pick c [i*v/64])) 0)"},
    REDUCE("orv", "or", "0"), REDUCE("eorv", "xor", "0"), REDUCE("andv", "and", "-1"),
    REDUCE("umaxv", "umax", "0"), REDUCE("uminv", "umin", "-1"),
    REDUCE("smaxv", "smax", "[1<<w-1]"), REDUCE("sminv", "smin", "[(1<<w-1)-1]"),
    REDUCE_QUADWORDS("addqv", "add", "0"), REDUCE_QUADWORDS("orqv", "or", "0"),
    REDUCE_QUADWORDS("eorqv", "xor", "0"), REDUCE_QUADWORDS("andqv", "and", "-1"),
    REDUCE_QUADWORDS("umaxqv", "umax", "0"), REDUCE_QUADWORDS("uminqv", "umin", "-1"),
    REDUCE_QUADWORDS("smaxqv", "smax", "[1<<w-1]"), REDUCE_QUADWORDS("sminqv", "smin", "[(1<<w-1)-1]"),
    {"saddv", "(vector.reduce.add (select a (sfit b) 0))"},
    {"uaddv", "(vector.reduce.add (select a (ufit b) 0))"},
    {"fadda", "(each [n] b=(select (extractelement a [j]) (fadd b (extractelement c [j])) b))"},

    {"dup.x", "a"},
    {"sel", "(select a b c)"},
    {"index", "(add a (mul b [i]))"},
    {"rev", "(pick a [n-1-i])"},
    {"insr", "(pick a b [i ? i-1 : n])"},
    {"zip1", "(pick a b [i/2 + i%2*n])"}, {"zip2", "(pick a b [n/2 + i/2 + i%2*n])"},
    {"uzp1", "(pick a b [2*i])"}, {"uzp2", "(pick a b [2*i+1])"},
    {"trn1", "(pick a b [i/2*2 + i%2*n])"}, {"trn2", "(pick a b [i/2*2 + 1 + i%2*n])"},
    {"sunpklo", "(swide (pick a [i]))"}, {"sunpkhi", "(swide (pick a [n+i]))"},
    {"uunpklo", "(uwide (pick a [i]))"}, {"uunpkhi", "(uwide (pick a [n+i]))"},
    {"punpklo", "(pick a [i])"}, {"punpkhi", "(pick a [n+i])"},
    {"tbl", "t=a" LOOK_UP("b", "[n]", "0")},
    {"dupq.lane", "(pick a 0 [b < 0 | n/k <= b ? n : b*k + i%k])"},
    {"lastb", "x=(vector.reduce.smax (select a (u32 [i]) -1)) (extractelement b (and x [n-1]))"},
    {"lasta", "x=(vector.reduce.smax (select a (u32 [i]) -1))"
              " (extractelement b (and (add x 1) [n-1]))"},
    {"compact", "r=(like 0 b) x=(u32 0) (each [n] y=(extractelement a [j])"
                " r=(select y (insertelement r (extractelement b [j]) x) r) x=(add x (u32 y))) r"},

    {"ld?(nt)1", "(load b a 0)"},
    {"st?(nt)1", "(store a c b)"},
    {"ld?(nt)1.gather", "(load (gep b c) a 0)"},
    {"ld?(nt)1.gather.index", "(load (gep b (mul c [w/8])) a 0)"},
    {"ld?(nt)1.gather.sxtw", "(load (gep b (s64 c)) a 0)"},
    {"ld?(nt)1.gather.uxtw", "(load (gep b (u64 c)) a 0)"},
    {"ld1.gather.sxtw.index", "(load (gep b (mul (s64 c) [w/8])) a 0)"},
    {"ld1.gather.uxtw.index", "(load (gep b (mul (u64 c) [w/8])) a 0)"},
    {"ld?(nt)1.gather.scalar.offset", "(load (gep (address b) c) a 0)"},
    {"ld1q.gather.scalar.offset", LOAD_QUADWORDS("(gep (address " EVEN("b") ") c)")},
    {"ld1q.gather.vector.offset", LOAD_QUADWORDS("(gep b " EVEN("c") ")")},
    {"ld1q.gather.index", LOAD_QUADWORDS("(gep b (mul " EVEN("c") " [w/8]))")},
    {"ld1uwq", "(u128 (load b a (u32 0)))"}, {"ld1udq", "(u128 (load b a (u64 0)))"},
    {"st?(nt)1.scatter.scalar.offset", "(store a (gep (address c) d) b)"},
    {"st?(nt)1.scatter", "(store a (gep c d) b)"},
    {"st?(nt)1.scatter.index", "(store a (gep c (mul d [v/8])) b)"},
    LOAD_STRUCTURES(2), LOAD_STRUCTURES(3), LOAD_STRUCTURES(4),
    LOAD_QUADWORD_STRUCTURES(2), LOAD_QUADWORD_STRUCTURES(3), LOAD_QUADWORD_STRUCTURES(4),
    {"ld1ro", "(pick (load b (take [256/w] a 0 [i]) 0) [i%(256/w)])"},
    {"ld1rq", "(pick (load b (take [128/w] a [i]) 0) [i%(128/w)])"},
    {0}};
// clang-format on
