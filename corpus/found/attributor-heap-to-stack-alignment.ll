; buggy: 22
; fixed: none
; passes: attributor
; kind: wrong
; why: calloc becomes an alloca with an alignment of 1.

declare noalias ptr @calloc(i64, i64) #0

declare void @free(ptr allocptr captures(none)) #1

define void @f() {
entry:
  %v1 = call ptr @calloc(i64 6, i64 1)
  %v2 = icmp eq ptr %v1, null
  br i1 %v2, label %b2, label %b1

b1:
  store i32 0, ptr %v1, align 4
  br label %b2

b2:
  call void @free(ptr %v1)
  ret void
}

attributes #0 = { allockind("alloc,zeroed") allocsize(0,1) }
attributes #1 = { allockind("free") }
