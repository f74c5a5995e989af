#pragma once

#include "analyzer/engines/fuzz/action.h"

#include <map>

namespace lockgap::fuzz {

/// What some of the driver's code compares its inputs with.
struct Vocabulary {
  std::vector<std::uint64_t> constants;
  std::vector<std::string> keywords;
};

struct Member {
  enum class Kind : std::uint8_t { Number, Pointer, Text };

  std::string name;
  unsigned offset = 0;
  unsigned size = 0;
  Kind kind = Kind::Number;
};

struct Ioctl {
  std::uint32_t number = 0;
  /// What its argument begins as. For ethtool's that is the word which says what is asked for.
  std::vector<Patch> base;
  /// Where the driver tells it apart, and the struct of its argument. Either may be unknown.
  std::string function;
  std::string type;
  std::vector<Member> members;
  Vocabulary vocabulary;

  /// Whether the size in its number is that of its type. If not, the type is only a guess.
  [[nodiscard]] bool isTypeSure() const;
  /// Its members, and unless those are sure the words of its argument.
  [[nodiscard]] std::vector<Member> fields() const;
};

/// What the compiler has found in a driver.
struct Inputs {
  std::map<std::uint32_t, Ioctl> ioctls;
  /// By the names of their files.
  std::map<std::string, Vocabulary> attributes;
  /// Of the whole driver.
  Vocabulary vocabulary;
  /// The names of the calls that can be made to fail, by their ids.
  std::map<std::uint32_t, std::string> faultPoints;

  /// Takes the JSON text that the pass wrote for one file.
  void add(const std::string& listing);
  /// What an ioctl is, in words. Empty for any other action.
  [[nodiscard]] std::string describe(const Action& action) const;
};

/// The ioctls that the core serves for a class of nodes, and turns into calls of the driver.
std::vector<Ioctl> ioctlsOfClass(const std::string& kind);

} // namespace lockgap::fuzz
