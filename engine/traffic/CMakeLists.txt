pkg_check_modules(LIBPCAP REQUIRED IMPORTED_TARGET libpcap)
find_package(nlohmann_json REQUIRED)
bpftrim_layer(traffic USES object kernel analysis fuse LIBRARIES PkgConfig::LIBPCAP nlohmann_json::nlohmann_json)
