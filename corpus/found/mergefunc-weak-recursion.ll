; buggy: 22
; fixed: none
; passes: mergefunc
; kind: wrong
; why: Two weak functions that each call themselves are merged, so one calls the other.

define weak i16 @f1(i32 %x, i16 %y, i16 %z, i16 %w) local_unnamed_addr {
entry:
  %v1 = icmp eq i32 %x, 0
  br i1 %v1, label %b1, label %b2

b1:
  ret i16 %z

b2:
  %v2 = call i16 @f1(i32 0, i16 %y, i16 %z, i16 %w)
  ret i16 %v2
}

define weak i16 @f(i32 %x, i16 %y, i16 %z, i16 %w) local_unnamed_addr {
entry:
  %v1 = icmp eq i32 %x, 0
  br i1 %v1, label %b1, label %b2

b1:
  ret i16 %z

b2:
  %v2 = call i16 @f(i32 0, i16 %y, i16 %z, i16 %w)
  ret i16 %v2
}
