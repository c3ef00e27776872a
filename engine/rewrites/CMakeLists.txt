bpftrim_layer(rewrites USES search fuse specialize)
