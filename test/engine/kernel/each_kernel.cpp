#include "kernel/each_kernel.h"

#include <algorithm>
#include <memory>

#include "kernel/vm/process.h"
#include "support/scanner.h"

namespace bpftrim {

Object fixture(const std::string& name, const std::string& flags) {
  return compiled("../../kernel/fixtures/" + name, kClang, "-idirafter /usr/include/" BPFTRIM_MULTIARCH " " + flags);
}

void EachKernel::SetUp() {
  REQUIRE_TOOL(kClang);
  if (GetParam() != "host") {
    REQUIRE_TOOL(GetParam().ends_with("arm64") ? kArm64Qemu : kQemu);
  } else if (const auto problem = host_kernel_problem()) {
    GTEST_SKIP() << *problem;
  }
}

Kernel& EachKernel::kernel() {
  static std::map<std::string, std::unique_ptr<Kernel>> running;
  if (!running.contains(GetParam())) running.emplace(GetParam(), open_kernel(GetParam()));
  return *running.at(GetParam());
}

std::map<std::string, LoadResult> EachKernel::load_all(const Object& object, const LoadSetup& setup) {
  std::vector<std::size_t> programs;
  for (std::size_t i = 0; i < object.functions().size(); ++i) {
    if (object.functions()[i].is_program) programs.push_back(i);
  }
  const std::vector<LoadResult> verdicts = kernel().load(object, programs, setup);
  std::map<std::string, LoadResult> by_name;
  for (std::size_t i = 0; i < programs.size(); ++i) by_name[object.functions()[programs[i]].name] = verdicts.at(i);
  return by_name;
}

namespace {

std::vector<std::string> kernels_under_test() {
  const std::vector<std::string_view> named = split(environment_variable("BPFTRIM_TEST_KERNELS"), ' ');
  if (named.empty()) return {"host", "5.10", "6.1", "6.12"};
  return {named.begin(), named.end()};
}

}  // namespace

std::string kernel_label(const testing::TestParamInfo<std::string>& instance) {
  std::string name = instance.param;
  std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return name;
}

INSTANTIATE_TEST_SUITE_P(, EachKernel, testing::ValuesIn(kernels_under_test()), kernel_label);

}  // namespace bpftrim
