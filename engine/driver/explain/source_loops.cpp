#include "driver/explain/source_loops.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include "bpf/flow.h"
#include "support/scanner.h"

namespace bpftrim {
namespace {

bool opens_loop(std::string_view text) {
  text = trim(text);
  if (text.starts_with('}')) text = trim(text.substr(1));
  const auto is_of_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  const std::string_view word(text.begin(), std::ranges::find_if_not(text, is_of_word));
  return word == "for" || word == "while" || word == "do" || word == "bpf_repeat" || word.starts_with("bpf_for") ||
         word.find("for_each") != std::string_view::npos;
}

/// The blocks that lead to a latch without passing the head. In a loop with a second entry, that would also take in
/// what lies before the loop, all of which comes earlier in the graph's order.
std::set<BlockId> loop_body(const FlowGraph& graph, BlockId head, const std::vector<BlockId>& latches) {
  std::set<BlockId> body{head};
  graph.flow_backward(latches, [&](BlockId id) { return graph[id].rank > graph[head].rank && body.insert(id).second; });
  return body;
}

}  // namespace

std::vector<SourceLoop> source_loops(const SourceIndex& index, std::size_t function) {
  const Code& code = index.object().function(function).code;
  if (code.empty()) return {};
  const FlowGraph graph(code);
  std::map<BlockId, std::vector<BlockId>> latches;
  for (const BlockId id : graph.order()) {
    for (const BlockId next : graph[id].successors()) {
      if (graph.is_back_edge(id, next)) latches[next].push_back(id);
    }
  }
  std::vector<SourceLoop> loops;
  for (const auto& [head, own] : latches) {
    SourceLoop& loop = loops.emplace_back();
    loop.head = code[graph[head].body].origin;
    loop.place = index.source_of({function, code[graph[own.back()].end - 1].origin});
    for (const BlockId id : loop_body(graph, head, own)) {
      for (Position at = graph[id].body; at < graph[id].end; ++at) loop.slots.push_back(code[at].origin);
    }
  }
  std::ranges::stable_sort(loops, {}, [](const SourceLoop& loop) { return loop.slots.size(); });

  for (auto loop = loops.begin(); loop != loops.end(); ++loop) {
    const auto is_free = [&](const SourcePlace& place) {
      return opens_loop(place.text) && std::none_of(loops.begin(), loop, [&](const SourceLoop& inner) {
               return inner.place.line == place.line && inner.place.file == place.file &&
                      std::ranges::binary_search(loop->slots, inner.head);
             });
    };
    for (std::size_t at = loop->slots.size(); at-- > 0 && !is_free(loop->place);) {
      if (SourcePlace place = index.source_of({function, loop->slots[at]}); is_free(place))
        loop->place = std::move(place);
    }
  }
  return loops;
}

}  // namespace bpftrim
