#include "analyzer/kernel/kbuild/makefile.h"

#include "analyzer/base/support/text.h"
#include "analyzer/kernel/modules/module_file.h"

#include <algorithm>

namespace lockgap {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> makefileLines(const std::string& text) {
  std::vector<std::string> lines = splitLines(replaceAll(withUnixLineEnds(text), "\\\n", " "));
  for (std::string& line : lines) {
    line = line.substr(0, line.find('#'));
  }
  return lines;
}

struct Assignment {
  std::string variable;
  std::vector<std::string> words;

  /// Whether it is one of those that make up stem-y, such as stem-$(CONFIG_X).
  [[nodiscard]] bool addsTo(const std::string& stem) const {
    return variable == stem + "-y" || variable == stem + "-m" || variable == stem + "-objs" ||
           variable.starts_with(stem + "-$");
  }
};

std::vector<Assignment> assignmentsIn(const std::string& makefile) {
  std::vector<Assignment> assignments;
  for (const std::string& line : makefileLines(makefile)) {
    if (const size_t equals = line.find('='); equals != std::string::npos) {
      assignments.push_back({join(split(line.substr(0, equals), " \t+:?"), " "),
                             split(line.substr(equals + 1), " \t")});
    }
  }
  return assignments;
}

} // namespace

std::vector<std::string> makefileWords(const std::string& text) {
  return split(join(makefileLines(text), " "), " \t=");
}

std::string ObjectLine::condition() const {
  return split(list, "-$(){}+:").back();
}

bool ObjectLine::builds(const std::string& module) const {
  return canonicalModuleName(fs::path(object).filename()) == canonicalModuleName(module) + ".o";
}

std::vector<ObjectLine> objectLines(const std::string& makefile) {
  const std::vector<Assignment> assignments = assignmentsIn(makefile);
  std::vector<ObjectLine> lines;
  const auto addWordsOf = [&](const std::string& variable, const std::string& list) {
    for (const Assignment& each : assignments) {
      if (each.variable != variable && !each.addsTo(variable.substr(0, variable.rfind('-'))))
        continue;
      for (const std::string& word : each.words)
        lines.push_back({list, word});
    }
  };
  for (const Assignment& assignment : assignments) {
    if (!assignment.variable.starts_with("obj-"))
      continue;
    for (const std::string& word : assignment.words) {
      if (word.starts_with("$(") && word.ends_with(')'))
        addWordsOf(word.substr(2, word.size() - 3), assignment.variable);
      else
        lines.push_back({assignment.variable, word});
    }
  }
  return lines;
}

std::optional<ObjectLine> moduleObject(const std::string& makefile, const std::string& module) {
  for (const ObjectLine& line : objectLines(makefile)) {
    if (line.builds(module))
      return line;
  }
  return std::nullopt;
}

std::optional<std::vector<std::string>> partsOf(const std::string& makefile,
                                                const std::string& object) {
  if (std::ranges::any_of(makefileLines(makefile),
                          [](const std::string& line) { return line.starts_with("include "); }))
    return std::nullopt;
  std::vector<std::string> parts;
  for (const Assignment& assignment : assignmentsIn(makefile)) {
    if (assignment.addsTo(fs::path(object).replace_extension()))
      std::ranges::copy(assignment.words, std::back_inserter(parts));
  }
  if (std::ranges::any_of(parts, [](const std::string& part) {
        return !part.ends_with(".o") || part.find('$') != std::string::npos;
      }))
    return std::nullopt;
  return parts.empty() ? std::vector{object} : parts;
}

} // namespace lockgap
