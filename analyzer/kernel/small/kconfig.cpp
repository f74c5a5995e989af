#include "analyzer/kernel/small/kconfig.h"

#include "analyzer/base/support/files.h"
#include "analyzer/base/support/text.h"

#include <algorithm>
#include <utility>

namespace lockgap {
namespace {

constexpr const char* optionPrefix = "CONFIG_";

size_t indentationOf(const std::string& line) {
  constexpr size_t tab = 8;
  size_t column = 0;
  for (const char character : line.substr(0, line.find_first_not_of(" \t")))
    column = character == '\t' ? (column / tab + 1) * tab : column + 1;
  return column;
}

/// The options that an expression wants on. `X || !X`, `X || X=n` and `X if X` only say that if X
/// is a module, so must this be.
std::vector<std::string> wantedBy(std::string expression) {
  if (expression.find(" if ") != std::string::npos)
    return {};
  for (const char* sign : {"=", "!"})
    expression = replaceAll(expression, std::string(sign) + " ", sign);
  const std::vector<std::string> terms = split(replaceAll(expression, " =", "="), " \t()&|");
  std::vector<std::string> wanted;
  for (const std::string& term : terms) {
    const std::string name = term.substr(0, term.find_first_of("!="));
    if (!name.empty() && name != "COMPILE_TEST" && std::ranges::count(terms, "!" + name) == 0 &&
        std::ranges::count(terms, name + "=n") == 0)
      wanted.push_back(optionPrefix + name);
  }
  return wanted;
}

} // namespace

class Kconfig::Reader {
public:
  Reader(const ReadFile& read, std::map<std::string, Option>& options)
      : read_(read), options_(options) {}

  void readFile(const std::string& name) {
    if (!seen_.insert(name).second)
      return;
    size_t helpColumn = 0;
    bool awaitsHelp = false;
    for (const std::string& line : splitLines(replaceAll(read_(name), "\\\n", " "))) {
      const std::vector<std::string> words = split(line, " \t");
      if (words.empty())
        continue;
      // Help ends at a line that is indented less than its first one.
      if (std::exchange(awaitsHelp, false))
        helpColumn = indentationOf(line);
      if (helpColumn != 0 && indentationOf(line) >= helpColumn)
        continue;
      helpColumn = 0;
      awaitsHelp = words[0] == "help";
      readLine(split(line.substr(0, line.find('#')), " \t\""));
    }
  }

private:
  void readLine(const std::vector<std::string>& words) {
    const std::string keyword = words.empty() ? "" : words[0];
    const auto rest = [&](size_t from) {
      return join(
          {words.begin() + static_cast<ptrdiff_t>(std::min(from, words.size())), words.end()}, " ");
    };
    if (keyword == "config" || keyword == "menuconfig") {
      beginOption(optionPrefix + rest(1));
    } else if (keyword == "tristate" && option_ != nullptr) {
      option_->mayBeModule = true;
    } else if (keyword == "select" && option_ != nullptr && words.size() == 2) {
      option_->selections.push_back(optionPrefix + words[1]);
    } else if (keyword == "depends" && dependencies_ != nullptr) {
      std::ranges::copy(wantedBy(rest(2)), std::back_inserter(*dependencies_));
    } else if (keyword == "if" || keyword == "menu" || keyword == "choice") {
      option_ = nullptr;
      dependencies_ = &blocks_.emplace_back(wantedBy(keyword == "if" ? rest(1) : ""));
    } else if (keyword.starts_with("end") || keyword == "comment" || keyword == "source") {
      option_ = nullptr;
      dependencies_ = nullptr;
      if (keyword == "source")
        readFile(rest(1));
      else if (keyword != "comment" && !blocks_.empty())
        blocks_.pop_back();
    }
  }

  void beginOption(const std::string& name) {
    option_ = &options_[name];
    dependencies_ = &option_->dependencies;
    for (const std::vector<std::string>& block : blocks_)
      std::ranges::copy(block, std::back_inserter(*dependencies_));
  }

  const ReadFile& read_;
  std::map<std::string, Option>& options_;
  std::set<std::string> seen_;
  /// The dependencies of each `if`, menu and choice that is open.
  std::vector<std::vector<std::string>> blocks_;
  Option* option_ = nullptr;
  /// Where a `depends on` goes.
  std::vector<std::string>* dependencies_ = nullptr;
};

Kconfig::Kconfig(const ReadFile& read) {
  Reader(read, options_).readFile("Kconfig");
}

Kconfig Kconfig::ofTree(const std::filesystem::path& tree, const Architecture& architecture) {
  const std::string folder = std::filesystem::path(architecture.folder).filename();
  return Kconfig([&](const std::string& name) {
    return readSourceIfAny(tree / replaceAll(name, "$(SRCARCH)", folder));
  });
}

std::set<std::string> Kconfig::closure(std::vector<std::string> pending,
                                       std::vector<std::string> Option::* edges) const {
  std::set<std::string> settings;
  while (!pending.empty()) {
    const auto found = options_.find(pending.back());
    pending.pop_back();
    if (found != options_.end() &&
        settings.insert(found->first + (found->second.mayBeModule ? "=m" : "=y")).second)
      std::ranges::copy(found->second.*edges, std::back_inserter(pending));
  }
  return settings;
}

std::set<std::string> Kconfig::settingsFor(const std::string& option) const {
  return closure({option}, &Option::dependencies);
}

std::set<std::string> Kconfig::selectedBy(const std::string& option) const {
  const auto found = options_.find(option);
  return found == options_.end() ? std::set<std::string>()
                                 : closure(found->second.selections, &Option::selections);
}

} // namespace lockgap
