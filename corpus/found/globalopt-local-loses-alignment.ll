; buggy: 22
; fixed: none
; passes: globalopt
; kind: wrong
; why: A global becomes an alloca that is less aligned than its accesses say.

@g1 = internal unnamed_addr global i16 0, align 16

define i8 @f(i16 noundef %x, i8 range(i8 -127, 8) %y) #0 {
entry:
  %v1 = or disjoint i16 %x, 0
  store i16 %v1, ptr @g1, align 2
  br label %b1

b1:
  %v2 = phi i64 [ -1, %entry ], [ %v6, %b1 ]
  %v3 = phi i8 [ %y, %entry ], [ %v5, %b1 ]
  store i16 -15, ptr @g1, align 16
  store i16 -2, ptr @g1, align 2
  store i8 %y, ptr @g1, align 1
  %v4 = load i8, ptr @g1, align 1
  %v5 = add i8 %v3, %v4
  %v6 = sub i64 %v2, 9223372036854775807
  %v7 = icmp ne i64 %v6, -9223372036854775806
  br i1 %v7, label %b1, label %b2, !llvm.loop !0

b2:
  ret i8 %v5
}

attributes #0 = { nofree norecurse nosync nounwind }

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.count", i32 3}
