; buggy: 22
; fixed: none
; passes: loop-load-elim
; kind: wrong
; why: A store is forwarded to the next iteration, though a narrower one overwrites part of it.

@g1 = external global [16 x <3 x i8>], align 16

define <3 x i8> @f() {
entry:
  br label %b1

b1:
  %v1 = phi i8 [ 0, %entry ], [ %v2, %b1 ]
  %v2 = add i8 %v1, 1
  %v3 = getelementptr <3 x i8>, ptr @g1, i8 %v2
  store <3 x i8> zeroinitializer, ptr %v3, align 4
  store i8 1, ptr %v3, align 4
  %v4 = getelementptr <3 x i8>, ptr @g1, i8 %v1
  %v5 = load <3 x i8>, ptr %v4, align 4
  %v6 = icmp eq i8 %v2, 2
  br i1 %v6, label %b2, label %b1

b2:
  ret <3 x i8> %v5
}
