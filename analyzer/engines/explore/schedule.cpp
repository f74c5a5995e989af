#include "analyzer/engines/explore/schedule.h"

#include "analyzer/base/support/error.h"
#include "analyzer/base/support/text.h"
#include "analyzer/engines/explore/process/thread.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <climits>

namespace lockgap::explore {
namespace {

constexpr std::array<std::string_view, 3> modelNames{"sc", "tso", "pso"};
constexpr std::array<std::string_view, 3> turnNames{"run", "flush", "timeout"};
constexpr const char* saveItAgain =
    "Explore the program again, and replay the schedule that it saves.";

/// False if it is no line of a schedule.
bool addLine(Schedule& schedule, const std::vector<std::string>& words) {
  if (words.front() == "model") {
    const std::optional<Model> model = words.size() == 2 ? modelNamed(words[1]) : std::nullopt;
    schedule.model = model.value_or(schedule.model);
    return model.has_value();
  }
  std::vector<std::uint64_t> numbers;
  for (const std::string& word : std::span(words).subspan(1)) {
    const auto [end, error] =
        std::from_chars(word.data(), word.data() + word.size(), numbers.emplace_back(), 16);
    if (error != std::errc() || end != word.data() + word.size())
      return false;
  }
  const auto* turn = std::ranges::find(turnNames, words.front());
  if (words.front() == "shared" && numbers.size() == 1 && numbers[0] < layout::end)
    schedule.sharedWords.insert(numbers[0]);
  else if (words.front() == "exact" && numbers.size() == 1)
    schedule.exactLoops.insert(numbers[0]);
  else if (words.front() == "spurious" && numbers.size() == 1 && numbers[0] <= UINT_MAX)
    schedule.spuriousWakeUps = numbers[0];
  else if (words.front() == "rounds" && numbers.size() == 1 && numbers[0] - 1 < IdleRounds::most)
    schedule.storingRounds = numbers[0];
  else if (words.front() == "thread" && numbers.size() == 2 &&
           schedule.lineages.size() + 1 < maxThreads)
    schedule.lineages.emplace_back(numbers[0], numbers[1]);
  else if (turn != turnNames.end() && numbers.size() == 4 && numbers[0] < maxThreads)
    schedule.turns.push_back({static_cast<Schedule::Turn::Kind>(turn - turnNames.begin()),
                              static_cast<ThreadId>(numbers[0]), numbers[1], numbers[2],
                              numbers[3]});
  else
    return false;
  return true;
}

} // namespace

Schedule::Turn Schedule::Turn::of(const Event& event) {
  const bool isFlush = event.isFlush();
  const Kind kind = event.timedOut ? Kind::TimeOut : Kind::Run;
  // The explorer's own words are handed out in the order of the whole search.
  const bool isExplorers = event.operation.address - layout::words < layout::wordsSize;
  return {isFlush ? Kind::Flush : kind, event.thread, event.operation.code,
          isExplorers ? 0 : event.operation.address, (isFlush ? event.after : event.before).word()};
}

std::string textOf(const Schedule& schedule) {
  std::string text = fmt::format("{}{}\nmodel {}\nspurious {:x}\nrounds {:x}\n", scheduleSignature,
                                 schedule.version, nameOf(schedule.model), schedule.spuriousWakeUps,
                                 schedule.storingRounds);
  for (const auto& [parent, number] : schedule.lineages)
    text += fmt::format("thread {:x} {:x}\n", parent, number);
  for (const Address word : schedule.sharedWords)
    text += fmt::format("shared {:x}\n", word);
  for (const Address loop : schedule.exactLoops)
    text += fmt::format("exact {:x}\n", loop);
  for (const Schedule::Turn& turn : schedule.turns)
    text += fmt::format("{} {:x} {:x} {:x} {:x}\n", turnNames.at(static_cast<size_t>(turn.kind)),
                        turn.thread, turn.code, turn.address, turn.value);
  return text + "end\n";
}

Schedule parseSchedule(const std::string& text, const std::string& name) {
  const std::vector<std::string> lines = numberedLines(text);
  if (lines.empty() || !lines.front().starts_with(scheduleSignature))
    throw Error(name + " is not a schedule", saveItAgain);
  const std::vector<std::string> header = split(lines.front(), " \t\r");
  if (header.size() != 3)
    throw Error(name + ":1: there is more on the line than `lockgap schedule` and a version",
                "Its lines must end in LF or CRLF.");
  if (header.back() != "1" && header.back() != "2")
    throw Error(name + " is from a newer lockgap", "Upgrade lockgap.");
  Schedule schedule{.version = header.back() == "1" ? 1U : 2U};
  for (size_t index = 1; index < lines.size(); ++index) {
    const std::vector<std::string> words = split(lines[index], " \t");
    if (words == std::vector<std::string>{"end"})
      return schedule;
    if (!words.empty() && !addLine(schedule, words))
      throw Error(fmt::format("{}:{}: this is no line of a schedule", name, index + 1),
                  saveItAgain);
  }
  throw Error(name + " is cut short", saveItAgain);
}

std::string_view nameOf(Model model) {
  return modelNames.at(static_cast<size_t>(model));
}

std::optional<Model> modelNamed(std::string_view name) {
  const auto* found = std::ranges::find(modelNames, name);
  return found == modelNames.end() ? std::nullopt
                                   : std::optional(static_cast<Model>(found - modelNames.begin()));
}

} // namespace lockgap::explore
