#include "dataset/published_sets.h"

#include <algorithm>

#include "core/throw_error.h"
#include "dataset/text.h"

namespace kinema {

constinit const std::array<PublishedDataset, 6> kPublishedDatasets = {{
    {Protocol::kWeizmann,
     "Weizmann",
     93,
     0,
     "videos such as daria_bend.avi",
     "",
     {"(?:^|[^a-z])(daria|denis|eli|ido|ira|lena|lyova|moshe|shahar)_"
      "(bend|jack|jump|pjump|run|side|skip|walk|wave[12]?)(?![a-z])\\d?",
      1, 2, true}},
    {Protocol::kKth,
     "KTH",
     599,
     1,
     "videos such as person01_boxing_d1_uncomp.avi",
     "",
     {R"((person\d\d)_(boxing|handclapping|handwaving|jogging|running|walking)_d\d)", 1, 2, true}},
    {Protocol::kUcfSports, "UCF Sports", 150, 0, "directories such as Diving-Side/001", "", {}},
    {Protocol::kHollywood2,
     "Hollywood2",
     1707,
     1,
     "AVIClips and ClipSets",
     "ClipSets/AnswerPhone_train.txt",
     {}},
    // UCF101 numbers its groups within each class, and its splits keep equal numbers together.
    {Protocol::kUcf101,
     "UCF101",
     13320,
     3,
     "videos such as v_Archery_g01_c01.avi",
     "ucfTrainTestlist/trainlist01.txt",
     {R"(v_([a-z]+)_(g\d\d)_c\d\d)", 2, 1, false}},
    // A file name consists of the source video, the class, five content tags and a number. The
    // splits keep a source video together within each class, but not across classes. Titles that
    // differ only in case are different videos.
    {Protocol::kHmdb51,
     "HMDB51",
     6766,
     3,
     "class directories such as brush_hair",
     "testTrainMulti_7030_splits/brush_hair_test_split1.txt",
     {R"(^(.+)_[fhlu]_[cn]m_np\d+_[a-z]+_[a-z]+_\d+)", 1, 0, false, true}},
}};

const PublishedDataset& get_published_dataset(Protocol protocol) {
  return *std::ranges::find(kPublishedDatasets, protocol, &PublishedDataset::protocol);
}

void throw_missing_lists_error(const PublishedDataset& set) {
  throw Error(ErrorCode::kInvalidDataset,
              fmt::format("{}'s lists, such as {}, are neither inside the dataset directory nor in "
                          "its parent; specify their directory",
                          set.name, set.list_example),
              "split_lists");
}

bool has_case_sensitive_group(const std::filesystem::path& video) {
  return std::ranges::any_of(kPublishedDatasets, [&](const PublishedDataset& set) {
    return set.naming.is_case_sensitive && VideoNameParser(set).parse(video);
  });
}

VideoNameParser::VideoNameParser(const PublishedDataset& set) : naming_(set.naming) {
  if (naming_.pattern != nullptr) pattern_.emplace(naming_.pattern, std::regex::icase);
}

std::optional<VideoNameParser::ParsedName> VideoNameParser::parse(
    const std::filesystem::path& video) const {
  const std::string name = video.filename().string();
  std::smatch match;
  if (!pattern_ || !std::regex_search(name, match, *pattern_)) return std::nullopt;
  const auto normalize = naming_.is_case_sensitive ? normalize_nfc : fold_case;
  return ParsedName{normalize(match.str()), normalize(match.str(naming_.group_capture)),
                    naming_.label_capture > 0 ? match.str(naming_.label_capture) : ""};
}

}  // namespace kinema
