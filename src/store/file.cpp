#include "store/file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <random>
#include <system_error>

#include "core/throw_error.h"

namespace kinema {

File::File(int descriptor, int flags, std::string name) : name_(std::move(name)) {
  const int access_mode = flags & O_ACCMODE;
  const std::string_view operation = access_mode == O_RDONLY ? "read" : "write";
  check_success(descriptor >= 0, operation);
  stream_.reset(fdopen(descriptor, access_mode == O_RDONLY ? "r"
                                   : access_mode == O_RDWR ? "r+"
                                                           : "w"));
  if (!stream_) close(descriptor);
  check_success(stream_ != nullptr, operation);
}

File File::open(const std::filesystem::path& path, int flags, std::string name) {
  if (name.empty()) name = path.string();
  return {::open(path.c_str(), flags | O_CLOEXEC, 0666), flags, std::move(name)};
}

File File::duplicate(int descriptor, std::string name) {
  return {fcntl(descriptor, F_DUPFD_CLOEXEC, 0), O_WRONLY, std::move(name)};
}

File File::create_anonymous(const std::filesystem::path& directory, std::string name) {
  const int anonymous_descriptor = ::open(directory.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
  if (anonymous_descriptor >= 0) return {anonymous_descriptor, O_RDWR, std::move(name)};
  // Fallback without O_TMPFILE, as on NFS: the file is briefly linked, so a killed process may
  // orphan it.
  std::string path = directory / ".kinema-XXXXXX";
  File file(mkostemp(path.data(), O_CLOEXEC), O_RDWR, std::move(name));
  unlink(path.c_str());
  return file;
}

File File::create_in_memory(std::string name) {
  return {memfd_create("kinema", MFD_CLOEXEC), O_RDWR, std::move(name)};
}

void File::check_success(bool succeeded, std::string_view operation) const {
  if (!succeeded)
    throw_error(ErrorCode::kIo, "cannot {} {}: {}", operation, name_,
                std::generic_category().message(errno));
}

void File::write(Bytes bytes) {
  check_success(bytes.empty() || std::fwrite(bytes.data(), bytes.size(), 1, stream_.get()) == 1,
                "write");
}

void File::read(std::span<std::byte> bytes) {
  if (bytes.empty() || std::fread(bytes.data(), bytes.size(), 1, stream_.get()) == 1) return;
  check_success(std::ferror(stream_.get()) == 0, "read");
  throw_error(ErrorCode::kIo, "cannot read {}: unexpected end of file", name_);
}

void File::seek(std::uint64_t offset) {
  flush();
  check_success(fseeko(stream_.get(), static_cast<off_t>(offset), SEEK_SET) == 0, "seek in");
}

std::uint64_t File::get_position() const { return ftello(stream_.get()); }

std::uint64_t File::get_size() {
  flush();
  struct stat status {};
  check_success(fstat(descriptor(), &status) == 0, "read");
  return status.st_size;
}

void File::flush() { check_success(std::fflush(stream_.get()) == 0, "write"); }

void File::sync() {
  flush();
  // Some file systems do not support fsync; that is not treated as an error.
  check_success(fsync(descriptor()) == 0 || errno == EINVAL || errno == ENOTSUP, "write");
}

std::string generate_unique_token() {
  std::random_device random_device;
  return fmt::format("{:08x}{:08x}", random_device(), random_device());
}

}  // namespace kinema
