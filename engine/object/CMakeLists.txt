pkg_check_modules(LIBELF REQUIRED IMPORTED_TARGET libelf)
bpftrim_layer(object USES isa LIBRARIES PkgConfig::LIBELF)
