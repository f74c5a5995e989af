#include "analyzer/base/knowledge/phrase.h"

#include <algorithm>
#include <cctype>
#include <charconv>

namespace lockgap::knowledge {
namespace {

constexpr unsigned deepestNesting = 6;
constexpr size_t mostSteps = 16;
constexpr std::int64_t lastArgument = 15;

bool isWordCharacter(char character) {
  return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_';
}

} // namespace

Phrase::Phrase(std::string_view text, const Definitions& definitions, unsigned depth)
    : rest_(text), definitions_(definitions), depth_(depth) {
  if (text.size() > mostCharacters)
    throw Mistake("the limit for a sentence is " + std::to_string(mostCharacters) + " characters");
  if (depth > deepestNesting)
    throw Mistake("a definition uses itself, or objects are nested more than " +
                  std::to_string(deepestNesting) + " deep");
  pass(0);
}

void Phrase::pass(size_t characters) {
  rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\n", characters), rest_.size()));
}

bool Phrase::isAt(std::string_view words) const {
  return rest_.starts_with(words) &&
         (rest_.size() == words.size() || !isWordCharacter(words.back()) ||
          !isWordCharacter(rest_[words.size()]));
}

bool Phrase::take(std::string_view words) {
  const bool isNext = isAt(words);
  if (isNext)
    pass(words.size());
  return isNext;
}

void Phrase::expected(const std::string& what) const {
  constexpr size_t longestQuoted = 40;
  throw Mistake("expected " + what +
                (rest_.empty() ? " at the end"
                               : " at '" + std::string(rest_.substr(0, longestQuoted)) + "'"));
}

void Phrase::expect(std::string_view words) {
  if (!take(words))
    expected("'" + std::string(words) + "'");
}

void Phrase::expectEnd() const {
  if (!isOver())
    expected("the end of the sentence");
}

std::string Phrase::identifier(const std::string& what) {
  std::string word(rest_.begin(), std::ranges::find_if_not(rest_, isWordCharacter));
  if (word.empty() || std::isdigit(static_cast<unsigned char>(word[0])) != 0)
    expected(what);
  pass(word.size());
  return word;
}

std::string Phrase::member() {
  const std::string owner = identifier("struct.member");
  expect(".");
  return owner + "." + identifier("a member of " + owner);
}

std::string Phrase::quoted() {
  const size_t end = rest_.find('\'', 1);
  if (!rest_.starts_with('\'') || end == std::string_view::npos || end == 1)
    expected("a name in single quotes");
  std::string name(rest_.substr(1, end - 1));
  pass(end + 1);
  return name;
}

std::int64_t Phrase::number() {
  constexpr int decimal = 10;
  constexpr int hexadecimal = 16;
  const bool isHexadecimal = rest_.starts_with("0x");
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(rest_.begin() + (isHexadecimal ? 2 : 0), rest_.end(),
                                            value, isHexadecimal ? hexadecimal : decimal);
  if (error != std::errc() || (end != rest_.end() && isWordCharacter(*end)))
    expected("a number");
  pass(end - rest_.begin());
  return value;
}

Object Phrase::inner() {
  Phrase nested(rest_, definitions_, depth_ + 1);
  Object found = nested.object();
  rest_ = nested.rest_;
  return found;
}

Object Phrase::call(const std::string& function, Object::Root kind) {
  Object made{.root = kind, .symbol = function};
  expect("(");
  made.arguments.push_back(inner());
  while (made.arguments.size() < LOCKGAP_MODEL_ARGUMENTS && take(","))
    made.arguments.push_back(inner());
  expect(")");
  return made;
}

Object Phrase::named(const std::string& name) {
  static const std::map<std::string, lockgap_key> keys{
      {"published", LOCKGAP_KEY_PUBLISHED}, {"returned", LOCKGAP_KEY_RETURNED},
      {"fence", LOCKGAP_KEY_FENCE},         {"device", LOCKGAP_KEY_DEVICE},
      {"reply", LOCKGAP_KEY_REPLY},         {"this_task", LOCKGAP_KEY_THIS_TASK}};
  if (name == "result")
    return {Object::Root::Result};
  if (name == "int")
    return call(identifier("a function"), Object::Root::NumberCall);
  if (isAt("("))
    return call(name, Object::Root::PointerCall);
  if (const auto key = keys.find(name); key != keys.end())
    return {Object::Root::Key, key->second};
  const auto definition = definitions_.find(name);
  if (definition == definitions_.end())
    throw Mistake("no object is called '" + name + "'");
  Phrase defined(definition->second, definitions_, depth_ + 1);
  Object found = defined.object();
  defined.expectEnd();
  return found;
}

Object Phrase::root() {
  if (take("$")) {
    const std::int64_t position = number();
    if (position < 0 || position > lastArgument)
      throw Mistake("arguments go from $0 to $" + std::to_string(lastArgument));
    return {Object::Root::Argument, position};
  }
  if (isAt("'")) {
    Object global{.tag = quoted()};
    if (take("@"))
      global.symbol = identifier("the lock's symbol");
    return global;
  }
  if (!isOver() && (rest_[0] == '-' || std::isdigit(static_cast<unsigned char>(rest_[0])) != 0))
    return {Object::Root::Number, number()};
  return named(identifier("an object, such as $0"));
}

Object Phrase::object() {
  using Kind = Object::Step::Kind;
  Object found = root();
  while (isAt("->") || isAt("/") || isAt("[")) {
    if (!found.tag.empty() || found.root == Object::Root::Key || found.root == Object::Root::Number)
      throw Mistake("only an address has members or elements");
    if (found.steps.size() == mostSteps)
      throw Mistake("the limit for an object is " + std::to_string(mostSteps) + " steps");
    if (take("->")) {
      found.steps.push_back({Kind::Load, member()});
    } else if (take("/")) {
      found.steps.push_back({Kind::Address, member()});
    } else {
      expect("[");
      const std::string type = identifier("the struct of the elements");
      found.steps.push_back({Kind::Element, type, {inner()}});
      expect("]");
    }
  }
  if (take("as")) {
    if (!found.tag.empty() || found.root == Object::Root::Key)
      throw Mistake("that object has a name already");
    found.tag = quoted();
  }
  return found;
}

Condition Phrase::condition() {
  using Relation = Condition::Relation;
  Condition found{object()};
  for (const auto& [word, relation] : {std::pair<std::string_view, Relation>{"==", Relation::Equal},
                                       {"!=", Relation::Unequal},
                                       {">=", Relation::AtLeast},
                                       {"<=", Relation::AtMost},
                                       {">", Relation::Above},
                                       {"has", Relation::HasBits},
                                       {"lacks", Relation::LacksBits}}) {
    if (take(word)) {
      found.relation = relation;
      found.right = object();
      return found;
    }
  }
  expected("==, !=, >, >=, <=, 'has' or 'lacks'");
}

} // namespace lockgap::knowledge
