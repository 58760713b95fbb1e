define i32 @arithmetic(i32 %a, float %f, <4 x i32> %v, { i8, [2 x i32] } %s) {
entry:
  %0 = add nuw nsw i32 %a, 1
  %1 = udiv exact i32 %0, %a
  %2 = or disjoint i32 %1, -2147483648
  %"a name" = icmp samesign ult i32 %2, undef
  %3 = fneg nnan nsz float %f
  %4 = fmul fast float %3, 2.500000e-01
  %5 = fcmp reassoc uno float %4, %f
  %6 = select ninf i1 %5, float %3, float %4
  %7 = fpext afn float %6 to double
  %8 = trunc nuw i32 %a to i8
  %9 = zext nneg i8 %8 to i64
  %10 = freeze i64 %9
  %11 = extractelement <4 x i32> %v, i64 %10
  %12 = insertelement <4 x i32> %v, i32 %11, i8 0
  %13 = shufflevector <4 x i32> %12, <4 x i32> poison, <2 x i32> <i32 7, i32 poison>
  %14 = insertvalue { i8, [2 x i32] } %s, i32 %11, 1, 0
  %15 = extractvalue { i8, [2 x i32] } %14, 1, 1, !custom.kind !0
  %16 = add <vscale x 2 x i8> splat (i8 1), zeroinitializer
  switch i32 %15, label %loop [
    i32 0, label %"2"
    i32 -1, label %loop
  ]

loop:
  %i = phi i32 [ 0, %entry ], [ 0, %entry ], [ %next, %loop ], !custom.kind !0
  %next = sub i32 %i, 1
  br i1 %"a name", label %loop, label %"2"

"2":
  ret i32 %a
}

define void @memory(ptr %p, <2 x i64> %offsets, ...) {
  %a = alloca i32, align 4
  %b = alloca inalloca i8, i64 3, align 1, addrspace(5)
  %c = load volatile i32, ptr %a, align 2, !range !1
  store atomic volatile i32 %c, ptr %p syncscope("agent") release, align 4
  %d = cmpxchg weak volatile ptr %p, i32 %c, i32 0 syncscope("singlethread") acq_rel monotonic, align 8
  %e = atomicrmw volatile usub_sat ptr %p, i32 1 seq_cst, align 4
  fence acquire
  %f = getelementptr nusw { i8, i16 }, ptr %p, <2 x i64> %offsets, i32 1
  %g = va_arg ptr %p, double
  musttail call void (ptr, <2 x i64>, ...) @memory(ptr %p, <2 x i64> %offsets, ...)
  ret void
}

declare i32 @personality(...)

declare fastcc float @callee(ptr)

define void @calls(ptr %p) personality ptr @personality {
  %a = notail call nnan fastcc noundef float @callee(ptr nonnull %p) #0 [ "deopt"(i32 1, ptr %p), "empty"() ]
  %b = call i32 asm sideeffect alignstack inteldialect "mov $0, 1", "=r,~{memory}"()
  callbr void asm "", "!i"()
          to label %try [label %out]

try:
  invoke void %p()
          to label %out unwind label %pad

pad:
  %caught = landingpad { ptr, i32 }
          cleanup
          catch ptr null
          filter [0 x ptr] zeroinitializer
  resume { ptr, i32 } %caught

out:
  unreachable
}

define void @funclets(ptr %p) personality ptr @personality {
  invoke void %p()
          to label %out unwind label %dispatch

dispatch:
  %switch = catchswitch within none [label %handler] unwind label %cleanup

handler:
  %catch = catchpad within %switch [ptr null, i32 64]
  catchret from %catch to label %out

cleanup:
  %pad = cleanuppad within none []
  cleanupret from %pad unwind to caller

out:
  ret void
}

attributes #0 = { cold }

!0 = !{}
!1 = !{i32 0, i32 9}
