#include "store/provenance.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/xattr.h>

#include <array>

#include "store/digest.h"

namespace kinema {
namespace {

constexpr char kProvenanceAttribute[] = "user.kinema.output";

std::string format_provenance(OutputKind kind, const Digest& content) {
  return fmt::format("{} {}", static_cast<int>(kind), content.to_hex());
}

/// Empty if the attribute is absent.
std::string read_provenance(const std::filesystem::path& path) {
  std::array<char, 64> value{};
  const ssize_t size = getxattr(path.c_str(), kProvenanceAttribute, value.data(), value.size());
  return {value.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0))};
}

/// Nobody edits a model, so its manifest identifies it even after a copy has lost the attribute.
bool is_model_file(const std::filesystem::path& path) {
  File file = File::open(path, O_RDONLY);
  std::string prefix(std::min<std::uint64_t>(file.get_size(), 256), '\0');
  file.read(std::as_writable_bytes(std::span(prefix)));
  return prefix.starts_with("PK") && prefix.find("\"kinema-model\"") != std::string::npos;
}

}  // namespace

void record_provenance(File& file, OutputKind kind) {
  const std::string value = format_provenance(kind, hash_file(file));
  fsetxattr(file.descriptor(), kProvenanceAttribute, value.data(), value.size(), 0);
}

Provenance get_provenance(const std::filesystem::path& path) {
  const std::string value = read_provenance(path);
  if (value.empty()) return Provenance::kUnknown;
  return value.ends_with(hash_content(path).to_hex()) ? Provenance::kUnmodifiedOutput
                                                      : Provenance::kModifiedOutput;
}

bool is_replaceable(const std::filesystem::path& path, OutputKind kind) {
  std::error_code absent;
  if (!is_regular_file(path, absent) || is_empty(path, absent)) return true;
  if (kind == OutputKind::kModel && is_model_file(path)) return true;
  const std::string value = read_provenance(path);
  return !value.empty() && value == format_provenance(kind, hash_content(path));
}

}  // namespace kinema
