#include "store/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <streambuf>

#include "core/throw_error.h"
#include "store/provenance.h"

namespace kinema {
namespace {

namespace fs = std::filesystem;

/// Returns the regular file, existing or not, that writing to `path` replaces. Empty for a stream.
fs::path resolve_target_path(fs::path path) {
  if (path.empty()) throw_error(ErrorCode::kInvalidArgument, "the output path is empty");
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (!fs::status_known(status))
    throw_error(ErrorCode::kIo, "cannot write {}: {}", path.string(), error.message());
  if (fs::is_directory(status) || !path.has_filename()) {
    throw_error(ErrorCode::kIo, "cannot write {}: the path is a directory, expected a file",
                path.string());
  }
  if (is_standard_output(path)) return {};
  if (fs::exists(status) && access(path.c_str(), W_OK) != 0) {
    throw_error(ErrorCode::kIo, "cannot write {}: it is write-protected", path.string());
  }
  if (fs::is_other(status)) return {};
  while (fs::is_symlink(path, error)) path = path.parent_path() / fs::read_symlink(path);
  return fs::absolute(path);
}

fs::path make_temporary_path(const fs::path& output) {
  return output.parent_path() / fmt::format(".kinema-{}.partial", generate_unique_token());
}

std::string get_descriptor_path(const File& file) {
  return fmt::format("/proc/self/fd/{}", file.descriptor());
}

/// Creates an O_TMPFILE file in the directory of `output`; it is removed even if the process is
/// killed. Returns nullopt if it cannot be created, or could not be linked later.
std::optional<File> try_create_anonymous_file(const fs::path& output, std::string name) {
  try {
    File file = File::open(output.parent_path(), O_TMPFILE | O_RDWR, std::move(name));
    if (access(get_descriptor_path(file).c_str(), F_OK) != 0) return std::nullopt;
    return file;
  } catch (const Error&) {
    return std::nullopt;
  }
}

class FileStreamBuffer : public std::streambuf {
 public:
  explicit FileStreamBuffer(File& file) : file_(file) {}

 private:
  std::streamsize xsputn(const char* text, std::streamsize count) override {
    file_.write(as_byte_span({text, static_cast<std::size_t>(count)}));
    return count;
  }
  int_type overflow(int_type next_character) override {
    const char character = traits_type::to_char_type(next_character);
    if (next_character != traits_type::eof()) xsputn(&character, 1);
    return traits_type::not_eof(next_character);
  }

  File& file_;
};

}  // namespace

OutputFile::OutputFile(const fs::path& path, OutputKind kind)
    : path_(path), kind_(kind), target_path_(resolve_target_path(path)) {
  if (!is_replaceable(target_path_, kind)) {
    throw_error(
        ErrorCode::kOutputConflict,
        "{} exists, and is not an unmodified Kinema output of the same kind; choose another name, "
        "or remove it first",
        path.string());
  }
}

OutputFile::~OutputFile() {
  if (!temporary_path_.empty()) unlink(temporary_path_.c_str());
}

File& OutputFile::get_file() {
  if (!file_) file_ = target_path_.empty() ? create_scratch_file() : create_temporary_file();
  return *file_;
}

File OutputFile::create_temporary_file() {
  std::optional<File> anonymous_file = try_create_anonymous_file(target_path_, path_.string());
  if (!anonymous_file) temporary_path_ = make_temporary_path(target_path_);
  File file = anonymous_file
                  ? std::move(*anonymous_file)
                  : File::open(temporary_path_, O_RDWR | O_CREAT | O_EXCL, path_.string());
  struct stat target_status {};
  if (stat(target_path_.c_str(), &target_status) == 0)
    fchmod(file.descriptor(), target_status.st_mode & 0777);
  return file;
}

File OutputFile::create_scratch_file() const {
  return File::create_anonymous(
      target_path_.empty() ? fs::temp_directory_path() : target_path_.parent_path(),
      path_.string());
}

void OutputFile::commit() {
  if (target_path_.empty()) return copy_to_stream();
  record_provenance(get_file(), kind_);
  get_file().sync();
  if (temporary_path_.empty()) {
    // linkat cannot replace a file, so an anonymous file is linked to a temporary path and then
    // renamed.
    temporary_path_ = make_temporary_path(target_path_);
    const std::string descriptor_path = get_descriptor_path(get_file());
    get_file().check_success(linkat(AT_FDCWD, descriptor_path.c_str(), AT_FDCWD,
                                    temporary_path_.c_str(), AT_SYMLINK_FOLLOW) == 0,
                             "write");
  }
  const fs::path destination =
      is_replaceable(target_path_, kind_) ? target_path_ : make_unique_sibling(target_path_, "new");
  get_file().check_success(std::rename(temporary_path_.c_str(), destination.c_str()) == 0, "write");
  temporary_path_.clear();
  if (destination != target_path_) {
    throw_error(ErrorCode::kOutputConflict,
                "{} was modified while Kinema ran, and is unchanged; the output is in {}",
                path_.string(), destination.string());
  }
}

void OutputFile::copy_to_stream() {
  // Reopening /dev/stdout would lose the file offset and break `>>` redirection.
  File stream = is_standard_output(path_) ? File::duplicate(STDOUT_FILENO, path_.string())
                                          : File::open(path_, O_WRONLY);
  get_file().seek(0);
  get_file().read_chunks(get_file().get_size(), [&](Bytes chunk) { stream.write(chunk); });
  stream.flush();
}

fs::path make_unique_sibling(const fs::path& path, std::string_view tag) {
  return fs::path(path).replace_extension(
      fmt::format("{}-{}{}", tag, generate_unique_token().substr(0, 8), path.extension().string()));
}

bool is_standard_output(const fs::path& output) {
  struct stat output_status {};
  struct stat stdout_status {};
  return stat(output.c_str(), &output_status) == 0 && fstat(STDOUT_FILENO, &stdout_status) == 0 &&
         output_status.st_dev == stdout_status.st_dev &&
         output_status.st_ino == stdout_status.st_ino;
}

void check_output(const fs::path& output, std::span<const fs::path> inputs, OutputKind kind) {
  std::error_code ignored_error;
  if (fs::is_regular_file(output, ignored_error)) {
    const fs::path output_directory = fs::canonical(output, ignored_error).parent_path();
    for (const fs::path& input : inputs) {
      if (fs::equivalent(output, input, ignored_error) ||
          fs::equivalent(output_directory, input, ignored_error)) {
        throw_error(ErrorCode::kOutputConflict, "the output {} would overwrite the input {}",
                    output.string(), input.string());
      }
    }
  }
  OutputFile(output, kind).get_file();
}

void write_output(const fs::path& output, const std::function<void(std::ostream&)>& write) {
  OutputFile file(output);
  FileStreamBuffer buffer(file.get_file());
  std::ostream stream(&buffer);
  stream.exceptions(std::ios::badbit | std::ios::failbit);
  write(stream);
  file.commit();
}

}  // namespace kinema
