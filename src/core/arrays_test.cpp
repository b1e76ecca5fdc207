#include "core/arrays.h"

#include "core/testing.h"

namespace kinema {
namespace {

TEST(NamedArrays, ExtractByPrefixReturnsOnlyThatPrefix) {
  NamedArrays first;
  first.insert("mean", make_random_matrix(1, 3, 1));
  NamedArrays second;
  second.insert("mean", make_random_matrix(1, 3, 2));
  NamedArrays combined;
  combined.insert_with_prefix("hog", first);
  combined.insert_with_prefix("hog2", second);

  EXPECT_EQ(combined.extract_by_prefix("hog").entries(), first.entries());
  EXPECT_EQ(combined.extract_by_prefix("hog2").extract("mean", 1, NamedArrays::kAny),
            make_random_matrix(1, 3, 2));
}

TEST(NamedArrays, ErrorsNameTheKeyAndTheCause) {
  NamedArrays nested;
  nested.insert("axes", Matrix(2, 3));
  nested.insert("mean", Matrix::from_row(std::vector<float>{NAN}));
  NamedArrays combined;
  combined.insert_with_prefix("pca", nested);
  NamedArrays pca = combined.extract_by_prefix("pca");

  EXPECT_THAT([&] { pca.extract("axes", 2, 4); },
              throws_error_with("pca/axes", "2 by 3", "2 by 4"));
  EXPECT_THAT([&] { pca.extract("mean", 1, 1); }, throws_error_with("pca/mean", "finite"));
  EXPECT_THAT([&] { pca.extract("other", 1, 1); }, throws_error_with("pca/other", "missing"));
}

}  // namespace
}  // namespace kinema
