bpftrim_layer(specialize USES analysis prove kernel traffic)
