; What real code does with memory and callees.
@count = global [4 x i32] zeroinitializer
@table = constant [2 x ptr] [ptr @count, ptr @sum]

declare ptr @visit(ptr, i64)
declare void @fail(i32) noreturn

define i64 @mixed(ptr %p, i64 %n, double %d) {
  %slot = alloca i64
  store i64 %n, ptr %slot
  %q = load ptr, ptr %p
  %null = icmp eq ptr %q, null
  br i1 %null, label %bad, label %good
bad:
  call void @fail(i32 7)
  unreachable
good:
  %r = call ptr @visit(ptr %slot, i64 %n)
  %twice = fadd double %d, %d
  store volatile double %twice, ptr %q
  store ptr @count, ptr %p
  %old = atomicrmw add ptr @count, i32 3 seq_cst, align 4
  %v = load i64, ptr %slot
  %w = mul i64 %v, %n
  ret i64 %w
}

define i32 @sum(ptr byval([40 x i32]) align 4 %s, i32 %i) {
  %p = getelementptr i32, ptr %s, i32 %i
  %v = load i32, ptr %p
  ret i32 %v
}

define ptr @through_pointer(ptr %f, ptr %to, ptr %from, i8 %n) {
  %size = zext i8 %n to i32
  call void @llvm.memmove.p0.p0.i32(ptr %to, ptr %from, i32 %size, i1 false)
  %r = call ptr %f(ptr @table)
  ret ptr %r
}

; Only the host has fmod. Elsewhere that run is discarded, and the others still count.
define double @library(double %x, i1 %needs) {
  br i1 %needs, label %call, label %done
call:
  %r = frem double %x, 3.0
  store volatile double %r, ptr @count
  ret double %r
done:
  ret double 1.0
}
