bpftrim_layer(equivalence USES object prove)
