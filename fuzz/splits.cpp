// An input's first byte selects a published dataset. The rest is its split lists, separated by form
// feeds.

#include "fuzz/labels.h"
#include "fuzz/target.h"

namespace kinema::fuzz {
namespace {

struct DatasetFixture {
  std::string name;
  std::vector<std::string> videos;
  std::vector<std::string> split_lists;
  std::string seed;
};

const std::vector<DatasetFixture>& get_dataset_fixtures() {
  static const std::vector<DatasetFixture> fixtures = {
      {"kth",
       {"person11_boxing_d1_uncomp.avi", "person02_boxing_d1.avi", "person11_walking_d2.avi"},
       {"00sequences.txt"},
       "Ranges\r\nperson11_boxing_d1\tframes\t1-95, 96-185\r\nperson02_boxing_d1 *missing*\r\n"
       "person11_walking_d2 frames 5-40,60-90\r\n"},
      {"ucf101",
       {"A/v_A_g01_c01.avi", "A/v_A_g08_c01.avi", "B/v_B_g08_c01.avi"},
       {"trainlist01.txt", "testlist01.txt", "trainlist02.txt", "testlist02.txt"},
       "A/v_A_g08_c01.avi 1\r\nB\\v_B_g08_c01.avi 2\r\n\fA/v_A_g01_c01.avi\r\n"
       "\fA/v_A_g01_c01.avi 1\nB/v_B_g08_c01.avi 2\n\fA/v_A_g08_c01.avi\n"},
      {"hmdb51",
       {"hug/a b.avi", "hug/#c.avi", "run/a b.avi", "run/d.avi"},
       {"hug_test_split1.txt", "run_test_split1.txt", "run_test_split2.txt"},
       "a b.avi 1 \n#c.avi 2 \n\fa b.avi 1 \nd.avi 0 \n"},
      {"hollywood2",
       {"AVIClips/a.avi", "AVIClips/b.avi", "AVIClips/c.avi"},
       {"Eat_train.txt", "Eat_test.txt", "Run_train.txt", "Run_test.txt"},
       "a  1\nb -1\n\fc  1\n\fa  1\nb  1\n\fc -1\n"},
  };
  return fixtures;
}

void read_splits(std::string_view input) {
  if (input.empty()) return;
  const auto selector = static_cast<unsigned char>(input.front());
  const DatasetFixture& fixture = get_dataset_fixtures()[selector % get_dataset_fixtures().size()];
  const std::filesystem::path directory = get_temp_path(fixture.name);
  if (!std::filesystem::exists(directory)) {
    for (const std::string& video : fixture.videos)
      write_temp_file(directory / "videos" / video, "");
  }
  std::filesystem::remove_all(directory / "lists");
  for (const std::string& list : fixture.split_lists) {
    if (input.empty()) break;
    const std::string_view text = input.substr(1, input.find('\f', 1) - 1);
    write_temp_file(directory / "lists" / list, text);
    input.remove_prefix(text.size() + 1);
  }
  DatasetOptions options;
  options.split_lists = directory / "lists";
  if ((selector & 4) != 0) options.split = 2;
  load_labels(directory / "videos", options);
}

std::vector<std::string> make_split_seeds() {
  std::vector<std::string> seeds;
  for (const DatasetFixture& fixture : get_dataset_fixtures()) {
    seeds.push_back(static_cast<char>('0' + seeds.size()) + fixture.seed);
  }
  return seeds;
}

}  // namespace

const Target kSplits{"splits", read_splits, make_split_seeds};

}  // namespace kinema::fuzz
