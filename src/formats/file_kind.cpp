#include "formats/file_kind.h"

#include <fmt/format.h>

#include <string_view>

#include "dataset/text.h"
#include "video/image_names.h"

namespace kinema {
namespace {

constexpr std::string_view kNonVideoExtensions =
    // Notes and documents.
    " .doc .docx .htm .html .log .markdown .md .nfo .numbers .ods .odt .org .pages .pdf .ppt .pptx"
    " .rst .rtf .svg .tex .text .txt .xls .xlsx"
    // Subtitles, annotations, and sidecar files of cameras and players.
    " .aae .ass .boris .eaf .idx .lrc .lrv .m3u .m3u8 .pfsx .sbv .smi .srt .ssa .sub .sup .thm"
    " .sht .ttml .vtt .xgtf .xmp"
    // Data and programs.
    " .bat .cfg .csv .h5 .ini .ipynb .json .jsonl .kinema .m .mat .md5 .npy .npz .pickle .pkl .py"
    " .r .sh .sha256 .toml .tsv .xml .yaml .yml"
    // Audio, archives and temporary files.
    " .aac .flac .m4a .mp3 .wav .7z .gz .rar .tar .tgz .zip .bak .db .lnk .tmp .url .webloc ";

constexpr std::string_view kNonVideoNames = " copying licence license makefile notes readme todo ";

constexpr std::string_view kSystemNames = " $recycle.bin @eadir __macosx __pycache__ icon\r ";

bool is_in_name_list(const std::filesystem::path& name, std::string_view name_list) {
  return name_list.find(fmt::format(" {} ", fold_case(name.string()))) != std::string_view::npos;
}

}  // namespace

std::string get_lowercase_extension(const std::filesystem::path& file) {
  return fold_case(file.extension().string());
}

FileKind detect_file_kind(const std::filesystem::path& file) {
  if (is_image(file)) return is_image_stack(file) ? FileKind::kVideo : FileKind::kImage;
  const bool is_other = is_in_name_list(file.extension(), kNonVideoExtensions) ||
                        is_in_name_list(file.filename(), kNonVideoNames);
  return is_other ? FileKind::kOther : FileKind::kVideo;
}

bool is_workbook(const std::filesystem::path& file) {
  return is_in_name_list(file.extension(), " .ods .xls .xlsx ");
}

bool is_compressed_boris_project(const std::filesystem::path& file) {
  return fold_case(file.filename().string()).ends_with(".boris.gz");
}

bool is_system_file(const std::filesystem::path& path) {
  const std::string name = path.filename().string();
  return name.starts_with('.') || name.ends_with('~') || name.ends_with(":Zone.Identifier") ||
         is_in_name_list(name, kSystemNames);
}

}  // namespace kinema
