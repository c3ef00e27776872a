bpftrim_layer(search USES analysis prove)
