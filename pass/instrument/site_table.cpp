#include "pass/instrument/site_table.h"

#include "pass/common/object_values.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Base64.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/xxhash.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace lockgap::pass {
using namespace llvm;
namespace {

// The types built below spell these structs out.
static_assert(sizeof(lockgap_site) == 40 && offsetof(lockgap_site, flags) == 28 &&
              offsetof(lockgap_site, lead) == 29 && offsetof(lockgap_site, turn) == 30);
static_assert(offsetof(lockgap_callback, text) == 16 && sizeof(lockgap_binding) == 24);
static_assert(sizeof(lockgap_unit) == 56 && offsetof(lockgap_unit, sites) == 24);

constexpr int descriptionFormat = 2;
/// modpost lets this section point at __init functions.
constexpr const char* dataSection = ".ref.data";

std::string validText(StringRef text) {
  return json::isUTF8(text) ? text.str() : json::fixUTF8(text);
}

} // namespace

Constant* SiteTable::GrowingArray::add(ArrayRef<Constant*> fields) {
  Constant* index = ConstantInt::get(Type::getInt64Ty(element->getContext()), elements.size());
  elements.push_back(ConstantStruct::get(element, fields));
  return ConstantExpr::getGetElementPtr(element, placeholder, index);
}

Constant* SiteTable::GrowingArray::emit(StringRef name) {
  auto* type = ArrayType::get(element, elements.size());
  auto* array =
      new GlobalVariable(*placeholder->getParent(), type, false, GlobalValue::PrivateLinkage,
                         ConstantArray::get(type, elements), name);
  array->setSection(dataSection);
  array->setAlignment(Align(16));
  placeholder->replaceAllUsesWith(array);
  placeholder->eraseFromParent();
  return array;
}

SiteTable::GrowingArray SiteTable::makeArray(ArrayRef<Type*> fields) {
  StructType* element = StructType::get(module_.getContext(), fields);
  return {element,
          new GlobalVariable(module_, element, false, GlobalValue::ExternalLinkage, nullptr),
          {}};
}

SiteTable::SiteTable(Module& module, SourceFiles& files)
    : module_(module), files_(files), constants_(module.getContext()) {
  Type* byte = constants_.getInt8Ty();
  Type* pointer = constants_.getPtrTy();
  // The arrays of bytes are the runtime's, and start as zeros.
  sites_ = makeArray({ArrayType::get(byte, offsetof(lockgap_site, flags)), byte, byte, byte,
                      ArrayType::get(byte, sizeof(lockgap_site) - offsetof(lockgap_site, unused))});
  callbacks_ = makeArray(
      {pointer, pointer,
       ArrayType::get(byte, sizeof(lockgap_callback) - offsetof(lockgap_callback, text))});
  bindings_ = makeArray({pointer, pointer, pointer});
}

Constant* SiteTable::add(json::Object description, std::uint8_t flags, std::uint8_t lead,
                         std::uint8_t turn) {
  descriptions_.push_back(std::move(description));
  const ArrayRef<Type*> types = sites_.element->elements();
  return sites_.add({Constant::getNullValue(types.front()), constants_.getInt8(flags),
                     constants_.getInt8(lead), constants_.getInt8(turn),
                     Constant::getNullValue(types.back())});
}

json::Value SiteTable::frame(const DISubprogram& function, const DIFile* file, unsigned line) {
  const SourceFile source = files_.describe(file);
  const auto [entry, added] = fileIndices_.try_emplace(source.name, fileDescriptions_.size());
  if (added) {
    json::Object description{{"name", validText(source.name)}};
    if (source.isKernelHeader)
      description["kernel"] = true;
    else
      description["crc32"] = source.crc32;
    fileDescriptions_.push_back(std::move(description));
  }
  return json::Array{validText(function.getName()), entry->second, line};
}

json::Array SiteTable::framesOf(const DILocation* position) {
  json::Array frames;
  for (; position != nullptr; position = position->getInlinedAt())
    frames.push_back(
        frame(*position->getScope()->getSubprogram(), position->getFile(), position->getLine()));
  return frames;
}

Constant* SiteTable::addFunction(const Function& function) {
  json::Array frames;
  if (const DISubprogram* source = function.getSubprogram())
    frames.push_back(frame(*source, source->getFile(), source->getLine()));
  return add(json::Object{{"kind", "function"}, {"frames", std::move(frames)}}, 0, 0);
}

Constant* SiteTable::addCall(const Call& call) {
  json::Object description{{"kind", "call"}, {"frames", framesOf(call.instruction->getDebugLoc())}};
  json::Array arguments;
  for (const auto& [position, name] : call.argumentNames)
    arguments.push_back(json::Array{position, validText(name)});
  if (!arguments.empty())
    description["arguments"] = std::move(arguments);
  return add(std::move(description), call.instruction->isIndirectCall() ? 0 : LOCKGAP_SITE_DIRECT,
             0);
}

Constant* SiteTable::addAccess(const Marker& marker, std::uint8_t lead) {
  const Note& note = marker.note;
  Traits traits = note.traits;
  if ((note.flags & LOCKGAP_SITE_MARKED) != 0)
    traits.add(Trait::Marked);
  if (note.field.kind == knowledge::TypeKind::Statistics)
    traits.add(Trait::Statistics);
  if (note.field.isVague)
    traits.add(Trait::Vague);

  json::Object description{{"kind", (note.flags & LOCKGAP_SITE_WRITE) != 0 ? "write" : "read"},
                           {"name", validText(note.field.name())},
                           {"frames", framesOf(marker.call->getDebugLoc())},
                           {"traits", traits.words()}};
  if (const auto* size = dyn_cast<ConstantInt>(marker.amount()))
    description["size"] = size->getZExtValue();
  if (note.parameter)
    description["parameter"] = *note.parameter;
  if (note.field.isBitField)
    description["bits"] = json::Array{note.bits.offset, note.bits.size};
  const bool isTolerated = traits.has(Trait::Statistics) || traits.has(Trait::Awaited);
  return add(std::move(description),
             note.flags | (isTolerated ? LOCKGAP_SITE_TOLERATED : 0) |
                 (traits.has(Trait::Frees) ? LOCKGAP_SITE_FREES : 0),
             lead);
}

Constant* SiteTable::addLock(const Note& note, const Value* bit, const DILocation* position) {
  const knowledge::Effect& effect = note.effect;
  const std::uint8_t flags = effect.lockFlags;
  std::string name = effect.object.name().empty() ? note.field.name() : effect.object.name();
  if (effect.amount.root != knowledge::Object::Root::None && isa<ConstantInt>(bit))
    name += " bit " + std::to_string(cast<ConstantInt>(bit)->getZExtValue());
  json::Object description{
      {"kind", "lock"}, {"name", validText(name)}, {"frames", framesOf(position)}};
  if (note.parameter && effect.object.name().empty())
    description["parameter"] = *note.parameter;
  Traits traits;
  if (effect.object.root == knowledge::Object::Root::None)
    traits.add(Trait::AnyInstance);
  if ((flags & LOCKGAP_LOCK_UNCHECKED) != 0)
    traits.add(Trait::Unchecked);
  if (!traits.empty())
    description["traits"] = traits.words();
  // The read side of a lock is another class, since it excludes less.
  const std::uint64_t lockClass = keyOfName(name) + (flags & LOCKGAP_LOCK_SHARED);
  return add(std::move(description), flags, 0, 1 + lockClass % LOCKGAP_MAX_TURN);
}

Constant* SiteTable::addCallback(Function& function, Constant* site) {
  return callbacks_.add(
      {site, &function, Constant::getNullValue(callbacks_.element->elements().back())});
}

void SiteTable::addBinding(const Binding& binding, Function& function, Function* model) {
  json::Object description{{"kind", "slot"}, {"name", binding.callback}};
  if (binding.rule != nullptr && binding.rule->isComplete)
    description["traits"] = Traits{Trait::Known}.words();
  Constant* null = ConstantPointerNull::get(constants_.getPtrTy());
  bindings_.add({add(std::move(description), 0, 0), &function, model != nullptr ? model : null});
}

/// Of the source and the sites, not of where they were built.
std::uint64_t SiteTable::hash() const {
  return xxh3_64bits(formatv("{0}{1}", json::Value(json::Array(fileDescriptions_)),
                             json::Value(json::Array(descriptions_)))
                         .str());
}

void SiteTable::finish(StringRef summary, json::Object inputs) {
  const std::uint64_t unitHash = hash();
  const std::vector<Constant*> fields = {
      constants_.getInt32(LOCKGAP_ABI_VERSION), constants_.getInt32(sites_.elements.size()),
      constants_.getInt32(callbacks_.elements.size()),
      constants_.getInt32(bindings_.elements.size()), constants_.getInt64(unitHash)};
  // The sites go last: the other two arrays point into them.
  Constant* bindings = bindings_.emit("lockgap.bindings");
  Constant* callbacks = callbacks_.emit("lockgap.callbacks");
  Constant* sites = sites_.emit("lockgap.sites");
  if (descriptions_.empty()) {
    for (Constant* array : {bindings, callbacks, sites})
      cast<GlobalVariable>(array)->eraseFromParent();
    return;
  }

  std::vector<Constant*> unitFields = fields;
  unitFields.insert(unitFields.end(),
                    {sites, callbacks, bindings,
                     constants_.CreateGlobalString(files_.moduleDirectory(), "", 0, &module_)});
  Constant* contents = ConstantStruct::getAnon(unitFields);
  auto* unit = new GlobalVariable(module_, contents->getType(), false, GlobalValue::InternalLinkage,
                                  contents, LOCKGAP_UNIT_SYMBOL);
  unit->setSection(dataSection);
  appendToCompilerUsed(module_, {unit});

  json::Object description{{"format", descriptionFormat},
                           {"hash", utohexstr(unitHash, true, 16)},
                           {"root", validText(files_.sourceRoot())},
                           {"files", std::move(fileDescriptions_)},
                           {"sites", std::move(descriptions_)},
                           {"summary", encodeBase64(summary)}};
  if (!inputs.empty())
    description["inputs"] = std::move(inputs);
  // A global would be loaded with the module. Only assembly can make a section that is not.
  std::string assembly;
  raw_string_ostream out(assembly);
  out << ".pushsection " LOCKGAP_SITES_SECTION ",\"\",@progbits\n.ascii \"";
  out.write_escaped(formatv("{0}\n", json::Value(std::move(description))).str());
  out << "\"\n.popsection";
  module_.appendModuleInlineAsm(assembly);
}

} // namespace lockgap::pass
