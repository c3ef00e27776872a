// What a program needs beside its own object: modules, kfuncs, a program to extend, or a way that the kernel was built.

#include "kernel/each_kernel.h"
#include "kernel/images/archives.h"
#include "kernel/images/store.h"
#include "kernel/lacks.h"
#include "support/error.h"

namespace bpftrim {
namespace {

using testing::AllOf;
using testing::Field;
using testing::HasSubstr;
using testing::ThrowsMessage;

auto is_undecided_for(const std::string& lack) {
  return AllOf(Field(&LoadResult::is_undecided, true), fails_with(std::string(kKernelLacks) + lack));
}

std::uint32_t result_of(Kernel& kernel, const Object& object, const std::string& program) {
  return kernel.test_run(object, index_of(object, program), {}, {{Bytes(64)}}).outputs.at(0).result;
}

/// A machine's policy may forbid extensions. No verifier has seen such a program, so it must not count as refused.
bool forbids_extensions(Kernel& kernel) {
  const Object object = fixture("extensions.c");
  const LoadResult verdict = kernel.load(object, {index_of(object, "of_program")}).at(0);
  if (verdict.loaded || kernel.name() != "host") return false;
  EXPECT_EQ(verdict.reason, "no permission to load ext programs");
  EXPECT_EQ(verdict.log, "");
  return true;
}

TEST_P(EachKernel, AGuestLoadsTheModulesThatAProgramNeeds) {
  if (GetParam() == "host") return;  // Nothing is loaded into it.
  const Object object = fixture("modules.c");
  const auto verdicts = load_all(object);
  if (!is_since(6, 1)) {  // Its modules have no BTF.
    EXPECT_THAT(verdicts.at("calls_kfunc"), fails_with("not found in kernel or module BTFs"));
    return;
  }
  for (const char* name : {"traces_function", "traces_named_module"})
    EXPECT_THAT(verdicts.at(name), loads_as("tracing")) << name;
  EXPECT_EQ(result_of(kernel(), object, "calls_kfunc"), 100U + ENOENT);
  EXPECT_EQ(result_of(kernel(), object, "names_type"), sizeof(unsigned));
}

TEST_P(EachKernel, AKfuncIsThereOnlyWithItsPrototype) {
  const Object object = fixture("kfuncs.c");
  EXPECT_EQ(result_of(kernel(), object, "asks_first"), is_since(6, 2) ? 20U : 10U);
  const auto verdicts = load_all(object);
  EXPECT_THAT(verdicts.at("does_not_ask"), fails_with("it calls a kfunc that this kernel lacks"));
  EXPECT_THAT(verdicts.at("has_other_prototype"), fails_with(is_since(6, 2) ? "another prototype" : "not found"));
}

TEST_P(EachKernel, AnExtensionLoadsAgainstAProgramThatIsMadeUp) {
  if (forbids_extensions(kernel())) return;
  const Object object = fixture("extensions.c");
  const auto verdicts = load_all(object);
  EXPECT_THAT(verdicts.at("of_number"), loads_as("ext of sched_cls"));
  EXPECT_THAT(verdicts.at("of_program"), loads_as("ext of xdp"));
  EXPECT_THAT(verdicts.at("moves_packet"), loads_as("ext of xdp"));
  EXPECT_THAT(verdicts.at("has_context_second"), loads_as("ext of sched_cls"));
  EXPECT_THAT(verdicts.at("of_hook"), loads_as("ext of cgroup_sock_addr"));
  EXPECT_THAT(verdicts.at("unchecked"), fails_with("invalid access to packet"));
  EXPECT_THAT(load_all(object, {.targets = {{"of_number", "", "xdp"}}}).at("of_number"), loads_as("ext of xdp"));
  EXPECT_THAT(load_all(fixture("extensions.c", "-g0")).at("of_number"), fails_with("since it has no BTF"));
  EXPECT_THAT([&] { return result_of(kernel(), object, "of_program"); },
              ThrowsMessage<InputError>(HasSubstr("does not run by itself")));
}

TEST_P(EachKernel, AnExtensionLoadsAgainstAProgramThatIsNamed) {
  if (forbids_extensions(kernel())) return;
  const std::filesystem::path file = scratch_file("extended.o");
  write_file(file, fixture("verdicts.c").with_code({}));
  const Object object = fixture("extensions.c");
  const auto load = [&](const std::string& extension, const std::string& program, const std::string& function = "") {
    return kernel().load(object, {index_of(object, extension)}, {.targets = {{"*", file, program, function}}}).at(0);
  };
  EXPECT_THAT(load("of_number", "good"), loads_as("ext"));
  EXPECT_THAT(load("of_program", "good"), loads_as("ext"));
  EXPECT_THAT(load("of_program", "xdp_caller", "xdp_caller"), loads_as("ext"));
  EXPECT_THAT(load("of_program", "good", "thrice"), fails_with("thrice"));
  EXPECT_THAT(load("moves_packet", "good"), fails_with("has no function unknown"));
  EXPECT_THAT(load("of_program", "unchecked"), fails_with("the program that it extends does not load: invalid access"));
  EXPECT_THAT([&] { return load("of_number", "missing"); }, ThrowsMessage<InputError>(HasSubstr("no program missing")));
}

TEST_P(EachKernel, StructOpsLoadOnlyIfTheirMapCanBeMade) {
  const auto verdicts = load_all(fixture("operations.c"));
  EXPECT_THAT(verdicts.at("fits"), loads_as("struct_ops"));
  EXPECT_THAT(verdicts.at("lacks_member"), fails_with("has no member member_of_no_kernel"));
  EXPECT_THAT(verdicts.at("beside_unknown_data"), fails_with("has no member number_of_no_kernel"));
  EXPECT_THAT(verdicts.at("not_offered"), fails_with("offers no struct file_operations"));
}

TEST(KernelLacks, AnOptionCountsOnlyWhereTheVersionHasIt) {
  const auto blamed = [](const std::string& release, const std::string& config) {
    LoadResult verdict{.reason = "the kernel has no struct sched_ext_ops to load it for"};
    blame_build(verdict, {release, config, true}, "");
    return verdict;
  };
  const std::string bare = "#\nCONFIG_64BIT=y\n";
  EXPECT_THAT(blamed("6.12.1", bare), is_undecided_for("CONFIG_SCHED_CLASS_EXT: the kernel has no struct"));
  EXPECT_FALSE(blamed("6.12.1", bare).ran_out_of_time());
  EXPECT_FALSE(blamed("6.1.0", bare).is_undecided);
  EXPECT_FALSE(blamed("6.12.1", bare + "CONFIG_SCHED_CLASS_EXT=y\n").is_undecided);
  EXPECT_FALSE(blamed("6.12.1", "").is_undecided);
}

TEST(KernelLacks, MissingModulesExcuseOnlyWhatAModuleCouldHave) {
  const auto blamed = [](const std::string& reason) {
    LoadResult verdict{.reason = reason};
    blame_build(verdict, {.release = "6.19.1", .has_types = true, .lacks_modules = true}, "");
    return verdict;
  };
  EXPECT_THAT(blamed("the kernel has no function nft_do_chain to load it for"), is_undecided_for("its modules"));
  EXPECT_FALSE(blamed("invalid access to packet").is_undecided);
}

/// Debian's 6.12/arm64, whose image is not compressed, with something taken away.
class AlteredKernel : public testing::Test {
 protected:
  void SetUp() override {
    REQUIRE_TOOL(kClang);
    REQUIRE_TOOL(kArm64Qemu);
    image = image_of(parse_kernel(kArm64Guest));
  }

  void replace(const std::string& before, const std::string& after) {
    const auto found = std::ranges::search(image.image, Bytes(before.begin(), before.end()));
    ASSERT_FALSE(found.empty());
    std::ranges::copy(after, found.begin());
  }

  [[nodiscard]] std::unique_ptr<Kernel> boot() const {
    write_file(folder / "vmlinuz", image.image);
    write_file(folder / "config", image.config);
    return open_kernel(folder / "vmlinuz");
  }

  static LoadResult load(Kernel& kernel, const std::string& file, const std::string& program) {
    const Object object = fixture(file);
    return kernel.load(object, {index_of(object, program)}).at(0);
  }

  KernelImage image;
  std::filesystem::path folder = scratch_file(testing::UnitTest::GetInstance()->current_test_info()->name());
};

TEST_F(AlteredKernel, WithoutAConsoleSaysSo) {
  image.config.insert(image.config.find("CONFIG_SERIAL_8250=y"), "# ");
  EXPECT_THAT([&] { return boot(); },
              ThrowsMessage<EnvironmentError>(HasSubstr("lacks a serial console: CONFIG_SERIAL_8250 is not built in")));
}

TEST_F(AlteredKernel, WithoutBtfOrAConfigurationLeavesThoseUndecidedThatNeedThem) {
  // Its file in /sys/kernel/btf gets another name, and libbpf finds none.
  const auto names = [](const std::string& file) { return std::string("\0", 1) + file + std::string("\0", 1); };
  replace(names("vmlinux"), names("vmlinuy"));
  image.config.clear();
  const auto kernel = boot();
  EXPECT_THAT(load(*kernel, "verdicts.c", "good"), loads_as("xdp"));
  EXPECT_FALSE(load(*kernel, "verdicts.c", "unchecked").is_undecided);
  for (const char* program : {"reads_field", "threshold", "calls_missing_kfunc"})
    EXPECT_THAT(load(*kernel, "verdicts.c", program), is_undecided_for("BTF")) << program;
  EXPECT_THAT(load(*kernel, "tracers.c", "family"), is_undecided_for("BTF"));
  const LoadResult configured = kernel->load(fixture("kconfig.c"), {0}).at(0);
  EXPECT_THAT(configured, is_undecided_for("its configuration"));
}

TEST_F(AlteredKernel, WithAModuleThatItRefusesLeavesThoseUndecidedThatNeedIt) {
  const Bytes module = decompressed(read_file(image.modules / "nf_conntrack.ko.xz"));
  write_file(folder / "modules/nf_conntrack.ko", module);  // Those that it depends on are missing.
  const auto kernel = boot();
  for (int i = 0; i < 2; ++i)
    EXPECT_THAT(load(*kernel, "modules.c", "calls_kfunc"), is_undecided_for("a working module nf_conntrack"));
  EXPECT_FALSE(load(*kernel, "verdicts.c", "calls_missing_kfunc").is_undecided);
}

}  // namespace
}  // namespace bpftrim
