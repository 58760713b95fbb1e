; buggy: 22
; fixed: none
; passes: instsimplify
; kind: wrong
; why: A pointer is taken not to be null after a volatile access through it.

define i1 @f(ptr %x) {
  store volatile i8 0, ptr %x, align 1
  %v1 = icmp ne ptr %x, null
  ret i1 %v1
}
