// The directory trees are synthetic, in the layouts of the published archives. Video files are
// empty.

#include <fstream>

#include "dataset/folds.h"
#include "dataset/testing.h"
#include "kinema/clip_list.h"

namespace kinema {
namespace {

namespace fs = std::filesystem;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

/// A dataset prepared and divided into folds by one protocol.
struct PlannedDataset {
  PlannedDataset(const Dataset& loaded, std::optional<Protocol> protocol)
      : data(prepare_for_protocol(loaded, {protocol, {}}, Observer::get_null_observer())),
        plan(plan_folds(data, {protocol, {}}, 0)) {}

  std::vector<std::string> get_stems(const std::vector<std::size_t>& clip_indices) const {
    std::vector<std::string> file_stems;
    file_stems.reserve(clip_indices.size());
    for (const std::size_t clip : clip_indices) file_stems.push_back(data.clips[clip].path.stem());
    return file_stems;
  }
  std::vector<std::string> get_training_stems(std::size_t fold_index) const {
    return get_stems(plan.folds[fold_index].train);
  }
  std::vector<std::string> get_test_stems(std::size_t fold_index) const {
    return get_stems(plan.folds[fold_index].test);
  }

  Dataset data;
  FoldPlan plan;
};

TEST(Weizmann, IsCompleteWithRepeatedVideosAndNeedsNoClassDirectories) {
  TestDatasetDirectory directory = {};
  for (const std::string person :
       {"daria", "denis", "eli", "ido", "ira", "lena", "lyova", "moshe", "shahar"}) {
    for (const std::string action :
         {"bend", "jack", "jump", "pjump", "run", "side", "skip", "walk", "wave1", "wave2"}) {
      const bool has_two_takes =
          person == "lena" && (action == "run" || action == "skip" || action == "walk");
      directory.write_file(fmt::format("{}_{}{}.avi", person, action, has_two_takes ? "1" : ""),
                           "");
      if (has_two_takes) directory.write_file(fmt::format("lena_{}2.avi", action), "");
    }
  }
  const PlannedDataset complete(directory.load(), Protocol::kWeizmann);
  EXPECT_EQ(complete.data.description, "Weizmann");
  EXPECT_THAT(complete.data.classes, SizeIs(10));
  ASSERT_THAT(complete.plan.folds, SizeIs(9));
  EXPECT_THAT(complete.get_test_stems(5), SizeIs(13));
  EXPECT_THAT(complete.get_training_stems(5), Each(Not(HasSubstr("lena"))));

  fs::rename(directory / "lena_run2.avi", directory / "lena_run1.mp4");
  EXPECT_TRUE(directory.load().is_partial());
  EXPECT_EQ(directory.load().description, "a partial copy: a subset of Weizmann (92 of 93 videos)");
}

TEST(Weizmann, KeepsUserClassesAndTestsOnlyPublishedVideos) {
  TestDatasetDirectory directory = {"fast/eli_run.avi", "fast/ido_skip.avi", "slow/eli_walk.avi",
                                    "slow/ido_walk.avi", "slow/mine.avi"};
  const Dataset data = directory.load();
  EXPECT_THAT(data.classes, ElementsAre("fast", "slow"));
  EXPECT_THAT(data.description, HasSubstr("(4 of 93 videos) and 1 more"));
  EXPECT_THAT(PlannedDataset(data, Protocol::kWeizmann).data.clips, SizeIs(4));
  EXPECT_THAT([&] { PlannedDataset(data, Protocol::kKth); },
              throws_error_with("needs the directory of KTH", "Weizmann"));
  EXPECT_THAT([&] { PlannedDataset(directory.load({.group_by = "^."}), Protocol::kWeizmann); },
              throws_error_with("its own folds"));
  EXPECT_THAT([&] { directory.load({.split = 1}); },
              throws_parameter_error("split", "published splits"));
}

TEST(KthProtocol, TestsNinePersonsAndMarksEightForValidation) {
  TestDatasetDirectory directory = {};
  std::string sequences;
  for (int person = 1; person <= 25; ++person) {
    for (const char* action : {"boxing", "walking"}) {
      directory.write_file(fmt::format("KTH/{0}/person{1:02}_{0}_d1_uncomp.avi", action, person),
                           "");
      sequences += fmt::format("person{:02}_{}_d1\tframes\t1-50, 60-99\r\n", person, action);
    }
  }
  directory.write_file("KTH/00sequences.txt", sequences);
  for (const bool whole_videos : {false, true}) {
    const PlannedDataset kth(directory.load({.whole_videos = whole_videos}), Protocol::kKth);
    std::map<Split, std::set<int>> persons;
    for (const Clip& clip : kth.data.clips)
      persons[clip.split].insert(std::stoi(clip.group.substr(10)));
    EXPECT_THAT(persons[Split::kTest], ElementsAre(2, 3, 5, 6, 7, 8, 9, 10, 22));
    EXPECT_THAT(persons[Split::kValidation], ElementsAre(1, 4, 19, 20, 21, 23, 24, 25));
    EXPECT_THAT(kth.get_training_stems(0), SizeIs(whole_videos ? 32 : 64));
    EXPECT_THAT(kth.get_test_stems(0), SizeIs(whole_videos ? 18 : 36));
    const Dataset training_set = kth.data.select_subset(kth.plan.folds[0].train);
    EXPECT_EQ(std::ranges::count(training_set.clips, Split::kValidation, &Clip::split),
              whole_videos ? 16 : 32);
  }
  EXPECT_THAT(training_part(directory.load()).clips, SizeIs(100));
  EXPECT_THAT(training_part(directory.load({.split = 1})).clips, SizeIs(64));

  const EvaluateOptions options{{}, 5};
  EXPECT_THAT(collect_clip_field(
                  prepare_for_protocol(directory.load({.split = 1}), options, directory.observer),
                  &Clip::split),
              Each(Not(Split::kValidation)));
}

TEST(UcfSports, HasOneClipForEachNumberedDirectory) {
  TestDatasetDirectory directory = {};
  for (const char* file :
       {"Diving-Side/001/2538-5_70133.avi", "Diving-Side/001/2538-5_70133.jpg",
        "Diving-Side/001/2538-5_70134.jpg", "Diving-Side/001/gt/2538-5_70133.tif.txt",
        "Diving-Side/001/jpeg/1.jpg", "Diving-Side/001/jpeg/2.jpg", "Diving-Side/008/1.jpg",
        "Diving-Side/008/2.jpg", "Diving-Side/008/jpeg/1.jpg", "Diving-Side/008/jpeg/2.jpg",
        "Golf-Swing-Back/001/7608-9_70(2)151.avi", "Golf-Swing-Side/001/jpeg/1.jpg",
        "Golf-Swing-Side/001/jpeg/2.jpg"}) {
    directory.write_file(std::string("ucf_sports_actions/ucf action/") + file, "");
  }
  const PlannedDataset sports(directory.load(), Protocol::kUcfSports);
  EXPECT_THAT(sports.data.classes, ElementsAre("Diving", "Golf-Swing"));
  EXPECT_THAT(sports.data.description, HasSubstr("partial copy: a subset of UCF Sports (4 of 150"));
  EXPECT_EQ(sports.data.clips.front().image_rate, 10);
  ASSERT_THAT(sports.plan.folds, SizeIs(4));
  EXPECT_THAT(sports.get_test_stems(0), ElementsAre("2538-5_70133"));
  EXPECT_THAT(sports.get_training_stems(0), ElementsAre("008", "7608-9_70(2)151", "jpeg"));

  TestDatasetDirectory custom_dataset = {"lifting/1/a.avi", "lifting/2/b.avi", "pushing/1/a.avi"};
  EXPECT_FALSE(custom_dataset.load().published);
}

TEST(Hollywood2, ReadsLabelsOnlyFromCleanLists) {
  TestDatasetDirectory directory = {
      "H2/AVIClips/actioncliptrain00001.avi",         "H2/AVIClips/actioncliptrain00002.avi",
      "H2/AVIClips/actioncliptrain00003.avi",         "H2/AVIClips/actioncliptest00001.avi",
      "H2/AVIClips/actionclipautoautotrain00001.avi", "H2/AVIClipsScenes/scenecliptest00001.avi",
      "H2/ShotBounds/actioncliptest00001.sht"};
  EXPECT_THAT([&] { directory.load(); }, throws_parameter_error("split_lists", "ClipSets"));
  directory.write_file(
      "H2/ClipSets/Kiss_train.txt",
      "actioncliptrain00001  1\nactioncliptrain00002 -1\nactioncliptrain00003 -1\n");
  directory.write_file(
      "H2/ClipSets/Run_train.txt",
      "actioncliptrain00001  1\nactioncliptrain00002  1\nactioncliptrain00003 -1\n");
  directory.write_file("H2/ClipSets/Kiss_test.txt",
                       "actioncliptest00001  1\nactioncliptest00002  1\n");
  EXPECT_THAT([&] { directory.load(); }, throws_error_with("Run_train.txt", "test list"));
  directory.write_file("H2/ClipSets/Run_test.txt", "actioncliptest00001 -1\n");
  directory.write_file("H2/ClipSets/Run_autotrain.txt", "actionclipautoautotrain00001  1\n");
  directory.write_file("H2/ClipSets/actions_train.txt", "actioncliptrain00001\n");
  directory.write_file("H2/ClipSetsScenes/EXT-road_test.txt", "scenecliptest00001  1\n");

  for (const char* root : {"", "H2", "H2/AVIClips/"}) {
    const PlannedDataset hollywood2(load_dataset(directory / root, {}, directory.observer),
                                    std::nullopt);
    EXPECT_EQ(hollywood2.plan.protocol, Protocol::kHollywood2);
    EXPECT_THAT(collect_clip_field(hollywood2.data, &Clip::labels),
                ElementsAre(ElementsAre("Kiss"), ElementsAre("Kiss", "Run"), ElementsAre("Run")));
    EXPECT_THAT(hollywood2.get_test_stems(0), ElementsAre("actioncliptest00001"));
    EXPECT_THAT(hollywood2.data.description, HasSubstr("(3 of 1707 videos), with"));
  }
  EXPECT_THAT(directory.observer.warnings, Contains(HasSubstr("actioncliptrain00003")));
}

class Ucf101 : public testing::Test {
 protected:
  void SetUp() override {
    for (int split = 1; split <= 3; ++split) {
      std::string train;
      std::string test;
      for (int group = 1; group <= 3; ++group) {
        for (const char* prefix : {"Archery/v_Archery", "HandstandPushups/v_HandStandPushups"}) {
          const std::string name = fmt::format("{}_g0{}_c01", prefix, group);
          directory.write_file("UCF-101/" + name + ".mp4", "");
          (group == split ? test : train) += name + (group == split ? ".avi\r\n" : ".avi 1\r\n");
        }
      }
      directory.write_file(fmt::format("ucfTrainTestlist/trainlist0{}.txt", split), train);
      directory.write_file(fmt::format("ucfTrainTestlist/testlist0{}.txt", split), test);
    }
  }

  TestDatasetDirectory directory = {};
  const fs::path video_directory = directory / "UCF-101";
};

TEST_F(Ucf101, FindsThreeSplitsInRootOrParentDirectory) {
  fs::rename(video_directory / "HandstandPushups/v_HandStandPushups_g02_c01.mp4",
             video_directory / "HandstandPushups/v_HandstandPushups_g02_c01.mp4");
  for (const fs::path& root : {directory.path(), video_directory}) {
    const PlannedDataset ucf(load_dataset(root), Protocol::kUcf101);
    EXPECT_THAT(ucf.data.classes, ElementsAre("Archery", "HandstandPushups"));
    ASSERT_THAT(ucf.plan.folds, SizeIs(3));
    EXPECT_THAT(ucf.get_test_stems(1),
                ElementsAre("v_Archery_g02_c01", "v_HandstandPushups_g02_c01"));
    EXPECT_THAT(ucf.get_training_stems(1), SizeIs(4));
  }
}

TEST_F(Ucf101, AppliesSplitsOnlyWhenRequested) {
  EXPECT_EQ(PlannedDataset(load_dataset(video_directory), std::nullopt).plan.protocol,
            Protocol::kLeaveOneGroupOut);
  const PlannedDataset third_split(load_dataset(video_directory, {.split = 3}), std::nullopt);
  EXPECT_EQ(third_split.plan.protocol, Protocol::kUcf101);
  ASSERT_THAT(third_split.plan.folds, SizeIs(1));
  EXPECT_THAT(third_split.get_test_stems(0), Each(HasSubstr("g03")));
  EXPECT_THAT([&] { load_dataset(video_directory, {.split = 4}); },
              throws_parameter_error("split", "is 4", "1, 2, 3"));
}

TEST_F(Ucf101, RequiresExplicitPathForOtherListDirectories) {
  fs::rename(directory / "ucfTrainTestlist", directory / "far");
  EXPECT_THAT([&] { PlannedDataset(load_dataset(video_directory), Protocol::kUcf101); },
              throws_parameter_error("split_lists", "trainlist01.txt"));
  EXPECT_THAT(PlannedDataset(load_dataset(video_directory, {.split_lists = directory / "far"}),
                             std::nullopt)
                  .plan.folds,
              SizeIs(3));
  EXPECT_THAT([&] { load_dataset(video_directory, {.split_lists = video_directory}); },
              throws_parameter_error("split_lists", "no list"));
}

TEST_F(Ucf101, ReportsMissingSplitVideosWithHint) {
  fs::remove(video_directory / "Archery/v_Archery_g01_c01.mp4");
  fs::remove(video_directory / "HandstandPushups/v_HandStandPushups_g01_c01.mp4");
  EXPECT_THAT([&] { PlannedDataset(load_dataset(video_directory), Protocol::kUcf101); },
              throws_error_with("partial copy of UCF101 (4 of 13320", "test videos of split 1",
                                "another split", "group-folds"));
  fs::remove(video_directory / "Archery/v_Archery_g03_c01.mp4");
  EXPECT_THAT([&] { PlannedDataset(load_dataset(video_directory, {.split = 2}), std::nullopt); },
              throws_error_with("no training video", "'Archery'"));
}

TEST_F(Ucf101, ReportsInvalidListWithLineNumber) {
  directory.write_file("ucfTrainTestlist/testlist02.txt",
                       "\nv_Archery_g02_c01.avi\nArchery\\v_Archery_g01_c01.avi\n");
  const auto load_with_lists = [&] {
    load_dataset(video_directory, {.split_lists = directory / "ucfTrainTestlist"});
  };
  EXPECT_THAT(load_with_lists,
              throws_error_with("testlist02.txt:2: expected", "two partitions of split 2"));
  directory.write_file("ucfTrainTestlist/testlist02.txt", "\r\n");
  EXPECT_THAT(load_with_lists, throws_error_with("testlist02.txt: the list is empty"));
}

TEST(Hmdb51, ExcludesTagZeroAndParsesSpecialCharacters) {
  const std::vector<std::string> sources = {"#20_Rhythm", "Hair__[_NEW_]_(1)!!&;", "Dr. No 2",
                                            "spare"};
  TestDatasetDirectory directory = {};
  for (const char* label : {"brush_hair", "clap"}) {
    for (const auto& [split, tags] : {std::pair(1, "1200"), std::pair(2, "0120")}) {
      std::string list;
      for (std::size_t index = 0; index < sources.size(); ++index) {
        const std::string name = fmt::format("{}_{}_u_nm_np1_fr_goo_0.avi", sources[index], label);
        directory.write_file(fmt::format("hmdb51_org/{0}/{0}/{1}", label, name), "");
        list += fmt::format("{} {} \n", name, tags[index]);
      }
      directory.write_file(
          fmt::format("testTrainMulti_7030_splits/{}_test_split{}.txt", label, split), list);
    }
  }
  const PlannedDataset hmdb(directory.load(), Protocol::kHmdb51);
  EXPECT_THAT(hmdb.data.classes, ElementsAre("brush_hair", "clap"));
  EXPECT_THAT(hmdb.data.clips, SizeIs(6));
  EXPECT_THAT(hmdb.data.description,
              HasSubstr("(8 of 6766 videos), with the lists of 2 of its 3 splits"));
  EXPECT_THAT(hmdb.get_training_stems(0), ElementsAre(HasSubstr("#20"), HasSubstr("#20")));
  EXPECT_THAT(hmdb.get_test_stems(1), ElementsAre(HasSubstr("Dr. No"), HasSubstr("Dr. No")));
  EXPECT_EQ(hmdb.data.clips.front().group, "HMDB51 #20_Rhythm_brush_hair");
}

TEST(Hmdb51, TitlesThatDifferOnlyInCaseAreDifferentVideos) {
  TestDatasetDirectory directory = {};
  for (const std::string label : {"pullup", "clap"}) {
    std::string list;
    for (const auto& [title, tag] : {std::pair("Pullups", 1), std::pair("pullups", 2)}) {
      const std::string name = fmt::format("{}_{}_f_nm_np1_ba_med_0.avi", title, label);
      directory.write_file(fmt::format("{}/{}", label, name), "");
      list += fmt::format("{} {} \n", name, tag);
    }
    directory.write_file("testTrainMulti_7030_splits/" + label + "_test_split1.txt", list);
  }
  const Dataset data = directory.load({.split = 1});
  EXPECT_THAT(collect_clip_field(data, &Clip::split),
              ElementsAre(Split::kTrain, Split::kTest, Split::kTrain, Split::kTest));
  EXPECT_NE(data.clips[0].group, data.clips[1].group);
  EXPECT_EQ(make_dataset(data.clips).clips.size(), 4);
}

TEST(PublishedDatasets, AreNotDetectedFromListNamesAlone) {
  TestDatasetDirectory directory = {"sit/a.avi", "hop/b.avi"};
  directory.write_file("trainlist01.txt", "sit/a.avi 1\n");
  directory.write_file("sit_train.txt", "whatever\n");
  EXPECT_EQ(directory.load().description, "class folders");
  EXPECT_THAT(directory.observer.warnings, IsEmpty());
}

TEST(PublishedDatasets, OfficialListsYieldPublishedSplitSizes) {
  const char* data_directory = std::getenv("KINEMA_DATA");  // NOLINT(concurrency-mt-unsafe)
  const fs::path list_directory =
      fs::path(data_directory != nullptr ? data_directory : "../shared/data") / "splits";
  if (!fs::exists(list_directory)) GTEST_SKIP() << "no split lists in " << list_directory;
  TestDatasetDirectory directory = {};
  const auto make_videos = [&](const fs::path& list, const std::string& prefix) {
    std::ifstream lines(list_directory / list);
    for (std::string name, remainder; lines >> name; std::getline(lines, remainder))
      directory.write_file(prefix + name, "");
  };
  make_videos("ucf101/trainlist01.txt", "ucf/");
  make_videos("ucf101/testlist01.txt", "ucf/");
  const PlannedDataset ucf(
      load_dataset(directory / "ucf", {.split_lists = list_directory, .split = 1}), std::nullopt);
  EXPECT_FALSE(ucf.data.is_partial());
  EXPECT_THAT(ucf.data.classes, SizeIs(101));
  EXPECT_EQ(ucf.get_training_stems(0).size(), 9537);
  EXPECT_EQ(ucf.get_test_stems(0).size(), 3783);

  for (const std::string label : {"brush_hair", "clap", "wave"}) {
    make_videos("hmdb51/" + label + "_test_split1.txt", "hmdb/" + label + '/');
  }
  const PlannedDataset hmdb(load_dataset(directory / "hmdb", {.split_lists = list_directory}),
                            std::nullopt);
  EXPECT_EQ(hmdb.get_training_stems(0).size(), 3 * 70);
  EXPECT_EQ(hmdb.get_test_stems(0).size(), 3 * 30);
  const auto training_groups =
      collect_clip_field(hmdb.data.select_subset(hmdb.plan.folds[0].train), &Clip::group);
  for (const std::size_t clip : hmdb.plan.folds[0].test) {
    EXPECT_THAT(training_groups, Not(Contains(hmdb.data.clips[clip].group)));
  }
}

}  // namespace
}  // namespace kinema
