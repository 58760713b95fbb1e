; buggy: 22
; fixed: none
; passes: attributor
; kind: wrong
; why: A call that only reads is dropped, though it may never return.

declare void @f1() #0

define void @f() {
  call void @f1()
  ret void
}

attributes #0 = { nounwind memory(read) }
