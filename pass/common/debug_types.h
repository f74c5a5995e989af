#pragma once

#include "analyzer/base/knowledge/knowledge.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>

#include <cstdint>
#include <optional>
#include <string>

namespace lockgap::pass {

/// Some bits of an object.
struct Extent {
  std::uint64_t offset = 0;
  /// 0 asks for the outermost thing that starts at the offset.
  std::uint64_t size = 0;
};

/// What the source calls the memory behind a pointer.
struct Field {
  /// The innermost named struct, or a global.
  std::string owner;
  /// The members from there on, joined by dots.
  std::string path;
  const llvm::DIType* ownerType = nullptr;
  std::uint64_t sizeInBytes = 0;
  knowledge::TypeKind kind = knowledge::TypeKind::Ordinary;
  bool isBitField = false;
  /// A bool, an enum or a bit-field.
  bool hasFewValues = false;
  /// Part of a list node, or of another of the types that names stop at.
  bool isLink = false;
  /// Only the type of a list node or of a bare pointer: a caller may know which one it is.
  bool isVague = true;

  [[nodiscard]] std::string name() const { return path.empty() ? owner : owner + "." + path; }
  /// Takes in that the memory lies within a struct of this name.
  void noteEnclosing(llvm::StringRef type);
};

struct Member {
  std::uint64_t offsetInBytes = 0;
  std::uint64_t sizeInBytes = 0;
  /// For a bit-field: which bits of those bytes.
  std::optional<Extent> bits;
};

/// The structs of one file, as its debug info describes them.
class DebugTypes {
public:
  explicit DebugTypes(const llvm::Module& module);

  [[nodiscard]] const llvm::DICompositeType* find(llvm::StringRef name) const;
  [[nodiscard]] const llvm::StringMap<const llvm::DICompositeType*>& records() const {
    return byName_;
  }
  /// Nothing for the type of an anonymous struct.
  [[nodiscard]] const llvm::DICompositeType* find(const llvm::StructType& type) const;
  /// The tag, or the typedef of a struct that has none.
  [[nodiscard]] llvm::StringRef nameOf(const llvm::DIType* type) const;
  /// Takes `struct.member`.
  [[nodiscard]] std::optional<Member> member(llvm::StringRef qualifiedName) const;
  /// Extends `field`, which names an object of `type`, down to the member that has `extent`.
  [[nodiscard]] Field narrow(Field field, const llvm::DIType* type, Extent extent) const;
  /// The struct's own member at that bit, however much that contains.
  [[nodiscard]] Field memberAt(const llvm::DICompositeType& type, std::uint64_t offset) const;

private:
  [[nodiscard]] Field narrowToMember(const Field& field, const llvm::DICompositeType& type,
                                     Extent extent) const;

  llvm::StringMap<const llvm::DICompositeType*> byName_;
  llvm::DenseMap<const llvm::DIType*, llvm::StringRef> typedefNames_;
};

/// Nothing unless it is a struct or a union whose members are known.
const llvm::DICompositeType* asRecord(const llvm::DIType* type);
llvm::SmallVector<const llvm::DIDerivedType*> membersOf(const llvm::DICompositeType& record);

/// Without typedefs, const and volatile.
const llvm::DIType* bareType(const llvm::DIType* type);

} // namespace lockgap::pass
