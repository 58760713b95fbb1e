; buggy: 22
; fixed: none
; passes: instcombine
; kind: wrong
; why: vector.reduce.mul of an odd number of sign-extended bits loses its sign.

declare i8 @llvm.vector.reduce.mul.v1i8(<1 x i8>)

define i8 @f(<1 x i1> %x) {
  %v1 = sext <1 x i1> %x to <1 x i8>
  %v2 = call i8 @llvm.vector.reduce.mul.v1i8(<1 x i8> %v1)
  ret i8 %v2
}
