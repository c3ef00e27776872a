#include "cli/command_line.h"
#include "cli/watch_commands.h"

namespace bpftrim {
namespace {

void add_object(CommandLine& line, CLI::App& parser, const std::string& help) {
  parser.add_option("object", line.arguments.objects, help)->required()->expected(1)->type_name("OBJ.o");
}

void declare_watch(CommandLine& line, const std::shared_ptr<WatchArguments>& flags) {
  CLI::App& parser = line.add("watch", "Keep an attached XDP or tc program specialized to its maps and its traffic",
                              "watch router.bpf.o --interface eth0",
                              [flags](const Arguments& arguments) { return run_watch(arguments, *flags); });
  parser.remove_option(parser.get_option("--report"));
  parser.get_option("--json")->description("Print a line of JSON for each cycle");
  add_object(line, parser, "The compiled object whose program is attached");
  const auto add_text = [&](const std::string& flag, auto& value, const std::string& type, const std::string& help) {
    return parser.add_option(flag, value, help)->type_name(type)->check(not_empty());
  };
  add_text("--interface", flags->interface, "NAME", "Where it is attached")->required();
  add_text("--program", line.arguments.program, "NAME", "Which program, if several are");
  add_text("--hook", line.arguments.hook, "HOOK", "Which hook, if it is on several")
      ->check(CLI::IsMember({"xdp", "tc-ingress", "tc-egress"}));
  const auto add_seconds = [&](const std::string& flag, auto& value, const std::string& help) {
    parser.add_option(flag, value, help)->type_name("SECONDS")->check(seconds());
  };
  add_seconds("--period", flags->period, "The time between cycles when nothing is updated (default 1)");
  add_seconds("--time", flags->time, "The optimizer's time for each new program (default 0.15)");
  add_repeatable(parser, "--frozen", "MAP", flags->frozen, "This map never changes, and needs no guard");
  add_repeatable(parser, "--vouch", "MAP", flags->vouched,
                 "No other program or attachment writes this map, and nothing stores into its memory unannounced");
  add_repeatable(parser, "--no-sampling", "MAP", flags->unsampled, "Do not sample the keys of this map");
  add_text("--guard", flags->guard, "PIN", "The control plane clears the guard that is pinned here; attach no hook");
  add_text("--pins", flags->pins, "DIR", "Where to pin the original program (default /sys/fs/bpf/bpftrim)");
  parser.add_flag("--stats", flags->stats, "Have the kernel time all BPF programs, which slows each run");
  parser.add_option("--cycles", flags->cycles, "End after this many cycles")
      ->type_name("N")
      ->check(CLI::Range(1, 1 << 30));
  add_seconds("--duration", flags->duration, "End after this time");
  parser.add_flag("--detach", flags->detach, "Only put back the original that a killed watch has left pinned");
}

void declare_arm(CommandLine& line, const std::shared_ptr<WatchArguments>& flags) {
  CLI::App& parser =
      line.add("arm", "Turn a loaded object's specialized code on, if its maps hold what it was made for",
               "arm router.fast.o --pins /sys/fs/bpf/router_maps",
               [flags](const Arguments& arguments) { return run_arm(arguments, *flags); });
  add_object(line, parser, "The object that is loaded");
  parser.add_option("--pins", flags->pins, "Where its maps are pinned, each under its name")
      ->type_name("DIR")
      ->required()
      ->check(not_empty());
  parser.add_flag("--off", flags->off, "Turn it off, as before and after an update");
}

}  // namespace

void declare_watch_commands(CommandLine& line) {
  const auto flags = std::make_shared<WatchArguments>();
  declare_watch(line, flags);
  declare_arm(line, flags);
}

}  // namespace bpftrim
