#pragma once

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "check/command.h"
#include "kernel/kernel.h"

namespace bpftrim {

class CheckOnHost : public CheckCommand {
 protected:
  void SetUp() override {
    CheckCommand::SetUp();
    if (const auto problem = host_kernel_problem()) GTEST_SKIP() << *problem;
  }

  /// From what `--json` printed.
  [[nodiscard]] nlohmann::json reported(const std::string& program) const {
    const nlohmann::json report = nlohmann::json::parse(out);
    for (const nlohmann::json& object : report.at("objects")) {
      for (const nlohmann::json& each : object.at("programs")) {
        if (each.at("name") == program) return each;
      }
    }
    throw std::runtime_error("the report lacks " + program);
  }
};

}  // namespace bpftrim
