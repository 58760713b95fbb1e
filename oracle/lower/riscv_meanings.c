// RISC-V's vector intrinsics, in their unmasked forms. Lanes from the length on keep those of a.
#include "oracle/lower/meanings.h"

// clang-format off
// For a length between n and 2n, the machine may take half of it.
#define BELOW(length, value) \
  "L=(u64 " length ")" \
  " L=(select (and (ugt L [n]) (ult L [splits_tail ? 2*n : 0])) (lshr (add L 1) 1) (umin L [n]))" \
  " (select (ult [i] L) " value " a)"
#define BINARY(name, step) {name, BELOW("d", "(" step " b c)")}

const irv_meaning irv_riscv_meanings[] = {
    BINARY("vadd", "add"), BINARY("vsub", "sub"), BINARY("vmul", "mul"), BINARY("vand", "and"),
    BINARY("vor", "or"), BINARY("vxor", "xor"), BINARY("vmin", "smin"), BINARY("vmax", "smax"),
    BINARY("vminu", "umin"), BINARY("vmaxu", "umax"),
    {"vmv.v.[vx]", BELOW("c", "b")},
    {"vid", BELOW("b", "[i]")},
    {"vmerge", BELOW("e", "(select d c b)")},
    {"vslide1up", BELOW("d", "(pick b c [i ? i-1 : n])")},
    {"vslide1down", BELOW("d", "(select (eq [i+1] L) c (pick b [i+1 < n ? i+1 : -1]))")},
    {0}};
// clang-format on
