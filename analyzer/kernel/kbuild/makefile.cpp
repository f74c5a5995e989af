#include "analyzer/kernel/kbuild/makefile.h"

#include "analyzer/base/support/text.h"
#include "analyzer/kernel/modules/module_file.h"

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

} // namespace

std::vector<std::string> makefileWords(const std::string& text) {
  return split(join(makefileLines(text), " "), " \t=");
}

std::string ObjectLine::condition() const {
  return split(list, "-$(){}+:").back();
}

std::optional<ObjectLine> moduleObject(const std::string& makefile, const std::string& module) {
  for (const std::string& line : makefileLines(makefile)) {
    const std::vector<std::string> words = split(line, " \t=");
    if (words.empty() || !words.front().starts_with("obj-")) {
      continue;
    }
    for (const std::string& word : words) {
      if (canonicalModuleName(fs::path(word).filename()) == canonicalModuleName(module) + ".o") {
        return ObjectLine{words.front(), word};
      }
    }
  }
  return std::nullopt;
}

} // namespace lockgap
