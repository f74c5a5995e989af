#include "analyzer/base/summary/traits.h"

#include <algorithm>
#include <array>
#include <charconv>

namespace lockgap {
namespace {

/// In the order of Trait.
constexpr auto traitWords = std::to_array<std::string_view>(
    {"decides",   "ends_loop",   "null_checked",  "dereferenced", "indexes",   "printed",
     "copied",    "used",        "freed",         "refetched",    "rewritten", "tested_and_set",
     "to_device", "sizes",       "guards_device", "guards_write", "counts",    "updates",
     "sets_bits", "stores_null", "bulk",          "frees",        "link",      "bit_field",
     "aggregate", "marked",      "awaited",       "statistics",   "per_cpu",   "passes_slot",
     "repeated",  "element_any", "vague",         "nearby",       "known",     "any_instance",
     "unchecked", "at_cursor"});
static_assert(traitWords.size() == Traits::count);

constexpr std::string_view storesPrefix = "stores_";
constexpr std::string_view maskPrefix = "mask_";
constexpr std::string_view elementPrefix = "element_";

std::optional<std::int64_t> numberAfter(std::string_view prefix, std::string_view word) {
  if (!word.starts_with(prefix))
    return std::nullopt;
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(word.begin() + prefix.size(), word.end(), number);
  return error == std::errc() && end == word.end() ? std::optional(number) : std::nullopt;
}

} // namespace

Traits::Traits(std::initializer_list<Trait> traits) {
  for (const Trait trait : traits)
    add(trait);
}

void Traits::merge(const Traits& other) {
  bits_ |= other.bits_;
  storedConstants.insert(other.storedConstants.begin(), other.storedConstants.end());
  masks.insert(other.masks.begin(), other.masks.end());
}

bool Traits::changeSameBits(const Traits& other) const {
  return masks.size() == 1 && masks == other.masks && !has(Trait::Repeated) &&
         !other.has(Trait::Repeated);
}

bool Traits::storeSameConstant(const Traits& other) const {
  return (has(Trait::StoresNull) && other.has(Trait::StoresNull)) ||
         std::ranges::any_of(storedConstants, [&](std::int64_t constant) {
           return other.storedConstants.contains(constant);
         });
}

std::vector<std::string> Traits::words() const {
  std::vector<std::string> words;
  for (size_t index = 0; index < count; ++index) {
    if (bits_[index])
      words.emplace_back(traitWords.at(index));
  }
  for (const std::int64_t constant : storedConstants)
    words.push_back(std::string(storesPrefix) + std::to_string(constant));
  for (const std::int64_t mask : masks)
    words.push_back(std::string(maskPrefix) + std::to_string(mask));
  if (element)
    words.push_back(std::string(elementPrefix) + std::to_string(*element));
  std::ranges::sort(words);
  return words;
}

Traits Traits::fromWords(const std::vector<std::string>& words) {
  Traits traits;
  for (const std::string& word : words) {
    if (const auto* known = std::ranges::find(traitWords, word); known != traitWords.end())
      traits.bits_.set(known - traitWords.begin());
    else if (const auto constant = numberAfter(storesPrefix, word))
      traits.storedConstants.insert(*constant);
    else if (const auto mask = numberAfter(maskPrefix, word))
      traits.masks.insert(*mask);
    else if (const auto index = numberAfter(elementPrefix, word))
      traits.element = index;
  }
  return traits;
}

} // namespace lockgap
