pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)
bpftrim_layer(support LIBRARIES PkgConfig::XXHASH Threads::Threads)
