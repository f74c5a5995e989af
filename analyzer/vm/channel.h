#pragma once

#include "analyzer/engines/fuzz/guest.h"

#include <filesystem>

namespace lockgap {

/// The host's end of the memory that it shares with the agent. A driver may have corrupted the
/// guest, so nothing that is read from it is trusted.
class Channel {
public:
  /// Makes the file anew.
  explicit Channel(const std::filesystem::path& file);
  ~Channel();
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;

  void ask(protocol::Errand errand, const fuzz::Trial& trial = {});
  [[nodiscard]] bool isAnswered() const;

  /// The fate, the results, and what the two modules said if the agent has answered.
  [[nodiscard]] fuzz::Outcome outcome() const;
  [[nodiscard]] std::vector<fuzz::Offer> offers() const;

private:
  protocol::Channel* shared_;
  std::uint32_t asked_ = 0;
  size_t actionCount_ = 0;
};

/// The innermost function of a stack from /proc. One of a module
/// is preferred.
std::string blockedFunctionIn(const std::string& stack);

} // namespace lockgap
