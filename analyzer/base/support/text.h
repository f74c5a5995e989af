#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lockgap {

inline constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";

/// The non-empty pieces between any of the separators.
std::vector<std::string> split(std::string_view text, std::string_view separators);
std::vector<std::string> splitLines(std::string_view text);
std::string join(const std::vector<std::string>& pieces, std::string_view separator);
std::string replaceAll(const std::string& text, std::string_view from, std::string_view to);

/// Whether it is one or more letters, digits, dashes and underscores.
bool isWord(const std::string& text);

/// Drops a byte order mark and turns CRLF into LF.
std::string withUnixLineEnds(std::string text);

/// Every line of a source file, the empty ones too.
std::vector<std::string> numberedLines(std::string text);
/// Line `number`, from 1, without its indentation. Empty if there is none.
std::string quotedLine(const std::vector<std::string>& lines, unsigned number);

/// The words that a POSIX shell makes of it, without expansion. Nothing if a quote is not closed.
std::optional<std::vector<std::string>> shellWords(std::string_view command);

/// One line of valid UTF-8 with no control character. Names and source text go through this, so
/// that they can neither drive a terminal nor pose as a line of the report.
std::string printable(std::string_view text);

/// The last lines of another program's output, indented for quoting in a message.
std::string excerpt(std::string_view text, size_t lines = 20);

/// One word for a POSIX shell, quoted only if it has to be.
std::string shellQuote(const std::string& word);

/// The candidate that `word` is most likely a misspelling of, if any is close.
std::optional<std::string> nearest(std::string_view word,
                                   const std::vector<std::string>& candidates);

} // namespace lockgap
