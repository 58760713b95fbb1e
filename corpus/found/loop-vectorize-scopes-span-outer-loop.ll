; buggy: 22
; fixed: none
; passes: loop-vectorize
; kind: wrong
; why: The overlap check holds for one run of an inner loop, but its noalias scopes span the outer loop.

define void @f(ptr noundef %a, ptr noundef %b) {
entry:
  br label %outer

outer:
  %j = phi i64 [ 0, %entry ], [ %j1, %latch ]
  %to = phi ptr [ %a, %entry ], [ %from, %latch ]
  %from = phi ptr [ %b, %entry ], [ %to, %latch ]
  br label %inner

inner:
  %i = phi i64 [ 0, %outer ], [ %i1, %inner ]
  %p = getelementptr inbounds i32, ptr %from, i64 %i
  %v = load i32, ptr %p
  %h = getelementptr inbounds i32, ptr %p, i64 %i
  %u = load i32, ptr %h
  %w = add i32 %v, %u
  %q = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %w, ptr %q
  %i1 = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %i1, 4
  br i1 %more, label %inner, label %latch, !llvm.loop !0

latch:
  %j1 = add nuw nsw i64 %j, 1
  %again = icmp ult i64 %j1, 3
  br i1 %again, label %outer, label %exit

exit:
  ret void
}

!0 = distinct !{!0, !1, !2}
!1 = !{!"llvm.loop.vectorize.enable", i1 true}
!2 = !{!"llvm.loop.vectorize.width", i32 4}
