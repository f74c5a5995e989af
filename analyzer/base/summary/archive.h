#pragma once

#include <cereal/cereal.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>

#include <cstring>
#include <optional>
#include <string>
#include <string_view>

/// cereal's binary archives, but on strings, and refusing a length that the input is too short for
/// before it is allocated. Integers are written seven bits to a byte, the lowest first.
namespace lockgap::summary {

class Writer : public cereal::OutputArchive<Writer, cereal::AllowEmptyClassElision> {
public:
  Writer() : OutputArchive(this) {}

  void put(std::uint64_t number) {
    for (; number >= 0x80U; number >>= 7U)
      bytes.push_back(static_cast<char>(number | 0x80U));
    bytes.push_back(static_cast<char>(number));
  }

  std::string bytes;
};

class Reader : public cereal::InputArchive<Reader, cereal::AllowEmptyClassElision> {
public:
  explicit Reader(std::string_view input) : InputArchive(this), rest(input) {}

  std::string_view take(size_t size) {
    if (size > rest.size())
      throw cereal::Exception("cut short");
    const std::string_view taken = rest.substr(0, size);
    rest.remove_prefix(size);
    return taken;
  }

  std::uint64_t get() {
    std::uint64_t number = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const auto byte = static_cast<unsigned char>(take(1).front());
      number |= std::uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80U)
        break;
    }
    return number;
  }

  std::string_view rest;
};

template <std::integral Number> void save(Writer& archive, const Number& number) {
  archive.put(number);
}
template <std::integral Number> void load(Reader& archive, Number& number) {
  number = static_cast<Number>(archive.get());
}

template <typename Archive, typename Value>
  requires std::same_as<Archive, Writer> || std::same_as<Archive, Reader>
void serialize(Archive& archive, cereal::NameValuePair<Value>& named) {
  archive(named.value);
}

template <typename Size> void serialize(Writer& archive, cereal::SizeTag<Size>& tag) {
  archive.put(tag.size);
}
template <typename Size> void serialize(Reader& archive, cereal::SizeTag<Size>& tag) {
  tag.size = archive.get();
  if (tag.size > archive.rest.size())
    throw cereal::Exception("cut short");
}

template <typename Data> void save(Writer& archive, const cereal::BinaryData<Data>& text) {
  archive.bytes.append(reinterpret_cast<const char*>(text.data), text.size);
}
template <typename Data> void load(Reader& archive, cereal::BinaryData<Data>& text) {
  std::memcpy(text.data, archive.take(text.size).data(), text.size);
}

template <typename Record> std::string bytesOf(const Record& record) {
  Writer archive;
  archive(record);
  return std::move(archive.bytes);
}

template <typename Record> std::optional<Record> recordOf(std::string_view bytes) {
  try {
    Reader archive(bytes);
    Record record;
    archive(record);
    return archive.rest.empty() ? std::optional(std::move(record)) : std::nullopt;
  } catch (const cereal::Exception&) {
    return std::nullopt;
  }
}

} // namespace lockgap::summary

CEREAL_SETUP_ARCHIVE_TRAITS(lockgap::summary::Reader, lockgap::summary::Writer)
