; buggy: 22
; fixed: none
; passes: slp-vectorizer
; kind: wrong
; why: mul 1, x becomes sub 0, x when it is bundled with a sub.

target datalayout = "e-m:e-p:32:32-p270:32:32-p271:32:32-p272:64:64-i128:128-f64:32:64-f80:32-n8:16:32-S128"
target triple = "i686-unknown-linux-gnu"

define i64 @f(i64 %x, <2 x i64> %y) #0 {
  %v1 = mul i64 1, %x
  %v2 = extractelement <2 x i64> %y, i32 1
  %v3 = sub i64 0, %v2
  %v4 = add i64 %v1, %v3
  ret i64 %v4
}

attributes #0 = { "target-features"="+avx2" }
