; buggy: 22
; fixed: none
; passes: instcombine
; kind: wrong
; why: memcmp becomes bcmp, whose sign means nothing, and its compare keeps samesign.

target triple = "x86_64-unknown-linux-gnu"

declare i32 @memcmp(ptr, ptr, i64)

define i1 @f(ptr %x, ptr %y) {
  %v1 = call i32 @memcmp(ptr %x, ptr %y, i64 2)
  %v2 = icmp samesign eq i32 %v1, 0
  ret i1 %v2
}
