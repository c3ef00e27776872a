#include <linux/bpf.h>

#include "bpf/encoding.h"
#include "elf/file/byte_access.h"
#include "proof/checking.h"
#include "proof/specialize/fragment_checker.h"

namespace bpftrim {
namespace {

constexpr std::uint64_t kAllBits = ~std::uint64_t{0};
/// Names of unknowns, besides the words of the areas.
constexpr int kProduct = 100;
constexpr int kResult = 101;

Area area_of(RefId ref) {
  if (ref == kTablesRef) return Area::Tables;
  if (ref == kGuardRef) return Area::Guard;
  return ref == kStateRef ? Area::State : Area::Map;
}

/// A pointer is its area in the upper half, and its offset in the lower.
class StageInterpreter : public ConcreteDomain {
 public:
  StageInterpreter(ByteView key, const PrivateData& data, std::uint8_t mark, const LookupArguments& arguments)
      : key_(key), data_(data), mark_(mark) {
    regs_[2] = start_of(Area::Key) + arguments.outer_key_size;
    if (arguments.spare_slot) regs_[kFramePointer] = start_of(Area::Key) - selector_slot(*arguments.spare_slot);
  }

  StageOutcome run(CodeView code) && {
    std::optional<Label> sought;
    for (const Insn& insn : code) {
      if (sought) {
        if (insn == make_label(*sought)) sought.reset();
      } else if (insn.op == Op::Jump || (insn.op == Op::Branch && is_taken(*this, insn) != 0)) {
        sought = insn.label;
        if (insn.label >= leave::kNext) break;
      } else if (insn.ref != kNoRef) {
        set(insn.dst, start_of(area_of(insn.ref)));
      } else {
        execute(*this, insn);
      }
    }
    outcome_.exit = sought.value();
    outcome_.found = offset_in(Area::Tables, regs_[0], outcome_.exit == leave::kFound);
    return std::move(outcome_);
  }

  [[nodiscard]] Word get(Reg reg) const { return regs_[reg]; }
  void set(Reg reg, Word value) { regs_[reg] = value; }

  Word load(Word address, int size) {
    if (is_in(Area::State, address)) {
      require(size == 1, "a stage reads more than a mark");
      outcome_.read.push_back(address);
      return mark_;
    }
    const bool is_key = is_in(Area::Key, address);
    const std::uint32_t offset = offset_in(Area::Tables, address, !is_key);
    require(is_key ? lies_within(offset, size, key_.size()) : data_.is_final(offset, size),
            "a stage reads past an end");
    return number_at(is_key ? key_ : ByteView(data_.tables()), offset, size);
  }

  void store(Word address, int size, Word value) {
    require(size == 1 && value == 1, "a stage stores something other than a mark");
    outcome_.marked.push_back(offset_in(Area::State, address, true));
  }

 private:
  static Word start_of(Area area) { return Word{static_cast<std::uint8_t>(area)} << 32; }
  static bool is_in(Area area, Word address) { return address >> 32 == static_cast<std::uint8_t>(area); }
  static std::uint32_t offset_in(Area area, Word address, bool must_be) {
    require(!must_be || is_in(area, address), "a stage leaves its memory");
    return address;
  }

  ByteView key_;
  const PrivateData& data_;
  std::uint8_t mark_;
  std::array<Word, kRegisterCount> regs_{};
  StageOutcome outcome_;
};

}  // namespace

/// The machine of the semantics, on terms that know their areas.
class FragmentMachine {
 public:
  struct Word {
    Area area = Area::Opaque;
    Term term = Terms::kFalse;
    /// The bits that may depend on bits of the key outside the mask.
    std::uint64_t stray = 0;
    bool operator==(const Word&) const = default;
  };

  FragmentMachine(FragmentRun& run, const FragmentRights& rights) : run_(run), terms_(run.terms), rights_(rights) {
    const LookupArguments& arguments = rights.arguments;
    for (Reg reg = 0; reg < kRegisterCount; ++reg) start_.regs[reg].term = terms_.constant(reg + 1);
    start_.regs[kFramePointer] = {Area::Frame};
    if (arguments.map != kNoRef) start_.regs[1] = {Area::Map, terms_.constant(arguments.map)};
    if (arguments.key_size != 0) start_.regs[2] = {Area::Key};
    if (arguments.key_in_frame) start_.regs[2] = {Area::Frame, terms_.constant(*arguments.key_in_frame)};
    now_ = start_;
  }

  void run(CodeView code) {
    std::set<Label> passed;
    for (const Insn& insn : code) {
      if (insn.op == Op::Label) {
        require(is_canonical(insn) && insn.label < leave::kNext && passed.insert(insn.label).second,
                "a fragment has a bad label");
        if (now_) jump(insn.label, now_->reached);
        const auto waiting = waiting_.extract(insn.label);
        now_ = waiting ? std::optional(waiting.mapped()) : std::nullopt;
      } else if (now_) {
        step(insn);
      }
    }
    require(!now_ && waiting_.empty(), "a fragment runs off its end, or jumps back");
  }

  Word constant(std::uint64_t value) { return {Area::Number, terms_.constant(value)}; }

  Word apply(Prim prim, Word a, Word b) {
    const bool moves_pointer = prim == Prim::Add && a.area < Area::Map;
    require(b.area == Area::Number && (a.area == Area::Number || moves_pointer),
            "a fragment computes with what is no number");
    const auto mask = prim == Prim::And ? terms_.constant_value(b.term) : std::nullopt;
    const std::uint64_t stray = mask && b.stray == 0 ? a.stray & *mask : (a.stray | b.stray) != 0 ? kAllBits : 0;
    if (prim == Prim::Mul)
      return {Area::Number, run_.unknown(kProduct, a.term, static_cast<std::uint64_t>(b.term)), stray};
    return {a.area, terms_.apply(prim, a.term, b.term), stray};
  }

  static Word select(Word /*condition*/, Word /*a*/, Word /*b*/) { throw Refused("a fragment divides"); }
  [[nodiscard]] Word get(Reg reg) const { return now_->regs[reg]; }
  void set(Reg reg, Word value) { now_->regs[reg] = value; }

  Word load(Word address, int size) {
    require(address.stray == 0, "an address depends on bits outside the mask");
    if (const auto spare = spare_at(address, size)) return now_->regs[*spare];
    if (const auto offset = offset_in_key(address, size)) return load_key(*offset, size);
    if (address.area == Area::Sample) return {Area::Number, fresh()};
    require(address.area >= Area::Tables && address.area <= Area::State, "a fragment reads what is not its own");
    const auto fixed = terms_.constant_value(address.term);
    const auto [base, offset] = fixed ? std::pair(Terms::kFalse, *fixed) : terms_.split_sum(address.term);
    if (address.area == Area::Tables) run_.row = base;
    require(address.area != Area::State || run_.stores.empty(), "a fragment reads the state after a store");
    return {Area::Number, run_.read(address.area, base, offset, size)};
  }

  void store(Word address, int size, Word value) {
    if (const auto spare = spare_at(address, size)) {
      now_->regs[*spare] = value;
      return;
    }
    require(value.area == Area::Number, "a fragment stores a pointer");
    if (address.area == Area::Sample) return;
    require(address.area == Area::State && (address.stray | value.stray) == 0, "a fragment writes what is not its own");
    run_.stores.push_back({now_->reached, address.term, size, value.term});
  }

 private:
  static constexpr std::size_t kSpare = kRegisterCount;

  struct Path {
    Term reached = Terms::kTrue;
    std::array<Word, kRegisterCount + 2> regs;
  };

  Term fresh() { return run_.unknown(kResult, Terms::kFalse, fresh_count_++); }

  /// An index into the registers of a path.
  [[nodiscard]] std::optional<std::size_t> spare_at(Word address, int size) const {
    const auto slot = rights_.arguments.spare_slot;
    if (!rights_.samples || !slot || address.area != Area::Frame || size != 8) return std::nullopt;
    const auto place = terms_.constant_value(address.term);
    if (place == static_cast<std::uint64_t>(*slot)) return kSpare;
    return place == static_cast<std::uint64_t>(second_slot(*slot)) ? std::optional(kSpare + 1) : std::nullopt;
  }

  /// Nothing for an address in another area than the key's.
  [[nodiscard]] std::optional<std::uint64_t> offset_in_key(Word address, int size) const {
    const LookupArguments& arguments = rights_.arguments;
    const auto place = terms_.constant_value(address.term);
    if (address.area == Area::Frame && place && arguments.spare_slot) {
      const std::uint64_t offset = *place - selector_slot(*arguments.spare_slot);
      if (lies_within(offset, size, arguments.outer_key_size)) return offset;
    }
    if (address.area != start_.regs[2].area) return std::nullopt;
    const std::uint64_t offset = place.value_or(0) - arguments.key_in_frame.value_or(0);
    require(place && lies_within(offset, size, arguments.key_size), "a fragment reads outside the key");
    return arguments.outer_key_size + offset;
  }

  Word load_key(std::uint64_t offset, int size) {
    const std::uint64_t stray = rights_.mask.empty() ? 0 : ~number_at(rights_.mask, offset, size) & size_mask(size);
    return {Area::Number, run_.read(Area::Key, Terms::kFalse, offset, size), stray};
  }

  void step(const Insn& insn) {
    require(is_canonical(insn) && insn.op != Op::Atomic, "a fragment has an invalid instruction");
    if (insn.op == Op::Jump) {
      jump(insn.label, now_->reached);
      now_.reset();
    } else if (insn.op == Op::Branch) {
      const bool is_null_test = get(insn.dst).area == Area::Sample;
      const Word taken = is_null_test ? Word{.term = terms_.equal(fresh(), Terms::kFalse)} : is_taken(*this, insn);
      require(taken.stray == 0, "a branch depends on bits outside the mask");
      jump(insn.label, terms_.both(now_->reached, taken.term));
      now_->reached = terms_.both(now_->reached, terms_.negate(taken.term));
    } else if (insn.op == Op::Call) {
      call(insn);
    } else if (insn.ref != kNoRef) {
      require(insn == make_address(insn.dst, insn.ref), "a fragment has a bad reference");
      const Area area = area_of(insn.ref);
      set(insn.dst, {area, terms_.constant(area == Area::Map ? insn.ref : 0)});
    } else {
      require(execute(*this, insn), "a fragment has an instruction with other effects");
    }
  }

  void call(const Insn& insn) {
    const bool is_lookup = insn == make_helper_call(BPF_FUNC_map_lookup_elem);
    require(rights_.samples && (is_lookup || insn == make_helper_call(BPF_FUNC_map_update_elem)) &&
                get(1) == Word{Area::Map, terms_.constant(kSamplesRef)},
            "a fragment makes a call that is not for its samples");
    for (Reg reg = 0; reg <= 5; ++reg) set(reg, {});
    if (is_lookup) set(0, {Area::Sample});
  }

  void jump(Label label, Term when) {
    if (label >= leave::kNext) return leave_by(label, when);
    const auto [entry, is_first] = waiting_.try_emplace(label, Path{when, now_->regs});
    if (is_first) return;
    Path& path = entry->second;
    path.reached = terms_.either(path.reached, when);
    for (std::size_t reg = 0; reg < path.regs.size(); ++reg) {
      if (path.regs[reg] != now_->regs[reg]) path.regs[reg] = {};
    }
  }

  void leave_by(Label label, Term when) {
    for (Reg reg = 0; reg < kRegisterCount; ++reg)
      require((rights_.scratch & reg_bit(reg)) != 0 || get(reg) == start_.regs[reg], "a fragment changes a register");
    require(label != leave::kFound || (get(0).area == Area::Tables && get(0).stray == 0), "a hit gives no copy");
    Term& taken = run_.exits.try_emplace(label, Terms::kFalse).first->second;
    taken = terms_.either(taken, when);
  }

  FragmentRun& run_;
  Terms& terms_;
  const FragmentRights& rights_;
  Path start_;
  /// Nothing where control does not arrive.
  std::optional<Path> now_;
  std::map<Label, Path> waiting_;
  std::uint64_t fresh_count_ = 0;
};

FragmentRun::FragmentRun(CodeView code, const FragmentRights& rights) { FragmentMachine(*this, rights).run(code); }

Term FragmentRun::unknown(int family, Term a, std::uint64_t b) {
  const auto [entry, is_new] = unknowns_.try_emplace({family, a, b});
  if (is_new) entry->second = terms.variable(unknowns_.size());
  return entry->second;
}

Term FragmentRun::read(Area area, Term base, std::uint64_t offset, int size) {
  const auto word = [&](std::uint64_t index) { return unknown(static_cast<int>(area), base, index); };
  const std::uint64_t shift = offset % 8 * 8;
  Term value = terms.apply(Prim::LShr, word(offset / 8), terms.constant(shift));
  if (offset % 8 + size > 8)
    value = terms.either(value, terms.apply(Prim::Shl, word(offset / 8 + 1), terms.constant(64 - shift)));
  return zero_extend(terms, value, size);
}

Term FragmentRun::avoids(Label exit) {
  Term any = Terms::kFalse;
  for (const auto& [label, taken] : exits) {
    if (label != exit) any = terms.either(any, taken);
  }
  return any;
}

StageOutcome run_stage(CodeView code, ByteView key, const PrivateData& data, std::uint8_t mark,
                       const LookupArguments& arguments) {
  return StageInterpreter(key, data, mark, arguments).run(code);
}

}  // namespace bpftrim
