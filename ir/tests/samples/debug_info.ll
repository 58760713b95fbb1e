@g = global i32 0, !dbg !0

define void @f(i32 %x) !dbg !1 {
  %p = alloca i32, align 4, !DIAssignID !2
    #dbg_declare(ptr %p, !3, !DIExpression(), !4)
    #dbg_assign(i32 %x, !3, !DIExpression(DW_OP_LLVM_fragment, 0, 16), !2, ptr %p, !DIExpression(DW_OP_deref), !4)
    #dbg_value(!DIArgList(i32 %x, i32 %y), !3, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_LLVM_convert, 32, DW_ATE_signed, DW_OP_stack_value), !4)
    #dbg_label(!5, !4)
  %y = add i32 %x, 1, !dbg !4
  ret void
}

!llvm.dbg.cu = !{!6}
!llvm.module.flags = !{!7}
!others = !{!8, !9, !10, !11, !12, !13, !14, !15, !16, !17, !18, !19, !20, !21, !22, !23, !24}

!0 = !DIGlobalVariableExpression(var: !25, expr: !DIExpression())
!1 = distinct !DISubprogram(name: "f", linkageName: "_f", scope: !26, file: !26, line: 2, type: !27, scopeLine: 3, thisAdjustment: -8, flags: DIFlagPublic | DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !6, keyInstructions: true)
!2 = distinct !DIAssignID()
!3 = !DILocalVariable(name: "x", arg: 1, scope: !1, file: !26, line: 2, type: !28, flags: DIFlagArtificial, align: 32)
!4 = !DILocation(line: 0, column: 65535, scope: !29, isImplicitCode: true, atomGroup: 1, atomRank: 2)
!5 = !DILabel(scope: !1, name: "top", file: !26, line: 4, column: 1, coroSuspendIdx: 0)
!6 = distinct !DICompileUnit(language: DW_LANG_C11, file: !26, producer: "cc", isOptimized: true, flags: "-O2", runtimeVersion: 0, emissionKind: FullDebug, macros: !30, dwoId: 18446744073709551615, splitDebugInlining: false, nameTableKind: None, sysroot: "/")
!7 = !{i32 2, !"Debug Info Version", i32 3}
!8 = !GenericDINode(tag: DW_TAG_entry_point, header: "h", operands: {null, !7})
!9 = !DISubrange(count: !3, lowerBound: -9223372036854775808)
!10 = !DIGenericSubrange(count: !3, lowerBound: !DIExpression(DW_OP_consts, 1), stride: !DIExpression(DW_OP_constu, 4))
!11 = !DIEnumerator(name: "huge", value: 340282366920938463463374607431768211455, isUnsigned: true)
!12 = !DIFixedPointType(name: "q", size: 16, encoding: DW_ATE_signed_fixed, kind: Rational, numerator: -1, denominator: 3)
!13 = !DIStringType(name: "s", stringLength: !3, size: 8)
!14 = !DISubrangeType(name: "r", size: 32, baseType: !28, lowerBound: 1, upperBound: 9)
!15 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: null, size: 64, dwarfAddressSpace: 0)
!16 = distinct !DICompositeType(tag: DW_TAG_enumeration_type, name: "e", baseType: !28, size: 32, flags: DIFlagEnumClass, elements: !31, runtimeLang: DW_LANG_ObjC, identifier: "_e", enumKind: DW_APPLE_ENUM_KIND_Closed)
!17 = !DINamespace(name: "n", scope: null, exportSymbols: true)
!18 = !DIModule(scope: null, name: "m", configMacros: "-DA", includePath: "/i", isDecl: true)
!19 = !DICommonBlock(scope: !1, declaration: null, name: "c")
!20 = !DITemplateTypeParameter(name: "T", type: !28, defaulted: true)
!21 = !DITemplateValueParameter(name: "N", type: !28, value: i32 7)
!22 = !DIObjCProperty(name: "p", setter: "setP:", getter: "p", attributes: 7, type: !28)
!23 = !DIImportedEntity(tag: DW_TAG_imported_module, scope: !6, entity: !17, line: 1)
!24 = !DILexicalBlockFile(scope: !29, file: !26, discriminator: 0)
!25 = distinct !DIGlobalVariable(name: "g", scope: !6, file: !26, line: 1, type: !28, isLocal: false, isDefinition: true)
!26 = !DIFile(filename: "a.c", directory: "", checksumkind: CSK_MD5, checksum: "000102030405060708090a0b0c0d0e0f", source: "")
!27 = !DISubroutineType(cc: DW_CC_LLVM_Swift, types: !32)
!28 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!29 = distinct !DILexicalBlock(scope: !1, file: !26, line: 3, column: 2)
!30 = !{!33}
!31 = !{!11}
!32 = !{null, !28}
!33 = !DIMacroFile(file: !26, nodes: !34)
!34 = !{!35}
!35 = !DIMacro(type: DW_MACINFO_define, line: 1, name: "A", value: "1")
