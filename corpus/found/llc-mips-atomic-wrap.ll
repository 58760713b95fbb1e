; buggy: 22
; fixed: none
; passes: -O2
; kind: crash
; why: On MIPS, atomicrmw udec_wrap and its kin crash the back end, as uinc_wrap of an i8 does on SystemZ.

target triple = "mipsel-unknown-linux-gnu"

@g1 = external global [4 x [32 x i8]], align 16

define i32 @f(i32 %x) {
  %v1 = atomicrmw udec_wrap ptr @g1, i32 %x monotonic, align 4
  ret i32 %v1
}
