bpftrim_layer(pipeline USES rewrites traffic kernel object LIBRARIES Threads::Threads)
