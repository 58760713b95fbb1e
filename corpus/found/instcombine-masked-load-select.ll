; buggy: 22
; fixed: none
; passes: instcombine
; kind: wrong
; why: A select is folded into the pass-through of a masked.load that has another user.

declare <2 x i8> @llvm.masked.load.v2i8.p0(ptr, <2 x i1>, <2 x i8>)

define <2 x i8> @f(ptr %x, <2 x i1> %y) {
  %v1 = add <2 x i1> %y, splat (i1 true)
  %v2 = call <2 x i8> @llvm.masked.load.v2i8.p0(ptr %x, <2 x i1> %v1, <2 x i8> undef)
  %v3 = select <2 x i1> %y, <2 x i8> <i8 0, i8 poison>, <2 x i8> %v2
  %v4 = select <2 x i1> %v1, <2 x i8> %v3, <2 x i8> %v2
  ret <2 x i8> %v4
}
