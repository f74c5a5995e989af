#pragma once

#include "analyzer/base/knowledge/life_cycle.h"
#include "analyzer/base/knowledge/phrase.h"

#include <functional>
#include <optional>

/// The vocabulary that rules are written in. docs/knowledge.md explains each verb.
namespace lockgap::knowledge {

enum class Subject : std::uint8_t { Call, Callback };

/// What the sentences of one rule say.
struct Meaning {
  Effects effects;
  Transition transition;
  bool holdsNothingElse = false;
};

/// Throws Mistake.
void addSentence(std::string_view sentence, Subject subject, const Definitions& definitions,
                 Meaning& meaning);

std::optional<Activities> activitiesNamed(std::string_view word);

/// Calls `visit` for each object that the effect has a use for, the nested ones too.
void forEachObject(const Effect& effect, const std::function<void(const Object&)>& visit);

} // namespace lockgap::knowledge
