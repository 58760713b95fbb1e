; buggy: 22
; fixed: none
; passes: vector-combine
; kind: invalid
; why: A bitcast of a splat is rewritten with the wrong number of lanes.

define <5 x i1> @f(<4 x i10> %x, <5 x i8> %y) {
  %v1 = shufflevector <4 x i10> %x, <4 x i10> poison, <4 x i32> zeroinitializer
  %v2 = bitcast <4 x i10> %v1 to <5 x i8>
  %v3 = icmp uge <5 x i8> %y, %v2
  ret <5 x i1> %v3
}
