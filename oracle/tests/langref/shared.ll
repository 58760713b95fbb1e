@g = global i32 0
@h = global i32 0
@slot = global ptr null
declare void @event()
declare void @use(i32)
declare void @take(ptr)
declare i32 @get()
declare i32 @pure(i32) memory(none) nounwind willreturn
declare void @fill(ptr captures(none)) memory(argmem: write) nounwind willreturn
declare i32 @personality(...)
!90 = !{}
!91 = !{!"root"}
!92 = !{!"int", !91}
!93 = !{!92, !92, i64 0}
!94 = !{!"float", !91}
!95 = !{!94, !94, i64 0}
