// Runs the models of bpf/helper_models.h on numbers, beside the helpers of real kernels.

#include <arpa/inet.h>
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <fmt/core.h>
#include <sched.h>

#include <cstring>
#include <future>

#include "bpf/helper_models.h"
#include "calls/fixtures/requests.h"
#include "elf/file/byte_access.h"
#include "kernel/each_kernel.h"
#include "support/descriptor.h"
#include "support/random.h"
#include "workload/frames.h"

namespace bpftrim {
namespace {

constexpr std::uint64_t kCloneFirst = std::uint64_t{1} << 63;

Object helper_caller(int fixed = BPF_FUNC_get_smp_processor_id) {
  return fixture("../../calls/fixtures/helpers.bpf.c", fmt::format("-w -DFIXED={}", fixed));
}

/// Of the bytes that the answer does not show, it reads zeros and ignores what is stored.
struct CallMachine : ConcreteDomain {
  CallRequest request;
  SeenPacket packet;

  [[nodiscard]] Word get(Reg reg) const {
    const bool is_sum = request.helper == BPF_FUNC_csum_diff;
    return std::array<Word, 6>{
        0, 0, request.offset, request.from, request.to, is_sum ? request.to : request.flags & ~kCloneFirst}
        .at(reg);
  }
  [[nodiscard]] Word is_linear(Word end) const { return end <= packet.linear_length ? 1 : 0; }
  [[nodiscard]] Word load_packet(Word offset, int size) const {
    return offset + size > kSeenBytes ? 0 : word_at(&packet.bytes[offset], size);
  }
  void store_packet(Word offset, int size, Word value) {
    if (offset + size <= kSeenBytes) std::memcpy(&packet.bytes[offset], &value, size);
  }
  [[nodiscard]] Word load_buffer(Reg /*reg*/, int index, int size) const {
    return word_at(&request.buffer[index], size);
  }
  void store_buffer(Reg /*reg*/, int index, int size, Word value) { std::memcpy(&request.buffer[index], &value, size); }

  static Word word_at(const std::uint8_t* bytes, int size) {
    Word word = 0;
    std::memcpy(&word, bytes, size);
    return word;
  }
};

/// Often one at which a ones' complement sum has two forms.
std::uint64_t any_summand(Random& random) {
  return random.one_in(2) ? random.word()
                          : random.pick(std::to_array<std::uint64_t>({0, 0, 1, 0xffff, 0xffff0000, 0xffffffff, ~0ULL}));
}

void fill_with_summands(std::span<std::uint8_t> bytes, Random& random) {
  const std::size_t kind = random.below(6);
  for (std::uint8_t& byte : bytes) byte = kind < 2 ? -kind : kind == 2 ? -random.below(2) : random.word();
}

/// `edge` is where the linear part of the packet may end.
std::vector<CallRequest> any_requests(std::span<const int> helpers, std::uint64_t edge, Random& random) {
  std::vector<CallRequest> requests(kRequests);
  for (CallRequest& request : requests) {
    request = {.helper = static_cast<std::uint64_t>(helpers[random.below(helpers.size())]),
               .offset = random.one_in(4) ? edge - 24 + random.below(48) : random.below(64),
               .from = random.one_in(2) ? 0 : any_summand(random),
               .to = any_summand(random),
               .flags = random.one_in(2) ? 0 : random.below(5),
               .size = 1 + random.below(kBufferBytes)};
    if (request.helper == BPF_FUNC_map_update_elem) request.offset = random.below(kArrayLength + 2);
    if (request.helper == BPF_FUNC_csum_diff) request.size = (request.size + 3) / 4 * 4;
    if (random.one_in(10)) request.offset += random.one_in(2) ? random.word() << 32 : -random.below(80);
    fill_with_summands(request.buffer, random);
  }
  return requests;
}

/// Holds each answer against the model, and counts the kinds of call.
class ModelJudge {
 public:
  void judge(const CallRequest& request, const CallAnswer& answer) {
    const Helper& helper = helper_of(make_helper_call(static_cast<std::int32_t>(request.helper)));
    SCOPED_TRACE(fmt::format("{} at {:#x} of {} linear bytes, size {}, from {:#x}, to {:#x}, flags {:#x}",
                             helper_name(helper.id), request.offset, answer.before.linear_length, request.size,
                             request.from, request.to, request.flags));
    CallMachine machine{{}, request, answer.before};
    const int size = static_cast<int>(helper.model == Helper::Model::ReplacesChecksum ? machine.get(5) : request.size);
    if (helper.model == Helper::Model::SumsWords) {
      EXPECT_EQ(answer.result >> 32, 0);
      EXPECT_EQ(folded_sum(machine, answer.result), sum_of_words(machine, size));
    } else if (helper.model == Helper::Model::UpdatesMap) {
      EXPECT_EQ(answer.has_value != 0, static_cast<std::uint32_t>(request.offset) < kArrayLength);
      if (answer.has_value == 0 || (machine.get(5) != BPF_ANY && machine.get(5) != BPF_EXIST)) return;
      EXPECT_EQ(answer.result, 0);
      EXPECT_THAT(answer.value, testing::ElementsAreArray(request.buffer));
    } else if (packet_model_covers(machine, helper, size) != 0) {
      judge_covered(machine, helper, size, answer);
    } else {
      ++(answer.result == 0 ? served_by_fallback : failures);
      return;
    }
    ++covered[helper.id];
    covered_in_fragmented += answer.before.linear_length < answer.whole_length ? 1 : 0;
  }

  void expect_each_covered(std::span<const int> helpers) {
    for (const int helper : helpers) EXPECT_GT(covered[helper], 5) << helper_name(helper);
    EXPECT_GT(failures, 5);
  }

  std::map<int, int> covered;
  int covered_in_fragmented = 0;
  int served_by_fallback = 0;
  int failures = 0;

 private:
  static void judge_covered(CallMachine& machine, const Helper& helper, int size, const CallAnswer& answer) {
    run_packet_model(machine, helper, size);
    EXPECT_EQ(answer.result, 0);
    EXPECT_EQ(answer.after.linear_length, answer.before.linear_length);
    EXPECT_THAT(answer.after.bytes, testing::ElementsAreArray(machine.packet.bytes));
    if (static_cast<std::uint32_t>(machine.request.offset) + size > kSeenBytes) return;
    EXPECT_THAT(answer.buffer, testing::ElementsAreArray(machine.request.buffer));
  }
};

constexpr auto kSocketBufferHelpers = std::to_array<int>(
    {BPF_FUNC_skb_load_bytes, BPF_FUNC_skb_store_bytes, BPF_FUNC_l3_csum_replace, BPF_FUNC_l3_csum_replace,
     BPF_FUNC_skb_pull_data, BPF_FUNC_csum_diff, BPF_FUNC_map_update_elem});

/// A packet for each request, from `shortest` bytes on.
ModelJudge judge_test_runs(Kernel& kernel, const char* program, const std::vector<CallRequest>& requests,
                           std::size_t shortest, Random& random) {
  std::vector<MapEntry> entries;
  std::vector<TestInput> packets;
  for (const CallRequest& request : requests) {
    entries.push_back({"requests", bytes_of(static_cast<std::uint32_t>(entries.size())), bytes_of(request)});
    Bytes& packet = packets.emplace_back(Bytes(shortest + random.below(40))).packet;
    fill_with_summands(packet, random);
    packet[12] = packet[13] = 0x99;
  }
  const Object object = helper_caller();
  ModelJudge judge;
  for (const MapEntry& entry : kernel.test_run(object, index_of(object, program), entries, packets).maps) {
    if (entry.map == "answers")
      judge.judge(requests.at(read_at<std::uint32_t>(entry.key, 0)), read_at<CallAnswer>(entry.value, 0));
  }
  return judge;
}

TEST_P(EachKernel, SocketBufferHelpersKeepToTheirModels) {
  Random random(1);
  std::vector<CallRequest> requests = any_requests(kSocketBufferHelpers, 70, random);
  for (CallRequest& request : requests) request.flags |= random.one_in(4) ? kCloneFirst : 0;
  judge_test_runs(kernel(), "socket_buffer", requests, 50, random).expect_each_covered(kSocketBufferHelpers);
}

TEST_P(EachKernel, XdpHelpersKeepToTheirModels) {
  constexpr auto kHelpers = std::to_array<int>({BPF_FUNC_xdp_load_bytes, BPF_FUNC_xdp_store_bytes});
  if (GetParam() == "5.10") {
    EXPECT_FALSE(load_all(helper_caller()).at("frame").loaded);
    return;
  }
  Random random(2);
  judge_test_runs(kernel(), "frame", any_requests(kHelpers, 70, random), 50, random).expect_each_covered(kHelpers);

  // A test run puts a page, less the room before and behind the packet, into the linear part.
  std::vector<CallRequest> requests = any_requests(kHelpers, 3520, random);
  requests.resize(kRequests / 4);
  const ModelJudge fragmented = judge_test_runs(kernel(), "frame", requests, 5000, random);
  EXPECT_GT(fragmented.covered_in_fragmented, 20);
  EXPECT_GT(fragmented.served_by_fallback, 5);
}

TEST_P(EachKernel, FixedHelpersAnswerAlikeThroughoutARun) {
  int asked = 0;
  for (int id = 1; id < BPF_FUNC_loop; ++id) {
    if (helper_of(make_helper_call(id)).effect != Helper::Effect::Fixed) continue;
    if (id == BPF_FUNC_get_current_task_btf && GetParam() == "5.10") continue;
    const Object object = helper_caller(id);
    const TestRun run = kernel().test_run(object, index_of(object, "answers_alike"), {}, {{.context = Bytes(8)}});
    EXPECT_EQ(run.outputs.at(0).result, 1U) << helper_name(id);
    ++asked;
  }
  EXPECT_GE(asked, 6);
}

/// Sends over a TCP connection to itself, until the program has seen a packet for each request.
void send_segments(const bpf_map* answers) {
  sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(4000), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  const Descriptor socket(::socket(AF_INET, SOCK_STREAM, 0));
  const timeval patience{.tv_sec = 5};
  ASSERT_EQ(::setsockopt(socket.get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience), 0);
  ASSERT_EQ(::bind(socket.get(), reinterpret_cast<sockaddr*>(&address), sizeof address), 0);
  ASSERT_EQ(::connect(socket.get(), reinterpret_cast<sockaddr*>(&address), sizeof address), 0);
  const std::uint32_t last = kRequests - 1;
  for (CallAnswer answer{}; answer.whole_length == 0;) {
    std::array<char, 300> payload{};
    ASSERT_EQ(::send(socket.get(), payload.data(), payload.size(), 0), std::ssize(payload));
    ASSERT_EQ(::recv(socket.get(), payload.data(), payload.size(), MSG_WAITALL), std::ssize(payload));
    ASSERT_EQ(bpf_map_lookup_elem(bpf_map__fd(answers), &last, &answer), 0);
  }
}

// TCP keeps each segment for a retransmission, and sends a clone whose payload lies in a page.
TEST(HelperModels, HoldOfClonedAndFragmentedSocketBuffers) {
  REQUIRE_TOOL(kClang);
  if (const auto problem = host_kernel_problem()) GTEST_SKIP() << *problem;
  Random random(3);
  const std::vector<CallRequest> requests = any_requests(kSocketBufferHelpers, 66, random);
  const Object caller = helper_caller();
  const std::unique_ptr<bpf_object, decltype(&bpf_object__close)> object(
      bpf_object__open_mem(caller.bytes().data(), caller.bytes().size(), nullptr), bpf_object__close);
  bpf_program__set_autoload(bpf_object__find_program_by_name(object.get(), "frame"), false);
  ASSERT_EQ(bpf_object__load(object.get()), 0);
  for (std::uint32_t key = 0; key < kRequests; ++key)
    ASSERT_EQ(bpf_map_update_elem(bpf_object__find_map_fd_by_name(object.get(), "requests"), &key, &requests[key], 0),
              0);
  const bpf_map* answers = bpf_object__find_map_by_name(object.get(), "answers");

  // On a thread of its own, which leaves the machine's network namespace.
  std::async(std::launch::async, [&] {
    constexpr auto kTcxEgress = static_cast<bpf_attach_type>(47);
    ASSERT_EQ(::unshare(CLONE_NEWNET), 0);
    run("ip link set lo up");
    const int program = bpf_program__fd(bpf_object__find_program_by_name(object.get(), "socket_buffer"));
    const Descriptor link(bpf_link_create(program, 1, kTcxEgress, nullptr));
    ASSERT_TRUE(link);
    send_segments(answers);
  }).get();

  ModelJudge judge;
  for (std::uint32_t key = 0; key < kRequests; ++key) {
    CallAnswer answer{};
    ASSERT_EQ(bpf_map_lookup_elem(bpf_map__fd(answers), &key, &answer), 0);
    judge.judge(requests[key], answer);
  }
  judge.expect_each_covered(kSocketBufferHelpers);
  EXPECT_GT(judge.covered_in_fragmented, 100);
  EXPECT_GT(judge.served_by_fallback, 20);
}

}  // namespace
}  // namespace bpftrim
