bpftrim_test(kernel bpftrim_kernel)
