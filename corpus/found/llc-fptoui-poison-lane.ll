; buggy: 22
; fixed: none
; passes: -O2
; kind: codegen
; why: A lane of fptoui that does not fit changes its neighbour.

define <5 x i4> @f(<5 x double> %x) {
  %v1 = fptoui <5 x double> %x to <5 x i4>
  ret <5 x i4> %v1
}
