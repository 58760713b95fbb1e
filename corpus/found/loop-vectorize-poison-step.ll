; buggy: 22
; fixed: none
; passes: loop-vectorize
; kind: wrong
; why: The first lane of an induction is step * 0, which is poison when the step is.

@g1 = external global [48 x i16], align 2

define i8 @f(i8 %x) {
entry:
  br label %b1

b1:
  %v1 = phi i8 [ 2, %entry ], [ %v5, %b1 ]
  %v2 = phi i8 [ 0, %entry ], [ %v4, %b1 ]
  %v3 = getelementptr i8, ptr @g1, i8 %v1
  store i8 %v2, ptr %v3, align 1
  %v4 = add i8 %v2, %x
  %v5 = add i8 %v1, -1
  %v6 = icmp ne i8 %v5, 0
  br i1 %v6, label %b1, label %b2

b2:
  ret i8 %v4
}
