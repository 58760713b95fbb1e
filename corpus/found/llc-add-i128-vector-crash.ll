; buggy: 23
; fixed: none
; passes: -O2
; kind: crash
; why: An add of <2 x i128> with AVX2 crashes type legalisation.

define <2 x i128> @f(<2 x i128> %x) #0 {
  %v1 = add <2 x i128> %x, %x
  ret <2 x i128> %v1
}

attributes #0 = { "target-features"="+avx2,+bmi,+bmi2,+lzcnt,+popcnt" }
