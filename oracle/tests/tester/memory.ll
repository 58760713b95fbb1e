; Memory, attributes and calls.
; Each pair is named for the verdict that it must get.

@g = global i32 0
@text = private constant [3 x i8] c"ab\00"
@line = private constant [4 x i8] c"ab\0A\00"

declare void @event(ptr)
declare i32 @reads(ptr) memory(argmem: read) nounwind willreturn
declare i32 @may_hang() memory(none) nounwind
declare ptr @malloc(i64)
declare void @free(ptr)
declare i64 @strlen(ptr)
declare i32 @printf(ptr, ...)
declare i32 @puts(ptr)
declare ptr @fopen(ptr, ptr)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

define internal i32 @twice(ptr %p) {
  %v = load i32, ptr %p
  %r = shl i32 %v, 1
  ret i32 %r
}

!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}

define i32 @src.wrong.alias(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  %r = load i32, ptr %p
  ret i32 %r
}
define i32 @tgt.wrong.alias(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  ret i32 1
}

define i32 @src.agrees.noalias(ptr noalias %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  %r = load i32, ptr %p
  ret i32 %r
}
define i32 @tgt.agrees.noalias(ptr noalias %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  ret i32 1
}

define i32 @src.agrees.tbaa(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !3
  store float 2.0, ptr %q, !tbaa !4
  %r = load i32, ptr %p, !tbaa !3
  ret i32 %r
}
define i32 @tgt.agrees.tbaa(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store float 2.0, ptr %q
  ret i32 1
}

define i32 @src.wrong.same_tbaa(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !3
  store i32 2, ptr %q, !tbaa !3
  %r = load i32, ptr %p, !tbaa !3
  ret i32 %r
}
define i32 @tgt.wrong.same_tbaa(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  ret i32 1
}

define i32 @src.wrong.global_alias(ptr %p) {
  store i32 1, ptr @g
  store i32 2, ptr %p
  %r = load i32, ptr @g
  ret i32 %r
}
define i32 @tgt.wrong.global_alias(ptr %p) {
  store i32 1, ptr @g
  store i32 2, ptr %p
  ret i32 1
}

define void @src.wrong.lost_store(ptr %p) {
  store i8 1, ptr %p
  ret void
}
define void @tgt.wrong.lost_store(ptr %p) {
  ret void
}

define i8 @src.wrong.wider_load(ptr %p) {
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt.wrong.wider_load(ptr %p) {
  %w = load <2 x i8>, ptr %p, align 1
  %r = extractelement <2 x i8> %w, i32 0
  ret i8 %r
}

define void @src.wrong.alignment(ptr %p) {
  store i32 0, ptr %p, align 1
  ret void
}
define void @tgt.wrong.alignment(ptr %p) {
  store i32 0, ptr %p, align 4
  ret void
}

define ptr @src.wrong.inbounds(ptr %p, i64 %i) {
  %r = getelementptr i8, ptr %p, i64 %i
  ret ptr %r
}
define ptr @tgt.wrong.inbounds(ptr %p, i64 %i) {
  %r = getelementptr inbounds i8, ptr %p, i64 %i
  ret ptr %r
}

define void @src.agrees.memset(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 2, i1 false)
  ret void
}
define void @tgt.agrees.memset(ptr %p) {
  store i16 257, ptr %p, align 1
  ret void
}

define i32 @src.agrees.uninitialised() {
  %a = alloca i32
  %r = load i32, ptr %a
  ret i32 %r
}
define i32 @tgt.agrees.uninitialised() {
  ret i32 9
}

define i8 @src.agrees.heap() {
  %m = call ptr @malloc(i64 1)
  store i8 3, ptr %m
  %r = load i8, ptr %m
  call void @free(ptr %m)
  ret i8 %r
}
define i8 @tgt.agrees.heap() {
  ret i8 3
}

define i8 @src.wrong.use_after_free(ptr %p) {
  %r = load i8, ptr %p
  call void @free(ptr %p)
  ret i8 %r
}
define i8 @tgt.wrong.use_after_free(ptr %p) {
  call void @free(ptr %p)
  %r = load i8, ptr %p
  ret i8 %r
}

define void @src.wrong.volatile(ptr %p) {
  %v = load volatile i8, ptr %p
  ret void
}
define void @tgt.wrong.volatile(ptr %p) {
  ret void
}

define i32 @src.agrees.atomic(ptr %p) {
  %r = atomicrmw add ptr %p, i32 1 monotonic
  ret i32 %r
}
define i32 @tgt.agrees.atomic(ptr %p) {
  %r = atomicrmw sub ptr %p, i32 -1 monotonic
  ret i32 %r
}

define void @src.wrong.readonly(ptr %p) {
  store i8 1, ptr %p
  ret void
}
define void @tgt.wrong.readonly(ptr readonly %p) {
  store i8 1, ptr %p
  ret void
}

define ptr @src.wrong.captures(ptr %p) {
  ret ptr %p
}
define ptr @tgt.wrong.captures(ptr captures(none) %p) {
  ret ptr %p
}

define void @src.wrong.nounwind(ptr %p) {
  call void @event(ptr %p)
  ret void
}
define void @tgt.wrong.nounwind(ptr %p) nounwind {
  call void @event(ptr %p)
  ret void
}

define void @src.wrong.tail() {
  %a = alloca i8
  call void @event(ptr %a)
  ret void
}
define void @tgt.wrong.tail() {
  %a = alloca i8
  tail call void @event(ptr %a)
  ret void
}

define void @src.wrong.store_past_call(ptr %p) {
  store i8 1, ptr %p
  call void @event(ptr null)
  store i8 2, ptr %p
  ret void
}
define void @tgt.wrong.store_past_call(ptr %p) {
  call void @event(ptr null)
  store i8 2, ptr %p
  ret void
}

define i32 @src.wrong.load_past_call() {
  call void @event(ptr null)
  %r = load i32, ptr @g
  ret i32 %r
}
define i32 @tgt.wrong.load_past_call() {
  %r = load i32, ptr @g
  call void @event(ptr null)
  ret i32 %r
}

define i8 @src.agrees.private_local() {
  %a = alloca i8
  store i8 1, ptr %a
  call void @event(ptr null)
  %r = load i8, ptr %a
  ret i8 %r
}
define i8 @tgt.agrees.private_local() {
  call void @event(ptr null)
  ret i8 1
}

define void @src.wrong.escaped_local() {
  %a = alloca i8
  store i8 1, ptr %a
  call void @event(ptr %a)
  ret void
}
define void @tgt.wrong.escaped_local() {
  %a = alloca i8
  store i8 2, ptr %a
  call void @event(ptr %a)
  ret void
}

define i32 @src.agrees.same_call(ptr %p) {
  %a = call i32 @reads(ptr %p)
  %r = call i32 @reads(ptr %p)
  ret i32 %r
}
define i32 @tgt.agrees.same_call(ptr %p) {
  %r = call i32 @reads(ptr %p)
  ret i32 %r
}

define i32 @src.wrong.stale_call(ptr %p) {
  %a = call i32 @reads(ptr %p)
  store i8 1, ptr %p
  %r = call i32 @reads(ptr %p)
  ret i32 %r
}
define i32 @tgt.wrong.stale_call(ptr %p) {
  %r = call i32 @reads(ptr %p)
  store i8 1, ptr %p
  ret i32 %r
}

define void @src.wrong.dropped_hang() {
  %a = call i32 @may_hang()
  ret void
}
define void @tgt.wrong.dropped_hang() {
  ret void
}

define i32 @src.agrees.inlined(ptr %p) {
  %r = call i32 @twice(ptr %p)
  ret i32 %r
}
define i32 @tgt.agrees.inlined(ptr %p) {
  %v = load i32, ptr %p
  %r = shl i32 %v, 1
  ret i32 %r
}

define i64 @src.agrees.strlen() {
  %r = call i64 @strlen(ptr @text)
  ret i64 %r
}
define i64 @tgt.agrees.strlen() {
  ret i64 2
}

define void @src.agrees.puts() {
  %n = call i32 (ptr, ...) @printf(ptr @line)
  ret void
}
define void @tgt.agrees.puts() {
  %n = call i32 @puts(ptr @text)
  ret void
}

define void @src.wrong.output() {
  %n = call i32 (ptr, ...) @printf(ptr @text)
  ret void
}
define void @tgt.wrong.output() {
  %n = call i32 @puts(ptr @text)
  ret void
}

define void @src.wrong.library(ptr %p, ptr %q) {
  %f = call ptr @fopen(ptr %p, ptr %q)
  ret void
}
define void @tgt.wrong.library(ptr %p, ptr %q) {
  ret void
}

define void @src.agrees.either_local() {
  %a = alloca i8
  %b = alloca i8
  store i8 1, ptr %b
  %p = select i1 undef, ptr %a, ptr %b
  call void @event(ptr %p)
  ret void
}
define void @tgt.agrees.either_local() {
  %a = alloca i8
  %b = alloca i8
  store i8 1, ptr %b
  %p = select i1 undef, ptr %a, ptr %b
  call void @event(ptr %p)
  ret void
}

define ptr @src.agrees.undef_index_of_no_stride() {
  %r = getelementptr inbounds [0 x i8], ptr null, i64 undef
  ret ptr %r
}
define ptr @tgt.agrees.undef_index_of_no_stride() {
  %r = getelementptr inbounds [0 x i8], ptr null, i64 undef
  ret ptr %r
}
