# Writes call_names_<table>.inc, which lists {"name", number} for the system calls of one of the kernel's headers. The
# list is empty where the compiler lacks that header.
function(bpftrim_call_names table header)
  set(preprocess ${CMAKE_CXX_COMPILER} -E -x c -include ${header} ${ARGN})
  execute_process(COMMAND ${preprocess} -dM /dev/null OUTPUT_VARIABLE macros ERROR_QUIET)
  string(REGEX MATCHALL "#define __NR_[a-z0-9_]+" entries "${macros}")
  list(FILTER entries EXCLUDE REGEX "__NR_(syscalls|arch_specific_syscall)$")
  list(SORT entries)
  list(TRANSFORM entries REPLACE "#define __NR_(.+)" "{\"\\1\", __NR_\\1},\n")
  string(JOIN "" source ${entries})
  set(stem ${CMAKE_CURRENT_BINARY_DIR}/call_names_${table})
  file(WRITE ${stem}.in "${source}")
  execute_process(COMMAND ${preprocess} -P ${stem}.in OUTPUT_VARIABLE numbered ERROR_QUIET)
  file(CONFIGURE OUTPUT ${stem}.inc CONTENT "${numbered}")
endfunction()

bpftrim_call_names(x86_64 asm/unistd_64.h)
bpftrim_call_names(i386 asm/unistd_32.h)
bpftrim_call_names(generic asm-generic/unistd.h -D__ARCH_WANT_NEW_STAT -D__ARCH_WANT_RENAMEAT -D__ARCH_WANT_SYS_CLONE3
                   -D__ARCH_WANT_SET_GET_RLIMIT -D__ARCH_WANT_MEMFD_SECRET)

target_include_directories(bpftrim_proof_seccomp PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
