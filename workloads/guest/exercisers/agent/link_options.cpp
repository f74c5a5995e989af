#include "agent/link_options.h"

#include <libmnl/libmnl.h>
#include <linux/if_link.h>
#include <linux/rtnetlink.h>

#include <array>
#include <cstdint>
#include <cstring>
#include <functional>
#include <map>
#include <memory>
#include <optional>

namespace lockgap::guest {
namespace {

/// The payloads of some attributes, by their types.
using Payloads = std::map<std::uint16_t, std::string>;

Payloads payloadsIn(std::string_view bytes) {
  Payloads payloads;
  mnl_attr_parse_payload(
      bytes.data(), bytes.size(),
      [](const nlattr* attribute, void* found) {
        (*static_cast<Payloads*>(found))[mnl_attr_get_type(attribute)].assign(
            static_cast<const char*>(mnl_attr_get_payload(attribute)),
            mnl_attr_get_payload_len(attribute));
        return MNL_CB_OK;
      },
      &payloads);
  return payloads;
}

/// Sends one message about a link, and returns the attributes of the answer.
std::optional<Payloads> askAboutLink(std::uint16_t type, const std::string& name,
                                     const std::function<void(nlmsghdr*)>& addMore) {
  alignas(nlmsghdr) std::array<char, 16384> buffer{};
  nlmsghdr* message = mnl_nlmsg_put_header(buffer.data());
  message->nlmsg_type = type;
  message->nlmsg_flags = NLM_F_REQUEST | (type == RTM_GETLINK ? 0 : NLM_F_ACK);
  mnl_nlmsg_put_extra_header(message, sizeof(ifinfomsg));
  mnl_attr_put_strz(message, IFLA_IFNAME, name.c_str());
  addMore(message);
  const std::unique_ptr<mnl_socket, int (*)(mnl_socket*)> socket(mnl_socket_open(NETLINK_ROUTE),
                                                                 mnl_socket_close);
  if (!socket || mnl_socket_sendto(socket.get(), message, message->nlmsg_len) < 0 ||
      mnl_socket_recvfrom(socket.get(), buffer.data(), buffer.size()) < 0)
    return std::nullopt;
  if (message->nlmsg_type == NLMSG_ERROR) {
    errno = -static_cast<const nlmsgerr*>(mnl_nlmsg_get_payload(message))->error;
    return errno == 0 ? std::optional(Payloads()) : std::nullopt;
  }
  return payloadsIn(
      {static_cast<const char*>(mnl_nlmsg_get_payload_offset(message, sizeof(ifinfomsg))),
       static_cast<const char*>(mnl_nlmsg_get_payload_tail(message))});
}

struct Link {
  explicit Link(const std::filesystem::path& interface) : name(interface.filename()) {
    Payloads about = payloadsIn(
        askAboutLink(RTM_GETLINK, name, [](nlmsghdr*) {}).value_or(Payloads())[IFLA_LINKINFO]);
    kind = about[IFLA_INFO_KIND];
    options = payloadsIn(about[IFLA_INFO_DATA]);
  }

  [[nodiscard]] bool change(const Payloads& changed) const {
    const auto addOptions = [&](nlmsghdr* message) {
      nlattr* about = mnl_attr_nest_start(message, IFLA_LINKINFO);
      mnl_attr_put(message, IFLA_INFO_KIND, kind.size(), kind.data());
      nlattr* data = mnl_attr_nest_start(message, IFLA_INFO_DATA);
      for (const auto& [type, payload] : changed)
        mnl_attr_put(message, type, payload.size(), payload.data());
      mnl_attr_nest_end(message, data);
      mnl_attr_nest_end(message, about);
    };
    return askAboutLink(RTM_NEWLINK, name, addOptions).has_value();
  }

  std::string name;
  std::string kind;
  Payloads options;
};

std::uint16_t typeOfOption(const std::filesystem::path& file) {
  return std::strtoul(file.filename().c_str(), nullptr, 10);
}

} // namespace

std::vector<std::filesystem::path> linkOptionsOf(const std::filesystem::path& interface) {
  std::vector<std::filesystem::path> files;
  for (const Link link(interface); const auto& [type, payload] : link.options) {
    if (!payload.empty() && payload.size() <= sizeof(std::uint64_t))
      files.push_back(interface / "netlink" / std::to_string(type));
  }
  return files;
}

bool isLinkOption(const std::filesystem::path& file) {
  return file.native().starts_with("/sys/class/net/") && file.parent_path().filename() == "netlink";
}

std::string readLinkOption(const std::filesystem::path& file) {
  const std::string payload = Link(file.parent_path().parent_path()).options[typeOfOption(file)];
  std::int64_t value = 0;
  std::memcpy(&value, payload.data(), std::min(payload.size(), sizeof value));
  return payload.empty() ? "" : std::to_string(value);
}

bool writeLinkOption(const std::filesystem::path& file, const std::string& text) {
  Link link(file.parent_path().parent_path());
  const std::uint16_t type = typeOfOption(file);
  const std::int64_t value = std::strtoll(text.c_str(), nullptr, 10);
  std::string& payload = link.options[type];
  std::memcpy(payload.data(), &value, std::min(payload.size(), sizeof value));
  // Tunnels clear what a change leaves out, and other kinds refuse what cannot be changed.
  return link.change(link.options) || link.change({{type, payload}});
}

} // namespace lockgap::guest
