#include "driver/init/init.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>

#include "driver/init/steps.h"

namespace bpftrim {
namespace {

namespace fs = std::filesystem;

void require_good_action(const std::string& action) {
  const auto is_plain = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 ||
           std::string_view("._-/@").find(c) != std::string_view::npos;
  };
  if (::fnmatch("?*/?*@?*", action.c_str(), 0) != 0 || !std::ranges::all_of(action, is_plain))
    throw InputError(fmt::format(R"(--action: expected OWNER/REPOSITORY@REF, not "{}")", action));
}

void require_room(const FilePaths& files, bool overwrites) {
  for (const fs::path& file : files) {
    if (file.empty()) continue;
    require_writable(file);
    std::error_code ignored;
    if (!overwrites && fs::exists(fs::symlink_status(file, ignored)))
      throw InputError(fmt::format("{} exists; give --force to replace it, or name another file", file.string()));
  }
}

/// The folder that a workflow's paths start from.
fs::path repository_root() {
  for (fs::path folder = fs::current_path(); folder.has_relative_path(); folder = folder.parent_path()) {
    if (fs::exists(folder / ".git")) return folder;
  }
  return fs::current_path();
}

WorkflowParts workflow_parts(const InitRequest& request, const FilePaths& objects, const fs::path& config) {
  const fs::path root = repository_root();
  const auto from_root = [&](const fs::path& path) {
    return fs::absolute(path).lexically_normal().lexically_relative(root);
  };
  WorkflowParts parts{
      .action = request.action, .build_command = request.build_command, .root = root, .config = from_root(config)};
  std::ranges::transform(objects, std::back_inserter(parts.objects), from_root);
  return parts;
}

}  // namespace

InitReport init_project(const InitRequest& request, const Frontend& frontend) {
  const fs::path config = request.config.empty() ? find_config({}).value_or("bpftrim.yml") : request.config;
  fs::path workflow = request.workflow == "none" ? "" : request.workflow;
  if (request.workflow.empty()) workflow = fs::proximate(repository_root()) / ".github/workflows/bpftrim.yml";
  workflow = workflow.lexically_normal();
  require_good_action(request.action);
  const Project project{.kernels = request.kernels};
  const std::vector<KernelSource> named = project.kernel_sources();
  if (std::ranges::count(named, KernelSource::Kind::None, &KernelSource::kind) > 0)
    throw InputError("init asks a kernel's verifier, so --kernel cannot be none");
  const FilePaths objects = frontend.bpf_objects(request.objects);
  Survey survey(read_inputs(objects));
  if (survey.programs().empty()) throw InputError("the objects hold no program");
  frontend.check_files(objects, {}, project.beside({{config, "the configuration"}, {workflow, "the workflow"}}));
  require_room({config, workflow}, request.overwrites);

  auto [draft, measurement] = draft_project(survey, named, config.parent_path(), frontend);
  const std::string text = config_text(draft, request.action);
  const Config written = parse_config(text, config);
  CheckReport check{.checks_budgets = true,
                    .config = config,
                    .measurement = std::move(measurement),
                    .findings = check_setups(written, survey.inputs())};
  std::ranges::move(judge(check.measurement, written, false), std::back_inserter(check.findings));

  // The kernels may have taken minutes.
  require_room({config, workflow}, request.overwrites);
  write_file(config, text);
  if (!workflow.empty()) write_file(workflow, workflow_text(workflow_parts(request, objects, config)));
  return {std::move(draft), workflow, std::move(check)};
}

}  // namespace bpftrim
