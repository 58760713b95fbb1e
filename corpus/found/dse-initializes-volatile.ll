; buggy: 22
; fixed: none
; passes: dse
; kind: wrong
; why: A plain store is dropped, so the first write under initializes is a volatile one.

define void @f(ptr initializes((0, 4)) %x) {
  store i32 0, ptr %x, align 4
  store volatile i32 1, ptr %x, align 4
  ret void
}
