; buggy: 22
; fixed: none
; passes: -O2
; kind: codegen
; why: On PowerPC, a compare is taken from a sub nsw that overflows when it is not selected.

target triple = "powerpc64le-unknown-linux-gnu"

define i64 @f(i64 %x, i64 %y) {
  %v1 = icmp sgt i64 %x, %y
  %v2 = sub nsw i64 %y, %x
  %v3 = select i1 %v1, i64 %v2, i64 %x
  ret i64 %v3
}
