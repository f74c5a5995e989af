#include "analyzer/base/knowledge/sentence.h"

#include <algorithm>
#include <array>

namespace lockgap::knowledge {
namespace {

constexpr auto activityWords =
    std::to_array<std::pair<std::string_view, Activities>>({{"interrupt", activity::interrupt},
                                                            {"timer", activity::timer},
                                                            {"work", activity::work},
                                                            {"thread", activity::thread},
                                                            {"poll", activity::poll},
                                                            {"transmit", activity::transmit},
                                                            {"network", activity::network},
                                                            {"stream", activity::stream},
                                                            {"sound", activity::sound},
                                                            {"file", activity::file},
                                                            {"other", activity::other},
                                                            {"background", activity::background},
                                                            {"all", activity::all}});

struct Wording {
  std::string_view words;
  /// Each gets the sentence's object.
  Effects effects;
  /// For a verb that takes no object, or that gives its object a tag.
  const char* tag = "";
  bool takesObject = true;
};

/// One that begins with another's words comes before it.
const std::vector<Wording>& wordingsFor(Subject subject) {
  static const Effect lock{Verb::Lock};
  static const Effect acquire{Verb::Acquire};
  static const Effect release{Verb::Release};
  static const Effect onReturn = event(LOCKGAP_RELEASE_ON_RETURN);
  static const std::vector<Wording> ofCalls{
      {"locks", {lock}},
      {"unlocks", {{Verb::Unlock}}},
      {"gives back", {event(LOCKGAP_UNLOCK_TOKEN)}},
      {"downgrades", {event(LOCKGAP_DOWNGRADE)}},
      {"initialises", {event(LOCKGAP_INIT_LOCK)}},
      {"hands over", {release}},
      {"takes back", {acquire}},
      {"recycles", {release}, "recycled"},
      {"reuses", {acquire}, "recycled"},
      {"starts", {event(LOCKGAP_POST)}},
      {"stops", {acquire}},
      {"waits for everything", {event(LOCKGAP_AFTER_ALL)}, "everything", false},
      {"waits for", {acquire}},
      {"is woken by", {event(LOCKGAP_WOKEN)}},
      {"ends its run on", {event(LOCKGAP_END_RUN)}},
      {"queues on", {event(LOCKGAP_QUEUE_ON)}},
      {"orders queue", {event(LOCKGAP_ORDERED_QUEUE)}},
      {"moves node", {event(LOCKGAP_WRITE_FLAG)}},
      {"adds to list", {event(LOCKGAP_READ_FLAG)}},
      {"finds node", {event(LOCKGAP_READ_FLAG)}},
      {"allocates", {{Verb::Allocate}}},
      {"reads", {{Verb::Read}}},
      {"writes", {{Verb::Write}}},
      {"begins intended races", {event(LOCKGAP_DECLARE_BEGIN)}, "declared", false},
      {"ends intended races", {event(LOCKGAP_DECLARE_END)}, "declared", false}};
  static const std::vector<Wording> ofCallbacks{
      {"holds", {lock}},
      {"may hold", {{.verb = Verb::Lock, .lockFlags = LOCKGAP_LOCK_OPTIONAL}}},
      {"is serialised by", {lock, acquire, onReturn}},
      {"takes turns on", {acquire, onReturn}},
      {"takes back", {acquire}},
      {"hands over", {onReturn}},
      {"alone has", {{Verb::Allocate}}},
      {"follows everything", {event(LOCKGAP_AFTER_ALL)}, "everything", false},
      {"is never stalled", {event(LOCKGAP_FORBID_STALLS)}, "stalls", false},
      {"runs once for", {event(LOCKGAP_RUN_POSTED)}},
      {"runs in series on", {event(LOCKGAP_RUN_SERIAL)}},
      {"is woken by", {event(LOCKGAP_WOKEN)}}};
  return subject == Subject::Call ? ofCalls : ofCallbacks;
}

const Wording& takeVerb(Phrase& phrase, Subject subject) {
  std::string verbs;
  for (const Wording& wording : wordingsFor(subject)) {
    if (phrase.take(wording.words))
      return wording;
    verbs += (verbs.empty() ? "" : ", ") + std::string(wording.words);
  }
  phrase.expected("a verb (" + verbs + ")");
}

/// After `starts` or `stops`. False if that is all that the sentence says.
bool takeActivity(Phrase& phrase, bool starts, Transition& transition) {
  for (const auto& [word, activities] : activityWords) {
    if (!phrase.take(word))
      continue;
    if (starts)
      transition.starts |= activities;
    else
      (phrase.take("on removal") ? transition.stopsOnRemoval : transition.stops) |= activities;
    return !phrase.isOver();
  }
  return true;
}

std::uint8_t takeLockFlags(Phrase& phrase, Subject subject, const Object& lock) {
  std::uint8_t flags =
      lock.root == Object::Root::None && !lock.symbol.empty() ? LOCKGAP_LOCK_GLOBAL : 0;
  for (;;) {
    if (phrase.take("shared"))
      flags |= LOCKGAP_LOCK_SHARED;
    else if (subject == Subject::Call && phrase.take("token"))
      flags |= LOCKGAP_LOCK_TOKEN;
    else if (subject == Subject::Callback && phrase.take("unchecked"))
      flags |= LOCKGAP_LOCK_UNCHECKED;
    else if (subject == Subject::Callback && phrase.take("innermost"))
      flags |= LOCKGAP_LOCK_INNERMOST;
    else
      break;
  }
  // A name alone leads to no address that a run could look for.
  const bool isOnlyNamed = lock.root == Object::Root::None &&
                           (flags & (LOCKGAP_LOCK_GLOBAL | LOCKGAP_LOCK_INNERMOST)) == 0;
  return flags | (subject == Subject::Callback && isOnlyNamed ? LOCKGAP_LOCK_UNCHECKED : 0);
}

/// All that follows the verb, in an effect that has none yet.
Effect takeDetails(Phrase& phrase, Subject subject, const Wording& wording) {
  const Verb verb = wording.effects.front().verb;
  Effect details;
  if (wording.takesObject)
    details.object = phrase.object();
  if (*wording.tag != '\0')
    details.object.tag = wording.tag;
  if (subject == Subject::Call &&
      (verb == Verb::Allocate || verb == Verb::Read || verb == Verb::Write)) {
    if (!phrase.take("size"))
      phrase.expected("'size'");
    details.amount = phrase.object();
  } else if (phrase.take("bit")) {
    details.amount = phrase.object();
  }
  if (verb == Verb::Lock)
    details.lockFlags = takeLockFlags(phrase, subject, details.object);
  for (bool hasMore = phrase.take("if"); hasMore; hasMore = phrase.take("and"))
    details.conditions.push_back(phrase.condition());
  if (phrase.take("in run"))
    details.audience = Audience::Run;
  else if (phrase.take("in scan") || (subject == Subject::Callback && verb == Verb::Allocate))
    details.audience = Audience::Scan;
  phrase.expectEnd();
  return details;
}

void checkUse(const Effect& effect, Subject subject) {
  forEachObject(effect, [&](const Object& object) {
    if (object.root == Object::Root::Result && subject == Subject::Callback)
      throw Mistake("a callback has no result yet when the core calls it");
    if (object.root == Object::Root::Result && effect.precedesCall())
      throw Mistake("this happens before the call, so it cannot depend on the result");
    if (object.root == Object::Root::Argument && subject == Subject::Callback &&
        object.number >= LOCKGAP_MODEL_ARGUMENTS)
      throw Mistake("a callback's rule can use only $0 to $" +
                    std::to_string(LOCKGAP_MODEL_ARGUMENTS - 1));
  });
  if ((effect.lockFlags & LOCKGAP_LOCK_OPTIONAL) != 0 &&
      (effect.lockFlags & LOCKGAP_LOCK_UNCHECKED) != 0)
    throw Mistake("'may hold' needs a lock that a run can see: an address, or 'name'@symbol");
}

void visitWithInner(const Object& object, const std::function<void(const Object&)>& visit) {
  visit(object);
  for (const Object& argument : object.arguments)
    visitWithInner(argument, visit);
  for (const Object::Step& step : object.steps) {
    for (const Object& index : step.index)
      visitWithInner(index, visit);
  }
}

} // namespace

void forEachObject(const Effect& effect, const std::function<void(const Object&)>& visit) {
  visitWithInner(effect.object, visit);
  visitWithInner(effect.amount, visit);
  for (const Condition& condition : effect.conditions) {
    visitWithInner(condition.left, visit);
    visitWithInner(condition.right, visit);
  }
}

std::optional<Activities> activitiesNamed(std::string_view word) {
  const auto* found =
      std::ranges::find_if(activityWords, [&](const auto& each) { return each.first == word; });
  return found == activityWords.end() ? std::nullopt : std::optional(found->second);
}

void addSentence(std::string_view sentence, Subject subject, const Definitions& definitions,
                 Meaning& meaning) {
  Phrase phrase(sentence, definitions);
  if (subject == Subject::Callback && phrase.take("holds nothing else")) {
    phrase.expectEnd();
    meaning.holdsNothingElse = true;
    return;
  }
  const Wording& wording = takeVerb(phrase, subject);
  if ((wording.words == "starts" || wording.words == "stops") &&
      !takeActivity(phrase, wording.words == "starts", meaning.transition))
    return;

  const Effect details = takeDetails(phrase, subject, wording);
  for (const Effect& kind : wording.effects) {
    Effect effect = details;
    effect.verb = kind.verb;
    effect.event = kind.event;
    effect.lockFlags = kind.verb == Verb::Lock ? kind.lockFlags | details.lockFlags : 0;
    checkUse(effect, subject);
    meaning.effects.push_back(std::move(effect));
  }
}

} // namespace lockgap::knowledge
