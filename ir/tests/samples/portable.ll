@table = constant { [3 x ptr] } zeroinitializer
@slot = global ptr getelementptr inbounds inrange(-16, 8) ({ [3 x ptr] }, ptr @table, i32 0, i32 0, i32 2)

declare void @reads(ptr captures(none)) #0

define <2 x i8> @f(ptr %p, <2 x i1> %m, ...) !dbg !0 {
  %a = alloca [3 x i32], align 4
  call void @llvm.lifetime.start.p0(ptr %a)
    #dbg_declare(ptr %a, !1, !DIExpression(), !2)
  %s = call ptr @llvm.stacksave.p0()
  call void @llvm.va_start.p0(ptr %a)
  %v = call <2 x i8> @llvm.masked.load.v2i8.p0(ptr align 2 %p, <2 x i1> %m, <2 x i8> splat (i8 1))
  call void @llvm.masked.store.v2i8.p0(<2 x i8> %v, ptr align 1 %p, <2 x i1> %m)
  store <vscale x 2 x i8> splat (i8 5), ptr %p, align 2
  %r = call <2 x i8> @llvm.vector.reverse.v2i8(<2 x i8> %v)
  ret <2 x i8> %r
}

declare void @llvm.lifetime.start.p0(ptr)

declare ptr @llvm.stacksave.p0()

declare void @llvm.va_start.p0(ptr)

declare <2 x i8> @llvm.masked.load.v2i8.p0(ptr, <2 x i1>, <2 x i8>)

declare void @llvm.masked.store.v2i8.p0(<2 x i8>, ptr, <2 x i1>)

declare <2 x i8> @llvm.vector.reverse.v2i8(<2 x i8>)

attributes #0 = { memory(argmem: read) }

!llvm.dbg.cu = !{!3}
!llvm.module.flags = !{!4, !5}

!0 = distinct !DISubprogram(name: "f", scope: null, spFlags: DISPFlagDefinition, unit: !3)
!1 = !DILocalVariable(name: "a", scope: !0)
!2 = !DILocation(line: 1, scope: !0)
!3 = distinct !DICompileUnit(language: DW_LANG_C99, file: !6, isOptimized: false, runtimeVersion: 0, emissionKind: FullDebug)
!4 = !{i32 2, !"Debug Info Version", i32 3}
!5 = !{i32 8, !"PIC Level", i32 2}
!6 = !DIFile(filename: "a.c", directory: "/")
