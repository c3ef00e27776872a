// Calls of helpers and kfuncs whose results are the same in each run. In the patterns, {0} is the target, {1} and {2}
// are the subjects, and {3} is a number below 8.

#include <algorithm>

#include "random/source_file.h"

namespace bpftrim {
namespace {

std::vector<const char*> calls_of(RandomHook hook) {
  switch (hook) {
    case RandomHook::Xdp: return {"adjust_tail(ctx, -2); adjust_tail(ctx, 3); PACKET();"};
    case RandomHook::Tc:
      return {"ctx->cb[1] = {1}; store_bytes(ctx, 20, &local, 6, 0); {0} += ctx->cb[{3} & 1] + ctx->len; PACKET();",
              "u16 type = 0; load_bytes(ctx, 12 + ({1} & 127), &type, 2); {0} += type;",
              "Cell copy = {{}}; if (load_bytes(ctx, {1} & 127, &copy, 9 + {3}) == 0) {0} ^= copy.u64s[1];"};
    case RandomHook::Tracing:
      return {
          "u64 word = 0; read_kernel(&word, 1 + {3}, packet + ({1} & 31)); {0} += word;",
          "u32 word = {2}; {0} += read_kernel(&word, 4, {1} & 1 ? packet : 0); {0} ^= word;",
          "u32 word = {2}; {0} += read_user(&word, 4, 0); {0} ^= word;",
          "{0} += read_either(&local.u8s[{3}], 8, packet + {3}); {0} ^= local.u64s[1];",
          "Cell text = {{}}; {0} += read_string(&text, 16, packet + ({1} & 31)); {0} ^= text.u32s[{3} & 3];",
          "s64 size = read_string(&local, 16, packet); if (size > 0) output(&events, &local, size & 15, NO_WAKEUP);",
          "Cell name = {{}}; current_comm(&name, 16); {0} += name.u8s[{3}];",
          "{0} += (pid_tgid() >> 32 != 0) + ctx->args[{3}];",
          "Cell* event = reserve(&events, 16, 0); if (event) *event = local, submit(event, NO_WAKEUP);"};
    case RandomHook::CgroupSkb:
      return {"u32 word = 0; load_bytes(ctx, {1} & 63, &word, 4); {0} += word + ctx->len;",
              "ctx->cb[1] = {1}; {0} += ctx->cb[{3} & 1];"};
    case RandomHook::Connect: break;
  }
  return {"{0} += netns_cookie(0);", "{0} += netns_cookie(ctx);", "ctx->user_port = (u16){1};"};
}

std::string any_call(const std::vector<const char*>& patterns, RandomFile& file, const StatementSite& site) {
  const char* pattern = file.random.pick(patterns);
  return "{\n" + fill(pattern, {site.target, site.subjects[0], site.subjects[1], file.number(8)}) + "\n}\n";
}

}  // namespace

std::string hook_statement(RandomFile& file, const StatementSite& site) {
  return any_call(calls_of(file.hook), file, site);
}

std::string modelled_statement(RandomFile& file, const StatementSite& site) {
  std::vector<const char*> patterns{
      "u32 key = {1} & 7; Cell value = {{.u64s = {{{2}, {3}}}}}; {0} += update(&counters, &key, &value, {3} % 3);",
      "u32 key = {1} & 15; Cell* found = lookup({2} & 1 ? (void*)&flows : (void*)&recent, &key);\n"
      "if (found) {0} += found->u8s[{3}];",
      "void* map = {2} & 2 ? (void*)&flows : (void*)&table; u32 key = {1} & 15; if (key > {3}) state.u8s[{3}] += key;\n"
      "Cell* found = lookup(map, &key); if (found) {0} ^= found->u32s[1]; else {0} += update(map, &key, &local, 0);",
      "u32 key = {1} & 7; lookup(&flows, &key); lookup(&table, &key);",
      "u32 key = {1} & 15; Cell* first = lookup(&flows, &key); if (first) first->u8s[{3}] += 1;\n"
      "if ({3} == 0) erase(&flows, &key); if ({3} == 1) key ^= {2} & 1;\n"
      "Cell* again = lookup(&flows, &key); if (again) {0} += again->u64s[0];",
      "u32 key = {1} & 15; void* map = {3} & 1 ? (void*)&flows : (void*)&tallies; Cell* found = lookup(map, &key);\n"
      "if (found) found->u32s[1] += {2}, {0} += update(map, &key, found, {3} % 3);",
      "u64 slot = {2}; deposit(&slot, same({1}) + {3}); {0} += fetch(&slot);"};
  if (file.hook == RandomHook::Tracing) {
    patterns.insert(
        patterns.end(),
        {"u64 task = pid_tgid(); if ({1} & 1) state.u8s[{3}] += pid_tgid() == task;",
         "u64 word; read_kernel(&word, 8, packet + {3}); if ({1} & 1) {0} += word;",
         "u8* base = FOREIGN({1} & 3); u32 low, again; u16 high; read_kernel(&low, 4, base);\n"
         "read_kernel(&high, 2, base + 4 + {3}); if ({2} & 1) packet[{3}] += 1;\n"
         "read_kernel(&again, 4, base); {0} += low + high ^ again;",
         "u8* base = FOREIGN({1} & 15); u64 word; u32 half, again;\n"
         "read_kernel(&word, 8, base); read_kernel(&half, 4, base + 8 + {3});\n"
         "read_kernel(&again, 4, base + 8 + {3}); if ({2} & 2) {0} += word; {0} ^= half + again;",
         "Cell copy = {{}}; read_kernel(&copy.u8s[{3} & 3], 5 + {3}, {2} & 1 ? FOREIGN({1} & 31) : 0);\n"
         "{0} ^= copy.u64s[0] + copy.u64s[1];",
         "u8* base = FOREIGN({3}); u64 near, far, other = {2}; KEEP(base); KEEP(other);\n"
         "read_kernel(&near, 8, base + 8); read_kernel(&far, 8, base + 16); if (other & 1) {0} += far; {0} ^= near;",
         "Cell name; current_comm(&name, 16); u32 word; read_kernel(&word, 4, 0);"});
    std::ranges::copy(calls_of(file.hook), std::back_inserter(patterns));
    return any_call(patterns, file, site);
  }
  patterns.insert(patterns.end(),
                  {"u32 sum = csum_diff(0, 0, packet + 14, 4 + 4 * {3}, {1}); sum = (sum & 0xffff) + (sum >> 16);\n"
                   "{0} += (u16)(sum + (sum >> 16));",
                   "Cell copy = {{}}; {0} += LOAD_BYTES(ctx, 56 + {3}, &copy.u8s[{3} & 3], 5 + {3}); {0} ^= "
                   "copy.u64s[0] + copy.u64s[1];",
                   "u32 word = {2}; {0} += LOAD_BYTES(ctx, 2 + ({1} & 126), &word, 4); {0} ^= word;",
                   "u64 word = 0; if ({2} & 1) LOAD_BYTES(ctx, {1} & 127, &word, 2); else LOAD_BYTES(ctx, 60, &word, "
                   "8); {0} ^= word;",
                   "u64 word = {2}; {0} += STORE_BYTES(ctx, 59 + {3}, &word, 1 + {3}); PACKET();",
                   "u32 key = {1} & 7; Cell* found = lookup(&table, &key);\n"
                   "if (found) {0} += STORE_BYTES(ctx, 58 + {3}, &found->u32s[{3} & 3], 4); PACKET();",
                   "u16 half = {2}; {0} += STORE_BYTES(ctx, 14 + ({1} & 127), &half, 2); PACKET();"});
  if (file.hook == RandomHook::Tc) {
    patterns.insert(patterns.end(), {"{0} += replace_checksum(ctx, 24, {1}, {2}, 2 + 2 * ({3} & 1)); PACKET();",
                                     "{0} += replace_checksum(ctx, 14 + ({1} & 127), 0, {2}, 0); PACKET();",
                                     "{0} += pull_data(ctx, 62 + {3}); PACKET();"});
  }
  return any_call(patterns, file, site);
}

std::string kfunc_statement(RandomFile& file, const StatementSite& site) {
  return any_call(
      {"struct bpf_iter_num turns; bpf_iter_num_new(&turns, {1} & 1, {3});\n"
       "for (int* turn; (turn = bpf_iter_num_next(&turns));) state.u32s[1] += *turn + rungs.u8s[*turn & 63];\n"
       "bpf_iter_num_destroy(&turns);",
       "bpf_rcu_read_lock(); {0} += {1}; bpf_rcu_read_unlock();",
       "bpf_preempt_disable(); state.u8s[{3}] ^= {1}; bpf_preempt_enable();",
       "struct bpf_dynptr view; dynptr_from_memory((void*)&rungs, 64, 0, &view);\n"
       "{0} += bpf_dynptr_adjust(&view, {1} & 31, 40 + {3}); {0} += bpf_dynptr_size(&view);",
       "struct bpf_dynptr view; dynptr_from_memory((void*)&rungs, 64, 0, &view);\n"
       "u8* part = bpf_dynptr_slice(&view, {1} & 63, 0, 8); if (part) {0} += part[{3}];",
       "struct bpf_dynptr view; dynptr_from_memory((void*)&rungs, 64, 0, &view); u64 spare = 0;\n"
       "u8* part = bpf_dynptr_slice(&view, {1} & 63, &spare, 8); if (part) {0} += part[{2} & 7] + spare;"},
      file, site);
}

}  // namespace bpftrim
