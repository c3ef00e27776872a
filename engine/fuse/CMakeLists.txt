bpftrim_layer(fuse USES analysis prove kernel)
