; buggy: 22
; fixed: none
; passes: attributor
; kind: wrong
; why: The copy of a byval argument is accessed with more alignment than it has.

@g1 = external global [2 x [4 x i64]], align 16

define private void @f1(ptr byval([4 x i64]) %x) #0 {
  store i32 0, ptr %x, align 8
  ret void
}

define void @f() #0 {
  call void @f1(ptr byval([4 x i64]) align 8 @g1)
  ret void
}

attributes #0 = { "target-features"="+sse4.2,+popcnt" }
