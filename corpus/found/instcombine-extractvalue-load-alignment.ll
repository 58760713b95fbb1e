; buggy: 22
; fixed: none
; passes: instcombine
; kind: wrong
; why: A load that is narrowed to one field gains the field's alignment.

define i32 @f(ptr %x) {
  %v1 = load { i32, i16 }, ptr %x, align 1
  %v2 = extractvalue { i32, i16 } %v1, 0
  ret i32 %v2
}
