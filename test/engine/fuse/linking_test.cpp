// What joining the sections and types of a chain's inputs must not spoil.

#include <fmt/core.h>

#include "elf/btf/btf.h"
#include "elf/file/elf_image.h"
#include "fuse/sources.h"
#include "support/command.h"

namespace bpftrim {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

class LinkedMembers : public NeedsClang {
 protected:
  /// Each source gets its number as `ID`, and its name with that number as `OWN(name)`.
  static std::vector<NamedObject> twice(const std::string& source) {
    const auto numbered = [&](int id) {
      return from_c(fmt::format("#define ID {0}\n#define OWN(name) name##{0}\n{1}", id, source));
    };
    return {numbered(1), numbered(2)};
  }

  static FusedObject chain(const std::string& source, const std::vector<std::string>& same = {}) {
    Fusion fusion = chain_of(ChainHook::Xdp, 2);
    fusion.same.insert(fusion.same.end(), same.begin(), same.end());
    return fuse(twice(source), fusion);
  }

  /// The section and the offset of each symbol whose name starts so.
  static std::vector<std::pair<std::string, std::uint64_t>> places(const Object& object, std::string_view prefix) {
    const ElfImage image = read_elf(object.bytes());
    std::vector<std::pair<std::string, std::uint64_t>> found;
    for (const ElfSymbol& symbol : image.symbols) {
      if (symbol.name.starts_with(prefix)) found.emplace_back(image.sections[symbol.section].name, symbol.value);
    }
    return found;
  }

  static void expect_load(const Object& object) {
    if (host_kernel_problem()) return;
    EXPECT_EQ(libbpf_problem(object), "");
  }
};

const std::string kLocking = "XDP(OWN(member)) { bpf_spin_lock(&lock); STEP(ID); bpf_spin_unlock(&lock); return 2; }";

TEST_F(LinkedMembers, KeepTheirLocksInSectionsOfTheirOwn) {
  const FusedObject result = chain(R"(static struct bpf_spin_lock lock SEC(".data.guard");)" + kLocking);
  EXPECT_THAT(places(result.object, "lock"), ElementsAre(Pair(".data.guard", 0), Pair(".data.guard.2", 0)));
  EXPECT_THAT(result.report.notes, testing::Contains(HasSubstr(".data.guard.2")));
  expect_load(result.object);
}

TEST_F(LinkedMembers, MayShareALock) {
  const Object object = chain(R"(struct bpf_spin_lock lock SEC(".data.guard");)" + kLocking, {"lock"}).object;
  EXPECT_THAT(places(object, "lock"), ElementsAre(Pair(".data.guard", 0)));
}

TEST_F(LinkedMembers, KeepAManagedFieldOutOfASectionThatIsMapped) {
  const auto source = [](const std::string& section) {
    return fmt::format(R"(
      #if ID == 1
      struct bpf_cpumask {{ int word; }};
      static struct bpf_cpumask __attribute__((btf_type_tag("kptr"))) * mask SEC("{0}");
      XDP(member1) {{ return *(void* volatile*)&mask ? 1 : 2; }}
      #else
      int drops SEC("{0}");
      XDP(member2) {{ return ++drops; }}
      #endif)",
                       section);
  };
  const Object object = chain(source(".data")).object;
  EXPECT_THAT(places(object, "mask"), ElementsAre(Pair(".data.1", 0)));
  EXPECT_THAT(places(object, "drops"), ElementsAre(Pair(".data", 0)));
  // Both have `trace` there.
  EXPECT_THAT([&] { chain(source(".bss")); }, is_refused_with("the kernel manages mask"));
}

TEST_F(LinkedMembers, HaveLegacyDefinitionsOfOneSize) {
  const auto source = [](const std::string& storage) {
    return fmt::format(R"(
      #define DEFINITION SEC("maps") = {{BPF_MAP_TYPE_ARRAY, 4, 4, ID}}
      {0} __u32 OWN(table)[ID == 1 ? 5 : 9] DEFINITION;
      XDP(OWN(member)) {{ int key = 0; return bpf_map_lookup_elem(&OWN(table), &key) ? 2 : 1; }})",
                       storage);
  };
  const Object object = chain(source("")).object;
  EXPECT_THAT(places(object, "table"), ElementsAre(Pair("maps", 0), Pair("maps", 36)));
  EXPECT_EQ(object.maps().at(1).max_entries, 2U);
  EXPECT_THAT([&] { chain(source("static")); }, is_refused_with("would differ in size"));
}

TEST_F(LinkedMembers, LeaveNoCopyOfASharedLegacyDefinition) {
  const Object object = chain(R"(
    __u32 common[5] SEC("maps") = {BPF_MAP_TYPE_ARRAY, 4, 4, 1};
    __u32 OWN(table)[5] SEC("maps") = {BPF_MAP_TYPE_ARRAY, 4, 4, 2};
    XDP(OWN(member)) { return 2; })",
                              {"common"})
                            .object;
  const ElfImage image = read_elf(object.bytes());
  EXPECT_EQ(size_of(image.sections[image.find_section("maps").value()]), 60U);
  EXPECT_THAT(places(object, "table"), ElementsAre(Pair("maps", 20), Pair("maps", 40)));
}

TEST_F(LinkedMembers, AreRefusedIfATagWouldNameAnotherStruct) {
  const auto source = [](const std::string& length) {
    return fmt::format(R"(
      struct list_head {{ __u64 words[2]; }};
      struct item {{ __u64 padding[{}]; __u64 node; }};
      struct list {{ struct list_head head __attribute__((btf_decl_tag("contains:item:node"))); }};
      struct list OWN(items); struct item OWN(spare);
      XDP(OWN(member)) {{ return 2; }})",
                       length);
  };
  EXPECT_THAT([&] { chain(source("ID")); }, is_refused_with("define struct item differently"));
  EXPECT_NO_THROW(chain(source("1")));
}

TEST_F(LinkedMembers, MayDeclareTheSameKfuncs) {
  const Object object = chain(R"(
    extern void bpf_rcu_read_lock(void) __ksym;
    extern void bpf_rcu_read_unlock(void) __ksym;
    XDP(OWN(member)) { bpf_rcu_read_lock(); bpf_rcu_read_unlock(); return 2; })")
                            .object;
  const ElfImage image = read_elf(object.bytes());
  const Btf btf(image.sections[image.find_section(".BTF").value()].data);
  EXPECT_THAT(btf.find(BtfKind::DataSection, ".ksyms")->members, testing::SizeIs(2));
}

TEST_F(LinkedMembers, AreRefusedIfAKernelLoadsThemOnlyApart) {
  if (const auto problem = host_kernel_problem()) GTEST_SKIP() << *problem;
  // The program that is no member needs a licence that the result does not have.
  const std::vector<NamedObject> inputs = twice(R"(
    XDP(OWN(member)) { return 2; }
    SKB("tc", OWN(bystander)) { bpf_printk("here"); return 0; })");
  const Finished finished =
      EngineProcess({"fuse", "chain", "--hook", "xdp", inputs[0].name, inputs[1].name, "--same", "trace", "--license",
                     "Proprietary", "-o", scratch_file("spoilt.o"), "--time", "0", "--kernel", "host"})
          .wait();
  EXPECT_EQ(finished.code, 2);
  EXPECT_THAT(finished.err, HasSubstr("bystander1 loads from its own object"));
}

}  // namespace
}  // namespace bpftrim
