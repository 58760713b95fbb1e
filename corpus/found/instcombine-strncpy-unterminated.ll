; buggy: 22
; fixed: none
; passes: instcombine
; kind: wrong
; why: strncpy from an array with no terminator claims a byte past its end.

@g1 = constant [4 x i8] c"abcd"

declare ptr @strncpy(ptr, ptr, i64)

define void @f(ptr %x) {
  %v1 = call ptr @strncpy(ptr %x, ptr @g1, i64 3)
  ret void
}
