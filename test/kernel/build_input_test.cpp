// Profiles, kernels and sources: everything that decides what gets built.

#include "analyzer/base/support/files.h"
#include "analyzer/kernel/choice.h"
#include "analyzer/kernel/debian/archive.h"
#include "analyzer/kernel/kbuild/source_set.h"
#include "analyzer/kernel/modules/stock_modules.h"
#include "analyzer/kernel/sources/compile_job.h"
#include "analyzer/kernel/targets/profile.h"
#include "test/failure.h"

#include <gmock/gmock.h>

namespace lockgap {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;

std::string profileFailure(const std::string& lastLine) {
  return failureOf([&] { parseProfile("format = 1\nsources = ['a.c']\n" + lastLine, "p.toml"); });
}

TEST(Profile, ReadsAFileFromWindowsAndFillsInDefaults) {
  const Profile profile = parseProfile("\xEF\xBB\xBF"
                                       "format = 1\r\nsources = ['a.c']\r\n",
                                       "x/e100.toml");
  EXPECT_THAT(profile.sources, ElementsAre("a.c"));
  EXPECT_THAT(profile.modules, ElementsAre("e100"));
  EXPECT_EQ(profile.duration, std::nullopt);
}

TEST(Profile, MistakesAreGivenWithTheirLine) {
  EXPECT_THAT(profileFailure("moduls = []"),
              HasSubstr("p.toml:3: unknown key 'moduls'\nDid you mean 'modules'?"));
  EXPECT_THAT(profileFailure("modules = 'a'"), HasSubstr("p.toml:3: 'modules' must be a list"));
  EXPECT_THAT(profileFailure("qemu = [\n1]"), HasSubstr("p.toml:4: each entry of 'qemu'"));
  EXPECT_THAT(profileFailure("kconfig = ['X']"), HasSubstr("such as CONFIG_X=m"));
  EXPECT_THAT(profileFailure("duration = 0"), HasSubstr("p.toml:3: 'duration'"));
  EXPECT_THAT(profileFailure("duration = 1.5"), HasSubstr("p.toml:3: 'duration'"));
  EXPECT_THAT(profileFailure("workload = 'absent.sh'"),
              HasSubstr("p.toml:3: the workload 'absent.sh'"));
  EXPECT_THAT(profileFailure("= ="), HasSubstr("p.toml:3: "));
}

TEST(Profile, RefusesOtherFormatsAndSourcesOutsideTheTree) {
  EXPECT_THAT(failureOf([] { parseProfile("", "p.toml"); }), HasSubstr("lacks `format = 1`"));
  EXPECT_THAT(failureOf([] { parseProfile("format = 2", "p.toml"); }), HasSubstr("reads only"));
  EXPECT_THAT(failureOf([] { parseProfile("format = 1\nsources = ['../x']", "p.toml"); }),
              HasSubstr("inside the kernel tree"));
}

TEST(Apt, ReadsTheFirstRecord) {
  const DebianPackage package =
      parsePackageRecord(
          "Package: a\nVersion: 1~2\nDepends: b (= 1), c (>= 2) | d, e\n\nPackage: z\nVersion: 0\n")
          .value_or(DebianPackage{});
  EXPECT_EQ(package.version, "1~2");
  EXPECT_THAT(package.dependencies, ElementsAre("b", "c", "e"));
  EXPECT_FALSE(parsePackageRecord("").has_value());
}

TEST(CompileJob, ACrossCompilersFlagsGetATarget) {
  EXPECT_THAT(sources::jobFrom("/", {"-I./arch/arm64/include", "a.c"}).flags,
              ElementsAre("-I./arch/arm64/include", "--target=aarch64-linux-gnu"));
  EXPECT_THAT(sources::jobFrom("/", {"-I./arch/x86/include", "a.c"}).flags,
              ElementsAre("-I./arch/x86/include"));
}

class Tree : public testing::Test {
protected:
  [[nodiscard]] const fs::path& root() const { return folder_.path(); }
  void put(const std::string& name, const std::string& text = "") {
    writeFile(root() / name, text);
  }

  void putBuiltKernel(const std::string& config) {
    put("Makefile", "include " + (root() / "source/Makefile").string() + "\n");
    put(".config", "CONFIG_X86_64=y\nCONFIG_MODULES=y\n# CONFIG_OFF is not set\n" + config);
    put("Module.symvers");
    put("include/generated/utsrelease.h", "#define UTS_RELEASE \"6.9.0-mine\"\n");
  }

  static std::vector<std::string> names(const SourceSet& set) {
    std::vector<std::string> result;
    result.reserve(set.files.size());
    for (const auto& [name, text] : set.files) {
      result.push_back(name);
    }
    return result;
  }

private:
  TemporaryDirectory folder_;
};

TEST_F(Tree, ABuiltKernelNamesItsReleaseSourceAndModules) {
  putBuiltKernel("");
  put("modules.order", "sound/core/snd-pcm.o\n");
  put("modules.builtin", "kernel/drivers/block/virtio_blk.ko\n");
  put("sound/core/snd-pcm.ko");
  const Kernel kernel = findKernel({root()});
  EXPECT_EQ(kernel.release, "6.9.0-mine");
  EXPECT_EQ(kernel.sourceTree, root() / "source");
  EXPECT_FALSE(kernel.has("CONFIG_OFF"));

  const StockModules stock(kernel);
  EXPECT_EQ(stock.file("snd_pcm"), root() / "sound/core/snd-pcm.ko");
  EXPECT_EQ(stock.sourceFolder("snd-pcm"), "sound/core");
  EXPECT_THAT(failureOf([&] { std::ignore = stock.file("virtio_blk"); }),
              HasSubstr("is built into"));
  EXPECT_THAT(failureOf([&] { std::ignore = stock.file("snd-pmc"); }),
              HasSubstr("Did you mean snd-pcm?"));
}

TEST_F(Tree, RefusesUnbuiltAndRandstructKernels) {
  EXPECT_THAT(failureOf([&] { findKernel({root()}); }), HasSubstr("is not a built kernel tree"));
  putBuiltKernel("CONFIG_RANDSTRUCT=y\n");
  EXPECT_THAT(failureOf([&] { findKernel({root()}); }), HasSubstr("CONFIG_RANDSTRUCT_NONE"));
}

TEST_F(Tree, NamesEveryOptionThatAKernelLacks) {
  putBuiltKernel("CONFIG_LOADABLE=m\n");
  const Kernel kernel = findKernel({root()});
  EXPECT_THAT(failureOf([&] {
                requireOptions(kernel, "it", {"CONFIG_OFF", "CONFIG_LOADABLE", "CONFIG_X"});
              }),
              HasSubstr("without CONFIG_OFF, CONFIG_X, which it needs"));
}

TEST_F(Tree, AProfileFileIsKnownByItsExtensionInAnyCase) {
  for (const char* name : {"e100.toml", "e100.TOML"}) {
    put(name, "format = 1\nsources = ['a.c']\n");
    EXPECT_THAT(findProfile(root() / name).value_or(Profile{}).modules, ElementsAre("e100"));
  }
}

TEST_F(Tree, ADirectoryIsTakenWithoutStaleProducts) {
  put("Makefile", "obj-m += a.o\r\n");
  for (const char* name :
       {"a.c", "a.o", "a.ko", "a.mod.c", ".a.o.cmd", "Module.symvers", ".git/HEAD", "sub/b.h"}) {
    put(name);
  }
  fs::create_directory_symlink("..", root() / "sub/loop");
  fs::create_symlink("nowhere", root() / "dangling");
  const SourceSet set = directorySources(root(), {});
  EXPECT_THAT(names(set), ElementsAre("Makefile", "a.c", "sub/b.h"));
  EXPECT_EQ(set.files.at("Makefile"), "obj-m += a.o\n");
}

TEST_F(Tree, ADirectoryBringsTheNeighboursThatItNames) {
  put("driver/Kbuild", "obj-m += a.o\nccflags-y += -I$(src)/../include\n");
  put("driver/a.c", "#include \"../shared.h\"\n");
  put("shared.h");
  put("include/api.h");
  put("unrelated.c");
  EXPECT_THAT(names(directorySources(root() / "driver", {})),
              ElementsAre("../include/api.h", "../shared.h", "Kbuild", "a.c"));
}

TEST_F(Tree, AnOptionIsSetOnlyWhenNothingWouldBeBuilt) {
  put("Makefile", "obj-$(CONFIG_MINE) += a.o\nobj-$(CONFIG_EXTRA) += b.o\n");
  Kernel kernel;
  EXPECT_THAT(directorySources(root(), kernel).makeVariables,
              ElementsAre("CONFIG_MINE=m", "CONFIG_EXTRA=m"));
  kernel.config["CONFIG_MINE"] = "m";
  EXPECT_THAT(directorySources(root(), kernel).makeVariables, ElementsAre());
}

TEST_F(Tree, InTreeMakefilesBuildOnlyTheRequestedModules) {
  put("drivers/x/Makefile",
      "obj-$(CONFIG_A) += other.o \\\n x-core.o\nccflags-y += -I$(srctree)/$(src)\n");
  put("drivers/x/core.c");
  put("drivers/x/chip/Makefile", "obj-$(CONFIG_B) += chip.o\n");
  put("drivers/x/chip/chip.c", "#include \"../x.h\"\n");
  put("drivers/x/x.h");
  const SourceSet set = inTreeSources(
      root(),
      {{"drivers/x/*.c", "drivers/x/chip", "drivers/moved.c"}, {"x_core", "chip"}, {"CONFIG_B=m"}});
  EXPECT_TRUE(set.files.contains("drivers/x/x.h"));
  EXPECT_THAT(set.files.at("Kbuild"), HasSubstr("obj-m := drivers/x/\n"));
  EXPECT_THAT(set.files.at("drivers/x/Kbuild"),
              EndsWith("-I$(src)\n\nobj-y :=\nobj-m := chip/ x-core.o\n"));
  EXPECT_THAT(set.files.at("include/trace/events/lockgap_kconfig.h"),
              HasSubstr("#define CONFIG_B_MODULE 1"));

  EXPECT_THAT(failureOf([&] { inTreeSources(root(), {{"drivers/x"}, {"absent"}, {}}); }),
              HasSubstr("a module named 'absent'"));
  EXPECT_THAT(failureOf([&] { inTreeSources(root(), {{"drivers/y"}, {"chip"}, {}}); }),
              HasSubstr("none of drivers/y"));
}

} // namespace
} // namespace lockgap
