#include "analyzer/vm/channel.h"

#include "analyzer/base/knowledge/fault_point.h"
#include "analyzer/base/support/descriptor.h"
#include "analyzer/base/support/error.h"
#include "analyzer/base/support/files.h"
#include "analyzer/base/support/text.h"
#include "analyzer/engines/trace/detect/confirmation.h"
#include "runtime-kmod/fuzz/abi.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <regex>

namespace lockgap {
namespace {

using fuzz::Outcome;

template <size_t Capacity>
void put(protocol::Bytes<Capacity>& bytes, const void* from, size_t size) {
  bytes.size = std::min(size, Capacity);
  std::memcpy(bytes.data.data(), from, std::min(size, Capacity));
}

template <typename Item, size_t Capacity>
std::vector<Item> itemsOf(const protocol::Bytes<Capacity>& bytes) {
  const volatile std::uint64_t& claimed = bytes.size;
  const std::uint64_t size = claimed;
  std::vector<Item> items(std::min(size, Capacity) / sizeof(Item));
  std::copy_n(bytes.data.data(), items.size() * sizeof(Item),
              reinterpret_cast<char*>(items.data()));
  return items;
}

template <size_t Capacity> std::string textOf(const protocol::Bytes<Capacity>& bytes) {
  const std::vector<char> text = itemsOf<char>(bytes);
  return {text.begin(), text.end()};
}

protocol::Action encode(const fuzz::Action& action) {
  protocol::Action encoded{.verb = action.verb,
                           .task = static_cast<std::uint8_t>(action.task),
                           .handle = static_cast<std::uint8_t>(action.handle),
                           .argument = action.argument,
                           .patchCount = static_cast<std::uint32_t>(action.patches.size()),
                           .number = action.number,
                           .value = action.value};
  action.file.copy(encoded.file.data(), encoded.file.size() - 1);
  action.text.copy(encoded.text.data(), encoded.text.size() - 1);
  std::ranges::copy(action.patches, encoded.patches.begin());
  return encoded;
}

lockgap_orders ordersFor(const fuzz::Trial& trial) {
  lockgap_orders orders{.survey = trial.surveys};
  for (size_t count = 0; const fuzz::Action& action : trial.program) {
    if (action.verb == fuzz::Verb::Fail && count < LOCKGAP_MAX_FAULTS)
      orders.faults[count++] = {knowledge::idOfFaultPoint(action.text),
                                static_cast<__u32>(action.number)};
  }
  return orders;
}

void addSightings(const std::vector<lockgap_sighting>& sightings, Outcome& outcome) {
  for (const auto& [kind, a, b, c] : sightings) {
    if (kind == LOCKGAP_SAW_EDGE)
      outcome.edges.push_back(a);
    else if (kind == LOCKGAP_SAW_COMPARISON)
      outcome.comparisons.push_back({a, b, c});
    else if (kind == LOCKGAP_SAW_FAULT_POINT)
      outcome.faultChances.push_back({a, b, c & UINT16_MAX});
    else if (kind == LOCKGAP_SAW_FAULT)
      outcome.faultsMade.push_back(a);
  }
}

void addFeedback(const std::vector<std::uint64_t>& keys, Outcome& outcome) {
  for (const std::uint64_t key : keys) {
    const auto [a, b, c, kind] = std::array{lockgap_field_of(key, 0), lockgap_field_of(key, 1),
                                            lockgap_field_of(key, 2), lockgap_field_of(key, 3)};
    if (kind == LOCKGAP_FED_CLASS)
      outcome.accesses.push_back({a, b, c});
    else if (kind == LOCKGAP_FED_PAIR)
      outcome.pairs.emplace_back(std::minmax(a, b));
    else if (kind == LOCKGAP_FED_CANDIDATE)
      outcome.candidates[std::minmax(a, b)] |= c != 0;
  }
}

} // namespace

Channel::Channel(const std::filesystem::path& file) {
  writeFile(file, "");
  resize_file(file, protocol::channelBytes);
  const Descriptor descriptor(open(file.c_str(), O_RDWR | O_CLOEXEC));
  void* memory = mmap(nullptr, protocol::channelBytes, PROT_READ | PROT_WRITE, MAP_SHARED,
                      descriptor.get(), 0);
  if (memory == MAP_FAILED)
    throw Error("cannot map " + file.string() + ": " + std::strerror(errno),
                "Set TMPDIR to a folder on a local file system.");
  shared_ = static_cast<protocol::Channel*>(memory);
  shared_->magic = protocol::magic;
}

Channel::~Channel() {
  munmap(shared_, protocol::channelBytes);
}

void Channel::ask(protocol::Errand errand, const fuzz::Trial& trial) {
  protocol::Request& request = shared_->request;
  request.errand = errand;
  request.repeatsFor = trial.repeatsFor.count();
  request.stallPercent = trial.stallPercent;
  request.actionCount = actionCount_ = std::min(trial.program.size(), protocol::mostActions);
  for (size_t index = 0; index < actionCount_; ++index) {
    request.actions[index] = encode(trial.program[index]);
    shared_->answer.results[index] = {};
  }
  const lockgap_orders orders = ordersFor(trial);
  const lockgap_orders none{};
  put(request.orders, &orders, sizeof orders);
  put(request.restingOrders, &none, sizeof none);
  std::string plan;
  for (const auto& [site, other] : trial.planned)
    plan += planLine(0, site, other);
  put(request.plan, plan.data(), plan.size());
  shared_->asked = ++asked_;
}

bool Channel::isAnswered() const {
  return shared_->answered == asked_;
}

Outcome Channel::outcome() const {
  const protocol::Answer& answer = shared_->answer;
  Outcome outcome;
  for (size_t index = 0; index < actionCount_; ++index) {
    const protocol::Result result = answer.results[index];
    outcome.results.push_back({std::chrono::microseconds(result.microseconds),
                               result.error,
                               result.isRunning != 0,
                               {result.shown.begin(), std::ranges::find(result.shown, '\0')}});
  }
  if (!isAnswered()) {
    outcome.fate = Outcome::Fate::Dead;
  } else if (answer.health == protocol::Health::Blocked) {
    outcome.fate = Outcome::Fate::Blocked;
    outcome.trouble = blockedFunctionIn(textOf(answer.trouble));
  } else {
    outcome.hadEvents = answer.hadEvents != 0;
    addSightings(itemsOf<lockgap_sighting>(answer.sightings), outcome);
    addFeedback(itemsOf<std::uint64_t>(answer.feedback), outcome);
    if (answer.health == protocol::Health::LostDevice) {
      outcome.fate = Outcome::Fate::LostDevice;
      outcome.trouble = printable(textOf(answer.trouble));
    }
  }
  return outcome;
}

std::vector<fuzz::Offer> Channel::offers() const {
  using Kind = fuzz::Offer::Kind;
  static const std::map<std::string, Kind> kinds{{"node", Kind::Node},
                                                 {"step", Kind::Step},
                                                 {"script", Kind::Script},
                                                 {"attribute", Kind::Attribute}};
  std::vector<fuzz::Offer> offers;
  for (const std::string& line : splitLines(textOf(shared_->answer.listing))) {
    const std::vector<std::string> words = split(line, "\t");
    // A path goes into reproducers, which are text.
    if (words.size() == 3 && kinds.contains(words[0]) && printable(words[1]) == words[1])
      offers.push_back({kinds.at(words[0]), words[1], printable(words[2])});
  }
  return offers;
}

std::string blockedFunctionIn(const std::string& stack) {
  static const std::regex frame(R"(\] (\w+)[\w.]*\+0x\w+/0x\w+( \[(\w+)\])?)");
  std::string first;
  for (std::sregex_iterator each(stack.begin(), stack.end(), frame), end; each != end; ++each) {
    const std::string function = (*each)[1].str() + "()";
    if ((*each)[3].matched && (*each)[3] != "lockgap")
      return function;
    first = first.empty() ? function : first;
  }
  return first.empty() ? "a call that kept running" : first;
}

} // namespace lockgap
