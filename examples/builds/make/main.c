// Loads the embedded program, and prints its size. It attaches nothing.

#include <stdio.h>

#include "counter.skel.h"

int main(void) {
  struct counter* skeleton = counter__open_and_load();
  if (!skeleton) {
    perror("cannot load the program");
    return 1;
  }
  printf("loaded %zu slots\n", bpf_program__insn_cnt(skeleton->progs.count));
  counter__destroy(skeleton);
  return 0;
}
