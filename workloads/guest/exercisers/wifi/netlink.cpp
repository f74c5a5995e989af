#include "wifi/netlink.h"

#include <linux/genetlink.h>
#include <linux/netlink.h>
#include <sys/socket.h>

#include <array>
#include <cstring>

namespace lockgap::guest {
namespace {

using Bytes = std::span<const std::byte>;

struct Headers {
  nlmsghdr netlink;
  genlmsghdr generic;
};

template <typename Value> void append(std::vector<std::byte>& bytes, const Value& value) {
  const std::size_t offset = bytes.size();
  bytes.resize(offset + sizeof value);
  std::memcpy(&bytes[offset], &value, sizeof value);
}

template <typename Value> Value readAt(Bytes bytes, std::size_t offset) {
  Value value{};
  if (offset + sizeof value <= bytes.size())
    std::memcpy(&value, &bytes[offset], sizeof value);
  return value;
}

bool send(const Descriptor& socket, NetlinkRequest request, int flags, Bytes attributes) {
  Headers headers{};
  headers.netlink.nlmsg_len = static_cast<std::uint32_t>(sizeof headers + attributes.size());
  headers.netlink.nlmsg_type = request.family;
  headers.netlink.nlmsg_flags = static_cast<std::uint16_t>(NLM_F_REQUEST | flags);
  headers.generic.cmd = request.command;
  std::vector<std::byte> message;
  append(message, headers);
  message.insert(message.end(), attributes.begin(), attributes.end());
  return ::send(socket.number(), message.data(), message.size(), 0) >= 0;
}

/// The next datagram, valid until this thread's next call; empty on an error.
Bytes receive(const Descriptor& socket) {
  thread_local std::array<std::byte, 32768> buffer;
  const ssize_t length = ::recv(socket.number(), buffer.data(), buffer.size(), 0);
  return Bytes(buffer).first(length < 0 ? 0 : static_cast<std::size_t>(length));
}

} // namespace

Attributes& Attributes::addBytes(std::uint16_t type, Bytes payload) {
  append(bytes_, nlattr{static_cast<std::uint16_t>(sizeof(nlattr) + payload.size()), type});
  bytes_.insert(bytes_.end(), payload.begin(), payload.end());
  bytes_.resize(NLA_ALIGN(bytes_.size()));
  return *this;
}

Attributes& Attributes::nest(std::uint16_t type, const Attributes& inner) {
  return addBytes(type | NLA_F_NESTED, inner.bytes());
}

bool exchange(const Descriptor& socket, NetlinkRequest request, const Attributes& attributes) {
  if (!send(socket, request, request.dump ? NLM_F_DUMP : NLM_F_ACK, attributes.bytes()))
    return false;
  for (Bytes answer = receive(socket); !answer.empty(); answer = receive(socket))
    for (std::size_t offset = 0; offset < answer.size();) {
      const auto header = readAt<nlmsghdr>(answer, offset);
      if (header.nlmsg_type == NLMSG_DONE || header.nlmsg_type == NLMSG_ERROR)
        return readAt<int>(answer, offset + sizeof header) == 0;
      offset += NLMSG_ALIGN(header.nlmsg_len);
    }
  return false;
}

std::uint16_t resolveFamily(const Descriptor& socket, std::span<const char> terminatedName) {
  Attributes name;
  name.addBytes(CTRL_ATTR_FAMILY_NAME, std::as_bytes(terminatedName));
  if (!send(socket, {.family = GENL_ID_CTRL, .command = CTRL_CMD_GETFAMILY}, 0, name.bytes()))
    return 0;
  const Bytes answer = receive(socket);
  if (readAt<nlmsghdr>(answer, 0).nlmsg_type != GENL_ID_CTRL)
    return 0;
  for (std::size_t offset = sizeof(Headers); offset < answer.size();) {
    const auto attribute = readAt<nlattr>(answer, offset);
    if (attribute.nla_type == CTRL_ATTR_FAMILY_ID)
      return readAt<std::uint16_t>(answer, offset + sizeof attribute);
    offset += NLA_ALIGN(attribute.nla_len);
  }
  return 0;
}

} // namespace lockgap::guest
