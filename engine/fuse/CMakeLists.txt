bpftrim_layer(fuse USES prove kernel)
