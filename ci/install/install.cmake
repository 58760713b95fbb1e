# What `cmake --install` and `cpack` deliver.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(here ${CMAKE_CURRENT_LIST_DIR})
set(header_folder ${CMAKE_INSTALL_INCLUDEDIR}/irvet)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/irvet)

# A Z3 outside the system's folders, as conda's is, must still be found once irvet is installed.
set_target_properties(irvet PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS irvet)
# The driver is the program's own, and has no public header.
list(REMOVE_ITEM libraries irvet_driver)
install(TARGETS ${libraries} EXPORT irvet INCLUDES DESTINATION ${header_folder})

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${here}/public-headers.txt)
file(STRINGS ${here}/public-headers.txt public_headers REGEX "^[^#]")
foreach(header IN LISTS public_headers)
  cmake_path(GET header PARENT_PATH folder)
  install(FILES ${header} DESTINATION ${header_folder}/${folder})
endforeach()
if(IRVET_TESTS)
  add_test(NAME install.headers COMMAND ${here}/check-headers ${CMAKE_C_COMPILER})
endif()

install(EXPORT irvet NAMESPACE irvet:: FILE irvetTargets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(irvetConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${here}/irvetConfig.cmake ${PROJECT_BINARY_DIR}/irvetConfigVersion.cmake
  DESTINATION ${package_folder})

# Paths are relative to the .pc file, so that they hold for any prefix chosen at install time.
file(RELATIVE_PATH pc_to_headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(TRANSFORM libraries PREPEND -l OUTPUT_VARIABLE pc_libraries)
list(REVERSE pc_libraries)
list(JOIN pc_libraries " " pc_libraries)
configure_file(${here}/irvet.pc.in irvet.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/irvet.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

add_custom_command(OUTPUT irvet.1 DEPENDS irvet ${here}/write-man-page VERBATIM
  COMMAND ${here}/write-man-page $<TARGET_FILE:irvet> irvet.1)
add_custom_target(man_page ALL DEPENDS irvet.1)
install(FILES ${PROJECT_BINARY_DIR}/irvet.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${here}/completion.bash RENAME irvet
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
install(FILES ir/passes/rules/shipped.opt DESTINATION ${CMAKE_INSTALL_DATADIR}/irvet)
install(DIRECTORY ci/examples ci/slurm ci/workflows USE_SOURCE_PERMISSIONS
  DESTINATION ${CMAKE_INSTALL_DATADIR}/irvet)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "irvet maintainers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pkg-config, libz3-dev, libgmp-dev, libmpfr-dev, libjansson-dev, libxxhash-dev")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "llvm, clang, csmith, qemu-user")
include(CPack)
