// The commands that prepare or describe things, and detect nothing.

#include "analyzer/base/support/files.h"
#include "analyzer/base/support/interrupt.h"
#include "analyzer/base/support/resources.h"
#include "analyzer/base/support/text.h"
#include "analyzer/cli/commands.h"
#include "analyzer/cli/doctor.h"
#include "analyzer/kernel/knowledge_fit.h"

#include <algorithm>
#include <fmt/core.h>
#include <iostream>
#include <nlohmann/json.hpp>

namespace lockgap {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* defaultLog = "/var/log/lockgap.log";

void print(const Json& json) {
  std::cout << json.dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
}

void printSteps(const ByHandBuild& build) {
  std::cout
      << fmt::format("Built for Linux {} in {}\n\n", printable(build.release),
                     printable(build.directory.string()))
      << "As root, on a machine that runs this kernel and has not loaded the stock driver:\n\n"
      << "  " << join(build.loadSteps, "\n  ") << "\n  # use the device\n"
      << "  " << join(build.unloadSteps, "\n  ") << '\n';
  if (!build.runtime.empty()) {
    std::cout << "  lockgap analyze " << defaultLog << '\n';
  }
}

} // namespace

int buildCommand(const ByHandOptions& options, Format format) {
  const InterruptScope scope;
  const ByHandBuild build = buildForLoadingByHand(options);
  if (format == Format::Text) {
    printSteps(build);
    return exitClean;
  }
  print({{"release", build.release},
         {"directory", build.directory},
         {"runtime", build.runtime},
         {"modules", build.modules},
         {"load", build.loadSteps},
         {"unload", build.unloadSteps}});
  return exitClean;
}

int fetchCommand(const KernelChoice& choice, Format format) {
  const InterruptScope scope;
  updateIfLatest(choice);
  const Kernel kernel = findKernel(choice);
  const Json paths = {{"release", kernel.release},
                      {"image", kernel.image},
                      {"headers", kernel.buildTree},
                      {"modules", kernel.moduleTree},
                      {"source", kernelSource(kernel)}};
  if (format == Format::Json) {
    print(paths);
    return exitClean;
  }
  for (const auto& item : paths.items()) {
    std::cout << fmt::format("{:8} {}\n", item.key(), printable(item.value().get<std::string>()));
  }
  return exitClean;
}

int knowledgeCommand(const KnowledgeRequest& request, Format format) {
  const InterruptScope scope;
  const KnowledgeFit fit = fitKnowledge(request.kernel, request.folder);
  Json misfits = Json::array();
  for (const knowledge::Mention& misfit : fit.misfits) {
    const std::string problem = knowledge::describeMisfit(misfit);
    misfits.push_back({{"origin", misfit.origin}, {"name", misfit.name}, {"problem", problem}});
    if (format == Format::Text) {
      std::cout << printable(misfit.origin + ": " + problem) << '\n';
    }
  }
  if (format == Format::Json) {
    print({{"kernel", fit.release},
           {"rules", fit.rules},
           {"names", fit.names},
           {"misfits", misfits}});
  } else {
    std::cout << fmt::format("Linux {} has {} of the {} names in {} rules.\n",
                             printable(fit.release), fit.names - fit.misfits.size(), fit.names,
                             fit.rules);
  }
  return fit.misfits.empty() ? exitClean : exitFindings;
}

int profilesCommand(Format format) {
  Json list = Json::array();
  const auto add = [&](const std::string& name, const std::string& description, const char* kind) {
    list.push_back({{"name", name}, {"description", description}, {"kind", kind}});
    if (format == Format::Text) {
      std::cout << fmt::format("{:16} {}\n", name, description);
    }
  };
  for (const std::string& name : profileNames()) {
    add(name, findProfile(name).value_or(Profile{}).description, "profile");
  }
  for (const std::string& line : splitLines(readFile(resource("modules.tsv")))) {
    if (const auto columns = split(line, "\t");
        !line.starts_with('#') && !findProfile(columns.at(0))) {
      add(columns.at(0), "by its name alone (" + columns.at(1) + ")", "module");
    }
  }
  if (format == Format::Json) {
    print(list);
  }
  return exitClean;
}

int doctorCommand(Format format) {
  const std::vector<Check> checks = examineMachine();
  const bool ready = std::ranges::none_of(
      checks, [](const Check& check) { return check.required && !check.passed; });
  Json list = Json::array();
  for (const Check& check : checks) {
    list.push_back({{"name", check.name},
                    {"ok", check.passed},
                    {"required", check.required},
                    {"detail", check.detail},
                    {"fix", check.passed ? "" : check.fix}});
    if (format == Format::Text) {
      const char* failure = check.required ? "MISSING" : "absent";
      std::cout << fmt::format("{:8}{:20}{}\n", check.passed ? "ok" : failure, check.name,
                               printable(check.detail));
      if (!check.passed) {
        std::cout << fmt::format("{:28}fix: {}\n", "", check.fix);
      }
    }
  }
  if (format == Format::Json) {
    print({{"ready", ready}, {"checks", list}});
  } else {
    std::cout << (ready ? "\nReady. Try `lockgap run e100`.\n"
                        : "\nNot ready: fix what is MISSING.\n");
  }
  return ready ? exitClean : exitError;
}

} // namespace lockgap
