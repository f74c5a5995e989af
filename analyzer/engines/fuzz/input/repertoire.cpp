#include "analyzer/engines/fuzz/input/repertoire.h"

#include <linux/ioctl.h>
#include <linux/sockios.h>

#include <algorithm>
#include <cerrno>
#include <set>

namespace lockgap::fuzz {
namespace {

namespace fs = std::filesystem;

/// The shares of time, in the order of Family.
constexpr std::array familyWorth{4.0, 4.0, 2.0, 2.0, 1.0, 2.0, 1.0, 0.2};
/// A family with fewer sorts has less to offer.
constexpr double fullFamily = 12;
constexpr int tournamentSize = 3;

bool namesDevice(const std::string& path, const std::string& name) {
  return (path + "/").find("/" + name + "/") != std::string::npos;
}

/// The name of the node, or of the device in sysfs.
std::string deviceOf(const Action& action) {
  const fs::path file = action.file;
  return (action.verb == Verb::Show || action.verb == Verb::Store ? file.parent_path() : file)
      .filename();
}

/// What sets something mostly follows what gets it, and has an argument of the same size.
const Ioctl* getterOf(const std::vector<const Ioctl*>& ioctls, size_t index) {
  const std::uint32_t number = ioctls[index]->number;
  for (size_t before = index; before > 0 && before + 2 > index; --before) {
    const Ioctl* other = ioctls[before - 1];
    if (_IOC_SIZE(other->number) == _IOC_SIZE(number) && _IOC_DIR(other->number) != _IOC_WRITE &&
        _IOC_DIR(number) != _IOC_READ)
      return other;
  }
  return nullptr;
}

} // namespace

Repertoire::Repertoire(const Inputs& inputs, const std::vector<Offer>& offers, Random& random)
    : inputs_(inputs), random_(random) {
  for (const Offer& offer : offers) {
    if (offer.kind == Offer::Kind::Node)
      addNode(offer);
    else if (offer.kind == Offer::Kind::Attribute)
      addAttribute(offer);
    else if (offer.kind == Offer::Kind::Script)
      add(Family::Scripts, {.verb = Verb::Script, .text = offer.detail});
    else
      add(offer.detail == "attributes" ? Family::Calls : Family::Steps,
          {.verb = Verb::Step, .file = offer.path, .text = offer.detail});
  }
  add(Family::Idle, {.verb = Verb::Pause});
  shelve(offers);
}

Repertoire::Key Repertoire::keyOf(const Action& action) {
  const bool isNamed = action.verb == Verb::Step || action.verb == Verb::Script;
  std::uint64_t number = action.verb == Verb::Ioctl ? action.number : 0;
  if (number == SIOCETHTOOL && !action.patches.empty())
    number |= action.patches.front().value << 32U;
  return {action.verb, action.file, isNamed ? action.text : "", number};
}

void Repertoire::add(Family family, Action action, const Ioctl* ioctl, const Ioctl* getter) {
  if (action.file.size() >= sizeof(protocol::Text))
    return;
  if (ioctl != nullptr)
    action.patches = ioctl->base;
  if (Sort*& known = byKey_[keyOf(action)]; known == nullptr)
    known = &sorts_.emplace_back(Sort{std::move(action), family, ioctl, getter});
}

void Repertoire::addIoctls(Family family, const std::string& node,
                           const std::vector<const Ioctl*>& ioctls) {
  for (size_t index = 0; index < ioctls.size(); ++index)
    add(family, {.verb = Verb::Ioctl, .file = node, .number = ioctls[index]->number}, ioctls[index],
        getterOf(ioctls, index));
}

void Repertoire::addNode(const Offer& node) {
  const bool isInterface = node.path.starts_with("/sys/");
  std::vector<const Ioctl*> own;
  for (const auto& [number, ioctl] : inputs_.ioctls) {
    // The core passes a network driver only some numbers, and acts on the others itself.
    if (!isInterface || (number >= SIOCGMIIPHY && number <= SIOCDEVPRIVATE + 15))
      own.push_back(&ioctl);
  }
  std::ranges::stable_sort(own, {}, [](const Ioctl* ioctl) { return ioctl->number & 0xffffU; });
  addIoctls(Family::OwnIoctls, node.path, own);

  std::vector<const Ioctl*> usual;
  for (const Ioctl& ioctl :
       classIoctls_.try_emplace(node.detail, ioctlsOfClass(node.detail)).first->second)
    usual.push_back(&ioctl);
  addIoctls(Family::ClassIoctls, node.path, usual);
  if (isInterface)
    return;
  // No driver knows this number. What it is compared with shows those that the compiler missed.
  constexpr std::uint32_t unknownIoctl = _IOC(_IOC_READ | _IOC_WRITE, 0xfd, 0xed, 0x2c);
  add(Family::Calls, {.verb = Verb::Ioctl, .file = node.path, .number = unknownIoctl});
  for (const Verb verb :
       {Verb::Open, Verb::Close, Verb::Read, Verb::Write, Verb::Poll, Verb::Map, Verb::Sync})
    add(Family::Calls, {.verb = verb, .file = node.path});
}

void Repertoire::addAttribute(const Offer& attribute) {
  const auto allows = [&](char letter) {
    return attribute.detail.find(letter) != std::string::npos;
  };
  const bool isOwn = inputs_.attributes.contains(fs::path(attribute.path).filename());
  // A macro may have named a file of the driver's, but those of the core that cannot be read are
  // commands, such as `remove`.
  const bool isSetting = allows('r') && allows('w') && !allows('u');
  const Family family = isOwn ? Family::OwnAttributes : Family::OtherAttributes;
  if (allows('r') && (isOwn || isSetting))
    add(family, {.verb = Verb::Show, .file = attribute.path});
  if (allows('w') && (isOwn || isSetting))
    add(family, {.verb = Verb::Store, .file = attribute.path});
}

/// Races need both sides on one device, so the first of each kind is preferred.
void Repertoire::shelve(const std::vector<Offer>& offers) {
  std::set<std::string> kinds;
  std::vector<std::string> further;
  for (const Offer& offer : offers) {
    if (offer.kind == Offer::Kind::Node && !kinds.insert(offer.detail).second)
      further.push_back(fs::path(offer.path).filename());
  }
  for (Sort& sort : sorts_) {
    if (std::ranges::any_of(further, std::bind_front(namesDevice, std::cref(sort.action.file))))
      sort.account.worth = 0.4;
    shelfOf(sort.family).sorts.push_back(&sort);
    untried_.push_back(&sort);
  }
  std::ranges::stable_sort(untried_, {}, [](const Sort* sort) {
    return std::pair(sort->account.worth < 1 && sort->family != Family::Steps, sort->family);
  });
  for (size_t index = 0; index < shelves_.size(); ++index) {
    const auto count = static_cast<double>(std::max<size_t>(1, shelves_[index].sorts.size()));
    shelves_[index].account.worth =
        familyWorth.at(index) * std::sqrt(std::min(1.0, count / fullFamily));
  }
}

const Repertoire::Sort* Repertoire::find(const Action& action) const {
  const auto found = byKey_.find(keyOf(action));
  return found == byKey_.end() ? nullptr : found->second;
}

Arguments Repertoire::argumentsFor(const Action& action, const Ioctl* ioctl) {
  static const Vocabulary none;
  const auto attribute = inputs_.attributes.find(fs::path(action.file).filename());
  const Vocabulary& own = ioctl != nullptr                        ? ioctl->vocabulary
                          : attribute != inputs_.attributes.end() ? attribute->second
                                                                  : none;
  return {random_, own, inputs_.vocabulary};
}

Program Repertoire::make(const Sort& sort) {
  Action action = sort.action;
  if (sort.ioctl == nullptr) {
    vary(action);
    return {action};
  }
  Arguments arguments = argumentsFor(action, sort.ioctl);
  if (sort.getter == nullptr || random_.percent(sort.family == Family::OwnIoctls ? 70 : 35)) {
    arguments.fill(action, *sort.ioctl);
    return {action};
  }
  Action getter = action;
  getter.number = sort.getter->number;
  arguments.fill(getter, *sort.getter);
  while (random_.percent(65))
    arguments.vary(action, *sort.ioctl);
  if (action.argument == Argument::Zeros)
    action.argument = Argument::Previous;
  return {getter, action};
}

Program Repertoire::nextUntried() {
  if (untried_.empty())
    return {};
  const Sort& sort = *untried_.front();
  untried_.pop_front();
  return make(sort);
}

Program Repertoire::draw(const Action* near) {
  const auto priceOf = [&](const Shelf& shelf) {
    // Several are drawn before any is charged, and they should not all be alike.
    return shelf.sorts.empty()
               ? HUGE_VAL
               : shelf.account.price() * static_cast<double>(100 + random_.below(100));
  };
  std::array<double, familyWorth.size()> prices{};
  std::ranges::transform(shelves_, prices.begin(), priceOf);
  const Shelf& shelf = shelves_.at(std::ranges::min_element(prices) - prices.begin());

  const std::string device = near == nullptr ? "" : deviceOf(*near);
  const auto cost = [&](const Sort* sort) {
    constexpr double elsewhere = 4;
    return sort->account.price() * (namesDevice(sort->action.file, device) ? 1 : elsewhere);
  };
  const Sort* best = random_.among(shelf.sorts);
  for (int round = 1; round < tournamentSize; ++round)
    best = std::min<const Sort*>(best, random_.among(shelf.sorts),
                                 [&](const Sort* a, const Sort* b) { return cost(a) < cost(b); });
  return make(*best);
}

void Repertoire::vary(Action& action) {
  const Sort* sort = find(action);
  const Ioctl* ioctl = sort == nullptr ? nullptr : sort->ioctl;
  Arguments arguments = argumentsFor(action, ioctl);
  switch (action.verb) {
  case Verb::Ioctl:
    arguments.vary(action,
                   ioctl != nullptr ? *ioctl : Ioctl{static_cast<std::uint32_t>(action.number)});
    break;
  case Verb::Store:
    action.text = arguments.textFor(shown_[action.file]);
    // The value that it has would change nothing.
    for (int retry = 0; retry < 3 && action.text + "\n" == shown_[action.file]; ++retry)
      action.text = arguments.textFor(shown_[action.file]);
    break;
  case Verb::Step:
    action.number = random_.below(1'000'000);
    break;
  case Verb::Pause:
    action.number = 1 + random_.lowBelow(60);
    break;
  case Verb::Fail:
    action.number = random_.lowBelow(8);
    break;
  case Verb::Show:
  case Verb::Script:
    break;
  default:
    arguments.fillCall(action);
  }
}

std::vector<Member> Repertoire::fieldsOf(const Action& action) const {
  const Sort* sort = find(action);
  return sort != nullptr && sort->ioctl != nullptr
             ? sort->ioctl->fields()
             : Ioctl{static_cast<std::uint32_t>(action.number)}.fields();
}

void Repertoire::charge(const Program& program, const Outcome& outcome, double gain) {
  // The rest is the time between programs, or what a failed guest has cost. That falls to the
  // actions that it failed in.
  Seconds rest = outcome.time;
  for (const ActionResult& result : outcome.results)
    rest -= result.time;
  const auto running = std::ranges::count(outcome.results, true, &ActionResult::wasRunning);
  const auto sharing = static_cast<double>(running > 0 ? running : std::ssize(program));
  for (size_t index = 0; index < program.size(); ++index) {
    const ActionResult& result = outcome.results[index];
    // The first is what it had before any program changed it.
    if (program[index].verb == Verb::Show && shown_[program[index].file].empty())
      shown_[program[index].file] = result.shown;
    const auto found = byKey_.find(keyOf(program[index]));
    if (found == byKey_.end())
      continue;
    const double share =
        running == 0 || result.wasRunning ? std::max(0.0, rest.count()) / sharing : 0;
    for (Account* account : {&found->second->account, &shelfOf(found->second->family).account}) {
      account->seconds += result.time.count() + share;
      account->gains += gain;
    }
  }
}

void Repertoire::judge(const Program& program, const Outcome& outcome, bool reachedDriver) {
  const int error = outcome.results.back().error;
  const auto found = byKey_.find(keyOf(program.back()));
  if (found == byKey_.end() || (reachedDriver && error != ENOTTY))
    return;
  // The driver's own attribute may be served by a helper of the core, and still steer the driver.
  Sort& sort = *found->second;
  if (sort.family == Family::OwnAttributes || sort.family == Family::Idle)
    return;
  // Some drivers know a number only in some state.
  if (sort.family == Family::OwnIoctls && reachedDriver) {
    sort.account.worth /= 5;
    return;
  }
  std::erase(shelfOf(sort.family).sorts, &sort);
  sort.family = Family::Idle;
  shelfOf(sort.family).sorts.push_back(&sort);
}

} // namespace lockgap::fuzz
