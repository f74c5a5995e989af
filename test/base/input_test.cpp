// Seeded properties of what guards the parsers, and of what guards the output.

#include "analyzer/base/support/json_text.h"
#include "analyzer/base/support/text.h"
#include "analyzer/base/support/toml_file.h"
#include "test/failure.h"

#include <gmock/gmock.h>
#include <utf8cpp/utf8.h>

#include <random>

namespace lockgap {
namespace {

using testing::HasSubstr;

class RandomText : public testing::Test {
protected:
  std::string madeOf(const std::vector<std::string>& pieces, unsigned most) {
    std::string text;
    for (unsigned count = random_() % (most + 1); count > 0; --count)
      text += pieces[random_() % pieces.size()];
    return text;
  }

private:
  std::mt19937 random_{1};
};

TEST_F(RandomText, IsPrintedAsOneLineOfUtf8) {
  for (int round = 0; round < 5000; ++round) {
    const std::string line = printable(madeOf(
        {"a", "\n", "\r", "\x1b", "\x7f", "\xc2", "\x9b", "\xe9", "\xe2\x82", "\xac", "\xf0"}, 8));
    ASSERT_TRUE(utf8::is_valid(line.begin(), line.end()));
    EXPECT_EQ(line.find_first_of("\n\r\x1b\x7f"), std::string::npos);
    EXPECT_EQ(line.find("\xc2\x9b"), std::string::npos);
    EXPECT_EQ(printable(line), line);
  }
}

TEST_F(RandomText, ComesBackFromWindowsLineEnds) {
  for (int round = 0; round < 1000; ++round) {
    const std::string text = madeOf({"a", "\n", "\n\n", " "}, 30);
    EXPECT_EQ(withUnixLineEnds(std::string(byteOrderMark) + replaceAll(text, "\n", "\r\n")), text);
  }
}

TEST_F(RandomText, HasTooDeepAKeyOnlyOutsideTomlsStringsAndComments) {
  const std::string deep = "a.b.c.d.e.f.g.h.i.j.k.l.m.n.o.p.q";
  const auto failure = [](const std::string& text) {
    return failureOf([&] { TomlFile(text, "f.toml", "file", ""); });
  };
  unsigned valid = 0;
  for (int round = 0; round < 4000; ++round) {
    const std::string quote = madeOf({"\"", "'", "\"\"\"", std::string(3, '\'')}, 1);
    const std::string value = madeOf({deep, "\"", "'", "\\\"", "\\", "#", "\n", " "}, 5);
    const std::string text = "format = 1\nx = " + quote + value + quote + " # it's " + deep + "\n";
    try {
      static_cast<void>(toml::parse(text));
    } catch (const toml::parse_error&) {
      continue;
    }
    ++valid;
    EXPECT_EQ(failure(text + deep.substr(2) + " = 1.5\n"), "no error") << text;
    EXPECT_THAT(failure(text + deep + " = 1\n"), HasSubstr("the limit for a key")) << text;
  }
  EXPECT_GT(valid, 1000U);
}

TEST_F(RandomText, IsNestedTooDeeplyOnlyOutsideJsonsStrings) {
  for (int round = 0; round < 500; ++round) {
    const std::string string = nlohmann::json(madeOf({"[[[", "]]]", "{", "\"", "\\"}, 9)).dump();
    const auto nested = [&](size_t depth) {
      return "[" + string + "," + std::string(depth - 1, '[') + std::string(depth, ']');
    };
    EXPECT_NO_THROW(parseJson(nested(64))) << string;
    EXPECT_THROW(parseJson(nested(65)), std::invalid_argument) << string;
  }
}

} // namespace
} // namespace lockgap
