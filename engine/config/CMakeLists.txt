pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-cpp)
bpftrim_layer(config USES kernel fuse LIBRARIES PkgConfig::YAML)
