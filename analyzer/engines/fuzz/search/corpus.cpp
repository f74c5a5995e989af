#include "analyzer/engines/fuzz/search/corpus.h"

#include "runtime-kmod/abi.h"

#include <algorithm>

namespace lockgap::fuzz {

Features featuresOf(const Outcome& outcome) {
  Features features(outcome.edges.begin(), outcome.edges.end());
  for (const auto& [site, entry, lock] : outcome.accesses)
    features.push_back(lockgap_key_of(site, entry, lock, LOCKGAP_FED_CLASS));
  for (const auto& [one, other] : outcome.pairs)
    features.push_back(lockgap_key_of(one, other, 0, LOCKGAP_FED_PAIR));
  std::ranges::sort(features);
  features.erase(std::ranges::unique(features).begin(), features.end());
  return features;
}

bool isEdge(Feature feature) {
  return lockgap_field_of(feature, 3) == 0;
}

bool isPair(Feature feature) {
  return lockgap_field_of(feature, 3) == LOCKGAP_FED_PAIR;
}

Features Corpus::takeNew(const Features& features, Seconds time) {
  const Seconds farSlower = 6 * time + std::chrono::milliseconds(100);
  Features added;
  for (const Feature feature : features) {
    const auto [known, isNew] = known_.try_emplace(feature, time);
    if (!isNew && (isPair(feature) || known->second < farSlower))
      continue;
    known->second = time;
    added.push_back(feature);
    edgeCount_ += isNew && isEdge(feature) ? 1 : 0;
    codeCount_ += isNew && !isPair(feature) ? 1 : 0;
  }
  return added;
}

size_t Corpus::add(Program program, Seconds time, double merit) {
  if (const auto same = std::ranges::find(entries_, program, &Entry::program);
      same != entries_.end()) {
    same->merit = std::max(same->merit, merit);
    return static_cast<size_t>(same - entries_.begin());
  }
  // Its first run counts, so that a slow one waits for its turn.
  entries_.push_back({std::move(program), time, merit, {merit, time.count()}});
  return entries_.size() - 1;
}

size_t Corpus::choose(Random& random) const {
  constexpr int tournament = 8;
  size_t best = random.below(size());
  for (int round = 1; round < tournament; ++round) {
    const size_t other = random.below(size());
    if (entries_[other].account.price() < entries_[best].account.price())
      best = other;
  }
  return best;
}

std::vector<Program> Corpus::programs() const {
  std::vector<Program> all;
  std::ranges::transform(entries_, std::back_inserter(all), &Entry::program);
  return all;
}

} // namespace lockgap::fuzz
