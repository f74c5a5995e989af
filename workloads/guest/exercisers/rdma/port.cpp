#include "rdma/port.h"

#include <span>
#include <stdexcept>

namespace lockgap::guest {
namespace {

Context openDevice(const std::string& name) {
  int count = 0;
  const std::unique_ptr<ibv_device*, VerbsDeleter<ibv_free_device_list>> devices(
      ibv_get_device_list(&count));
  for (ibv_device* device : std::span(devices.get(), static_cast<std::size_t>(count)))
    if (name == ibv_get_device_name(device))
      return Context(ibv_open_device(device));
  return nullptr;
}

} // namespace

Port::Port(const std::string& location)
    : context_(openDevice(std::filesystem::path(location).parent_path())),
      gidIndex_(std::stoi(std::filesystem::path(location).filename())) {
  if (!context_ || ibv_query_gid(context(), number, gidIndex_, &gid_) != 0)
    throw std::runtime_error("cannot open " + location +
                             "; the profile's files must include its libibverbs provider");
}

std::filesystem::path Port::sysfsDirectory() const {
  return context_->device->ibdev_path;
}

ibv_ah_attr Port::routeTo(const Port& destination) const {
  ibv_ah_attr route{};
  route.is_global = 1;
  route.port_num = number;
  route.grh.dgid = destination.gid_;
  route.grh.sgid_index = static_cast<std::uint8_t>(gidIndex_);
  route.grh.hop_limit = 1;
  return route;
}

void Port::query() const {
  ibv_device_attr device{};
  ibv_query_device(context(), &device);
  ibv_port_attr port{};
  ibv_query_port(context(), number, &port);
}

} // namespace lockgap::guest
