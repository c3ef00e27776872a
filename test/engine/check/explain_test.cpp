#include <gmock/gmock.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "check/command.h"
#include "kernel/kernel.h"

namespace bpftrim {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kWithHeaders = "-g -w -idirafter /usr/include/" BPFTRIM_MULTIARCH;

class Explain : public CheckCommand {
 protected:
  [[nodiscard]] nlohmann::json programs(std::size_t object = 0) const {
    return nlohmann::json::parse(out).at("objects").at(object).at("programs");
  }
  [[nodiscard]] nlohmann::json explanation(std::size_t object = 0, std::size_t program = 0) const {
    return programs(object).at(program).at("kernels").at(0).at("explanation");
  }
};

class ExplainOnGuests : public Explain {
 protected:
  void SetUp() override {
    Explain::SetUp();
    REQUIRE_TOOL("qemu-system-x86_64");
  }

  static void build_with_headers(const std::string& name, const std::string& text) {
    build(name, "#undef SEC\n#include <linux/bpf.h>\n#include <bpf/bpf_helpers.h>\n" + text, kWithHeaders);
  }
};

class ExplainOnHost : public Explain {
 protected:
  void SetUp() override {
    Explain::SetUp();
    if (const auto problem = host_kernel_problem()) GTEST_SKIP() << *problem;
  }

  /// `lead` moves all lines down, and `more` is a line of `hash`.
  static void build_hash(const std::string& path, const std::string& lead, const std::string& more,
                         const std::string& flags = "-g") {
    build(path, lead + R"(
      static unsigned (*draw)(void) = (void*)7;
      static __attribute__((noinline)) unsigned hash(unsigned x) {
        x += draw(); /* <script>alert("&")</script> */
        )" + more + R"(
        return x;
      }
      SEC("xdp") int first(void* ctx) { return hash(1) + hash(draw()) & 3; }
      SEC("tc") int second(void* ctx) { return 0; })",
          flags);
  }

  static constexpr const char* kCostlyLine = "x ^= draw() * draw() + draw() * draw();";
};

TEST_F(ExplainOnGuests, NamesEachCauseAndItsLinesAndAdvisesWhatLoads) {
  const std::string source = read_text_file(BPFTRIM_SOURCE_DIR "/test/engine/check/fixtures/causes.c");
  build("causes.o", "#undef SEC\n" + source, kWithHeaders);
  build("advised.o", "#undef SEC\n#define ADVISED\n" + source, kWithHeaders);
  ASSERT_EQ(bpftrim("check causes.o advised.o --kernel 5.10 --kernel 6.12 --json"), 1) << err;
  EXPECT_GT(programs().size(), 15U);
  for (const nlohmann::json& program : programs()) {
    std::string kind = program.at("name");
    const std::size_t start = source.find("int " + kind + '(');
    const bool has_loss = source.substr(start, source.find("\n}", start) - start).find("LOST") != std::string::npos;
    std::ranges::replace(kind, '_', '-');
    for (const nlohmann::json& load : program.at("kernels")) {
      SCOPED_TRACE(kind + ' ' + load.value("explanation", load).dump() + load.value("reason", ""));
      const nlohmann::json found = load.value("explanation", nlohmann::json::object());
      EXPECT_EQ(found.value("kind", ""), kind);
      EXPECT_THAT(found.value("/refused_at/text"_json_pointer, ""), HasSubstr("REFUSED"));
      EXPECT_EQ(found.value("/lost_at/text"_json_pointer, "").find("LOST") != std::string::npos, has_loss);
    }
  }
  for (const nlohmann::json& program : programs(1)) {
    for (const nlohmann::json& load : program.at("kernels"))
      EXPECT_TRUE(load.at("loaded")) << program.at("name") << load;
  }
}

TEST_F(ExplainOnGuests, NamesWhatAKernelLacksAndWhichLoopTakesItPastTheLimit) {
  build_with_headers("loops.o", R"(
    __u64 sum;
    SEC("xdp") int loops(void* ctx) {
      _Pragma("nounroll") for (int i = 0; i < 90000; i++) sum += bpf_get_prandom_u32();  // first
      _Pragma("nounroll") for (int i = 0; i < 90000; i++) sum ^= bpf_get_prandom_u32();  // second
      return 0;
    })");
  build_with_headers("lacks.o", R"(
    static long step(__u32 i, void* unused) { return 0; }
    SEC("xdp") int callback(void* ctx) { return bpf_loop(2, step, 0, 0); }
    SEC("xdp") int helper(void* ctx) { return bpf_ktime_get_tai_ns(); }
    void bpf_rcu_read_lock(void) __ksym;
    SEC("tc") int kfunc(void* ctx) { bpf_rcu_read_lock(); return 0; }
    struct { __uint(type, BPF_MAP_TYPE_BLOOM_FILTER); __uint(max_entries, 8); __type(value, int); } seen SEC(".maps");
    SEC("tc") int map(void* ctx) { int value = 0; return bpf_map_peek_elem(&seen, &value); }
    struct pt_regs { __u64 epc, ra, sp, gp, tp, others[28], cause; };
    SEC("kprobe/f") int foreign(struct pt_regs* frame) { return frame->cause; })");
  build_with_headers("spill.o", R"(
    char bytes[64];
    SEC("raw_tp") int spill(__u64* args) {
      __u64 index = args[0];
      volatile __u64 saved = index;
      if (index > 63) return 0;
      return bytes[saved];
    })");
  ASSERT_EQ(bpftrim("check loops.o lacks.o spill.o --kernel 5.10 --junit junit.xml --report report.json"), 1) << err;
  EXPECT_THAT(
      out,
      AllOf(HasSubstr(
                "no callbacks, which came with Linux 5.13. It has no `bpf_loop` either, which came with Linux 5.17"),
            HasSubstr("no `bpf_ktime_get_tai_ns`. The first kernel that has it is Linux 6.1."),
            HasSubstr("no kfunc `bpf_rcu_read_lock`. The first kernel that has it is Linux 6.2."),
            HasSubstr("no Bloom filters, which came with Linux 5.16"), HasSubstr("This object is for RISC-V"),
            ContainsRegex("Lost at: +spill.c:10: volatile __u64 saved = index;")));
  EXPECT_THAT(read_text_file(scratch_file("junit.xml")), HasSubstr("The loop at loops.c:9 takes"));
  out = read_text_file(scratch_file("report.json"));
  const nlohmann::json loop = explanation().at("hot_spots").at(0);
  EXPECT_EQ(loop.at("kind"), "loop");
  EXPECT_EQ(loop.at("passes"), 90000);
  EXPECT_THAT(loop.at("text").get<std::string>(), HasSubstr("// first"));
}

TEST_F(ExplainOnGuests, BlamesTheBranchWhoseWaysDoNotMerge) {
  build_with_headers("scan.o", R"(
    __u64 sum;
    char bytes[64];
    SEC("xdp") int scan(struct xdp_md* ctx) {
      __u64 offset = 14;
      if (ctx->ingress_ifindex == 0) return XDP_DROP;
      if (ctx->rx_queue_index == 1) { sum++; offset = 18; }  // doubles
      barrier_var(offset);
      _Pragma("nounroll") for (int i = 0; i < 100; i++) sum += bpf_get_prandom_u32();
      return bytes[offset];
    })");
  ASSERT_EQ(bpftrim("explain scan.o --kernel 6.1 --top 1"), 0) << err;
  EXPECT_THAT(out, AllOf(ContainsRegex("loop +[0-9]+ +9[0-9].[0-9]% +200 passes +scan.c:14 "),
                         ContainsRegex("branch +[0-9]+ +4[0-9].[0-9]% +1 fork +scan.c:12 .*doubles")));
}

TEST_F(ExplainOnHost, LinesAndFunctionsAddUpToTheKernelsCount) {
  build_hash("hash.o", "", kCostlyLine);
  ASSERT_EQ(bpftrim("explain hash.o --kernel host --json --program first"), 0) << err;
  ASSERT_EQ(programs().size(), 1U);
  std::map<std::string, int> sums;
  const nlohmann::json spots = explanation().at("hot_spots");
  for (const nlohmann::json& spot : spots) sums[spot.at("kind")] += spot.at("instructions").get<int>();
  EXPECT_EQ(sums.at("line"), programs()[0]["kernels"][0]["verified_instructions"]);
  EXPECT_EQ(sums.at("function"), sums.at("line"));
  EXPECT_THAT(spots.at(0).at("text").get<std::string>(), HasSubstr(kCostlyLine));
  EXPECT_EQ(spots.at(0).at("function"), "hash");
}

TEST_F(ExplainOnHost, FollowsLinesThatMovedAndShowsWhatGrew) {
  build_hash("before/hash.o", "", "");
  build_hash("after/hash.o", "\n\n\n", kCostlyLine);
  ASSERT_EQ(bpftrim("explain before/hash.o --kernel host --report full.json"), 0) << err;
  for (const std::string base : {"before", "full.json"}) {
    ASSERT_EQ(bpftrim("check after/hash.o --kernel host --json --base " + base), 0) << err;
    const nlohmann::json load = programs()[0]["kernels"][0];
    EXPECT_LT(load.at("base_verified_instructions"), load.at("verified_instructions"));
    const nlohmann::json spots = explanation().at("hot_spots");
    EXPECT_THAT(spots.at(0).at("text").get<std::string>(), HasSubstr(kCostlyLine));
    EXPECT_EQ(spots.at(0).at("base_instructions"), 0);
    EXPECT_THAT(spots.dump(), Not(HasSubstr("SEC(")));
    EXPECT_FALSE(programs()[1]["kernels"][0].contains("explanation"));
  }
  bpftrim("check after/hash.o --kernel host --base before");
  EXPECT_THAT(out, AllOf(HasSubstr("first: the verifier's work on host grew by"), HasSubstr(kCostlyLine)));
  bpftrim("explain after/hash.o --kernel host --base before");
  EXPECT_THAT(out, HasSubstr("What grew:"));

  bpftrim("stats before/hash.o --kernel host --report totals.json");
  bpftrim("explain after/hash.o --kernel host --base totals.json");
  EXPECT_THAT(out,
              AllOf(HasSubstr("against the base"), HasSubstr("give the base as objects"), Not(HasSubstr("What grew"))));
}

TEST_F(ExplainOnHost, ExplainsAProgramOverItsBudget) {
  build_hash("hash.o", "", kCostlyLine);
  EXPECT_EQ(bpftrim("check hash.o --kernel host --budget verified-instructions=10"), 1);
  EXPECT_THAT(out, ContainsRegex("over the budget of 10[^\n]*\n +kind +verified[^\n]*\n +line [^\n]* hash.c:7 "));
}

TEST_F(ExplainOnHost, GoesByInstructionWithoutSourceLines) {
  build_hash("bare.o", "", "", "");
  ASSERT_EQ(bpftrim("explain bare.o --kernel host --program first"), 0) << err;
  EXPECT_THAT(out, AllOf(ContainsRegex("instruction [0-9] of hash +call 7"), ContainsRegex("function .* hash"),
                         HasSubstr("with -g")));
}

TEST_F(ExplainOnHost, KeepsSourceAsTextInAPageThatNeedsNothingElse) {
  build_hash("<b>.o", "", "");
  ASSERT_EQ(bpftrim("explain '<b>.o' --kernel host --html -"), 0) << err;
  EXPECT_THAT(out, AllOf(HasSubstr("&#60;script&#62;alert(&#34;&#38;&#34;)"), HasSubstr("&#60;b&#62;.o")));
  EXPECT_THAT(out, Not(ContainsRegex("<script|<b>|src=|href=\"[^#]")));
}

TEST_F(ExplainOnHost, LoadsOnlyTheProgramsThatAreAskedFor) {
  build_hash("hash.o", "", "");
  EXPECT_EQ(bpftrim("check hash.o --kernel host --program tc --budget first:instructions=1"), 0) << out;
  EXPECT_THAT(out, AllOf(HasSubstr("second"), Not(HasSubstr("first"))));
  EXPECT_EQ(bpftrim("stats hash.o --kernel host --program third"), 2);
  EXPECT_THAT(err, HasSubstr(R"(--program: no program matches "third")"));
  EXPECT_EQ(bpftrim("explain hash.o --kernel none"), 2);
  EXPECT_EQ(bpftrim("explain hash.o --kernel host --html hash.o"), 2);
}

}  // namespace
}  // namespace bpftrim
