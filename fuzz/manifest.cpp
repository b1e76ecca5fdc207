#include "fuzz/labels.h"
#include "fuzz/target.h"

namespace kinema::fuzz {
namespace {

void read_manifest_file(std::string_view input) { load_label_file("clips.csv", input); }

std::vector<std::string> make_manifest_seeds() {
  return {
      "@path,label\na.y4m,walk\nb.y4m,run\nday/c.y4m,run\n",

      "@\xEF\xBB\xBFMy clips;;\r\n"
      "Label;Path;Start;End;Notes\r\n"
      "\"caf\u00E9; \"\"x\"\"\";day\\c.y4m;1,5;0:03,25;\r\n"
      "\r\n"
      "'=run ;a.y4m;;;whole\r\n",

      "Apath\tlabel\tgroup\tsplit\n"
      "a.y4m\twalk\tp1\ttrain\n"
      "b.y4m\trun\tp2\ttrain\n"
      "day/c.y4m\trun\tp3\tval\n"
      "person01_boxing_d1.avi\twalk\tp4\ttest\n",

      "Bpath,label,start,end,subject,score\n"
      "a.y4m,coded,0,00:00:09.500,,\n"
      "a.y4m,groom,1,2.5,rat,0.9\n"
      "a.y4m,rear,1,2.5,rat,\n"
      "a.y4m,nod,4,4,rat,\n"
      "a.y4m,background,6,7,rat,\n"
      "b.y4m,groom,3,5,mouse,\n",
  };
}

}  // namespace

const Target kManifest{"manifest", read_manifest_file, make_manifest_seeds};

}  // namespace kinema::fuzz
