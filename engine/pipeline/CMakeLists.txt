bpftrim_layer(pipeline USES rewrites seccomp traffic kernel object LIBRARIES Threads::Threads)
