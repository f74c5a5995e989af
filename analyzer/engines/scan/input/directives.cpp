#include "analyzer/engines/scan/input/directives.h"

#include "analyzer/base/support/text.h"

#include <algorithm>

namespace lockgap::scan {
namespace {

/// Whether a comment is open after the line, if one was before it.
bool endsInComment(std::string_view line, bool isInComment) {
  bool isInString = false;
  for (size_t at = 0; at + 1 < line.size(); ++at) {
    if (!isInComment && line[at] == '"') {
      isInString = !isInString;
    } else if (isInString) {
      at += line[at] == '\\' ? 1 : 0;
    } else if (line.substr(at, 2) == (isInComment ? "*/" : "/*")) {
      isInComment = !isInComment;
      ++at;
    } else if (!isInComment && line.substr(at, 2) == "//") {
      break;
    }
  }
  return isInComment;
}

/// The words of each line that starts with # outside a comment.
std::vector<std::vector<std::string>> directiveLines(std::string_view source) {
  std::vector<std::vector<std::string>> lines;
  bool isInComment = false;
  while (!source.empty()) {
    const std::string_view line = source.substr(0, source.find('\n'));
    source.remove_prefix(std::min(line.size() + 1, source.size()));
    const size_t first = line.find_first_not_of(" \t");
    if (!isInComment && first != std::string_view::npos && line[first] == '#') {
      // A file's name needs no space before it.
      std::string words(line.substr(first + 1));
      words.insert(std::min(words.find_first_of("<\""), words.size()), " ");
      lines.push_back(split(words, " \t\r("));
    }
    isInComment = endsInComment(line, isInComment);
  }
  std::erase_if(lines, [](const auto& words) { return words.empty(); });
  return lines;
}

Directive includeOf(const std::string& word) {
  const size_t end = word.find_first_of(">\"", 1);
  if (end == std::string::npos)
    return {Directive::Kind::Macro, word};
  return {word[0] == '<' ? Directive::Kind::AngleInclude : Directive::Kind::QuoteInclude,
          word.substr(1, end - 1)};
}

} // namespace

std::vector<Directive> directivesOf(std::string_view source) {
  const auto lines = directiveLines(source);
  const bool hasGuard = lines.size() > 2 && lines[0].size() > 1 && lines[1].size() > 1 &&
                        lines[0][0] == "ifndef" && lines[1][0] == "define" &&
                        lines[0][1] == lines[1][1] && lines.back()[0] == "endif";
  std::vector<Directive> directives;
  int depth = 0;
  for (size_t at = hasGuard ? 2 : 0; at < lines.size(); ++at) {
    const std::string& verb = lines[at][0];
    if (verb.starts_with("if")) {
      ++depth;
    } else if (verb.starts_with("endif")) {
      --depth;
    } else if (lines[at].size() > 1 && (verb == "include" || verb == "define" || verb == "undef")) {
      directives.push_back(verb == "include" ? includeOf(lines[at][1])
                                             : Directive{Directive::Kind::Macro, lines[at][1]});
      directives.back().isConditional = depth != 0;
    }
  }
  return directives;
}

} // namespace lockgap::scan
