bpftrim_test(isa bpftrim_kernel)
