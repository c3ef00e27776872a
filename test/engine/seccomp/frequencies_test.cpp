#include "passes/seccomp/path_cost.h"
#include "seccomp/filters.h"

namespace bpftrim {
namespace {

using testing::ElementsAre;
using testing::Pair;

TEST(CallFrequencies, ReadsStracesTablesAmidOtherOutput) {
  const CallFrequencies read = parse_frequencies(R"(strace: Process 41 attached
read(3, "", 4096)                       = 0
% time     seconds  usecs/call     calls    errors syscall
------ ----------- ----------- --------- --------- ----------------
 61,10    0,000200           2       100           read
 30,00    0,000100          14         7         3 openat
  8,90    0,000010           5         2           syscall_0x1f0
  0,00    0,000000           0         1           call_of_the_future
------ ----------- ----------- --------- --------- ----------------
100,00    0,000310           2       110         3 total
System call usage summary for 32 bit mode:
% time     seconds  usecs/call     calls    errors syscall
------ ----------- ----------- --------- --------- ----------------
100,00    0,000020           4         5           read
------ ----------- ----------- --------- --------- ----------------
100,00    0,000020           4         5           total
done
)",
                                                 "f", kNative);
  EXPECT_THAT(read.counts, ElementsAre(Pair(Pair(AUDIT_ARCH_I386, 3), 5), Pair(Pair(kNative, 0), 100),
                                       Pair(Pair(kNative, 257), 7), Pair(Pair(kNative, 496), 2)));
  EXPECT_THAT(read.unknown, ElementsAre("call_of_the_future"));
}

TEST(CallFrequencies, ReadsPairsAsPeopleWriteThem) {
  for (const char* text :
       {"write 30\nfutex 4\n", "1 30\n0xca 4", "# hot\nwrite: 30\n\nfutex: 4  # rare\n",
        "write 10\nfutex 4\nwrite 20\n", "syscall,count\n\"write\",30\nfutex,4\n", "     30 write\n      4 futex\n",
        "{\"write\": 30, \"futex\": 4}", "{\n  \"write\": 30,\n  \"202\": 4\n}\n", "syscall,calls\nwrite,30\nfutex,4",
        "syscall\tcalls\n1\t30\n202\t4\n"}) {
    EXPECT_THAT(parse_frequencies(text, "f", kNative).counts,
                ElementsAre(Pair(Pair(kNative, 1), 30), Pair(Pair(kNative, 202), 4)))
        << text;
  }
}

TEST(CallFrequencies, NamesBelongToAnArchitecture) {
  EXPECT_THAT(parse_frequencies("write 1\nfcntl 2", "f", AUDIT_ARCH_AARCH64).counts,
              ElementsAre(Pair(Pair(AUDIT_ARCH_AARCH64, 25), 2), Pair(Pair(AUDIT_ARCH_AARCH64, 64), 1)));
}

TEST(CallFrequencies, NamesTheLineOfAnError) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "f: counts no call"},
      {"read 0", "f: counts no call"},
      {"raed 5", "\"raed\" is no call"},
      {"read 5\n\nwrite\n", "f:3: expected a call"},
      {"read many", "f:1: the count \"many\""},
      {"read -5", "the count \"-5\""},
      {"4294967296 5", "does not fit 32 bits"},
      {"read 18446744073709551615", "more than 2^60"},
      {"% time seconds usecs/call calls errors syscall\n1.0 0.1 5", "f:2: it does not have the columns"}};
  for (const auto& each : cases) expect_refusal([&] { parse_frequencies(each.first, "f", kNative); }, each.second);
}

}  // namespace
}  // namespace bpftrim
