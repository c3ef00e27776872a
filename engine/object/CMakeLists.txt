pkg_check_modules(LIBELF REQUIRED IMPORTED_TARGET libelf)
pkg_check_modules(LIBBPF REQUIRED IMPORTED_TARGET libbpf>=1.1)
bpftrim_layer(object USES model LIBRARIES PkgConfig::LIBELF PkgConfig::LIBBPF)
target_sources(bpftrim_object PRIVATE attach/properties.cpp link/shared_sections.cpp)
