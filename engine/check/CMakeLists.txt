find_package(nlohmann_json REQUIRED)
bpftrim_layer(check USES pipeline config LIBRARIES nlohmann_json::nlohmann_json)
