pkg_check_modules(LIBPCAP REQUIRED IMPORTED_TARGET libpcap)
find_package(nlohmann_json REQUIRED)
bpftrim_layer(traffic USES object kernel analysis fuse LIBRARIES PkgConfig::LIBPCAP nlohmann_json::nlohmann_json)
# libpcap and Linux each define a struct bpf_insn.
set_source_files_properties(capture.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
