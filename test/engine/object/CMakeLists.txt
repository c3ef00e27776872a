pkg_check_modules(LIBBPF REQUIRED IMPORTED_TARGET libbpf)
bpftrim_test(object bpftrim_object PkgConfig::LIBBPF)
