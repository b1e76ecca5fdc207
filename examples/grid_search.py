"""Searches a recipe's key and a classifier's parameter together: python grid_search.py DATA"""

import sys

from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import Pipeline

import kinema

data = kinema.load_dataset(sys.argv[1])
pipeline = Pipeline([("video", kinema.VideoEncoder("fast")), ("linear", LogisticRegression())])
grid = {"video__encoder.words": [4, 16], "linear__C": [1, 100]}

# Each video is decoded once. After that, its descriptors come from the cache.
folds = 3 if data.groups is None else GroupKFold(3)
search = GridSearchCV(pipeline, grid, cv=folds)
search.fit(data.clips, data.labels, groups=data.groups)
print(search.best_params_, f"{search.best_score_:.0%}")
