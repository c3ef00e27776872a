#pragma once

#include <map>
#include <mutex>
#include <string>

#include "driver/command.h"

namespace bpftrim {

/// While it lives, it tells the frontend which program each kernel is verifying.
class LoadProgress {
 public:
  LoadProgress(const std::vector<Input>& inputs, const Kernels& kernels, const Frontend& frontend);
  LoadProgress(const LoadProgress&) = delete;
  LoadProgress& operator=(const LoadProgress&) = delete;
  ~LoadProgress();

 private:
  const Kernels& kernels_;
  StatusLine status_;
  /// For the programs of the inputs. Any other is of the base.
  std::map<const Function*, std::string> labels_;
  std::mutex turn_;
};

}  // namespace bpftrim
