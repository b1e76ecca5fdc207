#include "fuzz/labels.h"
#include "fuzz/target.h"

namespace kinema::fuzz {
namespace {

constexpr char kAggregatedEvents[] =
    "@Observation id,Observation type,Source,Time offset (s),Media duration (s),Subject,Behavior,"
    "Behavior type,Start (s),Stop (s),Media file name\n"
    "o,Media file(s),player #1:old/a.y4m;b.y4m|player #2:c.y4m,1,10;10|20,rat,groom,STATE,2,3.5,"
    "a.y4m\n"
    "o,Media file(s),player #1:old/a.y4m;b.y4m,1,10;10,rat,rear,STATE,9,13,a.y4m\n"
    "p,Media file(s),player #1:b.y4m,0,10,rat,nod,POINT,5,NA,b.y4m\n"
    "q,Live,LIVE,0,NA,No focal subject,nod,POINT,5,5,NA\n";

constexpr char kOldAggregatedEvents[] =
    "@Observation id\tMedia file\tTotal length\tBehavior\tBehavior type\tStart (s)\tStop (s)\n"
    "o\tstudy\\a.y4m\t20.0\tgroom\tSTATE\t1.000\t2.500\n"
    "o\tstudy\\b.y4m\t20.0\tnod\tPOINT\t15.000\t15.000\n";

constexpr char kTabularEvents[] =
    "@Observation id,o\nPlayer #1,a.y4m\nPlayer #1,b.y4m\nTime offset (s),-5.0\n"
    "Time,Media file path,Subject,Behavior,Modifier 1,Status\n"
    "-4,a.y4m,,groom,x,START\n-2.5,a.y4m,,groom,x,STOP\n"
    "3,a.y4m,,rear,,START\n10,b.y4m,,nod,,POINT\n7.1,b.y4m,,rear,,STOP\n";

constexpr char kElanDocument[] = R"(<?xml version="1.0"?>
<ANNOTATION_DOCUMENT><HEADER TIME_UNITS="milliseconds">
<MEDIA_DESCRIPTOR MEDIA_URL="a.wav" MIME_TYPE="audio/x-wav"/>
<MEDIA_DESCRIPTOR MEDIA_URL="file:old/%61.y4m" RELATIVE_MEDIA_URL="./a.y4m" TIME_ORIGIN="500"/>
</HEADER><TIME_ORDER>
<TIME_SLOT TIME_SLOT_ID="1" TIME_VALUE="1000"/><TIME_SLOT TIME_SLOT_ID="2"/>
<TIME_SLOT TIME_SLOT_ID="3" TIME_VALUE="4000"/></TIME_ORDER>
<TIER TIER_ID="act" PARTICIPANT="rat">
<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a" TIME_SLOT_REF1="1" TIME_SLOT_REF2="2">
<ANNOTATION_VALUE>groom</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION>
<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="b" TIME_SLOT_REF1="2" TIME_SLOT_REF2="3">
<ANNOTATION_VALUE>r&amp;r</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION></TIER>
<TIER TIER_ID="detail" PARENT_REF="act">
<ANNOTATION><REF_ANNOTATION ANNOTATION_ID="c" ANNOTATION_REF="a">
<ANNOTATION_VALUE>paw</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION>
<ANNOTATION><REF_ANNOTATION ANNOTATION_ID="d" ANNOTATION_REF="a" PREVIOUS_ANNOTATION="c">
<ANNOTATION_VALUE>face</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION></TIER>
<TIER TIER_ID="coded">
<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="e" TIME_SLOT_REF1="1" TIME_SLOT_REF2="3"/>
</ANNOTATION></TIER></ANNOTATION_DOCUMENT>)";

void read_annotations(std::string_view input) {
  load_label_file(input.find('<') == 1 ? "a.eaf" : "events.csv", input);
}

std::vector<std::string> make_annotation_seeds() {
  return {kAggregatedEvents, kOldAggregatedEvents, kTabularEvents, std::string("@") + kElanDocument,
          std::string("D") + kElanDocument};
}

}  // namespace

const Target kAnnotations{"annotations", read_annotations, make_annotation_seeds};

}  // namespace kinema::fuzz
