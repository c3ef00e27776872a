
#include <gmock/gmock.h>

#include "workload/examples.h"
#include "workload/frames.h"
#include "workload/sample_files.h"
#include "workload/workload.h"

namespace bpftrim {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

Capture read(const Bytes& file, std::size_t limit = 1000) { return read_capture(saved("in.pcap", file), limit); }

void expect_refused(const Bytes& file, const std::string& cause) {
  EXPECT_THAT(refusal_of([&] { read(file); }), AllOf(HasSubstr("in.pcap: "), HasSubstr(cause)));
}

class EachFormat : public testing::TestWithParam<decltype(&pcap_of)> {
 protected:
  static Bytes file_of(const std::vector<Bytes>& packets, const CaptureFormat& format = {}) {
    return GetParam()(packets, format);
  }
};

TEST_P(EachFormat, GivesThePacketsBack) {
  const std::vector<Bytes> packets = scenario_for("firewall").packets;
  const Capture capture = read(file_of(packets));
  EXPECT_EQ(capture.packets, packets);
  EXPECT_THAT(capture.notes, ElementsAre());
}

TEST_P(EachFormat, LeavesOutWhatATestRunCannotTake) {
  const Capture capture =
      read(file_of({Bytes(13), Bytes(14), Bytes(kLongestPacket), Bytes(kLongestPacket + 1), Bytes(9000)}));
  EXPECT_THAT(capture.packets, ElementsAre(Bytes(14), Bytes(kLongestPacket)));
  EXPECT_THAT(capture.notes,
              ElementsAre(HasSubstr("1 of 5 packets left out: shorter"), HasSubstr("2 of 5 packets left out: longer")));
  expect_refused(file_of({Bytes(4), Bytes(9000), Bytes(9000)}), "1 shorter, 2 longer");
}

TEST_P(EachFormat, FillsUpWhatTheSnapshotLengthCut) {
  Bytes expected(96, 7);
  expected.resize(200);
  const Capture capture = read(file_of({Bytes(200, 7)}, {.snapshot_length = 96}));
  EXPECT_THAT(capture.packets, ElementsAre(expected));
  EXPECT_THAT(capture.notes, ElementsAre(HasSubstr("snapshot length")));
}

TEST_P(EachFormat, NamesAnotherLinkType) {
  expect_refused(file_of({Bytes(60)}, {.link_type = 113}), "\"Linux cooked v1\", not Ethernet");
  expect_refused(file_of({Bytes(60)}, {.link_type = 101}), "\"Raw IP\", not Ethernet");
}

TEST_P(EachFormat, RefusesEveryTruncation) {
  const Bytes whole = file_of({Bytes(20)});
  for (auto end = whole.begin(); end != whole.end(); ++end) expect_refused({whole.begin(), end}, "");
  expect_refused(file_of({}), "holds no packets");
  const Bytes two = file_of({Bytes(60), Bytes(60)});
  expect_refused({two.begin(), two.end() - 10}, "packet 2: truncated");
}

INSTANTIATE_TEST_SUITE_P(Capture, EachFormat, testing::Values(pcap_of, pcapng_of));

TEST(Capture, SaysWhatElseAFileIs) {
  expect_refused({}, "is empty");
  expect_refused({0x1f, 0x8b, 8, 0}, "is compressed");
  expect_refused(Bytes(100, 'x'), "is not a whole pcap or pcapng file");
  Bytes damaged = pcap_of({Bytes(60)});
  damaged.at(35) = 0x7f;
  expect_refused(damaged, "packet 1: invalid packet capture length");
}

TEST(Capture, ThinsOutALongOneEvenly) {
  std::vector<Bytes> packets;
  packets.reserve(100);
  for (std::uint8_t i = 0; i < 100; ++i) packets.emplace_back(60, i);
  const Capture capture = read(pcap_of(packets), 4);
  EXPECT_THAT(capture.packets, ElementsAre(packets[0], packets[25], packets[50], packets[75]));
  EXPECT_THAT(capture.notes, ElementsAre(HasSubstr("4 of 100 packets used")));
}

TEST(Capture, TheBuiltInPacketHasARightChecksum) {
  Bytes fixed = plain_udp_packet();
  fix_ipv4_checksum(fixed);
  EXPECT_EQ(plain_udp_packet(), fixed);
}

}  // namespace
}  // namespace bpftrim
