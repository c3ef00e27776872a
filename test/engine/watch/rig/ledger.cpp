#include "watch/rig/ledger.h"

#include <arpa/inet.h>

#include "driver/watch/live/calls.h"
#include "watch/rig/watch_process.h"

namespace bpftrim {
namespace {

enum DrillTable : std::uint8_t { kSmall, kRoutes, kSlots };
constexpr std::uint32_t kRouteCount = 100;

/// Every other version of the keys 0 and 1 is no entry.
std::uint32_t value_of(std::uint32_t key, std::uint32_t version) { return key < 2 && version % 2 == 0 ? 0 : version; }

bool is_current(std::uint32_t answer, std::uint32_t key, std::uint32_t oldest, std::uint32_t newest) {
  for (std::uint32_t version = oldest; version <= newest; ++version) {
    if (value_of(key, version) == answer) return true;
  }
  return false;
}

}  // namespace

void send_for_ever(Ledger& ledger) {
  const Descriptor out = packet_socket(kNearEnd, 0);
  const Descriptor in = packet_socket(kFarEnd, QUESTION_PROTOCOL);
  for (std::uint32_t number = 1;; ++number) {
    const std::uint32_t key = number % 2 == 0 ? ledger.focus.load() : number / 2 % QUESTION_KEYS;
    std::array<std::uint32_t, QUESTION_TABLES> oldest{};
    for (std::size_t table = 0; table < QUESTION_TABLES; ++table) oldest[table] = ledger.entries[table][key].done;
    Question question{.protocol = htons(QUESTION_PROTOCOL), .number = number, .key = key};
    const bool is_back = ::send(out.get(), &question, sizeof question, 0) == sizeof question &&
                         ::recv(in.get(), &question, sizeof question, 0) == sizeof question;
    // The count shows that the program ran once on each packet, and kept its globals.
    if (!is_back || question.number != number || question.count != number) ++ledger.lost;
    bool is_right = question.salt == kLiveSalt;
    for (std::size_t table = 0; table < QUESTION_TABLES; ++table)
      is_right &= is_current(question.answers[table], key, oldest[table], ledger.entries[table][key].begun);
    if (is_back && !is_right) ++ledger.stale;
    ++ledger.packets;
    if (number % 8 == 0) ::usleep(2000);  // A guest has one processor.
  }
}

Updater::Updater(Ledger& ledger, const StagedObject& object, bpftrim_guard guard)
    : ledger_(ledger), maps_{object.map("small"), object.map("routes"), object.map("slots")}, guard_(guard) {
  for (std::uint32_t key = QUESTION_KEYS; key < kRouteCount; ++key) store(kRoutes, key, key);
  for (std::size_t table = 0; table < QUESTION_TABLES; ++table) {
    for (std::uint32_t key = 0; key < QUESTION_KEYS; ++key)
      move_on(table, key, [&](std::uint32_t value) { store(table, key, value); });
  }
}

void Updater::update() {
  const std::size_t table = count_ % QUESTION_TABLES;
  const std::uint32_t key = count_++ % QUESTION_KEYS;
  move_on(table, key, [&](std::uint32_t value) { store(table, key, value); });
  await_packets();
}

Descriptor Updater::update_by_stranger() {
  constexpr std::uint32_t kKey = QUESTION_KEYS - 1;
  Descriptor stranger;
  move_on(kSmall, kKey, [&](std::uint32_t value) { stranger = write_by_foreign_program(maps_[kSmall], kKey, value); });
  await_packets();
  return stranger;
}

void Updater::move_on(std::size_t table, std::uint32_t key, const std::function<void(std::uint32_t)>& write) {
  ledger_.focus = key;
  Ledger::Entry& entry = ledger_.entries[table][key];
  write(value_of(key, ++entry.begun));
  ++entry.done;
}

/// Of the two packets that leave after the one under way, one asks for the focus.
void Updater::await_packets() const {
  for (const std::uint64_t enough = ledger_.packets + 3; ledger_.packets < enough;) ::usleep(500);
}

void Updater::store(std::size_t table, std::uint32_t key, std::uint32_t value) {
  RouteKey route{24, {10, 0, static_cast<std::uint8_t>(key), 0}};
  void* const place = table == kRoutes ? static_cast<void*>(&route) : &key;
  if (value == 0 && table != kSlots) {
    succeeded(remove(table, place), "remove an entry");
  } else if (++stores_ % 2 == 0) {
    succeeded(bpftrim_update_elem(&guard_, maps_[table], place, &value, BPF_ANY), "store an entry");
  } else {
    std::uint32_t one = 1;
    bpftrim_invalidate(&guard_);
    succeeded(bpf_map_update_batch(maps_[table], place, &value, &one, nullptr), "store a batch");
    bpftrim_invalidate(&guard_);
  }
}

int Updater::remove(std::size_t table, void* key) {
  const std::uint32_t way = table == kSmall ? removals_++ % 3 : 0;
  if (way == 0) return bpftrim_delete_elem(&guard_, maps_[table], key);
  std::uint32_t number = 1;
  bpftrim_invalidate(&guard_);
  const int status = way == 1 ? bpf_map_lookup_and_delete_elem(maps_[table], key, &number)
                              : bpf_map_delete_batch(maps_[table], key, &number, nullptr);
  bpftrim_invalidate(&guard_);
  return status;
}

}  // namespace bpftrim
