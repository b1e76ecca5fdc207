#include "dataset/testing.h"

namespace kinema {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

/// Slot `tN` is at N seconds, and `u1` and `u2` have no time.
std::string make_eaf_xml(std::string_view tiers, std::string_view media = R"(MEDIA_URL="a.mp4")") {
  std::string slots = R"(<TIME_SLOT TIME_SLOT_ID="u1"/><TIME_SLOT TIME_SLOT_ID="u2"/>)";
  for (int second = 0; second < 10; ++second) {
    slots += fmt::format(R"(<TIME_SLOT TIME_SLOT_ID="t{0}" TIME_VALUE="{0}000"/>)", second);
  }
  return fmt::format(
      "<?xml version=\"1.0\"?>\n<ANNOTATION_DOCUMENT><HEADER>"
      R"(<MEDIA_DESCRIPTOR MEDIA_URL="a.wav" MIME_TYPE="audio/x-wav"/><MEDIA_DESCRIPTOR {}/>)"
      "</HEADER><TIME_ORDER>{}</TIME_ORDER>{}</ANNOTATION_DOCUMENT>",
      media, slots, tiers);
}

std::string make_tier_xml(std::string_view name, std::string_view annotations,
                          std::string_view extra_attributes = "") {
  return fmt::format(R"(<TIER TIER_ID="{}" {}>{}</TIER>)", name, extra_attributes, annotations);
}

/// The annotation ID is `start_slot` followed by `end_slot`.
std::string make_aligned_xml(std::string_view start_slot, std::string_view end_slot,
                             std::string_view text) {
  return fmt::format(
      "\n<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID='{0}{1}' TIME_SLOT_REF1='{0}' "
      "TIME_SLOT_REF2='{1}'><ANNOTATION_VALUE>{2}</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></"
      "ANNOTATION>",
      start_slot, end_slot, text);
}

/// The annotation ID is `text`.
std::string make_reference_xml(std::string_view parent, std::string_view text,
                               std::string_view extra_attributes = "") {
  return fmt::format(
      "\n<ANNOTATION><REF_ANNOTATION ANNOTATION_ID='{1}' ANNOTATION_REF='{0}' {2}>"
      "<ANNOTATION_VALUE>{1}</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION>",
      parent, text, extra_attributes);
}

class Elan : public testing::Test {
 protected:
  Dataset load_eaf(const std::string& text, const DatasetOptions& options = {}) {
    return load_dataset(directory.write_file("a.eaf", text), options, directory.observer);
  }
  std::vector<std::string> read_clips(const std::string& text, const DatasetOptions& options = {}) {
    return format_clips(load_eaf(text, options).clips);
  }

  TestDatasetDirectory directory = {"a.mp4", "v/b é+.mp4"};
  const std::string walk_tier = make_tier_xml("act", make_aligned_xml("t1", "t2", "walk"));
};

TEST_F(Elan, UsesAnnotationTextOrTierNameAsLabel) {
  const std::string text =
      make_eaf_xml(make_tier_xml("act", make_aligned_xml("t1", "t2", " R&amp;R ")) +
                   make_tier_xml("groom", make_aligned_xml("t3", "t5", "")) +
                   make_tier_xml("Coded", make_aligned_xml("t0", "t9", "by AB")));
  EXPECT_THAT(read_clips(text), ElementsAre("a.mp4 1-2 R&R", "a.mp4 3-5 groom"));
  EXPECT_THAT(format_clips(load_eaf(text).recordings), ElementsAre("a.mp4 0-9"));
  EXPECT_THAT(read_clips(text, {.tiers = {"act"}, .tier_labels = true}),
              ElementsAre("a.mp4 1-2 act"));
  EXPECT_THAT([&] { read_clips(text, {.tiers = {"Act"}}); },
              throws_error_with("'Act'", "'act', 'groom'"));
}

TEST_F(Elan, ResolvesVideoAndAppliesTimeOrigin) {
  for (const char* media_attributes :
       {R"(MEDIA_URL="file:///gone/a.mp4" RELATIVE_MEDIA_URL="./v/b%20%C3%A9+.mp4")",
        R"(MEDIA_URL="file:///C:/Users/v/b é+.mp4" RELATIVE_MEDIA_URL="../../v/b é+.mp4")",
        R"(MEDIA_URL="file://server/share/v/b%20é+.mp4")"}) {
    EXPECT_THAT(
        read_clips(make_eaf_xml(walk_tier, std::string(media_attributes) + " TIME_ORIGIN='2500'")),
        ElementsAre("v/b é+.mp4 3.5-4.5 walk"));
  }
  EXPECT_THAT(read_clips(make_eaf_xml(walk_tier, "")), ElementsAre("a.mp4 1-2 walk"));
  EXPECT_THAT([&] { read_clips(make_eaf_xml(walk_tier, "MEDIA_URL='file:///gone.mp4'")); },
              throws_error_with("a.eaf:2", "'/gone.mp4'"));
}

TEST_F(Elan, DependentTiersInheritParentTimes) {
  const std::string text = make_eaf_xml(
      make_tier_xml("sides",
                    make_reference_xml("u1u2", "right", "PREVIOUS_ANNOTATION='left'") +
                        make_reference_xml("u1u2", "left"),
                    "PARENT_REF='phase'") +
      make_tier_xml("phase",
                    make_aligned_xml("t2", "u1", "up") + make_aligned_xml("u1", "u2", "hold") +
                        make_aligned_xml("u2", "t8", "down"),
                    "PARENT_REF='act'") +
      make_tier_xml("act", make_aligned_xml("t2", "t8", "wave")));
  EXPECT_THAT(read_clips(text), ElementsAre("a.mp4 2-8 wave"));
  EXPECT_THAT(directory.observer.warnings, Contains(HasSubstr("by name: 'phase', 'sides'")));
  EXPECT_THAT(read_clips(text, {.tiers = {"phase"}}),
              ElementsAre("a.mp4 2-4 up", "a.mp4 4-6 hold", "a.mp4 6-8 down"));
  EXPECT_THAT(read_clips(text, {.tiers = {"sides"}}),
              ElementsAre("a.mp4 4-5 left", "a.mp4 5-6 right"));
  EXPECT_THAT(read_clips(make_eaf_xml(make_tier_xml("segment", make_aligned_xml("t1", "t3", "")) +
                                      make_tier_xml("kind", make_reference_xml("t1t3", "nod"),
                                                    "PARENT_REF='segment'"))),
              ElementsAre("a.mp4 1-3 nod"));
}

TEST_F(Elan, ParticipantsAndTiersWithTheSameLabelsAreSubjects) {
  const std::string with_participants =
      make_eaf_xml(make_tier_xml("A", make_aligned_xml("t1", "t2", "run"), "PARTICIPANT='ann'") +
                   make_tier_xml("B", make_aligned_xml("t3", "t4", "sit"), "PARTICIPANT='bo'"));
  EXPECT_THAT([&] { read_clips(with_participants); }, throws_error_with("'ann', 'bo'"));
  const std::string without_participants =
      make_eaf_xml(make_tier_xml("m1", make_aligned_xml("t1", "t2", "run")) +
                   make_tier_xml("m2", make_aligned_xml("t3", "t4", "run")));
  EXPECT_THAT([&] { read_clips(without_participants); }, throws_error_with("'m1', 'm2'"));
  EXPECT_THAT(read_clips(without_participants, {.subjects = {"m2"}}), ElementsAre("a.mp4 3-4 run"));
  // A correction that changed the text and left the annotation on its tier.
  EXPECT_EQ(read_clips(make_eaf_xml(make_tier_xml("run", make_aligned_xml("t1", "t2", "run")) +
                                    make_tier_xml("sit", make_aligned_xml("t3", "t4", "run"))))
                .size(),
            2);
}

TEST_F(Elan, RejectsUnresolvableTimesAndInvalidXml) {
  EXPECT_THAT(
      [&] {
        read_clips(make_eaf_xml(make_tier_xml("act", make_aligned_xml("t5", "t2", "back") +
                                                         make_aligned_xml("u1", "u2", "loop") +
                                                         make_aligned_xml("u2", "u1", "loop") +
                                                         make_reference_xml("self", "self")) +
                                make_tier_xml("own", "", "PARENT_REF='own'")));
      },
      throws_error_with("5 errors", "eaf:3: the annotation 'back' ends before",
                        "eaf:4: the annotation 'loop' has no resolvable time", "eaf:6",
                        "parent is missing"));
  EXPECT_THAT([&] { read_clips(make_eaf_xml(walk_tier).substr(0, 300)); },
              throws_error_with("a.eaf:2", "well-formed"));
  EXPECT_THAT([&] { read_clips("<html/>"); }, throws_error_with("not an ELAN file"));
  EXPECT_THAT(
      [&] { read_clips("<!DOCTYPE x [<!ENTITY e SYSTEM 'a.mp4'>]><ANNOTATION_DOCUMENT/>"); },
      throws_error_with("DOCTYPE"));
}

TEST_F(Elan, LoadsDirectoryAsOneDatasetAndReportsErrorsPerFile) {
  directory.write_file("a.eaf", make_eaf_xml(walk_tier));
  directory.write_file("v/b.EAF",
                       make_eaf_xml(make_tier_xml("act", make_aligned_xml("t1", "t2", "run")),
                                    "MEDIA_URL='b é+.mp4'"));
  directory.write_file("._a.eaf", "junk");
  EXPECT_THAT(directory.load().classes, ElementsAre("run", "walk"));
  directory.write_file("v/c.eaf",
                       make_eaf_xml(make_tier_xml("act", make_aligned_xml("t4", "t5", "Walk")),
                                    "MEDIA_URL='b é+.mp4'"));
  EXPECT_THAT([&] { directory.load(); },
              throws_error_with("c.eaf:3", "differs only in case", "a.eaf:3"));
}

TEST(ElanDirectories, AreClassesOnlyIfMostHaveNoAnnotations) {
  TestDatasetDirectory directory = {"day1/a.mp4", "day2/a.mp4"};
  directory.write_file("day1/a.eaf",
                       make_eaf_xml(make_tier_xml("act", make_aligned_xml("t1", "t2", "walk"))));
  directory.write_file("day2/a.eaf",
                       make_eaf_xml(make_tier_xml("act", make_aligned_xml("t1", "t2", "run"))));
  EXPECT_THAT(directory.load().classes, ElementsAre("run", "walk"));
  EXPECT_NE(directory.load().clips[0].group, directory.load().clips[1].group);
  directory.write_file("day2/b.mp4", "");
  EXPECT_THAT(directory.load().classes, ElementsAre("run", "walk"));
  for (const char* video : {"day3/a.mp4", "day4/a.mp4", "day5/a.mp4"})
    directory.write_file(video, "");
  EXPECT_EQ(directory.load().classes.size(), 5);
  EXPECT_THAT(directory.observer.warnings, Contains(HasSubstr("day2/a.eaf")));
}

TEST_F(Elan, ReadsMediaUrlVerbatimBeforeDecodingIt) {
  directory.write_file("50%25.mp4", "");
  directory.write_file("50%.mp4", "");
  directory.write_file("a.eaf", make_eaf_xml(walk_tier, "MEDIA_URL='file:///old/50%25.mp4'"));
  EXPECT_EQ(directory.load().clips.front().name, "50%25.mp4");
}

TEST_F(Elan, RejectsTwoOriginsOfOneVideoButNotTwoComputers) {
  const auto link_videos = [&](const std::string& first, const std::string& second) {
    for (const auto& [name, url] : {std::pair("1.eaf", first), std::pair("2.eaf", second)}) {
      directory.write_file(
          name,
          make_eaf_xml(walk_tier, "RELATIVE_MEDIA_URL='./a.mp4' MEDIA_URL='file:///" + url + "'"));
    }
    return directory.load();
  };
  EXPECT_THAT([&] { link_videos("D:/cage1/a.mp4", "D:/cage2/a.mp4"); },
              throws_error_with("cage1/a.mp4", "cage2/a.mp4", "1.eaf", "2.eaf"));
  EXPECT_EQ(link_videos("C:/Users/ann/study/a.mp4", "home/bo/work/study/a.mp4").classes.size(), 1);
}

}  // namespace
}  // namespace kinema
