bpftrim_layer(analysis USES model)
