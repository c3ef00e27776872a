#include <algorithm>

#include "elf/environments.h"
#include "elf/link/cast_declarations.h"
#include "proof/step/checker.h"

namespace bpftrim {

/// A step without its certificate, after those before it. Versions share the steps that they have in common.
struct Proved::Chain {
  Step step;
  std::shared_ptr<Chain> earlier;

  Chain(Step last, std::shared_ptr<Chain> rest) : step(std::move(last)), earlier(std::move(rest)) {}
  Chain(const Chain&) = delete;
  Chain& operator=(const Chain&) = delete;
  /// Link by link, since a recursion would be as deep as the function has steps.
  ~Chain() {
    while (earlier.use_count() == 1) earlier = std::shared_ptr(earlier->earlier);
  }
};

Proved::Proved(Environments& environments, std::size_t function) {
  // The pointer keeps its object alive, so that no other function can get its address.
  const auto object = std::make_shared<Object>(environments.object());
  function_ = {object, &object->functions().at(function)};
  const auto environment = std::make_shared<Environment>(environments.of(function));
  offer_cast(*object, function, *environment);
  original_ = code_ = std::make_shared<TypedCode>(function_->code, environment);
}

Proved Proved::followed_by(const Step& step, std::shared_ptr<const TypedCode> code) const {
  Proved next = *this;
  next.code_ = std::move(code);
  next.steps_ = std::make_shared<Chain>(Step{.edits = step.edits, .move = step.move}, steps_);
  ++next.step_count_;
  return next;
}

Proved Proved::after(std::size_t count) const {
  if (count >= step_count_) return *this;
  Proved earlier = *this;
  for (; earlier.step_count_ > count; --earlier.step_count_) earlier.steps_ = earlier.steps_->earlier;
  std::vector<const Step*> steps;
  for (const Chain* link = earlier.steps_.get(); link != nullptr; link = link->earlier.get())
    steps.push_back(&link->step);
  Code code = original_->code();
  for (; !steps.empty(); steps.pop_back()) code = stepped(code, *steps.back());
  earlier.code_ = std::make_shared<TypedCode>(std::move(code), original_->shared_environment());
  return earlier;
}

Bytes with_proved_code(const Object& object, const ProvedBodies& bodies) {
  std::map<std::size_t, MixedCode> changed;
  for (const auto& [index, proved] : bodies) {
    require(proved.is_of(object.function(index)), "a proof is of another function");
    const Code& code = proved.code()->code();
    if (!encode_alike(object.function(index).code, code))
      changed[index] = with_own_references(object, index, code, proved.code()->environment());
  }
  return with_cast_declarations(object, std::move(changed));
}

}  // namespace bpftrim
