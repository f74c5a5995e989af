#include "analyzer/base/support/text.h"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <sstream>
#include <utf8cpp/utf8.h>
#include <utility>

namespace lockgap {
namespace {

size_t editDistance(std::string_view left, std::string_view right) {
  std::vector<size_t> row(right.size() + 1);
  std::iota(row.begin(), row.end(), size_t{0});
  for (const char letter : left) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); ++i) {
      const size_t replaced =
          diagonal + (std::tolower(letter) == std::tolower(right[i - 1]) ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

} // namespace

std::vector<std::string> split(std::string_view text, std::string_view separators) {
  std::vector<std::string> pieces;
  for (size_t begin = text.find_first_not_of(separators); begin != std::string_view::npos;) {
    const size_t end = text.find_first_of(separators, begin);
    pieces.emplace_back(text.substr(begin, end - begin));
    begin = text.find_first_not_of(separators, end);
  }
  return pieces;
}

std::vector<std::string> splitLines(std::string_view text) {
  return split(text, "\r\n");
}

std::string join(const std::vector<std::string>& pieces, std::string_view separator) {
  std::string text;
  for (size_t i = 0; i < pieces.size(); ++i) {
    text.append(i == 0 ? "" : separator).append(pieces[i]);
  }
  return text;
}

std::string replaceAll(const std::string& text, std::string_view from, std::string_view to) {
  std::string result;
  result.reserve(text.size());
  size_t done = 0;
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, done)) {
    result.append(text, done, at - done).append(to);
    done = at + from.size();
  }
  result.append(text, done);
  return result;
}

bool isWord(const std::string& text) {
  return !text.empty() && std::ranges::all_of(text, [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '-';
  });
}

std::string withUnixLineEnds(std::string text) {
  if (text.starts_with(byteOrderMark)) {
    text.erase(0, byteOrderMark.size());
  }
  return replaceAll(text, "\r\n", "\n");
}

std::vector<std::string> numberedLines(std::string text) {
  std::vector<std::string> lines;
  std::istringstream stream(withUnixLineEnds(std::move(text)));
  for (std::string line; std::getline(stream, line);) {
    lines.push_back(line);
  }
  return lines;
}

std::string quotedLine(const std::vector<std::string>& lines, unsigned number) {
  if (number == 0 || number > lines.size()) {
    return {};
  }
  const std::string& line = lines[number - 1];
  const size_t start = std::min(line.find_first_not_of(" \t"), line.size());
  return line.substr(start, line.find_last_not_of(" \t") + 1 - start);
}

std::optional<std::vector<std::string>> shellWords(std::string_view command) {
  std::vector<std::string> words;
  bool inWord = false;
  char quote = 0;
  for (size_t at = 0; at < command.size(); ++at) {
    const char c = command[at];
    if (quote == 0 && std::isspace(static_cast<unsigned char>(c)) != 0) {
      inWord = false;
      continue;
    }
    if (!std::exchange(inWord, true)) {
      words.emplace_back();
    }
    const bool escapes =
        c == '\\' && at + 1 < command.size() &&
        (quote == 0 || (quote == '"' && std::string_view("\"\\$`").find(command[at + 1]) !=
                                            std::string_view::npos));
    if (escapes) {
      words.back() += command[++at];
    } else if (quote != 0 && c == quote) {
      quote = 0;
    } else if (quote == 0 && (c == '"' || c == '\'')) {
      quote = c;
    } else {
      words.back() += c;
    }
  }
  return quote == 0 ? std::optional(std::move(words)) : std::nullopt;
}

std::string printable(std::string_view text) {
  const auto isControl = [](char32_t c) { return c < 0x20 || (c >= 0x7f && c <= 0x9f); };
  std::string valid;
  utf8::replace_invalid(text.begin(), text.end(), std::back_inserter(valid));

  std::string line;
  line.reserve(valid.size());
  for (auto at = valid.begin(); at != valid.end();) {
    const char32_t c = utf8::unchecked::next(at);
    const char32_t substitute = c == '\t' ? ' ' : '?';
    utf8::unchecked::append(isControl(c) ? substitute : c, std::back_inserter(line));
  }
  return line;
}

std::string excerpt(std::string_view text, size_t lines) {
  constexpr size_t longestLine = 400;
  std::vector<std::string> kept = splitLines(text);
  if (kept.size() > lines) {
    kept.erase(kept.begin(), kept.end() - static_cast<ptrdiff_t>(lines));
  }
  for (std::string& line : kept) {
    line = "  | " + printable(line.substr(0, longestLine));
  }
  return kept.empty() ? "  (no output)" : join(kept, "\n");
}

std::string shellQuote(const std::string& word) {
  const bool plain = !word.empty() && std::ranges::all_of(word, [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("_-+=./,:@").find(static_cast<char>(c)) != std::string_view::npos;
  });
  return plain ? word : "'" + replaceAll(word, "'", "'\\''") + "'";
}

std::optional<std::string> nearest(std::string_view word,
                                   const std::vector<std::string>& candidates) {
  // Comparing takes time by the product of the lengths, and no name is this long.
  constexpr size_t longestName = 256;
  if (word.size() > longestName) {
    return std::nullopt;
  }
  std::optional<std::string> best;
  size_t bestDistance = std::max<size_t>(2, word.size() / 2) + 1;
  for (const std::string& candidate : candidates) {
    size_t distance = editDistance(word, candidate);
    if (word.size() > 2 && candidate.find(word) != std::string::npos) {
      distance = std::min<size_t>(distance, 2);
    }
    if (distance < bestDistance) {
      bestDistance = distance;
      best = candidate;
    }
  }
  return best;
}

} // namespace lockgap
