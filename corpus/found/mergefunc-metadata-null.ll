; buggy: 22
; fixed: none
; passes: mergefunc
; kind: crash
; why: Comparing attachments that hold null crashes the pass.

define i8 @f1(ptr %x) {
  %v1 = load i8, ptr %x, align 1, !my.kind-2 !0
  ret i8 %v1
}

define i8 @f(ptr %x) {
  %v1 = load i8, ptr %x, align 1, !my.kind-2 !1
  ret i8 %v1
}

!0 = distinct !{null, null, !2}
!1 = distinct !{null, null, !2}
!2 = distinct !{null, null, !3}
!3 = distinct !{null, !"", !""}
