target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i64 @f258(i64 %0) {
  %2 = trunc i64 %0 to i1
  %3 = sext i1 %2 to i64
  %4 = or i64 %3, 1
  %5 = srem i64 %3, %4
  ret i64 %5
}
