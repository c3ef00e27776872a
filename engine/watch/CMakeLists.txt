pkg_check_modules(LIBBPF REQUIRED IMPORTED_TARGET libbpf>=1.1)
bpftrim_layer(watch USES specialize pipeline LIBRARIES PkgConfig::LIBBPF)
