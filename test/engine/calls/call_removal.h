#pragma once

#include "cli/in_folder.h"
#include "formats/rewrites/rewrite_file.h"
#include "repair/beside.h"

namespace bpftrim {

using StepNames = std::multiset<std::string>;

class LatencyGoal : public InFolder {
 protected:
  void SetUp() override {
    InFolder::SetUp();
    if (const auto problem = host_kernel_problem()) GTEST_SKIP() << *problem;
  }

  static Object build(const std::string& flags = "", const std::string& fixture = "callers") {
    const Object object = compiled("../../calls/fixtures/" + fixture + ".bpf.c", kClang,
                                   "-mcpu=v3 -w -idirafter /usr/include/" BPFTRIM_MULTIARCH " " + flags);
    write_file("p.o", object.bytes());
    std::filesystem::remove("steps");
    return object;
  }

  /// The call steps of each function. No kernel is asked, so that timing takes none away.
  static std::map<std::string, StepNames> optimize(const std::string& flags = "", std::string* out = nullptr) {
    const Finished finished =
        engine("optimize p.o -o out.o --rewrites steps --goal latency --time 2 --kernel none" + flags);
    if (out != nullptr) *out = finished.out;
    std::map<std::string, StepNames> steps;
    for (const GroupRecord& group : RewriteFile::parse(read_text_file("steps"), "steps").groups) {
      for (const StepRecord& step : group.steps) {
        if (is_call_step(step.name)) steps[step.function].insert(step.name.substr(kCallPrefix.size()));
      }
    }
    return steps;
  }

  static Object result() { return Object::parse(read_file("out.o"), "out.o"); }
};

}  // namespace bpftrim
