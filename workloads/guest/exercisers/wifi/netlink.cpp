#include "wifi/netlink.h"

#include <linux/genetlink.h>

#include <array>
#include <stdexcept>
#include <string>

namespace lockgap::guest {
namespace {

int takeFamilyId(const nlattr* attribute, void* family) {
  if (mnl_attr_get_type(attribute) == CTRL_ATTR_FAMILY_ID)
    *static_cast<std::uint16_t*>(family) = mnl_attr_get_u16(attribute);
  return MNL_CB_OK;
}

int readFamily(const nlmsghdr* answer, void* family) {
  return mnl_attr_parse(answer, sizeof(genlmsghdr), takeFamilyId, family);
}

} // namespace

GenericNetlink::GenericNetlink(const char* family)
    : socket_(mnl_socket_open2(NETLINK_GENERIC, SOCK_CLOEXEC), mnl_socket_close) {
  const auto name = [&](nlmsghdr* request) {
    mnl_attr_put_strz(request, CTRL_ATTR_FAMILY_NAME, family);
  };
  if (!socket_ || !exchange(GENL_ID_CTRL, CTRL_CMD_GETFAMILY, name, false, readFamily, &family_))
    throw std::runtime_error(std::string("the kernel offers no ") + family);
}

bool GenericNetlink::exchange(std::uint8_t command, const Fill& fill, bool dump) const {
  return exchange(family_, command, fill, dump, nullptr, nullptr);
}

bool GenericNetlink::exchange(std::uint16_t family, std::uint8_t command, const Fill& fill,
                              bool dump, mnl_cb_t onAnswer, void* data) const {
  constexpr size_t largestDatagram = 32768;
  alignas(nlmsghdr) thread_local std::array<char, largestDatagram> buffer;
  nlmsghdr* request = mnl_nlmsg_put_header(buffer.data());
  request->nlmsg_type = family;
  request->nlmsg_flags = NLM_F_REQUEST | (dump ? NLM_F_DUMP : NLM_F_ACK);
  static_cast<genlmsghdr*>(mnl_nlmsg_put_extra_header(request, sizeof(genlmsghdr)))->cmd = command;
  fill(request);
  if (mnl_socket_sendto(socket_.get(), request, request->nlmsg_len) < 0)
    return false;

  int state = MNL_CB_OK;
  while (state == MNL_CB_OK) {
    const ssize_t length = mnl_socket_recvfrom(socket_.get(), buffer.data(), buffer.size());
    if (length < 0)
      return false;
    // mnl_cb_run() would give up at a dump that a change interrupted, and its rest would then pass
    // for the next answer. Nobody reads the dumps, so they need not be consistent.
    int left = static_cast<int>(length);
    for (auto* message = reinterpret_cast<nlmsghdr*>(buffer.data()); mnl_nlmsg_ok(message, left);
         message = mnl_nlmsg_next(message, &left))
      message->nlmsg_flags &= ~NLM_F_DUMP_INTR;
    state = mnl_cb_run(buffer.data(), length, 0, 0, onAnswer, data);
  }
  return state == MNL_CB_STOP;
}

} // namespace lockgap::guest
