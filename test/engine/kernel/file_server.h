#pragma once

#include <atomic>
#include <filesystem>
#include <string>
#include <thread>

#include "support/descriptor.h"

namespace bpftrim {

/// Serves a folder over HTTP on the loopback device.
class FileServer {
 public:
  explicit FileServer(std::filesystem::path folder);
  FileServer(const FileServer&) = delete;
  FileServer& operator=(const FileServer&) = delete;
  ~FileServer();

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  [[nodiscard]] const std::string& url() const { return url_; }
  [[nodiscard]] int requests() const { return requests_; }
  /// Whether it hangs up in the middle of each .deb file.
  void cut_packages(bool is_on) { cuts_packages_ = is_on; }

 private:
  void answer(const Descriptor& client);

  std::filesystem::path folder_;
  Descriptor listener_;
  std::string url_;
  std::atomic<int> requests_ = 0;
  std::atomic<bool> cuts_packages_ = false;
  std::thread thread_;
};

}  // namespace bpftrim
