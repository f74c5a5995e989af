// Which devices a driver gets, and what the guest can have done to them.

#include "analyzer/vm/devices/equipment.h"
#include "analyzer/vm/monitor.h"

#include <gmock/gmock.h>

namespace lockgap {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;

class Equipment : public testing::Test {
protected:
  bool equipModule(const std::string& module) {
    profile.modules = {module};
    return equip(profile, {module, index.aliasesOf(module)}, catalog, index);
  }

  Catalog catalog = readCatalog(WORKLOADS_FOLDER);
  const ModuleIndex index{
      "alias pci:v*d*sv*sd*bc0Csc03i30* host_pci\n"
      "alias usb:v*p*d*dc*dsc*dp*ic08isc06ip50in* disk\n"
      "alias usb:v46F4p0001* rival\n"
      "alias pci:v0000DEADd* exotic\n"
      "alias rtnl-link-gretap tunnel\nalias rtnl-link-novel tunnel\n"
      "alias hid:b0003g*v0000046Dp0000C52B pad\nalias hid:b0005g*v*p* pad\n",
      "host_pci.ko: host.ko\ndisk.ko:\nrival.ko:\nexotic.ko: glue.ko exotic_lib.ko\n"
      "glue.ko: exotic_lib.ko\n"
      "tunnel.ko:\nveth.ko:\npad.ko:\nloner.ko:\n"};
  Profile profile;
};

TEST_F(Equipment, TheShippedCatalogNamesOnlyItsOwnModels) {
  for (const DeviceModel& model : catalog.models) {
    EXPECT_TRUE(model.carrier.empty() || catalog.model(model.carrier) != nullptr) << model.name;
    for (const std::string& carried : model.carries)
      EXPECT_NE(catalog.model(carried), nullptr) << model.name;
  }
  for (const auto& [module, exception] : catalog.exceptions)
    EXPECT_TRUE(exception.device.empty() ||
                equipWith(profile, {module, {}}, exception.device, catalog, index))
        << module;
}

TEST_F(Equipment, ADeviceComesTwiceOnItsCarrierAndRivalsStayOut) {
  ASSERT_TRUE(equipModule("disk"));
  EXPECT_THAT(profile.qemu,
              AllOf(Contains(StartsWith("qemu-xhci,id=carrier0")),
                    Contains("usb-storage,id=steady0,drive=steady0-disk,bus=carrier0.0"),
                    Contains("usb-storage,id=spare0,drive=spare0-disk,bus=carrier0.0")));
  EXPECT_THAT(profile.stockModules, ElementsAre("host_pci"));
}

TEST_F(Equipment, ALibraryGetsItsUsersDeviceWithThingsPluggedIn) {
  ASSERT_TRUE(equipModule("host"));
  EXPECT_THAT(profile.qemu, AllOf(Contains(StartsWith("qemu-xhci,id=steady0")),
                                  Contains("usb-kbd,id=steady0-1,bus=steady0.0")));
  EXPECT_THAT(profile.stockModules, AllOf(Contains("host_pci"), Contains("disk")));
}

TEST_F(Equipment, HardwareThatQemuLacksIsNoDevice) {
  EXPECT_FALSE(equipModule("exotic"));
  EXPECT_FALSE(equipModule("exotic_lib"));
  catalog.keepOffered({"usb-storage"}, "x86_64");
  EXPECT_FALSE(equipModule("disk"));
}

TEST_F(Equipment, AModuleThatNamesNoHardwareMakesItsOwn) {
  EXPECT_TRUE(equipModule("loner"));
  EXPECT_THAT(profile.qemu, IsEmpty());
}

TEST_F(Equipment, EachAliasGoesToItsFirstInterface) {
  ASSERT_TRUE(equipModule("tunnel"));
  EXPECT_THAT(profile.setup,
              ElementsAre(StartsWith("upper_link 'type gre'tap'"), "lone_link 'type 'novel"));
  EXPECT_THAT(profile.stockModules, ElementsAre("veth"));
}

TEST_F(Equipment, AnAliasStaysOneWordForTheShell) {
  ASSERT_TRUE(equipModule("pad"));
  EXPECT_THAT(profile.setup, ElementsAre("hid_device 'b0003g*v0000046Dp0000C52B'"));
}

TEST(Monitor, UnplugsOnlySparesAndPlugsInWhatTheyCarried) {
  const std::vector<std::string> machine = {"-device", "host,id=steady0",
                                            "-device", "host,id=spare0",
                                            "-device", "disk,id=spare0-0,bus=spare0.0",
                                            "-netdev", "hubport,id=port"};
  EXPECT_THAT(commandsFor("unplug", machine),
              ElementsAre(R"({"arguments":{"id":"spare0"},"execute":"device_del"})"));
  EXPECT_THAT(commandsFor("plug", machine),
              ElementsAre(HasSubstr("device_add host,id=spare0"), HasSubstr("device_add disk,")));
  EXPECT_THAT(commandsFor("link-down", machine),
              ElementsAre(HasSubstr(R"("name":"port","up":false)")));
  EXPECT_THAT(commandsFor("input", machine),
              AllOf(Not(IsEmpty()), Each(HasSubstr("input-send-event"))));
  EXPECT_THAT(commandsFor("quit", machine), IsEmpty());
}

TEST(Qemu, GivesTheGuestItsSharesAndModulesOnlyToRead) {
  Machine machine;
  machine.shares = {{"/a,readonly=off", "/mnt/a"}};
  machine.moduleDisk = "/modules";
  EXPECT_THAT(
      qemuCommand(machine).arguments,
      AllOf(Contains(AllOf(HasSubstr(",readonly=on,"), testing::EndsWith("path=/a,,readonly=off"))),
            Contains(HasSubstr("id=lockgap-modules,read-only=on"))));
}

} // namespace
} // namespace lockgap
