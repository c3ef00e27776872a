// The static libelf of elfutils 0.192, which Debian 13 has, calls these two and does not contain them. They manage the
// cache of `elf_getdata_rawchunk`, which libbpf never uses: it starts out zeroed and stays empty. This file is linked
// after libelf, so it counts only where they are missing.

extern "C" {
[[gnu::weak]] void eu_search_tree_init(void* /*tree*/) {}
[[gnu::weak]] void eu_search_tree_fini(void* /*tree*/, void (* /*free_node*/)(void*)) {}
}
