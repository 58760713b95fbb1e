// The target-independent intrinsics that the vectorisers write.
#include "oracle/lower/meanings.h"

// clang-format off
// The first lane of `active`, or `none`. The LangRef leaves open whether poison past it matters.
#define FIRST_LANE(active, none, is_poison) \
  " x=(vector.reduce.umin (select (lenient " active ") (u32 [i]) " none "))" \
  " x=(add x (and (u32 (vector.reduce.or (select (ule (u32 [i]) x) " active " 0))) 0))" \
  " (select (and (eq x " none ") " is_poison ") poison (ufit x))"

#define HISTOGRAM(step) \
  "(each [m] p=(take 1 a [j]) q=(take 1 c [j]) (store (" step " (load p q b) b) p q))"

// Puts lane i of `part`, the `index`th of `count`, into every `count`th lane of x.
#define WEAVE(part, index, count) \
  " x=(pick x (pick " part " [i/" #count "]) [i%" #count "==" #index " ? n+i : i])"
#define WEAVE2(count) "x=(pick a [i/" #count "])" WEAVE("b", 1, count)
#define WEAVE4(count) WEAVE2(count) WEAVE("c", 2, count) WEAVE("d", 3, count)
#define WEAVE6(count) WEAVE4(count) WEAVE("e", 4, count) WEAVE("f", 5, count)
#define UNWEAVE(count) {"vector.deinterleave" #count, \
  "(each " #count " (field (take [m/" #count "] a [i*" #count "+j]) [j]))"}

const irv_meaning irv_vector_meanings[] = {
    {"vector.splice", "(pick a b [c < -n | n <= c ? -1 : c < 0 ? n+c+i : c+i])"},
    {"vector.splice.left", "(pick a b [c < 0 | n < c ? -1 : c+i])"},
    {"vector.splice.right", "(pick a b [c < 0 | n < c ? -1 : n-c+i])"},
    {"vector.interleave2", WEAVE2(2)},
    {"vector.interleave3", WEAVE2(3) WEAVE("c", 2, 3)},
    {"vector.interleave4", WEAVE4(4)},
    {"vector.interleave5", WEAVE4(5) WEAVE("e", 4, 5)},
    {"vector.interleave6", WEAVE6(6)},
    {"vector.interleave7", WEAVE6(7) WEAVE("g", 6, 7)},
    {"vector.interleave8", WEAVE6(8) WEAVE("g", 6, 8) WEAVE("h", 7, 8)},
    UNWEAVE(2), UNWEAVE(3), UNWEAVE(4), UNWEAVE(5), UNWEAVE(6), UNWEAVE(7), UNWEAVE(8),
    {"cttz.elts", "(assume (u1 [31 < w | n < 1<<w]))" FIRST_LANE("(ne a 0)", "[n]", "b")},
    {"get.vector.length",
     "x=(u128 a) y=(u128 [b*(c ? vscale : 1)])"
     " z=(select (and (ugt x y) (ult x (mul y [splits_tail ? 2 : 0]))) (lshr (add x 1) 1) y)"
     " (ufit (umin x z))"},
    {"vector.partial.reduce.@(add|fadd)",
     "(each [o/n] a=($3 a (pick b [j*n+i])))"},
    {"vector.histogram.@(add|umax|umin)", HISTOGRAM("$2")},
    {"vector.histogram.uadd.sat", HISTOGRAM("uadd.sat")},
    {"vector.extract.last.active",
     "x=(vector.reduce.smax (select b (u32 [i]) -1)) (select (slt x 0) c (extractelement a x))"},
    {"vector.compress",
     "x=(u32 0) (each [n] y=(extractelement b [j])"
     " c=(select y (insertelement c (extractelement a [j]) x) c) x=(add x (u32 y))) c"},
    {"vector.match",
     "x=(like 0 c) (each [o] x=(or x (eq a (extractelement b [j])))) (select c x 0)"},
    {0}};

// Sets L to the lanes below the explicit vector length, and M to those of them that are enabled.
#define BELOW(length) "(assume (ule " length " [n])) L=(ult [i] " length ") "
#define ENABLED(mask, length) BELOW(length) "M=(select L " mask " 0) "
#define UNARY(value) ENABLED("b", "c") "(select M " value " poison)"
#define BINARY(value) ENABLED("c", "d") "(select M " value " poison)"
#define TERNARY(value) ENABLED("d", "e") "(select M " value " poison)"
#define REDUCE(neutral) ENABLED("c", "d") "($1 a (vector.reduce.$1 (select M b " neutral ")))"
#define REDUCE_FLOATS(step) \
  ENABLED("c", "d") "(each [n] a=(select (extractelement M [j])" \
  " (" step " a (extractelement b [j])) a))"
#define STRIDED(base, stride) "p=(gep " base " (mul (u64 [i]) (s64 " stride "))) "

const irv_meaning irv_predicated_meanings[] = {
    {"@(add|sub|mul|shl|lshr|ashr|and|or|xor|[su]min|[su]max|fadd|fsub|fmul|fdiv|frem|copysign|"
     "minnum|maxnum|minimum|maximum)", BINARY("($0 a b)")},
    {"[su]@(div|rem)", BINARY("($0 a (select M b 1))")},
    {"[su]@(add|sub).sat", BINARY("($0.sat a b)")},
    {"@(abs|ctlz|cttz)", BINARY("($0 a [b])")},
    {"is.fpclass", BINARY("(is.fpclass a [b])")},
    {"@(fneg|fabs|sqrt|ceil|floor|rint|nearbyint|round|roundeven|lrint|llrint|bitreverse|bswap|"
     "ctpop|trunc|zext|sext|fptrunc|fpext|fpto[su]i|[su]itofp|ptrtoint|inttoptr)", UNARY("($0 a)")},
    {"roundtozero", UNARY("(@trunc a)")},
    {"@(fma|fmuladd|fshl|fshr)", TERNARY("($0 a b c)")},
    {"[if]cmp", TERNARY("(cmp c a b)")},
    {"select", BELOW("d") "(select L (select a b c) poison)"},
    {"merge", "(select (select (ult [i] d) a 0) b c)"},
    {"splat", UNARY("a")},
    {"reduce.@(add|or|xor|umax)", REDUCE("0")},
    {"reduce.mul", REDUCE("1")},
    {"reduce.@(and|umin|smin|smax)", REDUCE("a")},
    {"reduce.@(fadd|fmul)", REDUCE_FLOATS("$1")},
    {"reduce.fmax", REDUCE_FLOATS("maxnum")},
    {"reduce.fmin", REDUCE_FLOATS("minnum")},
    {"reduce.fmaximum", REDUCE_FLOATS("maximum")},
    {"reduce.fminimum", REDUCE_FLOATS("minimum")},
    {"cttz.elts", ENABLED("c", "d") FIRST_LANE("(select M (ne a 0) 0)", "d", "b")},
    {"reverse", ENABLED("b", "c") "x=(sub c (u32 [i+1]))" IRV_PERMUTE("a", "x")
                "(select M r poison)"},
    {"splice",
     ENABLED("d", "f") "(assume (and (ule e [n]) (sgt e [c < 0 ? -c-1 : c])))"
     " x=(add (u32 [i+c]) (mul e [c < 0])) y=(take [2*n] a b [i])"
     " x=(select (ult x e) x (add (sub x e) [n]))" IRV_PERMUTE("y", "x") "(select M r poison)"},
    {"@(load|gather)", ENABLED("b", "c") "(load a M poison)"},
    {"@(store|scatter)", ENABLED("c", "d") "(store a b M)"},
    {"strided.load", ENABLED("c", "d") STRIDED("a", "b") "(load p M poison)"},
    {"strided.store", ENABLED("d", "e") STRIDED("b", "c") "(store a p M)"},
    {0}};
// clang-format on
