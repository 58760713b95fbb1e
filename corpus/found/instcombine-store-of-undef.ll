; buggy: 22
; fixed: none
; passes: instcombine
; kind: wrong
; why: A store of undef is dropped, and leaves poison in place.

@g1 = external global i16, align 2

define half @f() {
  store i16 undef, ptr @g1, align 2
  %v1 = load half, ptr @g1, align 2
  ret half %v1
}
