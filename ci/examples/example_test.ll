; A test for the example plugin's pass, as its author might write it. The faulty pass passes it.
; RUN: opt -passes=example -S %s | FileCheck %s

; CHECK-LABEL: @two_adds(
; CHECK: add nsw i32 %x, 8
define i32 @two_adds(i32 %x) {
  %a = add nsw i32 %x, 3
  %b = add nsw i32 %a, 5
  ret i32 %b
}

; CHECK-LABEL: @times_eight(
; CHECK: shl i32 %x, 3
define i32 @times_eight(i32 %x) {
  %r = mul i32 %x, 8
  ret i32 %r
}
