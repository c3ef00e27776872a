bpftrim_layer(equivalence USES pipeline)
