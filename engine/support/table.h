#pragma once

#include <string>
#include <vector>

namespace bpftrim {

/// Columns of text for a terminal. A heading that starts with ">" aligns its column to the right.
class Table {
 public:
  explicit Table(std::vector<std::string> headings);

  void add(std::vector<std::string> row);
  [[nodiscard]] bool has_only_headings() const { return rows_.size() == 1; }
  [[nodiscard]] std::string text() const;

 private:
  std::vector<bool> aligns_right_;
  std::vector<std::vector<std::string>> rows_;
};

/// "-12.5%"
std::string percent_change(double before, double after);

}  // namespace bpftrim
