source_filename = "globals \22\\.c"
target datalayout = "e-m:e-p270:32:32-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

module asm ".globl first"
module asm "first: nop"

%pair = type { i32, %"inner type" }
%"inner type" = type { [2 x half], ptr addrspace(3), {} }
%0 = type <{ i8, i64 }>
%hidden = type opaque

$shared = comdat any
$"odd name" = comdat largest

@shared = linkonce_odr dso_local global %pair { i32 -7, %"inner type" zeroinitializer }, comdat, align 16
@0 = private unnamed_addr constant [7 x i8] c"a\22\\\0A\FFz\00", section ".rodata", partition "part"
@"gr\C3\B6\C3\9Fe" = weak hidden thread_local(initialexec) local_unnamed_addr addrspace(1) global %0 <{ i8 1, i64 2 }>, comdat($"odd name")
@outside = external dllimport externally_initialized global %hidden, code_model "large", no_sanitize_address #0
@maybe = extern_weak thread_local global i1, !note !0, !note !1
@wide = common protected global i200 0
@big = internal global i200 -803469022129495137770981046170581301261101496891396417650688
@floats = global { half, bfloat, float, float, double, x86_fp80, fp128, ppc_fp128 } { half 0xH7C01, bfloat 0xR3F80, float 0x7FF0000020000000, float 0x36A0000000000000, double -1.500000e+00, x86_fp80 0xK3FFF8000000000000001, fp128 0xL00000000000000013FFF000000000000, ppc_fp128 0xM3FF00000000000000000000000000000 }
@packed = global { [2 x i16], [2 x float], [2 x i7] } { [2 x i16] [i16 -1, i16 2], [2 x float] [float -0.000000e+00, float 0x3FB99999A0000000], [2 x i7] [i7 undef, i7 poison] }
@lanes = global { <2 x i8>, <2 x ptr> } { <2 x i8> splat (i8 3), <2 x ptr> <ptr null, ptr @later> }
@table = appending global [4 x ptr] [ptr @jump, ptr blockaddress(@jump, %2), ptr dso_local_equivalent @later, ptr no_cfi @later]
@distance = global i32 trunc (i64 sub nsw (i64 ptrtoint (ptr @later to i64), i64 ptrtoaddr (ptr @distance to i64)) to i32)
@slot = global ptr getelementptr inbounds nuw inrange(-8, 24) ([4 x ptr], ptr @table, i64 0, i64 1)
@signed = global ptr ptrauth (ptr @later, i32 2, i64 1234, ptr @signed)

@second = weak_odr dllexport alias i8, getelementptr (i8, ptr @shared, i64 1)
@far = alias i8, addrspacecast (ptr @shared to ptr addrspace(2))

@chosen = ifunc void (), ptr @resolver

declare !note !0 extern_weak cc11 void @later()

define internal ptr @resolver() unnamed_addr #1 section ".text.r" align 32 gc "shadow-stack" prefix i32 1 prologue i8 -112 !note !1 {
  ret ptr @later
}

define void @jump(ptr %0) {
  indirectbr ptr %0, [label %2]

2:
  ret void
}

declare x86_regcallcc noundef range(i8 -2, 5) i8 @attributes(ptr byval(%pair) align 8, ptr captures(address_is_null, ret: address, provenance) initializes((-4, 0), (8, 12)), float nofpclass(nan pinf zero), ptr captures(none) dereferenceable_or_null(4) "key"="value", ...) #2

declare noalias ptr @allocate(i64 allocalign, i64) #3

declare target("spirv.Image", float, 1, 0) @image(<vscale x 2 x i1>, x86_fp80) addrspace(1)

attributes #0 = { "bss-section"="zeros" }
attributes #1 = { noinline optnone alignstack=16 uwtable(sync) "flag" }
attributes #2 = { nounwind memory(read, argmem: readwrite, errnomem: none) uwtable vscale_range(1,16) }
attributes #3 = { allockind("alloc,zeroed,aligned") allocsize(1) "alloc-family"="pool" }

!named\20list = !{!1, !2}

!0 = !{}
!1 = distinct !{!1, null, !"a\00b", ptr @later, !2}
!2 = !{!3, i1 true}
!3 = !{!2}
