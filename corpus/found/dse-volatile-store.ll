; buggy: 22
; fixed: none
; passes: dse
; kind: wrong
; why: A volatile store is merged into the wider store before it.

define i8 @f(ptr %x) {
  store i32 0, ptr %x, align 8
  store volatile i8 0, ptr %x, align 8
  ret i8 0
}
