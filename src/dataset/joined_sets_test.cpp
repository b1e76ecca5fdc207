#include "dataset/joined_sets.h"

#include "dataset/testing.h"

namespace kinema {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<std::string> collect_test_labels(const Dataset& data) {
  std::vector<std::string> labels;
  for (const std::size_t clip : find_held_out_clips(data))
    labels.push_back(data.clips[clip].labels[0]);
  return labels;
}

TEST(JoinedDatasets, MatchClassesIgnoringCasePunctuationAndSuffix) {
  TestDatasetDirectory training = {"PullUps/a.avi", "Diving/a.avi", "run/a.avi", "Sit Down/a.avi",
                                   "wave1/a.avi"};
  TestDatasetDirectory test = {"dive/b.avi", "pullup/b.avi", "running/b.avi", "sit_down/b.avi",
                               "wave2/b.avi"};
  const JoinedDatasets joined = join_datasets(training.load(), test.load(), test.observer);

  EXPECT_THAT(collect_test_labels(joined.data),
              ElementsAre("Diving", "PullUps", "run", "Sit Down"));
  EXPECT_EQ(joined.data.classes, training.load().classes);
  EXPECT_THAT(joined.class_matching_summary, HasSubstr("'running' as 'run'"));
  EXPECT_THAT(joined.class_matching_summary, HasSubstr("wrong where predicted: 'wave1'"));
  EXPECT_THAT(joined.class_matching_summary, HasSubstr("left out with their clips (1): 'wave2'"));
}

TEST(JoinedDatasets, RejectAmbiguousMatches) {
  TestDatasetDirectory training = {"box/a.avi", "boxing/a.avi"};
  TestDatasetDirectory exact = {"boxing/b.avi", "jump/b.avi"};
  EXPECT_THAT(
      collect_test_labels(join_datasets(training.load(), exact.load(), exact.observer).data),
      ElementsAre("boxing"));
  TestDatasetDirectory ambiguous = {"boxes/b.avi"};
  EXPECT_THAT([&] { join_datasets(training.load(), ambiguous.load(), ambiguous.observer); },
              throws_error_with("share no class", "'boxing'", "'boxes'"));
}

TEST(JoinedDatasets, RespectSplitsOfEachDataset) {
  TestDatasetDirectory training = {"train/hop/a.avi", "train/sit/a.avi", "test/hop/b.avi"};
  TestDatasetDirectory test = {"train/hop/c.avi", "test/sit/d.avi"};
  const Dataset data = join_datasets(training.load(), test.load(), test.observer).data;
  EXPECT_EQ(data.clips.size(), 3);
  EXPECT_THAT(collect_test_labels(data), ElementsAre("sit"));
}

}  // namespace
}  // namespace kinema
