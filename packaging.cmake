# What `cmake --install` copies, and the Debian package that `make deb` makes of it.
include(GNUInstallDirs)

install(TARGETS bpftrim)
install(DIRECTORY engine/include/bpftrim TYPE INCLUDE)
install(FILES share/bpftrim.schema.json DESTINATION ${CMAKE_INSTALL_DATADIR}/bpftrim)
install(FILES share/completions.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME bpftrim)
install(FILES share/completions.zsh DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions RENAME _bpftrim)
install(FILES share/completions.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d RENAME bpftrim.fish)
# systemd looks in lib/ on every machine.
install(FILES share/bpftrim-watch@.service DESTINATION lib/systemd/system)
# Under the name that Debian looks for.
install(FILES LICENSE TYPE DOC RENAME copyright)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The bpftrim project" CACHE STRING "The maintainer that the Debian package names")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "makes BPF objects smaller, and proves every change")
set(CPACK_PACKAGE_DESCRIPTION "Measures BPF objects on real kernels, holds them to budgets, and rewrites them
into smaller and faster ones that load in their place. Includes the C headers
for the control planes of specialized objects.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# To fetch kernels, and to boot those of both machines.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "qemu-system-x86, qemu-system-arm, debian-archive-keyring, ca-certificates, curl, skopeo, lzop")
include(CPack)
