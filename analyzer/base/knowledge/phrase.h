#pragma once

#include "analyzer/base/knowledge/effect.h"

#include <map>
#include <stdexcept>
#include <string_view>

namespace lockgap::knowledge {

/// What is wrong with a part of a rule. Whoever read it from a file adds where it stands.
class Mistake : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// The objects that a file has given names to, as they were written.
using Definitions = std::map<std::string, std::string, std::less<>>;

/// Reads the words, objects and conditions of one sentence, from left to right. Throws Mistake.
class Phrase {
public:
  static constexpr size_t mostCharacters = 1000;

  Phrase(std::string_view text, const Definitions& definitions, unsigned depth = 0);

  /// Whether these words come next. If so, they are passed.
  bool take(std::string_view words);
  [[nodiscard]] bool isAt(std::string_view words) const;
  Object object();
  Condition condition();
  [[nodiscard]] bool isOver() const { return rest_.empty(); }
  void expectEnd() const;
  [[noreturn]] void expected(const std::string& what) const;

private:
  void pass(size_t characters);
  void expect(std::string_view words);
  std::string identifier(const std::string& what);
  std::string member();
  std::string quoted();
  std::int64_t number();
  Object root();
  Object named(const std::string& name);
  Object call(const std::string& function, Object::Root kind);
  Object inner();

  std::string_view rest_;
  const Definitions& definitions_;
  unsigned depth_;
};

} // namespace lockgap::knowledge
