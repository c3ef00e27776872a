bpftrim_layer(model USES isa)
