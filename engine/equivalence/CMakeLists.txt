bpftrim_layer(equivalence USES object analysis prove)
