#include "plot.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace bpftrim {
namespace {

constexpr int kWidth = 760;
constexpr int kLeft = 64;
constexpr int kRight = 736;
constexpr int kTop = 20;
constexpr int kBottom = 320;
constexpr int kLegendTop = kBottom + 68;
constexpr int kLegendLine = 20;
constexpr double kFirstSecond = 0.03;
constexpr double kLastSecond = 150;
constexpr int kPercentStep = 5;

/// Told apart by those who do not see red and green, too.
constexpr std::array<std::string_view, 5> kColours{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00"};

double percent_of(const EngineRun& run, int slots) { return 100.0 * slots / run.slots_before; }

/// Time is on a logarithmic scale, and size runs from 100% down to `floor`.
struct Axes {
  int floor = 100 - kPercentStep;

  [[nodiscard]] static double x(double seconds) {
    const double clamped = std::clamp(seconds, kFirstSecond, kLastSecond);
    return std::lerp(kLeft, kRight, std::log(clamped / kFirstSecond) / std::log(kLastSecond / kFirstSecond));
  }
  [[nodiscard]] double y(double percent) const { return std::lerp(kTop, kBottom, (100 - percent) / (100 - floor)); }
};

std::string text_at(double x, double y, std::string_view anchor, const std::string& text) {
  return fmt::format("<text x=\"{:.0f}\" y=\"{:.0f}\" text-anchor=\"{}\">{}</text>\n", x, y, anchor, text);
}

std::string stroke(const std::string& path, std::string_view colour, int width) {
  return fmt::format("<path d=\"{}\" fill=\"none\" stroke=\"{}\" stroke-width=\"{}\"/>\n", path, colour, width);
}

std::string grid(const Axes& axes) {
  std::string svg;
  for (int percent = 100; percent >= axes.floor; percent -= kPercentStep) {
    svg += stroke(fmt::format("M{} {:.0f}H{}", kLeft, axes.y(percent), kRight), "#ddd", 1);
    svg += text_at(kLeft - 8, axes.y(percent) + 4, "end", fmt::format("{}%", percent));
  }
  for (const double seconds : {0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 120.0}) {
    svg += stroke(fmt::format("M{:.0f} {}V{}", Axes::x(seconds), kTop, kBottom), "#ddd", 1);
    svg += text_at(Axes::x(seconds), kBottom + 18, "middle", fmt::format("{:g}", seconds));
  }
  return svg + text_at((kLeft + kRight) / 2.0, kBottom + 40, "middle",
                       "Slots as a share of the compiled size, against seconds of search");
}

/// A size holds until the next one is reached.
std::string staircase(const Axes& axes, const EngineRun& run) {
  std::string path = fmt::format("M{} {}", kLeft, kTop);
  for (const auto& [seconds, slots] : run.course)
    path += fmt::format("H{:.1f}V{:.1f}", Axes::x(seconds), axes.y(percent_of(run, slots)));
  return path;
}

}  // namespace

std::string plot_size_against_time(const std::vector<Curve>& curves) {
  Axes axes;
  for (const Curve& curve : curves) {
    for (const auto& [seconds, slots] : curve.run.course) {
      while (percent_of(curve.run, slots) < axes.floor) axes.floor -= kPercentStep;
    }
  }
  std::string svg = fmt::format(
      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{0}\" height=\"{1}\" viewBox=\"0 0 {0} {1}\" "
      "font-family=\"sans-serif\" font-size=\"13\" fill=\"#222\">\n<title>Size against time</title>\n"
      "<rect width=\"{0}\" height=\"{1}\" fill=\"#fff\"/>\n{2}",
      kWidth, kLegendTop + kLegendLine * curves.size(), grid(axes));
  for (std::size_t i = 0; i < curves.size(); ++i) {
    const auto& [label, run] = curves[i];
    const std::string_view colour = kColours.at(i % kColours.size());
    const int y = kLegendTop + kLegendLine * static_cast<int>(i);
    svg += stroke(staircase(axes, run), colour, 2) + stroke(fmt::format("M{} {}h24", kLeft, y - 4), colour, 3);
    svg += text_at(kLeft + 32, y, "start", fmt::format("{}: {} to {} slots", label, run.slots_before, run.slots_after));
  }
  return svg + "</svg>\n";
}

}  // namespace bpftrim
