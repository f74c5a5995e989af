#include "network/interface.h"

#include <linux/if_packet.h>
#include <linux/sockios.h>
#include <sched.h>
#include <sys/socket.h>

#include <array>
#include <stdexcept>

namespace lockgap::guest {
namespace {

constexpr const char* ownNamespace = "/proc/thread-self/ns/net";

} // namespace

Interface::Interface(const std::string& location) {
  const std::filesystem::path path = location;
  name_ = path.filename();
  if (path.has_parent_path()) {
    namespace_ = Descriptor("/run/netns" / path.parent_path(), O_RDONLY);
    sysfs_ = "/run/netns-sysfs" / path.parent_path();
  } else {
    namespace_ = Descriptor(ownNamespace, O_RDONLY);
  }
  inNamespace([this] {
    // Protocol 0: the socket sends and takes ioctls, but is given no copy of the traffic.
    socket_ = Descriptor(::socket(AF_PACKET, SOCK_RAW | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    procStatistics_ = Descriptor("/proc/thread-self/net/dev", O_RDONLY);
  });
  ifreq arguments{};
  if (!namespace_.valid() || !request(SIOCGIFINDEX, arguments))
    throw std::runtime_error("there is no network interface " + location);
  index_ = arguments.ifr_ifindex;
}

std::filesystem::path Interface::sysfsDirectory() const {
  return sysfs_ / "class/net" / name_;
}

void Interface::inNamespace(const std::function<void()>& action) const {
  const Descriptor home(ownNamespace, O_RDONLY);
  ::setns(namespace_.number(), CLONE_NEWNET);
  action();
  ::setns(home.number(), CLONE_NEWNET);
}

bool Interface::request(unsigned long code, ifreq& arguments) const {
  name_.copy(arguments.ifr_name, IFNAMSIZ - 1);
  return socket_.request(code, &arguments);
}

bool Interface::ethtool(void* command) const {
  ifreq arguments{};
  arguments.ifr_data = static_cast<char*>(command);
  return request(SIOCETHTOOL, arguments);
}

bool Interface::hasFlag(short flag) const {
  ifreq arguments{};
  return request(SIOCGIFFLAGS, arguments) && (arguments.ifr_flags & flag) != 0;
}

void Interface::setFlag(short flag, bool enabled) const {
  ifreq arguments{};
  if (!request(SIOCGIFFLAGS, arguments))
    return;
  arguments.ifr_flags =
      static_cast<short>(enabled ? arguments.ifr_flags | flag : arguments.ifr_flags & ~flag);
  request(SIOCSIFFLAGS, arguments);
}

void Interface::send(std::span<const std::uint8_t> frame) const {
  sockaddr_ll destination{};
  destination.sll_family = AF_PACKET;
  destination.sll_ifindex = index_;
  ::sendto(socket_.number(), frame.data(), frame.size(), 0,
           reinterpret_cast<const sockaddr*>(&destination), sizeof destination);
}

void Interface::readProcStatistics() const {
  std::array<char, 2048> text{};
  [[maybe_unused]] const ssize_t length =
      ::pread(procStatistics_.number(), text.data(), text.size(), 0);
}

} // namespace lockgap::guest
