#include "sound/mixer.h"

#include "common/random.h"

#include <algorithm>
#include <array>
#include <span>

namespace lockgap::guest {
namespace {

template <typename Value, std::size_t Capacity, typename Bound>
void fillAtRandom(std::span<Value, Capacity> values, std::size_t count, Bound lowest,
                  Bound highest) {
  for (Value& value : values.first(std::min(count, Capacity)))
    value = static_cast<Value>(randomBetween(lowest, std::max(lowest, highest)));
}

/// Opaque bytes stay as they were read: there is no telling which values are valid.
void randomize(snd_ctl_elem_value& element, const snd_ctl_elem_info& info) {
  auto& value = element.value;
  switch (info.type) {
  case SNDRV_CTL_ELEM_TYPE_BOOLEAN:
    fillAtRandom(std::span(value.integer.value), info.count, 0, 1);
    break;
  case SNDRV_CTL_ELEM_TYPE_INTEGER:
    fillAtRandom(std::span(value.integer.value), info.count, info.value.integer.min,
                 info.value.integer.max);
    break;
  case SNDRV_CTL_ELEM_TYPE_INTEGER64:
    fillAtRandom(std::span(value.integer64.value), info.count, info.value.integer64.min,
                 info.value.integer64.max);
    break;
  case SNDRV_CTL_ELEM_TYPE_ENUMERATED:
    fillAtRandom(std::span(value.enumerated.item), info.count, 0U,
                 std::max(info.value.enumerated.items, 1U) - 1);
    break;
  case SNDRV_CTL_ELEM_TYPE_IEC958:
    fillAtRandom(std::span(value.iec958.status), 4, 0, 0xff);
    break;
  default:
    break;
  }
}

void readScale(const Card& card, const snd_ctl_elem_id& id) {
  // Laid out as snd_ctl_tlv: the control, the room in bytes, then the room.
  constexpr unsigned roomWords = 64;
  std::array<unsigned, 2 + roomWords> scale{id.numid, roomWords * sizeof(unsigned)};
  card.control().request(SNDRV_CTL_IOCTL_TLV_READ, scale.data());
}

} // namespace

std::vector<snd_ctl_elem_id> listControls(const Card& card) {
  snd_ctl_elem_list list{};
  card.control().request(SNDRV_CTL_IOCTL_ELEM_LIST, &list);
  std::vector<snd_ctl_elem_id> ids(list.count);
  list.space = list.count;
  list.pids = ids.data();
  card.control().request(SNDRV_CTL_IOCTL_ELEM_LIST, &list);
  ids.resize(list.used);
  return ids;
}

void exerciseControl(const Card& card, const snd_ctl_elem_id& id) {
  snd_ctl_elem_info info{};
  info.id = id;
  if (!card.control().request(SNDRV_CTL_IOCTL_ELEM_INFO, &info))
    return;
  snd_ctl_elem_value element{};
  element.id = id;
  card.control().request(SNDRV_CTL_IOCTL_ELEM_READ, &element);
  if ((info.access & SNDRV_CTL_ELEM_ACCESS_TLV_READ) != 0)
    readScale(card, id);
  if ((info.access & SNDRV_CTL_ELEM_ACCESS_WRITE) != 0) {
    randomize(element, info);
    card.control().request(SNDRV_CTL_IOCTL_ELEM_WRITE, &element);
  }
}

} // namespace lockgap::guest
