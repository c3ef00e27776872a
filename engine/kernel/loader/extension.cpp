#include "kernel/loader/extension.h"

#include <fcntl.h>

#include <array>

namespace bpftrim {
namespace {

/// Null if there are none. Unlike a request by their number, this takes no CAP_SYS_ADMIN.
BtfHandle types_behind(int descriptor) {
  bpf_btf_info info{};
  std::uint32_t size = sizeof info;
  if (descriptor <= 0 || bpf_obj_get_info_by_fd(descriptor, &info, &size) != 0) return {nullptr, btf__free};
  Bytes raw(info.btf_size);
  info = {.btf = reinterpret_cast<std::uintptr_t>(raw.data()), .btf_size = info.btf_size};
  const bool is_read = bpf_obj_get_info_by_fd(descriptor, &info, &size) == 0;
  return {is_read ? btf__new(raw.data(), raw.size()) : nullptr, btf__free};
}

bpf_insn move_register(int to, int from) {
  return {.code = BPF_ALU64 | BPF_MOV | BPF_X,
          .dst_reg = static_cast<std::uint8_t>(to),
          .src_reg = static_cast<std::uint8_t>(from)};
}

bpf_insn move_number(int to, int number) {
  return {.code = BPF_ALU64 | BPF_MOV | BPF_K, .dst_reg = static_cast<std::uint8_t>(to), .imm = number};
}

bool points_to(const btf* types, std::uint32_t id, const std::string& name) {
  const btf_type* pointer = btf__type_by_id(types, btf__resolve_type(types, id));
  if (pointer == nullptr || !btf_is_ptr(pointer)) return false;
  const btf_type* pointee = btf__type_by_id(types, btf__resolve_type(types, pointer->type));
  return pointee != nullptr && !name.empty() && name == btf__name_by_offset(types, pointee->name_off);
}

/// A caller that passes its context and zeros, and after it the function to replace, which starts at `start`. An
/// extension may move the packet only if that function does, so it calls `helper` unless that is zero.
std::vector<bpf_insn> caller_and_callee(const std::vector<bool>& is_context, int helper, std::uint32_t& start) {
  std::vector<bpf_insn> insns{move_register(BPF_REG_6, BPF_REG_1)};
  int context = 0;
  for (int reg = BPF_REG_1; reg <= std::ssize(is_context); ++reg) {
    if (is_context[reg - 1]) context = reg;
    insns.push_back(is_context[reg - 1] ? move_register(reg, BPF_REG_6) : move_number(reg, 0));
  }
  // Every type of program may return 1.
  insns.insert(insns.end(), {{.code = BPF_JMP | BPF_CALL, .src_reg = BPF_PSEUDO_CALL, .imm = 2},
                             move_number(BPF_REG_0, 1),
                             kReturnZero.back()});
  start = insns.size();
  if (helper != 0 && context != 0) {
    insns.insert(
        insns.end(),
        {move_register(BPF_REG_1, context), move_number(BPF_REG_2, 0), {.code = BPF_JMP | BPF_CALL, .imm = helper}});
  }
  insns.insert(insns.end(), kReturnZero.begin(), kReturnZero.end());
  return insns;
}

}  // namespace

Target function_of(const ExtendedProgram& extended, const std::string& function) {
  if (!extended.program) throw Refusal("the program that it extends does not load: " + extended.problem);
  const BtfHandle types = types_behind(extended.types.get());
  const int id = types ? btf__find_by_name_kind(types.get(), function.c_str(), BTF_KIND_FUNC) : -1;
  if (id < 0) throw Refusal("the program that it extends has no function " + function + " in its BTF");
  return {.btf_id = static_cast<std::uint32_t>(id),
          .program = Descriptor(::fcntl(extended.program.get(), F_DUPFD_CLOEXEC, 1))};
}

Target made_up_target(const ProgramSpec& extension, const ProgramType& type, const Submission& submission) {
  const std::string out_of_reach = "only its application can supply the program that it extends, since ";
  const BtfHandle types = types_behind(static_cast<int>(submission.options.prog_btf_fd));
  if (!types || submission.options.func_info_cnt == 0) throw Refusal(out_of_reach + "the kernel does not take its BTF");
  const std::uint32_t own = static_cast<const bpf_func_info*>(submission.options.func_info)->type_id;
  const std::uint32_t prototype = btf__type_by_id(types.get(), own)->type;
  std::vector<bool> is_context;
  const btf_type* parameters = btf__type_by_id(types.get(), prototype);
  for (const btf_param& parameter : std::span(btf_params(parameters), std::min<int>(btf_vlen(parameters), BPF_REG_5)))
    is_context.push_back(points_to(types.get(), parameter.type, extension.context));

  const int replaced = btf__add_func(types.get(), "replaced", BTF_FUNC_GLOBAL, static_cast<int>(prototype));
  const int plain = btf__add_func_proto(types.get(), btf__add_int(types.get(), "int", sizeof(int), BTF_INT_SIGNED));
  const int caller = btf__add_func(types.get(), "caller", BTF_FUNC_GLOBAL, plain);
  if (btf__load_into_kernel(types.get()) != 0) throw Refusal(out_of_reach + "the kernel does not take its BTF");

  std::string reason;
  for (const int helper :
       {type.type == BPF_PROG_TYPE_XDP ? BPF_FUNC_xdp_adjust_head : BPF_FUNC_skb_pull_data, BPF_FUNC_unspec}) {
    std::array<bpf_func_info, 2> functions{
        {{0, static_cast<std::uint32_t>(caller)}, {0, static_cast<std::uint32_t>(replaced)}}};
    const std::vector<bpf_insn> insns = caller_and_callee(is_context, helper, functions.back().insn_off);
    Submission made{.type = static_cast<bpf_prog_type>(type.type), .license = "GPL", .insns = insns};
    made.options.expected_attach_type = static_cast<bpf_attach_type>(type.attach_type);
    made.options.prog_btf_fd = btf__fd(types.get());
    made.options.func_info = functions.data();
    made.options.func_info_cnt = functions.size();
    made.options.func_info_rec_size = sizeof(bpf_func_info);
    Verified verified = verify(made);
    if (verified.program) return {.btf_id = functions.back().type_id, .program = std::move(verified.program)};
    reason = verified.result.reason;
  }
  throw Refusal(out_of_reach + "the kernel refuses one that is made up: " + reason);
}

}  // namespace bpftrim
