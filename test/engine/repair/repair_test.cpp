// `optimize` on programs that verifiers refuse. Only the guests give verdicts that hold on every machine.

#include <nlohmann/json.hpp>
#include <numeric>

#include "cli/in_folder.h"
#include "repair/beside.h"

namespace bpftrim {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class Repair : public InFolder {
 protected:
  void SetUp() override {
    InFolder::SetUp();
    REQUIRE_TOOL("qemu-system-x86_64");
  }

  static Object build(const std::string& fixture) {
    const Object object =
        compiled("../../repair/fixtures/" + fixture, kClang, "-mcpu=v1 -w -idirafter /usr/include/" BPFTRIM_MULTIARCH);
    write_file("p.o", object.bytes());
    return object;
  }

  /// The programs of the report, by name.
  static std::map<std::string, json> optimize(const std::string& flags) {
    const json report = json::parse(engine("optimize p.o -o out.o --rewrites steps --json " + flags).out);
    std::map<std::string, json> programs;
    for (const json& program : report["objects"][0]["programs"]) programs[program["name"]] = program;
    return programs;
  }

  static Object result() { return Object::parse(read_file("out.o"), "out.o"); }

  static void expect_answers(Kernel& kernel) {
    const Object object = result();
    const auto answer = [&](const std::string& program, const TestInput& input) {
      return kernel.test_run(object, index_of(object, program), {}, {input}).outputs.at(0).result;
    };
    const std::string motto = "a string in the kernel's memory";
    EXPECT_EQ(answer("size_tested_on_copy", with_arguments(0x700000000 + 90)), 10);
    EXPECT_EQ(answer("rest_of_buffer", with_arguments(2)), motto.size() + 1);
    EXPECT_EQ(answer("sum_of_offset_and_size", with_arguments(500, 12)), 0);
    EXPECT_EQ(answer("sum_of_offset_and_size", with_arguments(500, 13)), 1);
    EXPECT_EQ(answer("remainder_as_index", with_arguments(59)), motto[29]);
    EXPECT_EQ(answer("negative_index", with_arguments(-10)), motto[2]);
    EXPECT_EQ(answer("added_before_test", with_arguments(30)), motto[30]);
    EXPECT_EQ(answer("frames_add_up", with_arguments(2, 1000)), motto[2] + motto[11] + motto[3] + 1000);
    EXPECT_EQ(answer("field_chosen_by_branch", with_arguments(4, 9)), 4);
    EXPECT_EQ(answer("field_chosen_by_branch", with_arguments(6, 9)), 9);
    TestInput counting{Bytes(62)};
    std::iota(counting.packet.begin(), counting.packet.end(), 1);
    EXPECT_EQ(answer("field_chosen_by_index", counting), 7);
    EXPECT_EQ(answer("fields_in_loop", counting), 62);
    EXPECT_EQ(answer("index_by_or", counting), 7);
    EXPECT_EQ(answer("last_byte_by_length", counting), 62);
    EXPECT_EQ(answer("room_before_end", counting), 34);
    EXPECT_EQ(answer("scan_to_end", counting), 62 * 63 / 2);
    EXPECT_EQ(answer("half_of_pointer_spilled", counting), 62);
  }
};

TEST_F(Repair, SafeProgramsComeToLoadOnEveryKernelAndDoWhatTheyDid) {
  const Object original = build("safe.bpf.c");
  for (const auto& [name, program] : optimize("--time 2 --kernel 5.10 --kernel 6.12")) {
    SCOPED_TRACE(name);
    EXPECT_EQ(program["status"], "rescued");
    EXPECT_TRUE(program.contains("repairs"));
    for (const json& kernel : program["kernels"])
      EXPECT_TRUE(kernel["after"]["loaded"].get<bool>()) << kernel["after"]["reason"];
  }
  engine("verify p.o out.o --rewrites steps");
  engine("apply p.o -o again.o --rewrites steps");
  EXPECT_EQ(read_file("again.o"), read_file("out.o"));

  expect_answers(*open_kernel("6.12"));
  // The newest verifiers take some of the originals.
  const std::unique_ptr<Kernel> host = host_kernel_problem() ? nullptr : open_kernel("host");
  for (std::size_t index = 0; host && index < original.functions().size(); ++index) {
    const Function& function = original.function(index);
    if (!function.is_program || !host->load(original, {index}).at(0).loaded) continue;
    EXPECT_EQ(run_beside(*host, original, result(), function.name).differences, 0) << function.name;
  }

  // With no kernel to find them again, repairs outlast a change of options.
  std::filesystem::copy_file("steps", "copy");
  engine("optimize p.o -o blind.o --rewrites copy --kernel none --time 0 --min-kernel 6.1");
  EXPECT_THAT(read_text_file("copy"), HasSubstr("repair-inline"));
  EXPECT_NE(read_file("blind.o"), read_file("p.o"));

  // A later run, for another goal or not, goes on from the repairs.
  for (const auto& [name, program] : optimize("--time 1 --kernel 6.12 --goal verifier"))
    EXPECT_TRUE(program["kernels"][0]["after"]["loaded"].get<bool>()) << name;
}

TEST_F(Repair, UnsafeProgramsStayAsCompiledAndGetAnInput) {
  build("unsafe.bpf.c");
  std::map<std::string, json> programs = optimize("--time 2 --kernel 6.12 --exclude packet_passes");
  EXPECT_EQ(read_file("out.o"), read_file("p.o"));
  const auto fault = [&](const std::string& name) { return programs.at(name)["unsafe"].value("fault", "none"); };
  EXPECT_EQ(fault("index_off_by_one"), "uses byte 512 of a value of map pages, which has 512");
  EXPECT_EQ(programs["index_off_by_one"]["unsafe"]["input"],
            json::parse(R"([{"name": "context", "value": "00 02 00 00 00 00 00 00"}])"));
  EXPECT_EQ(programs["index_off_by_one"]["unsafe"]["source"]["line"], 7);
  EXPECT_THAT(fault("rest_too_long"), HasSubstr("to 512 of a value of map pages"));
  EXPECT_THAT(fault("signed_size"), HasSubstr("of a value of map pages"));
  EXPECT_EQ(fault("no_null_test"), "goes through a null pointer");
  EXPECT_THAT(fault("callee_overflows_frame"), HasSubstr("of the stack frame"));
  EXPECT_EQ(fault("packet_test_too_short"), "uses byte 33 of the packet, which has 33");
  EXPECT_THAT(fault("unused_read_past_end"), HasSubstr("byte 40 of the packet"));
  for (const char* name : {"returns_unset", "unset_before_read_past_end", "remainder_by_setting", "read_after_pull"}) {
    EXPECT_EQ(programs[name]["status"], "unchecked") << name;
    EXPECT_FALSE(programs[name].contains("unsafe")) << name;
  }

  EXPECT_THAT(engine("explain p.o --kernel 6.12 --program index_off_by_one").out,
              testing::AllOf(HasSubstr("The verifier is right"), HasSubstr("context = 00 02 00 00")));
  EXPECT_THAT(
      engine("fuse chain --hook xdp p.o:unused_read_past_end p.o:packet_passes -o fused.o --time 1 --kernel 6.12").out,
      HasSubstr("fused: left as compiled, since it is unsafe"));
}

}  // namespace
}  // namespace bpftrim
