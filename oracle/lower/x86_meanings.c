// x86's intrinsics. Most vector ones work on each 128-bit part by itself.
#include "oracle/lower/meanings.h"

// clang-format off
#define SSE "@(sse|sse2|sse3|ssse3|sse41|avx|avx2|avx512)."
#define WIDTH "?(.128|.256|.512)"

#define PACK(clamp) "x=(pick a b [i/(2*k)*k + i%k + i/k%2*m]) (narrow " clamp("x", "w") ")"

// The count is a lane of `count`, and one past the width shifts every bit out.
#define LOGICAL(shift, count) "x=" count " (select (ult x [w]) (" shift " a (ufit x)) 0)"
#define ARITHMETIC(count) "(ashr a (ufit (umin " count " [w-1])))"
#define LOW_QUADWORD "(extractelement (as64 b) 0)"

// x and y are the even and the odd lanes.
#define HORIZONTAL(step) \
  "x=(pick a b [i/k*k + 2*i%k + 2*i/k%2*n]) y=(pick a b [i/k*k + 2*i%k + 2*i/k%2*n + 1])" \
  " (" step " x y)"
#define ADD_PAIRS(step) " (" step " (pick x [2*i]) (pick x [2*i+1]))"

// x and y are the lowest lanes, and the rest come from a.
#define LOWEST "x=(extractelement a 0) y=(extractelement b 0) "
#define SCALAR(value) LOWEST "(insertelement a " value " 0)"
#define COMPARE_LOWEST(name, predicate) \
  {"sse?(2).?(u)comi" name ".s[sd]", LOWEST "(ufit (" predicate " x y))"}

// Processors differ in these estimates, but agree on the `classes` of x for which none is needed.
#define ESTIMATE(name, exact, classes) \
  "(select (is.fpclass x " classes ") " exact " (&irvet." name " x))"
#define RECIPROCAL ESTIMATE("rcp", "(fdiv 0x3F800000 x)", "0x267")
#define RECIPROCAL_ROOT ESTIMATE("rsqrt", "(fdiv 0x3F800000 (sqrt x))", "0x26F")

// The low four bits of the immediate c choose among less, equal, greater and unordered.
#define HOLDS(predicate, table) "(and (" predicate " x y) [" table ">>(c&15)])"
#define COMPARISON \
  "(like (sfit (or (or " HOLDS("olt", "0x9696") " " HOLDS("oeq", "0xA5A5") ")" \
  " (or " HOLDS("ogt", "0xF0F0") " " HOLDS("uno", "0x8778") "))) x)"

// SSE4a's bit fields: L is the length, where 0 means 64, and I the index.
#define FIELD(length, index) \
  "L=(add (and (sub (u64 " length ") 1) 63) 1) I=(and (u64 " index ") 63)" \
  " M=(lshr -1 (sub 64 L)) x=(extractelement a 0) "
#define FIELD_RESULT(value) \
  "(insertelement (unsettled a) (select (ugt (add L I) 64) undef " value ") 0)"
#define EXTRACT_FIELD FIELD_RESULT("(and (lshr x I) M)")
#define INSERT_FIELD \
  FIELD_RESULT("(or (and x (xor (shl M I) -1)) (shl (and (extractelement b 0) M) I))")

#define NOT(x) "(xor " x " -1)"

const irv_meaning irv_x86_meanings[] = {
    {SSE "packss@(wb|dw)" WIDTH, PACK(IRV_CLAMP_SIGNED)},
    {SSE "packus@(wb|dw)" WIDTH, PACK(IRV_CLAMP_UNSIGNED)},
    {"@(ssse3.pshuf.b.128|avx2.pshuf.b|avx512.pshuf.b.512)",
     "x=(or (and b 15) [i&-16])" IRV_PERMUTE("a", "x") "(select (slt b 0) 0 r)"},
    {SSE "vpermilvar.ps" WIDTH, "x=(or (and b 3) [i&-4])" IRV_PERMUTE("a", "x")},
    {SSE "vpermilvar.pd" WIDTH, "x=(or (and (lshr b 1) 1) [i&-2])" IRV_PERMUTE("a", "x")},
    {"@(avx2.permd|avx2.permps|avx512.permvar.*)", "x=(and b [n-1])" IRV_PERMUTE("a", "x")},
    {"avx512.vpermi2var.*", "x=(and b [2*n-1]) y=(take [2*n] a c [i])" IRV_PERMUTE("y", "x")},
    {"sse41.insertps", "(pick (pick a b [i == (c>>4&3) ? 4+(c>>6&3) : i]) 0 [c>>i&1 ? 4 : i])"},
    {SSE "@(pblendvb|blendvp[sd]|blendv.p[sd].256)", "(select (slt (bits c) 0) b a)"},
    {SSE "@(pmovmskb|movmsk.p[sd])" WIDTH,
     "(vector.reduce.or (select (slt (bits a) 0) (u32 [1<<i]) 0))"},

    {SSE "pslli.[wdq]" WIDTH, LOGICAL("shl", "b")},
    {SSE "psrli.[wdq]" WIDTH, LOGICAL("lshr", "b")},
    {SSE "psrai.[wdq]" WIDTH, ARITHMETIC("b")},
    {SSE "psllv.[wdq]" WIDTH, LOGICAL("shl", "b")},
    {SSE "psrlv.[wdq]" WIDTH, LOGICAL("lshr", "b")},
    {SSE "psrav.[wdq]" WIDTH, ARITHMETIC("b")},
    {SSE "psll.[wdq]" WIDTH, LOGICAL("shl", LOW_QUADWORD)},
    {SSE "psrl.[wdq]" WIDTH, LOGICAL("lshr", LOW_QUADWORD)},
    {SSE "psra.[wdq]" WIDTH, ARITHMETIC(LOW_QUADWORD)},

    {SSE "pavg.[bw]" WIDTH, "(narrow (lshr (add (add (uwide a) (uwide b)) 1) 1))"},
    {SSE "pmulh.w" WIDTH, "(narrow (lshr (mul (swide a) (swide b)) 16))"},
    {SSE "pmulhu.w" WIDTH, "(narrow (lshr (mul (uwide a) (uwide b)) 16))"},
    {"@(ssse3.pmul.hr.sw.128|avx2.pmul.hr.sw|avx512.pmul.hr.sw.512)",
     "(narrow (lshr (add (lshr (mul (swide a) (swide b)) 14) 1) 1))"},
    {SSE "@(pmadd.wd|pmaddw.d.512)", "x=(mul (swide a) (swide b))" ADD_PAIRS("add")},
    {"@(ssse3.pmadd.ub.sw.128|avx2.pmadd.ub.sw|avx512.pmaddubs.w.512)",
     "x=(mul (uwide a) (swide b))" ADD_PAIRS("sadd.sat")},
    {SSE "psad.bw" WIDTH,
     "x=(u64 (sub (umax a b) (umin a b))) r=(pick x [8*i])"
     " (each 7 r=(add r (pick x [8*i+j+1])))"},
    {"@(ssse3.psign.?.128|avx2.psign.?)", "(select (slt b 0) (sub 0 a) (select (eq b 0) 0 a))"},
    {"@(ssse3.phadd.[wd].128|avx2.phadd.[wd])", HORIZONTAL("add")},
    {"@(ssse3.phsub.[wd].128|avx2.phsub.[wd])", HORIZONTAL("sub")},
    {"@(ssse3.phadd.sw.128|avx2.phadd.sw)", HORIZONTAL("sadd.sat")},
    {"@(ssse3.phsub.sw.128|avx2.phsub.sw)", HORIZONTAL("ssub.sat")},
    {SSE "hadd.p[sd]" WIDTH, HORIZONTAL("fadd")},
    {SSE "hsub.p[sd]" WIDTH, HORIZONTAL("fsub")},
    {SSE "addsub.p[sd]" WIDTH, "(pick (fsub a b) (fadd a b) [i + i%2*n])"},
    {SSE "ptestz" WIDTH, "(ufit (eq (vector.reduce.or (and a b)) 0))"},
    {SSE "ptestc" WIDTH, "(ufit (eq (vector.reduce.or (and " NOT("a") " b)) 0))"},
    {"pclmulqdq" WIDTH,
     "x=(u128 (take [n/2] a [2*i + (c&1)])) y=(u128 (take [n/2] b [2*i + (c>>4&1)])) r=(like 0 x)"
     " (each 64 r=(xor r (select (u1 (lshr y [j])) (shl x [j]) 0)))"},
    {"avx512.pternlog.[dq]" WIDTH,
     "r=(like 0 a) (each 8 r=(or r (and (and (and (xor a [(j>>2&1)-1]) (xor b [(j>>1&1)-1]))"
     " (xor c [(j&1)-1])) [-(d>>j&1)])))"},

    {SSE "min.p[sd]?(.256)", "(select (olt a b) a b)"},
    {SSE "max.p[sd]?(.256)", "(select (ogt a b) a b)"},
    {"sse?(2).min.s[sd]", SCALAR("(select (olt x y) x y)")},
    {"sse?(2).max.s[sd]", SCALAR("(select (ogt x y) x y)")},
    {"sse?(2).@(add|sub|mul|div).s[sd]", SCALAR("(f$1 x y)")},
    {"sse?(2).sqrt.s[sd]", "(insertelement a (sqrt (extractelement a 0)) 0)"},
    {"@(sse.rcp.ps|avx.rcp.ps.256)", "x=a " RECIPROCAL},
    {"@(sse.rsqrt.ps|avx.rsqrt.ps.256)", "x=a " RECIPROCAL_ROOT},
    {"sse.rcp.ss", "x=(extractelement a 0) (insertelement a " RECIPROCAL " 0)"},
    {"sse.rsqrt.ss", "x=(extractelement a 0) (insertelement a " RECIPROCAL_ROOT " 0)"},
    {"xop.vfrcz.p[sd]?(.256)", "(fsub a (@trunc a))"},
    {"xop.vfrcz.s[sd]", "x=(extractelement a 0) (insertelement (like 0 a) (fsub x (@trunc x)) 0)"},
    {"sse?(2).cmp.s[sd]", SCALAR(COMPARISON)},
    {"@(sse|sse2|avx).cmp.p[sd]?(.256)", "x=a y=b " COMPARISON},
    COMPARE_LOWEST("eq", "oeq"), COMPARE_LOWEST("neq", "une"), COMPARE_LOWEST("lt", "olt"),
    COMPARE_LOWEST("le", "ole"), COMPARE_LOWEST("gt", "ogt"), COMPARE_LOWEST("ge", "oge"),

    {"sse4a.extrqi", FIELD("b", "c") EXTRACT_FIELD},
    {"sse4a.extrq", FIELD("(extractelement b 0)", "(extractelement b 1)") EXTRACT_FIELD},
    {"sse4a.insertqi", FIELD("c", "d") INSERT_FIELD},
    {"sse4a.insertq", "y=(extractelement b 1) " FIELD("y", "(lshr y 8)") INSERT_FIELD},

    {"avx?(2).maskload.@(ps|pd|d|q)?(.256)", "(load a (slt b 0) 0)"},
    {"avx?(2).maskstore.@(ps|pd|d|q)?(.256)", "(store c a (slt b 0))"},
    // It may fault on the bytes that it leaves alone.
    {"sse2.maskmov.dqu", "(load c (u1 [i < n]) a) (store a c (slt b 0))"},

    {"@(bmi.bextr|tbm.bextri).?(u)@(32|64)",
     "I=(and b 255) L=(and (lshr b 8) 255) x=(select (ult I [w]) (lshr a I) 0)"
     " (select (ult L [w]) (and x (sub (shl 1 L) 1)) x)"},
    {"bmi.bzhi.@(32|64)", "L=(and b 255) (select (ult L [w]) (and a (sub (shl 1 L) 1)) a)"},
    {"bmi.pdep.@(32|64)",
     "r=(like 0 a) (each [w] y=(and b (sub 0 b)) b=(xor b y)"
     " r=(or r (and y (ashr (shl a [w-1-j]) [w-1]))))"},
    {"bmi.pext.@(32|64)",
     "r=(like 0 a) (each [w] y=(and b (sub 0 b)) b=(xor b y)"
     " r=(or r (shl (ufit (ne (and a y) 0)) [j])))"},
    {"addcarry.@(32|64)",
     "x=(add (add (uwide b) (uwide c)) (uwide (select (ne a 0) (like 1 b) 0)))"
     " y=(narrow x) (field (u8 (ne x (uwide y))) 0) (field y 1)"},
    {"subborrow.@(32|64)",
     "x=(sub (sub (uwide b) (uwide c)) (uwide (select (ne a 0) (like 1 b) 0)))"
     " y=(narrow x) (field (u8 (ne x (uwide y))) 0) (field y 1)"},
    {0}};
// clang-format on
