#include "cli/command_line.h"
#include "cli/reports.h"
#include "support/embedded.h"

namespace bpftrim {
namespace {

void add_init(CommandLine& line) {
  const auto request = std::make_shared<InitRequest>();
  const auto run = [request](const Console& console) {
    const InitReport report = init_project(*request, console.frontend());
    console.publish(report);
    return gravest(report.check.findings) >= Level::Undecided ? kUndecided : kDone;
  };
  CLI::App& parser = line.add("init", "Write a configuration with which check passes, and a workflow",
                              "init build/*.bpf.o --build 'make bpf'", run);
  add_value(parser, "objects", "OBJ", request->objects, "BPF objects")->required();
  add_repeatable(parser, "--kernel", "NAME", request->kernels,
                 "A kernel that you ship on; default: 5.10, 6.1 and 6.12, and later ones if a program needs them");
  add_value(parser, "-o,--output", "FILE", request->config, "The configuration; default: bpftrim.yml")
      ->check(not_empty());
  add_value(parser, "--workflow", "FILE", request->workflow,
            "The workflow, or none; default: .github/workflows/bpftrim.yml")
      ->check(not_empty());
  add_value(parser, "--build", "COMMAND", request->build_command, "How the workflow builds the objects; default: make")
      ->check(not_empty());
  add_value(parser, "--action", "OWNER/REPOSITORY@REF", request->action, "Where the workflow gets bpftrim from");
  parser.add_flag("--force", request->overwrites, "Replace these files if they exist");
}

struct ListingFlags {
  bool only_cached = false;
  std::string machine{host_machine().name};
};

void add_kernel_commands(CommandLine& line) {
  const auto flags = std::make_shared<ListingFlags>();
  const auto list = [flags](const Console& console) {
    const Machine* machine = flags->machine == kArm64.name ? &kArm64 : &kAmd64;
    const KernelListing listing = list_kernels(flags->only_cached ? nullptr : machine, console.frontend());
    console.publish(listing);
    return listing.is_partial ? kUndecided : kDone;
  };
  CLI::App& parser =
      line.add("kernels", "List the kernels that Debian serves and those in the cache", "kernels --cached", list);
  parser.add_flag("--cached", flags->only_cached, "Only the cache, without asking Debian");
  add_value(parser, "--machine", "MACHINE", flags->machine, "amd64 or arm64; default: this machine")
      ->check(CLI::IsMember({std::string(kAmd64.name), std::string(kArm64.name)}).description(""));

  const auto request = std::make_shared<FetchRequest>();
  const auto run = [request](const Console& console) {
    console.publish(fetch_kernels(*request, console.frontend()));
    return kDone;
  };
  CLI::App& fetch = line.add("fetch", "Put kernels into the cache, without starting them",
                             "kernels fetch --kernel 6.18 --kernel 6.12/arm64", run, &parser);
  add_value(fetch, "objects", "OBJ", request->objects, "Also fetch the kernels for the machines of these objects");
  line.add_project(fetch, request->project);
  fetch.add_flag("--refresh", request->refreshes, "Fetch again, to get the newest release of a version");
}

void add_printing_commands(CommandLine& line) {
  line.add_plain("schema", "Print the JSON Schema of bpftrim.yml", "schema > bpftrim.schema.json",
                 [](const Console& console) {
                   console.publish("", std::string(embedded_schema()));
                   return kDone;
                 });
  const std::map<std::string, std::string_view> scripts{{"bash", embedded_completions_bash()},
                                                        {"fish", embedded_completions_fish()},
                                                        {"zsh", embedded_completions_zsh()}};
  const auto shell = std::make_shared<std::string>();
  const auto run = [scripts, shell](const Console& console) {
    console.publish("", std::string(scripts.at(*shell)));
    return kDone;
  };
  CLI::App& parser = line.add_plain("completions", "Print the completions for a shell", "completions bash", run);
  add_value(parser, "shell", "SHELL", *shell, "bash, fish or zsh")
      ->required()
      ->check(CLI::IsMember(scripts).description(""));
}

}  // namespace

void add_setup_commands(CommandLine& line) {
  add_init(line);
  add_kernel_commands(line);
  add_printing_commands(line);
}

}  // namespace bpftrim
