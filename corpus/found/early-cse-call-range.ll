; buggy: 22
; fixed: none
; passes: early-cse
; kind: wrong
; why: A call takes the place of its twin and keeps a !range that the twin lacks.

declare i32 @f1() #0

define i32 @f() {
  %v1 = call i32 @f1(), !range !0
  %v2 = call i32 @f1()
  ret i32 %v2
}

attributes #0 = { memory(none) }

!0 = !{i32 1, i32 -2147483648}
