bpftrim_layer(isa USES support)
