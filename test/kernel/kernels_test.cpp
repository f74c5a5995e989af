// The names of Debian's kernels, and what an option of Kconfig depends on.

#include "analyzer/kernel/debian/offers.h"
#include "analyzer/kernel/small/kconfig.h"

#include <gmock/gmock.h>

#include <random>

namespace lockgap {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TEST(StockName, IsASeriesOrTheLatestAndMayBeRealTime) {
  for (const char* name : {"6.1", "6.12-rt", "7.3", "latest", "latest-rt"})
    EXPECT_EQ(parseStockName(name).value_or(StockName{KernelSeries{0, 0}}).text(), name);
  for (const char* name : {"", "6", "6.12.1", "-rt", "6.12-RT", "host", "6.12-rt-rt", "./6.12"})
    EXPECT_FALSE(parseStockName(name).has_value()) << name;
}

std::string offered(const std::string& package) {
  const std::optional<Offer> offer = offerOf("linux-headers-" + package, architectures().front());
  return offer ? StockName{offer->series, offer->isRealTime}.text() + " " + offer->release : "";
}

TEST(Offer, IsAGeneralOrARealTimeKernelOfTheArchitecture) {
  EXPECT_EQ(offered("6.1.0-59-amd64"), "6.1 6.1.0-59-amd64");
  EXPECT_EQ(offered("6.12.122+deb12-rt-amd64"), "6.12-rt 6.12.122+deb12-rt-amd64");
  EXPECT_EQ(offered("7.3+deb14-amd64"), "7.3 7.3+deb14-amd64");
  for (const char* other : {"amd64", "rt-amd64", "6.12-amd64", "6.12-rt-amd64", "6.1.0-59-common",
                            "6.1.0-59-cloud-amd64", "6.1.0-59-arm64", "5.10.0-30-amd64"})
    EXPECT_EQ(offered(other), "") << other;
}

Kconfig kconfigOf(std::map<std::string, std::string> files) {
  return Kconfig([&](const std::string& name) { return files[name]; });
}

TEST(Kconfig, FollowsBlocksAcrossFiles) {
  const Kconfig kconfig = kconfigOf({{"Kconfig", R"(
menuconfig NET
	bool "Networking"
if NET
menu "Drivers"
	depends on PCI && \
		HAS_DMA
source "drivers/Kconfig"
endmenu
endif
config PCI
	bool "PCI"
config HAS_DMA
	def_bool y
config ALONE
	tristate "Outside all of that"
)"},
                                     {"drivers/Kconfig", "config NIC\n\ttristate \"A card\"\n"}});
  EXPECT_THAT(kconfig.settingsFor("CONFIG_NIC"),
              ElementsAre("CONFIG_HAS_DMA=y", "CONFIG_NET=y", "CONFIG_NIC=m", "CONFIG_PCI=y"));
  EXPECT_THAT(kconfig.settingsFor("CONFIG_ALONE"), ElementsAre("CONFIG_ALONE=m"));
  EXPECT_THAT(kconfig.settingsFor("CONFIG_ABSENT"), IsEmpty());
}

TEST(Kconfig, WantsNothingThatIsOptionalOrOnlyInTheHelp) {
  const Kconfig kconfig = kconfigOf({{"Kconfig", R"(
config NIC
	tristate "A card" # depends on A
	depends on A || !A
	depends on B || B = n
	depends on !C && (D || COMPILE_TEST)
	depends on A if C
	help
	  if unsure, note that it
	  depends on C.

	  config C
comment "No card"
	depends on C
config A
config B
config C
config D
config COMPILE_TEST
)"}});
  EXPECT_THAT(kconfig.settingsFor("CONFIG_NIC"), ElementsAre("CONFIG_D=y", "CONFIG_NIC=m"));
}

TEST(Kconfig, NamesOnlyItsOwnOptionsWhateverTheOrderOfLines) {
  const std::vector<std::string> lines = {
      "config A",       "config B", "\ttristate", "\tdepends on B", "\tdepends on (A", "\tdepends",
      "if A",           "if",       "endif",      "menu \"m\"",     "endmenu",         "\thelp",
      "source Kconfig", "source",   "comment",    "  text \\",      "config",          "#"};
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    std::string text;
    for (unsigned count = random() % 12; count > 0; --count)
      text += lines[random() % lines.size()] + "\n";
    for (const std::string& setting : kconfigOf({{"Kconfig", text}}).settingsFor("CONFIG_A"))
      EXPECT_THAT(setting, testing::MatchesRegex("CONFIG_[AB]=[ym]")) << text;
  }
}

} // namespace
} // namespace lockgap
