// Loads an object with libbpf: the file that it is given, or with -DSKELETON the one in object.skel.h.
// See ../support/loaders.ts for what it prints.

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <stdio.h>

#ifdef SKELETON
#include "object.skel.h"

static struct bpf_object* load(const char* file) {
  (void)file;
  const struct object* skeleton = object__open_and_load();
  return skeleton ? skeleton->obj : NULL;
}
#else
static struct bpf_object* load(const char* file) {
  struct bpf_object* object = bpf_object__open(file);
  return object && bpf_object__load(object) == 0 ? object : NULL;
}
#endif

// The information on a program and that on a map both start with these.
static __u32 id_of(int descriptor) {
  struct {
    __u32 type;
    __u32 id;
  } info = {};
  __u32 size = sizeof(info);
  return bpf_obj_get_info_by_fd(descriptor, &info, &size) == 0 ? info.id : 0;
}

int main(int count, char** arguments) {
  const struct bpf_object* object = count == 2 ? load(arguments[1]) : NULL;
  if (!object) return 1;

  struct bpf_program* program = NULL;
  while ((program = bpf_object__next_program(object, program)))
    printf("program %s %u\n", bpf_program__name(program), id_of(bpf_program__fd(program)));
  const struct bpf_map* map = NULL;
  while ((map = bpf_object__next_map(object, map))) printf("map %s %u\n", bpf_map__name(map), id_of(bpf_map__fd(map)));
  puts("loaded");
  fflush(stdout);
  getchar();
  return 0;
}
