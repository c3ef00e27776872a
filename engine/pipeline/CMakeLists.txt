bpftrim_layer(pipeline USES rewrites kernel object LIBRARIES Threads::Threads)
