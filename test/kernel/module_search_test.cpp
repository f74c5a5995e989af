// From a module's name to its sources, its aliases and its users.

#include "analyzer/base/support/files.h"
#include "analyzer/kernel/kbuild/module_place.h"
#include "analyzer/kernel/kbuild/source_set.h"
#include "analyzer/kernel/modules/module_index.h"
#include "analyzer/kernel/small/kconfig.h"
#include "analyzer/kernel/targets/profile_text.h"
#include "test/failure.h"

#include <gmock/gmock.h>

#include <random>

namespace lockgap {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Optional;
using testing::UnorderedElementsAre;

TEST(Makefile, FindsAModuleThatAVariableNames) {
  const std::string makefile = "extra-$(CONFIG_B) := rdma_cm.o\n"
                               "obj-$(CONFIG_A) += core.o \\\n\t$(extra-y)\n";
  EXPECT_EQ(moduleObject(makefile, "rdma-cm").value_or(ObjectLine{"-"}).condition(), "CONFIG_A");
  EXPECT_FALSE(moduleObject(makefile, "extra"));
}

TEST(Makefile, ListsThePartsOfAModuleAndNotThoseOfANamesake) {
  const std::string makefile = "nvme-y += pci.o\nnvme-$(CONFIG_X)+=x.o\nnvme-core-y := core.o\n"
                               "odd-objs := $(addprefix a/,b.o)\n";
  EXPECT_THAT(partsOf(makefile, "nvme.o"), Optional(ElementsAre("pci.o", "x.o")));
  EXPECT_THAT(partsOf(makefile, "single.o"), Optional(ElementsAre("single.o")));
  EXPECT_EQ(partsOf(makefile, "odd.o"), std::nullopt);
  EXPECT_EQ(partsOf("include $(src)/more.mk\n", "single.o"), std::nullopt);
}

TEST(Makefile, GivesOnlyWordsOfItsTextWhateverThatIs) {
  const std::array pieces = {"obj-m", "obj-$(A)", "a-y",  "$(a-y)", "$(",  ")", "=",  "+=",
                             " ",     "\n",       "\\\n", "#",      "a.o", "-", "\t", "include "};
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    std::string text;
    for (unsigned count = random() % 24; count > 0; --count)
      text += pieces.at(random() % pieces.size());
    for (const ObjectLine& line : objectLines(text)) {
      EXPECT_THAT(text, HasSubstr(line.object));
      EXPECT_FALSE(line.condition().empty());
    }
    for (const std::string& part : partsOf(text, "a.o").value_or(std::vector<std::string>()))
      EXPECT_TRUE(part.ends_with(".o")) << text;
  }
}

class SourceTree : public testing::Test {
protected:
  SourceTree() {
    writeFile(tree / "drivers/bus/Makefile",
              "obj-$(CONFIG_ONE) += one.o\nobj-$(CONFIG_BIG) += big.o\nobj-y += other/\n"
              "one-y := main.o lib/util.o\nbig-y := $(BIG_PARTS)\n"
              "ccflags-y += -I$(srctree)/drivers/core -I $(srctree)/$(src)/include\n");
    for (const char* file : {"bus/main.c", "bus/rival.c", "bus/bus.h", "bus/lib/util.c",
                             "bus/other/x.c", "bus/include/hw/regs.h", "core/core.h"})
      writeFile(tree / "drivers" / file, "int limit = 1;\n");
  }

  [[nodiscard]] std::vector<std::string> sourcesOf(const std::string& module) const {
    return sourcePatterns(tree, findPlace(tree, module, "drivers/moved").value_or(ModulePlace()));
  }

  TemporaryDirectory folder;
  std::filesystem::path tree = folder.path();
};

TEST_F(SourceTree, AModuleBringsItsOwnFilesAndTheHeadersInReach) {
  EXPECT_THAT(sourcesOf("one"),
              UnorderedElementsAre("drivers/bus/main.c", "drivers/bus/lib/util.c",
                                   "drivers/bus/*.h", "drivers/bus/include", "drivers/core/*.h"));
  EXPECT_FALSE(findPlace(tree, "absent", "drivers/bus"));
}

TEST_F(SourceTree, AComputedModuleBringsItsFolderWithoutOtherModules) {
  EXPECT_THAT(sourcesOf("big"), UnorderedElementsAre("drivers/bus/*.*", "drivers/bus/lib",
                                                     "drivers/bus/include", "drivers/core/*.h"));
}

TEST_F(SourceTree, AnEditChangesOnlyTheCopyAndMustFit) {
  InTreeRequest request{sourcesOf("one"), {"one"}, {}, {{"drivers/bus/main.c", "= 1", "= 2"}}};
  EXPECT_EQ(inTreeSources(tree, request).files.at("drivers/bus/main.c"), "int limit = 2;\n");
  EXPECT_EQ(readFile(tree / "drivers/bus/main.c"), "int limit = 1;\n");
  request.edits.front().find = "= 3";
  EXPECT_THAT(failureOf([&] { inTreeSources(tree, request); }), HasSubstr("have no such text"));
}

TEST(Kconfig, FollowsSelectionsThatHaveNoCondition) {
  const Kconfig kconfig([](const std::string&) {
    return "config A\n tristate\n select B\n select C if X\nconfig B\n tristate\n select D\n"
           "config C\n bool\nconfig D\n bool\n";
  });
  EXPECT_THAT(kconfig.selectedBy("CONFIG_A"), ElementsAre("CONFIG_B=m", "CONFIG_D=y"));
}

TEST(ModuleIndex, KnowsWhoServesADeviceAndWhoUsesAModule) {
  const ModuleIndex index("# comment\nalias pci:v01d* a_pci\nalias pci:v*d02 b\n",
                          "kernel/a-pci.ko.xz: kernel/a.ko.xz\nkernel/a.ko.xz:\nkernel/b.ko:\n");
  EXPECT_THAT(index.serving("pci:v01d02"), ElementsAre("a_pci", "b"));
  EXPECT_THAT(index.serving("pci:v03d04"), IsEmpty());
  EXPECT_THAT(index.usersOf("a"), ElementsAre("a_pci"));
  EXPECT_TRUE(index.has("a-pci"));
  EXPECT_FALSE(index.has("c"));
}

TEST(Profile, IsReadBackAsItWasWritten) {
  const std::array pieces = {"\"", "'", "\\", " ", "#", "$x", "\t", "é", "-a", "[", "\x01"};
  std::mt19937 random(1);
  const auto text = [&] {
    std::string result;
    for (unsigned count = 1 + (random() % 6); count > 0; --count)
      result += pieces.at(random() % pieces.size());
    return result;
  };
  for (int round = 0; round < 200; ++round) {
    const Profile profile{.name = "p",
                          .description = text() + "\n",
                          .sources = {"a.c"},
                          .modules = {"a", "b"},
                          .parameters = text(),
                          .qemu = {text(), text(), text()},
                          .kernelArguments = {text()},
                          .setup = {text()},
                          .avoid = {"rebind"},
                          .skipFiles = {"level"},
                          .duration = 3,
                          .edits = {{"a.c", text(), ""}}};
    EXPECT_EQ(parseProfile(profileText(profile), "p.toml"), profile) << profileText(profile);
  }
}

TEST(Profile, RefusesAnUnknownDisturbanceAndAnEditOfSeveralLines) {
  const std::string start = "format = 1\nsources = ['a.c']\n";
  EXPECT_THAT(failureOf([&] { parseProfile(start + "avoid = ['unbind']", "p.toml"); }),
              HasSubstr("p.toml:3: each entry of 'avoid' must be one of"));
  EXPECT_THAT(failureOf([&] {
                parseProfile(start + "[[edit]]\nfile = 'a.c'\nfind = \"a\\nb\"", "p.toml");
              }),
              HasSubstr("within one line"));
}

} // namespace
} // namespace lockgap
