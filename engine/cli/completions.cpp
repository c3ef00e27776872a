#include <algorithm>

#include "cli/command_line.h"
#include "kernel/images/store.h"
#include "support/scanner.h"

namespace bpftrim {
namespace {

using Words = std::vector<std::string>;

Words kernel_names() {
  Words names{"host", "none", std::string(kLatestKernel)};
  names.insert(names.end(), kStockKernels.begin(), kStockKernels.end());
  for (const StoredKernel& kernel : stored_kernels()) {
    if (kernel.source.find_first_of(" :") == std::string::npos) names.push_back(kernel.source);
  }
  return names;
}

/// Those that its help starts with, as in "size, latency or verifier; default: size".
Words values_of(const CLI::Option& option) {
  if (option.check_lname("kernel")) return kernel_names();
  const std::string& help = option.get_description();
  Words values;
  for (const std::string_view item : split(std::string_view(help).substr(0, help.find(';')), ','))
    values.emplace_back(item);
  const std::size_t last = values.empty() ? std::string::npos : values.back().find(" or ");
  if (last == std::string::npos) return {};
  values.push_back(values.back().substr(last + 4));
  values.end()[-2].resize(last);
  const auto is_prose = [](const std::string& value) { return value.find(' ') != std::string::npos; };
  return std::ranges::any_of(values, is_prose) ? Words() : values;
}

}  // namespace

std::string completions_of(const CLI::App& app, const Words& words) {
  const CLI::App* command = &app;
  const CLI::Option* awaiting = nullptr;
  for (const std::string& word : std::span(words).first(words.size() - 1)) {
    if (std::exchange(awaiting, nullptr) != nullptr) continue;
    const auto below = command->get_subcommands([&](const CLI::App* each) { return each->get_name() == word; });
    const CLI::Option* option = word.starts_with('-') ? command->get_option_no_throw(word) : nullptr;
    if (!below.empty()) command = below.front();
    if (option != nullptr && option->get_items_expected_max() > 0) awaiting = option;
  }
  const std::string& typed = words.back();
  Words offers = awaiting == nullptr ? Words() : values_of(*awaiting);
  for (const CLI::Option* option : awaiting == nullptr ? command->get_options() : std::vector<const CLI::Option*>()) {
    if (option->get_positional()) std::ranges::copy(values_of(*option), std::back_inserter(offers));
    if (typed.starts_with('-') && !option->get_lnames().empty() && !option->get_group().empty())
      offers.push_back("--" + option->get_lnames().front());
  }
  for (const CLI::App* below : command->get_subcommands([&](const CLI::App*) { return awaiting == nullptr; }))
    offers.push_back(below->get_name());
  std::string lines;
  for (const std::string& offer : std::set(offers.begin(), offers.end())) {
    if (offer.starts_with(typed)) lines += offer + '\n';
  }
  return lines;
}

}  // namespace bpftrim
