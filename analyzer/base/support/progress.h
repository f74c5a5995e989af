#pragma once

#include <string>
#include <string_view>

namespace lockgap {

/// Tells the user on standard error what is happening, with the time since the command started.
/// `quotation` is an excerpt() of another program's output, to go below the message.
void progress(std::string_view message, const std::string& quotation = "");

/// A line that the next message replaces. Shown on a terminal only.
void transientProgress(std::string_view message);

/// Erases the transient line, before other text is printed.
void clearTransientProgress();

} // namespace lockgap
