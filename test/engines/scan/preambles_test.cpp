#include "analyzer/base/support/files.h"
#include "analyzer/engines/scan/input/directives.h"
#include "analyzer/engines/scan/input/preambles.h"

#include <gmock/gmock.h>

#include <random>

namespace lockgap::scan {
namespace {

using Kind = Directive::Kind;
using testing::ElementsAre;

/// A C file that is made up line by line, and the directives that it has.
class RandomSource {
public:
  explicit RandomSource(unsigned seed) : random_(seed), lineEnd_(pick({"\n", "\r\n"})) {
    const bool hasGuard = random_() % 2 == 0;
    add(hasGuard ? "#ifndef GUARD" + lineEnd_ + "#define GUARD" : "#pragma once");
    for (unsigned line = 0; line < 30; ++line)
      addAny("name" + std::to_string(line));
    for (depth_ += hasGuard ? 1 : 0; depth_ > 0; --depth_)
      add("#endif /* of something */");
  }

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] const std::vector<Directive>& directives() const { return directives_; }

private:
  std::string pick(const std::vector<std::string>& choices) {
    return choices[random_() % choices.size()];
  }

  void add(const std::string& line) { text_ += line + lineEnd_; }

  void addDirective(Kind kind, const std::string& name, const std::string& words) {
    add(pick({"#", " #", "#\t"}) + words + pick({"", " /* why */", " // not /* a comment"}));
    directives_.push_back({kind, name, depth_ != 0});
  }

  void addAny(const std::string& name) {
    switch (random_() % 6) {
    case 0:
      return addDirective(Kind::AngleInclude, name, pick({"include <", "include<"}) + name + ">");
    case 1:
      return addDirective(Kind::QuoteInclude, name, pick({"include \"", "include\""}) + name + '"');
    case 2:
      return addDirective(Kind::Macro, name, pick({"define ", "undef ", "include "}) + name);
    case 3:
      ++depth_;
      return add(pick({"#if X", "#ifdef X", "#if(X)"}));
    case 4:
      add(depth_ == 0 ? "" : "#endif");
      depth_ -= depth_ == 0 ? 0 : 1;
      return;
    default:
      return add(pick({"int x;", "/*\n#define HIDDEN\n*/", "// #include <hidden.h>",
                       R"(char *s = "/*", *t = "\"/*";)"}));
    }
  }

  std::mt19937 random_;
  std::string lineEnd_;
  std::string text_;
  std::vector<Directive> directives_;
  unsigned depth_ = 0;
};

TEST(Directives, AreFoundHoweverTheyAreWritten) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    const RandomSource source(seed);
    ASSERT_EQ(directivesOf(source.text()), source.directives()) << source.text();
  }
}

TEST(Directives, OfAFileThatIsCutShortAreNoMore) {
  const RandomSource source(1);
  for (size_t size = 0; size < source.text().size(); ++size) {
    // The guard is one more, once its end is gone.
    EXPECT_LE(directivesOf(source.text().substr(0, size)).size(), source.directives().size() + 1);
  }
}

TEST(Preambles, HoldOnlyWhatEveryUserIncludesBeforeItsOwnMacros) {
  const TemporaryDirectory folder;
  create_directories(folder.path() / "include/linux");
  for (const char* header : {"kconfig.h", "first.h", "after.h", "rare.h", "late.h", "optional.h"})
    replaceFile(folder.path() / "include/linux" / header, "#define X\n");
  replaceFile(folder.path() / "own.h",
              "#include <linux/first.h>\n#include <linux/after.h>\n#define DEBUG\n");
  std::vector<sources::CompileJob> jobs(4);
  std::vector<const sources::CompileJob*> pointers;
  for (sources::CompileJob& job : jobs) {
    job.directory = folder.path();
    job.source = std::to_string(pointers.size()) + ".c";
    job.flags = {"-include", "include/linux/kconfig.h"};
    replaceFile(folder.path() / job.source,
                std::string(pointers.empty() ? "#include <linux/rare.h>\n" : "") +
                    "#ifdef X\n#include <linux/optional.h>\n#endif\n"
                    "#include \"own.h\"\n#include <linux/late.h>\n");
    pointers.push_back(&job);
  }
  jobs.back().flags.emplace_back("-DOTHER");

  const std::vector<Preamble> preambles = findPreambles(pointers);
  ASSERT_EQ(preambles.size(), 1U);
  EXPECT_THAT(preambles[0].headers, ElementsAre("linux/first.h", "linux/after.h"));
  EXPECT_THAT(preambles[0].users, ElementsAre(0, 1, 2));
}

} // namespace
} // namespace lockgap::scan
