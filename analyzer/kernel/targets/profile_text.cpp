#include "analyzer/kernel/targets/profile_text.h"

#include "analyzer/base/support/toml_file.h"

namespace lockgap {
namespace {

std::string textLine(const std::string& key, const std::string& text) {
  return text.empty() ? "" : key + " = " + quotedForToml(text) + "\n";
}

/// One entry to a line, but an option of QEMU's stays beside its value.
std::string listLines(const std::string& key, const std::vector<std::string>& entries) {
  if (entries.empty())
    return "";
  if (entries.size() == 1)
    return key + " = [" + quotedForToml(entries.front()) + "]\n";
  std::string text = key + " = [";
  bool afterOption = false;
  for (const std::string& entry : entries) {
    text += (afterOption ? " " : "\n  ") + quotedForToml(entry) + ",";
    afterOption = entry.starts_with('-');
  }
  return text + "\n]\n";
}

} // namespace

std::string profileText(const Profile& profile) {
  const bool isShipped = isShippedWorkload(profile.workload);
  std::string text = "format = 1\n" + textLine("description", profile.description);
  text += listLines("sources", profile.sources) + listLines("modules", profile.modules);
  text += listLines("kconfig", profile.kconfig) + textLine("parameters", profile.parameters);
  text += listLines("stock_modules", profile.stockModules);
  text += listLines("packages", profile.packages) + listLines("programs", profile.programs);
  text += listLines("files", profile.files) + listLines("qemu", profile.qemu);
  text += listLines("kernel_arguments", profile.kernelArguments);
  if (!profile.workload.empty())
    text +=
        textLine("workload", isShipped ? profile.workload.filename() : absolute(profile.workload));
  text += listLines("setup", profile.setup) + listLines("avoid", profile.avoid) +
          listLines("skip_files", profile.skipFiles);
  if (profile.duration)
    text += "duration = " + std::to_string(*profile.duration) + "\n";
  for (const SourceEdit& edit : profile.edits) {
    text += "\n[[edit]]\n" + textLine("file", edit.file) + textLine("find", edit.find) +
            textLine("replace", edit.replace);
  }
  return text;
}

} // namespace lockgap
